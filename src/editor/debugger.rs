//! The values that the inspector shows during play, and the search for their last change.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::editor::Editor;
use crate::editor::tasks::TaskKind;
use crate::engine::{Level, SlotType, SlotValue, State};
use crate::geometry::DVec2;
use crate::playtest::Timeline;
use crate::project::KindMatch;
use crate::{Keyword, Name};

/// The number of ticks that are replayed at a time. A timeline can only replay forward.
const SEARCH_CHUNK_TICKS: u32 = 256;
/// The number of ticks for which a rule stays lit after it has fired.
const RULE_GLOW_TICKS: f64 = 30.0;

/// What a list of values describes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WatchTarget {
    /// The player, on any map.
    Player,
    /// The entity or zone with this id, on the current map.
    Object(u32),
    /// The score, the items and the variables.
    Game,
}

/// A value as the inspector shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct WatchedValue {
    /// Unique among the values of its target.
    pub label: String,
    pub text: String,
    /// Whether it is shown only while the game is paused.
    pub is_detail: bool,
}

fn add_value(values: &mut Vec<WatchedValue>, name: &str, text: String, is_detail: bool) {
    let mut labels = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
    let label = labels.find(|label| values.iter().all(|value| value.label != *label)).unwrap_or_default();
    values.push(WatchedValue { label, text, is_detail });
}

/// Returns the slots of the entity or zone `id`.
fn list_slots<'a>(level: &'a Level, state: &'a State, id: u32) -> Vec<SlotValue<'a>> {
    match state.actors.binary_search_by_key(&id, |actor| actor.entity.id) {
        Ok(index) => level.iter_slots(&state.actors[index]).collect(),
        Err(_) => level.zone(id).into_iter().flat_map(|zone| state.iter_zone_slots(zone)).collect(),
    }
}

/// Returns the values of `target` at the current tick of `timeline`.
pub fn list_values(timeline: &Timeline, target: WatchTarget) -> Vec<WatchedValue> {
    let (level, state) = (timeline.level(), timeline.state());
    let mut values = Vec::new();
    let mut add_plain_value = |name: &str, text: String| add_value(&mut values, name, text, false);
    let id = match target {
        WatchTarget::Player => state.player_id,
        WatchTarget::Object(id) => id,
        WatchTarget::Game => {
            for (name, value) in state.belongings.variables.iter() {
                add_plain_value(name, value.to_string());
            }
            for (name, count) in state.belongings.items.iter() {
                add_value(&mut values, &format!("item {name}"), count.to_string(), true);
            }
            if state.belongings.score != 0 {
                add_value(&mut values, "score", state.belongings.score.to_string(), true);
            }
            return values;
        }
    };
    if let Some(entity) = state.entity(id) {
        let format_point = |point: DVec2| format!("{:.1}, {:.1}", point.x, point.y);
        add_plain_value("Feet", format_point(entity.feet() * timeline.playthrough().stage().pixel));
        // Hides the gravity that a grounded entity has accumulated for the next tick.
        let is_standing = entity.on_ground && !entity.climbing;
        add_plain_value(
            "Velocity",
            format_point(if is_standing { entity.velocity.with_y(0.0) } else { entity.velocity }),
        );
        add_plain_value("Pose", format!("{}, {}", entity.pose, entity.facing.word()));
        add_plain_value("Health", entity.health.to_string());
        if level.world.gravity != 0.0 {
            add_plain_value("On ground", if entity.on_ground { "yes" } else { "no" }.into());
        }
    }
    for value in list_slots(level, state, id) {
        add_value(&mut values, value.slot.name, value.to_string(), true);
    }
    values
}

/// Returns the last tick before the current one in which the displayed value `label` of `target` changed.
pub fn find_last_change(mut timeline: Timeline, target: WatchTarget, label: &str, cancel: &AtomicBool) -> Option<u32> {
    let map_path = timeline.map_path().to_owned();
    let mut end_tick = timeline.tick().checked_sub(1)?;
    // The earliest sample of the chunks that are already searched.
    let mut later_sample = None;
    loop {
        let start_tick = end_tick.saturating_sub(SEARCH_CHUNK_TICKS - 1);
        let mut samples = Vec::new();
        for tick in start_tick..=end_tick {
            timeline.seek(tick);
            // An object's id means something else on another map.
            if timeline.tick() == tick && (timeline.map_path() == map_path || !matches!(target, WatchTarget::Object(_)))
            {
                let value = list_values(&timeline, target).into_iter().find(|value| value.label == label);
                samples.push((tick, value.map(|value| value.text)));
            }
        }
        samples.extend(later_sample);
        if let Some([_, (tick, _)]) = samples.array_windows().rfind(|[before, after]| before.1 != after.1) {
            return Some(*tick);
        }
        later_sample = samples.into_iter().next();
        end_tick = start_tick.checked_sub(1).filter(|_| !cancel.load(Ordering::Relaxed))?;
    }
}

/// Rewinds the game to the last change of the value `label` of `target`, or says that there is none.
pub fn go_to_last_change(editor: &mut Editor, target: WatchTarget, label: String) {
    let Some(timeline) = editor.play.as_ref().map(|session| session.timeline.clone()) else { return };
    let start_tick = timeline.tick();
    editor.tasks.cancel(&TaskKind::FindChange);
    let search = move |cancel: &AtomicBool| (find_last_change(timeline, target, &label, cancel), label);
    editor.tasks.spawn(TaskKind::FindChange, search, move |editor, (tick, label)| {
        let Some(session) = editor.play.as_mut().filter(|session| session.timeline.tick() == start_tick) else {
            return;
        };
        match tick {
            Some(tick) => session.seek(tick),
            None => editor.notifications.show_info(format!("“{label}” has no earlier change.")),
        }
    });
}

/// Returns the name of the kind of the entity or zone `id`.
pub fn find_kind_name(timeline: &Timeline, id: u32) -> Option<Name> {
    let level = timeline.level();
    let entity_kind = timeline.state().entity(id).map(|entity| &level.archetype(entity).kind);
    entity_kind.or(level.zone(id).map(|zone| &zone.kind)).cloned()
}

/// Returns how recently each rule has fired, from 1 for this tick to 0: for the entity or zone `id`, whose own rules
/// follow those of its kind, or else for any one of `kind`.
pub fn list_rule_glows(timeline: &Timeline, kind: KindMatch, id: Option<u32>) -> Vec<f32> {
    let (level, state) = (timeline.level(), timeline.state());
    let ids: Vec<_> = match id {
        Some(id) => vec![id],
        None if kind.is_zone => {
            level.zones().iter().filter(|zone| zone.kind == *kind.name).map(|zone| zone.id).collect()
        }
        None => state
            .entities()
            .filter(|entity| level.archetype(entity).kind == *kind.name)
            .map(|entity| entity.id)
            .collect(),
    };
    let mut glows = Vec::<f32>::new();
    for id in ids {
        let timestamps =
            list_slots(level, state, id).into_iter().filter(|value| value.slot.slot_type == SlotType::Timestamp);
        for (index, fired_tick) in timestamps.map(|value| value.values[0]).enumerate() {
            glows.resize(glows.len().max(index + 1), 0.0);
            let age = f64::from(state.tick) - fired_tick;
            if fired_tick > 0.0 && age >= 0.0 {
                glows[index] = glows[index].max((1.0 - age / RULE_GLOW_TICKS) as f32);
            }
        }
    }
    glows
}
