//! Loading maps and all that they depend on from an [`AssetSource`], and compiling a map into a level.

mod asset_cache;
mod atlases;
mod builtin;
mod compile;
mod config;
mod data_url;
mod entity_size;
mod error;
#[cfg(feature = "editing")]
pub mod export_mark;
#[cfg(not(feature = "editing"))]
pub(crate) mod export_mark;
pub mod files;
#[cfg(feature = "check")]
pub mod find;
#[cfg(feature = "check")]
pub mod index;
pub mod inheritance;
mod json_patch;
mod kinds;
mod load;
mod look;
#[cfg(feature = "editing")]
pub mod merge_conflicts;
#[cfg(feature = "starters")]
mod new_project;
#[cfg(feature = "editing")]
pub mod overwrite;
mod picture;
mod prefabs;
mod presets;
#[cfg(feature = "editing")]
mod relocate;
mod rule_maps;
mod rules;
mod scripts;
mod search;
#[cfg(feature = "check")]
pub mod sheet_layout;
mod slicing;
#[cfg(feature = "check")]
pub mod sound_usage;
mod sounds;
mod source;
mod sprites;
mod stage_cache;
pub mod starter;
mod templates;
mod tileset_art;
mod workspace;
mod world;

pub use asset_cache::{AssetCache, CacheMisses, DerivedAsset, MapRasterizer};
pub use atlases::{LoadedAtlas, load_atlas};
pub use builtin::{BuiltinSource, builtin_path, is_builtin};
#[cfg(feature = "export")]
pub(crate) use compile::MAP_ALIAS_PREFIX;
pub use compile::{NeighborStage, Stage, TileFlags, binding, list_marker_layers, rule_sets};
#[cfg(feature = "export")]
pub(crate) use compile::{terrain_use, with_cell_zones, with_property_animations};
pub use config::{PROJECT_FILE, ProjectFile};
pub use entity_size::{FIT_BOX_PROPERTY, has_fitted_box};
pub use error::{Error, ErrorKind, Result};
pub use json_patch::merge_patch;
pub use kinds::KindMatch;
#[cfg(feature = "editing")]
pub(crate) use load::find_tiled_project;
#[cfg(feature = "gui")]
pub(crate) use load::rebase_file_members;
pub use load::{attach_map, link_map, read_map, syntax_of};
pub use look::Look;
pub use picture::Picture;
pub(crate) use picture::encode_rgba_png;
pub use prefabs::PREFAB_CLASS;
#[cfg(feature = "gui")]
pub(crate) use prefabs::is_prefab_file;
pub use presets::{PRESET_PROPERTY, PRESETS, is_preset_file, known_preset, preset_named_by};
#[cfg(feature = "editing")]
pub use relocate::{Relocation, adopt_references, save_map_as};
pub use rules::{
    AnimationProperties, AtlasSource, ExportTarget, Kind, PoseRule, Rules, SpawnTiles, SpriteRule, TileRule, TileRules,
    Values,
};
pub use scripts::{SCRIPT_DIRECTORY, SCRIPT_EXTENSION, ScriptFile, Scripts};
#[cfg(feature = "check")]
pub(crate) use search::files_below;
pub use search::{find_map_files, find_maps, first_map};
pub use slicing::{ResizeMode, SpritePiece};
pub use sounds::{DEFAULT_TRACK, SOUND_EXTENSIONS, SoundSource};
pub use source::{AssetSource, FileSystemSource, FileVersion, MemorySource, Metadata};
pub use sprites::{Clip, Sprite, SpriteBank};
pub use stage_cache::StageCache;
#[cfg(feature = "editing")]
pub use templates::{adopt_slot, detached, rebased_tileset, template_base};
pub use tileset_art::{TilePixels, TilesetArt};
pub use workspace::{LoadedMap, MapOverlay, Project, Workspace};
pub use world::{PlacedMap, WORLD_EXTENSION, WorldLayout, compute_pixel_bounds, is_world_path};

/// Whether a text property of this name is a reference to a map.
pub fn names_map(property: &str) -> bool {
    property.ends_with("map")
}
