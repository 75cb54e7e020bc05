//! Paints testers' runs on a map: trails, a heat map of deaths, where they gave up, and the time in each room.

use std::path::Path;

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Stroke, StrokeKind, Vec2, vec2};

use crate::editor::Editor;
use crate::editor::view::tester_runs::RunReport;
use crate::geometry::Rect;
use crate::playtest::tester_runs::MapStatistics;
use crate::ui::game_window::hud::paint_plate;
use crate::ui::panels::tester_runs::format_duration;
use crate::ui::render::surface::Surface;
use crate::ui::theme::WARNING_COLOR;
use crate::ui::widgets::buttons::get_icon_glyph;

const TRAIL_COLOR: Color32 = Color32::from_rgb(150, 90, 255);
const OUTDATED_TRAIL_COLOR: Color32 = Color32::from_gray(110);
const BLOB_CENTER_COLOR: Color32 = Color32::from_rgb(255, 245, 170);
const HALO_COLOR: Color32 = Color32::from_black_alpha(150);
const QUIT_COLOR: Color32 = Color32::from_rgb(70, 50, 140);
/// The approximate limit on the trail points that one frame paints, on all maps together.
const MAX_TRAIL_POINTS: usize = 12_000;
/// Points of a trail that are closer together than this are skipped, in points.
const MIN_SEGMENT_LENGTH: f32 = 3.0;
/// The limit on the markers of each type on one map.
const MAX_MARKER_COUNT: usize = 400;
const BLOB_CORNER_COUNT: u32 = 16;
/// A room that is smaller than this on the screen has no label, in points.
const MIN_LABELLED_SIZE: Vec2 = vec2(110.0, 48.0);

/// Paints the runs of a report on any number of maps in one frame.
pub struct RunPainter<'a> {
    painter: &'a Painter,
    report: &'a RunReport,
    selected_index: Option<usize>,
    /// The deaths of the largest cluster on any map, which is painted hottest.
    max_death_count: u32,
}

impl<'a> RunPainter<'a> {
    /// Returns `None` if there is nothing to paint.
    pub fn new(painter: &'a Painter, editor: &'a Editor) -> Option<Self> {
        let state = editor.tester_runs();
        let report = &*state.report;
        let clusters = report.statistics.values().flat_map(|map| map.deaths.values());
        let max_death_count = clusters.map(|cluster| cluster.death_count).max().unwrap_or(0).max(3);
        (!report.entries.is_empty()).then(|| Self {
            painter,
            report,
            selected_index: state.find_selected_index(),
            max_death_count,
        })
    }

