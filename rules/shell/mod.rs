//! Hazards of shell text, in configure scripts and in recipes.

use crate::rule::Family;

pub static FAMILY: Family = Family {
    name: "shell",
    rules: &[],
};
