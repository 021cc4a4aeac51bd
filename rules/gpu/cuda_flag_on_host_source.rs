use std::cell::LazyCell;

use crate::model::facts::{Flag, Language};
use crate::model::logic::{Compiler, Platform};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cuda-flag-on-host-source",
    level: Level::Error,
    group: Group::Default,
    dialects: Dialect::BUILD_SYSTEMS,
    manual: include_str!("cuda_flag_on_host_source.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let sets_languages = LazyCell::new(|| sets_languages(build));
    // Without CUDA in sight, it is more likely the flag of some other compiler.
    let has_both_compilers = LazyCell::new(|| mentions_cuda(build) && !may_use_nvcc_for_all(build));
    for flag in &build.facts.flags {
        let guard = &flag.word.guard;
        // On MIPS `-G` takes a size, and on Solaris and AIX it makes a shared library.
        let has_size = flag
            .argument
            .as_ref()
            .is_some_and(|word| word.pattern().parse::<u32>().is_ok());
        let is_debug = flag.word.is("--device-debug") || (flag.word.is("-G") && !has_size);
        if !is_debug
            || !reaches_host_compiler(flag, || *sets_languages, || *has_both_compilers)
            || !guard.can_run_on(&Platform::Linux).is_yes()
            || !guard.can_run_with_compiler(Compiler::Gnu).is_yes()
        {
            continue;
        }
        let Some(span) = flag.word.span() else {
            continue;
        };
        let edit = flag
            .word
            .written_span()
            .map(|span| Edit::replace(span, "-g"));
        let finding = Finding::new(
            span,
            format!(
                "`{}` is a flag of nvcc, and goes to the host compiler",
                flag.word.pattern()
            ),
        )
        .label("gcc and clang reject it")
        .reached_under(guard);
        findings.push(finding.fix(edit.map(|edit| Fix::new(Safety::Safe, "use `-g`", [edit]))));
    }
}

fn is_host(language: Option<Language>) -> bool {
    matches!(language, Some(Language::C | Language::Cxx))
}

fn reaches_host_compiler(
    flag: &Flag,
    sets_languages: impl Fn() -> bool,
    has_both_compilers: impl Fn() -> bool,
) -> bool {
    let usage = &flag.usage;
    if flag
        .previous
        .as_ref()
        .is_some_and(|word| word.is("-Xcompiler"))
    {
        return true;
    }
    if usage.is_for_probe || usage.language == Some(Language::Cuda) {
        return false;
    }
    if usage.dialect == Dialect::CMake && !usage.sources().is_empty() {
        let is_host_source = |source: &str| is_host(Language::of_file(source));
        return usage.sources().iter().all(|each| is_host_source(each)) && !sets_languages();
    }
    is_host(usage.language) && has_both_compilers()
}

/// `LANGUAGE CUDA` sends a `.cpp` file to nvcc.
fn sets_languages(build: &Build) -> bool {
    let names = ["set_source_files_properties", "set_property"];
    let mut calls = build
        .cmake
        .iter()
        .flat_map(|model| names.into_iter().flat_map(|name| model.calls_to(name)));
    calls.any(|call| call.has("LANGUAGE") || call.has("CUDA_SOURCE_PROPERTY_FORMAT"))
}

fn mentions_cuda(build: &Build) -> bool {
    let mut names = build
        .facts
        .assignments
        .iter()
        .map(|each| &each.name)
        .chain(build.facts.options.iter().map(|each| &each.name));
    let mut calls = build.cmake.iter().flat_map(|model| {
        ["project", "enable_language"]
            .into_iter()
            .flat_map(|name| model.calls_to(name))
    });
    names.any(|name| Language::of_name(name) == Some(Language::Cuda))
        || calls.any(|call| call.has("CUDA"))
}

fn may_use_nvcc_for_all(build: &Build) -> bool {
    let is_compiler = |name: &str| {
        matches!(
            name,
            "CC" | "CXX" | "CMAKE_C_COMPILER" | "CMAKE_CXX_COMPILER"
        )
    };
    let compilers = build
        .facts
        .assignments
        .iter()
        .filter(|each| is_compiler(&each.name));
    let is_nvcc = |text: &str| text.to_ascii_lowercase().contains("nvcc");
    { compilers }.any(|each| each.value.may_hold(|piece| is_nvcc(&piece.text)))
        || build.guards().any(|guard| {
            guard.has_atom(|atom, _| atom.may_be_about(&["nvcc"]) && atom.may_be_about(&["cxx"]))
        })
}
