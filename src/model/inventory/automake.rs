//! What the names of automake's variables say.

/// What may follow the canonical name of a program or library.
pub const PRODUCT_SUFFIXES: [&str; 19] = [
    "SOURCES",
    "LDADD",
    "LIBADD",
    "LDFLAGS",
    "DEPENDENCIES",
    "CPPFLAGS",
    "CFLAGS",
    "CXXFLAGS",
    "CCASFLAGS",
    "FFLAGS",
    "FCFLAGS",
    "OBJCFLAGS",
    "VALAFLAGS",
    "YFLAGS",
    "LFLAGS",
    "LIBTOOLFLAGS",
    "LINK",
    "SHORTNAME",
    "OBJECTS",
];

/// A variable that lists files.
#[derive(Clone, Copy)]
pub struct Listing<'n> {
    /// Such as `SOURCES` or `DATA`.
    pub primary: &'n str,
    /// The folder's or product's name, such as `bin` or `libz_la`.
    pub owner: &'n str,
    pub is_distributed: bool,
}

impl<'n> Listing<'n> {
    pub fn named(variable: &'n str) -> Option<Self> {
        const PRIMARIES: &str =
            "SOURCES HEADERS PYTHON DATA SCRIPTS MANS PROGRAMS LIBRARIES LTLIBRARIES";
        let (mut owner, primary) = variable.rsplit_once('_')?;
        let mut strip = |prefix| owner.strip_prefix(prefix).map(|it| owner = it).is_some();
        strip("notrans_");
        strip("nobase_");
        let (is_dist, is_nodist) = (strip("dist_"), strip("nodist_"));
        let is_by_default = matches!(primary, "SOURCES" | "HEADERS" | "PYTHON");
        (PRIMARIES.split(' ').any(|it| it == primary) && variable != "BUILT_SOURCES").then_some(
            Self {
                primary,
                owner,
                is_distributed: is_dist || (is_by_default && !is_nodist),
            },
        )
    }

    pub fn is_installed(self) -> bool {
        self.primary != "SOURCES" && !matches!(self.owner, "noinst" | "check" | "EXTRA")
    }
}

/// `("libz_la", "SOURCES")` for `nodist_libz_la_SOURCES`. The suffix may be any word.
pub fn split_product_variable(name: &str) -> Option<(&str, &str)> {
    let prefixes = ["nodist_", "dist_", "EXTRA_"].iter();
    let bare = prefixes.fold(name, |name, it| name.strip_prefix(it).unwrap_or(name));
    bare.rsplit_once('_')
}
