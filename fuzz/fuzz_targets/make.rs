#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| buildlint::fuzzing::check_and_fix(
    &["Makefile", "common.mk"],
    data
));
