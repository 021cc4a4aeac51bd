//! Operating systems and compilers, under the names that all dialects share.

use compact_str::CompactString;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Platform {
    Windows,
    MinGw,
    Unix,
    Cygwin,
    Linux,
    Apple,
    MacOs,
    /// Any other system, in lower case.
    Other(CompactString),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compiler {
    Gnu,
    Clang,
    Msvc,
    Intel,
    Other,
}

impl Platform {
    /// The system in a name or pattern, such as `Windows_NT`, `*-linux-gnu` or `Darwin`.
    pub fn named(text: &str) -> Self {
        let text = text.to_ascii_lowercase();
        let has = |names: &[&str]| names.iter().any(|name| text.contains(name));
        if has(&["android"]) {
            Self::Other("android".into())
        } else if has(&["linux"]) {
            Self::Linux
        } else if has(&["darwin", "macos", "osx"]) {
            Self::MacOs
        } else if has(&["apple"]) {
            Self::Apple
        } else if has(&["mingw"]) {
            Self::MinGw
        } else if has(&["cygwin", "msys"]) {
            Self::Cygwin
        } else if has(&["windows", "win32", "win64", "winnt"]) || text == "win" {
            Self::Windows
        } else {
            Self::Other(text.trim_matches(|c: char| !c.is_alphanumeric()).into())
        }
    }

    /// Whether every system of this kind is also an `other`.
    pub fn is_a(&self, other: &Self) -> bool {
        use Platform::*;
        self == other
            || matches!(
                (self, other),
                (MinGw, Windows) | (MacOs, Apple) | (Cygwin | Linux | Apple | MacOs, Unix)
            )
    }

    /// Whether no system is of both kinds.
    pub fn excludes(&self, other: &Self) -> bool {
        use Platform::*;
        match (self, other) {
            (Other(one), Other(two)) => !one.contains(two.as_str()) && !two.contains(one.as_str()),
            (Other(_), Unix | Apple) | (Unix | Apple, Other(_)) => false,
            _ => !self.is_a(other) && !other.is_a(self),
        }
    }
}

impl Compiler {
    /// The vendor in a compiler's id or command, such as `AppleClang`, `GFORTRAN` or `icpc`.
    pub fn named(text: &str) -> Self {
        let text = text.to_ascii_lowercase();
        let has = |names: &[&str]| names.iter().any(|name| text.contains(name));
        if has(&["intel", "icc", "icpc", "icx", "icpx", "ifort", "ifx"]) {
            Self::Intel
        } else if has(&["clang", "llvm"]) {
            Self::Clang
        } else if has(&["pgcc", "pgfortran"]) {
            Self::Other
        } else if has(&["gnu", "gcc", "g++", "gfortran"]) {
            Self::Gnu
        } else if has(&["msvc"]) || matches!(text.as_str(), "cl" | "cl.exe") {
            Self::Msvc
        } else {
            Self::Other
        }
    }
}
