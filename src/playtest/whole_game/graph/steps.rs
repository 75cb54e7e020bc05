//! The steps that may lead on from a state, each within one map.

use super::super::model::{ActionEffect, GameModel, MapIndex, is_spawned_item};
use super::super::relaxation::{Mode, Relaxation};
use super::facts::Fact;
use crate::playthrough::Playthrough;

/// The label of an edge of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Win,
    /// Leaves by the door with this zone ID.
    Door(u32),
    /// Leaves by the opening with this index.
    Edge(usize),
    /// Collects, opens, switches or defeats the entity or zone with this ID.
    Use(u32),
    /// Stands in the survey area with this index.
    Visit(usize),
    /// Dies, and waits for the respawn.
    Die,
}

/// Why a step may be worth taking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepPurpose {
    Win,
    /// It leads to this map, unless that cannot be loaded.
    Travel(Option<MapIndex>),
    /// It may change what the player can reach.
    Progress,
    /// It restores health or returns to a checkpoint.
    Recovery,
    /// It collects an item that nothing needs.
    Collection,
    /// It enters a possible trap.
    Survey,
}

#[derive(Clone, Copy)]
pub struct StepOption {
    pub step: Step,
    pub purpose: StepPurpose,
    /// Whether it is out of reach until a switch is used on the way.
    pub is_indirect: bool,
}

/// Returns the purpose of the step that makes the action happen, if there is such a step.
pub fn find_action_step(game: &GameModel, map_index: MapIndex, action_index: usize) -> Option<(Step, StepPurpose)> {
    let map = &game.maps[map_index];
    let action = &map.actions[action_index];
    let object = &map.objects[action.object_index];
    let purpose = match &action.effect {
        ActionEffect::Win => return Some((Step::Win, StepPurpose::Win)),
        _ if map.is_player(object) => return None,
        ActionEffect::Exit(door) => {
            let destination = game.get_destination(map_index, door).and_then(|result| result.as_ref().ok().copied());
            return Some((Step::Door(object.id), StepPurpose::Travel(destination)));
        }
        ActionEffect::Give { item, .. } if !game.is_relevant_item(item) => StepPurpose::Collection,
        ActionEffect::Give { .. }
        | ActionEffect::Unlock(_)
        | ActionEffect::Signal(_)
        | ActionEffect::SetVariable(_)
        | ActionEffect::Unknown => StepPurpose::Progress,
        ActionEffect::Heal => StepPurpose::Recovery,
        _ => return None,
    };
    Some((Step::Use(object.id), purpose))
}

fn add_steps(
    options: &mut Vec<StepOption>,
    game: &GameModel,
    relaxation: &Relaxation,
    map_index: MapIndex,
    is_indirect: bool,
) {
    let map = &game.maps[map_index];
    let enabled_actions = (0..map.actions.len()).filter(|&index| relaxation.is_enabled(map_index, index));
    let mut steps: Vec<_> = enabled_actions.filter_map(|index| find_action_step(game, map_index, index)).collect();
    for (index, opening) in map.list_openings().iter().enumerate() {
        if relaxation.reaches_area(map_index, opening.outside) {
            let exit = &map.stage.level.neighbors()[opening.neighbor_index].destination;
            let destination = game.get_destination(map_index, exit).and_then(|result| result.as_ref().ok().copied());
            steps.push((Step::Edge(index), StepPurpose::Travel(destination)));
        }
    }
    let mut known_steps: rustc_hash::FxHashSet<_> = options.iter().map(|option| option.step).collect();
    // An object with several purposes keeps the most important one.
    steps.sort_by_key(|(_, purpose)| matches!(purpose, StepPurpose::Recovery | StepPurpose::Collection));
    steps.retain(|(step, _)| known_steps.insert(*step));
    options.extend(steps.into_iter().map(|(step, purpose)| StepOption { step, purpose, is_indirect }));
}

/// Returns the steps from `playthrough` that walls, heights and closed barriers do not rule out while
/// `avoided_fact` stays false.
pub fn list_steps(
    game: &GameModel,
    map_index: MapIndex,
    playthrough: &Playthrough,
    is_survey: bool,
    avoided_fact: Option<&Fact>,
) -> Vec<StepOption> {
    let map = &game.maps[map_index];
    let state = playthrough.state();
    let relaxation = Relaxation::new(game, playthrough, Mode::Movement, false);
    let mut options = Vec::new();
    add_steps(&mut options, game, &relaxation, map_index, false);
    if map.has_unknown_effects {
        let mut unrestricted = relaxation.clone();
        unrestricted.remove_walls(map_index);
        add_steps(&mut options, game, &unrestricted, map_index, true);
    } else if map.actions.iter().any(|action| matches!(action.effect, ActionEffect::Signal(_))) {
        let avoided_object = avoided_fact.and_then(|fact| fact.find_object_ref(game));
        let with_signals = Relaxation::with_avoided_object(game, playthrough, Mode::Signals, false, avoided_object);
        add_steps(&mut options, game, &with_signals, map_index, true);
    }
    let is_hurt =
        state.player().is_some_and(|player| player.health < map.stage.level.prototype(player.archetype).health);
    options.retain(|option| option.purpose != StepPurpose::Recovery || is_hurt);
    // The relaxation keeps the actions of rules and scripts even after their entity is gone.
    let is_present = |id| state.entity(id).is_some() || map.stage.level.zone(id).is_some();
    options.retain(|option| !matches!(option.step, Step::Use(id) if !is_present(id)));
    let mut add_step = |step, purpose| options.push(StepOption { step, purpose, is_indirect: false });
    let mut spawned_items =
        map.actions.iter().filter(|action| action.is_indirect).filter_map(|action| action.get_item());
    let spawns_only_avoided_item = !map.has_unknown_effects
        && matches!(avoided_fact, Some(Fact::Item(avoided_item)) if spawned_items.all(|item| item == avoided_item));
    for entity in state.entities().filter(|entity| is_spawned_item(entity) && !spawns_only_avoided_item) {
        add_step(Step::Use(entity.id), StepPurpose::Progress);
    }
    let may_die = if is_survey { relaxation.can_die } else { relaxation.may_die() };
    if may_die && (map.movement.always_respawns || playthrough.find_checkpoint().is_some()) {
        add_step(Step::Die, StepPurpose::Recovery);
    }
    for (index, areas) in (if is_survey { &map.get_regions().survey_areas[..] } else { &[] }).iter().enumerate() {
        if areas.iter().any(|area| relaxation.reaches_area(map_index, *area)) {
            add_step(Step::Visit(index), StepPurpose::Survey);
        }
    }
    options
}
