//! What the NVTX rules share.

pub const LIBRARY: &str = "nvToolsExt";

pub fn is_windows_library(name: &str) -> bool {
    matches!(
        name.strip_prefix(LIBRARY),
        Some("64_1" | "32_1" | "64" | "32")
    )
}
