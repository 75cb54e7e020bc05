//! The texture cache. Small images share atlas textures, so that an image collection needs one draw call.

use std::sync::{Arc, Weak};

use egui::{Color32, ColorImage, Context, TextureHandle, TextureId, Vec2};
use rustc_hash::FxHashMap;

use crate::geometry::{IRect, IVec2, ivec2};
use crate::project::Picture;
use crate::ui::render::compositor::Compositor;
use crate::ui::render::surface::to_vec2;
use crate::ui::render::{PIXEL_ART_FILTER, to_color_image};

const ATLAS_SIZE: i32 = 1024;
const MAX_ATLAS_ENTRY_SIZE: i32 = 256;
/// Atlas space is never reused, so above this count the cache is rebuilt when an image is dropped.
const MAX_ATLAS_COUNT: usize = 48;

/// The location of an image in a texture: `uv = origin + pixel * scale`.
#[derive(Clone, Copy)]
pub struct TextureRegion {
    pub texture: TextureId,
    pub origin: Vec2,
    pub scale: Vec2,
}

/// A texture that is filled row by row.
struct AtlasTexture {
    texture: TextureHandle,
    /// The next free position in the current row.
    next_position: IVec2,
    /// The y coordinate at which the next row starts.
    row_bottom: i32,
}

/// The GPU textures of one window.
#[derive(Default)]
pub struct Textures {
    /// By image id: the image, its region, and its dedicated texture if it is not in an atlas.
    regions: FxHashMap<u64, (Weak<Picture>, TextureRegion, Option<TextureHandle>)>,
    atlases: Vec<AtlasTexture>,
    pub compositor: Compositor,
}

impl Textures {
    pub fn get_or_upload(&mut self, context: &Context, picture: &Arc<Picture>) -> TextureRegion {
        if let Some((_, region, _)) = self.regions.get(&picture.id) {
            return *region;
        }
        let mut dedicated_texture = None;
        let region = if picture.size.max_element() <= MAX_ATLAS_ENTRY_SIZE {
            self.insert_into_atlas(context, picture)
        } else {
            let max_side = context.input(|input| input.max_texture_side) as i32;
            let texture = dedicated_texture.insert(context.load_texture(
                "picture",
                downsample_to_limit(picture, max_side),
                PIXEL_ART_FILTER,
            ));
            TextureRegion { texture: texture.id(), origin: Vec2::ZERO, scale: to_vec2(picture.size.as_dvec2().recip()) }
        };
        self.regions.insert(picture.id, (Arc::downgrade(picture), region, dedicated_texture));
        region
    }

    fn insert_into_atlas(&mut self, context: &Context, picture: &Picture) -> TextureRegion {
        let find_free_position = |atlas: &AtlasTexture| {
            [atlas.next_position, ivec2(0, atlas.row_bottom)]
                .into_iter()
                .find(|position| (position + picture.size).max_element() <= ATLAS_SIZE)
        };
        let position = self.atlases.last().and_then(find_free_position).unwrap_or_else(|| {
            let blank = ColorImage::filled([ATLAS_SIZE as usize; 2], Color32::TRANSPARENT);
            self.atlases.push(AtlasTexture {
                texture: context.load_texture("sheet", blank, PIXEL_ART_FILTER),
                next_position: IVec2::ZERO,
                row_bottom: 0,
            });
            IVec2::ZERO
        });
        let last_index = self.atlases.len() - 1;
        let atlas = &mut self.atlases[last_index];
        atlas.next_position = position + ivec2(picture.size.x + 1, 0);
        atlas.row_bottom = atlas.row_bottom.max(position.y + picture.size.y + 1);
        atlas.texture.set_partial(
            [position.x as usize, position.y as usize],
            to_color_image(picture.size, &picture.pixels),
            PIXEL_ART_FILTER,
        );
        TextureRegion {
            texture: atlas.texture.id(),
            origin: to_vec2(position.as_dvec2()) / ATLAS_SIZE as f32,
            scale: Vec2::splat(1.0 / ATLAS_SIZE as f32),
        }
    }

    /// Releases the textures of dropped images. Call once per frame.
    pub fn evict_unused(&mut self) {
        let previous_count = self.regions.len();
        self.regions.retain(|_, (picture, ..)| picture.strong_count() > 0);
        if self.regions.len() < previous_count && self.atlases.len() > MAX_ATLAS_COUNT {
            *self = Self::default();
        }
    }
}

/// Converts `picture`, with nearest-neighbour downsampling if a side exceeds `max_side`.
fn downsample_to_limit(picture: &Picture, max_side: i32) -> ColorImage {
    if picture.size.max_element() <= max_side {
        return to_color_image(picture.size, &picture.pixels);
    }
    let size = picture.size.min(IVec2::splat(max_side));
    let get_source_index = |pixel: IVec2| {
        (pixel.as_i64vec2() * picture.size.as_i64vec2() / size.as_i64vec2())
            .dot(glam::i64vec2(1, picture.size.x.into())) as usize
    };
    to_color_image(
        size,
        &IRect::new(IVec2::ZERO, size).cells().map(|pixel| picture.pixels[get_source_index(pixel)]).collect::<Vec<_>>(),
    )
}
