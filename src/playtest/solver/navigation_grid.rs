//! A coarse model of a level for the distance fields: each cell's flags, and how far the player can jump.

use glam::Vec2Swizzles;

use super::cache::{EstimateBytes, compute_cache_key};
use super::level_model::{LevelModel, iter_active_roles};
use super::probes::JumpRange;
use super::variables::VariableReader;
use crate::engine::{
    Ability, Blocking, Button, CELL, Cell, Entity, Level, Role, State, Tags, cell_at, cell_of_feet, cell_rect,
    cells_under,
};
use crate::geometry::{DVec2, IRect, IVec2, Rect, dvec2, ivec2};

/// The grid covers this many cells beyond the player and all zones and entities.
const MARGIN: i32 = 96;
/// It has no more cells than a square of this side. On larger levels it covers the part around the player.
const MAX_SIDE: i32 = 2048;
/// A carrier can be boarded from this many px beside or below its route.
const BOARDING_DISTANCE: f64 = 4.0 * CELL;

/// The assumed period of a block that appears and disappears.
const TEMPORARY_BLOCK_SECONDS: f64 = 5.0;

/// The player does not fit.
pub const WALL: u8 = 1;
/// The player can jump from here.
pub const FOOTING: u8 = 2;
pub const DEADLY: u8 = 4;
/// Something breakable is in the way.
pub const BREAKABLE: u8 = 8;
/// The cell cannot be entered from above.
pub const ONE_WAY: u8 = 16;
/// A door, which a route through the cell must evade.
pub const DOOR: u8 = 32;
/// A moving or temporary platform passes nearby, so waiting here may help.
pub const BOARDING: u8 = 64;
/// A ladder is in the cell or below it.
pub const LADDER: u8 = 128;

/// Returns the cells that a search from `start` to `target_areas` is modeled in.
pub fn compute_grid_area(level: &Level, start: &State, target_areas: &[Rect]) -> IRect {
    let origin = cell_at(start.player().map_or(DVec2::ZERO, Entity::center));
    let areas = level.zones().iter().map(|zone| zone.area).chain(start.entities().map(Entity::bounds));
    let occupied = areas.chain(target_areas.iter().copied()).map(cells_under).fold(IRect::default(), IRect::union);
    // Jumps may pass above the map's top.
    let bounds = level.terrain.bounds();
    let playable = IRect { min: bounds.min - IVec2::Y * if level.world.gravity > 0.0 { 4 } else { 0 }, ..bounds };
    let desired_area = occupied.grown(MARGIN).intersection(playable);
    let span = (MAX_SIDE * MAX_SIDE / desired_area.size().clamp(IVec2::ONE, IVec2::splat(MAX_SIDE)).yx())
        .min(desired_area.size());
    let corner = origin.saturating_sub(span / 2).min(desired_area.max - span).max(desired_area.min);
    IRect::new(corner, span).union(IRect::new(origin.min(desired_area.max - 1).max(desired_area.min), IVec2::ONE))
}

/// What a phase adds to the terrain: zones, entities and the player's abilities.
#[derive(Default)]
pub struct GridLayout {
    pub area: IRect,
    pub cache_key: u64,
    pub jump_range: JumpRange,
    pub can_wall_jump: bool,
    pub can_drop_through: bool,
    /// Whether pressing the run button starts a dash.
    pub dashes_with_run: bool,
    /// The size of the player's box, in cells.
    player_size: IVec2,
    /// The corners of a range of cells, and the flags to set in it.
    marks: Vec<(IVec2, IVec2, u8)>,
    /// The corners of each door's cells, and the cell that it leads to.
    doors: Vec<(IVec2, IVec2, IVec2)>,
    /// The longest time that a carrier takes to return to a point of its route.
    pub max_lap_seconds: f64,
}

impl GridLayout {
    /// `get_speed` returns the speed in px/s at which a carrier of `state` moves.
    pub fn new(
        model: &LevelModel,
        reader: &VariableReader,
        area: IRect,
        state: &State,
        get_speed: impl Fn(&Entity) -> f64,
    ) -> Self {
        let mut layout = Self { area, ..Self::default() };
        if let Some(player) = state.player() {
            layout.jump_range = model.get_jump_range(state, player);
            layout.player_size = (player.size / CELL).ceil().min(DVec2::splat(8.0)).as_ivec2();
            layout.can_wall_jump = model.find_ability(state, Ability::WallJump).is_some();
            layout.can_drop_through = model.find_ability(state, Ability::DropThrough).is_some();
            layout.dashes_with_run =
                model.find_ability(state, Ability::Dash).is_some_and(|dash| dash.buttons().contains(&Button::Run));
            layout.add_zones(&model.level, state, player);
        }
        for entity in state.entities().filter(|entity| entity.id != state.player_id && entity.is_alive()) {
            if entity.tags.has(Tags::CARRIER) && get_speed(entity) > 0.0 {
                layout.add_route(&model.level, entity, get_speed(entity));
            } else if !entity.is_enemy() {
                layout.add_entity(model, entity, reader.is_temporary(entity));
            }
        }
        let abilities = (layout.jump_range, layout.can_wall_jump, layout.can_drop_through, layout.player_size);
        layout.cache_key = compute_cache_key((area.min, area.max, abilities, &layout.marks, &layout.doors));
        layout
    }

