//! Seeded random maps and rule maps that use every option.

use fastrand::Rng;
use playtile::geometry::ivec2;

use super::rule_maps::{MapText, format_properties};

/// The side of the square that each rule is drawn in. Two blank columns separate the squares.
const RULE_SIDE: usize = 3;

/// What generated rules may do.
pub struct RuleProfile<'a> {
    pub input_layers: &'a [&'a str],
    pub output_layers: &'a [&'a str],
    pub has_chance: bool,
}

fn choose_text<'a>(rng: &mut Rng, texts: &[&'a str]) -> &'a str {
    texts[rng.usize(..texts.len())]
}

fn choose_symbol(rng: &mut Rng, symbols: &str) -> char {
    char::from(symbols.as_bytes()[rng.usize(..symbols.len())])
}

/// Returns each of `options` with a chance of one in `odds`.
fn choose_options(rng: &mut Rng, odds: u8, options: &[&str]) -> String {
    Vec::from_iter(options.iter().copied().filter(|_| rng.u8(..odds) == 0)).join(" ")
}

fn generate_rows(width: usize, height: usize, mut get_symbol: impl FnMut(usize, usize) -> char) -> String {
    Vec::from_iter((0..height).map(|y| String::from_iter((0..width).map(|x| get_symbol(x, y))))).join("/")
}

/// A finite or infinite map of any orientation, with the layers `A` and `B` and the sparse layer `X`.
pub fn generate_map(rng: &mut Rng, max_side: usize) -> MapText {
    let width = if rng.u8(..8) == 0 { rng.usize(60..70) } else { rng.usize(1..=max_side) };
    let height = rng.usize(1..=max_side);
    let layers = [("A", "..11122a3"), ("B", "....12b"), ("X", "........89")]
        .map(|(name, symbols)| (name.into(), generate_rows(width, height, |_, _| choose_symbol(rng, symbols))));
    let orientation = choose_text(rng, &["orthogonal", "isometric", "staggered", "hexagonal", "oblique"]);
    MapText {
        attributes: format!(r#"orientation="{orientation}" hexsidelength="8" staggeraxis="y" staggerindex="odd""#),
        layers: layers.into(),
        origin: (rng.u8(..4) == 0).then(|| ivec2(rng.i32(-20..20), rng.i32(-20..20))),
        ..MapText::default()
    }
}

/// A modern or legacy rule map.
pub fn generate_rule_map(rng: &mut Rng, profile: &RuleProfile) -> MapText {
    const STRIDE: usize = RULE_SIDE + 2;
    let sizes = Vec::from_iter((0..rng.usize(1..5)).map(|_| [(); 2].map(|()| rng.usize(1..=RULE_SIDE))));
    let generate_layer = |rng: &mut Rng, symbols: &str| {
        generate_rows(sizes.len() * STRIDE, RULE_SIDE, |x, y| {
            let [width, height] = sizes[x / STRIDE];
            if x % STRIDE < width && y < height { choose_symbol(rng, symbols) } else { '.' }
        })
    };
    let mut layers = Vec::new();
    let region_names =
        choose_text(rng, &["", "", "", "regions", "Regions_input regions_output", "regions_input", "regions_output"]);
    for name in region_names.split_whitespace() {
        layers.push((name.into(), generate_layer(rng, "111.")));
    }
    for _ in 0..rng.usize(1..4) {
        let role = choose_text(rng, &["input", "input", "Input", "inputnot", "input2", "inputnot2"]);
        let options = choose_options(rng, 6, &["AutoEmpty=true", "IgnoreHorizontalFlip=true"]);
        let heading = format!("{role}_{} {options}", choose_text(rng, profile.input_layers));
        layers.push((heading, generate_layer(rng, "........11122a!-#_?")));
    }
    // Without chance all outputs have one index, so that none is chosen at random.
    let roles = ["output", "output1", "output2"];
    let fixed_role = choose_text(rng, &roles);
    for _ in 0..rng.usize(1..4) {
        let role = if profile.has_chance { choose_text(rng, &roles) } else { fixed_role };
        layers.push((
            format!("{role}_{}", choose_text(rng, profile.output_layers)),
            generate_layer(rng, "...1234567a_-"),
        ));
    }

    let mut rule_options = vec!["ModX=2", "ModY=3", "OffsetX=1", "OffsetY=-1", "NoOverlappingOutput=true"];
    rule_options.extend(profile.has_chance.then_some("Probability=0.6"));
    let map_options = ["DeleteTiles=true", "MatchOutsideMap=true", "OverflowBorder=true", "WrapBorder=true"];
    let order = choose_text(
        rng,
        &["", "MatchInOrder=true", "MatchInOrder=false", "NoOverlappingRules=1", "AutomappingRadius=2"],
    );
    let properties =
        format!("{order} {} {}", choose_options(rng, 6, &map_options), choose_options(rng, 9, &rule_options));
    rule_options.push("Disabled=true");
    let extra_xml = format!(
        r#"<objectgroup name="rule_options"><object id="1" x="0" y="0" width="{}" height="48">{}</object></objectgroup>"#,
        rng.usize(..STRIDE * 32),
        format_properties(&choose_options(rng, 5, &rule_options))
    );
    MapText { properties, layers, extra_xml, ..MapText::default() }
}
