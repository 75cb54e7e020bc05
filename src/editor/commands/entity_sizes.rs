//! Giving the selected entities a size of their own, and taking it back.

use std::cell::LazyCell;

use glam::BVec2;

use super::objects::edit_selection;
use crate::editor::document::EditKind;
use crate::editor::edit::objects::{LocatedObject, ObjectHandle, edit_objects, set_property};
use crate::editor::edit::transform::resize_about_feet;
use crate::editor::tab::{TabMut, TabRef};
use crate::geometry::DVec2;
use crate::map::PropertyValue;
use crate::project::inheritance::PropertyChain;
use crate::project::{FIT_BOX_PROPERTY, KindMatch, has_fitted_box};

/// Returns the size of the box of an entity's kind in the map's pixels, or `None` if `located` is no entity.
fn get_kind_size(tab: TabRef, located: &LocatedObject) -> Option<DVec2> {
    tab.get_kind(located).filter(|kind| !kind.is_zone).map(|kind| kind.kind.size * tab.game_pixel())
}

fn is_box_fitted(tab: TabRef, located: &LocatedObject) -> bool {
    has_fitted_box(&PropertyChain::for_object(&tab.project().types, tab.map(), located.object))
}

/// Whether `located` is an entity that has a size of its own.
pub fn has_own_size(tab: TabRef, located: &LocatedObject) -> bool {
    get_kind_size(tab, located).is_some() && is_box_fitted(tab, located)
}

/// Returns the size that an entity is drawn with in the map's pixels, or `None` if `located` is no entity.
pub fn get_entity_size(tab: TabRef, located: &LocatedObject) -> Option<DVec2> {
    get_box_size(tab, located, tab.get_kind(located)?)
}

/// As [`get_entity_size`], for an object whose `kind` is known.
pub fn get_box_size(tab: TabRef, located: &LocatedObject, kind: KindMatch) -> Option<DVec2> {
    if kind.is_zone {
        return None;
    }
    let object_size = located.placement.frame.size();
    let shows_object_size =
        object_size.min_element() > 0.0 && (tab.map().tile_of(located.object).is_some() || is_box_fitted(tab, located));
    Some(if shows_object_size { object_size } else { kind.kind.size * tab.game_pixel() })
}

/// Returns the selected objects for which `get_size` has a value, and those values.
fn list_sizes(
    tab: TabRef,
    get_size: impl Fn(TabRef, &LocatedObject) -> Option<DVec2>,
) -> (Vec<ObjectHandle>, Vec<DVec2>) {
    tab.selected_objects().filter_map(|located| Some((located.handle, get_size(tab, &located)?))).unzip()
}

/// Makes the box of each selected entity follow its object, which first gets the size that the entity is drawn with.
pub fn fit_selected_entities(tab: &mut TabMut, edit_kind: EditKind) {
    let tab_ref = tab.as_ref();
    // A tile object shows its size anyway, so it gets no property in a map that does not use Playtile's kinds.
    let has_opted_in = LazyCell::new(|| tab_ref.store.has_opted_in(tab_ref.id()));
    let (handles, sizes) = list_sizes(tab_ref, |tab, located| {
        get_entity_size(tab, located).filter(|_| tab.map().tile_of(located.object).is_none() || *has_opted_in)
    });
    if !handles.is_empty() {
        edit_selection(tab, edit_kind, |map, _| {
            resize_about_feet(map, &handles, &sizes);
            set_property(map, &handles, FIT_BOX_PROPERTY, Some(&PropertyValue::Bool(true)));
        });
    }
}

/// Gives the selected entities the components of `new_size` that `components` selects, in the map's pixels.
pub fn set_entity_size(tab: &mut TabMut, new_size: DVec2, components: BVec2) {
    fit_selected_entities(tab, EditKind::ResizeObjects);
    let (handles, mut sizes) = list_sizes(tab.as_ref(), get_entity_size);
    for size in &mut sizes {
        *size = DVec2::select(components, new_size, *size);
    }
    edit_selection(tab, EditKind::ResizeObjects, |map, _| resize_about_feet(map, &handles, &sizes));
}

/// Gives the selected entities the box of their kind again.
pub fn reset_entity_size(tab: &mut TabMut) {
    let (handles, sizes) = list_sizes(tab.as_ref(), get_kind_size);
    edit_selection(tab, EditKind::ResizeObjects, |map, _| {
        resize_about_feet(map, &handles, &sizes);
        set_property(map, &handles, FIT_BOX_PROPERTY, None);
    });
    // A template, tile or class may still set the property.
    let tab_ref = tab.as_ref();
    let inheriting_handles: Vec<_> = tab_ref
        .selected_objects()
        .filter(|located| has_own_size(tab_ref, located))
        .map(|located| located.handle)
        .collect();
    edit_selection(tab, EditKind::ResizeObjects, |map, _| {
        edit_objects(map, &inheriting_handles, |object| {
            object.properties.set(FIT_BOX_PROPERTY, PropertyValue::Bool(false))
        });
    });
}
