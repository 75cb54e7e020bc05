//! Maps and rule maps written as text, with one character for each cell.
//!
//! `/` separates rows. `.` is no tile, `1` to `9` are the tiles of `tiles.tsx`, and `a` to `c` are the first three
//! flipped horizontally. The special tiles are `!` Negate, `-` Ignore, `#` NonEmpty, `_` Empty and `?` Other.
#![allow(dead_code, reason = "each test program uses a part of this")]

use std::path::Path;

use playtile::geometry::{IRect, IVec2};
use playtile::map::{Gid, Layer, Map};
use playtile::project::files;

const SYMBOLS: &str = ".123456789!-#_?";
const FLIPPED_SYMBOLS: &str = "abc";

/// Writes `tiles.tsx`, which has nine tiles of 16×16 pixels, and its image.
pub fn write_tileset(directory: &Path) {
    std::fs::create_dir_all(directory).unwrap();
    let get_color = |x: u32, y: u32| image::Rgb([x / 16 * 100, y / 16 * 100, 128].map(|value| value as u8));
    image::RgbImage::from_fn(48, 48, get_color).save(directory.join("tiles.png")).unwrap();
    let tileset = r#"<tileset name="tiles" tilewidth="16" tileheight="16" tilecount="9" columns="3">
        <image source="tiles.png" width="48" height="48"/></tileset>"#;
    files::write(&directory.join("tiles.tsx"), tileset.as_bytes()).unwrap();
}

/// Formats `NAME=VALUE` pairs, which spaces separate. They are strings, as in old rule maps.
pub fn format_properties(pairs: &str) -> String {
    let format_pair = |pair: &str| {
        let (name, value) = pair.split_once('=').unwrap();
        format!(r#"<property name="{name}" value="{value}"/>"#)
    };
    format!("<properties>{}</properties>", String::from_iter(pairs.split_whitespace().map(format_pair)))
}

fn get_size(rows: &str) -> [usize; 2] {
    [rows.split('/').next().unwrap().len(), rows.split('/').count()]
}

/// A map as text.
#[derive(Clone, Default)]
pub struct MapText {
    /// Further attributes of `<map>`. Without any it is orthogonal.
    pub attributes: String,
    /// For [`format_properties`].
    pub properties: String,
    /// The rows of each tile layer, after its name and, following a space, its properties.
    pub layers: Vec<(String, String)>,
    /// Further elements of `<map>`.
    pub extra_xml: String,
    /// If set, the map is infinite and its rows start at this cell.
    pub origin: Option<IVec2>,
}

impl MapText {
    pub fn new(layers: &[(&str, &str)]) -> Self {
        Self { layers: layers.iter().map(|&(name, rows)| (name.into(), rows.into())).collect(), ..Self::default() }
    }

    pub fn with_properties(self, properties: &str) -> Self {
        Self { properties: properties.into(), ..self }
    }

    pub fn with_xml(self, extra_xml: &str) -> Self {
        Self { extra_xml: extra_xml.into(), ..self }
    }

    fn format_layer(&self, heading: &str, rows: &str) -> String {
        let (name, properties) = heading.split_once(' ').unwrap_or((heading, ""));
        let get_gid = |symbol| match FLIPPED_SYMBOLS.find(symbol) {
            Some(index) => (index as u32 + 1) | Gid::FLIP_X,
            None => SYMBOLS.find(symbol).unwrap() as u32,
        };
        let mut data = Vec::from_iter(rows.replace('/', "").chars().map(|it| get_gid(it).to_string())).join(",");
        let [width, height] = get_size(rows);
        let size = format!(r#"width="{width}" height="{height}""#);
        if let Some(IVec2 { x, y }) = self.origin {
            data = format!(r#"<chunk x="{x}" y="{y}" {size}>{data}</chunk>"#);
        }
        let properties = format_properties(properties);
        format!("<layer name=\"{name}\" {size}>{properties}<data encoding=\"csv\">{data}</data></layer>\n")
    }

    pub fn write(&self, path: &Path) {
        let Self { attributes, extra_xml, .. } = self;
        let [width, height] = get_size(&self.layers[0].1);
        let orientation = if attributes.contains("orientation") { "" } else { r#"orientation="orthogonal""# };
        let has_special_tiles = self.layers.iter().any(|(_, rows)| rows.contains(|it| SYMBOLS[10..].contains(it)));
        let special_tileset =
            if has_special_tiles { r#"<tileset firstgid="10" source=":/automap-tiles.tsx"/>"# } else { "" };
        let layers = String::from_iter(self.layers.iter().map(|(heading, rows)| self.format_layer(heading, rows)));
        let text = format!(
            r#"<map version="1.10" {orientation} {attributes} width="{width}" height="{height}" tilewidth="16" tileheight="16" infinite="{}">
            {}<tileset firstgid="1" source="tiles.tsx"/>{special_tileset}
            {layers}{extra_xml}</map>"#,
            u8::from(self.origin.is_some()),
            format_properties(&self.properties),
        );
        files::write(path, text.as_bytes()).unwrap();
    }
}

/// Formats `area` of the layer `name` as rows. A missing layer is empty.
pub fn format_area(map: &Map, name: &str, area: IRect) -> String {
    let grid = map.all_layers().filter(|layer| layer.name == name).find_map(Layer::grid).cloned().unwrap_or_default();
    let get_symbol = |gid: Gid| match map.tile(gid) {
        Some(tile) if gid.has(Gid::FLIP_X) => char::from(b'a' + tile.id as u8),
        Some(tile) => char::from(b'1' + tile.id as u8),
        None => '.',
    };
    Vec::from_iter(area.bands(1).map(|row| String::from_iter(row.cells().map(|cell| get_symbol(grid.get(cell))))))
        .join("/")
}

/// As [`format_area`], for all of a finite map.
pub fn format_cells(map: &Map, name: &str) -> String {
    format_area(map, name, map.cell_bounds())
}
