//! The editor: without a window, in a simulated one, and in a real one.

#[path = "../support/docs.rs"]
mod docs;
#[cfg(target_os = "linux")]
#[path = "../support/screen.rs"]
mod screen;
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/worlds.rs"]
mod world_project;

mod actions;
mod auto_layers;
mod automapping;
mod comparing;
mod corpus;
mod custom_types;
mod documents;
mod editing;
mod files;
mod first_play;
mod fixture;
mod game_solver;
#[path = "../../examples/hop/mod.rs"]
mod hop;
mod importing;
mod kinds;
#[path = "../support/level_builder.rs"]
mod level_builder;
mod limits;
mod linking;
mod manual;
mod path_dialogs;
mod playing;
mod prefabs;
mod project_wide;
#[cfg(target_os = "linux")]
mod real_window;
mod regions;

#[path = "../support/rule_maps.rs"]
mod rule_maps;
mod scripts;
mod sounds;
mod stamp_library;
mod stamps;
mod template_editing;
mod terrain;
mod tester_runs;
mod undo;
mod whole_game;
mod window;
mod worlds;
