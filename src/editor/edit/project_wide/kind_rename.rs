//! Replacing the name of a kind in maps, templates, tilesets and the project file.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::project_settings::{Preset, get_setting_mut, iter_members, rename_key, write_difference};
use crate::editor::edit::kinds::{KindError, check_new_kind_name, get_kind_section};
use crate::engine::FieldType;
use crate::map::{Map, Name, Object, Properties, PropertyValue, Template, Tileset};
use crate::project::{Kind, KindMatch, Project, ProjectFile, Rules, binding, is_builtin, merge_patch, rule_sets};

/// The renaming of one kind. All names are resolved in `project`, which has the old name.
#[derive(Clone)]
pub struct KindRename {
    project: Arc<Project>,
    pub old_name: Name,
    pub new_name: Name,
    pub is_zone: bool,
}

impl KindRename {
    /// Checks that `kind` of `project` can be called `new_name`.
    pub fn new(project: &Arc<Project>, kind: KindMatch, new_name: &str) -> Result<Self, KindError> {
        // A change of letter case alone is allowed.
        if new_name == kind.name || !new_name.eq_ignore_ascii_case(kind.name) {
            check_new_kind_name(project, new_name)?;
        }
        let (old_name, is_zone) = (kind.name.clone(), kind.is_zone);
        Ok(Self { project: project.clone(), old_name, new_name: new_name.into(), is_zone })
    }

    /// Fails if `map` has an object of the old name that is another kind, because the map names another preset.
    pub fn check_preset(&self, map: &Map, preset: &Preset, preset_name: Option<&str>) -> Result<(), String> {
        let old_name = &self.old_name;
        let preset_name = preset_name.or(self.project.file.json["preset"].as_str());
        if preset_name.is_some_and(|name| !name.eq_ignore_ascii_case(&self.project.preset))
            && preset.0[get_kind_section(self.is_zone)].get(old_name.as_str()).is_some()
            && map.objects().any(|object| map.class_of(object).eq_ignore_ascii_case(old_name))
        {
            return Err(format!("it uses another preset, so its `{old_name}` is another kind"));
        }
        Ok(())
    }

    fn names_kind(&self, text: &str) -> bool {
        text.eq_ignore_ascii_case(&self.old_name)
            && self
                .project
                .rules
                .kind_named(text)
                .is_some_and(|kind| *kind.name == self.old_name && kind.is_zone == self.is_zone)
    }

    fn rename_text(&self, text: &mut Name) {
        if self.names_kind(text) {
            text.clone_from(&self.new_name);
        }
    }

    fn rename_json_text(&self, json: &mut Value) {
        if json.as_str().is_some_and(|text| self.names_kind(text)) {
            *json = self.new_name.as_str().into();
        }
    }

    /// Whether the field `field_name` of an entity or zone trait holds the name of a kind.
    fn is_kind_field(&self, trait_name: &str, field_name: &str) -> bool {
        let descriptions =
            [false, true].into_iter().filter_map(|is_zone| self.project.registry.describe(trait_name, is_zone));
        descriptions
            .flat_map(|(_, fields)| fields)
            .any(|(name, field)| *name == field_name && field.field_type == FieldType::Kind)
    }

    /// Whether the property `name` holds the name of a kind, for an object of the kind `owner`.
    fn is_kind_property(&self, name: &str, owner: Option<&Kind>) -> bool {
        if name.split_once('.').is_some_and(|(trait_name, field_name)| self.is_kind_field(trait_name, field_name)) {
            return true;
        }
        let Some(owner) = owner else { return false };
        let is_bound = owner.traits.iter().any(|(trait_name, values)| {
            values.iter().any(|(field_name, value)| {
                binding::bound_names(value).any(|bound_name| bound_name == name)
                    && self.is_kind_field(trait_name, field_name)
            })
        });
        is_bound || owner.fields.get(name).is_some_and(|field| field.field_type == FieldType::Kind)
    }

    fn find_kind(&self, class: &str) -> Option<&Kind> {
        self.project.rules.kind_named(class).map(|matched| matched.kind)
    }

