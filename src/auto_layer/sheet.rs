//! Tilesets whose image is generated. Until it is saved, the image has both its file name and its content.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::{Aside, EmbeddedImage, FORMAT_VERSION, Image, Tileset};
use crate::project::{Error, Picture, Result, files};

const COLUMN_COUNT: i32 = 8;

/// Creates the tileset that will be saved at `path`, with an image of the same stem. `get_pixel` returns the
/// premultiplied pixel at a position within the tile of an index below `tile_count`.
pub(super) fn create_generated_tileset(
    path: &Path,
    tile_size: IVec2,
    tile_count: usize,
    get_pixel: impl Fn(usize, IVec2) -> [u8; 4],
) -> Result<Tileset> {
    let image_size = ivec2(COLUMN_COUNT, tile_count.div_ceil(COLUMN_COUNT as usize) as i32) * tile_size;
    let pixels = IRect::new(IVec2::ZERO, image_size).cells().map(|position| {
        let tile_index = (position / tile_size).dot(ivec2(1, COLUMN_COUNT)) as usize;
        if tile_index < tile_count { get_pixel(tile_index, position % tile_size) } else { [0; 4] }
    });
    let bytes = Picture::new(image_size, pixels.collect()).encode_png().map_err(|cause| Error::new(path, cause))?;
    let name = files::stem(path);
    let image = Image {
        embedded: Some(EmbeddedImage { format: "png".into(), bytes: bytes.into() }),
        ..Image::new(&format!("{name}.png"), image_size)
    };
    Ok(Tileset {
        version: FORMAT_VERSION.into(),
        directory: Aside(files::parent_directory(path).into()),
        ..Tileset::sheet(&name, image, tile_size, 0, 0)
    })
}

/// Removes the content of a generated image from `tileset`, which is saved at `path`. Returns it with the path that it
/// has to be written to, which is always beside `path`.
pub fn take_unsaved_image(tileset: &mut Tileset, path: &Path) -> Option<(PathBuf, Arc<[u8]>)> {
    let image_path = path.with_extension("png");
    let image = tileset.image.as_mut().filter(|image| image.source == files::name(&image_path))?;
    Some((image_path, image.embedded.take()?.bytes))
}
