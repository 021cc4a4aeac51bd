//! Tests of text that is known.

use std::cmp::Ordering;

use crate::model::logic::{Comparison, Version};

/// The truth of one of CMake's constants. Other text names a variable.
pub fn constant_truth(text: &str) -> Option<bool> {
    let is_among = |names: &[&str]| names.iter().any(|name| text.eq_ignore_ascii_case(name));
    if is_among(&["ON", "YES", "TRUE", "Y"]) {
        Some(true)
    } else if is_among(&["", "OFF", "NO", "FALSE", "N", "IGNORE"]) || text.ends_with("NOTFOUND") {
        Some(false)
    } else {
        number(text).map(|number| number != 0.0)
    }
}

fn number(text: &str) -> Option<f64> {
    let may_be_one = text.starts_with(|it: char| it.is_ascii_digit() || "+-.".contains(it));
    may_be_one
        .then(|| text.parse().ok())?
        .filter(|number: &f64| number.is_finite())
}

pub(super) fn comparison(operator: &str) -> Option<Comparison> {
    let plain = operator
        .strip_prefix("VERSION_")
        .or(operator.strip_prefix("STR"));
    match plain.unwrap_or(operator) {
        "LESS" => Some(Comparison::Less),
        "LESS_EQUAL" => Some(Comparison::LessOrEqual),
        "EQUAL" => Some(Comparison::Equal),
        "GREATER_EQUAL" => Some(Comparison::GreaterOrEqual),
        "GREATER" => Some(Comparison::Greater),
        _ => None,
    }
}

/// The plain words of a regular expression that is a choice between them, such as `^(a|b)$`. Each
/// comes with whether it is anchored at the start and at the end.
pub(super) fn plain_choices(pattern: &str) -> Option<Vec<(&str, bool, bool)>> {
    fn unanchored(text: &str) -> (&str, bool, bool) {
        let bare = text.trim_start_matches('^').trim_end_matches('$');
        let bare = bare.trim_start_matches(".*").trim_end_matches(".*");
        let is_at_start = text.starts_with('^') && !text.starts_with("^.*");
        (
            bare,
            is_at_start,
            text.ends_with('$') && !text.ends_with(".*$"),
        )
    }
    let (bare, at_start, at_end) = unanchored(pattern);
    let group = bare.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let choices = group.unwrap_or(pattern).split('|').map(|choice| {
        let (word, starts, ends) = unanchored(choice);
        let is_plain = !word.contains(['.', '*', '+', '?', '[', '(', ')', '\\', '^', '$']);
        let is_grouped = group.is_some();
        is_plain.then_some((
            word,
            starts || at_start && is_grouped,
            ends || at_end && is_grouped,
        ))
    });
    choices.collect()
}

/// The answer for two known texts.
pub(super) fn decide(left: &str, operator: &str, right: &str) -> Option<bool> {
    if operator == "MATCHES" {
        return Some(
            plain_choices(right)?
                .into_iter()
                .any(|choice| match choice {
                    (word, true, true) => left == word,
                    (word, true, false) => left.starts_with(word),
                    (word, false, true) => left.ends_with(word),
                    (word, false, false) => left.contains(word),
                }),
        );
    }
    let order = match operator {
        _ if operator.starts_with("STR") => left.cmp(right),
        _ if operator.starts_with("VERSION") => Version::parse(left)?.cmp(&Version::parse(right)?),
        _ => number(left)?.partial_cmp(&number(right)?)?,
    };
    Some(match comparison(operator)? {
        Comparison::Less => order == Ordering::Less,
        Comparison::LessOrEqual => order != Ordering::Greater,
        Comparison::Equal => order == Ordering::Equal,
        Comparison::GreaterOrEqual => order != Ordering::Less,
        Comparison::Greater => order == Ordering::Greater,
    })
}
