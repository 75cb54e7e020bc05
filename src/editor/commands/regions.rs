//! Commands on the selected cells of several layers, and placing a region brush.

use std::sync::Arc;

use super::layer_selection::{has_several_layers, list_selected_layers};
use crate::editor::document::EditKind;
use crate::editor::edit::prefab::copying::record_covered_tiles;
use crate::editor::edit::prefab::place_instance;
use crate::editor::edit::region::adoption::list_protected_targets;
use crate::editor::edit::region::brush::{BrushSource, RegionBrush};
use crate::editor::edit::region::painting::{PasteOptions, paste_region};
use crate::editor::edit::region::{RegionSelection, capture_region, is_region_empty, list_all_layers};
use crate::editor::edit::stamp::Stamp;
use crate::editor::tab::{TabMut, TabRef};
use crate::geometry::{DVec2, IRect, IVec2};
use crate::map::{ElementKey, Name};
use crate::project::{Error, TileFlags};

/// Returns the selected cells of the selected layers or of all layers, or else the selected objects.
pub fn get_selected_region(tab: TabRef, uses_all_layers: bool) -> Option<RegionSelection> {
    let selection = &tab.view.selection;
    if !selection.has_cells() {
        return selection.has_objects().then(|| RegionSelection::from_objects(tab.map(), &selection.objects));
    }
    let layers = if uses_all_layers { list_all_layers(tab.map()) } else { list_selected_layers(tab) };
    Some(RegionSelection::from_cells(tab.map(), &layers, selection.blocks()))
}

/// Returns `blocks` of the selected layers that may be edited, and names the locked ones to the designer.
pub fn get_editable_region(tab: &mut TabMut, blocks: &[IRect]) -> RegionSelection {
    let selection = RegionSelection::from_cells(tab.map(), &list_selected_layers(tab.as_ref()), blocks);
    let editable = selection.clone().without_protected_layers(tab.map());
    if (editable.layers.len(), editable.objects.len()) != (selection.layers.len(), selection.objects.len()) {
        tab.notifications.show_info("Locked layers were left as they are.");
    }
    editable
}

/// Returns the unlocked layers that are visible and not below the current one, and hidden collision layers.
fn list_layers_from_current(tab: TabRef) -> Vec<ElementKey> {
    let layers = tab.map().placed_layers();
    let mut is_at_or_above_current = false;
    let mut keys = Vec::new();
    for (placed, flags) in layers.iter().zip(TileFlags::of_layers(&tab.project().rules.tiles, &layers)) {
        is_at_or_above_current |= Some(*placed.layer.key) == tab.view.layer;
        let is_included = if placed.visible { is_at_or_above_current } else { flags.settled().is_terrain() };
        if is_included && !placed.locked && placed.parallax == DVec2::ONE {
            keys.push(*placed.layer.key);
        }
    }
    keys
}

/// Captures `block` of the selected layers if there are several, and otherwise from the current layer up. Returns `None`
/// if it is empty there.
pub fn capture_region_stamp(tab: &mut TabMut, block: IRect) -> Option<Stamp> {
    let tab_ref = tab.as_ref();
    let has_selection = has_several_layers(tab_ref);
    let layers = if has_selection { list_selected_layers(tab_ref) } else { list_layers_from_current(tab_ref) };
    let region = capture_region(tab.map(), &RegionSelection::from_cells(tab.map(), &layers, &[block]));
    if is_region_empty(&region) {
        return None;
    }
    if !has_selection {
        tab.notifications.show_info("The stamp has the tiles and objects of this layer and of those above it.");
    }
    Some(Stamp::from_brush(RegionBrush::from_region(BrushSource::Capture, Arc::new(region))))
}

fn format_layer_names(names: &[Name]) -> String {
    Vec::from_iter(names.iter().map(|name| format!("“{name}”"))).join(", ")
}

/// Adds the next variation of `brush` to the map, with its first cell on `origin`.
pub fn place_brush(tab: &mut TabMut, kind: EditKind, brush: &RegionBrush, origin: IVec2) {
    let region = brush.region();
    let current_layer = tab.as_ref().tile_layer().map(|layer| *layer.key);
    let targets = brush.get_layer_targets(region, current_layer);
    let locked_names = format_layer_names(&list_protected_targets(tab.map(), region, targets.clone()));
    let BrushSource::Prefab(path, _) = &brush.source else {
        if !locked_names.is_empty() {
            tab.notifications.show_info(format!("Locked layers were left out: {locked_names}."));
        }
        let is_opaque = brush.source == BrushSource::Capture;
        let options = PasteOptions { targets, is_opaque, mask: tab.view.selection.mask().cloned() };
        tab.edit_map(kind, |map| {
            let previous_map = map.clone();
            let handles = paste_region(map, region, origin, options);
            record_covered_tiles(map, &previous_map, &handles);
        });
        return;
    };
    if tab.as_ref().document().path() == path {
        tab.notifications.show_info("A prefab cannot be placed in itself.");
    } else if !locked_names.is_empty() {
        tab.notifications.show_info(format!("The prefab needs layers that are locked: {locked_names}."));
    } else if let Err(error) =
        tab.edit_map(EditKind::PlacePrefab, |map| place_instance(map, path, brush.original(), brush.symmetry, origin))
    {
        tab.notifications.show_error(Error::new(path, error));
    }
}
