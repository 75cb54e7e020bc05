//! Playtest overlays: collision, trails, deaths, reachability, and the jump and camera guides.

use egui::{Align2, Color32, FontId, Mesh, Stroke, vec2};
use rustc_hash::FxHashMap;

use crate::editor::control::docking::is_panel_visible;
use crate::editor::control::play_session::{get_latest_run, is_game_running};
use crate::editor::edit::resize::get_screen_size;
use crate::editor::edit::snapping::get_standing_position;
use crate::editor::panel_id::PanelId;
use crate::editor::tools::Pointer;
use crate::engine::{CELL, Level, Role};
use crate::geometry;
use crate::geometry::{Color, DVec2, IRect, IVec2, dvec2};
use crate::playtest::{JumpArc, PlaytestResult, Reach, Timeline, compute_ability_arcs, jump_arcs};
use crate::project::Stage;
use crate::ui::canvas::overlays::Overlay;
use crate::ui::canvas::tester_runs::RunPainter;
use crate::ui::game_window::hud::paint_plate;
use crate::ui::render::meshes::MeshSink;
use crate::ui::render::textures::Textures;
use crate::ui::theme::{ACCENT_COLOR, ERROR_COLOR, SUCCESS_COLOR, WARNING_COLOR, to_color32};
use crate::ui::widgets::buttons::get_icon_glyph;

const ENTITY_BOX_COLOR: Color32 = Color32::from_rgb(120, 255, 160);
const JUMP_ARC_COLORS: [Color32; 7] = [
    ACCENT_COLOR,
    Color32::from_rgb(120, 230, 150),
    Color32::from_rgb(255, 200, 90),
    Color32::from_rgb(255, 130, 180),
    Color32::from_rgb(200, 150, 255),
    Color32::from_rgb(255, 110, 90),
    Color32::from_rgb(240, 240, 240),
];
/// The number of ticks between the translucent player sprites of a trail.
const GHOST_INTERVAL_TICKS: usize = 12;
/// The maximum number of trail ticks drawn around the current tick.
const MAX_TRAIL_TICKS: usize = 7200;
const MAX_COLLISION_CELLS: u64 = 40_000;

/// Cached overlay data.
#[derive(Default)]
pub struct PlaytestOverlays {
    /// The tab version and the jump arcs computed for it.
    arcs: (u64, Vec<JumpArc>),
}

impl PlaytestOverlays {
    pub fn paint(&mut self, overlay: &Overlay, stage: Option<&Stage>, textures: &mut Textures) {
        let Overlay { editor, tab, .. } = *overlay;
        let settings = editor.settings();
        let pixel_size = tab.game_pixel();
        if let Some(stage) = stage.filter(|_| settings.collision) {
            paint_collision(overlay, stage);
            if editor.play().is_none() {
                paint_spawn_boxes(overlay, stage);
            }
        }
        if let Some(play) = editor.play() {
            if !play.is_paused && (settings.collision || settings.labels) {
                paint_zones(overlay, play.timeline.level(), &play.stage);
            }
            let boxes = play
                .timeline
                .state()
                .entities()
                .filter(|entity| settings.collision || play.inspected_entity == Some(entity.id));
            let boxes = boxes.map(|entity| {
                geometry::Rect::new(entity.previous.lerp(entity.position, play.get_interpolation()), entity.size)
                    .scaled(pixel_size)
            });
            for bounds in boxes.filter(|bounds| bounds.overlaps(overlay.area)).take(1000) {
                overlay.paint_contrast_line(&bounds.corners(), true, ENTITY_BOX_COLOR);
            }
        }
        if is_game_running(editor) {
            return;
        }
        let has_problem_at =
            |cell: &IVec2| tab.view.analysis.problems.iter().any(|problem| problem.location.cell() == Some(*cell));
        if let Some(cell) = tab
            .view
            .analysis
            .highlighted_cell
            .filter(|_| is_panel_visible(editor, PanelId::Problems))
            .filter(has_problem_at)
        {
            overlay.paint_contrast_line(&tab.map().projection().cell_outline(cell), true, WARNING_COLOR);
            paint_badge(overlay, tab.map().projection().cell_center(cell), "triangle-alert", WARNING_COLOR);
        }
        if let Some(reach) = &tab.view.analysis.reach {
            paint_reach(overlay, &reach.value);
        }
        if let Some(run_painter) = RunPainter::new(overlay.painter, editor) {
            run_painter.paint_maps([(tab.document().path(), overlay.surface)]);
        }
        if settings.trail {
            // Dims a run that was recorded before the last edit, because it may no longer be valid.
            let mut painter = overlay.painter.clone();
            let is_outdated = tab.view.analysis.last_run.as_ref().is_some_and(|run| run.revision != tab.revision());
            painter.multiply_opacity(if is_outdated && editor.play().is_none() { 0.35 } else { 1.0 });
            if let Some(run) = get_latest_run(editor) {
                paint_trail(&Overlay { painter: &painter, ..*overlay }, run, textures);
            }
            for position in tab.view.analysis.deaths.iter() {
                paint_badge(overlay, position * pixel_size, "skull", ERROR_COLOR);
            }
        }
        if is_panel_visible(editor, PanelId::Playtests) {
            let entries = tab.view.analysis.playtests.iter().chain(&tab.view.analysis.other_playtests);
            for (_, result) in entries.filter_map(|entry| entry.result.as_ref().ok()) {
                paint_failure(overlay, result);
            }
        }
        let Some(pointer) = editor.tools().pointer() else { return };
        if settings.camera_frame {
            let size = get_screen_size(tab.map(), tab.project()).as_dvec2() * tab.map().projection().tile_size;
            overlay.paint_contrast_line(
                &geometry::Rect::new(pointer.position - size / 2.0, size).corners(),
                true,
                Color32::WHITE,
            );
        }
        if let Some(stage) = stage.filter(|_| settings.jump_guide) {
            if self.arcs.0 != tab.version() {
                self.arcs = (tab.version(), jump_arcs(&stage.level));
                self.arcs.1.extend(compute_ability_arcs(&stage.level));
            }
            paint_jump_guide(overlay, &self.arcs.1, pointer);
        }
    }
}

