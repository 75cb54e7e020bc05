//! Packs the frames into a sheet, and describes it as Aseprite's JSON export does.

use aseprite_loader::binary::chunks::slice::SliceKey;
use aseprite_loader::binary::chunks::tags::{AnimationDirection, Tag};
use image::RgbaImage;
use serde_json::{Value, json};

use super::Sprite;
use super::render::Renderer;
use crate::format::art::{AsepriteSheet, check_image_size};
use crate::geometry::ivec2;

fn describe_tag(tag: &Tag) -> Value {
    let direction = match tag.animation_direction {
        AnimationDirection::Reverse => "reverse",
        AnimationDirection::PingPong => "pingpong",
        AnimationDirection::PingPongReverse => "pingpong_reverse",
        AnimationDirection::Forward | AnimationDirection::Unknown(_) => "forward",
    };
    let (from, to) = tag.frames.clone().into_inner();
    json!({ "name": tag.name, "from": from, "to": to, "direction": direction, "repeat": tag.animation_repeat })
}

fn describe_slice_key(key: &SliceKey) -> Value {
    json!({
        "frame": key.frame_number,
        "bounds": { "x": key.x, "y": key.y, "w": key.width, "h": key.height },
        "pivot": key.pivot.map(|pivot| json!({ "x": pivot.x, "y": pivot.y })),
    })
}

impl Sprite<'_> {
    pub fn render_sheet(&self, title: &str, image_name: &str) -> Result<AsepriteSheet, String> {
        let frame_count = self.frames.len() as i32;
        let column_count = (i64::from(frame_count * self.size.y / self.size.x).isqrt() as i32).clamp(1, frame_count);
        let row_count = (frame_count + column_count - 1) / column_count;
        let size = check_image_size((column_count * self.size.x) as u32, (row_count * self.size.y) as u32)?;
        let mut image = RgbaImage::new(size.x as u32, size.y as u32);
        let mut renderer = Renderer::new(self);
        let mut frames = Vec::new();
        for (index, frame) in (0..).zip(&self.frames) {
            let origin = ivec2(index % column_count, index / column_count) * self.size;
            let frame_image = renderer.render_frame(index as usize)?;
            image::imageops::replace(&mut image, &frame_image, origin.x.into(), origin.y.into());
            frames.push(json!({
                "filename": if frame_count == 1 { title.into() } else { format!("{title} {index}") },
                "frame": { "x": origin.x, "y": origin.y, "w": self.size.x, "h": self.size.y },
                "duration": frame.milliseconds,
            }));
        }
        let slices = self.slices.iter().map(|slice| {
            json!({ "name": slice.name, "keys": Value::from_iter(slice.slice_keys.iter().map(describe_slice_key)) })
        });
        let meta = json!({
            "image": image_name,
            "size": { "w": size.x, "h": size.y },
            "frameTags": Value::from_iter(self.tags.iter().map(describe_tag)),
            "slices": Value::from_iter(slices),
            "title": title,
        });
        Ok(AsepriteSheet { description: format!("{:#}\n", json!({ "frames": frames, "meta": meta })).into(), image })
    }
}
