//! The rule editor: the rules of an auto-layer as patterns beside their results, and any other rule map read-only.

mod list;
mod outputs;
mod pattern;
mod pictures;
mod read_only;
mod sequence;

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Align2, CentralPanel, Context, Frame, Margin, Panel, Popup, PopupCloseBehavior, Ui, vec2};
use rustc_hash::FxHashSet;

use self::read_only::show_read_only_rules;
use crate::auto_layer::{AutoLayer, PatternRule, RuleIndex, Sequence};
use crate::automap::RuleMap;
use crate::editor::Editor;
use crate::editor::commands::auto_layers::find_rule_path;
use crate::editor::document::{Document, DocumentKind};
use crate::editor::ids::ActionId;
use crate::editor::panels::WindowKind;
use crate::editor::tab::TabRef;
use crate::editor::workflows::auto_layers::set_rules;
use crate::editor::workflows::open_file::open_file;
use crate::geometry::IVec2;
use crate::map::{AUTO_TILES_CLASS, ElementKey, Gid, Name, find_tile_layer};
use crate::project::files;
use crate::ui::render::textures::Textures;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::actions::{show_action_button, show_action_icon};
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::fields::{edit_choice, edit_option};
use crate::ui::widgets::map_tiles::TilePainter;
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row};
use crate::ui::widgets::text::replace_backticks;
use crate::ui::windows::show_aligned_window;

/// The state of the rule editor window.
#[derive(Default)]
pub struct RuleEditor {
    /// The rule map that is shown.
    path: PathBuf,
    /// The current layer in the previous frame. The window follows a change of it.
    previous_layer: Option<ElementKey>,
    /// A cell in the rule map of a rule to select and scroll to, once that map is loaded.
    requested_cell: Option<IVec2>,
    /// A cell of the selected rule of a read-only rule map.
    selected_cell: Option<IVec2>,
    /// The rules of the rule map at a revision, or `None` if they are read-only.
    parsed_rules: Option<(u64, Option<AutoLayer>)>,
    selection: RuleSelection,
}

/// What is selected among the rules of an auto-layer.
#[derive(Default)]
struct RuleSelection {
    rule: RuleIndex,
    /// Whether the list has to scroll to `rule`.
    is_scroll_due: bool,
    /// The output that the next picked tile replaces. At or past the end, that tile becomes a new one.
    output_index: usize,
    /// The tile that clicks in the pattern use, where `Some(None)` is any tile. `None` until one is chosen.
    pattern_tile: Option<Option<Gid>>,
    /// The chosen distance from the centre of the pattern grid to its edge. A larger pattern overrides it.
    grid_radius: i32,
    /// The index in the level of the tileset that outputs are picked from.
    tileset_index: Option<usize>,
    collapsed_groups: FxHashSet<Name>,
    renamed_group: Option<usize>,
}

impl RuleSelection {
    fn select_rule(&mut self, index: RuleIndex) {
        self.rule = index;
        self.output_index = 0;
    }
}

/// What the parts of the window show and change in one frame.
struct RuleView<'a> {
    tab: TabRef<'a>,
    textures: &'a mut Textures,
    selection: &'a mut RuleSelection,
    auto_layer: &'a mut AutoLayer,
    is_changed: bool,
}

