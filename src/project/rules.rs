//! The typed content of `playtile.json`.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{ResizeMode, SoundSource, merge_patch};
use crate::engine::{CELL, Direction, Field, Setting};
use crate::format::atlas::Grid;
use crate::geometry::{Color, DVec2};
use crate::map::{Name, PlacedLayer};

/// Kinds may extend one another this deep.
const MAX_EXTENDS: usize = 16;
/// The longest side of an entity's box, in px.
pub(super) const MAX_BOX: f64 = 4096.0;

/// Values by field name.
pub type Values = IndexMap<Name, Setting>;

/// Everything that a preset and a project say.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    /// The game's name, as its players see it.
    pub title: Name,
    /// The WebAssembly module that web exports embed instead of the built-in one.
    pub web_player: Option<PathBuf>,
    /// The atlases, by name. Later ones win where frames share a name.
    pub atlases: IndexMap<Name, AtlasSource>,
    /// Values for the fields of [`World`](crate::engine::World).
    pub world: Values,
    /// How tiles say what they are.
    pub tiles: TileRules,
    /// The kinds of entity, by name.
    pub entities: IndexMap<Name, Kind>,
    /// The kinds of zone, by name.
    pub zones: IndexMap<Name, Kind>,
    /// The sound of each event, by `EVENT` or `KIND.EVENT`.
    pub sounds: IndexMap<Name, SoundSource>,
    /// The music of each track, by name.
    pub music: IndexMap<Name, SoundSource>,
    /// The exports that were made, the latest last.
    pub exports: Vec<ExportTarget>,
    /// The problem codes that `check` omits.
    pub muted_checks: Vec<Name>,
}

/// Where sprites come from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AtlasSource {
    /// An atlas file, or with `grid` an image.
    pub file: PathBuf,
    /// The images of its pages, where the atlas does not lead to them.
    pub images: Vec<PathBuf>,
    /// How to cut a plain image into frames.
    pub grid: Option<Grid>,
    /// The tile size that the art was drawn for. Without it, that of the map.
    pub tile_size: Option<f64>,
    /// Put before each frame's name.
    pub prefix: Name,
    /// Instead of `file`: a folder of atlases, beside the map or above it, that need not exist.
    pub folder_near_map: Name,
}

/// How tiles say what they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TileRules {
    /// Stops everything.
    pub solid: TileRule,
    /// Stops only what comes from above.
    pub one_way: TileRule,
    /// Can be climbed.
    pub ladder: TileRule,
    /// Kills the player.
    pub hazard: TileRule,
    /// Solid until it is broken.
    pub breakable: TileRule,
    /// Drawn in front of entities.
    pub above: TileRule,
    /// A layer that is not drawn in the game. Its name counts only if its tiles look like markers.
    pub marker: TileRule,
    /// Whether tiles on hidden layers count only by their layer's name and properties.
    pub skip_hidden_layers: bool,
    /// A layer whose tiles stand for entities.
    pub spawn: Option<SpawnTiles>,
    /// Properties that animate a tile.
    pub animation: Option<AnimationProperties>,
    /// The Tiled project's classes, whose members count as properties.
    #[serde(skip)]
    pub types: std::sync::Arc<crate::map::CustomTypes>,
}

/// The names that give a tile, shape or layer one meaning. Letter case does not matter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TileRule {
    /// Classes of a tile, shape or layer.
    pub classes: Vec<Name>,
    /// Properties, which say yes or no by their value.
    pub properties: Vec<Name>,
    /// Words in a layer's name, with or without a plural `s`.
    pub layers: Vec<Name>,
}

/// A tile layer whose tiles stand for entities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpawnTiles {
    /// The layer's name.
    pub layer: Name,
    /// The tile property that names the kind.
    pub property: Name,
}

/// Tile properties that animate a tile over those that follow it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnimationProperties {
    /// Holds the number of frames.
    pub length: Name,
    /// Holds the milliseconds per frame.
    pub delay: Name,
}

