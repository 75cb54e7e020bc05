//! Tools: state machines over press, drag and release, in the coordinates of the plane.
//!
//! A gesture is one transaction, and cancelling rolls it back. A tool is one file here, a [`ToolId`] and an entry in
//! [`TOOLS`].

mod box_object;
mod cell_select;
pub mod collision_shape;
mod eraser;
mod fill;
mod place;
mod play_pointer;
mod pointer;
mod points;
mod polygon;
mod region_preview;
mod select;
mod shape;
mod stamp;
mod state;
mod stroke;
mod terrain;

use std::sync::Arc;

pub use self::pointer::Pointer;
pub use self::state::{Gesture, LinkMode, ToolState};
use super::ids::{ActionId, ToolId};
use super::panels::PaletteTab;
use super::tab::{TabMut, TabRef};
use crate::geometry::{DVec2, IRect};
use crate::map::{Map, Object, TileGrid};

/// Every tool, in the order of the toolbar.
pub const TOOLS: &[ToolType] = &[
    stamp::TOOL,
    terrain::TOOL,
    fill::TOOL,
    shape::TOOL,
    eraser::TOOL,
    cell_select::RECTANGLE,
    cell_select::WAND,
    cell_select::SAME_TILE,
    select::TOOL,
    place::TOOL,
    box_object::ZONE,
    box_object::POINT,
    box_object::ELLIPSE,
    polygon::TOOL,
    points::TOOL,
    box_object::TEXT,
    play_pointer::TOOL,
];

/// What a tool or shortcut applies to. One key can mean different things for tiles and for objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Anywhere,
    Tiles,
    Objects,
    Play,
}

/// The declaration of a tool.
pub struct ToolType {
    pub id: ToolId,
    pub name: &'static str,
    pub key: &'static str,
    /// The name of a Lucide icon.
    pub icon: &'static str,
    pub scope: Scope,
    /// The palette that choosing the tool shows.
    pub palette_tab: Option<PaletteTab>,
    /// The usage hint in the status bar.
    pub hint: &'static str,
    pub create: fn() -> Box<dyn Tool>,
}

impl ToolType {
    /// Returns the declaration for `id`.
    pub fn get(id: ToolId) -> &'static Self {
        TOOLS.iter().find(|tool| tool.id == id).expect("`TOOLS` has an entry for every `ToolId`")
    }
}

/// Something that a tool draws over the canvas.
pub enum ToolOverlay {
    /// Tiles that would be painted on the current layer.
    Tiles(TileGrid),
    /// The layers of a region that would be added, shifted by `offset` on the plane.
    Region { map: Arc<Map>, offset: DVec2 },
    /// Highlighted cells of the current layer.
    Cells(Vec<IRect>),
    /// An object that would be added.
    Object(Box<Object>),
    /// A line through points of the plane.
    Line { points: Vec<DVec2>, is_closed: bool },
    /// A point that can be dragged.
    Handle { position: DVec2, is_highlighted: bool },
}

/// The behaviour of a tool.
#[expect(unused_variables, reason = "the default methods do nothing")]
pub trait Tool {
    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer);

    fn handle_drag(&mut self, tab: &mut TabMut, pointer: Pointer) {}

    fn handle_release(&mut self, tab: &mut TabMut, pointer: Pointer) {}

    /// Whether it is between the clicks of a gesture that takes several.
    fn is_busy(&self) -> bool {
        false
    }

    /// Completes such a gesture, on Enter or a right click.
    fn finish(&mut self, tab: &mut TabMut) {}

    /// Returns what to draw. `pointer` is `None` while the pointer is outside the canvas.
    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay>;

    /// Returns the actions for the toolbar, if they differ from those of the tool's scope.
    fn get_toolbar_actions(&self) -> Option<&'static [ActionId]> {
        None
    }

    /// Whether it works with both the stamp and the terrain, so that choosing either keeps it active.
    fn accepts_stamp_and_terrain(&self) -> bool {
        false
    }

    /// Whether the name or text of the object that it adds gets the keyboard focus.
    fn focuses_new_object(&self, tab: TabRef) -> bool {
        false
    }
}
