//! Reusable widgets.

pub mod actions;
pub mod buttons;
pub mod cards;
pub mod fields;
pub mod focus;
pub mod map_tiles;
pub mod mixed;
pub mod rows;
pub mod text;
pub mod text_value;
pub mod tile_sheet;

use egui::{Id, Ui};

/// Stores `value` under `id` in egui's temporary data. Returns whether it differs from the previous value.
pub fn update_stored_value<T: Copy + PartialEq + Send + Sync + 'static>(ui: &Ui, id: Id, value: T) -> bool {
    ui.data_mut(|data| data.get_temp_mut_or_default::<Option<T>>(id).replace(value)) != Some(value)
}
