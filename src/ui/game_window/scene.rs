//! Paints a running game: the current map, and the neighbours that are in view.

use egui::{Color32, Painter};

use crate::player::GameFrame;
use crate::playthrough::Playthrough;
use crate::project::{AssetCache, Stage};
use crate::ui::render::meshes::MeshSink;
use crate::ui::render::surface::Surface;
use crate::ui::render::textures::Textures;
use crate::ui::theme::to_color32;

/// A [`GameFrame`] with its position in the window.
pub struct GameScene<'a> {
    pub playthrough: &'a Playthrough,
    pub stage: &'a Stage,
    pub assets: &'a AssetCache,
    pub interpolation: f64,
    pub surface: Surface,
    /// The background of a map that has no colour of its own.
    pub backdrop: Color32,
}

impl GameScene<'_> {
    /// Paints into the clip rectangle of `painter`, which is already filled with the current map's background.
    pub fn paint(&self, painter: &Painter, textures: &mut Textures) {
        let &Self { playthrough, stage, assets, interpolation, surface, backdrop } = self;
        let frame = GameFrame { playthrough, stage, assets, interpolation };
        frame.visit_passes(surface.to_map_area(painter.clip_rect()), |pass| {
            let clip_rect = pass.clip_area.map_or(painter.clip_rect(), |area| surface.to_window_rect(area));
            let painter = painter.with_clip_rect(clip_rect);
            let map = &pass.game.stage.map;
            let background = map.background.map_or(backdrop, to_color32);
            if pass.fills_background {
                painter.rect_filled(painter.clip_rect(), 0, background);
            }
            let surface = surface.translated(pass.offset);
            let view = pass.create_view(surface.to_map_area(painter.clip_rect()), surface.zoom);
            pass.game.draw(&view, &mut MeshSink::for_map(&painter, textures, surface, map, background));
        });
    }
}
