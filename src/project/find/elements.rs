//! The elements of maps, tilesets and templates that have a name, a class or properties.

use serde::Serialize;

use crate::geometry::DVec2;
use crate::map::{ClassUsage, CustomTypes, Map, Object, Properties, Property, Shape, TileRef, Tileset};
use crate::{Keyword, Name};

crate::keywords! {
    /// The type of an element.
    ElementKind {
        Map = "map", Layer = "layer", Cells = "cells", Object = "object", Tileset = "tileset", Tile = "tile",
        Shape = "shape", TerrainSet = "terrain set", Terrain = "terrain",
    }
}

/// The position of an element in its file. The fields that do not apply to it are `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ElementLocation {
    /// The index in [`Map::all_layers`].
    pub layer_index: Option<usize>,
    /// The index in that layer.
    pub object_index: Option<usize>,
    /// The index of an embedded tileset in its map.
    pub slot_index: Option<usize>,
    /// The ID of a tile, or of the tile that has the collision shape.
    pub tile_id: Option<u32>,
}

/// What identifies an element for the user.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ElementLabel {
    /// The element's type.
    #[serde(rename = "element")]
    pub kind: ElementKind,
    /// The ID of an object or tile, or of the tile that has the collision shape.
    pub id: Option<u32>,
    /// It may be empty.
    pub name: Name,
    /// It may be inherited or empty.
    pub class: Name,
    /// The name of the layer or tileset that contains the element, or empty.
    pub parent: Name,
}

impl ElementLabel {
    /// Returns a title such as "object 12 `gate` on `Entities`".
    pub fn format_title(&self) -> String {
        let mut title = String::from(if self.kind == ElementKind::Shape { "shape of tile" } else { self.kind.word() });
        title.extend(self.id.map(|id| format!(" {id}")));
        title.extend([&self.name, &self.class].iter().find(|text| !text.is_empty()).map(|text| format!(" `{text}`")));
        if !self.parent.is_empty() {
            title += &format!(" {} `{}`", if self.kind == ElementKind::Object { "on" } else { "of" }, self.parent);
        }
        title
    }
}

/// One element, with what it inherits.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub(super) kind: ElementKind,
    id: Option<u32>,
    pub(super) name: &'a str,
    /// Its own class, or else its template's or tile's.
    pub class: &'a str,
    /// The properties that it stores itself.
    pub properties: &'a Properties,
    /// Those of its template, its tile and its class.
    inherited: [Option<&'a Properties>; 3],
    pub(super) text: &'a str,
    pub(super) tile: Option<TileRef<'a>>,
    pub(super) position: Option<DVec2>,
    parent: &'a str,
    pub(super) location: ElementLocation,
}

impl<'a> Element<'a> {
    /// Returns what identifies the element for the user.
    pub fn create_label(&self) -> ElementLabel {
        let [name, class, parent] = [self.name, self.class, self.parent].map(Name::from);
        ElementLabel { kind: self.kind, id: self.id, name, class, parent }
    }

    /// Iterates over the stored properties, and then the inherited ones that nothing overrides.
    pub(super) fn iter_properties(&self) -> impl Iterator<Item = &'a Property> {
        let [template, tile, class] = self.inherited;
        let sources = [Some(self.properties), template, tile, class];
        (0..sources.len()).flat_map(move |index| {
            let is_effective = move |property: &&Property| {
                sources[..index].iter().flatten().all(|source| source.find(&property.name).is_none())
            };
            sources[index].into_iter().flat_map(Properties::iter).filter(is_effective)
        })
    }
}

/// Passes the elements of a file to `visit`, in file order.
pub struct ElementVisitor<'a, F> {
    /// The classes whose members elements inherit.
    pub types: &'a CustomTypes,
    /// The callback.
    pub visit: F,
}

