//! The cell types and the rules of all layers, and the files of the rules.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::catalog::{Catalog, FinalTiles};
use super::cells::CellPalette;
use super::meanings::Genre;
use super::rules::{RULE_DIRECTORY, RuleContext, RulePlan};
use super::schema::{LayerDefinition, LayerType, Level, Uid};
use super::source::Source;
use crate::auto_layer::import_tile;
use crate::automap::RULES_FILE;
use crate::format;
use crate::import::job::ImportJob;
use crate::map::{CustomTypes, Name, Syntax};
use crate::project::Result;

pub struct AutoLayers<'a> {
    /// By the uid of each IntGrid layer.
    pub palettes: FxHashMap<Uid, CellPalette>,
    /// By the uid of a layer and that of its tileset, which a level can override. IntGrid layers come last, because the
    /// editor takes the last rule map that reads a layer for that layer's own.
    plans: IndexMap<(Uid, Option<Uid>), RulePlan<'a>>,
}

/// Returns the tileset of `layer` in `level`.
pub fn get_tileset_uid(layer: &LayerDefinition, level: &Level) -> Option<Uid> {
    level.find_layer(layer.uid).and_then(|instance| instance.tileset_uid).or(layer.get_tileset_uid())
}

/// Returns the IntGrid layer that the rules of `layer` read.
pub fn find_input_layer<'a>(source: &'a Source, layer: &'a LayerDefinition) -> Option<&'a LayerDefinition> {
    let input = match layer.layer_type {
        LayerType::AutoLayer => source.find_layer(layer.auto_source_layer_def_uid?)?,
        _ => layer,
    };
    (input.layer_type == LayerType::IntGrid).then_some(input)
}

/// Returns why no rule of `layer` can be converted.
fn find_obstacle(source: &Source, layer: &LayerDefinition) -> Option<String> {
    let Some(input) = find_input_layer(source, layer) else { return Some("it has no source IntGrid".into()) };
    if input.grid_size != layer.grid_size {
        return Some("its grid differs from that of its source".into());
    }
    (source.get_grid(layer).size != i32::from(layer.grid_size))
        .then(|| format!("its grid of {} px is not a multiple of the maps' {} px", layer.grid_size, source.cell_size))
}

impl<'a> AutoLayers<'a> {
    pub fn convert(job: &mut ImportJob, source: &'a Source, catalog: &mut Catalog, genre: Genre) -> Result<Self> {
        let (int_grids, other_layers): (Vec<_>, Vec<_>) =
            source.definitions.layers.iter().partition(|layer| layer.layer_type == LayerType::IntGrid);
        let mut auto_layers = Self { palettes: FxHashMap::default(), plans: IndexMap::new() };
        // The palette of a new tab shows the first tileset, so LDtk's come before those of the cell types.
        for layer in &source.definitions.layers {
            catalog.load_style(job, source, layer, layer.get_tileset_uid())?;
        }
        for layer in &int_grids {
            auto_layers.palettes.insert(layer.uid, CellPalette::create(job, source, catalog, layer, genre)?);
        }
        for layer in other_layers.into_iter().filter(|layer| layer.layer_type == LayerType::AutoLayer).chain(int_grids)
        {
            auto_layers.convert_rules(job, source, catalog, layer)?;
        }
        Ok(auto_layers)
    }

    fn convert_rules(
        &mut self,
        job: &mut ImportJob,
        source: &'a Source,
        catalog: &mut Catalog,
        layer: &'a LayerDefinition,
    ) -> Result<()> {
        let mut has_rules = layer.auto_rule_groups.iter().any(|group| !group.rules.is_empty());
        if let Some(reason) = find_obstacle(source, layer).filter(|_| has_rules) {
            let names =
                Vec::from_iter(layer.auto_rule_groups.iter().map(|group| format!("`{}`", group.name))).join(", ");
            job.add_warning(format!(
                "Layer `{}`: the rules of {names} are not converted, because {reason}. Their tiles are kept.",
                layer.identifier
            ));
            has_rules = false;
        }
        let input = find_input_layer(source, layer).filter(|input| has_rules || input.uid == layer.uid);
        let Some(input) = input else { return Ok(()) };
        let mut levels_by_tileset = IndexMap::<Option<Uid>, Vec<&Level>>::new();
        for level in source.iter_levels() {
            levels_by_tileset.entry(get_tileset_uid(layer, level)).or_default().push(level);
        }
        for (tileset_uid, levels) in levels_by_tileset {
            let mut plan = RulePlan::new(job, source, input);
            if let Some(style) = catalog.load_style(job, source, layer, tileset_uid)?.filter(|_| has_rules) {
                let palette = &self.palettes[&input.uid];
                let mut context = RuleContext {
                    layer,
                    grid: source.get_grid(layer),
                    stacks_mirror_images: source.stacks_mirror_images,
                    style,
                    palette,
                    catalog,
                };
                plan.add_rules(job, source, &mut context, layer, &levels);
            } else if input.uid != layer.uid {
                continue;
            }
            self.plans.insert((layer.uid, tileset_uid), plan);
        }
        Ok(())
    }

    pub fn find_plan(&self, layer: &LayerDefinition, level: &Level) -> Option<&RulePlan<'a>> {
        self.plans.get(&(layer.uid, get_tileset_uid(layer, level)))
    }

    /// Adds the rule maps and the rules file. `map_files` has the file name of each level.
    pub fn add_files(
        self,
        job: &mut ImportJob,
        source: &'a Source,
        tiles: &FinalTiles,
        map_files: &[Name],
    ) -> Result<()> {
        let mut rules_text = String::new();
        for ((layer_uid, tileset_uid), RulePlan { mut auto_layer, .. }) in self.plans {
            let Some(layer) = source.find_layer(layer_uid) else { continue };
            if let Some(palette) = find_input_layer(source, layer).map(|input| &self.palettes[&input.uid]) {
                import_tile(&mut auto_layer.base, &tiles.template, palette.marker);
            }
            auto_layer.replace_gids(|rule_map, gid| import_tile(rule_map, &tiles.template, tiles.resolve_gid(gid)));
            let reference = job.reserve_reference(RULE_DIRECTORY, &layer.identifier, "tmx");
            let written = format::write_map(&auto_layer.to_rule_map(), Syntax::Xml, &CustomTypes::default());
            let bytes = written.map_err(|cause| job.create_error(format!("{reference}: {cause}")))?.bytes;
            job.add_file(&reference, bytes);

            let levels = source.iter_levels().zip(map_files);
            let users = Vec::from_iter(levels.filter(|(level, _)| get_tileset_uid(layer, level) == tileset_uid));
            if users.len() == map_files.len() {
                rules_text += &format!("{reference}\n");
            } else {
                rules_text.extend(users.iter().map(|(_, map_file)| format!("[{map_file}]\n{reference}\n")));
                rules_text += "[*]\n";
            }
        }
        if !rules_text.is_empty() {
            job.add_file(RULES_FILE, rules_text);
        }
        Ok(())
    }
}
