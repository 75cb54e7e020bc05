//! The record of an instance: what it placed and what that covered. It is the base version when a changed prefab is
//! merged with the designer's changes, and is stored in a property of the marker.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};

use super::{PrefabError, check_prefab_size};
use crate::editor::edit::prefab_marker::RECORD_PROPERTY;
use crate::editor::edit::region::symmetry::Symmetry;
use crate::editor::edit::tileset_adoption::group_numbers_by_slot;
use crate::geometry::{IRect, IVec2};
use crate::map::{ElementKey, Gid, Layer, Map, Name, Object, TileGrid, TilesetSlot, get_declared_layout};

/// The start of the property's text. The rest is JSON, compressed with zlib and encoded in Base64.
const VERSION_PREFIX: &str = "1:";
const MAX_JSON_BYTES: u64 = 64 << 20;

/// The checksum of each field of an object, by field name.
pub type FieldChecksums = BTreeMap<Name, u32>;

/// One layer of the map within an instance, in the instance's cells.
#[derive(Clone)]
pub struct LayerRecord {
    pub key: ElementKey,
    /// The name of the prefab's layer that goes here, if any.
    pub source_name: Option<Name>,
    /// The prefab's tiles.
    pub placed: TileGrid,
    /// The tiles that the map had before.
    pub covered: TileGrid,
}

#[derive(Clone, Default)]
pub struct InstanceRecord {
    pub size: IVec2,
    /// Whether the first cell is in a shifted row or column of the prefab.
    pub is_shifted: bool,
    pub symmetry: Symmetry,
    pub layers: Vec<LayerRecord>,
    /// The prefab's objects as they were placed, by their ids in the prefab.
    pub objects: BTreeMap<u32, FieldChecksums>,
}

/// Identifies a tileset after the map's GIDs were renumbered.
#[derive(Serialize, Deserialize)]
struct StoredTileset {
    name: Name,
    tile_size: IVec2,
    /// The number of earlier tilesets with the same name and tile size.
    occurrence: usize,
    first_gid: u32,
    id_span: u32,
    column_count: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct StoredLayer {
    id: u32,
    name: Name,
    is_object_layer: bool,
    source_name: Option<Name>,
    /// GIDs row by row, without trailing zeros.
    placed: Vec<u32>,
    covered: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct StoredRecord {
    size: IVec2,
    is_shifted: bool,
    symmetry: Symmetry,
    tilesets: Vec<StoredTileset>,
    layers: Vec<StoredLayer>,
    objects: BTreeMap<u32, FieldChecksums>,
}

fn get_column_count(slot: &TilesetSlot) -> Option<u32> {
    get_declared_layout(&slot.tileset).map(|layout| layout.x as u32)
}

impl StoredTileset {
    fn new(map: &Map, index: usize, has_current_layout: bool) -> Self {
        let slot = &map.tilesets[index];
        let mut stored = Self {
            name: slot.tileset.name.clone(),
            tile_size: slot.tileset.tile_size,
            occurrence: 0,
            first_gid: slot.first_gid,
            id_span: slot.tileset.id_span(),
            column_count: get_column_count(slot).filter(|_| has_current_layout),
        };
        stored.occurrence = map.tilesets[..index].iter().filter(|other| stored.has_name_of(other)).count();
        stored
    }

    fn has_name_of(&self, slot: &TilesetSlot) -> bool {
        // The tile size of a collection is that of its largest image, so it changes.
        slot.tileset.name == self.name && (slot.tileset.image.is_none() || slot.tileset.tile_size == self.tile_size)
    }

    /// Finds it by name, or else, if it was renamed or its file is missing, by its GIDs.
    fn find_slot<'a>(&self, map: &'a Map) -> Option<&'a TilesetSlot> {
        let has_same_gids = |slot: &&TilesetSlot| {
            slot.first_gid == self.first_gid && (slot.tileset.missing || slot.tileset.id_span() == self.id_span)
        };
        let mut named_slots = map.tilesets.iter().filter(|slot| self.has_name_of(slot));
        named_slots.nth(self.occurrence).or_else(|| map.tilesets.iter().find(has_same_gids))
    }

    /// Returns the GID that the tile `gid` has in `slot`, whose image may have gained columns.
    fn translate_gid(&self, gid: Gid, slot: &TilesetSlot) -> Gid {
        let id = gid.number() - self.first_gid;
        let id = match self.column_count.zip(get_column_count(slot)) {
            Some((old_count, new_count)) if 0 < old_count && old_count < new_count => {
                (id / old_count).saturating_mul(new_count).saturating_add(id % old_count)
            }
            _ => id,
        };
        gid.with_number(slot.first_gid.saturating_add(id))
    }
}

