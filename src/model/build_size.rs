//! Holds all the files of a build to the limits of one file.

use memchr::memchr_iter;

use crate::project::{LINE_LIMIT, SIZE_LIMIT};
use crate::source::Source;
use crate::syntax::cmake::{ITEM_LIMIT, Script};

/// What a build has read so far. Its model is in memory all at once, and takes many times as much.
#[derive(Clone, Copy, Default)]
pub struct BuildSize {
    bytes: usize,
    lines: usize,
    items: usize,
}

impl BuildSize {
    /// Counts the file if there is room for it. The first file always fits.
    pub fn admit(&mut self, source: &Source) -> bool {
        self.add(source, 0)
    }

    pub fn admit_script(&mut self, source: &Source, script: &Script) -> bool {
        self.add(source, script.item_count)
    }

    fn add(&mut self, source: &Source, items: usize) -> bool {
        let text = source.text().as_bytes();
        let mut sum = *self;
        sum.bytes += text.len();
        sum.items += items;
        if sum.bytes as u64 > SIZE_LIMIT || sum.items > ITEM_LIMIT {
            return false;
        }
        sum.lines += memchr_iter(b'\n', text).count();
        let fits = sum.lines <= LINE_LIMIT;
        if fits {
            *self = sum;
        }
        fits
    }

    /// Why the files of a build that does not fit are skipped.
    pub fn excess() -> String {
        let mebibytes = SIZE_LIMIT >> 20;
        format!("its build has more than {mebibytes} MiB or {LINE_LIMIT} lines in all")
    }
}
