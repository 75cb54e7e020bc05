//! A level as a map.

use rustc_hash::FxHashMap;

use super::auto_layers::{AutoLayers, find_input_layer, get_tileset_uid};
use super::backgrounds::Backgrounds;
use super::catalog::Catalog;
use super::entities::ObjectBuilder;
use super::fields::FieldTypes;
use super::meanings::has_word;
use super::rules::RulePlan;
use super::rules::masks::MaskInput;
use super::schema::{LayerDefinition, LayerInstance, LayerType, Level, Uid, normalize_alpha};
use super::source::Source;
use super::tile_stack::TileStack;
use crate::format::limits;
use crate::geometry::{Color, IRect, IVec2, dvec2};
use crate::import::job::ImportJob;
use crate::map::{AUTO_TILES_CLASS, CELLS_CLASS, Content, Layer, Map, PropertyValue, TileGrid, TileLayer};
use crate::project::Result;

/// The most cells in all tile layers of all maps.
const MAX_TOTAL_CELLS: u64 = 1 << 29;
const CELL_OPACITY: f64 = 0.75;

/// Converts levels one after another. Their GIDs are provisional until the catalog is finished.
pub struct LevelConverter<'a, 's> {
    pub source: &'s Source,
    pub catalog: &'a mut Catalog<'s>,
    pub auto_layers: &'a AutoLayers<'s>,
    pub field_types: &'a FieldTypes<'s>,
    pub backgrounds: Backgrounds,
    pub total_cell_count: u64,
}

/// What the layers of one level share.
struct LevelState<'a> {
    level: &'a Level,
    map_size: IVec2,
    /// The map cells of each IntGrid layer.
    cell_grids: FxHashMap<Uid, TileGrid>,
}

fn create_tile_layer(name: &str, grid: TileGrid) -> Layer {
    Layer::new(name, Content::Tiles(TileLayer { grid, ..TileLayer::default() }))
}

/// Keeps the name of `layer` from giving its tiles a meaning in the game.
fn clear_meaning(layer: &mut Layer) {
    layer.properties.set("solid", PropertyValue::Bool(false));
    for word in ["ladder", "hazard"] {
        if has_word(&layer.name, word) {
            layer.properties.set(word, PropertyValue::Bool(false));
        }
    }
}

fn set_position(layer: &mut Layer, definition: &LayerDefinition, instance: &LayerInstance) {
    layer.offset = instance.get_offset().as_dvec2();
    layer.parallax = 1.0 - dvec2(definition.parallax_factor_x, definition.parallax_factor_y);
}

impl LevelConverter<'_, '_> {
    /// Counts `layer_count` layers of `map_size` against the limits.
    fn count_cells(&mut self, job: &ImportJob, level: &Level, map_size: IVec2, layer_count: usize) -> Result<()> {
        let cell_count = map_size.as_u64vec2().element_product().saturating_mul(layer_count as u64);
        self.total_cell_count = self.total_cell_count.saturating_add(cell_count);
        if map_size.max_element() > limits::SIDE_CELLS || self.total_cell_count > MAX_TOTAL_CELLS {
            return Err(job.create_error(format!(
                "level `{}` of {}×{} cells is over the limit of {} cells along a side, or {MAX_TOTAL_CELLS} in all layers \
                 of all levels",
                level.identifier, map_size.x, map_size.y, limits::SIDE_CELLS
            )));
        }
        Ok(())
    }

    pub fn convert_level(&mut self, job: &mut ImportJob, level: &Level, level_index: usize) -> Result<Map> {
        let source = self.source;
        let map_size = source.get_map_size(level);
        let instances = level.layer_instances.iter().rev();
        let instances = Vec::from_iter(instances.filter_map(|it| Some((source.find_layer(it.layer_def_uid)?, it))));
        self.count_cells(job, level, map_size, instances.len().max(1))?;
        let cell_grids = instances.iter().filter_map(|(definition, instance)| {
            let palette = self.auto_layers.palettes.get(&definition.uid)?;
            Some((definition.uid, palette.convert_cells(source, definition, instance, map_size)))
        });
        let state = LevelState { level, map_size, cell_grids: cell_grids.collect() };

        let mut map = Map::new(map_size, IVec2::splat(source.cell_size));
        map.background = level.background_color.as_deref().and_then(Color::parse);
        map.layers.extend(self.backgrounds.create_layer(job, level));
        let mut objects = ObjectBuilder::new(source, self.field_types, level, level_index);
        map.properties = objects.convert_level_fields(job, self.catalog, level);
        for (definition, instance) in instances {
            if definition.parallax_scaling && definition.parallax_factor_x != 0.0 {
                job.add_warning(format!(
                    "Layer `{}` keeps its parallax, but is not scaled by it.",
                    definition.identifier
                ));
            }
            if let Some(grid) = state.cell_grids.get(&definition.uid) {
                let mut layer = create_tile_layer(&definition.identifier, grid.clone());
                set_position(&mut layer, definition, instance);
                map.layers.push(Layer { class: CELLS_CLASS.into(), visible: false, opacity: CELL_OPACITY, ..layer });
            }
            let mut layers = if definition.layer_type == LayerType::Entities {
                let mut layer = objects.convert_layer(job, self.catalog, definition, instance);
                set_position(&mut layer, definition, instance);
                vec![layer]
            } else {
                self.convert_tiles(job, &state, definition, instance)?
            };
            for layer in &mut layers {
                layer.visible = instance.visible.unwrap_or(true);
                layer.opacity *= normalize_alpha(instance.opacity.or(definition.display_opacity));
            }
            map.layers.extend(layers);
        }
        map.next_object_id = objects.next_object_id;
        let mut layer_count = 0;
        map.visit_layers_mut(|layer| {
            layer_count += 1;
            layer.id = layer_count;
            if layer.grid().is_some() {
                layer.size = map_size;
            }
        });
        map.next_layer_id = layer_count + 1;
        Ok(map)
    }

