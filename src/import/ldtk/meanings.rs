//! What the names in a project suggest for the game, which LDtk knows nothing about.

use super::cells::iter_values;
use super::schema::{EntityDefinition, IntGridValue, LayerDefinition, LayerType};
use super::source::Source;
use crate::auto_layer::CellBehavior;
use crate::geometry::{DVec2, IVec2, dvec2};
use crate::import::job::ImportJob;
use crate::project::{TileRule, files};

const DECORATION_WORDS: &str = "bg background back backdrop deco decor decoration shadow light air empty void none sky \
    trigger spawn zone area marker walkable biome fog";
const HAZARD_WORDS: &str = "hazard spike lava acid poison damage death deadly kill danger trap";
const LADDER_WORDS: &str = "ladder climb climbable vine rope";
const WATER_WORDS: &str = "water swim liquid";
const PLATFORM_WORDS: &str = "oneway way jumpthrough through semi semisolid platform ledge";
const SOLID_WORDS: &str = "solid wall collision collider collide block blocker obstacle rock brick cliff";
/// These are solid in a side view, and walked on when seen from above.
const GROUND_WORDS: &str = "ground floor terrain dirt earth soil grass sand stone snow ice mud path road bridge";

crate::keywords! {
    /// The preset that the project is played with.
    Genre { Platformer = "platformer", Adventure = "adventure" }
}

/// A kind of the preset that an entity definition extends.
#[derive(Clone, Copy)]
pub struct BaseKind {
    pub name: &'static str,
    pub is_zone: bool,
}

/// Whether `name` has one of the space-separated `words`, in any letter case and in singular or plural.
pub fn has_word(name: &str, words: &str) -> bool {
    TileRule { layers: words.split_whitespace().map(Into::into).collect(), ..TileRule::default() }.names_layer(name)
}

fn find_named_behavior(name: &str, genre: Genre) -> Option<CellBehavior> {
    let is_side_view = genre == Genre::Platformer;
    let behaviors = [
        (DECORATION_WORDS, CellBehavior::Decoration),
        (HAZARD_WORDS, CellBehavior::Hazard),
        (LADDER_WORDS, CellBehavior::Ladder),
        (WATER_WORDS, CellBehavior::Water),
        (PLATFORM_WORDS, if is_side_view { CellBehavior::Platform } else { CellBehavior::Decoration }),
        (SOLID_WORDS, CellBehavior::Solid),
        (GROUND_WORDS, if is_side_view { CellBehavior::Solid } else { CellBehavior::Decoration }),
    ];
    behaviors.into_iter().find(|(words, _)| has_word(name, words)).map(|(_, behavior)| behavior)
}

/// Returns the behaviour that the name of `value` suggests, or else that of its group or of its layer. Without any, the
/// first value of a layer is solid, unless another IntGrid is named as solid.
pub fn infer_behavior(source: &Source, layer: &LayerDefinition, value: &IntGridValue, genre: Genre) -> CellBehavior {
    if has_word(&layer.identifier, DECORATION_WORDS) {
        return CellBehavior::Decoration;
    }
    let group = layer.int_grid_values_groups.iter().find(|group| group.uid == value.group_uid);
    let names = [value.identifier.as_ref(), group.and_then(|group| group.identifier.as_ref()), Some(&layer.identifier)];
    names.into_iter().flatten().find_map(|name| find_named_behavior(name, genre)).unwrap_or_else(|| {
        let is_first = layer.int_grid_values.first().is_some_and(|first| std::ptr::eq(first, value));
        let mut grids = source.definitions.layers.iter().filter(|other| other.layer_type == LayerType::IntGrid);
        let is_solid = is_first && !grids.any(|other| has_word(&other.identifier, SOLID_WORDS));
        if is_solid { CellBehavior::Solid } else { CellBehavior::Decoration }
    })
}

/// Returns the preset of the command line, or else the one that the file name, the cell types or the positions of the
/// entities suggest.
pub fn infer_genre(job: &ImportJob, source: &Source) -> Genre {
    if let Some(genre) = job.workspace.preset.as_deref().and_then(crate::Keyword::from_word) {
        return genre;
    }
    if has_word(&files::stem(&job.source), "topdown down rpg zelda") {
        return Genre::Adventure;
    }
    let mut values = source.definitions.layers.iter().flat_map(|layer| &layer.int_grid_values);
    let has_side_view_value = values.any(|value| {
        value.identifier.as_ref().is_some_and(|name| has_word(name, LADDER_WORDS) || has_word(name, PLATFORM_WORDS))
    });
    let (standing_count, entity_count) = count_standing_entities(source);
    let is_side_view =
        has_side_view_value || has_word(&files::stem(&job.source), "platformer") || 3 * standing_count >= entity_count;
    if is_side_view { Genre::Platformer } else { Genre::Adventure }
}

/// Among the entities of levels with IntGrid cells, returns how many stand on top of such a cell, and how many there are.
fn count_standing_entities(source: &Source) -> (usize, usize) {
    let (mut standing_count, mut entity_count) = (0, 0);
    for level in source.iter_levels().filter(|level| level.iter_entities().next().is_some()) {
        let layers = level.layer_instances.iter().filter_map(|layer| {
            let definition = source.find_layer(layer.layer_def_uid)?;
            let cells = rustc_hash::FxHashSet::from_iter(iter_values(layer).map(|(cell, _)| cell));
            (!cells.is_empty()).then_some((cells, f64::from(definition.grid_size)))
        });
        let layers = Vec::from_iter(layers);
        for entity in level.iter_entities().filter(|_| !layers.is_empty()) {
            let Some(definition) = source.find_entity(entity.def_uid) else { continue };
            let feet = super::entities::get_entity_area(definition, entity).bottom_center();
            let is_standing = layers.iter().any(|(cells, grid_size)| {
                let get_cell = |shift: DVec2| -> IVec2 { (feet / *grid_size + shift).floor().as_ivec2() };
                cells.contains(&get_cell(dvec2(0.0, 0.5))) && !cells.contains(&get_cell(dvec2(0.0, -0.25)))
            });
            standing_count += usize::from(is_standing);
            entity_count += 1;
        }
    }
    (standing_count, entity_count)
}

/// Returns the kind of the preset that the name or the tags of `entity` suggest.
pub fn infer_base_kind(entity: &EntityDefinition, genre: Genre) -> Option<BaseKind> {
    let identifier = entity.identifier.as_str();
    let is_side_view = genre == Genre::Platformer;
    let is_start = ["start", "spawn", "spawnpoint", "startpoint", "startposition"]
        .contains(&identifier.to_lowercase().replace('_', "").as_str());
    let has_enemy_tag = entity.tags.iter().any(|tag| has_word(tag, "enemy mob"));
    let (name, is_zone) = if is_start || has_word(identifier, "player hero") {
        ("player", false)
    } else if has_word(identifier, "spawner trigger zone area") {
        return None;
    } else if has_enemy_tag || has_word(identifier, "enemy mob monster") {
        (if is_side_view { "walker" } else { "slime" }, false)
    } else if has_word(identifier, "coin gem") {
        (if is_side_view { "coin" } else { "gem" }, false)
    } else if has_word(identifier, "goal finish") {
        ("goal", true)
    } else if has_word(identifier, "checkpoint") {
        ("checkpoint", true)
    } else if has_word(identifier, "spike hazard") {
        ("hazard", true)
    } else {
        return None;
    };
    Some(BaseKind { name, is_zone })
}
