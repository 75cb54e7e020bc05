//! The command palette and Go to File: a search field above a list of matches.

use std::path::Path;

use egui::{Align2, Button, Context, Id, Modifiers, Response, ScrollArea, Ui, vec2};

use crate::editor::Editor;
use crate::editor::actions::{MENUS, run_action};
use crate::editor::panels::WindowKind;
use crate::editor::workflows::open_file::open_file;
use crate::project::files;
use crate::ui::panels::project_files::{ProjectMaps, show_map_row};
use crate::ui::render::thumbnails::Thumbnails;
use crate::ui::shell::keyboard::format_shortcut;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::text::{matches_search, show_search_field};
use crate::ui::windows::shortcuts::show_shortcuts;
use crate::ui::windows::{create_modal, show_floating_window};

/// The state of the open palette.
#[derive(Default)]
pub struct CommandPalette {
    search: String,
    selected_index: usize,
    /// Whether Enter was pressed, and waits until the list reflects `search`.
    is_submit_pending: bool,
}

/// Removes a press of `key` from the input, so that the text field does not receive it.
fn consume_key(ui: &Ui, key: egui::Key) -> bool {
    ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
}

impl CommandPalette {
    pub fn show(
        &mut self,
        context: &Context,
        editor: &mut Editor,
        project_maps: &mut ProjectMaps,
        thumbnails: &mut Thumbnails,
    ) {
        show_floating_window(context, editor, WindowKind::Shortcuts, "Shortcuts", vec2(380.0, 560.0), |ui, editor| {
            show_shortcuts(ui, &editor.devices().controls)
        });
        if !editor.dialogs().is_empty() {
            return;
        }
        if editor.panels().is_open(WindowKind::CommandPalette) {
            let commands = MENUS.iter().flat_map(|menu| {
                menu.groups.iter().flatten().map(|action| (format!("{} › {}", menu.name, action.label), action))
            });
            let mut matches: Vec<_> = commands
                .filter(|(name, action)| action.is_enabled(editor) && matches_search(name, &self.search))
                .collect();
            let search = self.search.trim().to_lowercase();
            matches.sort_by_key(|(_, action)| {
                (
                    !action.label.to_lowercase().starts_with(&search),
                    !search.is_empty() && action.label.len() > search.len() + 3,
                )
            });
            let show_row = |ui: &mut Ui, index: usize, selected| {
                let (name, action) = &matches[index];
                ui.add(
                    Button::selectable(selected, name)
                        .shortcut_text(format_shortcut(ui.ctx(), action))
                        .min_size(vec2(ui.available_width(), ROW_HEIGHT)),
                )
            };
            let Some(selection) = self.show_picker(context, "Search commands", matches.len(), true, show_row) else {
                return;
            };
            editor.panels_mut().close_window(WindowKind::CommandPalette);
            if let Some(index) = selection {
                run_action(editor, matches[index].1.id);
            }
        } else if editor.panels().is_open(WindowKind::FileFinder) {
            let (root, maps) = project_maps.get_listing(editor);
            let is_complete = maps.is_some();
            let maps = maps.unwrap_or_default();
            let format_path = |path: &Path| {
                path.strip_prefix(&root)
                    .map_or_else(|_| files::display_path(path), |relative_path| relative_path.display().to_string())
            };
            let paths = maps.iter().chain(editor.settings().recent.iter().filter(|path| !maps.contains(path)));
            let matches: Vec<_> =
                paths.filter(|path| matches_search(&format_path(path), &self.search)).take(200).cloned().collect();
            let show_row = |ui: &mut Ui, index: usize, selected| {
                show_map_row(ui, editor, thumbnails, &matches[index], &format_path(&matches[index]), selected)
            };
            let Some(selection) =
                self.show_picker(context, "Search the project's maps", matches.len(), is_complete, show_row)
            else {
                return;
            };
            editor.panels_mut().close_window(WindowKind::FileFinder);
            if let Some(index) = selection {
                open_file(editor, &matches[index]);
            }
        }
    }

    /// Shows the search field and `row_count` rows. Returns `Some` when it closes, with the picked index if any.
    /// Enter takes effect once the rows are complete.
    fn show_picker(
        &mut self,
        context: &Context,
        hint: &str,
        row_count: usize,
        is_complete: bool,
        mut show_row: impl FnMut(&mut Ui, usize, bool) -> Response,
    ) -> Option<Option<usize>> {
        let mut modal = create_modal(context, Id::unique("command palette"));
        modal.area = modal.area.anchor(Align2::CENTER_TOP, vec2(0.0, 70.0));
        let modal = modal.show(context, |ui| {
            ui.set_width(460.0);
            let step =
                isize::from(consume_key(ui, egui::Key::ArrowDown)) - isize::from(consume_key(ui, egui::Key::ArrowUp));
            self.selected_index = self.selected_index.saturating_add_signed(step).min(row_count.saturating_sub(1));
            // The rows do not yet reflect text typed in the same frame as Enter.
            let is_submit_pending = consume_key(ui, egui::Key::Enter);
            let field = show_search_field(ui, &mut self.search, hint);
            field.request_focus();
            if field.changed() {
                self.selected_index = 0;
            }
            self.is_submit_pending |= is_submit_pending;
            let mut picked_index =
                (self.is_submit_pending && is_complete && !field.changed()).then_some(self.selected_index);
            if self.is_submit_pending {
                ui.ctx().request_repaint();
            }
            ui.spacing_mut().item_spacing.y = 1.0;
            ScrollArea::vertical().max_height(340.0).min_scrolled_height(340.0).show(ui, |ui| {
                for index in 0..row_count {
                    let response = show_row(ui, index, index == self.selected_index);
                    if index == self.selected_index && step != 0 {
                        response.scroll_to_me(None);
                    }
                    if response.clicked() {
                        picked_index = Some(index);
                    }
                }
            });
            picked_index
        });
        let selection = (modal.inner.is_some() || modal.should_close())
            .then_some(modal.inner.filter(|index| *index < row_count))?;
        *self = Self::default();
        context.memory_mut(egui::Memory::stop_text_input);
        Some(selection)
    }
}
