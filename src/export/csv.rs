//! CSV tables: one for each tile layer, and the tilesets, the collision grid, the entities and the zones.

use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexSet;
use rayon::prelude::*;

use super::job::FileContent;
use super::{ExportJob, Format, resolve, table};
use crate::engine::Cell;
use crate::format_count;
use crate::geometry::{DVec2, IRect, IVec2, ivec2, without_noise};
use crate::map::{CHUNK_SIDE, Content, Map, Object, PropertyValue, Shape};
use crate::project::{Error, LoadedMap, Result, Rules, Stage, binding, files, is_builtin};

pub const FORMAT: Format = Format {
    name: "csv",
    about: "A CSV file for each tile layer, and the tilesets, collision grid, entities and zones.",
    extensions: &[],
    checkout_directories: &[],
    write,
    list_losses: |loaded, _| list_losses(loaded),
};

const OBJECT_COLUMNS: [&str; 8] = ["id", "kind", "name", "layer", "x", "y", "width", "height"];
const TILESET_COLUMNS: [&str; 10] =
    ["firstgid", "name", "tilecount", "columns", "tilewidth", "tileheight", "margin", "spacing", "image", "source"];
/// The number of columns of the collision grid that are compiled at a time.
const COLLISION_WINDOW_WIDTH: i32 = 1024;

fn write(job: &mut ExportJob) -> Result<()> {
    for (index, loaded) in job.maps.clone().iter().enumerate() {
        let map = resolve::resolve_with_kind_defaults(loaded, job.workspace)?;
        let directory = job.get_map_directory(index);
        let bounds = loaded.map.cell_bounds();
        table::check_table_size(bounds, loaded)?;
        let mut warnings = list_losses(loaded);
        let tables = [
            ("entities.csv", format_objects(&map, &loaded.project.rules, false)),
            ("zones.csv", format_objects(&map, &loaded.project.rules, true)),
            ("tilesets.csv", format_tilesets(&map, &loaded.map, &job.output_directory.join(&directory))),
        ];
        for (name, table) in tables {
            job.add_file(&directory.join(name), table.map_err(|cause| Error::new(&loaded.path, cause))?);
        }
        match Stage::new(loaded, &job.workspace.registry) {
            Ok(stage) => {
                let content = FileContent::Stream(Box::new(move |writer| write_collision_grid(writer, &stage, bounds)));
                job.add_file(&directory.join("collision.csv"), content);
            }
            Err(error) => warnings.push(format!("There is no collision grid: {}", error.cause)),
        }
        for layer in loaded.map.all_layers() {
            let Some(grid) = layer.grid() else { continue };
            let area = bounds.translated(-layer.first_cell());
            let content = table::create_layer_table(grid.clone(), area, |gid, row| table::append_integer(row, gid.0));
            let preferred_path = directory.join(format!("{}.csv", files::safe_name(&layer.name)));
            let path = job.add_file(&preferred_path, content);
            if path != preferred_path {
                warnings.push(format_renamed_layer(&layer.name, &path, &preferred_path));
            }
        }
        job.add_warnings(index, warnings);
    }
    Ok(())
}

/// Formats the warning for a layer that is written to `path` because `preferred_path` is in use.
pub fn format_renamed_layer(layer_name: &str, path: &Path, preferred_path: &Path) -> String {
    let preferred_name = files::name(preferred_path);
    format!("The layer `{layer_name}` is written to {}, because {preferred_name} is another table", path.display())
}

fn list_losses(LoadedMap { map, project, .. }: &LoadedMap) -> Vec<String> {
    let mut losses = IndexSet::new();
    for placed in map.placed_layers() {
        let name = &placed.layer.name;
        let find_kind = project.rules.kinds_on(map, placed.layer);
        let omitted_count = placed.layer.objects().iter().filter(|object| find_kind(object).is_none()).count();
        losses.extend(match placed.layer.content {
            Content::Image(_) => Some(format!("The image layer `{name}` is left out")),
            Content::Tiles(_) if placed.offset != DVec2::ZERO => Some(format!("The offset of `{name}` is left out")),
            _ if omitted_count > 0 => Some(format!(
                "What is neither entity nor zone on `{name}` is left out: {}",
                format_count(omitted_count, "object")
            )),
            _ => None,
        });
        let is_box =
            |object: &Object| object.rotation == 0.0 && matches!(object.shape, Shape::Rectangle | Shape::Point);
        if placed.layer.objects().iter().any(|object| !is_box(object) && find_kind(object).is_some()) {
            losses.insert(format!("The shapes and rotations on `{name}` become their bounding boxes"));
        }
    }
    let origin = map.cell_bounds().min;
    losses.extend((origin != IVec2::ZERO).then(|| format!("The tables start at cell {},{}", origin.x, origin.y)));
    losses.into_iter().collect()
}

/// Returns the digit for solid, one-way, ladder, hazard, breakable, or a slope or partial cell.
fn get_collision_digit(cell: &Cell) -> u8 {
    match cell.colliders.first() {
        _ if cell.is_wall() => b'1',
        Some(collider) if collider.breakable => b'5',
        Some(collider) if collider.one_way => b'2',
        Some(_) => b'6',
        None if cell.hazard.is_some() => b'4',
        None => b'3',
    }
}

