//! Which sounds start and which music plays, as plain data. Cues only read the game, so they never change its hash.

use crate::engine::{Actor, CELL, Entity, Event, Outcome};
use crate::playthrough::Playthrough;
use crate::project::{DEFAULT_TRACK, SoundSource};

/// The limit on the sounds that start in one frame.
const MAX_SOUNDS_PER_FRAME: usize = 8;
/// The distance outside the camera's view, in px, up to which a built-in event is audible.
const AUDIBLE_MARGIN: f64 = 4.0 * CELL;
const WON_EVENT: &str = "won";
const LOST_EVENT: &str = "lost";

/// The name and the cause of each event that needs no rule or script.
pub const BUILT_IN_EVENTS: &[(&str, &str)] = &[
    (Event::JUMP, "An entity jumps"),
    ("pickup", "A coin, key or other pickup is collected, or a chest opens"),
    (Event::HURT, "An entity takes a hit and lives"),
    (Event::DIED, "An entity is killed"),
    ("respawn", "The player returns after a death"),
    (WON_EVENT, "The game is won"),
    (LOST_EVENT, "The game is lost"),
    ("stomp", "An entity lands on an enemy"),
    ("kick", "A shell is kicked"),
    ("shot", "A projectile is fired"),
    ("burst", "A projectile hits something"),
    ("swing", "A melee attack starts"),
    ("dash", "A dash starts"),
    ("drop", "An entity drops through a one-way floor"),
    ("spring", "A spring launches an entity"),
    ("bonus", "A bonus block is hit"),
    ("break", "A breakable cell is destroyed"),
    ("crumble", "A crumbling block gives way"),
    ("crush", "An entity is crushed"),
    ("switch", "A switch or pressure plate changes state"),
    ("open", "A gate opens"),
    ("close", "A gate closes"),
    ("unlock", "A lock opens"),
    ("door", "The player goes through a door"),
    ("checkpoint", "A checkpoint is reached"),
    ("trigger", "A trigger zone fires"),
    ("music", "The music track changes"),
];

/// Converts the events of played ticks to the sounds that the project assigns to them.
#[derive(Clone, Debug, Default)]
pub struct AudioCues {
    pending_sounds: Vec<SoundSource>,
    /// The id and archetype of each spawned entity after the previous tick, by id. The tick of an event may remove its
    /// entity, and the level has only the placed ones.
    spawned_archetypes: Vec<(u32, u32)>,
}

impl AudioCues {
    /// Queues the sounds of the tick that `playthrough` has just played, which returned `events`.
    pub fn record_tick(&mut self, playthrough: &Playthrough, events: &[Event]) {
        if playthrough.stage().project.rules.sounds.is_empty() {
            return;
        }
        let state = playthrough.state();
        match state.outcome {
            Some(Outcome::Won) => self.queue_sound(playthrough, WON_EVENT, state.player_id),
            Some(Outcome::Died) => self.queue_sound(playthrough, LOST_EVENT, state.player_id),
            _ => {}
        }
        let audible_area = state.camera.view(playthrough.level()).grown(AUDIBLE_MARGIN);
        for event in events {
            let is_audible = event.entity == state.player_id
                || audible_area.contains(event.at)
                || BUILT_IN_EVENTS.iter().all(|(name, _)| *name != event.name);
            if is_audible {
                self.queue_sound(playthrough, event.name, event.entity);
            }
        }
        let first_index = state.actors.partition_point(|actor| actor.entity.id < Entity::FIRST_SPAWNED_ID);
        let spawned = state.actors[first_index..].iter().map(|Actor { entity, .. }| (entity.id, entity.archetype));
        self.spawned_archetypes.clear();
        self.spawned_archetypes.extend(spawned);
    }

    /// Returns the sounds to start now. No file is listed twice, because simultaneous copies would only be louder.
    pub fn take_sounds(&mut self) -> Vec<SoundSource> {
        std::mem::take(&mut self.pending_sounds)
    }

    /// Queues the sound of `KIND.EVENT`, for the kind of the entity or zone `subject_id`, or else that of `EVENT`.
    fn queue_sound(&mut self, playthrough: &Playthrough, event_name: &str, subject_id: u32) {
        if self.pending_sounds.len() == MAX_SOUNDS_PER_FRAME {
            return;
        }
        let sounds = &playthrough.stage().project.rules.sounds;
        let kind_sound = self
            .find_kind(playthrough, subject_id)
            .and_then(|kind| sounds.get(&compact_str::format_compact!("{kind}.{event_name}")));
        if let Some(source) = kind_sound.or_else(|| sounds.get(event_name))
            && source.has_file()
            && self.pending_sounds.iter().all(|pending| pending.file.as_os_str() != source.file.as_os_str())
        {
            self.pending_sounds.push(source.clone());
        }
    }

    fn find_kind<'a>(&self, playthrough: &'a Playthrough, subject_id: u32) -> Option<&'a str> {
        let level = playthrough.level();
        let find_removed_archetype = || match self.spawned_archetypes.binary_search_by_key(&subject_id, |(id, _)| *id) {
            Ok(index) => Some(self.spawned_archetypes[index].1),
            Err(_) => Some(level.spawn(subject_id)?.archetype),
        };
        match playthrough.state().entity(subject_id).map(|entity| entity.archetype).or_else(find_removed_archetype) {
            Some(archetype) => Some(&level.archetypes.get(archetype as usize)?.kind),
            None => Some(&level.zone(subject_id)?.kind),
        }
    }
}

/// Returns the music to loop: that of the game's current track, or of [`DEFAULT_TRACK`] if it names none. There is none
/// once the game is over, and none before the first tick, in which a zone may replace the default.
pub fn find_music(playthrough: &Playthrough) -> Option<&SoundSource> {
    if playthrough.tick() == 0 || playthrough.is_over() {
        return None;
    }
    let track = playthrough.state().music.as_str();
    let music = &playthrough.stage().project.rules.music;
    music.get(if track.is_empty() { DEFAULT_TRACK } else { track }).filter(|source| source.has_file())
}
