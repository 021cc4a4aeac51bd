//! Searches in words and paths. These are so short that the standard library's searches spend more
//! on their set-up than a plain loop spends in all.

/// The stretches around each `separator`, which is ASCII.
pub fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let at = text.bytes().position(|byte| byte == separator);
        rest = at.map(|at| &text[at + 1..]);
        Some(at.map_or(text, |at| &text[..at]))
    })
}

/// Whether `text` holds `part`, which is not empty.
pub fn holds(text: &str, part: &str) -> bool {
    let part = part.as_bytes();
    let mut windows = text.as_bytes().windows(part.len());
    windows.any(|it| it[0] == part[0] && it == part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_standard_library() {
        for text in ["", "/", "a", "é/b", "/a//b/", "a/b/é"] {
            assert!(split(text, b'/').eq(text.split('/')), "{text}");
            assert_eq!(holds(text, "/b"), text.contains("/b"), "{text}");
        }
    }
}
