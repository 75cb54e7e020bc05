//! The frames and animations of all of a project's atlases, by name.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::atlases::AtlasKey;
use super::{AssetCache, AtlasSource, Error, LoadedAtlas, Picture, PoseRule, Result, Rules, files};
use crate::engine::CELL;
use crate::format::atlas::{Atlas, Frame};
use crate::geometry::{DVec2, IVec2};
use crate::map::{Map, Name};
use crate::parallel::map_in_parallel;

/// A frame with its picture.
#[derive(Clone, Debug)]
pub struct Sprite {
    /// The page of the atlas.
    pub picture: Arc<Picture>,
    /// Its area on the page.
    pub frame: Frame,
    /// The size of one of its pixels in px of the game.
    pub pixel: DVec2,
}

/// A frame, or an animation of several.
#[derive(Clone, Debug)]
pub struct Clip {
    /// Its frames in order; at least one.
    pub sprites: Vec<Arc<Sprite>>,
    /// Seconds per frame, if the atlas gives one value for the whole animation.
    pub frame_length: Option<f64>,
    /// Whether it stops on its last frame instead of looping.
    pub plays_once: bool,
    /// Its index in [`SpriteBank::atlases`].
    pub atlas: usize,
}

/// Clips by name. Later atlases take precedence, so a project's own replace a preset's.
#[derive(Default)]
pub struct SpriteBank {
    /// Every frame and animation.
    pub clips: IndexMap<Name, Clip>,
    /// The name, the settings and the content of each atlas that could be read.
    pub atlases: Vec<(Name, AtlasSource, Arc<LoadedAtlas>)>,
    /// Indices into `clips` by [`normalize_name`].
    aliases: FxHashMap<Name, usize>,
}

/// One atlas of a sprite bank.
struct AtlasEntry {
    name: Name,
    source: AtlasSource,
    /// Whether it was found by listing a directory, and so may be a JSON file of another kind.
    is_optional: bool,
}

/// Everything apart from file contents that a [`SpriteBank`] is built from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SpriteBankKey {
    /// The name, the files, the prefix, the bits of `tile_size`, and `is_optional` of each atlas.
    atlases: Vec<(Name, AtlasKey, Name, Option<u64>, bool)>,
    map_tile_size: IVec2,
    frame_lists: Vec<Name>,
}

/// Returns `name` without a file extension, in lower case, with `_` for `-` and space.
fn normalize_name(name: &str) -> Name {
    Atlas::without_extension(name).to_lowercase().replace(['-', ' '], "_").into()
}

impl SpriteBank {
    /// Returns the bank for `rules` and `map`, which is cached, and the errors of its atlases.
    pub(super) fn load(rules: &Rules, map: &Map, assets: &AssetCache) -> (Arc<Self>, Vec<Error>) {
        let mut errors = Vec::new();
        let mut entries = Vec::new();
        for (name, source) in &rules.atlases {
            match expand_atlas_source(name, source, map, assets) {
                Ok(expanded) => entries.extend(expanded),
                Err(error) => errors.push(error),
            }
        }
        let poses = rules.all_kinds().flat_map(|matched| matched.kind.sprite.poses.values());
        let listing_poses: Vec<_> = poses.filter(|pose| pose.frames.contains(',')).collect();
        let get_key = |AtlasEntry { name, source, is_optional }: &AtlasEntry| {
            (
                name.clone(),
                AtlasKey::new(source),
                source.prefix.clone(),
                source.tile_size.map(f64::to_bits),
                *is_optional,
            )
        };
        let key = SpriteBankKey {
            atlases: entries.iter().map(get_key).collect(),
            map_tile_size: map.tile_size,
            frame_lists: listing_poses.iter().map(|pose| pose.frames.clone()).collect(),
        };
        let (bank, atlas_errors) = assets.get_sprite_bank(key, |assets| {
            let (mut bank, atlas_errors) = Self::from_atlases(entries, map.tile_size, assets);
            for pose in listing_poses {
                bank.add_frame_list(pose);
            }
            (Arc::new(bank), atlas_errors)
        });
        errors.extend(atlas_errors);
        (bank, errors)
    }

