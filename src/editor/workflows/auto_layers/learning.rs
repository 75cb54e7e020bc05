//! Rules from Selection: learning an auto-layer from a decorated piece of the map.

use std::sync::Arc;

use super::creation::{RuleTransaction, get_new_layer_name, run_rule_transaction};
use crate::auto_layer::{AutoLayer, RuleGroup, Sample, Variation, import_tile, learn_rules};
use crate::editor::Editor;
use crate::editor::commands::auto_layers::{find_rule_path, get_cell_layer};
use crate::editor::dialogs::form::{FieldId, FormDialog, FormError, FormField};
use crate::editor::document::{DocumentId, EditKind};
use crate::editor::edit::cells::get_bounds;
use crate::editor::edit::decorated_piece::{DecoratedPiece, LayerShape};
use crate::editor::edit::names::make_unique_name;
use crate::editor::panels::WindowKind;
use crate::format_count;
use crate::geometry::IVec2;
use crate::map::{AUTO_TILES_CLASS, Gid, Map, Name, find_tile_layer};

/// What the learned rules read.
#[derive(Clone)]
enum RuleInput {
    /// A new layer of cells with this name, which is painted where the current layer has tiles.
    NewCells(String),
    /// The existing layer with this name.
    Layer(Name),
}

/// Asks what rules should read, and learns them from the selected cells of the map `map_id`.
pub fn ask_rules_from_selection(editor: &mut Editor, map_id: DocumentId) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    let Some(current_layer) = tab.tile_layer() else { return };
    let new_cells_label = format!("New cells, shaped like “{}”", current_layer.name);
    let input_layers =
        tab.map().all_layers().rev().filter(|layer| layer.grid().is_some() && layer.class != AUTO_TILES_CLASS);
    let layer_names = Vec::from_iter(input_layers.map(|layer| layer.name.as_str()));
    let default_input = get_cell_layer(tab).map_or(new_cells_label.as_str(), |layer| &layer.name);
    let is_taken = |name: &str| find_tile_layer(tab.map(), name).is_some() || find_rule_path(tab, name).is_some();
    let fields = vec![
        FormField::new_choice(FieldId::RuleInput, default_input, std::iter::once(&*new_cells_label).chain(layer_names))
            .with_help("The layer that you will paint. The rules draw what the other visible layers have around it."),
        FormField::new_text(FieldId::Name, &make_unique_name(&format!("{} cells", current_layer.name), is_taken))
            .with_help("The name of a new layer of cells."),
        FormField::new_flag(FieldId::RandomVariations, false)
            .with_help("Scatters flowers, cracks and the like at random. Otherwise they repeat as in the selection."),
    ];
    let form = FormDialog::new("Rules from Selection", "Learn", fields, move |editor, form| {
        let input = match form.get_choice_index(FieldId::RuleInput) {
            0 => RuleInput::NewCells(get_new_layer_name(editor, map_id, form)?),
            _ => RuleInput::Layer(form.get(FieldId::RuleInput)),
        };
        let variation = if form.get(FieldId::RandomVariations) { Variation::Random } else { Variation::Repeated };
        run_rule_transaction(editor, map_id, EditKind::LearnRules, move |transaction| {
            learn_from_selection(transaction, &input, variation)
        });
        Ok(())
    });
    form.open(editor);
}

/// Adds a group and an output layer to `auto_layer` for each layer of `piece`, whose input layer has `get_input`.
/// Returns the number of tiles that no rule reproduces.
fn add_learned_groups(
    auto_layer: &mut AutoLayer,
    level: &Map,
    piece: &DecoratedPiece,
    get_input: &dyn Fn(IVec2) -> Gid,
    variation: Variation,
) -> Result<usize, FormError> {
    let mut skipped_count = 0;
    let old_group_count = auto_layer.groups.len();
    for (name, tiles) in &piece.layers {
        let mut learned = learn_rules(&Sample { map: level, area: piece.area, get_input, tiles }, variation)?;
        skipped_count += learned.skipped_count;
        if learned.rules.is_empty() {
            continue;
        }
        let is_first_layer_free = auto_layer.groups.is_empty() && !auto_layer.output_layers[0].is_dual_grid;
        let layer_index = if is_first_layer_free { 0 } else { auto_layer.add_output_layer(false) };
        for rule in &mut learned.rules {
            rule.layer_index = layer_index;
            for gid in rule.outputs.iter_mut().flat_map(|output| output.tiles.values_mut()) {
                *gid = import_tile(&mut auto_layer.base, level, *gid);
            }
        }
        let base_rules = learned.rules.split_off(learned.variation_count);
        let groups = [RuleGroup::new(&format!("{name}: variations"), learned.rules), RuleGroup::new(name, base_rules)];
        auto_layer.groups.splice(..0, groups.into_iter().filter(|group| !group.rules.is_empty()));
    }
    if auto_layer.groups.len() == old_group_count {
        return Err(
            "No rules were learned. Select tiles of the input layer together with those that decorate them.".into()
        );
    }
    Ok(skipped_count)
}

fn learn_from_selection(
    transaction: &mut RuleTransaction,
    input: &RuleInput,
    variation: Variation,
) -> Result<(), FormError> {
    let tab = transaction.tab();
    let level: Arc<Map> = tab.store.get_map(tab.id()).clone();
    let area = get_bounds(tab.view.selection.blocks());
    let (name, input_layer) = match input {
        RuleInput::NewCells(name) => (name.as_str(), tab.view.layer.and_then(|key| level.layer(key))),
        RuleInput::Layer(name) => (name.as_str(), find_tile_layer(&level, name)),
    };
    let input_layer = input_layer.ok_or("The map has no such layer any more.")?;
    let mut piece = DecoratedPiece::capture(&level, input_layer, area)?;
    let shape =
        matches!(input, RuleInput::NewCells(_)).then(|| LayerShape::new(&level, tab.project(), input_layer, &piece));
    piece.add_layers(&level, input_layer, shape.as_ref());

    let behaviors = shape.as_ref().map(LayerShape::list_behaviors).unwrap_or_default();
    if shape.is_some() && find_rule_path(tab, name).is_some() {
        return Err(format!("Other levels have an auto-layer named “{name}”. Choose another name.").into());
    }
    let (rule_map_id, mut auto_layer) = transaction.ensure_auto_layer(name, &behaviors)?;
    let cell_first_gid = auto_layer.cell_slot().map_or(0, |slot| slot.first_gid);
    let get_rule_gid = |gid: Gid| match &shape {
        Some(shape) => shape.get_type_id(gid).map_or(Gid::EMPTY, |id| Gid(cell_first_gid + id)),
        None => import_tile(&mut auto_layer.base, &level, gid),
    };
    let cells = piece.map_input(get_rule_gid);
    let old_rule_count = auto_layer.rules().count();
    let skipped_count = add_learned_groups(&mut auto_layer, &level, &piece, &|cell| cells.get(cell), variation)?;
    transaction.store_auto_layer(rule_map_id, &auto_layer);
    transaction.finish();

    let rule_count = format_count(auto_layer.rules().count() - old_rule_count, "rule");
    let mut message = format!("Learned {rule_count}. Paint on the layer “{name}”.");
    if skipped_count > 0 {
        message += &format!(" Left out: {} far from its cells.", format_count(skipped_count, "tile"));
    }
    transaction.editor.notifications.show_info(message);
    transaction.editor.panels.open_window(WindowKind::RuleEditor);
    Ok(())
}
