//! Tiled's maps, tilesets, templates and project files, in XML and JSON.

mod cell_codec;
mod cells;
mod image;
mod layer;
mod map;
mod object;
mod object_types;
mod project;
#[cfg(feature = "editing")]
mod project_file;
mod property;
mod terrain;
mod tileset;
mod upgrade;

#[cfg(feature = "export")]
pub(crate) use self::{cell_codec::encode as encode_cells, cells::chunk_size};
pub use object_types::read_object_types;
pub use project::read_custom_types;
#[cfg(feature = "editing")]
pub use project_file::{TiledProject, write_class_member};

use super::tree::{self, Document, Input, Notes, Out, Output, Reader, Source};
use super::{FormatError, Result};
use crate::map::{Aside, CustomTypes, FileStyle, Map, Syntax, Template, Tileset, Value};

/// The bytes of a file, and what writing it changed or could not carry.
#[derive(Debug)]
pub struct Written {
    /// The whole file.
    pub bytes: Vec<u8>,
    /// Sentences for the user.
    pub notes: Vec<String>,
}

/// Declares a type's plain fields once, for both directions, in the order of Tiled's XML.
macro_rules! fields {
    ($read:ident, $write:ident: $type:ty { $($key:literal $when:ident => $($field:ident).+),* $(,)? }) => {
        fn $read(reader: &mut Reader, target: &mut $type) -> Result<()> {
            $(reader.field($key, &mut target.$($field).+)?;)*
            Ok(())
        }

        fn $write<'a>(writer: &mut Writer<'a>, value: &'a $type, default: &$type) {
            $(writer.field($key, &value.$($field).+, &default.$($field).+, When::$when);)*
        }
    };
}
use fields;

/// Reads a TMX or TMJ map. External tilesets and templates are named but not loaded.
pub fn read_map(bytes: &[u8]) -> Result<Map> {
    let (map, style) = read(bytes, "map", map::read)?;
    Ok(Map { style, ..map })
}

/// Reads a TSX or TSJ tileset.
pub fn read_tileset(bytes: &[u8]) -> Result<Tileset> {
    let (tileset, style) = read(bytes, "tileset", tileset::read)?;
    Ok(Tileset { style, ..tileset })
}

/// Reads a TX or TJ template.
pub fn read_template(bytes: &[u8]) -> Result<Template> {
    let (template, style) = read(bytes, "template", object::read_template)?;
    Ok(Template { style, ..template })
}

/// Writes a map. In the syntax that it was read from, only what was edited changes.
pub fn write_map(map: &Map, syntax: Syntax, types: &CustomTypes) -> Result<Written> {
    write_map_to(map, &output(syntax, &map.version, types))
}

/// Writes a map as Tiled writes a new one, whatever form it was read in. Unknown data is left out.
pub fn write_fresh_map(map: &Map, syntax: Syntax, types: &CustomTypes) -> Result<Written> {
    let map = Map { style: Aside(FileStyle::new(syntax)), ..map.clone() };
    write_map_to(&map, &Output { is_fresh: true, ..output(syntax, &map.version, types) })
}

fn write_map_to(map: &Map, output: &Output) -> Result<Written> {
    map::check_counts(map)?;
    let map = &*object::fill_tile_object_sizes(map, output);
    let packed = cells::pack_layers(map, output)?;
    let row_length = if map.infinite { cells::chunk_size(map).x } else { map.size.x };
    write("map", map::write(map, &packed, output), &map.style, output, row_length as usize)
}

/// Writes a tileset as a file of its own.
pub fn write_tileset(tileset: &Tileset, syntax: Syntax, types: &CustomTypes) -> Result<Written> {
    let output = output(syntax, &tileset.version, types);
    write("tileset", tileset::write_file(tileset, &output), &tileset.style, &output, 0)
}

/// Writes a template.
pub fn write_template(template: &Template, syntax: Syntax, types: &CustomTypes) -> Result<Written> {
    let output = output(syntax, "", types);
    write("template", object::write_template(template, &output), &template.style, &output, 0)
}

/// What the user is told about a file in a JSON layout older than Tiled 1.2.
pub const UPGRADE_NOTE: &str = "The JSON layout from before Tiled 1.2 becomes that of 1.2: `properties` and `tiles` \
    turn from objects into arrays, and the version into 1.2. A game that reads the old layout must follow";

fn read<T>(bytes: &[u8], kind: &str, read: fn(&mut Reader) -> Result<T>) -> Result<(T, Aside<FileStyle>)> {
    let source = Source::decode(bytes)?;
    let Document { root_name, mut root, mut style } = tree::parse(&source)?;
    let found = if style.syntax == Syntax::Xml { &root_name } else { json_kind(&root) };
    if found != kind {
        let known = ["map", "tileset", "template"].contains(&found);
        let instead = if known { format!(" but a {found}") } else { String::new() };
        return Err(FormatError::new(format!("it is not a Tiled {kind}{instead}")));
    }
    style.upgraded = style.syntax == Syntax::Json && upgrade::upgrade(&mut root);
    let input = Input::new(&source.text, style.syntax);
    Ok((read(&mut input.reader(&root_name, root)?)?, Aside(style)))
}

/// What a JSON file is. Before Tiled 1.0 it did not say.
fn json_kind<'v>(root: &'v Value) -> &'v str {
    let has = |key| root.get(key).is_some();
    match root.get("type").and_then(Value::as_str) {
        Some(kind) => kind,
        None if has("layers") && has("tilewidth") => "map",
        None if has("tilewidth") && (has("image") || has("tiles")) => "tileset",
        None if has("object") => "template",
        None => "",
    }
}

fn output(syntax: Syntax, version: &str, types: &CustomTypes) -> Output {
    let type_key = if version == "1.9" { "class" } else { "type" };
    Output { syntax, notes: Notes::default(), type_key, types: types.clone(), is_fresh: false }
}

fn write(kind: &str, root: Out, as_read: &FileStyle, output: &Output, row_length: usize) -> Result<Written> {
    let mut style = as_read.clone();
    if style.upgraded {
        output.notes.add(UPGRADE_NOTE);
    }
    if style.syntax != output.syntax {
        let around_root = format!("{}{}", style.prolog, style.epilog);
        for (start, what) in [("<!DOCTYPE", "The DOCTYPE"), ("<!--", "A comment outside the root")] {
            if around_root.contains(start) {
                output.notes.add(format!("{what} is left out: JSON has no place for it"));
            }
        }
        style = FileStyle::new(output.syntax);
        style.newline = as_read.newline;
        style.prolog = style.prolog.replace('\n', style.newline);
        style.epilog = style.epilog.replace('\n', style.newline);
    }
    let bytes = tree::print(kind, root, &style, row_length, &output.notes)?;
    Ok(Written { bytes, notes: output.notes.take() })
}
