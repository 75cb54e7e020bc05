//! The popup that lists the traits to add, by group and with a search.

use egui::{Button, Label, Popup, PopupCloseBehavior, Response, RichText, ScrollArea, TextFormat, TextStyle, Ui, vec2};

use crate::engine::{Registry, Symbol};
use crate::project::KindMatch;
use crate::ui::widgets::focus::is_submitted;
use crate::ui::widgets::text::{matches_search, replace_backticks, show_search_field};

const POPUP_SIZE: egui::Vec2 = vec2(400.0, 380.0);

/// The built-in traits of entities, by group.
const ENTITY_GROUPS: &[(&str, &[&str])] = &[
    ("Player controls", &["go", "jump", "climb", "steer", "click_walk", "melee"]),
    ("Abilities", &["air_jump", "dash", "wall_slide", "wall_jump", "drop_through", "stomper", "breaker"]),
    ("Movement", &["walk", "follow_path", "roam", "chase", "patrol", "float", "face"]),
    ("Combat", &["enemy", "health", "harmful", "stompable", "shell", "gun", "projectile"]),
    ("Switches and gates", &["switch", "plate", "gate", "lock"]),
    ("Blocks", &["block", "crumble", "timed_block", "conveyor", "spring", "bonus_block"]),
    ("Items and talk", &["pickup", "chest", "talk"]),
    ("Game", &["player", "reset"]),
];
/// The built-in traits of zones, by group.
const ZONE_GROUPS: &[(&str, &[&str])] = &[
    ("Progress", &["goal", "checkpoint", "door", "reset"]),
    ("Events", &["trigger", "spawner", "guarded"]),
    ("Surroundings", &["hazard", "flow", "room", "message", "music"]),
];
/// The group of every other trait.
const CUSTOM_GROUP: &str = "Scripts and custom traits";

/// A trait that can be added.
struct TraitEntry {
    group: &'static str,
    name: Symbol,
    label: String,
    help: String,
}

/// Lists the traits that `kind` lacks and that match `search`, in the order of their groups.
fn list_entries(registry: &Registry, kind: KindMatch, search: &str) -> Vec<TraitEntry> {
    let groups = if kind.is_zone { ZONE_GROUPS } else { ENTITY_GROUPS };
    let grouped_names = groups.iter().flat_map(|(group, names)| names.iter().map(|name| (*group, *name)));
    let mut custom_names = registry.names(kind.is_zone);
    custom_names.retain(|name| groups.iter().all(|(_, names)| !names.contains(name)));
    custom_names.sort_unstable();
    let mut entries = Vec::new();
    for (group, name) in custom_names.into_iter().map(|name| (CUSTOM_GROUP, name)).chain(grouped_names) {
        let Some((help, _)) = registry.describe(name, kind.is_zone) else { continue };
        if !kind.kind.traits.contains_key(name) && matches_search(&format!("{name} {help} {group}"), search) {
            entries.push(TraitEntry { group, name, label: name.replace('_', " "), help: replace_backticks(help) });
        }
    }
    entries
}

/// Shows the name of a trait above one line of its help.
fn show_entry(ui: &mut Ui, entry: &TraitEntry) -> Response {
    let response = ui.add(Button::selectable(false, "").min_size(vec2(ui.available_width(), 36.0)));
    let lines = [
        (&entry.label, TextStyle::Body, ui.visuals().strong_text_color(), 2.0),
        (&entry.help, TextStyle::Small, ui.visuals().text_color().gamma_multiply(0.8), 19.0),
    ];
    for (text, style, color, y_offset) in lines {
        let mut job =
            egui::text::LayoutJob::single_section(text.clone(), TextFormat::simple(style.resolve(ui.style()), color));
        job.wrap = egui::text::TextWrapping::truncate_at_width(response.rect.width() - 16.0);
        ui.painter().galley(response.rect.min + vec2(8.0, y_offset), ui.painter().layout_job(job), color);
    }
    response.accessible_name(&entry.label).on_hover_text(&entry.help)
}

/// Shows the popup of `button`, and returns the chosen trait. Enter chooses the best match of the search.
pub fn show_trait_picker(
    button: &Response,
    search: &mut String,
    registry: &Registry,
    kind: KindMatch,
) -> Option<Symbol> {
    if button.clicked() {
        search.clear();
    }
    let popup = Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let show_contents = |ui: &mut Ui| {
        ui.set_width(POPUP_SIZE.x);
        let search_field = show_search_field(ui, search, "Search traits");
        let entries = list_entries(registry, kind, search);
        let mut chosen_name = None;
        if is_submitted(&search_field) && !search.is_empty() {
            let by_name = entries.iter().filter(|entry| matches_search(entry.name, search));
            chosen_name = by_name.min_by_key(|entry| entry.name.len()).or(entries.first()).map(|entry| entry.name);
        } else if ui.memory(|memory| memory.focused().is_none()) {
            search_field.request_focus();
        }
        let scroll_area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(POPUP_SIZE.y);
        scroll_area.max_height(POPUP_SIZE.y).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for group_entries in entries.chunk_by(|first, second| first.group == second.group) {
                ui.add_space(6.0);
                ui.add(Label::new(RichText::new(group_entries[0].group).color(ui.visuals().hyperlink_color)));
                for entry in group_entries {
                    if show_entry(ui, entry).clicked() {
                        chosen_name = Some(entry.name);
                    }
                }
            }
            if entries.is_empty() {
                ui.weak("No trait matches.");
            }
        });
        if chosen_name.is_some() {
            ui.close();
        }
        chosen_name
    };
    popup.show(show_contents)?.inner
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_trait_is_in_one_group() {
        for (is_zone, groups) in [(false, ENTITY_GROUPS), (true, ZONE_GROUPS)] {
            let mut grouped_names: Vec<_> = groups.iter().flat_map(|(_, names)| names.iter().copied()).collect();
            let mut expected_names = Registry::default().names(is_zone);
            grouped_names.sort_unstable();
            expected_names.sort_unstable();
            assert_eq!(grouped_names, expected_names);
        }
    }
}
