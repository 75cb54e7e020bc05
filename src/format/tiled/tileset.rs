//! Tilesets, embedded or in files of their own, and their tiles.

use std::sync::Arc;

use super::terrain::{self, TERRAINS, WANG_SETS};
use super::{fields, image, layer, map, object, property};
use crate::format::tree::{Out, Output, Reader, Scalar, When, Writer};
use crate::format::{Result, limits};
use crate::geometry::IVec2;
use crate::map::{
    AnimationFrame, Name, OverlayGrid, SourceLayout, Syntax, Tile, Tileset, TilesetSlot, Transformations, Value,
};

const ANIMATION: (&str, &str, &str) = ("animation", "frame", "animation");

fields!(read_fields, write_fields: Tileset {
    "version" Changed => version,
    "tiledversion" Changed => tiled_version,
    "name" Always => name,
    "class" Changed => class,
    "tilewidth" Always => tile_size.x,
    "tileheight" Always => tile_size.y,
    "spacing" InJson => spacing,
    "margin" InJson => margin,
});

fields!(read_look, write_look: Tileset {
    "backgroundcolor" Changed => background,
    "objectalignment" Changed => alignment,
    "tilerendersize" Changed => render_size,
    "fillmode" Changed => fill_mode,
});

fields!(read_offset, write_offset: IVec2 { "x" Always => x, "y" Always => y });

fields!(read_grid, write_grid: OverlayGrid {
    "orientation" Always => orientation,
    "width" Always => size.x,
    "height" Always => size.y,
});

fields!(read_transformations, write_transformations: Transformations {
    "hflip" Always => flip_x,
    "vflip" Always => flip_y,
    "rotate" Always => rotate,
    "preferuntransformed" Always => prefer_untransformed,
});

fields!(read_tile_fields, write_tile_fields: Tile {
    "terrain" Changed => terrain,
    "probability" Changed => probability,
});

fields!(read_frame, write_frame: AnimationFrame { "tileid" Always => tile, "duration" Always => milliseconds });

/// A number of tiles or columns. Nothing depends on it, so nonsense such as -1 is no reason to refuse a file.
#[derive(PartialEq)]
struct Count(u32);

impl Scalar for Count {
    const EXPECTED: Option<&'static str> = None;

    fn parse(value: &Value) -> Option<Self> {
        u32::parse(value).map(Self)
    }

    fn spell(&self, syntax: Syntax) -> Value<'_> {
        self.0.spell(syntax)
    }
}

pub fn read_slot(reader: &mut Reader) -> Result<TilesetSlot> {
    let (first_gid, source): (u32, Name) = (reader.get("firstgid")?, reader.get("source")?);
    if first_gid == 0 {
        return Err(reader.error("a tileset needs a `firstgid` of 1 or more"));
    }
    if source.is_empty() {
        return Ok(TilesetSlot { first_gid, source, tileset: Arc::new(read(reader)?), form: SourceLayout::default() });
    }
    let stand_in = Tileset { missing: true, ..Tileset::default() };
    Ok(TilesetSlot { first_gid, source, tileset: Arc::new(stand_in), form: reader.finish() })
}

pub fn read(reader: &mut Reader) -> Result<Tileset> {
    let mut tileset = Tileset::default();
    map::read_kind(reader)?;
    read_fields(reader, &mut tileset)?;
    tileset.tile_count = reader.get::<Option<Count>>("tilecount")?.map(|count| count.0);
    tileset.columns = reader.get::<Option<Count>>("columns")?.map(|count| count.0);
    read_look(reader, &mut tileset)?;
    let lengths = [tileset.tile_size.x, tileset.tile_size.y, tileset.spacing, tileset.margin];
    if lengths.iter().any(|length| !(0..=limits::IMAGE_SIDE).contains(length)) {
        return Err(
            reader.error(format!("a tileset's tile size, spacing and margin must be from 0 to {}", limits::IMAGE_SIDE))
        );
    }
    tileset.editor_settings = map::read_editor_settings(reader)?;
    reader.nested("tileoffset", |child| read_offset(child, &mut tileset.offset))?;
    reader.nested("grid", |child| read_grid(child, tileset.grid.insert(OverlayGrid::default())))?;
    reader.nested("transformations", |child| read_transformations(child, &mut tileset.transformations))?;
    tileset.properties = property::read_all(reader)?;
    tileset.image = image::read(reader)?;
    tileset.terrains = reader.wrapped_items(TERRAINS, terrain::read_color)?;
    tileset.tiles = reader.items("tiles", &["tile"], |_, item| read_tile(item))?.into();
    tileset.wang_sets = reader.wrapped_items(WANG_SETS, terrain::read_set)?;
    tileset.form = reader.finish();
    Ok(tileset)
}

