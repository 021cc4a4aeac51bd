//! The time from an edit to its diagnostics: `cargo bench --bench editor_latency -- FOLDER FILE`.

#[path = "../tests/support/editor.rs"]
mod editor;

use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde_json::json;

use editor::Editor;

const EDITS: usize = 40;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|word| word != "--bench"));
    let [folder, file] = &arguments[..] else {
        bail!("give a project's folder, and a build file's path within it");
    };
    let root = Path::new(folder).canonicalize().context(folder.clone())?;
    let mut text = fs::read_to_string(root.join(file)).context(file.clone())?;
    let mut editor = Editor::start(&root, json!({}));

    let start = Instant::now();
    editor.open(file, &text);
    editor.wait_for(file, 0);
    println!("opening: {:.1?}", start.elapsed());

    let mut times = Vec::new();
    for _ in 0..EDITS {
        text.insert_str(0, "# an edit\n");
        let start = Instant::now();
        let version = editor.change(file, &text);
        editor.wait_for(file, version);
        times.push(start.elapsed());
    }
    times.sort();
    let (median, slowest) = (times[EDITS / 2], times[EDITS - 1]);
    println!("{EDITS} edits: median {median:.1?}, slowest {slowest:.1?}");
    println!("diagnostics: {}", editor.diagnostics(file).len());
    Ok(())
}
