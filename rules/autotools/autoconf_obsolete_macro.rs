use crate::model::autoconf::{Argument, Call, Role};
use crate::rules::prelude::*;
use rustc_hash::FxHashMap;

use std::sync::LazyLock;

pub static RULE: Rule = Rule {
    id: "autoconf-obsolete-macro",
    level: Level::Warning,
    group: Group::Packaging,
    dialects: &[Dialect::Autoconf],
    manual: include_str!("autoconf_obsolete_macro.md"),
    check,
};

#[derive(serde::Deserialize)]
struct Table {
    renamed: FxHashMap<String, String>,
    rewritten: FxHashMap<String, String>,
    advice: FxHashMap<String, String>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("obsolete_macros.toml")).expect("the table is valid")
});

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.autoconf else {
        return;
    };
    let texts = model.calls.iter().filter(|call| call.role == Role::Text);
    let calls = model
        .run
        .invocations
        .iter()
        .map(|each| &each.call)
        .chain(texts);
    for call in calls.filter(|call| !call.is_optional && call.role != Role::Expanded) {
        let name = call.name.as_str();
        let finding = || {
            Finding::new(call.name_span, format!("`{name}` is obsolete"))
                .label("autoreconf warns about it, and stops with `-Werror`")
        };
        let has_arguments = call.span != call.name_span;
        findings.extend(
            match (
                TABLE.renamed.get(name),
                TABLE.rewritten.get(name),
                TABLE.advice.get(name),
            ) {
                _ if build.text(call.name_span) != name => None,
                (Some(new), ..) => {
                    let keeps_arguments = !has_arguments || !new.contains('(');
                    // A bundled copy of the old macro's package may not have the new name.
                    let safety = Safety::safe_if(call.foreign_file.is_none());
                    let fix = Fix::write(safety, call.name_span, new.clone());
                    Some(finding().fix(keeps_arguments.then_some(fix)))
                }
                (_, Some(new), _) => {
                    Some(finding().fix_or_help(rewrite(build, call, new), format!("use `{new}`")))
                }
                (.., Some(advice)) => Some(finding().help(advice)),
                _ => None,
            },
        );
    }
}

/// The old macros quote their C text, so it needs a second level of brackets in the new ones.
fn rewrite(build: &Build, call: &Call, new: &str) -> Option<Fix> {
    let (wrapper, count) = match call.name.as_str() {
        "AC_TRY_COMPILE" | "AC_TRY_LINK" => ("AC_LANG_PROGRAM", 2),
        _ => ("AC_LANG_SOURCE", 1),
    };
    let texts = call.arguments.get(..count)?;
    let quoted = |argument: &Argument| match build.text(argument.span) {
        _ if !call.span.contains(argument.span) => None,
        "" | "[]" => Some("[]".to_owned()),
        text if argument.is_quoted => Some(format!("[{text}]")),
        text => (!text.contains(['[', ']', '$']) && !text.contains("AC_"))
            .then(|| format!("[[{text}]]")),
    };
    let parts = texts.iter().map(quoted).collect::<Option<Vec<_>>>()?;
    let span = call.name_span.to(texts.last()?.span);
    let separator = match texts {
        [first, second] if first.span.end < second.span.start => {
            build.text(first.span.after().to(second.span.before()))
        }
        _ => ",",
    };
    let edit = Edit::replace(
        span,
        format!("{new}([{wrapper}({})]", parts.join(separator)),
    );
    Some(Fix::new(Safety::Unsafe, format!("use `{new}`"), [edit]))
}
