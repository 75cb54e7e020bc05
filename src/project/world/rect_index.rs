//! A static bounding volume hierarchy over rectangles.

use crate::geometry::IRect;

/// A balanced binary tree in one array: the node of a range is its middle element.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct RectIndex(Vec<Node>);

#[derive(Clone, Debug, PartialEq)]
struct Node {
    index: usize,
    rect: IRect,
    subtree_bounds: IRect,
}

impl RectIndex {
    pub(super) fn new(rects: impl Iterator<Item = IRect>) -> Self {
        let mut nodes: Vec<_> =
            rects.enumerate().map(|(index, rect)| Node { index, rect, subtree_bounds: rect }).collect();
        build_subtree(&mut nodes);
        Self(nodes)
    }

    /// The union of all rectangles.
    pub(super) fn bounds(&self) -> IRect {
        self.0.get(self.0.len() / 2).map(|root| root.subtree_bounds).unwrap_or_default()
    }

    /// Returns the indices of the rectangles that overlap `area`, in ascending order.
    pub(super) fn find_overlapping(&self, area: IRect) -> Vec<usize> {
        let mut indices = Vec::new();
        search_subtree(&self.0, area, &mut indices);
        indices.sort_unstable();
        indices
    }
}

fn build_subtree(nodes: &mut [Node]) {
    if nodes.is_empty() {
        return;
    }
    let bounds = nodes.iter().map(|node| node.rect).fold(IRect::default(), IRect::union);
    let axis = bounds.size().max_position();
    let (left, root, right) = nodes.select_nth_unstable_by_key(nodes.len() / 2, |node| node.rect.min[axis]);
    root.subtree_bounds = bounds;
    build_subtree(left);
    build_subtree(right);
}

fn search_subtree(nodes: &[Node], area: IRect, indices: &mut Vec<usize>) {
    let middle = nodes.len() / 2;
    let Some(root) = nodes.get(middle).filter(|root| !root.subtree_bounds.intersection(area).is_empty()) else {
        return;
    };
    if !root.rect.intersection(area).is_empty() {
        indices.push(root.index);
    }
    search_subtree(&nodes[..middle], area, indices);
    search_subtree(&nodes[middle + 1..], area, indices);
}
