//! The meaning of each kind of layer, special tile and option.

use playtile::automap::apply_rules;
use playtile::geometry::{IRect, IVec2, ivec2};
use playtile::map::PropertyValue;

use super::rule_maps::{MapText, format_cells};
use super::{RuleFixture, get_automapped};

/// The layers and properties of a rule map, the layer `A` of a map, and the expected last output layer.
type Case = (&'static [(&'static str, &'static str)], &'static str, &'static str, &'static str);

const CASES: &[Case] = &[
    (&[("input_A", "1"), ("input_A", "2"), ("output_X", "5")], "", "123.", "55.."),
    (&[("input1_A", "11"), ("input2_A", "22"), ("output_X", "5.")], "", "1122", "5.5."),
    (&[("inputnot_A", "1"), ("output_X", "5")], "", "12.", ".55"),
    (&[("input_A", "1"), ("input_A", "!"), ("output_X", "5")], "", "12.", ".55"),
    (&[("input_A", "#_"), ("output_X", "5.")], "", "12.3", ".5.."),
    (&[("input_A", "1?"), ("output_X", "5.")], "", "1121.", ".5.5."),
    (&[("input_A", "1-1"), ("output_X", ".5.")], "", "121", ".5."),
    (&[("input_A", "1"), ("output_A", "_")], "", "121", ".2."),
    (&[("input_A AutoEmpty=true", "1."), ("input_B", "--"), ("output_X", "5.")], "", "11.", ".5."),
    (&[("input_A", "1"), ("output_X", "5")], "", "1a", "5."),
    (&[("input_A IgnoreHorizontalFlip=true", "1"), ("output_X", "a")], "", "1a", "aa"),
    (&[("input_A", "_1"), ("output_X", ".5")], "", "11", ".."),
    (&[("input_A", "_1"), ("output_X", ".5")], "MatchOutsideMap=true", "11", "5."),
    (&[("input_A", "11"), ("output_X", ".5")], "OverflowBorder=true", "12", "5."),
    (&[("input_A", "21"), ("output_X", "56")], "WrapBorder=true", "1.2", "6.5"),
    (&[("input_A", "12"), ("output_A", ".1")], "", "1222", "1122"),
    (&[("input_A", "12"), ("output_A", ".1")], "MatchInOrder=true", "1222", "1111"),
    (&[("input_A", "1"), ("output_X", "5")], "ModX=2 OffsetX=1", "11111", ".5.5."),
    (&[("input_A", "11"), ("output_X", "56")], "NoOverlappingOutput=true", "11111", "5656."),
    (&[("input_A", "1"), ("output_X", "5")], "disabled=1", "1", "."),
    (&[("input_A", "1"), ("output1_X Probability=0", "5"), ("output2_X", "6")], "", "111", "666"),
    // A blank cell of a legacy region is any tile that the rule does not use, and legacy rules match in order.
    (&[("Regions", "11"), ("Input_A", "1."), ("Output_X", "5.")], "", "1121.", ".5..."),
    (
        &[("regions_input", "11."), ("regions_output", ".1."), ("input_A", "12."), ("output_A", "919")],
        "",
        "1222",
        "1111",
    ),
];

#[test]
fn each_option_has_its_documented_effect() {
    let fixture = RuleFixture::new();
    for (layers, properties, input, expected) in CASES {
        let rules = fixture.compile_rules(&[MapText::new(layers).with_properties(properties)]);
        let map = get_automapped(&fixture.create_map(&MapText::new(&[("A", input)])), &rules, 0);
        let (_, name) = layers.last().unwrap().0.split_once('_').unwrap();
        assert_eq!(format_cells(&map, name), *expected, "{layers:?} {properties}");
    }
}

#[test]
fn locks_delete_tiles_and_a_selection_limit_what_is_written() {
    let fixture = RuleFixture::new();
    let compile_rules = |properties| {
        fixture.compile_rules(&[MapText::new(&[("input_A", "1"), ("output_X", "5")]).with_properties(properties)])
    };
    let mut map = fixture.create_map(&MapText::new(&[("A", "12.1"), ("X", "9999")]));
    assert_eq!(format_cells(&get_automapped(&map, &compile_rules("DeleteTiles=true"), 0), "X"), "5.95");
    map.layers[1].locked = true;
    assert_eq!(get_automapped(&map, &compile_rules(""), 0), map);
    apply_rules(&mut map, &compile_rules("IgnoreLock=true"), Some(&[IRect::new(ivec2(2, 0), ivec2(9, 9))]), 0).unwrap();
    assert_eq!(format_cells(&map, "X"), "9995");
}

#[test]
fn chance_follows_the_weights_and_depends_only_on_seed_rule_and_cell() {
    let fixture = RuleFixture::new();
    let map = fixture.create_map(&MapText::new(&[("A", &vec!["1".repeat(100); 100].join("/"))]));
    let apply_layers = |[input, first, second]: [&str; 3], seed| {
        let layers = [("input_A", input), ("output1_X Probability=3", first), ("output2_X", second)];
        let rules = fixture.compile_rules(&[MapText::new(&layers).with_properties("Probability=0.4")]);
        format_cells(&get_automapped(&map, &rules, seed), "X")
    };
    let cells = apply_layers(["1", "5", "6"], 0);
    assert!((2850..3150).contains(&cells.matches('5').count()));
    assert!((900..1100).contains(&cells.matches('6').count()));
    assert_ne!(apply_layers(["1", "5", "6"], 1), cells);
    assert_eq!(apply_layers(["2.1", "7.5", "8.6"], 0), cells);
}

#[test]
fn objects_and_layer_properties_are_copied_once() {
    let fixture = RuleFixture::new();
    let objects = r#"<objectgroup name="output_O"><properties><property name="depth" type="int" value="3"/></properties>
        <object id="7" gid="2" x="0" y="16" width="16" height="16"/>
        <object id="8" x="4" y="4"><properties><property name="to" type="object" value="7"/></properties><point/></object>
        </objectgroup>"#;
    let rules = fixture.compile_rules(&[MapText::new(&[("input_A", "1")]).with_xml(objects)]);
    let map = get_automapped(&fixture.create_map(&MapText::new(&[("A", "1.1")])), &rules, 0);
    let objects = Vec::from_iter(map.objects().map(|it| (it.id, it.position.x, it.properties.get("to").cloned())));
    let link = |id| Some(PropertyValue::Object(id));
    assert_eq!(objects, [(1, 0.0, None), (2, 4.0, link(1)), (3, 32.0, None), (4, 36.0, link(3))]);
    assert_eq!(map.layers[1].properties.get("depth"), Some(&PropertyValue::Int(3)));
    assert_eq!(get_automapped(&map, &rules, 0), map);
}

#[test]
fn a_region_over_the_limit_is_refused() {
    let fixture = RuleFixture::new();
    let rules = fixture.compile_rules(&[MapText::new(&[("input_A", "1"), ("output_X", "5")])]);
    let mut map = fixture.create_map(&MapText { origin: Some(IVec2::ZERO), ..MapText::new(&[("A", "1")]) });
    map.layers[0].grid_mut().unwrap().set(IVec2::splat(100_000), playtile::map::Gid(1));
    let error = apply_rules(&mut map, &rules, None, 0).unwrap_err();
    assert!(error.to_string().contains("over the limit"), "{error}");
    assert_eq!(map.layers.len(), 1);
}
