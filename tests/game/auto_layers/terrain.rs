//! Every layout is recognized in a generated sheet, and then draws all 256 neighbourhoods pixel for pixel.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use playtile::auto_layer::RuleGroup;
use playtile::auto_layer::terrain::{LayoutFamily, NEIGHBORS, TerrainLayout, find_layouts, normalize_mask};
use playtile::geometry::{IRect, IVec2, ivec2};
use playtile::map::{Gid, Image, Tileset};
use playtile::project::Workspace;

use super::{AutoLayerFixture, TILE_SIZE, create_sheet};
use crate::support::shared;

const FILL: [u8; 4] = [150, 100, 60, 255];
const OUTLINE: [u8; 4] = [60, 170, 70, 255];
const TRANSPARENT: [u8; 4] = [0; 4];

/// How the tiles of a generated sheet are drawn from their masks.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// An outline along every neighbour that is absent.
    Outlined,
    /// An outline along absent edge neighbours only.
    OutlinedEdges,
    /// Each quarter is filled if its corner bit is set.
    Quarters,
}

fn has_neighbor(mask: u8, offset: IVec2) -> bool {
    NEIGHBORS.iter().position(|neighbor| *neighbor == offset).is_none_or(|bit| mask >> bit & 1 == 1)
}

fn draw_pixel(style: Style, mask: u8, position: IVec2) -> [u8; 4] {
    let side = (position * 2 + 1 - TILE_SIZE).signum();
    if style == Style::Quarters {
        return if has_neighbor(mask, side) { FILL } else { TRANSPARENT };
    }
    let border = IVec2::select(position.min(TILE_SIZE - 1 - position).cmplt(IVec2::splat(2)), side, IVec2::ZERO);
    let has_corner = style == Style::OutlinedEdges || has_neighbor(mask, border);
    if has_corner && has_neighbor(mask, border.with_x(0)) && has_neighbor(mask, border.with_y(0)) {
        FILL
    } else {
        OUTLINE
    }
}

/// Returns the cell at the centre of the neighbourhood `mask`. Each has a block of 4×4 cells.
fn get_center(mask: u8) -> IVec2 {
    ivec2(i32::from(mask % 16), i32::from(mask / 16)) * 4 + 1
}

/// Draws a sheet with `masks` in rows of `column_count`, and sets up the layout that is offered first.
fn set_up_sheet(style: Style, column_count: i32, masks: &[Option<u8>]) -> (AutoLayerFixture, TerrainLayout) {
    let size = ivec2(column_count, masks.len() as i32 / column_count);
    let sheet =
        create_sheet(size, |id, position| masks[id].map_or(TRANSPARENT, |mask| draw_pixel(style, mask, position)));
    let mut fixture = AutoLayerFixture::new(Path::new("/project"), IVec2::splat(64), sheet);
    let art = fixture.assets.art(&fixture.sheet);
    let layout = find_layouts(&art, IRect::new(IVec2::ZERO, size)).swap_remove(0);
    let composed_tileset = layout.compose_tileset(Path::new("/project/composed.tsx"), &fixture.sheet, &art).unwrap();
    let first_gid =
        composed_tileset.map_or(0, |tileset| fixture.auto_layer.base.add_tileset("composed.tsx", Arc::new(tileset)));
    let solid_gid = fixture.cell_gids[0];
    let rules = layout.create_rules(solid_gid, |id| fixture.get_tile(id), first_gid);
    fixture.auto_layer.groups.push(RuleGroup::new("Terrain", rules));
    fixture.auto_layer.output_layers[0].is_dual_grid = layout.is_dual_grid();
    fixture.auto_layer.extends_border = false;
    fixture.paint_cells(|cell| {
        let mask = (cell / 4).dot(ivec2(1, 16)) as u8;
        let offset = cell - get_center(mask);
        if offset.max_element() < 2 && has_neighbor(mask, offset) { solid_gid } else { Gid::EMPTY }
    });
    fixture.apply_rules();
    (fixture, layout)
}

/// Returns the pixel of the output layer at `position` of the level.
fn get_output_pixel(fixture: &AutoLayerFixture, position: IVec2) -> [u8; 4] {
    let layer = playtile::map::find_tile_layer(&fixture.level, "Cells (auto)").unwrap();
    let position = position - layer.offset.as_ivec2();
    let Some(tile) = fixture.level.tile(layer.grid().unwrap().get(position / TILE_SIZE)) else { return TRANSPARENT };
    let art = fixture.assets.art(tile.tileset);
    let pixels = art.pixels(tile.id).unwrap();
    pixels.picture.pixels[(pixels.area.min + position % TILE_SIZE).dot(ivec2(1, pixels.picture.size.x)) as usize]
}

