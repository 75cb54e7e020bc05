//! Commands on the project file. Some of them depend on how the project resolves after an earlier edit.

use serde_json::{Value, json};

use crate::editor::document::EditKind;
use crate::editor::edit::kinds::{self, KindError, get_kind_section, point_to_json, setting_to_json};
use crate::editor::tab::TabMut;
use crate::engine::Field;
use crate::project::{KindMatch, Rules, Stage};

/// Sets the value at a path of `keys` in the project file, or with `None` restores the preset's.
pub fn set_project_value(tab: &mut TabMut, keys: &[&str], value: Option<Value>) {
    tab.edit_project(EditKind::EditProject, |file| file.set(keys, value));
    let subject_keys: Vec<_> = keys.iter().skip(1).copied().filter(|key| *key != "traits").collect();
    tab.set_pending_subject(subject_keys.join(" "));
}

/// Removes the value at `keys`. If the preset or a base kind supplies one, it is overridden with `null`.
pub fn remove_project_value(tab: &mut TabMut, keys: &[&str]) {
    set_project_value(tab, keys, None);
    let resolved_rules = Rules::flattened(&tab.project().merged).unwrap_or_default();
    if keys.iter().try_fold(&resolved_rules, |json, key| json.get(key)).is_some() {
        set_project_value(tab, keys, Some(Value::Null));
    }
}

/// Adds a kind that extends `base`, if given, and chooses it for placing.
pub fn add_kind(tab: &mut TabMut, name: &str, is_zone: bool, base: Option<&str>) -> Result<(), KindError> {
    let project = tab.project().clone();
    tab.edit_project(EditKind::EditProject, |file| kinds::add_kind(file, &project, name, is_zone, base))?;
    tab.set_pending_subject(name.into());
    let project = tab.project().clone();
    if let Some(kind) = project.rules.kind_named(name) {
        tab.view.tool_options.choose_kind(kind);
    }
    Ok(())
}

/// Makes `kind` extend `base`, or with `None` no kind. The values that it states itself stay.
pub fn set_kind_base(tab: &mut TabMut, kind: KindMatch, base: Option<&str>) {
    let keys = [get_kind_section(kind.is_zone), kind.name, "extends"];
    let Some(base) = base else {
        set_project_value(tab, &keys, None);
        if kinds::get_base_name(tab.project(), kind.name, kind.is_zone).is_some() {
            set_project_value(tab, &keys, Some(Value::Null));
        }
        return;
    };
    match kinds::check_kind_base(tab.project(), kind, base) {
        Ok(()) => set_project_value(tab, &keys, Some(json!(base))),
        Err(error) => tab.notifications.show_info(error),
    }
}

/// Removes a kind, unless another one extends it.
pub fn remove_kind(tab: &mut TabMut, kind: KindMatch) {
    match kinds::check_kind_removable(tab.project(), kind) {
        Ok(()) => remove_project_value(tab, &[get_kind_section(kind.is_zone), kind.name]),
        Err(error) => tab.notifications.show_info(error),
    }
}

/// Replaces the whole declaration of a kind's field, including the keys that it inherits.
pub fn declare_field(tab: &mut TabMut, kind: KindMatch, name: &str, field: &Field) {
    let keys = [get_kind_section(kind.is_zone), kind.name, "fields", name];
    let old_declaration = json!(kind.kind.fields.get(name));
    let mut declaration = json!(field);
    if let Some(default) = &field.default {
        declaration["default"] = setting_to_json(default);
    }
    set_project_value(tab, &keys, Some(declaration.clone()));
    for (key, _) in old_declaration.as_object().into_iter().flatten().filter(|(key, _)| declaration.get(key).is_none())
    {
        remove_project_value(tab, &[&keys[..], &[key]].concat());
    }
}

/// Lets each object of a kind set the value `name` of a trait, through a new field.
pub fn expose_trait_field(tab: &mut TabMut, kind: KindMatch, trait_name: &str, name: &str, field: &Field) {
    let field_name = if kind.kind.fields.contains_key(name) { format!("{trait_name}_{name}") } else { name.into() };
    declare_field(tab, kind, &field_name, field);
    let keys = [get_kind_section(kind.is_zone), kind.name, "traits", trait_name, name];
    set_project_value(tab, &keys, Some(json!(format!("${field_name}"))));
}

/// Gives a kind the frame or animation `clip_name`.
pub fn set_kind_sprite(tab: &mut TabMut, kind_name: &str, clip_name: &str) {
    let project = tab.project().clone();
    tab.edit_project(EditKind::EditProject, |file| kinds::set_kind_sprite(file, &project, kind_name, clip_name));
    tab.set_pending_subject(format!("{kind_name} sprite"));
    align_sprite_with_ground(tab, kind_name);
}

/// In a side view, offsets the sprite of an entity kind so that its lowest opaque pixel is on the bottom of its box.
pub fn align_sprite_with_ground(tab: &mut TabMut, kind_name: &str) {
    if Stage::world(tab.map(), tab.project()).gravity != 0.0
        && let Some(offset) = kinds::find_standing_offset(tab.project(), kind_name)
    {
        set_project_value(tab, &["entities", kind_name, "sprite", "offset"], Some(point_to_json(offset)));
    }
}
