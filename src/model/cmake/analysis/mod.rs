//! Reads a CMake project against itself: what it sets, creates and holds, and what it uses.

pub mod branches;
pub mod configurations;
pub mod expression;
pub mod paths;
mod patterns;
pub mod targets;
pub mod variables;
mod vocabulary;

pub use vocabulary::Vocabulary;

use rustc_hash::FxHashSet;

use super::{Call, Model};

impl<'a> Model<'a> {
    /// The first call of each command that runs.
    pub fn first_calls(&self) -> impl Iterator<Item = &Call<'a>> {
        let mut seen = FxHashSet::default();
        let calls = self.calls.iter().map(AsRef::as_ref);
        calls.filter(move |call: &&Call| seen.insert(call.span()))
    }

    /// The words that the project's files hold outside of references. It is costly to gather, so
    /// ask only about a name that is otherwise a finding.
    pub fn vocabulary(&self) -> &'a Vocabulary {
        self.shared.vocabulary()
    }
}
