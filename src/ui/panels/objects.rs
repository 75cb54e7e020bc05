//! The searchable tree of a map's groups, object layers and objects.

use egui::{Align2, Atom, Button, FontId, IdSalt, Rect, Response, RichText, ScrollArea, Ui, Vec2, vec2};
use rustc_hash::FxHashSet;

use super::object_tree::{ObjectTree, Row, RowContent};
use crate::editor::Editor;
use crate::editor::commands::framing::reveal_object;
use crate::editor::commands::objects::toggle_object_visibility;
use crate::editor::control::docking::show_panel;
use crate::editor::control::gestures::choose_tool;
use crate::editor::document::DocumentId;
use crate::editor::edit::objects::{LocatedObject, ObjectHandle, locate_object};
use crate::editor::ids::ToolId;
use crate::editor::panel_id::PanelId;
use crate::editor::tab::{TabMut, TabRef};
use crate::editor::view::selection::SelectionMode;
use crate::format_count;
use crate::map::{ElementKey, Shape};
use crate::ui::render::meshes::paint_tile;
use crate::ui::render::textures::Textures;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::buttons::{format_icon_label, get_icon_glyph, show_icon_button};
use crate::ui::widgets::cards::paint_kind;
use crate::ui::widgets::rows::{reserve_icon_space, show_heading, show_list_row};
use crate::ui::widgets::text::show_search_field;

const INDENT_WIDTH: f32 = 12.0;
/// Deeper rows are not indented further.
const MAX_INDENT_DEPTH: usize = 6;
const ROW_SPACING: f32 = 1.0;

/// The input to the panel in one frame.
enum Command {
    ToggleLayer(ElementKey),
    ToggleAllLayers,
    SelectAll,
    /// A click on the row at `row_index` of the tree.
    ClickObject {
        row_index: usize,
        handle: ObjectHandle,
        is_double_click: bool,
    },
    ToggleVisibility(ObjectHandle),
}

#[derive(Default)]
pub struct ObjectPanel {
    search: String,
    collapsed_layers: FxHashSet<ElementKey>,
    tree: ObjectTree,
    /// The map, its version and the search text for which `tree` was built.
    cache_key: Option<(DocumentId, u64, String)>,
    /// The last selected object in the previous frame. The list scrolls when that changes elsewhere.
    revealed_object: Option<ElementKey>,
    /// The object at which a Shift+click starts its range.
    anchor_object: Option<ElementKey>,
}

fn get_last_selected(tab: TabRef) -> Option<ElementKey> {
    tab.view.selection.objects.last().map(|handle| handle.object)
}

impl ObjectPanel {
    fn refresh_tree(&mut self, tab: TabRef) {
        let cache_key = Some((tab.id(), tab.version(), self.search.clone()));
        if self.cache_key == cache_key || tab.store.has_pending_transaction() {
            return;
        }
        if self.cache_key.as_ref().is_some_and(|(.., search)| *search != self.search) {
            self.collapsed_layers.clear();
        }
        self.tree = ObjectTree::new(tab.map(), &self.search);
        self.tree.update_visible_rows(&self.collapsed_layers);
        self.cache_key = cache_key;
    }

