//! The sites that a stroke of the terrain brush paints.

use rustc_hash::FxHashSet;

use super::Terrain;
use super::lattice::{Lattice, SLOT_OFFSETS, get_site, list_site_nodes};
use crate::editor::edit::tiles::{get_gid, get_paintable_bounds};
use crate::geometry::{DVec2, IRect, IVec2, Rect, ivec2};
use crate::map::{Layer, Map};

/// The weight of the distance to the previous site, which keeps a stroke between two rows of sites on one of them.
const HYSTERESIS: f64 = 0.25;

/// What the brush paints at each point.
#[derive(Clone, Copy, PartialEq)]
pub enum BrushMode {
    /// Connections between cells in a set with edges; the nearest corner in a corner set.
    Automatic,
    /// All sites of the cell.
    WholeTile,
    /// The nearest corner or edge.
    SingleSite,
}

/// Converts points, given on the plane relative to a layer's offset, into sites.
pub struct StrokeGeometry<'a> {
    layer: &'a Layer,
    bounds: IRect,
    lattice: Lattice,
    terrain: &'a Terrain,
    mode: BrushMode,
}

impl<'a> StrokeGeometry<'a> {
    pub fn new(map: &Map, layer: &'a Layer, terrain: &'a Terrain, mode: BrushMode) -> Self {
        Self {
            layer,
            bounds: get_paintable_bounds(map, Some(layer)),
            lattice: Lattice(map.projection()),
            terrain,
            mode,
        }
    }

    fn get_node(&self, point: DVec2) -> IVec2 {
        self.lattice.to_node(self.lattice.0.cell_at(point))
    }

    fn get_site_point(&self, site: IVec2) -> DVec2 {
        self.lattice.to_plane(site.as_dvec2())
    }

    fn list_sites(&self, node: IVec2) -> impl Iterator<Item = IVec2> + use<'a> {
        self.terrain.index.slots.iter().map(move |&slot| get_site(node, slot))
    }

    fn paints_cells(&self) -> bool {
        self.terrain.index.slots.contains(&0) && self.mode != BrushMode::SingleSite
    }

    fn has_color(&self, node: IVec2) -> bool {
        let wang_id = self.terrain.index.get_wang_id(get_gid(self.layer, self.lattice.to_cell(node)));
        wang_id.is_some_and(|wang_id| wang_id.0.contains(&self.terrain.color))
    }

    fn find_nearest_site(&self, point: DVec2, previous_site: Option<IVec2>) -> Option<IVec2> {
        let get_cost = |site: &IVec2| {
            let site_point = self.get_site_point(*site);
            let step_length = previous_site.map_or(0.0, |previous| self.get_site_point(previous).distance(site_point));
            site_point.distance(point) + step_length * HYSTERESIS
        };
        self.list_sites(self.get_node(point)).min_by(|a, b| get_cost(a).total_cmp(&get_cost(b)))
    }

    /// In an edge set, returns the site that connects the end of a stroke at `end_point` to terrain that lies straight
    /// ahead. `last_site` is the edge through which the stroke entered that cell.
    pub fn find_continuation(&self, end_point: DVec2, last_site: IVec2) -> Option<IVec2> {
        let node = self.get_node(end_point);
        let step = node * 2 - last_site;
        let connects =
            self.terrain.index.slots == [0, 2, 4, 6] && self.terrain.color != 0 && self.mode == BrushMode::Automatic;
        (connects && step.length_squared() == 1 && self.has_color(node + step)).then_some(node * 2 + step)
    }

    /// Returns the edges along `path`; in a mixed set, all sites that it shares only with itself or the terrain.
    fn list_connecting_sites(&self, path: &[IVec2]) -> Vec<IVec2> {
        if self.terrain.index.slots.len() < SLOT_OFFSETS.len() {
            return path.array_windows().map(|[from, to]| from + to).collect();
        }
        let path_nodes = FxHashSet::from_iter(path);
        let is_terrain = |(node, _): (IVec2, usize)| {
            path_nodes.contains(&node) || !self.bounds.contains(self.lattice.to_cell(node)) || self.has_color(node)
        };
        path.iter()
            .flat_map(|&node| self.list_sites(node))
            .filter(|&site| list_site_nodes(site).all(is_terrain))
            .collect()
    }

    /// Returns the nodes under `points`, with nodes inserted so that consecutive ones share an edge.
    fn trace_path(&self, points: &[DVec2]) -> Vec<IVec2> {
        let mut path = Vec::from_iter(points.first().map(|&point| self.get_node(point)));
        for node in points.iter().map(|&point| self.get_node(point)) {
            while let Some(&last) = path.last().filter(|last| **last != node) {
                let step = (node - last).signum();
                path.push(last + if step.x != 0 { ivec2(step.x, 0) } else { step });
            }
        }
        path
    }

    /// Returns the sites that a stroke through `points` paints, after `previous_site`.
    pub fn list_stroke_sites(&self, points: &[DVec2], mut previous_site: Option<IVec2>) -> Vec<IVec2> {
        if self.mode == BrushMode::WholeTile || self.paints_cells() && self.terrain.color == 0 {
            return self.trace_path(points).into_iter().flat_map(|node| self.list_sites(node)).collect();
        }
        if self.paints_cells() {
            return self.list_connecting_sites(&self.trace_path(points));
        }
        let mut sites = Vec::new();
        for &point in points {
            previous_site = self.find_nearest_site(point, previous_site);
            sites.extend(previous_site);
        }
        sites.dedup();
        sites
    }

    /// Returns the sites that a click paints. A cell without connections has no tile, so it gets its nearest edge.
    pub fn list_click_sites(&self, point: DVec2) -> Vec<IVec2> {
        let sites = self.list_stroke_sites(&[point], None);
        if !sites.is_empty() {
            return sites;
        }
        let get_distance = |site: &IVec2| self.get_site_point(*site).distance(point);
        let edges = self.list_sites(self.get_node(point)).filter(|site| site.element_sum() % 2 != 0);
        Vec::from_iter(edges.min_by(|a, b| get_distance(a).total_cmp(&get_distance(b))))
    }

    /// Returns the corners of the brush cursor for a click at `point` that paints `sites`.
    pub fn get_cursor_outline(&self, point: DVec2, sites: &[IVec2]) -> [DVec2; 4] {
        let center = match sites {
            [site] if !self.paints_cells() => *site,
            _ => self.get_node(point) * 2,
        };
        Rect::new(center.as_dvec2(), DVec2::ZERO).grown(1.0).corners().map(|corner| self.lattice.to_plane(corner))
    }
}
