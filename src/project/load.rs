//! Reading maps, tilesets and templates, and linking them to one another and to their custom types.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::export_mark::{BUNDLE_FORMAT, MANIFEST, Manifest};
use super::{AssetCache, Error, Result, files};
use crate::format;
use crate::geometry::IVec2;
use crate::map::{
    Aside, ClassType, CustomTypes, HasParts, Image, Map, Object, PropertyValue, Syntax, Template, Tileset, TilesetSlot,
};

/// Reads a map. Unreadable tilesets and templates leave placeholders; [`AssetCache::preload`] returns their errors.
pub fn read_map(path: &Path, assets: &AssetCache) -> Result<Map> {
    Ok(attach_map(assets.parse(path, format::read_map)?, path, assets))
}

/// Completes a `map` that was just parsed from the file at `path` with what it takes from other files.
pub fn attach_map(mut map: Map, path: &Path, assets: &AssetCache) -> Map {
    map.directory = Aside(files::parent_directory(&assets.source().to_absolute(path)).into());
    restore_member_types(&mut map, assets, |map| (&map.directory, map.style.syntax));
    link_map(&mut map, assets);
    for slot in map.tilesets.iter_mut().filter(|slot| slot.source.is_empty()) {
        let tileset = Arc::make_mut(&mut slot.tileset);
        link_shapes(tileset, assets);
        measure_tiles(tileset, assets);
    }
    map
}

/// Links `map` to the tilesets and templates that `assets` has now.
pub fn link_map(map: &mut Map, assets: &AssetCache) {
    let directory = map.directory.0.clone();
    for slot in &mut map.tilesets {
        link_slot(slot, &directory, assets);
    }
    let mut templates = FxHashMap::default();
    for instance in map.instances() {
        if let Ok(template) = assets.template(&files::resolve(&directory, &instance.source)) {
            templates.insert(instance.source.clone(), template);
        }
    }
    if templates.is_empty() {
        return;
    }
    let find_new_template = |object: &Object| {
        let instance = object.instance.as_ref()?;
        let template = templates.get(&instance.source)?;
        instance.template.as_ref().is_none_or(|linked| !Arc::ptr_eq(linked, template)).then(|| template.clone())
    };
    map.edit_objects(
        |object| find_new_template(object).is_some(),
        |object| {
            if let Some(template) = find_new_template(object) {
                object.adopt_template(template);
            }
        },
    );
}

fn link_slot(slot: &mut TilesetSlot, directory: &Path, assets: &AssetCache) {
    if slot.source.is_empty() {
        if *slot.tileset.directory != directory {
            Arc::make_mut(&mut slot.tileset).directory = Aside(directory.into());
        }
        return;
    }
    let path = files::resolve(directory, &slot.source);
    match assets.tileset(&path) {
        Ok(tileset) => slot.tileset = tileset,
        Err(_) if slot.tileset.missing => Arc::make_mut(&mut slot.tileset).name = files::stem(&path).into(),
        // A file that was just deleted, or is being rewritten, keeps its last valid content.
        Err(_) => {}
    }
}

/// JSON does not store the types of class members, so they come from the Tiled project.
fn restore_member_types<T: HasParts>(owner: &mut T, assets: &AssetCache, get_origin: fn(&T) -> (&PathBuf, Syntax)) {
    if let (directory, Syntax::Json) = get_origin(owner)
        && let Some(types) = assets.custom_types(directory).ok().filter(|types| !types.classes.is_empty())
    {
        owner.visit_properties(|property| types.restore_member_types(property));
    }
}

pub(super) fn read_tileset(path: &Path, assets: &AssetCache) -> Result<Tileset> {
    let mut tileset = assets.parse(path, format::read_tileset)?;
    tileset.directory = Aside(files::parent_directory(path).into());
    restore_member_types(&mut tileset, assets, |tileset| (&tileset.directory, tileset.style.syntax));
    link_shapes(&mut tileset, assets);
    measure_tiles(&mut tileset, assets);
    Ok(tileset)
}

/// Links collision shapes to their templates.
fn link_shapes(tileset: &mut Tileset, assets: &AssetCache) {
    let directory = tileset.directory.clone();
    for shape in tileset.shapes_mut() {
        if let Some(instance) = &shape.instance
            && let Ok(template) = assets.get_shape_template(&files::resolve(&directory, &instance.source))
        {
            Arc::make_mut(shape).adopt_template(template);
        }
    }
}

