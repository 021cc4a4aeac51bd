//! A condition as it is written, before any variable is looked up.

use crate::model::cmake::{BINARY_OPERATORS, UNARY_OPERATORS};
use crate::syntax::NESTING_LIMIT;
use crate::syntax::cmake::Argument;

/// One test between `AND`, `OR` and `NOT`.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    Lone(&'a Argument<'a>),
    Unary(&'a str, &'a Argument<'a>),
    Binary(&'a Argument<'a>, &'a str, &'a Argument<'a>),
}

/// Builds a result from the parts of a condition.
pub trait Fold<'a> {
    type Output;

    fn term(&mut self, term: Term<'a>) -> Self::Output;
    fn not(inner: Self::Output) -> Self::Output;
    fn join(left: Self::Output, is_and: bool, right: Self::Output) -> Self::Output;
}

/// Nothing if the arguments do not follow the grammar as they stand.
pub fn fold<'a, F: Fold<'a>>(mut rest: &'a [Argument<'a>], folder: &mut F) -> Option<F::Output> {
    chain(&mut rest, folder, 0).filter(|_| rest.is_empty())
}

/// The terms of a condition, or none if it is malformed.
pub fn terms<'a>(arguments: &'a [Argument<'a>]) -> Vec<Term<'a>> {
    let mut terms = Vec::new();
    match fold(arguments, &mut terms) {
        Some(()) => terms,
        None => Vec::new(),
    }
}

impl<'a> Fold<'a> for Vec<Term<'a>> {
    type Output = ();

    fn term(&mut self, term: Term<'a>) {
        self.push(term);
    }

    fn not((): ()) {}

    fn join((): (), _: bool, (): ()) {}
}

fn operator<'a>(argument: &Argument<'a>) -> &'a str {
    if argument.is_quoted() {
        ""
    } else {
        argument.text
    }
}

fn chain<'a, F: Fold<'a>>(
    rest: &mut &'a [Argument<'a>],
    folder: &mut F,
    depth: usize,
) -> Option<F::Output> {
    let mut output = operand(rest, folder, depth)?;
    while let Some(joiner @ ("AND" | "OR")) = rest.first().map(operator) {
        rest.split_off_first();
        output = F::join(output, joiner == "AND", operand(rest, folder, depth)?);
    }
    Some(output)
}

fn operand<'a, F: Fold<'a>>(
    rest: &mut &'a [Argument<'a>],
    folder: &mut F,
    depth: usize,
) -> Option<F::Output> {
    let first = rest.split_off_first().filter(|_| depth < NESTING_LIMIT)?;
    let (term, tail) = match (operator(first), *rest) {
        ("NOT", [_, ..]) => return operand(rest, folder, depth + 1).map(F::not),
        ("(", _) => {
            let inner = chain(rest, folder, depth + 1)?;
            return rest.split_off_first()?.is_word(")").then_some(inner);
        }
        (name, [only, tail @ ..]) if UNARY_OPERATORS.contains(&name) => {
            (Term::Unary(name, only), tail)
        }
        (_, [middle, right, tail @ ..]) if BINARY_OPERATORS.contains(&operator(middle)) => {
            (Term::Binary(first, middle.text, right), tail)
        }
        (_, tail) => (Term::Lone(first), tail),
    };
    *rest = tail;
    Some(folder.term(term))
}
