//! Hazards of Spack recipes.

use crate::rule::Family;

pub static FAMILY: Family = Family {
    name: "spack",
    rules: &[],
};
