//! The sprite of an entity or zone, as quads.

use super::{Quad, Sink};
use crate::geometry::{Color, DAffine2, DVec2, Rect};
use crate::map::BlendMode;
use crate::project::{Look, Sprite};

/// Where and how a sprite is drawn.
pub(super) struct SpritePlacement {
    /// The box or area, in px of the game.
    bounds: Rect,
    /// The size of a px of the game on the plane.
    pixel: DVec2,
    /// In px of the game.
    visible_area: Rect,
    tint: Color,
}

impl SpritePlacement {
    pub fn new(bounds: Rect, pixel: DVec2, visible_area: Rect, tint: Color) -> Self {
        Self { bounds, pixel, visible_area, tint }
    }
}

pub(super) fn draw_sprite(look: &Look, sprite: &Sprite, placement: &SpritePlacement, sink: &mut impl Sink) {
    look.visit_pieces(sprite, placement.bounds, placement.visible_area, |piece| {
        sink.quad(&Quad {
            picture: &sprite.picture,
            source: piece.source,
            plane_from_unit: DAffine2::from_scale(placement.pixel) * piece.game_from_unit,
            tint: placement.tint,
            blend: BlendMode::Normal,
        });
    });
}
