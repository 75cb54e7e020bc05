//! Transitions of the editor's modal state: the gesture in progress, the active tab, and the running game.

pub mod docking;
pub mod gestures;
pub mod navigation;
pub mod play_session;
mod run_overlay;
