//! Hazards of the CMake language.

use crate::rule::Family;

pub static FAMILY: Family = Family {
    name: "cmake",
    rules: &[],
};
