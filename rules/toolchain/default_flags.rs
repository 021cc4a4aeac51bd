//! Flags that a user gets without asking.

use crate::model::Build;
use crate::model::facts::Flag;
use crate::model::logic::Atom;

/// The flags that pass `is_wanted`, and reach the compiler when the user sets nothing.
pub fn matching<'b>(
    build: &'b Build,
    is_wanted: fn(&str) -> bool,
) -> impl Iterator<Item = &'b Flag> {
    let is_default = |flag: &&Flag| {
        let carrier = flag.usage.carrier.to_ascii_lowercase();
        // A makefile's own targets for developers, and variables kept for them, are opt-in too.
        let is_set_aside = ["debug", "devel", "werror", "native"]
            .iter()
            .any(|word| carrier.contains(word))
            || (build.cmake.is_none() && !flag.usage.sources().is_empty());
        !flag.usage.is_for_probe
            && !is_set_aside
            && flag.word.guard.can_hold(Atom::with_nothing_set).is_yes()
    };
    build
        .facts
        .flags
        .iter()
        .filter(move |flag| is_wanted(&flag.word.pattern()))
        .filter(is_default)
}
