//! Reading an atlas file with the other files of its pack, and finding its images.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::data_url::{decode_data_url, is_data_url};
use super::{AssetCache, AtlasSource, Error, Picture, Result, encode_rgba_png, files};
use crate::format::art::{ArtFormat, AsepriteSheet};
use crate::format::atlas::{self, Atlas, Grid};
use crate::geometry::IVec2;
use crate::map::Image;

/// The directories that are searched for an image, relative to the atlas.
const IMAGE_DIRECTORIES: &[&str] = &[".", "images", "img", "../images", "../assets", "../img/1", "../img", ".."];
const IMAGE_EXTENSIONS: &[&str] = &["png", "PNG", "webp", "jpg", "jpeg", "gif", "bmp", "svg"];
/// The most atlas files in one pack.
const MAX_PACK_FILES: usize = 256;

/// The fields of an [`AtlasSource`] that [`load_atlas`] uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct AtlasKey {
    pub file: PathBuf,
    images: Vec<PathBuf>,
    /// The size, margin and spacing.
    grid: Option<(IVec2, i32, i32)>,
}

impl AtlasKey {
    pub(super) fn new(source: &AtlasSource) -> Self {
        let grid = source.grid.map(|Grid { size, margin, spacing }| (size, margin, spacing));
        Self { file: source.file.clone(), images: source.images.clone(), grid }
    }

    pub(super) fn to_source(&self) -> AtlasSource {
        let grid = self.grid.map(|(size, margin, spacing)| Grid { size, margin, spacing });
        AtlasSource { file: self.file.clone(), images: self.images.clone(), grid, ..AtlasSource::default() }
    }
}

/// An atlas and the locations of its images.
#[derive(Clone, Debug, Default)]
pub struct LoadedAtlas {
    /// The frames of the whole pack.
    pub atlas: Atlas,
    /// The atlas files of the pack.
    pub files: Vec<PathBuf>,
    /// The file that holds the image of each page. For an embedded image that is the atlas file, so read the image
    /// with [`Self::read_page`].
    pub images: Vec<Result<PathBuf>>,
    /// The number of pages of the requested file, which come first.
    pub own_pages: usize,
    /// The content of each `data:` URL, and the sheet of an Aseprite file, by page index.
    embedded_images: FxHashMap<usize, Vec<u8>>,
    /// The JSON that describes the sheet, if the atlas is an Aseprite file.
    sheet_description: Option<Vec<u8>>,
}

impl LoadedAtlas {
    /// Returns the encoded image of the page at `index`, from its file or its `data:` URL.
    pub fn read_page<'a>(&'a self, index: usize, assets: &'a AssetCache) -> Result<Cow<'a, [u8]>> {
        match self.embedded_images.get(&index) {
            Some(bytes) => Ok(bytes.into()),
            None => assets.read(&self.images[index].clone()?),
        }
    }

    /// Returns the name and content of a file that any program can load in place of the page at `index`: a PNG for an
    /// Aseprite or SVG file. `None` if the image is embedded in the atlas file.
    pub fn read_portable_page(&self, index: usize, assets: &AssetCache) -> Result<Option<(String, Vec<u8>)>> {
        let path = self.images[index].clone()?;
        match self.embedded_images.get(&index) {
            Some(png) => Ok(self.sheet_description.is_some().then(|| (format_sheet_name(&path), png.clone()))),
            None => assets.read_portable_image(&path).map(Some),
        }
    }

    /// Returns the name and content of a JSON atlas that replaces the atlas file, if that is an Aseprite file.
    pub fn get_portable_description(&self) -> Option<(String, Vec<u8>)> {
        Some((format!("{}.json", files::name(&self.files[0])), self.sheet_description.clone()?))
    }

    /// Makes the Aseprite file `bytes` at `path` the content of the atlas.
    fn read_aseprite_file(&mut self, path: &Path, bytes: &[u8]) -> std::result::Result<(), String> {
        let sheet = AsepriteSheet::decode(bytes, &files::stem(path), &format_sheet_name(path))?;
        self.atlas = atlas::read_atlas(&sheet.description).map_err(|error| error.cause)?;
        self.embedded_images.insert(0, encode_rgba_png(&sheet.image, sheet.image.dimensions())?);
        self.images.push(Ok(path.into()));
        self.sheet_description = Some(sheet.description);
        Ok(())
    }

    /// Returns the decoded image of the page at `index`.
    pub(super) fn load_page(&self, index: usize, assets: &AssetCache) -> Result<Arc<Picture>> {
        // The page count is lower than `index` if the file changed after a cache miss was recorded.
        let image = self.images.get(index).ok_or_else(|| Error::new(&self.files[0], format!("no page {index}")))?;
        let path = image.clone()?;
        let decoded = match self.embedded_images.get(&index) {
            None if self.atlas.premultiplied => return assets.premultiplied_picture(&path),
            None => return assets.picture(&path, None),
            Some(bytes) if self.atlas.premultiplied => Picture::decode_premultiplied(bytes),
            Some(bytes) => Picture::decode(bytes, None),
        };
        decoded.map(Arc::new).map_err(|cause| Error::new(&path, format!("embedded image: {cause}")))
    }