/// Paints the part of a failed playtest's trail that is on the overlay's map, and the failure if it is there.
fn paint_failure(overlay: &Overlay, result: &PlaytestResult) {
    let Some((failure_tick, position)) = result.failure else { return };
    let pixel_size = overlay.tab.game_pixel();
    let is_on_map = |tick: u32| result.route.get_map(tick) == overlay.tab.document().path();
    let samples = (0..).zip(&result.trail).step_by(2).filter(|(tick, _)| is_on_map(*tick));
    let points: Vec<_> = samples.take(MAX_TRAIL_TICKS).map(|(_, feet)| feet * pixel_size).collect();
    for path in points.chunk_by(|a, b| is_continuous_step(*a, *b, pixel_size)) {
        overlay.paint_contrast_line(path, false, ERROR_COLOR);
    }
    if is_on_map(failure_tick) {
        paint_badge(overlay, position * pixel_size, "x", ERROR_COLOR);
    }
}

/// Returns `false` for a step of three cells or more, which is a teleport or a respawn.
fn is_continuous_step(from: DVec2, to: DVec2, pixel_size: DVec2) -> bool {
    from.distance(to) < 3.0 * CELL * pixel_size.x
}

fn paint_badge(overlay: &Overlay, position: DVec2, glyph: &str, color: Color32) {
    if !overlay.area.contains(position) && position.y < overlay.area.max.y {
        return;
    }
    // Clamps to the map's bottom edge, because a death by falling is recorded below the map.
    let pos = overlay.surface.to_window_position(
        position.min(dvec2(f64::MAX, overlay.tab.bounds().max.y - 11.0 / overlay.surface.points_per_unit())),
    );
    // Offsets the badge so that it does not cover the marked position.
    let pos = pos + vec2(9.0, -9.0);
    overlay.painter.circle_filled(pos, 8.0, color);
    overlay.painter.text(pos, Align2::CENTER_CENTER, get_icon_glyph(glyph), FontId::proportional(12.0), Color32::WHITE);
}

/// Paints the zones that affect the outcome, or all zones while the collision overlay is on.
fn paint_zones(overlay: &Overlay, level: &Level, stage: &Stage) {
    let affects_outcome = |role: &Role| matches!(role, Role::Goal(_) | Role::Hazard | Role::Checkpoint | Role::Door(_));
    let visible_zones = level
        .zones()
        .iter()
        .filter(|zone| overlay.editor.settings().collision || zone.roles.iter().any(affects_outcome));
    for (zone, area) in visible_zones
        .map(|zone| (zone, zone.area.scaled(stage.pixel)))
        .filter(|(_, area)| area.overlaps(overlay.area))
        .take(500)
    {
        let color = to_color32(stage.project.rules.zones.get(&zone.kind).map_or(Color::WHITE, |kind| kind.color));
        overlay.painter.rect_filled(overlay.surface.to_window_rect(area), 0, color.gamma_multiply(0.12));
        overlay.paint_contrast_line(&area.corners(), true, color.gamma_multiply(0.8));
    }
}

