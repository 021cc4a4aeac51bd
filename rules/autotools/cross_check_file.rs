use crate::model::autoconf::{Call, Model};
use crate::model::logic::{Atom, Condition};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cross-check-file",
    level: Level::Warning,
    group: Group::Packaging,
    dialects: &[Dialect::Autoconf],
    manual: include_str!("cross_check_file.md"),
    check,
};

/// Folders whose files say something about the machine that will run the program.
const SYSTEM_FOLDERS: [&str; 3] = ["/dev/", "/proc/", "/sys/"];

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = build.configure_script() else {
        return;
    };
    for invocation in &model.run.invocations {
        let call = &invocation.call;
        if matches!(call.name.as_str(), "AC_CHECK_FILE" | "AC_CHECK_FILES")
            && let Some(path) = call.word(0)
            && !SYSTEM_FOLDERS
                .iter()
                .any(|folder| path.text().trim_start_matches('"').starts_with(folder))
            && invocation
                .guard
                .allows(Condition::atom(Atom::CrossCompiling))
                .is_yes()
        {
            let finding = Finding::new(
                call.name_span,
                format!("`{}` stops a cross build", call.name),
            )
            .label("it refuses to look for any file when cross compiling");
            findings.push(finding.fix_or_help(
                fix(build, model, call),
                "use `test -r` for a file on the build machine",
            ));
        }
    }
}

fn fix(build: &Build, model: &Model, call: &Call) -> Option<Fix> {
    let path = call
        .word(0)
        .filter(|word| word.is_verbatim() && call.span.contains(word.span()))?;
    let is_in_sources = path.parts().first()?.parameter()?.name == "srcdir";
    let uses_answer = model
        .run
        .reads
        .keys()
        .any(|name| name.starts_with("ac_cv_file_"));
    if call.name != "AC_CHECK_FILE" || !is_in_sources || uses_answer || call.arguments.len() < 2 {
        return None;
    }
    let path = build.text(path.span()).trim_matches('"');
    let edits = [
        Edit::replace(call.name_span, "AS_IF"),
        Edit::replace(call.arguments[0].span, format!("[test -r \"{path}\"]")),
    ];
    Some(Fix::new(
        Safety::Safe,
        "test the file with `test -r`",
        edits,
    ))
}
