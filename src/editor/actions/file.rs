//! The File menu.

use super::view::create_panel_toggle;
use super::{Action, Menu};
use crate::editor::dialogs::path::OPENABLE_EXTENSIONS;
use crate::editor::ids::ActionId;
use crate::editor::io::close::{close_tab, quit};
use crate::editor::io::refresh::reload_document;
use crate::editor::io::save::{ask_save_as, save_all_tabs, save_tab};
use crate::editor::panel_id::PanelId;
use crate::editor::panels::WindowKind;
use crate::editor::workflows::comparison::{ask_compare_with_file, compare_with_last_commit};
use crate::editor::workflows::export::{ask_export, repeat_export};
use crate::editor::workflows::new_map::ask_new_map;
use crate::editor::workflows::new_project::ask_new_project;
use crate::editor::workflows::open_file::open_file;
use crate::editor::workflows::shared::ask_open_path;
use crate::editor::workflows::web_export::export_for_web;
use crate::project::starter::STARTERS;

pub(super) fn create_menu() -> Menu {
    let groups = vec![
        vec![
            Action::new_global(ActionId::NewMap, "New Map…", |editor| ask_new_map(editor, None))
                .with_keys("Ctrl+N")
                .with_icon("file-plus"),
            Action::new_global(ActionId::NewProject, "New Project…", |editor| {
                ask_new_project(editor, STARTERS[0].name)
            })
            .with_icon("folder-plus"),
            Action::new_global(ActionId::Open, "Open…", |editor| {
                ask_open_path(editor, "Open", OPENABLE_EXTENSIONS, |editor, path| open_file(editor, &path))
            })
            .with_keys("Ctrl+O")
            .with_icon("folder-open"),
            Action::new_global(ActionId::GoToFile, "Go to File…", |editor| {
                editor.panels.toggle_window(WindowKind::FileFinder)
            })
            .with_keys("Ctrl+P")
            .with_icon("search"),
            Action::new_global(ActionId::StartPage, "Start Page", |editor| {
                editor.panels.toggle_window(WindowKind::StartPage)
            })
            .with_icon("house"),
        ],
        vec![
            Action::new_with_id(ActionId::Save, "Save", |editor, map_id| save_tab(editor, map_id, |_| {}))
                .with_keys("Ctrl+S")
                .with_icon("save"),
            Action::new_with_id(ActionId::SaveAs, "Save As…", |editor, map_id| ask_save_as(editor, map_id, |_| {}))
                .with_keys("Ctrl+Shift+S"),
            Action::new(ActionId::SaveAll, "Save All", save_all_tabs),
            super::project_wide::create_map_rename(),
            Action::new_with_id(ActionId::Reload, "Reload", |editor, map_id| reload_document(editor, map_id, map_id))
                .with_keys("Ctrl+R")
                .enabled_if_tab(|tab| !tab.document().is_untitled()),
        ],
        vec![
            Action::new_with_id(ActionId::CompareWithCommit, "Compare with Last Commit", compare_with_last_commit)
                .with_icon("git-commit-horizontal")
                .enabled_if_tab(|tab| tab.document().has_file()),
            Action::new_with_id(ActionId::CompareWithFile, "Compare with File…", ask_compare_with_file)
                .with_icon("file-diff"),
            create_panel_toggle(ActionId::Changes, "Changes", PanelId::Changes).with_icon("git-compare"),
        ],
        vec![
            Action::new(ActionId::Export, "Export", repeat_export).with_keys("Ctrl+E").with_icon("package"),
            Action::new(ActionId::ExportAs, "Export As…", ask_export).with_keys("Ctrl+Shift+E"),
            Action::new(ActionId::ExportForWeb, "Export for the Web", export_for_web).with_icon("send"),
        ],
        vec![
            Action::new_with_id(ActionId::Close, "Close", close_tab).with_keys("Ctrl+W"),
            Action::new_global(ActionId::Quit, "Quit", quit).with_keys("Ctrl+Q"),
        ],
    ];
    Menu { name: "File", groups }
}
