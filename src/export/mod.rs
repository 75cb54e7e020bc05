//! Exports maps as files for a game. Each format is one module here and one entry in [`FORMATS`].

mod browserquest;
mod bundle;
mod csv;
mod gids;
mod godot;
mod job;
mod json;
mod loader_limits;
mod lua;
mod paths;
mod prepared;
mod resolve;
mod table;
mod tiled_csv;
mod tmx;
mod verify;
mod web;

use std::path::Path;

use indexmap::IndexSet;

use job::ExportJob;

use crate::parallel::map_in_parallel;
use crate::playtest::check::ProblemCode;
use crate::playtest::{Location, Problem};
use crate::progress::{run_stage, track_items};
use crate::project::{Error, LoadedMap, Result, Workspace, files, find_maps};

pub use prepared::{ExportError, PreparedExport};

/// Every export format.
pub const FORMATS: &[Format] = &[
    bundle::FORMAT,
    web::FORMAT,
    tmx::FORMAT,
    json::FORMAT,
    csv::FORMAT,
    tiled_csv::FORMAT,
    godot::FORMAT,
    lua::FORMAT,
    browserquest::FORMAT,
];

/// An export format.
pub struct Format {
    /// Its name on the command line and in `playtile.json`.
    pub name: &'static str,
    /// A one-sentence description.
    pub about: &'static str,
    /// The extensions of the output file of a single map, the default first. Empty if the output is a directory.
    pub extensions: &'static [&'static str],
    /// The subdirectories that identify a checkout of the target game, for a format that is specific to one game.
    checkout_directories: &'static [&'static str],
    /// Adds the output files and the warnings to the job.
    write: fn(&mut ExportJob) -> Result<()>,
    /// Lists the data of a map that the format omits, for `check`. It skips problems that `check` reports itself.
    list_losses: fn(&LoadedMap, &Workspace) -> Vec<String>,
}

impl Format {
    /// The default format.
    pub const USUAL: &Self = &bundle::FORMAT;

    /// Returns the format that writes files with the extension of `path`.
    pub fn of_file(path: &Path) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.extensions.contains(&&*files::extension(path)))
    }

    /// Returns the ancestor of `map` that is a checkout of the format's game.
    pub fn game_folder<'p>(&self, map: &'p Path) -> Option<&'p Path> {
        let is_checkout =
            |directory: &&Path| self.checkout_directories.iter().all(|name| directory.join(name).is_dir());
        map.ancestors().find(is_checkout).filter(|_| !self.checkout_directories.is_empty())
    }

    /// Returns the format called `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }

    /// Prepares the export of the map or project directory `source` to `target`, without writing anything.
    pub fn prepare(&self, workspace: &Workspace, source: &Path, target: &Path) -> Result<PreparedExport> {
        let is_directory_target = target.is_dir() || target.to_string_lossy().ends_with(std::path::is_separator);
        let source = files::absolute(source);
        let mut target = files::absolute(target);
        let paths = find_maps(&source)?;
        let extension = self.extensions.first().filter(|_| paths == [source.clone()]);
        match extension {
            Some(extension) if is_directory_target => target.push(format!("{}.{extension}", files::stem(&source))),
            None if target.is_file() => {
                return Err(Error::new(&target, "it is a file, and this export writes a directory"));
            }
            _ => {}
        }
        let mut job = ExportJob::new(self.name, workspace, source, target, extension.is_some());
        let results = run_stage(0.0..0.5, || map_with_progress(&paths, |path| workspace.open(path)));
        for (path, loaded) in paths.iter().zip(results) {
            job.add_loaded_map(path, loaded?);
        }
        run_stage(0.5..1.0, || (self.write)(&mut job))?;
        job.add_source_warnings();
        Ok(PreparedExport::new(job))
    }
}

/// Applies `transform` to `items` in parallel, and reports the progress after each batch.
fn map_with_progress<T: Sync, U: Send>(items: &[T], transform: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
    let mut results = Vec::new();
    for batch in track_items(items.chunks(4 * rayon::current_num_threads())) {
        results.extend::<Vec<U>>(map_in_parallel(batch, &transform));
    }
    results
}

/// Frees `value` on another thread. For a map of many objects, that takes a tenth of the time of its export.
fn drop_in_background(value: impl Send + 'static) {
    rayon::spawn(move || drop(value));
}

/// Returns the problems of a map: those of [`check`](crate::playtest::check()), and the data that its project's
/// exports omit.
pub fn problems(loaded: &LoadedMap, workspace: &Workspace) -> Vec<Problem> {
    let mut problems = crate::playtest::check(loaded, workspace);
    let exports = loaded.project.rules.exports.iter();
    let applicable = exports.filter(|export| export.map.as_ref().is_none_or(|map| *map == loaded.path));
    let mut format_names: IndexSet<&str> = applicable.map(|export| export.format.as_str()).collect();
    if format_names.is_empty() && workspace.has_opted_in(loaded) {
        format_names.insert(Format::USUAL.name);
    }
    for name in format_names {
        let Some(format) = Format::named(name) else {
            let message = format!("The project lists an export with the unknown format `{name}`");
            let fix = "Correct it under `exports` in playtile.json";
            problems.push(Problem::warning(ProblemCode::UnknownFormat, Location::Map, message, fix));
            continue;
        };
        for loss in (format.list_losses)(loaded, workspace).into_iter().chain(resolve::list_losses(loaded)) {
            let message = format!("In a `{}` export: {loss}", format.name);
            let fix = "Change it in the map, or export in another format";
            problems.push(Problem::warning(ProblemCode::ExportLoss, Location::Map, message, fix));
        }
    }
    problems
}
