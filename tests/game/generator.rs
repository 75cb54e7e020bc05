//! Platform levels of 200×30 cells that can be won by construction: a random run is played through empty air, and
//! ground is laid wherever it touches down.

use std::sync::Arc;

use fastrand::Rng;
use playtile::engine::{Button, CELL, Input, Level, Start, State, cell_at, cells_under, step};
use playtile::geometry::{DVec2, IVec2, ivec2};

use crate::level_builder::LevelBuilder;

const WIDTH: usize = 200;
const HEIGHT: usize = 30;
/// The rows that ground may lie in.
const FLOORS: std::ops::Range<i32> = 8..HEIGHT as i32 - 1;
const START_COLUMN: i32 = 2;
const GOAL_COLUMN: i32 = 190;

const UNUSED: u8 = b'.';
/// The run passes here, so the cell must stay open.
const FLOWN: u8 = b' ';
const GROUND: u8 = b'#';

/// Makes levels. It holds one level for each height of floor, and one with none, to play the run in.
pub struct Generator {
    floors: Vec<Arc<Level>>,
    air: Arc<Level>,
}

/// A run so far, with the cells that it needs.
#[derive(Clone)]
struct Run {
    state: State,
    inputs: Vec<Input>,
    cells: Vec<[u8; WIDTH]>,
    floor: i32,
    /// How many more moves go to the left.
    doubling_back: u32,
}

impl Run {
    fn feet(&self) -> DVec2 {
        self.state.player().unwrap().feet()
    }

    /// Fails if the cell is off the map or is needed for something else.
    fn claim(&mut self, cell: IVec2, what: u8) -> Option<()> {
        let known = self.cells.get_mut(cell.y as usize)?.get_mut(cell.x as usize)?;
        (*known == UNUSED || *known == what).then(|| *known = what)
    }

    fn tick(&mut self, level: &Level, input: Input) -> Option<()> {
        let before = self.state.player()?.bounds();
        step(level, &mut self.state, input);
        self.inputs.push(input);
        let player = *self.state.player()?;
        let swept = cells_under(before.union(player.bounds()));
        swept.cells().try_for_each(|cell| self.claim(cell, FLOWN))?;
        if player.on_ground { self.claim(cell_at(player.feet() + DVec2::Y), GROUND) } else { Some(()) }
    }
}

impl Generator {
    pub fn new() -> Self {
        let empty = LevelBuilder::new("platformer", &[[UNUSED; WIDTH]; HEIGHT]);
        let floors = (0..HEIGHT).map(|row| empty.clone().fill(GROUND, [0, row, WIDTH, 1]).level());
        Self { floors: floors.collect(), air: empty.level() }
    }

    /// A level with inputs that win it. Those of odd seeds have walls that make dead ends.
    pub fn level(&self, seed: u64) -> (LevelBuilder, Vec<Input>) {
        let mut random = Rng::with_seed(seed);
        let floor = random.i32(FLOORS);
        let mut run = self.run(floor, &mut random);
        if seed % 2 == 1 {
            add_dead_ends(&mut run, &mut random);
        }
        let (start, goal) = (ivec2(START_COLUMN, floor - 1), cell_at(run.feet() - DVec2::Y));
        for (cell, letter) in [(start, b'P'), (goal, b'G')] {
            run.cells[cell.y as usize][cell.x as usize] = letter;
        }
        (LevelBuilder::new("platformer", &run.cells), run.inputs)
    }

    fn run(&self, floor: i32, random: &mut Rng) -> Run {
        let feet = DVec2::new(f64::from(START_COLUMN) + 0.5, floor.into()) * CELL;
        let state = State::new(&self.air, &Start { at: Some(feet), ..Start::default() });
        let mut first =
            Run { state, inputs: Vec::new(), cells: vec![[UNUSED; WIDTH]; HEIGHT], floor, doubling_back: 0 };
        (0..2).for_each(|_| first.tick(&self.floors[floor as usize], Input::default()).unwrap());
        let mut moves = vec![first];
        loop {
            let last = &moves[moves.len() - 1];
            if cell_at(last.feet()).x >= GOAL_COLUMN {
                return last.clone();
            }
            match (0..8).find_map(|_| self.one_move(last.clone(), random)) {
                Some(next) => moves.push(next),
                None => moves.truncate(moves.len().saturating_sub(random.usize(1..5)).max(1)),
            }
        }
    }

    /// A stretch of ground, or none for a one-tile landing, and then a jump to another floor.
    fn one_move(&self, mut run: Run, random: &mut Rng) -> Option<Run> {
        let was_going_back = run.doubling_back > 0;
        run.doubling_back = match run.doubling_back {
            0 if random.u32(0..7) == 0 => random.u32(1..4),
            moves => moves.saturating_sub(1),
        };
        let mut held = Input::of(&[if run.doubling_back > 0 { Button::Left } else { Button::Right }]);
        if random.u32(0..4) > 0 {
            held = held.with(Button::Run);
        }
        let on_ground = match random.u32(0..3) {
            _ if was_going_back != (run.doubling_back > 0) => random.u32(40..70),
            0 => 0,
            _ => random.u32(5..50),
        };
        (0..on_ground).try_for_each(|_| run.tick(&self.floors[run.floor as usize], held))?;
        let jump_ticks = if random.bool() { 19 } else { random.u32(3..19) };
        (0..jump_ticks).try_for_each(|_| run.tick(&self.air, held.with(Button::Jump)))?;
        while run.state.player()?.velocity.y < 0.0 {
            run.tick(&self.air, held)?;
        }
        run.floor = Some(run.floor + random.i32(-5..=5)).filter(|row| FLOORS.contains(row))?;
        if run.feet().y > f64::from(run.floor) * CELL {
            return None;
        }
        while !run.state.player()?.on_ground {
            run.tick(&self.floors[run.floor as usize], held)?;
        }
        Some(run)
    }
}

/// Walls from top to bottom that open only where the run passes, each with corridors that lead up to it and end there.
fn add_dead_ends(run: &mut Run, random: &mut Rng) {
    for _ in 0..8 {
        let column = random.i32(15..GOAL_COLUMN - 5);
        (0..HEIGHT as i32).for_each(|row| _ = run.claim(ivec2(column, row), GROUND));
        for _ in 0..2 {
            let (floor, height, length) = (random.i32(FLOORS), random.i32(3..7), random.i32(6..15));
            for x in column - length..column {
                [floor, floor - height].into_iter().for_each(|row| _ = run.claim(ivec2(x, row), GROUND));
            }
        }
    }
}
