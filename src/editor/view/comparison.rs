//! What the Changes panel shows for a tab: the differences from another version, or the conflicts of a merge.

use std::sync::Arc;

use crate::geometry::Rect;
use crate::map::diff::{Change, MapPart};
use crate::map::{ElementKey, Map};
use crate::render::ChangeMark;

/// A version of the map that the tab is compared with.
pub struct Baseline {
    /// Names it: a file name, or "the last commit".
    pub title: String,
    pub map: Arc<Map>,
}

/// The differences from a [`Baseline`].
#[derive(Default)]
pub struct ChangeList {
    /// The baseline with the keys of the tab's map.
    pub old_map: Arc<Map>,
    pub changes: Vec<Change>,
    /// Each mark with its bounds.
    pub marks: Vec<(Rect, ChangeMark)>,
}

/// A row of the panel.
#[derive(Clone, Debug, PartialEq)]
pub enum ComparedItem {
    Change(MapPart),
    /// The key of a conflict's marker.
    Conflict(ElementKey),
}

/// The map as it would be with the other version of an item.
pub struct AlternativePreview {
    pub map: Arc<Map>,
    /// The part of the plane in which the two differ.
    pub area: Rect,
}

#[derive(Default)]
pub struct Comparison {
    pub baseline: Option<Baseline>,
    pub change_list: ChangeList,
    pub selected_item: Option<ComparedItem>,
    /// The preview of `selected_item`, once it is computed.
    pub preview: Option<AlternativePreview>,
    /// The map version that `change_list` and `preview` were computed from, or 0 to compute them again.
    pub map_version: u64,
}
