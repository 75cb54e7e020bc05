//! Says why a relaxation does not reach a win.

use super::super::model::{Action, ActionEffect, MapIndex};
use super::{ObjectRef, Relaxation};
use crate::Name;

/// At most this many blockers are tested for being the cause.
const MAX_TESTED_COUNT: usize = 64;
/// At most this many causes are named.
const MAX_NAMED_COUNT: usize = 3;

/// What an object lacks.
#[derive(Clone, Debug, PartialEq)]
enum Need {
    Item(Name),
    Variable(Name),
    /// A variable that keeps a gate closed must be reset.
    Reset(Name),
    Signal,
    /// The map behind a door, with the reason why it cannot be loaded.
    Map(String),
}

/// An object that the player can reach but not pass or use.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocker {
    pub object: ObjectRef,
    need: Need,
}

impl Blocker {
    /// Returns the item that the object needs.
    pub fn get_item(&self) -> Option<&Name> {
        if let Need::Item(item) = &self.need { Some(item) } else { None }
    }
}

pub struct Explanation {
    /// A sentence without its capital and full stop.
    pub text: String,
    /// The objects that `text` names. There are none if only walls and heights are in the way.
    pub blockers: Vec<Blocker>,
}

impl Relaxation<'_> {
    fn find_need(&self, map_index: MapIndex, action: &Action) -> Option<Need> {
        if let Some(item) = self.find_missing_item(action) {
            return Some(Need::Item(item.clone()));
        }
        if !self.meets_condition(action) {
            return Some(Need::Variable(action.condition.clone()));
        }
        let is_closed = self.maps[&map_index].is_closed[action.object_index];
        match &action.effect {
            ActionEffect::Unlock(key) if is_closed => Some(Need::Item(key.clone())),
            ActionEffect::Exit(door) => {
                let error = self.game.get_destination(map_index, door)?.as_ref().err()?;
                let cause = if error.is_not_found() {
                    "is missing".into()
                } else {
                    format!("cannot be played: {}", error.cause)
                };
                Some(Need::Map(format!("{}, which {cause}", door.map)))
            }
            _ => None,
        }
    }

    /// Returns the objects that the player can reach, and that lack an item, a variable or a signal.
    pub fn list_blockers(&self) -> Vec<Blocker> {
        let mut blockers = Vec::new();
        for (&map_index, progress) in &self.maps {
            let map = &self.game.maps[map_index];
            for (object_index, object) in map.objects.iter().enumerate() {
                let available_actions =
                    object.action_indices.clone().filter(|&index| self.is_available(map_index, index));
                let action_need =
                    available_actions.filter_map(|index| self.find_need(map_index, &map.actions[index])).next();
                let find_gate_need = || {
                    let is_closed = progress.is_closed[object_index] && object.is_mechanism;
                    let is_touched =
                        is_closed && progress.flood.reaches_cells(map.movement.get_contact_cells(object.area), true);
                    let variable =
                        object.gate.as_ref().map(|gate| gate.variable.clone()).filter(|name| !name.is_empty());
                    let starts_open = object.gate.as_ref().is_some_and(|gate| gate.starts_open);
                    is_touched
                        .then(|| variable.map_or(Need::Signal, if starts_open { Need::Reset } else { Need::Variable }))
                };
                let object = (map_index, object_index);
                if let Some(need) =
                    action_need.or_else(find_gate_need).filter(|_| !self.forced_objects.contains(&object))
                {
                    blockers.push(Blocker { object, need });
                }
            }
        }
        blockers
    }

    /// Whether `is_success` comes true once `forced` and all blockers behind them give way, while the others in
    /// `current` do not.
    fn succeeds_without(&self, forced: &[Blocker], current: &[Blocker], is_success: &dyn Fn(&Self) -> bool) -> bool {
        let mut relaxation = self.clone();
        let mut blockers = forced.to_vec();
        while !blockers.is_empty() {
            for Blocker { object, .. } in blockers {
                relaxation.forced_objects.insert(object);
                relaxation.open_barrier(object);
                let actions = self.game.maps[object.0].objects[object.1].action_indices.clone();
                let exits = actions
                    .filter(|&index| matches!(self.game.maps[object.0].actions[index].effect, ActionEffect::Exit(_)));
                relaxation.maps[&object.0].pending_actions.extend(exits);
            }
            relaxation.run_to_fixpoint();
            if is_success(&relaxation) {
                return true;
            }
            blockers = relaxation.list_blockers();
            blockers.retain(|blocker| current.iter().all(|other| other.object != blocker.object));
        }
        false
    }

    /// Returns the blockers that keep `is_success` from coming true.
    pub fn find_causes(&self, is_success: &dyn Fn(&Self) -> bool) -> Vec<Blocker> {
        let blockers = self.list_blockers();
        if !self.succeeds_without(&blockers, &blockers, is_success) {
            return Vec::new();
        }
        let is_cause = |blocker: &&Blocker| self.succeeds_without(std::slice::from_ref(blocker), &blockers, is_success);
        let causes: Vec<_> = blockers.iter().take(MAX_TESTED_COUNT).filter(is_cause).cloned().collect();
        if !causes.is_empty() {
            return causes;
        }
        // Several must give way together. Those that need not are dropped one by one.
        let mut causes = blockers.clone();
        for blocker in blockers.iter().take(MAX_TESTED_COUNT) {
            let others: Vec<_> = causes.iter().filter(|cause| *cause != blocker).cloned().collect();
            if self.succeeds_without(&others, &blockers, is_success) {
                causes = others;
            }
        }
        causes
    }

    /// Says why the player lacks `item`.
    fn describe_shortage(&self, item: &Name) -> String {
        let mut unreached_source = None;
        for (map_index, map) in self.game.maps.iter().enumerate() {
            for (action_index, action) in
                map.actions.iter().enumerate().filter(|(_, action)| action.get_item() == Some(item))
            {
                let is_depleted =
                    action.is_depleted(&map.objects[action.object_index], &map.stage.level, self.get_state(map_index));
                if is_depleted || self.is_enabled(map_index, action_index) {
                    return ", and too few of them can be reached".into();
                }
                if unreached_source.is_none() || self.reaches_map(map_index) {
                    unreached_source = Some(map_index);
                }
            }
        }
        match unreached_source.map(|map_index| (self.reaches_map(map_index), self.game.maps[map_index].get_name())) {
            Some((true, name)) => format!(", and the one in {name} cannot be reached"),
            Some((false, name)) => format!(", which no reachable map gives ({name} does)"),
            None => ", which no reachable map gives".into(),
        }
    }

    pub fn describe_blocker(&self, blocker: &Blocker) -> String {
        let map = &self.game.maps[blocker.object.0];
        let subject = format!("the {} in {}", map.objects[blocker.object.1].kind, map.get_name());
        match &blocker.need {
            Need::Item(item) => format!("{subject} needs `{item}`{}", self.describe_shortage(item)),
            Need::Variable(name) => format!("{subject} needs the variable `{name}`, which nothing reachable sets"),
            Need::Reset(name) => {
                format!("{subject} is closed by the variable `{name}`, which nothing reachable resets")
            }
            Need::Signal => format!("{subject} needs a signal, which nothing reachable sends"),
            Need::Map(description) => format!("{subject} leads to {description}"),
        }
    }

    /// Joins the distinct descriptions of `blockers`.
    pub fn describe_blockers(&self, blockers: &[Blocker]) -> String {
        let descriptions: indexmap::IndexSet<_> =
            blockers.iter().map(|blocker| self.describe_blocker(blocker)).collect();
        descriptions.into_iter().take(MAX_NAMED_COUNT).collect::<Vec<_>>().join("; ")
    }

    /// Says why this relaxation, which must not reach a win, does not.
    pub fn explain_loss(&self) -> Explanation {
        let blockers = self.find_causes(&|relaxation| relaxation.reaches_win);
        if !blockers.is_empty() {
            return Explanation { text: self.describe_blockers(&blockers), blockers };
        }
        let maps = self.game.maps.iter().enumerate();
        let goal_maps = maps.filter(|(_, map)| map.actions.iter().any(|action| action.effect == ActionEffect::Win));
        let text = match goal_maps.max_by_key(|(map_index, _)| self.reaches_map(*map_index)) {
            Some((map_index, map)) if self.reaches_map(map_index) => {
                format!("walls or heights separate the player from the goal in {}", map.get_name())
            }
            Some((_, map)) => format!("no reachable door or edge leads on to {}, which has the goal", map.get_name()),
            None => "no reachable map has a goal".into(),
        };
        Explanation { text, blockers }
    }
}
