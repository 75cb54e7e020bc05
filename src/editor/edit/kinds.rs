//! Editing the kinds and atlases of a project file.

use serde_json::{Value, json};

use super::cells::to_block;
use super::names::make_unique_name;
use super::transform::round_point;
use crate::Keyword;
use crate::engine::{Direction, POSES, Setting};
use crate::format::atlas::Atlas;
use crate::geometry::{DVec2, IRect, IVec2, Rect};
use crate::map::Name;
use crate::project::{AtlasSource, KindMatch, Project, ProjectFile, Rules, Sprite, SpriteRule, files};

/// The editor colours that new kinds get in turn.
const KIND_COLORS: [&str; 6] = ["#f2913d", "#5fd068", "#4cc9f0", "#c77dff", "#ff7eb6", "#ffd84d"];

/// Why a kind cannot be added, changed or removed. The messages are shown to the designer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum KindError {
    #[error("Give the kind a name.")]
    EmptyName,
    #[error("There is a kind “{0}” already.")]
    DuplicateName(Name),
    #[error("The kind “{0}” is based on it.")]
    HasDerivedKind(Name),
    #[error("A kind's name cannot start with “$”, which marks a field.")]
    ReservedName,
    #[error("It cannot be based on “{0}”, because the chain of bases would be a cycle or too long.")]
    InvalidBase(Name),
}

/// Returns the key of the entity or zone kinds in `playtile.json`.
pub fn get_kind_section(is_zone: bool) -> &'static str {
    if is_zone { "zones" } else { "entities" }
}

/// Converts a setting to JSON. Whole numbers are written as integers.
pub fn setting_to_json(setting: &Setting) -> Value {
    match setting {
        Setting::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => json!(*number as i64),
        other => json!(other),
    }
}

/// Converts a point to a JSON array.
pub fn point_to_json(point: DVec2) -> Value {
    round_point(point).to_array().map(|number| setting_to_json(&Setting::Number(number))).into()
}

/// Returns `clip_name` without its pose and direction suffixes: `hero` for `hero_walk_left`.
pub fn get_sprite_prefix(clip_name: &str) -> &str {
    fn strip_suffix(name: &str, mut suffixes: impl Iterator<Item = &'static str>) -> &str {
        let prefix = suffixes.find_map(|suffix| name.strip_suffix(suffix)?.strip_suffix(['_', '-']));
        prefix.filter(|prefix| !prefix.is_empty()).unwrap_or(name)
    }
    strip_suffix(strip_suffix(clip_name, Direction::WORDS.iter().map(|(_, word)| *word)), POSES.into_iter())
}

/// Returns the bounding box of the opaque pixels of a sprite, in the pixels of its page.
fn find_opaque_bounds(Sprite { picture, frame, .. }: &Sprite) -> Option<IRect> {
    let is_opaque = |pixel: &IVec2| picture.pixels[(pixel.y * picture.size.x + pixel.x) as usize][3] > 127;
    frame.area.intersection(picture.area()).cells().filter(is_opaque).map(to_block).reduce(IRect::union)
}

/// Checks that `name` is valid for a kind, and that no kind has it.
pub fn check_new_kind_name(project: &Project, name: &str) -> Result<(), KindError> {
    if name.is_empty() {
        return Err(KindError::EmptyName);
    }
    if name.starts_with('$') {
        return Err(KindError::ReservedName);
    }
    if project.rules.kind_named(name).is_some() {
        return Err(KindError::DuplicateName(name.into()));
    }
    Ok(())
}

/// Returns the name of the kind that the entity or zone kind `name` extends.
pub fn get_base_name<'a>(project: &'a Project, name: &str, is_zone: bool) -> Option<&'a str> {
    project.merged[get_kind_section(is_zone)][name]["extends"].as_str()
}

/// Lists the kinds that `kind` can extend: those of its section other than itself and the kinds derived from it.
pub fn list_possible_bases<'a>(project: &'a Project, kind: KindMatch<'a>) -> impl Iterator<Item = &'a str> + Clone {
    let is_independent = move |name: &&str| {
        let mut ancestors = std::iter::successors(Some(*name), |name| get_base_name(project, name, kind.is_zone));
        ancestors.all(|ancestor| ancestor != kind.name)
    };
    project.rules.kinds(kind.is_zone).keys().map(Name::as_str).filter(is_independent)
}

/// Checks that the rules can still be resolved if `kind` extends `base`.
pub fn check_kind_base(project: &Project, kind: KindMatch, base: &str) -> Result<(), KindError> {
    let mut merged = project.merged.clone();
    merged[get_kind_section(kind.is_zone)][kind.name.as_str()]["extends"] = json!(base);
    Rules::flattened(&merged).map(drop).map_err(|_| KindError::InvalidBase(base.into()))
}

