//! The hunks that GitHub shows for one file of a pull request.

use std::ops::RangeInclusive;

pub struct Hunks(Vec<Hunk>);

struct Hunk {
    /// How many lines of the new file come before it.
    above: usize,
    lines: Vec<Line>,
}

struct Line {
    sign: char,
    /// With its line end, if it has one.
    text: String,
}

impl Hunks {
    /// Nothing for a patch that is cut short or otherwise malformed.
    pub fn parse(patch: &str) -> Option<Self> {
        let mut hunks: Vec<Hunk> = Vec::new();
        let mut lengths = Vec::new();
        for line in patch.split_terminator('\n') {
            match line.chars().next()? {
                '@' => {
                    let mut words = line.split(' ').skip(1);
                    let (_, old_length) = range(words.next()?.strip_prefix('-')?)?;
                    let (start, new_length) = range(words.next()?.strip_prefix('+')?)?;
                    lengths.push((old_length, new_length));
                    hunks.push(Hunk {
                        // An empty range is numbered by the line above it.
                        above: (start as usize).checked_sub(usize::from(new_length > 0))?,
                        lines: Vec::new(),
                    });
                }
                '\\' => drop(hunks.last_mut()?.lines.last_mut()?.text.pop()),
                sign @ (' ' | '+' | '-') => hunks.last_mut()?.lines.push(Line {
                    sign,
                    text: format!("{}\n", &line[1..]),
                }),
                _ => return None,
            }
        }
        let is_whole = hunks.iter().zip(lengths).all(|(hunk, (old, new))| {
            hunk.without('+').count() == old as usize && hunk.without('-').count() == new as usize
        });
        is_whole.then_some(Self(hunks))
    }

    /// Whether a comment may span these lines of the new file: they must lie in one hunk.
    pub fn hold(&self, lines: &RangeInclusive<usize>) -> bool {
        self.0.iter().any(|hunk| {
            hunk.above < *lines.start() && *lines.end() <= hunk.above + hunk.without('-').count()
        })
    }

    /// The file as it was before the change. Nothing if the hunks do not describe `new`.
    pub fn undo(&self, new: &[u8]) -> Option<Vec<u8>> {
        let lines = Vec::from_iter(new.split_inclusive(|&byte| byte == b'\n'));
        let mut old = Vec::with_capacity(new.len());
        let mut next = 0;
        for hunk in &self.0 {
            old.extend(lines.get(next..hunk.above)?.concat());
            next = hunk.above;
            for line in &hunk.lines {
                if line.sign == '-' {
                    old.extend(line.text.bytes());
                    continue;
                }
                let actual = *lines.get(next)?;
                next += 1;
                if !ascii(actual).eq(ascii(line.text.as_bytes())) {
                    return None;
                }
                if line.sign == ' ' {
                    old.extend(actual);
                }
            }
        }
        old.extend(lines[next..].concat());
        Some(old)
    }
}

impl Hunk {
    fn without(&self, sign: char) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(move |line| line.sign != sign)
    }
}

/// A patch is Unicode whatever the file's encoding, so only this much of it can be compared.
fn ascii(bytes: &[u8]) -> impl Iterator<Item = &u8> {
    bytes.iter().filter(|byte| byte.is_ascii())
}

fn range(text: &str) -> Option<(u32, u32)> {
    let (start, length) = text.split_once(',').unwrap_or((text, "1"));
    Some((start.parse().ok()?, length.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::Hunks;

    #[test]
    fn a_comment_must_stay_in_one_hunk() {
        let hunks = Hunks::parse("@@ -2,2 +2,2 @@ f\n a\n-b\n+c\n@@ -9 +9,2 @@\n d\n+e").unwrap();
        let held = [1..=2, 2..=3, 3..=4, 3..=9, 9..=10, 11..=11].map(|lines| hunks.hold(&lines));
        assert_eq!(held, [false, true, false, false, true, false]);
    }

    #[test]
    fn malformed_patches_are_refused() {
        for patch in [
            "+a",
            "@@ -1,2 +1,2 @@\n a",
            "@@ -1 +0 @@\n a",
            "@@ x @@",
            "é",
        ] {
            assert!(Hunks::parse(patch).is_none(), "{patch}");
        }
    }

    #[test]
    fn undoing_a_real_diff_gives_the_old_file() {
        let mut random = fastrand::Rng::with_seed(3);
        let lines = ["a\n", "b\r\n", "\n", "@@ c\n", "-d\n", "\\\n", "e"];
        for _ in 0..500 {
            let mut file = || {
                let length = random.usize(..30);
                String::from_iter((0..length).map(|_| lines[random.usize(..lines.len())]))
            };
            let (old, new) = (file(), file());
            let diff = git2::Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, None)
                .and_then(|mut patch| patch.to_buf())
                .unwrap();
            let diff = String::from_utf8_lossy(&diff);
            let patch = diff.find("@@ -").map_or("", |start| &diff[start..]);
            let hunks = Hunks::parse(patch.strip_suffix('\n').unwrap_or(patch)).unwrap();
            assert_eq!(hunks.undo(new.as_bytes()).unwrap(), old.as_bytes());
        }
    }

    #[test]
    fn shifted_content_is_not_undone() {
        let hunks = Hunks::parse("@@ -1 +1,2 @@\n a\n+b").unwrap();
        assert_eq!(hunks.undo(b"x\na\nb\n"), None);
    }
}
