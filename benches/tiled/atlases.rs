//! Large atlases in each layout.

/// A layout's name, and the text of an atlas with some number of frames.
pub type Layout = (&'static str, fn(usize) -> String);

pub const LAYOUTS: [Layout; 5] = [
    ("TexturePacker hash", |count| format!("{{\"frames\": {{{}}}}}", packed_frames(count))),
    ("Aseprite, with tags", aseprite),
    ("Starling XML", starling),
    ("libGDX", libgdx),
    ("Simple sheet", simple),
];

/// Walks of eight frames each, given by name and position.
fn frames(count: usize, separator: &str, write: impl Fn(String, usize, usize) -> String) -> String {
    let frame = |index: usize| write(format!("walk{}-{}", index / 8, index % 8), index % 256 * 16, index / 256 * 16);
    (0..count).map(frame).collect::<Vec<_>>().join(separator)
}

fn packed_frames(count: usize) -> String {
    frames(count, ",\n", |name, x, y| {
        format!(
            r#""{name}.png": {{"frame": {{"x": {x}, "y": {y}, "w": 14, "h": 15}}, "rotated": false, "trimmed": true,
            "spriteSourceSize": {{"x": 1, "y": 1, "w": 14, "h": 15}}, "sourceSize": {{"w": 16, "h": 16}}}}"#
        )
    })
}

fn aseprite(count: usize) -> String {
    let tag = |walk| format!(r#"{{"name": "tag{walk}", "from": {}, "to": {}}}"#, 8 * walk, 8 * walk + 7);
    let tags = (0..count / 8).map(tag).collect::<Vec<_>>().join(",\n");
    format!(r#"{{"frames": {{{}}}, "meta": {{"frameTags": [{tags}]}}}}"#, packed_frames(count))
}

fn starling(count: usize) -> String {
    let frame = |name, x, y| format!(r#"<SubTexture name="{name}" x="{x}" y="{y}" width="16" height="16"/>"#);
    format!("<TextureAtlas>{}</TextureAtlas>", frames(count, "\n", frame))
}

fn libgdx(count: usize) -> String {
    format!("page.png\nsize:4096,4096\n{}", frames(count, "\n", |name, x, y| format!("{name}\nbounds:{x},{y},16,16")))
}

fn simple(count: usize) -> String {
    let frame = |name, x, y| format!(r#"{{"name": "{name}", "rect": [{x}, {y}, 16, 16]}}"#);
    format!(r#"{{"tileImgUrl": "page.png", "frames": [{}]}}"#, frames(count, ",\n", frame))
}
