//! The active tool and the gesture in progress.

use super::{Pointer, Tool, ToolType};
use crate::editor::document::DocumentId;
use crate::editor::ids::ToolId;
use crate::geometry::IVec2;
use crate::map::{ElementKey, Name};

/// What the held button is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    /// The primary button drives the tool.
    Tool,
    /// The secondary button captures a stamp from this cell.
    Capture(IVec2),
}

/// A link that the next click completes.
#[derive(Clone, Debug, PartialEq)]
pub enum LinkMode {
    /// A property of the selected objects. If `allowed_kinds` is not empty, the target has to be of one of them.
    Property { name: Name, allowed_kinds: Vec<Name> },
    /// The other end of a door, which may be in another tab.
    Door { map_id: DocumentId, door: ElementKey },
    /// No link: the click opens the automapping rule that made a tile.
    Rule,
}

impl LinkMode {
    /// The instruction in the status bar.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Property { .. } => "Click the object to link to. Esc cancels.",
            Self::Rule => "Click a tile to open the rule that made it. Esc cancels.",
            Self::Door { .. } => "Click a door, or the place for a new one: on this map, or open another. Esc cancels.",
        }
    }
}

pub struct ToolState {
    tool_type: &'static ToolType,
    pub(in crate::editor) tool: Box<dyn Tool>,
    pub(in crate::editor) pointer: Option<Pointer>,
    pub(in crate::editor) gesture: Option<Gesture>,
    pub(in crate::editor) link_mode: Option<LinkMode>,
}

impl Default for ToolState {
    fn default() -> Self {
        let tool_type = ToolType::get(ToolId::Stamp);
        Self { tool_type, tool: (tool_type.create)(), pointer: None, gesture: None, link_mode: None }
    }
}

impl ToolState {
    /// The declaration of the active tool.
    pub fn tool_type(&self) -> &'static ToolType {
        self.tool_type
    }

    pub fn tool(&self) -> &dyn Tool {
        &*self.tool
    }

    /// The pointer, while it is over the canvas or dragging from there.
    pub fn pointer(&self) -> Option<Pointer> {
        self.pointer
    }

    pub fn gesture(&self) -> Option<Gesture> {
        self.gesture
    }

    pub fn link_mode(&self) -> Option<&LinkMode> {
        self.link_mode.as_ref()
    }

    /// Activates a tool in its initial state.
    pub(in crate::editor) fn set_tool(&mut self, id: ToolId) {
        self.tool_type = ToolType::get(id);
        self.reset_tool();
    }

    /// Returns the active tool to its initial state.
    pub(in crate::editor) fn reset_tool(&mut self) {
        self.tool = (self.tool_type.create)();
    }
}
