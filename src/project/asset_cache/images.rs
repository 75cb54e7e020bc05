//! The pictures in the cache: image files, embedded images, and maps that are used as images.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::assets::AssetKey;
use super::{AssetCache, DerivedAsset};
use crate::format::art::ArtFormat;
use crate::format::{self, limits};
use crate::geometry::{Color, IVec2};
use crate::map::{Content, EmbeddedImage, Image, Map};
use crate::parallel::map_in_parallel;
use crate::project::{Error, ErrorKind, LoadedMap, Picture, Project, Result, encode_rgba_png, files, load};

/// The longest chain of maps in which each is an image of the previous one.
const MAX_MAP_IMAGE_DEPTH: usize = 16;

/// The prefix of an image file that usually contains its size.
const IMAGE_HEADER_BYTES: usize = 4096;

/// Draws a map that is used as the image of a tileset, a tile or an image layer. Returns the cause of a failure.
pub type MapRasterizer = fn(&LoadedMap, &AssetCache) -> std::result::Result<Picture, String>;

/// The result of [`ArtFormat::detect`] for a file, as the cache holds it.
struct DetectedArtFormat(Option<ArtFormat>);

impl DerivedAsset for DetectedArtFormat {
    fn load_asset(path: &Path, assets: &AssetCache) -> Result<Self> {
        assets.observe_path(path);
        let is_bitmap = image::guess_format(&assets.source().read_prefix(path, IMAGE_HEADER_BYTES)?).is_ok();
        Ok(Self(if is_bitmap { None } else { ArtFormat::detect(&assets.read(path)?) }))
    }
}

impl AssetCache {
    /// The picture in an image file or of a map file, with `color_key` made transparent.
    pub fn picture(&self, path: &Path, color_key: Option<Color>) -> Result<Arc<Picture>> {
        if let Some(index) = self.map_image_stack.iter().position(|ancestor| ancestor == path) {
            let names: Vec<_> = self.map_image_stack[index..].iter().map(|ancestor| files::name(ancestor)).collect();
            let cause = format!("map is used as its own image: {} -> {}", names.join(" -> "), files::name(path));
            return Err(self.record_cycle(path, cause));
        }
        self.get_asset(AssetKey::Picture { path: path.into(), color_key })
    }

    /// The picture in an image file whose colors are already multiplied by their alpha.
    pub fn premultiplied_picture(&self, path: &Path) -> Result<Arc<Picture>> {
        self.get_asset(AssetKey::PremultipliedPicture(path.into()))
    }

    /// The picture of an `image` that a file in `directory` refers to or embeds.
    pub fn image(&self, directory: &Path, image: &Image) -> Result<Arc<Picture>> {
        let Some(embedded) = &image.embedded else {
            return self.picture(&files::resolve(directory, &image.source), image.color_key);
        };
        self.get_embedded_picture(directory, embedded, image.color_key, |_| {
            Picture::decode(&embedded.bytes, image.color_key)
        })
    }

    fn get_embedded_picture(
        &self,
        directory: &Path,
        embedded: &EmbeddedImage,
        color_key: Option<Color>,
        decode: impl FnOnce(&Self) -> std::result::Result<Picture, String>,
    ) -> Result<Arc<Picture>> {
        let key = (embedded.bytes.as_ptr().addr(), color_key);
        let (_, picture) = self.get_or_compute(&self.shared.tables.embedded_pictures, key, |_, assets| {
            let picture = decode(assets).map_err(|cause| Error::new(&directory.join("(embedded image)"), cause));
            (Arc::downgrade(&embedded.bytes), picture.map(Arc::new))
        });
        picture
    }

    /// Every image that `map` shows, with the directory that its `source` is relative to.
    pub fn images_of(map: &Map) -> Vec<(&Path, &Image)> {
        let tileset_images = map
            .all_tilesets()
            .into_iter()
            .flat_map(|tileset| tileset.images().map(|image| (tileset.directory.as_path(), image)));
        let layer_images = map.all_layers().filter_map(|layer| match &layer.content {
            Content::Image(content) => Some((map.directory.as_path(), content.image.as_ref()?)),
            _ => None,
        });
        tileset_images.chain(layer_images).filter(|(_, image)| !image.is_blank()).collect()
    }

    /// Loads the images of `map` in parallel, and returns their errors with those of [`Self::unlinked`].
    pub fn preload(&self, map: &Map) -> Vec<Error> {
        let mut images = Self::images_of(map);
        images.dedup();
        self.refuse_excess_images(&images);
        let results: Vec<_> = map_in_parallel(&images, |(directory, image)| self.image(directory, image));
        let mut errors: Vec<_> = results.into_iter().filter_map(Result::err).collect();
        errors.extend(self.unlinked(map));
        errors.sort_by(|left, right| left.path.cmp(&right.path));
        errors.dedup();
        errors
    }

    /// Whether the image reference `path` names a map.
    pub fn is_map_image(&self, path: &Path) -> bool {
        self.get_image_size(path).is_err() && self.picture(path, None).is_ok()
    }

