//! Hazards of makefiles, most of them in automake's too.

use crate::rule::Family;

pub static FAMILY: Family = Family {
    name: "make",
    rules: &[],
};