    /// Expands the layers of a newly selected object, and returns its index among the visible rows.
    fn reveal_selection(&mut self, tab: TabRef) -> Option<usize> {
        let key = get_last_selected(tab);
        if tab.store.has_pending_transaction() || std::mem::replace(&mut self.revealed_object, key) == key {
            return None;
        }
        self.anchor_object = key;
        let row_index = self.tree.find_object(key?)?;
        for layer_key in self.tree.list_ancestors(row_index) {
            self.collapsed_layers.remove(&layer_key);
        }
        self.tree.update_visible_rows(&self.collapsed_layers);
        self.tree.visible_indices.binary_search(&row_index).ok()
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
        show_search_field(ui, &mut self.search, "Search names, classes, ids");
        let Some(tab) = editor.active_tab() else { return };
        self.refresh_tree(tab);
        let revealed_index = self.reveal_selection(tab);
        let mut command = None;
        show_heading(ui, &format_count(self.tree.match_count, "object"), |ui| {
            if show_icon_button(ui, "check-check", "Select all of these").clicked() {
                command = Some(Command::SelectAll);
            }
            if show_icon_button(ui, "chevrons-down-up", "Collapse or expand all").clicked() {
                command = Some(Command::ToggleAllLayers);
            }
        });
        ui.spacing_mut().item_spacing.y = ROW_SPACING;
        let area = ScrollArea::vertical().id_salt(tab.id()).auto_shrink(false);
        area.show_rows(ui, ROW_HEIGHT, self.tree.visible_indices.len(), |ui, range| {
            if let Some(index) = revealed_index {
                let top = ui.cursor().top() + (index as f32 - range.start as f32) * (ROW_HEIGHT + ROW_SPACING);
                let rect = Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + ROW_HEIGHT);
                ui.scroll_to_rect_animation(rect, None, egui::style::ScrollAnimation::none());
            }
            let row_indices = &self.tree.visible_indices[range];
            // One pass over the selection, which may be far longer than the visible rows.
            let mut unselected_keys: FxHashSet<_> =
                row_indices.iter().filter_map(|&index| Some(self.tree.rows[index].get_handle()?.object)).collect();
            for handle in &tab.view.selection.objects {
                unselected_keys.remove(&handle.object);
            }
            for &row_index in row_indices {
                let Row { content, depth } = self.tree.rows[row_index];
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    ui.add_space(depth.min(MAX_INDENT_DEPTH) as f32 * INDENT_WIDTH);
                    let row_command = match content {
                        RowContent::Layer { key, match_count } => self.show_layer_row(ui, tab, key, match_count),
                        RowContent::Object(handle) => {
                            let is_selected = !unselected_keys.contains(&handle.object);
                            show_object_row(ui, tab, textures, row_index, handle, is_selected)
                        }
                    };
                    command = row_command.or(command.take());
                });
            }
        });
        if let Some(command) = command {
            self.run_command(editor, command, ui.input(|input| input.modifiers));
        }
    }

    fn show_layer_row(&self, ui: &mut Ui, tab: TabRef, key: ElementKey, match_count: usize) -> Option<Command> {
        let layer = tab.map().layer(key)?;
        let chevron = if self.collapsed_layers.contains(&key) { "chevron-right" } else { "chevron-down" };
        let label = format!("{} ({match_count})", layer.name);
        let icon_label = format_icon_label(if layer.is_object_layer() { "" } else { "folder" }, &label);
        let text = RichText::new(format_icon_label(chevron, &icon_label));
        let response = show_list_row(ui, false, if layer.visible { text.strong() } else { text.weak() });
        response.accessible_name(label).clicked().then_some(Command::ToggleLayer(key))
    }

    fn run_command(&mut self, editor: &mut Editor, command: Command, modifiers: egui::Modifiers) {
        let Some(mut tab) = editor.active_tab_mut() else { return };
        let shows_inspector = match command {
            Command::ToggleLayer(key) => {
                if !self.collapsed_layers.remove(&key) {
                    self.collapsed_layers.insert(key);
                }
                return self.tree.update_visible_rows(&self.collapsed_layers);
            }
            Command::ToggleAllLayers => {
                let is_expanded = self.tree.visible_indices.len() == self.tree.rows.len();
                self.collapsed_layers = self.tree.iter_layer_keys().filter(|_| is_expanded).collect();
                return self.tree.update_visible_rows(&self.collapsed_layers);
            }
            Command::ToggleVisibility(handle) => return toggle_object_visibility(&mut tab, handle),
            Command::SelectAll => {
                tab.view.selection.set_objects(self.tree.rows.iter().filter_map(Row::get_handle).collect());
                true
            }
            Command::ClickObject { row_index, handle, is_double_click } => {
                self.select_row(&mut tab, row_index, handle, modifiers);
                is_double_click && modifiers.is_none()
            }
        };
        self.revealed_object = get_last_selected(tab.as_ref());
        if shows_inspector {
            show_panel(editor, PanelId::Inspector);
        }
        choose_tool(editor, ToolId::Select);
    }

    /// Selects the object of a row. Shift adds the visible rows from the anchor, and Ctrl toggles the object.
    fn select_row(&mut self, tab: &mut TabMut, row_index: usize, handle: ObjectHandle, modifiers: egui::Modifiers) {
        if modifiers.shift
            && let Some(anchor_index) = self.anchor_object.and_then(|key| self.tree.find_object(key))
        {
            let range = anchor_index.min(row_index)..=anchor_index.max(row_index);
            let indices = self.tree.visible_indices.iter().filter(|index| range.contains(index));
            let handles = indices.filter_map(|&index| self.tree.rows[index].get_handle()).collect();
            return tab.view.selection.select_objects(handles, SelectionMode::Add);
        }
        self.anchor_object = Some(handle.object);
        if modifiers.is_none() {
            reveal_object(tab, handle.object);
        } else if tab.view.selection.contains_object(handle.object) {
            tab.view.selection.select_objects(vec![handle], SelectionMode::Subtract);
        } else {
            tab.view.selection.select_objects(vec![handle], SelectionMode::Add);
        }
    }
}

