//! libGDX's text atlas, in the old syntax (`xy`, `size`, `orig`, `offset`) and the new (`bounds`, `offsets`).

use glam::Vec2Swizzles;

use super::{Atlas, Frame, FrameRotation, validate_scale, whole};
use crate::format::{FormatError, Result, excerpt};
use crate::geometry::{IRect, IVec2, ivec2};

/// A name line and the `key: values` lines after it.
struct Block<'t> {
    source: &'t str,
    name: &'t str,
    is_page: bool,
    fields: Vec<(&'t str, &'t str)>,
}

impl Block<'_> {
    fn text(&self, expected_key: &str) -> Option<&str> {
        self.fields.iter().find(|(key, _)| *key == expected_key).map(|(_, value)| *value)
    }

    fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[i32; N]>> {
        let Some(text) = self.text(key) else { return Ok(None) };
        let numbers: Option<Vec<i32>> = text.split(',').map(|part| part.trim().parse().ok().map(whole)).collect();
        let error =
            || FormatError::near(self.source, text, format!("`{key}` must be {N} numbers, not {}", excerpt(text)));
        numbers.and_then(|numbers| numbers.try_into().ok()).map(Some).ok_or_else(error)
    }

    /// Two pairs, from one key of the new syntax or two of the old.
    fn pairs(&self, joined: &str, first: &str, second: &str) -> Result<(Option<IVec2>, Option<IVec2>)> {
        Ok(match self.numbers(joined)? {
            Some([a, b, c, d]) => (Some(ivec2(a, b)), Some(ivec2(c, d))),
            None => (self.numbers(first)?.map(IVec2::from), self.numbers(second)?.map(IVec2::from)),
        })
    }
}

pub fn read(source: &str) -> Result<Atlas> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut after_blank = true;
    for line in source.split(if source.contains('\n') { '\n' } else { '\r' }).map(str::trim) {
        match (line.split_once(':'), blocks.last_mut()) {
            _ if line.is_empty() => after_blank = true,
            (Some((key, value)), Some(block)) if !after_blank => block.fields.push((key.trim(), value.trim())),
            (Some(_), None) => {}
            _ => {
                blocks.push(Block { source, name: line, is_page: std::mem::take(&mut after_blank), fields: Vec::new() })
            }
        }
    }
    let mut atlas = Atlas::default();
    if !blocks.iter().any(|block| block.text("xy").or(block.text("bounds")).is_some()) {
        return Ok(atlas);
    }
    let mut scale = None;
    for block in blocks {
        if block.is_page {
            atlas.pages.push(block.name.into());
            atlas.premultiplied |= block.text("pma") == Some("true");
            scale = block.text("scale").and_then(|text| text.parse().ok()).and_then(validate_scale);
            continue;
        }
        let (Some(corner), Some(upright)) = block.pairs("bounds", "xy", "size")? else {
            return Err(FormatError::near(
                source,
                block.name,
                format!("{} has no position or size", excerpt(block.name)),
            ));
        };
        let (offset, size) = block.pairs("offsets", "offset", "orig")?;
        let (offset, size) = (offset.unwrap_or_default(), size.filter(|size| *size != IVec2::ZERO).unwrap_or(upright));
        let rotation = block.text("rotate").unwrap_or("false");
        let turn = match (rotation, rotation.parse::<i32>().map(|degrees| degrees.rem_euclid(360))) {
            ("false", _) | (_, Ok(0)) => FrameRotation::None,
            ("true", _) | (_, Ok(90)) => FrameRotation::Anticlockwise,
            (_, Ok(180)) => FrameRotation::Half,
            (_, Ok(270)) => FrameRotation::Clockwise,
            _ => {
                let cause = format!("`rotate` must be true, false or a multiple of 90, not {}", excerpt(rotation));
                return Err(FormatError::near(source, rotation, cause));
            }
        };
        let packed_size =
            if matches!(turn, FrameRotation::None | FrameRotation::Half) { upright } else { upright.yx() };
        let name = match block.numbers("index")? {
            Some([index]) if index >= 0 => format!("{}_{index}", block.name),
            _ => block.name.into(),
        };
        atlas.frames.push(Frame {
            page: atlas.pages.len() - 1,
            turn,
            size,
            scale,
            // The offset counts from the bottom.
            trim: ivec2(offset.x, size.y - upright.y - offset.y),
            ..Frame::plain(name, IRect::new(corner, packed_size))
        });
    }
    Ok(atlas)
}