impl RuleView<'_> {
    fn edit_rules(&mut self) -> &mut AutoLayer {
        self.is_changed = true;
        self.auto_layer
    }

    fn edit_selected_rule(&mut self, edit: impl FnOnce(&mut PatternRule)) {
        let index = self.selection.rule;
        if let Some(rule) = self.edit_rules().get_rule_mut(index) {
            edit(rule);
        }
    }

    fn create_painter(&mut self) -> TilePainter<'_> {
        TilePainter { textures: self.textures, assets: self.tab.assets(), map: &self.auto_layer.base }
    }

    fn show_options(&mut self, ui: &mut Ui) {
        ui.set_width(260.0);
        let layers =
            self.tab.map().all_layers().rev().filter(|layer| layer.grid().is_some() && layer.class != AUTO_TILES_CLASS);
        let names = Vec::from_iter(layers.map(|layer| layer.name.as_str()));
        let help = "The name of the layer that the patterns match, in every level.";
        if let Some(name) =
            show_labelled_row(ui, "Rules read", help, |ui| edit_choice(ui, &self.auto_layer.input_layer, names))
        {
            self.edit_rules().input_layer = name.into();
        }
        if self.auto_layer.sequence.is_some() {
            return;
        }
        let choices = [(true, "As on the border"), (false, "Empty")];
        let edit = |ui: &mut Ui| edit_option(ui, self.auto_layer.extends_border, choices.into_iter());
        if let Some(extends_border) = show_labelled_row(ui, "Outside the map", "What patterns see there.", edit) {
            self.edit_rules().extends_border = extends_border;
        }
    }

    fn show(&mut self, ui: &mut Ui) {
        if find_tile_layer(self.tab.map(), &self.auto_layer.input_layer).is_none() {
            let text = format!("This map has no layer “{}”. New Auto-Layer adds it.", self.auto_layer.input_layer);
            ui.colored_label(ui.visuals().warn_fg_color, text);
        }
        let frame = Frame::new().inner_margin(Margin { right: 8, ..Margin::ZERO });
        Panel::left("rules").frame(frame).resizable(false).exact_size(206.0).show(ui, |ui| self.show_list(ui));
        let frame = Frame::new().inner_margin(Margin { left: 10, ..Margin::ZERO });
        CentralPanel::no_frame().frame(frame).show(ui, |ui| {
            let Some(rule) = self.auto_layer.get_rule(self.selection.rule).cloned() else {
                ui.weak("A rule draws tiles wherever its pattern matches the cells. Rules higher in the list win.");
                return;
            };
            self.show_pattern_tiles(ui);
            ui.horizontal_top(|ui| {
                self.show_pattern(ui, &rule);
                ui.vertical(|ui| self.show_outputs(ui, &rule));
            });
            self.show_rule_options(ui, &rule);
            self.show_sequence_options(ui, &rule);
            self.show_tile_picker(ui, &rule);
        });
    }
}

fn format_title(rule_map: &RuleMap) -> String {
    if let Some(sequence) = Sequence::from_rule_map(&rule_map.source) {
        return sequence.name.into();
    }
    let input_layer = rule_map.input_layers().next().filter(|_| rule_map.is_auto_layer());
    input_layer.map_or_else(|| files::name(&rule_map.path).into(), Name::to_string)
}

impl RuleEditor {
    pub fn show(&mut self, context: &Context, editor: &mut Editor, textures: &mut Textures) {
        if !editor.panels().is_open(WindowKind::RuleEditor) {
            self.previous_layer = None;
        }
        let (kind, size) = (WindowKind::RuleEditor, vec2(520.0, 760.0));
        // It lies at the edge, so that the map stays in view while it changes.
        show_aligned_window(context, editor, kind, "Rules", size, Align2::RIGHT_CENTER, |ui, editor| {
            self.show_contents(ui, editor, textures)
        });
    }

    fn choose_rule_map(&mut self, path: PathBuf) {
        if std::mem::replace(&mut self.path, path) != self.path {
            self.selection = RuleSelection::default();
            self.selected_cell = None;
        }
    }

    /// Returns the rule map to show: the requested one, that of a newly chosen layer, or else the previous one.
    fn update_rule_map(&mut self, editor: &mut Editor, rule_maps: &[Arc<RuleMap>]) -> Option<Arc<RuleMap>> {
        let request = editor.panels_mut().requested_rule.take();
        let tab = editor.active_tab()?;
        if std::mem::replace(&mut self.previous_layer, tab.view.layer) != tab.view.layer
            && let Some(path) = tab.tile_layer().and_then(|layer| find_rule_path(tab, &layer.name))
        {
            self.choose_rule_map(path);
        }
        if let Some((path, cell)) = request {
            self.choose_rule_map(path);
            self.requested_cell = Some(cell);
        }
        let shown = rule_maps.iter().find(|rule_map| rule_map.path == self.path);
        let rule_map = shown.or(rule_maps.iter().rfind(|rule_map| rule_map.is_auto_layer())).or(rule_maps.first())?;
        self.choose_rule_map(rule_map.path.clone());
        Some(rule_map.clone())
    }

