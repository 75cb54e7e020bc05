//! The layout of the levels as `.world` files.

use std::collections::BTreeMap;

use super::schema::{Level, World as LdtkWorld, to_vector};
use super::source::Source;
use crate::format;
use crate::geometry::{IRect, IVec2, ivec2};
use crate::import::job::ImportJob;
use crate::map::{Name, World, WorldEntry};
use crate::project::{Result, WORLD_EXTENSION};

/// Returns the entry of each level of `world`. A linear layout has no coordinates, and gets its levels side by side.
fn create_entries<'a>(
    source: &Source,
    world: &LdtkWorld,
    map_files: impl Iterator<Item = &'a Name>,
) -> Vec<WorldEntry> {
    let direction = match world.world_layout.as_deref() {
        Some("LinearHorizontal") | None => Some(IVec2::X),
        Some("LinearVertical") => Some(IVec2::Y),
        Some(_) => None,
    };
    let mut next_position = IVec2::ZERO;
    let create_entry = |(level, file_name): (&Level, &Name)| {
        let size = source.get_map_size(level) * source.cell_size;
        let position = if direction.is_some() { next_position } else { to_vector([level.world_x, level.world_y]) };
        next_position = next_position.saturating_add(size * direction.unwrap_or_default());
        WorldEntry { file_name: file_name.clone(), position, size }
    };
    world.levels.iter().zip(map_files).map(create_entry).collect()
}

/// Whether two levels of different depths overlap.
fn has_stacked_levels(world: &LdtkWorld, entries: &[WorldEntry]) -> bool {
    let areas = world.levels.iter().zip(entries).map(|(level, entry)| {
        (level.world_depth, IRect { min: entry.position, max: entry.position.saturating_add(level.get_size()) })
    });
    let (ground_levels, other_levels): (Vec<_>, Vec<_>) = areas.partition(|(depth, _)| *depth == 0);
    other_levels.iter().any(|(depth, area)| {
        let mut levels = ground_levels.iter().chain(&other_levels);
        levels.any(|(other_depth, other_area)| other_depth != depth && !area.intersection(*other_area).is_empty())
    })
}

/// Adds a file for each world, or for each of its depths if they overlap. `map_files` has the file name of each level.
pub fn add_world_files(job: &mut ImportJob, source: &Source, map_files: &[Name]) -> Result<()> {
    let mut map_files = map_files.iter();
    for world in &source.worlds {
        let entries = create_entries(source, world, map_files.by_ref());
        let is_split = has_stacked_levels(world, &entries);
        let mut entries_by_depth = BTreeMap::<i32, Vec<WorldEntry>>::new();
        for (level, entry) in world.levels.iter().zip(entries) {
            entries_by_depth.entry(if is_split { level.world_depth } else { 0 }).or_default().push(entry);
        }
        let [grid_width, grid_height] =
            [world.world_grid_width, world.world_grid_height].map(|it| it.map_or(0, i32::from));
        let has_grid = world.world_layout.as_deref() == Some("GridVania");
        for (depth, maps) in entries_by_depth {
            let stem =
                if depth == 0 { world.identifier.to_string() } else { format!("{}-depth{depth}", world.identifier) };
            let reference = job.reserve_reference("", &stem, WORLD_EXTENSION);
            if depth != 0 {
                job.add_decision(format!("The levels at depth {depth} are in {reference}, because depths overlap."));
            }
            let grid_size = if has_grid { ivec2(grid_width, grid_height) } else { IVec2::ZERO };
            let bytes = format::write_world(&World { maps, grid_size, ..World::default() });
            let bytes = bytes.map_err(|cause| job.create_error(format!("{reference}: {cause}")))?;
            job.add_file(&reference, bytes);
        }
    }
    Ok(())
}