fn read_tile(reader: &mut Reader) -> Result<Tile> {
    let mut tile = Tile { id: reader.get("id")?, class: object::read_class(reader)?, ..Tile::default() };
    tile.crop_origin = (reader.get("x")?, reader.get("y")?).into();
    tile.crop_size = (reader.get("width")?, reader.get("height")?).into();
    read_tile_fields(reader, &mut tile)?;
    tile.properties = property::read_all(reader)?;
    tile.image = image::read(reader)?;
    tile.collision = reader.child("objectgroup", layer::read_collision)?;
    tile.animation = reader.wrapped_items(ANIMATION, |item| {
        let mut frame = AnimationFrame::default();
        read_frame(item, &mut frame)?;
        Ok(AnimationFrame { form: item.finish(), ..frame })
    })?;
    tile.form = reader.finish();
    Ok(tile)
}

pub fn write_slot<'a>(slot: &'a TilesetSlot, output: &'a Output) -> Out<'a> {
    let embedded = slot.source.is_empty();
    let mut writer = Writer::new(output, "a tileset", if embedded { &slot.tileset.form } else { &slot.form });
    writer.state("firstgid", &slot.first_gid);
    if !embedded {
        writer.state("source", &slot.source);
        return writer.finish();
    }
    writer.omit("source");
    if writer.keeps_form() && writer.had("firstgid") {
        map::write_kind(&mut writer, "tileset");
    }
    write_content(writer, &slot.tileset)
}

pub fn write_file<'a>(tileset: &'a Tileset, output: &'a Output) -> Out<'a> {
    let mut writer = Writer::new(output, "the tileset", &tileset.form);
    map::write_kind(&mut writer, "tileset");
    write_content(writer, tileset)
}

fn write_content<'a>(mut writer: Writer<'a>, tileset: &'a Tileset) -> Out<'a> {
    let (default, output) = (Tileset::default(), writer.output);
    write_fields(&mut writer, tileset, &default);
    writer.computed("tilecount", tileset.tile_count.map(Count), None, When::Changed);
    writer.computed("columns", tileset.columns.map(Count), None, When::Changed);
    write_look(&mut writer, tileset, &default);
    map::write_editor_settings(&mut writer, &tileset.editor_settings);
    writer.nested("tileoffset", tileset.offset != default.offset, |child| {
        write_offset(child, &tileset.offset, &default.offset)
    });
    if let Some(grid) = &tileset.grid {
        writer.nested("grid", true, |child| write_grid(child, grid, &OverlayGrid::default()));
    }
    writer.nested("transformations", tileset.transformations != default.transformations, |child| {
        write_transformations(child, &tileset.transformations, &default.transformations);
    });
    property::write_all(&mut writer, &tileset.properties);
    image::write(&mut writer, tileset.image.as_ref(), When::Changed);
    writer.wrapped_items(TERRAINS, &tileset.terrains, terrain::write_terrain);
    // Phaser requires `tiles` in a tileset that has no `image`.
    let when = if output.is_fresh && tileset.image.is_none() { When::InJson } else { When::Changed };
    writer.items("tiles", tileset.tiles.as_slice(), when, |tile| ("tile", write_tile(tile, output)));
    writer.wrapped_items(WANG_SETS, &tileset.wang_sets, terrain::write_set);
    writer.finish()
}

fn write_tile<'a>(tile: &'a Tile, output: &'a Output) -> Out<'a> {
    let mut writer = Writer::new(output, "a tile", &tile.form);
    writer.field("id", &tile.id, &0, When::Always);
    let cropped = if tile.crop_size == IVec2::ZERO { When::Changed } else { When::Always };
    let (origin, size) = (&tile.crop_origin, &tile.crop_size);
    for (key, number) in [("x", &origin.x), ("y", &origin.y), ("width", &size.x), ("height", &size.y)] {
        writer.field(key, number, &0, cropped);
    }
    object::write_class(&mut writer, &tile.class, When::Changed);
    write_tile_fields(&mut writer, tile, &Tile::default());
    property::write_all(&mut writer, &tile.properties);
    image::write(&mut writer, tile.image.as_ref(), When::Changed);
    if let Some(collision) = &tile.collision {
        writer.put("objectgroup", layer::write(collision, None, output).1);
    }
    writer.wrapped_items(ANIMATION, &tile.animation, |frame, output| {
        let mut writer = Writer::new(output, "an animation frame", &frame.form);
        write_frame(&mut writer, frame, &AnimationFrame::default());
        writer.finish()
    });
    writer.finish()
}