    fn mark_area(&mut self, area: Rect, flags: u8) {
        let cells = cells_under(area).intersection(self.area);
        if !cells.is_empty() && self.marks.last() != Some(&(cells.min, cells.max, flags)) {
            self.marks.push((cells.min, cells.max, flags));
        }
    }

    fn add_zones(&mut self, level: &Level, state: &State, player: &Entity) {
        for (zone, role) in
            level.zones().iter().flat_map(|zone| iter_active_roles(zone, state).map(move |role| (zone, role)))
        {
            match role {
                Role::Hazard => self.mark_area(zone.area.grown(-CELL / 8.0), DEADLY),
                Role::Medium => self.mark_area(zone.area, FOOTING),
                Role::Door(door) => {
                    self.mark_area(zone.area, DOOR);
                    if let Some(feet) = level.arrival(&door, player.size).filter(|_| door.map.is_empty()) {
                        let cells = cells_under(zone.area).intersection(self.area);
                        self.doors.push((cells.min, cells.max, cell_of_feet(feet)));
                    }
                }
                _ => {}
            }
        }
    }

    fn add_entity(&mut self, model: &LevelModel, entity: &Entity, is_temporary: bool) {
        let top = get_top_area(entity);
        if entity.tags.has(Tags::SPRING) {
            let height = model.get_reactions(entity).launch_height - f64::from(self.jump_range.rise) * CELL;
            self.mark_area(top.union(top.translated(-DVec2::Y * height.max(0.0))), FOOTING);
        } else if is_temporary {
            self.mark_area(top, FOOTING);
            self.mark_area(entity.bounds().grown(BOARDING_DISTANCE), BOARDING);
            self.max_lap_seconds = self.max_lap_seconds.max(TEMPORARY_BLOCK_SECONDS);
        } else if entity.blocking != Blocking::None {
            self.mark_area(top, FOOTING);
            if entity.blocking == Blocking::Solid {
                let flag =
                    if entity.tags.has(Tags::MORTAL) && !entity.tags.has(Tags::SWITCH) { BREAKABLE } else { WALL };
                let core = Rect::new(entity.center(), DVec2::ZERO).grown(0.5);
                self.mark_area(entity.bounds().grown(-entity.size.min_element().min(CELL) / 4.0).union(core), flag);
            }
        }
    }

    fn add_route(&mut self, level: &Level, carrier: &Entity, speed: f64) {
        let origin = level.spawn(carrier.id).map_or(carrier.feet(), |spawn| spawn.feet);
        let top = get_top_area(carrier).translated(origin - carrier.feet());
        let links = level.archetype(carrier).traits.iter().filter_map(|behavior| behavior.follows());
        for route in links.filter_map(|link| level.route(carrier.id, link)) {
            let mut length = 0.0;
            for leg in route.windows(2) {
                length += leg[0].distance(leg[1]);
                let [from, to] = [leg[0], leg[1]].map(|point| top.translated(point - route[0]));
                self.mark_area(from.union(to).grown(BOARDING_DISTANCE), BOARDING);
                let step_count = (leg[0].distance(leg[1]) / CELL * 2.0).clamp(1.0, 4096.0) as u32;
                for step in (0..=step_count).filter(|_| carrier.blocking != Blocking::None) {
                    let offset = (leg[1] - leg[0]) * f64::from(step) / f64::from(step_count);
                    self.mark_area(from.translated(offset), FOOTING);
                }
            }
            self.max_lap_seconds = self.max_lap_seconds.max(2.0 * length / speed);
        }
    }
}

/// Returns a line through the cells in which a player stands on `entity`.
fn get_top_area(entity: &Entity) -> Rect {
    Rect::new(entity.position - DVec2::Y * CELL / 2.0, dvec2(entity.size.x, 1.0))
}

/// Cells by index, with a ring of walls around them so that neighbours need no bounds check.
#[derive(Clone)]
pub struct NavigationGrid {
    /// The cells, the ring included.
    area: IRect,
    pub cache_key: u64,
    pub width: usize,
    pub flags: Vec<u8>,
    /// Doors, from a cell to a cell, in the order of the latter.
    doors: Vec<(usize, usize)>,
    pub jump_range: JumpRange,
}

impl EstimateBytes for NavigationGrid {
    fn estimate_bytes(&self) -> usize {
        size_of::<Self>() + self.flags.len() + size_of_val(&*self.doors)
    }
}

