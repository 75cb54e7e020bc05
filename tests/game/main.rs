//! The engine, playtesting and exports, tried as a designer or a game would use them.

#[path = "../support/chromium.rs"]
mod chromium;
#[path = "../support/docs.rs"]
mod docs;
#[path = "../../examples/hop/mod.rs"]
mod hop;
#[path = "../support/level_builder.rs"]
mod level_builder;
#[path = "../support/puzzle_files.rs"]
mod puzzle_files;
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/worlds.rs"]
mod world_project;

mod abilities;
mod assets;
mod auto_layers;
mod automapping;
mod checks;
mod controls;
mod corpus;
mod determinism;
mod edges;
mod edits;
mod exports;
mod extremes;
mod game_solver;
mod generator;
mod lasting_state;
mod manual;
mod mechanisms;
mod platformer;
mod player;
mod playtests;
mod playthrough;
mod projects;
mod pushing;
mod reference;
mod released;
mod released_examples;
mod scripts;
mod sizes;
mod solids;
mod solver;
mod sounds;
mod timeline;
mod top_down;
mod traits;
mod web;
mod whole_runs;
mod worlds;
mod zones;
