//! Auto-layers without the editor: the rule model, terrain layouts and learned rules.

mod learning;
mod model;
mod peers;
mod terrain;

use std::path::Path;
use std::sync::Arc;

use playtile::auto_layer::{AutoLayer, CellBehavior, CellType, create_cell_tileset};
use playtile::automap::{RuleMap, RuleSet, apply_rules};
use playtile::geometry::{IRect, IVec2};
use playtile::map::{Aside, EmbeddedImage, Gid, Image, Map, TileGrid, Tileset, find_tile_layer};
use playtile::project::{AssetCache, Workspace};

const TILE_SIZE: IVec2 = IVec2::splat(8);

/// A level and an auto-layer that reads its layer `Cells`. Both have the cell types and a sheet, at the same GIDs.
struct AutoLayerFixture {
    assets: Arc<AssetCache>,
    level: Map,
    auto_layer: AutoLayer,
    /// The GIDs of the cell types solid, water and ladder.
    cell_gids: [Gid; 3],
    sheet: Arc<Tileset>,
    sheet_first_gid: u32,
}

/// Creates a tileset of `layout` tiles with an embedded image, whose pixels `get_pixel` returns by tile id and position.
fn create_sheet(layout: IVec2, get_pixel: impl Fn(usize, IVec2) -> [u8; 4]) -> Tileset {
    let size = layout * TILE_SIZE;
    let image = image::RgbaImage::from_fn(size.x as u32, size.y as u32, |x, y| {
        let position = IVec2::new(x as i32, y as i32);
        image::Rgba(get_pixel((position / TILE_SIZE).dot(IVec2::new(1, layout.x)) as usize, position % TILE_SIZE))
    });
    let mut png = std::io::Cursor::new(Vec::new());
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let embedded = Some(EmbeddedImage { format: "png".into(), bytes: png.into_inner().into() });
    Tileset::sheet("sheet", Image { embedded, ..Image::new("", size) }, TILE_SIZE, 0, 0)
}

impl AutoLayerFixture {
    fn new(directory: &Path, size: IVec2, sheet: Tileset) -> Self {
        let assets = Workspace::default().assets;
        let mut auto_layer = AutoLayer::new("Cells", TILE_SIZE, directory, &assets);
        let mut level = Map { directory: Aside(directory.into()), ..Map::new(size, TILE_SIZE) };
        let behaviors = [CellBehavior::Solid, CellBehavior::Water, CellBehavior::Ladder];
        let cell_types = behaviors.map(|behavior| (CellType::from(behavior), None));
        let cell_tileset = create_cell_tileset(&directory.join("cells.tsx"), &level, &cell_types).unwrap();
        let cell_first_gid = auto_layer.base.add_tileset("cells.tsx", Arc::new(cell_tileset));
        let sheet = Arc::new(Tileset { directory: Aside(directory.into()), ..sheet });
        let sheet_first_gid = auto_layer.base.add_tileset("sheet.tsx", sheet.clone());
        level.tilesets = auto_layer.base.tilesets[1..].into();
        let cell_gids = [0, 1, 2].map(|id| Gid(cell_first_gid + id));
        Self { assets, level, auto_layer, cell_gids, sheet, sheet_first_gid }
    }

    /// Creates a fixture with a sheet of 8×8 grey tiles.
    fn with_plain_sheet(directory: &Path, size: IVec2) -> Self {
        Self::new(directory, size, create_sheet(IVec2::splat(8), |id, _| [id as u8, 90, 90, 255]))
    }

    fn get_tile(&self, id: u32) -> Gid {
        Gid(self.sheet_first_gid + id)
    }

    /// Gives the level its layers, and sets every cell of the input layer.
    fn paint_cells(&mut self, mut get_gid: impl FnMut(IVec2) -> Gid) {
        let key = self.auto_layer.add_to_level(&mut self.level, None);
        for cell in IRect::new(IVec2::ZERO, self.level.size).cells() {
            self.level.layer_mut(key).unwrap().grid_mut().unwrap().set(cell, get_gid(cell));
        }
    }

    fn apply_rules(&mut self) {
        let path = self.level.directory.join("rules.tmx");
        let rule_map = RuleMap::compile(&path, Arc::new(self.auto_layer.to_rule_map()), &self.assets).unwrap();
        assert_eq!(Vec::from_iter(rule_map.warnings.iter().map(ToString::to_string)), [""; 0]);
        apply_rules(&mut self.level, &RuleSet { rule_maps: vec![Arc::new(rule_map)] }, None, 0).unwrap();
    }

    fn get_grid(&self, layer_name: &str) -> &TileGrid {
        find_tile_layer(&self.level, layer_name).unwrap().grid().unwrap()
    }

    fn get_output(&self, layer_index: usize) -> &TileGrid {
        self.get_grid(&self.auto_layer.output_layers[layer_index].name)
    }
}
