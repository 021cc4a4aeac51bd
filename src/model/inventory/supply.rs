//! What a configure script's macros may supply beyond what the model has seen them do.

use compact_str::CompactString;
use rustc_hash::FxHashSet;

use super::standard;
use crate::model::autoconf::{Model, Role};

/// Macros from the Autoconf Archive and from gettext, with the starts of the names that they set.
const KNOWN: &[(&str, &str)] = &[
    ("AX_PTHREAD", "PTHREAD_ ax_"),
    ("ACX_PTHREAD", "PTHREAD_ acx_"),
    ("AX_OPENMP", "OPENMP_"),
    ("AX_MPI", "MPI"),
    ("ACX_MPI", "MPI"),
    ("AX_BLAS", "BLAS_ ax_"),
    ("AX_LAPACK", "LAPACK_ BLAS_ ax_"),
    ("AX_CHECK_OPENSSL", "OPENSSL_"),
    ("AX_BOOST_BASE", "BOOST_"),
    ("AM_PATH_GLIB_2_0", "GLIB_ GOBJECT_ glib_"),
    ("AM_PATH_GTK_2_0", "GTK_"),
    ("AM_PATH_GTK_3_0", "GTK_"),
    ("AM_ICONV", "LIBICONV LTLIBICONV INCICONV"),
    (
        "AM_GNU_GETTEXT",
        "LIBINTL LTLIBINTL INTL LIBICONV LTLIBICONV POSUB USE_NLS USE_INCLUDED MSG GMSG XGETTEXT \
        GETTEXT_MACRO localedir gt_ enable_nls",
    ),
];

pub struct Supply<'m> {
    script: &'m Model<'m>,
    prefixes: Vec<&'static str>,
    /// The arguments of macros that were not followed, which may make names from them.
    arguments: FxHashSet<CompactString>,
    /// Whether every macro that runs is a standard one or lies in the tree.
    pub is_closed: bool,
}

impl<'m> Supply<'m> {
    pub fn of(script: &'m Model<'m>) -> Self {
        let mut supply = Self {
            script,
            prefixes: Vec::new(),
            arguments: FxHashSet::default(),
            is_closed: script.is_seen_in_full(),
        };
        for call in script.run.invocations.iter().map(|each| &each.call) {
            let known = KNOWN.iter().find(|(name, _)| *name == call.name);
            let prefixes = known.map_or("", |(_, prefixes)| prefixes);
            supply.prefixes.extend(prefixes.split_ascii_whitespace());
            match call.role {
                Role::Unknown => {
                    supply.is_closed &= known.is_some()
                        || call.foreign_file.is_some()
                        || standard::is_macro(&call.name);
                    let texts = (0..call.arguments.len()).filter_map(|at| call.text(at));
                    let words = texts.flat_map(|text| text.split(|it: char| !it.is_alphanumeric()));
                    let words = words.filter(|word| !word.is_empty());
                    supply.arguments.extend(words.map(folded));
                }
                Role::Substitute | Role::Conditional | Role::Option => {
                    supply.is_closed &= call.text(0).is_some_and(|name| !name.contains('$'));
                }
                Role::Probe(_) if call.name.starts_with("PKG_CHECK_MODULES") => {
                    supply.is_closed &= call.variable(0).is_some();
                }
                _ => {}
            }
        }
        supply.prefixes.sort_unstable();
        supply.prefixes.dedup();
        supply
    }

    /// Whether a macro that was not followed shows some sign of supplying the name.
    pub fn hints_at(&self, name: &str) -> bool {
        let bare = |word: &str| folded(word.strip_prefix("LT").unwrap_or(word));
        self.prefixes.iter().any(|prefix| name.starts_with(prefix))
            || name
                .split('_')
                .any(|word| self.arguments.contains(&bare(word)))
            || self.script.foreign_mentions(name)
            || self.script.foreign_computes(name)
    }

    /// Whether `config.status` is seen or hinted to replace `@name@`.
    pub fn substitutes(&self, name: &str) -> bool {
        let conditional = name.strip_suffix("_TRUE").or(name.strip_suffix("_FALSE"));
        self.script.run.substitutions.contains(name)
            || standard::is_substitution(name)
            || conditional.is_some()
            || self.hints_at(name)
    }
}

/// In lower case, and without the `lib` that macros add to a library's name.
fn folded(word: &str) -> CompactString {
    let lower = CompactString::from(word).to_ascii_lowercase();
    lower.strip_prefix("lib").unwrap_or(&lower).into()
}
