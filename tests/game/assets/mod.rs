//! Asset sources, caching, references and atomic writes.

mod cache;
mod images;
mod sources;
mod writes;

use std::io::Cursor;
use std::path::{Path, PathBuf};

use playtile::project::files;

/// A temporary project directory.
struct ProjectFixture(tempfile::TempDir);

impl ProjectFixture {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A project whose `maps/a.tmx` depends on one file of each kind.
    fn with_all_dependencies() -> Self {
        let fixture = Self::new();
        let layers = r#"<tileset firstgid="1" source="../art/tiles.tsx"/>
            <objectgroup id="1" name="objects"><object id="1" template="../art/crate.tx" x="0" y="8"/></objectgroup>
            <imagelayer id="2" name="sky"><image source="../art/sky.png"/></imagelayer>"#;
        fixture.write("maps/a.tmx", format_map(layers));
        let tileset = r#"<tileset name="tiles" tilewidth="8" tileheight="8" tilecount="1" columns="1">
            <image source="tiles.png" width="8" height="8"/>
            <tile id="0"><objectgroup><object id="1" template="shape.tx" x="0" y="0"/></objectgroup></tile></tileset>"#;
        fixture.write("art/tiles.tsx", tileset);
        fixture.write("art/shape.tx", r#"<template><object width="4" height="4"/></template>"#);
        let template = r#"<template><tileset firstgid="1" source="tiles.tsx"/><object gid="1"/></template>"#;
        fixture.write("art/crate.tx", template);
        for name in ["art/tiles.png", "art/sky.png", "art/images/hero.png", "sheets/bat.png"] {
            fixture.write(name, encode_png(RED));
        }
        fixture.write("art/hero.json", format_atlas("hero", "hero.png"));
        fixture.write("sheets/bat.json", format_atlas("fly", "bat.png"));
        fixture.write("base.json", r#"{ "atlases": { "own": { "folder_near_map": "sheets" } } }"#);
        fixture
            .write("playtile.json", r#"{ "preset": "base.json", "atlases": { "hero": { "file": "art/hero.json" } } }"#);
        fixture.write("game.tiled-project", format_tiled_project("Lamp"));
        fixture
    }

    fn root(&self) -> &Path {
        self.0.path()
    }

    fn path(&self, name: &str) -> PathBuf {
        files::resolve(self.root(), name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(files::parent_directory(&path)).unwrap();
        std::fs::write(path, content).unwrap();
    }
}

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// An 8×8 image of one color.
fn encode_png(color: [u8; 4]) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(8, 8, image::Rgba(color)).write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

/// A map of one 8×8 cell with the given child elements.
fn format_map(children: &str) -> String {
    format!(r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">{children}</map>"#)
}

/// An atlas with one 8×8 frame.
fn format_atlas(frame_name: &str, image: &str) -> String {
    let frame = serde_json::json!({ "frame": { "x": 0, "y": 0, "w": 8, "h": 8 } });
    serde_json::json!({ "frames": { frame_name: frame }, "meta": { "image": image } }).to_string()
}

fn format_tiled_project(class_name: &str) -> String {
    serde_json::json!({ "propertyTypes": [{ "name": class_name, "type": "class", "members": [] }] }).to_string()
}
