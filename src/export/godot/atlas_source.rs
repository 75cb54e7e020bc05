//! The content of a `TileSet` resource, and its text.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::collision::CollisionPolygon;
use super::grid::Grid;
use super::text::{Lines, Literal, Quoted, ResourceTable};
use crate::geometry::IVec2;
use crate::map::Name;

/// The bits of an alternative tile id that transform a cell, as in `TileSetAtlasSource`.
pub const FLIP_H: u16 = 1 << 12;
pub const FLIP_V: u16 = 1 << 13;
pub const TRANSPOSE: u16 = 1 << 14;

/// The variant type of a custom data layer whose values have several types.
const ANY_TYPE: u8 = 0;

/// A `TileData`: one alternative of a tile.
#[derive(PartialEq)]
pub struct TileData {
    /// [`FLIP_H`], [`FLIP_V`] and [`TRANSPOSE`].
    pub transform_bits: u16,
    pub texture_origin: IVec2,
    pub is_above: bool,
    pub probability: f64,
    pub polygons: Vec<CollisionPolygon>,
    /// The variant type and the literal of each value.
    pub custom_data: BTreeMap<Name, (u8, String)>,
}

/// A `TileSetAtlasSource`.
#[derive(Default)]
pub struct AtlasSource {
    pub name: String,
    /// The URL of the image, or its path in the export.
    pub texture: String,
    pub margins: IVec2,
    pub separation: IVec2,
    pub region_size: IVec2,
    /// Whether its only tile is a part of the image. Godot would make a padded copy of the whole image for it.
    pub is_cropped: bool,
    /// The seconds of each frame. A source with frames has a single tile.
    pub frame_durations: Vec<f64>,
    pub frame_column_count: i32,
    /// The alternatives of each tile by their ids, by row and column.
    pub tiles: BTreeMap<(i32, i32), BTreeMap<u16, TileData>>,
}

/// The index and the variant type of each custom data layer.
type CustomDataLayers<'a> = BTreeMap<&'a str, (usize, u8)>;

impl TileData {
    fn add_properties(&self, lines: &mut Lines, prefix: &str, data_layers: &CustomDataLayers) {
        lines.add_property(prefix, 0);
        for (name, bit) in [("flip_h", FLIP_H), ("flip_v", FLIP_V), ("transpose", TRANSPOSE)] {
            lines.add_flag(format_args!("{prefix}/{name}"), self.transform_bits & bit != 0);
        }
        lines.add_changed(format_args!("{prefix}/texture_origin"), self.texture_origin, IVec2::ZERO);
        lines.add_changed(format_args!("{prefix}/z_index"), f64::from(self.is_above), 0.0);
        lines.add_changed(format_args!("{prefix}/probability"), self.probability.max(0.0), 1.0);
        for (index, polygon) in self.polygons.iter().enumerate() {
            let prefix = format!("{prefix}/physics_layer_0/polygon_{index}");
            lines.add_property(format_args!("{prefix}/points"), Literal(&polygon.points[..]));
            lines.add_flag(format_args!("{prefix}/one_way"), polygon.is_one_way);
        }
        for (name, (_, literal)) in &self.custom_data {
            lines.add_property(format_args!("{prefix}/custom_data_{}", data_layers[name.as_str()].0), literal);
        }
    }
}

impl AtlasSource {
    fn add_properties(&self, lines: &mut Lines, resources: &mut ResourceTable, data_layers: &CustomDataLayers) {
        lines.add_property("resource_name", Quoted(&self.name));
        let prefix = if self.texture.starts_with("res://") { "" } else { "../" };
        lines.add_property("texture", resources.add_external("Texture2D", &format!("{prefix}{}", self.texture)));
        lines.add_changed("margins", self.margins, IVec2::ZERO);
        lines.add_changed("separation", self.separation, IVec2::ZERO);
        lines.add_property("texture_region_size", Literal(self.region_size));
        if self.is_cropped {
            lines.add_property("use_texture_padding", false);
        }
        for ((row, column), alternatives) in &self.tiles {
            if !self.frame_durations.is_empty() {
                lines.add_property(format_args!("{column}:{row}/animation_columns"), self.frame_column_count);
            }
            for (index, seconds) in self.frame_durations.iter().enumerate() {
                lines.add_property(format_args!("{column}:{row}/animation_frame_{index}/duration"), Literal(*seconds));
            }
            for (id, data) in alternatives {
                data.add_properties(lines, &format!("{column}:{row}/{id}"), data_layers);
            }
        }
    }
}

/// Returns the `.tres` file of a `TileSet` with `sources`, for a subdirectory of the export.
pub fn format_tile_set(grid: &Grid, sources: &BTreeMap<u16, AtlasSource>, uid: &str) -> String {
    let mut data_layers = CustomDataLayers::new();
    let alternatives = sources.values().flat_map(|source| source.tiles.values()).flat_map(BTreeMap::values);
    for (name, (variant_type, _)) in alternatives.flat_map(|data| &data.custom_data) {
        let (_, layer_type) = data_layers.entry(name).or_insert((0, *variant_type));
        if layer_type != variant_type {
            *layer_type = ANY_TYPE;
        }
    }
    for (index, layer) in data_layers.values_mut().enumerate() {
        layer.0 = index;
    }

    let (mut resources, mut lines) = (ResourceTable::default(), Lines::default());
    for (id, source) in sources {
        _ = writeln!(lines.0, "\n[sub_resource type=\"TileSetAtlasSource\" id=\"TileSetAtlasSource_{id}\"]");
        source.add_properties(&mut lines, &mut resources, &data_layers);
    }
    lines.0.push_str("\n[resource]\n");
    grid.add_properties(&mut lines);
    lines.add_property("physics_layer_0/collision_layer", 1);
    for (name, (index, variant_type)) in &data_layers {
        lines.add_property(format_args!("custom_data_layer_{index}/name"), Quoted(name));
        lines.add_property(format_args!("custom_data_layer_{index}/type"), variant_type);
    }
    for id in sources.keys() {
        lines.add_property(format_args!("sources/{id}"), format_args!("SubResource(\"TileSetAtlasSource_{id}\")"));
    }
    resources.format_header("gd_resource type=\"TileSet\"", uid) + &lines.0
}
