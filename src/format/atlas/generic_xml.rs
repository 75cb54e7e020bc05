//! TexturePacker's generic XML: `<sprite n x y w h>` elements in a `TextureAtlas`.

use glam::Vec2Swizzles;

use super::{Atlas, Frame, FrameRotation, Node, whole};
use crate::format::Result;
use crate::geometry::{IRect, IVec2, ivec2};

pub fn read(root: Node) -> Result<Atlas> {
    // For a rotated sprite, TexturePacker gives `w` and `h` as on the page, and other packers give the upright size.
    let page_size = get_pair(root, "width", "height").unwrap_or(IVec2::MAX);
    let is_consistent = |frame: &Frame| {
        frame.turn == FrameRotation::None
            || (frame.area.max.cmple(page_size).all() && (frame.trim + frame.area.size().yx()).cmple(frame.size).all())
    };
    let mut frames = read_frames(root, false)?;
    if !frames.iter().all(is_consistent) {
        frames = read_frames(root, true)?;
    }
    Ok(Atlas { pages: vec![root.text("imagePath").into()], frames, ..Atlas::default() })
}

fn get_pair(node: Node, x: &str, y: &str) -> Option<IVec2> {
    node.point(x, y).map(|point| ivec2(whole(point.x), whole(point.y)))
}

fn read_frames(root: Node, sizes_are_upright: bool) -> Result<Vec<Frame>> {
    let mut frames = Vec::new();
    for (_, node) in root.entries().filter(|(name, _)| *name == "sprite") {
        let is_rotated = node.text("r") == "y" || node.flag("r");
        let stated_size = node.pair("w", "h")?;
        let packed_size = if is_rotated && sizes_are_upright { stated_size.yx() } else { stated_size };
        let upright_size = if is_rotated { packed_size.yx() } else { packed_size };
        let size = get_pair(node, "oW", "oH").filter(|size| size.min_element() > 0).unwrap_or(upright_size);
        frames.push(Frame {
            turn: if is_rotated { FrameRotation::Clockwise } else { FrameRotation::None },
            size,
            trim: ivec2(node.number("oX").map_or(0, whole), node.number("oY").map_or(0, whole)),
            pivot: node.point("pX", "pY").map(|fraction| fraction * size.as_dvec2()),
            ..Frame::plain(node.text("n"), IRect::new(node.pair("x", "y")?, packed_size))
        });
    }
    Ok(frames)
}
