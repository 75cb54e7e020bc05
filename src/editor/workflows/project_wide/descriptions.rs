//! Describing the changes in one file, for a preview.

use indexmap::IndexMap;
use serde_json::Value;

use crate::editor::document::DocumentContent;
use crate::format_count;
use crate::map::diff::{Change, ChangeKind, FieldChange, MapPart, list_changes};
use crate::map::{CustomTypes, Map, Template, Tileset, TilesetSlot, World};
use crate::project::find::{Element, ElementVisitor};

/// The most lines for one file.
const MAX_LINE_COUNT: usize = 200;

fn format_replacement(old_text: &str, new_text: &str) -> String {
    format!("`{old_text}` → `{new_text}`")
}

/// Returns `TITLE: FIELD OLD → NEW`. A property that is removed and added with the same value reads as renamed.
fn format_change(mut change: Change) -> String {
    if change.kind != ChangeKind::Changed {
        return change.format_description();
    }
    let fields = &mut change.fields;
    let find_pair = |fields: &[FieldChange]| {
        let mut removals = fields.iter().enumerate().filter(|(_, field)| field.new.is_none());
        removals.find_map(|(index, removed)| {
            Some((index, fields.iter().position(|added| added.old.is_none() && added.new == removed.old)?))
        })
    };
    while let Some((removed_index, added_index)) = find_pair(fields) {
        let [old, new] = [removed_index, added_index].map(|index| {
            let name = &fields[index].name;
            Some(format!("`{}`", name.strip_prefix("property ").unwrap_or(name)))
        });
        fields[removed_index] = FieldChange { name: "property".into(), old, new };
        fields.remove(added_index);
    }
    format!("{}{}", change.title, change.format_fields(|old, new| format!("{old} → {new}")))
}

fn list_elements<'a>(tileset: &'a Tileset, types: &'a CustomTypes) -> Vec<Element<'a>> {
    let mut elements = Vec::new();
    ElementVisitor { types, visit: |element| elements.push(element) }.visit_tileset(tileset, None);
    elements
}

fn describe_tileset(old: &Tileset, new: &Tileset) -> Vec<String> {
    let mut lines = Vec::new();
    for (old_image, new_image) in old.images().zip(new.images()) {
        if old_image.source != new_image.source {
            lines.push(format!(
                "Image of `{}`: {}",
                new.name,
                format_replacement(&old_image.source, &new_image.source)
            ));
        } else if old_image.size != new_image.size {
            lines.push(format!("Image size of `{}`: {}×{}", new.name, new_image.size.x, new_image.size.y));
        }
    }
    let list_frames =
        |tileset: &Tileset| Vec::from_iter(tileset.tiles.iter().map(|it| (it.id, it.frames(), it.terrain)));
    let list_marks = |tileset: &Tileset| Vec::from_iter(tileset.wang_sets.iter().map(|set| set.tiles.clone()));
    let types = CustomTypes::default();
    let [old_elements, new_elements] = [old, new].map(|tileset| list_elements(tileset, &types));
    if list_frames(old) != list_frames(new) || list_marks(old) != list_marks(new) {
        lines
            .push(format!("Tileset `{}`: properties, shapes, animations and terrains move with their tiles", new.name));
        return lines;
    }
    for (old, new) in old_elements.iter().zip(&new_elements) {
        if old.class != new.class || old.properties != new.properties {
            let title = old.create_label().format_title();
            let [old, new] = [old, new].map(|it| Map {
                class: it.class.into(),
                properties: it.properties.clone(),
                ..Map::default()
            });
            lines.extend(
                list_changes(&old, &new)
                    .into_iter()
                    .map(|change| format_change(Change { title: title.clone(), ..change })),
            );
        }
    }
    lines
}

