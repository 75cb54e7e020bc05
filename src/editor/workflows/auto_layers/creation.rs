//! Giving a map an auto-layer, with new rules or with those that other levels use.

use std::path::PathBuf;
use std::sync::Arc;

use super::{add_layers, write_rules};
use crate::auto_layer::{AutoLayer, CellBehavior, CellType, create_cell_tileset};
use crate::automap::RuleMap;
use crate::editor::Editor;
use crate::editor::commands::auto_layers::{find_rule_document, update_cell_stamp};
use crate::editor::control::docking::select_palette;
use crate::editor::control::gestures::{choose_layer, choose_tool, end_gesture, roll_back};
use crate::editor::dialogs::form::{FieldId, FormDialog, FormError, FormField};
use crate::editor::document::{
    Document, DocumentContent, DocumentId, DocumentKind, EditKind, EditStep, RULE_MAP_DIRECTORY,
};
use crate::editor::edit::names::make_unique_name;
use crate::editor::ids::ToolId;
use crate::editor::io::load::{list_references, load_files};
use crate::editor::panels::PaletteTab;
use crate::editor::tab::TabRef;
use crate::editor::workflows::shared::load_in_background;
use crate::geometry::IVec2;
use crate::map::{Tileset, find_tile_layer};
use crate::project::{AssetCache, files};

pub(super) const DEFAULT_NAME: &str = "Terrain";
/// The cell types of a new auto-layer.
pub(super) const DEFAULT_BEHAVIORS: [CellBehavior; 3] =
    [CellBehavior::Solid, CellBehavior::Water, CellBehavior::Ladder];

/// One transaction that may create files in the rules directory of a map.
pub(super) struct RuleTransaction<'a> {
    pub editor: &'a mut Editor,
    pub step: EditStep,
    directory: PathBuf,
    /// The files that `directory` has.
    existing_paths: Vec<PathBuf>,
}

/// Loads the auto-layers that apply to the map `map_id`, and then runs `edit` as one transaction. If that fails, nothing
/// changes and the error is shown.
pub(super) fn run_rule_transaction(
    editor: &mut Editor,
    map_id: DocumentId,
    kind: EditKind,
    edit: impl FnOnce(&mut RuleTransaction) -> Result<(), FormError> + 'static,
) {
    let Some(directory) = editor.get_tab(map_id).map(|tab| tab.map().directory.join(RULE_MAP_DIRECTORY)) else {
        return;
    };
    let rules = editor.store.get_rules(map_id).map_err(|error| format!("The map's rules cannot be extended. {error}"));
    let Some(rules) = editor.notifications.report(rules) else { return };
    let auto_layers = rules.rule_maps.iter().filter(|rule_map| rule_map.is_auto_layer());
    let requests = Vec::from_iter(auto_layers.map(|rule_map| (DocumentKind::Map, rule_map.path.clone())));
    let load = move |assets: &AssetCache| {
        let mut loaded_files = load_files(assets, requests);
        let rule_maps = loaded_files.iter().filter_map(|file| file.content.as_ref().ok()?.as_map());
        let references = Vec::from_iter(rule_maps.flat_map(|rule_map| list_references(rule_map)));
        loaded_files.extend(load_files(assets, references));
        loaded_files.retain(|file| file.content.is_ok());
        // This caches the assets of a new rule map, so that the transaction can apply it on the window's thread.
        let empty_rule_map = Arc::new(AutoLayer::new(DEFAULT_NAME, IVec2::ONE, &directory, assets).to_rule_map());
        assets.preload(&empty_rule_map);
        _ = RuleMap::compile(&directory.join(DEFAULT_NAME), empty_rule_map, assets);
        Ok((loaded_files, files::list(&directory), directory))
    };
    load_in_background(editor, load, move |editor, (loaded_files, existing_paths, directory)| {
        if !editor.store.is_open(map_id) {
            return;
        }
        end_gesture(editor);
        editor.store.insert_files(loaded_files);
        let step = EditStep { origin: map_id, kind };
        if let Err(error) = edit(&mut RuleTransaction { editor, step, directory, existing_paths }) {
            roll_back(editor);
            editor.notifications.show_error(error);
        }
    });
}

