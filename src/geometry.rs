//! Rectangles and colours, shared by every layer of the crate.

use std::fmt;

pub use glam::{DAffine2, DVec2, IVec2, dvec2, ivec2};

/// An axis-aligned rectangle. Y points down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The top left corner.
    pub min: DVec2,
    /// The bottom right corner.
    pub max: DVec2,
}

impl Rect {
    /// The rectangle with this top left corner and size.
    pub fn new(min: DVec2, size: DVec2) -> Self {
        Self { min, max: min + size }
    }

    /// The smallest rectangle that holds all `points`.
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union).unwrap_or_default()
    }

    /// Width and height.
    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    /// The middle.
    pub fn center(self) -> DVec2 {
        (self.min + self.max) / 2.0
    }

    /// The middle of the bottom edge.
    pub fn bottom_center(self) -> DVec2 {
        dvec2(self.center().x, self.max.y)
    }

    /// Clockwise from the top left.
    pub fn corners(self) -> [DVec2; 4] {
        [self.min, dvec2(self.max.x, self.min.y), self.max, dvec2(self.min.x, self.max.y)]
    }

    /// Whether the two share some area. Touching is not overlapping.
    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }

    /// Whether `point` is inside or on the edge.
    pub fn contains(self, point: DVec2) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    /// The smallest rectangle around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns up to four rectangles that cover this one without `hole`. Slivers from rounding are omitted.
    pub fn subtract(mut self, hole: Self) -> Vec<Self> {
        const TOLERANCE: f64 = 1e-7;
        if !self.overlaps(hole.grown(-TOLERANCE)) {
            return vec![self];
        }
        let mut parts = Vec::new();
        for axis in [1, 0] {
            if hole.min[axis] > self.min[axis] + TOLERANCE {
                let mut part = self;
                part.max[axis] = hole.min[axis];
                self.min[axis] = hole.min[axis];
                parts.push(part);
            }
            if hole.max[axis] < self.max[axis] - TOLERANCE {
                let mut part = self;
                part.min[axis] = hole.max[axis];
                self.max[axis] = hole.max[axis];
                parts.push(part);
            }
        }
        parts
    }

    /// The nearest middle that keeps a box of `size` inside; on an axis where that is too large, this one's own.
    pub fn keep_inside(self, center: DVec2, size: DVec2) -> DVec2 {
        let play = ((self.size() - size) / 2.0).max(DVec2::ZERO);
        center.clamp(self.center() - play, self.center() + play)
    }

    /// Moved by a vector.
    pub fn translated(self, by: DVec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// Scaled about the origin.
    pub fn scaled(self, by: DVec2) -> Self {
        Self { min: self.min * by, max: self.max * by }
    }

    /// With a margin added on every side.
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The bounds of this rectangle after `transform`.
    pub fn transformed(self, transform: DAffine2) -> Self {
        Self::around(self.corners().map(|corner| transform.transform_point2(corner)))
    }

    /// The transform that takes the unit square to this rectangle.
    pub fn unit_transform(self) -> DAffine2 {
        DAffine2::from_cols(dvec2(self.size().x, 0.0), dvec2(0.0, self.size().y), self.min)
    }
}

/// A rectangle of whole cells or pixels. `max` is exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct IRect {
    /// The first cell.
    pub min: IVec2,
    /// One past the last cell on both axes.
    pub max: IVec2,
}

impl IRect {
    /// The rectangle with this first cell and size.
    pub fn new(min: IVec2, size: IVec2) -> Self {
        Self { min, max: min.saturating_add(size) }
    }

    /// The rectangle that has `a` and `b` as opposite corner cells.
    pub fn spanning(a: IVec2, b: IVec2) -> Self {
        Self { min: a.min(b), max: a.max(b).saturating_add(IVec2::ONE) }
    }

    /// Width and height, never negative.
    pub fn size(self) -> IVec2 {
        self.max.saturating_sub(self.min).max(IVec2::ZERO)
    }

    /// The number of cells.
    pub fn area(self) -> u64 {
        self.size().as_u64vec2().element_product()
    }

    /// Whether it has no cells.
    pub fn is_empty(self) -> bool {
        self.max.cmple(self.min).any()
    }

    /// Whether `cell` is one of its cells.
    pub fn contains(self, cell: IVec2) -> bool {
        self.min.cmple(cell).all() && cell.cmplt(self.max).all()
    }

