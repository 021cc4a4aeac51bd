//! The shell's references in a configure script.

use crate::model::autoconf::Model;
use crate::rules::prelude::*;
use crate::syntax::shell::{PartKind, Word};

pub fn check(build: &Build, model: &Model, findings: &mut Findings) {
    for statement in model.blocks.iter().flat_map(|block| &block.body) {
        statement.walk(&mut |statement| {
            statement.each_word(&mut |word| findings.extend(extra_brace(build, word)));
        });
    }
}

/// `${name}}` or `$name}`, where the word has opened no brace of its own.
fn extra_brace(build: &Build, word: &Word) -> Option<Finding> {
    let (reference, rest) = word
        .parts()
        .windows(2)
        .find_map(|pair| match &pair[1].kind {
            PartKind::Literal(text) if pair[1].is_verbatim && text.starts_with('}') => {
                pair[0].parameter().map(|_| (pair[0].span, pair[1].span))
            }
            _ => None,
        })?;
    let mut literals = word.parts().iter().filter_map(|part| part.literal());
    if word.has_hole() || reference.after() != rest.before() || literals.any(|it| it.contains('{'))
    {
        return None;
    }
    let brace = rest.part(0..1);
    let fix = match build.text(reference).starts_with("${") {
        true => Fix::new(Safety::Unsafe, "remove the `}`", [Edit::delete(brace)]),
        false => Fix::new(
            Safety::Unsafe,
            "add the `{`",
            [Edit::insert_after(reference.part(0..1), "{")],
        ),
    };
    Some(
        Finding::new(brace, "this `}` closes nothing")
            .label("it ends up in the text")
            .fix(fix),
    )
}
