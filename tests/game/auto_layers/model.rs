//! Rules are written to rule maps, read back, and mean what the model says.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use playtile::auto_layer::{AutoLayer, Condition, Output, PatternRule, RuleGroup, RuleIndex};
use playtile::format;
use playtile::geometry::{IRect, IVec2, ivec2};
use playtile::map::{Content, Gid, Map, ObjectLayer, PropertyValue, Syntax, TileGrid};
use playtile::project::{LoadedMap, Stage, Workspace};

use super::AutoLayerFixture;

const DIRECTORY: &str = "/project";
const LEVEL_SIZE: IVec2 = ivec2(17, 13);

fn create_random_rule(fixture: &AutoLayerFixture, random: &mut Rng) -> PatternRule {
    let create_offset = |random: &mut Rng| ivec2(random.i32(-2..=2), random.i32(-1..=1));
    let mut rule = PatternRule::new([], Vec::new());
    for _ in 0..random.usize(1..4) {
        let tiles = Vec::from_iter(fixture.cell_gids.into_iter().filter(|_| random.u8(..3) == 0));
        rule.pattern.insert(create_offset(random), Condition { tiles, is_negated: random.bool() });
    }
    let mut output = Output::from_gid(fixture.get_tile(random.u32(..64)));
    for _ in 0..random.usize(..8).saturating_sub(5) {
        output.tiles.insert(create_offset(random), if random.bool() { fixture.get_tile(9) } else { Gid::EMPTY });
    }
    rule.outputs.push(output);
    rule.layer_index = random.usize(..2);
    if random.u8(..3) == 0 {
        rule.modulo = ivec2(random.i32(1..6), random.i32(1..4));
        rule.offset = ivec2(random.i32(0..rule.modulo.x), random.i32(0..rule.modulo.y));
    }
    rule.mirrors_x = random.u8(..4) == 0;
    rule.mirrors_y = random.u8(..4) == 0;
    rule.is_enabled = random.u8(..8) > 0;
    rule
}

/// Creates random rules without chance or alternatives, and random cells.
pub fn create_random_fixture(directory: &Path, seed: u64) -> AutoLayerFixture {
    let mut random = Rng::with_seed(seed);
    let mut fixture = AutoLayerFixture::with_plain_sheet(directory, LEVEL_SIZE);
    fixture.auto_layer.add_output_layer(false);
    fixture.auto_layer.extends_border = random.bool();
    for group_index in 0..3 {
        let rules = (0..random.usize(..5)).map(|_| create_random_rule(&fixture, &mut random)).collect();
        let group =
            RuleGroup { is_enabled: random.u8(..5) > 0, ..RuleGroup::new(&format!("<{group_index}> é"), rules) };
        fixture.auto_layer.groups.push(group);
    }
    let values = [&fixture.cell_gids[..], &[Gid::EMPTY; 2]].concat();
    fixture.paint_cells(|_| values[random.usize(..values.len())].toggled(if random.bool() { Gid::FLIP_X } else { 0 }));
    fixture
}

/// Evaluates the rules for one output layer as the model documents them, without a rule map.
fn evaluate_rules(fixture: &AutoLayerFixture, layer_index: usize) -> TileGrid {
    let auto_layer = &fixture.auto_layer;
    let bounds = IRect::new(IVec2::ZERO, LEVEL_SIZE);
    let get_cell = |cell: IVec2| {
        fixture.get_grid("Cells").get(if auto_layer.extends_border {
            cell.clamp(IVec2::ZERO, LEVEL_SIZE - 1)
        } else {
            cell
        })
    };
    let mut result = TileGrid::default();
    let rules = auto_layer.groups.iter().filter(|group| group.is_enabled).flat_map(|group| &group.rules);
    for rule in rules.filter(|rule| rule.is_enabled && rule.layer_index == layer_index).rev() {
        let mut variants: Vec<(_, IVec2, u32)> = Vec::new();
        for (signs, flags) in [
            (ivec2(1, 1), 0),
            (ivec2(-1, 1), Gid::FLIP_X),
            (ivec2(1, -1), Gid::FLIP_Y),
            (ivec2(-1, -1), Gid::FLIP_X | Gid::FLIP_Y),
        ] {
            let pattern = PatternRule::new(
                rule.pattern.iter().map(|(offset, condition)| (offset * signs, condition.clone())),
                Vec::new(),
            )
            .pattern;
            let is_enabled = (signs.x > 0 || rule.mirrors_x) && (signs.y > 0 || rule.mirrors_y);
            if is_enabled && variants.iter().all(|(other, ..)| *other != pattern) {
                variants.push((pattern, signs, flags));
            }
        }
        for (pattern, signs, flags) in variants.iter().rev() {
            for cell in bounds.grown(2).cells().filter(|cell| cell.rem_euclid(rule.modulo) == rule.offset) {
                if pattern.iter().all(|(offset, condition)| condition.is_satisfied_by(get_cell(cell + offset))) {
                    for (offset, gid) in
                        rule.outputs[0].tiles.iter().filter(|(offset, _)| bounds.contains(cell + *offset * signs))
                    {
                        result.set(cell + offset * signs, gid.toggled(*flags));
                    }
                }
            }
        }
    }
    result
}

