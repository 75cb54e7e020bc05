//! The square lattice on which terrain is matched. A staggered map is treated as the isometric grid that its cells form.
//!
//! A *node* is a cell in lattice coordinates. A *site* is an edge or corner in half-node coordinates, so adjacent nodes
//! share it. A *slot* is the index of a site within one node's Wang id.

use crate::geometry::{DVec2, IVec2, ivec2};
use crate::map::Projection;

/// The offset of each slot from the centre of its node, in half nodes.
pub const SLOT_OFFSETS: [IVec2; 8] =
    [ivec2(0, -1), ivec2(1, -1), ivec2(1, 0), ivec2(1, 1), ivec2(0, 1), ivec2(-1, 1), ivec2(-1, 0), ivec2(-1, -1)];

/// Converts between the cells of a map and nodes.
#[derive(Clone, Copy)]
pub struct Lattice(pub Projection);

/// Returns the site of a node's slot.
pub fn get_site(node: IVec2, slot: usize) -> IVec2 {
    node * 2 + SLOT_OFFSETS[slot]
}

/// Returns the nodes that share `site`, each with the slot that the site has there.
pub fn list_site_nodes(site: IVec2) -> impl Iterator<Item = (IVec2, usize)> {
    let slots = (0..8).filter(move |&slot| (site - SLOT_OFFSETS[slot]) & 1 == IVec2::ZERO);
    slots.map(move |slot| ((site - SLOT_OFFSETS[slot]) >> 1, slot))
}

impl Lattice {
    /// Returns `cell` with its shifted coordinate in half cells.
    fn to_half_steps(self, cell: IVec2) -> IVec2 {
        let shift = i32::from(self.0.is_shifted(cell));
        if self.0.staggers_columns() { ivec2(cell.x, 2 * cell.y + shift) } else { ivec2(2 * cell.x + shift, cell.y) }
    }

    /// Returns the node of `cell`.
    pub fn to_node(self, cell: IVec2) -> IVec2 {
        if !self.0.is_staggered() {
            return cell;
        }
        let IVec2 { x, y } = self.to_half_steps(cell);
        ivec2(x + y, y - x) >> 1
    }

    /// Returns the cell of `node`.
    pub fn to_cell(self, node: IVec2) -> IVec2 {
        if !self.0.is_staggered() {
            return node;
        }
        let x = node.x - node.y;
        let y = node.x + node.y + (self.to_half_steps(IVec2::ZERO).element_sum() & 1);
        if self.0.staggers_columns() { ivec2(x, y >> 1) } else { ivec2(x >> 1, y) }
    }

    /// Returns the point of the plane for a position in half nodes.
    pub fn to_plane(self, half_nodes: DVec2) -> DVec2 {
        let [origin, x_neighbour, y_neighbour] =
            [IVec2::ZERO, IVec2::X, IVec2::Y].map(|node| self.0.cell_center(self.to_cell(node)));
        origin + ((x_neighbour - origin) * half_nodes.x + (y_neighbour - origin) * half_nodes.y) / 2.0
    }
}
