//! `playtile diff` and `playtile merge`, the latter as the merge driver of a real git repository.

use std::fs;
use std::path::Path;
use std::process::Command;

use playtile::geometry::ivec2;
use serde_json::{Value, json};

use super::*;
use crate::support::{exits_with, playtile};

fn save_map(map: &Map, path: &Path) {
    let syntax = playtile::project::syntax_of(path).unwrap();
    fs::write(path, write_map(map, syntax, &CustomTypes::default()).unwrap().bytes).unwrap();
}

#[test]
fn diff_lists_and_draws_the_changes() {
    let directory = tempfile::tempdir().unwrap();
    let run_diff = |status, arguments: &[&str]| {
        exits_with(status, playtile().current_dir(&directory).arg("diff").args(arguments)).0
    };
    let mut map = create_base_map();
    save_map(&map, &directory.path().join("old.tmx"));
    save_map(&map, &directory.path().join("same.tmj"));
    assert_eq!(run_diff(0, &["old.tmx", "same.tmj"]), "");

    // A tileset in front renumbers every cell, which is no change.
    replace_gids(&mut map, |gid| Gid(gid.0 + 100));
    map.tilesets[0].first_gid = 101;
    paint_cell(&mut map, "decor", ivec2(5, 6), 103);
    paint_cell(&mut map, "decor", ivec2(6, 6), 103);
    edit_object(&mut map, "o1", |object| object.properties.set("speed", PropertyValue::Int(3)));
    remove_object(&mut map, "o9");
    save_map(&map, &directory.path().join("new.tmx"));
    let expected_lines = [
        "2 cells of `decor` at 5,6 to 6,6 added",
        "Object 2 `o1` on `things` changed: property speed (none) → 3",
        "Object 10 `o9` on `zones` removed",
    ];
    assert_eq!(Vec::from_iter(run_diff(1, &["old.tmx", "new.tmx", "--image", "out.png"]).lines()), expected_lines);
    let image = image::open(directory.path().join("out.png")).unwrap().into_rgb8();
    let is_green = |x, y| image.get_pixel(x, y).0[1] > image.get_pixel(x, y).0[0].saturating_add(10);
    assert!(is_green(5 * 16 + 8, 6 * 16 + 8) && !is_green(8 * 16 + 8, 6 * 16 + 8));
    let changes: Value = serde_json::from_str(&run_diff(1, &["old.tmx", "new.tmx", "--json"])).unwrap();
    assert_eq!(changes[0]["cells"], json!([[5, 6], [6, 6]]));
    assert_eq!(changes[1]["fields"], json!([{ "name": "property speed", "old": null, "new": "3" }]));
    run_diff(2, &["old.tmx", "missing.tmx"]);
}

#[test]
fn merge_leaves_ours_alone_if_an_input_is_unreadable() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("ours.tmx");
    save_map(&create_base_map(), &path);
    let bytes = fs::read(&path).unwrap();
    fs::write(directory.path().join("theirs.tmx"), "<map").unwrap();
    let (_, error) =
        exits_with(2, playtile().current_dir(&directory).args(["merge", "ours.tmx", "ours.tmx", "theirs.tmx"]));
    assert!(error.contains("theirs.tmx") && fs::read(&path).unwrap() == bytes, "{error}");
}

#[test]
#[ignore = "needs git"]
fn git_merges_branches_through_the_driver() {
    for name in ["levels/ü map.tmx", "levels/map.tmj"] {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join(name);
        let run_git = |status, arguments: &[&str]| {
            let mut command = Command::new("git");
            command.current_dir(&directory).env("GIT_CONFIG_GLOBAL", "/dev/null");
            exits_with(
                status,
                command.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]).args(arguments),
            )
            .0
        };
        let load_map = || read_map(&fs::read(&path).unwrap()).unwrap();
        let commit_edit = |branch: &str, edit: &dyn Fn(&mut Map)| {
            run_git(0, &["checkout", branch]);
            let mut map = load_map();
            edit(&mut map);
            save_map(&map, &path);
            run_git(0, &["commit", "-am", "Edit"]);
        };
        run_git(0, &["init", "-b", "main"]);
        let driver = format!("'{}' merge %O %A %B --path %P", env!("CARGO_BIN_EXE_playtile"));
        run_git(0, &["config", "merge.playtile.driver", &driver]);
        fs::write(directory.path().join(".gitattributes"), "*.tmx merge=playtile\n*.tmj merge=playtile\n").unwrap();
        fs::create_dir(path.parent().unwrap()).unwrap();
        let mut base = create_base_map();
        if let Content::Tiles(tiles) = &mut find_layer(&mut base, "ground").content {
            *tiles.encoding = CellEncoding::Zstd;
        }
        save_map(&base, &path);
        run_git(0, &["add", "."]);
        run_git(0, &["commit", "-m", "Base"]);
        run_git(0, &["branch", "other"]);

        for (branch, x) in [("other", 1), ("main", 2)] {
            commit_edit(branch, &|map| {
                paint_cell(map, "ground", ivec2(x, 0), 10 + x as u32);
                add_object(map, "things", branch);
            });
        }
        run_git(0, &["merge", "other", "--no-edit"]);
        let mut merged = load_map();
        assert_eq!(
            [1, 2].map(|x| find_layer(&mut merged, "ground").grid().unwrap().get(ivec2(x, 0))),
            [Gid(11), Gid(12)]
        );
        assert_eq!(["main", "other"].map(|name| find_object(&merged, name).unwrap().id), [13, 14]);

        for (branch, gid) in [("other", 17), ("main", 18)] {
            commit_edit(branch, &|map| paint_cell(map, "ground", ivec2(9, 9), gid));
        }
        assert!(run_git(1, &["merge", "other", "--no-edit"]).contains("conflict: 1 cell of `ground` at 9,9"));
        assert!(exits_with(1, playtile().arg("check").arg(&path)).0.contains("[merge-conflict]"));
    }
}