    /// Appends the image of each page of `part`, which was read from `file`.
    fn add_images(&mut self, part: &Atlas, file: &Path, source: &AtlasSource, assets: &AssetCache) {
        for declared in &part.pages {
            let index = self.images.len();
            let configured = source.images.get(index).map(|image| assets.source().to_absolute(image));
            // `images` may name the atlas file itself for an embedded image, as `Self::images` does.
            let image = if is_data_url(declared) && configured.as_ref().is_none_or(|path| path == file) {
                decode_data_url(declared).map_err(|cause| Error::new(file, cause)).map(|bytes| {
                    self.embedded_images.insert(index, bytes);
                    file.to_owned()
                })
            } else {
                configured.map_or_else(|| find_image(file, declared, part.pages.len() == 1, assets), Ok)
            };
            self.images.push(image);
        }
    }

    /// Appends the other pack files that `part` names. Missing ones are skipped: the remaining frames are usable.
    fn add_related_files(&mut self, part: &Atlas, file: &Path, assets: &AssetCache) -> Result<()> {
        let directory = files::parent_directory(file);
        for reference in &part.related {
            let declared_path = files::resolve(directory, reference);
            let sibling_path = directory.join(&*files::name(&declared_path));
            if let Some(path) = find_first_file([declared_path, sibling_path], assets)?
                && !self.files.contains(&path)
                && self.files.len() < MAX_PACK_FILES
            {
                self.files.push(path);
            }
        }
        Ok(())
    }
}

/// Reads an atlas, or divides an image into a grid. [`AssetCache::get_atlas`] caches the result.
pub fn load_atlas(source: &AtlasSource, assets: &AssetCache) -> Result<LoadedAtlas> {
    let path = assets.source().to_absolute(&source.file);
    let mut loaded = LoadedAtlas { files: vec![path.clone()], own_pages: 1, ..LoadedAtlas::default() };
    if let Some(grid) = source.grid {
        let image = Image::new(&files::name(&path), assets.picture(&path, None)?.size);
        loaded.atlas = atlas::grid_atlas(&files::stem(&path), image, grid).map_err(|cause| Error::new(&path, cause))?;
        loaded.images.push(Ok(path));
    } else if ArtFormat::detect(&assets.read(&path)?) == Some(ArtFormat::Aseprite) {
        assets.parse(&path, |bytes| loaded.read_aseprite_file(&path, bytes))?;
    } else {
        let mut file_index = 0;
        while let Some(file) = loaded.files.get(file_index).cloned() {
            let part = assets.parse(&file, atlas::read_atlas)?;
            loaded.add_images(&part, &file, source, assets);
            loaded.add_related_files(&part, &file, assets)?;
            if file_index == 0 {
                loaded.own_pages = part.pages.len();
            }
            loaded.atlas.append(part);
            file_index += 1;
        }
    }
    loaded.atlas.group_numbered_frames();
    Ok(loaded)
}

fn format_sheet_name(aseprite_path: &Path) -> String {
    format!("{}-sheet.png", files::name(aseprite_path))
}

fn find_first_file(candidates: impl IntoIterator<Item = PathBuf>, assets: &AssetCache) -> Result<Option<PathBuf>> {
    for path in candidates {
        if assets.is_file(&path)? {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// Tries the `declared` path, and then its file name and the atlas's own stem in each of [`IMAGE_DIRECTORIES`].
fn find_image(atlas_path: &Path, declared: &str, is_only_page: bool, assets: &AssetCache) -> Result<PathBuf> {
    let directory = files::parent_directory(atlas_path);
    let declared = declared.split('?').next().unwrap_or(declared);
    let declared_path = (!declared.is_empty()).then(|| files::resolve(directory, declared));
    let mut names: Vec<_> = declared_path.iter().map(|path| files::name(path).into_owned()).collect();
    if is_only_page {
        names.extend(IMAGE_EXTENSIONS.iter().map(|extension| format!("{}.{extension}", files::stem(atlas_path))));
    }
    let nearby_paths = names.iter().flat_map(|name| {
        IMAGE_DIRECTORIES.iter().map(move |relative| files::resolve(directory, &format!("{relative}/{name}")))
    });
    find_first_file(declared_path.into_iter().chain(nearby_paths), assets)?.ok_or_else(|| {
        if declared.is_empty() {
            Error::new(atlas_path, "it names no image, and none is near it")
        } else {
            Error::new(atlas_path, format!("its image {declared} was not found"))
        }
    })
}
