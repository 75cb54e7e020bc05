//! Fits the game's camera to a canvas of any size.

use crate::engine::CameraMode;
use crate::geometry::{DVec2, Rect};
use crate::playthrough::Playthrough;

/// The part of the map that a canvas shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// The point in the middle of the canvas, in map pixels.
    pub center: DVec2,
    /// Screen pixels per map pixel.
    pub zoom: f64,
}

/// Fits the camera's view into `canvas_size` screen pixels, at the fraction `interpolation` of the last tick. A zoom
/// of 2 or more is rounded down to an integer, so that all pixels have the same size.
pub fn compute_framing(playthrough: &Playthrough, canvas_size: DVec2, interpolation: f64) -> Framing {
    let zoom = round_zoom(compute_fitting_zoom(playthrough, playthrough.level().world.view_size(), canvas_size));
    compute_framing_at_zoom(playthrough, canvas_size, interpolation, zoom)
}

/// As [`compute_framing`], but where an integer zoom would leave a border, the view is enlarged until it or the map
/// reaches two opposite sides of the canvas.
pub fn compute_filling_framing(playthrough: &Playthrough, canvas_size: DVec2, interpolation: f64) -> Framing {
    let (level, stage) = (playthrough.level(), playthrough.stage());
    let view_size = level.world.view_size();
    let fitting_zoom = compute_fitting_zoom(playthrough, view_size, canvas_size);
    // Rooms and neighbours do not count, because the zoom must not change during a game.
    let zoom = if level.world.camera == CameraMode::Screens || !stage.neighbors.is_empty() {
        fitting_zoom
    } else {
        let covering_zoom = (canvas_size / (level.bounds.size().max(DVec2::ONE) * stage.pixel)).max_element();
        let max_zoom = compute_fitting_zoom(playthrough, view_size.min(level.bounds.size()), canvas_size);
        round_zoom(fitting_zoom).max(covering_zoom.min(max_zoom))
    };
    compute_framing_at_zoom(playthrough, canvas_size, interpolation, zoom)
}

/// Returns the zoom at which an area of `size` px of the game just fits into `canvas_size`.
fn compute_fitting_zoom(playthrough: &Playthrough, size: DVec2, canvas_size: DVec2) -> f64 {
    (canvas_size.max(DVec2::ONE) / (size.max(DVec2::ONE) * playthrough.stage().pixel)).min_element()
}

fn round_zoom(zoom: f64) -> f64 {
    if zoom >= 2.0 { zoom.floor() } else { zoom }
}

fn compute_framing_at_zoom(playthrough: &Playthrough, canvas_size: DVec2, interpolation: f64, zoom: f64) -> Framing {
    let level = playthrough.level();
    let camera = &playthrough.state().camera;
    let map_pixel = playthrough.stage().pixel;
    let canvas_size = canvas_size.max(DVec2::ONE);
    let mut center = camera.interpolate_center(interpolation);
    if !camera.framed {
        // The camera keeps its view inside a map. The canvas is larger, and needs a further shift to stay inside.
        let compute_shift = |bounds: Rect, center| {
            bounds.keep_inside(center, canvas_size / zoom / map_pixel)
                - bounds.keep_inside(center, level.world.view_size())
        };
        let mut shift = compute_shift(level.bounds, center);
        if let Some((from, fraction)) = camera.get_slide(level, interpolation)
            && let Some(neighbor) = level.find_neighbor(from)
        {
            shift = compute_shift(neighbor.area, from).lerp(shift, fraction);
        }
        center += shift;
    }
    Framing { center: center * map_pixel, zoom }
}

/// Returns the area, in map pixels, outside which nothing may be drawn, if the camera is bound to a screen or room.
pub fn get_clip_area(playthrough: &Playthrough, interpolation: f64) -> Option<Rect> {
    let camera = &playthrough.state().camera;
    let size = playthrough.level().world.view_size();
    let view = Rect::new(camera.interpolate_center(interpolation) - size / 2.0, size);
    camera.framed.then(|| view.scaled(playthrough.stage().pixel))
}
