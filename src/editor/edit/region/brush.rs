//! A region, or several variations of one, as what the stamp tool places.

use std::path::PathBuf;
use std::sync::Arc;

use super::adoption::LayerTargets;
use super::convert_to_region;
use super::symmetry::Symmetry;
use crate::editor::edit::stamp::TileTransform;
use crate::format::StampVariation;
use crate::geometry::IVec2;
use crate::map::{Content, ElementKey, Map};

/// Where a brush comes from, which decides how it is placed.
#[derive(Clone, Debug, PartialEq)]
pub enum BrushSource {
    /// A copy of a part of a map. Its cells replace those below them on all of its layers.
    Capture,
    /// A `.stamp` file.
    Stamp(PathBuf),
    /// A prefab's file, and its content as a document. Each placement is an instance.
    Prefab(PathBuf, Arc<Map>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct RegionBrush {
    pub source: BrushSource,
    /// The regions before `symmetry` is applied. There is at least one.
    originals: Arc<[StampVariation]>,
    pub symmetry: Symmetry,
    /// The regions as they are placed.
    pub variations: Arc<[StampVariation]>,
    /// The index of the variation that is previewed and placed next.
    next_index: usize,
}

/// Returns the index of the variation at `fraction`, from 0 to 1, of the total probability. A variation of probability
/// 0 is chosen only if all have that.
pub fn sample_variation(variations: &[StampVariation], fraction: f64) -> usize {
    let get_weight = |variation: &StampVariation| variation.probability.max(1e-9);
    let mut remainder = fraction * variations.iter().map(get_weight).sum::<f64>();
    let is_reached = |variation| {
        remainder -= get_weight(variation);
        remainder < 0.0
    };
    variations.iter().position(is_reached).unwrap_or(0)
}

impl RegionBrush {
    /// Creates a brush of `variations`, which must be regions. Returns `None` if there are none.
    pub fn new(source: BrushSource, variations: Arc<[StampVariation]>) -> Option<Self> {
        variations.first()?;
        let mut brush =
            Self { source, originals: variations.clone(), symmetry: Symmetry::default(), variations, next_index: 0 };
        brush.choose_next_variation();
        Some(brush)
    }

    pub fn from_region(source: BrushSource, region: Arc<Map>) -> Self {
        let variations: Arc<[_]> = [StampVariation { map: region, probability: 1.0 }].into();
        Self { source, originals: variations.clone(), symmetry: Symmetry::default(), variations, next_index: 0 }
    }

    pub fn from_prefab(path: PathBuf, prefab: Arc<Map>) -> Self {
        let region = Arc::new(convert_to_region(&prefab));
        Self::from_region(BrushSource::Prefab(path, prefab), region)
    }

    /// The region that is placed next.
    pub fn region(&self) -> &Arc<Map> {
        &self.variations[self.next_index].map
    }

    /// That region before `symmetry` is applied.
    pub fn original(&self) -> &Map {
        &self.originals[self.next_index].map
    }

    pub fn choose_next_variation(&mut self) {
        self.next_index = sample_variation(&self.variations, fastrand::f64());
    }

    /// Returns the map cell of the region's first cell while the pointer is over `cell`.
    pub fn get_origin(&self, cell: IVec2) -> IVec2 {
        cell - self.region().size / 2
    }

    /// Returns whether a drag places it repeatedly, which would pile up objects and instances.
    pub fn is_repeatable(&self) -> bool {
        let has_objects = self.variations.iter().any(|variation| variation.map.objects().next().is_some());
        !has_objects && !matches!(self.source, BrushSource::Prefab(..))
    }

    /// Returns the layers that `region` goes to regardless of their names: as in Tiled, a stamp of a single tile layer
    /// goes to `current_layer`.
    pub fn get_layer_targets(&self, region: &Map, current_layer: Option<ElementKey>) -> LayerTargets {
        let layers: Vec<_> = region.all_layers().filter(|layer| !matches!(layer.content, Content::Group(_))).collect();
        match (&self.source, &layers[..], current_layer) {
            (BrushSource::Stamp(_), [layer], Some(key)) if layer.grid().is_some() => {
                LayerTargets::from_iter([(*layer.key, key)])
            }
            _ => LayerTargets::default(),
        }
    }

    pub fn with_symmetry(&self, symmetry: Symmetry) -> Self {
        let transform_variation = |variation: &StampVariation| StampVariation {
            map: Arc::new(symmetry.apply_to_region(&variation.map)),
            probability: variation.probability,
        };
        Self { symmetry, variations: self.originals.iter().map(transform_variation).collect(), ..self.clone() }
    }

    /// Returns the brush flipped or rotated as a whole.
    pub fn transform(&self, transform: TileTransform) -> Self {
        self.with_symmetry(self.symmetry.append_transform(transform, self.region().orientation))
    }
}
