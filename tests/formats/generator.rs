//! Random maps, and random edits of the kinds that the editor makes.

use std::sync::Arc;

use fastrand::Rng;
use playtile::Keyword;
use playtile::geometry::{Color, DVec2, IRect, IVec2, dvec2, ivec2};
use playtile::map::*;

const WORDS: &[&str] = &["a", "door", "x y", " é雪🙂 ", "<&\"'>", "a\\b/c", "]]>", "12", "true", "one\ntwo", "t\tb\r"];

pub struct Generator {
    rng: Rng,
    /// Whether to use what Tiled 1.8 does not know, or loses in its own JSON.
    is_modern: bool,
    /// Whether numbers can have more digits than Tiled writes.
    has_extreme_numbers: bool,
    /// The content of `crate.tx`.
    template: Arc<Template>,
}

impl Generator {
    pub fn new(seed: u64, is_modern: bool, template: Arc<Template>) -> Self {
        Self { rng: Rng::with_seed(seed), is_modern, has_extreme_numbers: is_modern, template }
    }

    pub fn without_extreme_numbers(self) -> Self {
        Self { has_extreme_numbers: false, ..self }
    }

    fn keyword<T: Keyword>(&mut self) -> T {
        T::WORDS[self.rng.usize(..T::WORDS.len())].0
    }

