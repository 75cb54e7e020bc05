//! Commands on single values of a kind. They map each value to its path in the project file.

use serde_json::{Value, json};

use super::kinds::{align_sprite_with_ground, expose_trait_field, remove_project_value, set_project_value};
use crate::editor::edit::kinds::{get_kind_section, point_to_json, setting_to_json};
use crate::editor::tab::TabMut;
use crate::engine::{Direction, Field, FieldType, Setting};
use crate::geometry::{Color, DVec2, Rect, dvec2};
use crate::project::{Kind, KindMatch, Project, ResizeMode, Sprite};

/// A value of a kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KindValue<'a> {
    Color(Color),
    Unique(bool),
    Hidden(bool),
    GodotScene(&'a str),
    BoxSize(DVec2),
    SpriteOffset(DVec2),
    /// Setting it also aligns the sprite with the ground.
    SpriteScale(f64),
    SpriteFacing(Direction),
    SpriteMirrors(bool),
    SpriteRotates(bool),
    SpriteResize(ResizeMode),
    SpriteBorder(DVec2),
    SpriteFloor(bool),
    NoSprite,
    PoseByDistance {
        pose: &'a str,
        is_by_distance: bool,
    },
    PoseFrameLength {
        pose: &'a str,
        length: f64,
    },
}

fn get_kind_keys<'a>(kind: KindMatch<'a>, keys: &[&'a str]) -> Vec<&'a str> {
    [&[get_kind_section(kind.is_zone), kind.name], keys].concat()
}

/// Stores `value` for `kind` in the project file.
pub fn set_kind_value(tab: &mut TabMut, kind: KindMatch, value: KindValue) {
    let number_to_json = |number| setting_to_json(&Setting::Number(number));
    let (keys, json): (&[&str], Value) = match value {
        KindValue::Color(color) => (&["color"], json!(color.to_string())),
        KindValue::Unique(is_unique) => (&["unique"], json!(is_unique)),
        KindValue::Hidden(is_hidden) => (&["hidden"], json!(is_hidden)),
        KindValue::GodotScene(path) => (&["godot_scene"], json!(path.trim())),
        KindValue::BoxSize(size) => (&["box"], point_to_json(size)),
        KindValue::SpriteOffset(offset) => (&["sprite", "offset"], point_to_json(offset)),
        KindValue::SpriteScale(scale) => (&["sprite", "scale"], number_to_json(scale)),
        KindValue::SpriteFacing(direction) => (&["sprite", "faces"], json!(direction)),
        KindValue::SpriteMirrors(mirrors) => (&["sprite", "mirrors"], json!(mirrors)),
        KindValue::SpriteRotates(rotates) => (&["sprite", "turns"], json!(rotates)),
        KindValue::SpriteResize(mode) => (&["sprite", "resize"], json!(mode)),
        KindValue::SpriteBorder(border) => (&["sprite", "border"], point_to_json(border.round())),
        KindValue::SpriteFloor(is_floor) => (&["sprite", "floor"], json!(is_floor)),
        KindValue::NoSprite => (&["sprite", "name"], json!("")),
        KindValue::PoseByDistance { pose, is_by_distance } => {
            (&["sprite", "poses", pose, "by_distance"], json!(is_by_distance))
        }
        KindValue::PoseFrameLength { pose, length } => (&["sprite", "poses", pose, "length"], number_to_json(length)),
    };
    set_project_value(tab, &get_kind_keys(kind, keys), Some(json));
    if matches!(value, KindValue::SpriteScale(_)) {
        align_sprite_with_ground(tab, kind.name);
    }
}

/// Returns the collision box of `kind`, relative to the bottom centre of its sprite.
pub fn get_kind_box(kind: &Kind) -> Rect {
    Rect::new(-kind.size * dvec2(0.5, 1.0) - kind.sprite.offset, kind.size)
}

/// Sets the box of `kind` to `new_box`, in the coordinates of [`get_kind_box`], and changes the sprite offset so that
/// `sprite` keeps its position. A box with a side below 1 is ignored.
pub fn set_kind_box(tab: &mut TabMut, kind: KindMatch, new_box: Rect, sprite: Option<&Sprite>) {
    let old_box = get_kind_box(kind.kind);
    if new_box.size().min_element() < 1.0 || new_box == old_box {
        return;
    }
    let is_centered = sprite.is_some_and(|sprite| sprite.frame.pivot == Some(sprite.frame.size.as_dvec2() / 2.0));
    let get_anchor = |area: Rect| if is_centered { area.center() } else { area.bottom_center() };
    let offset = kind.kind.sprite.offset + get_anchor(old_box) - get_anchor(new_box);
    set_kind_value(tab, kind, KindValue::BoxSize(new_box.size()));
    set_kind_value(tab, kind, KindValue::SpriteOffset(offset));
}

/// Makes `clip_name` the frames of `pose`, or resets them if it already is. With `should_append`, it is appended.
pub fn choose_pose_clip(tab: &mut TabMut, kind: KindMatch, pose: &str, clip_name: &str, should_append: bool) {
    let old_frames = kind.kind.sprite.poses.get(pose).map_or("", |rule| &rule.frames);
    let frames = if should_append && !old_frames.is_empty() {
        Some(json!(format!("{old_frames}, {clip_name}")))
    } else {
        (clip_name != old_frames).then(|| json!(clip_name))
    };
    set_project_value(tab, &get_kind_keys(kind, &["sprite", "poses", pose, "frames"]), frames);
}

/// Adds the trait `trait_name`, which declares `fields`, to `kind`.
pub fn add_kind_trait(tab: &mut TabMut, kind: KindMatch, trait_name: &str, fields: &[(&str, Field)]) {
    set_project_value(tab, &get_kind_keys(kind, &["traits", trait_name]), Some(json!({})));
    // A link has no value for a whole kind, so it is exposed as a field of each object.
    for (name, field) in fields.iter().filter(|(_, field)| field.field_type == FieldType::Link) {
        expose_trait_field(tab, kind, trait_name, name, field);
    }
}

/// Removes the trait `trait_name` from `kind`, even if it is inherited.
pub fn remove_kind_trait(tab: &mut TabMut, kind: KindMatch, trait_name: &str) {
    remove_project_value(tab, &get_kind_keys(kind, &["traits", trait_name]));
}

/// Removes the field `name` from `kind`, even if it is inherited.
pub fn remove_kind_field(tab: &mut TabMut, kind: KindMatch, name: &str) {
    remove_project_value(tab, &get_kind_keys(kind, &["fields", name]));
}

/// Returns whether the project file itself stores the value `name` of a trait of `kind`.
pub fn has_trait_value(project: &Project, kind: KindMatch, trait_name: &str, name: &str) -> bool {
    project.file.get(&get_kind_keys(kind, &["traits", trait_name, name])).is_some()
}

/// Sets the value `name` of a trait of `kind`, or with `None` restores the inherited one.
pub fn set_trait_value(tab: &mut TabMut, kind: KindMatch, trait_name: &str, name: &str, value: Option<&Setting>) {
    set_project_value(tab, &get_kind_keys(kind, &["traits", trait_name, name]), value.map(setting_to_json));
}
