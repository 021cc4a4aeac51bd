use rustc_hash::FxHashMap;

use crate::model::make::{Assignment, Model};
use crate::rules::prelude::*;
use crate::syntax::make::{Operator, Part};

pub static RULE: Rule = Rule {
    id: "make-dead-assignment",
    level: Level::Warning,
    group: Group::Default,
    dialects: &[Dialect::Make],
    manual: include_str!("make_dead_assignment.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    for model in build.makefiles.iter().filter(|model| !model.is_automake()) {
        let mut latest = FxHashMap::default();
        for assignment in model
            .assignments
            .iter()
            .filter(|assignment| assignment.targets.is_none())
        {
            let Some(earlier) = latest
                .insert(&assignment.name, assignment)
                .filter(|earlier| {
                    overwrites(assignment, earlier) && !is_for_effect(model, earlier)
                })
            else {
                continue;
            };
            if model.text(earlier.syntax.value.span()).trim()
                != model.text(assignment.syntax.value.span()).trim()
            {
                findings.push(
                    Finding::new(
                        earlier.syntax.span,
                        format!(
                            "this choice of `{}` is overwritten before anything reads it",
                            earlier.name
                        ),
                    )
                    .label("it has no effect")
                    .related(
                        assignment.syntax.span,
                        "overwritten here, whichever branch was taken",
                    )
                    .help("remove one of the two, or move the general one first"),
                );
            }
        }
    }
}

/// Whether the variable only swallows the output of a call, as in `ignored := $(shell mkdir x)`.
fn is_for_effect(model: &Model, assignment: &Assignment) -> bool {
    let mut parts = assignment.syntax.value.parts().iter();
    let calls = assignment.syntax.operator == Operator::Shell
        || parts.any(|part| matches!(part, Part::Call(_)));
    calls && assignment.immediate_value.is_some() && !model.is_referenced(&assignment.name)
}

fn overwrites(later: &Assignment, earlier: &Assignment) -> bool {
    let outer = later.guard.among_survivors();
    matches!(
        later.syntax.operator,
        Operator::Deferred | Operator::Immediate
    ) && later.readings == earlier.readings
        && later.syntax.span.file == earlier.syntax.span.file
        && earlier.syntax.span < later.syntax.span
        && !(earlier.syntax.is_override || earlier.is_default || later.is_default)
        && earlier.guard.is_within(outer)
        && !earlier.guard.among_survivors().is(outer)
}
