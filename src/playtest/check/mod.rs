//! Static checks of a map and its project. Each group of checks has its own file.

#[cfg(feature = "editing")]
mod automapping;
mod classes;
mod code;
mod controls;
mod doors;
mod fields;
mod files;
mod geometry;
mod ids;
mod landing;
mod level;
mod locks;
mod placement;
mod playtests;
mod problem;
mod project_file;
mod reachability;
mod report;
mod rooms;
mod scripts;
mod sounds;
mod spawns;
mod tilesets;
mod worlds;

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use code::ProblemCode;
pub(super) use geometry::get_swept_bounds;
pub use playtests::{check_playtest_file, read_playtest_file};
pub use problem::{Location, Problem, Severity};
pub use report::{ProblemGroup, ProblemReport, group_problems, list_muted_codes};
pub use worlds::{check_world, find_worlds};

use crate::map::{ElementKey, Object, Projection};
use crate::project::index::{ProjectIndex, TraitReader};
use crate::project::{LoadedMap, Workspace};

/// Returns all problems of a map, errors first. [`ProblemReport::new`] separates those that the project mutes.
///
/// A map that has not opted in ([`Workspace::has_opted_in`]) is checked as a Tiled file only, without any preset.
pub fn check(loaded: &LoadedMap, workspace: &Workspace) -> Vec<Problem> {
    let mut checker = Checker::new(loaded, workspace);
    checker.check_files();
    checker.check_tilesets();
    checker.check_ids();
    checker.check_merge_conflicts();
    #[cfg(feature = "editing")]
    checker.check_automapping();
    if workspace.has_opted_in(loaded) {
        checker.check_project_file();
        checker.check_world_entry();
        checker.check_scripts();
        checker.check_sounds();
        let file_problem_count = checker.problems.len();
        checker.check_classes();
        checker.check_level();
        checker.remove_foreign_problems(file_problem_count);
    }
    checker.check_object_references();
    checker.problems.sort_by_key(|problem| problem.severity);
    checker.problems
}

/// The inputs and the results of the checks of one map.
struct Checker<'a> {
    loaded: &'a LoadedMap,
    workspace: &'a Workspace,
    reader: TraitReader<'a>,
    projection: Projection,
    /// The kind name of each object, by object ID. It is empty for an object without a kind.
    kind_names_by_id: FxHashMap<u32, &'a str>,
    /// The objects for which [`ProblemCode::MissingTarget`] was reported.
    objects_with_missing_target: FxHashSet<ElementKey>,
    /// Whether the map opted in only by its player and has classes that Playtile does not know. Another game's code
    /// then defines what is solid and what gives items or moves the player.
    is_foreign_map: bool,
    project_index: OnceCell<Arc<ProjectIndex>>,
    problems: Vec<Problem>,
}

impl<'a> Checker<'a> {
    fn new(loaded: &'a LoadedMap, workspace: &'a Workspace) -> Self {
        Self {
            loaded,
            workspace,
            reader: TraitReader { loaded, registry: &loaded.project.registry },
            projection: loaded.map.projection(),
            kind_names_by_id: FxHashMap::default(),
            objects_with_missing_target: FxHashSet::default(),
            is_foreign_map: false,
            project_index: OnceCell::new(),
            problems: Vec::new(),
        }
    }

    fn add_error(&mut self, code: ProblemCode, location: Location, message: impl Into<String>, fix: impl Into<String>) {
        self.problems.push(Problem::error(code, location, message, fix));
    }

    fn add_warning(
        &mut self,
        code: ProblemCode,
        location: Location,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        self.problems.push(Problem::warning(code, location, message, fix));
    }

    fn locate_object(&self, object: &Object) -> Location {
        let center = self.loaded.map.place(&self.projection, object).bounds().center();
        Location::Object { key: *object.key, id: object.id, cell: self.projection.cell_at(center) }
    }

    /// Returns the facts about the other maps. The first call may read them, so call it only to confirm a problem.
    fn get_project_index(&self) -> &ProjectIndex {
        self.project_index.get_or_init(|| self.workspace.project_index.get_index(self.workspace, self.loaded))
    }
}
