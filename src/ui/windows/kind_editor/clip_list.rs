//! The clips of the project's atlases in natural order, each with a caption that tells it from the others.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::format::atlas::Atlas;
use crate::project::SpriteBank;

/// The number of characters that fit in the caption of a card.
const MAX_CAPTION_LENGTH: usize = 22;

pub struct ClipEntry {
    /// The index in [`SpriteBank::clips`].
    pub clip_index: usize,
    pub caption: String,
}

/// The sorted entries of the last bank.
#[derive(Default)]
pub struct ClipList {
    bank: Arc<SpriteBank>,
    entries: Vec<ClipEntry>,
}

fn get_last_segment(name: &str) -> &str {
    Atlas::without_extension(name).rsplit('/').next().unwrap_or(name)
}

/// Returns the last path segment of `name`. If that is ambiguous or has no letter, the directory or else `atlas_name`
/// precedes it. A long caption keeps its end, where the frames of one animation differ.
fn format_caption(name: &str, atlas_name: &str, is_ambiguous: bool) -> String {
    let last_segment = get_last_segment(name);
    let mut caption = last_segment.replace('_', " ");
    if is_ambiguous || !last_segment.contains(char::is_alphabetic) {
        caption = format!("{} {caption}", name.rsplit('/').nth(1).unwrap_or(atlas_name).replace('_', " "));
    }
    match caption.chars().count().checked_sub(MAX_CAPTION_LENGTH) {
        Some(excess_count @ 1..) => std::iter::once('…').chain(caption.chars().skip(excess_count + 1)).collect(),
        _ => caption,
    }
}

impl ClipList {
    pub fn get_entries(&mut self, bank: &Arc<SpriteBank>) -> &[ClipEntry] {
        if !Arc::ptr_eq(&self.bank, bank) {
            let mut segment_counts = FxHashMap::<&str, usize>::default();
            for name in bank.clips.keys() {
                *segment_counts.entry(get_last_segment(name)).or_default() += 1;
            }
            let mut clips: Vec<_> = bank.clips.iter().enumerate().collect();
            clips.sort_by(|(_, (left, _)), (_, (right, _))| natord::compare_ignore_case(left, right));
            self.entries = Vec::from_iter(clips.into_iter().map(|(clip_index, (name, clip))| {
                let atlas_name = bank.atlases.get(clip.atlas).map_or("", |(name, ..)| name);
                let is_ambiguous = segment_counts[get_last_segment(name)] > 1;
                ClipEntry { clip_index, caption: format_caption(name, atlas_name, is_ambiguous) }
            }));
            self.bank = bank.clone();
        }
        &self.entries
    }
}

#[cfg(test)]
mod tests {
    use super::format_caption;

    #[test]
    fn caption_identifies_the_frame() {
        assert_eq!(format_caption("hero/walk_2.png", "atlas", false), "walk 2");
        assert_eq!(format_caption("hero/idle.png", "atlas", true), "hero idle");
        assert_eq!(format_caption("hero/walk/0002.png", "atlas", false), "walk 0002");
        assert_eq!(format_caption("7", "coin", false), "coin 7");
        assert_eq!(format_caption("character_adventurer_female_walk_12", "atlas", false), "…nturer female walk 12");
    }
}
