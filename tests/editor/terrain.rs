//! After any terrain strokes, adjacent tiles match wherever the Wang set has a tile that does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use playtile::editor::commands::extent::crop_map;
use playtile::editor::commands::layers::add_layer;
use playtile::editor::commands::tiles::{get_paintable_bounds, get_terrain};
use playtile::editor::commands::tilesets::edit_tileset;
use playtile::editor::control::gestures::{end_gesture, move_pointer};
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::document::EditKind;
use playtile::editor::edit::resize::get_content_bounds;
use playtile::editor::edit::terrain::TerrainChoice;
use playtile::editor::edit::terrain::lattice::{Lattice, get_site, list_site_nodes};
use playtile::editor::ids::ToolId;
use playtile::editor::tools::Pointer;
use playtile::editor::workflows::pointer_input::press_primary;
use playtile::geometry::{IRect, IVec2, dvec2, ivec2};
use playtile::map::{Content, TileLayer, WangColor, WangId, WangKind, WangSet, WangTile};
use playtile::project::files;

use crate::fixture::{EditorFixture, create_pointer};
use crate::support::shared;

/// The cell counts after random strokes.
struct StrokeResult {
    painted_count: usize,
    /// The painted cells that do not match a neighbour, because the set has no tile that does.
    mismatch_count: usize,
}

/// Paints random strokes on a new layer, and asserts that no cell mismatches although the set has a matching tile.
fn check_random_strokes(fixture: &mut EditorFixture, first_gid: u32, set_index: usize, seed: u64) -> StrokeResult {
    let slot = fixture.map().tilesets.iter().find(|slot| slot.first_gid == first_gid).unwrap();
    let set = slot.tileset.terrain_sets()[set_index].clone();
    let color_count = set.colors.len() as u8;
    let mut random = fastrand::Rng::with_seed(seed);
    let mut tab = fixture.tab_mut();
    tab.view.layer = None;
    add_layer(&mut tab, EditKind::AddLayer, "Terrain", Content::Tiles(TileLayer::default()));
    let area = IRect::new(IVec2::ZERO, fixture.map().size.min(IVec2::splat(16)));
    for stroke_index in 0..24 {
        // Colour 0 erases, which the first strokes do not.
        let color = random.u8(u8::from(stroke_index < 8).min(color_count)..=color_count);
        fixture.tab_mut().view.tool_options.terrain = Some(TerrainChoice { first_gid, set_index, color });
        fixture.choose_tool(ToolId::Terrain);
        if stroke_index % 6 == 0 {
            fixture.choose_tool(if stroke_index == 12 { ToolId::Fill } else { ToolId::Shape });
        }
        let command = random.bool();
        let [start, end] = std::array::from_fn(|_| {
            let center = fixture.get_pointer_at((random.i32(0..area.max.x), random.i32(0..area.max.y)));
            let offset = (dvec2(random.f64(), random.f64()) - 0.5) * fixture.map().projection().tile_size * 0.4;
            Pointer { position: center.position + offset, command, ..center }
        });
        fixture.drag_primary(start, end);
    }

    let lattice = Lattice(fixture.map().projection());
    let wang_index = get_terrain(fixture.tab()).unwrap().index;
    let bounds = get_paintable_bounds(fixture.tab());
    let get_wang_id = |node| {
        let cell = lattice.to_cell(node);
        wang_index.get_wang_id(fixture.get_gid(cell.x, cell.y)).filter(|_| bounds.contains(cell))
    };
    let mut result = StrokeResult { painted_count: 0, mismatch_count: 0 };
    for cell in area.cells().filter(|cell| !fixture.get_gid(cell.x, cell.y).is_empty()) {
        let node = lattice.to_node(cell);
        let matches_neighbours = |wang_id: WangId| {
            wang_index.slots.iter().all(|&slot| {
                let mut neighbours = list_site_nodes(get_site(node, slot)).filter(|(neighbour, _)| *neighbour != node);
                neighbours.all(|(neighbour, neighbour_slot)| {
                    get_wang_id(neighbour).is_none_or(|neighbour_id| neighbour_id.0[neighbour_slot] == wang_id.0[slot])
                })
            })
        };
        result.painted_count += 1;
        if !matches_neighbours(get_wang_id(node).unwrap()) {
            let has_match = set.tiles.iter().any(|tile| tile.id != WangId::default() && matches_neighbours(tile.id));
            assert!(!has_match, "{}: cell {cell} mismatches although the set has a matching tile", set.name);
            result.mismatch_count += 1;
        }
    }
    result
}

#[test]
fn the_starter_terrain_matches_on_every_grid() {
    for (seed, orientation) in (0..).zip(["orthogonal", "isometric", "staggered", "oblique"]) {
        let result = check_random_strokes(&mut EditorFixture::with_blank_map(orientation, seed == 1), 1, 0, seed);
        assert!(result.painted_count > 20, "{orientation}: only {} cells were painted", result.painted_count);
        assert_eq!(result.mismatch_count, 0, "{orientation}");
    }
}