    fn show_contents(&mut self, ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
        let Some(map_id) = editor.active_tab().map(TabRef::id) else { return };
        ui.set_min_size(ui.available_size());
        let rules = match editor.store().get_rules(map_id) {
            Ok(rules) => rules,
            Err(error) if error.is_pending => return,
            Err(error) => {
                ui.colored_label(ui.visuals().error_fg_color, replace_backticks(&error.to_string()));
                return;
            }
        };
        let Some(rule_map) = self.update_rule_map(editor, &rules.rule_maps) else {
            ui.weak("This map has no rules yet.");
            for id in [ActionId::NewAutoLayer, ActionId::SetUpTerrain, ActionId::RulesFromSelection] {
                show_action_button(ui, editor, id);
            }
            return;
        };
        let header = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            ui.spacing_mut().interact_size.y = ROW_HEIGHT - 4.0;
            let titles =
                Vec::from_iter(rules.rule_maps.iter().map(|rule_map| (&rule_map.path, format_title(rule_map))));
            let options = titles.iter().map(|(path, title)| (*path, title.as_str()));
            let edit = |ui: &mut Ui| ui.name_inputs("Rule map", |ui| edit_option(ui, &rule_map.path, options));
            if let Some(path) = reserve_icon_space(ui, 5, edit) {
                self.choose_rule_map(path.clone());
            }
            for id in [ActionId::SetUpTerrain, ActionId::RulesFromSelection, ActionId::Reroll] {
                show_action_icon(ui, editor, id);
            }
            if show_icon_button(ui, "external-link", "Open as a map").clicked() {
                open_file(editor, &rule_map.path);
            }
            ui.add_enabled_ui(rule_map.is_auto_layer(), |ui| show_icon_button(ui, "settings-2", "Options")).inner
        });
        ui.separator();

        let Some(tab) = editor.get_tab(map_id) else { return };
        let document = tab.store.find_document(DocumentKind::Map, &rule_map.path);
        if document.is_none() && rule_map.is_auto_layer() {
            return;
        }
        let requested_cell = self.requested_cell.take();
        let Some(document) = document.filter(|document| self.update_parsed_rules(document).is_some()) else {
            ui.weak(if rule_map.is_auto_layer() {
                "These rules were edited as a map, in a way that this window cannot store. They are read-only here."
            } else {
                "These rules were made as a map, and are read-only here."
            });
            let is_open_clicked = ui.button(format_icon_label("external-link", "Edit as a Map")).clicked();
            self.selected_cell = requested_cell.or(self.selected_cell);
            let painter = TilePainter { textures, assets: tab.assets(), map: &rule_map.source };
            show_read_only_rules(ui, painter, &rule_map, self.selected_cell, requested_cell.is_some());
            if is_open_clicked {
                open_file(editor, &rule_map.path);
            }
            return;
        };
        let Some((_, Some(auto_layer))) = &mut self.parsed_rules else { return };
        if let Some(index) = requested_cell.and_then(|cell| auto_layer.find_rule_at(cell)) {
            self.selection.select_rule(index);
            self.selection.is_scroll_due = true;
        }
        let rule_map_id = document.id();
        let mut view = RuleView { tab, textures, selection: &mut self.selection, auto_layer, is_changed: false };
        Popup::menu(&header.inner)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| view.show_options(ui));
        view.show(ui);
        if view.is_changed {
            set_rules(editor, rule_map_id, auto_layer);
            self.parsed_rules = None;
            ui.ctx().request_repaint();
        }
    }

    fn update_parsed_rules(&mut self, document: &Document) -> Option<&AutoLayer> {
        let snapshot = document.current();
        // Saving under another name changes the references of a rule map, but not its revision.
        let is_current = |(revision, rules): &(u64, Option<AutoLayer>)| {
            let has_same_tilesets = |rules: &AutoLayer| {
                let sources =
                    snapshot.content.as_map().into_iter().flat_map(|map| &map.tilesets).map(|slot| &slot.source);
                sources.eq(rules.base.tilesets.iter().map(|slot| &slot.source))
                    && *rules.base.directory == files::parent_directory(document.path())
            };
            *revision == snapshot.revision && rules.as_ref().is_none_or(has_same_tilesets)
        };
        if !self.parsed_rules.as_ref().is_some_and(is_current) {
            let rules = snapshot.content.as_map().and_then(|map| AutoLayer::from_rule_map(map));
            self.parsed_rules = Some((snapshot.revision, rules));
        }
        self.parsed_rules.as_ref()?.1.as_ref()
    }
}
