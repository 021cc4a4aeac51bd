//! Keeps a project's text from driving the terminal.

use std::borrow::Cow;

/// Replaces each control character but tab and line feed with one of the same length in bytes, so
/// that offsets into the text still hold.
pub fn printable(text: &str) -> Cow<'_, str> {
    let substitute = |character: char| match character {
        '\t' | '\n' => None,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some('\u{fffd}'),
        _ if character.is_ascii_control() => Some('?'),
        _ => character.is_control().then_some('¿'),
    };
    if text
        .chars()
        .all(|character| substitute(character).is_none())
    {
        return text.into();
    }
    text.chars()
        .map(|character| substitute(character).unwrap_or(character))
        .collect()
}

/// Like [`printable`], for a name or message that must not start a line of its own.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', " ")
}
