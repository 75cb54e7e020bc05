//! Saving stamps in the library, and changing their files. Each change is written at once.

use std::path::PathBuf;
use std::sync::Arc;

use super::library::{check_library_writable, choose_entry, with_library};
use crate::editor::Editor;
use crate::editor::commands::regions::get_selected_region;
use crate::editor::control::docking::show_panel;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::dialogs::question::{AnswerId, ask_question};
use crate::editor::edit::cells::to_block;
use crate::editor::edit::region::{RegionSelection, capture_region, is_region_empty, make_standalone};
use crate::editor::io::library::{EntryKind, Library, edit_stamp_file, release_key, write_stamp};
use crate::editor::io::load::get_current_workspace;
use crate::editor::io::refresh::request_refresh;
use crate::editor::io::write::WriteError;
use crate::editor::panel_id::PanelId;
use crate::editor::tab::TabRef;
use crate::editor::tasks::{TaskKind, run_exclusively};
use crate::format::{StampFile, StampVariation};
use crate::geometry::IVec2;
use crate::map::{Content, Layer, Map, TileLayer};
use crate::project::{AssetCache, Error, files};

const NOTHING_TO_SAVE: &str = "Select cells or objects, or pick tiles, to make a stamp of.";

/// Returns the tiles of the tab's plain stamp as a region of one layer.
fn convert_stamp_to_region(tab: TabRef) -> Map {
    let stamp = &tab.view.tool_options.stamp;
    let name = tab.tile_layer().map_or("", |layer| &layer.name);
    let layer = Layer::new(name, Content::Tiles(TileLayer { grid: stamp.grid.clone(), ..TileLayer::default() }));
    let block = if stamp.area.is_empty() { to_block(IVec2::ZERO) } else { stamp.area };
    let selection = RegionSelection { layers: vec![*layer.key], blocks: vec![block], objects: Vec::new() };
    capture_region(&Map { layers: vec![layer], ..tab.map().clone() }, &selection)
}

/// Returns what a new stamp or variation is made of: the selection, or else the current stamp.
fn capture_variations(tab: TabRef, uses_all_layers: bool) -> Vec<StampVariation> {
    let to_variations = |region| vec![StampVariation { map: Arc::new(region), probability: 1.0 }];
    let mut variations = match (get_selected_region(tab, uses_all_layers), &tab.view.tool_options.stamp.brush) {
        (Some(selection), _) => to_variations(capture_region(tab.map(), &selection)),
        (None, Some(brush)) => brush.variations.to_vec(),
        (None, None) => to_variations(convert_stamp_to_region(tab)),
    };
    variations.retain(|variation| !is_region_empty(&variation.map));
    for variation in &mut variations {
        let region = Arc::make_mut(&mut variation.map);
        region.class.clear();
        make_standalone(region);
    }
    variations
}

/// Runs `write` with the project's library on a background thread, and then `on_written` with its result and the library
/// as it is afterwards.
pub(super) fn write_to_library<T: Send + 'static>(
    editor: &mut Editor,
    write: impl FnOnce(&AssetCache, &Library) -> Result<T, WriteError> + Send + 'static,
    on_written: impl FnOnce(&mut Editor, &Library, T) + 'static,
) {
    if !check_library_writable(editor) {
        return;
    }
    with_library(editor, |editor, library| {
        let library = library.clone();
        let workspace = editor.store.workspace().clone();
        let work = move |_: &_| write(&get_current_workspace(&workspace).assets, &library);
        run_exclusively(editor, |editor| {
            editor.tasks.spawn(TaskKind::WriteFile, work, |editor, result| {
                request_refresh(editor);
                if let Some(value) = editor.notifications.report(result.map_err(|error| format!("Not saved. {error}")))
                {
                    show_panel(editor, PanelId::Library);
                    with_library(editor, |editor, library| on_written(editor, library, value));
                }
            });
        });
    });
}

/// As [`write_to_library`], and then chooses the stamp at the path that `write` returns.
fn write_and_choose_stamp(
    editor: &mut Editor,
    write: impl FnOnce(&AssetCache, &Library) -> Result<PathBuf, WriteError> + Send + 'static,
) {
    write_to_library(editor, write, |editor, library, path| {
        if let Some(tab) = editor.active_tab_mut() {
            tab.view.selection.clear_cells();
        }
        if let Some(entry) = library.find_entry(&path) {
            choose_entry(editor, entry);
        }
        editor.notifications.show_info(format!("Saved {}", files::reference(&library.root, &path)));
    });
}

