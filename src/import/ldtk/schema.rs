//! The parts of LDtk's JSON that are imported, from version 0.4 on. A key that a version lacks has its default.
//!
//! Sizes and offsets have narrow integer types or are [`Pixels`], so that arithmetic on them cannot overflow.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::geometry::{DVec2, IRect, IVec2, dvec2, ivec2};
use crate::map::Name;

/// The largest absolute value of a coordinate.
const MAX_PIXELS: f64 = (1 << 24) as f64;

pub type Uid = i64;

/// A coordinate or length.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub struct Pixels(pub i32);

impl TryFrom<f64> for Pixels {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if number.abs() > MAX_PIXELS {
            return Err(format!("coordinate {number} is over the limit of {MAX_PIXELS}"));
        }
        Ok(Self(number.round() as i32))
    }
}

pub fn to_vector([x, y]: [Pixels; 2]) -> IVec2 {
    ivec2(x.0, y.0)
}

/// Rounds an opacity, because LDtk writes that of a rule and that of its tiles with different precision.
pub fn normalize_alpha(alpha: Option<f64>) -> f64 {
    (alpha.unwrap_or(1.0).clamp(0.0, 1.0) * 1000.0).round() / 1000.0
}

fn read_nullable<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Project {
    #[serde(deserialize_with = "read_nullable")]
    pub json_version: Value,
    pub default_grid_size: Option<u16>,
    pub defs: Definitions,
    pub levels: Vec<Level>,
    pub world_layout: Option<Name>,
    pub world_grid_width: Option<u16>,
    pub world_grid_height: Option<u16>,
    pub worlds: Vec<World>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct World {
    pub identifier: Name,
    pub levels: Vec<Level>,
    pub world_layout: Option<Name>,
    pub world_grid_width: Option<u16>,
    pub world_grid_height: Option<u16>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Definitions {
    /// From top to bottom.
    pub layers: Vec<LayerDefinition>,
    pub entities: Vec<EntityDefinition>,
    pub tilesets: Vec<TilesetDefinition>,
    pub enums: Vec<EnumDefinition>,
    pub external_enums: Vec<EnumDefinition>,
    pub level_fields: Vec<FieldDefinition>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum LayerType {
    IntGrid,
    Entities,
    #[default]
    Tiles,
    AutoLayer,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LayerDefinition {
    pub uid: Uid,
    pub identifier: Name,
    #[serde(rename = "__type")]
    pub layer_type: LayerType,
    pub grid_size: u16,
    pub display_opacity: Option<f64>,
    pub parallax_factor_x: f64,
    pub parallax_factor_y: f64,
    pub parallax_scaling: bool,
    pub tile_pivot_x: f64,
    pub tile_pivot_y: f64,
    pub tileset_def_uid: Option<Uid>,
    /// Before 1.2, in place of `tileset_def_uid` for a layer with rules.
    pub auto_tileset_def_uid: Option<Uid>,
    pub auto_source_layer_def_uid: Option<Uid>,
    pub auto_tiles_killed_by_other_layer_uid: Option<Uid>,
    pub biome_field_uid: Option<Uid>,
    pub int_grid_values: Vec<IntGridValue>,
    pub int_grid_values_groups: Vec<IntGridGroup>,
    pub auto_rule_groups: Vec<RuleGroupDefinition>,
}

impl LayerDefinition {
    pub fn get_tileset_uid(&self) -> Option<Uid> {
        self.auto_tileset_def_uid.filter(|_| self.layer_type != LayerType::Tiles).or(self.tileset_def_uid)
    }

    pub fn get_tile_pivot(&self) -> DVec2 {
        clamp_pivot(dvec2(self.tile_pivot_x, self.tile_pivot_y))
    }
}

pub fn clamp_pivot(pivot: DVec2) -> DVec2 {
    pivot.clamp(DVec2::splat(-16.0), DVec2::splat(16.0))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IntGridValue {
    /// Before 0.8 it is the index plus one.
    pub value: Option<i64>,
    pub identifier: Option<Name>,
    pub color: Name,
    pub group_uid: Uid,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct IntGridGroup {
    pub uid: Uid,
    pub identifier: Option<Name>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RuleGroupDefinition {
    pub uid: Uid,
    #[serde(deserialize_with = "read_nullable")]
    pub name: Name,
    pub active: Option<bool>,
    pub is_optional: bool,
    pub required_biome_values: Vec<Name>,
    /// 0 if any of `required_biome_values` suffices, 1 if all are needed.
    pub biome_requirement_mode: u8,
    pub rules: Vec<RuleDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RuleDefinition {
    pub uid: Uid,
    pub active: Option<bool>,
    pub size: u8,
    pub pattern: Vec<i32>,
    pub tile_rects_ids: Vec<Vec<Option<u32>>>,
    /// Before 1.5, in place of `tile_rects_ids`.
    pub tile_ids: Option<Vec<Option<u32>>>,
    pub tile_mode: Name,
    pub alpha: Option<f64>,
    pub chance: Option<f64>,
    pub break_on_match: bool,
    pub flip_x: bool,
    pub flip_y: bool,
    pub x_modulo: u16,
    pub y_modulo: u16,
    pub x_offset: i16,
    pub y_offset: i16,
    pub checker: Name,
    pub pivot_x: f64,
    pub pivot_y: f64,
    pub tile_x_offset: i16,
    pub tile_y_offset: i16,
    pub tile_random_x_min: i16,
    pub tile_random_x_max: i16,
    pub tile_random_y_min: i16,
    pub tile_random_y_max: i16,
    pub out_of_bounds_value: Option<i64>,
    pub perlin_active: bool,
    pub perlin_scale: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TilesetDefinition {
    pub uid: Uid,
    pub identifier: Name,
    pub rel_path: Option<String>,
    pub px_wid: u16,
    pub px_hei: u16,
    pub tile_grid_size: u16,
    pub spacing: u16,
    pub padding: u16,
    pub enum_tags: Vec<EnumTag>,
    pub custom_data: Vec<TileData>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EnumTag {
    pub enum_value_id: Name,
    pub tile_ids: Vec<Option<u32>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TileData {
    pub tile_id: u32,
    pub data: Name,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct EnumDefinition {
    pub identifier: Name,
    pub values: Vec<EnumValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct EnumValue {
    pub id: Name,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EntityDefinition {
    pub uid: Uid,
    pub identifier: Name,
    pub width: Pixels,
    pub height: Pixels,
    pub resizable_x: bool,
    pub resizable_y: bool,
    pub pivot_x: f64,
    pub pivot_y: f64,
    pub color: Name,
    pub render_mode: Name,
    pub tile_render_mode: Name,
    pub nine_slice_borders: Vec<Pixels>,
    pub tile_rect: Option<TileRect>,
    /// Before 1.0, with `tileset_id` in place of `tile_rect`.
    pub tile_id: Option<u32>,
    pub tileset_id: Option<Uid>,
    pub max_count: i64,
    pub tags: Vec<Name>,
    pub field_defs: Vec<FieldDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TileRect {
    pub tileset_uid: Option<Uid>,
    x: Pixels,
    y: Pixels,
    w: Pixels,
    h: Pixels,
    /// Before 1.0, in place of the other coordinates.
    src_rect: Option<[Pixels; 4]>,
}

impl TileRect {
    pub fn get_area(&self) -> IRect {
        let [x, y, width, height] = self.src_rect.unwrap_or([self.x, self.y, self.w, self.h]);
        IRect::new(to_vector([x, y]), to_vector([width, height]))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FieldDefinition {
    pub uid: Uid,
    pub identifier: Name,
    #[serde(rename = "__type")]
    pub type_name: Name,
    pub doc: Option<Name>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub default_override: Value,
    pub editor_display_mode: Name,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Level {
    pub identifier: Name,
    pub iid: Name,
    pub world_x: Pixels,
    pub world_y: Pixels,
    pub world_depth: i32,
    pub px_wid: Pixels,
    pub px_hei: Pixels,
    #[serde(rename = "__bgColor")]
    pub background_color: Option<Name>,
    pub bg_rel_path: Option<String>,
    pub bg_pos: Option<Name>,
    pub bg_pivot_x: f64,
    pub bg_pivot_y: f64,
    pub external_rel_path: Option<String>,
    pub field_instances: Vec<FieldInstance>,
    /// From top to bottom.
    #[serde(deserialize_with = "read_nullable")]
    pub layer_instances: Vec<LayerInstance>,
}

impl Level {
    pub fn get_size(&self) -> IVec2 {
        to_vector([self.px_wid, self.px_hei]).max(IVec2::ONE)
    }

    pub fn find_layer(&self, uid: Uid) -> Option<&LayerInstance> {
        self.layer_instances.iter().find(|layer| layer.layer_def_uid == uid)
    }

    pub fn iter_entities(&self) -> impl Iterator<Item = &EntityInstance> {
        self.layer_instances.iter().rev().flat_map(|layer| &layer.entity_instances)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LayerInstance {
    pub layer_def_uid: Uid,
    #[serde(rename = "__cWid")]
    pub column_count: Pixels,
    #[serde(rename = "__opacity")]
    pub opacity: Option<f64>,
    #[serde(rename = "__tilesetDefUid")]
    pub tileset_uid: Option<Uid>,
    #[serde(rename = "__pxTotalOffsetX")]
    total_offset_x: Option<Pixels>,
    #[serde(rename = "__pxTotalOffsetY")]
    total_offset_y: Option<Pixels>,
    px_offset_x: Pixels,
    px_offset_y: Pixels,
    pub visible: Option<bool>,
    pub optional_rules: Vec<Uid>,
    pub int_grid_csv: Vec<i32>,
    /// Before 0.8, in place of `int_grid_csv`.
    #[serde(deserialize_with = "read_nullable")]
    pub int_grid: Vec<SparseCell>,
    /// In display order, as are `grid_tiles`.
    pub auto_layer_tiles: Vec<Tile>,
    pub grid_tiles: Vec<Tile>,
    pub entity_instances: Vec<EntityInstance>,
}

impl LayerInstance {
    pub fn get_offset(&self) -> IVec2 {
        to_vector([self.total_offset_x.unwrap_or(self.px_offset_x), self.total_offset_y.unwrap_or(self.px_offset_y)])
    }

    /// Returns the cell with the row-major index `coordinate_id`.
    pub fn get_cell(&self, coordinate_id: u32) -> IVec2 {
        let column_count = self.column_count.0.max(1) as u32;
        ivec2((coordinate_id % column_count) as i32, (coordinate_id / column_count).min(MAX_PIXELS as u32) as i32)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SparseCell {
    pub coord_id: u32,
    /// The value minus one.
    pub v: i32,
}

#[derive(Deserialize)]
pub struct Tile {
    pub px: [Pixels; 2],
    pub src: [Pixels; 2],
    /// Bit 0 is a horizontal flip, and bit 1 a vertical one.
    #[serde(default)]
    pub f: u8,
    pub a: Option<f64>,
    #[serde(default)]
    d: Vec<Option<i64>>,
}

impl Tile {
    /// For one of `auto_layer_tiles`, returns the uid of its rule and the index of the cell that matched.
    pub fn get_match(&self) -> Option<(Uid, u32)> {
        Some(((*self.d.first()?)?, (*self.d.get(1)?)?.try_into().ok()?))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EntityInstance {
    pub def_uid: Uid,
    pub iid: Name,
    pub px: [Pixels; 2],
    pub width: Option<Pixels>,
    pub height: Option<Pixels>,
    #[serde(rename = "__tile")]
    pub tile: Option<TileRect>,
    pub field_instances: Vec<FieldInstance>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FieldInstance {
    pub def_uid: Uid,
    #[serde(rename = "__value")]
    pub value: Value,
}
