//! Hazards that several dialects share.

use crate::rule::Family;

pub static FAMILY: Family = Family {
    name: "toolchain",
    rules: &[],
};
