//! Operations that span several of the editor's parts, such as a dialog, a background task and an edit.

pub mod atlases;
pub mod auto_layers;
pub mod automapping;
pub mod clipboard;
pub mod comparison;
pub mod custom_types;
pub mod door_linking;
pub mod export;
pub mod external_game;
pub mod game_problems;
pub mod history;
pub mod kind_rename;
pub mod kinds;
pub mod new_map;
pub mod new_project;
pub mod open_file;
pub mod pointer_input;
pub mod problems;
pub mod resize;
pub mod scripts;
pub mod shared;
pub mod templates;
pub mod tester_runs;
pub mod tilesets;
pub mod world;
