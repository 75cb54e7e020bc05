//! Banners above the canvas that ask for a decision.

use egui::{Align, Frame, Id, Label, Layout, Margin, Panel, Ui};

use crate::Keyword;
use crate::editor::Editor;
use crate::editor::actions::run_action;
use crate::editor::control::docking::is_panel_visible;
use crate::editor::control::gestures::set_link_mode;
use crate::editor::document::DocumentId;
use crate::editor::ids::ActionId;
use crate::editor::io::refresh::{keep_edits, reload_document};
use crate::editor::io::remap::remap_project;
use crate::editor::panel_id::PanelId;
use crate::editor::tools::LinkMode;
use crate::editor::view::analysis_results::RemapOffer;
use crate::editor::workflows::comparison::show_conflicts;
use crate::editor::workflows::kinds::set_map_preset;
use crate::editor::workflows::problems::{
    ask_save_conflict_as, find_conflict, find_tileset_slot, go_to_problem, keep_tile_ids,
};
use crate::editor::workflows::project_wide::rearrangement::{
    find_rearranged_tileset, keep_rearranged_ids, match_rearranged_tiles,
};
use crate::editor::workflows::scripts::open_script;
use crate::playtest::check::ProblemCode;
use crate::project::merge_conflicts::list_conflict_markers;
use crate::project::{SCRIPT_EXTENSION, files};
use crate::ui::theme::{ACCENT_COLOR, WARNING_COLOR};
use crate::ui::widgets::buttons::format_icon_label;
use crate::ui::widgets::text::replace_backticks;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum BannerId {
    ProjectError,
    ScriptError,
    DoorLink,
    Conflict,
    MergeConflicts,
    Remap,
    Rearrangement,
    Preset,
    MissingFile,
    Prefab,
}

crate::keywords! {
    /// A button of a banner, with its label.
    BannerButton {
        Cancel = "Cancel", LoadTheirs = "Load Theirs", KeepMine = "Keep Mine", SaveMineAs = "Save Mine As…",
        Remap = "Remap", KeepIds = "Keep the Ids", Yes = "Yes", No = "No", Locate = "Locate…",
        MatchTiles = "Match Tiles…",
        ShowScript = "Show Script",
        Resolve = "Resolve…", UpdateInstances = "Update All Instances",
    }
}

/// Shows a banner, and returns the clicked one of `buttons`.
fn show_banner(ui: &mut Ui, id: BannerId, text: &str, buttons: &[BannerButton]) -> Option<BannerButton> {
    let (glyph, tint) = match id {
        BannerId::DoorLink => ("door-open", ACCENT_COLOR),
        BannerId::Prefab => ("package", ACCENT_COLOR),
        _ => ("triangle-alert", WARNING_COLOR),
    };
    let frame = Frame::side_top_panel(ui.style())
        .fill(ui.visuals().panel_fill.lerp_to_gamma(tint, 0.22))
        .inner_margin(Margin::symmetric(10, 5));
    let row = |ui: &mut Ui| {
        let mut clicked_button = None;
        for button in buttons.iter().rev() {
            if ui.button(button.word()).clicked() {
                clicked_button = Some(*button);
            }
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(format_icon_label(glyph, text)).wrap())
        });
        clicked_button
    };
    Panel::top(Id::unique(id))
        .frame(frame)
        .resizable(false)
        .show(ui, |ui| ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), row).inner).inner)
        .inner
}

