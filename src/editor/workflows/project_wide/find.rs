//! Searching the project for the Find panel, and going to a result.

use std::path::Path;
use std::sync::Arc;

use super::replacements::split_gid;
use crate::editor::Editor;
use crate::editor::commands::framing::{reveal_object, scroll_into_view};
use crate::editor::control::gestures::{choose_stamp, choose_tool};
use crate::editor::control::navigation::show_tab;
use crate::editor::document::{DocumentContent, DocumentId, DocumentKind};
use crate::editor::edit::cells::{find_blocks, to_block};
use crate::editor::edit::stamp::Stamp;
use crate::editor::edit::tilesets::get_tileset_path;
use crate::editor::ids::ToolId;
use crate::editor::io::open::{open_map, show_opened_map};
use crate::editor::io::project_scan::{EntrySource, ProjectContents, ProjectEntry, ProjectScan, ScanOptions};
use crate::editor::panel_id::PanelId;
use crate::editor::panels::WindowKind;
use crate::editor::tasks::TaskKind;
use crate::editor::threads::drop_in_background;
use crate::editor::view::find::{FileMatches, FindResults, ResultRow};
use crate::editor::view::selection::{Selection, SelectionMode};
use crate::editor::view::viewport::Viewport;
use crate::editor::workflows::open_file::open_file;
use crate::map::{Gid, Map};
use crate::parallel::map_in_parallel;
use crate::project::files;
use crate::project::find::{ElementKind, Match, Query, format_tile_query, is_gid_in_ranges};

/// The state of the Find panel.
#[derive(Default)]
pub struct FindState {
    pub query_text: String,
    /// Asks the panel to focus the query field.
    pub focuses_query: bool,
    pub results: Arc<FindResults>,
    /// The row that was last gone to.
    pub selected_row: Option<usize>,
    /// The query, tab, store version and file generation of the last search.
    searched_state: Option<(String, DocumentId, u64, u64)>,
    /// The files of the last search, so that the next one reads only those that have changed.
    contents: Option<Arc<ProjectContents>>,
}

impl FindState {
    /// Returns the selected result, or else the first.
    pub fn get_current_match(&self) -> Option<&Match> {
        self.results.get_match(self.selected_row.unwrap_or(1)).map(|(_, found)| found)
    }

    /// Makes the next update search again, from the root of the active tab's project.
    pub fn restart_search(&mut self) {
        self.searched_state = None;
        drop_in_background(self.contents.take());
    }
}

fn find_tileset_slot(map: &Map, path: &Path) -> Option<usize> {
    map.tilesets.iter().position(|slot| get_tileset_path(&map.directory, slot).as_deref() == Some(path))
}

fn search_entry(
    entry: &ProjectEntry,
    query: &Query,
    scan: &ProjectScan,
    contents: &ProjectContents,
) -> Option<FileMatches> {
    let path = &entry.context.path;
    let types = if entry.context.shares_types {
        scan.origin.project.types.clone()
    } else {
        scan.workspace.assets.custom_types(files::parent_directory(path)).unwrap_or_default()
    };
    let matches = match &entry.content {
        DocumentContent::Map(map) => query.find_in_map(map, &types),
        DocumentContent::Tileset(tileset) => query.find_in_tileset(tileset, &types),
        DocumentContent::Template(template) => query.find_in_template(template, &types),
        _ => return None,
    };
    let kind = entry.content.kind();
    let mut users = contents.iter_maps().filter(|(_, map)| find_tileset_slot(map, path).is_some());
    (!matches.is_empty()).then(|| FileMatches {
        kind,
        path: path.clone(),
        document_id: if let EntrySource::Store(document) = &entry.source { Some(document.id) } else { None },
        user_path: (kind == DocumentKind::Tileset).then(|| users.next()).flatten().map(|(file, _)| file.path.clone()),
        matches,
    })
}

fn search_project(scan: &ProjectScan, query: Query) -> (FindResults, ProjectContents) {
    let contents = scan.read_contents();
    let files: Vec<_> = map_in_parallel(&contents.entries, |entry| search_entry(entry, &query, scan, &contents));
    let files = Vec::from_iter(files.into_iter().flatten());
    let mut rows = Vec::new();
    for (file_index, file) in files.iter().enumerate() {
        let match_indices = std::iter::once(None).chain((0..file.matches.len()).map(Some));
        rows.extend(match_indices.map(|match_index| ResultRow { file_index, match_index }));
    }
    (FindResults { query, root: contents.root.clone(), files, rows, errors: contents.errors.clone() }, contents)
}

/// Searches again if the query or any file has changed: one search at a time, and never during an edit. The panel calls
/// it in each frame in which it is visible.
pub fn update_find(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let state = Some((editor.find.query_text.clone(), map_id, editor.store.version(), editor.files.generation()));
    if editor.find.searched_state == state
        || editor.store.has_pending_transaction()
        || editor.tasks.is_running(&TaskKind::Find)
    {
        return;
    }
    // The root stays while results lead to other maps, which by themselves may suggest a narrower one.
    let previous_contents = editor.find.contents.clone().filter(|it| tab.document().path().starts_with(&it.root));
    let root = previous_contents.as_ref().map(|contents| contents.root.clone());
    editor.find.searched_state = state;
    let query = Query::parse(&editor.find.query_text);
    if query.is_empty() {
        drop_in_background((std::mem::take(&mut editor.find.results), editor.find.contents.take()));
        editor.find.selected_row = None;
        return;
    }
    let options = ScanOptions { root, previous_contents, ..ScanOptions::default() };
    let Some(scan) = ProjectScan::new(editor, map_id, options) else { return };
    editor.tasks.spawn(
        TaskKind::Find,
        move |_| search_project(&scan, query),
        |editor, (results, contents)| {
            let find = &mut editor.find;
            find.selected_row.take_if(|_| results.query != find.results.query || results.rows != find.results.rows);
            let old_results = std::mem::replace(&mut find.results, Arc::new(results));
            drop_in_background((old_results, find.contents.replace(Arc::new(contents))));
        },
    );
}

