//! TexturePacker's JSON hash and array, as also written by Leshy and Aseprite, and Phaser 3's `textures`.

use super::{Atlas, Frame, FrameRotation, Node, aseprite, validate_scale};
use crate::format::Result;
use crate::geometry::{IRect, IVec2};
use crate::map::Value;
use glam::Vec2Swizzles;

pub fn read(root: Node) -> Result<Atlas> {
    let mut atlas = Atlas::default();
    let meta = root.get("meta").unwrap_or(root);
    if root.get("frames").is_some() {
        read_page(&mut atlas, root, meta)?;
    }
    for texture in root.list("textures") {
        read_page(&mut atlas, texture, texture)?;
    }
    let animations = root.get("animations").into_iter().flat_map(Node::entries);
    atlas.animate_by_name(animations.map(|(name, frames)| (name, frames.value, None)));
    atlas.related = meta.list("related_multi_packs").filter_map(|name| Some(name.value.as_str()?.into())).collect();
    aseprite::read_tags_and_slices(&mut atlas, meta)?;
    Ok(atlas)
}

/// Reads the `frames` of `owner`, whose `image` and `scale` are in `header`.
fn read_page(atlas: &mut Atlas, owner: Node, header: Node) -> Result<()> {
    let page = atlas.pages.len();
    atlas.pages.push(header.text("image").into());
    let scale = header.number("scale").and_then(validate_scale);
    let in_array = owner.list("frames").map(|frame| {
        let name = ["filename", "name"].into_iter().find_map(|key| frame.value.get(key).and_then(Value::as_str));
        (name.unwrap_or_default(), frame)
    });
    for (name, node) in owner.child("frames")?.entries().chain(in_array) {
        let place = node.child("frame")?;
        // The size is that of the upright sprite, whichever way it lies.
        let (corner, upright) = (place.pair("x", "y")?, place.pair("w", "h")?);
        let rotated = node.flag("rotated");
        let size = node.get("sourceSize").map_or(Ok(upright), |size| size.pair("w", "h"))?;
        let pivot = node.get("pivot").or(node.get("anchor")).and_then(|pivot| pivot.point("x", "y"));
        atlas.frames.push(Frame {
            name: if name.is_empty() { atlas.frames.len().to_string().into() } else { name.into() },
            page,
            area: IRect::new(corner, if rotated { upright.yx() } else { upright }),
            turn: if rotated { FrameRotation::Clockwise } else { FrameRotation::None },
            size,
            trim: node.get("spriteSourceSize").map_or(Ok(IVec2::ZERO), |kept| kept.pair("x", "y"))?,
            pivot: pivot.map(|share| share * size.as_dvec2()),
            seconds: node.number("duration").map(|milliseconds| milliseconds / 1000.0),
            slices: Vec::new(),
            scale,
        });
    }
    Ok(())
}
