//! Which maps make up a game, and in which of them it starts.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::model::GameModel;
use crate::engine::{Start, State};
use crate::project::index::list_project_maps;
use crate::project::{ProjectFile, Result, Workspace, files, is_world_path};

/// The maps of one game.
#[derive(Clone, Debug, PartialEq)]
pub struct GameScope {
    /// The absolute path of the map in which the game starts.
    pub start_path: PathBuf,
    /// The maps that the player is expected to reach.
    pub map_paths: Vec<PathBuf>,
}

fn has_player(workspace: &Workspace, path: &Path) -> bool {
    workspace.stage(path).is_ok_and(|stage| State::new(&stage.level, &Start::default()).player().is_some())
}

fn get_start_path(project_file: &ProjectFile) -> Option<PathBuf> {
    Some(files::resolve(project_file.directory(), project_file.get(&["start"])?.as_str()?))
}

impl GameScope {
    /// Returns the game of a directory or a world. Without a `start`, it begins in the first map that has a player.
    fn from_container(workspace: &Workspace, path: &Path, map_paths: Vec<PathBuf>) -> Result<Self> {
        let first_path = workspace.find_first_map(path)?;
        let project_file = workspace.assets.find_project_file(files::parent_directory(&first_path))?;
        let named_path = get_start_path(&project_file).filter(|start_path| map_paths.contains(start_path));
        let find_player_map = || map_paths.iter().find(|path| has_player(workspace, path)).cloned();
        let start_path = named_path.or_else(|| (!has_player(workspace, &first_path)).then(find_player_map)?);
        Ok(Self { start_path: start_path.unwrap_or(first_path), map_paths })
    }

    /// Returns the game that the map at `map_path` is part of. That is its project if the project names a start map or
    /// the map has no player, and otherwise the game that starts in it.
    pub fn from_map(workspace: &Workspace, map_path: &Path) -> Result<Self> {
        let loaded = workspace.open(map_path)?;
        let project_file = &loaded.project.file;
        let start_path = get_start_path(project_file);
        if start_path.is_none() && has_player(workspace, map_path) {
            return Ok(Self { start_path: loaded.path, map_paths: Vec::new() });
        }
        let map_paths = list_project_maps(workspace.assets.source(), project_file);
        let start_path = start_path.or_else(|| map_paths.iter().find(|path| has_player(workspace, path)).cloned());
        Ok(Self { start_path: start_path.unwrap_or(loaded.path.clone()), map_paths })
    }

    /// As [`Self::from_map`], but a map with a player that no door or edge connects to its project's start is a game of
    /// its own. Also returns the number of connected maps.
    pub fn from_edited_map(workspace: &Workspace, map_path: &Path) -> Result<(Self, usize)> {
        let load_game = |start_path: &Path| {
            let mut game = GameModel::load_map(workspace, start_path)?;
            game.load_destinations(|| false);
            Result::Ok(game)
        };
        let scope = Self::from_map(workspace, map_path)?;
        let game = load_game(&scope.start_path)?;
        if game.find_map(map_path).is_some() || !has_player(workspace, map_path) {
            return Ok((scope, game.maps.len()));
        }
        Ok((Self { start_path: map_path.into(), map_paths: Vec::new() }, load_game(map_path)?.maps.len()))
    }

    /// Returns the one game at `path`. A map that has a player is its start.
    pub fn from_path(workspace: &Workspace, path: &Path) -> Result<Self> {
        let path = workspace.assets.source().to_absolute(path);
        if is_container(workspace, &path) {
            return Self::from_container(workspace, &path, workspace.find_maps(&path)?);
        }
        let scope = Self::from_map(workspace, &path)?;
        Ok(if has_player(workspace, &path) { Self { start_path: path, ..scope } } else { scope })
    }
}

fn is_container(workspace: &Workspace, path: &Path) -> bool {
    workspace.assets.source().is_directory(path) || is_world_path(path)
}

/// Returns the games at `path`: one for a map or a world, and for a directory one for each project in it.
pub fn find_games(workspace: &Workspace, path: &Path) -> Result<Vec<GameScope>> {
    let source = workspace.assets.source();
    let path = source.to_absolute(path);
    if !source.is_directory(&path) {
        let scope = if is_world_path(&path) {
            GameScope::from_path(workspace, &path)
        } else {
            GameScope::from_map(workspace, &path)
        };
        return Ok(vec![scope?]);
    }
    let mut maps_by_directory: IndexMap<PathBuf, Vec<PathBuf>> = IndexMap::new();
    for map_path in workspace.find_maps(&path)? {
        let project_file = workspace.assets.find_project_file(files::parent_directory(&map_path))?;
        let is_inside = source.is_file(&project_file.path) && project_file.path.starts_with(&path);
        let directory = if is_inside { project_file.directory() } else { &path };
        maps_by_directory.entry(directory.into()).or_default().push(map_path);
    }
    maps_by_directory
        .into_iter()
        .map(|(directory, map_paths)| GameScope::from_container(workspace, &directory, map_paths))
        .collect()
}
