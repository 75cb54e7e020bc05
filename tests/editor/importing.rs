//! Opening LDtk projects, and Aseprite files in the editor.

#[path = "../support/aseprite_file.rs"]
mod aseprite_file;
#[path = "../support/ldtk_project.rs"]
mod ldtk_project;

use playtile::editor::ids::{ActionId, ToolId};
use playtile::map::find_tile_layer;

use self::aseprite_file::AsepriteFile;
use self::ldtk_project::{LdtkProject, create_rule};
use crate::fixture::EditorFixture;

#[test]
fn an_ldtk_file_is_imported_and_its_hidden_cells_are_painted_with_live_rules() {
    let mut editor = EditorFixture::new();
    let mut project = LdtkProject::new(vec![create_rule(100, [0, 0, 0, 0, 1, 0, 0, 0, 0], 1)]);
    project.add_level(3, &[1, 0, 0]);
    project.save(&editor.get_path("source"));
    editor.open("source/game.ldtk");
    editor.submit_form(&[]);
    assert_eq!(editor.tab().document().path(), editor.get_path("source/game-playtile/Level_0.tmx"));
    let count_tiles =
        |editor: &EditorFixture| find_tile_layer(editor.map(), "Walls (auto)").unwrap().grid().unwrap().tiles().count();
    editor.choose_tool(ToolId::Stamp);
    editor.wait_until_idle();
    editor.click((2, 0));
    assert_eq!(count_tiles(&editor), 2);
    editor.run_action(ActionId::Undo);
    assert_eq!(count_tiles(&editor), 1);
    assert_eq!(editor.list_errors(), [""; 0]);
}

#[test]
fn an_aseprite_tileset_follows_its_file() {
    let mut editor = EditorFixture::with_blank_map("orthogonal", false);
    let path = editor.get_path("tiles.aseprite");
    let write_file = |color| std::fs::write(&path, AsepriteFile::with_colors([32, 16], &[color]).to_bytes()).unwrap();
    let get_color = |editor: &mut EditorFixture| {
        let tileset = editor.map().tilesets.last().unwrap().tileset.clone();
        editor.store().workspace().assets.art(&tileset).sheet.as_ref().unwrap().pixels[0]
    };
    write_file([255, 0, 0, 255]);
    editor.open("tiles.aseprite");
    editor.submit_form(&[]);
    assert_eq!(get_color(&mut editor), [255, 0, 0, 255]);
    write_file([1, 2, 250, 255]);
    editor.refresh();
    assert_eq!(get_color(&mut editor), [1, 2, 250, 255]);
}