/// Makes the query find the first tile of the active tab's stamp.
pub fn find_stamp_tile(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    if let Some((slot_index, id)) =
        tab.view.tool_options.stamp.get_first_gid().and_then(|gid| split_gid(tab.map(), gid))
    {
        editor.find.query_text = format_tile_query(tab.map(), slot_index, id);
    }
}

/// Selects `found` in the active tab, and scrolls to it. `tileset_path` is set if it is in an external tileset.
fn reveal_match(editor: &mut Editor, found: &Match, query: &Query, tileset_path: Option<&Path>) {
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let map = Arc::clone(tab.as_ref().store.get_map(tab.view.id()));
    let location = found.location;
    tab.view.selection = Selection::default();
    if let Some(slot_index) = tileset_path.map_or(location.slot_index, |path| find_tileset_slot(&map, path)) {
        let Some(slot) = map.tilesets.get(slot_index) else { return };
        tab.view.tool_options.tileset_index = slot_index;
        if let Some(id) = location.tile_id {
            choose_stamp(editor, Stamp::from_gid(Gid(slot.first_gid.saturating_add(id))));
        }
        editor.panels.open_window(WindowKind::TilesetEditor);
        return;
    }
    let Some(layer) = location.layer_index.and_then(|index| map.all_layers().nth(index)) else {
        editor.settings.panel_layout.open_panel(PanelId::Map);
        return;
    };
    tab.view.layer = Some(*layer.key);
    if let Some(object) = location.object_index.and_then(|index| layer.objects().get(index)) {
        reveal_object(&mut tab, *object.key);
        choose_tool(editor, ToolId::Select);
    } else if let Some((grid, position)) =
        layer.grid().zip(found.position).filter(|_| found.label.kind == ElementKind::Cells)
    {
        let ranges = query.list_gid_ranges(&map);
        let blocks = find_blocks(grid, |gid| is_gid_in_ranges(gid, &ranges));
        let blocks = Vec::from_iter(blocks.into_iter().map(|block| block.translated(layer.first_cell())));
        tab.view.selection.select_cells(&blocks, SelectionMode::Replace);
        let area = map.projection().bounds(to_block(position.as_ivec2())).translated(tab.as_ref().layer_offset());
        scroll_into_view(&mut tab, area);
        return;
    }
    editor.settings.panel_layout.open_panel(PanelId::Inspector);
}

/// Opens the file of the result in row `row_index`, and selects the result in it.
pub fn go_to_result(editor: &mut Editor, row_index: usize) {
    let results = editor.find.results.clone();
    let Some((file, _)) = results.get_match(row_index) else { return };
    editor.find.selected_row = Some(row_index);
    let tileset_path = (file.kind == DocumentKind::Tileset).then(|| file.path.clone());
    let active_user = editor.active_tab().filter(|tab| find_tileset_slot(tab.map(), &file.path).is_some());
    let open_id = active_user.map(|tab| tab.id()).or(file.document_id.filter(|id| editor.store.is_open(*id)));
    let map_path = if file.kind == DocumentKind::Map { Some(file.path.clone()) } else { file.user_path.clone() };
    let (file_kind, file_path) = (file.kind, file.path.clone());
    let previous_viewport = editor.active_tab().map(|tab| tab.view.viewport).unwrap_or_default();
    let reveal = move |editor: &mut Editor| {
        // The canvas has not laid out a tab that was just opened or shown, and would scroll it elsewhere.
        if let Some(tab) = editor.active_tab_mut() {
            let center = tab.as_ref().bounds().center();
            let viewport = &mut tab.view.viewport;
            *viewport = if viewport.zoom > 0.0 {
                Viewport { center: viewport.center, zoom: viewport.zoom, ..previous_viewport }
            } else {
                Viewport { center, ..previous_viewport }
            };
        }
        if let Some((_, found)) = results.get_match(row_index) {
            reveal_match(editor, found, &results.query, tileset_path.as_deref());
        }
    };
    match (open_id, map_path) {
        (Some(map_id), _) => {
            show_tab(editor, map_id);
            reveal(editor);
        }
        (None, Some(path)) => open_map(editor, &path, move |editor, result| {
            let map_id = result.as_ref().ok().copied();
            show_opened_map(editor, result);
            if map_id.is_some() && editor.tabs.active_id() == map_id {
                reveal(editor);
            }
        }),
        (None, None) if file_kind == DocumentKind::Tileset => {
            editor
                .notifications
                .show_info(format!("No map uses {}. Add it to one to edit it.", files::name(&file_path)));
        }
        (None, None) => open_file(editor, &file_path),
    }
}

/// Goes to the result after the selected one, or with `is_backward` to the one before it. The list wraps around.
pub fn go_to_next_result(editor: &mut Editor, is_backward: bool) {
    let rows = &editor.find.results.rows;
    let start_index = editor.find.selected_row.unwrap_or(0);
    let get_index = |offset| (start_index + if is_backward { rows.len() - offset } else { offset }) % rows.len();
    if let Some(row_index) = (1..=rows.len()).map(get_index).find(|index| rows[*index].match_index.is_some()) {
        go_to_result(editor, row_index);
    }
}