/// A kind of entity or zone.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Kind {
    /// Left out of palettes: it is only spawned or extended.
    pub hidden: bool,
    /// A map has at most one.
    pub unique: bool,
    /// Its colour in the editor.
    #[serde(deserialize_with = "color", serialize_with = "color_text")]
    pub color: Color,
    /// Objects on a layer of this name are of this kind, whatever their class.
    pub layer: Name,
    /// The size of an entity's box.
    #[serde(rename = "box", deserialize_with = "box_size")]
    pub size: DVec2,
    /// How it looks.
    pub sprite: SpriteRule,
    /// Trait names in order, with the values that differ from their defaults. `$name` reads an object's field.
    pub traits: IndexMap<Name, Values>,
    /// Its "when / if / do" rules, which run after its traits.
    pub rules: Vec<crate::engine::rules::Rule>,
    /// What the designer fills in for each object.
    pub fields: IndexMap<Name, Field>,
    /// The scene that a `godot` export instances for its objects, such as `res://player.tscn`.
    #[serde(skip_serializing_if = "Name::is_empty")]
    pub godot_scene: Name,
}

impl Default for Kind {
    fn default() -> Self {
        Self {
            hidden: false,
            unique: false,
            color: Color([154, 165, 184, 255]),
            layer: Name::default(),
            size: DVec2::splat(CELL),
            sprite: SpriteRule::default(),
            traits: IndexMap::new(),
            rules: Vec::new(),
            fields: IndexMap::new(),
            godot_scene: Name::default(),
        }
    }
}

impl Kind {
    /// Whether it is a zone that the camera stays in.
    pub fn is_room(&self) -> bool {
        self.traits.contains_key("room")
    }

    /// Whether it is the one that is played.
    pub fn is_player(&self) -> bool {
        self.traits.contains_key("player")
    }
}

fn color<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Color, D::Error> {
    let text = String::deserialize(deserializer)?;
    Color::parse(&text).ok_or_else(|| serde::de::Error::custom(format!("{text:?} is not a colour such as \"#f2913d\"")))
}

fn color_text<S: Serializer>(color: &Color, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(color)
}

fn box_size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DVec2, D::Error> {
    let too_large = || serde::de::Error::custom(format!("a box may be up to {MAX_BOX} px wide and high"));
    Some(DVec2::deserialize(deserializer)?).filter(|size| size.max_element() <= MAX_BOX).ok_or_else(too_large)
}

/// How a kind looks.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct SpriteRule {
    /// A frame or animation, or what the names of its poses start with: `hero` for `hero_walk_left`.
    pub name: Name,
    /// Used if no atlas has `name`.
    pub fallback: Name,
    /// Shifts the sprite from the bottom centre of the box.
    pub offset: DVec2,
    /// Enlarges the sprite.
    pub scale: f64,
    /// The way that frames look whose names do not say.
    pub faces: Direction,
    /// Whether it is mirrored to face the other side.
    pub mirrors: bool,
    /// Whether it is rotated to the directions that have no frames of their own.
    pub turns: bool,
    /// How it fills a zone, or the box of an entity that has a size of its own.
    pub resize: ResizeMode,
    /// For [`ResizeMode::NineSlice`], the width of the left and right edges and the height of the top and bottom ones,
    /// in pixels of the frame.
    pub border: DVec2,
    /// Whether it lies on the ground, and so is drawn behind all other entities.
    pub floor: bool,
    /// The poses that differ from what the frames' names and timing say.
    pub poses: IndexMap<Name, PoseRule>,
}

impl Default for SpriteRule {
    fn default() -> Self {
        let (name, fallback) = Default::default();
        Self {
            name,
            fallback,
            offset: DVec2::ZERO,
            scale: 1.0,
            faces: Direction::Right,
            mirrors: true,
            turns: false,
            resize: ResizeMode::Stretch,
            border: DVec2::splat(4.0),
            floor: false,
            poses: IndexMap::new(),
        }
    }
}

/// What is shown for one pose, and how fast.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PoseRule {
    /// A frame or animation, instead of the one named after the pose; or several frames, with commas between them.
    pub frames: Name,
    /// Seconds per frame, or px if `by_distance`.
    pub length: Option<f64>,
    /// Whether frames go by the way covered and not by time.
    pub by_distance: bool,
}

