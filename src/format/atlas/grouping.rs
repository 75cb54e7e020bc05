//! Animations that frame names imply.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Animation, Atlas};

/// Splits a frame name such as `run_02.png` into its stem and its number, if it ends in one.
pub(super) fn split_frame_number(name: &str) -> (&str, Option<u64>) {
    let name = Atlas::without_extension(name);
    let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
    match name[prefix.len()..].parse() {
        Ok(number) => (prefix.trim_end_matches(['-', '_', ' ', '/', '.']), Some(number)),
        Err(_) => (name, None),
    }
}

impl Atlas {
    /// Groups frames named like `run-1`, `run_02.png` or `run0003` into the animation `run`, in number order.
    /// A group does not take the name of a declared animation or of a frame.
    pub fn group_numbered_frames(&mut self) {
        let mut groups = IndexMap::<&str, Vec<(u64, usize)>>::new();
        for (index, frame) in self.frames.iter().enumerate() {
            if let (stem, Some(number)) = split_frame_number(&frame.name)
                && !stem.is_empty()
            {
                groups.entry(stem).or_default().push((number, index));
            }
        }
        let frame_names: FxHashSet<&str> = self.frames.iter().map(|frame| &*frame.name).collect();
        for (name, mut frames) in groups.into_iter().filter(|(name, _)| !frame_names.contains(name)) {
            frames.sort_unstable();
            let frames = frames.into_iter().map(|(_, index)| index).collect();
            self.animations.entry(name.into()).or_insert(Animation { frames, ..Animation::default() });
        }
    }

    /// A frame's name without the extension of the file that it was packed from.
    pub fn without_extension(name: &str) -> &str {
        let is_image = |extension: &str| {
            ["png", "jpg", "jpeg", "gif", "bmp", "webp", "svg", "psd", "ase", "aseprite"]
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        };
        name.rsplit_once('.').filter(|(_, extension)| is_image(extension)).map_or(name, |(stem, _)| stem)
    }
}
