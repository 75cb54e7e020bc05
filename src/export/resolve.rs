//! Builds the model that all formats export: a map with embedded tilesets, detached templates, resolved properties
//! and unique ids. Its paths are still relative to the source map, and its GIDs are those of the source.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::format;
use crate::geometry::{DVec2, IVec2};
use crate::map::{
    Aside, ClassUsage, Content, CustomTypes, EditorSettings, FORMAT_VERSION, Gid, Image, ImageLayer, Layer, Map, Name,
    Object, Properties, Property, Syntax, TileRef, Tileset, TilesetSlot,
};
use crate::project::inheritance::PropertyChain;
use crate::project::{
    AssetCache, Error, LoadedMap, Result, Rules, Workspace, binding, detached, export_mark, files, rebased_tileset,
    template_base,
};

/// The Tiled release whose export the resolved model matches. Some loaders require the field.
const TILED_VERSION: &str = "1.12.1";

/// Resolves a map as Tiled's export does with templates detached, properties resolved and tilesets embedded.
pub fn resolve_map(loaded: &LoadedMap, workspace: &Workspace) -> Result<Map> {
    let assets = &workspace.assets;
    let types = &loaded.project.types;
    require_templates(&loaded.map, assets)?;
    // Without its classes, the export would silently lack their defaults.
    assets.custom_types(&loaded.map.directory)?;
    let mut map = loaded.map.clone();
    resolve_objects(&mut map, &loaded.map, types);
    remove_missing_tilesets(&mut map, assets)?;
    map.tilesets.sort_by_key(|slot| slot.first_gid);
    for slot in &mut map.tilesets {
        let tileset = Arc::new(resolve_tileset(&slot.tileset, &loaded.map, types, assets));
        *slot = TilesetSlot { first_gid: slot.first_gid, tileset, ..TilesetSlot::default() };
    }
    resolve_layers(&mut map, &loaded.map.directory, types, assets);
    assign_ids(&mut map);
    map.properties = PropertyChain::for_map(types, &map).resolve_all();
    map.version = FORMAT_VERSION.into();
    map.tiled_version = TILED_VERSION.into();
    map.editor_settings = EditorSettings::default();
    Ok(map)
}

/// As [`resolve_map`]. If the map has opted in, its objects also get the field defaults of their kinds.
pub fn resolve_with_kind_defaults(loaded: &LoadedMap, workspace: &Workspace) -> Result<Map> {
    let mut map = resolve_map(loaded, workspace)?;
    if workspace.has_opted_in(loaded) {
        add_kind_defaults(&mut map, &loaded.project.rules);
    }
    Ok(map)
}

/// Returns the errors of the images, tilesets and templates of `map`. Only the header of an image file is read.
pub fn list_asset_errors(map: &Map, assets: &AssetCache) -> Vec<Error> {
    let images = AssetCache::images_of(map).into_iter();
    let mut errors: Vec<_> =
        images.filter_map(|(directory, image)| assets.measure_image(directory, image).err()).collect();
    errors.extend(assets.unlinked(map));
    errors.sort_by(|left, right| left.path.cmp(&right.path));
    errors
}

/// Lists the data that [`resolve_map`] omits.
pub fn list_losses(loaded: &LoadedMap) -> Vec<String> {
    let slots = loaded.map.tilesets.iter().filter(|slot| slot.is_tileds_own());
    slots.map(|slot| format!("The tiles of {} exist only inside Tiled, and are left out", slot.source)).collect()
}

/// Serializes a resolved map with an export mark, and appends the writer's warnings.
pub fn serialize_map(map: &Map, syntax: Syntax, loaded: &LoadedMap, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    let output =
        format::write_fresh_map(map, syntax, &loaded.project.types).map_err(|cause| Error::new(&loaded.path, cause))?;
    warnings.extend(output.notes);
    Ok(export_mark::mark_map(output.bytes, syntax))
}

/// Fails if the template of an object or of a collision shape cannot be read.
fn require_templates(map: &Map, assets: &AssetCache) -> Result<()> {
    for instance in map.instances().into_iter().filter(|instance| instance.template.is_none()) {
        assets.template(&files::resolve(&map.directory, &instance.source))?;
    }
    for tileset in map.all_tilesets() {
        for instance in tileset.unlinked_shapes() {
            assets.template(&files::resolve(&tileset.directory, &instance.source))?;
        }
    }
    Ok(())
}

