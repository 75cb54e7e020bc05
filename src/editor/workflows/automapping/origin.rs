//! Finding the rule that made the tile under the pointer, and opening it.

use std::path::{Path, PathBuf};

use crate::automap::{find_origin, get_seed};
use crate::editor::Editor;
use crate::editor::commands::framing::scroll_into_view;
use crate::editor::control::play_session::is_game_running;
use crate::editor::document::DocumentId;
use crate::editor::ids::ToolId;
use crate::editor::io::open::{open_map, show_opened_map};
use crate::editor::tab::TabRef;
use crate::editor::tools::{Pointer, Scope};
use crate::editor::view::selection::SelectionMode;
use crate::editor::workflows::auto_layers::open_rule;
use crate::geometry::{DVec2, IRect, IVec2};
use crate::map::{Name, PlacedLayer};
use crate::project::files;

/// A map, its version, and the cell of each layer that is asked about.
type OriginKey = (DocumentId, u64, Vec<(Name, IVec2)>);

/// The rule that made a tile.
#[derive(Clone, Debug, PartialEq)]
pub struct TileOrigin {
    pub rule_map_path: PathBuf,
    /// The position among the rules of its rule map, from 1.
    pub rule_number: usize,
    /// Its cells in the rule map.
    pub rule_bounds: IRect,
    /// The layer that has the tile.
    pub layer_name: Name,
}

impl TileOrigin {
    /// Returns a text such as `Ground: rule 3 of grass.tmx`.
    pub fn format_label(&self) -> String {
        format!("{}: rule {} of {}", self.layer_name, self.rule_number, files::name(&self.rule_map_path))
    }
}

/// The last result of [`get_hovered_origin`].
#[derive(Default)]
pub(super) struct OriginCache {
    /// The tab, the version of the store, and the probed cells.
    key: Option<OriginKey>,
    origin: Option<TileOrigin>,
}

/// Returns the cell under `position` of each visible layer that has a tile there: the current layer, then from the top.
fn list_probed_cells(tab: TabRef, position: DVec2) -> Vec<(Name, IVec2)> {
    let projection = tab.map().projection();
    let probe_layer = |placed: PlacedLayer| {
        let cell = projection.cell_at(position - placed.offset);
        (placed.visible && !placed.layer.grid()?.get(cell).is_empty()).then(|| (placed.layer.name.clone(), cell))
    };
    let other_layers = tab.map().placed_layers().into_iter().rev().filter(|it| Some(*it.layer.key) != tab.view.layer);
    tab.placed_layer().into_iter().chain(other_layers).filter_map(probe_layer).collect()
}

fn find_tile_origin(tab: TabRef, cells: &[(Name, IVec2)]) -> Option<TileOrigin> {
    let rules = tab.store.get_rules(tab.id()).ok().filter(|_| !tab.map().is_rule_map())?;
    cells.iter().find_map(|(layer_name, cell)| {
        let id = find_origin(tab.map(), &rules, layer_name, *cell, get_seed(tab.map()))?;
        let (rule_map, rule) = rules.get_rule(id);
        Some(TileOrigin {
            rule_map_path: rule_map.path.clone(),
            rule_number: id.rule_index + 1,
            rule_bounds: rule.bounds,
            layer_name: layer_name.clone(),
        })
    })
}

/// Returns the rule that made the tile under the pointer, unless a gesture or the game is in progress.
pub fn get_hovered_origin(editor: &mut Editor) -> Option<TileOrigin> {
    let pointer = editor.tools.pointer.filter(|_| editor.tools.gesture.is_none() && !is_game_running(editor))?;
    let tab = editor.active_tab()?;
    let key = (tab.id(), tab.store.version(), list_probed_cells(tab, pointer.position));
    if editor.automapping.origin_cache.key.as_ref() != Some(&key) {
        editor.automapping.origin_cache = OriginCache { origin: find_tile_origin(tab, &key.2), key: Some(key) };
    }
    editor.automapping.origin_cache.origin.clone()
}

/// Whether a click with Alt opens a rule. The other tools have a meaning of their own for Alt.
pub fn opens_rule_with_alt(editor: &Editor) -> bool {
    let tool_type = editor.tools.tool_type();
    tool_type.scope == Scope::Tiles && tool_type.id != ToolId::SelectCells
}

/// Opens the rule that made the tile under `pointer`, or shows that there is none.
pub fn open_rule_at(editor: &mut Editor, pointer: Pointer) {
    let origin = editor.active_tab().and_then(|tab| find_tile_origin(tab, &list_probed_cells(tab, pointer.position)));
    match origin {
        Some(origin) => open_rule(editor, &origin.rule_map_path, origin.rule_bounds.min),
        None => editor.notifications.show_info("No rule made this tile."),
    }
}

/// Shows the tab of the rule map at `path`, with `cells` selected.
pub fn open_rule_map(editor: &mut Editor, path: &Path, cells: Option<IRect>) {
    open_map(editor, path, move |editor, result| {
        if let Some((mut tab, cells)) = result.as_ref().ok().and_then(|id| editor.get_tab_mut(*id)).zip(cells) {
            tab.view.selection.select_cells(&[cells], SelectionMode::Replace);
            let area = tab.map().projection().bounds(cells);
            // A new tab has no zoom yet, and would be framed without regard to the rule.
            if tab.view.viewport.zoom <= 0.0 {
                tab.view.viewport.zoom = (32.0 / tab.map().projection().tile_size.max_element()).round().max(1.0);
                tab.view.viewport.center = area.center();
            } else {
                scroll_into_view(&mut tab, area);
            }
        }
        show_opened_map(editor, result);
    });
}
