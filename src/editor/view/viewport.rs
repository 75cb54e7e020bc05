//! The part of the plane that the canvas shows.

use serde::{Deserialize, Serialize};

use crate::geometry::{DVec2, Rect, dvec2};

/// The zoom levels of Zoom In and Zoom Out. From 1 up they are integers, which keeps pixels square.
const ZOOM_STEPS: &[f64] = &[
    1.0 / 256.0,
    1.0 / 128.0,
    1.0 / 64.0,
    1.0 / 32.0,
    0.0625,
    0.125,
    0.25,
    0.5,
    0.75,
    1.0,
    2.0,
    3.0,
    4.0,
    6.0,
    8.0,
    12.0,
    16.0,
    24.0,
    32.0,
    64.0,
];
const MIN_ZOOM: f64 = 1e-4;
const MAX_ZOOM: f64 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    /// The point of the plane at the centre of the canvas.
    pub center: DVec2,
    /// Screen pixels per unit of the plane. It is zero until the canvas has been laid out.
    pub zoom: f64,
    /// The size of the canvas in screen pixels.
    #[serde(skip)]
    pub size: DVec2,
    /// The window's size, and the centre of the canvas within it, in the previous frame.
    #[serde(skip)]
    pub last_layout: Option<(DVec2, DVec2)>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { center: DVec2::ZERO, zoom: 0.0, size: dvec2(800.0, 600.0), last_layout: None }
    }
}

impl Viewport {
    /// Sets the canvas's rectangle in a window of `window_size`.
    ///
    /// When a panel opens or closes, the map keeps its position on the screen. It is centred instead if it was centred,
    /// or if it was fully visible and would no longer be.
    pub fn set_canvas(&mut self, canvas: Rect, window_size: DVec2, map_bounds: Rect) {
        let previous = *self;
        self.size = canvas.size().max(DVec2::ONE);
        self.last_layout = Some((window_size, canvas.center()));
        if let Some((previous_window_size, previous_center)) = previous.last_layout
            && previous_window_size == window_size
            && self.zoom > 0.0
        {
            self.pan(previous_center - canvas.center());
            let is_clipped = previous.contains(map_bounds) && !self.contains(map_bounds);
            if (is_clipped || previous.center == map_bounds.center()) && self.size != previous.size {
                self.center = map_bounds.center();
            }
        }
    }

    /// The position of the plane's origin on the canvas. It is a whole pixel, so that panning never blurs.
    pub fn origin(&self) -> DVec2 {
        (self.size / 2.0 - self.center * self.zoom).round()
    }

    pub fn to_screen(&self, plane_point: DVec2) -> DVec2 {
        plane_point * self.zoom + self.origin()
    }

    pub fn to_plane(&self, screen_point: DVec2) -> DVec2 {
        (screen_point - self.origin()) / self.zoom
    }

    /// The visible part of the plane.
    pub fn area(&self) -> Rect {
        Rect { min: self.to_plane(DVec2::ZERO), max: self.to_plane(self.size) }
    }

    /// Returns whether all of `area` is visible.
    pub fn contains(&self, area: Rect) -> bool {
        self.area().union(area) == self.area()
    }

    /// Moves the picture by `screen_offset`.
    pub fn pan(&mut self, screen_offset: DVec2) {
        self.center -= screen_offset / self.zoom;
    }

    /// Sets the zoom, keeping the point of the plane under `screen_point` fixed.
    pub fn zoom_at(&mut self, screen_point: DVec2, zoom: f64) {
        let offset = screen_point - self.size / 2.0;
        let zoom = zoom.clamp(MIN_ZOOM, MAX_ZOOM);
        self.center += offset / self.zoom - offset / zoom;
        self.zoom = zoom;
    }

    /// Returns the next larger zoom level.
    pub fn get_larger_zoom(&self) -> f64 {
        ZOOM_STEPS.iter().copied().find(|step| *step > self.zoom * 1.01).unwrap_or(MAX_ZOOM)
    }

    /// Returns the next smaller zoom level.
    pub fn get_smaller_zoom(&self) -> f64 {
        ZOOM_STEPS.iter().copied().rfind(|step| *step < self.zoom * 0.99).unwrap_or(self.zoom / 2.0)
    }

    /// Shows all of `area`: at an integer zoom from 200% up, and at 150% or 100% where those fit.
    pub fn fit(&mut self, area: Rect) {
        let zoom = ((self.size - 8.0) / area.size().max(DVec2::ONE)).min_element();
        self.center = area.center();
        self.zoom = match zoom {
            2.0.. => zoom.floor().min(8.0),
            1.0.. => (zoom * 2.0).floor() / 2.0,
            _ => (zoom * 0.97).max(MIN_ZOOM),
        };
    }
}
