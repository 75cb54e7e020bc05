//! The role of each layer of a rule map, which its name declares.

use indexmap::IndexMap;

use super::Compiler;
use crate::Name;
use crate::automap::Diagnostic;
use crate::automap::objects::get_object_cells;
use crate::automap::options::{InputOptions, RuleOptions};
use crate::automap::rule::OutputLayer;
use crate::geometry::IRect;
use crate::map::{Content, Layer, Properties, Shape};

/// The layers with one index and one target layer.
#[derive(Default)]
pub(super) struct InputGroup<'a> {
    pub required: Vec<(&'a Layer, InputOptions)>,
    /// The `inputnot` layers.
    pub forbidden: Vec<(&'a Layer, InputOptions)>,
}

pub(super) struct OutputSource<'a> {
    pub layer: &'a Layer,
    /// The index in `RuleMap::output_layers`.
    pub layer_index: usize,
    /// The index in `RuleMap::layer_properties`.
    pub property_index: Option<usize>,
}

/// The output layers with one index.
#[derive(Default)]
pub(super) struct OutputGroup<'a> {
    pub sources: Vec<OutputSource<'a>>,
    pub weight: Option<f64>,
}

#[derive(Default)]
pub(super) struct RuleLayers<'a> {
    /// `regions`
    pub regions: Option<&'a Layer>,
    /// `regions_input`
    pub input_regions: Option<&'a Layer>,
    /// `regions_output`
    pub output_regions: Option<&'a Layer>,
    /// By input index, then by the index in `RuleMap::input_layers`.
    pub inputs: IndexMap<&'a str, IndexMap<usize, InputGroup<'a>>>,
    /// By output index.
    pub outputs: IndexMap<&'a str, OutputGroup<'a>>,
    /// The cells and properties of each `rule_options` object.
    pub option_areas: Vec<(IRect, &'a Properties)>,
}

impl RuleLayers<'_> {
    /// Whether the input regions are explicit, which selects the behaviour from before Tiled 1.9.
    pub fn is_legacy(&self) -> bool {
        self.regions.is_some() || self.input_regions.is_some()
    }
}

fn strip_keyword<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    text.split_at_checked(keyword.len()).filter(|(start, _)| start.eq_ignore_ascii_case(keyword)).map(|(_, rest)| rest)
}

impl<'a> Compiler<'a> {
    pub(super) fn classify_layers(&mut self) -> Result<RuleLayers<'a>, Diagnostic> {
        let mut layers = RuleLayers::default();
        for layer in self.map.all_layers() {
            let name = layer.name.as_str();
            if matches!(layer.content, Content::Group(_) | Content::Image(_)) || name.starts_with("//") {
                continue;
            }
            if let Some(suffix) = strip_keyword(name, "regions") {
                self.add_regions_layer(&mut layers, layer, &suffix.to_lowercase())?;
            } else if name.eq_ignore_ascii_case("rule_options") {
                self.add_options_layer(&mut layers, layer)?;
            } else {
                self.add_pattern_layer(&mut layers, layer)?;
            }
        }
        for (is_missing, name) in [(layers.inputs.is_empty(), "input"), (layers.outputs.is_empty(), "output")] {
            if is_missing {
                let message = format!("a rule map needs a layer named {name}_NAME, and this map has none");
                return Err(Diagnostic::new(&self.rule_map.path, None, None, message));
            }
        }
        Ok(layers)
    }

    fn add_regions_layer(
        &mut self,
        layers: &mut RuleLayers<'a>,
        layer: &'a Layer,
        suffix: &str,
    ) -> Result<(), Diagnostic> {
        let slot = match suffix {
            "" => &mut layers.regions,
            _ if suffix.ends_with("input") => &mut layers.input_regions,
            _ if suffix.ends_with("output") => &mut layers.output_regions,
            _ => {
                self.add_warning(layer, None, "it is ignored; expected regions, regions_input or regions_output");
                return Ok(());
            }
        };
        if layer.is_object_layer() {
            return Err(self.create_layer_error(layer, "a regions layer must be a tile layer"));
        }
        match slot.replace(layer) {
            Some(earlier) => Err(self.create_layer_error(layer, format!("it repeats the layer {:?}", earlier.name))),
            None => Ok(()),
        }
    }

    fn add_options_layer(&mut self, layers: &mut RuleLayers<'a>, layer: &'a Layer) -> Result<(), Diagnostic> {
        if !layer.is_object_layer() {
            return Err(self.create_layer_error(layer, "rule_options must be an object layer"));
        }
        for object in layer.objects().iter() {
            let cells = get_object_cells(self.map, object);
            if object.shape != Shape::Rectangle || self.map.tile_of(object).is_some() || object.rotation != 0.0 {
                let message = format!("object {} is ignored, because it is no unrotated rectangle", object.id);
                self.add_warning(layer, Some(cells.min), message);
                continue;
            }
            for name in RuleOptions::default().read_properties(&object.properties) {
                self.add_warning(layer, Some(cells.min), format!("the property {name:?} is no rule option"));
            }
            layers.option_areas.push((cells, &object.properties));
        }
        Ok(())
    }

    /// Adds an `input`, `inputnot` or `output` layer.
    fn add_pattern_layer(&mut self, layers: &mut RuleLayers<'a>, layer: &'a Layer) -> Result<(), Diagnostic> {
        let Some((role, target_name)) = layer.name.split_once('_') else {
            let message = "its name has no underscore; expected input_NAME, output_NAME, or // before a comment";
            return Err(self.create_layer_error(layer, message));
        };
        if let Some(index) = strip_keyword(role, "output") {
            self.add_output_layer(layers.outputs.entry(index).or_default(), layer, target_name.into());
            return Ok(());
        }
        let Some(index) = strip_keyword(role, "input") else {
            self.add_warning(layer, None, "it is ignored; expected input_NAME, inputnot_NAME or output_NAME");
            return Ok(());
        };
        if layer.is_object_layer() {
            return Err(self.create_layer_error(layer, "an input layer must be a tile layer"));
        }
        let mut options = InputOptions::default();
        for name in options.read_properties(&layer.properties) {
            self.add_warning(layer, None, format!("the property {name:?} is no option of an input layer"));
        }
        let (layer_index, _) = self.rule_map.input_layers.insert_full(target_name.into());
        let negated_index = strip_keyword(index, "not");
        let group = layers.inputs.entry(negated_index.unwrap_or(index)).or_default().entry(layer_index).or_default();
        if negated_index.is_some() { &mut group.forbidden } else { &mut group.required }.push((layer, options));
        Ok(())
    }

    fn add_output_layer(&mut self, group: &mut OutputGroup<'a>, layer: &'a Layer, name: Name) {
        let target = OutputLayer { name, is_object_layer: layer.is_object_layer() };
        let (layer_index, _) = self.rule_map.output_layers.insert_full(target);
        let mut properties = Properties::default();
        for property in layer.properties.iter() {
            match property.value.as_f64().filter(|_| property.name.eq_ignore_ascii_case("probability")) {
                Some(weight) => group.weight = Some(weight),
                None => properties.0.push(property.clone()),
            }
        }
        let property_index = (!properties.is_empty()).then(|| {
            self.rule_map.layer_properties.push((layer_index, properties));
            self.rule_map.layer_properties.len() - 1
        });
        group.sources.push(OutputSource { layer, layer_index, property_index });
    }
}
