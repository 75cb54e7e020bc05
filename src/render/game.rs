//! A running game: the map's scenery with the entities among its layers.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::sprites::{SpritePlacement, draw_sprite};
use super::{ObjectStyle, Outline, Quad, Scene, Sink, View};
use crate::engine::{Blocking, DT, Entity, State};
use crate::geometry::{Color, DVec2, IVec2, Rect, dvec2};
use crate::map::{BlendMode, Gid};
use crate::project::{AssetCache, Look, Sprite, Stage, TileFlags};

/// Blinks per second of an entity that cannot be hurt just now.
const BLINK_RATE: f64 = 12.0;
/// The opacity of a passable gate or block whose art has no frames for that state.
const PASSABLE_OPACITY: f64 = 0.25;
/// Entities this far outside the view, in px, may still show.
const SPRITE_REACH: f64 = 128.0;

/// A moment of a game, to be drawn.
pub struct GameView<'a> {
    /// The level with its map and project.
    pub stage: &'a Stage,
    /// The game after its last tick.
    pub state: &'a State,
    /// Where the pictures come from.
    pub assets: &'a AssetCache,
    /// How far the display is from the last tick to this one, from 0 to 1.
    pub between: f64,
}

impl GameView<'_> {
    /// The middle of the camera on the plane.
    pub fn eye(&self) -> DVec2 {
        self.state.camera.previous.lerp(self.state.camera.center, self.between) * self.stage.pixel
    }

    /// An entity's box at this moment, in px of the game.
    fn bounds_of(&self, entity: &Entity) -> Rect {
        Rect::new(entity.previous.lerp(entity.position, self.between), entity.size)
    }

    /// Draws scenery and entities from back to front.
    pub fn draw(&self, view: &View, sink: &mut impl Sink) {
        let Stage { map, project, entity_layer, marker_layers, .. } = self.stage;
        let (rules, layers) = (&project.rules.tiles, map.placed_layers());
        let meanings = RefCell::new(FxHashMap::default());
        let (in_front, layer_said, any_above) = (Cell::new(None), Cell::new(TileFlags::default()), Cell::new(false));
        let shows = |cell: IVec2, gid: Gid| {
            let said =
                *meanings.borrow_mut().entry(gid.number()).or_insert_with(|| TileFlags::of_tile(rules, map.tile(gid)));
            let meaning = said.on_layer(layer_said.get());
            any_above.set(any_above.get() | meaning.above);
            in_front.get().is_none_or(|front| front == meaning.above)
                && !(meaning.breakable && self.state.broken.contains(cell))
        };
        let mut scene = Scene::new(map, project, self.assets, ObjectStyle::Scenery);
        scene.tile_filter = Some(&shows);
        let behind = layers
            .iter()
            .position(|layer| Some(*layer.layer.key) == *entity_layer)
            .map_or(layers.len(), |index| index + 1);
        let said = TileFlags::of_layers(rules, &layers);
        let pass = |range: std::ops::Range<usize>, front: Option<bool>, sink: &mut _| {
            in_front.set(front);
            for index in range {
                let placed = &layers[index];
                // Each tile of a tile layer chooses its pass. Any other layer is drawn whole, in one pass.
                let is_above = said[index].above == Some(true);
                any_above.set(any_above.get() | is_above);
                let is_in_pass = placed.layer.grid().is_some() || front.is_none_or(|front| front == is_above);
                if placed.visible && is_in_pass && !marker_layers.contains(&*placed.layer.key) {
                    layer_said.set(said[index]);
                    scene.draw_layer(placed, view, sink);
                }
            }
        };
        pass(0..behind, Some(false), sink);
        self.draw_zones(&scene, view, sink);
        self.draw_entities(&scene, view, sink);
        if any_above.get() {
            pass(0..behind, Some(true), sink);
        }
        pass(behind..layers.len(), None, sink);
    }

    /// Draws the zones whose kinds have a sprite. One that was placed as a tile shows that tile instead.
    fn draw_zones(&self, scene: &Scene, view: &View, sink: &mut impl Sink) {
        let Stage { level, project, pixel, .. } = self.stage;
        let visible_area = view.area.scaled(pixel.recip());
        let seconds = f64::from(self.state.tick) * DT;
        let mut looks = FxHashMap::default();
        for zone in level.zones().iter().filter(|zone| zone.area.overlaps(visible_area.grown(SPRITE_REACH))) {
            let look = looks.entry(&zone.kind).or_insert_with(|| {
                let rule = &project.rules.zones.get(&zone.kind)?.sprite;
                Some(project.sprites.look(rule, "idle", rule.faces)?.resize_to_zone())
            });
            if let Some(look) = look
                && !self.draw_placed_tile(scene, zone.id, |_| zone.area.scaled(*pixel), Color::WHITE, view, sink)
            {
                let placement = SpritePlacement::new(zone.area, *pixel, visible_area, Color::WHITE);
                draw_sprite(look, look.sprite(seconds, 0.0), &placement, sink);
            }
        }
    }

    /// Draws the tile that the entity or zone `id` was placed as, and returns whether there is one. `get_frame` takes
    /// the tile's size and returns its area on the plane.
    fn draw_placed_tile(
        &self,
        scene: &Scene,
        id: u32,
        get_frame: impl FnOnce(DVec2) -> Rect,
        tint: Color,
        view: &View,
        sink: &mut impl Sink,
    ) -> bool {
        let Some(tile) = self.stage.entity_tiles.get(&id).and_then(|&gid| scene.map.tile(gid)) else { return false };
        let art = self.assets.art(tile.tileset);
        let (pixels, size) = scene.pixels_of(tile, &art, view);
        let plane_from_unit = tile.in_frame(size, get_frame(size), &scene.projection);
        sink.quad(&Quad {
            picture: pixels.picture,
            source: pixels.area,
            plane_from_unit,
            tint,
            blend: BlendMode::Normal,
        });
        true
    }

    /// Returns the entities near `visible_area`, from back to front.
    fn list_visible_entities(&self, visible_area: Rect) -> Vec<&Entity> {
        let Stage { level, project, .. } = self.stage;
        let area = visible_area.grown(SPRITE_REACH);
        let mut entities: Vec<_> = self.state.entities().filter(|entity| entity.bounds().overlaps(area)).collect();
        if level.world.depth_by_y {
            entities.sort_by(|a, b| a.feet().y.total_cmp(&b.feet().y));
        } else {
            entities.sort_by_key(|entity| entity.id == self.state.player_id);
        }
        let is_floor = |entity: &mut &Entity| {
            project.rules.entities.get(&level.archetype(entity).kind).is_some_and(|kind| kind.sprite.floor)
        };
        let mut sorted_entities: Vec<_> = entities.extract_if(.., is_floor).collect();
        sorted_entities.extend(entities);
        sorted_entities
    }

    fn draw_entities(&self, scene: &Scene, view: &View, sink: &mut impl Sink) {
        let Stage { level, project, pixel, .. } = self.stage;
        let visible_area = view.area.scaled(pixel.recip());
        let mut looks = FxHashMap::default();
        for entity in self.list_visible_entities(visible_area) {
            let archetype = level.archetype(entity);
            let kind = project.rules.entities.get(&archetype.kind);
            let natural_size = kind.map(|kind| kind.size.max(DVec2::ONE)).filter(|size| *size != archetype.size);
            let look = *looks.entry((entity.archetype, entity.pose, entity.facing)).or_insert_with(|| {
                let look = project.sprites.look(&kind?.sprite, entity.pose, entity.facing)?;
                Some(natural_size.map_or(look, |size| look.resize_from(size)))
            });
            let bounds = self.bounds_of(entity);
            let get_tile_frame = |tile_size: DVec2| match natural_size {
                Some(_) => bounds.scaled(*pixel),
                None => Rect::new(bounds.bottom_center() * pixel - tile_size * dvec2(0.5, 1.0), tile_size),
            };
            // What was placed as a tile looks like that tile, unless its kind has sprites made for it.
            if look.is_none_or(|look| look.is_fallback)
                && self.draw_placed_tile(scene, entity.id, get_tile_frame, get_tint(entity, true), view, sink)
            {
                continue;
            }
            if let Some(look) = look {
                let placement =
                    SpritePlacement::new(bounds, *pixel, visible_area, get_tint(entity, look.is_substitute));
                draw_sprite(&look, select_sprite(&look, entity), &placement, sink);
            } else {
                let color = kind.map_or(Color::WHITE, |kind| kind.color).times(get_tint(entity, true));
                sink.outline(&Outline { points: &bounds.scaled(*pixel).corners(), closed: true, color });
            }
        }
    }
}

