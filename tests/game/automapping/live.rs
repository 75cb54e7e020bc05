//! Updates after an edit of the input, of the rules and of the seed.

use fastrand::Rng;
use playtile::automap::{
    CoveredTiles, RuleSet, SEED_PROPERTY, find_origin, reapply_rules, update_for_edit, update_for_rules,
};
use playtile::geometry::{IRect, IVec2, ivec2};
use playtile::map::{Gid, Map, PropertyValue};

use super::generator::{RuleProfile, generate_map, generate_rule_map};
use super::rule_maps::{MapText, format_area, format_cells};
use super::{RuleFixture, get_automapped};

fn set_cell(map: &mut Map, layer_name: &str, cell: IVec2, gid: u32) {
    let layer = map.layers.iter_mut().find(|layer| layer.name == layer_name).unwrap();
    layer.grid_mut().unwrap().set(cell, Gid(gid));
}

/// A map that is drawn on with live rules.
pub struct LiveMap {
    pub map: Map,
    rules: RuleSet,
    covered_tiles: CoveredTiles,
}

impl LiveMap {
    pub fn new(map: Map, rules: &RuleSet) -> Self {
        Self { map, rules: rules.clone(), covered_tiles: CoveredTiles::default() }
    }

    pub fn draw_cell(&mut self, layer_name: &str, cell: IVec2, gid: u32) {
        let previous_map = self.map.clone();
        set_cell(&mut self.map, layer_name, cell, gid);
        update_for_edit(&mut self.map, &previous_map, &self.rules, &mut self.covered_tiles).unwrap();
    }
}

/// Returns two rule maps that write `X`, and one that derives `Y` from it. None writes a layer that it reads.
fn generate_chained_rules(rng: &mut Rng) -> Vec<MapText> {
    let first = RuleProfile { input_layers: &["A", "A", "B"], output_layers: &["X"], has_chance: true };
    let second = RuleProfile { input_layers: &["A", "X"], output_layers: &["Y"], has_chance: true };
    Vec::from([&first, &first, &second].map(|profile| generate_rule_map(rng, profile)))
}

/// Returns a finite map in which the output layers are empty.
fn generate_input_map(fixture: &RuleFixture, rng: &mut Rng) -> Map {
    let mut text = MapText { origin: None, ..generate_map(rng, 40) };
    text.layers.truncate(2);
    fixture.create_map(&text)
}

fn format_output(map: &Map) -> [String; 2] {
    ["X", "Y"].map(|name| format_cells(map, name))
}

#[test]
fn drawing_with_live_rules_equals_applying_them_afterwards() {
    let fixture = RuleFixture::new();
    let mut changed_count = 0;
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let rules = fixture.compile_rules(&generate_chained_rules(rng));
        let mut input = generate_input_map(&fixture, rng);
        let mut live = LiveMap::new(get_automapped(&input, &rules, 0), &rules);
        let initial_output = format_output(&live.map);
        for _ in 0..12 {
            let cell = ivec2(rng.i32(0..input.size.x), rng.i32(0..input.size.y));
            let (layer_name, gid) = (if rng.u8(..4) == 0 { "B" } else { "A" }, rng.u32(..3));
            set_cell(&mut input, layer_name, cell, gid);
            live.draw_cell(layer_name, cell, gid);
        }
        assert_eq!(format_output(&live.map), format_output(&get_automapped(&input, &rules, 0)), "seed {seed}");
        changed_count += usize::from(format_output(&live.map) != initial_output);
    }
    assert!(changed_count > 60, "the strokes changed the output in only {changed_count} cases");
}

