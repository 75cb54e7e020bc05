//! Aseprite's blend modes on pixels with straight alpha: those of the W3C compositing specification, and three more.

use aseprite_loader::binary::blend_mode::BlendMode;
use glam::{DVec3, dvec3};

use crate::geometry::scale_channel;

/// Returns `source` with `opacity` over `backdrop`.
pub fn blend_pixel(backdrop: [u8; 4], mut source: [u8; 4], mode: BlendMode, opacity: u8) -> [u8; 4] {
    source[3] = scale_channel(source[3], opacity);
    if source[3] == 0 {
        return backdrop;
    }
    if backdrop[3] == 0 {
        return source;
    }
    if mode != BlendMode::Normal {
        let [backdrop_color, source_color] =
            [backdrop, source].map(|[red, green, blue, _]| dvec3(red.into(), green.into(), blue.into()) / 255.0);
        let blended_color = blend_colors(backdrop_color, source_color, mode).clamp(DVec3::ZERO, DVec3::ONE);
        let color = (source_color.lerp(blended_color, f64::from(backdrop[3]) / 255.0) * 255.0).round();
        source = [color.x as u8, color.y as u8, color.z as u8, source[3]];
    }
    let source_alpha = i32::from(source[3]);
    let alpha = source_alpha + i32::from(backdrop[3]) - i32::from(scale_channel(backdrop[3], source[3]));
    let mix_channel = |index: usize| {
        let backdrop_value = i32::from(backdrop[index]);
        (backdrop_value + (i32::from(source[index]) - backdrop_value) * source_alpha / alpha) as u8
    };
    [mix_channel(0), mix_channel(1), mix_channel(2), alpha as u8]
}

fn blend_colors(backdrop: DVec3, source: DVec3, mode: BlendMode) -> DVec3 {
    match mode {
        BlendMode::Hue => set_luminosity(set_saturation(source, get_saturation(backdrop)), get_luminosity(backdrop)),
        BlendMode::Saturation => {
            set_luminosity(set_saturation(backdrop, get_saturation(source)), get_luminosity(backdrop))
        }
        BlendMode::Color => set_luminosity(source, get_luminosity(backdrop)),
        BlendMode::Luminosity => set_luminosity(backdrop, get_luminosity(source)),
        _ => DVec3::from_array([0, 1, 2].map(|index| blend_channel(backdrop[index], source[index], mode))),
    }
}

/// The result may be outside `0.0..=1.0`.
fn blend_channel(backdrop: f64, source: f64, mode: BlendMode) -> f64 {
    let divide = |dividend: f64, divisor: f64| if dividend == 0.0 { 0.0 } else { dividend / divisor };
    match mode {
        BlendMode::Multiply => backdrop * source,
        BlendMode::Screen => backdrop + source - backdrop * source,
        BlendMode::Overlay => blend_channel(source, backdrop, BlendMode::HardLight),
        BlendMode::Darken => backdrop.min(source),
        BlendMode::Lighten => backdrop.max(source),
        BlendMode::ColorDodge => divide(backdrop, 1.0 - source),
        BlendMode::ColorBurn => 1.0 - divide(1.0 - backdrop, source),
        BlendMode::HardLight if source <= 0.5 => 2.0 * backdrop * source,
        BlendMode::HardLight => blend_channel(backdrop, 2.0 * source - 1.0, BlendMode::Screen),
        BlendMode::SoftLight if source <= 0.5 => backdrop - (1.0 - 2.0 * source) * backdrop * (1.0 - backdrop),
        BlendMode::SoftLight => {
            let lightened =
                if backdrop <= 0.25 { ((16.0 * backdrop - 12.0) * backdrop + 4.0) * backdrop } else { backdrop.sqrt() };
            backdrop + (2.0 * source - 1.0) * (lightened - backdrop)
        }
        BlendMode::Difference => (backdrop - source).abs(),
        BlendMode::Exclusion => backdrop + source - 2.0 * backdrop * source,
        BlendMode::Addition => backdrop + source,
        BlendMode::Subtract => backdrop - source,
        BlendMode::Divide => divide(backdrop, source),
        _ => source,
    }
}

fn get_luminosity(color: DVec3) -> f64 {
    color.dot(dvec3(0.3, 0.59, 0.11))
}

fn get_saturation(color: DVec3) -> f64 {
    color.max_element() - color.min_element()
}

fn set_saturation(color: DVec3, saturation: f64) -> DVec3 {
    (color - color.min_element()) * saturation / get_saturation(color).max(f64::EPSILON)
}

/// Shifts `color` to `luminosity`, and desaturates it until every channel is within `0.0..=1.0`.
fn set_luminosity(color: DVec3, luminosity: f64) -> DVec3 {
    let chroma = color - get_luminosity(color);
    let lower_limit = luminosity / (-chroma.min_element()).max(f64::EPSILON);
    let upper_limit = (1.0 - luminosity) / chroma.max_element().max(f64::EPSILON);
    luminosity + chroma * lower_limit.min(upper_limit).min(1.0)
}
