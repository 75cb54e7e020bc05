//! The toolbar: tools, tool options and view toggles.

use egui::Ui;

use crate::editor::Editor;
use crate::editor::commands::parallax::has_parallax;
use crate::editor::ids::ActionId;
use crate::editor::tools::{Scope, TOOLS};
use crate::ui::panels::world::show_world_toolbar;
use crate::ui::widgets::actions::show_action_icon;

pub fn show_toolbar(ui: &mut Ui, editor: &mut Editor) {
    if editor.world().is_shown {
        show_world_toolbar(ui, editor);
        return;
    }
    let options = editor.tools().tool().get_toolbar_actions().unwrap_or(match editor.tools().tool_type().scope {
        Scope::Tiles => {
            &[ActionId::FlipHorizontally, ActionId::FlipVertically, ActionId::RotateRight, ActionId::RandomTiles]
        }
        _ => &[ActionId::FlipHorizontally, ActionId::FlipVertically, ActionId::RotateRight, ActionId::SnapToGrid],
    });
    let list_tool_actions =
        |scope| TOOLS.iter().filter(|tool| tool.scope == scope).map(|tool| ActionId::Tool(tool.id)).collect::<Vec<_>>();
    let mut groups = vec![
        list_tool_actions(Scope::Tiles),
        list_tool_actions(Scope::Objects),
        options.to_vec(),
        vec![ActionId::Grid, ActionId::Collision, ActionId::JumpGuide],
        vec![ActionId::Undo, ActionId::Redo],
    ];
    if editor.active_tab().is_some_and(|tab| has_parallax(tab.map())) {
        groups[3].push(ActionId::PreviewParallax);
    }
    if editor.play().is_some() {
        groups[1].extend(list_tool_actions(Scope::Play));
    }
    show_action_groups(ui, editor, &groups);
}

/// Shows the icons of `groups` with separators between them.
pub fn show_action_groups(ui: &mut Ui, editor: &mut Editor, groups: &[impl AsRef<[ActionId]>]) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (index, group) in groups.iter().map(AsRef::as_ref).enumerate() {
            if ui.available_size_before_wrap().x < group.len() as f32 * 28.0 + 14.0 {
                ui.end_row();
            } else if index > 0 {
                ui.add_sized([12.0, 24.0], egui::Separator::default().vertical());
            }
            for &id in group {
                show_action_icon(ui, editor, id);
            }
        }
    });
}
