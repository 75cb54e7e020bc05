//! The rules of a rule map that was made as a map, each as its input beside its outputs.

use egui::{Align2, FontId, Rect, ScrollArea, Sense, Ui, Vec2, WidgetInfo, vec2};
use indexmap::IndexMap;

use super::pictures::{paint_icon, paint_negation};
use crate::automap::{Rule, RuleMap};
use crate::geometry::{IRect, IVec2};
use crate::map::Layer;
use crate::ui::widgets::map_tiles::{TilePainter, fit_cells};

const ROW_HEIGHT: f32 = 76.0;
const PICTURE_SIZE: f32 = 68.0;
/// The most pictures on each side of a rule.
const MAX_PICTURE_COUNT: usize = 2;
/// The most cells along a side of a picture.
const MAX_SIDE_LENGTH: i32 = 24;

/// The tile layers of one input or output index, each with whether it is an `inputnot` layer.
type LayerSet<'a> = Vec<(&'a Layer, bool)>;

/// Returns the sets of layers whose names start with `prefix` and which have tiles in `area`.
fn find_layer_sets<'a>(layers: &[&'a Layer], prefix: &str, area: IRect) -> Vec<LayerSet<'a>> {
    let mut sets = IndexMap::<String, LayerSet>::new();
    let mut gids = Vec::new();
    for layer in layers {
        let name = layer.name.to_lowercase();
        let Some(((index, _), grid)) =
            name.strip_prefix(prefix).and_then(|rest| rest.split_once('_')).zip(layer.grid())
        else {
            continue;
        };
        grid.read(area, &mut gids);
        if gids.iter().any(|gid| !gid.is_empty()) {
            let negated_index = index.strip_prefix("not").filter(|_| prefix == "input");
            sets.entry(negated_index.unwrap_or(index).into()).or_default().push((layer, negated_index.is_some()));
        }
    }
    sets.into_values().collect()
}

fn paint_layer_set(ui: &Ui, painter: &mut TilePainter, layers: &LayerSet, area: IRect, rect: Rect) {
    let get_cell_rect = fit_cells(
        Rect::from_center_size(rect.center(), rect.size().min(Vec2::splat(34.0 * area.size().max_element() as f32))),
        area,
    );
    ui.painter().rect_filled(rect, 3, ui.visuals().extreme_bg_color);
    for cell in area.cells() {
        let tiles = layers.iter().filter_map(|(layer, is_negated)| Some((layer.grid()?.get(cell), *is_negated)));
        let tiles = Vec::from_iter(tiles.filter(|(gid, _)| !gid.is_empty()));
        // A tile that a cell must have says more than those that it must not have.
        let is_negated = tiles.iter().all(|(_, is_negated)| *is_negated);
        for (gid, _) in tiles.iter().filter(|(_, is_tile_negated)| *is_tile_negated == is_negated) {
            painter.paint_tile(ui, *gid, get_cell_rect(cell));
        }
        if is_negated && !tiles.is_empty() {
            paint_negation(ui, get_cell_rect(cell));
        }
    }
}

fn describe_rule(rule: &Rule, [input_count, output_count]: [usize; 2]) -> String {
    let options = &rule.options;
    let lines = [
        Some(format!("At {}, {}", rule.bounds.min.x, rule.bounds.min.y)),
        options.is_disabled.then(|| "Switched off".into()),
        (options.probability < 1.0).then(|| format!("Chance {:.0}%", options.probability * 100.0)),
        (options.modulus.max_element() > 1).then(|| format!("Modulo {}, {}", options.modulus.x, options.modulus.y)),
        (input_count > MAX_PICTURE_COUNT).then(|| format!("{input_count} patterns")),
        (output_count > MAX_PICTURE_COUNT).then(|| format!("{output_count} results")),
    ];
    Vec::from_iter(lines.into_iter().flatten()).join("\n")
}

fn show_rule_row(ui: &mut Ui, painter: &mut TilePainter, layers: &[&Layer], rule: &Rule, is_selected: bool) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::HOVER);
    if is_selected {
        ui.painter().rect_filled(rect, 4, ui.visuals().selection.bg_fill);
    }
    let area = IRect::new(rule.bounds.min, rule.bounds.size().min(IVec2::splat(MAX_SIDE_LENGTH)));
    let sides = ["input", "output"].map(|prefix| find_layer_sets(layers, prefix, area));
    let mut picture_rect = Rect::from_min_size(rect.min + Vec2::splat(4.0), Vec2::splat(PICTURE_SIZE));
    for (side_index, sets) in sides.iter().enumerate() {
        if side_index > 0 {
            let arrow_rect = picture_rect.with_max_x(picture_rect.left() + 20.0);
            paint_icon(ui, "arrow-right", arrow_rect, ui.visuals().weak_text_color());
            picture_rect = picture_rect.translate(vec2(24.0, 0.0));
        }
        for set in sets.iter().take(MAX_PICTURE_COUNT) {
            paint_layer_set(ui, painter, set, area, picture_rect);
            picture_rect = picture_rect.translate(vec2(PICTURE_SIZE + 4.0, 0.0));
        }
    }
    let description = describe_rule(rule, sides.each_ref().map(Vec::len));
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Label, true, &description));
    let text_position = rect.right_center() - vec2(8.0, 0.0);
    ui.painter().text(
        text_position,
        Align2::RIGHT_CENTER,
        description,
        FontId::proportional(12.0),
        ui.visuals().text_color(),
    );
    let names = Vec::from_iter(sides.iter().flatten().flatten().map(|(layer, _)| layer.name.as_str()));
    response.on_hover_text(names.join(", "));
}

/// Lists the rules of `rule_map`, whose source is the map of `painter`, in the order in which they apply.
pub fn show_read_only_rules(
    ui: &mut Ui,
    mut painter: TilePainter,
    rule_map: &RuleMap,
    selected_cell: Option<IVec2>,
    is_scroll_due: bool,
) {
    let is_selected = |rule: &Rule| {
        selected_cell.is_some_and(|cell| {
            cell == rule.bounds.min || rule.input_cells.contains(&cell) || rule.output_cells.contains(&cell)
        })
    };
    let layers = Vec::from_iter(painter.map.all_layers());
    let mut scroll_area = ScrollArea::vertical().id_salt(&rule_map.path).auto_shrink(false);
    if let Some(index) = rule_map.rules.iter().position(|rule| is_scroll_due && is_selected(rule)) {
        scroll_area = scroll_area.vertical_scroll_offset(index as f32 * (ROW_HEIGHT + ui.spacing().item_spacing.y));
    }
    scroll_area.show_rows(ui, ROW_HEIGHT, rule_map.rules.len(), |ui, range| {
        for rule in &rule_map.rules[range] {
            show_rule_row(ui, &mut painter, &layers, rule, is_selected(rule));
        }
    });
}
