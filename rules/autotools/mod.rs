//! Hazards of autoconf and automake.

use crate::rule::Family;

pub static FAMILY: Family = Family {
    name: "autotools",
    rules: &[],
};
