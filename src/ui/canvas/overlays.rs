//! Editing overlays: the grid, the selection and the tool's guides.

use egui::{Color32, Mesh, Painter, Rect, Stroke, StrokeKind, Vec2};

use crate::editor::Editor;
use crate::editor::commands::tiles::{get_paintable_bounds, get_visible_cells};
use crate::editor::control::play_session::is_game_running;
use crate::editor::edit::new_map::has_bright_background;
use crate::editor::edit::objects::{LocatedObject, get_object_bounds, locate_objects};
use crate::editor::tab::TabRef;
use crate::editor::tools::ToolOverlay;
use crate::editor::workflows::pointer_input::get_overlays;
use crate::geometry;
use crate::geometry::{Color, DVec2, IRect, ivec2};
use crate::map::{BlendMode, Content, Layer, Map, ObjectLayer, PlacedLayer, Shape, TileLayer};
use crate::render::{Scene, View};
use crate::ui::render::meshes::MeshSink;
use crate::ui::render::surface::Surface;
use crate::ui::render::textures::Textures;
use crate::ui::theme::ACCENT_COLOR;

const MAX_OUTLINE_COUNT: usize = 600;
const MAX_BLOCK_COUNT: usize = 6000;

/// The drawing context shared by all overlays in one frame.
pub struct Overlay<'a> {
    pub painter: &'a Painter,
    pub surface: Surface,
    pub editor: &'a Editor,
    pub tab: TabRef<'a>,
    /// The visible area, in map coordinates.
    pub area: geometry::Rect,
}

