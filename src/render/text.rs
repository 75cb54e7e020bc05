//! Text objects as pictures, so that the canvas and PNG files show the same letters.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use fontdb::{Database, Family, Query, Style, Weight};
use rustc_hash::FxHashMap;
use tiny_skia::{FillRule, Paint, PathBuilder, Pixmap, Transform};
use ttf_parser::{Face, OutlineBuilder};

use crate::geometry::{DVec2, IVec2};
use crate::map::{HorizontalAlign, Text, VerticalAlign};
use crate::project::Picture;

/// A text's picture is at most this wide and high; beyond that it is enlarged.
const MAX_SIDE: f64 = 2048.0;
/// The cache is emptied when it holds more pixels than this.
const MAX_CACHED_PIXELS: usize = 1 << 25;
/// Tried in turn when the named family is not installed.
const USUAL_FAMILIES: &[&str] = &["DejaVu Sans", "Arial", "Helvetica", "Liberation Sans", "Noto Sans"];

/// The installed fonts, listed when the first text is drawn, and one that is always there.
static FONTS: LazyLock<(Database, Option<fontdb::ID>)> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    let bundled = fonts.load_font_source(fontdb::Source::Binary(Arc::new(epaint_default_fonts::UBUNTU_LIGHT)));
    (fonts, bundled.first().copied())
});

/// The text in a box of `size`, sharp enough for `scale`.
pub fn picture(text: &Text, size: DVec2, scale: f64) -> Option<Arc<Picture>> {
    type Key = (Text, [u64; 2], IVec2);
    /// The pictures, and how many pixels they have in all.
    type Cache = (FxHashMap<Key, Option<Arc<Picture>>>, usize);
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let scale = scale.log2().ceil().exp2().min(MAX_SIDE / size.max_element());
    let pixels = (size * scale).round().as_ivec2();
    let key = (text.clone(), size.to_array().map(f64::to_bits), pixels);
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(picture) = cache.0.get(&key) {
        return picture.clone();
    }
    if cache.1 > MAX_CACHED_PIXELS {
        *cache = Cache::default();
    }
    let picture = draw(text, size, pixels).map(Arc::new);
    cache.1 += picture.as_ref().map_or(0, |picture| picture.pixels.len()) + text.text.len();
    cache.0.insert(key, picture.clone());
    picture
}

#[derive(Clone)]
struct Glyph {
    character: char,
    advance: f32,
    outline: Option<tiny_skia::Path>,
}

struct Pen(PathBuilder);

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

fn glyph(face: &Face, character: char, next: Option<char>, text: &Text) -> Option<Glyph> {
    let (id, unit) = (face.glyph_index(character)?, text.pixel_size as f32 / f32::from(face.units_per_em()));
    let pairs = face.tables().kern.into_iter().flat_map(|table| table.subtables).filter(|_| text.kerning);
    let kerning = next
        .and_then(|next| face.glyph_index(next))
        .and_then(|next| pairs.into_iter().find_map(|table| table.glyphs_kerning(id, next)));
    let mut pen = Pen(PathBuilder::new());
    face.outline_glyph(id, &mut pen);
    let slant = if text.italic && !face.is_italic() && !face.is_oblique() { 0.2 } else { 0.0 };
    let outline =
        pen.0.finish().and_then(|path| path.transform(Transform::from_row(unit, 0.0, slant * unit, -unit, 0.0, 0.0)));
    Some(Glyph {
        character,
        advance: (f32::from(face.glyph_hor_advance(id)?) + f32::from(kerning.unwrap_or(0))) * unit,
        outline,
    })
}