/// Returns the tint of `entity`. `is_substitute` says that its art has no frames for its pose.
fn get_tint(entity: &Entity, is_substitute: bool) -> Color {
    if is_substitute && entity.blocking == Blocking::None && matches!(entity.pose, "open" | "gone") {
        return Color::WHITE.faded(PASSABLE_OPACITY);
    }
    let is_safe = entity.is_alive() && f64::from(entity.safe_until) > entity.lifetime + 5.0 * DT;
    Color::WHITE.faded(if is_safe && (entity.lifetime * BLINK_RATE).fract() < 0.5 { 0.35 } else { 1.0 })
}

fn select_sprite<'a>(look: &'a Look, entity: &Entity) -> &'a Sprite {
    if look.plays_once() || matches!(entity.pose, "dead" | "attack") {
        look.sprite_once(f64::from(entity.pose_ticks) * DT)
    } else {
        look.sprite(entity.lifetime, entity.distance)
    }
}

/// Draws an entity whose box is at `bounds`. `pixel` is the size of a px of the game on the plane.
pub fn draw_entity(look: &Look, entity: &Entity, bounds: Rect, pixel: DVec2, tint: Color, sink: &mut impl Sink) {
    let placement = SpritePlacement::new(bounds, pixel, bounds.grown(SPRITE_REACH), tint);
    draw_sprite(look, select_sprite(look, entity), &placement, sink);
}
