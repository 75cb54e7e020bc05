//! Runs every action and asserts its effect. [`run_case`] matches exhaustively, so a new action needs a case to compile.

mod auto_layers;
mod automapping;
mod case;
mod edit;
mod file;
mod layer;
mod map;
mod object;
mod play;
mod project_wide;
mod scripts;
mod stamps;
mod tileset;
mod tools;
mod view;
mod world;

use std::collections::HashSet;

use playtile::editor::actions::list_actions;
use playtile::editor::ids::ActionId;
use playtile::editor::panel_id::PanelId;
use playtile::editor::panels::WindowKind;
use playtile::geometry::{IVec2, dvec2};
use playtile::map::Gid;

use self::case::{ActionCase, DocumentEffect};

/// Sets up the precondition of `case.action_id`, runs that action and asserts its effect.
fn run_case(case: &mut ActionCase) -> DocumentEffect {
    match case.action_id {
        ActionId::NewMap => file::check_new_map(case),
        ActionId::NewProject => file::check_new_project(case),
        ActionId::Open => file::check_open(case),
        ActionId::GoToFile => view::check_window_toggle(case, WindowKind::FileFinder),
        ActionId::StartPage => view::check_window_toggle(case, WindowKind::StartPage),
        ActionId::Save => file::check_save(case),
        ActionId::SaveAs => file::check_save_as(case),
        ActionId::RenameMapFile => project_wide::check_file_rename(case, case::CASE_MAP),
        ActionId::SaveAll => file::check_save_all(case),
        ActionId::CompareWithCommit => file::check_compare_without_repository(case),
        ActionId::CompareWithFile => file::check_compare_with_file(case),
        ActionId::Changes => view::check_panel_toggle(case, PanelId::Changes),
        ActionId::Reload => file::check_reload(case),
        ActionId::Export => file::check_export(case),
        ActionId::ExportAs => file::check_export_as(case),
        ActionId::ExportForWeb => file::check_export_for_web(case),
        ActionId::Close => file::check_close(case),
        ActionId::Quit => file::check_quit(case),

        ActionId::Undo => edit::check_undo(case),
        ActionId::Redo => edit::check_redo(case),
        ActionId::Cut => edit::check_cut(case),
        ActionId::Copy => edit::check_copy(case),
        ActionId::CopyAllLayers => stamps::check_copy_all_layers(case),
        ActionId::Paste => edit::check_paste(case),
        ActionId::PasteInPlace => edit::check_paste_in_place(case),
        ActionId::Delete => edit::check_delete(case),
        ActionId::SelectAll => edit::check_select_all(case),
        ActionId::Find => project_wide::check_find(case, ""),
        ActionId::ReplaceValue => project_wide::check_replace_value(case),
        ActionId::RenameClass => project_wide::check_rename_class(case),
        ActionId::RenameProperty => project_wide::check_rename_property(case),
        ActionId::SelectNone => edit::check_select_none(case),
        ActionId::FlipHorizontally => edit::check_flip(case, Gid::FLIP_X, [dvec2(224.0, 16.0), dvec2(128.0, 48.0)]),
        ActionId::FlipVertically => edit::check_flip(case, Gid::FLIP_Y, [dvec2(128.0, 64.0), dvec2(192.0, 16.0)]),
        ActionId::RotateRight => edit::check_rotation(case, Gid::DIAGONAL | Gid::FLIP_X, 90.0),
        ActionId::RotateLeft => edit::check_rotation(case, Gid::DIAGONAL | Gid::FLIP_Y, 270.0),
        ActionId::NudgeLeft => edit::check_nudge(case, IVec2::NEG_X, 1.0),
        ActionId::NudgeRight => edit::check_nudge(case, IVec2::X, 1.0),
        ActionId::NudgeUp => edit::check_nudge(case, IVec2::NEG_Y, 1.0),
        ActionId::NudgeDown => edit::check_nudge(case, IVec2::Y, 1.0),
        ActionId::NudgeLeftByTile => edit::check_nudge(case, IVec2::NEG_X, 16.0),
        ActionId::NudgeRightByTile => edit::check_nudge(case, IVec2::X, 16.0),
        ActionId::NudgeUpByTile => edit::check_nudge(case, IVec2::NEG_Y, 16.0),
        ActionId::NudgeDownByTile => edit::check_nudge(case, IVec2::Y, 16.0),

        ActionId::ZoomIn => view::check_zoom(case, 6.0),
        ActionId::ZoomOut => view::check_zoom(case, 3.0),
        ActionId::ActualSize => view::check_zoom(case, 1.0),
        ActionId::FitMap => view::check_fit_map(case),
        ActionId::Grid => view::check_setting_toggle(case, |settings| &mut settings.grid),
        ActionId::DimOtherLayers => view::check_setting_toggle(case, |settings| &mut settings.dim_others),
        ActionId::Labels => view::check_setting_toggle(case, |settings| &mut settings.labels),
        ActionId::AnimateTiles => view::check_setting_toggle(case, |settings| &mut settings.animate),
        ActionId::Collision => view::check_setting_toggle(case, |settings| &mut settings.collision),
        ActionId::CameraFrame => view::check_setting_toggle(case, |settings| &mut settings.camera_frame),
        ActionId::JumpGuide => view::check_setting_toggle(case, |settings| &mut settings.jump_guide),
        ActionId::Panels => view::check_setting_toggle(case, |settings| &mut settings.panels),
        ActionId::Minimap => view::check_panel_toggle(case, PanelId::Minimap),
        ActionId::PreviewParallax => view::check_setting_toggle(case, |settings| &mut settings.parallax),
        ActionId::ResetLayout => view::check_reset_layout(case),
        ActionId::ObjectList => view::check_shown_panel(case, PanelId::Objects),
        ActionId::History => view::check_shown_panel(case, PanelId::History),
        ActionId::ProjectFiles => view::check_shown_panel(case, PanelId::Files),
        ActionId::NextTab => view::check_tab_cycle(case, ["actions.tmx", "meadow.tmx", "hollow.tmx"]),
        ActionId::PreviousTab => view::check_tab_cycle(case, ["meadow.tmx", "actions.tmx", "hollow.tmx"]),
        ActionId::LightTheme => view::check_setting_toggle(case, |settings| &mut settings.light),
        ActionId::LargerInterface => view::check_interface_scale(case, 1.25),
        ActionId::SmallerInterface => view::check_interface_scale(case, 0.75),

        ActionId::Tool(tool_id) => tools::check_tool(case, tool_id),
        ActionId::RandomTiles => tools::check_random_tiles(case),
        ActionId::FillWithTerrain => tools::check_fill_with_terrain(case),
        ActionId::EllipticalShapes => tools::check_elliptical_shapes(case),
        ActionId::SnapToGrid => view::check_setting_toggle(case, |settings| &mut settings.snap),

        ActionId::MapProperties => view::check_shown_panel(case, PanelId::Map),
        ActionId::GameSettings => view::check_window_toggle(case, WindowKind::GameSettings),
        ActionId::Sounds => view::check_window_toggle(case, WindowKind::Sounds),
        ActionId::ResizeMap => map::check_resize(case),
        ActionId::CropToSelection => map::check_crop_to_selection(case),
        ActionId::CropToContent => map::check_crop_to_content(case),
        ActionId::CoverWithRooms => map::check_cover_with_rooms(case),
        ActionId::AutoMap => automapping::check_automap(case),
        ActionId::AutoMapWhileDrawing => {
            view::check_setting_toggle(case, |settings| &mut settings.automap_while_drawing)
        }
        ActionId::Reroll => automapping::check_reroll(case),
        ActionId::PickRule => automapping::check_pick_rule(case),
        ActionId::AddRulesTileset => automapping::check_add_rules_tileset(case),

        ActionId::WorldView => world::check_world_view(case),
        ActionId::EditWorldMap => world::check_edit_map(case),
        ActionId::SetStartMap => world::check_set_start_map(case),
        ActionId::NewWorldMap => world::check_new_map(case),
        ActionId::AddWorldMap => world::check_add_map(case),
        ActionId::DuplicateWorldMaps => world::check_duplicate_maps(case),
        ActionId::RemoveWorldMaps => world::check_remove_maps(case),
        ActionId::CreateWorld => world::check_create_world(case),
        ActionId::ReplaceWorldPatterns => world::check_replace_patterns(case),
        ActionId::OnlyAdjacentMaps => world::check_only_adjacent_maps(case),

        ActionId::NewTileLayer => layer::check_new_tile_layer(case),
        ActionId::NewObjectLayer => layer::check_new_object_layer(case),
        ActionId::NewImageLayer => layer::check_new_image_layer(case),
        ActionId::NewAutoLayer => auto_layers::check_new_auto_layer(case),
        ActionId::SetUpTerrain => auto_layers::check_terrain_setup(case),
        ActionId::RulesFromSelection => auto_layers::check_rules_from_selection(case),
        ActionId::EditRules => view::check_window_toggle(case, WindowKind::RuleEditor),
        ActionId::GroupLayer => layer::check_group(case),
        ActionId::Rename => layer::check_rename(case),
        ActionId::DuplicateLayer => layer::check_duplicate(case),
        ActionId::MergeDown => layer::check_merge_down(case),
        ActionId::DeleteLayer => layer::check_order(case, &["Ground", "Objects", "Zones", "Entities"]),
        ActionId::RaiseLayer => layer::check_order(case, &["Ground", "Objects", "Tiles", "Zones", "Entities"]),
        ActionId::LowerLayer => layer::check_order(case, &["Tiles", "Ground", "Objects", "Zones", "Entities"]),
        ActionId::GoToLayerAbove => layer::check_navigation(case, "Objects"),
        ActionId::GoToLayerBelow => layer::check_navigation(case, "Ground"),
        ActionId::ToggleLayerVisibility => layer::check_flag_toggle(case, |layer| layer.visible),
        ActionId::ToggleLayerLock => layer::check_flag_toggle(case, |layer| layer.locked),
        ActionId::SelectAllLayers => stamps::check_select_all_layers(case),
        ActionId::SolidLayer => layer::check_solid_layer(case),

        ActionId::NewTileset => tileset::check_new_tileset(case),
        ActionId::AddTilesetFile => tileset::check_add_tileset_file(case),
        ActionId::EditTileset => view::check_window_toggle(case, WindowKind::TilesetEditor),
        ActionId::FindTile => project_wide::check_find(case, "tile:platformer:0"),
        ActionId::ReplaceTile => project_wide::check_replace_tile(case),
        ActionId::MatchTiles => project_wide::check_match_tiles(case),
        ActionId::RenameTilesetFile => project_wide::check_file_rename(case, crate::fixture::TILESET),
        ActionId::SolidTiles => tileset::check_solid_tiles(case),
        ActionId::EmbedTileset => tileset::check_embed(case),
        ActionId::SaveTilesetAs => tileset::check_save_as(case),
        ActionId::RemoveTileset => tileset::check_remove(case),

        ActionId::EditKinds => view::check_window_toggle(case, WindowKind::KindEditor),
        ActionId::EditTypes => object::check_edit_types(case),
        ActionId::NewEntityKind => object::check_new_kind(case, false, "walker"),
        ActionId::NewZoneKind => object::check_new_kind(case, true, "goal"),
        ActionId::NewScript => scripts::check_new_script(case),
        ActionId::EditScript => scripts::check_edit_script(case),
        ActionId::AddAtlas => object::check_add_atlas(case),
        ActionId::Duplicate => object::check_duplicate(case),
        ActionId::LinkBothWays => object::check_link_both_ways(case),
        ActionId::GoToOtherEnd => object::check_go_to_other_end(case),
        ActionId::Raise => object::check_reorder(case, 0, [1, 0, 2]),
        ActionId::Lower => object::check_reorder(case, 2, [0, 2, 1]),
        ActionId::RaiseToTop => object::check_reorder(case, 0, [1, 2, 0]),
        ActionId::LowerToBottom => object::check_reorder(case, 2, [2, 0, 1]),
        ActionId::AlignLeft => object::check_alignment(case, [dvec2(128.0, 16.0), dvec2(128.0, 48.0)]),
        ActionId::AlignCenters => object::check_alignment(case, [dvec2(176.0, 16.0), dvec2(160.0, 48.0)]),
        ActionId::AlignRight => object::check_alignment(case, [dvec2(224.0, 16.0), dvec2(192.0, 48.0)]),
        ActionId::AlignTop => object::check_alignment(case, [dvec2(128.0, 16.0), dvec2(192.0, 16.0)]),
        ActionId::AlignMiddles => object::check_alignment(case, [dvec2(128.0, 40.0), dvec2(192.0, 32.0)]),
        ActionId::AlignBottom => object::check_alignment(case, [dvec2(128.0, 64.0), dvec2(192.0, 48.0)]),
        ActionId::PlaceTemplate => object::check_place_template(case),
        ActionId::SaveAsTemplate => object::check_save_as_template(case),
        ActionId::DetachTemplate => object::check_detach_template(case),

        ActionId::Library => view::check_shown_panel(case, PanelId::Library),
        ActionId::SaveStamp => stamps::check_save_stamp(case),
        ActionId::OpenStamp => stamps::check_open_stamp(case),
        ActionId::ChooseStamp(key) | ActionId::StoreStamp(key) => stamps::check_number_key(case, key),
        ActionId::MakePrefab => stamps::check_make_prefab(case),
        ActionId::EditPrefab => stamps::check_edit_prefab(case),
        ActionId::UpdateInstances => stamps::check_update_instances(case),
        ActionId::ResetInstance => stamps::check_reset_instance(case),
        ActionId::DetachInstance => stamps::check_detach_instance(case),
        ActionId::EditTemplate => stamps::check_edit_template(case),
        ActionId::ApplyToTemplate => stamps::check_template_overrides(case, 8.0),
        ActionId::ResetToTemplate => stamps::check_template_overrides(case, 16.0),

        ActionId::Play => play::check_start(case, 24.0),
        ActionId::PlayFromPointer => play::check_start(case, 120.0),
        ActionId::Stop => play::check_stop(case),
        ActionId::Restart => play::check_restart(case),
        ActionId::Pause => play::check_pause(case),
        ActionId::StepBack => play::check_step(case, -1),
        ActionId::StepForward => play::check_step(case, 1),
        ActionId::WatchRecording => play::check_watch_recording(case),
        ActionId::SlowMotion => play::check_slow_motion(case),
        ActionId::AddTesterRuns => play::check_add_tester_runs(case),
        ActionId::ClearTesterRuns => play::check_clear_tester_runs(case),
        ActionId::ChoosePerspective => play::check_choose_perspective(case),
        ActionId::KeepRun => play::check_keep_run(case),
        ActionId::Trail => view::check_setting_toggle(case, |settings| &mut settings.trail),
        ActionId::Mute => play::check_mute(case),
        ActionId::PlayerSettings => view::check_window_toggle(case, WindowKind::PlayerSettings),
        ActionId::ClearTrail => play::check_clear_trail(case),
        ActionId::Solve => play::check_solve(case),
        ActionId::FindSoftlocks => play::check_find_softlocks(case),
        ActionId::Reach => play::check_reach(case),
        ActionId::Problems => view::check_panel_toggle(case, PanelId::Problems),
        ActionId::Playtests => view::check_panel_toggle(case, PanelId::Playtests),
        ActionId::RunInMyGame => play::check_run_in_external_game(case),
        ActionId::SetGameCommand => play::check_set_game_command(case),

        ActionId::CommandPalette => view::check_window_toggle(case, WindowKind::CommandPalette),
        ActionId::Shortcuts => view::check_window_toggle(case, WindowKind::Shortcuts),
    }
}

#[test]
fn every_action_has_its_effect() {
    let mut case = ActionCase::new();
    for action in list_actions() {
        // The output of a failed test thus ends with the action that failed.
        println!("{:?}", action.id);
        case.reset(action.id);
        let expected_effect = run_case(&mut case);
        case.check_document_effect(expected_effect);
        if case.files().may_quit() {
            case = ActionCase::new();
        }
    }
}

#[test]
fn each_action_id_and_label_is_declared_once() {
    let mut ids = HashSet::new();
    let mut labels = HashSet::new();
    for action in list_actions() {
        assert!(ids.insert(action.id), "the id {:?} is declared twice", action.id);
        assert!(labels.insert(action.label), "the label “{}” is declared twice", action.label);
    }
}