impl PoseRule {
    /// The names that `frames` lists.
    pub fn listed(&self) -> impl Iterator<Item = &str> {
        self.frames.split(',').map(str::trim).filter(|name| !name.is_empty())
    }
}

/// An export that Ctrl+E repeats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportTarget {
    /// The name of the format.
    pub format: Name,
    /// The file or folder that is written.
    pub target: PathBuf,
    /// The one map to export; without it, the whole project.
    #[serde(default)]
    pub map: Option<PathBuf>,
}

impl TileRules {
    /// Whether the classes, properties and shapes of the tiles on `layer` count. A parallax layer is scenery.
    pub fn uses_tile_flags(&self, layer: &PlacedLayer) -> bool {
        layer.parallax == DVec2::ONE && (layer.visible || !self.skip_hidden_layers)
    }

    /// The tile property that names a kind, if the tiles of the layer of this name stand for entities.
    pub fn spawn_property(&self, layer: &str) -> Option<&str> {
        self.spawn.as_ref().filter(|spawn| spawn.layer.eq_ignore_ascii_case(layer)).map(|spawn| spawn.property.as_str())
    }
}

impl TileRule {
    /// Whether a layer's name has one of the words, as in `Walls`, `collision_2` or `TileCollisions`.
    pub fn names_layer(&self, name: &str) -> bool {
        let words = separate_camel_case(name).to_lowercase();
        let words = words.split(|c: char| !c.is_alphabetic()).map(|word| word.strip_suffix('s').unwrap_or(word));
        words.into_iter().any(|word| {
            self.layers.iter().any(|listed| listed.strip_suffix('s').unwrap_or(listed).eq_ignore_ascii_case(word))
        })
    }
}

/// Inserts a space before each word of a camel-case `name`: `BGTileCollisions` gives `BG Tile Collisions`.
fn separate_camel_case(name: &str) -> String {
    let mut text = String::new();
    let mut characters = name.chars().peekable();
    while let Some(character) = characters.next() {
        let adjoins_lowercase =
            text.ends_with(char::is_lowercase) || characters.peek().is_some_and(|c| c.is_lowercase());
        if character.is_uppercase() && adjoins_lowercase {
            text.push(' ');
        }
        text.push(character);
    }
    text
}

impl Rules {
    pub(super) fn from_json(merged: &Value) -> Result<Self, String> {
        serde_path_to_error::deserialize(Self::flattened(merged)?)
            .map_err(|error| format!("at `{}`: {}", error.path(), error.inner()))
    }

    /// The document with each kind laid over the one that it extends, and removals carried out.
    pub fn flattened(merged: &Value) -> Result<Value, String> {
        let mut json = merged.clone();
        for section in ["entities", "zones"] {
            for (name, kind) in json.get_mut(section).and_then(Value::as_object_mut).into_iter().flatten() {
                let mut bases = Vec::new();
                while let Some(base) =
                    bases.last().copied().unwrap_or(&merged[section][name]).get("extends").and_then(Value::as_str)
                {
                    match merged[section].get(base).filter(|base| base.is_object()) {
                        _ if bases.len() > MAX_EXTENDS => return Err(format!("`{name}` extends itself")),
                        Some(base) => bases.push(base),
                        None => return Err(format!("`{name}` extends `{base}`, which is not among the {section}")),
                    }
                }
                if !bases.is_empty() {
                    let own = std::mem::take(kind);
                    bases.iter().rev().for_each(|base| merge_patch(kind, base));
                    merge_patch(kind, &serde_json::json!({ "hidden": null, "layer": null }));
                    merge_patch(kind, &own);
                    kind["extends"] = Value::Null;
                }
            }
        }
        drop_nulls(&mut json);
        Ok(json)
    }
}

fn drop_nulls(json: &mut Value) {
    if let Value::Object(object) = json {
        object.retain(|_, value| !value.is_null());
        object.values_mut().for_each(drop_nulls);
    }
}
