//! Opting out of lasting state.

use crate::engine::{Trait, ZoneTrait};

crate::settings! {
    /// Starts afresh each time that the player enters the map, instead of keeping its state.
    pub struct Reset {
        /// Whether it resets. An object can override this.
        on_entry: bool = true;
    }
}

impl Trait for Reset {
    fn resets_on_entry(&self) -> bool {
        self.on_entry
    }
}

impl ZoneTrait for Reset {
    fn resets_on_entry(&self) -> bool {
        self.on_entry
    }
}
