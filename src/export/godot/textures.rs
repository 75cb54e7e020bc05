//! The image files of an export.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::ImageFormat;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Context;
use crate::export::ExportJob;
use crate::map::Image;
use crate::parallel::map_in_parallel;
use crate::project::{Error, Picture, Result, files};

const IMAGE_DIRECTORY: &str = "images";

/// The images that scenes and tile sets refer to. Their paths are `res://` URLs, or relative to the output directory.
#[derive(Default)]
pub struct Textures {
    /// The path, the source and the content of each copied file.
    copies: Vec<(String, PathBuf, Vec<u8>)>,
    /// The path and the pixels of each PNG file to encode.
    pictures: Vec<(String, Arc<Picture>)>,
    /// Indices into `pictures` by the hash of the pixels.
    picture_indices: FxHashMap<u64, usize>,
    /// By [`Picture::id`].
    paths: FxHashMap<u64, String>,
    /// In lower case, because some file systems ignore case.
    used_names: FxHashSet<String>,
}

impl Textures {
    /// Returns the path of `picture`, which was decoded from the `image` of a file in `directory`. An image that Godot
    /// can load from where it is stays there.
    pub fn add_image(
        &mut self,
        picture: &Arc<Picture>,
        directory: &Path,
        image: &Image,
        context: Context,
    ) -> Result<String> {
        if let Some(path) = self.paths.get(&picture.id) {
            return Ok(path.clone());
        }
        if picture.id == Picture::placeholder().id {
            return Ok(self.add_picture(picture, "missing"));
        }
        if image.embedded.is_some() {
            return Ok(self.add_picture(picture, "embedded"));
        }
        let source = files::resolve(directory, &image.source);
        let (_, bytes) = context.job.workspace.assets.read_portable_image(&source)?;
        // Godot has no color keys and no GIF decoder, and it selects the decoder by the extension.
        let path = match image::guess_format(&bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) if image.color_key.is_none() => {
                if ImageFormat::from_path(&source).ok() == Some(format)
                    && ["png", "jpg", "jpeg"].contains(&&*files::extension(&source))
                    && context.project.is_imported(&source)
                {
                    context.project.format_path(&source)
                } else {
                    let path = self.claim_path(&files::stem(&source), format.extensions_str()[0]);
                    self.copies.push((path.clone(), source, bytes));
                    path
                }
            }
            _ => self.add_picture(picture, &files::stem(&source)),
        };
        self.paths.insert(picture.id, path.clone());
        Ok(path)
    }

    /// Returns the path of `picture`, which becomes a PNG file named after `stem` unless an equal one has been added.
    pub fn add_picture(&mut self, picture: &Arc<Picture>, stem: &str) -> String {
        if let Some(path) = self.paths.get(&picture.id) {
            return path.clone();
        }
        let hash = FxBuildHasher.hash_one(picture.pixels.as_flattened());
        let candidate = self.picture_indices.get(&hash).map(|index| &self.pictures[*index]);
        let path = match candidate.filter(|(_, other)| other.size == picture.size && other.pixels == picture.pixels) {
            Some((path, _)) => path.clone(),
            None => {
                let path = self.claim_path(stem, "png");
                self.picture_indices.insert(hash, self.pictures.len());
                self.pictures.push((path.clone(), picture.clone()));
                path
            }
        };
        self.paths.insert(picture.id, path.clone());
        path
    }

    fn claim_path(&mut self, stem: &str, extension: &str) -> String {
        let preferred_name = format!("{}.{extension}", files::safe_name(stem));
        let is_free = |name: &Path| self.used_names.insert(name.to_string_lossy().to_lowercase());
        format!("{IMAGE_DIRECTORY}/{}", files::free_name(Path::new(&preferred_name), is_free).display())
    }

    /// Adds the files to `job`.
    pub fn add_files(self, job: &mut ExportJob) -> Result<()> {
        let encoded: Vec<_> = map_in_parallel(&self.pictures, |(_, picture)| picture.encode_png());
        for ((path, _), bytes) in self.pictures.iter().zip(encoded) {
            job.add_file(Path::new(path), bytes.map_err(|cause| Error::new(Path::new(path), cause))?);
        }
        for (path, source, bytes) in self.copies {
            job.add_file(Path::new(&path), bytes);
            job.copied_sources.push(source);
        }
        Ok(())
    }
}
