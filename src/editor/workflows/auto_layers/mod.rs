//! Creating auto-layers and editing their rules. The store applies a changed rule map to the maps that use it.

mod creation;
pub mod learning;
pub mod terrain_setup;

use std::path::Path;

pub use self::creation::ask_new_auto_layer;
use crate::auto_layer::AutoLayer;
use crate::editor::Editor;
use crate::editor::commands::auto_layers::{list_used_rule_paths, update_cell_stamp};
use crate::editor::document::{Document, DocumentId, DocumentKind, EditKind, EditStep};
use crate::editor::io::load::list_references;
use crate::editor::panels::WindowKind;
use crate::editor::tasks::TaskKind;
use crate::geometry::IVec2;
use crate::map::{ElementKey, find_tile_layer};

/// Opens the rule editor on the rule that occupies `cell` of the rule map at `rule_map_path`.
pub fn open_rule(editor: &mut Editor, rule_map_path: &Path, cell: IVec2) {
    editor.panels.requested_rule = Some((rule_map_path.into(), cell));
    editor.panels.open_window(WindowKind::RuleEditor);
}

/// Adds the missing layers of `auto_layer` to the map `step.origin`, and returns the key of the input layer.
fn add_layers(editor: &mut Editor, step: EditStep, auto_layer: &AutoLayer) -> Option<ElementKey> {
    let mut tab = editor.get_tab_mut(step.origin)?;
    // The layers of one auto-layer stay together, because cells are hidden by the output layers directly above them.
    let current_layer = tab.as_ref().placed_layer().map(|placed| placed.layer);
    let top_layer =
        current_layer.and_then(|layer| tab.map().list_covering_layers(layer).last().copied()).or(current_layer);
    let below = top_layer.map(|layer| *layer.key);
    Some(tab.edit_map(step.kind, |level| auto_layer.add_to_level(level, below)))
}

fn write_rules(editor: &mut Editor, step: EditStep, rule_map_id: DocumentId, auto_layer: &AutoLayer) {
    editor.store.edit_map(step, rule_map_id, |rule_map| *rule_map = auto_layer.to_rule_map());
    editor.store.set_pending_subject(auto_layer.input_layer.to_string());
    editor.tabs.synchronize_with_store(&editor.store);
}

/// Replaces the rules of the document `rule_map_id`, as part of a transaction of the active tab.
pub fn set_rules(editor: &mut Editor, rule_map_id: DocumentId, auto_layer: &AutoLayer) {
    let Some(tab) = editor.active_tab() else { return };
    let step = EditStep { origin: tab.id(), kind: EditKind::EditRules };
    let has_layer = |name: &str| find_tile_layer(tab.map(), name).is_some();
    if has_layer(&auto_layer.input_layer) && !auto_layer.output_layers.iter().all(|layer| has_layer(&layer.name)) {
        add_layers(editor, step, auto_layer);
    }
    write_rules(editor, step, rule_map_id, auto_layer);
}

/// Makes saving the map `map_id` also save the rule map `rule_map_id` and its tilesets, if that has no file yet.
fn depend_on_new_rule_map(editor: &mut Editor, map_id: DocumentId, rule_map_id: DocumentId) {
    let document = editor.store.get_document(rule_map_id);
    if document.is_none_or(|document| document.file_version().is_some()) {
        return;
    }
    editor.store.add_dependency(map_id, rule_map_id);
    for (kind, path) in list_references(editor.store.get_map(rule_map_id)) {
        if let Some(id) = editor.store.find_document(kind, &path).map(Document::id) {
            editor.store.add_dependency(map_id, id);
        }
    }
}

/// Loads the rule maps that the active tab shows, and keeps its stamp suitable for the current layer.
pub fn update_auto_layers(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let used_paths = list_used_rule_paths(tab);
    let mut paths = used_paths.clone();
    if editor.panels.is_open(WindowKind::RuleEditor)
        && let Ok(rules) = editor.store.get_rules(map_id)
    {
        let auto_layers = rules.rule_maps.iter().filter(|rule_map| rule_map.is_auto_layer());
        paths.extend(auto_layers.map(|rule_map| rule_map.path.clone()));
    }
    if !editor.tasks.is_running(&TaskKind::LoadFile) {
        for path in paths {
            if let Some(id) =
                editor.store.request_document(DocumentKind::Map, &path).filter(|_| used_paths.contains(&path))
            {
                depend_on_new_rule_map(editor, map_id, id);
            }
        }
    }
    if let Some(mut tab) = editor.active_tab_mut() {
        update_cell_stamp(&mut tab);
    }
}
