//! Measures what traits do by simulating them in an empty level, so that custom traits need no declaration.

use super::cache::EstimateBytes;
use crate::engine::{
    Belongings, Button, CELL, Cause, CollisionGrid, Direction, Effect, Entity, Hit, Input, Level, Outcome, Spawn,
    Start, State, Tags, Team, Tick, World, Zone, ZoneTrait, step,
};
use crate::geometry::{DVec2, IRect, Rect, dvec2, ivec2};

const PLAYER_ID: u32 = 1;
const SUBJECT_ID: u32 = 2;
const ZONE_ID: u32 = 3;
const RUN_UP_TICKS: u32 = 120;
const MAX_FLIGHT_TICKS: u32 = 300;

/// The extent of the player's longest and highest jumps, in cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct JumpRange {
    /// The height. It is 0 without gravity.
    pub rise: u8,
    /// The horizontal distance for each cell of ascent or descent.
    pub glide: u8,
    /// Whether pressing jump again in the air extends the jump.
    pub has_air_jump: bool,
}

impl EstimateBytes for JumpRange {}

/// How an archetype reacts to the player.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reactions {
    /// Whether its death yields an item, sets a variable or wins.
    pub is_rewarding_on_death: bool,
    /// Whether a bump from below does.
    pub is_rewarding_from_below: bool,
    /// The height in px to which it launches a player that falls on it.
    pub launch_height: f64,
}

/// Creates a level with the rules of `level`, a floor at y = 0, and only `spawns`.
fn create_flat_level(level: &Level, spawns: Vec<Spawn>) -> Option<Level> {
    let terrain = CollisionGrid::painted(IRect { min: ivec2(-64, -256), max: ivec2(1024, 4) }, |block| {
        let area = block.area();
        for cell in area.intersection(IRect { min: area.min.with_y(0), max: area.max.with_y(1) }).cells() {
            block.add_wall(cell);
        }
    })?;
    let world = World { walled: false, win_when_clear: false, wake_distance: 0.0, ..level.world.clone() };
    Some(Level::new(world, terrain, level.archetypes.clone(), spawns, Vec::new()))
}

/// Simulates one running jump from `state`, and returns its length and height in px. At each apex the player presses
/// `apex_buttons` again.
fn measure_jump(level: &Level, mut state: State, apex_buttons: &[Button]) -> Option<DVec2> {
    let origin = state.player()?.feet();
    let mut extent = DVec2::ZERO;
    let mut was_rising = true;
    let mut repeated_input = None;
    for tick in 0..MAX_FLIGHT_TICKS {
        let is_rising = tick == 0 || state.player()?.velocity.y < 0.0;
        let mut input = Input::of(&[Button::Right, Button::Run, Button::Jump]);
        if let Some(buttons) = repeated_input.take() {
            input = input.merge(buttons);
        } else if was_rising && !is_rising && !apex_buttons.is_empty() {
            input = Input::of(&[Button::Right]);
            repeated_input = Some(Input::of(apex_buttons));
        }
        was_rising = is_rising;
        step(level, &mut state, input);
        let player = state.player()?;
        extent = extent.max((player.feet() - origin) * dvec2(1.0, -1.0));
        if player.on_ground {
            break;
        }
    }
    Some(extent)
}

/// Measures the jumps of a player of `archetype` that has `belongings`.
pub fn measure_jump_range(level: &Level, archetype: u32, belongings: Belongings) -> JumpRange {
    if level.world.gravity == 0.0 {
        return JumpRange::default();
    }
    let measure_extents = || {
        let level = create_flat_level(level, vec![Spawn { id: PLAYER_ID, archetype, feet: DVec2::ZERO }])?;
        let mut state = State::new(&level, &Start::default());
        state.belongings = belongings;
        for _ in 0..RUN_UP_TICKS {
            step(&level, &mut state, Input::of(&[Button::Right, Button::Run]));
        }
        let variants: [&[Button]; 3] = [&[], &[Button::Jump], &[Button::Jump, Button::Action]];
        Some(variants.map(|buttons| measure_jump(&level, state.clone(), buttons).unwrap_or_default()))
    };
    let [single, repeated, with_action] = measure_extents().unwrap_or_default();
    let extent = single.max(repeated).max(with_action) / CELL;
    let rise = extent.y.clamp(1.0, 24.0) as u8;
    let glide = (extent.x / (2.0 * f64::from(rise) + 1.0)).round().clamp(1.0, 4.0) as u8;
    JumpRange { rise, glide, has_air_jump: repeated.y > single.y + CELL / 2.0 }
}

/// Applies an effect in every tick.
struct EffectSource(Effect);

impl ZoneTrait for EffectSource {
    fn updates(&self) -> bool {
        true
    }

    fn update(&self, _: &Zone, _: &mut [f64], tick: &mut Tick) {
        tick.defer(self.0.clone());
    }
}

/// Measures how an entity of `archetype` reacts to a player of `player_archetype`.
pub fn measure_reactions(level: &Level, archetype: u32, player_archetype: u32) -> Reactions {
    let subject = level.prototype(archetype);
    let create_level = |player_feet| {
        let player = Spawn { id: PLAYER_ID, archetype: player_archetype, feet: player_feet };
        create_flat_level(level, vec![player, Spawn { id: SUBJECT_ID, archetype, feet: DVec2::ZERO }])
    };
    let is_rewarding = |effect| {
        let Some(mut level) = create_level(dvec2(subject.size.x + 8.0 * CELL, 0.0)) else { return false };
        level.set_zones(vec![(ZONE_ID, "probe".into(), Rect::default(), vec![Box::new(EffectSource(effect))])]);
        let mut state = State::new(&level, &Start::default());
        for _ in 0..3 {
            step(&level, &mut state, Input::default());
        }
        let is_new_key = |entity: &Entity| entity.id != SUBJECT_ID && entity.tags.has(Tags::KEY);
        let has_changed_belongings = !state.belongings.items.is_empty() || state.belongings.variables.iter().len() > 0;
        has_changed_belongings || state.outcome == Some(Outcome::Won) || state.entities().any(is_new_key)
    };
    let measure_launch_height = || {
        let level = create_level(dvec2(0.0, -subject.size.y - 1.0))?;
        let mut state = State::new(&level, &Start::default());
        let heights = (0..MAX_FLIGHT_TICKS / 2).map_while(|_| {
            step(&level, &mut state, Input::default());
            Some(-state.player()?.feet().y)
        });
        heights.reduce(f64::max)
    };
    let hit = Hit { damage: f64::MAX, cause: Cause::Blow, team: Team::Player, from: DVec2::ZERO };
    Reactions {
        is_rewarding_on_death: subject.tags.has(Tags::MORTAL) && is_rewarding(Effect::Hurt { target: SUBJECT_ID, hit }),
        is_rewarding_from_below: level.world.gravity > 0.0
            && is_rewarding(Effect::Bump { target: SUBJECT_ID, by: PLAYER_ID, side: Direction::Up }),
        launch_height: subject.tags.has(Tags::SPRING).then(measure_launch_height).flatten().unwrap_or(0.0),
    }
}
