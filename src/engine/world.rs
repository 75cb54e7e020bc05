//! The numbers that hold for a whole level.

use super::{CELL, CameraMode};
use crate::geometry::{DVec2, dvec2};

crate::settings! {
    /// The numbers that hold for a whole level.
    pub struct World {
        /// Downward pull, in px/s².
        gravity: f64 = 2000.0, 0..=20000;
        /// Whether the map's edges are walls: its sides, and without gravity its top and bottom too. Never where it has a neighbour.
        walled: bool = false;
        /// Whether the level is won when no enemy is left.
        win_when_clear: bool = false;
        /// Entities further than this many tiles outside the view stand still. With 0, all are awake.
        wake_distance: f64 = 0.0, 0..=1000;
        /// Whether the camera follows the player or moves screen by screen.
        camera: CameraMode = CameraMode::Follow;
        /// The width of the view, in tiles.
        view_width: i32 = 22, 4..=400;
        /// The height of the view, in tiles.
        view_height: i32 = 13, 4..=400;
        /// Seconds that the camera takes to slide to the next screen or room.
        slide_seconds: f64 = 0.5, 0..=5;
        /// Whether the map starts afresh each time that the player enters it, instead of keeping its state.
        reset_on_entry: bool = false;
        /// Whether the player's health is refilled on entering the map.
        heal_on_entry: bool = false;
        /// Whether entities lower on the screen are drawn in front.
        depth_by_y: bool = false;
    }
}

impl World {
    /// The size of the view in px.
    pub fn view_size(&self) -> DVec2 {
        dvec2(self.view_width.into(), self.view_height.into()) * CELL
    }
}