#[test]
fn rule_maps_give_the_result_that_the_model_defines() {
    let mut tile_count = 0;
    for seed in 0..60 {
        let mut fixture = create_random_fixture(Path::new(DIRECTORY), seed);
        fixture.apply_rules();
        for layer_index in 0..2 {
            assert!(*fixture.get_output(layer_index) == evaluate_rules(&fixture, layer_index), "seed {seed}");
            tile_count += fixture.get_output(layer_index).tiles().count();
        }
    }
    assert!(tile_count > 3000, "{tile_count}");
}

#[test]
fn rules_are_read_back_from_both_syntaxes() {
    for seed in 0..30 {
        let mut auto_layer = create_random_fixture(Path::new(DIRECTORY), seed).auto_layer;
        let mut random = Rng::with_seed(seed);
        for rule in auto_layer.groups.iter_mut().flat_map(|group| &mut group.rules) {
            rule.chance = [1.0, 0.25, 0.0][random.usize(..3)];
            for _ in 0..random.usize(..3) {
                rule.outputs.push(Output { weight: [0.1, 1.0, 7.0][random.usize(..3)], ..rule.outputs[0].clone() });
            }
        }
        auto_layer.groups.push(RuleGroup::new("Unfinished", vec![PatternRule::new([], Vec::new())]));
        for syntax in [Syntax::Xml, Syntax::Json] {
            let bytes = format::write_map(&auto_layer.to_rule_map(), syntax, &Default::default()).unwrap().bytes;
            let read_back =
                AutoLayer::from_rule_map(&format::read_map(&bytes).unwrap()).expect("the rules are editable");
            assert_eq!(read_back.groups, auto_layer.groups, "seed {seed}");
            assert_eq!(read_back.output_layers, auto_layer.output_layers);
            assert_eq!(read_back.extends_border, auto_layer.extends_border);
        }
    }
}

fn create_single_rule_fixture(size: IVec2) -> AutoLayerFixture {
    let mut fixture = AutoLayerFixture::with_plain_sheet(Path::new(DIRECTORY), size);
    let solid_gid = fixture.cell_gids[0];
    let rule =
        PatternRule::new([(IVec2::ZERO, Condition::must(solid_gid))], vec![Output::from_gid(fixture.get_tile(0))]);
    fixture.auto_layer.insert_rule(RuleIndex::default(), rule);
    fixture.paint_cells(|_| solid_gid);
    fixture
}

#[test]
fn chance_falls_through_to_lower_rules_and_weights_share_the_rest() {
    let mut fixture = create_single_rule_fixture(IVec2::splat(100));
    let outputs =
        vec![Output { weight: 3.0, ..Output::from_gid(fixture.get_tile(1)) }, Output::from_gid(fixture.get_tile(2))];
    let rule = PatternRule { chance: 0.4, outputs, mirrors_x: true, ..fixture.auto_layer.groups[0].rules[0].clone() };
    fixture.auto_layer.insert_rule(RuleIndex::default(), rule);
    fixture.apply_rules();
    for (id, expected_count) in [(0, 6000), (1, 3000), (2, 1000)] {
        let count = fixture.get_output(0).tiles().filter(|(_, gid)| *gid == fixture.get_tile(id)).count();
        assert!(count.abs_diff(expected_count) < 200, "tile {id}: {count}");
    }
}