    /// Returns the layers for the tiles of `instance`, from bottom to top. Those of rules are in one group.
    fn convert_tiles(
        &mut self,
        job: &mut ImportJob,
        state: &LevelState,
        definition: &LayerDefinition,
        instance: &LayerInstance,
    ) -> Result<Vec<Layer>> {
        let LevelState { level, map_size, .. } = *state;
        let identifier = &definition.identifier;
        let plan = self.auto_layers.find_plan(definition, level);
        let output_alphas = plan.map_or(&[][..], |plan| &plan.alphas);
        let grid = self.source.get_grid(definition);
        let mut grids = Vec::from_iter(output_alphas.iter().map(|alpha| (*alpha, TileGrid::default())));
        if let Some(style) =
            self.catalog.load_style(job, self.source, definition, get_tileset_uid(definition, level))?
        {
            let mut stack = TileStack::new(grid, style, level, plan);
            stack.add_tiles(self.catalog, instance, plan).map_err(|cause| {
                job.create_error(format!("level `{}`, layer `{identifier}`: {cause}", level.identifier))
            })?;
            grids = stack.layers;
        }
        if grids.is_empty() {
            grids.push((1.0, TileGrid::default()));
        }
        self.count_cells(job, level, map_size, grids.len() + plan.map_or(0, |plan| plan.masks.len() + 2))?;
        let has_solid_cells = self.auto_layers.palettes.values().any(|palette| palette.has_solid_type);
        let mut layers = Vec::new();
        for (index, (opacity, tiles)) in grids.into_iter().enumerate() {
            let mut layer = Layer { opacity, ..create_tile_layer(identifier, tiles) };
            let number = index + 1 - output_alphas.len().min(index);
            if let Some(output) = plan.and_then(|plan| plan.auto_layer.output_layers.get(index)) {
                layer = Layer { name: output.name.clone(), class: AUTO_TILES_CLASS.into(), locked: true, ..layer };
            } else if plan.is_some() {
                layer.name = format!("{identifier} (kept {number})").into();
            } else if index > 0 {
                layer.name = format!("{identifier} {number}").into();
            }
            if plan.is_some() || has_solid_cells {
                clear_meaning(&mut layer);
            }
            set_position(&mut layer, definition, instance);
            layers.push(layer);
        }
        let Some(plan) = plan.filter(|plan| plan.auto_layer.sequence.is_some()) else { return Ok(layers) };
        // The hidden layers are at the bottom of the list of layers, and so last in the panel.
        layers.splice(0..0, self.create_hidden_layers(state, definition, plan));
        let name = if definition.layer_type == LayerType::IntGrid {
            format!("{identifier} (tiles)").into()
        } else {
            identifier.clone()
        };
        Ok(vec![Layer { class: AUTO_TILES_CLASS.into(), ..Layer::new(&name, Content::Group(layers)) }])
    }

    /// Returns the layers of intermediate results and the masks of `plan`.
    fn create_hidden_layers(&self, state: &LevelState, definition: &LayerDefinition, plan: &RulePlan) -> Vec<Layer> {
        let (Some(sequence), Some(input)) = (&plan.auto_layer.sequence, find_input_layer(self.source, definition))
        else {
            return Vec::new();
        };
        let cells = state.cell_grids.get(&input.uid).cloned().unwrap_or_default();
        let bounds = IRect::new(IVec2::ZERO, state.map_size);
        let mut gids = Vec::new();
        cells.read(bounds, &mut gids);
        let mut copy = TileGrid::default();
        copy.write(
            bounds,
            &Vec::from_iter(gids.into_iter().map(|gid| if gid.is_empty() { sequence.marker } else { gid })),
        );
        let mut copy_layer = Layer { locked: true, ..create_tile_layer(&sequence.get_copy_layer(), copy) };
        // The copy has the ladders and hazards of the input, so it must be at the same position.
        if let Some(instance) = state.level.find_layer(input.uid) {
            set_position(&mut copy_layer, input, instance);
        }
        let matched_layer =
            Layer { locked: true, ..create_tile_layer(&sequence.get_matched_layer(), TileGrid::default()) };
        let grid = self.source.get_grid(definition);
        let mask_input = MaskInput { definition, level: state.level, grid, cells: &cells, marker: sequence.marker };
        let mask_layers = plan.masks.iter().map(|mask| create_tile_layer(&mask.name, mask_input.create_mask(mask)));
        let mut layers = Vec::from_iter([copy_layer, matched_layer].into_iter().chain(mask_layers));
        for layer in &mut layers {
            layer.class = AUTO_TILES_CLASS.into();
            layer.visible = false;
            clear_meaning(layer);
        }
        layers
    }
}