#[test]
fn other_rules_or_another_seed_leave_no_stale_output() {
    let fixture = RuleFixture::new();
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let [old_rules, new_rules] = [(); 2].map(|()| fixture.compile_rules(&generate_chained_rules(rng)));
        let input = generate_input_map(&fixture, rng);
        let mut map = get_automapped(&input, &old_rules, 0);
        update_for_rules(&mut map, &old_rules, &new_rules, &mut CoveredTiles::default()).unwrap();
        assert_eq!(format_output(&map), format_output(&get_automapped(&input, &new_rules, 0)), "seed {seed}");

        let previous_map = map.clone();
        map.properties.set(SEED_PROPERTY, PropertyValue::Int(7));
        reapply_rules(&mut map, &previous_map, &new_rules, &mut CoveredTiles::default()).unwrap();
        assert_eq!(format_output(&map), format_output(&get_automapped(&input, &new_rules, 7)), "seed {seed}");
    }
}

#[test]
fn erasing_an_input_uncovers_the_tile_below_and_keeps_manual_corrections() {
    let fixture = RuleFixture::new();
    let rules = fixture.compile_rules(&[MapText::new(&[("input_A", "1-"), ("output_X", "5.")])]);
    let mut live = LiveMap::new(fixture.create_map(&MapText::new(&[("A", "1..."), ("X", "98..")])), &rules);
    live.draw_cell("A", ivec2(1, 0), 1);
    live.draw_cell("A", ivec2(2, 0), 1);
    assert_eq!(format_cells(&live.map, "X"), "955.");
    live.draw_cell("A", ivec2(1, 0), 0);
    live.draw_cell("A", ivec2(2, 0), 0);
    assert_eq!(format_cells(&live.map, "X"), "98..");
}

#[test]
fn drawing_on_an_infinite_map_reaches_any_cell() {
    let fixture = RuleFixture::new();
    let rules = fixture.compile_rules(&[MapText::new(&[("input_A", "_/1"), ("output_X", "5/6")])]);
    let text = MapText { origin: Some(IVec2::ZERO), ..MapText::new(&[("A", "2")]) };
    let mut live = LiveMap::new(fixture.create_map(&text), &rules);
    let cell = ivec2(-100_000, 50_000);
    live.draw_cell("A", cell, 1);
    live.draw_cell("A", cell - IVec2::Y, 1);
    assert_eq!(format_area(&live.map, "X", IRect::spanning(cell - ivec2(0, 2), cell)), "5/6/.");
}

#[test]
fn objects_follow_their_input() {
    let fixture = RuleFixture::new();
    let objects = r#"<objectgroup name="output_O"><object id="1" x="4" y="4" width="8" height="8"/></objectgroup>"#;
    let rules = fixture.compile_rules(&[MapText::new(&[("input_A", "1")]).with_xml(objects)]);
    let mut live = LiveMap::new(fixture.create_map(&MapText::new(&[("A", "...")])), &rules);
    let list_objects = |map: &Map| Vec::from_iter(map.objects().map(|object| (object.id, object.position.x)));
    live.draw_cell("A", ivec2(0, 0), 1);
    live.draw_cell("A", ivec2(1, 0), 1);
    assert_eq!(list_objects(&live.map), [(1, 4.0), (2, 20.0)]);
    live.draw_cell("A", ivec2(0, 0), 2);
    assert_eq!(list_objects(&live.map), [(2, 20.0)]);
}

#[test]
fn the_origin_of_a_cell_is_the_last_rule_that_wrote_it() {
    let fixture = RuleFixture::new();
    let rules = fixture.compile_rules(&[
        MapText::new(&[("input_A", "1.12"), ("output_X", "5.5.")]),
        MapText::new(&[("input_A", "3"), ("output_A", "4")]),
    ]);
    let map = get_automapped(&fixture.create_map(&MapText::new(&[("A", "1123"), ("X", "..5.")])), &rules, 0);
    let find_indices =
        |name, x| find_origin(&map, &rules, name, ivec2(x, 0), 0).map(|id| (id.rule_map_index, id.rule_index));
    assert_eq!([0, 1, 2, 3].map(|x| find_indices("X", x)), [Some((0, 0)), Some((0, 1)), None, None]);
    assert_eq!([2, 3].map(|x| find_indices("A", x)), [None, Some((1, 0))]);
}
