//! What the macros of Autoconf, Automake, Libtool, pkg-config and the Autoconf Archive take and do.
//!
//! The source is each tool's manual.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::model::facts::ProbeKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Code whose effects do not matter here, apart from its actions.
    Plain,
    Fatal,
    Option,
    Probe(ProbeKind),
    Cache,
    Substitute,
    Conditional,
    Outputs,
    Language,
    /// Adds flags to a variable, if the compiler takes them.
    AppendFlags,
    /// Code that has its own block: a macro of the project, or one that wraps shell syntax.
    Expanded,
    /// A macro that `AC_REQUIRE` moves in front of the outermost call.
    Required,
    /// An m4 test that cannot be decided. Each argument is one outcome.
    Undecided,
    /// It leaves nothing behind but what it was replaced with, or unknown text.
    Text,
    /// Its definition is missing, or is a copy from upstream.
    Unknown,
}

/// What one argument is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Text,
    /// Text that the macro quotes, so m4 does not scan it again.
    Verbatim,
    /// What a probe looks for.
    Subject,
    /// The name of a variable that the macro sets.
    Variable,
    /// Libraries for the probe alone.
    Libraries,
    /// C source.
    Program,
    Shell,
    IfYes,
    IfNo,
    IfCross,
}

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub role: Role,
    /// One letter for each argument: see [`Self::slot`].
    slots: &'static str,
}

const RUN: Role = Role::Probe(ProbeKind::Run {
    has_cross_answer: false,
});

