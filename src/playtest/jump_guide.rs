//! The arcs that the player's jumps make, found by playing them on flat ground.

use crate::engine::{
    Ability, Button, CELL, CollisionGrid, Entity, Input, Level, Mechanism, Start, State, Tags, Trait, World, step,
};
use crate::geometry::{DVec2, IRect, IVec2, ivec2};

/// Ticks of running before a jump, by which full speed is reached.
const RUN_UP: u32 = 240;
const MAX_FLIGHT: u32 = 600;
/// An arc goes on this far below where it began, in px.
const DROP: f64 = 4.0 * CELL;

/// The path of the player's feet through one jump to the right, from the point of take-off, in px.
#[derive(Clone, Debug, PartialEq)]
pub struct JumpArc {
    /// Such as `standing`, `running` or `air jump`.
    pub name: &'static str,
    /// One point per tick.
    pub points: Vec<DVec2>,
}

impl JumpArc {
    /// How high the feet get.
    pub fn height(&self) -> f64 {
        self.points.iter().map(|point| -point.y).fold(0.0, f64::max)
    }

    /// How far the feet get before they are below where they began.
    pub fn length(&self) -> f64 {
        self.points.iter().filter(|point| point.y <= 0.0).map(|point| point.x).fold(0.0, f64::max)
    }
}

/// The player of a level, alone, with every item that its traits require.
struct Simulation {
    /// Has a floor whose top is at y = 0.
    ground: Level,
    /// Has no terrain.
    air: Level,
    initial_state: State,
}

/// Returns `level` with only its player, and with the cells for which `is_wall` holds as its terrain.
fn create_test_level(level: &Level, is_wall: fn(IVec2) -> bool) -> Option<Level> {
    let terrain = CollisionGrid::painted(IRect { min: ivec2(-4, -256), max: ivec2(4096, 64) }, move |block| {
        for cell in block.area().cells().filter(|cell| is_wall(*cell)) {
            block.add_wall(cell);
        }
    })?;
    let player = level.spawns.iter().copied().find(|spawn| level.actor(*spawn).entity.tags.has(Tags::PLAYER));
    let world = World { walled: false, win_when_clear: false, ..level.world.clone() };
    Some(Level::new(world, terrain, level.archetypes.clone(), Vec::from_iter(player), Vec::new()))
}

impl Simulation {
    /// Returns `None` if `level` has no gravity or no player.
    fn new(level: &Level) -> Option<Self> {
        if level.world.gravity <= 0.0 {
            return None;
        }
        let ground = create_test_level(level, |cell| cell.y == 0)?;
        let mut initial_state = State::new(&ground, &Start { at: Some(DVec2::ZERO), ..Start::default() });
        for item in ground.archetype(initial_state.player()?).traits.iter().filter_map(Trait::required_item) {
            initial_state.belongings.add(item, 1);
        }
        Some(Self { ground, air: create_test_level(level, |_| false)?, initial_state })
    }

    /// Returns the player's trait for `ability`.
    fn find_ability(&self, ability: Ability) -> Option<&dyn Trait> {
        let traits = &self.ground.archetype(self.initial_state.player()?).traits;
        traits.iter().find(|behavior| behavior.mechanism() == Mechanism::Ability(ability))
    }

    /// Returns the state after the run-up with `buttons` held.
    fn run_up(&self, buttons: &[Button]) -> State {
        let mut state = self.initial_state.clone();
        for _ in 0..RUN_UP {
            step(&self.ground, &mut state, Input::of(buttons));
        }
        state
    }

    /// Returns the state in which the player is in the air and presses against a wall on its left.
    fn cling_to_wall(&self) -> Option<State> {
        let level = create_test_level(&self.ground, |cell| cell.x == -2)?;
        let mut state = self.initial_state.clone();
        for _ in 0..MAX_FLIGHT {
            step(&level, &mut state, Input::of(&[Button::Left]));
            if state.player()?.tags.has(Tags::AT_WALL) {
                return Some(state);
            }
        }
        None
    }

    /// Jumps to the right from `state` with `buttons` held, and presses each of `apex_buttons` in turn, each time the
    /// player starts to fall. Returns `None` if the player does not rise.
    fn record_arc(
        &self,
        name: &'static str,
        mut state: State,
        buttons: &[Button],
        apex_buttons: &[Button],
    ) -> Option<JumpArc> {
        let take_off = state.player()?.feet();
        let mut held_buttons = [buttons, &[Button::Jump, Button::Right]].concat();
        let mut apex_buttons = apex_buttons.iter().copied().peekable();
        let mut points = vec![DVec2::ZERO];
        for _ in 0..MAX_FLIGHT {
            let is_falling = points.last_chunk().is_some_and(|[previous, current]| current.y > previous.y + 1e-6);
            if is_falling && let Some(&button) = apex_buttons.peek() {
                // A button that is held must be released for a tick before it can be pressed.
                if held_buttons.contains(&button) {
                    held_buttons.retain(|held_button| *held_button != button);
                } else {
                    held_buttons.extend(apex_buttons.next());
                }
            }
            step(&self.air, &mut state, Input::of(&held_buttons));
            match state.player().map(Entity::feet).map(|feet| feet - take_off) {
                Some(point) if point.y <= DROP => points.push(point),
                _ => break,
            }
        }
        Some(JumpArc { name, points }).filter(|arc| arc.height() > 0.0)
    }
}

const RUN_BUTTONS: &[Button] = &[Button::Right, Button::Run];

/// The arcs of a standing, a walking and a running jump; none if the player cannot jump.
pub fn jump_arcs(level: &Level) -> Vec<JumpArc> {
    let Some(simulation) = Simulation::new(level) else { return Vec::new() };
    let styles: [(_, &[Button]); 3] = [("standing", &[]), ("walking", &[Button::Right]), ("running", RUN_BUTTONS)];
    let record_arc = |(name, buttons)| simulation.record_arc(name, simulation.run_up(buttons), buttons, &[]);
    styles.into_iter().filter_map(record_arc).collect()
}

/// Returns the arcs of a wall jump, and of running jumps that air jumps and a dash extend, for those of these abilities
/// that the player has or can get with an item.
pub fn compute_ability_arcs(level: &Level) -> Vec<JumpArc> {
    let Some(simulation) = Simulation::new(level) else { return Vec::new() };
    let mut arcs = Vec::new();
    if simulation.find_ability(Ability::WallJump).is_some()
        && let Some(state) = simulation.cling_to_wall()
    {
        arcs.extend(simulation.record_arc("wall jump", state, RUN_BUTTONS, &[]));
    }
    let mut add_arc = |name, apex_buttons: &[Button]| {
        arcs.extend(simulation.record_arc(name, simulation.run_up(RUN_BUTTONS), RUN_BUTTONS, apex_buttons));
    };
    // Presses beyond the trait's `count` have no effect.
    let air_jumps = simulation.find_ability(Ability::AirJump).map(|_| [Button::Jump; MAX_FLIGHT as usize]);
    let dash = simulation.find_ability(Ability::Dash).map(Trait::buttons);
    if let Some(air_jumps) = &air_jumps {
        add_arc("air jump", air_jumps);
    }
    if let Some(dash) = dash {
        add_arc("dash", dash);
    }
    if let Some((dash, air_jumps)) = dash.zip(air_jumps) {
        add_arc("dash + air jump", &[dash, &air_jumps].concat());
    }
    arcs
}
