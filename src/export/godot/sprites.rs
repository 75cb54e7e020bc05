//! The sprites of tile objects, entities and zones.

use std::rc::Rc;

use super::scene::SceneWriter;
use super::text::{Lines, Literal, NodeType};
use super::tile_images::TileImages;
use crate::engine::CELL;
use crate::geometry::{DAffine2, DVec2, IRect, Rect, dvec2, without_noise};
use crate::map::{Image, Object, Placement, TileRef};
use crate::project::{KindMatch, Result};
use crate::render::{ObjectStyle, Scene};

/// A sprite of more pieces, such as a large zone with a repeated frame, is left out.
const MAX_PIECE_COUNT: usize = 4096;

/// What a sprite node shows.
pub struct SpriteTexture {
    pub node_type: NodeType<'static>,
    /// The properties that select the pixels.
    properties: Lines,
    /// In pixels.
    size: DVec2,
}

/// A texture at a position in the map.
pub struct Sprite {
    pub texture: Rc<SpriteTexture>,
    map_from_unit: DAffine2,
}

impl Sprite {
    /// Adds the properties of a node whose origin is at `anchor`. `map_from_parent` is a rotation and translation.
    pub fn add_properties(&self, lines: &mut Lines, anchor: DVec2, map_from_parent: DAffine2) {
        let parent_from_map = map_from_parent.inverse();
        let mut parent_from_unit = parent_from_map * self.map_from_unit;
        let is_mirrored = parent_from_unit.matrix2.determinant() < 0.0;
        let flip_h = is_mirrored && parent_from_unit.x_axis.x < 0.0;
        let flip_v = is_mirrored && !flip_h;
        let flips = dvec2(flip_h.into(), flip_v.into());
        parent_from_unit *= DAffine2::from_translation(flips) * DAffine2::from_scale(1.0 - 2.0 * flips);

        let position = parent_from_map.transform_point2(anchor);
        let matrix = (parent_from_unit * DAffine2::from_scale(self.texture.size.recip())).matrix2;
        let offset = matrix.inverse_or_zero() * (parent_from_unit.translation - position);
        let scale = dvec2(matrix.x_axis.length(), matrix.y_axis.length());
        lines.add_changed("position", position.map(without_noise), DVec2::ZERO);
        lines.add_changed("rotation", without_noise(matrix.x_axis.to_angle()), 0.0);
        lines.add_changed("scale", scale.map(without_noise), DVec2::ONE);
        lines.0.push_str(&self.texture.properties.0);
        lines.add_property("centered", false);
        lines.add_changed("offset", offset.map(without_noise), DVec2::ZERO);
        lines.add_flag("flip_h", flip_h);
        lines.add_flag("flip_v", flip_v);
    }
}

impl<'a> SceneWriter<'a> {
    fn create_still_texture(&mut self, path: &str, area: IRect, image_area: IRect) -> Rc<SpriteTexture> {
        let mut properties = Lines::default();
        properties.add_property("texture", self.resources.add_external("Texture2D", path));
        if area != image_area {
            properties.add_property("region_enabled", true);
            properties.add_property("region_rect", Literal(area.as_rect()));
        }
        Rc::new(SpriteTexture { node_type: NodeType::Class("Sprite2D"), properties, size: area.size().as_dvec2() })
    }

    /// Exports the image of tile `id`, and returns its path.
    fn add_tile_image(&mut self, images: &TileImages, id: u32) -> Result<String> {
        let image = images.get_image(id).cloned().unwrap_or_else(Image::default);
        self.textures.add_image(images.get_pixels(id).picture, &images.tileset.directory, &image, self.context)
    }

