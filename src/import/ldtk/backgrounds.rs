//! The background image of a level as an image layer.

use std::path::{Path, PathBuf};

use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::schema::{Level, clamp_pivot};
use crate::format::art::check_image_size;
use crate::geometry::{DVec2, IVec2, dvec2};
use crate::import::job::ImportJob;
use crate::map::{Content, Image, ImageLayer, Layer, Name};
use crate::project::{Error, Picture, Result, files};

const LAYER_NAME: &str = "Background image";

/// The images that were cropped or scaled for a level, which an image layer cannot do.
#[derive(Default)]
pub struct Backgrounds {
    /// By the source, the size of the result, and the bits of the scale and the crop origin.
    references: FxHashMap<(PathBuf, IVec2, [[u64; 2]; 2]), Name>,
}

/// Returns `size` pixels of `image` enlarged by `scale`, starting at its pixel `origin`.
fn resample_image(image: &RgbaImage, size: IVec2, scale: DVec2, origin: DVec2) -> RgbaImage {
    RgbaImage::from_fn(size.x as u32, size.y as u32, |x, y| {
        let position = (origin + (dvec2(x.into(), y.into()) + 0.5) / scale).as_uvec2();
        *image.get_pixel(position.x.min(image.width() - 1), position.y.min(image.height() - 1))
    })
}

impl Backgrounds {
    /// Returns the layer for the background image of `level`, if it has one that is readable.
    pub fn create_layer(&mut self, job: &mut ImportJob, level: &Level) -> Option<Layer> {
        let path = job.resolve_source_path(level.bg_rel_path.as_ref()?);
        let result = self.convert_image(job, level, &path);
        result.inspect_err(|error| job.add_warning(format!("A background image is left out: {error}"))).ok()
    }

    fn convert_image(&mut self, job: &mut ImportJob, level: &Level, path: &Path) -> Result<Layer> {
        let image_size = job.workspace.assets.get_image_size(path)?.max(IVec2::ONE);
        let [level_extent, image_extent] = [level.get_size(), image_size].map(|size| size.as_dvec2());
        let pivot = clamp_pivot(dvec2(level.bg_pivot_x, level.bg_pivot_y));
        let ratio = level_extent / image_extent;
        let is_repeated = level.bg_pos.as_deref() == Some("Repeat");
        let scale = match level.bg_pos.as_deref() {
            Some("Contain") => DVec2::splat(ratio.min_element()),
            Some("Cover") => DVec2::splat(ratio.max_element()),
            Some("CoverDirty") => ratio,
            _ => DVec2::ONE,
        };
        let extent = if is_repeated { image_extent } else { (image_extent * scale).min(level_extent) };
        let size = extent.round().as_ivec2().max(IVec2::ONE);
        let origin = pivot * (image_extent - extent / scale);
        let key = (path.to_owned(), size, [scale, origin].map(|vector| vector.to_array().map(f64::to_bits)));
        let reference = if size == image_size && scale == DVec2::ONE {
            job.copy_image(path)?
        } else if let Some(reference) = self.references.get(&key) {
            reference.clone()
        } else {
            check_image_size(size.x as u32, size.y as u32).map_err(|cause| Error::new(path, cause))?;
            let image = resample_image(&files::parse(path, Picture::decode_straight)?, size, scale, origin);
            let reference = job.add_generated_image(&format!("{}-{}x{}", files::stem(path), size.x, size.y), &image)?;
            self.references.entry(key).or_insert(reference).clone()
        };
        let content =
            ImageLayer { image: Some(Image::new(&reference, size)), repeat_x: is_repeated, repeat_y: is_repeated };
        Ok(Layer {
            offset: (pivot * (level_extent - extent)).trunc() + 0.0,
            ..Layer::new(LAYER_NAME, Content::Image(content))
        })
    }
}
