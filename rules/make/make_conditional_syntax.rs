use crate::model::make::Model;
use crate::rules::prelude::*;
use crate::syntax::make::{Slip, SlipKind, Test, Text};

pub static RULE: Rule = Rule {
    id: "make-conditional-syntax",
    level: Level::Error,
    group: Group::Default,
    dialects: &[Dialect::Make],
    manual: include_str!("make_conditional_syntax.md"),
    check,
};

fn check(build: &Build, findings: &mut Findings) {
    for model in &build.makefiles {
        findings.extend(model.slips().filter_map(|slip| misspelt(model, slip)));
        findings.extend(
            model
                .tests
                .iter()
                .filter_map(|test| match &test.syntax.test {
                    Test::Defined(name) => bad_name(model, name),
                    _ => None,
                }),
        );
    }
}

fn misspelt(model: &Model, slip: &Slip) -> Option<Finding> {
    let (span, text) = (slip.span, model.text(slip.span));
    Some(match slip.kind {
        SlipKind::KeywordWithoutBlank { follows_else } => {
            let edit = Edit::insert_after(span, " ");
            Finding::new(span, format!("`{text}` needs a blank after it"))
                .label(match follows_else {
                    true => "make ignores the test and takes this for a plain `else`",
                    false => "make stops here with \"missing separator\"",
                })
                .fix(Fix::new(
                    Safety::safe_if(!follows_else),
                    "add the blank",
                    [edit],
                ))
        }
        SlipKind::MalformedTest { repair } => Finding::new(
            span,
            "this test is not of the form `(a,b)` or `\"a\" \"b\"`",
        )
        .label("make stops here with \"invalid syntax in conditional\"")
        .fix(repair.map(|(place, mark)| {
            Fix::new(
                Safety::Safe,
                format!("add the missing `{mark}`"),
                [Edit::replace(place, mark)],
            )
        })),
        SlipKind::TextAfterElse => Finding::new(
            span,
            "only `ifeq`, `ifneq`, `ifdef` or `ifndef` can follow `else`",
        )
        .label("make ignores this and takes the line for a plain `else`"),
        SlipKind::TextAfterTest if text == ")" => Finding::new(span, "this `)` closes nothing")
            .level(Level::Warning)
            .label("make warns about it on every run")
            .fix(Fix::new(
                Safety::Safe,
                "remove it",
                [Edit::remove(model.source(span), span)],
            )),
        SlipKind::TextAfterTest => Finding::new(span, "make ignores the text after a comparison")
            .label("this is no part of the test")
            .help("nest a second conditional, or compare with `$(filter ...)`"),
        _ => return None,
    })
}

fn bad_name(model: &Model, name: &Text) -> Option<Finding> {
    let text = model.text(name.span());
    if !name.is_literal() {
        return None;
    }
    if let Some(inner) = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
        .filter(|inner| !inner.contains([' ', ',']))
    {
        let edit = Edit::replace(name.span(), inner.to_owned());
        return Some(
            Finding::new(
                name.span(),
                format!("this tests a variable named `{text}`, with the parentheses"),
            )
            .label("never defined")
            .fix(Fix::new(Safety::Unsafe, format!("test `{inner}`"), [edit])),
        );
    }
    text.contains([' ', '\t']).then(|| {
        Finding::new(name.span(), "`ifdef` and `ifndef` take one name")
            .label("make stops here with \"invalid syntax in conditional\"")
    })
}
