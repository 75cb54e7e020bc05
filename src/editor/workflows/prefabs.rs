//! Making a prefab, choosing one for placing, and the commands on its instances.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::library::choose_brush;
use super::shared::load_document;
use super::stamps::{create_layer_field, write_to_library};
use crate::editor::Editor;
use crate::editor::commands::layer_selection::has_several_layers;
use crate::editor::commands::objects::edit_selection;
use crate::editor::commands::regions::get_selected_region;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormError, FormField};
use crate::editor::document::{DocumentId, DocumentKind, EditKind};
use crate::editor::edit::prefab::{MergeMode, check_prefab_size, convert_to_instance, update_instance};
use crate::editor::edit::prefab_marker::{get_membership, get_prefab_path, is_marker, unlink_instances};
use crate::editor::edit::region::brush::{BrushSource, RegionBrush};
use crate::editor::edit::region::{capture_region, convert_to_region, is_region_empty, make_standalone};
use crate::editor::edit::stamp::Stamp;
use crate::editor::io::library::{EntryKind, write_prefab};
use crate::editor::io::open::{open_map, show_opened_map};
use crate::editor::tab::{TabMut, TabRef};
use crate::map::{ElementKey, Map, Object};
use crate::project::{Error, PREFAB_CLASS, files};

/// The number of selected objects that are searched for a marker or member in each frame.
const MAX_SEARCHED_OBJECTS: usize = 100;

/// Passes the map at `path`, with any unsaved edits, to `on_loaded`.
pub(super) fn load_prefab(editor: &mut Editor, path: PathBuf, on_loaded: impl FnOnce(&mut Editor, Arc<Map>) + 'static) {
    load_document(editor, DocumentKind::Map, path.clone(), move |editor, id, _| {
        let prefab = editor.store.get_map(id).clone();
        let size = convert_to_region(&prefab).size;
        if editor.notifications.report(check_prefab_size(size).map_err(|cause| Error::new(&path, cause))).is_some() {
            on_loaded(editor, prefab);
        }
    });
}

/// Makes the stamp tool place instances of the prefab at `path`.
pub fn choose_prefab(editor: &mut Editor, path: PathBuf) {
    load_prefab(editor, path.clone(), |editor, prefab| choose_brush(editor, RegionBrush::from_prefab(path, prefab)));
}

/// Keeps a prefab that is the active tab's stamp equal to its document.
pub(in crate::editor) fn update_prefab_brush(editor: &mut Editor) {
    let brush = editor.active_tab().and_then(|tab| tab.view.tool_options.stamp.brush.clone());
    let Some(RegionBrush { source: BrushSource::Prefab(path, old_prefab), symmetry, .. }) = brush else { return };
    let Some(id) = editor.store.request_document(DocumentKind::Map, &path) else { return };
    let is_readable = editor.store.get_document(id).is_some_and(|document| !document.is_placeholder());
    let prefab = editor.store.get_map(id).clone();
    if let Some(tab) = editor.active_tab_mut().filter(|_| is_readable && !Arc::ptr_eq(&prefab, &old_prefab)) {
        tab.view.tool_options.stamp = Stamp::from_brush(RegionBrush::from_prefab(path, prefab).with_symmetry(symmetry));
    }
}

/// Writes the selection of the tab `map_id` to the library as the prefab `name`, and makes it the first instance.
fn make_prefab(editor: &mut Editor, map_id: DocumentId, name: String, uses_all_layers: bool) -> Result<(), FormError> {
    let Some(tab) = editor.get_tab(map_id) else { return Ok(()) };
    let Some(selection) = get_selected_region(tab, uses_all_layers) else { return Ok(()) };
    check_prefab_size(selection.bounds().size())?;
    let mut region = capture_region(tab.map(), &selection);
    if is_region_empty(&region) {
        return Err("The selection has no tiles or objects on these layers.".into());
    }
    let object_keys = make_standalone(&mut region);
    region.class = PREFAB_CLASS.into();
    let get_revision = move |editor: &Editor| editor.get_tab(map_id).map(|tab| tab.document().current().revision);
    let revision = get_revision(editor);
    let convert_selection = move |editor: &mut Editor, path: PathBuf, prefab: Arc<Map>| {
        // The selection is valid only for the version of the map that it was made in.
        let is_unchanged = get_revision(editor) == revision;
        if let Some(mut tab) = editor.get_tab_mut(map_id).filter(|_| is_unchanged) {
            let convert = |map: &mut Map| convert_to_instance(map, &path, &prefab, &selection, &object_keys);
            let result = tab.edit_map(EditKind::MakePrefab, convert);
            tab.notifications.report(result);
        }
        commit_transaction(editor);
        choose_brush(editor, RegionBrush::from_prefab(path, prefab));
    };
    write_to_library(
        editor,
        move |assets, library| {
            let path = library.choose_path(EntryKind::Prefab, &name);
            write_prefab(assets, &path, &region).map(|()| path)
        },
        move |editor, library, path| {
            let reference = files::reference(&library.root, &path);
            editor.notifications.show_info(format!("Saved {reference}. Click to place more instances."));
            load_prefab(editor, path.clone(), move |editor, prefab| convert_selection(editor, path, prefab));
        },
    );
    Ok(())
}

