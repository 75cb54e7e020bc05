//! Checks the classes of objects and the definitions of kinds.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::collect_fields;
use super::{Checker, Location, ProblemCode};
use crate::engine::{Direction, list_fields};
use crate::map::{Object, PropertyValue, Shape};
use crate::playtest::suggestions::{find_similar_name, format_suggestion};
use crate::project::{KindMatch, LoadedMap, TileFlags};

impl<'a> Checker<'a> {
    pub(super) fn check_classes(&mut self) {
        self.kind_names_by_id = self.loaded.map.objects().map(|object| (object.id, "")).collect();
        let objects: Vec<_> = self.reader.iter_objects().collect();
        self.kind_names_by_id.extend(objects.iter().map(|(object, kind)| (object.id, kind.name.as_str())));
        let mut fields_by_kind = FxHashMap::default();
        for (object, kind) in objects {
            let kind_key = (kind.is_zone, kind.index);
            if !fields_by_kind.contains_key(&kind_key) {
                self.check_kind_definition(kind, self.locate_object(object));
            } else if kind.kind.unique {
                let message = format!("There is more than one `{}`", kind.name);
                self.add_error(ProblemCode::NotUnique, self.locate_object(object), message, "Delete all but one");
            }
            let fields = fields_by_kind.entry(kind_key).or_insert_with(|| collect_fields(kind, self.reader.registry));
            self.check_object_fields(object, kind, fields);
            self.check_object_rules(object, kind);
        }
        // The project's own kinds may be spawned during play without an object in the map.
        let project = &self.loaded.project;
        for kind in project.rules.all_kinds().filter(|kind| !fields_by_kind.contains_key(&(kind.is_zone, kind.index))) {
            let section = if kind.is_zone { "zones" } else { "entities" };
            if project.file.get(&[section, kind.name.as_str()]).is_some() {
                self.check_kind_definition(kind, self.locate_project_file());
            }
        }
        self.check_unknown_classes();
        self.check_spawn_tiles();
    }

    fn check_kind_definition(&mut self, kind: KindMatch, location: Location) {
        let registry = self.reader.registry;
        let KindMatch { name, kind, is_zone, .. } = kind;
        self.check_rules(&kind.rules, is_zone, &format!("the kind `{name}`"), &location);
        for (trait_name, values) in &kind.traits {
            if self.is_invalid_script(trait_name) {
                continue;
            }
            let Some((_, fields)) = registry.describe(trait_name, is_zone) else {
                let message = format!("The kind `{name}` has the unknown trait `{trait_name}`");
                let similar_name = find_similar_name(trait_name, registry.names(is_zone));
                let fix = format_suggestion(similar_name, "Start the editor from the game that registers it");
                self.add_error(ProblemCode::UnknownTrait, location.clone(), message, fix);
                continue;
            };
            let fields: Vec<_> = list_fields(fields).cloned().collect();
            for (field_name, value) in values {
                let label = format!("`{trait_name}.{field_name}` of the kind `{name}`");
                self.check_setting(&location, &label, &fields, field_name, value);
            }
        }
        let needs_sprite = !kind.sprite.name.is_empty();
        if needs_sprite && self.loaded.project.sprites.look(&kind.sprite, "idle", Direction::Right).is_none() {
            let message = format!("No atlas has the sprite `{}` of the kind `{name}`", kind.sprite.name);
            let fix = "Add its atlas, or choose another sprite in the kind editor";
            self.add_error(ProblemCode::MissingSprite, location, message, fix);
        }
    }

