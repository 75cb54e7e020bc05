//! Tiled 1.12 runs imported rules with the same result as Playtile.

#[path = "../../support/tiled_automap.rs"]
mod tiled_automap;

use self::tiled_automap::automap_with_tiled;
use super::ImportFixture;
use crate::ldtk_project::LdtkProject;
use crate::support::tiled;

#[test]
#[ignore = "needs Tiled 1.12 in PLAYTILE_PEERS"]
fn tiled_draws_the_tiles_of_ldtk_from_the_cells_alone() {
    let peers = std::env::var("PLAYTILE_PEERS").expect("PLAYTILE_PEERS must name the directory of Tiled 1.12");
    let cases = Vec::from_iter((0..12).map(|seed| {
        let mut project = LdtkProject::generate(seed, 8, 1, [12, 9]);
        let expected = project.json.clone();
        project.json["levels"][0]["layerInstances"][2]["autoLayerTiles"] = serde_json::json!([]);
        let fixture = ImportFixture::new(&project);
        (fixture.get_path("rules.txt"), fixture, expected)
    }));
    let jobs = cases.iter().map(|(rules_path, fixture, _)| (fixture.get_path("Level_0.tmx"), rules_path.as_path()));
    automap_with_tiled(tiled(&format!("{peers}/tiled")), &Vec::from_iter(jobs));
    for (seed, (_, fixture, project)) in cases.iter().enumerate() {
        let level = &project["levels"][0];
        fixture.assert_same_picture(&fixture.open_level(level), project, level, &format!("seed {seed}"));
    }
}
