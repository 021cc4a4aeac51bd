use crate::model::facts::{Flag, Language};
use crate::model::logic::{Atom, Verdict};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cuda-device-debug",
    level: Level::Warning,
    group: Group::Default,
    dialects: Dialect::BUILD_SYSTEMS,
    manual: include_str!("cuda_device_debug.md"),
    check,
};

const DEBUG_WORDS: &[&str] = &[
    "debug",
    "dbg",
    "gdb",
    "sanit",
    "memcheck",
    "build_type",
    "profil",
];

fn check(build: &Build, findings: &mut Vec<Finding>) {
    let flags = &build.facts.flags;
    let is_debug = |flag: &&Flag| flag.word.is("-G") || flag.word.is("--device-debug");
    for flag in flags
        .iter()
        .filter(is_debug)
        .filter(|flag| reaches_nvcc(flag))
    {
        let keeps_optimising = |other: &Flag| {
            other.usage.carrier == flag.usage.carrier && other.word.pattern().contains("-dopt")
        };
        if is_for_debugging(build, flag) || flags.iter().any(keeps_optimising) {
            continue;
        }
        let Some(span) = flag.word.span() else {
            continue;
        };
        let edit = flag
            .word
            .written_span()
            .map(|span| Edit::replace(span, "-lineinfo"));
        let finding = Finding::new(
            span,
            format!("`{}` is on outside debug builds", flag.word.pattern()),
        )
        .label("turns off all optimisation of device code, whatever `-O` says")
        .reached_under(&flag.word.guard);
        findings.push(finding.fix(edit.map(|edit| {
            Fix::new(
                Safety::Unsafe,
                "use `-lineinfo`, which costs no speed",
                [edit],
            )
        })));
    }
}

fn reaches_nvcc(flag: &Flag) -> bool {
    let is_passed_on = flag
        .previous
        .as_ref()
        .is_some_and(|word| word.is("-Xcompiler"));
    let is_cuda_source = |source: &str| Language::of_file(source) == Some(Language::Cuda);
    !flag.usage.is_for_probe
        && !is_passed_on
        && (flag.usage.language == Some(Language::Cuda)
            || flag.usage.sources.iter().any(|each| is_cuda_source(each)))
}

fn names_debugging(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    DEBUG_WORDS.iter().any(|word| name.contains(word))
}

fn is_for_debugging(build: &Build, flag: &Flag) -> bool {
    let is_in_debug_rule = build.makefiles.iter().any(|model| {
        let recipes = model
            .recipes
            .iter()
            .filter(|recipe| recipe.text.span == flag.usage.statement);
        let mut targets = recipes
            .filter_map(|recipe| model.rule_of(recipe))
            .flat_map(|rule| &rule.targets);
        targets.any(|target| names_debugging(&target.pattern()))
    });
    let is_debug_target = flag.usage.dialect != Dialect::CMake
        && flag.usage.sources.iter().any(|each| names_debugging(each));
    is_in_debug_rule
        || is_debug_target
        || names_debugging(&flag.usage.carrier)
        || !flag.word.guard.can_hold(in_a_plain_gpu_build).is_yes()
}

/// The atom for a user who turns CUDA on, and nothing else.
fn in_a_plain_gpu_build(atom: &Atom) -> Verdict {
    let name = atom.text().unwrap_or_default().to_ascii_lowercase();
    let is_gpu_switch = ["cuda", "gpu", "nvcc", "accelerator"]
        .iter()
        .any(|ending| name.trim_end_matches("_enabled").ends_with(ending));
    match atom {
        _ if atom.may_be_about(DEBUG_WORDS) => Verdict::Doubtful,
        _ if is_gpu_switch => Verdict::Free,
        _ => atom.with_nothing_set(),
    }
}