fn describe_map(old: &Map, new: &Map) -> Vec<String> {
    let mut lines = Vec::new();
    let mut old = old.clone();
    for (old_slot, TilesetSlot { source, tileset, first_gid, .. }) in old.tilesets.iter_mut().zip(&new.tilesets) {
        if old_slot.source != *source {
            lines.push(format!("Tileset {}", format_replacement(&old_slot.source, source)));
            old_slot.source.clone_from(source);
        } else if source.is_empty() && old_slot.tileset != *tileset {
            lines.extend(describe_tileset(&old_slot.tileset, tileset));
            old_slot.tileset = tileset.clone();
        }
        if old_slot.first_gid != *first_gid {
            lines.push(format!("First GID of `{}`: {} → {first_gid}", tileset.name, old_slot.first_gid));
        }
    }
    let mut cell_counts = IndexMap::<_, usize>::new();
    for change in list_changes(&old, new) {
        match &change.part {
            MapPart::Cells { layer, runs } => {
                *cell_counts.entry(*layer).or_default() += runs.iter().map(|run| run.area() as usize).sum::<usize>();
            }
            _ => lines.push(format_change(change)),
        }
    }
    for (key, cell_count) in cell_counts {
        let name = new.layer(key).or_else(|| old.layer(key)).map_or("", |layer| &layer.name);
        lines.push(format!("{} of `{name}`", format_count(cell_count, "cell")));
    }
    lines
}

fn describe_template(old: &Template, new: &Template) -> Vec<String> {
    let [old, mut new] = [old, new].map(Template::create_object_map);
    new.layers[0].key = old.layers[0].key;
    describe_map(&old, &new)
}

fn describe_world(old: &World, new: &World) -> Vec<String> {
    let pairs = old.maps.iter().zip(&new.maps).filter(|(old, new)| old.file_name != new.file_name);
    let added_entries = new.maps.iter().skip(old.maps.len());
    let additions =
        added_entries.map(|it| format!("`{}` is listed at {},{}", it.file_name, it.position.x, it.position.y));
    pairs.map(|(old, new)| format_replacement(&old.file_name, &new.file_name)).chain(additions).collect()
}

/// Adds a line for each differing value below `path`. An item of a list is named by its `name`, if it has one.
fn describe_json(path: &str, old: &Value, new: &Value, lines: &mut Vec<String>) {
    let join_path = |key: &str| if path.is_empty() { key.into() } else { format!("{path}.{key}") };
    match (old, new) {
        _ if old == new => {}
        (Value::Object(_) | Value::Null, Value::Object(members))
            if path.matches('.').count() < 2 || old.is_object() =>
        {
            let old_keys = old.as_object().into_iter().flat_map(|members| members.keys());
            for key in old_keys.filter(|key| !members.contains_key(*key)).chain(members.keys()) {
                describe_json(&join_path(key), &old[key], &new[key], lines);
            }
        }
        (Value::Array(old_items), Value::Array(new_items)) if old_items.len() == new_items.len() => {
            for (old, new) in old_items.iter().zip(new_items) {
                describe_json(&old["name"].as_str().map_or(path.into(), join_path), old, new, lines);
            }
        }
        (_, Value::Null) => lines.push(format!("{path} is removed")),
        (Value::Null, _) => lines.push(format!("{path} = {new}")),
        _ => lines.push(format!("{path}: {old} → {new}")),
    }
}

/// Returns at least one line about how `new` differs from `old`.
pub(super) fn describe_changes(old: &DocumentContent, new: &DocumentContent) -> Vec<String> {
    use DocumentContent::{Project, Script, TiledProject};
    let mut lines = Vec::new();
    match (old, new) {
        (DocumentContent::Map(old), DocumentContent::Map(new)) => lines = describe_map(old, new),
        (DocumentContent::Tileset(old), DocumentContent::Tileset(new)) => lines = describe_tileset(old, new),
        (DocumentContent::Template(old), DocumentContent::Template(new)) => lines = describe_template(old, new),
        (DocumentContent::World(old), DocumentContent::World(new)) => lines = describe_world(old, new),
        (Project(old), Project(new)) => describe_json("", &old.json, &new.json, &mut lines),
        (TiledProject(old), TiledProject(new)) => describe_json("", old.json(), new.json(), &mut lines),
        (Script(old), Script(new)) => {
            let pairs = old.text.lines().zip(new.text.lines()).zip(1..).filter(|((old, new), _)| old != new);
            lines.extend(
                pairs.map(|((old, new), number)| {
                    format!("Line {number}: {}", format_replacement(old.trim(), new.trim()))
                }),
            );
        }
        _ => {}
    }
    if lines.is_empty() {
        lines.push("References are updated".into());
    }
    if lines.len() > MAX_LINE_COUNT {
        let omitted_count = lines.drain(MAX_LINE_COUNT..).count();
        lines.push(format!("… and {omitted_count} more"));
    }
    lines
}
