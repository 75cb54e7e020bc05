//! Named numbers that last across maps.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Name;

/// The game's variables. One that was never set is 0. Clones share the values until one of them changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variables(Option<Arc<BTreeMap<Name, f64>>>);

// No value is NaN.
impl Eq for Variables {}

impl Hash for Variables {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for (name, value) in self.iter() {
            (name, value.to_bits()).hash(hasher);
        }
    }
}

impl Variables {
    /// Returns the value of the variable `name`.
    pub fn get(&self, name: &str) -> f64 {
        self.0.as_ref().and_then(|values| values.get(name)).copied().unwrap_or(0.0)
    }

    /// Sets the variable `name`. NaN is stored as 0, and an infinity as the nearest finite number.
    pub fn set(&mut self, name: &str, value: f64) {
        let value = if value.is_nan() { 0.0 } else { value.clamp(f64::MIN, f64::MAX) };
        if value == self.get(name) {
            return;
        }
        let values = Arc::make_mut(self.0.get_or_insert_default());
        if value == 0.0 {
            values.remove(name);
        } else {
            values.insert(name.into(), value);
        }
        self.0.take_if(|values| values.is_empty());
    }

    /// Returns the variables that are not 0, sorted by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, f64)> {
        self.0.as_deref().map(BTreeMap::iter).unwrap_or_default().map(|(name, value)| (name, *value))
    }
}