impl StoredLayer {
    /// Finds it by name and id, or else by name, or else by id.
    fn find_layer<'a>(&self, map: &'a Map, used_layers: &[LayerRecord]) -> Option<&'a Layer> {
        let rank_layer = |layer: &Layer| (layer.name != self.name, self.id == 0 || layer.id != self.id);
        let has_type =
            |layer: &Layer| if self.is_object_layer { layer.is_object_layer() } else { layer.grid().is_some() };
        let is_candidate = |layer: &&Layer| {
            has_type(layer)
                && rank_layer(layer) != (true, true)
                && used_layers.iter().all(|used| used.key != *layer.key)
        };
        map.all_layers().filter(is_candidate).min_by_key(|layer| rank_layer(layer))
    }
}

impl InstanceRecord {
    pub fn find_layer(&self, key: ElementKey) -> Option<&LayerRecord> {
        self.layers.iter().find(|layer| layer.key == key)
    }

    /// Returns the text of the marker's property. `has_current_layouts` says whether the tile ids assume the column
    /// counts that the tilesets of `map` have.
    pub fn encode(&self, map: &Map, has_current_layouts: bool) -> Name {
        let list_gids = |grid: &TileGrid| {
            let mut gids = Vec::new();
            grid.read(IRect::new(IVec2::ZERO, self.size), &mut gids);
            gids.truncate(gids.iter().rposition(|gid| gid.0 != 0).map_or(0, |index| index + 1));
            Vec::from_iter(gids.into_iter().map(|gid| gid.0))
        };
        let mut layers = Vec::new();
        for layer in map.all_layers() {
            let Some(record) = self.find_layer(*layer.key) else { continue };
            let stored = StoredLayer {
                id: layer.id,
                name: layer.name.clone(),
                is_object_layer: layer.is_object_layer(),
                source_name: record.source_name.clone(),
                placed: list_gids(&record.placed),
                covered: list_gids(&record.covered),
            };
            if stored.source_name.is_some() || !stored.placed.is_empty() || !stored.covered.is_empty() {
                layers.push(stored);
            }
        }
        let gids = layers.iter().flat_map(|layer| layer.placed.iter().chain(&layer.covered)).map(|bits| Gid(*bits));
        let used_indices = group_numbers_by_slot(&map.tilesets, gids).into_keys();
        let stored = StoredRecord {
            size: self.size,
            is_shifted: self.is_shifted,
            symmetry: self.symmetry,
            tilesets: used_indices.map(|index| StoredTileset::new(map, index, has_current_layouts)).collect(),
            layers,
            objects: self.objects.clone(),
        };
        let json = serde_json::to_vec(&stored).expect("`StoredRecord` has only string and integer keys");
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        let bytes = encoder.write_all(&json).and_then(|()| encoder.finish()).expect("writing to a `Vec` cannot fail");
        format!("{VERSION_PREFIX}{}", BASE64.encode(bytes)).into()
    }

    /// Reads the record of `marker`, with the present GIDs and layers of `map`.
    pub fn decode(map: &Map, marker: &Object) -> Result<Self, PrefabError> {
        let parse_property = || {
            let text = marker.properties.get(RECORD_PROPERTY)?.as_str()?.trim().strip_prefix(VERSION_PREFIX)?;
            let mut json = Vec::new();
            ZlibDecoder::new(&BASE64.decode(text).ok()?[..]).take(MAX_JSON_BYTES).read_to_end(&mut json).ok()?;
            serde_json::from_slice::<StoredRecord>(&json).ok().filter(|stored| check_prefab_size(stored.size).is_ok())
        };
        let stored = parse_property().ok_or(PrefabError::InvalidRecord { marker_id: marker.id })?;
        let slots: Vec<_> = stored.tilesets.iter().map(|tileset| (tileset, tileset.find_slot(map))).collect();
        let translate_gid = |gid: Gid| {
            let candidates = slots.iter().filter(|(tileset, _)| tileset.first_gid <= gid.number());
            let (tileset, slot) = candidates.max_by_key(|(tileset, _)| tileset.first_gid)?;
            Some(tileset.translate_gid(gid, (*slot)?))
        };
        let build_grid = |gids: &[u32]| {
            let mut grid = TileGrid::default();
            for (cell, bits) in IRect::new(IVec2::ZERO, stored.size).cells().zip(gids).filter(|(_, bits)| **bits != 0) {
                grid.set(cell, translate_gid(Gid(*bits)).unwrap_or_default());
            }
            grid
        };
        let mut layers = Vec::new();
        for stored_layer in &stored.layers {
            if let Some(layer) = stored_layer.find_layer(map, &layers) {
                layers.push(LayerRecord {
                    key: *layer.key,
                    source_name: stored_layer.source_name.clone(),
                    placed: build_grid(&stored_layer.placed),
                    covered: build_grid(&stored_layer.covered),
                });
            }
        }
        let StoredRecord { size, is_shifted, symmetry, objects, .. } = stored;
        Ok(Self { size, is_shifted, symmetry, layers, objects })
    }
}
