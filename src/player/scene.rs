//! The drawing order of a running game: the current map, and the neighbours that are in view.

use super::{NeighborView, list_visible_neighbors};
use crate::engine::DT;
use crate::geometry::{DVec2, Rect};
use crate::playthrough::Playthrough;
use crate::project::{AssetCache, Stage};
use crate::render::{GameView, View};

/// One map of a frame. Positions are in pixels of the current map.
pub struct ScenePass<'a> {
    /// What to draw.
    pub game: GameView<'a>,
    /// The position of its origin.
    pub offset: DVec2,
    /// The area outside which it draws nothing, if that is less than the frame.
    pub clip_area: Option<Rect>,
    /// Whether `clip_area` is first filled with the background of its map.
    pub fills_background: bool,
    eye: DVec2,
    milliseconds: u64,
}

impl ScenePass<'_> {
    /// Returns the view of `area`, which is relative to `offset`, with tile animations on the game's clock.
    pub fn create_view(&self, area: Rect, scale: f64) -> View {
        View { area, scale, milliseconds: self.milliseconds, eye: Some(self.eye) }
    }
}

/// One frame of a game.
pub struct GameFrame<'a> {
    /// The game.
    pub playthrough: &'a Playthrough,
    /// The current map. Its level must be that of `playthrough`; its tiles may be newer.
    pub stage: &'a Stage,
    /// The source of the pictures.
    pub assets: &'a AssetCache,
    /// The fraction of the last tick at which to draw.
    pub interpolation: f64,
}

impl GameFrame<'_> {
    /// Calls `draw_pass` from back to front for `area`, which is already filled with the current map's background.
    pub fn visit_passes(&self, area: Rect, mut draw_pass: impl FnMut(&ScenePass)) {
        let &Self { playthrough, stage, assets, interpolation } = self;
        let current_pass = ScenePass {
            game: GameView { stage, state: playthrough.state(), assets, between: interpolation },
            offset: DVec2::ZERO,
            clip_area: None,
            fills_background: false,
            eye: area.center(),
            milliseconds: (f64::from(playthrough.tick()) * DT * 1e3) as u64,
        };
        draw_pass(&current_pass);
        let current_bounds = stage.level.bounds.scaled(stage.pixel);
        for NeighborView { stage: neighbor, state, offset, bounds } in list_visible_neighbors(playthrough, stage, area)
        {
            // The entities of the current map are drawn again, because they may extend over the neighbour.
            let mut entity_stage = stage.clone();
            entity_stage.map.layers.clear();
            // Where maps overlap, the current one stays in front.
            for part in bounds.subtract(current_bounds) {
                draw_pass(&ScenePass {
                    game: GameView { stage: neighbor, state: &state, assets, between: 1.0 },
                    offset,
                    clip_area: Some(part),
                    fills_background: true,
                    eye: area.center() - offset,
                    ..current_pass
                });
                let game = GameView { stage: &entity_stage, ..current_pass.game };
                draw_pass(&ScenePass { game, clip_area: Some(part), ..current_pass });
            }
        }
    }
}
