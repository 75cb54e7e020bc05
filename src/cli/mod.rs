//! The command line.

mod arguments;
mod automap;
mod check;
mod check_game;
mod compare;
mod files;
mod find;
mod import;
mod playing;
mod solve;

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

pub use arguments::Arguments;
use arguments::Command;

use crate::engine::Registry;
use crate::project::{Result, Workspace};

/// How a command ends. The numbers are the exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    /// The answer is no.
    No = 1,
    /// Bad usage, or a file that cannot be read or written.
    Failed = 2,
}

/// Runs the `playtile` program on this process's arguments, with the traits of `registry`.
pub fn main(registry: Registry) -> ExitCode {
    ExitCode::from(run(Arguments::parse(), Workspace::new(registry)).unwrap_or_else(fail) as u8)
}

fn run(arguments: Arguments, mut workspace: Workspace) -> Result<Status> {
    workspace.preset = arguments.preset.map(|name| match crate::project::is_preset_file(&name) {
        true => crate::project::files::absolute(name.as_ref()).to_string_lossy().into(),
        false => name,
    });
    let Some(command) = arguments.command else { return window::edit(workspace, arguments.paths) };
    let workspace = workspace.prefer_worlds(command.get_input_paths());
    match command {
        Command::Play { path } => window::play(workspace, &path),
        Command::New { directory, template } => files::create_project(&workspace, &directory, &template),
        Command::Convert { input, output } => files::convert_map(&workspace, &input, &output),
        Command::Automap { map, rules, out, seed } => {
            automap::automap_file(&workspace, &map, rules.as_deref(), out.as_deref(), seed)
        }
        Command::Import { file, directory } => import::import_file(&workspace, &file, &directory),
        Command::Export { path, output, format, force } => {
            files::export_maps(&workspace, &path, &output, format.as_deref(), force)
        }
        Command::Render(render) => files::render_map(&workspace, *render),
        Command::Atlas(atlas) => files::list_atlas_frames(&workspace, atlas),
        Command::Check { paths, json, whole_game, out, seconds } => {
            let game_options = whole_game.then_some(check_game::GameCheckOptions { seconds, output_directory: out });
            Ok(check::check_paths(&workspace, &paths, json, game_options))
        }
        Command::Run { map, inputs, trace } => playing::run(workspace, &map, &inputs, trace),
        Command::Test { paths } => Ok(playing::test(&workspace, &paths)),
        Command::Solve { map, whole_game, out, seconds } => {
            solve::solve_path(&workspace, &map, whole_game, out.as_deref(), seconds)
        }
        Command::Find { path, query, json } => find::find_matches(&workspace, &path, &query, json),
        Command::Diff { old, new, json, image } => compare::diff_maps(&workspace, &old, &new, json, image.as_deref()),
        Command::Merge { base, ours, theirs, out, path } => {
            compare::merge_maps(&workspace, [&base, &ours, &theirs], out.as_deref(), path.as_deref())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "playtile", &mut script);
            say(String::from_utf8_lossy(&script).trim_end());
            Ok(Status::Fine)
        }
    }
}

/// A line on standard output. A reader that has gone away, such as `head`, is no error.
fn say(line: impl Display) {
    _ = writeln!(std::io::stdout(), "{line}");
}

fn warn(note: impl Display) {
    _ = writeln!(std::io::stderr(), "warning: {note}");
}

fn fail(error: impl Display) -> Status {
    _ = writeln!(std::io::stderr(), "error: {error}");
    Status::Failed
}

#[cfg(feature = "gui")]
mod window {
    use std::path::{Path, PathBuf};

    use super::{Result, Status, Workspace, fail};

    pub fn edit(workspace: Workspace, paths: Vec<PathBuf>) -> Result<Status> {
        Ok(crate::ui::run_editor(workspace, &paths).map_or_else(fail, |()| Status::Fine))
    }

    pub fn play(workspace: Workspace, path: &Path) -> Result<Status> {
        // What cannot be played is said here, and not in a window that closes at once.
        let first = workspace.stage(&crate::project::first_map(path)?)?;
        Ok(crate::ui::run_game(workspace, first).map_or_else(fail, |()| Status::Fine))
    }
}

#[cfg(not(feature = "gui"))]
mod window {
    use std::path::{Path, PathBuf};

    use super::{Result, Status, Workspace, fail};

    pub fn edit(_: Workspace, _: Vec<PathBuf>) -> Result<Status> {
        Ok(fail("this build has no window; build it with the feature `gui`"))
    }

    pub fn play(workspace: Workspace, _: &Path) -> Result<Status> {
        edit(workspace, Vec::new())
    }
}