#[rustfmt::skip]
const MACROS: &[(Role, &str, &str)] = &[
    (Role::Fatal, "tt", "AC_MSG_ERROR AC_MSG_FAILURE AC_ERROR AS_ERROR AS_EXIT"),
    (Role::Option, "ttyn", "AC_ARG_ENABLE AC_ARG_WITH"),
    (Role::Cache, "tts", "AC_CACHE_CHECK"),
    (Role::Cache, "ts", "AC_CACHE_VAL"),
    (Role::Substitute, "tt", "AC_SUBST AC_SUBST_FILE"),
    (Role::Substitute, "tv", "AC_ARG_VAR"),
    (Role::Substitute, "rt", "AM_MISSING_PROG"),
    (Role::Conditional, "ts", "AM_CONDITIONAL"),
    (Role::Outputs, "tss", "AC_CONFIG_FILES AC_OUTPUT"),
    (Role::Language, "t", "AC_LANG AC_LANG_PUSH AC_LANG_POP"),
    (Role::Language, "", "AC_LANG_C AC_LANG_CPLUSPLUS AC_LANG_FORTRAN77 AC_LANG_SAVE AC_LANG_RESTORE"),
    (Role::AppendFlags, "tttv", "AX_APPEND_FLAG AX_APPEND_COMPILE_FLAGS AX_APPEND_LINK_FLAGS"),
    (Role::Probe(ProbeKind::Library), "utynl", "AC_CHECK_LIB"),
    (Role::Probe(ProbeKind::Library), "uynl", "AC_HAVE_LIBRARY"),
    (Role::Probe(ProbeKind::Library), "tuynl", "AC_SEARCH_LIBS"),
    (Role::Probe(ProbeKind::Header), "uynt", "AC_CHECK_HEADER AC_CHECK_HEADERS AC_CHECK_HEADERS_ONCE AC_HAVE_HEADERS"),
    (Role::Probe(ProbeKind::Function), "uyn", "AC_CHECK_FUNC AC_CHECK_FUNCS AC_CHECK_FUNCS_ONCE AC_HAVE_FUNCS AC_TRY_LINK_FUNC"),
    (Role::Probe(ProbeKind::Package), "tuyn", "PKG_CHECK_MODULES PKG_CHECK_MODULES_STATIC"),
    (Role::Probe(ProbeKind::Package), "uyn", "PKG_CHECK_EXISTS"),
    (Role::Probe(ProbeKind::Package), "rutyn", "PKG_CHECK_VAR"),
    (Role::Probe(ProbeKind::Program), "rutttt", "AC_CHECK_PROG AC_CHECK_PROGS AC_PATH_PROG AC_PATH_PROGS AC_CHECK_TOOL
        AC_CHECK_TOOLS AC_PATH_TOOL AC_CHECK_TARGET_TOOL AC_CHECK_TARGET_TOOLS AC_PATH_TARGET_TOOL AX_WITH_PROG"),
    (Role::Probe(ProbeKind::Flag), "uyntt", "AX_CHECK_COMPILE_FLAG AX_CHECK_LINK_FLAG AX_CHECK_PREPROC_FLAG"),
    (Role::Probe(ProbeKind::Compile), "cyn", "AC_COMPILE_IFELSE"),
    (Role::Probe(ProbeKind::Compile), "vvyn", "AC_TRY_COMPILE"),
    (Role::Probe(ProbeKind::Link), "cyn", "AC_LINK_IFELSE"),
    (Role::Probe(ProbeKind::Link), "vvyn", "AC_TRY_LINK"),
    (RUN, "cynx", "AC_RUN_IFELSE"),
    (RUN, "vynx", "AC_TRY_RUN"),
    (Role::Plain, "tynt", "AC_CHECK_DECL AC_CHECK_DECLS AC_CHECK_MEMBER AC_CHECK_MEMBERS AC_CHECK_TYPES
        AC_CHECK_FILE AC_CHECK_FILES AC_PREPROC_IFELSE AM_PATH_PYTHON AM_PATH_GLIB_2_0 AM_PATH_GTK_2_0 AM_PATH_GTK_3_0
        AX_BOOST_BASE AM_COND_IF AC_FC_SRCEXT AC_FC_PP_SRCEXT"),
    (Role::Plain, "tttt", "AC_CHECK_SIZEOF AC_CHECK_ALIGNOF AC_REPLACE_FUNCS"),
    (Role::Plain, "t?nt", "AC_CHECK_TYPE"),
    (Role::Plain, "vyn", "AC_TRY_CPP"),
    (Role::Plain, "tvyn", "AC_EGREP_CPP AC_EGREP_HEADER"),
    (Role::Plain, "rttn", "AC_COMPUTE_INT"),
    (Role::Plain, "ynxx", "AC_C_BIGENDIAN AX_PTHREAD ACX_PTHREAD AX_OPENMP AX_MPI ACX_MPI AX_BLAS AX_LAPACK
        AX_CHECK_OPENSSL AX_CHECK_ZLIB"),
    (Role::Plain, "tttyn", "AX_COMPARE_VERSION"),
    (Role::Plain, "ttxxx", "AS_VERSION_COMPARE"),
    (Role::Plain, "txx", "AC_CONFIG_COMMANDS AC_CONFIG_HEADERS AC_CONFIG_HEADER AM_CONFIG_HEADER AC_CONFIG_LINKS"),
    (Role::Plain, "xx", "AC_CONFIG_COMMANDS_PRE AC_CONFIG_COMMANDS_POST AC_OUTPUT_COMMANDS"),
    (Role::Plain, "tvv", "AC_DEFINE AH_TEMPLATE AH_VERBATIM AC_DEFINE_UNQUOTED"),
    (Role::Plain, "v", "AH_TOP AH_BOTTOM AC_COPYRIGHT AC_REVISION AC_PREREQ LT_PREREQ PKG_PREREQ AC_PROVIDE AC_BEFORE"),
    (Role::Plain, "t", "AC_MSG_CHECKING AC_MSG_RESULT AC_MSG_NOTICE AC_MSG_WARN AC_WARN AC_CHECKING AC_VERBOSE AS_WARN
        AS_MESSAGE AS_BOX AS_MKDIR_P AC_LANG_CONFTEST AC_LANG_ASSERT AC_LIBOBJ AC_LIBSOURCE AC_LIBSOURCES
        AC_CONFIG_SRCDIR AC_CONFIG_AUX_DIR AC_CONFIG_MACRO_DIR AC_CONFIG_MACRO_DIRS AC_CONFIG_SUBDIRS AC_CONFIG_TESTDIR
        AC_CONFIG_LIBOBJ_DIR AC_REQUIRE_AUX_FILE AC_PREFIX_DEFAULT AC_PREFIX_PROGRAM AM_SUBST_NOTMAKE
        AM_SILENT_RULES AM_MAINTAINER_MODE AM_PROG_AR AM_EXTRA_RECURSIVE_TARGETS AM_GNU_GETTEXT_VERSION
        AM_GNU_GETTEXT_REQUIRE_VERSION LT_INIT LT_LANG PKG_PROG_PKG_CONFIG AC_PROG_CC AC_PROG_CXX AC_PROG_FC
        AC_PROG_F77 AC_PROG_OBJC AC_PROG_OBJCXX AC_PROG_LEX AC_TRY_EVAL AC_TRY_COMMAND AC_RUN_LOG"),
    (Role::Plain, "ttttt", "AC_INIT AM_INIT_AUTOMAKE"),
    (Role::Plain, "", "AC_CANONICAL_BUILD AC_CANONICAL_HOST AC_CANONICAL_TARGET AC_CANONICAL_SYSTEM AC_PROG_CPP
        AC_PROG_CXXCPP AC_PROG_CC_C_O AM_PROG_CC_C_O AC_PROG_CC_C89 AC_PROG_CC_C99 AC_PROG_CC_STDC AM_PROG_AS
        AC_PROG_INSTALL AC_PROG_LN_S AC_PROG_MAKE_SET AC_PROG_MKDIR_P AC_PROG_RANLIB AC_PROG_AWK AC_PROG_SED
        AC_PROG_GREP AC_PROG_EGREP AC_PROG_FGREP AC_PROG_YACC AM_PROG_LEX AC_PROG_LIBTOOL AM_PROG_LIBTOOL AC_OPENMP
        AC_USE_SYSTEM_EXTENSIONS AC_GNU_SOURCE AC_SYS_LARGEFILE AC_CACHE_SAVE AC_CACHE_LOAD AC_LANG_WERROR
        AC_DISABLE_STATIC AC_DISABLE_SHARED AC_ENABLE_STATIC AC_ENABLE_SHARED AC_EXEEXT AC_OBJEXT"),
];

/// Families of Autoconf's particular tests, which take no action and substitute nothing of note.
const PARTICULAR_TESTS: [&str; 6] = [
    "AC_FUNC_",
    "AC_HEADER_",
    "AC_TYPE_",
    "AC_STRUCT_",
    "AC_C_",
    "AC_DECL_",
];

impl Signature {
    pub fn of(name: &str) -> Option<Self> {
        static TABLE: LazyLock<FxHashMap<&str, Signature>> = LazyLock::new(|| {
            let rows = MACROS.iter().flat_map(|&(role, slots, names)| {
                let names = names.split_ascii_whitespace();
                names.map(move |name| (name, Signature { role, slots }))
            });
            rows.collect()
        });
        if !name.starts_with(['A', 'L', 'P']) {
            return None;
        }
        let is_particular = || PARTICULAR_TESTS.iter().any(|each| name.starts_with(each));
        let (role, slots) = (Role::Plain, "");
        let particular = || is_particular().then_some(Self { role, slots });
        TABLE.get(name).copied().or_else(particular)
    }

    /// An unknown macro: what each argument is can only be guessed.
    pub fn unknown() -> Self {
        Self {
            role: Role::Unknown,
            slots: "????????????",
        }
    }

    /// There is none where the argument may be either text or shell code.
    pub fn slot(self, index: usize) -> Option<Slot> {
        Some(match self.slots.as_bytes().get(index) {
            Some(b'?') => return None,
            Some(b't') => Slot::Text,
            Some(b'u') => Slot::Subject,
            Some(b'r') => Slot::Variable,
            Some(b'l') => Slot::Libraries,
            Some(b'c') => Slot::Program,
            Some(b's') => Slot::Shell,
            Some(b'y') => Slot::IfYes,
            Some(b'n') => Slot::IfNo,
            Some(b'x') => Slot::IfCross,
            _ => Slot::Verbatim,
        })
    }
}

impl Slot {
    pub fn is_shell(self) -> bool {
        matches!(self, Self::Shell | Self::IfYes | Self::IfNo | Self::IfCross)
    }
}

/// The m4 body of a macro that only wraps shell syntax, for a call with `count` arguments.
pub fn shell_template(name: &str, count: usize) -> Option<String> {
    let pairs = |from: usize| (from..count).step_by(2).map(|at| (at, at + 1));
    let has_rest = |from: usize| count >= from && (count - from).is_multiple_of(2);
    let fixed = match name {
        "AS_IF" if count < 2 => "if $1\nthen :\nfi",
        "AS_IF" => {
            let branches = pairs(1).map(|(test, body)| format!("if ${test}\nthen :\n${body}\n"));
            let branches = branches.collect::<Vec<_>>().join("el");
            return Some(match has_rest(1) {
                true => format!("{branches}else :\n${count}\nfi"),
                false => format!("{branches}fi"),
            });
        }
        "AS_CASE" => {
            let arms = pairs(2).map(|(pattern, body)| format!("${pattern})\n${body}\n;;\n"));
            let arms: String = arms.collect();
            return Some(match has_rest(2) {
                true => format!("case $1 in\n{arms}*)\n${count}\n;;\nesac"),
                false => format!("case $1 in\n{arms}esac"),
            });
        }
        "AS_VAR_IF" => "if test \"[$]{$1}\" = \"\"$2\nthen :\n$3\nelse :\n$4\nfi",
        "AS_VAR_SET_IF" => "if test \"[$]{$1+y}\"\nthen :\n$2\nelse :\n$3\nfi",
        "AS_VAR_TEST_SET" => "test \"[$]{$1+y}\"",
        "AS_VAR_SET" => "$1=$2",
        "AS_VAR_APPEND" => "$1=[$]{$1}$2",
        "AS_VAR_COPY" => "$1=[$]{$2}",
        "AS_VAR_GET" => "[$]{$1}",
        "AS_VAR_ARITH" => "$1=`expr $2`",
        "AS_UNSET" => "unset $1",
        "AS_ECHO" | "AS_ECHO_N" => "printf %s $1",
        _ => return None,
    };
    Some(fixed.to_owned())
}