    /// Whether the image reference `path` names an Aseprite or SVG file.
    pub fn is_art_image(&self, path: &Path) -> bool {
        self.get_derived::<DetectedArtFormat>(path).is_ok_and(|detected| detected.0.is_some())
    }

    /// Returns a file name and a content that any program can load for the image at `path`: a PNG for an Aseprite
    /// file, an SVG image or a map, and otherwise those of the file unchanged.
    pub fn read_portable_image(&self, path: &Path) -> Result<(String, Vec<u8>)> {
        let bytes = self.read(path)?;
        let png = if let Some(format) = ArtFormat::detect(&bytes) {
            format.decode_image(&bytes).and_then(|image| encode_rgba_png(&image, image.dimensions()))
        } else if Picture::decode_size(&bytes).is_ok() || format::read_map(&bytes).is_err() {
            return Ok((files::name(path).into(), bytes.into()));
        } else {
            self.picture(path, None)?.encode_png()
        };
        Ok((format!("{}.png", files::name(path)), png.map_err(|cause| Error::new(path, cause))?))
    }

    /// The size in the header of an image file, without decoding its pixels.
    pub(crate) fn get_image_size(&self, path: &Path) -> Result<IVec2> {
        Ok(*self.get_asset(AssetKey::ImageSize(path.into()))?)
    }

    pub(super) fn load_image_size(&self, path: &Path) -> Result<IVec2> {
        self.observe_path(path);
        let header = self.source().read_prefix(path, IMAGE_HEADER_BYTES)?;
        Picture::decode_size(&header).or_else(|_| self.parse(path, Picture::decode_size))
    }

    /// Caches an error for each of `images` that takes their total over [`limits::TOTAL_IMAGE_PIXELS`], so that it is
    /// never decoded. The error lasts until the next invalidation, which may have lowered the total.
    fn refuse_excess_images(&self, images: &[(&Path, &Image)]) {
        let resolve_path = |directory: &Path, image: &Image| files::resolve(directory, &image.source);
        let sizes: Vec<_> = map_in_parallel(images, |(directory, image)| match &image.embedded {
            Some(embedded) => Picture::decode_size(&embedded.bytes).unwrap_or_default(),
            None => self.get_image_size(&resolve_path(directory, image)).unwrap_or_default(),
        });
        let limit = limits::TOTAL_IMAGE_PIXELS;
        let mut total_pixels = 0;
        let mut counted_keys = FxHashSet::default();
        for ((directory, image), size) in images.iter().zip(sizes) {
            let key = AssetKey::Picture { path: resolve_path(directory, image), color_key: image.color_key };
            if image.embedded.is_none() && !counted_keys.insert(key.clone()) {
                continue;
            }
            let pixel_count = size.as_u64vec2().element_product();
            if total_pixels + pixel_count <= limit {
                total_pixels += pixel_count;
                continue;
            }
            let refuse = |assets: &Self| {
                assets.record(|dependencies| dependencies.is_volatile = true);
                format!("image of {}×{} takes its map over the limit of {limit} image pixels", size.x, size.y)
            };
            let table = &self.shared.tables.assets;
            match &image.embedded {
                Some(embedded) => {
                    _ = self.get_embedded_picture(directory, embedded, image.color_key, |assets| Err(refuse(assets)))
                }
                None => _ = self.get_or_compute(table, key, |key, assets| Err(Error::new(key.path(), refuse(assets)))),
            }
        }
    }

    /// Decodes an image file. As in Tiled, a file that is not an image may be a map, whatever its extension.
    pub(super) fn load_picture(&mut self, path: &Path, color_key: Option<Color>) -> Result<Picture> {
        let bytes = self.read(path)?;
        let decode_error = match Picture::decode(&bytes, color_key) {
            Ok(picture) => return Ok(picture),
            Err(cause) => Error::new(path, cause),
        };
        let map = match format::read_map(&bytes) {
            Ok(map) => map,
            Err(cause) if load::syntax_of(path).is_ok() => return Err(Error::new(path, cause)),
            Err(_) => return Err(decode_error),
        };
        let Some(rasterize) = self.shared.rasterizer else {
            return Err(Error::new(
                path,
                "a map that is used as an image needs a rasterizer (the Cargo feature `raster`)",
            ));
        };
        if self.map_image_stack.len() >= MAX_MAP_IMAGE_DEPTH {
            let cause = format!("maps that are used as images nest deeper than the limit of {MAX_MAP_IMAGE_DEPTH}");
            return Err(self.record_cycle(path, cause));
        }
        self.map_image_stack.push(path.into());
        let map = load::attach_map(map, path, self);
        // A picture with placeholders in it would hide the inner map's error from `check` and from exports.
        if let Some(error) = self.preload(&map).into_iter().next() {
            return Err(error);
        }
        let project = Arc::new(Project::without_rules(&map, self));
        let picture = rasterize(&LoadedMap { path: path.into(), map, project }, self);
        Ok(picture.map_err(|cause| Error::new(path, cause))?.with_color_key(color_key))
    }

    fn record_cycle(&self, path: &Path, cause: String) -> Error {
        self.record(|dependencies| dependencies.is_volatile = true);
        Error::with_kind(path, ErrorKind::Cycle, cause)
    }
}
