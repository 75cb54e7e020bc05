//! Serde adapters for the game state, and validation of a deserialized state.

use super::{Entity, FURTHEST_CELL, Level, State};

/// Serializes a trait memory. JSON has no infinity and no NaN, so those are written as strings.
pub(super) mod memory {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Number {
        Finite(f64),
        NonFinite(String),
    }

    pub fn serialize<S: Serializer>(memory: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
        let encode =
            |value: &f64| if value.is_finite() { Number::Finite(*value) } else { Number::NonFinite(value.to_string()) };
        serializer.collect_seq(memory.iter().map(encode))
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: FromIterator<f64>>(deserializer: D) -> Result<T, D::Error> {
        let decode = |number| match number {
            Number::Finite(value) => Ok(value),
            Number::NonFinite(text) => text.parse().map_err(D::Error::custom),
        };
        Vec::deserialize(deserializer)?.into_iter().map(decode).collect()
    }
}

/// Serializes a small vector of ids as a sequence.
pub(super) mod ids {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(ids: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(ids)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: FromIterator<u32>>(deserializer: D) -> Result<T, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().collect())
    }
}

impl State {
    /// Checks the invariants that [`step`](super::step) relies on, for a state that was read from a file.
    pub(crate) fn validate(&self, level: &Level) -> Result<(), String> {
        let get_archetype = |index: u32| {
            let count = level.archetypes.len();
            level.archetypes.get(index as usize).ok_or_else(|| format!("archetype {index} is out of range 0..{count}"))
        };
        for actor in &self.actors {
            let Entity { id, archetype, .. } = actor.entity;
            let length = actor.memory.len();
            let expected_length = get_archetype(archetype)?.traits.memory().end;
            if length != expected_length {
                return Err(format!("entity {id} has {length} memory values, expected {expected_length}"));
            }
            if id >= self.next_id {
                return Err(format!("entity id {id} is not below next_id {}", self.next_id));
            }
        }
        if let Some(spawn) = self.player_spawn {
            get_archetype(spawn.archetype)?;
        }
        if !self.actors.is_sorted_by(|first, second| first.entity.id < second.entity.id) {
            return Err("entity ids are not strictly increasing".into());
        }
        if self.zone_memory.len() != level.zone_memory {
            return Err(format!("zone_memory has {} values, expected {}", self.zone_memory.len(), level.zone_memory));
        }
        if self.camera.screen.as_dvec2().abs().max_element() > FURTHEST_CELL {
            return Err(format!("camera screen {} is out of range", self.camera.screen));
        }
        Ok(())
    }
}
