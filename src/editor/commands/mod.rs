//! Commands on one tab: they apply [`edit`](super::edit) operations to its current layer and selection, and update the view.

pub mod auto_layers;
pub mod entity_sizes;
pub mod extent;
pub mod framing;
pub mod game_settings;
pub mod kind_values;
pub mod kinds;
pub mod layer_drawing;
pub mod layer_selection;
pub mod layers;
pub mod objects;
pub mod palette;
pub mod parallax;
pub mod regions;
pub mod rules;
pub mod selection_summary;
pub mod sounds;
pub mod tile_search;
pub mod tiles;
pub mod tilesets;
