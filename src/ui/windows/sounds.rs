//! The window that assigns files to the project's events and music tracks.

use std::path::Path;
use std::time::Duration;

use egui::{Button, Context, DragValue, RichText, ScrollArea, Ui, vec2};
use indexmap::IndexMap;

use crate::Name;
use crate::editor::Editor;
use crate::editor::commands::sounds::{SoundSection, remove_sound, set_sound_file, set_sound_volume};
use crate::editor::document::DocumentId;
use crate::editor::ids::ActionId;
use crate::editor::panels::WindowKind;
use crate::editor::workflows::sounds::{ask_sound_file, preview_sound};
use crate::player::BUILT_IN_EVENTS;
use crate::playtest::Location;
use crate::project::index::TraitReader;
use crate::project::sound_usage::SoundUsage;
use crate::project::{DEFAULT_TRACK, LoadedMap, Project, SoundSource, files};
use crate::ui::theme::{ERROR_COLOR, ROW_HEIGHT};
use crate::ui::widgets::actions::show_action_icon;
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::fields::{show_dropdown, show_name_input};
use crate::ui::widgets::rows::{show_heading, show_labelled_row, show_section};
use crate::ui::windows::player_settings::show_device_error;
use crate::ui::windows::show_floating_window;

const VOLUME_WIDTH: f32 = 48.0;
/// The interval at which the window checks whether a preview has ended.
const PREVIEW_POLL_INTERVAL: Duration = Duration::from_millis(100);
const ANY_KIND_LABEL: &str = "any kind";

#[derive(Default)]
pub struct SoundEditor {
    usage: SoundUsage,
    /// The tab, and its version, that `usage` was collected from.
    usage_version: Option<(DocumentId, u64)>,
    /// The kind of the sound that is being added, or empty for any.
    new_sound_kind: Name,
}

impl SoundEditor {
    pub fn show_window(&mut self, context: &Context, editor: &mut Editor) {
        show_floating_window(
            context,
            editor,
            WindowKind::Sounds,
            "Sounds and Music",
            vec2(440.0, 600.0),
            |ui, editor| {
                let Some(project) = editor.active_tab().map(|tab| tab.project().clone()) else { return };
                if !ui.input(|input| input.pointer.any_down()) {
                    self.update_usage(editor);
                }
                show_device_error(ui, editor.devices());
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    ui.push_id("music", |ui| self.show_music(ui, editor, &project));
                    ui.push_id("sounds", |ui| self.show_sounds(ui, editor, &project));
                });
                if editor.devices().audio.get_previewed_path().is_some() {
                    context.request_repaint_after(PREVIEW_POLL_INTERVAL);
                }
            },
        );
    }

    fn update_usage(&mut self, editor: &Editor) {
        let Some(tab) = editor.active_tab() else { return };
        let version = Some((tab.id(), tab.version()));
        if std::mem::replace(&mut self.usage_version, version) != version {
            let loaded = LoadedMap {
                path: tab.document().path().into(),
                map: tab.map().clone(),
                project: tab.project().clone(),
            };
            self.usage = SoundUsage::collect_names(TraitReader { loaded: &loaded, registry: &loaded.project.registry });
        }
    }

    fn show_music(&self, ui: &mut Ui, editor: &mut Editor, project: &Project) {
        show_heading(ui, "Music", |ui| show_action_icon(ui, editor, ActionId::PlayerSettings));
        let mut rows = IndexMap::from([(DEFAULT_TRACK, "Plays while no music zone or rule names a track")]);
        for name in project.rules.music.keys().chain(&self.usage.tracks) {
            rows.entry(name.as_str()).or_insert("Plays once a music zone or rule names it");
        }
        for (name, help) in rows {
            show_sound_row(ui, editor, project, SoundSection::Music, name, help);
        }
        if let Some(name) = show_name_input(ui, "New track", |_| {}) {
            ask_sound_file(editor, SoundSection::Music, name);
        }
    }

    fn show_sounds(&mut self, ui: &mut Ui, editor: &mut Editor, project: &Project) {
        show_section(ui, "Sounds", |_| {});
        let kind_picker = |ui: &mut Ui| {
            let kinds = project.rules.all_kinds().map(|matched| (matched.name.as_str(), matched.name.as_str()));
            let label = if self.new_sound_kind.is_empty() { ANY_KIND_LABEL } else { self.new_sound_kind.as_str() };
            let options = [("", ANY_KIND_LABEL)].into_iter().chain(kinds);
            if let Some(kind) = show_dropdown(ui, label, options, |kind| *kind == self.new_sound_kind) {
                self.new_sound_kind = kind.into();
            }
        };
        if let Some(event) = show_name_input(ui, "New event", kind_picker) {
            let kind = std::mem::take(&mut self.new_sound_kind);
            let name = if kind.is_empty() { event } else { format!("{kind}.{event}").into() };
            ask_sound_file(editor, SoundSection::Sounds, name);
        }
        for (name, help) in list_event_rows(project, &self.usage) {
            show_sound_row(ui, editor, project, SoundSection::Sounds, name, help);
        }
    }
}