    /// Renames the kinds that the commands of a list of `rules` spawn.
    fn rename_in_rules(&self, rules: &mut Value) {
        let commands = rules.as_array_mut().into_iter().flatten().filter_map(|rule| rule.get_mut("do")?.as_array_mut());
        for kind_name in commands.flatten().filter_map(|command| command.get_mut("kind")) {
            self.rename_json_text(kind_name);
        }
    }

    fn rename_in_properties(&self, properties: &mut Properties, owner: Option<&Kind>) {
        for property in &mut properties.0 {
            let PropertyValue::String(text) = &mut property.value else { continue };
            if [false, true].map(rule_sets::get_rules_property).contains(&property.name.as_str())
                && let Ok(old_rules) = serde_json::from_str::<Value>(text)
            {
                let mut rules = old_rules.clone();
                self.rename_in_rules(&mut rules);
                if rules != old_rules {
                    *text = rules.to_string().into();
                }
            } else if self.names_kind(text) && self.is_kind_property(&property.name, owner) {
                self.rename_text(text);
            }
        }
    }

    /// Whether the tile classes of `tileset` change. They do not if either name also marks terrain, as `hazard` does.
    fn renames_tile_classes(&self, tileset: &Tileset) -> bool {
        let rules = &self.project.rules.tiles;
        let tile_rules = [&rules.solid, &rules.one_way, &rules.ladder, &rules.hazard, &rules.breakable, &rules.above];
        let is_either_name =
            |class: &Name| [&self.old_name, &self.new_name].iter().any(|name| name.eq_ignore_ascii_case(class));
        !is_builtin(&tileset.directory) && !tile_rules.iter().flat_map(|rule| &rule.classes).any(is_either_name)
    }

    /// Renames tile classes, the kinds that tile properties name, and spawn tiles.
    pub fn rename_in_tileset(&self, tileset: &mut Tileset) {
        let renames_classes = self.renames_tile_classes(tileset);
        let spawn_property = self.project.rules.tiles.spawn.as_ref().map(|spawn| &spawn.property);
        for tile in tileset.tiles.iter_mut() {
            self.rename_in_properties(&mut tile.properties, self.find_kind(&tile.class));
            for property in tile.properties.0.iter_mut().filter(|property| Some(&property.name) == spawn_property) {
                if let PropertyValue::String(text) = &mut property.value {
                    self.rename_text(text);
                }
            }
            if renames_classes {
                self.rename_text(&mut tile.class);
            }
        }
    }

    /// Renames the class and the properties of `object`, whose kind is `owner`. `map` supplies its tile.
    fn rename_in_object(&self, object: &mut Object, owner: Option<&Kind>, map: &Map) {
        let inherits_from_tile =
            object.class.is_empty() && object.template().is_none_or(|template| template.object.class.is_empty());
        let keeps_tile_class = map.tile_of(object).is_some_and(|tile| !self.renames_tile_classes(tile.tileset));
        if inherits_from_tile && keeps_tile_class && self.names_kind(map.class_of(object)) {
            object.class = self.new_name.clone();
        } else {
            self.rename_text(&mut object.class);
        }
        self.rename_in_properties(&mut object.properties, owner);
    }

    pub fn rename_in_template(&self, template: &mut Template) {
        let map = template.create_object_map();
        let owner = self.find_kind(map.class_of(&template.object));
        self.rename_in_object(&mut template.object, owner, &map);
    }

    /// Renames the kind in objects, spawn defaults and embedded tilesets. Unchanged objects stay shared.
    pub fn rename_in_map(&self, map: &mut Map) {
        let mut renamed_objects = FxHashMap::default();
        for layer in map.all_layers() {
            let find_kind = self.project.rules.kinds_on(map, layer);
            for object in layer.objects().iter() {
                let mut renamed = Object::clone(object);
                self.rename_in_object(&mut renamed, find_kind(object).map(|matched| matched.kind), map);
                if renamed.class != object.class || renamed.properties != object.properties {
                    renamed_objects.insert(*object.key, renamed);
                }
            }
        }
        map.edit_objects(
            |object| renamed_objects.contains_key(&*object.key),
            |object| object.clone_from(&renamed_objects[&*object.key]),
        );
        for (kind_name, kind) in &self.project.rules.entities {
            let defaults_name = binding::format_spawn_defaults_name(kind_name);
            for property in map.properties.0.iter_mut().filter(|property| property.name == defaults_name) {
                if let PropertyValue::Class(members) = &mut property.value {
                    self.rename_in_properties(members, Some(kind));
                }
                if self.names_kind(kind_name) {
                    property.name = binding::format_spawn_defaults_name(&self.new_name).into();
                }
            }
        }
        for slot in map.tilesets.iter_mut().filter(|slot| slot.source.is_empty()) {
            self.rename_in_tileset(Arc::make_mut(&mut slot.tileset));
        }
    }