    /// The cells in both.
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The smallest rectangle around both. An empty one adds nothing.
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { min: self.min.min(other.min), max: self.max.max(other.max) },
        }
    }

    /// Moved by a vector.
    pub fn translated(self, by: IVec2) -> Self {
        Self { min: self.min.saturating_add(by), max: self.max.saturating_add(by) }
    }

    /// With a margin added on every side.
    pub fn grown(self, margin: i32) -> Self {
        let margin = IVec2::splat(margin);
        Self { min: self.min.saturating_sub(margin), max: self.max.saturating_add(margin) }
    }

    /// The blocks of size `block` that this rectangle touches, counted in blocks.
    pub fn in_blocks(self, block: IVec2) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        Self::spanning(self.min.div_euclid(block), (self.max - 1).div_euclid(block))
    }

    /// The rectangle cut into strips of this many rows, from the top.
    pub fn bands(self, rows: i32) -> impl Iterator<Item = Self> {
        let band = move |top| Self::new(ivec2(self.min.x, top), ivec2(self.size().x, rows)).intersection(self);
        (self.min.y..self.max.y).step_by(rows as usize).map(band)
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..self.max.y).flat_map(move |y| (self.min.x..self.max.x).map(move |x| ivec2(x, y)))
    }

    /// The same area in real numbers.
    pub fn as_rect(self) -> Rect {
        Rect { min: self.min.as_dvec2(), max: self.max.as_dvec2() }
    }

    /// The cells of size 1 that `rect` overlaps.
    pub fn covering(rect: Rect) -> Self {
        Self { min: rect.min.floor().as_ivec2(), max: rect.max.ceil().as_ivec2() }
    }
}

/// Red, green, blue and straight (not premultiplied) alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// Opaque white, which as a tint changes nothing.
    pub const WHITE: Self = Self([255; 4]);
    /// Opaque black.
    pub const BLACK: Self = Self([0, 0, 0, 255]);

    /// Reads every syntax that Tiled accepts: an SVG color name, `transparent`, or what [`Self::parse_hex`] reads.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_hex(text).or_else(|| Self::parse_name(text))
    }

    /// Reads `#rgb`, `#rrggbb`, `#aarrggbb`, `#rrrgggbbb` or `#rrrrggggbbbb`; the `#` is optional.
    pub fn parse_hex(text: &str) -> Option<Self> {
        let digits = text.trim().trim_start_matches('#');
        let number = u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
        let (channel_bits, alpha) = match digits.len() {
            3 | 6 | 9 | 12 => (4 * digits.len() / 3, 255),
            8 => (8, (number >> 24) as u8),
            _ => return None,
        };
        let max = (1 << channel_bits) - 1;
        let [r, g, b] = [2, 1, 0].map(|index| (((number >> (index * channel_bits) & max) * 255 + max / 2) / max) as u8);
        Some(Self([r, g, b, alpha]))
    }

    /// Reads an SVG 1.1 color name or `transparent`, ignoring letter case and spaces.
    pub fn parse_name(text: &str) -> Option<Self> {
        let name = text.replace([' ', '\t'], "").to_ascii_lowercase().replace("grey", "gray");
        // `rebeccapurple` is the one name that CSS has added since SVG 1.1.
        if !name.bytes().all(|byte| byte.is_ascii_alphabetic()) || name == "rebeccapurple" {
            return None;
        }
        Some(Self(color::parse_color(&name).ok()?.to_alpha_color::<color::Srgb>().to_rgba8().to_u8_array()))
    }

    /// From 0, invisible, to 255, opaque.
    pub fn alpha(self) -> u8 {
        self.0[3]
    }

    /// The same colour with its alpha scaled by `opacity`.
    pub fn faded(self, opacity: f64) -> Self {
        let [r, g, b, a] = self.0;
        Self([r, g, b, (f64::from(a) * opacity.clamp(0.0, 1.0)).round() as u8])
    }

    /// Multiplies channel by channel, as a tint does.
    pub fn times(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| scale_channel(self.0[i], other.0[i])))
    }

    /// The channels with the colour scaled by alpha.
    pub fn premultiplied(self) -> [u8; 4] {
        let [r, g, b, a] = self.0;
        [scale_channel(r, a), scale_channel(g, a), scale_channel(b, a), a]
    }

    /// `#aarrggbb`, even when opaque.
    pub fn to_argb(self) -> String {
        let [r, g, b, a] = self.0;
        format!("#{a:02x}{r:02x}{g:02x}{b:02x}")
    }
}

/// `value * factor / 255`, rounded.
#[inline]
pub fn scale_channel(value: u8, factor: u8) -> u8 {
    let product = u16::from(value) * u16::from(factor) + 128;
    ((product + (product >> 8)) >> 8) as u8
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            [r, g, b, 255] => write!(f, "#{r:02x}{g:02x}{b:02x}"),
            _ => f.write_str(&self.to_argb()),
        }
    }
}

/// To a millionth, which hides what rotations and projections add to a round number.
pub fn without_noise(number: f64) -> f64 {
    (number * 1e6).round() / 1e6 + 0.0
}
