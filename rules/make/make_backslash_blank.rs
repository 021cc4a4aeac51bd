use crate::rules::prelude::*;
use crate::syntax::make::SlipKind;

pub static RULE: Rule = Rule {
    id: "make-backslash-blank",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::Make, Dialect::Automake],
    manual: include_str!("make_backslash_blank.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    for model in &build.makefiles {
        for slip in model.slips() {
            let SlipKind::BlankAfterBackslash { is_in_recipe } = slip.kind else {
                continue;
            };
            let finding = Finding::new(
                slip.span,
                "a blank follows the backslash that should continue this line",
            );
            let finding = match model.is_automake() {
                true => finding
                    .level(Level::Warning)
                    .label("automake warns about it, and fails under `-Werror`"),
                false => finding.label("make ends the line here"),
            };
            // The two halves of a recipe line may each have run without an error.
            let safety = Safety::safe_if(model.is_automake() || !is_in_recipe);
            findings.push(finding.fix(Fix::new(
                safety,
                "remove the blank",
                [Edit::delete(slip.span)],
            )));
        }
    }
}