/// Adds a kind that extends `base`, if given.
pub fn add_kind(
    file: &mut ProjectFile,
    project: &Project,
    name: &str,
    is_zone: bool,
    base: Option<&str>,
) -> Result<(), KindError> {
    check_new_kind_name(project, name)?;
    let mut kind = json!({ "color": KIND_COLORS[project.rules.all_kinds().count() % KIND_COLORS.len()] });
    if let Some(base) = base {
        kind["extends"] = json!(base);
    }
    file.set(&[get_kind_section(is_zone), name], Some(kind));
    Ok(())
}

/// Checks that no other kind extends `kind`.
pub fn check_kind_removable(project: &Project, kind: KindMatch) -> Result<(), KindError> {
    let mut kinds = project.merged[get_kind_section(kind.is_zone)].as_object().into_iter().flatten();
    match kinds.find(|(_, other)| other["extends"] == kind.name.as_str()) {
        Some((name, _)) => Err(KindError::HasDerivedKind(name.into())),
        None => Ok(()),
    }
}

/// Gives a kind the frame or animation `clip_name`. Art whose size is far from an entity's box is scaled to it.
pub fn set_kind_sprite(file: &mut ProjectFile, project: &Project, kind_name: &str, clip_name: &str) {
    let Some(KindMatch { kind, is_zone, .. }) = project.rules.kind_named(kind_name) else { return };
    let section = get_kind_section(is_zone);
    let Some(sprite) = project.sprites.clip(clip_name).and_then(|clip| clip.sprites.first()) else { return };
    let sprite_size = find_opaque_bounds(sprite).map_or(sprite.frame.size, IRect::size);
    let size_ratio = (sprite_size.as_dvec2() * sprite.pixel).max_element() / kind.size.max_element();
    let scale = if is_zone || (0.6..=1.6).contains(&size_ratio) { 1.0 } else { (1e3 / size_ratio).round() / 1e3 };
    // The common prefix selects all poses of a character, provided that there is an idle pose.
    let prefix_rule = SpriteRule { name: get_sprite_prefix(clip_name).into(), ..SpriteRule::default() };
    let has_idle_pose = project.sprites.look(&prefix_rule, POSES[0], Direction::Right).is_some();
    let name = if has_idle_pose { &prefix_rule.name } else { clip_name };
    file.set(&[section, kind_name, "sprite", "name"], Some(json!(name)));
    if scale != kind.sprite.scale {
        file.set(&[section, kind_name, "sprite", "scale"], Some(setting_to_json(&Setting::Number(scale))));
    }
}

/// Returns the sprite offset that puts the lowest opaque pixel of an entity kind on the bottom of its box, unless the
/// kind has it already.
pub fn find_standing_offset(project: &Project, kind_name: &str) -> Option<DVec2> {
    let kind = project.rules.entities.get(kind_name)?;
    let look = project.sprites.look(&kind.sprite, POSES[0], Direction::Right)?;
    let sprite = look.sprite(0.0, 0.0);
    let body = Rect::new(DVec2::ZERO, kind.size);
    let body_from_page = look.place(sprite, body) * sprite.frame.area.as_rect().unit_transform().inverse();
    let gap = (body.max.y - find_opaque_bounds(sprite)?.as_rect().transformed(body_from_page).max.y).round();
    (gap != 0.0).then(|| kind.sprite.offset + DVec2::Y * gap)
}

/// Adds an atlas, or updates the entry that has its file, and returns the entry's name.
pub fn add_atlas(file: &mut ProjectFile, project: &Project, source: &AtlasSource, atlas: &Atlas) -> Name {
    let rules = &project.rules;
    let existing_name =
        rules.atlases.iter().find(|(_, other)| other.file == source.file).map(|(name, _)| name.to_string());
    let is_in_use = |name: &Name| {
        project.sprites.clip(name).is_some()
            || rules.entities.values().any(|kind| kind.sprite.name == Atlas::without_extension(name))
    };
    let mut clip_names = atlas.frames.iter().map(|frame| &frame.name).chain(atlas.animations.keys());
    let needs_prefix = existing_name.is_none() && clip_names.any(is_in_use);
    let name = existing_name
        .unwrap_or_else(|| make_unique_name(&files::stem(&source.file), |name| rules.atlases.contains_key(name)));
    let mut entry = match file.get(&["atlases", &name]) {
        Some(entry) if entry.is_object() => entry.clone(),
        _ => json!({ "file": files::reference(file.directory(), &source.file) }),
    };
    // Without a prefix, frames with the names of existing ones would change the sprites of other kinds.
    if needs_prefix {
        entry["prefix"] = json!(format!("{name}/"));
    }
    if !source.images.is_empty() {
        entry["images"] = source.images.iter().map(|image| files::reference(file.directory(), image)).collect();
    }
    if let Some(grid) = source.grid {
        entry["grid"] = json!(grid);
    }
    file.set(&["atlases", &name], Some(entry));
    name.into()
}
