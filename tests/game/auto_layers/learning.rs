//! Rules that are learned from a piece of a map reproduce it, and carry over to other shapes.

use std::path::Path;

use fastrand::Rng;
use playtile::auto_layer::{LearnError, RuleGroup, Sample, Variation, learn_rules};
use playtile::geometry::{IRect, IVec2, ivec2};
use playtile::map::{Gid, TileGrid};

use super::AutoLayerFixture;

const LEVEL_SIZE: IVec2 = ivec2(40, 24);
const PIECE: IRect = IRect { min: ivec2(3, 2), max: ivec2(33, 20) };

fn paint_random_hills(fixture: &mut AutoLayerFixture, seed: u64) {
    let mut random = Rng::with_seed(seed);
    let heights = Vec::from_iter((0..LEVEL_SIZE.x / 4).map(|_| random.i32(6..14)));
    let [solid_gid, water_gid, _] = fixture.cell_gids;
    fixture.paint_cells(|cell| match cell.y {
        y if y >= heights[cell.x as usize / 4] => solid_gid,
        11.. => water_gid,
        _ => Gid::EMPTY,
    });
}

/// Returns a tile for each cell that depends on its edge neighbours, with grass above the ground and dark deep soil.
fn decorate_cells(fixture: &AutoLayerFixture) -> TileGrid {
    let get_cell = |cell: IVec2| fixture.get_grid("Cells").get(cell.clamp(IVec2::ZERO, LEVEL_SIZE - 1));
    let is_solid = |cell| get_cell(cell) == fixture.cell_gids[0];
    let mut tiles = TileGrid::default();
    for cell in IRect::new(IVec2::ZERO, LEVEL_SIZE).cells() {
        let edges = [IVec2::NEG_Y, IVec2::X, IVec2::NEG_X].into_iter().enumerate();
        let edge_bits: u32 = edges.map(|(bit, offset)| u32::from(is_solid(cell + offset)) << bit).sum();
        let id = match get_cell(cell) {
            _ if is_solid(cell) => Some(edge_bits * 2),
            Gid::EMPTY => is_solid(cell + IVec2::Y).then_some(40),
            _ => Some(42),
        };
        tiles.set(cell, id.map_or(Gid::EMPTY, |id| fixture.get_tile(id)));
    }
    tiles
}

/// Learns `tiles` within [`PIECE`], applies the rules, and returns the number of tiles that were left out.
fn learn_and_apply(fixture: &mut AutoLayerFixture, tiles: &TileGrid, variation: Variation) -> usize {
    let cells = fixture.get_grid("Cells").clone();
    let sample = Sample { map: &fixture.level, area: PIECE, get_input: &|cell| cells.get(cell), tiles };
    let learned = learn_rules(&sample, variation).unwrap();
    fixture.auto_layer.groups = vec![RuleGroup::new("Learned", learned.rules)];
    fixture.apply_rules();
    learned.skipped_count
}

fn count_differences(left: &TileGrid, right: &TileGrid, area: IRect) -> usize {
    area.cells().filter(|cell| left.get(*cell) != right.get(*cell)).count()
}

#[test]
fn a_piece_with_random_tiles_and_sprites_is_reproduced() {
    for seed in 0..8 {
        let mut fixture = AutoLayerFixture::with_plain_sheet(Path::new("/project"), LEVEL_SIZE);
        paint_random_hills(&mut fixture, seed);
        let mut tiles = decorate_cells(&fixture);
        let mut random = Rng::with_seed(seed);
        for _ in 0..30 {
            let gid = if random.bool() { fixture.get_tile(random.u32(..64)).toggled(Gid::FLIP_X) } else { Gid::EMPTY };
            tiles.set(ivec2(random.i32(0..LEVEL_SIZE.x), random.i32(5..LEVEL_SIZE.y)), gid);
        }
        for offset in IRect::new(IVec2::ZERO, ivec2(2, 3)).cells() {
            tiles.set(ivec2(10, 4) + offset, fixture.get_tile(44 + offset.dot(ivec2(1, 8)) as u32));
        }
        assert_eq!(learn_and_apply(&mut fixture, &tiles, Variation::Repeated), 0);
        assert_eq!(count_differences(fixture.get_output(0), &tiles, PIECE), 0, "seed {seed}");
    }
}

#[test]
fn rules_carry_over_to_another_shape() {
    let mut fixture = AutoLayerFixture::with_plain_sheet(Path::new("/project"), LEVEL_SIZE);
    paint_random_hills(&mut fixture, 3);
    let tiles = decorate_cells(&fixture);
    learn_and_apply(&mut fixture, &tiles, Variation::Repeated);
    assert!(fixture.auto_layer.rules().all(|rule| rule.modulo == IVec2::ONE && rule.chance == 1.0));
    paint_random_hills(&mut fixture, 4);
    fixture.apply_rules();
    let bounds = IRect::new(IVec2::ZERO, LEVEL_SIZE);
    assert!(count_differences(&tiles, &decorate_cells(&fixture), bounds) > 100);
    let difference_count = count_differences(fixture.get_output(0), &decorate_cells(&fixture), bounds);
    assert!(difference_count <= 10, "{difference_count}");
}

#[test]
fn random_variations_keep_their_frequency() {
    let mut fixture = AutoLayerFixture::with_plain_sheet(Path::new("/project"), LEVEL_SIZE);
    let solid_gid = fixture.cell_gids[0];
    fixture.paint_cells(|_| solid_gid);
    let mut tiles = TileGrid::default();
    for (index, cell) in PIECE.cells().enumerate() {
        tiles.set(cell, fixture.get_tile(u32::from(index % 4 == 0)));
    }
    learn_and_apply(&mut fixture, &tiles, Variation::Random);
    let variation = &fixture.auto_layer.groups[0].rules[0];
    assert!((variation.chance - 0.25).abs() < 1e-6, "{}", variation.chance);
    assert!(variation.outputs[0].tiles[&IVec2::ZERO] == fixture.get_tile(1));
}

#[test]
fn an_oversized_piece_is_refused() {
    let fixture = AutoLayerFixture::with_plain_sheet(Path::new("/project"), LEVEL_SIZE);
    let area = IRect::new(IVec2::ZERO, ivec2(1000, 4));
    let sample = Sample { map: &fixture.level, area, get_input: &|_| Gid::EMPTY, tiles: &TileGrid::default() };
    assert_eq!(learn_rules(&sample, Variation::Random).err(), Some(LearnError::TooLarge(area.size())));
}
