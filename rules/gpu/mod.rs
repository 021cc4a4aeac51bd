//! CUDA, HIP, OpenMP and allocators, in every dialect.

mod nvtx;
mod nvtx_windows_library;

use crate::rule::Family;

pub static FAMILY: Family = Family {
    name: "gpu",
    rules: &[&nvtx_windows_library::RULE],
};
