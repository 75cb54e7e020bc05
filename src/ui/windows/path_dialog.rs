//! The built-in file browser, and the native file dialog.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use egui::{Frame, ScrollArea, Ui};

use crate::editor::Editor;
use crate::editor::dialogs::path::{CursorRequest, PathDialog, PathPurpose, has_extension, resolve_typed_path};
use crate::editor::dialogs::{Dialog, accept_dialog};
use crate::editor::tasks::TaskKind;
use crate::project::{PROJECT_FILE, files};
use crate::ui::listing_cache::ListingCache;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::fields::edit_text_with_response;
use crate::ui::widgets::focus::{focus_and_select_from, focus_text_end};
use crate::ui::widgets::rows::{reserve_icon_space, show_list_row};
use crate::ui::widgets::text::matches_search;
use crate::ui::windows::dialog::DialogResponse;

/// An entry of a directory.
struct DirectoryEntry {
    path: PathBuf,
    is_directory: bool,
}

/// The state of one path dialog.
#[derive(Default)]
pub struct FileBrowser {
    listings: ListingCache<DirectoryEntry>,
    /// The text of the dialog that the next three fields were derived from.
    listed_text: String,
    /// The directory that is shown.
    directory: PathBuf,
    /// The part of the typed path after `directory`.
    file_name: String,
    /// The entries of `directory`. It is empty until they have been listed.
    entries: Rc<[DirectoryEntry]>,
    /// Dropped when the dialog closes, which invalidates the result of its native dialog.
    lifetime_token: Rc<()>,
    /// Whether a click replaced the path text, so that the cursor must move to its end.
    pub should_move_cursor: bool,
}

/// Lists `directory`, subdirectories first. It blocks.
fn list_entries(directory: &Path) -> Vec<DirectoryEntry> {
    let mut entries: Vec<_> =
        files::list(directory).into_iter().map(|path| DirectoryEntry { is_directory: path.is_dir(), path }).collect();
    entries.sort_by_key(|entry| !entry.is_directory);
    entries
}

/// Returns `text` up to and including its last separator.
fn get_directory_text(text: &str) -> &str {
    text.trim_end_matches(|character| !std::path::is_separator(character))
}

/// Returns the end of `text` if a path with a root of its own was typed or pasted over the file name of `previous_text`.
fn find_rooted_path<'a>(text: &'a str, previous_text: &str) -> Option<&'a str> {
    let directory_text = get_directory_text(previous_text);
    let typed_text = text.strip_prefix(directory_text).filter(|_| !directory_text.is_empty())?;
    let path = Path::new(typed_text.trim_start_matches('"'));
    (path.has_root() || path.starts_with("~") && typed_text.contains(std::path::is_separator)).then_some(typed_text)
}

impl FileBrowser {
    /// If the top dialog asks for a path, requests the listing for its text and takes in the latest one.
    pub fn update_listing(&mut self, editor: &mut Editor) {
        let Some(Dialog::Path(dialog)) = editor.dialogs().last() else { return };
        let path = resolve_typed_path(&dialog.text, &dialog.directory);
        self.listed_text.clone_from(&dialog.text);
        let parent = path.parent().filter(|_| !self.listed_text.ends_with(std::path::is_separator));
        let siblings =
            parent.map(|parent| (parent, self.listings.get_entries(editor, parent, list_entries).unwrap_or_default()));
        let is_typed_directory =
            |entry: &DirectoryEntry| entry.is_directory && entry.path.file_name() == path.file_name();
        if let Some((parent, siblings)) = siblings.filter(|(_, siblings)| !siblings.iter().any(is_typed_directory)) {
            self.directory = parent.into();
            self.file_name = files::name(&path).into();
            self.entries = siblings;
        } else {
            self.entries = self.listings.get_entries(editor, &path, list_entries).unwrap_or_default();
            self.directory = path;
            self.file_name.clear();
        }
    }

    /// Opens the native dialog, whose result accepts the top dialog. Without a result that stays open.
    pub fn open_native_dialog(&self, editor: &mut Editor) {
        let Some(Dialog::Path(dialog)) = editor.dialogs().last() else { return };
        let mut native_dialog = rfd::FileDialog::new().set_title(&dialog.title).set_directory(&self.directory);
        if !dialog.extensions.is_empty() {
            native_dialog = native_dialog.add_filter(dialog.extensions.join(", "), dialog.extensions);
        }
        if !self.file_name.is_empty() {
            native_dialog = native_dialog.set_file_name(&self.file_name);
        }
        let pick_path = match dialog.purpose {
            PathPurpose::Open => rfd::FileDialog::pick_file,
            PathPurpose::Save { .. } => rfd::FileDialog::save_file,
            PathPurpose::Any => rfd::FileDialog::pick_folder,
        };
        let lifetime_token = Rc::downgrade(&self.lifetime_token);
        editor.tasks_mut().spawn(
            TaskKind::ListFiles,
            move |_| pick_path(native_dialog),
            move |editor, path| {
                // The native dialog is not modal, so another dialog may have replaced this one.
                if lifetime_token.strong_count() > 0
                    && let Some(path) = path
                    && let Some(Dialog::Path(dialog)) = editor.top_dialog_mut()
                {
                    dialog.text = path.to_string_lossy().into();
                    accept_dialog(editor, None);
                }
            },
        );
    }

