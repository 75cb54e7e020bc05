//! "Can it be won?" for one map: from each of its entries, to its goal and to each of its exits.

use std::fmt;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::control::Deadline;
use super::entries::{Entry, find_own_entry, list_outer_entries};
use super::graph::{Step, StepSearch};
use super::model::{ActionEffect, GameModel, MapModel};
use super::relaxation::{Mode, Relaxation};
use super::replay::Replay;
use crate::engine::{Belongings, Start, cell_at, cell_of_feet};
use crate::geometry::IVec2;
use crate::playtest::{Limits, SearchOutcome, SolveResult, replay, solve};
use crate::playthrough::Playthrough;
use crate::project::index::ProjectIndex;
use crate::project::{Error, Result, Workspace, files};

/// The highest effort for an exit of a map that has a goal.
const MAX_EXIT_EFFORT: u32 = 1;
const MAX_EFFORT: u32 = 5;

/// A run from one entry.
#[derive(Clone, Debug, PartialEq)]
pub struct MapRun {
    /// The entry, such as `the start` or `the door from hub.tmx`, and the items from other maps that the run assumes.
    pub origin: String,
    /// The inputs.
    pub replay: Replay,
}

/// Whether a goal or an exit can be reached.
#[derive(Clone, Debug, PartialEq)]
pub enum Reachability {
    /// These runs reach it, each from another entry. There is at least one.
    Reached(Vec<MapRun>),
    /// It is proved that it cannot be reached, for this reason.
    SealedOff(String),
    /// No way was found. The run, if any search was made, got closest, and ends in this cell.
    NotFound(Option<(MapRun, IVec2)>),
}

impl Reachability {
    /// Returns the run from the first entry that reaches it.
    pub fn get_first_run(&self) -> Option<&MapRun> {
        if let Self::Reached(runs) = self { runs.first() } else { None }
    }
}

impl fmt::Display for Reachability {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Reached(runs) => {
                let origins: IndexSet<_> = runs.iter().map(|run| run.origin.as_str()).collect();
                write!(formatter, "reached from {}", Vec::from_iter(origins).join("; from "))
            }
            Self::SealedOff(reason) => write!(formatter, "sealed off: {reason}"),
            Self::NotFound(_) => formatter.write_str("no way was found"),
        }
    }
}

/// The result of [`solve_map`].
#[derive(Clone, Debug, PartialEq)]
pub struct MapReport {
    /// The result for winning, unless the map has no goal.
    pub goal: Option<Reachability>,
    /// Each exit, such as `the door to cave.tmx in cell 3,4`, with its result. The way back to where an entry comes
    /// from does not count for that entry, unless the map has no other.
    pub exits: Vec<(String, Reachability)>,
    /// Whether another map leads into this one, or this one to another.
    pub is_connected: bool,
}

/// A goal or an exit, with the results so far.
struct Destination {
    label: String,
    /// The steps that reach it.
    steps: Vec<Step>,
    /// The map that it leads to.
    next_path: Option<PathBuf>,
    /// The index of each entry that it was reached from, with the run.
    runs: Vec<(usize, MapRun)>,
    closest_run: Option<(MapRun, IVec2)>,
    sealed_reason: Option<String>,
}

fn list_destinations(map: &MapModel) -> Vec<Destination> {
    let level = &map.stage.level;
    let create_destination = |label, steps, next_path| Destination {
        label,
        steps,
        next_path,
        runs: Vec::new(),
        closest_run: None,
        sealed_reason: None,
    };
    let mut destinations = Vec::new();
    let has_goal = map.actions.iter().any(|action| action.effect == ActionEffect::Win);
    if has_goal || level.iter_exits().next().is_none() {
        destinations.push(create_destination("the goal".into(), vec![Step::Win], None));
    }
    for zone in level.zones() {
        if let Some(path) = zone.exit().map(|door| map.stage.map_beyond(door)) {
            let cell = cell_at(zone.area.center());
            let label = format!("the {} to {} in cell {},{}", zone.kind, files::name(&path), cell.x, cell.y);
            destinations.push(create_destination(label, vec![Step::Door(zone.id)], Some(path)));
        }
    }
    let openings = map.list_openings();
    for (neighbor_index, neighbor) in level.neighbors().iter().enumerate() {
        let indices = (0..openings.len()).filter(|&index| openings[index].neighbor_index == neighbor_index);
        let steps: Vec<_> = indices.map(Step::Edge).collect();
        if !steps.is_empty() {
            let path = map.stage.map_beyond(&neighbor.destination);
            destinations.push(create_destination(format!("the edge to {}", files::name(&path)), steps, Some(path)));
        }
    }
    destinations
}

