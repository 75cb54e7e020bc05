//! A conflict leaves a valid map from which either side can be restored.

use playtile::geometry::ivec2;
use playtile::map::diff::{Change, ORDER_FIELD, align_versions, list_changes, transfer_part};
use playtile::map::merge::merge_branches;
use playtile::project::AssetCache;
use playtile::project::merge_conflicts::{
    get_conflict_description, list_conflict_markers, remove_conflict_markers, store_conflicts, take_their_side,
};

use super::*;
use crate::generator::Generator;

/// Returns the descriptions of the changes between two maps, apart from order and unused tilesets.
fn describe_changes(old: &Map, new: &Map) -> Vec<String> {
    let [mut old, mut new] = [old, new].map(|map| reload_map(map, Syntax::Xml));
    align_versions(&mut old, &mut new);
    let is_relevant = |change: &&Change| {
        let is_presence = matches!(change.part, diff::MapPart::Tileset(_)) && change.kind != diff::ChangeKind::Changed;
        !is_presence && change.fields.iter().all(|field| field.name != ORDER_FIELD)
    };
    list_changes(&old, &new).iter().filter(is_relevant).map(Change::format_description).collect()
}

/// Merges and saves, and returns the markers' names and the maps that keeping ours and taking theirs give.
fn merge_and_resolve(base: &Map, ours: &Map, theirs: &Map, syntax: Syntax) -> (Vec<String>, [Map; 2]) {
    let [base, ours, theirs] = [base, ours, theirs].map(|map| reload_map(map, syntax));
    let stored = reload_map(&store_conflicts(merge_branches(&base, &ours, &theirs)).unwrap(), syntax);
    let names = list_conflict_markers(&stored).map(|(_, marker)| get_conflict_description(marker).to_owned()).collect();
    let mut resolved_maps = [stored.clone(), stored];
    take_their_side(&mut resolved_maps[1], |_| true, &AssetCache::default()).unwrap();
    for map in &mut resolved_maps {
        remove_conflict_markers(map, |_| true);
    }
    (names, resolved_maps)
}

#[test]
fn each_kind_of_conflict_resolves_to_either_side() {
    type Edit = fn(&mut Map);
    let cases: [(&str, Edit, Edit); 10] = [
        (
            "1 cell of `ground` at 3,4",
            |map| paint_cell(map, "ground", ivec2(3, 4), 15),
            |map| paint_cell(map, "ground", ivec2(3, 4), 0),
        ),
        (
            "1 cell of `ground`",
            |map| paint_cell(map, "ground", ivec2(3, 4), 15),
            |map| {
                let first_gid = add_tileset(map, "extra", 4);
                paint_cell(map, "ground", ivec2(3, 4), first_gid + 2);
            },
        ),
        (
            "`o1` on `things`: rotation is 10 in ours, 20 in theirs",
            |map| edit_object(map, "o1", |object| object.rotation = 10.0),
            |map| edit_object(map, "o1", |object| object.rotation = 20.0),
        ),
        (
            "ours deleted it",
            |map| remove_object(map, "o1"),
            |map| edit_object(map, "o1", |object| object.visible = false),
        ),
        ("theirs deleted it", |map| move_object(map, "o1", "zones"), |map| remove_object(map, "o1")),
        (
            "Layer `decor`: ours deleted it",
            |map| map.layers.retain(|layer| layer.name != "decor"),
            |map| paint_cell(map, "decor", ivec2(1, 1), 2),
        ),
        (
            "Layer `zones`: opacity",
            |map| find_layer(map, "zones").opacity = 0.2,
            |map| find_layer(map, "zones").opacity = 0.7,
        ),
        (
            "The map: property music",
            |map| map.properties.set("music", PropertyValue::String("<calm>".into())),
            |map| map.properties.set("music", PropertyValue::String("\"loud\"\n".into())),
        ),
        ("The whole map", |map| map.tile_size = ivec2(8, 8), |map| paint_cell(map, "decor", ivec2(1, 1), 2)),
        (
            "The whole map",
            |map| _ = crop_content(map, IRect::new(ivec2(5, 5), ivec2(30, 30))),
            |map| paint_cell(map, "decor", ivec2(1, 1), 2),
        ),
    ];
    for (expected_name, edit_ours, edit_theirs) in cases {
        for syntax in [Syntax::Xml, Syntax::Json] {
            let base = create_base_map();
            let sides = [edit_ours, edit_theirs].map(|edit| {
                let mut map = base.clone();
                edit(&mut map);
                map
            });
            let (names, resolved_maps) = merge_and_resolve(&base, &sides[0], &sides[1], syntax);
            assert!(names.len() == 1 && names[0].contains(expected_name), "{names:?}, expected {expected_name}");
            for (side, resolved) in sides.iter().zip(&resolved_maps) {
                assert_eq!(describe_changes(side, resolved), [""; 0], "{expected_name}");
            }
        }
    }
}

