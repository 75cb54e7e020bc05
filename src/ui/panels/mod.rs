//! The panels docked around the canvas.

pub mod changes;
pub mod find;
pub mod history;
pub mod inspector;
pub mod layers;
mod object_tree;
pub mod objects;
pub mod palette;
pub mod playtest_list;
pub mod playtests;
pub mod problems;
pub mod project_files;
pub mod registry;
pub mod script_editor;
pub mod solver;
pub mod stamp_library;
pub mod tester_runs;
pub mod timeline;
pub mod world;