impl<'a, F: FnMut(Element<'a>)> ElementVisitor<'a, F> {
    fn create_element(
        &self,
        kind: ElementKind,
        name: &'a str,
        class: &'a str,
        properties: &'a Properties,
    ) -> Element<'a> {
        let usage = match kind {
            ElementKind::Map => ClassUsage::MAP,
            ElementKind::Layer | ElementKind::Cells => ClassUsage::LAYER,
            ElementKind::Object | ElementKind::Shape => ClassUsage::OBJECT,
            ElementKind::Tileset => ClassUsage::TILESET,
            ElementKind::Tile => ClassUsage::TILE,
            ElementKind::TerrainSet => ClassUsage::WANGSET,
            ElementKind::Terrain => ClassUsage::WANGCOLOR,
        };
        Element {
            kind,
            id: None,
            name,
            class,
            properties,
            inherited: [None, None, self.types.get_class_members(class, usage)],
            text: "",
            tile: None,
            position: None,
            parent: "",
            location: ElementLocation::default(),
        }
    }

    fn create_object_element(&self, map: &'a Map, object: &'a Object) -> Element<'a> {
        let mut element =
            self.create_element(ElementKind::Object, &object.name, map.class_of(object), &object.properties);
        element.tile = map.tile_of(object);
        element.inherited[0] = object.template().map(|template| &template.object.properties);
        element.inherited[1] = element.tile.and_then(TileRef::tile).map(|tile| &tile.properties);
        element.text = if let Shape::Text(text) = &object.shape { &text.text } else { "" };
        Element { id: Some(object.id).filter(|id| *id != 0), position: Some(object.position), ..element }
    }

    /// Visits `map`, its embedded tilesets, its layers and its objects.
    pub fn visit_map(&mut self, map: &'a Map) {
        let element = self.create_element(ElementKind::Map, "", &map.class, &map.properties);
        (self.visit)(element);
        for (slot_index, slot) in map.tilesets.iter().enumerate().filter(|(_, slot)| slot.source.is_empty()) {
            self.visit_tileset(&slot.tileset, Some(slot_index));
        }
        for (layer_index, layer) in map.all_layers().enumerate() {
            let location = ElementLocation { layer_index: Some(layer_index), ..ElementLocation::default() };
            let element = self.create_element(ElementKind::Layer, &layer.name, &layer.class, &layer.properties);
            (self.visit)(Element { location, ..element });
            for (object_index, object) in layer.objects().iter().enumerate() {
                let location = ElementLocation { object_index: Some(object_index), ..location };
                let element = self.create_object_element(map, object);
                (self.visit)(Element { parent: &layer.name, location, ..element });
            }
        }
    }

    /// Visits the object of a template. `map` has the template's tileset.
    pub(super) fn visit_template_object(&mut self, map: &'a Map, object: &'a Object) {
        let element = self.create_object_element(map, object);
        (self.visit)(Element { id: None, position: None, ..element });
    }

    /// Visits `tileset` and its tiles, collision shapes and terrains. `slot_index` is set if it is embedded.
    pub fn visit_tileset(&mut self, tileset: &'a Tileset, slot_index: Option<usize>) {
        let mut visit_part = |kind, tile_id, name: &'a str, class: &'a str, properties: &'a Properties| {
            let location = ElementLocation { slot_index, tile_id, ..ElementLocation::default() };
            let parent = if kind == ElementKind::Tileset { "" } else { &tileset.name };
            let element = self.create_element(kind, name, class, properties);
            (self.visit)(Element { id: tile_id, parent, location, ..element });
        };
        visit_part(ElementKind::Tileset, None, &tileset.name, &tileset.class, &tileset.properties);
        for tile in tileset.tiles.iter() {
            visit_part(ElementKind::Tile, Some(tile.id), "", &tile.class, &tile.properties);
            for shape in tile.collision.iter().flat_map(|layer| layer.objects().iter()) {
                visit_part(ElementKind::Shape, Some(tile.id), &shape.name, &shape.class, &shape.properties);
            }
        }
        for set in &tileset.wang_sets {
            visit_part(ElementKind::TerrainSet, None, &set.name, &set.class, &set.properties);
        }
        let sets = tileset.wang_sets.iter();
        let colors = sets.flat_map(|set| set.colors.iter().chain(&set.corner_colors).chain(&set.edge_colors));
        for color in colors.chain(&tileset.terrains) {
            visit_part(ElementKind::Terrain, None, &color.name, &color.class, &color.properties);
        }
    }
}
