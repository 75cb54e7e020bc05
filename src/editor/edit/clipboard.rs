//! Copied tiles and objects, and their translation into another map.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::objects::{ObjectHandle, get_object_bounds, locate_objects};
use super::prefab::copying::capture_instances;
use super::prefab_marker::{is_marker, remove_membership};
use super::region::clear_outside_links;
use super::stamp::Stamp;
use super::tileset_adoption::adopt_tilesets;
use crate::format_count;
use crate::geometry::{DVec2, IVec2};
use crate::map::{HasParts, Map, Object, TilesetSlot};
use crate::project::Relocation;

/// What was copied.
#[derive(Clone)]
pub enum ClipboardContent {
    Tiles(Stamp),
    /// The objects in their layers' order, and the centre of their bounding box on the plane.
    Objects(Vec<Object>, DVec2),
    /// Several layers with their objects, and the map cell that the region's first cell was on.
    Region(Arc<Map>, IVec2),
}

/// Copied content with what is needed to paste it into any map.
#[derive(Clone)]
pub struct Clipboard {
    pub content: ClipboardContent,
    /// The tilesets of the source map.
    tilesets: Vec<TilesetSlot>,
    /// The directory that the source map's paths are relative to.
    directory: PathBuf,
}

impl Clipboard {
    /// Copies a stamp that was captured in `map`.
    pub fn from_tiles(map: &Map, stamp: Stamp) -> Self {
        Self::new(map, ClipboardContent::Tiles(stamp))
    }

    /// Copies a `region` that was captured at the cell `origin` of `map`.
    pub fn from_region(map: &Map, region: Map, origin: IVec2) -> Self {
        Self::new(map, ClipboardContent::Region(Arc::new(region), origin))
    }

    /// Copies objects of `map` as plain objects, or as a region if the marker of a prefab instance is among them.
    pub fn from_objects(map: &Map, handles: &[ObjectHandle]) -> Self {
        if let Some((region, origin)) = capture_instances(map, handles) {
            return Self::from_region(map, region, origin);
        }
        let mut located_objects: Vec<_> = locate_objects(map, handles).collect();
        located_objects.retain(|located| !is_marker(located.object));
        located_objects.sort_by_key(|located| located.handle.index);
        let mut objects: Vec<_> = located_objects.iter().map(|located| located.object.clone()).collect();
        for object in &mut objects {
            remove_membership(object);
        }
        Self::new(map, ClipboardContent::Objects(objects, get_object_bounds(map, handles).unwrap_or_default().center()))
    }

    fn new(map: &Map, content: ClipboardContent) -> Self {
        Self { content, tilesets: map.tilesets.clone(), directory: map.directory.0.clone() }
    }

    /// Returns a short description, such as `3×2 tiles`.
    pub fn get_description(&self) -> String {
        match &self.content {
            ClipboardContent::Tiles(stamp) => format!("{}×{} tiles", stamp.area.size().x, stamp.area.size().y),
            ClipboardContent::Objects(objects, _) => format_count(objects.len(), "object"),
            ClipboardContent::Region(region, _) => format!("a region of {}×{} cells", region.size.x, region.size.y),
        }
    }

    /// Returns the content with the GIDs and paths of `map`, which gains the tilesets that it lacks. A region is
    /// translated only when it is placed.
    ///
    /// Unless `is_source_map`, links to objects that were not copied are cleared, because their ids mean other objects.
    pub fn translate_into(&self, map: &mut Map, is_source_map: bool) -> ClipboardContent {
        let mut content = self.content.clone();
        match &mut content {
            ClipboardContent::Tiles(stamp) => {
                let translate_gid =
                    adopt_tilesets(map, &self.tilesets, &self.directory, &mut stamp.grid.tiles().map(|(_, gid)| gid));
                stamp.grid.replace(translate_gid);
            }
            ClipboardContent::Objects(objects, _) => {
                let mut gids = objects.iter().map(|object| object.gid);
                let translate_gid = adopt_tilesets(map, &self.tilesets, &self.directory, &mut gids);
                let relocation = Relocation::new(&map.directory);
                let copied_ids: FxHashSet<u32> = objects.iter().map(|object| object.id).collect();
                for object in objects {
                    object.gid = translate_gid(object.gid);
                    object.visit_paths(|path| *path = relocation.unmoved_reference(&self.directory, path).into());
                    if !is_source_map {
                        clear_outside_links(object, &copied_ids);
                    }
                }
            }
            ClipboardContent::Region(..) => {}
        }
        content
    }
}
