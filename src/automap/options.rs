//! The custom properties of rule maps, input layers and `rule_options` objects. Their names are case-insensitive.

use glam::UVec2;

use crate::geometry::IVec2;
use crate::map::{Gid, Properties, PropertyValue};

/// The largest effective `AutomappingRadius`.
const MAX_RADIUS: i32 = 1024;

/// The options of one rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RuleOptions {
    /// `Probability`: the chance that a match is applied.
    pub probability: f64,
    /// `ModX` and `ModY`, at least 1.
    pub modulus: UVec2,
    /// `OffsetX` and `OffsetY`.
    pub offset: IVec2,
    /// `Disabled`
    pub is_disabled: bool,
    /// `NoOverlappingOutput`
    pub avoids_overlap: bool,
    /// `IgnoreLock`
    pub ignores_lock: bool,
}

impl Default for RuleOptions {
    fn default() -> Self {
        Self {
            probability: 1.0,
            modulus: UVec2::ONE,
            offset: IVec2::ZERO,
            is_disabled: false,
            avoids_overlap: false,
            ignores_lock: false,
        }
    }
}

/// What a rule sees and writes beyond the edge of a finite map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Border {
    #[default]
    Empty,
    /// `OverflowBorder`
    Clamp,
    /// `WrapBorder`
    Wrap,
}

/// The options of a whole rule map.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MapOptions {
    pub deletes_tiles: bool,
    pub matches_outside: bool,
    pub border: Border,
    pub radius: i32,
    pub matches_in_order: bool,
    pub rule_defaults: RuleOptions,
}

/// The options of an `input` or `inputnot` layer.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InputOptions {
    /// `AutoEmpty`
    pub matches_empty: bool,
    /// The flag bits of a gid that are not compared.
    pub ignored_flags: u32,
}

/// Converts as Tiled does. Unlike [`PropertyValue::is_on`], an empty string is false.
fn convert_to_bool(value: &PropertyValue) -> bool {
    match value.as_str() {
        Some(text) => !["", "0", "false"].iter().any(|word| text.eq_ignore_ascii_case(word)),
        None => value.is_on(),
    }
}

fn convert_to_integer(value: &PropertyValue) -> i32 {
    value.as_f64().unwrap_or(0.0).round() as i32
}

/// Passes each property with its lower-case name to `set_option`, and returns the names that it did not accept.
fn read_options(properties: &Properties, mut set_option: impl FnMut(&str, &PropertyValue) -> bool) -> Vec<&str> {
    let unknown = properties.iter().filter(|property| !set_option(&property.name.to_lowercase(), &property.value));
    unknown.map(|property| property.name.as_str()).collect()
}

impl RuleOptions {
    fn set_option(&mut self, name: &str, value: &PropertyValue) -> bool {
        match name {
            "probability" => self.probability = value.as_f64().unwrap_or(0.0),
            "modx" => self.modulus.x = convert_to_integer(value).cast_unsigned().max(1),
            "mody" => self.modulus.y = convert_to_integer(value).cast_unsigned().max(1),
            "offsetx" => self.offset.x = convert_to_integer(value),
            "offsety" => self.offset.y = convert_to_integer(value),
            "nooverlappingoutput" => self.avoids_overlap = convert_to_bool(value),
            "disabled" => self.is_disabled = convert_to_bool(value),
            "ignorelock" => self.ignores_lock = convert_to_bool(value),
            _ => return false,
        }
        true
    }

    /// Overrides the options that `properties` has, and returns the names of the other properties.
    pub fn read_properties<'a>(&mut self, properties: &'a Properties) -> Vec<&'a str> {
        read_options(properties, |name, value| self.set_option(name, value))
    }
}

impl MapOptions {
    /// As [`RuleOptions::read_properties`].
    pub fn read_properties<'a>(&mut self, properties: &'a Properties) -> Vec<&'a str> {
        let mut is_overlap_set = false;
        let unknown_names = read_options(properties, |name, value| {
            let is_on = convert_to_bool(value);
            match name {
                "deletetiles" => self.deletes_tiles = is_on,
                "matchoutsidemap" => self.matches_outside = is_on,
                "wrapborder" if is_on => self.border = Border::Wrap,
                "overflowborder" if is_on && self.border != Border::Wrap => self.border = Border::Clamp,
                "automappingradius" => self.radius = convert_to_integer(value).clamp(0, MAX_RADIUS),
                "matchinorder" => self.matches_in_order = is_on,
                // The name from before Tiled 1.9, which the present one overrides.
                "nooverlappingrules" if !is_overlap_set => self.rule_defaults.avoids_overlap = is_on,
                "wrapborder" | "overflowborder" | "nooverlappingrules" => {}
                _ => {
                    is_overlap_set |= name == "nooverlappingoutput";
                    return self.rule_defaults.set_option(name, value);
                }
            }
            true
        });
        self.matches_outside |= self.border != Border::Empty;
        unknown_names
    }
}

impl InputOptions {
    /// As [`RuleOptions::read_properties`].
    pub fn read_properties<'a>(&mut self, properties: &'a Properties) -> Vec<&'a str> {
        read_options(properties, |name, value| {
            let is_on = convert_to_bool(value);
            match name {
                "autoempty" | "strictempty" => self.matches_empty = is_on,
                "ignorehorizontalflip" => self.ignored_flags |= Gid::FLIP_X * u32::from(is_on),
                "ignoreverticalflip" => self.ignored_flags |= Gid::FLIP_Y * u32::from(is_on),
                "ignorediagonalflip" => self.ignored_flags |= Gid::DIAGONAL * u32::from(is_on),
                "ignorehexrotate120" => self.ignored_flags |= Gid::TURN_120 * u32::from(is_on),
                _ => return false,
            }
            true
        })
    }
}