/// Paints the zones and the initial entity boxes, including those on hidden layers.
fn paint_spawn_boxes(overlay: &Overlay, stage: &Stage) {
    paint_zones(overlay, &stage.level, stage);
    let boxes = stage.level.spawns.iter().map(|spawn| {
        let archetype = &stage.level.archetypes[spawn.archetype as usize];
        (
            spawn.id,
            &archetype.kind,
            geometry::Rect::new(spawn.feet - archetype.size * dvec2(0.5, 1.0), archetype.size).scaled(stage.pixel),
        )
    });
    for (id, kind, area) in boxes.filter(|(.., area)| area.overlaps(overlay.area)).take(500) {
        overlay.paint_contrast_line(&area.corners(), true, ENTITY_BOX_COLOR);
        // Labels entities spawned from tiles, which have no map object to identify them.
        if !stage.objects.contains_key(&id) && overlay.surface.to_window_rect(area).width() >= 10.0 {
            paint_plate(
                overlay.painter,
                overlay.surface.to_window_rect(area).center_top(),
                Align2::CENTER_BOTTOM,
                kind,
                10.0,
                ENTITY_BOX_COLOR,
            );
        }
    }
}

fn paint_collision(overlay: &Overlay, stage: &Stage) {
    let area = overlay.area.scaled(stage.pixel.recip());
    let mut mesh = Mesh::default();
    if IRect::covering(area.scaled(DVec2::splat(1.0 / CELL))).intersection(stage.level.terrain.bounds()).area()
        > MAX_COLLISION_CELLS
    {
        paint_plate(
            overlay.painter,
            overlay.painter.clip_rect().center_top() + vec2(0.0, 8.0),
            Align2::CENTER_TOP,
            "Zoom in to see collision",
            13.0,
            Color32::WHITE,
        );
        return;
    }
    let broken = overlay.editor.play().map(|play| play.timeline.state().broken.clone()).unwrap_or_default();
    stage.level.terrain.visit_cells(area, |cell, content| {
        let mut fill = |corners: [DVec2; 4], color: Color32| {
            overlay.surface.fill_polygon(
                &mut mesh,
                &corners.map(|corner| (corner + cell.as_dvec2() * CELL) * stage.pixel),
                color.gamma_multiply(0.5),
            )
        };
        for collider in content.colliders.iter().filter(|collider| !(collider.breakable && broken.contains(cell))) {
            let [a, b, c, d] = collider.corners();
            if collider.one_way {
                fill([a, b, b + DVec2::Y * 4.0, a + DVec2::Y * 4.0], Color32::YELLOW)
            } else {
                fill([a, b, c, d], if collider.breakable { WARNING_COLOR } else { Color32::from_rgb(0, 130, 255) })
            }
        }
        if content.ladder {
            fill(crate::engine::Cell::AREA.grown(-3.0).corners(), SUCCESS_COLOR);
        }
        if let Some(hazard_area) = content.hazard {
            fill(hazard_area.corners(), Color32::RED);
        }
    });
    overlay.painter.add(mesh);
}

fn paint_reach(overlay: &Overlay, reach: &Reach) {
    let pixel_size = overlay.tab.game_pixel();
    let mut mesh = Mesh::default();
    let cells = reach
        .cells
        .iter()
        .map(|&cell| crate::engine::cell_rect(cell).scaled(pixel_size))
        .filter(|cell| cell.overlaps(overlay.area));
    for cell in cells {
        overlay.surface.fill_polygon(&mut mesh, &cell.corners(), SUCCESS_COLOR.gamma_multiply(0.35));
    }
    overlay.painter.add(mesh);
    for area in reach
        .missed
        .iter()
        .map(|(_, area)| area.scaled(pixel_size))
        .filter(|area| area.overlaps(overlay.area))
        .take(500)
    {
        overlay.paint_contrast_line(&area.grown(2.0).corners(), true, WARNING_COLOR);
        paint_badge(overlay, area.min, "circle-slash", WARNING_COLOR);
    }
}

