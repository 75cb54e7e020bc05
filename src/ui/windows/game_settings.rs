//! The window for project-wide settings: gravity, the camera and atlases.

use egui::{Context, Ui, vec2};

use crate::editor::Editor;
use crate::editor::commands::game_settings::{
    SettingSource, get_world_setting, is_atlas_removable, remove_atlas, set_game_title, set_world_setting,
};
use crate::editor::ids::ActionId;
use crate::editor::panels::WindowKind;
use crate::engine::{Settings as _, World};
use crate::project::files;
use crate::ui::panels::inspector::traits::show_resettable_row;
use crate::ui::widgets::actions::show_action_icon;
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::fields::{edit_setting, edit_text};
use crate::ui::widgets::rows::{show_heading, show_labelled_row, show_scope_switch, show_section};
use crate::ui::windows::show_floating_window;

pub fn show_game_settings(context: &Context, editor: &mut Editor) {
    show_floating_window(
        context,
        editor,
        WindowKind::GameSettings,
        "Game Settings",
        vec2(340.0, 420.0),
        |ui, editor| {
            let Some(mut tab) = editor.active_tab_mut() else { return };
            let project = tab.project().clone();
            let title = project.file.get(&["title"]).and_then(|title| title.as_str()).unwrap_or_default();
            let help = "The name of the game, in its window and its web page. Without one, that of its directory.";
            if let Some(title) = show_labelled_row(ui, "title", help, |ui| edit_text(ui, title)) {
                set_game_title(&mut tab, &title);
            }
            ui.separator();
            let only_this_map = show_scope_switch(
                ui,
                ("Whole project", &format!("Edits go to {}.", files::display_path(&project.file.path))),
                ("Only this map", "Edits go to this map, as properties."),
            );
            for (name, field) in World::fields() {
                let (value, source) = get_world_setting(tab.as_ref(), name, &field);
                let label = if source == SettingSource::Map { format!("{name} (map)") } else { name.into() };
                let edit = |ui: &mut Ui| edit_setting(ui, &field, &value, std::iter::empty());
                if let Some(edited) =
                    show_resettable_row(ui, &label, &field.help, source != SettingSource::Preset, edit)
                {
                    set_world_setting(&mut tab, name, &field, edited.as_ref(), only_this_map);
                }
            }
            show_section(ui, "Atlases", |ui| show_action_icon(ui, editor, ActionId::AddAtlas));
            for (name, source) in &project.rules.atlases {
                show_heading(ui, name, |ui| {
                    if is_atlas_removable(&project, name)
                        && show_icon_button(ui, "x", &format!("Remove {name}")).clicked()
                        && let Some(mut tab) = editor.active_tab_mut()
                    {
                        remove_atlas(&mut tab, name);
                    }
                    ui.weak(files::name(&source.file));
                });
            }
        },
    );
}
