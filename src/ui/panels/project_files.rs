//! The list of the project's maps.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use egui::{Button, Rect, Response, ScrollArea, Ui, vec2};

use crate::editor::Editor;
use crate::editor::ids::ActionId;
use crate::editor::workflows::open_file::open_file;
use crate::editor::workflows::project_wide::file_rename::ask_rename_file;
use crate::project::{files, find_maps};
use crate::ui::listing_cache::ListingCache;
use crate::ui::render::thumbnails::Thumbnails;
use crate::ui::widgets::actions::show_action_icon;
use crate::ui::widgets::rows::show_heading;

pub const MAP_ROW_HEIGHT: f32 = 44.0;

/// The listings of the maps below each project directory.
#[derive(Default)]
pub struct ProjectMaps(ListingCache<PathBuf>);

impl ProjectMaps {
    /// Returns the project directory of the active tab, and its maps once they have been listed.
    pub fn get_listing(&mut self, editor: &mut Editor) -> (PathBuf, Option<Rc<[PathBuf]>>) {
        let Some(tab) = editor.active_tab() else { return (PathBuf::new(), Some(Rc::default())) };
        let root = tab.store.get_project_file(tab.id()).directory().to_owned();
        let maps = self.0.get_entries(editor, &root, |root| find_maps(root).unwrap_or_default());
        (root, maps)
    }
}

/// Shows a row with the thumbnail and `name` of the map at `path`.
pub fn show_map_row(
    ui: &mut Ui,
    editor: &Editor,
    thumbnails: &mut Thumbnails,
    path: &Path,
    name: &str,
    selected: bool,
) -> Response {
    let button = Button::selectable(
        selected,
        (egui::Atom::custom(egui::IdSalt::new("picture"), vec2(58.0, 36.0)), name, egui::Atom::grow()),
    );
    let response = ui.add(button.truncate().min_size(vec2(ui.available_width(), MAP_ROW_HEIGHT)));
    if ui.is_rect_visible(response.rect) {
        thumbnails.paint(ui, editor, path, Rect::from_min_size(response.rect.min + vec2(4.0, 4.0), vec2(58.0, 36.0)));
    }
    response.on_hover_text(files::display_path(path))
}

/// Gives `response` the context menu of the map, tileset or template at `path`.
pub fn show_file_menu(response: &Response, editor: &mut Editor, path: &Path) {
    response.context_menu(|ui| {
        if let Some(map_id) = editor.active_tab().map(|tab| tab.id())
            && ui.button("Rename File…").clicked()
        {
            ask_rename_file(editor, map_id, path.into());
        }
    });
}

pub fn show_project_files(
    ui: &mut Ui,
    editor: &mut Editor,
    project_maps: &mut ProjectMaps,
    thumbnails: &mut Thumbnails,
) {
    let (root, maps) = project_maps.get_listing(editor);
    let maps = maps.unwrap_or_default();
    show_heading(ui, &files::name(&root), |ui| {
        for id in [ActionId::Open, ActionId::NewMap] {
            show_action_icon(ui, editor, id);
        }
    });
    ui.spacing_mut().item_spacing.y = 1.0;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, MAP_ROW_HEIGHT, maps.len(), |ui, range| {
        for path in &maps[range] {
            let is_active = editor.active_tab().is_some_and(|tab| tab.document().path() == path);
            let response = show_map_row(ui, editor, thumbnails, path, &files::reference(&root, path), is_active);
            if response.clicked() {
                open_file(editor, path);
            }
            show_file_menu(&response, editor, path);
        }
    });
}
