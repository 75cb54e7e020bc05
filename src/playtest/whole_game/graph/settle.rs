//! Tests whether the player can come to rest, so that a state which is about to end in a fall is not built on.

use crate::engine::{Button, CELL, Entity, Input, Level, State, TICK_RATE, Tags, step};

/// The longest fall or slide that is simulated.
const MAX_TICKS: u32 = 3 * TICK_RATE;
/// The horizontal speed in px/s below which the player counts as being at rest.
const REST_SPEED: f64 = 20.0;

/// Enemies and shots within this distance in px may kill the player within [`SURVIVAL_TICKS`].
const THREAT_DISTANCE: f64 = 6.0 * CELL;
const SURVIVAL_TICKS: u32 = TICK_RATE / 2;
const ESCAPE_BUTTONS: [&[Button]; 6] =
    [&[], &[Button::Action, Button::Jump], &[Button::Left], &[Button::Right], &[Button::Up], &[Button::Down]];

/// The buttons that are tried in the air. With `None`, the player brakes there too.
const AIR_BUTTONS: [Option<&[Button]>; 6] = [
    None,
    Some(&[Button::Jump, Button::Run]),
    Some(&[Button::Jump, Button::Run, Button::Right]),
    Some(&[Button::Jump, Button::Run, Button::Left]),
    Some(&[Button::Right]),
    Some(&[Button::Left]),
];

fn choose_braking_input(player: &Entity) -> Input {
    if player.velocity.x.abs() < REST_SPEED {
        Input::default()
    } else {
        Input::of(&[if player.velocity.x > 0.0 { Button::Left } else { Button::Right }])
    }
}

/// Whether the player can stay alive for a moment from `start`, by standing still, fighting or running away.
pub fn can_survive(level: &Level, start: &State) -> bool {
    let Some(player) = start.player() else { return false };
    let is_threat = |entity: &Entity| {
        entity.tags.has(Tags::ENEMY | Tags::PROJECTILE) && entity.center().distance(player.center()) < THREAT_DISTANCE
    };
    let survives = |buttons: &&[Button]| {
        let mut state = start.clone();
        (0..SURVIVAL_TICKS).all(|_| {
            step(level, &mut state, Input::of(buttons));
            state.player().is_some_and(Entity::is_alive)
        })
    };
    !start.entities().any(is_threat) || ESCAPE_BUTTONS.iter().any(survives)
}

/// Returns inputs after which the player is alive on the ground of the same map, and with `must_stop` also at rest.
pub fn find_settling_inputs(level: &Level, start: &State, must_stop: bool) -> Option<Vec<Input>> {
    let is_settled = |player: &Entity| {
        level.world.gravity == 0.0
            || !player.falls
            || player.on_ground && (!must_stop || player.velocity.x.abs() < REST_SPEED)
    };
    AIR_BUTTONS.into_iter().find_map(|air_buttons| {
        let mut state = std::borrow::Cow::Borrowed(start);
        let mut inputs = Vec::new();
        for _ in 0..MAX_TICKS {
            let player = state.player().filter(|player| player.is_alive() && state.outcome.is_none())?;
            if is_settled(player) {
                return Some(inputs);
            }
            let input =
                air_buttons.filter(|_| !player.on_ground).map_or_else(|| choose_braking_input(player), Input::of);
            step(level, state.to_mut(), input);
            inputs.push(input);
        }
        None
    })
}
