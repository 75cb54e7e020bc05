//! The entity and zone palettes.

use egui::{Ui, Vec2};

use crate::editor::Editor;
use crate::editor::control::gestures::choose_tool;
use crate::editor::ids::ToolId;
use crate::editor::view::tool_options::PlacementItem;
use crate::editor::workflows::kinds::open_kind_editor;
use crate::project::Kind;
use crate::ui::render::meshes::paint_tile;
use crate::ui::render::textures::Textures;
use crate::ui::widgets::cards::{paint_corner_badge, paint_kind, show_captioned_card};
use crate::ui::widgets::rows::show_image_row;

/// The size of an entity's card with a two-line name.
const CARD_CELL_SIZE: Vec2 = Vec2::new(48.0, 70.0);

pub fn show_entity_palette(ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
    let Some(tab) = editor.active_tab() else { return };
    let is_placing = editor.tools().tool_type().id == ToolId::Place;
    let project = tab.project().clone();
    let selected_item = tab.view.tool_options.placement_item.clone();
    let tile = tab
        .view
        .tool_options
        .stamp
        .get_first_gid()
        .and_then(|gid| tab.map().tile(gid))
        .map(|tile| (editor.store().cached_assets().art(tile.tileset), tile.id));
    let mut clicked_item = None;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = Vec2::ZERO;
        for kind_match in project.rules.all_kinds().filter(|kind_match| !kind_match.is_zone && !kind_match.kind.hidden)
        {
            let item = PlacementItem::Entity(kind_match.name.clone());
            let caption = kind_match.name.replace('_', " ");
            let card = show_captioned_card(
                ui,
                CARD_CELL_SIZE,
                [kind_match.name, &caption],
                is_placing && item == selected_item,
                |ui, rect| paint_kind(ui, textures, &project, kind_match.kind, rect),
            );
            if card.double_clicked() || card.secondary_clicked() {
                open_kind_editor(editor, kind_match);
            }
            if card.clicked() {
                clicked_item = Some(item);
            }
        }
        if let Some((art, id)) = &tile
            && show_captioned_card(
                ui,
                CARD_CELL_SIZE,
                ["The picked tile, as an object", "tile"],
                is_placing && selected_item == PlacementItem::Tile,
                |ui, rect| {
                    paint_tile(ui, textures, art, *id, rect);
                    paint_corner_badge(ui, rect, "grid-3x3");
                },
            )
            .clicked()
        {
            clicked_item = Some(PlacementItem::Tile);
        }
    });
    if let Some((item, tab)) = clicked_item.zip(editor.active_tab_mut()) {
        tab.view.tool_options.placement_item = item;
        choose_tool(editor, ToolId::Place);
    }
}

pub fn show_zone_palette(ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
    let Some((project, selected_item)) =
        editor.active_tab().map(|tab| (tab.project().clone(), tab.view.tool_options.zone_kind.clone()))
    else {
        return;
    };
    ui.spacing_mut().item_spacing.y = 1.0;
    let mut kinds: Vec<_> =
        project.rules.all_kinds().filter(|kind_match| kind_match.is_zone && !kind_match.kind.hidden).collect();
    // Kinds that have their own layer are the preset's primary ones, so they sort first.
    kinds.sort_by_key(|kind_match| kind_match.kind.layer.is_empty());
    for kind_match in kinds.into_iter().map(Some).chain([None]) {
        let name = kind_match.map(|kind_match| kind_match.name.clone());
        let is_selected = editor.tools().tool_type().id == ToolId::Zone && name == selected_item;
        let label = name.as_deref().unwrap_or("plain rectangle");
        let (response, image_rect) = show_image_row(ui, is_selected, label);
        let mut response = response.accessible_name(format!("Zone {label}"));
        paint_kind(
            ui,
            textures,
            &project,
            kind_match.map_or(&Kind::default(), |kind_match| kind_match.kind),
            image_rect,
        );
        if let Some((help, _)) =
            kind_match.and_then(|kind_match| project.registry.describe(kind_match.kind.traits.keys().next()?, true))
        {
            response = response.on_hover_text(help);
        }
        if let Some(kind_match) = kind_match.filter(|_| response.double_clicked() || response.secondary_clicked()) {
            open_kind_editor(editor, kind_match);
        }
        if let Some(tab) = editor.active_tab_mut().filter(|_| response.clicked()) {
            tab.view.tool_options.zone_kind = name;
            choose_tool(editor, ToolId::Zone);
        }
    }
}
