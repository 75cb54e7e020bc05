//! A small project with a world, for the tests of worlds.
#![allow(dead_code, reason = "each test program uses a part of this")]

use std::path::Path;

use playtile::project::files;

/// `a.tmx` and `b.tmx` side by side, and `c.tmx` apart from both.
pub const WORLD_TEXT: &str = r#"{
    "maps": [
        {
            "fileName": "a.tmx",
            "height": 160,
            "width": 320,
            "x": 0,
            "y": 0
        },
        {
            "fileName": "b.tmx",
            "height": 160,
            "width": 320,
            "x": 320,
            "y": 0
        },
        {
            "fileName": "c.tmx",
            "height": 160,
            "width": 320,
            "x": 0,
            "y": 480
        }
    ],
    "onlyShowAdjacentMaps": false,
    "type": "world"
}
"#;

/// Returns a map of 320×160 pixels with a floor object and `objects`.
pub fn format_map(objects: &str) -> String {
    format!(
        r##"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="20" height="10" tilewidth="16" tileheight="16" backgroundcolor="#5080c0" nextlayerid="2" nextobjectid="9">
 <objectgroup id="1" name="Objects">
  <object id="1" type="solid" x="0" y="144" width="320" height="16"/>
{objects}
 </objectgroup>
</map>
"##
    )
}

/// Returns a door called `name` at `x` that leads to the object `arrival` of the map `target`.
pub fn format_door(name: &str, x: i32, target: &str, arrival: &str) -> String {
    format!(
        r#"<object id="3" name="{name}" type="door" x="{x}" y="112" width="16" height="32"><properties>
<property name="map" type="file" value="{target}"/><property name="arrive_at" value="{arrival}"/>
</properties></object>"#
    )
}

/// Returns the files of the project. `b.tmx` has the player, and a door connects `c.tmx` with `house.tmx`, which is
/// not in the world.
pub fn list_project_files() -> Vec<(&'static str, String)> {
    vec![
        ("playtile.json", "{}".into()),
        ("main.world", WORLD_TEXT.into()),
        ("a.tmx", format_map("")),
        ("b.tmx", format_map(r#"<object id="2" type="player" x="32" y="128" width="16" height="16"/>"#)),
        ("c.tmx", format_map(&format_door("entrance", 288, "house.tmx", "exit"))),
        ("house.tmx", format_map(&format_door("exit", 16, "c.tmx", "entrance"))),
    ]
}

/// Writes [`list_project_files`] to `directory`.
pub fn write_project(directory: &Path) {
    std::fs::create_dir_all(directory).unwrap();
    for (name, text) in list_project_files() {
        files::write(&directory.join(name), text.as_bytes()).unwrap();
    }
}