    /// Shows the path field and the entries from [`Self::update_listing`].
    pub fn show(&mut self, ui: &mut Ui, dialog: &mut PathDialog, is_new: bool) -> Option<DialogResponse> {
        let directory = &self.directory;
        let name = self.file_name.as_str();
        let is_saving = matches!(dialog.purpose, PathPurpose::Save { .. });
        let mut response = None;
        let mut next_directory = None;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            next_directory = show_icon_button(ui, "arrow-up", "Up one folder")
                .clicked()
                .then(|| files::parent_directory(directory).to_owned());
            if show_icon_button(ui, "house", "Home folder").clicked() {
                next_directory = std::env::home_dir();
            }
            let (edited, field) = reserve_icon_space(ui, 1, |ui| edit_text_with_response(ui, &dialog.text, false));
            if let Some(text) = edited {
                let rooted_path = find_rooted_path(&text, &dialog.text).filter(|_| is_saving);
                self.should_move_cursor |= rooted_path.is_some();
                dialog.text = rooted_path.unwrap_or(&text).into();
                dialog.error = None;
            }
            let cursor_request = dialog.cursor_request.take();
            let should_move_cursor = std::mem::take(&mut self.should_move_cursor);
            if is_new || cursor_request == Some(CursorRequest::SelectAll) {
                // For saving only the file name is selected. A name that replaces a whole path resolves in the listed
                // directory.
                let directory_text = if is_saving { get_directory_text(&dialog.text) } else { "" };
                focus_and_select_from(&field, directory_text.chars().count())
            } else if should_move_cursor || cursor_request == Some(CursorRequest::MoveToEnd) {
                focus_text_end(&field)
            }
            field.accessible_name("Path");
            if show_icon_button(ui, "app-window", "Use the system's dialog").clicked() {
                response = Some(DialogResponse::OpenNativeDialog);
            }
        });
        let has_accepted_extension = |path: &Path| {
            dialog.extensions.is_empty() || has_extension(path, dialog.extensions) && files::name(path) != PROJECT_FILE
        };
        let is_searching = dialog.purpose == PathPurpose::Open
            && !name.is_empty()
            && !self.entries.iter().any(|entry| files::name(&entry.path) == name);
        let is_visible = |entry: &&DirectoryEntry| {
            let entry_name = files::name(&entry.path);
            !entry_name.starts_with('.')
                && (entry.is_directory || has_accepted_extension(&entry.path))
                && (!is_searching || matches_search(&entry_name, name))
        };
        let visible_entries: Vec<_> = self.entries.iter().filter(is_visible).collect();
        let height = (ui.ctx().content_rect().height() - 240.0).clamp(120.0, 320.0);
        Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(4).inner_margin(4).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ScrollArea::vertical()
                .id_salt(directory)
                .auto_shrink(false)
                .max_height(height)
                .min_scrolled_height(height)
                .show_rows(ui, ROW_HEIGHT, visible_entries.len(), |ui, range| {
                    for DirectoryEntry { path, is_directory } in &visible_entries[range] {
                        let row = show_list_row(
                            ui,
                            files::name(path) == name,
                            format_icon_label(if *is_directory { "folder" } else { "file" }, &files::name(path)),
                        )
                        .accessible_name(files::name(path));
                        if row.clicked() && *is_directory {
                            next_directory = Some(path.clone());
                        } else if row.clicked() {
                            dialog.text = path.to_string_lossy().into();
                            if row.double_clicked() && files::name(path) == name {
                                response = Some(DialogResponse::Accept(None));
                            }
                        }
                    }
                });
        });
        if let Some(directory) = next_directory {
            dialog.text = directory.join(if is_saving { name } else { "" }).to_string_lossy().into();
            dialog.cursor_request = Some(if is_saving { CursorRequest::SelectAll } else { CursorRequest::MoveToEnd });
        }
        if dialog.text != self.listed_text {
            ui.ctx().request_repaint();
        }
        response
    }
}