#[test]
fn a_new_reference_to_a_deleted_object_is_a_conflict() {
    let base = create_base_map();
    let mut ours = base.clone();
    remove_object(&mut ours, "o1");
    let mut theirs = base.clone();
    let target = PropertyValue::Object(find_object(&base, "o1").unwrap().id);
    edit_object(&mut theirs, "o2", |object| object.properties.set("target", target.clone()));
    let (names, [_, resolved]) = merge_and_resolve(&base, &ours, &theirs, Syntax::Xml);
    assert_eq!(names.len(), 1);
    assert_eq!(describe_changes(&theirs, &resolved), [""; 0]);
}

/// Returns a random map and two versions with random edits, in which anything may have changed.
fn generate_versions(seed: u64) -> [Map; 3] {
    let mut generator = Generator::new(seed, true, Arc::default()).without_extreme_numbers();
    let base = reload_map(&generator.map(), Syntax::Xml);
    let mut versions = [base.clone(), base.clone(), base];
    for map in &mut versions[1..] {
        generator.edit(map);
    }
    versions.map(|map| reload_map(&map, Syntax::Xml))
}

#[test]
fn random_edits_lose_neither_side() {
    let mut conflict_count = 0;
    for seed in 0..100 {
        let [base, ours, theirs] = generate_versions(seed);
        for merge in [merge_branches(&base, &ours, &base), merge_branches(&base, &base, &ours)] {
            assert_eq!((describe_changes(&ours, &merge.map), merge.conflicts), (vec![], vec![]), "seed {seed}");
        }
        let merge = merge_branches(&base, &ours, &theirs);
        let (names, [kept, taken]) = merge_and_resolve(&base, &ours, &theirs, Syntax::Xml);
        conflict_count += names.len();
        assert_eq!(describe_changes(&merge.map, &kept), [""; 0], "seed {seed}");
        assert_eq!(describe_changes(&merge.alternative, &taken), [""; 0], "seed {seed}");
    }
    assert!(conflict_count > 20, "only {conflict_count} conflicts");
}

#[test]
fn reverting_every_change_gives_the_old_version() {
    let mut change_count = 0;
    for seed in 0..100 {
        let [mut old, mut new, _] = generate_versions(seed);
        let get_grid = |map: &Map| {
            (
                map.size,
                map.infinite,
                map.tile_size,
                map.orientation,
                map.stagger_axis,
                map.stagger_index,
                map.skew,
                map.hex_side,
            )
        };
        if get_grid(&old) == get_grid(&new) {
            align_versions(&mut old, &mut new);
            for change in list_changes(&old, &new.clone()) {
                transfer_part(&mut new, &old, &change.part);
                change_count += 1;
            }
            assert_eq!(describe_changes(&old, &new), [""; 0], "seed {seed}");
        }
    }
    assert!(change_count > 100, "only {change_count} changes");
}
