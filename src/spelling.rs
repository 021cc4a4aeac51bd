//! Finds the name that a misspelt one was meant to be.

/// The closest of `candidates` within `most_edits`, unless another is just as close. Swapping two
/// neighbouring letters is one edit.
pub fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    most_edits: usize,
) -> Option<&'a str> {
    let mut near: Vec<_> = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= most_edits)
        .map(|candidate| (strsim::osa_distance(name, candidate), candidate))
        .filter(|&(edits, _)| edits <= most_edits)
        .collect();
    near.sort_unstable();
    near.dedup();
    match near[..] {
        [(best, _), (second, _), ..] if best == second => None,
        _ => near.first().map(|&(_, candidate)| candidate),
    }
}

/// The message for a name that the user gave and that is none of `known`.
pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let lower = name.to_lowercase();
    let distance = |known: &&str| (!known.contains(&lower), strsim::osa_distance(&lower, known));
    match known.into_iter().min_by_key(distance) {
        Some(nearest) => format!("no {kind} is named `{name}`; did you mean `{nearest}`?"),
        None => format!("no {kind} is named `{name}`"),
    }
}
