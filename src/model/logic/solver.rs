//! Finds a configuration in which several conditions hold at once.

use std::rc::Rc;

use super::condition::Formula;
use super::{Atom, Condition};

/// The search gives up after this many decisions.
const STEP_LIMIT: u32 = 300;

#[derive(Debug)]
pub enum Solution {
    /// The atoms that had to be decided, with their values.
    Found(Vec<(Rc<Atom>, bool)>),
    Impossible,
    Unknown,
}

enum Progress<'a> {
    Settled(bool),
    /// An undecided atom, and the value that would help.
    Needs(&'a Rc<Atom>, bool),
}

/// Put the conditions that are likeliest to clash first.
pub fn solve(conditions: &[Condition]) -> Solution {
    let mut decisions = Vec::new();
    let mut steps_left = STEP_LIMIT;
    let is_found = search(conditions, &mut decisions, &mut steps_left);
    // Two formulas that were too large need not be the same, so they settle nothing.
    let is_vague = || {
        let mut too_large = |atom: &Atom, _| *atom == Atom::TooLarge;
        conditions.iter().any(|each| each.has_atom(&mut too_large))
    };
    match is_found {
        _ if steps_left == 0 || is_vague() => Solution::Unknown,
        true => Solution::Found(decisions),
        false => Solution::Impossible,
    }
}

fn search(all: &[Condition], decisions: &mut Vec<(Rc<Atom>, bool)>, steps_left: &mut u32) -> bool {
    let (atom, helpful) = match conjunction(all, true, decisions) {
        Progress::Settled(holds) => return holds,
        Progress::Needs(atom, helpful) => (atom, helpful),
    };
    for value in [helpful, !helpful] {
        if *steps_left == 0 {
            break;
        }
        *steps_left -= 1;
        decisions.push((atom.clone(), value));
        if search(all, decisions, steps_left) {
            return true;
        }
        decisions.pop();
    }
    false
}

/// Whether the conjunction of `parts` has the value `wanted`.
fn conjunction<'a>(
    parts: &'a [Condition],
    wanted: bool,
    known: &[(Rc<Atom>, bool)],
) -> Progress<'a> {
    let mut first_open = None;
    for part in parts {
        match evaluate(part, wanted, known) {
            Progress::Settled(fits) if fits != wanted => return Progress::Settled(fits),
            Progress::Settled(_) => {}
            open => first_open = first_open.or(Some(open)),
        }
    }
    first_open.unwrap_or(Progress::Settled(wanted))
}

fn evaluate<'a>(
    condition: &'a Condition,
    wanted: bool,
    known: &[(Rc<Atom>, bool)],
) -> Progress<'a> {
    let wanted = wanted != condition.is_negated;
    match &condition.formula {
        Formula::True => Progress::Settled(wanted),
        Formula::All(parts) => conjunction(parts, wanted, known),
        Formula::Atom(atom) => known
            .iter()
            .find_map(|(decided, value)| decided.decides(*value, atom))
            .map_or(Progress::Needs(atom, wanted), |value| {
                Progress::Settled(value == wanted)
            }),
    }
}
