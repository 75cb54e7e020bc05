//! A picture of a map with the changes from another version marked on it.

use tiny_skia::{FillRule, IntSize, Paint, PathBuilder, Pixmap, Stroke, Transform};

use super::{ObjectStyle, RenderOptions, Scene, picture_bounds, render_png};
use crate::geometry::{Color, DVec2};
use crate::map::Map;
use crate::map::diff::{Change, ChangeKind, MapIndex, MapPart};
use crate::project::{AssetCache, LoadedMap};

/// The longer side of a picture, at most.
const MAX_PICTURE_SIDE: u32 = 4096;

/// An outline on the plane of a map that marks a change.
pub struct ChangeMark {
    /// The index of the change.
    pub change_index: usize,
    /// A convex polygon.
    pub outline: Vec<DVec2>,
    /// Green for what was added, red for what was removed, and orange for what has changed.
    pub color: Color,
}

/// Returns the color that stands for `kind`.
pub fn get_change_color(kind: ChangeKind) -> Color {
    Color(match kind {
        ChangeKind::Added => [40, 200, 100, 255],
        ChangeKind::Removed => [245, 70, 70, 255],
        ChangeKind::Changed => [255, 165, 20, 255],
    })
}

/// Returns the marks of `changes`. An object that has moved is marked as removed at its old position.
pub fn list_change_marks(old: &Map, new: &Map, changes: &[Change]) -> Vec<ChangeMark> {
    let [old_index, new_index] = [old, new].map(MapIndex::new);
    let mut marks = Vec::new();
    for (change_index, Change { part, kind, .. }) in changes.iter().enumerate() {
        let create_mark = |kind| move |outline| ChangeMark { change_index, outline, color: get_change_color(kind) };
        let outlines = part.list_outlines(new, &new_index);
        if matches!(part, MapPart::Object(_)) {
            let old_outlines =
                part.list_outlines(old, &old_index).into_iter().filter(|outline| !outlines.contains(outline));
            marks.extend(old_outlines.map(create_mark(ChangeKind::Removed)));
        }
        marks.extend(outlines.into_iter().map(create_mark(*kind)));
    }
    marks
}

/// Draws a map, dimmed, with `marks` over it, and returns the PNG file.
pub fn render_changes_png(loaded: &LoadedMap, assets: &AssetCache, marks: &[ChangeMark]) -> Result<Vec<u8>, String> {
    let options = RenderOptions { size: Some(MAX_PICTURE_SIDE), ..RenderOptions::default() };
    let mut image = image::load_from_memory(&render_png(loaded, assets, &options)?)
        .map_err(|error| error.to_string())?
        .into_rgba8();
    // The picture becomes opaque, so that premultiplication changes nothing.
    for pixel in image.pixels_mut() {
        let [red, green, blue, alpha] = pixel.0;
        let [red, green, blue] = [red, green, blue].map(|channel| (u32::from(channel) * u32::from(alpha) / 400) as u8);
        pixel.0 = [red, green, blue, 255];
    }
    let bounds = picture_bounds(&Scene::new(&loaded.map, &loaded.project, assets, ObjectStyle::Plain));
    let scale = f64::from(image.width()) / bounds.size().x;
    let size = IntSize::from_wh(image.width(), image.height());
    let mut pixmap = size.and_then(|size| Pixmap::from_vec(image.to_vec(), size)).ok_or("the picture has no pixels")?;
    for ChangeMark { outline, color: Color([red, green, blue, _]), .. } in marks {
        let mut builder = PathBuilder::new();
        for (index, point) in
            outline.iter().map(|point| ((*point - bounds.min) * scale).to_array().map(|value| value as f32)).enumerate()
        {
            if index == 0 { builder.move_to(point[0], point[1]) } else { builder.line_to(point[0], point[1]) }
        }
        builder.close();
        let Some(path) = builder.finish() else { continue };
        let mut paint = Paint::default();
        paint.set_color_rgba8(*red, *green, *blue, 110);
        pixmap.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
        paint.set_color_rgba8(*red, *green, *blue, 255);
        pixmap.stroke_path(&path, &paint, &Stroke::default(), Transform::identity(), None);
    }
    image.copy_from_slice(pixmap.data());
    let mut file = std::io::Cursor::new(Vec::new());
    image.write_to(&mut file, image::ImageFormat::Png).map_err(|error| error.to_string())?;
    Ok(file.into_inner())
}
