//! Adding maps to a world: existing files, new maps and duplicates. A new file is written at once, so undo only
//! removes it from the world.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::arrangement::{check_project_writable, get_snap_grid};
use super::edit_world;
use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormError, FormField};
use crate::editor::dialogs::path::MAP_EXTENSIONS;
use crate::editor::document::{DocumentContent, EditKind};
use crate::editor::edit::map_limits::check_limits;
use crate::editor::edit::new_map::{copy_layer_structure, create_map};
use crate::editor::edit::resize::check_size;
use crate::editor::edit::world::{add_entry, find_free_offset};
use crate::editor::io::refresh::request_refresh;
use crate::editor::io::write::encode_content;
use crate::editor::tasks::{TaskKind, run_exclusively};
use crate::editor::workflows::shared::{ask_open_path, create_size_fields, load_in_background};
use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::Map;
use crate::project::{
    AssetCache, Error, LoadedMap, PRESET_PROPERTY, PlacedMap, compute_pixel_bounds, export_mark, files,
};

/// Returns the map that a new one is modelled on and put beside: the last selected one, or else the active one.
pub fn get_model_map(editor: &Editor) -> Option<&LoadedMap> {
    let active_path = editor.active_tab().map(|tab| tab.document().path());
    let mut paths = editor.world.selection.iter().rev().map(PathBuf::as_path).chain(active_path);
    paths.find_map(|path| editor.world.get_loaded_map(path))
}

/// Takes the position for the next added map: where the context menu was opened, or else right of the model.
fn take_insert_position(editor: &mut Editor) -> IVec2 {
    let menu_position = editor.world.menu_position.take();
    let view = &editor.world;
    let model = get_model_map(editor).and_then(|loaded| view.scene.layout.find_map(&loaded.path));
    let Some(model) = model else { return menu_position.unwrap_or(view.viewport.center).as_ivec2() };
    let grid = get_snap_grid(view, &model.path).max(IVec2::ONE).as_dvec2();
    menu_position.map_or(ivec2(model.rect.max.x, model.rect.min.y), |point| ((point / grid).round() * grid).as_ivec2())
}

/// Adds `maps` to the world, moved together to the nearest free position, and selects them.
fn insert_maps(editor: &mut Editor, mut maps: Vec<PlacedMap>) {
    let scene = editor.world.scene.clone();
    editor.world.selection = maps.iter().map(|map| map.path.clone()).collect();
    let is_listed = |map: &&PlacedMap| !scene.unlisted_paths.contains(&map.path);
    let obstacles: Vec<_> = scene.layout.maps().iter().filter(is_listed).map(|map| map.rect).collect();
    let bounds = maps.iter().map(|map| map.rect).fold(IRect::default(), IRect::union);
    let offset = find_free_offset(bounds, &obstacles, 0);
    maps.retain(|map| scene.layout.find_map(&map.path).filter(is_listed).is_none());
    if maps.is_empty() || scene.world_id.is_none() {
        return;
    }
    edit_world(editor, EditKind::AddMaps, |world, world_path| {
        for map in &mut maps {
            map.translate(offset);
            add_entry(world, world_path, map);
        }
    });
    commit_transaction(editor);
    if !editor.world.viewport.contains(bounds.translated(offset).as_rect()) {
        editor.world.fit_maps();
    }
}

/// Asks for a map's file, and adds it to the world.
pub fn ask_add_map(editor: &mut Editor) {
    let position = take_insert_position(editor);
    ask_open_path(editor, "Add Map to World", MAP_EXTENSIONS, move |editor, path| {
        let load = move |assets: &AssetCache| Ok(PlacedMap::at_origin(&path, assets.get_map_bounds(&path)?));
        load_in_background(editor, load, move |editor, mut map| {
            map.translate(position.saturating_sub(map.rect.min));
            insert_maps(editor, vec![map]);
        });
    });
}

