//! Every color syntax that Tiled accepts, in every field that holds a color.

use playtile::geometry::Color;
use playtile::map::{Content, Map, PropertyValue, Shape, Syntax};

use crate::samples::*;

pub const SPELLINGS: [(&str, [u8; 4]); 10] = [
    ("red", [255, 0, 0, 255]),
    ("green", [0, 128, 0, 255]),
    ("LightGoldenrodYellow", [250, 250, 210, 255]),
    ("dark slate grey", [47, 79, 79, 255]),
    ("transparent", [0; 4]),
    ("#1aF", [0x11, 0xaa, 0xff, 255]),
    ("#12AB56", [0x12, 0xab, 0x56, 255]),
    ("#80123456", [0x12, 0x34, 0x56, 0x80]),
    ("#123abcfff", [0x12, 0xab, 0xff, 255]),
    ("#1234abcd00ff", [0x12, 0xab, 0x01, 255]),
];

/// A map that has `spelling` in every color field.
fn build_colored_map(spelling: &str) -> String {
    let body = r#"<properties><property name="p" type="color" value="@"/></properties>
        <tileset firstgid="1" name="t" backgroundcolor="@">
        <wangsets><wangset name="w"><wangcolor name="c" color="@"/></wangset></wangsets></tileset>
        <objectgroup color="@" tintcolor="@"><object id="1"><text color="@">a</text></object></objectgroup>"#;
    tmx_with(r#"backgroundcolor="@""#, body).replace('@', spelling)
}

fn collect_colors(map: &Map) -> [Option<Color>; 7] {
    let (tileset, layer) = (&map.tilesets[0].tileset, &map.layers[0]);
    let Content::Objects(content) = &layer.content else { panic!("expected an object layer") };
    let Shape::Text(text) = &content.objects[0].shape else { panic!("expected a text object") };
    let PropertyValue::Color(property) = map.properties.0[0].value else { panic!("expected a color property") };
    let wang_color = tileset.wang_sets[0].colors[0].color;
    [map.background, property, tileset.background, wang_color, content.color, layer.tint, Some(text.color)]
}

#[test]
fn every_color_syntax_is_read_in_every_field_and_saved_unchanged() {
    let json = text(&parse(&build_colored_map("#01020304")), Syntax::Json);
    for (spelling, expected) in SPELLINGS {
        for source in [build_colored_map(spelling), json.replace("#01020304", spelling)] {
            let map = survives(&source);
            assert_eq!(collect_colors(&map), [Some(Color(expected)); 7], "{spelling}");
            assert_eq!(text(&map, map.style.syntax).matches(&format!("\"{spelling}\"")).count(), 7, "{spelling}");
        }
    }
}

#[test]
fn an_invalid_color_is_ignored_and_saved_unchanged() {
    for spelling in ["ff0000", "#ff00", "reddish", "rebeccapurple", "rgb(1,2,3)"] {
        let map = parse(&tmx_with(&format!(r#"backgroundcolor="{spelling}""#), ""));
        assert_eq!(map.background, None, "{spelling}");
        assert!(text(&map, Syntax::Xml).contains(spelling));
    }
}

#[test]
fn a_color_key_can_be_a_name_in_json_only() {
    let json = tmj(r#""tilesets":[{"firstgid":1,"image":"a.png","transparentcolor":"magenta"}]"#);
    let xml = tmx(r#"<tileset firstgid="1"><image source="a.png" trans="magenta"/></tileset>"#);
    for (source, expected) in [(json, Some(Color([255, 0, 255, 255]))), (xml, None)] {
        let map = survives(&source);
        assert_eq!(map.tilesets[0].tileset.image.as_ref().unwrap().color_key, expected);
        assert!(text(&map, map.style.syntax).contains("magenta"));
    }
}
