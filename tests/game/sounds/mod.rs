//! The project's sounds and music: their cues, their files and their exports.

mod cues;
mod files;
#[path = "../../../examples/synth/mod.rs"]
mod synth;
