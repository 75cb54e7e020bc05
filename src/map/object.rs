//! Objects: shapes, tile objects and template instances.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Aside, ElementKey, FileStyle, Gid, Name, Properties, SourceLayout, TilesetSlot, keywords};
use crate::geometry::{Color, DVec2};

/// A thing on an object layer. On a template instance, fields that are not overridden hold the template's
/// values, except `class`, `gid` and `properties`, which hold only what the instance adds.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// Zero where the file gives none.
    pub id: u32,
    /// It need not be unique.
    pub name: Name,
    /// The kind of entity or zone; `type` in most files.
    pub class: Name,
    /// The tile that the object shows, if any.
    pub gid: Gid,
    /// In object space: a shape's top left corner, or the point of a tile that its tileset's alignment names.
    pub position: DVec2,
    /// In object space. For a tile object, zero stands for the tile's own size.
    pub size: DVec2,
    /// Degrees clockwise around `position`.
    pub rotation: f64,
    /// From 0 to 1.
    pub opacity: f64,
    /// Whether it shows, if its layer does.
    pub visible: bool,
    /// A tile object is a rectangle.
    pub shape: Shape,
    /// The designer's own values.
    pub properties: Properties,
    /// The link to its template, if it has one.
    pub instance: Option<Box<Instance>>,
    /// Names it while the program runs.
    pub key: Aside<ElementKey>,
    /// How it stood in its file.
    pub form: SourceLayout,
}

#[expect(clippy::derivable_impls, reason = "opacity and visibility do not default to zero")]
impl Default for Object {
    fn default() -> Self {
        Self { key: Aside::default(), ..Self::blank() }
    }
}

/// An object's outline.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Shape {
    /// The object's box.
    #[default]
    Rectangle,
    /// Fills the box.
    Ellipse,
    /// The box with its short sides rounded.
    Capsule,
    /// The position alone.
    Point,
    /// Points relative to the object's position.
    Polygon(Vec<DVec2>),
    /// As a polygon, but open.
    Polyline(Vec<DVec2>),
    /// Words in the box.
    Text(Box<Text>),
}

impl Shape {
    /// The points of a polygon or polyline.
    pub fn points(&self) -> Option<&Vec<DVec2>> {
        match self {
            Self::Polygon(points) | Self::Polyline(points) => Some(points),
            _ => None,
        }
    }

    /// The points of a polygon or polyline, to change.
    pub fn points_mut(&mut self) -> Option<&mut Vec<DVec2>> {
        match self {
            Self::Polygon(points) | Self::Polyline(points) => Some(points),
            _ => None,
        }
    }
}

keywords! {
    /// Where the lines of a text sit between its sides.
    HorizontalAlign { Left = "left", Center = "center", Right = "right", Justify = "justify" }
}

keywords! {
    /// Where a text sits between its top and bottom.
    VerticalAlign { Top = "top", Center = "center", Bottom = "bottom" }
}

/// The content of a text object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text {
    /// The words, with their line breaks.
    pub text: Name,
    /// A font's name, or a generic one such as `serif`.
    pub font_family: Name,
    /// The font's size.
    pub pixel_size: i32,
    /// Whether lines break at the box's side.
    pub wrap: bool,
    /// The colour of the letters.
    pub color: Color,
    /// Heavy letters.
    pub bold: bool,
    /// Slanted letters.
    pub italic: bool,
    /// A line below the letters.
    pub underline: bool,
    /// A line through the letters.
    pub strikeout: bool,
    /// Whether pairs of letters are fitted together.
    pub kerning: bool,
    /// Alignment across the box.
    pub horizontal: HorizontalAlign,
    /// Alignment down the box.
    pub vertical: VerticalAlign,
}

impl Default for Text {
    fn default() -> Self {
        Self {
            text: Name::default(),
            font_family: "sans-serif".into(),
            pixel_size: 16,
            wrap: false,
            color: Color::BLACK,
            bold: false,
            italic: false,
            underline: false,
            strikeout: false,
            kerning: true,
            horizontal: HorizontalAlign::Left,
            vertical: VerticalAlign::Top,
        }
    }
}

/// An object's link to its template.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Instance {
    /// The template's file.
    pub source: Name,
    /// The fields stated when it was read. [`Object::overrides`] adds those edited since.
    pub overrides: Overrides,
    /// `None` until loaded, and if the file is missing.
    pub template: Option<Arc<Template>>,
}

