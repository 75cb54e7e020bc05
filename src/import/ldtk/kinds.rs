//! Entity definitions as the kinds of a project file.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::catalog::Catalog;
use super::fields::FieldTypes;
use super::meanings::{BaseKind, Genre, infer_base_kind};
use super::schema::{EntityDefinition, Uid, to_vector};
use super::sheets::create_image;
use super::source::Source;
use crate::Keyword;
use crate::engine::CELL;
use crate::geometry::{Color, DVec2, IRect};
use crate::import::job::ImportJob;

/// The longest side of a kind's box, in px of the game.
const MAX_BOX_SIDE: f64 = 4096.0;

/// Returns the tileset and the area of the tile of `entity`, if that tileset has an image.
pub fn find_tile_area(catalog: &Catalog, entity: &EntityDefinition) -> Option<(Uid, IRect)> {
    let tileset_uid = entity.tile_rect.as_ref().and_then(|tile| tile.tileset_uid).or(entity.tileset_id)?;
    let sheet = catalog.sheets.get(&tileset_uid).filter(|sheet| sheet.get_copied_reference().is_some())?;
    let area = match &entity.tile_rect {
        Some(tile) => tile.get_area(),
        None => sheet.get_tile_area(sheet.get_tile_origin(entity.tile_id?)),
    };
    let area = area.intersection(IRect::new(Default::default(), sheet.image_size));
    (!area.is_empty()).then_some((tileset_uid, area))
}

impl EntityDefinition {
    /// Whether it becomes a zone: by its name, or because it is resizable and has no tile.
    pub fn is_zone(&self, catalog: &Catalog) -> bool {
        match infer_base_kind(self, Genre::Platformer) {
            Some(base) => base.is_zone,
            None => (self.resizable_x || self.resizable_y) && find_tile_area(catalog, self).is_none(),
        }
    }
}

fn get_frame_name(entity: &EntityDefinition) -> String {
    format!("{}_tile", entity.identifier)
}

fn create_sprite(entity: &EntityDefinition, area: IRect) -> Value {
    let mut sprite = json!({ "name": get_frame_name(entity) });
    let ratio = to_vector([entity.width, entity.height]).as_dvec2() / area.size().as_dvec2();
    match entity.tile_render_mode.as_str() {
        "Stretch" => sprite["resize"] = json!("stretch"),
        "Repeat" => sprite["resize"] = json!("repeat"),
        "NineSlice" => {
            sprite["resize"] = json!("nine_slice");
            if let [top, right, ..] = entity.nine_slice_borders[..] {
                sprite["border"] = json!([right.0, top.0]);
            }
        }
        "FullSizeCropped" | "FullSizeUncropped" => {}
        _ if ratio.min_element() > 0.0 && ratio.min_element() != 1.0 => sprite["scale"] = json!(ratio.min_element()),
        _ => {}
    }
    sprite
}

fn create_kind(
    source: &Source,
    catalog: &Catalog,
    types: &FieldTypes,
    entity: &EntityDefinition,
    base: Option<BaseKind>,
) -> Value {
    let mut kind = json!({});
    if let Some(base) = base.filter(|base| base.name != entity.identifier) {
        kind["extends"] = json!(base.name);
    }
    if let Some(color) = Color::parse(&entity.color) {
        kind["color"] = json!(color.to_string());
    }
    if entity.max_count == 1 {
        kind["unique"] = json!(true);
    }
    if !entity.is_zone(catalog) {
        let size = to_vector([entity.width, entity.height]).as_dvec2() * CELL / f64::from(source.cell_size);
        // What moves has to fit the gaps of the grid. The player keeps the preset's box, which fits a gap of one cell.
        let whole_cells = DVec2::select(size.cmpgt(DVec2::splat(CELL)), (size / CELL).floor() * CELL, size);
        if base.is_none_or(|base| base.name != "player") {
            let size = if base.is_some() { whole_cells } else { size };
            kind["box"] = json!(size.clamp(DVec2::ONE, DVec2::splat(MAX_BOX_SIDE)).round().as_ivec2());
        }
        if base.is_none() {
            kind["traits"] = json!({ "float": {} });
        }
    }
    if let Some((_, area)) = find_tile_area(catalog, entity) {
        kind["sprite"] = create_sprite(entity, area);
    }
    for field in &entity.field_defs {
        if let Some(kind_field) = types.create_kind_field(field) {
            kind["fields"][field.identifier.as_str()] = json!(kind_field);
        }
    }
    kind
}

/// Returns the content of the project file without `start`, and adds an atlas for each tileset that entities show.
pub fn create_project_file(
    job: &mut ImportJob,
    source: &Source,
    catalog: &Catalog,
    types: &FieldTypes,
    genre: Genre,
) -> Value {
    let mut project = json!({ "version": 1, "preset": genre.word(), "start": null });
    let mut frames_by_tileset = IndexMap::<Uid, Vec<Value>>::new();
    let mut bases = Vec::new();
    for entity in &source.definitions.entities {
        let base = infer_base_kind(entity, genre);
        let section = if entity.is_zone(catalog) { "zones" } else { "entities" };
        project[section][entity.identifier.as_str()] = create_kind(source, catalog, types, entity, base);
        if let Some(base) = base {
            bases.push(format!("{} is a {}", entity.identifier, base.name));
            // The palette would otherwise offer two kinds whose names differ only in letter case.
            if base.name != entity.identifier && base.name.eq_ignore_ascii_case(&entity.identifier) {
                project[section][base.name]["hidden"] = json!(true);
            }
        }
        if let Some((tileset_uid, area)) = find_tile_area(catalog, entity) {
            let rect = [area.min.x, area.min.y, area.size().x, area.size().y];
            frames_by_tileset
                .entry(tileset_uid)
                .or_default()
                .push(json!({ "name": get_frame_name(entity), "rect": rect }));
        }
    }
    if !bases.is_empty() {
        job.add_decision(format!("Kinds: {}. The others have no behaviour yet.", bases.join(", ")));
    }
    for (tileset_uid, frames) in frames_by_tileset {
        let sheet = &catalog.sheets[&tileset_uid];
        let image = sheet.reference.as_ref().map(|reference| create_image(reference, sheet.image_size).source);
        let reference = job.reserve_reference("sprites/", &sheet.definition.identifier, "json");
        job.add_json_file(&reference, &json!({ "tileImgUrl": image, "frames": frames }));
        let name = reference.trim_start_matches("sprites/").trim_end_matches(".json");
        project["atlases"][name] = json!({ "file": reference, "tile_size": source.cell_size });
    }
    project
}