impl Overlay<'_> {
    pub fn paint_editing_overlays(&self, scene: &Scene, view: &View, textures: &mut Textures) {
        let settings = self.editor.settings();
        let is_running = is_game_running(self.editor);
        if !is_running {
            self.paint_hidden_cells(scene, view, textures);
            if settings.grid && self.editor.play().is_none_or(|play| play.is_paused) {
                self.paint_grid();
            }
            if self.editor.play().is_some() {
                self.paint_spawn_positions(scene, view, textures);
            }
            if settings.labels {
                self.paint_labels_and_links(scene);
            }
            self.paint_change_marks();
            self.paint_selection(scene.map);
        }
        // During play, hides the tool's preview once the pointer has been idle for 0.7 s.
        if !is_running
            || self.editor.tools().gesture().is_some()
            || self.painter.ctx().input(|input| input.pointer.time_since_last_movement() < 0.7)
        {
            for tool_overlay in get_overlays(self.editor) {
                self.paint_tool_overlay(tool_overlay, scene, view, textures);
            }
        }
    }

    /// Paints a polyline with a dark border, which is visible on any background.
    pub fn paint_contrast_line(&self, points: &[DVec2], closed: bool, color: Color32) {
        self.painter.add(self.surface.create_line_shape(
            points,
            closed,
            Stroke::new(3.0, Color32::from_black_alpha(110)),
        ));
        self.painter.add(self.surface.create_line_shape(points, closed, Stroke::new(1.5, color)));
    }

    /// Paints the uncovered cells of the current layer if it is a hidden layer of cells, which can still be painted.
    fn paint_hidden_cells(&self, scene: &Scene, view: &View, textures: &mut Textures) {
        const MAX_VISIBLE_CELLS: u64 = 40_000;
        let cells = scene.map.projection().cells_touching(self.area).intersection(scene.map.cell_bounds());
        if let Some(placed) = self.tab.placed_layer().filter(|placed| placed.layer.is_cell_layer() && !placed.visible)
            && cells.area() <= MAX_VISIBLE_CELLS
        {
            scene.draw_layer(&placed, view, &mut MeshSink::new(self.painter, textures, self.surface));
        }
    }

    /// While play is paused, paints the map's objects translucently at their stored positions.
    fn paint_spawn_positions(&self, scene: &Scene, view: &View, textures: &mut Textures) {
        let mut sink = MeshSink::new(self.painter, textures, self.surface);
        sink.opacity = 0.45;
        let is_sparse = |placed: &PlacedLayer| {
            placed.layer.is_object_layer()
                && scene.map.objects_in(placed.layer.objects(), self.area).nth(MAX_OUTLINE_COUNT).is_none()
        };
        for placed in scene.map.placed_layers().iter().filter(|placed| placed.visible && is_sparse(placed)) {
            scene.draw_layer(placed, view, &mut sink);
        }
    }

    fn paint_grid(&self) {
        let map = self.tab.map();
        let projection = self.tab.map().projection();
        let offset = self.tab.layer_offset();
        let cell_size_points = projection.tile_size.min_element() * self.surface.points_per_unit();
        let cells =
            projection.cells_touching(self.area.translated(-offset)).intersection(get_paintable_bounds(self.tab));
        let is_bright = has_bright_background(map);
        let stroke = Stroke::new(
            1.0 / self.surface.pixels_per_point as f32,
            if is_bright { Color32::from_black_alpha(24) } else { Color32::from_rgba_unmultiplied(128, 134, 148, 50) },
        );
        let line = |points: &[DVec2]| {
            self.painter.add(self.surface.create_line_shape(
                &points.iter().map(|point| point + offset).collect::<Vec<_>>(),
                false,
                stroke,
            ))
        };
        if projection.is_staggered() {
            for outline in cells.cells().take_while(|_| cells.area() < 4000).map(|cell| projection.cell_outline(cell)) {
                line(&outline[..=outline.len() / 2]);
            }
        } else if cell_size_points >= 7.0 && !cells.is_empty() {
            let corner = |x: i32, y: i32| projection.to_plane(ivec2(x, y).as_dvec2() * projection.object_cell) + offset;
            let columns = (cells.min.x..=cells.max.x).map(|x| [corner(x, cells.min.y), corner(x, cells.max.y)]);
            for endpoints in
                columns.chain((cells.min.y..=cells.max.y).map(|y| [corner(cells.min.x, y), corner(cells.max.x, y)]))
            {
                self.painter.line_segment(endpoints.map(|end| self.surface.to_window_position(end)), stroke);
            }
        }
    }

    /// Tints `blocks` of the current layer, or their bounding box if there are more than `MAX_BLOCK_COUNT`.
    fn paint_cells(&self, blocks: &[IRect], color: Color32) {
        let projection = self.tab.map().projection();
        let offset = self.tab.layer_offset();
        let visible_cells = get_visible_cells(self.tab);
        let visible = blocks.iter().map(|block| block.intersection(visible_cells)).filter(|block| !block.is_empty());
        let is_per_cell =
            projection.is_staggered() && visible.clone().map(IRect::area).sum::<u64>() < MAX_BLOCK_COUNT as u64;
        let outlines: Vec<Vec<DVec2>> = if is_per_cell {
            visible.flat_map(IRect::cells).map(|cell| projection.cell_outline(cell)).collect()
        } else {
            visible.take(MAX_BLOCK_COUNT + 1).map(|block| projection.block_outline(block).into()).collect()
        };
        let translate_outline = |outline: &[DVec2]| outline.iter().map(|point| point + offset).collect::<Vec<_>>();
        let bounding_block = blocks.iter().copied().fold(IRect::default(), IRect::union);
        let mut mesh = Mesh::default();
        if outlines.len() > MAX_BLOCK_COUNT {
            self.surface.fill_polygon(
                &mut mesh,
                &translate_outline(&projection.block_outline(bounding_block)),
                color.gamma_multiply(0.5),
            )
        } else {
            for outline in outlines.iter() {
                self.surface.fill_polygon(&mut mesh, &translate_outline(outline), color);
            }
        }
        self.painter.add(mesh);
        for outline in outlines.iter().filter(|_| is_per_cell && outlines.len() <= MAX_OUTLINE_COUNT) {
            self.painter.add(self.surface.create_line_shape(
                &translate_outline(outline),
                true,
                Stroke::new(1.0, Color32::WHITE),
            ));
        }
        if !is_per_cell
            && !bounding_block.is_empty()
            && blocks.iter().map(|block| block.area()).sum::<u64>() == bounding_block.area()
        {
            self.paint_contrast_line(
                &translate_outline(&projection.block_outline(bounding_block)),
                true,
                Color32::WHITE,
            );
        }
    }

    fn paint_selection(&self, map: &Map) {
        let selection = &self.tab.view.selection;
        if selection.has_cells() {
            self.paint_cells(selection.blocks(), ACCENT_COLOR.gamma_multiply(0.4));
        }
        for LocatedObject { object, placement, .. } in
            locate_objects(map, &selection.objects).take_while(|_| selection.objects.len() <= MAX_OUTLINE_COUNT)
        {
            let points = if placement.frame.size() == DVec2::ZERO {
                placement.bounds().grown(7.0 / self.surface.points_per_unit()).corners().into()
            } else {
                placement.outline(&object.shape)
            };
            self.paint_contrast_line(&points, !matches!(object.shape, Shape::Polyline(_)), ACCENT_COLOR);
        }
        if selection.objects.len() > 1
            && let Some(bounds) = get_object_bounds(map, &selection.objects)
        {
            self.painter.rect_stroke(
                self.surface.to_window_rect(bounds),
                0,
                Stroke::new(1.0, ACCENT_COLOR),
                StrokeKind::Outside,
            );
        }
    }

    fn paint_tool_overlay(&self, tool_overlay: ToolOverlay, scene: &Scene, view: &View, textures: &mut Textures) {
        let mut paint_preview = |content: Content| {
            let layer = Layer::new("", content);
            let placed = PlacedLayer {
                layer: &layer,
                depth: 0,
                visible: true,
                locked: false,
                opacity: 0.75,
                tint: Color::WHITE,
                offset: self.tab.layer_offset(),
                parallax: DVec2::ONE,
                blend: BlendMode::Normal,
            };
            scene.draw_layer(&placed, view, &mut MeshSink::new(self.painter, textures, self.surface));
        };
        match tool_overlay {
            ToolOverlay::Tiles(grid) => paint_preview(Content::Tiles(TileLayer { grid, ..TileLayer::default() })),
            ToolOverlay::Object(object) => paint_preview(Content::Objects(ObjectLayer {
                objects: [*object].into_iter().collect(),
                ..ObjectLayer::default()
            })),
            ToolOverlay::Region { map, offset } => {
                let region_scene = Scene::new(&map, scene.project, scene.assets, scene.objects);
                let mut sink = MeshSink::new(self.painter, textures, self.surface);
                for placed in map.placed_layers().into_iter().filter(|placed| placed.visible) {
                    let shifted =
                        PlacedLayer { offset: placed.offset + offset, opacity: placed.opacity * 0.85, ..placed };
                    region_scene.draw_layer(&shifted, view, &mut sink);
                }
            }
            ToolOverlay::Cells(blocks) => self.paint_cells(&blocks, Color32::from_white_alpha(28)),
            ToolOverlay::Line { points, is_closed } => self.paint_contrast_line(&points, is_closed, Color32::WHITE),
            ToolOverlay::Handle { position, is_highlighted } => {
                let rect = Rect::from_center_size(
                    self.surface.to_window_position(position),
                    Vec2::splat(if is_highlighted { 9.0 } else { 7.0 }),
                );
                self.painter.rect(
                    rect,
                    1,
                    if is_highlighted { ACCENT_COLOR } else { Color32::WHITE },
                    Stroke::new(1.0, Color32::from_black_alpha(200)),
                    StrokeKind::Outside,
                );
            }
        }
    }
}