/// Reads a template without linking its tileset.
pub(super) fn read_unlinked_template(path: &Path, assets: &AssetCache) -> Result<Template> {
    let mut template = assets.parse(path, format::read_template)?;
    template.directory = Aside(files::parent_directory(path).into());
    restore_member_types(&mut template, assets, |template| (&template.directory, template.style.syntax));
    Ok(template)
}

pub(super) fn read_template(path: &Path, assets: &AssetCache) -> Result<Template> {
    let mut template = read_unlinked_template(path, assets)?;
    if let Some(slot) = &mut template.tileset {
        link_slot(slot, files::parent_directory(path), assets);
    }
    Ok(template)
}

/// Returns the nearest `.tiled-project` in `directory` or above it. The search ends at the root of a bundle, whose
/// properties are already resolved.
pub(crate) fn find_tiled_project(directory: &Path, assets: &AssetCache) -> Result<Option<PathBuf>> {
    let is_bundle_root = |ancestor: &Path| {
        let text = assets.get_text(&ancestor.join(MANIFEST)).unwrap_or_default();
        serde_json::from_str::<Manifest>(&text).is_ok_and(|manifest| manifest.formats.contains_key(BUNDLE_FORMAT))
    };
    let found = assets.search_ancestors(directory, |ancestor| {
        let path = assets.list_files(ancestor, "tiled-project")?.iter().min().cloned();
        Ok((path.is_some() || is_bundle_root(ancestor)).then_some(path))
    })?;
    Ok(found.flatten())
}

/// Reads the types of the nearest `.tiled-project` in `directory` or above it, with paths relative to `directory`.
pub(super) fn read_custom_types(directory: &Path, assets: &AssetCache) -> Result<CustomTypes> {
    let Some(path) = find_tiled_project(directory, assets)? else { return Ok(CustomTypes::default()) };
    complete_custom_types(assets.parse(&path, format::read_custom_types)?, &path, directory, assets)
}

/// Adds the object types to the `types` of the project at `path`, and makes their paths relative to `directory`.
pub(super) fn complete_custom_types(
    mut types: CustomTypes,
    path: &Path,
    directory: &Path,
    assets: &AssetCache,
) -> Result<CustomTypes> {
    let project_directory = files::parent_directory(path);
    let directory = assets.source().to_absolute(directory);
    for class in types.classes.values_mut() {
        rebase_file_members(class, project_directory, &directory);
    }
    if !types.object_types_file.is_empty() {
        let path = files::resolve(project_directory, &types.object_types_file);
        for (name, mut class) in assets.parse(&path, format::read_object_types)? {
            for member in &mut class.members.0 {
                member.visit_mut(&mut |property| types.restore_member_types(property));
            }
            rebase_file_members(&mut class, files::parent_directory(&path), &directory);
            types.classes.replace(name, class);
        }
    }
    Ok(types)
}

/// Makes the `file` defaults of `class`, which are relative to `old_directory`, relative to `new_directory`.
pub(crate) fn rebase_file_members(class: &mut ClassType, old_directory: &Path, new_directory: &Path) {
    if old_directory == new_directory {
        return;
    }
    for member in &mut class.members.0 {
        member.visit_mut(&mut |property| {
            if let PropertyValue::File(file) = &mut property.value
                && !(file.is_empty() || files::is_anchored(file))
            {
                *file = files::reference(new_directory, &files::resolve(old_directory, file)).into();
            }
        });
    }
}

impl AssetCache {
    /// Returns the size of an `image` that a file in `directory` refers to, from its header where it has one.
    pub(crate) fn measure_image(&self, directory: &Path, image: &Image) -> Result<IVec2> {
        let path = files::resolve(directory, &image.source);
        match image.embedded.is_none().then(|| self.get_image_size(&path)) {
            Some(Ok(size)) => Ok(size),
            _ => Ok(self.image(directory, image)?.size),
        }
    }
}

/// Sets `measured` on those tile images of a collection whose size the file omits.
fn measure_tiles(tileset: &mut Tileset, assets: &AssetCache) {
    let images = tileset.tiles.iter_mut().filter_map(|tile| tile.image.as_mut());
    for image in images.filter(|image| image.size.min_element() <= 0 && !image.is_blank()) {
        *image.measured = assets.measure_image(&tileset.directory, image).unwrap_or_default();
    }
}

/// The syntax that the extension of a map's `path` selects.
pub fn syntax_of(path: &Path) -> Result<Syntax> {
    match &*files::extension(path) {
        "tmx" | "xml" => Ok(Syntax::Xml),
        "tmj" | "json" => Ok(Syntax::Json),
        _ => Err(Error::new(path, "a map's name must end in .tmx, .tmj or .json")),
    }
}
