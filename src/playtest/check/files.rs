//! Checks that the files which a map and its project refer to can be read.

use super::{Checker, Location, Problem, ProblemCode};
use crate::format::UPGRADE_NOTE;
use crate::project::merge_conflicts::{get_conflict_description, list_conflict_markers};
use crate::project::{LoadedMap, files};

impl Checker<'_> {
    pub fn check_merge_conflicts(&mut self) {
        for (_, marker) in list_conflict_markers(&self.loaded.map) {
            let message = format!("A merge left this conflict. {}", get_conflict_description(marker));
            let fix = "Choose a side in the editor's Changes panel, or delete this marker to keep ours";
            self.add_error(ProblemCode::MergeConflict, self.locate_object(marker), message, fix);
        }
    }

    pub(super) fn check_files(&mut self) {
        let LoadedMap { map, project, .. } = self.loaded;
        for error in self.workspace.assets.preload(map).iter().chain(&project.errors) {
            self.problems.push(Problem::from_file_error(error, &map.directory));
        }
        for (_, _, loaded_atlas) in &project.sprites.atlases {
            let path = &loaded_atlas.files[0];
            for warning in &loaded_atlas.atlas.warnings {
                let message = format!("{}: {warning}", files::reference(&map.directory, path));
                let fix = "Correct it in the sprite editor, and export the atlas again";
                self.add_warning(ProblemCode::AtlasWarning, Location::File(path.clone()), message, fix);
            }
        }
        if map.style.upgraded {
            let message = UPGRADE_NOTE.replacen("The", "On saving, the", 1);
            let fix = "Keep a copy if your game needs the old layout";
            self.add_warning(ProblemCode::OldLayout, Location::Map, message, fix);
        }
    }
}
