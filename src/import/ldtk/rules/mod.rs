//! The rules of an LDtk layer as an auto-layer with a [`Sequence`].

mod draft;
pub mod masks;
mod overlap;

use rustc_hash::FxHashMap;

use self::draft::Draft;
pub use self::draft::RuleContext;
use self::masks::{MaskLayer, MaskSource, is_group_applied};
use super::schema::{LayerDefinition, Level, RuleGroupDefinition, Uid};
use super::source::Source;
use super::tile_stack::TileStack;
use crate::auto_layer::{AutoLayer, Mask, RuleGroup, Sequence};
use crate::geometry::IVec2;
use crate::import::job::ImportJob;
use crate::map::Name;

/// The directory of the rule maps, relative to the project.
pub const RULE_DIRECTORY: &str = "rules/";

/// Where the tiles of one rule go.
#[derive(Clone, Copy)]
pub struct RuleTarget {
    /// The index in [`AutoLayer::output_layers`].
    pub layer_index: usize,
    pub is_composed: bool,
}

/// The converted rules of one layer, for one tileset.
pub struct RulePlan<'a> {
    /// Its GIDs are those of the catalog.
    pub auto_layer: AutoLayer,
    /// The opacity of each output layer.
    pub alphas: Vec<f64>,
    /// The number of output layers that rules draw on. They only clear the others.
    pub rule_layer_count: usize,
    /// By the uid of a rule and the flip bits of its tiles.
    pub targets: FxHashMap<(Uid, u8), RuleTarget>,
    pub masks: Vec<MaskLayer<'a>>,
}

/// A group with the drafts of its rules, each with the uid of its rule.
struct DraftGroup {
    group: RuleGroup,
    drafts: Vec<(Uid, Draft)>,
}

impl<'a> RulePlan<'a> {
    /// Returns a plan without rules, which makes the IntGrid `input` an auto-layer.
    pub fn new(job: &ImportJob, source: &Source, input: &LayerDefinition) -> Self {
        let directory = job.directory.join(RULE_DIRECTORY.trim_end_matches('/'));
        Self {
            auto_layer: AutoLayer::new(
                &input.identifier,
                IVec2::splat(source.cell_size),
                &directory,
                &job.workspace.assets,
            ),
            alphas: vec![1.0],
            rule_layer_count: 1,
            targets: FxHashMap::default(),
            masks: Vec::new(),
        }
    }

    /// Adds the rules of `layer`. `levels` are those in which it has the tileset of `context`.
    pub fn add_rules(
        &mut self,
        job: &mut ImportJob,
        source: &Source,
        context: &mut RuleContext,
        layer: &'a LayerDefinition,
        levels: &[&Level],
    ) {
        let mut groups =
            Vec::from_iter(layer.auto_rule_groups.iter().map(|group| self.convert_group(job, context, group, levels)));
        if let Some(other) = layer.auto_tiles_killed_by_other_layer_uid.and_then(|uid| source.find_layer(uid)) {
            for (_, draft) in groups.iter_mut().flat_map(|group| &mut group.drafts) {
                draft.rule.masks.push(Mask { layer: other.identifier.clone(), is_negated: true });
            }
        }
        let drafts = Vec::from_iter(groups.iter().flat_map(|group| &group.drafts).map(|(_, draft)| draft));
        let (layer_indices, alphas) = overlap::assign_layers(&drafts);
        if !alphas.is_empty() {
            self.alphas = alphas;
        }
        self.rule_layer_count = self.alphas.len();
        let has_overlapping_mirror_images =
            drafts.iter().any(|draft| draft.is_composed && draft.variants.iter().any(|it| it.flip_bits != 0));
        let mut layer_indices = layer_indices.into_iter();
        for DraftGroup { mut group, drafts } in groups {
            for ((uid, draft), layer_index) in drafts.into_iter().zip(&mut layer_indices) {
                let target = RuleTarget { layer_index, is_composed: draft.is_composed };
                self.targets.extend(draft.variants.iter().map(|variant| ((uid, variant.flip_bits), target)));
                group.rules.extend(draft.to_map_rules(context.grid, layer_index));
            }
            self.auto_layer.groups.push(group);
        }
        if has_overlapping_mirror_images {
            self.add_overflow_layers(context, levels);
        }
        self.auto_layer.sequence = Some(Sequence { name: layer.identifier.clone(), marker: context.palette.marker });
        self.auto_layer.output_layers.clear();
        for _ in &self.alphas {
            self.auto_layer.add_output_layer(false);
        }
    }

