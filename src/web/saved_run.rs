//! "Save my run": the run of the bundled game, as an inputs file for the project that it was exported from.

use std::path::Path;

use super::Manifest;
use crate::playtest::{Expected, Playtest};
use crate::project::files;

/// Replaces the bundle's map names in `run` by those of the project, and returns a name for its file.
pub fn rename_maps(run: &mut Playtest, manifest: &Manifest) -> String {
    let get_source_path = |name: &str| manifest.maps.get(name).map_or(name, String::as_str).to_owned();
    let first_map = get_source_path(run.map.as_deref().unwrap_or_default());
    let first_path = Path::new(&first_map);
    run.map = Some(first_map.clone());
    run.preset = manifest.preset.clone();
    let entered_names = run.entries.iter_mut().map(|(_, name)| name);
    let mut names: Vec<_> = entered_names.chain(run.fingerprints.iter_mut().map(|(_, name)| name)).collect();
    if let Some(Expected::Left(name)) = &mut run.expected {
        names.push(name);
    }
    for name in names {
        *name = files::reference(files::parent_directory(first_path), Path::new(&get_source_path(name)));
    }
    // The checksum keeps the files of different testers apart.
    let mut checksum = flate2::Crc::new();
    checksum.update(run.to_string().as_bytes());
    format!("{}.run-{:08x}.inputs", files::stem(first_path), checksum.sum())
}