    fn create_tile_texture(&mut self, images: &TileImages, id: u32) -> Result<Rc<SpriteTexture>> {
        let frames = images.list_frames(id);
        let Some((first_id, _)) = frames.first() else {
            let (path, pixels) = (self.add_tile_image(images, id)?, images.get_pixels(id));
            return Ok(self.create_still_texture(&path, pixels.area, pixels.picture.area()));
        };
        let mut frame_literals = Vec::new();
        for &(frame_id, seconds) in &frames {
            let path = self.add_tile_image(images, frame_id)?;
            let mut frame = Lines::default();
            frame.add_property("atlas", self.resources.add_external("Texture2D", &path));
            frame.add_property("region", Literal(images.get_pixels(frame_id).area.as_rect()));
            let texture = self.resources.add_embedded("AtlasTexture", frame);
            frame_literals.push(format!("{{\"duration\": {}, \"texture\": {texture}}}", Literal(seconds)));
        }
        let (mut animation, mut properties) = (Lines::default(), Lines::default());
        let frames = frame_literals.join(", ");
        animation.add_property(
            "animations",
            format_args!("[{{\"frames\": [{frames}], \"loop\": true, \"name\": &\"default\", \"speed\": 1.0}}]"),
        );
        properties.add_property("sprite_frames", self.resources.add_embedded("SpriteFrames", animation));
        properties.add_property("autoplay", "\"default\"");
        let size = images.get_pixels(*first_id).area.size().as_dvec2();
        Ok(Rc::new(SpriteTexture { node_type: NodeType::Class("AnimatedSprite2D"), properties, size }))
    }

    /// Returns the sprite of an object that shows `tile`, and the transform from the tile's pixels to the map.
    pub fn create_tile_sprite(&mut self, tile: TileRef, placement: &Placement) -> Result<(Sprite, DAffine2)> {
        let key = tile.gid.number();
        if !self.object_cache.tile_textures.contains_key(&key) {
            let images = TileImages::new(tile.tileset, &self.context.job.workspace.assets);
            let texture = self.create_tile_texture(&images, tile.id)?;
            self.object_cache.tile_textures.insert(key, (texture, images.get_size(tile.id)));
        }
        let (texture, size) = self.object_cache.tile_textures[&key].clone();
        let map_from_unit = placement.plane_from_local * tile.in_frame(size, placement.frame, &self.grid.projection);
        Ok((Sprite { texture, map_from_unit }, map_from_unit * DAffine2::from_scale(size.recip())))
    }

    /// Returns the pieces of the sprite that the editor shows for `object`, which covers `bounds`.
    pub fn create_kind_sprites(
        &mut self,
        object: &Object,
        matched: KindMatch<'a>,
        bounds: Rect,
    ) -> Result<Vec<Sprite>> {
        let project = &*self.context.loaded.project;
        let scene = Scene::new(self.map, project, &self.context.job.workspace.assets, ObjectStyle::Kinds);
        let (pose, facing) = scene.get_initial_pose(object, matched);
        let look = self.object_cache.looks.entry((matched.is_zone, matched.index, pose, facing));
        let Some(look) = *look.or_insert_with(|| project.sprites.look(&matched.kind.sprite, pose, facing)) else {
            return Ok(Vec::new());
        };
        let (look, game_bounds) = scene.fit_look(look, object, matched, bounds);
        let frame = look.sprite(0.0, 0.0);
        let mut pieces = Vec::new();
        look.visit_pieces(frame, game_bounds, game_bounds.grown(1e9), |piece| pieces.push(piece));
        if pieces.len() > MAX_PIECE_COUNT {
            let warning =
                format!("A sprite of `{}` has more than {MAX_PIECE_COUNT} pieces, and is left out", matched.name);
            self.warnings.insert(warning);
            pieces.clear();
        }
        let map_from_game = DAffine2::from_scale(self.grid.projection.object_cell / CELL);
        let mut sprites = Vec::new();
        for piece in pieces.into_iter().filter(|piece| !piece.source.is_empty()) {
            let key = (frame.picture.id, piece.source);
            if !self.object_cache.frame_textures.contains_key(&key) {
                let atlas_name = &project.sprites.atlases[look.clip.atlas].0;
                let path = self.textures.add_picture(&frame.picture, &format!("{atlas_name}-atlas"));
                let texture = self.create_still_texture(&path, piece.source, frame.picture.area());
                self.object_cache.frame_textures.insert(key, texture);
            }
            let texture = self.object_cache.frame_textures[&key].clone();
            sprites.push(Sprite { texture, map_from_unit: map_from_game * piece.game_from_unit });
        }
        Ok(sprites)
    }
}