/// Whether the relaxation of the game's only map reaches the end of `step`.
fn may_take_step(map: &MapModel, relaxation: &Relaxation, step: Step) -> bool {
    match step {
        Step::Door(id) => map.find_object(id).is_some_and(|door| {
            door.action_indices.clone().any(|index| {
                matches!(map.actions[index].effect, ActionEffect::Exit(_)) && relaxation.is_enabled(0, index)
            })
        }),
        Step::Edge(index) => relaxation.reaches_area(0, map.list_openings()[index].outside),
        _ => relaxation.reaches_win,
    }
}

struct MapSolver<'a> {
    game: &'a GameModel,
    map: &'a MapModel,
    entries: Vec<Entry>,
    /// The items and variables that the map tests and that other maps provide, with a key for each lock.
    outer_belongings: Belongings,
    destinations: Vec<Destination>,
    deadline: Deadline<'a>,
    /// The error of a script.
    error: Option<Error>,
}

impl MapSolver<'_> {
    fn collect_outer_belongings(&mut self, index: &ProjectIndex) {
        let tested_items = self.map.objects.iter().flat_map(|object| &object.tested_names);
        let required_items: IndexSet<_> =
            self.map.actions.iter().flat_map(|action| &action.required_items).chain(tested_items).collect();
        let keys = self
            .map
            .actions
            .iter()
            .filter_map(|action| if let ActionEffect::Unlock(key) = &action.effect { Some(key) } else { None });
        for item in keys.chain(required_items).filter(|item| index.is_given_elsewhere(item, &self.map.stage.path)) {
            self.outer_belongings.add(item, 1);
        }
        for name in index.iter_variables_set_elsewhere(&self.map.stage.path).filter(|name| !name.is_empty()) {
            let gates =
                self.map.objects.iter().filter_map(|object| object.gate.as_ref()).filter(|gate| gate.variable == *name);
            if self.map.may_depend_on(name) {
                self.outer_belongings.variables.set(name, gates.map(|gate| gate.threshold).fold(1.0, f64::max));
            }
        }
    }

    fn create_playthrough(&self, start: Start) -> Playthrough {
        Playthrough::from_shared(self.map.stage.clone(), start)
    }

    /// Marks the destinations that cannot be reached from any entries in any order, whatever other maps provide.
    fn prove_sealed(&mut self, index: Option<&ProjectIndex>) {
        let playthrough = self.create_playthrough(self.entries[0].start.clone());
        let mut relaxation = Relaxation::new(self.game, &playthrough, Mode::ReusableKeys, false);
        for entry in &self.entries {
            match (entry.edge_area, self.create_playthrough(entry.start.clone()).state().player()) {
                (Some(area), _) => relaxation.put_flying_player(0, area),
                (None, Some(player)) => relaxation.put_player(0, player.feet()),
                (None, None) => {}
            }
        }
        for item in self.outer_belongings.items.keys() {
            relaxation.give_item(item, 1);
        }
        if let Some(index) = index {
            for variable in index.iter_variables_set_elsewhere(&self.map.stage.path) {
                relaxation.write_variable(variable);
            }
            // A death in another map may bring the player back to a checkpoint here.
            relaxation.can_die = true;
        }
        relaxation.run_to_fixpoint();
        if relaxation.reaches_unknown || index.is_some_and(|index| index.items.has_custom_source) {
            return;
        }
        let map = self.map;
        for destination in &mut self.destinations {
            let is_success =
                |relaxation: &Relaxation| destination.steps.iter().any(|step| may_take_step(map, relaxation, *step));
            if is_success(&relaxation) {
                continue;
            }
            let causes = relaxation.find_causes(&is_success);
            let has_goal = map.actions.iter().any(|action| action.effect == ActionEffect::Win);
            destination.sealed_reason = Some(if !causes.is_empty() {
                relaxation.describe_blockers(&causes)
            } else if destination.next_path.is_none() && !has_goal {
                "the level has no goal and no door to another map".into()
            } else {
                format!(
                    "walls or heights separate the player from {}",
                    if destination.next_path.is_none() { "the goal" } else { "it" }
                )
            });
        }
    }

    /// Whether a run from `entry` says anything about `destination`, which it does not if it only turns back.
    fn is_onward(&self, entry: &Entry, destination: &Destination) -> bool {
        let leads_back = |entry: &Entry| destination.next_path.is_some() && entry.source_path == destination.next_path;
        !leads_back(entry) || self.entries.iter().all(leads_back)
    }

    /// Returns the starts to try from `entry`, each with its description: without and with the items of other maps.
    fn list_starts(&self, entry: &Entry) -> Vec<(String, Start)> {
        let mut starts = vec![(entry.label.clone(), entry.start.clone())];
        let Belongings { items, variables, .. } = &self.outer_belongings;
        let names: Vec<_> =
            items.keys().chain(variables.iter().map(|(name, _)| name)).map(|name| format!("`{name}`")).collect();
        if !names.is_empty() {
            let origin = format!("{}, with {} from another map", entry.label, names.join(" and "));
            starts.push((origin, Start { belongings: self.outer_belongings.clone(), ..entry.start.clone() }));
        }
        starts
    }

    /// Searches from one entry to one destination. Returns whether a higher effort may still succeed.
    fn search_destination(&mut self, entry_index: usize, destination_index: usize, effort: u32) -> bool {
        let mut may_succeed = false;
        for (origin, start) in self.list_starts(&self.entries[entry_index]) {
            let playthrough = self.create_playthrough(start.clone());
            let relaxation = Relaxation::new(self.game, &playthrough, Mode::ReusableKeys, false);
            let destination = &mut self.destinations[destination_index];
            for &step in destination
                .steps
                .iter()
                .filter(|step| relaxation.reaches_unknown || may_take_step(self.map, &relaxation, **step))
            {
                let mut search = StepSearch::new(self.game, 0, &playthrough, step, effort);
                search.may_spend_keys = true;
                let result = search.run_solver(self.deadline.get_limits());
                if let Some(error) = &result.end.error {
                    self.error = Some((&**error).into());
                    return false;
                }
                let replay =
                    Replay { map_path: self.map.stage.path.clone(), start: start.clone(), inputs: result.inputs };
                let run = MapRun { origin: origin.clone(), replay };
                if result.outcome == SearchOutcome::Reached {
                    destination.runs.push((entry_index, run));
                    return false;
                }
                may_succeed |= !matches!(result.outcome, SearchOutcome::Unreachable(_));
                if let Some(player) =
                    result.end.player().filter(|_| destination.closest_run.is_none() || entry_index == 0)
                {
                    destination.closest_run = Some((run, cell_of_feet(player.feet())));
                }
            }
        }
        may_succeed
    }

    /// Tries each pair of an entry and a destination once, and then tries harder where no entry has succeeded.
    fn search_all(&mut self) {
        let has_goal = self.destinations[0].next_path.is_none();
        let mut pairs = Vec::new();
        for (destination_index, destination) in
            self.destinations.iter().enumerate().filter(|(_, destination)| destination.sealed_reason.is_none())
        {
            let entry_indices =
                (0..self.entries.len()).filter(|&index| self.is_onward(&self.entries[index], destination));
            pairs.extend(entry_indices.map(|entry_index| (entry_index, destination_index)));
        }
        for effort in 0..=MAX_EFFORT {
            pairs.retain(|&(entry_index, destination_index)| {
                let destination = &self.destinations[destination_index];
                let is_secondary = !destination.runs.is_empty() || has_goal && destination.next_path.is_some();
                !(is_secondary && effort > MAX_EXIT_EFFORT)
                    && self.error.is_none()
                    && !self.deadline.has_passed()
                    && self.search_destination(entry_index, destination_index, effort)
            });
        }
    }

    /// Solves a map that only its own start leads into, with the whole time for one search.
    fn search_goal(&mut self) {
        let map_path = self.map.stage.path.clone();
        let origin = self.entries[0].label.clone();
        let create_run = |inputs| MapRun { origin, replay: Replay { map_path, start: Start::default(), inputs } };
        let destination = &mut self.destinations[0];
        match solve(&self.map.stage.level, &Start::default(), self.deadline.get_limits()) {
            SolveResult::Won(inputs) => destination.runs.push((0, create_run(inputs))),
            SolveResult::SealedOff(reason) => destination.sealed_reason = Some(reason),
            SolveResult::NotFound { inputs, furthest } => {
                let end = replay(&self.map.stage.level, &Start::default(), inputs.iter().copied()).end;
                self.error = end.error.as_deref().map(Error::from);
                destination.closest_run = Some((create_run(inputs), cell_of_feet(furthest)));
            }
        }
    }

    fn create_report(self) -> Result<MapReport> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let is_connected = self.entries.iter().any(|entry| entry.source_path.is_some())
            || self.destinations.iter().any(|destination| destination.next_path.is_some());
        let mut report = MapReport { goal: None, exits: Vec::new(), is_connected };
        for mut destination in self.destinations {
            destination.runs.sort_by_key(|(entry_index, _)| *entry_index);
            let reachability = match destination.sealed_reason {
                Some(reason) => Reachability::SealedOff(reason),
                None if destination.runs.is_empty() => Reachability::NotFound(destination.closest_run),
                None => Reachability::Reached(destination.runs.into_iter().map(|(_, run)| run).collect()),
            };
            match destination.next_path {
                Some(_) => report.exits.push((destination.label, reachability)),
                None => report.goal = Some(reachability),
            }
        }
        Ok(report)
    }
}

