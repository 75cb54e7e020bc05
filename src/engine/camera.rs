//! What the game shows: following the player, screen by screen, or room by room.

use serde::{Deserialize, Serialize};

use super::{Belongings, CELL, DT, Entity, Level, Role, ZoneTrait, cell_at};
use crate::geometry::{DVec2, IVec2, Rect, ivec2};
use crate::keywords;

/// Neighbouring screens share this many cells.
const SCREEN_OVERLAP: i32 = 2;
/// The share of the way to the player that a following camera covers vertically in a tick.
const VERTICAL_EASE: f64 = 0.12;

keywords! {
    /// How the camera moves where there are no room zones.
    CameraMode { Follow = "follow", Screens = "screens" }
}

/// The view of a running game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    /// The middle of the view.
    pub center: DVec2,
    /// The middle one tick ago.
    pub previous: DVec2,
    /// Whether the view is a set frame, a screen or a room, beyond which nothing should be shown.
    pub framed: bool,
    /// The top left cell of the current screen.
    pub(super) screen: IVec2,
    /// The id of the current room, or 0.
    pub(super) room: u32,
    /// Where a slide began, and the seconds since.
    pub(super) slide: Option<(DVec2, f64)>,
}

impl Camera {
    /// The camera put straight on the player, or on the screen that starts at `screen`.
    pub(super) fn cut(level: &Level, player: Option<&Entity>, belongings: &Belongings, screen: Option<IVec2>) -> Self {
        let focus = player.map_or(level.bounds.center(), Entity::center);
        let screen = screen.unwrap_or_else(|| find_screen(level, focus));
        let mut camera = Self { center: focus, screen, ..Self::default() };
        camera.room = player.map_or(0, |player| camera.room_of(level, player, belongings));
        camera.center = camera.target(level, focus);
        camera.previous = camera.center;
        camera
    }

    /// Makes the camera slide to its target from `center`.
    pub(super) fn slide_from(&mut self, center: DVec2) {
        self.center = center;
        self.previous = center;
        self.slide = Some((center, 0.0));
    }

    /// Returns the centre at the fraction `interpolation` of the way from the previous tick to the current one.
    pub fn interpolate_center(&self, interpolation: f64) -> DVec2 {
        self.previous.lerp(self.center, interpolation)
    }

    /// During a slide, returns the centre that it began at, and the fraction that is done at `interpolation`.
    pub fn get_slide(&self, level: &Level, interpolation: f64) -> Option<(DVec2, f64)> {
        let (from, seconds) = self.slide?;
        Some((from, ((seconds - (1.0 - interpolation) * DT) / level.world.slide_seconds.max(DT)).clamp(0.0, 1.0)))
    }

    /// The view as a rectangle.
    pub fn view(&self, level: &Level) -> Rect {
        Rect::new(self.center - level.world.view_size() / 2.0, level.world.view_size())
    }

    fn room_of(&self, level: &Level, player: &Entity, belongings: &Belongings) -> u32 {
        if !level.has_rooms {
            return 0;
        }
        let zones = level.zones_holding(player);
        let is_active_room = |behavior: &dyn ZoneTrait| {
            behavior.role() == Role::Room && behavior.required_item().is_none_or(|item| belongings.count(item) > 0)
        };
        let rooms = || {
            zones
                .iter()
                .filter(|zone| zone.is(Role::Room) && zone.traits.iter().any(&is_active_room))
                .map(|zone| zone.id)
        };
        // Between rooms the camera stays in the last one for as long as the player is in view.
        let last = level.zone(self.room).filter(|room| room.area.grown(CELL).contains(player.center()));
        rooms().find(|&id| id == self.room).or(rooms().next()).or(last.map(|room| room.id)).unwrap_or(0)
    }

    fn target(&mut self, level: &Level, focus: DVec2) -> DVec2 {
        let size = level.world.view_size();
        let room = level.zone(self.room);
        self.framed = room.is_some() || level.world.camera == CameraMode::Screens;
        match room {
            None if self.framed => self.screen.as_dvec2() * CELL + size / 2.0,
            _ => room.map_or_else(|| compute_camera_bounds(level, focus), |room| room.area).keep_inside(focus, size),
        }
    }

    pub(super) fn follow(&mut self, level: &Level, player: &Entity, belongings: &Belongings) {
        let before = (self.room, self.screen);
        self.room = self.room_of(level, player, belongings);
        if level.world.camera == CameraMode::Screens {
            let (cell, step, bounds) = (cell_at(player.center()), screen_step(level), level.terrain.bounds());
            let forward = cell.cmpgt(self.screen + step) & (cell + 1).cmplt(bounds.max);
            let back = cell.cmple(self.screen) & self.screen.cmpgt(bounds.min);
            self.screen += IVec2::select(forward, step, IVec2::select(back, -step, IVec2::ZERO));
        }
        if self.room != before.0 || (self.room == 0 && self.screen != before.1) {
            self.slide = Some((self.center, 0.0));
        }
        let mut target = self.target(level, player.center());
        if let Some((from, seconds)) = &mut self.slide {
            *seconds += DT;
            if *seconds + DT / 2.0 < level.world.slide_seconds {
                target = from.lerp(target, *seconds / level.world.slide_seconds);
            } else {
                self.slide = None;
            }
        } else if level.world.gravity != 0.0 {
            // Easing keeps jumps from shaking the view, but the player must never leave it.
            let lag = level.world.view_size().y / 4.0;
            target.y += ((self.center.y - target.y) * (1.0 - VERTICAL_EASE)).clamp(-lag, lag);
        }
        self.center = target;
    }
}

/// Returns the area that a following camera stays in. It extends into a neighbour while `focus` is there.
fn compute_camera_bounds(level: &Level, focus: DVec2) -> Rect {
    if level.find_neighbor(focus).is_none() {
        return level.bounds;
    }
    let overshoot = focus - focus.clamp(level.bounds.min, level.bounds.max);
    level.bounds.union(Rect::new(focus + 2.0 * overshoot, DVec2::ZERO))
}

fn screen_step(level: &Level) -> IVec2 {
    (ivec2(level.world.view_width, level.world.view_height) - SCREEN_OVERLAP).max(IVec2::ONE)
}

/// Returns the top left cell of the screen that shows `point`.
fn find_screen(level: &Level, point: DVec2) -> IVec2 {
    let (origin, step) = (level.terrain.bounds().min, screen_step(level));
    (cell_at(point) - origin - 1).max(IVec2::ZERO) / step * step + origin
}

/// Returns the area of the screen that shows `point`, without the cells that it shares with its neighbours.
#[cfg(feature = "check")]
pub(crate) fn find_screen_area(level: &Level, point: DVec2) -> Rect {
    Rect::new((find_screen(level, point) + 1).as_dvec2() * CELL, screen_step(level).as_dvec2() * CELL)
}
