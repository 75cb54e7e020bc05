//! Exporting the game as a web page, without a form.

use super::export::{ExportRequest, confirm_export};
use crate::editor::Editor;
use crate::editor::control::navigation::get_default_directory;
use crate::editor::io::refresh::refresh_files;
use crate::editor::tab::TabRef;
use crate::project::ExportTarget;

const FORMAT_NAME: &str = "web";
/// The default target, relative to the project's directory.
const DEFAULT_DIRECTORY: &str = "web-export";

/// Returns the latest web export that the project remembers, or else one of the whole game.
fn choose_export(editor: &Editor, tab: TabRef) -> ExportTarget {
    let (project, document) = (tab.project(), tab.document());
    let is_applicable = |export: &&ExportTarget| {
        export.format == FORMAT_NAME && export.map.as_ref().is_none_or(|path| path == document.path())
    };
    if let Some(export) = project.rules.exports.iter().rfind(is_applicable) {
        return export.clone();
    }
    let directory = if document.has_file() { project.file.directory().into() } else { get_default_directory(editor) };
    // Without a start map, the game is the active map with all that can be reached from it.
    let map = project.file.get_start_path().is_none().then(|| document.path().into());
    ExportTarget { format: FORMAT_NAME.into(), target: directory.join(DEFAULT_DIRECTORY), map }
}

/// Exports the game of the active tab as `index.html`. The export that Ctrl+E repeats stays the same.
pub fn export_for_web(editor: &mut Editor) {
    let Some(map_id) = editor.tabs.active_id() else { return };
    refresh_files(editor, move |editor| {
        let Some(export) = editor.get_tab(map_id).map(|tab| choose_export(editor, tab)) else { return };
        confirm_export(editor, ExportRequest { is_remembered: false, ..ExportRequest::new(map_id, export) });
    });
}