#[test]
fn erasing_a_terrain_that_fills_its_map_removes_only_the_touched_tiles() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    let set = WangSet {
        kind: Some(WangKind::Corner),
        colors: vec![WangColor::default()],
        tiles: vec![WangTile { tile: 0, id: WangId([0, 1, 0, 1, 0, 1, 0, 1]), ..WangTile::default() }],
        ..WangSet::default()
    };
    edit_tileset(&mut fixture.tab_mut(), 0, |tileset| tileset.wang_sets = vec![set]);
    fixture.choose_tool(ToolId::Terrain);
    fixture.choose_tool(ToolId::Fill);
    fixture.click((5, 5));
    fixture.tab_mut().view.tool_options.terrain = Some(TerrainChoice { first_gid: 1, set_index: 0, color: 0 });
    fixture.choose_tool(ToolId::Terrain);
    fixture.click((5, 5));
    assert_eq!(fixture.count_tiles(), 24 * 16 - 4);
}

#[test]
fn adjacent_cells_of_a_staggered_map_are_adjacent_nodes() {
    let projection = EditorFixture::with_blank_map("staggered", false).map().projection();
    let lattice = Lattice(projection);
    for cell in IRect::default().grown(4).cells() {
        assert_eq!(lattice.to_cell(lattice.to_node(cell)), cell);
        for neighbour in projection.neighbours(cell) {
            assert_eq!((lattice.to_node(neighbour) - lattice.to_node(cell)).length_squared(), 1);
        }
    }
}

/// Returns the maps and tilesets below `directory` that may have terrains.
fn find_terrain_files(directory: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for path in files::list(directory) {
        if path.is_dir() {
            paths.extend(find_terrain_files(&path));
        } else if ["tsx", "tsj", "tmx", "tmj"].contains(&files::extension(&path).as_str())
            && std::fs::read_to_string(&path).is_ok_and(|text| text.contains("wangset") || text.contains("terrain"))
        {
            paths.push(path);
        }
    }
    paths
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_sets_match_after_random_strokes() {
    let mut checked_sets = BTreeSet::new();
    let mut painted_count = 0;
    for path in find_terrain_files(&shared("corpus")) {
        let mut fixture = EditorFixture::new();
        fixture.open(path);
        // Opening a tileset file shows the New Map form.
        if fixture.dialogs().is_empty() {
            crop_map(&mut fixture.tab_mut(), EditKind::ResizeMap, IRect::new(IVec2::ZERO, IVec2::splat(16)));
        } else {
            fixture.submit_form(&[(FieldId::Width, "16"), (FieldId::Height, "16")]);
        }
        for slot in fixture.map().tilesets.clone() {
            for (set_index, set) in slot.tileset.terrain_sets().iter().enumerate() {
                let is_empty = set.tiles.is_empty() || set.colors.is_empty();
                if is_empty || !checked_sets.insert((slot.tileset.name.clone(), set.name.clone(), set.tiles.len())) {
                    continue;
                }
                for seed in 0..4 {
                    painted_count += check_random_strokes(&mut fixture, slot.first_gid, set_index, seed).painted_count;
                }
            }
        }
    }
    assert!(checked_sets.len() >= 15, "only {} sets were checked", checked_sets.len());
    assert!(painted_count > 5000, "only {painted_count} cells were painted");
}

#[test]
fn a_horizontal_stroke_paints_one_uniform_row_at_any_offset_in_the_cell() {
    for offset in [1.0, 8.0, 12.5, 15.0] {
        let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
        fixture.choose_tool(ToolId::Terrain);
        press_primary(&mut fixture, create_pointer(dvec2(35.0, 80.0 + offset)));
        for x in 40..200 {
            move_pointer(&mut fixture, create_pointer(dvec2(x.into(), 80.0 + offset)));
        }
        end_gesture(&mut fixture);
        assert_eq!(get_content_bounds(fixture.map()), IRect::spanning(ivec2(2, 5), ivec2(12, 5)), "offset {offset}");
        assert_ne!(fixture.get_gid(2, 5), fixture.get_gid(3, 5), "offset {offset}");
        for x in 4..12 {
            assert_eq!(fixture.get_gid(x, 5), fixture.get_gid(3, 5), "offset {offset}, column {x}");
        }
    }
}

#[test]
fn an_edge_stroke_connects_to_collinear_terrain_at_its_ends() {
    let paint_row = |strokes: &[(i32, i32)]| {
        let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
        fixture.choose_tool(ToolId::Terrain);
        for &(start_x, end_x) in strokes {
            fixture.drag((start_x, 5), (end_x, 5));
        }
        let wang_index = get_terrain(fixture.tab()).unwrap().index;
        Vec::from_iter((0..14).map(|x| wang_index.get_wang_id(fixture.get_gid(x, 5))))
    };
    assert_eq!(paint_row(&[(1, 3), (9, 12), (4, 8)]), paint_row(&[(1, 12)]));
}
