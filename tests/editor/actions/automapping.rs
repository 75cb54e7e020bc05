//! The automapping group of the Map menu.

use playtile::automap::{SEED_PROPERTY, SPECIAL_TILESET};
use playtile::editor::ids::ActionId;
use playtile::project::files;

use super::case::{ActionCase, DocumentEffect};
use crate::rule_maps::{MapText, write_tileset};

/// Runs `check` with a rules file that puts one of two tiles on the layer `Decor` for each tile of `Ground`.
fn run_with_rules(case: &mut ActionCase, check: fn(&mut ActionCase)) {
    write_tileset(&case.get_path("game/decor"));
    let layers = [("input_Ground", "#"), ("output1_Decor", "5"), ("output2_Decor", "6")];
    MapText::new(&layers).write(&case.get_path("game/decor/decor.tmx"));
    let path = case.get_path("game/rules.txt");
    let original_text = std::fs::read(&path).unwrap_or_default();
    files::write(&path, b"decor/decor.tmx").unwrap();
    check(case);
    files::write(&path, &original_text).unwrap();
}

fn count_decor_tiles(case: &ActionCase) -> usize {
    case.map().all_layers().filter(|layer| layer.name == "Decor").flat_map(|it| it.grid().unwrap().tiles()).count()
}

pub fn check_automap(case: &mut ActionCase) -> DocumentEffect {
    run_with_rules(case, ActionCase::run_tested_action);
    assert_eq!(count_decor_tiles(case), case.tab().tile_layer().unwrap().grid().unwrap().tiles().count());
    DocumentEffect::Edit
}

pub fn check_reroll(case: &mut ActionCase) -> DocumentEffect {
    run_with_rules(case, ActionCase::run_tested_action);
    assert!(count_decor_tiles(case) > 0 && case.map().properties.get(SEED_PROPERTY).is_some());
    DocumentEffect::Edit
}

pub fn check_pick_rule(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.click((7, 7));
    assert_eq!(case.notifications().as_slice().last().unwrap().text, "No rule made this tile.");
    assert!(case.tools().link_mode().is_none());
    DocumentEffect::Unchanged
}

pub fn check_add_rules_tileset(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.run_action(ActionId::AddRulesTileset);
    assert_eq!(case.tab().palette_tileset().unwrap().source, SPECIAL_TILESET);
    DocumentEffect::Edit
}
