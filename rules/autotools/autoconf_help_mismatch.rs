use crate::model::autoconf::{Advertised, Model, Switch};
use crate::rules::prelude::*;
use rustc_hash::FxHashMap;

pub static RULE: Rule = Rule {
    id: "autoconf-help-mismatch",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::Autoconf],
    manual: include_str!("autoconf_help_mismatch.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.autoconf else {
        return;
    };
    let switches = model.run.switches.iter();
    let helps: Vec<_> = switches
        .map(|switch| (switch, model.advertised(switch)))
        .collect();
    let names_itself = |switch: &Switch, all: &[Advertised]| {
        all.iter().any(|each| each.variable() == switch.variable)
    };
    let mut is_documented = FxHashMap::<_, bool>::default();
    for (switch, all) in &helps {
        *is_documented.entry(&switch.variable).or_default() |= names_itself(switch, all);
    }
    for (switch, all) in &helps {
        let Some(first) = all.first().filter(|_| !is_documented[&switch.variable]) else {
            continue;
        };
        let message = match is_documented.get(&first.variable()) {
            // One text may speak for an option and its alias.
            Some(false) => continue,
            Some(true) => format!(
                "the help for `{}` names another option",
                switch.setting("yes")
            ),
            None => format!(
                "the help offers `{}`, but the option is `{}`",
                first.text,
                first.spelling_for(switch)
            ),
        };
        let is_declared = is_documented.contains_key(&first.variable());
        let finding = Finding::new(first.span, message)
            .label("this is what `configure --help` tells users to write");
        findings.push(finding.fix(fix(model, switch, first, is_declared)));
    }
}

/// The name whose variable the script reads is the one that was meant.
fn fix(model: &Model, switch: &Switch, advertised: &Advertised, is_declared: bool) -> Option<Fix> {
    let is_read = |name: &str| model.run.reads.contains_key(name);
    let call = model.declaration(switch);
    if !is_declared
        && advertised.kind == switch.kind
        && is_read(&advertised.variable())
        && !is_read(&switch.variable)
    {
        let name = call
            .word(0)
            .filter(|word| word.is_verbatim() && call.span.contains(word.span()))?;
        let edit = Edit::replace(name.span(), advertised.name.to_string());
        return Some(Fix::new(
            Safety::Unsafe,
            format!("declare the option as `{}`", advertised.name),
            [edit],
        ));
    }
    let spelling = advertised.spelling_for(switch);
    let description = format!("write `{spelling}` in the help");
    let is_typed_here = call
        .word(0)
        .is_some_and(|word| call.span.contains(word.span()));
    is_typed_here.then(|| {
        Fix::new(
            Safety::Safe,
            description,
            [Edit::replace(advertised.span, spelling)],
        )
    })
}
