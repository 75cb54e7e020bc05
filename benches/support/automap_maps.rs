//! Source of Tales' rules, and its test map repeated to any size.

use std::path::{Path, PathBuf};

use playtile::geometry::{IRect, IVec2};
use playtile::project::{AssetCache, files, read_map, save_map_as};

fn copy_tree(source: &Path, target: &Path) {
    if source.is_dir() {
        std::fs::create_dir_all(target).unwrap();
        for path in files::list(source) {
            copy_tree(&path, &target.join(&*files::name(&path)));
        }
    } else {
        std::fs::write(target, files::read(source).unwrap()).unwrap();
    }
}

/// Copies the game to `directory`, and returns the path of its rules file.
pub fn copy_game(directory: &Path) -> PathBuf {
    copy_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus/source-of-tales"), directory);
    directory.join("maps/rules.txt")
}

/// Writes the test map with `side` × `side` cells beside the rules file of [`copy_game`], and returns its path.
pub fn write_repeated_map(directory: &Path, side: i32, name: &str) -> PathBuf {
    let assets = AssetCache::default();
    let mut map = read_map(&directory.join("automapping/testmap.tmx"), &assets).unwrap();
    let period = std::mem::replace(&mut map.size, IVec2::splat(side));
    let area = IRect::new(IVec2::ZERO, map.size);
    map.visit_layers_mut(|layer| {
        layer.size = area.size();
        if let Some(grid) = layer.grid_mut() {
            grid.write(area, &Vec::from_iter(area.cells().map(|cell| grid.get(cell % period))));
        }
    });
    let path = directory.join("maps").join(name);
    save_map_as(&map, &path, &assets).unwrap();
    path
}
