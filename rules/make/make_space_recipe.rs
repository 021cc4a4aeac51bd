use crate::rules::prelude::*;
use crate::syntax::make::SlipKind;

pub static RULE: Rule = Rule {
    id: "make-space-recipe",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::Make, Dialect::Automake],
    manual: include_str!("make_space_recipe.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let slips = build.makefiles.iter().flat_map(|model| model.slips());
    findings.extend(
        slips
            .filter(|slip| slip.kind == SlipKind::SpacesBeforeRecipe)
            .map(|slip| {
                Finding::new(slip.span, "this recipe line is indented with spaces")
                    .label("make stops here with \"missing separator\"")
                    .fix(Fix::new(
                        Safety::Safe,
                        "indent it with a tab",
                        [Edit::replace(slip.span, "\t")],
                    ))
            }),
    );
}
