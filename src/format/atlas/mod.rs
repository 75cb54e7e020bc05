//! Sprite atlases from many tools, recognised by content and read into one shape.

mod aseprite;
mod generic_xml;
mod grouping;
mod libgdx;
mod packer;
mod sheets;
mod starling;

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
pub use sheets::{Grid, grid_atlas};

use super::tree::{self, Source};
use super::{FormatError, Result, excerpt, limits};
use crate::geometry::{DAffine2, DVec2, IRect, IVec2, Rect, dvec2, ivec2};
use crate::map::{Name, Syntax, Value};

/// Named frames on one or more images.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Atlas {
    /// The images as the file names them. A name is empty where it gives none.
    pub pages: Vec<Name>,
    /// In file order.
    pub frames: Vec<Frame>,
    /// By name.
    pub animations: IndexMap<Name, Animation>,
    /// Animations of a pack as lists of frame names, which may be in any of its files, and their frame lengths.
    listed: IndexMap<Name, (Vec<Name>, Option<f64>)>,
    /// Further atlas files of the same pack.
    pub related: Vec<Name>,
    /// Whether the colours of its images are multiplied by their alpha.
    pub premultiplied: bool,
    /// Inconsistencies that did not prevent reading. They do not name the file.
    pub warnings: Vec<String>,
}

/// One sprite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// It need not be unique.
    pub name: Name,
    /// An index into the atlas's pages.
    pub page: usize,
    /// The pixels that it takes up on its page, as it lies there.
    pub area: IRect,
    /// How it lies on its page.
    pub turn: FrameRotation,
    /// Its size before transparent margins were trimmed.
    pub size: IVec2,
    /// Where what is left after trimming starts within `size`.
    pub trim: IVec2,
    /// The point, in pixels within `size`, that stands on an entity's position.
    pub pivot: Option<DVec2>,
    /// How long it shows, where the file says.
    pub seconds: Option<f64>,
    /// Named rectangles within the frame, such as hit boxes.
    pub slices: Vec<(Name, IRect)>,
    /// The factor by which the packer scaled the source image, if it is stated and not 1.
    pub scale: Option<f64>,
}

/// How a frame was turned to pack it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FrameRotation {
    /// It lies upright.
    #[default]
    None,
    /// Its top points right.
    Clockwise,
    /// Its top points left.
    Anticlockwise,
    /// Its top points down.
    Half,
}

/// Frames to show in turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Animation {
    /// Indices into the atlas's frames, in playing order.
    pub frames: Vec<usize>,
    /// Seconds per frame, or pixels when an entity drives the animation by distance.
    pub frame_length: Option<f64>,
    /// Whether it stops on its last frame instead of looping.
    pub plays_once: bool,
}

impl Frame {
    /// A frame that is neither turned nor trimmed.
    fn plain(name: impl Into<Name>, area: IRect) -> Self {
        Self { name: name.into(), area, size: area.size(), ..Self::default() }
    }

    /// Places the unit square of [`Self::area`] within the upright, untrimmed frame.
    pub fn upright_from_unit(&self) -> DAffine2 {
        let DVec2 { x: across, y: down } = self.area.size().as_dvec2();
        let trim = self.trim.as_dvec2();
        match self.turn {
            FrameRotation::None => Rect::new(trim, dvec2(across, down)).unit_transform(),
            FrameRotation::Clockwise => {
                DAffine2::from_cols(dvec2(0.0, -across), dvec2(down, 0.0), trim + dvec2(0.0, across))
            }
            FrameRotation::Anticlockwise => {
                DAffine2::from_cols(dvec2(0.0, across), dvec2(-down, 0.0), trim + dvec2(down, 0.0))
            }
            FrameRotation::Half => Rect::new(trim + dvec2(across, down), -dvec2(across, down)).unit_transform(),
        }
    }
}

impl Atlas {
    /// Adds another file of the same pack.
    pub fn append(&mut self, other: Self) {
        let (first_page, first_frame) = (self.pages.len(), self.frames.len());
        self.pages.extend(other.pages);
        self.premultiplied |= other.premultiplied;
        self.warnings.extend(other.warnings);
        self.frames.extend(other.frames.into_iter().map(|frame| Frame { page: frame.page + first_page, ..frame }));
        for (name, animation) in other.animations {
            let merged = self.animations.entry(name).or_default();
            merged.frames.extend(animation.frames.iter().map(|frame| frame + first_frame));
            merged.plays_once |= animation.plays_once;
        }
        for (name, (frames, frame_length)) in other.listed {
            // Some packers list all of an animation in each file, and others only the file's own frames.
            let (known, _) = self.listed.entry(name).or_insert((Vec::new(), frame_length));
            if *known != frames {
                known.extend(frames);
            }
        }
        self.find_listed_frames();
    }

    /// Declares animations that list their frames by name.
    fn animate_by_name<'v>(&mut self, lists: impl Iterator<Item = (&'v str, &'v Value<'v>, Option<f64>)>) {
        let names = |frames: &Value| frames.items().iter().filter_map(Value::as_str).map(Name::from).collect();
        self.listed.extend(lists.map(|(name, frames, frame_length)| (name.into(), (names(frames), frame_length))));
        self.find_listed_frames();
    }

    /// Frames that are in none of the files read so far are left out.
    fn find_listed_frames(&mut self) {
        let frames = self.frames.iter().enumerate().filter(|_| !self.listed.is_empty());
        let index: FxHashMap<&str, usize> = frames.map(|(at, frame)| (&*frame.name, at)).collect();
        for (name, (frames, frame_length)) in &self.listed {
            let frames: Vec<_> = frames.iter().filter_map(|frame| index.get(&**frame).copied()).collect();
            if !frames.is_empty() {
                self.animations
                    .insert(name.clone(), Animation { frames, frame_length: *frame_length, plays_once: false });
            }
        }
    }
}

