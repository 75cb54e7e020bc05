//! The automapping group of the Map menu.

use super::Action;
use crate::automap::add_special_tileset;
use crate::editor::control::gestures::set_link_mode;
use crate::editor::document::EditKind;
use crate::editor::ids::ActionId;
use crate::editor::tab::TabMut;
use crate::editor::tools::LinkMode;
use crate::editor::workflows::automapping::{automap_tab, reroll_tab};

/// Adds the special tiles to the map, and shows them in the palette.
fn add_rules_tileset(tab: &mut TabMut) {
    let assets = tab.as_ref().assets().to_cache_only();
    let first_gid = tab.edit_map(EditKind::AddTileset, |map| add_special_tileset(map, &assets));
    let slot_index = tab.map().tilesets.iter().position(|slot| slot.first_gid == first_gid);
    tab.view.tool_options.tileset_index = slot_index.unwrap_or(0);
}

pub(super) fn create_group() -> Vec<Action> {
    let toggle_while_drawing = Action::new_global(ActionId::AutoMapWhileDrawing, "AutoMap While Drawing", |editor| {
        editor.settings.automap_while_drawing ^= true;
        editor.store.set_automaps_while_drawing(editor.settings.automap_while_drawing);
    });
    vec![
        Action::new_with_id(ActionId::AutoMap, "AutoMap", automap_tab).with_keys("Ctrl+M").with_icon("wand-sparkles"),
        toggle_while_drawing.checked_if(|editor| editor.settings.automap_while_drawing),
        Action::new_with_id(ActionId::Reroll, "Reroll", reroll_tab).with_icon("dices"),
        Action::new(ActionId::PickRule, "Open the Rule of a Tile", |editor| {
            set_link_mode(editor, Some(LinkMode::Rule))
        })
        .with_keys("Ctrl+Shift+K")
        .with_icon("pipette"),
        Action::new_on_tab(ActionId::AddRulesTileset, "Add Automapping Rules Tileset", add_rules_tileset),
    ]
}