impl NavigationGrid {
    /// Creates the grid of the terrain within `inner_area`.
    pub fn new(level: &Level, inner_area: IRect) -> Self {
        let area = inner_area.grown(1);
        let mut grid = Self {
            area,
            cache_key: 0,
            width: area.size().x as usize,
            flags: vec![WALL; area.area() as usize],
            doors: Vec::new(),
            jump_range: JumpRange::default(),
        };
        for cell in inner_area.cells() {
            let has_floor =
                level.terrain.cell(cell + IVec2::Y).is_some_and(|below| !below.colliders.is_empty() || below.ladder);
            let index = grid.get_index(cell);
            grid.flags[index] =
                level.terrain.cell(cell).map_or(0, Self::get_cell_flags) | if has_floor { FOOTING } else { 0 };
            if level.terrain.is_ladder(cell) || level.terrain.is_ladder(cell + IVec2::Y) {
                grid.flags[index] |= LADDER;
            }
        }
        grid
    }

    fn get_cell_flags(content: &Cell) -> u8 {
        let core = Cell::AREA.grown(-CELL / 4.0);
        let mut obstacles = content
            .colliders
            .iter()
            .filter(|collider| !collider.one_way && !collider.slopes() && collider.overlaps(core));
        let obstacle = match obstacles.clone().next() {
            None => 0,
            Some(_) if obstacles.all(|collider| collider.breakable) => BREAKABLE,
            // The player can stand within the cell of a low step.
            Some(_) if content.colliders.iter().all(|collider| collider.bounds.min.y >= CELL / 2.0) => 0,
            Some(_) => WALL,
        };
        let footing = content.ladder
            || content.colliders.iter().any(|collider| collider.slopes() || collider.bounds.min.y >= CELL / 2.0);
        let is_one_way = !content.ladder
            && content.colliders.iter().any(|collider| collider.one_way && collider.bounds.min.y < CELL / 2.0);
        obstacle
            | if is_one_way { ONE_WAY } else { 0 }
            | if footing { FOOTING } else { 0 }
            | if content.hazard.is_some() { DEADLY } else { 0 }
    }

    /// Returns this terrain grid with `layout` applied.
    pub fn with_layout(&self, layout: &GridLayout) -> Self {
        let mut grid = Self { cache_key: layout.cache_key, jump_range: layout.jump_range, ..self.clone() };
        for &(min, max, flags) in &layout.marks {
            for cell in (IRect { min, max }).cells() {
                grid.flags[self.get_index(cell)] |= flags;
            }
        }
        for &(min, max, destination) in &layout.doors {
            let cells = IRect { min, max }.cells();
            grid.doors.extend(cells.map(|cell| (self.get_index(cell), self.get_index(destination))));
        }
        grid.doors.sort_by_key(|(_, to)| *to);
        if layout.player_size.max_element() > 1 {
            grid.close_narrow_passages(layout.player_size);
        }
        if layout.can_wall_jump || layout.can_drop_through {
            for cell in layout.area.cells() {
                let is_wall = |cell| grid.flags[self.get_index(cell)] & WALL != 0;
                if layout.can_wall_jump && (is_wall(cell - IVec2::X) || is_wall(cell + IVec2::X)) {
                    grid.flags[self.get_index(cell)] |= FOOTING;
                }
                if layout.can_drop_through {
                    grid.flags[self.get_index(cell)] &= !ONE_WAY;
                }
            }
        }
        grid
    }

    /// Marks as walls the cells that no open box of `size` cells covers.
    fn close_narrow_passages(&mut self, size: IVec2) {
        let mut wall_flags = vec![WALL; self.flags.len()];
        for corner in self.area.grown(-1).cells() {
            let iter_indices = || IRect::new(corner, size).cells().map(|cell| self.get_index(cell));
            if iter_indices().all(|index| self.flags[index] & WALL == 0) {
                for index in iter_indices() {
                    wall_flags[index] = 0;
                }
            }
        }
        for (flags, wall_flag) in self.flags.iter_mut().zip(wall_flags) {
            *flags |= wall_flag;
        }
    }

    #[inline]
    fn clamp_cell(&self, cell: IVec2) -> IVec2 {
        cell.clamp(self.area.min + 1, self.area.max - 2)
    }

    /// Returns the index of a cell, or of the nearest one in the grid.
    #[inline]
    pub fn get_index(&self, cell: IVec2) -> usize {
        let offset = self.clamp_cell(cell) - self.area.min;
        offset.y as usize * self.width + offset.x as usize
    }

    /// Returns the cells of the doors that lead to a cell.
    pub fn iter_doors_to(&self, cell: usize) -> impl Iterator<Item = usize> {
        let doors = &self.doors[self.doors.partition_point(|(_, to)| *to < cell)..];
        doors.iter().take_while(move |(_, to)| *to == cell).map(|(from, _)| *from)
    }

    /// Returns the centre of the cell with this index, in px.
    pub fn get_center(&self, index: usize) -> DVec2 {
        cell_rect(self.area.min + ivec2((index % self.width) as i32, (index / self.width) as i32)).center()
    }

    /// Returns the indices of the cells that `area` overlaps. For an area outside the grid they are the nearest ones.
    pub fn iter_nearest_indices(&self, area: Rect) -> impl Iterator<Item = usize> {
        let cells = cells_under(area);
        IRect::spanning(self.clamp_cell(cells.min), self.clamp_cell((cells.max - 1).max(cells.min)))
            .cells()
            .map(|cell| self.get_index(cell))
    }
}
