//! Showing, closing and resetting the docked panels.

use crate::editor::Editor;
use crate::editor::panel_id::{DockSide, PanelId};
use crate::editor::panel_layout::PanelLayout;
use crate::editor::panels::PaletteTab;

/// Returns whether the strips at `side` are shown. Those at the bottom stay when the others are hidden.
pub fn is_side_visible(editor: &Editor, side: DockSide) -> bool {
    side == DockSide::Bottom || editor.settings.panels && !editor.world.is_shown
}

pub fn is_panel_visible(editor: &Editor, id: PanelId) -> bool {
    let layout = &editor.settings.panel_layout;
    layout.is_in_front(id) && is_side_visible(editor, layout.get_strip(id).side)
}

/// Brings `id` to the front, and reveals its strip if that is hidden.
pub fn show_panel(editor: &mut Editor, id: PanelId) {
    if editor.settings.panel_layout.get_strip(id).side != DockSide::Bottom {
        editor.world.is_shown = false;
        editor.settings.panels = true;
    }
    editor.settings.panel_layout.open_panel(id);
    editor.panels.palette_tab = PaletteTab::from_panel(id).unwrap_or(editor.panels.palette_tab);
}

/// Shows `id`, or closes its group if it is visible.
pub fn toggle_panel(editor: &mut Editor, id: PanelId) {
    if is_panel_visible(editor, id) {
        editor.settings.panel_layout.close_group(id);
    } else {
        show_panel(editor, id);
    }
}

/// Makes `palette` the current one, and brings it to the front of its group.
pub fn select_palette(editor: &mut Editor, palette: PaletteTab) {
    editor.panels.palette_tab = palette;
    editor.settings.panel_layout.select_tab(palette.panel_id());
}

pub fn reset_layout(editor: &mut Editor) {
    editor.settings.panel_layout = PanelLayout::default();
    editor.settings.panels = true;
    select_palette(editor, editor.panels.palette_tab);
}
