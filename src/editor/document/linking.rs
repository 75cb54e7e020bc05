//! Pointing maps and templates at the current content of the tileset and template documents that they reference.
//!
//! Each function returns whether it changed anything, and copies shared data only if it does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{DocumentContent, DocumentKind};
use crate::editor::edit::tilesets::get_tileset_path;
use crate::map::{Aside, Map, Object, Template, Tileset, TilesetSlot};
use crate::project::files;

/// Returns the content of the document for a file, or `None` to leave references to it as they are.
pub type ContentLookup<'a> = dyn FnMut(DocumentKind, PathBuf) -> Option<DocumentContent> + 'a;

/// Returns the tileset that `slot` should hold, unless it does. `directory` is that of the referring file.
fn find_replacement(slot: &TilesetSlot, directory: &Path, lookup: &mut ContentLookup) -> Option<Arc<Tileset>> {
    let Some(path) = get_tileset_path(directory, slot) else {
        let has_moved = *slot.tileset.directory != directory;
        return has_moved
            .then(|| Arc::new(Tileset { directory: Aside(directory.into()), ..Tileset::clone(&slot.tileset) }));
    };
    let content = lookup(DocumentKind::Tileset, path)?;
    content.as_tileset().filter(|tileset| !Arc::ptr_eq(tileset, &slot.tileset)).cloned()
}

pub(super) fn link_template_tileset(template: &mut Arc<Template>, lookup: &mut ContentLookup) -> bool {
    let replacement = template.tileset.as_ref().and_then(|slot| find_replacement(slot, &template.directory, lookup));
    let Some(tileset) = replacement else { return false };
    if let Some(slot) = &mut Arc::make_mut(template).tileset {
        slot.tileset = tileset;
    }
    true
}

pub(super) fn link_map_tilesets(map: &mut Arc<Map>, lookup: &mut ContentLookup) -> bool {
    let mut is_changed = false;
    for index in 0..map.tilesets.len() {
        if let Some(tileset) = find_replacement(&map.tilesets[index], &map.directory, lookup) {
            Arc::make_mut(map).tilesets[index].tileset = tileset;
            is_changed = true;
        }
    }
    is_changed
}

/// This visits every object of `map`.
pub(super) fn link_map_templates(map: &mut Arc<Map>, lookup: &mut ContentLookup) -> bool {
    let mut templates = FxHashMap::default();
    for instance in map.instances() {
        let content = lookup(DocumentKind::Template, files::resolve(&map.directory, &instance.source));
        if let Some(mut template) =
            content.as_ref().and_then(DocumentContent::as_template).or(instance.template.as_ref()).cloned()
        {
            link_template_tileset(&mut template, lookup);
            templates.insert(instance.source.clone(), template);
        }
    }
    let find_new_template = |object: &Object| {
        let instance = object.instance.as_ref()?;
        let is_linked = |template| instance.template.as_ref().is_some_and(|linked| Arc::ptr_eq(linked, template));
        templates.get(&instance.source).filter(|template| !is_linked(template)).cloned()
    };
    if templates.is_empty() || !map.objects().any(|object| find_new_template(object).is_some()) {
        return false;
    }
    Arc::make_mut(map).edit_objects(
        |object| find_new_template(object).is_some(),
        |object| {
            if let Some(template) = find_new_template(object) {
                object.adopt_template(template);
            }
        },
    );
    true
}

/// Links all references of a map or template.
pub fn link_content(content: &mut DocumentContent, lookup: &mut ContentLookup) -> bool {
    match content {
        DocumentContent::Map(map) => link_map_tilesets(map, lookup) | link_map_templates(map, lookup),
        DocumentContent::Template(template) => link_template_tileset(template, lookup),
        DocumentContent::Tileset(_)
        | DocumentContent::Project(_)
        | DocumentContent::World(_)
        | DocumentContent::TiledProject(_)
        | DocumentContent::Script(_) => false,
    }
}