/// Removes the tilesets that cannot be read. Fails if the map uses a tile of one, unless it is internal to Tiled.
fn remove_missing_tilesets(map: &mut Map, assets: &AssetCache) -> Result<()> {
    let slots = map.tilesets.clone();
    for slot in slots.iter().filter(|slot| slot.tileset.missing) {
        let is_in_slot = |gid| TileRef::find(&slots, gid).is_some_and(|tile| Arc::ptr_eq(tile.tileset, &slot.tileset));
        if slot.is_tileds_own() {
            super::gids::replace_gids(map, |gid| if is_in_slot(gid) { Gid::EMPTY } else { gid });
        } else if map.gids().any(is_in_slot) {
            assets.tileset(&files::resolve(&map.directory, &slot.source))?;
        }
    }
    map.tilesets.retain(|slot| !slot.tileset.missing);
    Ok(())
}

/// Detaches `object` from the template object `base`, and gives it its inherited class and properties.
fn resolve_object(object: &Object, base: Option<&Object>, source: &Map, types: &CustomTypes) -> Object {
    let mut resolved = base.map_or_else(|| Object { instance: None, ..object.clone() }, |base| detached(object, base));
    resolved.class = source.class_of(object).into();
    resolved.properties = PropertyChain::for_object(types, source, object).resolve_all();
    resolved
}

fn resolve_objects(map: &mut Map, source: &Map, types: &CustomTypes) {
    // A template's tileset is added to the map only if an instance inherits the tile.
    let mut bases = FxHashMap::<&Name, Object>::default();
    for object in source.objects().filter(|object| object.gid.is_empty()) {
        if let Some((instance, template)) = object.instance.as_ref().zip(object.template()) {
            bases.entry(&instance.source).or_insert_with(|| template_base(template, map));
        }
    }
    let projection = source.projection();
    let needs_resolving = |object: &Object| {
        object.instance.is_some()
            || !object.gid.is_empty()
            || object.properties.iter().any(|property| !property.custom_type.is_empty() || !property.value.is_scalar())
            || !object.properties.0.is_sorted_by(|a, b| a.name < b.name)
            || types.get_class_members(&object.class, ClassUsage::OBJECT).is_some()
    };
    map.edit_objects(needs_resolving, |object| {
        let base = object.instance.as_ref().and_then(|instance| bases.get(&instance.source));
        let mut resolved =
            resolve_object(object, base.or(object.template().map(|template| &template.object)), source, types);
        if source.tile_of(object).is_some() {
            object.size = resolved.size;
            resolved.size = source.place(&projection, object).frame.size();
        }
        *object = resolved;
    });
}

fn add_kind_defaults(map: &mut Map, rules: &Rules) {
    let resolved = map.clone();
    map.visit_layers_mut(|layer| {
        let find_kind = rules.kinds_on(&resolved, layer);
        let Some(objects) = layer.objects_mut() else { return };
        for object in objects.iter_mut() {
            let Some(matched) = find_kind(object) else { continue };
            for (name, field) in &matched.kind.fields {
                if let Some(default) = field.stated_default().filter(|_| object.properties.find(name).is_none()) {
                    Arc::make_mut(object).properties.put(Property::new(name, binding::property(&default, field)));
                }
            }
        }
    });
}

fn resolve_layers(map: &mut Map, directory: &Path, types: &CustomTypes, assets: &AssetCache) {
    let projection = map.projection();
    let is_infinite = map.infinite;
    map.visit_layers_mut(|layer| {
        layer.offset = layer.own_offset();
        if layer.grid().is_some() {
            layer.offset += projection.tile_origin(layer.first_cell()) - projection.tile_origin(IVec2::ZERO);
        }
        layer.position = DVec2::ZERO;
        layer.properties = PropertyChain::for_layer(types, layer).resolve_all();
        match &mut layer.content {
            Content::Tiles(tiles) if is_infinite => tiles.stored = Aside(None),
            Content::Image(ImageLayer { image: Some(image), .. }) => update_image_size(image, directory, assets),
            _ => {}
        }
    });
}

