//! Creates the native window and handles its close requests.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Context, Ui, ViewportCommand};

use crate::editor::Editor;
use crate::editor::io::close::quit;
use crate::editor::io::session::start_session;
use crate::editor::settings::UserDirectories;
use crate::editor::update::update_editor;
use crate::editor::workflows::open_file::open_file;
use crate::import::find_importer;
use crate::project::Workspace;
use crate::ui::shell::layout_key::LayoutKey;
use crate::ui::{App, MIN_LAYOUT_SIZE};

/// Adds the icon and the renderer settings that every Playtile window has.
pub fn create_window_options(window: egui::ViewportBuilder) -> eframe::NativeOptions {
    let mut window = window.with_app_id("playtile");
    window.icon = eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/icon.png")).ok().map(Arc::new);
    eframe::NativeOptions {
        viewport: window,
        renderer: eframe::Renderer::Glow,
        dithering: false,
        // The default macOS menu handles Cmd+Q by quitting without a prompt for unsaved edits.
        #[cfg(target_os = "macos")]
        event_loop_builder: Some(Box::new(|builder| {
            winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
        })),
        ..Default::default()
    }
}

impl App {
    fn run(self) -> eframe::Result {
        let get_stored_length = |key: LayoutKey, default_length: f32| {
            key.get_value(self.editor.settings()).unwrap_or(default_length).clamp(480.0, 8192.0)
        };
        let mut window = egui::ViewportBuilder::default().with_title("Playtile").with_inner_size([
            get_stored_length(LayoutKey::WindowWidth, 1440.0),
            get_stored_length(LayoutKey::WindowHeight, 900.0),
        ]);
        window = window.with_min_inner_size(MIN_LAYOUT_SIZE).with_drag_and_drop(true);
        eframe::run_native(
            "playtile",
            create_window_options(window),
            Box::new(|creation| {
                self.attach(&creation.egui_ctx);
                Ok(Box::new(self))
            }),
        )
    }
}

impl eframe::App for App {
    /// Handles close requests. Unlike `ui`, this also runs while the window is minimized.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        update_editor(&mut self.editor);
        if self.editor.files().may_quit() || !context.input(|input| input.viewport().close_requested()) {
            return;
        }
        quit(&mut self.editor);
        if !self.editor.files().may_quit() {
            for command in [ViewportCommand::CancelClose, ViewportCommand::Minimized(false), ViewportCommand::Focus] {
                context.send_viewport_cmd(command);
            }
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

/// Opens the editor window, and loads `paths` in the background.
pub fn run_editor(workspace: Workspace, paths: &[PathBuf]) -> eframe::Result {
    let mut editor = Editor::new(workspace, UserDirectories::find());
    let (import_paths, paths): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| find_importer(path).is_some());
    start_session(&mut editor, &paths);
    for path in import_paths {
        open_file(&mut editor, &path);
    }
    let waker = editor.tasks().waker().clone();
    editor.devices_mut().open_hardware(move || waker.wake());
    App::new(editor).run()
}
