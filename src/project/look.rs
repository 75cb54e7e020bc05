//! Selecting and positioning the sprite that an entity shows.

use super::slicing::{SpritePiece, visit_slices};
use super::{Clip, ResizeMode, Sprite, SpriteBank, SpriteRule};
use crate::Keyword;
use crate::engine::{CELL, Direction};
use crate::geometry::{DAffine2, DVec2, Rect, dvec2};

/// Seconds per frame if neither the pose nor the atlas gives a duration.
const DEFAULT_FRAME_SECONDS: f64 = 0.15;
/// The height factor of a `flat` pose that has no frames of its own.
const SQUASH_FACTOR: f64 = 0.35;

/// The other names that atlases use for each pose.
const POSE_SYNONYMS: &[(&str, &[&str])] = &[
    ("run", &["walk"]),
    ("walk", &["run"]),
    ("skid", &["run", "walk"]),
    ("climb", &["jump"]),
    ("dash", &["run", "walk"]),
    ("slide", &["skid", "jump"]),
    ("attack", &["atk"]),
    ("dead", &["death"]),
    ("flat", &["dead"]),
];
/// The poses that are tried after the synonyms. The empty one is the sprite's plain name.
const FALLBACK_POSES: [&str; 4] = ["idle", "", "walk", "run"];

/// What a kind shows in one pose and direction.
#[derive(Clone, Copy)]
pub struct Look<'a> {
    /// The frames.
    pub clip: &'a Clip,
    /// Whether it comes from the kind's fallback, because its own sprites are missing.
    pub is_fallback: bool,
    /// Whether the pose has no frames of its own or of a synonym.
    pub is_substitute: bool,
    is_squashed: bool,
    rule: &'a SpriteRule,
    frame_length: Option<f64>,
    by_distance: bool,
    is_mirrored: bool,
    /// The cosine and sine of its rotation.
    rotation: DVec2,
    /// The size of the box that the art was drawn for, if it is to be resized to another.
    natural_size: Option<DVec2>,
}

impl SpriteBank {
    /// Finds the clip for a pose. It takes a few dozen lookups, so keep the result while drawing many entities.
    pub fn look<'a>(&'a self, rule: &'a SpriteRule, pose: &str, facing: Direction) -> Option<Look<'a>> {
        let synonyms = POSE_SYNONYMS.iter().find(|(name, _)| *name == pose).map_or(&[][..], |(_, synonyms)| synonyms);
        let try_candidate = |sprite_name: &str, candidate: &str| {
            let pose_rule = rule.poses.get(candidate);
            let explicit_frames = pose_rule.map(|rule| &rule.frames).filter(|frames| !frames.is_empty());
            let base_name = match explicit_frames {
                Some(frames) => frames.to_string(),
                None if sprite_name.is_empty() => return None,
                None if candidate.is_empty() => sprite_name.to_owned(),
                None => format!("{sprite_name}_{candidate}"),
            };
            let (clip, is_mirrored, rotation) = self.find_directional_clip(&base_name, facing, rule)?;
            // A project's own frame `player` takes precedence over a preset's `player_idle`.
            if explicit_frames.is_none() && self.clip(sprite_name).is_some_and(|plain| plain.atlas > clip.atlas) {
                return None;
            }
            let is_synonym = synonyms.contains(&candidate);
            let timing = rule.poses.get(pose).filter(|_| is_synonym || candidate.is_empty()).or(pose_rule);
            // A walk cycle that substitutes for `idle` stays on its first frame.
            let is_frozen = pose == "idle" && ["walk", "run"].contains(&candidate);
            let is_substitute = candidate != pose && !is_synonym;
            Some(Look {
                clip,
                is_fallback: sprite_name != rule.name,
                is_substitute,
                is_squashed: pose == "flat" && is_substitute,
                rule,
                frame_length: if is_frozen { Some(f64::MAX) } else { timing.and_then(|timing| timing.length) },
                by_distance: timing.is_some_and(|timing| timing.by_distance),
                is_mirrored,
                rotation,
                natural_size: None,
            })
        };
        [&rule.name, &rule.fallback].into_iter().find_map(|sprite_name| {
            let mut candidates = std::iter::once(pose).chain(synonyms.iter().copied()).chain(FALLBACK_POSES);
            candidates.find_map(|candidate| try_candidate(sprite_name, candidate))
        })
    }

    /// Returns the clip of `base_name` that suits `facing` best, whether to mirror it, and its rotation.
    fn find_directional_clip(
        &self,
        base_name: &str,
        facing: Direction,
        rule: &SpriteRule,
    ) -> Option<(&Clip, bool, DVec2)> {
        let find_clip =
            |direction: Direction| Some((self.clip(&format!("{base_name}_{}", direction.word()))?, direction));
        if let Some((clip, _)) = find_clip(facing) {
            return Some((clip, false, DVec2::X));
        }
        let opposite = Direction::of(-facing.vector());
        let (clip, clip_direction) = find_clip(opposite)
            .filter(|_| facing.is_sideways())
            .or_else(|| Some((self.clip(base_name)?, rule.faces)))
            .or_else(|| {
                [Direction::Down, Direction::Right, Direction::Up, Direction::Left].into_iter().find_map(find_clip)
            })?;
        if rule.turns {
            return Some((clip, false, facing.vector().rotate(clip_direction.vector() * dvec2(1.0, -1.0))));
        }
        Some((clip, rule.mirrors && facing.is_sideways() && clip_direction == opposite, DVec2::X))
    }
}

