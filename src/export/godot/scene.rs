//! The scene of a map: its root and its layers.

use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::cell_data::{CELL_BOUNDS, CellData};
use super::collision::LayerFlags;
use super::grid::Grid;
use super::node_paths::{LayerNode, NodePaths, SiblingNames, has_flag, sanitize_node_name};
use super::objects::ObjectCache;
use super::text::{Lines, Literal, NodeType, Quoted, ResourceTable};
use super::tile_images::TileImages;
use super::tile_set::{LayerUsage, TileSetBuilder};
use super::values::ValueFormatter;
use super::{Context, Textures, get_tile_set_path};
use crate::export::gids;
use crate::export::job::FileContent;
use crate::geometry::{Color, DAffine2, DVec2, IRect, Rect};
use crate::map::{
    BlendMode, Content, DrawOrder, ImageLayer, Map, Orientation, PlacedLayer, Properties, RenderOrder, TileGrid,
    slot_of,
};
use crate::project::{Error, Picture, Result, TileFlags, files};

/// A scene with more cells is generated while it is written. A smaller one is compared with the existing file first.
const MAX_BUFFERED_CELLS: usize = 1 << 18;
/// The limit of `CanvasItem.z_index`.
const MAX_Z_INDEX: f64 = 4096.0;

/// A `Parallax2D` of a scene.
pub struct ParallaxNode {
    pub name: String,
    pub parent_path: String,
    pub scroll_scale: DVec2,
    /// The point of the map that is at the top left of the viewport when the node has no effect.
    pub origin: DVec2,
}

impl ParallaxNode {
    /// Adds the offsets that the node needs in a map at `map_position` of a world. A camera overwrites `screen_offset`;
    /// without one, as in Godot's editor, this value leaves the layer unshifted.
    pub fn add_offsets(&self, lines: &mut Lines, map_position: DVec2) {
        let origin = self.origin + map_position;
        lines.add_property("scroll_offset", Literal(origin * (self.scroll_scale - 1.0)));
        lines.add_property("screen_offset", Literal(origin));
    }
}

/// The exported scene of a map.
pub struct Scene {
    pub content: FileContent,
    pub parallax_nodes: Vec<ParallaxNode>,
    pub warnings: IndexSet<String>,
}

/// Writes the nodes of one resolved map.
pub struct SceneWriter<'a> {
    pub context: Context<'a>,
    pub map: &'a Map,
    pub grid: &'a Grid,
    pub paths: &'a NodePaths,
    pub textures: &'a mut Textures,
    pub resources: ResourceTable,
    /// The text after the last of `parts`.
    pub lines: Lines,
    pub warnings: IndexSet<String>,
    pub object_cache: ObjectCache<'a>,
    tile_set: &'a mut TileSetBuilder,
    /// The index in `tile_set` of each tileset of the map that a cell uses, by its index in the map.
    tileset_indices: FxHashMap<usize, usize>,
    /// The cells of each tile layer, with the text before them.
    parts: Vec<(Lines, CellData)>,
    parallax_nodes: Vec<ParallaxNode>,
}

/// Creates the scene of the resolved `map` for the file at `path` in the export.
pub fn create_scene(
    map: &Map,
    path: &Path,
    context: Context,
    tile_set: &mut TileSetBuilder,
    textures: &mut Textures,
) -> Result<Scene> {
    let layers = map.placed_layers();
    let mut root_names = SiblingNames::default();
    let background = map.background.map(|color| (root_names.claim_name("BackgroundColor", "", 0), color));
    let (grid, paths) = (Grid::new(map), NodePaths::new(&layers, root_names));
    let mut writer = SceneWriter {
        context,
        map,
        grid: &grid,
        paths: &paths,
        textures,
        resources: ResourceTable::default(),
        lines: Lines::default(),
        warnings: IndexSet::new(),
        object_cache: ObjectCache::new(map, context),
        tile_set,
        tileset_indices: FxHashMap::default(),
        parts: Vec::new(),
        parallax_nodes: Vec::new(),
    };
    writer.lines.start_node(&sanitize_node_name(&files::stem(path)), NodeType::Class("Node2D"), "", &map.class);
    // `TEXTURE_FILTER_NEAREST`, which all children inherit.
    writer.lines.add_property("texture_filter", 1);
    writer.add_metadata(".", &map.class, &map.properties);
    if let Some((name, color)) = background {
        writer.lines.start_node(&name, NodeType::Class("Polygon2D"), ".", "");
        writer.lines.add_property("color", Literal(color));
        writer.lines.add_property("polygon", Literal(&writer.get_map_bounds().corners()[..]));
    }
    for (placed, flags) in layers.iter().zip(TileFlags::of_layers(&context.loaded.project.rules.tiles, &layers)) {
        if let Some(node) = paths.layers.get(&placed.layer.id) {
            writer.write_layer(placed, node, flags)?;
        }
    }

    let SceneWriter { resources, lines, warnings, parts, parallax_nodes, .. } = writer;
    let header = resources.format_header("gd_scene", &context.project.format_uid(path));
    let cell_count: usize = parts.iter().map(|(_, cells)| cells.count_stored_cells()).sum();
    let write_file = move |output: &mut dyn Write| -> io::Result<()> {
        output.write_all(header.as_bytes())?;
        for (lines, cells) in &parts {
            output.write_all(lines.0.as_bytes())?;
            cells.write_property(output)?;
        }
        output.write_all(lines.0.as_bytes())
    };
    let content = if cell_count > MAX_BUFFERED_CELLS {
        FileContent::Stream(Box::new(write_file))
    } else {
        let mut bytes = Vec::new();
        write_file(&mut bytes).map_err(|error| Error::io(path, &error))?;
        bytes.into()
    };
    Ok(Scene { content, parallax_nodes, warnings })
}

