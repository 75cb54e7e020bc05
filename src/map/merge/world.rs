//! Three-way merge of worlds. Entries are identified by their file names.

use super::{Merger, Versions};
use crate::map::{Aside, World, WorldEntry};

impl Merger {
    pub fn merge_worlds(&mut self, versions: Versions<World>) -> World {
        let mut merged = versions[1].clone();
        merge_fields!(self, merged: World = versions, [patterns, only_show_adjacent_maps, grid_size], except [maps, source]);
        // The source text holds the keys that the model lacks, so a newer version of it must not be lost.
        merged.source = Aside(self.pick_value(versions.map(|world| &world.source.0)).clone());
        let lists = versions.map(|world| world.maps.iter().map(|entry| (&entry.file_name, entry)));
        merged.maps =
            self.merge_lists(lists, |merger, _, entries: [Option<&WorldEntry>; 3]| merger.pick_value(entries).cloned());
        merged
    }
}