#[track_caller]
fn check_sheet(expected_family: LayoutFamily, style: Style, column_count: i32, masks: &[Option<u8>]) {
    let (fixture, layout) = set_up_sheet(style, column_count, masks);
    assert_eq!(layout.family, expected_family);
    for mask in 0..=u8::MAX {
        // The corners of the quarters, which show every combination of edge and corner.
        for position in IRect::new(IVec2::ZERO, IVec2::splat(4)).cells().map(|index| index * 2 + index % 2) {
            let expected = if style == Style::Quarters { FILL } else { draw_pixel(style, mask, position) };
            assert_eq!(
                get_output_pixel(&fixture, get_center(mask) * TILE_SIZE + position),
                expected,
                "mask {mask} at {position}"
            );
        }
        for offset in NEIGHBORS.into_iter().filter(|offset| !has_neighbor(mask, *offset)) {
            let position = (get_center(mask) + offset) * TILE_SIZE + TILE_SIZE / 2 - offset.max(IVec2::ZERO);
            assert_eq!(get_output_pixel(&fixture, position), TRANSPARENT, "mask {mask}, neighbour {offset}");
        }
    }
}

/// Returns the masks of a picture in which equal letters are connected and `.` is no tile. A digit is an inner corner:
/// the tile lacks only the neighbour of that bit.
fn parse_masks(rows: &[&str]) -> Vec<Option<u8>> {
    let get_symbol = |cell: IVec2| rows.get(cell.y as usize)?.as_bytes().get(cell.x as usize).copied();
    let get_mask = |cell: IVec2| match get_symbol(cell)? {
        b'.' => None,
        digit @ b'0'..=b'7' => Some(!(1 << (digit - b'0'))),
        letter => Some((0..8).map(|bit| u8::from(get_symbol(cell + NEIGHBORS[bit]) == Some(letter)) << bit).sum()),
    };
    IRect::new(IVec2::ZERO, ivec2(rows[0].len() as i32, rows.len() as i32)).cells().map(get_mask).collect()
}

#[test]
fn block_with_inner_corners_in_any_position() {
    let arrangements: [&[&str]; 4] = [
        &["aaa35", "aaa17", "aaa.."],
        &["aaa", "aaa", "aaa", "71.", "53."],
        &["b35", "c17", "aaa", "aaa", "aaa"],
        &["aaa3.5", "aaa...", "aaa1.7"],
    ];
    for rows in arrangements {
        check_sheet(LayoutFamily::BlockWithInnerCorners, Style::Outlined, rows[0].len() as i32, &parse_masks(rows));
    }
    check_sheet(LayoutFamily::BlockOnDualGrid, Style::Quarters, 5, &parse_masks(arrangements[0]));
    check_sheet(LayoutFamily::Block, Style::OutlinedEdges, 3, &parse_masks(&["aaa"; 3]));
}

#[test]
fn edge_sets() {
    for rows in [["aaab", "aaab", "aaab", "cccd"], ["baaa", "baaa", "baaa", "dccc"], ["dccc", "baaa", "baaa", "baaa"]] {
        check_sheet(LayoutFamily::Edges, Style::OutlinedEdges, 4, &parse_masks(&rows));
    }
    // North 1, west 2, east 4, south 8.
    let masks = (0..16).map(|index: u8| Some(index & 1 | (index & 2) << 5 | index & 4 | (index & 8) << 1));
    check_sheet(LayoutFamily::Edges, Style::OutlinedEdges, 8, &Vec::from_iter(masks));
}

#[test]
fn corner_sets_on_the_dual_grid_and_within_cells() {
    // The corners of the packing in which all neighbours match.
    let corners = ["..#..", "#.###", ".###.", "...#.", "..#.."];
    let get_corner_mask = |cell: IVec2| -> u8 {
        let is_filled = |bit: &usize| {
            let corner = cell + NEIGHBORS[*bit].max(IVec2::ZERO);
            corners[corner.y as usize].as_bytes()[corner.x as usize] == b'#'
        };
        [1, 3, 5, 7].into_iter().filter(is_filled).map(|bit| 1 << bit).sum()
    };
    let masks = Vec::from_iter(IRect::new(IVec2::ZERO, IVec2::splat(4)).cells().map(get_corner_mask));
    assert_eq!(HashSet::<u8>::from_iter(masks.clone()).len(), 16);
    check_sheet(LayoutFamily::DualGrid, Style::Quarters, 4, &Vec::from_iter(masks.iter().copied().map(Some)));
    let connected_masks =
        masks.iter().map(|mask| (*mask != 0).then(|| mask | mask.rotate_left(1) | mask.rotate_right(1)));
    check_sheet(LayoutFamily::Corners, Style::Outlined, 4, &Vec::from_iter(connected_masks));
}