impl SceneWriter<'_> {
    fn get_map_bounds(&self) -> Rect {
        let cells = self.map.cell_bounds();
        self.grid.projection.bounds(if cells.is_empty() { IRect::new(cells.min, self.map.size) } else { cells })
    }

    /// Adds the class and the properties of the node at `node_path`.
    pub fn add_metadata(&mut self, node_path: &str, class: &str, properties: &Properties) {
        if !class.is_empty() {
            self.lines.add_property("metadata/tiled_class", Quoted(class));
        }
        let (paths, map) = (self.paths, self.map);
        let formatter = ValueFormatter {
            job: self.context.job,
            project: self.context.project,
            directory: &self.map.directory,
            format_link: &|id| format!("NodePath({})", Quoted(&paths.find_relative_path(map, node_path, id))),
        };
        formatter.add_metadata(&mut self.lines, properties);
    }

    /// Adds the material for `blend`, if Godot has one.
    pub fn add_material(&mut self, blend: BlendMode) {
        if blend == BlendMode::Add {
            let mut properties = Lines::default();
            properties.add_property("blend_mode", 1);
            self.lines.add_property("material", self.resources.add_embedded("CanvasItemMaterial", properties));
        }
    }

    fn write_layer(&mut self, placed: &PlacedLayer, node: &LayerNode, flags: LayerFlags) -> Result<()> {
        let layer = placed.layer;
        if let Some((name, parent_path)) = &node.parallax_node {
            // Tiled's parallax is relative to the center of the view, and Godot's to its top left.
            let origin = self.map.parallax_origin - self.context.project.viewport_size / 2.0;
            let parallax_node = ParallaxNode {
                name: name.to_string(),
                parent_path: parent_path.clone(),
                scroll_scale: placed.parallax,
                origin,
            };
            self.lines.start_node(name, NodeType::Class("Parallax2D"), parent_path, "");
            self.lines.add_property("scroll_scale", Literal(placed.parallax));
            parallax_node.add_offsets(&mut self.lines, DVec2::ZERO);
            self.parallax_nodes.push(parallax_node);
        }
        let node_type = match &layer.content {
            Content::Tiles(_) => "TileMapLayer",
            Content::Image(_) => "Sprite2D",
            Content::Objects(_) | Content::Group(_) => "Node2D",
        };
        self.lines.start_node(&node.name, NodeType::Class(node_type), &node.parent_path, &layer.class);
        if !layer.visible {
            self.lines.add_property("visible", false);
        }
        self.lines.add_changed("modulate", layer.tint.unwrap_or(Color::WHITE).faded(layer.opacity), Color::WHITE);
        let is_above = self.context.has_opted_in && flags.above == Some(true) && layer.grid().is_some();
        let z_index = layer.properties.get("zIndex").and_then(|value| value.as_f64()).unwrap_or(is_above.into());
        self.lines.add_changed("z_index", z_index.round().clamp(-MAX_Z_INDEX, MAX_Z_INDEX), 0.0);
        let mut transform = DAffine2::from_translation(layer.offset);
        if layer.grid().is_some() {
            transform *= self.grid.map_from_layer;
        }
        if transform.matrix2 == DAffine2::IDENTITY.matrix2 {
            self.lines.add_changed("position", transform.translation, DVec2::ZERO);
        } else {
            self.lines.add_property("transform", Literal(transform));
        }
        let is_y_sorted = has_flag(layer, "ySortEnabled")
            || matches!(&layer.content, Content::Objects(content) if content.draw_order == DrawOrder::TopDown);
        match &layer.content {
            Content::Tiles(tiles) => self.write_tiles(placed, &tiles.grid, flags, is_y_sorted)?,
            Content::Image(content) => self.write_image(placed, content)?,
            Content::Objects(_) | Content::Group(_) => self.lines.add_flag("y_sort_enabled", is_y_sorted),
        }
        self.add_metadata(&node.path, &layer.class, &layer.properties);
        self.write_objects(placed, node, flags)
    }

    fn write_tiles(
        &mut self,
        placed: &PlacedLayer,
        grid: &TileGrid,
        flags: LayerFlags,
        is_y_sorted: bool,
    ) -> Result<()> {
        let bounds = grid.chunk_bounds();
        if CELL_BOUNDS.union(bounds) != CELL_BOUNDS {
            let cause = format!(
                "layer `{}` has cells outside Godot's coordinate range of {} to {}",
                placed.layer.name,
                CELL_BOUNDS.min.x,
                CELL_BOUNDS.max.x - 1
            );
            return Err(Error::new(&self.context.loaded.path, cause));
        }
        let rules = &self.context.loaded.project.rules.tiles;
        let mut usage = LayerUsage { flags, uses_tile_flags: rules.uses_tile_flags(placed) };
        let is_scenery = (flags.solid == Some(false) || !usage.uses_tile_flags) && !flags.settled().is_terrain();
        if is_scenery || rules.spawn_property(&placed.layer.name).is_some() {
            self.lines.add_property("collision_enabled", false);
            usage = LayerUsage::NEUTRAL;
        }

        let mut tiles = Vec::new();
        let mut has_overlap = self.map.orientation != Orientation::Orthogonal;
        let cell_area = Rect::around(self.grid.cell_outline.iter().copied()).grown(1e-6);
        for gid in gids::collect_distinct_gids([grid], []) {
            let Some(slot_index) = slot_of(&self.map.tilesets, gid) else { continue };
            let slot = &self.map.tilesets[slot_index];
            let index = match self.tileset_indices.get(&slot_index) {
                Some(index) => *index,
                None => self.tile_set.add_tileset(&slot.tileset, self.context, self.textures)?,
            };
            self.tileset_indices.insert(slot_index, index);
            let id = gid.number() - slot.first_gid;
            tiles.push((
                gid,
                self.tile_set.add_cell_tile(index, (id, gid.flags()), usage, self.context, self.textures)?,
            ));
            let images = TileImages::new(&slot.tileset, &self.context.job.workspace.assets);
            let area = Rect::new(DVec2::ZERO, DVec2::ONE).transformed(images.place_tile(
                id,
                gid.flags(),
                &self.grid.projection,
            ));
            has_overlap |= cell_area.union(area) != cell_area;
        }

        // Without Y-sorting, Godot draws cells by quadrant and not by row.
        self.lines.add_flag("y_sort_enabled", is_y_sorted || has_overlap);
        if has_overlap && matches!(self.map.orientation, Orientation::Orthogonal | Orientation::Oblique) {
            let order = self.map.render_order;
            self.lines.add_flag("x_draw_order_reversed", matches!(order, RenderOrder::LeftDown | RenderOrder::LeftUp));
            if matches!(order, RenderOrder::RightUp | RenderOrder::LeftUp) {
                self.warnings.insert(
                    "Godot draws overlapping tiles from the top row down, unlike the map's render order".into(),
                );
            }
        }
        self.add_material(placed.blend);
        self.lines.add_property("tile_set", self.resources.add_external("TileSet", &get_tile_set_path(self.grid)));
        if !tiles.is_empty() {
            self.parts.push((std::mem::take(&mut self.lines), CellData::new(grid.clone(), tiles)));
        }
        Ok(())
    }

    fn write_image(&mut self, placed: &PlacedLayer, content: &ImageLayer) -> Result<()> {
        let Some(image) = content.image.as_ref().filter(|image| !image.is_blank()) else { return Ok(()) };
        let (assets, directory) = (&self.context.job.workspace.assets, &self.map.directory);
        let picture = assets.image(directory, image).unwrap_or_else(|_| Picture::placeholder().clone());
        let texture = self.textures.add_image(&picture, directory, image, self.context)?;
        self.add_material(placed.blend);
        self.lines.add_property("texture", self.resources.add_external("Texture2D", &texture));
        self.lines.add_property("centered", false);
        if !(content.repeat_x || content.repeat_y) {
            return Ok(());
        }
        // `Parallax2D.repeat_size` fails in a scene that is not at the origin, so the texture repeats instead. It covers
        // the map, and with parallax the viewport of any camera inside the map.
        let mut covered = self.get_map_bounds();
        if placed.parallax != DVec2::ONE {
            let origin = self.map.parallax_origin;
            let centers = covered.corners().map(|corner| (corner - origin) * placed.parallax + origin);
            covered = Rect::around(centers).grown(self.context.project.viewport_size.max_element());
        }
        let (covered, repeats) =
            (covered.translated(-placed.offset), glam::BVec2::new(content.repeat_x, content.repeat_y));
        let region = Rect {
            min: DVec2::select(repeats, covered.min, DVec2::ZERO),
            max: DVec2::select(repeats, covered.max, picture.size.as_dvec2()),
        };
        // `TEXTURE_REPEAT_ENABLED`.
        self.lines.add_property("texture_repeat", 2);
        self.lines.add_changed("offset", region.min, DVec2::ZERO);
        self.lines.add_property("region_enabled", true);
        self.lines.add_property("region_rect", Literal(region));
        Ok(())
    }
}