impl Look<'_> {
    /// Returns how long `sprite` shows, in seconds or, if `by_distance`, in px.
    fn get_frame_length(&self, sprite: &Sprite) -> f64 {
        let own_length = sprite.frame.seconds.filter(|_| !self.by_distance);
        let default_length = if self.by_distance { CELL / 2.0 } else { DEFAULT_FRAME_SECONDS };
        self.frame_length.or(self.clip.frame_length).or(own_length).unwrap_or(default_length).clamp(1e-3, 1e9)
    }

    /// Whether it stops on its last frame. An animation that is driven by distance always loops.
    pub fn plays_once(&self) -> bool {
        self.clip.plays_once && !self.by_distance
    }

    /// The sprite of a looping animation after `seconds` and `distance` px of travel.
    pub fn sprite(&self, seconds: f64, distance: f64) -> &Sprite {
        let period: f64 = self.clip.sprites.iter().map(|sprite| self.get_frame_length(sprite)).sum();
        self.sprite_once(if self.by_distance { distance } else { seconds } % period)
    }

    /// The sprite of an animation that stops on its last frame.
    pub fn sprite_once(&self, mut elapsed: f64) -> &Sprite {
        let sprites = &self.clip.sprites;
        for sprite in sprites {
            elapsed -= self.get_frame_length(sprite);
            if elapsed < 0.0 {
                return sprite;
            }
        }
        &sprites[sprites.len() - 1]
    }

    /// Returns this look for a box of another size than `natural_size`, the size that the art was drawn for.
    pub fn resize_from(self, natural_size: DVec2) -> Self {
        Self { natural_size: Some(natural_size.max(DVec2::ONE)), ..self }
    }

    /// Returns this look for filling the area of a zone.
    pub fn resize_to_zone(self) -> Self {
        let sprite = &self.clip.sprites[0];
        self.resize_from(sprite.frame.size.as_dvec2() * sprite.pixel * self.rule.scale.abs())
    }

    /// Calls `visit` with the pieces that show `sprite` for the box `bounds`. Pieces outside `visible_area` may be left
    /// out. Both are in px of the game.
    pub fn visit_pieces(&self, sprite: &Sprite, bounds: Rect, visible_area: Rect, mut visit: impl FnMut(SpritePiece)) {
        let source = sprite.frame.area;
        let is_resized = |size: &DVec2| self.rule.resize != ResizeMode::Fixed && !size.abs_diff_eq(bounds.size(), 1e-6);
        let Some(natural_size) = self.natural_size.filter(is_resized) else {
            return visit(SpritePiece { source, game_from_unit: self.place(sprite, bounds) });
        };
        let natural_box = Rect::new(bounds.center() - natural_size / 2.0, natural_size);
        if self.rule.resize == ResizeMode::Stretch {
            let stretch = bounds.unit_transform() * natural_box.unit_transform().inverse();
            return visit(SpritePiece { source, game_from_unit: stretch * self.place(sprite, natural_box) });
        }
        let border = if self.rule.resize == ResizeMode::NineSlice { self.rule.border } else { DVec2::ZERO };
        let game_from_frame = self.place_frame(sprite, natural_box);
        visit_slices(&sprite.frame, game_from_frame, bounds.size() - natural_size, border, visible_area, visit);
    }

    /// The transform from the unit square of the sprite's pixels to px of the game, for an entity with this box.
    pub fn place(&self, sprite: &Sprite, entity: Rect) -> DAffine2 {
        self.place_frame(sprite, entity) * sprite.frame.upright_from_unit()
    }

    /// The transform from the pixels of the upright, untrimmed frame to px of the game.
    fn place_frame(&self, sprite: &Sprite, entity: Rect) -> DAffine2 {
        let size = sprite.frame.size.as_dvec2();
        // Packers default the pivot to the center, which corresponds to the center of the box.
        let (anchor, pivot) = match sprite.frame.pivot {
            Some(pivot) if pivot == size / 2.0 => (entity.center(), pivot),
            pivot => (entity.bottom_center(), pivot.unwrap_or(size * dvec2(0.5, 1.0))),
        };
        let mirror = dvec2(if self.is_mirrored { -1.0 } else { 1.0 }, 1.0);
        let rotation_about_center =
            DAffine2::from_cols(self.rotation, self.rotation.perp(), size / 2.0 - self.rotation.rotate(size / 2.0));
        let squash = if self.is_squashed { SQUASH_FACTOR } else { 1.0 };
        DAffine2::from_scale_angle_translation(dvec2(1.0, squash), 0.0, DVec2::Y * entity.max.y * (1.0 - squash))
            * DAffine2::from_translation(anchor + self.rule.offset * mirror)
            * DAffine2::from_scale(sprite.pixel * self.rule.scale * mirror)
            * DAffine2::from_translation(-pivot)
            * rotation_about_center
    }
}