/// Paints the player's path with translucent sprites. Ticks after the current one use the warning colour.
fn paint_trail(overlay: &Overlay, run: &Timeline, textures: &mut Textures) {
    let project = overlay.tab.project();
    let pixel_size = overlay.tab.game_pixel();
    let current_tick = if overlay.editor.play().is_some() { run.tick() } else { run.last_tick() } as usize;
    let first_tick = current_tick.saturating_sub(MAX_TRAIL_TICKS / 2) / GHOST_INTERVAL_TICKS * GHOST_INTERVAL_TICKS;
    let list_all_samples = || {
        let samples = run.trail().iter().enumerate().skip(first_tick).take(MAX_TRAIL_TICKS);
        samples.filter_map(|(tick, player)| Some((tick, player.as_ref()?)))
    };
    let list_samples = || list_all_samples().filter(|(tick, _)| run.is_on_current_map(*tick as u32));
    // The line continues on the neighbours.
    let to_map_position = |tick: u32, point: DVec2| {
        if run.is_on_current_map(tick) {
            return Some(point * pixel_size);
        }
        let stage = &run.get_visit(tick).stage;
        let neighbor = run.get_latest_stage().neighbors.iter().find(|neighbor| neighbor.stage.path == stage.path)?;
        Some(point * stage.pixel + neighbor.offset)
    };
    let points: Vec<_> = list_all_samples()
        .step_by(2)
        .filter_map(|(tick, player)| Some((tick > current_tick, to_map_position(tick as u32, player.center())?)))
        .filter(|(_, position)| overlay.area.grown(CELL * pixel_size.x).contains(*position))
        .collect();

    for segment in points.chunk_by(|a, b| a.0 == b.0 && is_continuous_step(a.1, b.1, pixel_size)) {
        let mut path: Vec<_> = segment.iter().map(|(_, position)| *position).collect();
        path.dedup();
        overlay.paint_contrast_line(&path, false, if segment[0].0 { WARNING_COLOR } else { Color32::WHITE });
    }
    let kind = list_samples().next().and_then(|(_, player)| {
        project.rules.entities.get(&run.level().archetypes.get(player.archetype as usize)?.kind)
    });
    let mut animations = FxHashMap::default();
    let mut last_ghost_position = DVec2::MAX;
    let mut sink = MeshSink::new(overlay.painter, textures, overlay.surface);
    for (_, player) in list_samples()
        .step_by(GHOST_INTERVAL_TICKS)
        .filter(|(_, player)| overlay.area.contains(player.center() * pixel_size))
    {
        let animation = animations
            .entry((player.pose, player.facing))
            .or_insert_with(|| project.sprites.look(&kind?.sprite, player.pose, player.facing));
        if let Some(animation) = animation.filter(|_| last_ghost_position.distance(player.position) > CELL) {
            last_ghost_position = player.position;
            crate::render::draw_entity(
                &animation,
                player,
                player.bounds(),
                pixel_size,
                Color::WHITE.faded(0.4),
                &mut sink,
            );
        }
    }
    drop(sink);
    for mark in run.marks().iter().filter(|mark| mark.tick as usize >= first_tick && run.is_on_current_map(mark.tick)) {
        match mark.name {
            crate::engine::Event::JUMP if overlay.area.contains(mark.at * pixel_size) => {
                overlay.painter.circle(
                    overlay.surface.to_window_position(mark.at * pixel_size),
                    3.5,
                    ACCENT_COLOR,
                    Stroke::new(1.0, Color32::WHITE),
                );
            }
            crate::engine::Event::HURT => paint_badge(overlay, mark.at * pixel_size, "heart-crack", WARNING_COLOR),
            crate::engine::Event::DIED => paint_badge(overlay, mark.at * pixel_size, "skull", ERROR_COLOR),
            _ => {}
        }
    }
}

fn paint_jump_guide(overlay: &Overlay, arcs: &[JumpArc], pointer: Pointer) {
    let pixel_size = overlay.tab.game_pixel();
    let jump_origin = dvec2(
        pointer.position.x,
        get_standing_position(&overlay.tab.map().projection(), pointer.position, pixel_size).y,
    );
    for (row, (arc, color)) in arcs.iter().zip(JUMP_ARC_COLORS).enumerate() {
        for direction in [1.0, -1.0] {
            overlay.paint_contrast_line(
                &arc.points
                    .iter()
                    .map(|point| jump_origin + point * pixel_size * dvec2(direction, 1.0))
                    .collect::<Vec<_>>(),
                false,
                color,
            );
        }
        let text = format!("{}: {:.1} tiles up, {:.1} across", arc.name, arc.height() / CELL, arc.length() / CELL);
        paint_plate(
            overlay.painter,
            overlay.painter.clip_rect().left_bottom() + vec2(8.0, -8.0 - 24.0 * (arcs.len() - 1 - row) as f32),
            Align2::LEFT_BOTTOM,
            &text,
            12.0,
            color,
        );
    }
}