/// Asks for the name and size of a map with the tilesets and layers of [`get_model_map`].
pub fn ask_new_world_map(editor: &mut Editor) {
    let Some(model) = get_model_map(editor).cloned().filter(|_| check_project_writable(editor)) else { return };
    let position = take_insert_position(editor);
    let is_free = |path: &Path| editor.world.scene.layout.find_map(path).is_none();
    let suggested_path =
        files::free_name(&model.path.with_file_name("level").with_extension(files::extension(&model.path)), is_free);
    let help = format!("Its file is created beside {}, with the same tilesets and layers.", files::name(&model.path));
    let mut fields = vec![FormField::new_text(FieldId::Name, &files::stem(&suggested_path)).with_help(&help)];
    fields.extend(create_size_fields(model.map.size.max(IVec2::ONE)));
    let submit = move |editor: &mut Editor, form: &FormDialog| -> Result<(), FormError> {
        let size = form.get_size(FieldId::Width, FieldId::Height);
        check_size(size)?;
        let map = create_similar_map(&model.map, size);
        check_limits(&map, None)?;
        let suffix = format!(".{}", files::extension(&model.path));
        let name = files::safe_name(form.get_text(FieldId::Name).trim_end_matches(&suffix)) + &suffix;
        let mut placed = PlacedMap::at_origin(&model.path.with_file_name(name), compute_pixel_bounds(&map));
        placed.translate(position);
        write_new_maps(editor, vec![(placed, map)]);
        Ok(())
    };
    FormDialog::new("New Map in World", "Create", fields, submit).open(editor);
}

fn create_similar_map(model: &Map, size: IVec2) -> Map {
    let mut map = Map {
        tilesets: model.tilesets.clone(),
        hex_side: model.hex_side,
        stagger_axis: model.stagger_axis,
        stagger_index: model.stagger_index,
        skew: model.skew,
        ..create_map(&model.directory, size, model.tile_size, model.orientation, false)
    };
    copy_layer_structure(&mut map, model);
    map.properties.0.extend(model.properties.find(PRESET_PROPERTY).cloned());
    map
}

/// Copies the selected maps with their unsaved edits, and adds the copies beside them.
pub fn duplicate_selected_maps(editor: &mut Editor) {
    if !check_project_writable(editor) {
        return;
    }
    let copies = editor.world.selected_maps().filter_map(|placed| {
        let mut map = editor.world.get_loaded_map(&placed.path)?.map.clone();
        export_mark::remove_mark(&mut map);
        Some((placed.clone(), map))
    });
    let mut copies: Vec<_> = copies.collect();
    let bounds = copies.iter().map(|(placed, _)| placed.rect).fold(IRect::default(), IRect::union);
    for (placed, _) in &mut copies {
        placed.translate(IVec2::X * bounds.size().x);
        // The copy of `cave-2` is `cave-3`, if there is a `cave`.
        let stem = files::stem(&placed.path).into_owned();
        if let Some((base, _)) = stem.rsplit_once('-').filter(|(_, suffix)| suffix.parse::<u32>().is_ok()) {
            let base_path = placed.path.with_file_name(format!("{base}.{}", files::extension(&placed.path)));
            if editor.world.scene.layout.find_map(&base_path).is_some() {
                placed.path = base_path;
            }
        }
    }
    write_new_maps(editor, copies);
}

/// Writes each map to its path, or to a numbered one if that is in use, and adds all to the world.
fn write_new_maps(editor: &mut Editor, maps: Vec<(PlacedMap, Map)>) {
    let assets = editor.store.workspace().assets.clone();
    let mut used_paths: FxHashSet<PathBuf> = editor.store.documents().map(|document| document.path().into()).collect();
    let write = move |_: &_| -> Result<Vec<PlacedMap>, Error> {
        let mut contents = Vec::new();
        for (mut placed, map) in maps {
            placed.path = files::free_name(&placed.path, |path| {
                path.symlink_metadata().is_err() && used_paths.insert(path.into())
            });
            let bytes = encode_content(&DocumentContent::Map(Arc::new(map)), &placed.path, None, &assets)?.bytes;
            contents.push((placed, bytes));
        }
        files::write_all(contents.iter().map(|(placed, bytes)| (placed.path.as_path(), &bytes[..])))?;
        Ok(contents.into_iter().map(|(placed, _)| placed).collect())
    };
    run_exclusively(editor, |editor| {
        editor.tasks.spawn(TaskKind::WriteFile, write, |editor, result| {
            let Some(maps) = editor.notifications.report(result.map_err(|error| format!("Not created. {error}")))
            else {
                return;
            };
            editor.notifications.show_info(match &maps[..] {
                [map] => format!("Created {}", files::display_path(&map.path)),
                _ => format!("Created {} maps", maps.len()),
            });
            insert_maps(editor, maps);
            request_refresh(editor);
        });
    });
}