/// Searches the map at `path` from each of its entries, for a win and for a way to each exit.
pub fn solve_map(workspace: &Workspace, path: &Path, limits: Limits) -> Result<MapReport> {
    let game = GameModel::load_map(workspace, path)?;
    let map = &*game.maps[0];
    let mut solver = MapSolver {
        game: &game,
        map,
        entries: Vec::from_iter(find_own_entry(map)),
        outer_belongings: Belongings::default(),
        destinations: list_destinations(map),
        deadline: Deadline::new(limits),
        error: None,
    };
    let is_closed = solver.destinations.iter().all(|destination| destination.next_path.is_none());
    // A quick win from the map's own start saves reading the other maps.
    if is_closed && !solver.entries.is_empty() {
        solver.search_destination(0, 0, 0);
        if !solver.destinations[0].runs.is_empty() {
            return solver.create_report();
        }
    }
    let index = workspace.project_index.get_index(workspace, &*game.stages.load_source(path)?);
    solver.entries.extend(list_outer_entries(map, &index));
    let is_entered = solver.entries.iter().any(|entry| entry.source_path.is_some());
    if solver.entries.is_empty() {
        for destination in &mut solver.destinations {
            destination.sealed_reason = Some("the map has no player, and no door or edge leads into it".into());
        }
        return solver.create_report();
    }
    // A death in another map brings the player back to a checkpoint with what it has collected there.
    let has_checkpoint = map.actions.iter().any(|action| matches!(action.effect, ActionEffect::Checkpoint(_)));
    let may_return = is_entered || (has_checkpoint && !is_closed);
    if may_return {
        solver.collect_outer_belongings(&index);
    }
    solver.prove_sealed(may_return.then_some(&*index));
    if is_entered || !is_closed {
        solver.search_all();
    } else if solver.destinations[0].sealed_reason.is_none() {
        solver.search_goal();
    }
    solver.create_report()
}