#[test]
fn a_tile_changed_in_the_rule_map_is_read_and_other_edits_make_it_read_only() {
    let fixture = create_single_rule_fixture(IVec2::ONE);
    let read_edited = |edit: &dyn Fn(&mut Map)| {
        let mut rule_map = fixture.auto_layer.to_rule_map();
        edit(&mut rule_map);
        AutoLayer::from_rule_map(&rule_map)
    };
    let set_output = |cell, gid| move |map: &mut Map| map.layers[1].grid_mut().unwrap().set(cell, gid);
    let edited = read_edited(&set_output(ivec2(5, 1), fixture.get_tile(7))).unwrap();
    assert_eq!(edited.groups[0].rules[0].outputs, [Output::from_gid(fixture.get_tile(7))]);
    assert_eq!(edited.find_rule_at(ivec2(5, 1)), Some(RuleIndex::default()));

    assert!(read_edited(&set_output(ivec2(20, 20), fixture.get_tile(7))).is_none());
    assert!(read_edited(&|map| map.layers[0].properties.set("AutoEmpty", PropertyValue::Bool(true))).is_none());
    assert!(
        read_edited(&|map| map
            .layers
            .push(playtile::map::Layer::new("//notes", Content::Objects(ObjectLayer::default()))))
        .is_none()
    );
    assert!(read_edited(&|map| map.layers[3].properties.set("version", PropertyValue::Int(2))).is_none());
    assert!(read_edited(&|map| map.class.clear()).is_none());
}

#[test]
fn conditions_cycle_and_rules_move() {
    let mut fixture = create_single_rule_fixture(IVec2::ONE);
    let [solid_gid, water_gid, _] = fixture.cell_gids;
    let mut rule = PatternRule::new([], Vec::new());
    for expected in [Some(Condition::must(solid_gid)), Some(Condition::must_not(solid_gid)), None] {
        rule.cycle_condition(IVec2::X, Some(solid_gid));
        assert_eq!(rule.pattern.get(&IVec2::X), expected.as_ref());
    }
    rule.toggle_condition_tile(IVec2::X, solid_gid);
    rule.toggle_condition_tile(IVec2::X, water_gid);
    assert_eq!(rule.pattern[&IVec2::X].tiles, [solid_gid, water_gid]);

    let first_index = fixture.auto_layer.insert_rule(RuleIndex::default(), rule.clone());
    let new_index = fixture.auto_layer.move_rule(first_index, RuleIndex { group: 0, rule: 2 });
    assert_eq!(new_index, Some(RuleIndex { group: 0, rule: 1 }));
    assert_eq!(fixture.auto_layer.groups[0].rules[1], rule);
}

#[test]
fn the_game_collides_with_cells_and_swims_in_water() {
    let mut fixture = create_single_rule_fixture(ivec2(4, 3));
    let cell_gids = fixture.cell_gids;
    fixture.paint_cells(|cell| cell_gids.get(cell.x as usize).copied().unwrap_or_default());
    fixture.apply_rules();
    let workspace = Workspace::default();
    let project =
        workspace.project(playtile::project::ProjectFile::empty(Path::new(DIRECTORY)), &fixture.level).unwrap();
    let load_level =
        |map: &Map| LoadedMap { path: "/project/level.tmx".into(), map: map.clone(), project: Arc::clone(&project) };
    let stage = Stage::new(&load_level(&fixture.level), &workspace.registry).unwrap();
    let cells = [0, 1, 2, 3]
        .map(|x| stage.level.terrain.cell(ivec2(x, 1)).map_or((false, false), |cell| (cell.is_wall(), cell.ladder)));
    assert_eq!(cells, [(true, false), (false, false), (false, true), (false, false)]);
    let list_zones = |stage: &Stage| {
        Vec::from_iter(stage.level.zones().iter().map(|zone| (zone.kind.to_string(), zone.area.size().to_array())))
    };
    assert_eq!(list_zones(&stage), [("water".to_owned(), [16.0, 48.0])]);

    fixture.paint_cells(|_| cell_gids[1]);
    let edited_stage = stage.edited(&load_level(&fixture.level), &workspace.registry).unwrap();
    assert_eq!(list_zones(&edited_stage), [("water".to_owned(), [64.0, 48.0])]);
}
