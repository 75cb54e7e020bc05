//! Playing recorded inputs, on one level or through a whole game.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::{Destination, Entity, Event, Input, Level, Outcome, Start, State, cell_at, step};
use crate::geometry::DVec2;
use crate::playthrough::{Playthrough, Transition};
use crate::project::{Result, Stage, StageCache, Workspace};

/// The result of [`replay`].
pub struct Run {
    /// The last state.
    pub end: State,
    /// The player's feet at the start and after each tick.
    pub trail: Vec<DVec2>,
}

fn get_feet(state: &State) -> DVec2 {
    state.player().map_or(DVec2::ZERO, Entity::feet)
}

/// Plays `inputs` from `start` until they end or `level` has an outcome, which may be a door to another map.
pub fn replay(level: &Arc<Level>, start: &Start, inputs: impl IntoIterator<Item = Input>) -> Run {
    let mut state = State::new(level, start);
    let mut trail = vec![get_feet(&state)];
    for input in inputs {
        if state.outcome.is_some() {
            break;
        }
        step(level, &mut state, input);
        trail.push(get_feet(&state));
    }
    Run { end: state, trail }
}

/// The maps of a run in order, each with the number of ticks played before it was entered. Never empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Route(pub Vec<(u32, PathBuf)>);

impl Route {
    /// Returns the map on which `tick` was played.
    pub fn get_map(&self, tick: u32) -> &Path {
        &self.0[self.0.partition_point(|(entry_tick, _)| *entry_tick < tick).saturating_sub(1)].1
    }
}

/// A replay across maps that records the player's trail.
pub(super) struct GameReplay {
    pub game: Playthrough,
    /// The player's feet at the start and after each tick.
    pub trail: Vec<DVec2>,
    pub route: Route,
    death_ticks: Vec<u32>,
}

impl GameReplay {
    pub fn new(stage: Arc<Stage>, start: Start) -> Self {
        let route = Route(vec![(0, stage.path.clone())]);
        let game = Playthrough::from_shared(stage, start);
        Self { trail: vec![get_feet(game.state())], game, route, death_ticks: Vec::new() }
    }

    /// Plays one tick, after completing any pending transition with a map from `stages`. Returns `false` if the game
    /// is over, or if it has left the map and there are no `stages`.
    pub fn play_tick(&mut self, input: Input, stages: Option<&StageCache>) -> Result<bool> {
        if let (Some(transition), Some(stages)) = (self.game.get_pending_transition(), stages) {
            self.game.enter_map(stages.load_stage(&transition.path)?);
            self.route.0.push((self.game.tick(), transition.path));
        }
        if self.game.state().outcome.is_some() {
            return Ok(false);
        }
        let player_id = self.game.state().player_id;
        if self.game.step(input).iter().any(|event| event.entity == player_id && event.name == Event::DIED) {
            self.death_ticks.push(self.game.tick());
        }
        self.trail.push(get_feet(self.game.state()));
        Ok(true)
    }

    /// Returns the tick of each death so far, with the player's feet just before it.
    pub fn list_deaths(&self) -> Vec<(u32, DVec2)> {
        self.death_ticks.iter().map(|&tick| (tick, self.trail[tick as usize - 1].round())).collect()
    }
}

/// Loads the map that `door` leads to, and returns it with its start. This is for a game that calls [`step`] itself,
/// whose maps then start afresh on each entry. [`Playthrough::advance`] follows doors and keeps each map's state.
pub fn follow_door(
    workspace: &Workspace,
    stage: &Stage,
    state: &State,
    door: &Arc<Destination>,
) -> Result<(Stage, Start)> {
    let Transition { path, start } = Transition::new(stage, state, door);
    Ok((workspace.stage(&path)?, start))
}

/// How a game on one level stands, in a few words.
pub fn describe_outcome(state: &State) -> String {
    describe_state(state, state.tick)
}

/// As [`describe_outcome`], with the ticks of all maps. It names the map once the first has been left.
pub fn describe_game(game: &Playthrough) -> String {
    let description = describe_state(game.state(), game.tick());
    if game.entry_tick() == 0 || game.state().error.is_some() {
        return description;
    }
    format!("{description} of {}", crate::project::files::name(&game.stage().path))
}

fn describe_state(state: &State, tick: u32) -> String {
    if let Some(error) = &state.error {
        return format!("script error at tick {tick}: {error}");
    }
    let cell = state.player().map(|player| cell_at(player.center()));
    let position = cell.map(|cell| format!(" in cell {},{}", cell.x, cell.y)).unwrap_or_default();
    let outcome = match &state.outcome {
        Some(Outcome::Won) => "won".into(),
        Some(Outcome::Died) => "died".into(),
        Some(Outcome::Left(destination)) if destination.get_feet().is_some() => {
            format!("died and returned to {}", destination.map)
        }
        Some(Outcome::Left(destination)) => format!("left for {}", destination.map),
        None => "still playing".into(),
    };
    format!("{outcome} at tick {tick}{position}")
}
