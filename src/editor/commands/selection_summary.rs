//! What the selected objects have in common, and in what they differ.

use std::mem::discriminant;

use glam::BVec2;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::entity_sizes::get_box_size;
use crate::editor::edit::properties::list_inherited_properties;
use crate::editor::edit::property_summary::PropertySummary;
use crate::editor::tab::TabRef;

use crate::map::{Name, Shape, Text};

/// For each attribute, whether the selected objects differ in it.
#[derive(Default)]
pub struct MixedAttributes {
    pub name: bool,
    pub class: bool,
    pub position: BVec2,
    pub size: BVec2,
    pub rotation: bool,
    pub opacity: bool,
    pub visible: bool,
    pub layer: bool,
    pub shape: bool,
}

#[derive(Default)]
pub struct SelectionSummary {
    pub mixed: MixedAttributes,
    pub properties: PropertySummary,
    /// The number of objects by the name of their kind. Those without a kind are not counted.
    pub kind_counts: IndexMap<Name, usize, FxBuildHasher>,
    /// The texts of the text objects.
    texts: Vec<Text>,
}

impl SelectionSummary {
    pub fn new(tab: TabRef) -> Self {
        let mut summary = Self::default();
        let map = tab.map();
        let project = tab.project();
        let mut first_entry = None;
        let mut located_objects = tab.selected_objects().peekable();
        while let Some(layer) = located_objects.peek().and_then(|located| map.layer(located.handle.layer)) {
            let get_kind = project.rules.kinds_on(map, layer);
            while let Some(located) = located_objects.next_if(|located| located.handle.layer == *layer.key) {
                let object = located.object;
                let kind = get_kind(object);
                let size = kind.and_then(|kind| get_box_size(tab, &located, kind)).unwrap_or(object.size);
                let (first, first_layer, first_size) = *first_entry.get_or_insert((object, *layer.key, size));
                let mixed = &mut summary.mixed;
                mixed.name |= object.name != first.name;
                mixed.class |= map.class_of(object) != map.class_of(first);
                mixed.position |= object.position.cmpne(first.position);
                mixed.size |= size.cmpne(first_size);
                mixed.rotation |= object.rotation != first.rotation;
                mixed.opacity |= object.opacity != first.opacity;
                mixed.visible |= object.visible != first.visible;
                mixed.layer |= *layer.key != first_layer;
                mixed.shape |= discriminant(&object.shape) != discriminant(&first.shape);
                summary
                    .properties
                    .add_owner(&object.properties, &list_inherited_properties(map, &project.types, object));
                if let Shape::Text(text) = &object.shape {
                    summary.texts.push(Text::clone(text));
                }
                if let Some(kind) = kind {
                    *summary.kind_counts.entry(kind.name.clone()).or_default() += 1;
                }
            }
        }
        summary
    }

    /// Returns whether the text objects differ in the attribute that `get_attribute` selects.
    pub fn is_text_attribute_mixed<T: PartialEq>(&self, get_attribute: fn(&mut Text) -> &mut T) -> bool {
        let mut texts = self.texts.iter().cloned();
        let Some(mut first_text) = texts.next() else { return false };
        texts.any(|mut text| get_attribute(&mut text) != get_attribute(&mut first_text))
    }

    /// Returns the number of objects that have no kind.
    pub fn count_plain_objects(&self) -> usize {
        self.properties.owner_count - self.kind_counts.values().sum::<usize>()
    }

    /// Returns whether all objects are of one kind, or all of none.
    pub fn has_uniform_kind(&self) -> bool {
        self.kind_counts.len() + usize::from(self.count_plain_objects() > 0) <= 1
    }
}
