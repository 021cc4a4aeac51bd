use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "spack-constant-condition",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::Spack],
    manual: include_str!("spack_constant_condition.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.spack else {
        return;
    };
    for string in &model.recipe.bare_strings {
        let message = format!("`{}` is a string, not a test", build.text(string.span));
        let finding = Finding::new(string.span, message).label("is always true");
        findings.push(match &string.as_test {
            // The condition gets another value in some builds.
            Some(test) => finding.fix(Fix::write(Safety::Unsafe, string.span, test.clone())),
            None => finding.help("give each string a test of its own, as with `spec.satisfies`"),
        });
    }
}
