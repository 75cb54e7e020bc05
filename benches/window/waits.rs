//! The latency of single edits, on the large maps and at two map sizes.

use std::path::{Path, PathBuf};

use playtile::editor::Editor;
use playtile::editor::actions::run_action;
use playtile::editor::commands::extent::crop_map;
use playtile::editor::control::gestures::{choose_stamp, commit_transaction, release_pointer};
use playtile::editor::document::EditKind;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::io::refresh::request_refresh;
use playtile::editor::io::remap::remap_project;
use playtile::editor::tasks::wait_for_writes;
use playtile::editor::tools::Pointer;
use playtile::editor::update::{update_editor, wait_until_idle};
use playtile::editor::workflows::pointer_input::press_primary;
use playtile::geometry::{DVec2, IRect, IVec2, dvec2};
use playtile::map::Gid;
use playtile::project::starter::STARTERS;
use playtile::project::{Workspace, files};

use crate::times::{heading, timed};

/// Drags the current tool from `from` to `to`, both in cells.
fn drag(editor: &mut Editor, from: DVec2, to: DVec2) {
    let [from, to] =
        [from, to].map(|cell| Pointer { position: cell * 16.0, point_size: 0.5, snaps: true, ..Pointer::default() });
    press_primary(editor, from);
    release_pointer(editor, to);
}

fn print_row(operation: &str, milliseconds: f64) {
    println!("| {operation} | {milliseconds:.1} ms |");
}

fn measure_large_map_edits(path: &Path) {
    let (mut editor, _directory) = crate::open_editor(path);
    let editor = &mut editor;
    editor.active_tab_mut().unwrap().view.viewport.zoom = 2.0;
    for id in [ActionId::NewTileLayer, ActionId::Tool(ToolId::Fill)] {
        run_action(editor, id);
    }
    print_row("Filling a 1024² layer", timed(|| drag(editor, DVec2::ONE, DVec2::ONE)).0);
    print_row("Undoing that", timed(|| run_action(editor, ActionId::Undo)).0);
    run_action(editor, ActionId::Tool(ToolId::Select));
    print_row(
        "Selecting 10,000 objects with a marquee",
        timed(|| drag(editor, DVec2::splat(-9.0), DVec2::splat(1030.0))).0,
    );
    assert_eq!(editor.active_tab().unwrap().view.selection.objects.len(), 10_000);
    print_row("Moving them", timed(|| run_action(editor, ActionId::NudgeRightByTile)).0);
    print_row("Duplicating them", timed(|| run_action(editor, ActionId::Duplicate)).0);
}

fn measure_history_memory(path: &Path) {
    let (mut editor, _directory) = crate::open_editor(path);
    let mut random = fastrand::Rng::with_seed(1);
    let initial_mebibytes = crate::read_memory_mebibytes("self", "VmRSS");
    for _ in 0..1000 {
        let from = dvec2(random.f64(), random.f64()) * 4000.0 + 40.0;
        choose_stamp(&mut editor, Stamp::from_gid(Gid(random.u32(1..256))));
        drag(&mut editor, from, from + dvec2(random.f64() - 0.5, random.f64() - 0.5) * 60.0);
    }
    assert_eq!(editor.store().get_history(editor.active_tab().unwrap().id()).applied_count(), 1000);
    println!(
        "| 1,000 brush strokes of history on `huge-zlib` | {:.0} MiB |",
        crate::read_memory_mebibytes("self", "VmRSS") - initial_mebibytes
    );
}

/// Measures the time from an edit of every layer until the recovery file exists.
fn measure_recovery(path: &Path) {
    let (mut editor, directory) = crate::open_editor(path);
    editor.active_tab_mut().unwrap().edit_map(EditKind::Paint, |map| {
        map.visit_layers_mut(|layer| {
            if let Some(grid) = layer.grid_mut() {
                grid.set(IVec2::ONE, Gid(3 | Gid::FLIP_Y));
            }
        })
    });
    commit_transaction(&mut editor);
    let has_recovery_file =
        || files::list(&directory.path().join("recovery")).iter().any(|file| files::extension(file) == "recovery");
    let wait_for_recovery = || {
        update_editor(&mut editor);
        while !has_recovery_file() {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
    };
    print_row("Keeping `huge-zlib` for recovery, every layer edited, in the background", timed(wait_for_recovery).0);
}

/// Times each feature on a starter map that is resized to `side_length` cells square.
fn measure_features(side_length: i32) -> Vec<(&'static str, f64)> {
    let directory = tempfile::tempdir().unwrap();
    let first_map = STARTERS[0].create(directory.path(), &Workspace::default()).unwrap();
    let (mut editor, _state) = crate::open_editor(&first_map);
    let editor = &mut editor;
    let location = dvec2(200.5, 200.5);
    let mut rows = Vec::new();
    crop_map(
        &mut editor.active_tab_mut().unwrap(),
        EditKind::ResizeMap,
        IRect::new(IVec2::ZERO, IVec2::splat(side_length)),
    );
    let mut measure = |editor: &mut Editor, name, operation: &dyn Fn(&mut Editor)| {
        rows.push((
            name,
            timed(|| {
                operation(editor);
                wait_for_writes(editor);
            })
            .0,
        ))
    };
    for id in [ActionId::Tool(ToolId::Terrain), ActionId::Tool(ToolId::Fill)] {
        run_action(editor, id);
    }
    measure(editor, "Terrain fill", &|editor| drag(editor, location, location));
    for id in [ActionId::NewTileLayer, ActionId::Tool(ToolId::Stamp), ActionId::Tool(ToolId::Fill)] {
        run_action(editor, id);
    }
    drag(editor, location, location);
    run_action(editor, ActionId::Tool(ToolId::Wand));
    measure(editor, "Wand", &|editor| drag(editor, location, location));
    for id in [ActionId::SelectAll, ActionId::Copy, ActionId::NewTileLayer] {
        run_action(editor, id);
    }
    measure(editor, "Paste", &|editor| run_action(editor, ActionId::PasteInPlace));
    measure(editor, "Merge layers", &|editor| run_action(editor, ActionId::MergeDown));
    measure(editor, "Save", &|editor| run_action(editor, ActionId::Save));
    measure(editor, "Thumbnail", &|editor| {
        _ = playtile::ui::draw_thumbnail(editor.store().workspace(), &first_map).unwrap()
    });

    let image_path = directory.path().join("art/platformer/tiles.png");
    let original_image = image::open(&image_path).unwrap().into_rgba8();
    image::RgbaImage::new(original_image.width() + 32, original_image.height()).save(&image_path).unwrap();
    request_refresh(editor);
    wait_until_idle(editor);
    measure(editor, "Remap", &|editor| {
        let tab = editor.active_tab().unwrap();
        let map_id = tab.id();
        let offer = tab.view.analysis.remap_offer.clone().unwrap();
        remap_project(editor, map_id, offer);
    });
    rows
}

pub fn run(maps: &[(&str, PathBuf)]) {
    heading(&["An edit", "Takes"]);
    for (_, path) in maps.iter().filter(|(name, _)| *name == "huge-zlib") {
        measure_history_memory(path);
        measure_recovery(path);
    }
    for (_, path) in maps.iter().filter(|(name, _)| *name == "large-csv") {
        measure_large_map_edits(path);
    }
    heading(&["Over a whole map of", "324² cells", "1024² cells"]);
    for ((name, small_milliseconds), (_, large_milliseconds)) in
        measure_features(324).into_iter().zip(measure_features(1024))
    {
        println!("| {name} | {small_milliseconds:.1} ms | {large_milliseconds:.1} ms |");
    }
}
