//! The editor window. It draws an [`Editor`] and forwards input to it. No other module depends on egui.

mod canvas;
mod game_window;
mod listing_cache;
mod panels;
mod render;
mod shell;
mod theme;

mod widgets;
mod windows;

use egui::{CentralPanel, Context, Id, Pos2, Rect, Ui, Vec2, ViewportCommand, vec2};

use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::panels::WindowKind;
use crate::editor::update::update_editor;
use crate::editor::workflows::open_file::open_file;
use crate::geometry::DVec2;
use crate::ui::canvas::Canvas;
use crate::ui::panels::objects::ObjectPanel;
use crate::ui::panels::palette::tiles::TilePalette;
use crate::ui::panels::problems::ProblemPanel;
use crate::ui::panels::project_files::ProjectMaps;
use crate::ui::panels::world::WorldPanel;
use crate::ui::render::textures::Textures;
use crate::ui::render::thumbnails::Thumbnails;
use crate::ui::shell::devices::{begin_device_frame, end_device_frame};
use crate::ui::shell::keyboard::{handle_keyboard, record_text_focus};
use crate::ui::shell::layout_key::LayoutKey;
use crate::ui::shell::notifications::show_notifications;
use crate::ui::shell::start_page::show_start_page;
use crate::ui::shell::type_ahead::TypeAheadBuffer;
use crate::ui::windows::command_palette::CommandPalette;
use crate::ui::windows::dialog::{DialogState, show_dialog};
use crate::ui::windows::game_settings::show_game_settings;
use crate::ui::windows::kind_editor::KindEditor;
use crate::ui::windows::player_settings::show_player_settings;
use crate::ui::windows::rule_editor::RuleEditor;
use crate::ui::windows::sounds::SoundEditor;
use crate::ui::windows::template_editor::show_template_editor;
use crate::ui::windows::terrain_setup::TerrainSetup;
use crate::ui::windows::tileset_editor::TilesetEditor;
use crate::ui::windows::type_editor::TypeEditor;

pub use game_window::{GameWindow, run_game};
pub use render::thumbnails::draw_thumbnail;
pub use shell::launch::run_editor;

/// The smallest window size, in points, that fits all panels.
const MIN_LAYOUT_SIZE: Vec2 = vec2(940.0, 540.0);
/// The monitor height reserved for window decorations, in points.
const TITLE_BAR_HEIGHT: f32 = 60.0;

/// An [`Editor`] with the state that only the window needs: textures and panel state.
pub struct App {
    /// The editor that the window shows.
    pub editor: Editor,

    textures: Textures,
    thumbnails: Thumbnails,
    canvas: Canvas,
    command_palette: CommandPalette,
    dialog: DialogState,
    project_maps: ProjectMaps,
    problem_panel: ProblemPanel,
    world_panel: WorldPanel,
    object_panel: ObjectPanel,
    tile_palette: TilePalette,
    kind_editor: KindEditor,
    type_editor: TypeEditor,
    tileset_editor: TilesetEditor,
    rule_editor: RuleEditor,
    terrain_setup: TerrainSetup,
    sound_editor: SoundEditor,
    /// The `(is_light, scale)` last applied to the context. `None` before the first frame.
    applied_appearance: Option<(bool, f32)>,
    /// The title last sent to the window system.
    title: String,
    /// The widget that had keyboard focus in the previous frame.
    focused_widget: Option<Id>,
}

impl App {
    /// Creates the window state for `editor`.
    pub fn new(editor: Editor) -> Self {
        Self {
            editor,
            textures: Textures::default(),
            thumbnails: Thumbnails::default(),
            canvas: Canvas::default(),
            command_palette: CommandPalette::default(),
            dialog: DialogState::default(),
            project_maps: ProjectMaps::default(),
            problem_panel: ProblemPanel::default(),
            world_panel: WorldPanel::default(),
            object_panel: ObjectPanel::default(),
            tile_palette: TilePalette::default(),
            kind_editor: KindEditor::default(),
            type_editor: TypeEditor::default(),
            tileset_editor: TilesetEditor::default(),
            rule_editor: RuleEditor::default(),
            terrain_setup: TerrainSetup::default(),
            sound_editor: SoundEditor::default(),
            applied_appearance: None,
            title: String::new(),
            focused_widget: None,
        }
    }

    /// Installs the theme, the input plugin and the repaint waker in `context`. Call once, before the first frame.
    pub fn attach(&self, context: &Context) {
        let waker = context.clone();
        self.editor.tasks().waker().connect(move || waker.request_repaint());
        theme::install(context);
        context.add_plugin(TypeAheadBuffer::default());
    }