/// Asks for a name, and makes a prefab of the selected cells or objects.
pub fn ask_make_prefab(editor: &mut Editor, map_id: DocumentId) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    let fields = vec![FormField::new_text(FieldId::Name, "prefab"), create_layer_field(tab, !has_several_layers(tab))];
    let form = FormDialog::new("Make Prefab", "Make", fields, move |editor, form| {
        make_prefab(editor, map_id, form.get_text(FieldId::Name), form.get(FieldId::AllLayers))
    });
    form.open(editor);
}

/// Returns whether a marker or a member of an instance is selected.
pub fn has_selected_instance(tab: TabRef) -> bool {
    let mut objects = tab.selected_objects().take(MAX_SEARCHED_OBJECTS);
    objects.any(|located| is_marker(located.object) || get_membership(located.object).is_some())
}

/// Returns the markers that are selected, or whose members are.
fn list_selected_markers(tab: TabRef<'_>) -> Vec<&Object> {
    let get_marker_id =
        |object: &Object| if is_marker(object) { Some(object.id) } else { Some(get_membership(object)?.0) };
    let marker_ids: FxHashSet<_> = tab.selected_objects().filter_map(|located| get_marker_id(located.object)).collect();
    tab.map().objects().filter(|object| marker_ids.contains(&object.id) && is_marker(object)).map(|it| &**it).collect()
}

/// Returns the prefab of the first selected instance, or else the tab's own file if that is a prefab.
pub fn find_relevant_prefab(tab: TabRef) -> Option<PathBuf> {
    let selected_path = list_selected_markers(tab).first().and_then(|marker| get_prefab_path(tab.map(), marker));
    selected_path.or_else(|| tab.map().is_prefab().then(|| tab.document().path().into()))
}

/// Opens the prefab at `path` in a tab.
pub fn open_prefab(editor: &mut Editor, path: &Path) {
    open_map(editor, path, show_opened_map);
}

/// Discards the designer's changes to the selected instances of the prefab of the first one.
pub fn reset_selected_instances(editor: &mut Editor, map_id: DocumentId) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    let Some(path) = find_relevant_prefab(tab) else { return };
    let markers = list_selected_markers(tab).into_iter();
    let is_of_prefab = |marker: &&Object| get_prefab_path(tab.map(), marker).as_ref() == Some(&path);
    let keys: Vec<ElementKey> = markers.filter(is_of_prefab).map(|marker| *marker.key).collect();
    load_prefab(editor, path, move |editor, prefab| {
        let Some(mut tab) = editor.get_tab_mut(map_id) else { return };
        let region = convert_to_region(&prefab);
        for key in keys {
            let reset = |map: &mut Map| update_instance(map, key, &region, MergeMode::DiscardOverrides);
            let result = tab.edit_map(EditKind::ResetInstance, reset);
            tab.notifications.report(result);
        }
    });
}

/// Makes the selected instances plain tiles and objects.
pub fn detach_selected_instances(tab: &mut TabMut) {
    let keys: Vec<ElementKey> = list_selected_markers(tab.as_ref()).into_iter().map(|marker| *marker.key).collect();
    edit_selection(tab, EditKind::DetachInstance, |map, _| unlink_instances(map, |marker| keys.contains(&marker.key)));
}
