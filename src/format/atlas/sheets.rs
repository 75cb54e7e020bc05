//! Sheets without packing: plain grids, BrowserQuest's rows, and the simple list of rectangles.

use serde::{Deserialize, Serialize};

use super::{Animation, Atlas, Frame, Node, check, too_many_frames, whole};
use crate::format::{FormatError, Result, limits};
use crate::geometry::{IRect, IVec2, dvec2, ivec2};
use crate::map::{Image, Tileset};

/// How a plain image is cut into frames.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The size of a frame in pixels.
    pub size: IVec2,
    /// Pixels around all frames.
    #[serde(default)]
    pub margin: i32,
    /// Pixels between frames.
    #[serde(default)]
    pub spacing: i32,
}

/// Cuts an image into frames named `NAME-0`, `NAME-1` and so on, row by row.
pub fn grid_atlas(name: &str, image: Image, grid: Grid) -> Result<Atlas> {
    let (page, image_size) = (image.source.clone(), image.size);
    let sheet = Tileset::sheet(name, image, grid.size, grid.margin, grid.spacing);
    let layout = sheet.sheet_layout(image_size);
    match layout.element_product() as usize {
        0 => Err(FormatError::new(format!("no frame of {}×{} fits in it", grid.size.x, grid.size.y))),
        count if count > limits::ATLAS_FRAMES => Err(too_many_frames()),
        count => {
            let frames =
                (0..count as u32).map(|id| Frame::plain(format!("{name}-{id}"), sheet.sheet_rect(id, layout.x)));
            check(Atlas { pages: vec![page], frames: frames.collect(), ..Atlas::default() })
        }
    }
}

/// `{"tileImgUrl", "tileWidth", "tileHeight", "frames": [{"name", "rect"}], "animations": [...]}`
pub fn read_simple(root: Node) -> Result<Atlas> {
    let mut atlas = Atlas { pages: vec![root.text("tileImgUrl").into()], ..Atlas::default() };
    let numbers =
        |node: Node, key| node.list(key).map(|number| number.value.as_f64().map(whole)).collect::<Option<Vec<_>>>();
    for node in root.list("frames").chain(root.list("tiles")) {
        let area = match (numbers(node, "rect").as_deref(), numbers(node, "index").as_deref()) {
            (Some(&[x, y, width, height]), _) => IRect::new(ivec2(x, y), ivec2(width, height)),
            (_, Some(&[column, row])) => {
                let size = root.pair("tileWidth", "tileHeight")?;
                IRect::new(ivec2(column, row).saturating_mul(size), size)
            }
            _ => return Err(node.error("`rect` must be four numbers: x, y, width and height".into())),
        };
        atlas.frames.push(Frame::plain(node.text("name"), area));
    }
    let animations = root.list("animations");
    atlas.animate_by_name(
        animations.filter_map(|node| Some((node.text("name"), node.get("frames")?.value, node.number("frameLength")))),
    );
    Ok(atlas)
}

/// Leshy's plain JSON: `[{"name", "x", "y", "width", "height"}]`
pub fn read_list(root: Node) -> Result<Atlas> {
    let frames = root.value.items().iter().map(|item| root.wrap(item)).map(|node| {
        Ok(Frame::plain(node.text("name"), IRect::new(node.pair("x", "y")?, node.pair("width", "height")?)))
    });
    Ok(Atlas { pages: vec!["".into()], frames: frames.collect::<Result<_>>()?, ..Atlas::default() })
}

/// BrowserQuest's sprite file: one animation to a row.
pub fn read_rows(root: Node) -> Result<Atlas> {
    let size = root.pair("width", "height")?;
    // The offset places the frame against the 16 px cell that the character stands in.
    let offset = dvec2(root.number("offset_x").unwrap_or(-16.0), root.number("offset_y").unwrap_or(-16.0));
    let page = Some(root.text("id")).filter(|id| !id.is_empty()).map(|id| format!("{id}.png"));
    let mut atlas = Atlas { pages: vec![page.unwrap_or_default().into()], ..Atlas::default() };
    for (name, node) in root.child("animations")?.entries() {
        let (first, IVec2 { x: length, y: row }) = (atlas.frames.len(), node.pair("length", "row")?);
        if first + length.max(0) as usize > limits::ATLAS_FRAMES {
            return Err(too_many_frames());
        }
        atlas.frames.extend((0..length).map(|column| Frame {
            pivot: Some(dvec2(8.0, 16.0) - offset),
            ..Frame::plain(format!("{name}-{}", column + 1), IRect::new(ivec2(column, row).saturating_mul(size), size))
        }));
        if length > 0 {
            atlas.animations.insert(
                name.into(),
                Animation { frames: (first..atlas.frames.len()).collect(), ..Animation::default() },
            );
        }
    }
    Ok(atlas)
}
