//! Stops a build whose small values add up to too much.
//!
//! The budgets of the dialects let a light value through, so that an ordinary one is always known.
//! But a million references to a hundred words are more than memory holds. Words are listed from
//! everywhere, rules included, so the count belongs to the thread that holds the build, and the
//! stop unwinds: no code ever sees a listing that is cut short.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

/// A step lists one more word or piece of a value, which may cost 300 bytes and a microsecond.
/// Cheaper work counts in fractions, rounded down, so that ordinary values cost nothing.
const STEP_LIMIT: usize = 3_000_000;

/// Copying this many bytes of text is a step too.
pub const BYTES_PER_STEP: usize = 64;

/// Why the files of a build that was stopped are skipped.
pub const EXCESS: &str = "its build expands to more words and branches than can be followed";

struct Stop;

thread_local! {
    static STEPS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// Runs the `work` of one build, and says whether it got to its end.
pub fn within_limit(work: impl FnOnce()) -> bool {
    let outer = STEPS_LEFT.replace(STEP_LIMIT);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    STEPS_LEFT.set(outer);
    match result {
        Err(payload) if !is_stop(payload.as_ref()) => panic::resume_unwind(payload),
        _ => result.is_ok(),
    }
}

/// Past the limit this does not return.
#[inline]
pub fn spend(steps: usize) {
    match STEPS_LEFT.get().checked_sub(steps) {
        Some(left) => STEPS_LEFT.set(left),
        None => panic::resume_unwind(Box::new(Stop)),
    }
}

/// Code that catches panics must let this one pass.
pub fn is_stop(payload: &(dyn Any + Send)) -> bool {
    payload.is::<Stop>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_that_a_waiting_thread_takes_up_has_a_count_of_its_own() {
        assert!(within_limit(|| {
            spend(STEP_LIMIT - 1);
            assert!(within_limit(|| spend(STEP_LIMIT)));
            assert!(!within_limit(|| spend(STEP_LIMIT + 1)));
            spend(1);
        }));
    }

    #[test]
    #[should_panic = "a bug"]
    fn a_panic_is_not_taken_for_a_stop() {
        within_limit(|| panic!("a bug"));
    }
}
