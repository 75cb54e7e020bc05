//! Rewrites the file references of a resolved map for the output directory.

use std::path::Path;

use super::{ExportJob, resolve};
use crate::format::art::ArtFormat;
use crate::map::{HasParts, Image, Map, Object, Part, Property, PropertyValue};
use crate::progress::track_items;
use crate::project::{Error, LoadedMap, Relocation, Result, Workspace, encode_rgba_png, export_mark, files, names_map};

/// Serializes a resolved map as a marked file, and appends its warnings.
pub type MapSerializer = fn(Map, &LoadedMap, &mut Vec<String>) -> Result<Vec<u8>>;

/// Returns the path in a `file` property, or in a string property that by its name may refer to a map.
pub fn get_file_reference<'v>(name: &str, value: &'v PropertyValue) -> Option<&'v str> {
    match value {
        PropertyValue::File(path) if !path.is_empty() => Some(path),
        PropertyValue::String(text) if names_map(name) && text.contains('.') => Some(text),
        _ => None,
    }
}

/// Returns the extension and content of a new file for an image that a game cannot load from its source: one that is
/// embedded, is drawn from a map, or is an Aseprite or SVG file.
fn extract_image(image: &Image, directory: &Path, workspace: &Workspace) -> Result<Option<(String, Vec<u8>)>> {
    if let Some(embedded) = &image.embedded {
        if let Some(format) = ArtFormat::detect(&embedded.bytes) {
            let png =
                format.decode_image(&embedded.bytes).and_then(|image| encode_rgba_png(&image, image.dimensions()));
            return Ok(Some(("png".into(), png.map_err(|cause| Error::new(directory, cause))?)));
        }
        let extension = if embedded.format.is_empty() { "png" } else { &embedded.format };
        return Ok(Some((extension.into(), embedded.bytes.to_vec())));
    }
    let path = files::resolve(directory, &image.source);
    if !workspace.assets.is_art_image(&path) && !workspace.assets.is_map_image(&path) {
        return Ok(None);
    }
    let (_, png) = workspace.assets.read_portable_image(&path)?;
    Ok(Some(("png".into(), png)))
}

/// Returns how a file in `output_directory` refers to `reference`, which is relative to `map_directory`. Like Tiled,
/// it turns an absolute path or a `file:` URL into a relative path.
fn relocate_path(
    relocation: &mut Relocation,
    map_directory: &Path,
    output_directory: &Path,
    reference: &str,
) -> String {
    if Path::new(reference).is_absolute() || files::parse_file_url(reference).is_some() {
        return files::reference(output_directory, &files::resolve(map_directory, reference));
    }
    relocation.reference(map_directory, reference).replace('\\', "/")
}

impl ExportJob<'_> {
    /// Rewrites references to exported maps to their output names, and other `file` properties with `rewrite_path`.
    pub fn rewrite_file_properties(
        &self,
        map: &mut Map,
        extension: &str,
        mut rewrite_path: impl FnMut(&str) -> String,
    ) {
        let directory = map.directory.0.clone();
        let mut rewrite_property = |property: &mut Property| {
            let Some(reference) = get_file_reference(&property.name, &property.value) else { return };
            let map_index = self.find_map_index(&files::resolve(&directory, reference));
            match (&mut property.value, map_index) {
                (PropertyValue::File(path) | PropertyValue::String(path), Some(index)) => {
                    *path = self.get_map_file(index, extension).to_string_lossy().into();
                }
                (PropertyValue::File(path), None) => *path = rewrite_path(path).into(),
                _ => {}
            }
        };
        // Other objects stay shared with the source map.
        let may_name_file = |object: &Object| {
            let mut properties = object.properties.iter();
            properties.any(|property| {
                !property.value.is_scalar() || get_file_reference(&property.name, &property.value).is_some()
            })
        };
        map.visit_some_parts(may_name_file, &mut |part| {
            if let Part::Properties(properties) = part {
                for property in &mut properties.0 {
                    property.visit_mut(&mut rewrite_property);
                }
            }
        });
    }

    /// Rewrites image sources with `rewrite_path`. An image that has no image file becomes a file of the export.
    pub fn rewrite_images(
        &mut self,
        map: &mut Map,
        mut rewrite_path: impl FnMut(&mut Self, &str) -> Result<String>,
    ) -> Result<()> {
        let directory = map.directory.0.clone();
        let mut rewrite_image = |image: &mut Image| {
            image.source = match extract_image(image, &directory, self.workspace)? {
                Some((extension, bytes)) => {
                    let stem = files::stem(Path::new(image.source.as_str()));
                    let is_art = self.workspace.assets.is_art_image(&files::resolve(&directory, &image.source));
                    let prefix = if is_art { &stem } else { "embedded" };
                    let name = format!("{prefix}-{}.{extension}", export_mark::compute_checksum(&bytes));
                    let name = files::safe_name(&name);
                    self.files.insert(name.as_str().into(), bytes.into());
                    name.into()
                }
                None => rewrite_path(self, &image.source)?.into(),
            };
            image.embedded = None;
            Ok(())
        };
        let mut result = Ok(());
        map.visit_some_parts(|_| false, &mut |part| {
            if let Part::Image(image) = part
                && !image.is_blank()
                && result.is_ok()
            {
                result = rewrite_image(image);
            }
        });
        result
    }

    /// Exports each map as one standalone file that refers to its images by relative paths.
    pub fn write_map_files(&mut self, extension: &str, serialize: MapSerializer) -> Result<()> {
        let output_directory = self.output_directory.clone();
        let mut relocation = Relocation::new(&output_directory);
        let assets = &self.workspace.assets;
        for (index, loaded) in track_items(&self.maps.clone()).enumerate() {
            let mut warnings: Vec<_> =
                resolve::list_asset_errors(&loaded.map, assets).iter().map(Error::to_string).collect();
            let mut map = resolve::resolve_with_kind_defaults(loaded, self.workspace)?;
            warnings.extend(super::gids::remove_stray_gids(&mut map, loaded, assets)?);
            let mut relocate =
                |path: &str| relocate_path(&mut relocation, &loaded.map.directory, &output_directory, path);
            self.rewrite_file_properties(&mut map, extension, &mut relocate);
            self.rewrite_images(&mut map, |_, path| Ok(relocate(path)))?;
            let bytes = serialize(map, loaded, &mut warnings)?;
            self.add_map_file(index, extension, bytes);
            self.add_warnings(index, warnings);
        }
        for (path, bytes) in relocation.copies()? {
            self.files.insert(files::reference(&self.output_directory, &path).into(), bytes.into());
        }
        Ok(())
    }
}
