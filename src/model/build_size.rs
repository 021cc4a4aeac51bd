//! Holds all the files of a build to the limits of one file.

use crate::project::{LINE_LIMIT, SIZE_LIMIT};
use crate::source::Source;
use crate::syntax::cmake::{ITEM_LIMIT, Script};

/// What a build has read so far. Its model is in memory all at once, and takes many times as much.
#[derive(Default)]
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
        let sum = Self {
            bytes: self.bytes + source.text().len(),
            lines: self.lines + source.line_feeds(),
            items: self.items + items,
        };
        let fits =
            sum.bytes as u64 <= SIZE_LIMIT && sum.lines <= LINE_LIMIT && sum.items <= ITEM_LIMIT;
        if fits {
            *self = sum;
        }
        fits
    }
}
