//! Object layers: tiles, text, outlines, and the sprites of entities and zones.

use rustc_hash::FxHashMap;

use super::sprites::{SpritePlacement, draw_sprite};
use super::{ObjectStyle, Outline, Quad, Scene, Sink, View};
use crate::engine::{CELL, Direction, SettingType};
use crate::geometry::{Color, DVec2, Rect, dvec2};
use crate::map::{ClassUsage, DrawOrder, Object, ObjectLayer, PlacedLayer, Placement, Shape};
use crate::project::binding::PropertyResolver;
use crate::project::inheritance::PropertyChain;
use crate::project::{KindMatch, Look};

/// The colour of objects that nothing else gives one.
const USUAL_COLOR: Color = Color([160, 160, 164, 255]);
/// Pins and thick lines reach this many pixels beyond an object's bounds.
const MARK_REACH: f64 = 32.0;
/// Sprites reach at most this many tiles beyond their objects.
const SPRITE_REACH: f64 = 8.0;

impl<'a> Scene<'a> {
    /// The colour of an object's outline: that of its kind, its class in the Tiled project, or its layer.
    pub fn color_of(&self, object: &Object, kind: Option<KindMatch>, layer: &ObjectLayer) -> Color {
        let of_class = || self.project.types.classes.find(self.map.class_of(object), ClassUsage::OBJECT)?.color;
        kind.map(|known| known.kind.color).or_else(of_class).or(layer.color).unwrap_or(USUAL_COLOR)
    }

    /// How far beyond its bounds an object can draw, in units of the plane.
    pub fn object_overhang(&self, scale: f64) -> f64 {
        let offsets = self.map.tilesets.iter().map(|slot| 4.0 * slot.tileset.offset.as_dvec2().abs().max_element());
        let sprites = if self.objects == ObjectStyle::Kinds {
            SPRITE_REACH * self.projection.tile_size.max_element()
        } else {
            0.0
        };
        offsets.fold(sprites, f64::max) + MARK_REACH / scale
    }

    pub(super) fn draw_objects(
        &self,
        content: &ObjectLayer,
        layer: &PlacedLayer,
        shift: DVec2,
        view: &View,
        sink: &mut impl Sink,
    ) {
        let area = view.area.translated(-shift).grown(self.object_overhang(view.scale));
        let near = self.map.objects_in(&content.objects, area).map(|(_, object)| object);
        let mut shown: Vec<_> = near.filter(|object| object.visible).collect();
        if content.draw_order == DrawOrder::TopDown {
            // Tiled's window sorts by the position on screen, and `tmxrasterizer` by the object's own `y`.
            let depth = |object: &Object| match self.rasterizer_layout {
                Some(_) => object.position.y,
                None => self.projection.to_plane(object.position).y,
            };
            shown.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        }
        let kind_of = self.project.rules.kinds_on(self.map, layer.layer);
        let mut looks = FxHashMap::default();
        for object in shown {
            let mut placement = self.map.place(&self.projection, object);
            placement.plane_from_local.translation += shift;
            let kind = if self.objects == ObjectStyle::Plain { None } else { kind_of(object) };
            let tint = layer.tint.faded(layer.opacity * object.opacity);
            let has_picture = self.map.tile_of(object).is_some() || matches!(object.shape, Shape::Text(_));
            if self.objects == ObjectStyle::Scenery && (kind.is_some() || !has_picture) {
                continue;
            }
            if has_picture {
                self.draw_picture(object, &placement, layer, tint, view, sink);
                continue;
            }
            if let Some(matched) = kind {
                let (pose, facing) = self.get_initial_pose(object, matched);
                let look = *looks
                    .entry((matched.is_zone, matched.index, pose, facing))
                    .or_insert_with(|| self.project.sprites.look(&matched.kind.sprite, pose, facing));
                if let Some(look) = look {
                    let (look, bounds) = self.fit_look(look, object, matched, placement.bounds());
                    let pixel = self.projection.object_cell / CELL;
                    let sprite_placement = SpritePlacement::new(bounds, pixel, view.area.scaled(pixel.recip()), tint);
                    draw_sprite(&look, look.sprite(0.0, 0.0), &sprite_placement, sink);
                    if !matched.is_zone {
                        continue;
                    }
                }
            }
            let is_dot = placement.frame.size() == DVec2::ZERO;
            let points = if is_dot { vec![placement.corners()[0]] } else { placement.outline(&object.shape) };
            let color = self.color_of(object, kind, content).faded(layer.opacity * object.opacity);
            sink.outline(&Outline { points: &points, closed: !matches!(object.shape, Shape::Polyline(_)), color });
        }
    }

