//! Play mode: a game on the active tab that follows its edits, and that changes tabs with the map.

pub mod audio;
pub mod first_play;
mod maps;
pub mod playtests;
mod preload;

use std::path::Path;

use super::Editor;
use super::control::gestures::{choose_tool, end_gesture};
use super::control::navigation::{show_tab, stop_game};
use super::control::play_session::{PlayOrigin, PlaySession, leave_game};
use super::ids::ToolId;
use super::io::open::open_map;
use super::panel_id::PanelId;
use super::tasks::TaskKind;
use super::tools::{Pointer, Scope};
use crate::engine::{CELL, Input, Start, StoppedBy, Tags, cell_at};
use crate::geometry::DVec2;
use crate::playtest::Timeline;
use crate::project::{Stage, TileFlags};

/// The number of objects that are searched for a solid one when a game starts.
const MAX_SEARCHED_OBJECTS: usize = 1000;
/// The distances, in cells, within which a free start position is searched for, in turn.
const START_REACHES: [i32; 2] = [32, 128];

/// Returns whether any layer, tile or object of a map blocks the player.
fn has_solids(Stage { map, project, .. }: &Stage) -> bool {
    let rules = &project.rules.tiles;
    let layer_flags = TileFlags::of_layers(rules, &map.placed_layers()).into_iter();
    let tile_flags = map.described_tiles().map(|tile| TileFlags::of_tile(rules, Some(tile)));
    let object_flags = map.objects().take(MAX_SEARCHED_OBJECTS).map(|object| TileFlags::of_object(rules, map, object));
    layer_flags.chain(tile_flags).chain(object_flags).any(|flags| flags.settled().blocks())
}

/// Ends any game, and returns the level of the active tab or else shows why it has none.
fn prepare_stage(editor: &mut Editor) -> Option<Stage> {
    end_gesture(editor);
    stop_game(editor);
    let result = editor.active_tab_mut()?.compile_stage();
    editor.notifications.report(result.map_err(|error| format!("This map cannot be played: {}.", error.cause)))
}

/// Plays from the level's start, or from the pointer if `from_pointer` is set or the level has no player.
pub fn start_game(editor: &mut Editor, from_pointer: bool) {
    let Some(tab) = editor.active_tab() else { return };
    let position = editor.tools.pointer.map_or(tab.view.viewport.center, |pointer| pointer.position);
    if first_play::needs_question(editor) {
        first_play::ask_perspective(editor, move |editor| start_game_at(editor, position, from_pointer));
    } else {
        start_game_at(editor, position, from_pointer);
    }
}

/// As [`start_game`], with the pointer at `position`.
fn start_game_at(editor: &mut Editor, position: DVec2, from_pointer: bool) {
    let Some(stage) = prepare_stage(editor) else { return };
    if stage.level.world.gravity != 0.0 && !has_solids(&stage) {
        let text = "Nothing in this map is solid yet. Tick “All solid” in a layer's inspector, or pick tiles and choose Tileset › Solid Tiles.";
        editor.notifications.show_info(text);
    }
    let timeline = (!from_pointer)
        .then(|| Timeline::new(stage.clone(), Start::default()))
        .filter(|timeline| timeline.state().player().is_some());
    begin_session(editor, timeline.unwrap_or_else(|| create_timeline_at(stage, position)));
}

/// Starts a game at `position` on the plane, or at the nearest free cell if that is deep inside walls or off the map.
fn create_timeline_at(stage: Stage, position: DVec2) -> Timeline {
    let create_timeline = |feet| Timeline::new(stage.clone(), Start { at: Some(feet), ..Start::default() });
    let mut center = position / stage.pixel;
    if stage.level.world.gravity == 0.0 {
        center = stage.level.bounds.keep_inside(center, DVec2::splat(CELL));
    }
    let timeline = create_timeline((center + DVec2::Y * CELL / 2.0).round());
    let state = timeline.state();
    let Some(player) = state.player().filter(|player| player.stopped_by != StoppedBy::Nothing) else { return timeline };
    let free_position =
        START_REACHES.into_iter().find_map(|reach| state.find_free_position(&stage.level, player, reach));
    free_position.filter(|feet| *feet != player.feet()).map_or(timeline, create_timeline)
}

