//! The arrangement of the docked panels: strips along the canvas, which hold groups of tabs.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Deserializer, Serialize};

use super::panel_id::{DEFAULT_STRIPS, DockSide, PanelId};
use crate::Keyword;

/// The default width of a side strip as a fraction of the window's. Two of them leave the canvas two thirds.
const DEFAULT_WIDTH: f32 = 0.165;
/// The default height of a bottom strip as a fraction of the window's.
const DEFAULT_HEIGHT: f32 = 0.24;
const MIN_FRACTION: f32 = 0.01;

/// Panels that share one rectangle, and of which one is in front.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PanelGroup {
    #[serde(deserialize_with = "deserialize_known_panels")]
    pub tabs: Vec<PanelId>,
    active_index: usize,
    /// The group's length along its strip, relative to the weights of the other open groups.
    pub weight: f32,
    pub is_open: bool,
}

/// Skips the panels of later versions.
fn deserialize_known_panels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PanelId>, D::Error> {
    Ok(Vec::<String>::deserialize(deserializer)?.iter().filter_map(|word| PanelId::from_word(word)).collect())
}

impl PanelGroup {
    fn new(tabs: &[PanelId], weight: f32) -> Self {
        Self { tabs: tabs.to_vec(), active_index: 0, weight, is_open: true }
    }

    /// The panel in front.
    pub fn active_panel(&self) -> PanelId {
        self.tabs[self.active_index]
    }

    fn find_tab(&self, id: PanelId) -> Option<usize> {
        self.tabs.iter().position(|&tab| tab == id)
    }
}

/// A column of groups beside the canvas, or a row of them below it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PanelStrip {
    pub side: DockSide,
    /// The width of a column or the height of a row, as a fraction of the window's.
    pub size: f32,
    pub groups: Vec<PanelGroup>,
}

impl PanelStrip {
    fn new(side: DockSide, groups: Vec<PanelGroup>) -> Self {
        Self { side, size: if side == DockSide::Bottom { DEFAULT_HEIGHT } else { DEFAULT_WIDTH }, groups }
    }

    pub fn iter_open_groups(&self) -> impl Iterator<Item = &PanelGroup> {
        self.groups.iter().filter(|group| group.is_open)
    }
}

/// The destination of a moved panel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DropTarget {
    /// A tab next to that of the given panel.
    Tab(PanelId),
    /// A new group before the given panel's group.
    Before(PanelId),
    /// A new group after the given panel's group.
    After(PanelId),
    /// A new strip next to the canvas.
    Edge(DockSide),
}

/// The strips from the window's edges inwards. Every panel is in exactly one group, and no group or strip is empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "serde_json::Value")]
pub struct PanelLayout {
    strips: Vec<PanelStrip>,
}

impl Default for PanelLayout {
    fn default() -> Self {
        let mut strips = Vec::new();
        for &(side, groups) in DEFAULT_STRIPS {
            let is_open = side != DockSide::Bottom;
            let groups = groups.iter().map(|&(weight, tabs)| PanelGroup { is_open, ..PanelGroup::new(tabs, weight) });
            strips.push(PanelStrip::new(side, groups.collect()));
        }
        Self { strips }
    }
}

/// Restores the invariants of a stored layout. A malformed one becomes the default, so the other settings still load.
impl From<serde_json::Value> for PanelLayout {
    fn from(value: serde_json::Value) -> Self {
        let Ok(strips) = Vec::deserialize(&value["strips"]) else { return Self::default() };
        let mut layout = Self { strips };
        let mut listed_ids = FxHashSet::default();
        for strip in &mut layout.strips {
            strip.size = strip.size.clamp(MIN_FRACTION, 1.0);
            for group in &mut strip.groups {
                group.weight = group.weight.clamp(MIN_FRACTION, 100.0);
                group.tabs.retain(|&id| listed_ids.insert(id));
            }
        }
        layout.remove_empty_groups();
        layout.add_missing_panels();
        layout
    }
}

impl PanelLayout {
    pub fn strips(&self) -> &[PanelStrip] {
        &self.strips
    }

    /// Returns the indices of the strip and the group that hold `id`.
    fn find_panel(&self, id: PanelId) -> Option<(usize, usize)> {
        self.strips.iter().enumerate().find_map(|(strip_index, strip)| {
            Some((strip_index, strip.groups.iter().position(|group| group.tabs.contains(&id))?))
        })
    }

    fn locate_panel(&self, id: PanelId) -> (usize, usize) {
        self.find_panel(id).expect("every PanelId is listed in DEFAULT_STRIPS")
    }

    pub fn get_strip(&self, id: PanelId) -> &PanelStrip {
        &self.strips[self.locate_panel(id).0]
    }

    pub fn get_group(&self, id: PanelId) -> &PanelGroup {
        let (strip_index, group_index) = self.locate_panel(id);
        &self.strips[strip_index].groups[group_index]
    }