    /// Returns the value of a trait's field for `object`, or `None` if its kind lacks the trait.
    fn read_field<T: SettingType + Default>(
        &self,
        object: &Object,
        matched: KindMatch,
        trait_name: &str,
        field_name: &str,
    ) -> Option<T> {
        let kind_value = matched.kind.traits.get(trait_name)?.get(field_name);
        let resolver =
            PropertyResolver { map: self.map, types: &self.project.types, object: Some(object), class: matched.name };
        let field = (field_name, T::default().declare());
        Some(T::from_setting(&resolver.value(matched.kind, trait_name, &field, kind_value)))
    }

    /// Returns the pose and direction that an object has when play starts, as far as `gate` and `face` say.
    pub(crate) fn get_initial_pose(&self, object: &Object, matched: KindMatch) -> (&'static str, Direction) {
        let is_open = self.read_field(object, matched, "gate", "open").unwrap_or(false);
        let facing = self.read_field(object, matched, "face", "direction").unwrap_or(matched.kind.sprite.faces);
        (if is_open { "open" } else { "idle" }, facing)
    }

    /// Returns `look` resized for an object that covers `plane_bounds`, and its box or area in px of the game.
    pub(crate) fn fit_look<'l>(
        &self,
        look: Look<'l>,
        object: &Object,
        matched: KindMatch,
        plane_bounds: Rect,
    ) -> (Look<'l>, Rect) {
        let area = plane_bounds.scaled(CELL / self.projection.object_cell);
        if matched.is_zone {
            return (look.resize_to_zone(), area);
        }
        let chain = PropertyChain::for_object(&self.project.types, self.map, object);
        let size = matched.kind.resolve_box_size(&chain, area.size()).max(DVec2::ONE);
        (look.resize_from(matched.kind.size), Rect::new(area.bottom_center() - size * dvec2(0.5, 1.0), size))
    }

    fn draw_picture(
        &self,
        object: &Object,
        placement: &Placement,
        layer: &PlacedLayer,
        tint: Color,
        view: &View,
        sink: &mut impl Sink,
    ) {
        let mut draw = |picture: &_, source, local_from_unit, blend| {
            sink.quad(&Quad {
                picture,
                source,
                plane_from_unit: placement.plane_from_local * local_from_unit,
                tint,
                blend,
            });
        };
        if let Some(tile) = self.map.tile_of(object) {
            let art = self.assets.art(tile.tileset);
            let (pixels, size) = self.pixels_of(tile, &art, view);
            draw(pixels.picture, pixels.area, tile.in_frame(size, placement.frame, &self.projection), layer.blend);
        }
        #[cfg(any(feature = "text", feature = "web"))]
        if self.map.tile_of(object).is_none()
            && let Shape::Text(content) = &object.shape
            && let Some(picture) = std::cfg_select! {
                feature = "text" => super::text::picture(content, placement.frame.size(), view.scale),
                _ => super::prerendered_text::find_picture(self.assets, content, placement.frame.size(), view.scale),
            }
        {
            // Tiled applies an object layer's blend mode to its tile objects only.
            draw(&picture, picture.area(), placement.frame.unit_transform(), crate::map::BlendMode::Normal);
        }
    }
}
