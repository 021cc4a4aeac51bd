//! What the engine itself finds while it reads files.

use crate::rule::Family;

pub static FAMILY: Family = Family {
    name: "reading",
    rules: &[],
};