    /// Returns the objects whose class is neither a kind nor a Tiled class, and which are not terrain or text.
    fn find_objects_of_unknown_class(&self) -> Vec<&'a Object> {
        let LoadedMap { map, project, .. } = self.loaded;
        let layers = map.placed_layers();
        let mut objects = Vec::new();
        for (placed, layer_flags) in layers.iter().zip(TileFlags::of_layers(&project.rules.tiles, &layers)) {
            let get_kind = project.rules.kinds_on(map, placed.layer);
            for object in placed.layer.objects().iter().filter(|object| get_kind(object).is_none()) {
                let class = map.class_of(object);
                if class.is_empty() || project.types.classes.contains_key(class) {
                    continue;
                }
                let flags = TileFlags::of_object(&project.rules.tiles, map, object).over(layer_flags);
                if !flags.settled().is_terrain() && !matches!(object.shape, Shape::Text(_)) {
                    objects.push(&**object);
                }
            }
        }
        objects
    }

    /// On another game's map, removes the problems from `first_index` on that concern an object other than the player.
    /// That game defines its fields and behaviour, even where its class is also the name of a kind.
    pub(super) fn remove_foreign_problems(&mut self, first_index: usize) {
        if !self.is_foreign_map {
            return;
        }
        let objects = self.reader.iter_objects().filter(|(_, kind)| !kind.kind.is_player());
        let foreign_keys: FxHashSet<_> = objects.map(|(object, _)| *object.key).collect();
        let mut problems = self.problems.split_off(first_index);
        problems
            .retain(|problem| !matches!(&problem.location, Location::Object { key, .. } if foreign_keys.contains(key)));
        self.problems.append(&mut problems);
    }

    fn check_unknown_classes(&mut self) {
        let LoadedMap { map, project, path } = self.loaded;
        let objects = self.find_objects_of_unknown_class();
        if objects.is_empty() {
            return;
        }
        // A map that only has a `player` object may be another game's, whose classes Playtile need not know.
        let is_playtile_map = self.workspace.preset_of(map).is_some()
            || self.workspace.assets.source().is_file(&project.file.path)
            || project.file.json.as_object().is_some_and(|json| !json.is_empty());
        self.is_foreign_map = !is_playtile_map;
        let mut linked_ids = FxHashSet::default();
        let mut arrival_names = FxHashSet::default();
        for (object, kind) in self.reader.iter_objects() {
            for property in map.property_sources(object).flat_map(|properties| properties.iter()) {
                if let PropertyValue::Object(id @ 1..) = property.value {
                    linked_ids.insert(id);
                }
            }
            arrival_names
                .extend(self.reader.read_field(kind, Some(object), "door", "arrive_at").map(|name| name.text()));
        }
        let mut similar_names = FxHashMap::default();
        for object in objects {
            let class = map.class_of(object);
            let similar_name = *similar_names.entry(class).or_insert_with(|| {
                let similar_name = find_similar_name(class, project.rules.all_kinds().map(|kind| kind.name.as_str()));
                similar_name.filter(|&name| is_playtile_map || class.strip_suffix('s') != Some(name))
            });
            let is_arrival = || {
                !object.name.is_empty()
                    && (arrival_names.contains(&object.name) || self.get_project_index().is_arrival(path, &object.name))
            };
            // A tile object is drawn, and other objects may refer to this one for its position.
            let has_purpose = || map.tile_of(object).is_some() || linked_ids.contains(&object.id) || is_arrival();
            if similar_name.is_some() || (is_playtile_map && !has_purpose()) {
                let message = format!("The class `{class}` is not a kind, so this object has no behaviour");
                let fix = format_suggestion(similar_name, "Add a kind of that name, or choose another class");
                self.add_warning(ProblemCode::UnknownClass, self.locate_object(object), message, fix);
            }
        }
    }

    /// Reports each name on a spawn layer that is not an entity kind, at its first cell.
    fn check_spawn_tiles(&mut self) {
        let LoadedMap { map, project, .. } = self.loaded;
        let mut first_cells = IndexMap::new();
        for layer in map.all_layers() {
            let Some((property, grid)) = project.rules.tiles.spawn_property(&layer.name).zip(layer.grid()) else {
                continue;
            };
            for (cell, gid) in grid.tiles() {
                if let Some(name) = map.tile(gid).and_then(|tile| tile.tile()?.properties.get(property)?.as_str()) {
                    first_cells.entry(name).or_insert(cell);
                }
            }
        }
        for (name, cell) in first_cells {
            self.check_kind_name(Location::Cell(cell), "A tile of the spawn layer", name);
        }
    }
}
