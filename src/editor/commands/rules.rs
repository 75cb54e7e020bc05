//! Commands on the rules of a kind or of the selected objects.

use rustc_hash::FxHashMap;

use super::kinds::set_project_value;
use super::objects::edit_selected_objects;
use crate::editor::document::EditKind;
use crate::editor::edit::kinds::get_kind_section;
use crate::editor::edit::rules::{RuleEdit, RuleListContext, rules_to_json, store_object_rules};
use crate::editor::tab::{TabMut, TabRef};
use crate::engine::rules::Rule;
use crate::map::Object;
use crate::project::KindMatch;
use crate::project::inheritance::PropertyChain;
use crate::project::rule_sets::{get_rules_property, read_object_rules};

/// A change to a list of rules.
#[derive(Clone, Debug, PartialEq)]
pub enum RuleListEdit {
    AddRule,
    /// Edits the rule at this index.
    EditRule(usize, RuleEdit),
}

impl RuleListEdit {
    fn apply_to(&self, context: RuleListContext, rules: &mut Vec<Rule>) {
        match self {
            Self::AddRule => context.add_rule(rules),
            Self::EditRule(index, edit) => _ = context.apply_edit(rules, *index, edit),
        }
    }
}

/// Edits the rules of `kind`. A list that it inherits becomes its own.
pub fn edit_kind_rules(tab: &mut TabMut, kind: KindMatch, edit: &RuleListEdit) {
    let project = tab.project().clone();
    let mut rules = kind.kind.rules.clone();
    edit.apply_to(RuleListContext { project: &project, is_zone: kind.is_zone, is_of_object: false }, &mut rules);
    let keys = [get_kind_section(kind.is_zone), kind.name, "rules"];
    set_project_value(tab, &keys, (!rules.is_empty()).then(|| rules_to_json(&rules)));
    let has_inherited_rules =
        || tab.project().rules.kind_named(kind.name).is_some_and(|kind| !kind.kind.rules.is_empty());
    if rules.is_empty() && has_inherited_rules() {
        set_project_value(tab, &keys, Some(rules_to_json(&rules)));
    }
}

/// Returns the rules that `object` has besides those of its kind.
pub fn get_object_rules(tab: TabRef, object: &Object, is_zone: bool) -> Result<Vec<Rule>, serde_json::Error> {
    read_object_rules(&PropertyChain::for_object(&tab.project().types, tab.map(), object), is_zone)
}

/// Edits the own rules of the selected objects. A new rule goes to all entities or all zones among them, as the first
/// object is; any other edit only to those whose rules equal the first object's.
pub fn edit_object_rules(tab: &mut TabMut, edit: &RuleListEdit) {
    let view = tab.as_ref();
    let Some(first) = view.selected_objects().next() else { return };
    let Some(is_zone) = view.get_kind(&first).map(|kind| kind.is_zone) else { return };
    let Ok(first_rules) = get_object_rules(view, first.object, is_zone) else { return };
    let context = RuleListContext { project: view.project(), is_zone, is_of_object: true };
    let mut edited_lists = FxHashMap::default();
    for located in view.selected_objects() {
        if view.get_kind(&located).is_some_and(|kind| kind.is_zone == is_zone)
            && let Ok(mut rules) = get_object_rules(view, located.object, is_zone)
            && (*edit == RuleListEdit::AddRule || rules == first_rules)
        {
            edit.apply_to(context, &mut rules);
            let mut bare_object = Object::clone(located.object);
            bare_object.properties.remove(get_rules_property(is_zone));
            let is_inherited = get_object_rules(view, &bare_object, is_zone).is_ok_and(|rules| !rules.is_empty());
            edited_lists.insert(*located.object.key, (rules, is_inherited));
        }
    }
    edit_selected_objects(tab, EditKind::EditObjectRules, |object| {
        if let Some((rules, is_inherited)) = edited_lists.get(&*object.key) {
            store_object_rules(object, is_zone, rules, *is_inherited);
        }
    });
}