    /// A value that only recent versions of Tiled have, or else the default.
    fn modern<T: Default>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        if self.is_modern { make(self) } else { T::default() }
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.rng.bool().then(|| make(self))
    }

    fn several<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(..4)).map(|_| make(self)).collect()
    }

    fn word(&mut self) -> Name {
        WORDS[self.rng.usize(..WORDS.len())].into()
    }

    fn name(&mut self) -> Name {
        self.maybe(Self::word).unwrap_or_default()
    }

    fn number(&mut self) -> f64 {
        match self.rng.u8(..4) {
            0 => 0.0,
            1 if self.has_extreme_numbers => (self.rng.f64() - 0.5) * 10_f64.powi(self.rng.i32(-12..22)),
            _ => f64::from(self.rng.i32(-400..400)) / 4.0,
        }
    }

    fn point(&mut self) -> DVec2 {
        dvec2(self.number(), self.number())
    }

    fn share(&mut self) -> f64 {
        [1.0, 1.0, 0.5, 0.0][self.rng.usize(..4)]
    }

    fn size(&mut self) -> IVec2 {
        ivec2(self.rng.i32(1..40), self.rng.i32(1..40))
    }

    fn color(&mut self) -> Color {
        Color([self.rng.u8(..), self.rng.u8(..), self.rng.u8(..), 255])
    }

    fn gid(&mut self) -> Gid {
        Gid(self.rng.u32(1..=4) | self.maybe(|own| own.rng.u32(..8) << 29).unwrap_or(0))
    }

    /// JSON tells a class member's type only by its shape, so those are of the types that have one.
    fn value(&mut self, is_member: bool) -> PropertyValue {
        match self.rng.u8(..if is_member { 4 } else { 9 }) {
            0 => PropertyValue::Int(self.rng.i64(-9..9)),
            1 => PropertyValue::Bool(self.rng.bool()),
            2 if self.is_modern => PropertyValue::Class(self.members(true)),
            4 => PropertyValue::Float(self.number()),
            5 => PropertyValue::Color(Some(self.color().faded(self.share()))),
            3 if self.is_modern && !is_member => PropertyValue::Color(None),
            6 => PropertyValue::File("sounds/é a.ogg".into()),
            7 => PropertyValue::Object(self.rng.u32(..3)),
            8 if self.is_modern => PropertyValue::List(self.several(|own| Property::new("", own.value(false)))),
            _ => PropertyValue::String(self.name()),
        }
    }

    fn members(&mut self, of_class: bool) -> Properties {
        let mut properties = Properties::default();
        self.several(|own| properties.set(["a", "b", "c d"][own.rng.usize(..3)], own.value(of_class)));
        properties
    }

    fn edit_properties(&mut self, properties: &mut Properties) {
        properties.0.retain(|_| self.rng.bool());
        self.members(false).0.into_iter().for_each(|property| properties.put(property));
    }

    fn shape(&mut self) -> Shape {
        match self.rng.u8(..8) {
            0 => Shape::Ellipse,
            1 => Shape::Point,
            2 => Shape::Polygon([(); 3].map(|()| self.point()).into()),
            3 => Shape::Polyline([(); 2].map(|()| self.point()).into()),
            4 => Shape::Text(Box::new(Text {
                text: self.name(),
                pixel_size: self.rng.i32(15..18),
                wrap: self.rng.bool(),
                color: self.maybe(Self::color).unwrap_or(Color::BLACK),
                bold: self.rng.bool(),
                kerning: self.rng.bool(),
                horizontal: self.keyword(),
                vertical: self.keyword(),
                ..Text::default()
            })),
            5 if self.is_modern => Shape::Capsule,
            _ => Shape::Rectangle,
        }
    }

    fn edit_object(&mut self, object: &mut Object) {
        let is_tile = object.instance.is_some() || !object.gid.is_empty();
        for _ in 0..self.rng.u8(..5) {
            match self.rng.u8(..10) {
                0 => object.name = self.word(),
                1 => object.class = self.name(),
                2 => object.position = self.point(),
                3 => object.size.x = self.number().abs() + 1.0,
                4 => object.rotation = self.number(),
                5 => object.visible ^= true,
                6 if self.is_modern => object.opacity = self.share(),
                7 if is_tile => object.gid = self.gid(),
                7 | 8 if !is_tile => object.shape = self.shape(),
                _ => self.edit_properties(&mut object.properties),
            }
        }
    }

    fn object(&mut self, id: u32) -> Arc<Object> {
        let mut object = Object { id, ..Object::default() };
        match self.rng.u8(..4) {
            0 => (object.gid, object.size) = (self.gid(), self.size().as_dvec2()),
            1 => {
                object.instance = Some(Box::new(Instance { source: "crate.tx".into(), ..Instance::default() }));
                object.adopt_template(self.template.clone());
            }
            _ => object.shape = self.shape(),
        }
        self.edit_object(&mut object);
        Arc::new(object)
    }

    fn edit_tile(&mut self, tile: &mut Tile) {
        (tile.class, tile.probability) = (self.name(), self.share());
        self.edit_properties(&mut tile.properties);
        let frame = |own: &mut Self| AnimationFrame {
            tile: own.rng.u32(..4),
            milliseconds: own.rng.u32(..200),
            ..AnimationFrame::default()
        };
        tile.animation = self.several(frame);
        tile.collision = self.maybe(|own| {
            let shapes = vec![Arc::new(Object { id: 1, size: own.point(), shape: own.shape(), ..Object::default() })];
            let content =
                ObjectLayer { draw_order: DrawOrder::Index, objects: shapes.into_iter().collect(), color: None };
            Box::new(Layer::new("", Content::Objects(content)))
        });
    }

    fn edit_tileset(&mut self, tileset: &mut Tileset) {
        (tileset.name, tileset.alignment) = (self.name(), self.keyword());
        tileset.offset = self.maybe(Self::size).unwrap_or_default();
        tileset.transformations.rotate = self.rng.bool();
        (tileset.class, tileset.render_size) = self.modern(|own| (own.name(), own.keyword()));
        self.edit_properties(&mut tileset.properties);
        self.several(|own| tileset.tiles.edit(own.rng.u32(..4), |tile| own.edit_tile(tile)));
        tileset.modernise_terrain();
        if self.rng.bool() {
            let color = |own: &mut Self| WangColor {
                name: own.name(),
                color: Some(own.color()),
                probability: own.share(),
                ..WangColor::default()
            };
            let tile =
                WangTile { tile: self.rng.u32(..4), id: WangId([0, 1, 0, 2, 0, 0, 0, 1]), ..WangTile::default() };
            tileset.wang_sets.push(WangSet {
                name: self.name(),
                kind: Some([WangKind::Corner, WangKind::Mixed][self.rng.usize(..2)]),
                colors: vec![color(self), color(self)],
                tiles: vec![tile],
                ..WangSet::default()
            });
        }
    }

    fn add_tileset(&mut self, map: &mut Map) {
        let image = Image::new("tiles.png", ivec2(8, 8));
        let mut tileset = Tileset::sheet("", image.clone(), ivec2(4, 4), 0, 0);
        if self.rng.bool() {
            let tile = |id| Tile { id, image: Some(image.clone()), ..Tile::default() };
            tileset = Tileset {
                tile_size: ivec2(8, 8),
                tiles: Vec::from([0, 1, 2, 3].map(tile)).into(),
                ..Tileset::default()
            };
        }
        self.edit_tileset(&mut tileset);
        map.add_tileset("", Arc::new(tileset));
    }

    fn add_layer(&mut self, map: &mut Map) {
        let content = match self.rng.u8(..6) {
            0 => Content::Group(Vec::new()),
            1 => Content::Image(ImageLayer::default()),
            2 | 3 => Content::Objects(ObjectLayer::default()),
            _ => Content::Tiles(TileLayer::default()),
        };
        let mut layer = map.new_layer(&self.name(), content);
        self.edit_layer(&mut layer, map);
        let group = self.rng.choice(map.all_layers().map(|layer| *layer.key).collect::<Vec<_>>());
        match group.and_then(|key| map.layer_mut(key)?.children_mut()) {
            Some(children) => children.push(layer),
            None => map.layers.insert(self.rng.usize(..=map.layers.len()), layer),
        }
    }

    fn edit_layer(&mut self, layer: &mut Layer, map: &mut Map) {
        if self.rng.bool() {
            (layer.name, layer.visible, layer.opacity) = (self.name(), self.rng.bool(), self.share());
            (layer.offset, layer.parallax.y, layer.tint) = (self.point(), self.share(), self.maybe(Self::color));
            (layer.class, layer.blend, layer.locked) = self.modern(|own| (own.name(), own.keyword(), own.rng.bool()));
            self.edit_properties(&mut layer.properties);
        }
        match &mut layer.content {
            Content::Tiles(tiles) => {
                *tiles.encoding = self.maybe(Self::keyword).unwrap_or(*tiles.encoding);
                for _ in 0..self.rng.u8(..4) {
                    let (area, gid) = (IRect::new(self.size() - 20, self.size()), self.maybe(Self::gid));
                    let area = if map.infinite { area } else { area.intersection(map.cell_bounds()) };
                    area.cells().for_each(|cell| tiles.grid.set(cell, gid.unwrap_or_default()));
                }
            }
            Content::Objects(content) => {
                (content.color, content.draw_order) = (self.maybe(Self::color), self.keyword());
                let objects = &mut content.objects;
                *objects = objects.iter().filter(|_| self.rng.u8(..4) > 0).cloned().collect();
                objects.iter_mut().for_each(|object| self.edit_object(Arc::make_mut(object)));
                objects.extend(self.several(|own| own.object(map.take_object_ids(1))));
            }
            Content::Image(content) => {
                content.image = self.maybe(|_| Image::new("tiles.png", IVec2::ZERO));
                content.repeat_y = self.modern(|own| own.rng.bool());
            }
            Content::Group(children) => self.rng.shuffle(children),
        }
    }

    fn reshape(&mut self, map: &mut Map) {
        (map.size, map.infinite) = (self.maybe(Self::size).unwrap_or(map.size), self.rng.bool());
        let (inside, is_infinite) = (IRect::new(IVec2::ZERO, map.size), map.infinite);
        map.visit_layers_mut(|layer| {
            let Some(grid) = layer.grid_mut().filter(|_| !is_infinite) else { return };
            let before = grid.clone();
            before.tiles().filter(|(cell, _)| !inside.contains(*cell)).for_each(|(cell, _)| grid.set(cell, Gid::EMPTY));
        });
    }

    /// Makes a few changes anywhere.
    pub fn edit(&mut self, map: &mut Map) {
        for _ in 0..self.rng.u8(1..8) {
            let layer = self.rng.choice(map.all_layers().cloned().collect::<Vec<_>>());
            match (self.rng.u8(..12), layer) {
                (0, _) => self.reshape(map),
                (1, _) => self.add_tileset(map),
                (2, _) => {
                    let slot = map.tilesets.iter_mut().rfind(|slot| slot.source.is_empty());
                    slot.into_iter().for_each(|slot| self.edit_tileset(Arc::make_mut(&mut slot.tileset)));
                }
                (3, _) => {
                    (map.orientation, map.render_order) = (self.keyword(), self.keyword());
                    match map.orientation {
                        Orientation::Oblique if self.is_modern => map.skew = self.size(),
                        Orientation::Oblique => map.orientation = Orientation::Orthogonal,
                        Orientation::Hexagonal => map.hex_side = self.rng.i32(0..4),
                        _ => {}
                    }
                    (map.stagger_axis, map.stagger_index) = (self.maybe(Self::keyword), self.maybe(Self::keyword));
                    (map.background, map.parallax_origin) = (self.maybe(Self::color), self.point());
                    self.edit_properties(&mut map.properties);
                }
                (4, Some(layer)) => _ = map.siblings_mut(*layer.key).map(|(layers, place)| layers.remove(place)),
                (5..=8, Some(mut layer)) => {
                    let key = *layer.key;
                    self.edit_layer(&mut layer, map);
                    *map.layer_mut(key).unwrap() = layer;
                }
                _ => self.add_layer(map),
            }
        }
    }

    /// A map that was never in a file.
    pub fn map(&mut self) -> Map {
        let mut map = Map::new(self.size(), self.size());
        self.add_tileset(&mut map);
        (0..3).for_each(|_| self.edit(&mut map));
        map
    }
}
