//! The heuristic of the graph search: how many maps away the nearest useful step is.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::graph::{Fact, Graph, NodeId, Step, StepPurpose, find_action_step};
use super::model::MapIndex;
use super::relaxation::{Mode, Relaxation};

/// The guidance for all nodes with the same facts.
pub struct Guidance {
    /// The number of doors and edges between each map and the nearest map with a useful step.
    pub distances: FxHashMap<MapIndex, u32>,
    /// Whether nothing seems to stand between the player and a win, so that other steps are detours.
    pub leads_to_win: bool,
}

impl Guidance {
    pub fn new(graph: &Graph, node: NodeId, seeks_win: bool) -> Self {
        let node = &graph.nodes[node];
        let relaxation = Relaxation::new(&graph.game, &node.playthrough, Mode::Movement, true);
        let leads_to_win = seeks_win && relaxation.reaches_win && graph.failed_steps.is_empty();
        let mut untried_maps = Vec::new();
        let mut failed_maps = Vec::new();
        for map_index in relaxation.iter_maps() {
            let enabled_actions =
                (0..graph.game.maps[map_index].actions.len()).filter(|&index| relaxation.is_enabled(map_index, index));
            for (step, purpose) in enabled_actions.filter_map(|index| find_action_step(&graph.game, map_index, index)) {
                let is_useful = match (step, purpose) {
                    (Step::Win, _) => seeks_win,
                    (Step::Use(id), StepPurpose::Progress) => {
                        !leads_to_win && !node.history.contains(&Fact::Object { map_index, id })
                    }
                    _ => false,
                };
                if is_useful {
                    let has_failed = graph.failed_steps.contains(&(map_index, step));
                    if has_failed { &mut failed_maps } else { &mut untried_maps }.push(map_index);
                }
            }
        }
        let targets = if untried_maps.is_empty() { failed_maps } else { untried_maps };
        let mut sources: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &(source, destination) in &relaxation.links {
            sources.entry(destination).or_default().push(source);
        }
        let mut distances = FxHashMap::default();
        let mut queue: VecDeque<_> = targets.into_iter().map(|map_index| (map_index, 0)).collect();
        while let Some((map_index, distance)) = queue.pop_front() {
            if let std::collections::hash_map::Entry::Vacant(entry) = distances.entry(map_index) {
                entry.insert(distance);
                queue.extend(sources.get(&map_index).into_iter().flatten().map(|&source| (source, distance + 1)));
            }
        }
        Self { distances, leads_to_win }
    }
}