/// Plays recorded inputs from the active map, and pauses at `pause_tick` if that is given.
pub fn watch_inputs(editor: &mut Editor, start: Start, inputs: Vec<Input>, pause_tick: Option<u32>) {
    let Some(stage) = prepare_stage(editor) else { return };
    begin_session(editor, Timeline::with_inputs(stage, start, inputs));
    let Some(session) = &mut editor.play else { return };
    session.is_watching = true;
    session.is_paused = pause_tick.is_some();
    session.pending_seek = pause_tick;
    session.run_frame(0.0, Input::default());
}

/// As [`watch_inputs`], for a run that starts on the map at `map_path`, which is opened if necessary.
pub fn watch_run(editor: &mut Editor, map_path: &Path, start: Start, inputs: Vec<Input>, pause_tick: Option<u32>) {
    stop_game(editor);
    open_map(editor, map_path, move |editor, result| {
        let Some(map_id) = editor.notifications.report(result) else { return };
        stop_game(editor);
        show_tab(editor, map_id);
        watch_inputs(editor, start, inputs, pause_tick);
    });
}

/// Returns to where the current map was entered, and discards what was played since.
pub fn restart_game(editor: &mut Editor) {
    maps::show_current_map(editor);
    let Some(PlaySession { stage, mut timeline, origin, maps, map_version, .. }) = leave_game(editor) else { return };
    let entry_tick = timeline.playthrough().entry_tick();
    if entry_tick == 0 {
        timeline.seek(0);
        timeline.change_stage(stage.clone());
    } else {
        // The tick of the entry itself belongs to the previous map, so the first one on this map is played again.
        timeline.seek(entry_tick);
        timeline.play(timeline.inputs()[timeline.tick() as usize]);
    }
    timeline.discard_future();
    let Some(mut session) = create_session(editor, timeline) else { return };
    session.stage = stage;
    session.map_version = map_version;
    session.origin = origin;
    session.maps = maps;
    session.marked_tick = entry_tick;
    editor.play = Some(session);
    choose_play_tool(editor);
}

fn create_session(editor: &Editor, timeline: Timeline) -> Option<PlaySession> {
    let tab = editor.active_tab()?;
    let origin = PlayOrigin { map_id: tab.id(), tool: editor.tools.tool_type().id };
    Some(PlaySession::new((tab.id(), editor.store.get_map_version(tab.id())), timeline, tab.view.viewport, origin))
}

fn begin_session(editor: &mut Editor, timeline: Timeline) {
    let Some(mut session) = create_session(editor, timeline) else { return };
    session.maps.awaits_neighbors = preload::may_have_neighbors(editor, &session.stage.path);
    editor.play = Some(session);
    choose_play_tool(editor);
    editor.tasks.cancel(&TaskKind::PreloadMaps);
    preload::preload_maps(editor);
}

/// Chooses the play pointer if the player walks by clicking.
fn choose_play_tool(editor: &mut Editor) {
    let player = editor.play.as_ref().and_then(|session| session.timeline.state().player());
    if player.is_some_and(|player| player.tags.has(Tags::CLICK_WALKER)) {
        choose_tool(editor, ToolId::PlayPointer);
    }
}

/// Runs one frame of the game, in which `seconds` of real time passed with `input` held.
pub fn advance_game(editor: &mut Editor, seconds: f64, input: Input) {
    maps::show_current_map(editor);
    maps::apply_edits(editor);
    maps::report_load_error(editor);
    if let Some(session) = &mut editor.play {
        session.run_frame(seconds, input);
    }
    maps::show_current_map(editor);
    preload::preload_maps(editor);
}

/// Sets the viewport of the game's tab to its camera, unless the designer has panned away.
pub fn follow_camera(editor: &mut Editor) {
    if let Some(session) = editor.play.as_ref().filter(|session| session.follows_camera)
        && let Some(view) = editor.tabs.get_view_mut(session.map_id)
    {
        session.apply_camera(&mut view.viewport);
    }
}

/// Offers a pointer press to the game. Returns whether the game consumed it.
pub(super) fn click_game(editor: &mut Editor, pointer: Pointer) -> bool {
    let Some(session) = &mut editor.play else { return false };
    let point = pointer.position / session.stage.pixel;
    let tool_type = editor.tools.tool_type();
    let is_play_tool = tool_type.scope == Scope::Play;
    if session.is_paused && (is_play_tool || tool_type.id == ToolId::Select) {
        let entity = session.timeline.state().entities().find(|entity| entity.bounds().grown(1.0).contains(point));
        session.inspected_entity = entity.map(|entity| entity.id);
        editor.settings.panel_layout.open_panel(PanelId::Inspector);
    } else if is_play_tool {
        session.player.click_cell(cell_at(point));
    }
    is_play_tool
}
