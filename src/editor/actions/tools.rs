//! The Tools menu.

use super::{Action, Menu};
use crate::editor::control::gestures::choose_tool;
use crate::editor::ids::ActionId;
use crate::editor::tools::{Scope, TOOLS, ToolType};

fn create_tool_action(tool: &'static ToolType) -> Action {
    Action::new(ActionId::Tool(tool.id), tool.name, |editor| choose_tool(editor, tool.id))
        .with_keys(tool.key)
        .with_icon(tool.icon)
        .with_scope(tool.scope)
        .enabled_if(|editor| tool.scope != Scope::Play || editor.play.is_some())
        .checked_if(|editor| editor.tools.tool_type().id == tool.id)
}

pub(super) fn create_menu() -> Menu {
    let mut groups: Vec<Vec<_>> =
        TOOLS.chunk_by(|a, b| a.scope == b.scope).map(|tools| tools.iter().map(create_tool_action).collect()).collect();
    groups.push(vec![
        Action::new_on_tab(ActionId::RandomTiles, "Random Tiles", |tab| tab.view.tool_options.is_random ^= true)
            .with_keys("D")
            .with_icon("dices")
            .checked_if_tab(|tab| tab.view.tool_options.is_random),
        Action::new_on_tab(ActionId::FillWithTerrain, "Fill with Terrain", |tab| {
            tab.view.tool_options.fills_terrain ^= true
        })
        .with_icon("mountain")
        .checked_if_tab(|tab| tab.view.tool_options.fills_terrain),
        Action::new_on_tab(ActionId::EllipticalShapes, "Elliptical Shapes", |tab| {
            tab.view.tool_options.draws_ellipse ^= true
        })
        .with_icon("circle")
        .checked_if_tab(|tab| tab.view.tool_options.draws_ellipse),
        toggle_setting!(SnapToGrid, "Snap to Grid", snap).with_icon("magnet"),
    ]);
    Menu { name: "Tools", groups }
}
