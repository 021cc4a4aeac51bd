//! Everything that reads or writes a git repository.

use std::path::Path;

/// The paths in the index of the repository at `root`. None where there is no usable repository,
/// which plain checking does not need.
pub fn tracked_paths(root: &Path) -> Vec<String> {
    if !root.join(".git").exists() {
        return Vec::new();
    }
    let Ok(index) = git2::Repository::open(root).and_then(|repository| repository.index()) else {
        return Vec::new();
    };
    let paths = index.iter().map(|entry| String::from_utf8(entry.path));
    paths.filter_map(Result::ok).collect()
}
