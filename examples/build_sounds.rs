//! Builds the bundled sounds and music from `assets/synth/scores.txt`.
//!
//! Run `cargo run --example build_sounds` from the repository root.

mod synth;

use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (relative_path, bytes) in synth::render_scores(&fs::read_to_string("assets/synth/scores.txt")?)? {
        let path = Path::new("assets").join(relative_path);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(&path, bytes)?;
        println!("{}", path.display());
    }
    Ok(())
}
