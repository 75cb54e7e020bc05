//! The union of the properties of several owners, with the values that differ among them.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::map::{Name, Properties, Property, PropertyValue};

/// Which parts of a value differ among its owners.
#[derive(Default)]
pub struct ValueDifferences {
    pub is_mixed: bool,
    /// By the name of a class member, or the index of a list item. Equal children may be absent.
    pub children: FxHashMap<Name, Self>,
}

impl ValueDifferences {
    /// Records where `other` differs from `shown`, and adds the class members that only `other` has to `shown`.
    fn compare_values(&mut self, shown: &mut PropertyValue, other: &PropertyValue) {
        if shown == other {
            return;
        }
        self.is_mixed = true;
        match (shown, other) {
            (PropertyValue::Class(members), PropertyValue::Class(other_members)) => {
                for member in &mut members.0 {
                    let child = self.children.entry(member.name.clone()).or_default();
                    child.compare_child(&mut member.value, other_members.get(&member.name));
                }
                for member in other_members.iter() {
                    if members.find(&member.name).is_none() {
                        members.put(member.clone());
                        self.children.entry(member.name.clone()).or_default().is_mixed = true;
                    }
                }
            }
            (PropertyValue::List(items), PropertyValue::List(other_items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    let child = self.children.entry(index.to_string().into()).or_default();
                    child.compare_child(&mut item.value, other_items.get(index).map(|item| &item.value));
                }
            }
            _ => {}
        }
    }

    fn compare_child(&mut self, shown: &mut PropertyValue, other: Option<&PropertyValue>) {
        match other {
            Some(other) => self.compare_values(shown, other),
            None => self.is_mixed = true,
        }
    }
}

/// One property name among several owners.
pub struct SummarizedProperty {
    /// The property of the first owner that has it.
    pub property: Property,
    /// Whether any owner stores it instead of inheriting it.
    pub is_stored: bool,
    /// The number of owners that store or inherit it.
    pub owner_count: usize,
    pub differences: ValueDifferences,
    /// The index of the last owner that was counted.
    last_owner_index: usize,
}

/// The properties of several owners, in the order of their first occurrence.
#[derive(Default)]
pub struct PropertySummary {
    pub properties: IndexMap<Name, SummarizedProperty, FxBuildHasher>,
    pub owner_count: usize,
}

impl PropertySummary {
    /// Adds an owner with its `stored` properties and its `inherited` ones, highest precedence first.
    pub fn add_owner(&mut self, stored: &Properties, inherited: &[&Properties]) {
        let owner_index = self.owner_count;
        self.owner_count += 1;
        let defaults = inherited.iter().flat_map(|defaults| defaults.iter()).map(|property| (property, false));
        for (property, is_stored) in stored.iter().map(|property| (property, true)).chain(defaults) {
            match self.properties.get_mut(&property.name) {
                Some(entry) if entry.last_owner_index == owner_index => {}
                Some(entry) => {
                    entry.last_owner_index = owner_index;
                    entry.owner_count += 1;
                    entry.is_stored |= is_stored;
                    entry.differences.compare_values(&mut entry.property.value, &property.value);
                }
                None => {
                    let entry = SummarizedProperty {
                        property: property.clone(),
                        is_stored,
                        owner_count: 1,
                        differences: ValueDifferences::default(),
                        last_owner_index: owner_index,
                    };
                    self.properties.insert(property.name.clone(), entry);
                }
            }
        }
    }

    /// Returns whether the owners differ in the value of the property `name`, or in whether they have it.
    pub fn is_mixed(&self, name: &str) -> bool {
        self.properties
            .get(name)
            .is_some_and(|entry| entry.differences.is_mixed || entry.owner_count < self.owner_count)
    }
}
