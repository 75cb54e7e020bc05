//! Renaming the file of a map, tileset or template.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::execution::{ApplyMode, EditPlan, EditRequest};
use crate::automap::list_map_rules;
use crate::editor::Editor;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormError, FormField};
use crate::editor::document::{DocumentContent, DocumentId, EditKind, FileMove};
use crate::editor::edit::project_wide::file_rename::FileRename;
use crate::editor::edit::tilesets::get_tileset_path;
use crate::editor::io::project_scan::{ProjectContents, ProjectEntry, ProjectScan};
use crate::editor::tab::TabRef;
use crate::playtest::Playtest;
use crate::project::{AssetCache, Error, PlacedMap, WorldLayout, files, is_builtin};

/// Adds the directories of the playtest `entry` to `rename`. Returns the move of its file, if it is named after the
/// renamed map and starts on it.
fn add_playtest(rename: &mut FileRename, entry: &ProjectEntry) -> Option<FileMove> {
    let path = &entry.context.path;
    let playtest = Playtest::read(entry.content.as_script()?.text.as_bytes()).ok()?;
    let first_map = playtest.map_path(path).ok()?;
    let first_directory = files::parent_directory(&first_map);
    let last_map = playtest.entries.last().map_or(first_map.clone(), |(_, map)| files::resolve(first_directory, map));
    let directories = [first_directory, files::parent_directory(&last_map)].map(Path::to_owned);
    rename.playtest_directories.insert(path.clone(), directories);
    let name = files::name(path);
    let suffix = name.strip_prefix(&format!("{}.", files::stem(&rename.old_path)))?;
    let new_path = path.with_file_name(format!("{}.{suffix}", files::stem(&rename.new_path)));
    rename.is_old_path(&first_map).then(|| FileMove { old_path: path.clone(), new_path })
}

/// Returns the entry that the world of `entry` needs, because a pattern matches the old name and none the new one.
fn find_world_entry(rename: &FileRename, entry: &ProjectEntry, assets: &AssetCache) -> Option<PlacedMap> {
    let world = entry.content.as_world().filter(|world| !world.patterns.is_empty())?;
    let new_name = files::name(&rename.new_path);
    if world.patterns.iter().any(|pattern| Regex::new(&pattern.regexp).is_ok_and(|regex| regex.is_match(&new_name))) {
        return None;
    }
    let layout = WorldLayout::resolve(&entry.context.path, world.clone(), assets).ok()?;
    let map = layout.find_map(&rename.old_path).filter(|map| map.entry_index.is_none())?;
    Some(PlacedMap { path: rename.new_path.clone(), ..map.clone() })
}

/// Returns a warning if a filter of a rules file, which the rename leaves as it is, treats the two names differently.
fn check_rule_filters(rename: &FileRename, contents: &ProjectContents, assets: &AssetCache) -> Option<String> {
    let filter = format!("[{}]", files::name(&rename.old_path)).to_lowercase();
    let has_filter =
        |entry: &ProjectEntry| entry.content.as_script().is_some_and(|it| it.text.to_lowercase().contains(&filter));
    let is_followed = rename.renames_filters && contents.entries.iter().any(has_filter);
    let [old_rules, new_rules] = [&rename.old_path, &rename.new_path].map(|path| list_map_rules(path, assets).ok());
    (!is_followed && old_rules != new_rules)
        .then(|| "A filter in the rules file selects other automapping rules for the new name.".into())
}

fn create_plan(scan: &ProjectScan, contents: &ProjectContents, file_move: &FileMove) -> Result<EditPlan, String> {
    let FileMove { old_path, new_path } = file_move.clone();
    let assets = &scan.workspace.assets;
    if !files::is_file(&old_path) {
        return Err(Error::new(&old_path, "the file does not exist; save it first").to_string());
    }
    let paths = contents.entries.iter().map(|entry| &entry.context.path);
    let mut rename = FileRename {
        renames_filters: paths.clone().filter(|path| path.file_name() == old_path.file_name()).count() <= 1,
        project_paths: paths.chain([&old_path]).cloned().collect(),
        root: contents.root.clone(),
        playtest_directories: Default::default(),
        world_entries: Default::default(),
        old_path,
        new_path,
    };
    let mut file_moves = vec![file_move.clone()];
    let mut warnings = Vec::new();
    for entry in &contents.entries {
        if files::extension(&entry.context.path) == "inputs" {
            file_moves.extend(add_playtest(&mut rename, entry));
        } else if let Some(map) = find_world_entry(&rename, entry, assets) {
            rename.world_entries.insert(entry.context.path.clone(), map);
        } else if matches!(entry.content, DocumentContent::Map(_)) && entry.context.path == rename.old_path {
            warnings.extend(check_rule_filters(&rename, contents, assets));
        }
    }
    let is_taken = |it: &&FileMove| it.new_path.exists() && !files::same_file(&it.old_path, &it.new_path);
    if let Some(FileMove { new_path, .. }) = file_moves.iter().find(is_taken) {
        return Err(Error::new(new_path, "a file of this name exists already").to_string());
    }
    Ok(EditPlan { file_moves, warnings, ..EditPlan::new(rename) })
}

fn start_file_rename(editor: &mut Editor, map_id: DocumentId, old_path: &Path, name: &str) -> Result<(), FormError> {
    let suffix = old_path.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
    let stem = name.strip_suffix(&suffix).unwrap_or(name);
    if files::safe_name(stem) != stem {
        return Err(
            "The name must be valid on every system: not empty, no leading dot, and none of / \\ : * ? \" < > |".into(),
        );
    }
    let file_move =
        FileMove { old_path: old_path.into(), new_path: old_path.with_file_name(format!("{stem}{suffix}")) };
    if file_move.new_path != old_path {
        let subject = format!("{} → {stem}{suffix}", files::name(old_path));
        let mut request = EditRequest::new(map_id, EditKind::RenameFile, subject, move |scan, contents| {
            create_plan(scan, contents, &file_move)
        });
        request.mode = ApplyMode::OnDisk;
        request.scan_options.shared_file = Some(old_path.into());
        request.scan_options.includes_text_files = true;
        request.start_edit(editor);
    }
    Ok(())
}

/// Asks for a new name for the map, tileset or template at `path`, and renames it in the project of the tab `map_id`.
pub fn ask_rename_file(editor: &mut Editor, map_id: DocumentId, path: PathBuf) {
    if is_builtin(&path) {
        editor.notifications.show_error(Error::new(&path, "it is built in; save the map first"));
        return;
    }
    let help = format!("{} keeps its directory and extension. Every reference to it is updated.", files::name(&path));
    let field = FormField::new_text(FieldId::Name, &files::stem(&path)).with_help(&help);
    let submit = move |editor: &mut Editor, form: &FormDialog| {
        start_file_rename(editor, map_id, &path, &form.get_text(FieldId::Name))
    };
    FormDialog::new("Rename File", "Preview…", vec![field], submit).open(editor);
}

/// Returns the file of the tileset that the palette shows, unless it is embedded or missing.
pub fn get_palette_tileset_path(tab: TabRef) -> Option<PathBuf> {
    get_tileset_path(&tab.map().directory, tab.palette_tileset().filter(|slot| !slot.tileset.missing)?)
}
