//! Reading, writing and drawing Tiled's files and atlases.

mod art_files;
mod aseprite;
#[path = "../support/aseprite_file.rs"]
mod aseprite_file;
mod atlases;
mod bad_input;
mod colors;
mod corpus;
#[path = "../support/docs.rs"]
mod docs;
mod drawing;
mod forms;
mod game_scene;
mod generated;
mod generator;
mod ldtk;
#[path = "../support/ldtk_project.rs"]
mod ldtk_project;
mod merging;
mod mutation;
mod peers;
mod samples;
mod saving;
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/worlds.rs"]
mod world_project;
mod worlds;