    /// Adds output layers for the tiles of `levels` that the rules' own layers cannot hold in order, so that painting
    /// removes those tiles too. LDtk orders the mirror images of a rule by cell, and layers order them by orientation.
    fn add_overflow_layers(&mut self, context: &mut RuleContext, levels: &[&Level]) {
        let layer_uid = context.layer.uid;
        let instances = levels.iter().filter_map(|level| Some((*level, level.find_layer(layer_uid)?)));
        let mut tiles = instances.clone().flat_map(|(_, instance)| &instance.auto_layer_tiles);
        if !tiles.all(|tile| tile.get_match().is_some_and(|(uid, _)| self.targets.contains_key(&(uid, tile.f)))) {
            return;
        }
        for (level, instance) in instances {
            let mut stack = TileStack::new(context.grid, context.style, level, Some(&*self));
            // An error is reported when the level is converted.
            if stack.add_tiles(context.catalog, instance, Some(&*self)).is_ok() {
                self.alphas = stack.layers.into_iter().map(|(alpha, _)| alpha).collect();
            }
        }
    }

    /// Adds a mask layer named after `layer` and `label`, and returns the condition on it.
    fn add_mask(&mut self, layer: &LayerDefinition, label: &str, source: MaskSource<'a>) -> Mask {
        let mut name = Name::from(format!("{} ({label})", layer.identifier));
        if self.masks.iter().any(|mask| mask.name == name) {
            name = format!("{} ({label} {})", layer.identifier, self.masks.len() + 1).into();
        }
        self.masks.push(MaskLayer { name: name.clone(), source });
        Mask { layer: name, is_negated: false }
    }

    fn convert_group(
        &mut self,
        job: &mut ImportJob,
        context: &mut RuleContext,
        definition: &'a RuleGroupDefinition,
        levels: &[&Level],
    ) -> DraftGroup {
        let layer = context.layer;
        let mut group = RuleGroup::new(&definition.name, Vec::new());
        let applied_count = levels.iter().filter(|level| is_group_applied(layer, definition, level)).count();
        group.is_enabled = applied_count > 0;
        let group_mask = (1..levels.len()).contains(&applied_count).then(|| {
            let mask = self.add_mask(layer, &format!("uses {}", definition.name), MaskSource::Group(definition));
            job.add_decision(format!(
                "The rule group `{}` applies where the hidden layer `{}` has tiles.",
                definition.name, mask.layer
            ));
            mask
        });
        let mut drafts = Vec::new();
        for (number, rule) in (1..).zip(&definition.rules) {
            let label =
                format!("Layer `{}`, group `{}`, rule {number} (uid {})", layer.identifier, definition.name, rule.uid);
            let mut rule_drafts = context.create_drafts(rule).unwrap_or_else(|reason| {
                job.add_warning(format!("{label} is not converted, because {reason}. Its tiles are kept."));
                Vec::new()
            });
            let is_used = group.is_enabled && rule.active.unwrap_or(true) && !rule_drafts.is_empty();
            let noise_mask = (rule.perlin_active && is_used).then(|| {
                let variants = rule_drafts.iter().flat_map(|draft| &draft.variants).map(|it| it.rule.clone()).collect();
                let mask = self.add_mask(
                    layer,
                    &format!("noise {}", rule.uid),
                    MaskSource::Noise { definition: rule, variants },
                );
                job.add_warning(format!(
                    "{label} uses Perlin noise, which automapping lacks. Its tiles are kept, and it applies where the \
                     hidden layer `{}` has tiles.",
                    mask.layer
                ));
                mask
            });
            for draft in &mut rule_drafts {
                draft.rule.masks.extend(group_mask.iter().chain(&noise_mask).cloned());
                if rule.perlin_active {
                    // The mask includes the chance. A rule that is off has none, and noise passes half of the cells.
                    draft.rule.chance = if is_used { 1.0 } else { draft.rule.chance / 2.0 };
                }
            }
            drafts.extend(rule_drafts.into_iter().map(|draft| (rule.uid, draft)));
        }
        DraftGroup { group, drafts }
    }
}