/// Sets the size of `image` to that of its file. An unreadable image keeps its declared size.
fn update_image_size(image: &mut Image, directory: &Path, assets: &AssetCache) {
    image.size = assets.measure_image(directory, image).unwrap_or(image.size.max(IVec2::ONE));
}

/// Returns `tileset` for embedding in `map`, with the sizes and counts of its actual images.
fn resolve_tileset(tileset: &Tileset, map: &Map, types: &CustomTypes, assets: &AssetCache) -> Tileset {
    let mut tileset = rebased_tileset(tileset, &map.directory);
    tileset.image = tileset.image.filter(|image| !image.is_blank());
    let tile_images = tileset.tiles.iter_mut().filter_map(|tile| tile.image.as_mut());
    for image in tile_images.chain(&mut tileset.image) {
        update_image_size(image, &map.directory, assets);
    }
    let layout = tileset.image.as_ref().map(|image| tileset.sheet_layout(image.size));
    tileset.columns = Some(layout.map_or(0, |layout| layout.x as u32));
    tileset.tile_count =
        Some(layout.map_or(tileset.tiles.iter().len(), |layout| layout.element_product() as usize) as u32);
    tileset.modernise_terrain();

    let resolve_properties = |properties: &mut Properties, class: &str, usage| {
        *properties = PropertyChain::new(types, properties, class, usage).resolve_all();
    };
    resolve_properties(&mut tileset.properties, &tileset.class, ClassUsage::TILESET);
    for tile in tileset.tiles.iter_mut() {
        tile.properties = PropertyChain::for_tile(types, tile).resolve_all();
        if let Some(layer) = &mut tile.collision {
            resolve_collision_layer(layer, map, types);
        }
    }
    for set in &mut tileset.wang_sets {
        resolve_properties(&mut set.properties, &set.class, ClassUsage::WANGSET);
        for color in &mut set.colors {
            resolve_properties(&mut color.properties, &color.class, ClassUsage::WANGCOLOR);
        }
    }
    tileset.version.clear();
    tileset.tiled_version.clear();
    tileset.editor_settings = EditorSettings::default();
    tileset
}

fn resolve_collision_layer(layer: &mut Layer, map: &Map, types: &CustomTypes) {
    // Its properties are now the tile's. Class members are not added, because a reader would move those to the tile too.
    layer.properties = Properties::default();
    let mut ids = IdAllocator::new(layer.objects().iter().map(|shape| shape.id));
    for shape in layer.objects_mut().into_iter().flat_map(|shapes| shapes.iter_mut()) {
        let resolved = resolve_object(shape, shape.template().map(|template| &template.object), map, types);
        *shape = Arc::new(Object { id: ids.claim_id(shape.id), gid: shape.gid, ..resolved });
    }
}

/// Replaces missing and duplicate ids by ones above the highest, in the same order as the level compiler.
struct IdAllocator {
    highest_id: u32,
    claimed_ids: FxHashSet<u32>,
}

impl IdAllocator {
    fn new(ids: impl Iterator<Item = u32>) -> Self {
        Self { highest_id: ids.max().unwrap_or(0), claimed_ids: FxHashSet::default() }
    }

    /// Returns `id` if it is neither zero nor claimed, and otherwise an unused id.
    fn claim_id(&mut self, mut id: u32) -> u32 {
        while id == 0 || !self.claimed_ids.insert(id) {
            self.highest_id = self.highest_id.wrapping_add(1);
            id = self.highest_id;
        }
        id
    }
}

fn assign_ids(map: &mut Map) {
    let mut layer_ids = IdAllocator::new(map.all_layers().map(|layer| layer.id));
    let mut object_ids = IdAllocator::new(map.objects().map(|object| object.id));
    map.visit_layers_mut(|layer| {
        layer.id = layer_ids.claim_id(layer.id);
        for object in layer.objects_mut().into_iter().flat_map(|objects| objects.iter_mut()) {
            let id = object_ids.claim_id(object.id);
            if id != object.id {
                Arc::make_mut(object).id = id;
            }
        }
    });
    map.next_layer_id = map.next_layer_id.max(layer_ids.highest_id.saturating_add(1));
    map.next_object_id = map.next_object_id.max(object_ids.highest_id.saturating_add(1));
}
