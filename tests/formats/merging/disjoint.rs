//! Edits of different cells, objects and properties merge to both.

use std::collections::BTreeSet;

use fastrand::Rng;
use playtile::geometry::ivec2;
use playtile::map::merge::merge_branches;

use super::*;

/// Returns every fact of `map`, with names in place of IDs and GIDs.
fn list_facts(map: &Map) -> BTreeSet<String> {
    let format_tile = |gid: Gid| map.tile(gid).map(|tile| (&tile.tileset.name, tile.id, gid.flags()));
    let format_properties = |properties: &Properties| -> BTreeSet<_> {
        let format_value = |value: &PropertyValue| match value {
            PropertyValue::Object(id) => map.objects().find(|object| object.id == *id).unwrap().name.clone(),
            value => value.to_text(),
        };
        properties.iter().map(|property| (property.name.clone(), format_value(&property.value))).collect()
    };
    let mut facts = BTreeSet::from([format!("map {:?}", format_properties(&map.properties))]);
    for layer in map.all_layers() {
        let Layer { name, opacity, visible, .. } = layer;
        let children: Vec<_> = layer.children().iter().map(|child| &child.name).collect();
        facts.insert(format!("{name} {opacity} {visible} {children:?}"));
        let tiles = layer.grid().into_iter().flat_map(TileGrid::tiles);
        facts.extend(tiles.map(|(cell, gid)| format!("{name} {cell} {:?}", format_tile(gid))));
        for object in layer.objects().iter() {
            let details =
                (object.position, object.rotation, format_tile(object.gid), format_properties(&object.properties));
            facts.insert(format!("{name} {} {details:?}", object.name));
        }
    }
    facts
}

/// Makes the edits of side 0 or 1. They depend only on `seed`, and touch nothing that the other side's do.
fn apply_edits(map: &mut Map, side: i32, seed: u64) {
    let mut random = Rng::with_seed(seed * 2 + side as u64);
    let mut tile_layers = vec!["ground".to_owned(), "decor".into()];
    let mut tilesets = vec![(1, 20)];
    let mut link_targets = vec!["o0".to_owned(), "o1".into()];
    for step in 0..30 {
        let name = format!("side{side}-{step}");
        let (first_gid, tile_count) = *random.choice(&tilesets).unwrap();
        let gid = (first_gid + random.u32(..tile_count)) | if random.bool() { Gid::FLIP_X } else { 0 };
        let shared_object = format!("o{}", random.u32(..10));
        match random.u8(..13) {
            0..3 => {
                let cell = ivec2(random.i32(0..20) * 2 + side, random.i32(0..40));
                paint_cell(map, random.choice(&tile_layers).unwrap(), cell, if random.u8(..4) == 0 { 0 } else { gid });
            }
            3 => {
                let tile_count = random.u32(1..30);
                tilesets.push((add_tileset(map, &name, tile_count), tile_count));
            }
            4 => {
                add_layer(map, &name, Content::Tiles(TileLayer::default()));
                tile_layers.push(name);
            }
            5 | 6 => {
                add_object(map, if random.bool() { "things" } else { "zones" }, &name);
                let target_id = find_object(map, random.choice(&link_targets).unwrap()).unwrap().id;
                edit_object(map, &name, |object| {
                    object.gid = Gid(gid);
                    object.properties.set("target", PropertyValue::Object(target_id));
                });
                link_targets.push(name);
            }
            7 => {
                let target = PropertyValue::Object(find_object(map, random.choice(&link_targets).unwrap()).unwrap().id);
                edit_object(map, &shared_object, |object| object.properties.set(&name, target.clone()));
                map.properties.set(&name, target);
            }
            8 if side == 0 => edit_object(map, &shared_object, |object| object.position.x += 8.0),
            8 => edit_object(map, &shared_object, |object| object.rotation += 15.0),
            9 => move_object(
                map,
                &format!("o{}", random.i32(0..5) * 2 + side),
                if random.bool() { "things" } else { "zones" },
            ),
            10 => remove_object(map, &format!("o{}", 10 + side)),
            11 if side == 0 => find_layer(map, "decor").opacity = 0.5,
            11 => find_layer(map, "decor").visible = false,
            _ => {
                let key = *find_layer(map, ["ground", "things"][side as usize]).key;
                let (siblings, index) = map.siblings_mut(key).unwrap();
                let layer = siblings.remove(index);
                add_layer(map, &name, Content::Group(vec![layer]));
            }
        }
    }
}

#[test]
fn disjoint_edits_merge_to_both() {
    let encodings = [CellEncoding::Csv, CellEncoding::Zlib, CellEncoding::Gzip, CellEncoding::Zstd];
    for seed in 0..48 {
        let syntax = if seed % 2 == 0 { Syntax::Xml } else { Syntax::Json };
        let mut base = create_base_map();
        base.visit_layers_mut(|layer| {
            if let Content::Tiles(tiles) = &mut layer.content {
                *tiles.encoding = encodings[seed as usize / 2 % encodings.len()];
            }
        });
        let mut expected = base.clone();
        let [ours, theirs] = [0, 1].map(|side| {
            let mut map = base.clone();
            apply_edits(&mut map, side, seed);
            apply_edits(&mut expected, side, seed);
            reload_map(&map, syntax)
        });
        let merge = merge_branches(&reload_map(&base, syntax), &ours, &theirs);
        assert_eq!(merge.conflicts, [], "seed {seed}");
        let merged = reload_map(&merge.map, syntax);
        assert_eq!(&list_facts(&merged) ^ &list_facts(&expected), BTreeSet::new(), "seed {seed}");
        let object_ids: BTreeSet<_> = merged.objects().map(|object| object.id).collect();
        let layer_ids: BTreeSet<_> = merged.all_layers().map(|layer| layer.id).collect();
        assert_eq!((object_ids.len(), layer_ids.len()), (expected.objects().count(), expected.all_layers().count()));
        assert!(object_ids.last() < Some(&merged.next_object_id) && layer_ids.last() < Some(&merged.next_layer_id));
    }
}

#[test]
fn edits_follow_a_resize_on_the_other_side() {
    for block in [IRect::new(ivec2(-7, -3), ivec2(50, 44)), IRect::new(ivec2(4, 2), ivec2(30, 35))] {
        let base = create_base_map();
        let mut ours = base.clone();
        crop_content(&mut ours, block);
        let mut theirs = base.clone();
        paint_cell(&mut theirs, "decor", ivec2(10, 10), 15);
        add_object(&mut theirs, "things", "new");
        let mut expected = theirs.clone();
        crop_content(&mut expected, block);
        for [ours, theirs] in [[&ours, &theirs], [&theirs, &ours]] {
            let merge = merge_branches(&base, &reload_map(ours, Syntax::Xml), &reload_map(theirs, Syntax::Xml));
            assert_eq!(merge.conflicts, []);
            assert_eq!((merge.map.size, list_facts(&merge.map)), (block.size(), list_facts(&expected)));
        }
    }
}

#[test]
fn an_addition_that_both_sides_have_is_kept_once() {
    let base = create_base_map();
    let mut edited = base.clone();
    apply_edits(&mut edited, 0, 1);
    let merge = merge_branches(&base, &reload_map(&edited, Syntax::Xml), &reload_map(&edited, Syntax::Xml));
    assert_eq!(merge.conflicts, []);
    assert_eq!(merge.map, reload_map(&edited, Syntax::Xml));
}
