//! The head-up display, as data.

use std::fmt;

use crate::Name;
use crate::engine::{Level, Outcome, State, Tags};

/// One entry in the HUD's status row. `Display` gives its text, without a label.
#[derive(Clone, Debug, PartialEq)]
pub enum Counter {
    /// The player's health.
    Health(f32),
    /// The score.
    Score(i64),
    /// An inventory item and its count.
    Item(Name, i32),
    /// The number of living enemies, in a level that is won by defeating them all. Projectiles do not count.
    Enemies(usize),
    /// The current music track.
    Music(Name),
}

impl fmt::Display for Counter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Health(health) => write!(formatter, "{health}"),
            Self::Score(score) => write!(formatter, "{score}"),
            Self::Item(name, count) if *count > 1 => write!(formatter, "{name} ×{count}"),
            Self::Item(name, _) | Self::Music(name) => write!(formatter, "{name}"),
            Self::Enemies(count) => write!(formatter, "{count}"),
        }
    }
}

/// The reason that play on the current map has stopped. `Display` gives the banner text.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// The game is won.
    Won,
    /// The player died and does not respawn.
    Died,
    /// A script or a rule has failed. [`Hud::message`] says where and why.
    ScriptError,
    /// The player left for this map. Show it only if the game does not continue there.
    Left(Name),
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Won => write!(formatter, "You won!"),
            Self::Died => write!(formatter, "Game over"),
            Self::ScriptError => write!(formatter, "Script error"),
            Self::Left(map) => write!(formatter, "On to {map}"),
        }
    }
}

/// Everything that is shown over a running game.
#[derive(Clone, Debug, PartialEq)]
pub struct Hud {
    /// The status row, from left to right.
    pub counters: Vec<Counter>,
    /// The text of a sign or character, or a notice that the game has no player.
    pub message: Option<Name>,
    /// The banner, once the current map has an outcome.
    pub ending: Option<Ending>,
}

impl Hud {
    /// Creates the HUD for `state`.
    pub fn new(level: &Level, state: &State) -> Self {
        let mut counters = Vec::new();
        if let Some(player) = state.player().filter(|player| player.tags.has(Tags::MORTAL)) {
            counters.push(Counter::Health(player.health.max(0.0)));
        }
        counters.push(Counter::Score(state.belongings.score));
        for (name, count) in state.belongings.items.iter() {
            counters.push(Counter::Item(name.clone(), *count));
        }
        if level.world.win_when_clear {
            let enemies = state.entities().filter(|entity| entity.is_alive() && entity.is_enemy());
            counters.push(Counter::Enemies(enemies.count()));
        }
        if !state.music.is_empty() {
            counters.push(Counter::Music(state.music.clone()));
        }
        let message = if let Some(error) = &state.error {
            Some(error.to_string().into())
        } else if state.player_id == 0 {
            Some("This project has no kind with the player trait".into())
        } else {
            state.message.as_ref().map(|(text, _)| text.clone())
        };
        let ending = state.outcome.as_ref().map(|outcome| match outcome {
            _ if state.error.is_some() => Ending::ScriptError,
            Outcome::Won => Ending::Won,
            Outcome::Died => Ending::Died,
            Outcome::Left(door) => Ending::Left(door.map.clone()),
        });
        Self { counters, message, ending }
    }
}