    /// Converts a point in map coordinates to window coordinates. Returns `None` if no map is open.
    pub fn to_window_position(&self, point: DVec2) -> Option<Pos2> {
        Some(self.canvas.surface(self.editor.active_tab()?.view.viewport).to_window_position(point))
    }

    /// Returns the canvas rectangle in window coordinates.
    pub fn canvas_rect(&self) -> Rect {
        self.canvas.rect
    }

    /// Returns whether the last frame was drawn at full resolution, without placeholder raster tiles.
    pub fn is_sharp(&self) -> bool {
        self.canvas.is_sharp
    }

    /// Runs one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        self.apply_appearance(&context);
        update_editor(&mut self.editor);
        begin_device_frame(&context, &mut self.editor);
        handle_keyboard(&context, &mut self.editor);
        let dropped_paths: Vec<_> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        for path in dropped_paths {
            open_file(&mut self.editor, &path);
        }
        self.show_panels(ui);
        CentralPanel::no_frame().show(ui, |ui| {
            if self.editor.active_tab().is_none() || self.editor.panels().is_open(WindowKind::StartPage) {
                show_start_page(ui, &mut self.editor, &mut self.thumbnails)
            } else {
                self.canvas.show(ui, &mut self.editor, &mut self.textures)
            }
        });
        self.kind_editor.show(&context, &mut self.editor, &mut self.textures);
        self.tileset_editor.show(&context, &mut self.editor, &mut self.textures);
        self.rule_editor.show(&context, &mut self.editor, &mut self.textures);
        self.terrain_setup.show(&context, &mut self.editor, &mut self.textures);
        self.type_editor.show_window(&context, &mut self.editor);
        show_template_editor(&context, &mut self.editor);
        show_game_settings(&context, &mut self.editor);
        self.sound_editor.show_window(&context, &mut self.editor);
        show_player_settings(&context, &mut self.editor);
        end_device_frame(&mut self.editor);
        self.command_palette.show(&context, &mut self.editor, &mut self.project_maps, &mut self.thumbnails);
        show_dialog(&context, &mut self.editor, &mut self.dialog, &mut self.textures, &mut self.thumbnails);
        show_notifications(&context, &mut self.editor, self.canvas.rect);
        self.end_frame(&context);
    }

    fn apply_appearance(&mut self, context: &Context) {
        // Limits the UI scale to what fits the window, in steps of 0.25 so that it is stable during a resize.
        let max_scale = (context.content_rect().size() * context.zoom_factor() / MIN_LAYOUT_SIZE).min_elem();
        let is_light = self.editor.settings().light;
        let scale = self.editor.settings().scale.min((max_scale * 4.0).floor().max(4.0) / 4.0).max(0.5);
        let fills_monitor = context.input(|input| {
            input
                .viewport()
                .monitor_size
                .is_some_and(|monitor| input.content_rect().height() > monitor.y - TITLE_BAR_HEIGHT)
        });
        if self.applied_appearance.is_none() && fills_monitor {
            context.send_viewport_cmd(ViewportCommand::Maximized(true));
        }
        if self.applied_appearance.replace((is_light, scale)) != Some((is_light, scale)) {
            context.set_theme(if is_light { egui::Theme::Light } else { egui::Theme::Dark });
            context.set_zoom_factor(scale);
        }
    }

    fn end_frame(&mut self, context: &Context) {
        let editor = &mut self.editor;
        // Commits only between interactions, so that one drag or one run of typing is one undo step.
        let focused = context.memory(|memory| memory.focused());
        let is_typing = std::mem::replace(&mut self.focused_widget, focused) == focused && context.text_edit_focused();
        if editor.tools().gesture().is_none() && !is_typing && !context.input(|input| input.pointer.any_down()) {
            commit_transaction(editor);
        }
        let version = editor.active_tab().map(|tab| tab.version());
        update_editor(editor);
        if editor.active_tab().map(|tab| tab.version()) != version
            || version.is_some_and(|version| version != self.canvas.version)
                && !editor.panels().is_open(WindowKind::StartPage)
        {
            context.request_repaint();
        }
        if let Some(text) = editor.panels_mut().clipboard_text.take() {
            context.copy_text(text);
        }
        self.textures.evict_unused();
        record_text_focus(context);

        let title = editor.active_tab().map_or("Playtile".into(), |tab| {
            format!("{}{} – Playtile", tab.document().title(), if tab.is_modified() { "*" } else { "" })
        });
        if std::mem::replace(&mut self.title, title.clone()) != title {
            context.send_viewport_cmd(ViewportCommand::Title(title));
        }
        let size = context.content_rect().size() * context.zoom_factor();
        LayoutKey::WindowWidth.set_value(editor.settings_mut(), size.x);
        LayoutKey::WindowHeight.set_value(editor.settings_mut(), size.y);
        if editor.files().may_quit() {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
