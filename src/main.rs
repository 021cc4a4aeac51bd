use std::ffi::c_long;
use std::process::ExitCode;

use mimalloc::sys::mi_option_arena_purge_immediate_size;

const PURGE_AT_ONCE_KIB: c_long = 1024;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // The blocks that growing lists leave behind would else stay resident for a second.
    mimalloc::option_set(mi_option_arena_purge_immediate_size, PURGE_AT_ONCE_KIB);
    buildlint::run(std::env::args_os())
}
