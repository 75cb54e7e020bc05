//! The tool that leaves clicks to the running game.

use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::ids::ToolId;
use crate::editor::tab::{TabMut, TabRef};

pub const TOOL: ToolType = ToolType {
    id: ToolId::PlayPointer,
    name: "Play pointer",
    key: "",
    icon: "gamepad-2",
    scope: Scope::Play,
    palette_tab: None,
    hint: "Click to walk there, where the player can. While paused, click an entity to see its state.",
    create: || Box::new(PlayPointerTool),
};

/// It receives no presses, because the play session consumes them first.
struct PlayPointerTool;

impl Tool for PlayPointerTool {
    fn handle_press(&mut self, _: &mut TabMut, _: Pointer) {}

    fn get_overlays(&self, _: TabRef, _: Option<Pointer>) -> Vec<ToolOverlay> {
        Vec::new()
    }
}
