//! Saving an object as a template, and choosing a template for placing.

use std::path::PathBuf;
use std::sync::Arc;

use super::library::keep_library_in_front;
use super::shared::{load_document, write_new_document};
use crate::editor::Editor;
use crate::editor::control::gestures::choose_tool;
use crate::editor::control::navigation::get_default_directory;
use crate::editor::dialogs::path::{PathPurpose, TEMPLATE_EXTENSIONS, ask_path};
use crate::editor::document::{DocumentContent, DocumentId, DocumentKind};
use crate::editor::edit::objects::create_template;
use crate::editor::ids::ToolId;
use crate::editor::view::tool_options::PlacementItem;
use crate::project::files;

/// Asks for a path, writes the selected object there as a template, and chooses that for placing.
pub fn ask_save_template(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let Some(object) = tab.single_selected_object().map(|located| located.object) else { return };
    let Some(template) = create_template(tab.map(), object) else {
        editor.notifications.show_info("A template is made from a plain object, whose tileset has a file of its own.");
        return;
    };
    let map_id = tab.id();
    let directory = tab.map().directory.0.clone();
    let name = [&object.name, &object.class]
        .into_iter()
        .find(|name| !name.is_empty())
        .map_or("object".into(), |name| files::safe_name(name));
    let initial_path = get_default_directory(editor).join(format!("{name}.tx"));
    ask_path(
        editor,
        "Save as Template",
        PathPurpose::Save { own_file: None },
        TEMPLATE_EXTENSIONS,
        &initial_path,
        move |editor, path| {
            let into_content = |template| DocumentContent::Template(Arc::new(template));
            write_new_document(editor, (template, directory), into_content, path.clone(), move |editor| {
                choose_template(editor, map_id, path)
            });
        },
    );
}

/// Chooses the template at `path` for the Place tool of the tab `map_id`.
pub fn choose_template(editor: &mut Editor, map_id: DocumentId, path: PathBuf) {
    load_document(editor, DocumentKind::Template, path.clone(), move |editor, _, _| {
        if let Some(tab) = editor.get_tab_mut(map_id) {
            tab.view.tool_options.placement_item = PlacementItem::Template(path);
            keep_library_in_front(editor, |editor| choose_tool(editor, ToolId::Place));
        }
    });
}
