//! The calls that fetch other projects.

use crate::model::cmake::{Call, Item, Model};
use crate::model::value::Word;

/// The calls that take `ExternalProject`'s download options.
pub fn declarations<'m, 'a>(model: &'m Model<'a>) -> impl Iterator<Item = &'m Call<'a>> {
    let names = [
        "externalproject_add",
        "fetchcontent_declare",
        "fetchcontent_populate",
    ];
    names.into_iter().flat_map(|name| model.calls_to(name))
}

/// The address that an item holds, if that is on another machine.
pub fn remote_address(item: &Item) -> Option<Word> {
    let schemes = ["http://", "https://", "ftp://", "git://", "ssh://", "git@"];
    let is_remote = |word: &Word| schemes.iter().any(|it| word.pattern().starts_with(it));
    item.words().into_iter().find(is_remote)
}

/// Whether some build passes one of the keywords, or an unknown argument may hold it. What follows
/// a keyword is taken to be its value.
pub fn may_have(call: &Call, keywords: &[&str]) -> bool {
    let is_keyword = |item: &Item| {
        let is_upper = |c: char| c.is_ascii_uppercase() || c == '_';
        item.keyword()
            .is_some_and(|text| text.chars().all(is_upper))
    };
    call.items().windows(2).any(|pair| {
        let is_it = |word: &Word| {
            keywords.contains(&word.pattern().as_ref())
                || word.is("\x01") && !pair[1].is_quoted && !is_keyword(&pair[0])
        };
        pair[1].words().iter().any(is_it)
    })
}
