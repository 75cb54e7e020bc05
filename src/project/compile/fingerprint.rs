//! A number that identifies a version of a level.

use super::Stage;
use crate::engine::StableHasher;
use crate::geometry::DVec2;

/// Positions count to this fraction of a pixel, because writing a map may round them.
const POSITION_STEPS_PER_PIXEL: f64 = 16.0;

impl Stage {
    /// Returns a hash of the level's layout: its tiles, the shapes of its objects, and the kinds of its entities and
    /// zones. It is equal on every platform, and for a map and its copy in a bundle.
    pub fn compute_fingerprint(&self) -> u64 {
        let quantize = |point: DVec2| (point * POSITION_STEPS_PER_PIXEL).round().as_ivec2();
        let mut hasher = StableHasher::default();
        hasher.write(&(self.level.bounds.min, self.level.bounds.max));
        for layer in self.map.all_layers() {
            for (cell, gid) in layer.grid().into_iter().flat_map(|grid| grid.tiles()) {
                hasher.write(&(cell, gid.0));
            }
        }
        for object in self.map.objects() {
            hasher.write(&(quantize(object.position), quantize(object.size)));
            hasher.write(&quantize(DVec2::splat(object.rotation)));
            for point in object.shape.points().into_iter().flatten() {
                hasher.write(&quantize(*point));
            }
        }
        for spawn in &self.level.spawns {
            hasher.write(&(&self.level.archetypes[spawn.archetype as usize].kind, quantize(spawn.feet)));
        }
        for zone in self.level.zones() {
            hasher.write(&zone.kind);
        }
        hasher.finish()
    }
}
