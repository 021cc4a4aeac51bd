//! The conditions under which statements run, and the questions that rules ask about them.

mod atom;
mod condition;
mod guard;
mod platform;
mod questions;
mod solver;
mod subjects;
mod version;

pub use atom::{Atom, Input, InputKind, Opaque, Test};
pub use condition::{Condition, Truth, Verdict};
pub use guard::{Branch, BranchKind, Guard};
pub use platform::{Compiler, Platform};
pub use solver::{Solution, solve};
pub use subjects::Subjects;
pub use version::{Comparison, Tool, Version};
