#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| buildlint::fuzzing::check_and_fix(
    &["packages/one/package.py", "packages/two/package.py"],
    data
));
