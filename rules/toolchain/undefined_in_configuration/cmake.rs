use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::cmake::analysis::targets::{Requirement, Subject};
use crate::model::cmake::{Call, DEFINITION_LIMIT, Model, TargetKind};
use crate::model::logic::Guard;
use crate::model::value::Word;
use crate::rules::prelude::*;

/// A configuration is sought this many times for one written argument.
const ATTEMPT_LIMIT: usize = 16;

pub fn check(model: &Model, findings: &mut Findings) {
    if !model.is_top_level {
        return;
    }
    let unseen = LazyCell::new(|| model.unseen_targets());
    let tests = LazyCell::new(|| {
        let mut tests: FxHashMap<String, Vec<(Word, &Call)>> = FxHashMap::default();
        for (name, call) in model.tests() {
            tests
                .entry(name.pattern().into())
                .or_default()
                .push((name, call));
        }
        tests
    });
    let (mut reported, mut attempts) = (FxHashSet::default(), FxHashMap::default());
    for used in model.requirements() {
        let Some(name) = used
            .name
            .literal()
            .filter(|_| !reported.contains(&used.item.origin))
        else {
            continue;
        };
        let mut made: Vec<(&Guard, &Call)> = Vec::new();
        if used.subject == Subject::Test {
            let all = tests.get(name.as_ref()).into_iter().flatten();
            made.extend(
                all.take(DEFINITION_LIMIT + 1)
                    .map(|(name, call)| (&name.guard, *call)),
            );
        } else {
            let Some(targets) = model.few_targets_named(&name) else {
                continue;
            };
            if name.contains("::") || targets.iter().any(|it| it.kind == TargetKind::Imported) {
                continue;
            }
            made.extend(targets.iter().map(|it| (&it.name.guard, it.call.as_ref())));
        }
        let guards = Vec::from_iter(made.iter().map(|(guard, _)| *guard));
        let attempts = attempts.entry(used.item.origin).or_insert(0);
        if *attempts >= ATTEMPT_LIMIT || guards.iter().any(|it| used.guard.decides(it).is_yes()) {
            continue;
        }
        *attempts += 1;
        let settings = model.configuration_without(&used.guard, &guards);
        let Some(settings) = settings.filter(|_| !unseen.may_define(&name)) else {
            continue;
        };
        reported.insert(used.item.origin);
        findings.push(report(&used, &name, &settings.join(" "), made[0].1));
    }
}

fn report(used: &Requirement, name: &str, settings: &str, definition: &Call) -> Finding {
    let (noun, test) = match used.subject {
        Subject::Target => ("target", "TARGET"),
        Subject::Test => ("test", "TEST"),
    };
    let message = format!("the {noun} `{name}` does not exist with {settings}");
    Finding::new(used.item.origin, message)
        .label("configuring fails")
        .related(definition.span(), "created only here")
        .reached_under(&used.name.guard)
        .help(format!(
            "use it under the condition that creates it, or under `if({test} {name})`"
        ))
}
