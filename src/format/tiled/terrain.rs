//! Wang sets in their old and new forms, and terrain types.

use super::fields;
use super::property::{self, WordFlag};
use crate::format::Result;
use crate::format::tree::{Out, Output, Reader, Scalar, When, Writer};
use crate::map::{Syntax, TerrainCorners, Value, WangColor, WangId, WangSet, WangTile};

pub const WANG_SETS: (&str, &str, &str) = ("wangsets", "wangset", "wangsets");
pub const TERRAINS: (&str, &str, &str) = ("terraintypes", "terrain", "terrains");

fields!(read_set_fields, write_set_fields: WangSet {
    "name" Always => name,
    "class" Changed => class,
    "type" Changed => kind,
    "tile" Always => tile,
});

fields!(read_color_fields, write_color_fields: WangColor {
    "name" Always => name,
    "class" Changed => class,
    "color" Changed => color,
    "tile" Always => tile,
});

/// A JSON array of numbers, or the same joined by commas, where an empty place is -1.
fn numbers<const N: usize>(value: &Value) -> Option<[i64; N]> {
    let numbers: Option<Vec<i64>> = match value {
        Value::Text(text) => {
            text.split(',').map(|part| if part.is_empty() { Some(-1) } else { part.trim().parse().ok() }).collect()
        }
        other => other.items().iter().map(i64::parse).collect(),
    };
    numbers?.try_into().ok()
}

fn spell_numbers(numbers: impl Iterator<Item = i64>, syntax: Syntax) -> Value<'static> {
    let word = |number: i64| if number < 0 { String::new() } else { number.to_string() };
    match syntax {
        Syntax::Json => Value::List(numbers.map(Value::Int).collect()),
        Syntax::Xml => Value::Text(numbers.map(word).collect::<Vec<_>>().join(",").into()),
    }
}

impl Scalar for TerrainCorners {
    const EXPECTED: Option<&'static str> = None;

    fn parse(value: &Value) -> Option<Self> {
        Some(Self(numbers(value)?.map(|index| index.clamp(-1, i32::MAX.into()) as i32)))
    }

    fn spell(&self, syntax: Syntax) -> Value<'_> {
        spell_numbers(self.0.into_iter().map(i64::from), syntax)
    }
}

impl Scalar for WangId {
    const EXPECTED: Option<&'static str> = Some("eight colour numbers");

    fn parse(value: &Value) -> Option<Self> {
        if let Some(digits) = value.as_str().and_then(|text| text.strip_prefix("0x")) {
            let packed = u32::from_str_radix(digits, 16).ok()?;
            return Some(Self(std::array::from_fn(|place| (packed >> (4 * place) & 15) as u8)));
        }
        let colors = numbers::<8>(value)?;
        colors.iter().all(|color| (0..=255).contains(color)).then(|| Self(colors.map(|color| color as u8)))
    }

    fn spell(&self, syntax: Syntax) -> Value<'_> {
        spell_numbers(self.0.into_iter().map(i64::from), syntax)
    }
}

pub fn read_set(reader: &mut Reader) -> Result<WangSet> {
    let mut set = WangSet::default();
    read_set_fields(reader, &mut set)?;
    set.edge_colors = reader.items("edgecolors", &["wangedgecolor"], |_, item| read_color(item))?;
    set.corner_colors = reader.items("cornercolors", &["wangcornercolor"], |_, item| read_color(item))?;
    set.colors = reader.items("colors", &["wangcolor"], |_, item| read_color(item))?;
    set.tiles = reader.items("wangtiles", &["wangtile"], |_, item| {
        let mut flag = |key| Result::Ok(item.get::<Option<WordFlag>>(key)?.is_some_and(|flag| flag.0));
        let (flip_x, flip_y, flip_diagonal) = (flag("hflip")?, flag("vflip")?, flag("dflip")?);
        Ok(WangTile {
            tile: item.get("tileid")?,
            id: item.get("wangid")?,
            flip_x,
            flip_y,
            flip_diagonal,
            form: item.finish(),
        })
    })?;
    set.properties = property::read_all(reader)?;
    set.form = reader.finish();
    Ok(set)
}

pub fn read_color(reader: &mut Reader) -> Result<WangColor> {
    let mut color = WangColor::default();
    read_color_fields(reader, &mut color)?;
    reader.field("probability", &mut color.probability)?;
    color.properties = property::read_all(reader)?;
    color.form = reader.finish();
    Ok(color)
}

pub fn write_set<'a>(set: &'a WangSet, output: &'a Output) -> Out<'a> {
    let mut writer = Writer::new(output, "a Wang set", &set.form);
    write_set_fields(&mut writer, set, &WangSet::default());
    let is_old = set.is_old();
    let lists = [
        ("edgecolors", "wangedgecolor", &set.edge_colors, is_old),
        ("cornercolors", "wangcornercolor", &set.corner_colors, is_old),
        ("colors", "wangcolor", &set.colors, !is_old),
    ];
    for (key, element, colors, usual) in lists {
        let when = if usual { When::InJson } else { When::Changed };
        writer.items(key, colors, when, move |color| (element, write_color(color, When::Always, output)));
    }
    writer.items("wangtiles", &set.tiles, When::InJson, move |tile| ("wangtile", write_tile(tile, is_old, output)));
    property::write_all(&mut writer, &set.properties);
    writer.finish()
}

fn write_tile<'a>(tile: &'a WangTile, in_old_set: bool, output: &'a Output) -> Out<'a> {
    let mut writer = Writer::new(output, "a Wang tile", &tile.form);
    writer.state("tileid", &tile.tile);
    if in_old_set && writer.is_xml() && !writer.keeps_form() {
        let packed = tile.id.0.iter().rev().fold(0_u32, |packed, &color| packed << 4 | u32::from(color & 15));
        writer.put("wangid", Out::Value(Value::Text(format!("{packed:#x}").into())));
    } else {
        writer.state("wangid", &tile.id);
    }
    for (key, flag) in [("hflip", tile.flip_x), ("vflip", tile.flip_y), ("dflip", tile.flip_diagonal)] {
        if flag || (writer.keeps_form() && writer.had(key)) {
            writer.computed(key, Some(WordFlag(flag)), None, When::Always);
        }
    }
    writer.finish()
}

pub fn write_terrain<'a>(terrain: &'a WangColor, output: &'a Output) -> Out<'a> {
    write_color(terrain, When::Changed, output)
}

fn write_color<'a>(color: &'a WangColor, probability: When, output: &'a Output) -> Out<'a> {
    let mut writer = Writer::new(output, "a terrain", &color.form);
    write_color_fields(&mut writer, color, &WangColor::default());
    writer.field("probability", &color.probability, &1.0, probability);
    property::write_all(&mut writer, &color.properties);
    writer.finish()
}