    /// Paints on `maps`, each with the surface of its own pixels.
    pub fn paint_maps<'p>(&self, maps: impl IntoIterator<Item = (&'p Path, Surface)>) {
        let maps: Vec<_> = maps
            .into_iter()
            .filter_map(|(path, surface)| {
                Some((self.report.statistics.get(path)?, surface, surface.to_map_area(self.painter.clip_rect())))
            })
            .collect();
        let count_points = |(map, _, area): &(&MapStatistics, Surface, Rect)| -> usize {
            map.trails
                .iter()
                .filter(|trail| trail.bounds.grown(1.0).overlaps(*area))
                .map(|trail| trail.points.len())
                .sum()
        };
        let reduction = maps.iter().map(count_points).sum::<usize>().div_ceil(MAX_TRAIL_POINTS).max(1);
        for (map, surface, area) in &maps {
            self.paint_trails(map, *surface, *area, reduction);
            self.paint_deaths(map, *surface, *area);
            self.paint_quits(map, *surface, *area);
            self.paint_room_times(map, *surface, *area);
        }
    }

    /// `reduction` is the factor by which the points must be reduced: first within trails, then by omitting runs.
    fn paint_trails(&self, map: &MapStatistics, surface: Surface, area: Rect, reduction: usize) {
        let point_step = reduction.min(3);
        let run_step = reduction.div_ceil(point_step);
        let opacity =
            if self.selected_index.is_some() { 0.3 } else { (2.0 / (map.run_count as f32).sqrt()).clamp(0.3, 0.9) };
        let width = ((map.cell_size.x * surface.points_per_unit()) as f32 / 10.0).clamp(1.0, 2.0);
        let mut selected_lines = Vec::new();
        for trail in map.trails.iter().filter(|trail| trail.bounds.grown(1.0).overlaps(area)) {
            let is_selected = self.selected_index == Some(trail.run_index);
            if !is_selected && trail.run_index % run_step != 0 {
                continue;
            }
            let points = trail.points.iter().step_by(if is_selected { 1 } else { point_step });
            let mut line: Vec<_> = points.map(|point| surface.to_window_position(*point)).collect();
            line.dedup_by(|point, previous| point.distance(*previous) < MIN_SEGMENT_LENGTH);
            if is_selected {
                selected_lines.push(line);
            } else {
                let is_outdated = self.report.entries[trail.run_index].is_outdated();
                let color = if is_outdated { OUTDATED_TRAIL_COLOR } else { TRAIL_COLOR };
                self.painter.line(line, Stroke::new(width, color.gamma_multiply(opacity)));
            }
        }
        for line in selected_lines {
            self.painter.line(line.clone(), Stroke::new(4.5, HALO_COLOR));
            self.painter.line(line, Stroke::new(2.0, Color32::WHITE));
        }
    }

    fn paint_deaths(&self, map: &MapStatistics, surface: Surface, area: Rect) {
        let cell_side = (map.cell_size.x * surface.points_per_unit()) as f32;
        let clusters = map.deaths.values().filter(|cluster| area.grown(3.0 * map.cell_size.x).contains(cluster.center));
        let mut clusters: Vec<_> = clusters.collect();
        clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.death_count));
        clusters.truncate(MAX_MARKER_COUNT);
        let mut mesh = Mesh::default();
        for cluster in clusters.iter().rev() {
            let heat = (cluster.death_count as f32 / self.max_death_count as f32).sqrt();
            let color = Color32::from_rgb(255, (170.0 * (1.0 - heat)) as u8, 30);
            let radius = (cell_side * (1.5 + 1.5 * heat)).max(8.0 + 10.0 * heat);
            add_blob(&mut mesh, surface.to_window_position(cluster.center), radius, color);
        }
        self.painter.add(mesh);
        for cluster in clusters.iter().filter(|_| cell_side >= 8.0) {
            let center = surface.to_window_position(cluster.center);
            paint_plate(
                self.painter,
                center,
                Align2::CENTER_CENTER,
                &cluster.death_count.to_string(),
                10.0,
                Color32::WHITE,
            );
        }
    }

    fn paint_quits(&self, map: &MapStatistics, surface: Surface, area: Rect) {
        let is_selected = |run_index: usize| self.selected_index == Some(run_index);
        let quits = map.quits.iter().filter(|(_, position)| area.contains(*position));
        for (run_index, position) in
            quits.clone().take(MAX_MARKER_COUNT).chain(quits.filter(|quit| is_selected(quit.0)))
        {
            // The offset keeps the count of deaths at that position visible.
            let center = surface.to_window_position(*position) - vec2(0.0, 18.0);
            let fill = if is_selected(*run_index) { WARNING_COLOR } else { QUIT_COLOR };
            self.painter.circle(center, 9.0, fill, Stroke::new(1.5, Color32::WHITE));
            let glyph = get_icon_glyph("flag");
            self.painter.text(center, Align2::CENTER_CENTER, glyph, FontId::proportional(11.0), Color32::WHITE);
        }
    }

    fn paint_room_times(&self, map: &MapStatistics, surface: Surface, area: Rect) {
        let create_label = |tick_count: u64, run_count: u32| {
            format!("{} {} per run", get_icon_glyph("timer"), format_duration(tick_count / u64::from(run_count.max(1))))
        };
        let mut has_room_label = false;
        for room in map.rooms.values().filter(|room| room.area.overlaps(area)) {
            let rect = surface.to_window_rect(room.area);
            let visible_rect = rect.intersect(self.painter.clip_rect());
            if visible_rect.width() < MIN_LABELLED_SIZE.x || visible_rect.height() < MIN_LABELLED_SIZE.y {
                continue;
            }
            let (position, anchor) = if room.name.is_some() {
                self.painter.rect_stroke(rect, 0, Stroke::new(1.0, Color32::from_white_alpha(90)), StrokeKind::Inside);
                (visible_rect.center_top() + vec2(0.0, 4.0), Align2::CENTER_TOP)
            } else {
                (visible_rect.left_bottom() + vec2(4.0, -4.0), Align2::LEFT_BOTTOM)
            };
            paint_plate(
                self.painter,
                position,
                anchor,
                &create_label(room.tick_count, room.run_count),
                11.0,
                Color32::WHITE,
            );
            has_room_label = true;
        }
        // Rooms that are too small for labels share one.
        let bounds =
            map.rooms.values().map(|room| room.area).reduce(Rect::union).map(|area| surface.to_window_rect(area));
        if let Some(rect) = bounds.filter(|rect| !has_room_label && rect.width() >= MIN_LABELLED_SIZE.x) {
            let label = create_label(map.count_ticks(), map.run_count);
            paint_plate(
                self.painter,
                rect.left_bottom() + vec2(4.0, -4.0),
                Align2::LEFT_BOTTOM,
                &label,
                11.0,
                Color32::WHITE,
            );
        }
    }
}

/// Adds a disc that is bright at its centre, has `color` at half of `radius`, and is transparent at its edge.
fn add_blob(mesh: &mut Mesh, center: Pos2, radius: f32, color: Color32) {
    let center_index = mesh.vertices.len() as u32;
    mesh.colored_vertex(center, BLOB_CENTER_COLOR);
    for corner in 0..BLOB_CORNER_COUNT {
        let offset = Vec2::angled(std::f32::consts::TAU * corner as f32 / BLOB_CORNER_COUNT as f32) * radius;
        mesh.colored_vertex(center + offset / 2.0, color.gamma_multiply(0.8));
        mesh.colored_vertex(center + offset, Color32::TRANSPARENT);
        let [inner, next_inner] =
            [corner, (corner + 1) % BLOB_CORNER_COUNT].map(|corner| center_index + 1 + 2 * corner);
        mesh.add_triangle(center_index, inner, next_inner);
        mesh.add_triangle(inner, inner + 1, next_inner + 1);
        mesh.add_triangle(inner, next_inner + 1, next_inner);
    }
}
