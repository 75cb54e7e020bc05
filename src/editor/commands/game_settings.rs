//! Commands on the preset, the world settings and the atlases.

use super::kinds::set_project_value;
use crate::editor::document::EditKind;
use crate::editor::edit::kinds::setting_to_json;
use crate::editor::tab::{TabMut, TabRef};
use crate::engine::{Field, Setting};
use crate::map::PropertyValue;
use crate::project::{PRESET_PROPERTY, PRESETS, Project, binding};

/// Where a setting is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SettingSource {
    Map,
    Project,
    Preset,
}

/// Returns the effective value of the world setting `name`, and where it is stored.
pub fn get_world_setting(tab: TabRef, name: &str, field: &Field) -> (Setting, SettingSource) {
    if let Some(value) = tab.map().properties.get(&binding::property_name("world", name)).and_then(binding::setting) {
        return (value, SettingSource::Map);
    }
    let project = tab.project();
    let source =
        if project.file.get(&["world", name]).is_some() { SettingSource::Project } else { SettingSource::Preset };
    (project.rules.world.get(name).cloned().unwrap_or_else(|| field.default_value()), source)
}

/// Sets the world setting `name`, or with `None` resets it. It is stored in the map if `is_map_only` is set or the map
/// overrides it already, and otherwise in the project file.
pub fn set_world_setting(tab: &mut TabMut, name: &str, field: &Field, value: Option<&Setting>, is_map_only: bool) {
    let property = binding::property_name("world", name);
    let is_overridden = get_world_setting(tab.as_ref(), name, field).1 == SettingSource::Map;
    match value {
        Some(value) if is_overridden || is_map_only => {
            tab.edit_map(EditKind::EditMap, |map| map.properties.set(&property, binding::property(value, field)));
        }
        None if is_overridden => tab.edit_map(EditKind::EditMap, |map| map.properties.remove(&property)),
        _ => set_project_value(tab, &["world", name], value.map(setting_to_json)),
    }
}

/// Sets the game's title. An empty one removes the key.
pub fn set_game_title(tab: &mut TabMut, title: &str) {
    set_project_value(tab, &["title"], (!title.is_empty()).then(|| title.into()));
    tab.set_pending_subject("title".into());
}

/// Makes the map use `preset`. The map names it only if it differs from the project file's.
pub fn choose_map_preset(tab: &mut TabMut, preset: &str) {
    let file = &tab.project().file;
    let default_preset =
        tab.as_ref().store.workspace().find_default_preset(&tab.map().directory).filter(|_| file.is_empty());
    let project_preset = file.get(&["preset"]).and_then(|name| name.as_str()).or(default_preset).unwrap_or(PRESETS[0]);
    if preset == project_preset {
        tab.edit_map(EditKind::EditMap, |map| map.properties.remove(PRESET_PROPERTY));
    } else {
        tab.edit_map(EditKind::EditMap, |map| {
            map.properties.set(PRESET_PROPERTY, PropertyValue::String(preset.into()))
        });
    }
}

/// Returns whether the atlas `name` is declared in the project file, and not only in its preset.
pub fn is_atlas_removable(project: &Project, name: &str) -> bool {
    project.file.get(&["atlases", name]).is_some()
}

/// Removes the atlas `name` from the project file.
pub fn remove_atlas(tab: &mut TabMut, name: &str) {
    set_project_value(tab, &["atlases", name], None);
}
