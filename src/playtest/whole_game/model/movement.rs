//! Upper bounds on how the player moves.

use super::trait_source::TraitSource;
use crate::Name;
use crate::engine::{CELL, DT, cells_under};
use crate::geometry::{DVec2, IRect, Rect, dvec2};

/// Added to every jump, in px. It covers the lip that the player walks over, and rounding.
const RISE_MARGIN: f64 = 3.0;
/// The gap in px across which the player still touches a solid object.
const CONTACT_DISTANCE: f64 = 1.0;
/// Keeps a boundary of a barrier out of the cell that it only touches, in px.
const BOUNDARY_MARGIN: f64 = 0.01;

/// Bounds that hold for every kind that the player can be in one map.
#[derive(Clone, Debug, PartialEq)]
pub struct Movement {
    pub gravity: f64,
    pub min_size: DVec2,
    pub max_size: DVec2,
    /// The height of the highest jump without abilities, in px.
    pub rise: f64,
    /// The height of the lowest jump from a standstill with the button held, in px. It is an estimate, and no bound.
    pub standing_rise: f64,
    /// The height that all abilities together add to `rise`.
    pub extra_rise: f64,
    /// The height of the bounce after a stomp.
    pub stomp_rise: f64,
    /// Whether a dead player comes back without a checkpoint.
    pub always_respawns: bool,
    /// The kinds and the items that their traits require. Where two maps differ in them, crossing the edge between them
    /// may enable or recharge an ability in mid-air.
    ability_names: Vec<Name>,
}

impl Movement {
    pub fn new(gravity: f64, players: &[TraitSource]) -> Self {
        let sizes = players.iter().map(|player| player.size);
        let mut movement = Self {
            gravity,
            min_size: sizes.clone().reduce(DVec2::min).unwrap_or(DVec2::ONE),
            max_size: sizes.reduce(DVec2::max).unwrap_or(DVec2::ONE),
            rise: RISE_MARGIN,
            standing_rise: players
                .iter()
                .map(|player| estimate_standing_rise(gravity, player))
                .reduce(f64::min)
                .unwrap_or(0.0),
            extra_rise: 0.0,
            ability_names: Vec::new(),
            stomp_rise: 0.0,
            always_respawns: players.iter().any(|player| player.read_text("player", "respawn").starts_with(['a', 'A'])),
        };
        for player in players {
            let required_items =
                player.iter_trait_names().map(|name| player.read_required_item(name).unwrap_or_default());
            movement.ability_names.extend(required_items.chain([player.kind.name.clone()]));
            let rise = movement.compute_jump_rise(player, compute_max_speed(player));
            movement.rise = movement.rise.max(rise + player.read_number("climb", "speed") * DT + RISE_MARGIN);
            movement.stomp_rise =
                movement.stomp_rise.max(movement.compute_rise(player.read_number("stomper", "bounce"), 0.0));
            movement.extra_rise += movement.compute_air_jump_rise(player) + movement.compute_dash_rise(player);
        }
        movement
    }

    /// Returns the height gained by rising at `speed` for `hold_seconds`, and then coasting.
    pub fn compute_rise(&self, speed: f64, hold_seconds: f64) -> f64 {
        if speed == 0.0 || self.gravity == 0.0 {
            return 0.0;
        }
        // The timer may last one tick longer, and the integration adds up to one tick at full speed.
        speed * (hold_seconds + 2.0 * DT) + speed * speed / (2.0 * self.gravity)
    }

    fn compute_jump_rise(&self, player: &TraitSource, horizontal_speed: f64) -> f64 {
        let speed = player.read_number("jump", "speed") + player.read_number("jump", "run_bonus") * horizontal_speed;
        self.compute_rise(speed, player.read_number("jump", "hold_seconds"))
    }

    pub fn compute_air_jump_rise(&self, player: &TraitSource) -> f64 {
        let read_field = |name| player.read_number("air_jump", name);
        read_field("count") * self.compute_rise(read_field("speed"), read_field("hold_seconds"))
    }

    /// Returns the height that a dash adds to a jump through the jump's `run_bonus`.
    pub fn compute_dash_rise(&self, player: &TraitSource) -> f64 {
        let running_speed = compute_max_speed(player);
        let dash_speed = player.read_number("dash", "speed").max(player.read_number("dash", "exit_speed"));
        if dash_speed == 0.0 {
            return 0.0;
        }
        let max_speed = running_speed.max(dash_speed) + player.read_number("go", "acceleration") * DT;
        self.compute_jump_rise(player, max_speed) - self.compute_jump_rise(player, running_speed)
    }

    /// Returns the cells that the player's feet are in while its box touches `area`.
    pub fn get_contact_cells(&self, area: Rect) -> IRect {
        let margin = self.max_size.x / 2.0 + CONTACT_DISTANCE;
        cells_under(Rect {
            min: area.min - dvec2(margin, CONTACT_DISTANCE),
            max: area.max + dvec2(margin, self.max_size.y),
        })
    }

    /// Returns the cells that the player's feet are in while it stands on `area`.
    pub fn get_top_cells(&self, area: Rect) -> IRect {
        let cells = self.get_contact_cells(area);
        IRect { max: cells.max.with_y(cells.min.y + 1), ..cells }
    }

    /// Returns the cells in which the player's box would overlap the solid `area` at every position of its feet.
    pub fn get_covered_cells(&self, area: Rect) -> IRect {
        let margin = self.min_size.x / 2.0 - BOUNDARY_MARGIN;
        let min = area.min - dvec2(margin, 0.0);
        let max = area.max + dvec2(margin, self.min_size.y - BOUNDARY_MARGIN);
        IRect { min: (min / CELL).ceil().as_ivec2(), max: (max / CELL).floor().as_ivec2() }
    }
}

fn estimate_standing_rise(gravity: f64, player: &TraitSource) -> f64 {
    if gravity == 0.0 || player.read_required_item("jump").is_some() {
        return 0.0;
    }
    let speed = player.read_number("jump", "speed");
    speed * player.read_number("jump", "hold_seconds") + speed * speed / (2.0 * gravity)
}

/// Returns an upper bound on the horizontal speed without a dash: that at which drag cancels the acceleration of `go`,
/// or that with which the player leaves a ladder.
fn compute_max_speed(player: &TraitSource) -> f64 {
    let gain = player.read_number("go", "acceleration") * DT;
    let ease = player.read_number("go", "run_ease").max(player.read_number("go", "walk_ease"));
    (gain * ease).sqrt().max(player.read_number("climb", "speed")) + gain
}