/// The glyphs of the text, and its font's ascent and line height.
fn shape(text: &Text) -> Option<(Vec<Glyph>, f32, f32)> {
    let (fonts, bundled) = &*FONTS;
    let named = match &*text.font_family {
        "serif" => Family::Serif,
        "monospace" => Family::Monospace,
        name => Family::Name(name),
    };
    let families: Vec<_> = std::iter::once(named).chain(USUAL_FAMILIES.iter().map(|name| Family::Name(name))).collect();
    let weight = if text.bold { Weight::BOLD } else { Weight::NORMAL };
    let style = if text.italic { Style::Italic } else { Style::Normal };
    let id = fonts.query(&Query { families: &families, weight, style, ..Query::default() }).or(*bundled)?;
    let search_fonts = |character| {
        fonts.faces().find_map(|info| {
            fonts
                .with_face_data(info.id, |data, index| glyph(&Face::parse(data, index).ok()?, character, None, text))?
        })
    };
    let mut searched = FxHashMap::default();
    let mut in_any_font = |character| searched.entry(character).or_insert_with(|| search_fonts(character)).clone();
    fonts.with_face_data(id, |data, index| {
        let face = Face::parse(data, index).ok()?;
        let following = text.text.chars().skip(1).map(Some).chain([None]);
        let glyphs = text.text.chars().zip(following).map(|(character, next)| {
            let found = if character.is_control() {
                None
            } else {
                glyph(&face, character, next, text).or_else(|| in_any_font(character))
            };
            found.unwrap_or(Glyph {
                character,
                advance: if character.is_control() { 0.0 } else { text.pixel_size as f32 / 2.0 },
                outline: None,
            })
        });
        let unit = text.pixel_size as f32 / f32::from(face.units_per_em());
        Some((
            glyphs.collect(),
            f32::from(face.ascender()) * unit,
            (f32::from(face.height() + face.line_gap()) * unit).ceil(),
        ))
    })?
}

fn width(glyphs: &[Glyph]) -> f32 {
    let end = glyphs.iter().rposition(|glyph| !glyph.character.is_whitespace()).map_or(0, |last| last + 1);
    glyphs[..end].iter().map(|glyph| glyph.advance).sum()
}

/// Each line, and whether it ends its paragraph.
fn lines(glyphs: &[Glyph], wrap_width: f32) -> Vec<(&[Glyph], bool)> {
    let mut lines = Vec::new();
    for paragraph in glyphs.split(|glyph| glyph.character == '\n') {
        let (mut start, mut end, mut used) = (0, 0, 0.0);
        for word in paragraph.split_inclusive(|glyph| glyph.character == ' ') {
            if end > start && used + width(word) > wrap_width {
                lines.push((&paragraph[start..end], false));
                (start, used) = (end, 0.0);
            }
            end += word.len();
            used += word.iter().map(|glyph| glyph.advance).sum::<f32>();
        }
        lines.push((&paragraph[start..], true));
    }
    lines
}

fn draw(text: &Text, size: DVec2, pixels: IVec2) -> Option<Picture> {
    let mut pixmap = Pixmap::new(pixels.x.try_into().ok()?, pixels.y.try_into().ok()?)?;
    let (glyphs, ascent, line_height) = shape(text)?;
    let (scale, size) = ((pixels.as_dvec2() / size).as_vec2(), size.as_vec2());
    let pixels_from_box = Transform::from_scale(scale.x, scale.y);
    let lines = lines(&glyphs, if text.wrap { size.x + 0.5 } else { f32::MAX });
    let spare_height = size.y - lines.len() as f32 * line_height;
    let mut baseline = ascent
        + match text.vertical {
            VerticalAlign::Top => 0.0,
            VerticalAlign::Center => spare_height / 2.0,
            VerticalAlign::Bottom => spare_height,
        };
    let mut paint = Paint::default();
    let [r, g, b, a] = text.color.0;
    paint.set_color_rgba8(r, g, b, a);
    for (line, is_last) in lines {
        let spare = size.x - width(line);
        let gaps = line.iter().rev().skip(1).filter(|glyph| glyph.character == ' ').count().max(1) as f32;
        let (start, stretch) = match text.horizontal {
            HorizontalAlign::Center => (spare / 2.0, 0.0),
            HorizontalAlign::Right => (spare, 0.0),
            HorizontalAlign::Justify if !is_last => (0.0, spare / gaps),
            _ => (0.0, 0.0),
        };
        let mut x = start;
        for glyph in line {
            if let Some(outline) = &glyph.outline {
                pixmap.fill_path(outline, &paint, FillRule::Winding, pixels_from_box.pre_translate(x, baseline), None);
            }
            x += glyph.advance + if glyph.character == ' ' { stretch } else { 0.0 };
        }
        let em = text.pixel_size as f32;
        let rules = [(text.underline, 0.1), (text.strikeout, -0.3)].into_iter().filter(|(drawn, _)| *drawn);
        for rule in
            rules.filter_map(|(_, drop)| tiny_skia::Rect::from_xywh(start, baseline + drop * em, x - start, em / 14.0))
        {
            pixmap.fill_path(&PathBuilder::from_rect(rule), &paint, FillRule::Winding, pixels_from_box, None);
        }
        baseline += line_height;
    }
    Some(Picture::new(pixels, bytemuck::cast_slice(pixmap.data()).to_vec()))
}