    fn get_group_mut(&mut self, id: PanelId) -> &mut PanelGroup {
        let (strip_index, group_index) = self.locate_panel(id);
        &mut self.strips[strip_index].groups[group_index]
    }

    /// Returns whether `id` is in front in an open group.
    pub fn is_in_front(&self, id: PanelId) -> bool {
        let group = self.get_group(id);
        group.is_open && group.active_panel() == id
    }

    /// Brings `id` to the front of its group, which stays closed if it is.
    pub fn select_tab(&mut self, id: PanelId) {
        let group = self.get_group_mut(id);
        group.active_index = group.find_tab(id).unwrap_or(0);
    }

    /// Brings `id` to the front of its group, and opens the group.
    pub fn open_panel(&mut self, id: PanelId) {
        self.select_tab(id);
        self.get_group_mut(id).is_open = true;
    }

    /// Closes the group that holds `id`.
    pub fn close_group(&mut self, id: PanelId) {
        self.get_group_mut(id).is_open = false;
    }

    /// Sets the size of the strip that holds `id`, as a fraction of the window.
    pub fn set_strip_size(&mut self, id: PanelId, size: f32) {
        let strip_index = self.locate_panel(id).0;
        self.strips[strip_index].size = size.clamp(MIN_FRACTION, 1.0);
    }

    /// Divides the combined weight of the groups of `first` and `second`, so that `first_share` of it goes to `first`.
    pub fn divide_weight(&mut self, first: PanelId, second: PanelId, first_share: f32) {
        let total_weight = self.get_group(first).weight + self.get_group(second).weight;
        self.get_group_mut(first).weight = (total_weight * first_share).max(MIN_FRACTION);
        self.get_group_mut(second).weight = (total_weight * (1.0 - first_share)).max(MIN_FRACTION);
    }

    /// Moves `id` to `target`, and opens it there.
    pub fn move_panel(&mut self, id: PanelId, target: DropTarget) {
        if target == DropTarget::Tab(id) {
            return self.open_panel(id);
        }
        let source = self.locate_panel(id);
        // Indices stay valid during the move, because an emptied group is removed only at the end.
        let (strip_index, group_index) = match target {
            DropTarget::Tab(anchor) | DropTarget::Before(anchor) | DropTarget::After(anchor) => {
                self.locate_panel(anchor)
            }
            DropTarget::Edge(_) => source,
        };
        let anchor_index = match target {
            DropTarget::Tab(anchor) => self.get_group(anchor).find_tab(anchor).unwrap_or(0),
            _ => 0,
        };
        let source_group = self.get_group_mut(id);
        let active_id = source_group.active_panel();
        source_group.tabs.retain(|&tab| tab != id);
        source_group.active_index = source_group.find_tab(active_id).unwrap_or(0);

        let groups = &mut self.strips[strip_index].groups;
        let anchor_group = &mut groups[group_index];
        match target {
            DropTarget::Tab(_) => {
                let is_same_group = source == (strip_index, group_index);
                anchor_group.tabs.insert(anchor_index + usize::from(!is_same_group), id);
            }
            DropTarget::Before(_) | DropTarget::After(_) => {
                if !anchor_group.tabs.is_empty() {
                    anchor_group.weight = (anchor_group.weight / 2.0).max(MIN_FRACTION);
                }
                let new_group = PanelGroup::new(&[id], anchor_group.weight);
                groups.insert(group_index + usize::from(matches!(target, DropTarget::After(_))), new_group);
            }
            DropTarget::Edge(side) => self.strips.push(PanelStrip::new(side, vec![PanelGroup::new(&[id], 1.0)])),
        }
        self.remove_empty_groups();
        self.open_panel(id);
    }

    fn remove_empty_groups(&mut self) {
        for strip in &mut self.strips {
            strip.groups.retain(|group| !group.tabs.is_empty());
            for group in &mut strip.groups {
                group.active_index = group.active_index.min(group.tabs.len() - 1);
            }
        }
        self.strips.retain(|strip| !strip.groups.is_empty());
    }

    /// Adds each missing panel as a tab beside a member of its default group, or else with that whole group.
    fn add_missing_panels(&mut self) {
        for default_strip in Self::default().strips {
            for default_group in default_strip.groups {
                let (listed_ids, missing_ids): (Vec<_>, Vec<_>) =
                    default_group.tabs.iter().partition(|&&id| self.find_panel(id).is_some());
                if let Some(&sibling) = listed_ids.first() {
                    self.get_group_mut(sibling).tabs.extend(missing_ids);
                } else if let Some(strip) = self.strips.iter_mut().find(|strip| strip.side == default_strip.side) {
                    strip.groups.push(default_group);
                } else {
                    self.strips.push(PanelStrip::new(default_strip.side, vec![default_group]));
                }
            }
        }
    }
}
