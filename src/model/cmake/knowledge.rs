//! What CMake itself provides, and since which version.

use std::sync::{LazyLock, OnceLock};

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use crate::model::logic::Version;

macro_rules! table {
    ($name:literal) => {
        Table {
            text: include_str!(concat!("../../../rules/cmake/tables/", $name)),
            by_key: OnceLock::new(),
        }
    };
}

static COMMANDS: Table = table!("commands.tsv");
static FORMS: Table = table!("forms.tsv");
static INTERNAL_VARIABLES: Table = table!("internal-variables.tsv");
static KEYWORDS: Table = table!("keywords.tsv");
static MODULES: Table = table!("modules.tsv");
static POLICIES: Table = table!("policies.tsv");
static VARIABLES: Table = table!("variables.tsv");

/// The languages that a `<LANG>` in a variable's name usually stands for.
pub const LANGUAGES: &[&str] = &[
    "C", "CXX", "CUDA", "HIP", "Fortran", "ASM", "OBJC", "OBJCXX", "RC", "Swift", "CSharp", "ISPC",
];
pub const CONFIGURATIONS: &[&str] = &["DEBUG", "RELEASE", "RELWITHDEBINFO", "MINSIZEREL"];

/// Lines of tab-separated columns, under a comment line. The first column is the key.
struct Table {
    text: &'static str,
    by_key: OnceLock<FxHashMap<&'static str, Row>>,
}

#[derive(Clone, Copy)]
struct Row(&'static str);

impl Table {
    fn find(&self, key: &str) -> Option<Row> {
        let index = || {
            let count = memchr::memchr_iter(b'\n', self.text.as_bytes()).count();
            let mut rows = FxHashMap::with_capacity_and_hasher(count, Default::default());
            rows.extend(self.rows().map(|row| (row.column(0), row)));
            rows
        };
        self.by_key.get_or_init(index).get(key).copied()
    }

    /// The row whose key is the two words.
    fn find_pair(&self, first: &str, second: &str) -> Option<Row> {
        self.find(&CompactString::from_iter([first, " ", second]))
    }

    fn rows(&self) -> impl Iterator<Item = Row> + use<> {
        self.text.lines().skip(1).map(Row)
    }
}

impl Row {
    fn column(self, index: usize) -> &'static str {
        // Rows are short, so a plain loop beats the set-up of a search.
        self.0.split(['\t']).nth(index).unwrap_or_default()
    }

    /// Zero for what is older than the help's version markers.
    fn version(self, index: usize) -> Version {
        Version::parse(self.column(index)).unwrap_or_default()
    }
}

/// A command that is built in or comes with one of CMake's modules.
#[derive(Clone, Copy)]
pub struct StandardCommand(Row);

impl StandardCommand {
    /// `name` is in lower case.
    pub fn named(name: &str) -> Option<Self> {
        COMMANDS.find(name).map(Self)
    }

    pub fn since(self) -> Version {
        self.0.version(1)
    }

    /// The module that defines it, unless it is built in.
    pub fn module(self) -> Option<&'static str> {
        Some(self.0.column(2)).filter(|module| !module.is_empty())
    }
}

/// One of the modules that come with CMake.
#[derive(Clone, Copy)]
pub struct StandardModule(Row);

impl StandardModule {
    pub fn named(name: &str) -> Option<Self> {
        Self::in_any_case(name).filter(|module| module.name() == name)
    }

    pub fn in_any_case(name: &str) -> Option<Self> {
        MODULES.find(&name.to_ascii_lowercase()).map(Self)
    }

    pub fn name(self) -> &'static str {
        self.0.column(1)
    }

    pub fn since(self) -> Version {
        self.0.version(2)
    }

    /// The policy whose NEW behaviour is that the module is gone.
    pub fn removed_by(self) -> Option<Policy> {
        Policy::named(self.0.column(3))
    }

    /// Whether it is the module `other`, or may load it.
    pub fn provides(self, other: &str) -> bool {
        self.name() == other || self.0.column(4).split(' ').any(|name| name == other)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    /// Such as `CMP0054`.
    pub name: &'static str,
    pub since: Version,
    /// The version that dropped its OLD behaviour.
    pub old_until: Option<Version>,
}

impl Policy {
    pub fn named(name: &str) -> Option<Self> {
        POLICIES.find(name).map(|row| Self {
            name: row.column(0),
            since: row.version(1),
            old_until: Version::parse(row.column(2)),
        })
    }
}

/// The version that brought `command(FORM ...)`, if the command has that form.
pub fn form_since(command: &str, form: &str) -> Option<Version> {
    let row = FORMS.find_pair(command, form)?;
    Some(row.version(1))
}

/// Every form of a command whose first argument picks one, such as `list`.
pub fn forms(command: &str) -> impl Iterator<Item = &'static str> {
    let keys = FORMS.rows().map(|row| row.column(0));
    keys.filter_map(move |key| key.strip_prefix(command)?.strip_prefix(' '))
}

/// The version that brought a keyword, if it is younger than its command.
pub fn keyword_since(command: &str, keyword: &str) -> Option<Version> {
    let row = KEYWORDS.find_pair(command, keyword)?;
    Some(row.version(1))
}

/// The version that brought a documented variable with no placeholder in its name.
pub fn variable_since(name: &str) -> Option<Version> {
    VARIABLES.find(name).map(|row| row.version(1))
}

/// Whether CMake or one of its modules gives the name a meaning.
pub fn is_variable(name: &str) -> bool {
    static PATTERNS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let is_pattern = |name: &&str| name.starts_with("CMAKE_") && name.contains('<');
        documented_variables().filter(is_pattern).collect()
    });
    let is_listed = |name: &str| VARIABLES.find(name).or(INTERNAL_VARIABLES.find(name));
    is_listed(name).is_some() || PATTERNS.iter().any(|pattern| fits(pattern, name))
}

/// With placeholders such as `<LANG>`.
pub fn documented_variables() -> impl Iterator<Item = &'static str> {
    VARIABLES.rows().map(|row| row.column(0))
}

/// The names that CMake's modules use and its list of variables leaves out.
pub fn other_variables() -> impl Iterator<Item = &'static str> {
    INTERNAL_VARIABLES.rows().map(|row| row.0)
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((before, rest)) = pattern.split_once('<') else {
        return pattern == name;
    };
    let (Some(name), Some((placeholder, after))) =
        (name.strip_prefix(before), rest.split_once('>'))
    else {
        return false;
    };
    let is_language = |text: &str| LANGUAGES.contains(&text) || text.starts_with("ASM");
    let accepts = |text: &str| placeholder != "LANG" || is_language(text);
    (1..=name.len().min(100)).any(|end| {
        name.split_at_checked(end)
            .is_some_and(|(filled, tail)| accepts(filled) && fits(after, tail))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_every_table_is_found() {
        let small = [&COMMANDS, &FORMS, &KEYWORDS, &MODULES, &POLICIES];
        for table in small.into_iter().chain([&VARIABLES, &INTERNAL_VARIABLES]) {
            for row in table.rows() {
                assert_eq!(table.find(row.column(0)).map(|found| found.0), Some(row.0));
            }
            assert!(table.find("").or(table.find("~")).is_none());
        }
    }

    #[test]
    fn placeholders_stand_for_languages_and_configurations() {
        assert!(is_variable("CMAKE_HIP_FLAGS_COVERAGE"));
        assert!(!is_variable("CMAKE_CPP_FLAGS_COVERAGE"));
    }
}
