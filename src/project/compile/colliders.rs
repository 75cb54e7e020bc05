//! Cuts drawn shapes into the upright pieces that the engine collides with.

use crate::engine::Collider;
use crate::geometry::{DVec2, Rect, dvec2};

/// The thickness given to a line.
const LINE: f64 = 1.0;
/// A sloping underside becomes steps about this wide.
const STEP: f64 = 4.0;
const MAX_STEPS: f64 = 256.0;

/// Shapes are drawn by hand: what is all but on a whole px is meant to be on it.
fn tidy(point: DVec2) -> DVec2 {
    point.map(|value| if (value - value.round()).abs() < 0.06 { value.round() } else { value })
}

fn create_collider(left: f64, right: f64, tops: [f64; 2], bottom: f64) -> Collider {
    let top = tops[0].min(tops[1]);
    Collider {
        sag: tops.map(|y| y - top),
        ..Collider::block(Rect { min: dvec2(left, top), max: dvec2(right, bottom) })
    }
}

fn height_at((a, b): (DVec2, DVec2), x: f64) -> f64 {
    a.y + (b.y - a.y) * (x - a.x) / (b.x - a.x)
}

pub fn of_line(points: &[DVec2]) -> Vec<Collider> {
    let legs = points
        .windows(2)
        .map(|leg| (tidy(leg[0]), tidy(leg[1])))
        .map(|(a, b)| if a.x <= b.x { (a, b) } else { (b, a) });
    let colliders = legs.flat_map(|(a, b)| match b.x - a.x < LINE {
        true => vec![Collider::block(Rect::around([a, b + DVec2::X * LINE]))],
        false => of_polygon(&[a, b, b + DVec2::Y * LINE, a + DVec2::Y * LINE]),
    });
    colliders.collect()
}

/// Slices a polygon upright at each corner. Within a slice, its edges pair up as tops and bottoms.
pub fn of_polygon(points: &[DVec2]) -> Vec<Collider> {
    let points: Vec<_> = points.iter().copied().map(tidy).collect();
    let edges: Vec<_> = points.iter().copied().zip(points.iter().copied().cycle().skip(1)).collect();
    let mut cuts: Vec<_> = points.iter().map(|point| point.x).collect();
    cuts.sort_by(f64::total_cmp);
    cuts.dedup_by(|a, b| *a - *b < 1e-6);
    let mut colliders = Vec::new();
    for (left, right) in cuts.iter().zip(cuts.iter().skip(1)).map(|(left, right)| (*left, *right)) {
        let middle = f64::midpoint(left, right);
        let mut crossing: Vec<_> = edges.iter().copied().filter(|(a, b)| (a.x < middle) != (b.x < middle)).collect();
        crossing.sort_by(|a, b| height_at(*a, middle).total_cmp(&height_at(*b, middle)));
        for pair in crossing.as_chunks::<2>().0 {
            let is_flat = pair[1].0.y == pair[1].1.y;
            let steps = if is_flat { 1.0 } else { ((right - left) / STEP).ceil().min(MAX_STEPS) };
            for step in (0..steps as u32).map(f64::from) {
                let sides = [step, step + 1.0].map(|step| left + (right - left) * step / steps);
                let [a, b] = sides.map(|x| height_at(pair[1], x));
                colliders.push(create_collider(sides[0], sides[1], sides.map(|x| height_at(pair[0], x)), a.max(b)));
            }
        }
    }
    colliders
}

/// The part of a piece that a cell needs to know of, from the cell's corner.
pub fn clipped(whole: &Collider, cell: Rect) -> Option<Collider> {
    if !whole.overlaps(cell) {
        return None;
    }
    let sides = [whole.bounds.min.x.max(cell.min.x), whole.bounds.max.x.min(cell.max.x)];
    let mut tops = sides.map(|x| whole.top_between(x, x));
    let lowest = tops[0].max(tops[1]);
    if lowest <= cell.min.y {
        tops = [cell.min.y; 2];
    }
    let bottom = whole.bounds.max.y.min(cell.max.y.max(lowest));
    let part = create_collider(sides[0], sides[1], tops, bottom).translated(-cell.min);
    Some(Collider { one_way: whole.one_way, breakable: whole.breakable, ..part })
}
