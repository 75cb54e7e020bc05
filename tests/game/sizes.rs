//! Entities with a size of their own, resized art, and the sprites of zones.

use playtile::engine::{CELL, Start, State};
use playtile::geometry::{DVec2, IRect, Rect, dvec2};
use playtile::project::{Stage, Workspace};
use playtile::render::{GameView, ObjectStyle, Outline, Quad, Scene, Sink, View};
use serde_json::json;

use crate::level_builder::{FIRST, LevelBuilder};

/// The source pixels and the area on the plane of each quad to the right of the player and above the floor.
#[derive(Default)]
struct QuadRecorder(Vec<(IRect, Rect)>);

impl Sink for QuadRecorder {
    fn quad(&mut self, quad: &Quad) {
        let area = Rect::new(DVec2::ZERO, DVec2::ONE).transformed(quad.plane_from_unit);
        if area.min.x > 4.0 * CELL && area.min.y < 11.0 * CELL {
            self.0.push((quad.source, Rect { min: area.min.round(), max: area.max.round() }));
        }
    }

    fn outline(&mut self, _: &Outline) {}
}

/// Returns the quads of the game's first state, after checking that the editor draws the same ones.
fn record_quads(level: &LevelBuilder) -> Vec<(IRect, Rect)> {
    let workspace = Workspace::default();
    let stage = level.stage_in(&workspace);
    let state = State::new(&stage.level, &Start::default());
    let view = View { area: stage.level.bounds, scale: 1.0, milliseconds: 0, eye: None };
    let (mut in_game, mut in_editor) = (QuadRecorder::default(), QuadRecorder::default());
    GameView { stage: &stage, state: &state, assets: &workspace.assets, between: 1.0 }.draw(&view, &mut in_game);
    Scene::new(&stage.map, &stage.project, &workspace.assets, ObjectStyle::Kinds).draw(&view, &mut in_editor);
    assert_eq!(in_game.0, in_editor.0);
    in_game.0
}

#[test]
fn only_objects_with_fit_box_take_their_own_size() {
    let game = LevelBuilder::flat()
        .zone("platform", [10, 5, 6, 1], json!({}))
        .zone("platform", [20, 5, 6, 1], json!({ "fit_box": true }))
        .zone("platform", [30, 5, 6, 0], json!({ "fit_box": true }))
        .game();
    let sizes = [0, 1, 2].map(|index| game.entity(FIRST + index).size);
    assert_eq!(sizes, [dvec2(48.0, 8.0), dvec2(96.0, 16.0), dvec2(96.0, 8.0)]);
}

#[test]
fn an_edit_of_the_size_reaches_the_running_game() {
    let workspace = Workspace::default();
    let mut loaded = LevelBuilder::flat().zone("platform", [10, 5, 2, 1], json!({ "fit_box": true })).open(&workspace);
    let old_stage = Stage::new(&loaded, &workspace.registry).unwrap();
    loaded.map.edit_objects(|object| object.id == FIRST, |object| object.size.x = 80.0);
    let new_stage = old_stage.edited(&loaded, &workspace.registry).unwrap();
    let state = State::new(&old_stage.level, &Start::default()).adapted(&old_stage.level, &new_stage.level);
    assert_eq!(state.entity(FIRST).unwrap().bounds(), Rect::new(dvec2(160.0, 80.0), dvec2(80.0, 16.0)));
}

#[test]
fn each_resize_mode_covers_the_box_exactly() {
    let expected_area = Rect::new(dvec2(160.0, 48.0), dvec2(80.0, 48.0));
    for (mode, expected_count) in [("stretch", 1), ("repeat", 5 * 3), ("nine_slice", 11 * 7)] {
        let level = LevelBuilder::flat().rules(json!({ "entities": { "lock": { "sprite": { "resize": mode } } } }));
        let quads = record_quads(&level.zone("lock", [10, 3, 5, 3], json!({ "fit_box": true })));
        assert_eq!(quads.len(), expected_count, "{mode}");
        assert_eq!(quads.iter().map(|(_, area)| *area).reduce(Rect::union), Some(expected_area), "{mode}");
        let total_area: f64 = quads.iter().map(|(_, area)| area.size().element_product()).sum();
        assert_eq!(total_area, expected_area.size().element_product(), "{mode}");
        let is_unscaled = quads.iter().all(|(source, area)| source.size().as_dvec2() == area.size());
        assert_eq!(is_unscaled, mode != "stretch", "{mode}");
    }
}

#[test]
fn a_zone_shows_the_sprite_of_its_kind() {
    assert_eq!(record_quads(&LevelBuilder::flat().zone("water", [10, 3, 4, 2], json!({}))), []);
    let [(_, flag_area)] = record_quads(&LevelBuilder::flat().zone("goal", [10, 3, 4, 8], json!({})))[..] else {
        panic!("expected one quad for the goal");
    };
    assert_eq!((flag_area.size(), flag_area.max.y), (dvec2(20.0, 32.0), 11.0 * CELL));
    let rules = json!({ "zones": { "water": { "sprite": { "name": "lock", "resize": "repeat" } } } });
    assert_eq!(record_quads(&LevelBuilder::flat().rules(rules).zone("water", [10, 3, 4, 2], json!({}))).len(), 8);
}