/// Compiles and writes the collision grid band by band. The level's own grid would cache every block.
fn write_collision_grid(writer: &mut dyn Write, stage: &Stage, bounds: IRect) -> io::Result<()> {
    for band in table::split_into_bands(bounds, CHUNK_SIDE) {
        let window_size = ivec2(COLLISION_WINDOW_WIDTH, band.size().y);
        let get_window = |index| IRect::new(band.min + ivec2(index * window_size.x, 0), window_size).intersection(band);
        let compile_window = |index| -> Option<Vec<u8>> {
            let window = get_window(index);
            let grid = stage.create_collision_grid(window)?;
            Some(window.cells().map(|cell| grid.cell(cell).map_or(b'0', get_collision_digit)).collect())
        };
        let window_count = (band.size().x + window_size.x - 1) / window_size.x;
        let windows: Option<Vec<_>> = (0..window_count).into_par_iter().map(compile_window).collect();
        let windows = windows.ok_or_else(|| io::Error::other("the collision grid exceeds the cell limit"))?;
        table::write_rows(writer, band, || {
            |cell: IVec2, row: &mut Vec<u8>| {
                let offset = cell - band.min;
                let digits = &windows[(offset.x / window_size.x) as usize];
                let width = window_size.x.min(band.size().x - offset.x / window_size.x * window_size.x);
                row.push(digits[(offset.y * width + offset.x % window_size.x) as usize]);
            }
        })?;
    }
    Ok(())
}

/// Prefixes text that a spreadsheet would evaluate as a formula with an apostrophe.
fn escape_formula(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula && text.parse::<f64>().is_err() { format!("'{text}") } else { text.into() }
}

fn convert_to_json(value: &PropertyValue) -> serde_json::Value {
    match value {
        PropertyValue::Class(members) => {
            members.iter().map(|member| (member.name.as_str(), convert_to_json(&member.value))).collect()
        }
        PropertyValue::List(items) => items.iter().map(|item| convert_to_json(&item.value)).collect(),
        PropertyValue::Int(int) => (*int).into(),
        PropertyValue::Object(id) => (*id).into(),
        other => serde_json::json!(binding::setting(other)),
    }
}

fn finish_table(table: csv::Writer<Vec<u8>>) -> csv::Result<Vec<u8>> {
    table.into_inner().map_err(|error| error.into_error().into())
}

/// Formats one row for each tileset of the resolved `map`, with paths relative to `output_directory`.
fn format_tilesets(map: &Map, source: &Map, output_directory: &Path) -> csv::Result<Vec<u8>> {
    let format_path = |reference: Option<&str>| {
        let path = reference.filter(|text| !text.is_empty()).map(|text| files::resolve(&map.directory, text));
        let path = path.filter(|path| !is_builtin(path));
        path.map(|path| escape_formula(&files::reference(output_directory, &path))).unwrap_or_default()
    };
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(TILESET_COLUMNS)?;
    for slot in &map.tilesets {
        let tileset = &slot.tileset;
        let source_slot = source.tilesets.iter().rfind(|other| other.first_gid == slot.first_gid);
        table.serialize((
            slot.first_gid,
            escape_formula(&tileset.name),
            tileset.tile_count,
            tileset.columns,
            tileset.tile_size.x,
            tileset.tile_size.y,
            tileset.margin,
            tileset.spacing,
            format_path(tileset.image.as_ref().map(|image| image.source.as_str())),
            format_path(source_slot.map(|slot| slot.source.as_str())),
        ))?;
    }
    finish_table(table)
}

/// Formats one row for each zone, or else for each entity: its bounds in map pixels, and a column for each property.
fn format_objects(map: &Map, rules: &Rules, is_zone_table: bool) -> csv::Result<Vec<u8>> {
    let projection = map.projection();
    let mut rows = Vec::new();
    for placed in map.placed_layers() {
        let find_kind = rules.kinds_on(map, placed.layer);
        for object in placed.layer.objects().iter() {
            if let Some(matched) = find_kind(object).filter(|matched| matched.is_zone == is_zone_table) {
                rows.push((object, matched.name, placed));
            }
        }
    }
    let properties = rows.iter().flat_map(|(object, ..)| object.properties.iter());
    let mut property_names: IndexSet<&str> = properties.map(|property| property.name.as_str()).collect();
    property_names.sort_unstable();
    let format_heading =
        |name: &&str| if OBJECT_COLUMNS.contains(name) { format!("field.{name}") } else { escape_formula(name) };
    let mut table = csv::Writer::from_writer(Vec::new());
    table
        .write_record(OBJECT_COLUMNS.map(String::from).into_iter().chain(property_names.iter().map(format_heading)))?;
    for (object, kind_name, placed) in rows {
        let area = map.place(&projection, object).bounds().translated(placed.offset);
        let texts = [kind_name, &object.name, &placed.layer.name].map(|text| escape_formula(text));
        let numbers =
            [area.min.x, area.min.y, area.size().x, area.size().y].map(|number| without_noise(number).to_string());
        let values = property_names.iter().map(|name| match object.properties.get(name).map(convert_to_json) {
            Some(serde_json::Value::String(text)) => escape_formula(&text),
            other => other.map(|value| value.to_string()).unwrap_or_default(),
        });
        table.write_record([object.id.to_string()].into_iter().chain(texts).chain(numbers).chain(values))?;
    }
    finish_table(table)
}
