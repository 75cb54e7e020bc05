//! Finding elements and cells by name, class, property and tile. `docs/project-wide-edits.md` has the query syntax.

mod elements;
mod query;

use std::ops::Range;

use serde::Serialize;

pub use self::elements::{Element, ElementKind, ElementLabel, ElementLocation, ElementVisitor};
pub use self::query::{MatchedField, Query, TilePattern, format_tile_query};
use crate::format_count;
use crate::geometry::{DVec2, IVec2};
use crate::map::{Content, CustomTypes, Gid, Layer, Map, ObjectLayer, Template, Tileset};

/// The longest value that a description quotes, in characters.
const MAX_QUOTED_LENGTH: usize = 200;

/// An element that matches a query, or all matching cells of one layer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Match {
    /// Identifies the element. For cells it has the name of their layer.
    #[serde(flatten)]
    pub label: ElementLabel,
    /// The position of an object in pixels, or the first matching cell.
    pub position: Option<DVec2>,
    /// The number of matching cells; 0 for an element.
    pub cell_count: usize,
    /// The fields in which the terms were found.
    pub fields: Vec<MatchedField>,
    /// Where the element is in its file.
    #[serde(skip)]
    pub location: ElementLocation,
}

fn quote_value(value: &str) -> String {
    match value.char_indices().nth(MAX_QUOTED_LENGTH) {
        Some((end, _)) => format!("`{}…`", &value[..end]),
        None => format!("`{value}`"),
    }
}

impl Match {
    fn new(element: &Element, fields: Vec<MatchedField>) -> Self {
        Self {
            label: element.create_label(),
            position: element.position,
            cell_count: 0,
            fields,
            location: element.location,
        }
    }

    /// Returns one line that names the element and its position.
    pub fn format_title(&self) -> String {
        let title = match self.position {
            Some(DVec2 { x, y }) if self.label.kind == ElementKind::Cells => {
                format!("{} of `{}` from {x},{y}", format_count(self.cell_count, "cell"), self.label.name)
            }
            Some(DVec2 { x, y }) => format!("{} at {x:.0},{y:.0}", self.label.format_title()),
            None => self.label.format_title(),
        };
        title.replace(char::is_control, " ")
    }

    /// Returns one line that lists the matching fields.
    pub fn format_fields(&self) -> String {
        let format_field = |field: &MatchedField| match field {
            MatchedField::Name { value } => format!("name {}", quote_value(value)),
            MatchedField::Class { value } => format!("class {}", quote_value(value)),
            MatchedField::Text { value } => format!("text {}", quote_value(value)),
            MatchedField::Property { name, value } => format!("{name} = {}", quote_value(value)),
            MatchedField::Tile { tileset, id } => format!("tile {tileset}:{id}"),
        };
        Vec::from_iter(self.fields.iter().map(format_field)).join(", ").replace(char::is_control, " ")
    }
}

/// Returns whether the tile number of `gid` is in one of `ranges`.
pub fn is_gid_in_ranges(gid: Gid, ranges: &[Range<u32>]) -> bool {
    ranges.iter().any(|range| range.contains(&gid.number()))
}

/// Returns the number of cells of `layer` with a tile in `ranges`, and the first of them in row order.
fn count_cells(layer: &Layer, ranges: &[Range<u32>]) -> Option<(usize, IVec2)> {
    let mut cell_count = 0;
    let mut first_cell = IVec2::MAX;
    for (area, chunk) in layer.grid().filter(|_| !ranges.is_empty())?.chunks() {
        let Some(index) = chunk.iter().position(|gid| is_gid_in_ranges(*gid, ranges)) else { continue };
        cell_count += chunk[index..].iter().filter(|gid| is_gid_in_ranges(**gid, ranges)).count();
        let cell = area.min + IVec2::new(index as i32 % area.size().x, index as i32 / area.size().x);
        first_cell = std::cmp::min_by_key(first_cell, cell, |cell| (cell.y, cell.x));
    }
    (cell_count > 0).then(|| (cell_count, first_cell + layer.first_cell()))
}

impl Query {
    fn find_in_element(&self, element: &Element) -> Option<Match> {
        self.match_element(element).map(|fields| Match::new(element, fields))
    }

    /// Returns the matching cells of the layer `element`. The text terms apply to the layer.
    fn find_cells(&self, element: &Element, layer: &Layer, ranges: &[Range<u32>]) -> Option<Match> {
        let (cell_count, first_cell) = count_cells(layer, ranges)?;
        let mut found = Match::new(element, self.match_text_terms(element)?);
        found.label.kind = ElementKind::Cells;
        Some(Match { cell_count, position: Some(first_cell.as_dvec2()), ..found })
    }

    /// Returns the matches in `map` and its embedded tilesets, in file order.
    pub fn find_in_map(&self, map: &Map, types: &CustomTypes) -> Vec<Match> {
        let ranges = self.list_gid_ranges(map);
        let layers = Vec::from_iter(map.all_layers());
        let mut matches = Vec::new();
        let visit = |element: Element| {
            matches.extend(self.find_in_element(&element));
            if let Some(index) = element.location.layer_index.filter(|_| element.kind == ElementKind::Layer) {
                matches.extend(self.find_cells(&element, layers[index], &ranges));
            }
        };
        ElementVisitor { types, visit }.visit_map(map);
        matches
    }

    /// Returns the matches in the external `tileset`.
    pub fn find_in_tileset(&self, tileset: &Tileset, types: &CustomTypes) -> Vec<Match> {
        let mut matches = Vec::new();
        let visit = |element: Element| matches.extend(self.find_in_element(&element));
        ElementVisitor { types, visit }.visit_tileset(tileset, None);
        matches
    }

    /// Returns the object of `template`, if it matches.
    pub fn find_in_template(&self, template: &Template, types: &CustomTypes) -> Vec<Match> {
        let map = template.create_object_map();
        let mut matches = Vec::new();
        let visit = |element: Element| matches.extend(self.find_in_element(&element));
        ElementVisitor { types, visit }.visit_template_object(&map, &template.object);
        matches
    }
}

impl Template {
    /// Returns a map that has only the template's tileset and object.
    pub fn create_object_map(&self) -> Map {
        let objects = ObjectLayer { objects: [self.object.clone()].into_iter().collect(), ..ObjectLayer::default() };
        Map {
            tilesets: Vec::from_iter(self.tileset.clone()),
            layers: vec![Layer::new("template", Content::Objects(objects))],
            directory: self.directory.clone(),
            ..Map::default()
        }
    }
}
