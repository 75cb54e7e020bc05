//! Godot's text format for scenes and resources.

use std::fmt::{self, Display, Write};

use indexmap::IndexMap;

use crate::geometry::{Color, DAffine2, DVec2, IVec2, Rect, without_noise};

/// Returns the 64-bit FNV-1a hash of `text`. Resource ids derive from it, so it must never change.
pub fn compute_stable_hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Returns an id for `key` in the alphabet of Godot's UIDs. It has no leading zero, and fits into 63 bits.
pub fn format_id(key: &str) -> String {
    const DIGITS: &[u8] = b"abcdefghijklmnopqrstuvwxy012345678";
    let (hash, base) = (compute_stable_hash(key), DIGITS.len() as u64);
    let digits = (0..12).map(|exponent| char::from(DIGITS[(hash / base.pow(exponent) % base) as usize]));
    std::iter::once('b').chain(digits).collect()
}

/// A string literal.
pub struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        if self.0.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
            f.write_str(self.0)?;
            return f.write_char('"');
        }
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                '\n' => f.write_str("\\n")?,
                // Godot's strings cannot hold it.
                '\0' => f.write_char(char::REPLACEMENT_CHARACTER)?,
                _ if character.is_control() => write!(f, "\\u{:04x}", u32::from(character))?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}

/// A value in the form of its Godot type. Numbers have the single precision of Godot's vectors.
pub struct Literal<T>(pub T);

impl Display for Literal<f64> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let integer = self.0 as i32;
        if f64::from(integer) == self.0 || self.0.is_nan() {
            return f.write_str(itoa::Buffer::new().format(integer));
        }
        write!(f, "{}", without_noise(self.0.clamp(-1e15, 1e15)) as f32)
    }
}

fn write_constructor(f: &mut fmt::Formatter, name: &str, numbers: impl IntoIterator<Item = f64>) -> fmt::Result {
    f.write_str(name)?;
    f.write_char('(')?;
    for (index, number) in numbers.into_iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        Literal(number).fmt(f)?;
    }
    f.write_char(')')
}

impl Display for Literal<DVec2> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_constructor(f, "Vector2", self.0.to_array())
    }
}

impl Display for Literal<IVec2> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_constructor(f, "Vector2i", self.0.as_dvec2().to_array())
    }
}

impl Display for Literal<Rect> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_constructor(f, "Rect2", [self.0.min, self.0.size()].iter().flat_map(DVec2::to_array))
    }
}

impl Display for Literal<DAffine2> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_constructor(f, "Transform2D", self.0.to_cols_array())
    }
}

impl Display for Literal<&[DVec2]> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_constructor(f, "PackedVector2Array", self.0.iter().flat_map(DVec2::to_array))
    }
}

impl Display for Literal<Color> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_constructor(f, "Color", self.0.0.map(|channel| f64::from(channel) / 255.0))
    }
}

/// Lines of the form `name = value`, and the headers between them.
#[derive(Clone, Default)]
pub struct Lines(pub String);

impl Lines {
    pub fn add_property(&mut self, name: impl Display, value: impl Display) {
        _ = writeln!(self.0, "{name} = {value}");
    }

    /// Adds a property unless `value` is Godot's `default` for it.
    pub fn add_changed<T: PartialEq>(&mut self, name: impl Display, value: T, default: T)
    where
        Literal<T>: Display,
    {
        if value != default {
            self.add_property(name, Literal(value));
        }
    }

    /// Adds a boolean property whose default is `false`.
    pub fn add_flag(&mut self, name: impl Display, is_set: bool) {
        if is_set {
            self.add_property(name, true);
        }
    }

    /// Starts a node. An empty `parent` or `group` is omitted.
    pub fn start_node(&mut self, name: &str, node_type: NodeType, parent: &str, group: &str) {
        _ = write!(self.0, "\n[node name={}", Quoted(name));
        if let NodeType::Class(class) = node_type {
            _ = write!(self.0, " type=\"{class}\"");
        }
        if !parent.is_empty() {
            _ = write!(self.0, " parent={}", Quoted(parent));
        }
        if !group.is_empty() {
            _ = write!(self.0, " groups=[{}]", Quoted(group));
        }
        if let NodeType::Instance(scene) = node_type {
            _ = write!(self.0, " instance={scene}");
        }
        self.0.push_str("]\n");
    }
}

/// What creates a node.
#[derive(Clone, Copy)]
pub enum NodeType<'a> {
    /// The name of a built-in class.
    Class(&'a str),
    /// The reference to a scene.
    Instance(&'a str),
    /// It exists in an instanced scene, and only its properties are set.
    Existing,
}

/// The resources that a scene or resource file declares before its content.
#[derive(Default)]
pub struct ResourceTable {
    /// The class and the reference of each external resource, by its path.
    external: IndexMap<String, (&'static str, String)>,
    /// The id of each embedded resource, by its class and properties.
    embedded: IndexMap<(&'static str, String), String>,
}

impl ResourceTable {
    /// Declares the file at `path`, which is a URL or is relative to this file, and returns the reference to it.
    pub fn add_external(&mut self, class: &'static str, path: &str) -> String {
        let (_, id) = self.external.entry(path.into()).or_insert_with(|| (class, format_id(path)));
        format!("ExtResource(\"{id}\")")
    }

    /// Embeds a resource unless there is an equal one, and returns the reference to it.
    pub fn add_embedded(&mut self, class: &'static str, properties: Lines) -> String {
        let entry = self.embedded.entry((class, properties.0));
        let id = entry.or_insert_with_key(|(_, properties)| format!("{class}_{}", format_id(properties)));
        format!("SubResource(\"{id}\")")
    }

    /// Returns the start of the file. `tag` is `gd_scene`, or `gd_resource` with its type.
    pub fn format_header(&self, tag: &str, uid: &str) -> String {
        // Format 4, which Godot reads since 4.3, has base64 byte arrays.
        let mut text = format!("[{tag} format=4 uid=\"{uid}\"]\n");
        if !self.external.is_empty() {
            text.push('\n');
        }
        for (path, (class, id)) in &self.external {
            _ = writeln!(text, "[ext_resource type=\"{class}\" path={} id=\"{id}\"]", Quoted(path));
        }
        for ((class, properties), id) in &self.embedded {
            _ = write!(text, "\n[sub_resource type=\"{class}\" id=\"{id}\"]\n{properties}");
        }
        text
    }
}
