//! Edit operations, as functions over maps, tilesets and project files.
//!
//! Nothing here knows about documents, history, tabs or the window.

pub mod animations;
pub mod cells;
pub mod clipboard;
pub mod collision_shapes;
pub mod custom_types;
pub mod decorated_piece;
pub mod door_layout;
pub mod doors;
pub mod gids;
pub mod hit_test;
pub mod kinds;
pub mod layers;
pub mod map_limits;
pub mod names;
pub mod new_map;
pub mod objects;
pub mod perspective;
pub mod prefab;
pub mod prefab_marker;
pub mod project_wide;
pub mod properties;
pub mod property_summary;
pub mod references;
pub mod region;
pub mod remap;
pub mod resize;
pub mod rules;
pub mod snapping;
pub mod stamp;
pub mod templates;
pub mod terrain;
pub mod text_objects;
pub mod tiles;
pub mod tileset_adoption;
pub mod tilesets;
pub mod transform;
pub mod wang_sets;
pub mod world;