fn save_new_stamp(editor: &mut Editor, name: String, key: Option<u8>, variations: Vec<StampVariation>) {
    write_and_choose_stamp(editor, move |assets, library| {
        let path = library.choose_path(EntryKind::Stamp, &name);
        let mut file = StampFile::new(&name);
        file.set_key(key);
        write_stamp(assets, &path, file, &variations)?;
        key.map(|key| release_key(assets, library, key)).transpose()?;
        Ok(path)
    });
}

/// Returns the field that chooses between the selected layers and all layers.
pub(super) fn create_layer_field(tab: TabRef, uses_all_layers: bool) -> FormField {
    let field = FormField::new_flag(FieldId::AllLayers, uses_all_layers)
        .with_help("Takes the tiles and objects of every layer, hidden ones too. Otherwise, of the selected layers.");
    FormField { is_hidden: !tab.view.selection.has_cells(), ..field }
}

/// Asks for a name, and saves the selection, or else the current stamp, in the library.
pub fn ask_save_stamp(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let fields = vec![FormField::new_text(FieldId::Name, "Stamp"), create_layer_field(tab, false)];
    let form = FormDialog::new("Save Stamp", "Save", fields, |editor, form| {
        let Some(tab) = editor.active_tab() else { return Ok(()) };
        let variations = capture_variations(tab, form.get(FieldId::AllLayers));
        if variations.is_empty() {
            return Err(NOTHING_TO_SAVE.into());
        }
        save_new_stamp(editor, form.get_text(FieldId::Name), None, variations);
        Ok(())
    });
    form.open(editor);
}

/// Returns the selection or else the current stamp as variations, and notifies the designer if both are empty.
fn require_variations(editor: &mut Editor) -> Option<Vec<StampVariation>> {
    let variations = capture_variations(editor.active_tab()?, false);
    if variations.is_empty() {
        editor.notifications.show_info(NOTHING_TO_SAVE);
        return None;
    }
    Some(variations)
}

/// Saves the selection, or else the current stamp, as a new stamp with the number `key`.
pub fn store_stamp_on_key(editor: &mut Editor, key: u8) {
    if let Some(variations) = require_variations(editor) {
        save_new_stamp(editor, format!("Stamp {key}"), Some(key), variations);
    }
}

/// Appends the selection, or else the current stamp, to the stamp at `path`.
pub fn add_variation(editor: &mut Editor, path: PathBuf) {
    let Some(variations) = require_variations(editor) else { return };
    write_and_choose_stamp(editor, move |assets, _| {
        write_stamp(assets, &path, files::parse(&path, StampFile::parse)?, &variations)?;
        Ok(path)
    });
}

/// A change of a stamp file.
#[derive(Clone, Debug)]
pub enum StampEdit {
    Rename(String),
    /// Takes the number key from any other stamp that has it.
    SetKey(Option<u8>),
    SetProbability {
        index: usize,
        probability: f64,
    },
    RemoveVariation {
        index: usize,
    },
}

pub fn edit_stamp(editor: &mut Editor, path: PathBuf, edit: StampEdit) {
    write_and_choose_stamp(editor, move |assets, library| {
        if let StampEdit::SetKey(Some(key)) = edit {
            release_key(assets, library, key)?;
        }
        edit_stamp_file(assets, &path, |file| match edit {
            StampEdit::Rename(name) => file.set_name(&name),
            StampEdit::SetKey(key) => file.set_key(key),
            StampEdit::SetProbability { index, probability } => file.set_probability(index, probability),
            StampEdit::RemoveVariation { index } => file.remove_variation(index),
        })?;
        Ok(path)
    });
}

/// Deletes the stamp file at `path`, after asking.
pub fn ask_delete_stamp(editor: &mut Editor, path: PathBuf) {
    let title = format!("Delete {}?", files::name(&path));
    ask_question(
        editor,
        title,
        "The file is deleted, and Undo does not bring it back.",
        &[AnswerId::Delete],
        |editor, _| {
            let delete = move |_: &AssetCache, _: &Library| {
                Ok(std::fs::remove_file(&path).map_err(|cause| Error::new(&path, cause))?)
            };
            write_to_library(editor, delete, |_, _, ()| {});
        },
    );
}
