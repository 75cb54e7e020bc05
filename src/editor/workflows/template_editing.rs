//! Editing a template's document. Its instances in all open maps follow at once.

use std::path::PathBuf;
use std::sync::Arc;

use super::shared::load_document;
use super::templates::choose_template;
use crate::editor::Editor;
use crate::editor::commands::objects::{check_selection_unlocked, edit_selected_objects};
use crate::editor::control::gestures::commit_transaction;
use crate::editor::control::navigation::show_tab;
use crate::editor::document::{Document, DocumentContent, DocumentId, DocumentKind, EditKind};
use crate::editor::edit::templates::{
    create_preview_map, merge_overrides_into_template, reset_overrides, set_template_tile,
};
use crate::editor::io::load::load_dependencies;
use crate::editor::io::open::add_untitled_tab;
use crate::editor::io::refresh::request_refresh;
use crate::editor::io::write::{WriteRequest, write_documents};
use crate::editor::tab::{TabMut, TabRef};
use crate::editor::tasks::{TaskKind, run_exclusively};
use crate::map::Template;
use crate::project::{Error, files};

const EMBEDDED_TILESET: &str = "A template's tile has to be of a tileset with a file of its own.";
/// The cells around the instance in a map that is created only to edit its template in.
const SCRATCH_MAP_MARGIN: i32 = 6;

/// Opens the template at `path` in the template editor. Without a tab, whose history its edits go to, an untitled map
/// with one instance gets one.
pub fn open_template_editor(editor: &mut Editor, path: PathBuf) {
    if editor.tabs.active_id().is_some() {
        load_document(editor, DocumentKind::Template, path, |editor, id, _| editor.library.edited_template = Some(id));
        return;
    }
    let workspace = editor.store.workspace().clone();
    let template_path = path.clone();
    let create_map = move |_: &_| -> Result<_, Error> {
        let map = create_preview_map(&template_path, &workspace.assets.template(&template_path)?, SCRATCH_MAP_MARGIN);
        let map_path = files::free_name(&template_path.with_extension("tmx"), |path| !path.exists());
        Ok((map_path, load_dependencies(&workspace, &map)?, map))
    };
    editor.tasks.spawn(TaskKind::Open(path.clone()), create_map, |editor, result| {
        if let Some((map_path, dependencies, map)) = editor.notifications.report(result) {
            let map_id = add_untitled_tab(editor, map_path, Arc::new(map), dependencies);
            show_tab(editor, map_id);
            open_template_editor(editor, path);
        }
    });
}

/// Returns the file of the template of the first selected object.
pub fn get_selected_template_path(tab: TabRef) -> Option<PathBuf> {
    let instance = tab.selected_objects().next()?.object.instance.as_ref()?;
    Some(files::resolve(&tab.map().directory, &instance.source))
}

/// Applies `edit` to the template `id`, as part of a transaction of `tab`.
pub fn edit_template(tab: &mut TabMut, id: DocumentId, edit: impl FnOnce(&mut Template)) {
    tab.edit_store(EditKind::EditTemplate, |store, step| {
        store.edit_content(step, id, |content| {
            if let DocumentContent::Template(template) = content {
                edit(Arc::make_mut(template));
            }
        });
    });
    let title = tab.as_ref().store.get_document(id).map(Document::title);
    tab.set_pending_subject(title.unwrap_or_default());
}

/// Makes the template `id` show the first tile of the stamp.
pub fn use_picked_tile(tab: &mut TabMut, id: DocumentId) {
    let Some(gid) = tab.view.tool_options.stamp.get_first_gid() else { return };
    let map = tab.map().clone();
    let mut is_set = false;
    edit_template(tab, id, |template| is_set = set_template_tile(template, &map, gid));
    if !is_set {
        tab.notifications.show_info(EMBEDDED_TILESET);
    }
}

/// Moves the overrides of the selected instance into its template.
pub fn apply_overrides_to_template(tab: &mut TabMut) {
    let tab_ref = tab.as_ref();
    let Some((path, located)) = get_selected_template_path(tab_ref).zip(tab_ref.single_selected_object()) else {
        return;
    };
    let document = tab_ref.store.find_document(DocumentKind::Template, &path);
    let Some(id) = document.filter(|document| !document.is_placeholder()).map(Document::id) else { return };
    let Some(merged) = merge_overrides_into_template(tab.map(), located.object) else {
        tab.notifications.show_info(EMBEDDED_TILESET);
        return;
    };
    if check_selection_unlocked(tab) {
        // An instance loses an override when it is linked to a template with the same value. So the template enters the
        // transaction first, which makes undo restore it first, but changes only after the map's snapshot is taken.
        edit_template(tab, id, |_| {});
        edit_selected_objects(tab, EditKind::EditTemplate, reset_overrides);
        edit_template(tab, id, |template| *template = merged);
    }
}

/// Removes the overrides of the selected instances.
pub fn reset_to_template(tab: &mut TabMut) {
    edit_selected_objects(tab, EditKind::ResetToTemplate, reset_overrides);
}

/// Writes the template `id` alone. Saving a map that it was edited in writes it too.
pub fn save_template(editor: &mut Editor, id: DocumentId) {
    run_exclusively(editor, move |editor| {
        commit_transaction(editor);
        let Some(document) = editor.store.get_document(id).filter(|document| document.has_file()) else { return };
        if document.has_conflict() {
            let message =
                format!("Not saved. {} was changed here and elsewhere; choose a version first.", document.title());
            editor.notifications.show_error(message);
            return;
        }
        let requests = vec![WriteRequest::new(document, document.current())];
        let assets = editor.store.workspace().assets.clone();
        editor.tasks.spawn(
            TaskKind::Save,
            move |_| write_documents(requests, &assets),
            |editor, result| {
                request_refresh(editor);
                if let Some(written) =
                    editor.notifications.report(result.map_err(|error| format!("Not saved. {error}")))
                {
                    editor.store.mark_saved(written.documents);
                }
            },
        );
    });
}

/// Opens the template at `path` for editing, and chooses it for placing in the active tab.
pub fn open_template(editor: &mut Editor, path: PathBuf) {
    if let Some(map_id) = editor.tabs.active_id() {
        choose_template(editor, map_id, path.clone());
    }
    open_template_editor(editor, path);
}