    fn from_atlases(entries: Vec<AtlasEntry>, map_tile_size: IVec2, assets: &AssetCache) -> (Self, Vec<Error>) {
        let results: Vec<_> = map_in_parallel(&entries, |entry| {
            let loaded = assets.get_atlas(&entry.source)?;
            let pages: Vec<_> =
                (0..loaded.images.len()).map(|index| assets.get_atlas_page(&entry.source, index)).collect();
            Ok((loaded, pages))
        });
        let mut bank = Self::default();
        let mut errors = Vec::new();
        for (AtlasEntry { name, source, is_optional }, result) in entries.into_iter().zip(results) {
            let is_reported = |error: &Error| !is_optional || error.is_pending();
            match result {
                Err(error) => errors.extend(Some(error).filter(is_reported)),
                Ok((loaded, pages)) => {
                    bank.add_atlas(&loaded.atlas, &pages, &source, map_tile_size);
                    bank.atlases.push((name, source, loaded));
                    errors.extend(pages.into_iter().filter_map(Result::err).filter(is_reported));
                }
            }
        }
        (bank, errors)
    }

    /// Adds the animations and then the frames of `atlas`. An animation takes precedence over a frame of its name.
    fn add_atlas(&mut self, atlas: &Atlas, pages: &[Result<Arc<Picture>>], source: &AtlasSource, map_tile_size: IVec2) {
        let pixel = CELL / source.tile_size.map_or(map_tile_size.as_dvec2(), DVec2::splat).max(DVec2::ONE);
        let create_sprite = |frame: &Frame| {
            let picture = pages.get(frame.page)?.as_ref().ok()?.clone();
            let scale = frame.scale.filter(|_| source.tile_size.is_none()).unwrap_or(1.0);
            Some(Arc::new(Sprite { picture, frame: frame.clone(), pixel: pixel / scale }))
        };
        let sprites: Vec<_> = atlas.frames.iter().map(create_sprite).collect();
        let atlas_index = self.atlases.len();
        let add_prefix = |name: &str| Name::from(format!("{}{name}", source.prefix));

        // The names and the aliases of this atlas's animations.
        let mut animation_names = FxHashSet::default();
        for (name, animation) in &atlas.animations {
            let sprites: Vec<_> = animation.frames.iter().filter_map(|&index| sprites[index].clone()).collect();
            if sprites.is_empty() {
                continue;
            }
            let name = add_prefix(name);
            let alias = normalize_name(&name);
            let clip = Clip {
                sprites,
                frame_length: animation.frame_length,
                plays_once: animation.plays_once,
                atlas: atlas_index,
            };
            self.aliases.insert(alias.clone(), self.clips.insert_full(name.clone(), clip).0);
            animation_names.extend([name, alias]);
        }
        for sprite in sprites.into_iter().flatten() {
            let name = add_prefix(&sprite.frame.name);
            if animation_names.contains(&name) {
                continue;
            }
            let alias = normalize_name(&name);
            let clip = Clip { sprites: vec![sprite], frame_length: None, plays_once: false, atlas: atlas_index };
            let (clip_index, _) = self.clips.insert_full(name, clip);
            if !animation_names.contains(&alias) {
                self.aliases.insert(alias, clip_index);
            }
        }
    }

    /// Adds a clip for a `pose` whose `frames` lists several clips.
    fn add_frame_list(&mut self, pose: &PoseRule) {
        let listed: Vec<_> = pose.listed().filter_map(|name| self.clip(name)).collect();
        if listed.len() > 1 && self.clip(&pose.frames).is_none() {
            let sprites = listed.iter().flat_map(|clip| clip.sprites.clone()).collect();
            let clip = Clip { sprites, frame_length: None, plays_once: false, atlas: listed[0].atlas };
            self.clips.insert(pose.frames.clone(), clip);
        }
    }

    /// The clip of this name, in any letter case and with or without a file extension.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.get(name).or_else(|| self.aliases.get(&normalize_name(name)).map(|&index| &self.clips[index]))
    }
}

/// Returns the atlas of `source`, or with `folder_near_map` each JSON file in that directory.
fn expand_atlas_source(name: &Name, source: &AtlasSource, map: &Map, assets: &AssetCache) -> Result<Vec<AtlasEntry>> {
    if source.folder_near_map.is_empty() {
        return Ok(vec![AtlasEntry { name: name.clone(), source: source.clone(), is_optional: false }]);
    }
    let found = assets.search_ancestors(&map.directory, |ancestor| {
        let directory = files::resolve(ancestor, &source.folder_near_map);
        Ok(assets.is_directory(&directory)?.then_some(directory))
    })?;
    let Some(directory) = found else { return Ok(Vec::new()) };
    let mut entries = Vec::new();
    for file in assets.list_files(&directory, "json")?.iter() {
        let stem = files::stem(file);
        let prefix = format!("{name}/{stem}_").into();
        let source = AtlasSource { file: file.clone(), prefix, folder_near_map: Name::default(), ..source.clone() };
        entries.push(AtlasEntry { name: format!("{name}-{stem}").into(), source, is_optional: true });
    }
    Ok(entries)
}
