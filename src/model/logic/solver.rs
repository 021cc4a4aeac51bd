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
    /// An undecided atom with its topic, and the value that would help.
    Needs(&'a Rc<Atom>, u32, bool),
}

struct Decision<'a> {
    atom: &'a Rc<Atom>,
    topic: u32,
    value: bool,
}

struct Search<'a> {
    decisions: Vec<Decision<'a>>,
    /// Those of all decisions.
    topics: u32,
    steps_left: u32,
}

/// Put the conditions that are likeliest to clash first.
pub fn solve(conditions: &[Condition]) -> Solution {
    // Two formulas that were too large need not be the same, so they settle nothing.
    if conditions.iter().any(Condition::is_too_large) {
        return Solution::Unknown;
    }
    let mut search = Search {
        decisions: Vec::new(),
        topics: 0,
        steps_left: STEP_LIMIT,
    };
    let is_found = search.satisfies(conditions);
    let decisions = search.decisions.iter();
    match is_found {
        _ if search.steps_left == 0 => Solution::Unknown,
        true => Solution::Found(decisions.map(|it| (it.atom.clone(), it.value)).collect()),
        false => Solution::Impossible,
    }
}

impl<'a> Search<'a> {
    fn satisfies(&mut self, all: &'a [Condition]) -> bool {
        let (atom, topic, helpful) = match self.conjunction(all, true) {
            Progress::Settled(holds) => return holds,
            Progress::Needs(atom, topic, helpful) => (atom, topic, helpful),
        };
        let earlier_topics = self.topics;
        self.topics |= topic;
        for value in [helpful, !helpful] {
            if self.steps_left == 0 {
                break;
            }
            self.steps_left -= 1;
            self.decisions.push(Decision { atom, topic, value });
            if self.satisfies(all) {
                return true;
            }
            self.decisions.pop();
        }
        self.topics = earlier_topics;
        false
    }

    /// Whether the conjunction of `parts` has the value `wanted`.
    fn conjunction(&self, parts: &'a [Condition], wanted: bool) -> Progress<'a> {
        let mut first_open = None;
        for part in parts {
            // What no decision touches is open, and only the first that is open matters.
            if first_open.is_some() && part.topics != 0 && part.topics & self.topics == 0 {
                continue;
            }
            match self.evaluate(part, wanted) {
                Progress::Settled(fits) if fits != wanted => return Progress::Settled(fits),
                Progress::Settled(_) => {}
                open => first_open = first_open.or(Some(open)),
            }
        }
        first_open.unwrap_or(Progress::Settled(wanted))
    }

    fn evaluate(&self, condition: &'a Condition, wanted: bool) -> Progress<'a> {
        let (wanted, topic) = (wanted != condition.is_negated, condition.topics);
        match &condition.formula {
            Formula::True => Progress::Settled(wanted),
            Formula::All(parts) => self.conjunction(parts, wanted),
            Formula::Atom(atom) => {
                let mut related = self.decisions.iter().filter(|it| it.topic == topic);
                match related.find_map(|it| it.atom.decides(it.value, atom)) {
                    Some(value) => Progress::Settled(value == wanted),
                    None => Progress::Needs(atom, topic, wanted),
                }
            }
        }
    }
}
