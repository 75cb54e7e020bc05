//! Editing the classes and enums of the `.tiled-project` that the active map belongs to.

use std::sync::Arc;

use super::shared::{ask_open_path, load_in_background};
use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::document::{Document, DocumentContent, DocumentId, DocumentKind, EditKind};
use crate::editor::edit::custom_types::{TypeEdit, apply_type_edit};
use crate::editor::io::load::load_single_file;
use crate::editor::panels::WindowKind;
use crate::editor::tab::TabRef;
use crate::format::read_object_types;
use crate::format_count;
use crate::project::{AssetCache, files, find_tiled_project, rebase_file_members};

/// Returns the `.tiled-project` that the editor of types shows for `tab`, once it is loaded.
pub fn get_types_document(tab: TabRef<'_>) -> Option<&Document> {
    tab.store.get_document(tab.view.tiled_project_id?)
}

/// Loads the nearest `.tiled-project` of a map and opens its editor. Without one, the first save of a type creates it.
pub fn open_type_editor(editor: &mut Editor, map_id: DocumentId) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    if !tab.document().has_file() {
        editor.notifications.show_error("Save the map first. Classes are stored in a .tiled-project file beside it.");
        return;
    }
    let map_directory = tab.map().directory.0.clone();
    let project_directory = tab.project().file.directory().to_owned();
    let load_file = move |assets: &AssetCache| {
        let create_path = || project_directory.join(format!("{}.tiled-project", files::name(&project_directory)));
        let path = find_tiled_project(&map_directory, assets)?.unwrap_or_else(create_path);
        let file = load_single_file(assets, DocumentKind::TiledProject, &path);
        file.content.clone().map(|_| file)
    };
    load_in_background(editor, load_file, move |editor, file| {
        let id = editor.store.insert_files([file])[0];
        editor.store.add_dependency(map_id, id);
        if let Some(view) = editor.tabs.get_view_mut(map_id) {
            view.tiled_project_id = Some(id);
            editor.panels.open_window(WindowKind::TypeEditor);
        }
    });
}

/// Applies `edit` to the types of the active tab, as part of the pending transaction. Returns whether it was valid.
pub fn edit_types(editor: &mut Editor, edit: TypeEdit) -> bool {
    let Some(document) = editor.active_tab().and_then(get_types_document) else { return false };
    let Some(project) = document.current().content.as_tiled_project() else { return false };
    let id = document.id();
    let result = apply_type_edit(project, edit).map_err(|error| format!("Not changed: {error}."));
    let Some((project, mut tab)) = editor.notifications.report(result).zip(editor.active_tab_mut()) else {
        return false;
    };
    tab.edit_store(EditKind::EditTypes, |store, step| {
        store.edit_content(step, id, |content| *content = DocumentContent::TiledProject(Arc::new(project)));
    });
    true
}

/// Asks for an object types file of an older Tiled, and adds its types as classes.
pub fn ask_import_object_types(editor: &mut Editor) {
    let Some(document) = editor.active_tab().and_then(get_types_document) else { return };
    let directory = files::parent_directory(document.path()).to_owned();
    ask_open_path(editor, "Import Object Types", &["xml", "json"], move |editor, path| {
        let read_classes = move |_: &AssetCache| {
            let mut classes = files::parse(&path, read_object_types)?;
            for (_, class) in &mut classes {
                rebase_file_members(class, files::parent_directory(&path), &directory);
            }
            Ok(classes)
        };
        load_in_background(editor, read_classes, |editor, classes| {
            let message = format!("Imported {}.", format_count(classes.len(), "object type"));
            commit_transaction(editor);
            if edit_types(editor, TypeEdit::Import(classes)) {
                editor.notifications.show_info(message);
            }
        });
    });
}
