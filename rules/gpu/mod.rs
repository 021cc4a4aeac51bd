//! CUDA, HIP, OpenMP and allocators, in every dialect.

use crate::rule::Family;

pub static FAMILY: Family = Family {
    name: "gpu",
    rules: &[],
};