impl RuleTransaction<'_> {
    pub fn tab(&self) -> TabRef<'_> {
        self.editor.get_tab(self.step.origin).expect("the tab of a transaction is open")
    }

    /// Returns a path in the rules directory whose stem, derived from `name`, no file or unsaved document has.
    pub fn find_free_path(&self, name: &str, extension: &str) -> PathBuf {
        let documents = self.editor.store.documents().filter(|document| document.is_modified());
        let document_paths =
            documents.map(Document::path).filter(|path| files::parent_directory(path) == self.directory);
        let used_paths = self.existing_paths.iter().map(PathBuf::as_path).chain(document_paths);
        let used_stems = Vec::from_iter(used_paths.map(|path| files::stem(path).to_lowercase()));
        let file_name = format!("{}.{extension}", files::safe_name(name).to_lowercase().replace(' ', "-"));
        files::free_name(&self.directory.join(file_name), |path| !used_stems.contains(&files::stem(path).into()))
    }

    /// Creates the document for `tileset` at `path`, adds it to `auto_layer`, and returns its first GID there.
    pub fn add_tileset(&mut self, auto_layer: &mut AutoLayer, path: PathBuf, tileset: Tileset) -> u32 {
        let tileset = Arc::new(tileset);
        let reference = files::reference(&auto_layer.base.directory, &path);
        self.editor.store.create_document(self.step, path, DocumentContent::Tileset(tileset.clone()));
        auto_layer.base.add_tileset(&reference, tileset)
    }

    /// Returns the auto-layer that reads the layer `name`, with the id of its rule map. If there is none, one is created
    /// with a cell type for each of `behaviors`, or without cell types if that is empty.
    pub fn ensure_auto_layer(
        &mut self,
        name: &str,
        behaviors: &[CellBehavior],
    ) -> Result<(DocumentId, AutoLayer), FormError> {
        if let Some(document) = find_rule_document(self.tab(), name) {
            let auto_layer =
                document.current().content.as_map().and_then(|rule_map| AutoLayer::from_rule_map(rule_map));
            let format_error = || format!("{} was edited as a map, so Playtile does not rewrite it.", document.title());
            return Ok((document.id(), auto_layer.ok_or_else(format_error)?));
        }
        let level = self.tab().store.get_map(self.step.origin).clone();
        let mut auto_layer = AutoLayer::new(name, level.tile_size, &self.directory, self.tab().assets());
        let output_name = &auto_layer.output_layers[0].name;
        if find_tile_layer(&level, output_name).is_some() {
            return Err(
                format!("The rules would replace the tiles of the layer “{output_name}”. Rename it first.").into()
            );
        }
        if !behaviors.is_empty() {
            let path = self.find_free_path(&format!("{name} cells"), "tsx");
            let cell_types = Vec::from_iter(behaviors.iter().map(|behavior| (CellType::from(*behavior), None)));
            let tileset = create_cell_tileset(&path, &level, &cell_types)?;
            self.add_tileset(&mut auto_layer, path, tileset);
        }
        let content = DocumentContent::Map(Arc::new(auto_layer.to_rule_map()));
        let path = self.find_free_path(name, "tmx");
        Ok((self.editor.store.create_document(self.step, path, content), auto_layer))
    }

    /// Stores `auto_layer` in the document `rule_map_id`, gives the map its layers, and readies the brush to paint cells.
    pub fn store_auto_layer(&mut self, rule_map_id: DocumentId, auto_layer: &AutoLayer) {
        let input_key = add_layers(self.editor, self.step, auto_layer);
        write_rules(self.editor, self.step, rule_map_id, auto_layer);
        if let Some(mut tab) = self.editor.get_tab_mut(self.step.origin) {
            tab.view.layer = input_key;
            tab.view.selection.clear_cells();
            update_cell_stamp(&mut tab);
        }
    }

    /// Commits the transaction, and chooses the brush.
    pub fn finish(&mut self) {
        end_gesture(self.editor);
        if let Some(key) = self.tab().view.layer.filter(|_| self.editor.tabs.active_id() == Some(self.step.origin)) {
            choose_layer(self.editor, key);
            choose_tool(self.editor, ToolId::Stamp);
            select_palette(self.editor, PaletteTab::Tiles);
        }
    }
}

/// Returns the name of an auto-layer that other levels have and this one lacks, or else an unused name.
fn suggest_name(tab: TabRef) -> String {
    let has_layer = |name: &str| tab.map().all_layers().any(|layer| layer.name == name);
    let rules = tab.store.get_rules(tab.id()).ok();
    let auto_layers = rules.iter().flat_map(|rules| &rules.rule_maps).filter(|rule_map| rule_map.is_auto_layer());
    let shared_name = auto_layers.flat_map(|rule_map| rule_map.input_layers()).find(|name| !has_layer(name));
    shared_name.map_or_else(|| make_unique_name(DEFAULT_NAME, has_layer), |name| name.to_string())
}

/// Returns the name in `form`, unless it is empty or a layer of the map `map_id` has it.
pub(super) fn get_new_layer_name(editor: &Editor, map_id: DocumentId, form: &FormDialog) -> Result<String, FormError> {
    let name = form.get_text(FieldId::Name);
    if name.is_empty() {
        return Err("Enter a name.".into());
    }
    if editor.get_tab(map_id).is_some_and(|tab| find_tile_layer(tab.map(), &name).is_some()) {
        return Err(format!("The map has a layer named “{name}” already.").into());
    }
    Ok(name)
}

/// Asks for a name, and adds an auto-layer to the map `map_id`.
pub fn ask_new_auto_layer(editor: &mut Editor, map_id: DocumentId) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    let help = "Rules find their layer by name. Levels with the same auto-layer name share its rules.";
    let fields = vec![FormField::new_text(FieldId::Name, &suggest_name(tab)).with_help(help)];
    let form = FormDialog::new("New Auto-Layer", "Create", fields, move |editor, form| {
        let name = get_new_layer_name(editor, map_id, form)?;
        run_rule_transaction(editor, map_id, EditKind::AddAutoLayer, move |transaction| {
            let (rule_map_id, auto_layer) = transaction.ensure_auto_layer(&name, &DEFAULT_BEHAVIORS)?;
            transaction.store_auto_layer(rule_map_id, &auto_layer);
            transaction.finish();
            Ok(())
        });
        Ok(())
    });
    form.open(editor);
}
