use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "spack-unused-variant",
    level: Level::Warning,
    group: Group::Packaging,
    dialects: &[Dialect::Spack],
    manual: include_str!("spack_unused_variant.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    let Some(model) = &build.spack else {
        return;
    };
    let Some(package) = model.package() else {
        return;
    };
    for variant in &package.variants {
        let name = &variant.name;
        if model.recipe.mentions.may_read(name)
            || model.inheritance().is_none_or(|bases| bases.may_read(name))
            || model.may_be_read_elsewhere(name)
        {
            continue;
        }
        findings.push(
            Finding::new(variant.span, format!("nothing reads the variant `{name}`"))
                .label("every value gives the same build")
                .help("pass it to the build, or remove it"),
        );
    }
}