/// Returns the name and the description of each row: the project's own events, and then the built-in ones. The entries
/// for single kinds follow their event.
fn list_event_rows<'a>(project: &'a Project, usage: &'a SoundUsage) -> Vec<(&'a str, &'a str)> {
    let get_event = |key: &'a Name| match key.rsplit_once('.') {
        Some((kind, event)) if project.rules.kind_named(kind).is_some() => event,
        _ => key.as_str(),
    };
    let mut events = IndexMap::new();
    for event in usage.events.iter().map(Name::as_str).chain(project.rules.sounds.keys().map(get_event)) {
        events.insert(event, "Emitted by a rule or script");
    }
    for &(event, help) in BUILT_IN_EVENTS {
        events.shift_remove(event);
        events.insert(event, help);
    }
    let mut rows = Vec::new();
    for (event, help) in events {
        rows.push((event, help));
        let kind_keys = project.rules.sounds.keys().filter(|key| **key != event && get_event(key) == event);
        rows.extend(kind_keys.map(|key| (key.as_str(), help)));
    }
    rows
}

/// Returns what the last check found wrong with the file at `path`.
fn find_file_problem(editor: &Editor, path: &Path) -> Option<String> {
    let mut problems = editor.active_tab()?.view.analysis.problems.iter();
    let problem = problems.find(|problem| matches!(&problem.location, Location::File(file) if file == path))?;
    Some(problem.message.clone())
}

fn show_file_button(ui: &mut Ui, editor: &Editor, source: Option<&SoundSource>, name: &str) -> egui::Response {
    let (text, help) = match source {
        None => (RichText::new("Choose…").weak(), "A WAV or Ogg Vorbis file".into()),
        Some(source) if !source.has_file() => (RichText::new("silent"), "A WAV or Ogg Vorbis file".into()),
        Some(SoundSource { file, .. }) => match find_file_problem(editor, file) {
            Some(message) => (RichText::new(files::name(file)).color(ERROR_COLOR), message),
            None => (RichText::new(files::name(file)), files::display_path(file)),
        },
    };
    let trailing_width = VOLUME_WIDTH + 2.0 * ROW_HEIGHT + 3.0 * ui.spacing().item_spacing.x;
    let size = vec2((ui.available_width() - trailing_width).max(40.0), ROW_HEIGHT);
    let response = ui.add_sized(size, Button::new((text, egui::Atom::grow())).truncate());
    response.accessible_name(format!("File of {name}")).on_hover_text(help)
}

fn show_sound_row(ui: &mut Ui, editor: &mut Editor, project: &Project, section: SoundSection, name: &str, help: &str) {
    let source = section.get_sources(&project.rules).get(name);
    show_labelled_row(ui, name, &format!("{name}: {help}"), |ui| {
        let file_button = show_file_button(ui, editor, source, name);
        if file_button.clicked() {
            ask_sound_file(editor, section, name.into());
        }
        file_button.context_menu(|ui| {
            if ui.button("Silent").clicked()
                && let Some(mut tab) = editor.active_tab_mut()
            {
                set_sound_file(&mut tab, section, name, Path::new(""));
            }
        });
        let Some(source) = source else { return };
        let mut percent = (source.volume * 100.0).round();
        let volume_field = DragValue::new(&mut percent).range(0.0..=SoundSource::MAX_VOLUME * 100.0).suffix("%");
        if ui.add_sized([VOLUME_WIDTH, ROW_HEIGHT], volume_field.max_decimals(0)).on_hover_text("Volume").changed()
            && let Some(mut tab) = editor.active_tab_mut()
        {
            set_sound_volume(&mut tab, section, name, percent / 100.0);
        }
        ui.add_enabled_ui(source.has_file(), |ui| {
            if editor.devices().audio.get_previewed_path() == Some(source.file.as_path()) {
                if show_icon_button(ui, "square", &format!("Stop {name}")).clicked() {
                    editor.devices_mut().audio.stop_preview();
                }
            } else if show_icon_button(ui, "play", &format!("Preview {name}")).clicked() {
                preview_sound(editor, section, source);
            }
        });
        if show_icon_button(ui, "x", &format!("Remove the file of {name}")).clicked()
            && let Some(mut tab) = editor.active_tab_mut()
        {
            remove_sound(&mut tab, section, name);
        }
    });
}
