//! Resampling a part of a picture, and laying pixels over others.

use tiny_skia::{PixmapMut, PixmapPaint, PixmapRef, Transform};

use super::Quad;
use crate::geometry::{Color, DAffine2, DVec2, IRect, IVec2, scale_channel};
use crate::map::BlendMode;

/// When shrinking, a pixel averages at most this many samples each way.
const MAX_SAMPLES: f64 = 16.0;

pub type Pixel = [u8; 4];

/// Pixels made ready to be laid down as they are.
pub struct Patch {
    pub width: usize,
    pub pixels: Vec<Pixel>,
    pub opaque: bool,
}

/// The pixels of `area` that a quad gives when `pixel_from_unit` places it.
pub fn sample(quad: &Quad, pixel_from_unit: DAffine2, area: IRect, smooth: bool) -> Patch {
    let (picture, extent) = (quad.picture, quad.source.size().as_dvec2());
    let readable = quad.source.intersection(picture.area());
    let source_from_pixel = DAffine2::from_scale(extent) * pixel_from_unit.inverse();
    let texel = |at: IVec2| {
        let at = (at + quad.source.min).clamp(quad.source.min, quad.source.max - 1);
        if readable.contains(at) {
            picture.pixels[at.y as usize * picture.size.x as usize + at.x as usize]
        } else {
            [0; 4]
        }
    };
    let covers = |point: DVec2| point.cmpge(DVec2::ZERO).all() && point.cmplt(extent).all();
    // As in Tiled, a pixel centre that lies on the edge between two texels of a scaled picture takes the first.
    let is_scaled = (source_from_pixel.matrix2.determinant().abs() - 1.0).abs() > 1e-9;
    let bias = if is_scaled && !smooth { 1e-6 } else { 0.0 };
    let nearest = |point: DVec2| if covers(point) { texel((point - bias).as_ivec2()) } else { [0; 4] };
    let [across, down] = [source_from_pixel.matrix2.x_axis, source_from_pixel.matrix2.y_axis];
    let samples = DVec2::new(across.length(), down.length()).map(|step| (step - 1e-9).ceil().clamp(1.0, MAX_SAMPLES));
    let is_one_to_one =
        [across, down].iter().all(|step| step.abs().element_sum() == 1.0 && step.element_product() == 0.0);
    let mix = |weighted: &mut dyn Iterator<Item = (Pixel, f64)>| {
        let sum = weighted
            .fold([0.5; 4], |sum, (pixel, weight)| std::array::from_fn(|i| sum[i] + f64::from(pixel[i]) * weight));
        sum.map(|channel| channel as u8)
    };
    let pixels = area.cells().map(|pixel| {
        let point = source_from_pixel.transform_point2(pixel.as_dvec2() + 0.5);
        if !smooth || is_one_to_one {
            nearest(point)
        } else if samples != DVec2::ONE {
            let shares = IRect::new(IVec2::ZERO, samples.as_ivec2())
                .cells()
                .map(|place| (place.as_dvec2() + 0.5) / samples - 0.5);
            mix(&mut shares
                .map(|share| (nearest(point + across * share.x + down * share.y), 1.0 / samples.element_product())))
        } else if covers(point) {
            let (corner, along) = ((point - 0.5).floor().as_ivec2(), (point - 0.5).fract_gl());
            let weight = |step: IVec2| (1.0 - (step.as_dvec2() - along).abs()).element_product();
            mix(&mut IRect::new(IVec2::ZERO, IVec2::splat(2)).cells().map(|step| (texel(corner + step), weight(step))))
        } else {
            [0; 4]
        }
    });
    let mut pixels: Vec<Pixel> = pixels.collect();
    if quad.tint != Color::WHITE {
        pixels.iter_mut().for_each(|pixel| *pixel = tinted(*pixel, quad.tint));
    }
    Patch { width: area.size().x as usize, opaque: pixels.iter().all(|pixel| pixel[3] == 255), pixels }
}

/// Tints a pixel as Tiled does: where it is see-through, a tint that is not white shows as if over white paper.
fn tinted(mut pixel: Pixel, tint: Color) -> Pixel {
    let alpha = pixel[3];
    if tint.0[..3] != [255; 3] {
        pixel[..3].iter_mut().for_each(|channel| *channel = scale_channel(channel.saturating_add(255 - alpha), alpha));
    }
    Color(pixel).times(Color(tint.premultiplied())).0
}

/// Lays a row of pixels over another.
#[inline]
pub fn over(target: &mut [Pixel], source: &[Pixel]) {
    // Two channels to a multiplication and no branch, so that the loop is vectorised.
    const EVEN: u32 = 0x00ff_00ff;
    for (below, above) in target.iter_mut().zip(source) {
        let (under, upper) = (u32::from_le_bytes(*below), u32::from_le_bytes(*above));
        // The web player is optimized for size, and not vectorised. Most of its pixels are opaque or transparent.
        if cfg!(target_arch = "wasm32") && (upper == 0 || upper >> 24 == 255) {
            if upper != 0 {
                *below = *above;
            }
            continue;
        }
        let [even, odd] = [under, under >> 8].map(|channels| {
            let products = (channels & EVEN) * (255 - (upper >> 24)) + 0x0080_0080;
            (products + (products >> 8 & EVEN)) >> 8 & EVEN
        });
        *below = upper.wrapping_add(even | odd << 8).to_le_bytes();
    }
}

/// Adds `source`, which is already multiplied by `opacity`, to `target`. As in Tiled, the sum saturates before
/// `opacity` is applied, so a channel gains at most that fraction of its distance to 255.
pub fn add_row(target: &mut [Pixel], source: &[Pixel], opacity: u8) {
    for (below, above) in target.as_flattened_mut().iter_mut().zip(source.as_flattened()) {
        *below += scale_channel(255 - *below, opacity).min(*above);
    }
}

/// Combines a patch with `target` at `corner`, in a mode other than normal.
pub fn blend(target: &mut PixmapMut, corner: IVec2, patch: &Patch, mode: BlendMode) {
    use tiny_skia::BlendMode as Skia;
    let blend_mode = match mode {
        BlendMode::Normal => Skia::SourceOver,
        BlendMode::Add => Skia::Plus,
        BlendMode::Multiply => Skia::Multiply,
        BlendMode::Screen => Skia::Screen,
        BlendMode::Overlay => Skia::Overlay,
        BlendMode::Darken => Skia::Darken,
        BlendMode::Lighten => Skia::Lighten,
        BlendMode::ColorDodge => Skia::ColorDodge,
        BlendMode::ColorBurn => Skia::ColorBurn,
        BlendMode::HardLight => Skia::HardLight,
        BlendMode::SoftLight => Skia::SoftLight,
        BlendMode::Difference => Skia::Difference,
        BlendMode::Exclusion => Skia::Exclusion,
    };
    let height = patch.pixels.len() / patch.width;
    if let Some(source) = PixmapRef::from_bytes(bytemuck::cast_slice(&patch.pixels), patch.width as u32, height as u32)
    {
        target.draw_pixmap(
            corner.x,
            corner.y,
            source,
            &PixmapPaint { blend_mode, ..PixmapPaint::default() },
            Transform::identity(),
            None,
        );
    }
}
