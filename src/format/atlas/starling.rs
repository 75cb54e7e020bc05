//! The `TextureAtlas` XML of Starling, Sparrow and Kenney's packs.

use glam::Vec2Swizzles;

use super::{Atlas, Frame, FrameRotation, Node, whole};
use crate::format::Result;
use crate::geometry::{IRect, IVec2, ivec2};

pub fn read(root: Node) -> Result<Atlas> {
    let mut atlas = Atlas { pages: vec![root.text("imagePath").into()], ..Atlas::default() };
    for (_, node) in root.entries().filter(|(name, _)| *name == "SubTexture") {
        // The size is that on the page, whichever way the sprite lies.
        let area = IRect::new(node.pair("x", "y")?, node.pair("width", "height")?);
        let optional = |x, y| node.point(x, y).map(|point| ivec2(whole(point.x), whole(point.y)));
        let rotated = node.flag("rotated");
        let upright = if rotated { area.size().yx() } else { area.size() };
        // Adobe Animate gives the pivot of an animation's first frame only.
        let stem = |name| str::trim_end_matches(name, |c: char| c.is_ascii_digit());
        let before = atlas.frames.last().filter(|before| stem(&before.name) == stem(node.text("name")));
        let pivot = node.point("pivotX", "pivotY").or(before.and_then(|before| before.pivot));
        atlas.frames.push(Frame {
            turn: if rotated { FrameRotation::Clockwise } else { FrameRotation::None },
            size: optional("frameWidth", "frameHeight").filter(|size| size.min_element() > 0).unwrap_or(upright),
            trim: -optional("frameX", "frameY").unwrap_or(IVec2::ZERO),
            pivot,
            ..Frame::plain(node.text("name"), area)
        });
    }
    Ok(atlas)
}
