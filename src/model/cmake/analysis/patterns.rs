//! Names of which only the ends are known, such as `${part}_SOURCES`.

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::value::UNKNOWN;
use crate::syntax::cmake::Part;

/// A longer name is taken to fit, which bounds the cost of a lookup.
const LENGTH_LIMIT: usize = 200;

/// The known starts for each known end.
#[derive(Debug, Default)]
pub struct Patterns(FxHashMap<CompactString, FxHashSet<CompactString>>);

impl Patterns {
    /// Takes the pattern of a word. One with no letter at either end would fit nearly every name,
    /// and is left out.
    pub fn add(&mut self, pattern: &str) {
        if let (Some((start, _)), Some((_, end))) =
            (pattern.split_once(UNKNOWN), pattern.rsplit_once(UNKNOWN))
        {
            self.add_ends(start, end);
        }
    }

    pub fn add_parts(&mut self, parts: &[Part]) {
        fn text<'a>(part: Option<&Part<'a>>) -> &'a str {
            match part {
                Some(Part::Text(text, _)) => text,
                _ => "",
            }
        }
        self.add_ends(text(parts.first()), text(parts.last()));
    }

    fn add_ends(&mut self, start: &str, end: &str) {
        if [start, end]
            .iter()
            .any(|it| it.contains(char::is_alphanumeric))
        {
            self.0.entry(end.into()).or_default().insert(start.into());
        }
    }

    pub fn fit(&self, name: &str) -> bool {
        let splits = |length: usize| 0..=length;
        let fits_from = |at: usize| {
            let starts = name.get(at..).and_then(|end| self.0.get(end));
            starts.is_some_and(|starts| {
                splits(at).any(|to| name.get(..to).is_some_and(|start| starts.contains(start)))
            })
        };
        name.len() > LENGTH_LIMIT || splits(name.len()).any(fits_from)
    }
}
