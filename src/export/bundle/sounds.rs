//! Copies a project's sounds and music into the bundle.

use std::path::Path;

use serde_json::{Value, json};

use super::copies::CopiedFiles;
use crate::export::ExportJob;
use crate::project::{Project, ProjectFile, Result};

const SOUND_DIRECTORY: &str = "sounds";

/// Adds the `sounds` and `music` of `project` to the exported `rules`, with the paths of their copies.
pub fn copy_sounds(job: &mut ExportJob, project: &Project, rules: &mut Value, copies: &mut CopiedFiles) -> Result<()> {
    for (key, sources) in [("sounds", &project.rules.sounds), ("music", &project.rules.music)] {
        for name in sources.keys() {
            rules[key][name.as_str()] = json!(project.merged[key][name.as_str()]);
        }
    }
    for reference in ProjectFile::iter_sound_references(rules) {
        *reference = copies.copy_file(job, Path::new(reference), SOUND_DIRECTORY)?;
    }
    Ok(())
}