/// Shows the project error and the pending door link, and then the most urgent of the other banners.
pub fn show_banners(ui: &mut Ui, editor: &mut Editor) {
    if let Some(error) = editor.active_tab().and_then(|tab| tab.store.get_project_error(tab.id())) {
        show_banner(ui, BannerId::ProjectError, &format!("The project's settings are not in force. {error}"), &[]);
    }
    if let Some(error) = editor.play().and_then(|session| session.timeline.state().error.clone()) {
        let is_script = files::extension(&error.path) == SCRIPT_EXTENSION;
        let buttons = if is_script { &[BannerButton::ShowScript][..] } else { &[] };
        if show_banner(ui, BannerId::ScriptError, &replace_backticks(&error.to_string()), buttons).is_some() {
            open_script(editor, error.path.clone(), error.line);
        }
    }
    if let Some(link_mode @ LinkMode::Door { .. }) = editor.tools().link_mode()
        && show_banner(ui, BannerId::DoorLink, link_mode.hint(), &[BannerButton::Cancel]).is_some()
    {
        set_link_mode(editor, None);
    }
    if editor.active_tab().is_some_and(|tab| tab.map().is_prefab()) && !editor.world().is_shown {
        let text = "This map is a prefab. Edit it, then update its instances in all maps.";
        if show_banner(ui, BannerId::Prefab, text, &[BannerButton::UpdateInstances]).is_some() {
            run_action(editor, ActionId::UpdateInstances);
        }
    }
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let analysis = &tab.view.analysis;
    if let Some(document) = find_conflict(tab) {
        show_conflict_banner(ui, editor, map_id, document.id());
    } else if !is_panel_visible(editor, PanelId::Changes) && list_conflict_markers(tab.map()).next().is_some() {
        let text = "A merge left conflicts in this map. It shows our side of each until you choose.";
        if show_banner(ui, BannerId::MergeConflicts, text, &[BannerButton::Resolve]).is_some() {
            show_conflicts(editor);
        }
    } else if let Some(tileset) = find_rearranged_tileset(editor) {
        let text = format!(
            "Tiles have moved in the image of “{}”. Renumber them, so that the maps keep their look?",
            tileset.name
        );
        match show_banner(ui, BannerId::Rearrangement, &text, &[BannerButton::MatchTiles, BannerButton::KeepIds]) {
            Some(BannerButton::MatchTiles) => match_rearranged_tiles(editor, map_id, &tileset),
            Some(_) => keep_rearranged_ids(editor, &tileset),
            None => {}
        }
    } else if let Some(offer) = &analysis.remap_offer {
        show_remap_banner(ui, editor, map_id, offer.clone());
    } else if let Some(preset) = analysis.suggested_preset.filter(|_| !analysis.is_preset_declined) {
        show_preset_banner(ui, editor, preset);
    } else if let Some(problem) = analysis.problems.iter().find(|problem| problem.code == ProblemCode::MissingFile) {
        let text = format!("{}. The map can be edited and saved without it.", replace_backticks(&problem.message));
        if show_banner(ui, BannerId::MissingFile, &text, &[BannerButton::Locate]).is_some() {
            go_to_problem(editor, &problem.clone());
        }
    }
}

fn show_conflict_banner(ui: &mut Ui, editor: &mut Editor, map_id: DocumentId, id: DocumentId) {
    let Some((tab, document)) = editor.get_tab(map_id).zip(editor.store().get_document(id)) else { return };
    let text = format!("{} was changed elsewhere, and you have edits to it here.", document.title());
    let mut buttons = vec![BannerButton::LoadTheirs, BannerButton::KeepMine];
    if id == map_id || find_tileset_slot(tab, id).is_some() {
        buttons.push(BannerButton::SaveMineAs);
    }
    match show_banner(ui, BannerId::Conflict, &text, &buttons) {
        Some(BannerButton::LoadTheirs) => reload_document(editor, map_id, id),
        Some(BannerButton::KeepMine) => keep_edits(editor, id),
        Some(BannerButton::SaveMineAs) => ask_save_conflict_as(editor, map_id, id),
        _ => {}
    }
}

fn show_remap_banner(ui: &mut Ui, editor: &mut Editor, map_id: DocumentId, offer: RemapOffer) {
    let text = format!(
        "The image of “{}” has grown from {} to {} columns. Remap and save the maps in {}, so that they keep their look?",
        offer.change.tileset_name,
        offer.change.old_layout.x,
        offer.change.new_layout.x,
        offer.root.display()
    );
    let Some(button) = show_banner(ui, BannerId::Remap, &text, &[BannerButton::Remap, BannerButton::KeepIds]) else {
        return;
    };
    let Some(mut tab) = editor.get_tab_mut(map_id) else { return };
    tab.view.analysis.remap_offer = None;
    if button == BannerButton::Remap {
        remap_project(editor, map_id, offer);
    } else {
        keep_tile_ids(&mut tab, &offer);
    }
}

fn show_preset_banner(ui: &mut Ui, editor: &mut Editor, preset: &str) {
    let text = format!("By its layers, this map is for the game “{preset}”. Play and export it by that game's rules?");
    let Some(button) = show_banner(ui, BannerId::Preset, &text, &[BannerButton::Yes, BannerButton::No]) else { return };
    let Some(mut tab) = editor.active_tab_mut() else { return };
    if button == BannerButton::Yes {
        set_map_preset(&mut tab, preset);
    } else {
        tab.view.analysis.is_preset_declined = true;
    }
}