/// Reads an atlas in any of the known layouts.
pub fn read_atlas(bytes: &[u8]) -> Result<Atlas> {
    let mut source = Source::decode(bytes)?;
    if source.text.trim_start().starts_with('{')
        && let Cow::Owned(escaped) = aseprite::escape_control_characters(&source.text)
    {
        source.text = escaped.into();
    }
    let text = &source.text;
    let atlas = if text.trim_start().starts_with(['<', '{', '[']) {
        let document = tree::parse(&source)?;
        let root = Node { value: &document.root, source: text };
        let has = |key| document.root.get(key).is_some();
        match document.style.syntax {
            Syntax::Xml if document.root_name == "TextureAtlas" && has("sprite") => generic_xml::read(root)?,
            Syntax::Xml if document.root_name == "TextureAtlas" => starling::read(root)?,
            Syntax::Json
                if has("frames") && root.list("frames").next().is_some_and(|frame| frame.get("rect").is_some()) =>
            {
                sheets::read_simple(root)?
            }
            Syntax::Json if has("tileImgUrl") => sheets::read_simple(root)?,
            Syntax::Json if has("frames") || has("textures") => packer::read(root)?,
            Syntax::Json if has("animations") && has("width") => sheets::read_rows(root)?,
            Syntax::Json if document.root.items().iter().any(|item| item.get("width").is_some()) => {
                sheets::read_list(root)?
            }
            _ => Atlas::default(),
        }
    } else {
        libgdx::read(text)?
    };
    check(atlas)
}

fn check(atlas: Atlas) -> Result<Atlas> {
    if atlas.frames.is_empty() {
        return Err(FormatError::new("it is not a sprite atlas, or it has no frames"));
    }
    if atlas.frames.len() > limits::ATLAS_FRAMES {
        return Err(too_many_frames());
    }
    let is_sound = |frame: &&Frame| {
        let lengths = [frame.area.min, frame.area.max - frame.area.min, frame.size];
        lengths.iter().all(|length| length.min_element() >= 0 && length.max_element() <= limits::IMAGE_SIDE)
    };
    match atlas.frames.iter().find(|frame| !is_sound(frame)) {
        Some(frame) => Err(FormatError::new(format!(
            "frame {}: its position and size must be from 0 to {}",
            excerpt(&frame.name),
            limits::IMAGE_SIDE
        ))),
        None => Ok(atlas),
    }
}

fn too_many_frames() -> FormatError {
    FormatError::new(format!("it has more frames than the limit of {}", limits::ATLAS_FRAMES))
}

/// Rounds a length from a file, keeping it small enough that sums cannot overflow.
fn whole(number: f64) -> i32 {
    number.round().clamp(-1e8, 1e8) as i32
}

/// A packer's scale factor as [`Frame::scale`] holds it. Factors outside 0.001 to 1000 are ignored.
fn validate_scale(scale: f64) -> Option<f64> {
    (scale != 1.0 && (1e-3..=1e3).contains(&scale)).then_some(scale)
}

/// A value with its source, so that a missing key can be reported with its line.
#[derive(Clone, Copy)]
struct Node<'v> {
    value: &'v Value<'v>,
    source: &'v str,
}

impl<'v> Node<'v> {
    fn wrap(self, value: &'v Value<'v>) -> Self {
        Self { value, ..self }
    }

    fn get(self, key: &str) -> Option<Self> {
        self.value.get(key).map(|value| self.wrap(value))
    }

    fn error(self, cause: String) -> FormatError {
        FormatError::near(self.source, self.value.entries().first().map_or("", |(key, _)| key), cause)
    }

    fn child(self, key: &str) -> Result<Self> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    fn list(self, key: &str) -> impl Iterator<Item = Self> + use<'v> {
        self.value.get(key).map_or(&[][..], Value::items).iter().map(move |item| self.wrap(item))
    }

    fn entries(self) -> impl Iterator<Item = (&'v str, Self)> {
        self.value.entries().iter().map(move |(key, value)| (&**key, self.wrap(value)))
    }

    fn text(self, key: &str) -> &'v str {
        self.value.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    fn flag(self, key: &str) -> bool {
        self.value.get(key).and_then(<bool as tree::Scalar>::parse).unwrap_or(false)
    }

    fn number(self, key: &str) -> Option<f64> {
        self.value.get(key)?.as_f64().filter(|number| number.is_finite())
    }

    fn int(self, key: &str) -> Result<i32> {
        self.number(key).map(whole).ok_or_else(|| self.error(format!("`{key}` is missing or not a number")))
    }

    fn pair(self, x: &str, y: &str) -> Result<IVec2> {
        Ok(ivec2(self.int(x)?, self.int(y)?))
    }

    fn point(self, x: &str, y: &str) -> Option<DVec2> {
        Some(dvec2(self.number(x)?, self.number(y)?))
    }
}