#[test]
fn rpg_maker_a2_is_composed_from_quarters() {
    let mut masks = parse_masks(&["b.", "aa", "aa"]);
    masks[1] = Some(0b0101_0101);
    check_sheet(LayoutFamily::RpgMakerA2, Style::Outlined, 2, &masks);
}

fn list_blob_masks() -> Vec<u8> {
    (0..=u8::MAX).filter(|mask| normalize_mask(*mask) == *mask).collect()
}

#[test]
fn every_known_blob_arrangement_is_complete_and_recognized() {
    let assets = Workspace::default().assets;
    let mut tables = HashSet::new();
    // A sheet of one colour agrees equally with every layout that fits its size.
    for size in [ivec2(7, 7), ivec2(8, 6), ivec2(12, 4), ivec2(11, 5), ivec2(47, 1)] {
        let art = assets.art(&Arc::new(create_sheet(size, |_, _| FILL)));
        let layouts = find_layouts(&art, IRect::new(IVec2::ZERO, size));
        for layout in layouts.into_iter().filter(|layout| layout.family == LayoutFamily::Blob) {
            let mut masks = Vec::from_iter(layout.tiles.iter().map(|(mask, _)| *mask));
            masks.sort_unstable();
            assert_eq!(masks, list_blob_masks(), "{size}");
            let find_mask = |id| layout.tiles.iter().find(|(_, other_id)| *other_id == id).map(|(mask, _)| *mask);
            if tables.insert(layout.tiles.clone()) {
                check_sheet(
                    LayoutFamily::Blob,
                    Style::Outlined,
                    size.x,
                    &Vec::from_iter((0..size.element_product() as u32).map(find_mask)),
                );
            }
        }
    }
    assert_eq!(tables.len(), 6);
}

#[test]
fn an_unknown_arrangement_is_detected_from_its_pixels() {
    let mut masks = Vec::from_iter(list_blob_masks().into_iter().map(Some).chain([None; 3]));
    fastrand::Rng::with_seed(1).shuffle(&mut masks);
    check_sheet(LayoutFamily::Detected, Style::Outlined, 10, &masks);
}

#[test]
#[ignore = "needs the corpus"]
fn real_tilesets_are_recognized() {
    let assets = Workspace::default().assets;
    let find_best_layout = |path: &str, block| {
        let tileset = assets.tileset(&shared(path)).unwrap();
        (find_layouts(&assets.art(&tileset), block).swap_remove(0), tileset)
    };
    let (layout, tileset) =
        find_best_layout("corpus/tiled/tests/wangtiles/wangblob.tsx", IRect::new(IVec2::ZERO, IVec2::splat(7)));
    assert_eq!(layout.family, LayoutFamily::Blob);
    let wang_tiles = &tileset.terrain_sets()[0].tiles;
    let get_colors = |id| wang_tiles.iter().find(|tile| tile.tile == id).unwrap().id.0;
    let terrain_color = get_colors(layout.tiles.iter().find(|(mask, _)| *mask == u8::MAX).unwrap().1)[0];
    for (mask, id) in &layout.tiles {
        let expected_mask: u8 =
            get_colors(*id).iter().enumerate().map(|(bit, color)| u8::from(*color == terrain_color) << bit).sum();
        assert_eq!(*mask, expected_mask, "tile {id}");
    }
    let desert_path = "corpus/tiled/examples/desert.tsx";
    let (layout, _) = find_best_layout(desert_path, IRect::new(ivec2(0, 3), ivec2(5, 3)));
    assert!(layout.tiles.contains(&(u8::MAX, 33)) && layout.tiles.contains(&(247, 35)), "{layout:?}");
    // The inner corners in this block belong to another terrain.
    assert_eq!(find_best_layout(desert_path, IRect::new(IVec2::ZERO, ivec2(5, 3))).0.family, LayoutFamily::Block);
    for name in ["grass", "water", "dirt"] {
        let path = shared(&format!("corpus/source-of-tales/tiles/{name}.png"));
        let image = Image::new(&path.to_string_lossy(), ivec2(96, 192));
        let art = assets.art(&Arc::new(Tileset::sheet(name, image, IVec2::splat(32), 0, 0)));
        let layout = find_layouts(&art, IRect::new(IVec2::ZERO, art.layout)).swap_remove(0);
        assert!(layout.tiles.contains(&(u8::MAX, 10)) && layout.tiles.contains(&(247, 1)), "{name}: {layout:?}");
    }
}
