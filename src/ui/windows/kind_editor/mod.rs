//! The editor for entity and zone kinds: sprite, collision box, traits and fields.

mod clip_list;
mod fields;
mod sprite;
mod trait_picker;

use egui::{CentralPanel, Context, Frame, Margin, Panel, ScrollArea, Ui, vec2};

use crate::editor::Editor;
use crate::editor::commands::kind_values::{KindValue, add_kind_trait, set_kind_value};
use crate::editor::commands::kinds::{remove_kind, set_kind_base};
use crate::editor::edit::kinds::{get_base_name, list_possible_bases};
use crate::editor::ids::ActionId;
use crate::editor::panels::WindowKind;
use crate::editor::workflows::kinds::{NO_BASE_LABEL, get_chosen_kind, open_kind_editor};
use crate::editor::workflows::project_wide::renames::ask_rename_kind;
use crate::ui::panels::inspector::traits::{EditScope, show_kind_traits};
use crate::ui::render::textures::Textures;
use crate::ui::widgets::actions::show_action_icon;
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::cards::paint_kind;
use crate::ui::widgets::fields::{edit_bool, edit_color, edit_option, edit_text_until_submitted};
use crate::ui::widgets::rows::{show_heading, show_image_row, show_labelled_row, show_section};
use crate::ui::windows::kind_editor::fields::show_field_declarations;
use crate::ui::windows::kind_editor::sprite::SpriteEditor;
use crate::ui::windows::kind_editor::trait_picker::show_trait_picker;
use crate::ui::windows::show_floating_window;

use crate::map::Name;
use crate::project::{KindMatch, Project};

/// The state of the kind editor window.
#[derive(Default)]
pub struct KindEditor {
    sprite_editor: SpriteEditor,
    trait_search: String,
    /// The kind that was selected in the previous frame. The list scrolls to the selection when that changes.
    previous_kind: Option<Name>,
}

impl KindEditor {
    pub fn show(&mut self, context: &Context, editor: &mut Editor, textures: &mut Textures) {
        show_floating_window(context, editor, WindowKind::KindEditor, "Kinds", vec2(820.0, 600.0), |ui, editor| {
            let Some(project) = editor.active_tab().map(|tab| tab.project().clone()) else { return };
            let selected_kind = get_chosen_kind(editor)
                .and_then(|name| project.rules.kind_named(&name))
                .or_else(|| project.rules.all_kinds().next());
            let selected_name = selected_kind.map(|kind_match| kind_match.name.clone());
            let should_scroll = std::mem::replace(&mut self.previous_kind, selected_name) != self.previous_kind;
            let create_frame = |right| Frame::new().inner_margin(Margin { right, left: 8 - right, ..Margin::ZERO });
            Panel::left("kinds").frame(create_frame(8)).resizable(false).exact_size(160.0).show(ui, |ui| {
                ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| show_kind_list(ui, editor, textures, &project, selected_kind, should_scroll))
            });
            let Some(kind_match) = selected_kind else { return };
            Panel::right("looks")
                .frame(create_frame(0))
                .resizable(false)
                .exact_size(300.0)
                .show(ui, |ui| self.sprite_editor.show(ui, editor, textures, kind_match));
            CentralPanel::no_frame().frame(Frame::new().inner_margin(Margin::symmetric(10, 0))).show(ui, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    ui.push_id(kind_match.name, |ui| show_definition(ui, editor, kind_match, &mut self.trait_search))
                });
            });
        });
    }
}

fn show_kind_list(
    ui: &mut Ui,
    editor: &mut Editor,
    textures: &mut Textures,
    project: &Project,
    selected_kind: Option<KindMatch>,
    should_scroll: bool,
) {
    ui.spacing_mut().item_spacing.y = 1.0;
    for (is_zone, title, add_action) in
        [(false, "Entities", ActionId::NewEntityKind), (true, "Zones", ActionId::NewZoneKind)]
    {
        show_heading(ui, title, |ui| show_action_icon(ui, editor, add_action));
        for kind_match in project.rules.all_kinds().filter(|kind_match| kind_match.is_zone == is_zone) {
            let is_selected = selected_kind.is_some_and(|selected_kind| selected_kind.name == kind_match.name);
            let (row, image_rect) = show_image_row(ui, is_selected, kind_match.name);
            if is_selected && should_scroll {
                row.scroll_to_me(None);
            }
            let row = row.accessible_name(format!("Kind {}", kind_match.name));
            if ui.is_rect_visible(row.rect) {
                paint_kind(ui, textures, project, kind_match.kind, image_rect);
            }
            if row.clicked() {
                open_kind_editor(editor, kind_match);
            }
        }
    }
}

fn show_definition(ui: &mut Ui, editor: &mut Editor, kind_match: KindMatch, trait_search: &mut String) {
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let project = tab.project().clone();
    let mut is_rename_clicked = false;
    show_heading(ui, kind_match.name, |ui| {
        if show_icon_button(ui, "trash-2", "Delete this kind").clicked() {
            remove_kind(&mut tab, kind_match);
        }
        is_rename_clicked = show_icon_button(ui, "pencil", "Rename this kind").clicked();
    });
    let base = get_base_name(&project, kind_match.name, kind_match.is_zone);
    let options = list_possible_bases(&project, kind_match).map(|name| (Some(name), name));
    let options = std::iter::once((None, NO_BASE_LABEL)).chain(options);
    let help = "It has that kind's looks, traits and fields, except for what is set here.";
    if let Some(new_base) = show_labelled_row(ui, "Based on", help, |ui| edit_option(ui, base, options)) {
        set_kind_base(&mut tab, kind_match, new_base);
    }
    let kind = kind_match.kind;
    let edited_values = [
        show_labelled_row(ui, "Colour", "", |ui| edit_color(ui, kind.color)).map(KindValue::Color),
        show_labelled_row(ui, "Unique", "A map has at most one. Placing it again moves it.", |ui| {
            edit_bool(ui, kind.unique)
        })
        .map(KindValue::Unique),
        show_labelled_row(ui, "Hidden", "Left out of the palette, as for what is only spawned.", |ui| {
            edit_bool(ui, kind.hidden)
        })
        .map(KindValue::Hidden),
    ];
    for value in edited_values.into_iter().flatten() {
        set_kind_value(&mut tab, kind_match, value);
    }
    let help = "The scene that a Godot export instances for each object, such as res://player.tscn.";
    if let Some(path) =
        show_labelled_row(ui, "Godot scene", help, |ui| edit_text_until_submitted(ui, &kind.godot_scene))
    {
        set_kind_value(&mut tab, kind_match, KindValue::GodotScene(&path));
    }

    show_section(ui, "Traits", |ui| {
        let button = show_icon_button(ui, "plus", "Add a trait");
        if let Some(name) = show_trait_picker(&button, trait_search, &project.registry, kind_match) {
            add_kind_trait(
                &mut tab,
                kind_match,
                name,
                project.registry.describe(name, kind_match.is_zone).unwrap_or_default().1,
            );
        }
    });
    if kind_match.kind.traits.is_empty() {
        ui.weak("Traits make it act. Add some with +.");
    }
    show_kind_traits(ui, editor, kind_match.name, EditScope::Definition);
    if let Some(mut tab) = editor.active_tab_mut() {
        show_field_declarations(ui, &mut tab, kind_match);
    }
    if is_rename_clicked {
        ask_rename_kind(editor, kind_match);
    }
}
