//! Three-way merge of two versions of a document.
//!
//! It applies the difference from `base` to `target` to `current`. Where `current` has changed the same value,
//! `current` wins. Undo uses it to revert a transaction without reverting later edits from other tabs or from disk.

use std::sync::Arc;

use serde_json::Value;

use super::DocumentContent;
use crate::format::TiledProject;
use crate::map::Template;
use crate::map::merge::{Merger, Versions};
use crate::project::ProjectFile;

/// The outcome of a merge.
pub struct MergeResult {
    pub content: DocumentContent,
    /// Whether `current` and `target` changed the same value differently, so that a part of `target` was left out.
    pub has_collision: bool,
}

/// Merges three versions of one document. Returns `None` if the changes are incompatible, as when one side resized a
/// map or renumbered its tiles.
pub fn merge_contents(
    base: &DocumentContent,
    current: &DocumentContent,
    target: &DocumentContent,
) -> Option<MergeResult> {
    let mut merger = Merger::default();
    let content = match current {
        DocumentContent::Map(current) => {
            DocumentContent::Map(Arc::new(merger.merge_maps([base.as_map()?, current, target.as_map()?])?))
        }
        DocumentContent::Tileset(current) => {
            DocumentContent::Tileset(merger.merge_tilesets([base.as_tileset()?, current, target.as_tileset()?])?)
        }
        DocumentContent::Template(current) => {
            let versions: Versions<Template> = [base.as_template()?, current, target.as_template()?];
            let mut template = Template::clone(current);
            template.tileset.clone_from(merger.pick_value(versions.map(|template| &template.tileset)));
            template.object = merger.merge_objects(versions.map(|template| &template.object));
            DocumentContent::Template(Arc::new(template))
        }
        DocumentContent::Script(current) => {
            DocumentContent::Script(merger.pick_value([base.as_script()?, current, target.as_script()?]).clone())
        }
        DocumentContent::TiledProject(current) => {
            let versions = [base.as_tiled_project()?, current, target.as_tiled_project()?];
            DocumentContent::TiledProject(Arc::new(merger.merge_tiled_projects(versions.map(|project| &**project))?))
        }
        DocumentContent::World(current) => {
            DocumentContent::World(Arc::new(merger.merge_worlds([base.as_world()?, current, target.as_world()?])))
        }
        DocumentContent::Project(current) => {
            let json =
                merger.merge_json([base.as_project()?, current, target.as_project()?].map(|file| Some(&*file.json)));
            DocumentContent::Project(ProjectFile { path: current.path.clone(), json: Arc::new(json?) })
        }
    };
    Some(MergeResult { content, has_collision: merger.has_collision })
}

impl Merger {
    /// Merges types by ID, and the members of a class by name. The text of the file is that of `current`.
    fn merge_tiled_projects(&mut self, versions: Versions<TiledProject>) -> Option<TiledProject> {
        let [_, current, _] = versions;
        let list_keys = ["propertyTypes", "members"];
        current.with_json(self.merge_keyed_json(versions.map(TiledProject::json), &list_keys)).ok()
    }

    /// Merges objects key by key, and the lists at the path `list_keys` item by item.
    fn merge_keyed_json(&mut self, versions: Versions<Value>, list_keys: &[&str]) -> Value {
        let (Some((list_key, inner_keys)), true) =
            (list_keys.split_first(), versions.iter().all(|value| value.is_object()))
        else {
            return self.pick_value(versions).clone();
        };
        let entries = versions.map(|value| value.as_object().into_iter().flatten());
        let merge_items = |merger: &mut Self, lists: Versions<Value>| {
            let get_identity = |item: &Value| item.get("id").unwrap_or(&item["name"]).to_string();
            let items = lists.map(|list| list.as_array().into_iter().flatten().map(|item| (get_identity(item), item)));
            let merge_item = |merger: &mut Self, items: Versions<Value>| merger.merge_keyed_json(items, inner_keys);
            Value::from(merger.merge_lists(items, |merger, _, items| merger.merge_optional(items, merge_item)))
        };
        let entries = self.merge_lists(entries, |merger, key, values| {
            let value = if key == list_key {
                merger.merge_optional(values, merge_items)
            } else {
                merger.pick_value(values).cloned()
            };
            Some(((*key).clone(), value?))
        });
        Value::Object(entries.into_iter().collect())
    }

    /// Merges JSON key by key. An absent object counts as an empty one.
    fn merge_json(&mut self, versions: [Option<&Value>; 3]) -> Option<Value> {
        let [base, current, target] = versions;
        if current.is_none() || versions.iter().flatten().any(|value| !value.is_object()) {
            return self.pick_value(versions).cloned();
        }
        let lists = versions.map(|value| value.and_then(Value::as_object).into_iter().flatten());
        let entries =
            self.merge_lists(lists, |merger, key, versions| Some(((*key).clone(), merger.merge_json(versions)?)));
        let is_removed = entries.is_empty() && base.is_some() && target.is_none();
        (!is_removed).then(|| Value::Object(entries.into_iter().collect()))
    }
}