    /// Renames the references in `json`, the definition of `owner`.
    fn rename_in_definition(&self, json: &mut Value, owner: KindMatch) {
        if owner.is_zone == self.is_zone && json.get("extends").is_some_and(|base| base == self.old_name.as_str()) {
            json["extends"] = self.new_name.as_str().into();
        }
        for (trait_name, values) in iter_members(json.get_mut("traits")) {
            for (_, value) in iter_members(Some(values)).filter(|(name, _)| self.is_kind_field(trait_name, name)) {
                self.rename_json_text(value);
            }
        }
        // The default of a script's or a Rust trait's field cannot be edited, so it is overridden.
        for (trait_name, values) in &owner.kind.traits {
            for (name, field) in self.project.registry.describe(trait_name, owner.is_zone).unwrap_or_default().1 {
                let has_old_default =
                    field.field_type == FieldType::Kind && self.names_kind(&field.default_value().text());
                if has_old_default && !values.contains_key(*name) {
                    merge_patch(json, &json!({ "traits": { trait_name.as_str(): { *name: self.new_name } } }));
                }
            }
        }
        for (name, declaration) in iter_members(json.get_mut("fields")) {
            let is_link = owner.kind.fields.get(name.as_str()).is_some_and(|field| field.field_type == FieldType::Link);
            let holds_kind = self.is_kind_property(name, Some(owner.kind));
            if holds_kind && let Some(default) = declaration.get_mut("default") {
                self.rename_json_text(default);
            }
            let choices = declaration.get_mut("values").and_then(Value::as_array_mut).filter(|_| is_link || holds_kind);
            for choice in choices.into_iter().flatten() {
                self.rename_json_text(choice);
            }
        }
        if let Some(rules) = json.get_mut("rules") {
            self.rename_in_rules(rules);
        }
    }

    /// Renames the kind and all references to it. `preset` is the document that `file` is merged over. It cannot be
    /// edited, so a kind of the preset is copied to `file` and removed, and references in it are overridden.
    pub fn rename_in_project_file(&self, file: &mut ProjectFile, preset: &Preset) {
        let mut expected = preset.merge_file(file);
        for owner in self.project.rules.all_kinds() {
            let kinds = expected.get_mut(get_kind_section(owner.is_zone));
            if let Some(definition) = kinds.and_then(|kinds| kinds.get_mut(owner.name.as_str())) {
                self.rename_in_definition(definition, owner);
            }
        }
        let section = get_kind_section(self.is_zone);
        rename_key(expected.get_mut(section), &self.old_name, &self.new_name);
        // A kind of the preset is written whole below, which keeps the order of its traits.
        if preset.0[section].get(self.old_name.as_str()).is_some() {
            file.set(&[section, &self.old_name], None);
        }
        rename_key(get_setting_mut(file, &[section]), &self.old_name, &self.new_name);
        let sound_keys = iter_members(get_setting_mut(file, &["sounds"])).map(|(key, _)| key.clone());
        for key in Vec::from_iter(sound_keys) {
            if let Some((_, event)) = key.rsplit_once('.').filter(|(kind_name, _)| self.names_kind(kind_name)) {
                rename_key(get_setting_mut(file, &["sounds"]), &key, &format!("{}.{event}", self.new_name));
            }
        }
        let actual = preset.merge_file(file);
        let resolved = Rules::flattened(&expected).unwrap_or_default();
        for section in [false, true].map(get_kind_section) {
            write_difference(file, &[section], &actual[section], &expected[section], &resolved[section]);
        }
    }
}