fn show_object_row(
    ui: &mut Ui,
    tab: TabRef,
    textures: &mut Textures,
    row_index: usize,
    handle: ObjectHandle,
    is_selected: bool,
) -> Option<Command> {
    // The tree is not rebuilt during an edit, so a handle may be stale.
    let located = locate_object(tab.map(), handle).filter(|located| *located.object.key == handle.object)?;
    let object = located.object;
    let title = located.get_title(tab.map(), tab.project());
    let is_hovered =
        ui.rect_contains_pointer(Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), ROW_HEIGHT)));
    let has_toggle = is_hovered || !object.visible;
    let class = if object.name.is_empty() { "" } else { tab.map().class_of(object) };
    let response =
        reserve_icon_space(ui, usize::from(has_toggle), |ui| show_object_button(ui, &title, class, is_selected));
    let image_rect = Rect::from_center_size(response.rect.left_center() + vec2(14.0, 0.0), Vec2::splat(18.0));
    paint_object_image(ui, tab, textures, &located, image_rect);
    let (icon, verb) = if object.visible { ("eye", "Hide") } else { ("eye-off", "Show") };
    if has_toggle && show_icon_button(ui, icon, &format!("{verb} {title}")).clicked() {
        return Some(Command::ToggleVisibility(handle));
    }
    response.clicked().then(|| Command::ClickObject { row_index, handle, is_double_click: response.double_clicked() })
}

/// Shows `title` after the space for an image, and then a dimmed `class`.
fn show_object_button(ui: &mut Ui, title: &str, class: &str, is_selected: bool) -> Response {
    let mut job = egui::text::LayoutJob::default();
    let font = egui::TextStyle::Button.resolve(ui.style());
    job.append(title, 0.0, egui::TextFormat::simple(font.clone(), ui.visuals().text_color()));
    job.append(class, 8.0, egui::TextFormat::simple(font, ui.visuals().weak_text_color()));
    let image_space = Atom::custom(IdSalt::new("picture"), Vec2::splat(16.0));
    let button = Button::selectable(is_selected, (image_space, job, Atom::grow())).truncate();
    ui.add(button.min_size(vec2(ui.available_width(), ROW_HEIGHT))).accessible_name(title)
}

/// Paints the object's tile, or else its kind, or else an icon of its shape.
fn paint_object_image(ui: &Ui, tab: TabRef, textures: &mut Textures, located: &LocatedObject, rect: Rect) {
    if let Some(tile) = tab.map().tile_of(located.object) {
        return paint_tile(ui, textures, &tab.assets().art(tile.tileset), tile.id, rect);
    }
    if let Some(kind_match) = tab.get_kind(located) {
        return paint_kind(ui, textures, tab.project(), kind_match.kind, rect);
    }
    let icon = match located.object.shape {
        Shape::Rectangle => "square",
        Shape::Ellipse => "circle",
        Shape::Capsule => "pill",
        Shape::Point => "map-pin",
        Shape::Polygon(_) => "pentagon",
        Shape::Polyline(_) => "spline",
        Shape::Text(_) => "type",
    };
    let color = ui.visuals().weak_text_color();
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, get_icon_glyph(icon), FontId::proportional(13.0), color);
}
