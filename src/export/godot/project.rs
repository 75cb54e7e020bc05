//! The Godot project that contains the output directory, if there is one. It is only read.

use std::path::{Path, PathBuf};

use super::text::format_id;
use crate::geometry::{DVec2, dvec2};
use crate::project::files;

const PROJECT_FILE: &str = "project.godot";
/// The viewport size of a project that sets none.
const DEFAULT_VIEWPORT_SIZE: DVec2 = dvec2(1152.0, 648.0);

/// Where the export lies in Godot's file system.
pub struct GodotProject {
    output_directory: PathBuf,
    /// The directory of `res://`.
    root: Option<PathBuf>,
    pub viewport_size: DVec2,
}

impl GodotProject {
    /// Finds the nearest project in or above `output_directory`.
    pub fn find(output_directory: &Path) -> Self {
        let root = output_directory.ancestors().find(|directory| directory.join(PROJECT_FILE).is_file());
        let bytes = root.and_then(|root| Some(files::read(&root.join(PROJECT_FILE)).ok()?.into_owned()));
        let settings = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
        let get_length = |key: &str, default: f64| {
            let value = settings.lines().find_map(|line| line.strip_prefix(key)?.trim().strip_prefix('='));
            value.and_then(|value| value.trim().parse::<u32>().ok()).map_or(default, f64::from)
        };
        let viewport_size = dvec2(
            get_length("window/size/viewport_width", DEFAULT_VIEWPORT_SIZE.x),
            get_length("window/size/viewport_height", DEFAULT_VIEWPORT_SIZE.y),
        );
        Self { output_directory: output_directory.into(), root: root.map(Into::into), viewport_size }
    }

    /// Returns the `res://` URL of the absolute `path` if it is in the project, and else its path from the output.
    pub fn format_path(&self, path: &Path) -> String {
        match self.root.as_ref().filter(|root| path.starts_with(root)) {
            Some(root) => format!("res://{}", files::reference(root, path)),
            None => files::reference(&self.output_directory, path),
        }
    }

    /// Whether Godot imports the file at `path`: it is in the project, and neither hidden nor in an ignored directory.
    pub fn is_imported(&self, path: &Path) -> bool {
        let Some(root) = self.root.as_ref().filter(|root| path.starts_with(root)) else { return false };
        let is_ignored = |ancestor: &Path| {
            files::name(ancestor).starts_with('.')
                || [".gdignore", PROJECT_FILE].iter().any(|name| ancestor.join(name).is_file())
        };
        !path.ancestors().take_while(|ancestor| ancestor != root).any(is_ignored)
    }

    /// As [`Self::format_path`], for a file of the export.
    pub fn format_output_path(&self, relative_path: &Path) -> String {
        self.format_path(&self.output_directory.join(relative_path))
    }

    /// Returns the UID of a file of the export. It depends only on the file's path in the project.
    pub fn format_uid(&self, relative_path: &Path) -> String {
        format!("uid://{}", format_id(self.format_output_path(relative_path).trim_start_matches("res://")))
    }

    /// Returns the URL of the user's scene `reference`, which is a URL or a path from the project's root. It is an
    /// error if the project lacks that file, because Godot would then refuse the scene that instances it.
    pub fn resolve_scene(&self, reference: &str) -> Result<String, String> {
        let reference = reference.trim().replace('\\', "/");
        if reference.starts_with("uid://") {
            return Ok(reference);
        }
        let path = reference.trim_start_matches("res://");
        match &self.root {
            Some(root) if !files::resolve(root, path).is_file() => {
                Err(format!("The Godot project has no scene res://{path}, so its objects become plain nodes"))
            }
            Some(root) => Ok(self.format_path(&files::resolve(root, path))),
            None => Ok(format!("res://{path}")),
        }
    }
}