/// The fields that an instance states itself, even where it agrees with its template.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overrides {
    /// [`Object::name`]
    pub name: bool,
    /// The width of [`Object::size`].
    pub width: bool,
    /// The height of [`Object::size`].
    pub height: bool,
    /// [`Object::rotation`]
    pub rotation: bool,
    /// [`Object::opacity`]
    pub opacity: bool,
    /// [`Object::visible`]
    pub visible: bool,
    /// [`Object::shape`]
    pub shape: bool,
}

impl Overrides {
    /// These overrides and the fields that are marked, in the order of their declaration.
    fn with(self, [name, width, height, rotation, opacity, visible, shape]: [bool; 7]) -> Self {
        // Tiled takes an instance's size whole or not at all.
        let resized = (width && !self.width) || (height && !self.height);
        Self {
            name: self.name || name,
            width: self.width || resized,
            height: self.height || resized,
            rotation: self.rotation || rotation,
            opacity: self.opacity || opacity,
            visible: self.visible || visible,
            shape: self.shape || shape,
        }
    }
}

/// An object kept in a file of its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    /// The tileset that the object's gid refers to. Maps that use the template need not have it.
    pub tileset: Option<TilesetSlot>,
    /// What instances inherit.
    pub object: Object,
    /// The folder that the paths in this template start from.
    pub directory: Aside<PathBuf>,
    /// The habits of its file.
    pub style: Aside<FileStyle>,
    /// How it stood in its file.
    pub form: SourceLayout,
}

impl Object {
    /// The values of fields that a file leaves out, with a key that names no object.
    pub(crate) fn blank() -> Self {
        Self {
            id: 0,
            name: Name::default(),
            class: Name::default(),
            gid: Gid::EMPTY,
            position: DVec2::ZERO,
            size: DVec2::ZERO,
            rotation: 0.0,
            opacity: 1.0,
            visible: true,
            shape: Shape::Rectangle,
            properties: Properties::default(),
            instance: None,
            key: Aside(ElementKey::NONE),
            form: SourceLayout::default(),
        }
    }

    /// The template, if it has one and that is loaded.
    pub fn template(&self) -> Option<&Template> {
        self.instance.as_ref()?.template.as_deref()
    }

    /// The fields in which this object differs from `base`.
    fn differences(&self, base: &Self) -> [bool; 7] {
        [
            self.name != base.name,
            self.size.x != base.size.x,
            self.size.y != base.size.y,
            self.rotation != base.rotation,
            self.opacity != base.opacity,
            self.visible != base.visible,
            self.shape != base.shape,
        ]
    }

    /// The fields that differ from what the object would inherit now.
    fn edits(&self) -> [bool; 7] {
        self.template().map_or_else(|| self.differences(&Self::blank()), |template| self.differences(&template.object))
    }

    /// What an instance must state: its overrides, and whatever was edited since it took its template's values.
    pub fn overrides(&self) -> Option<Overrides> {
        Some(self.instance.as_ref()?.overrides.with(self.edits()))
    }

    /// Attaches the loaded template and takes from it every field that is neither overridden nor edited.
    pub fn adopt_template(&mut self, template: Arc<Template>) {
        fn inherit<T: Clone>(overridden: bool, own: &mut T, base: &T) {
            if !overridden {
                own.clone_from(base);
            }
        }
        let (edits, differences) = (self.edits(), self.differences(&template.object));
        let Some(instance) = &mut self.instance else { return };
        instance.overrides = instance.overrides.with(std::array::from_fn(|field| edits[field] && differences[field]));
        let (overrides, base) = (instance.overrides, &template.object);
        inherit(overrides.name, &mut self.name, &base.name);
        inherit(overrides.width, &mut self.size.x, &base.size.x);
        inherit(overrides.height, &mut self.size.y, &base.size.y);
        inherit(overrides.rotation, &mut self.rotation, &base.rotation);
        inherit(overrides.opacity, &mut self.opacity, &base.opacity);
        inherit(overrides.visible, &mut self.visible, &base.visible);
        inherit(overrides.shape, &mut self.shape, &base.shape);
        instance.template = Some(template);
    }
}
