//! Editing the frames of a tile's animation.

use crate::map::{AnimationFrame, Tile};

const DEFAULT_FRAME_MILLISECONDS: u32 = 150;

/// A change to a tile's animation. An `index` that is out of range changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AnimationEdit {
    /// Appends a frame with the duration of the last one.
    AppendFrame {
        tile_id: u32,
    },
    SetDuration {
        index: usize,
        milliseconds: u32,
    },
    RemoveFrame {
        index: usize,
    },
}

/// Applies `edit` to the animation of `tile`.
pub fn edit_animation(tile: &mut Tile, edit: AnimationEdit) {
    let frames = &mut tile.animation;
    match edit {
        AnimationEdit::AppendFrame { tile_id } => {
            let milliseconds = frames.last().map_or(DEFAULT_FRAME_MILLISECONDS, |last| last.milliseconds);
            frames.push(AnimationFrame { tile: tile_id, milliseconds, ..AnimationFrame::default() });
        }
        AnimationEdit::SetDuration { index, milliseconds } if index < frames.len() => {
            frames[index].milliseconds = milliseconds
        }
        AnimationEdit::RemoveFrame { index } if index < frames.len() => _ = frames.remove(index),
        AnimationEdit::SetDuration { .. } | AnimationEdit::RemoveFrame { .. } => {}
    }
}
