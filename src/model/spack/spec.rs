//! Spack's spec syntax, as in `@1.2: +mpi ~shared cxxstd=17 ^zlib+pic`.

use std::ops::Range;

/// What may stand before `=` without being a declared variant.
const RESERVED: &[&str] = &[
    "arch",
    "architecture",
    "build_system",
    "cflags",
    "commit",
    "cppflags",
    "cxxflags",
    "dev_path",
    "fflags",
    "ldflags",
    "ldlibs",
    "namespace",
    "operating_system",
    "os",
    "patches",
    "platform",
    "target",
];

pub(super) fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

pub(super) fn is_name_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.')
}

/// The name that the text starts with.
pub(super) fn leading_name(text: &str) -> &str {
    &text[..text
        .find(|letter| !is_name_part(letter))
        .unwrap_or(text.len())]
}

/// Where a spec without a package's name names variants of the package itself. What follows `^` or
/// `%` describes a dependency. Nothing for a template, or for text that is no such spec.
pub(super) fn own_variants(spec: &str) -> Vec<Range<usize>> {
    let own = &spec[..spec.find(['^', '%']).unwrap_or(spec.len())];
    let mut names = Vec::new();
    let mut rest = own.trim_start();
    if spec.contains(['{', '\\']) {
        return names;
    }
    while !rest.is_empty() {
        let after_sigil = rest.trim_start_matches(['+', '~', '-']);
        let start = own.len() - after_sigil.len();
        let name = leading_name(after_sigil);
        let after = &after_sigil[name.len()..];
        rest = if let Some(version) = rest.strip_prefix('@') {
            version.trim_start_matches(|letter| is_name_part(letter) || ":,=/".contains(letter))
        } else if !name.is_empty() && after_sigil.len() < rest.len() {
            // A propagated variant, as in `++debug`, need not exist.
            if rest.len() - after_sigil.len() == 1 {
                names.push(start..start + name.len());
            }
            after
        } else if !name.is_empty() && (after.starts_with('=') || after.starts_with(":=")) {
            if !after.starts_with("==") {
                names.push(start..start + name.len());
            }
            let (value, others) = after.split_once(' ').unwrap_or((after, ""));
            if value.contains(['"', '\'']) {
                break;
            }
            others
        } else {
            return Vec::new();
        }
        .trim_start();
    }
    names
}

/// Every name in the text that is written as a variant, whoever it belongs to.
pub(super) fn marked_names(text: &str) -> impl Iterator<Item = &str> {
    let signs = text.match_indices(['+', '~', '=']);
    let names = signs.map(|(at, sign)| match sign {
        "=" => {
            let before = text[..at].strip_suffix(':').unwrap_or(&text[..at]);
            &before[before.trim_end_matches(is_name_part).len()..]
        }
        _ => leading_name(&text[at + 1..]),
    });
    let negated = text.split(' ').filter_map(|word| word.strip_prefix('-'));
    let negated = negated
        .filter(|name| !name.starts_with('-'))
        .map(leading_name);
    names.chain(negated).filter(|name| !name.is_empty())
}
