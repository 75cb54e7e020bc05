//! Compiles a map and runs the checks that need the compiled level.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, Location, ProblemCode};
use crate::engine::{Entity, Level, Role, Start, State, StoppedBy, Tags, cell_at};
use crate::geometry::{DVec2, Rect};
use crate::map::{ElementKey, Object};
use crate::project::index::TraitReader;
use crate::project::{KindMatch, LoadedMap, Stage, Workspace};

/// A compiled map with its initial state: the map being checked, or one that its doors lead to.
pub(super) struct CompiledMap {
    pub stage: Stage,
    pub state: State,
    /// The player of `state`, or else an unplaced one. `None` if the project has no player kind.
    pub player: Option<Entity>,
    /// Whether all tilesets and templates were read. Otherwise solids and objects may be missing from the level.
    pub is_complete: bool,
    /// The IDs of the hazard zones that kill the player with one hit.
    pub deadly_zone_ids: FxHashSet<u32>,
    /// Computed on demand by the landing check.
    pub fall_trajectory: OnceCell<Option<Vec<DVec2>>>,
    /// Computed on demand by the landing check.
    pub landing_areas: OnceCell<Vec<(u32, Rect)>>,
}

impl CompiledMap {
    /// `stage` is the result of compiling `loaded`.
    pub fn new(loaded: &LoadedMap, stage: Stage, workspace: &Workspace) -> Self {
        let registry = &loaded.project.registry;

        let level = &*stage.level;
        let state = State::new(level, &Start::default());
        let mut prototypes = (0..level.archetypes.len() as u32).map(|archetype| level.prototype(archetype));
        let player = state.player().copied().or_else(|| prototypes.find(|entity| entity.tags.has(Tags::PLAYER)));
        let health = player.map_or(0.0, |player| player.health.into());
        let deadly_zone_ids = find_deadly_zones(&stage, TraitReader { loaded, registry }, health);
        Self {
            stage,
            state,
            player,
            is_complete: workspace.assets.unlinked(&loaded.map).is_empty(),
            deadly_zone_ids,
            fall_trajectory: OnceCell::new(),
            landing_areas: OnceCell::new(),
        }
    }

    pub fn get_level(&self) -> &Level {
        &self.stage.level
    }

    pub fn get_player_size(&self) -> DVec2 {
        self.player.map_or(DVec2::ONE, |player| player.size)
    }

    /// Whether walls stop the player.
    pub fn has_solid_player(&self) -> bool {
        self.player.is_none_or(|player| player.stopped_by != StoppedBy::Nothing)
    }

    /// Returns the player with the bottom centre of its box at `feet`.
    pub fn place_player(&self, feet: DVec2) -> Entity {
        let mut player = self.player.unwrap_or(Entity::new(0, 0, feet, DVec2::ONE));
        player.place(feet);
        player
    }
}

fn find_deadly_zones(stage: &Stage, reader: TraitReader, player_health: f64) -> FxHashSet<u32> {
    let mut hazards = stage.level.zones().iter().filter(|zone| zone.is(Role::Hazard)).peekable();
    if hazards.peek().is_none() {
        return FxHashSet::default();
    }
    let mut deadly_keys = FxHashSet::default();
    for (object, kind) in reader.iter_objects() {
        let damage = reader.read_field(kind, Some(object), "hazard", "damage").map(|damage| damage.number());
        // A damage of 0 means an instant kill.
        if damage.is_some_and(|damage| damage == 0.0 || damage >= player_health) {
            deadly_keys.insert(*object.key);
        }
    }
    let is_deadly = |id: &u32| stage.objects.get(id).is_some_and(|key| deadly_keys.contains(key));
    hazards.map(|zone| zone.id).filter(is_deadly).collect()
}

/// Runs the checks of the compiled level.
pub(super) struct LevelChecker<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    pub compiled: &'c CompiledMap,
    pub level: &'c Level,
    objects_by_key: FxHashMap<ElementKey, (&'a Object, KindMatch<'a>)>,
}

impl<'a> LevelChecker<'_, 'a> {
    /// Returns the object behind an entity or zone ID. Spawn tiles have none.
    pub fn get_object(&self, id: u32) -> Option<(&'a Object, KindMatch<'a>)> {
        self.objects_by_key.get(self.compiled.stage.objects.get(&id)?).copied()
    }

    /// Returns the location of the entity or zone `id`, whose bounds are `area`.
    pub fn locate(&self, id: u32, area: Rect) -> Location {
        match self.get_object(id) {
            Some((object, _)) => self.checker.locate_object(object),
            None => Location::Cell(cell_at(area.center())),
        }
    }
}

impl Checker<'_> {
    pub(super) fn check_level(&mut self) {
        // Tiled's automapping rule maps and prefabs lie among the levels, but are never played.
        if self.loaded.map.is_rule_map() || self.loaded.map.is_prefab() {
            return;
        }
        let compiled = match Stage::new(self.loaded, self.reader.registry) {
            Ok(stage) => CompiledMap::new(self.loaded, stage, self.workspace),
            Err(error) => {
                // A map without a player may be in the project only to be edited and exported.
                if self.reader.iter_objects().any(|(_, kind)| kind.kind.is_player()) {
                    let message = format!("The map has a player but cannot be played: {}", error.cause);
                    let fix = "Correct that, or mute this check if only your own game plays the map";
                    self.add_warning(ProblemCode::Unplayable, Location::Map, message, fix);
                }
                return;
            }
        };
        self.check_first_ticks(compiled.get_level());
        let objects_by_key = self.reader.iter_objects().map(|(object, kind)| (*object.key, (object, kind))).collect();
        let mut checker =
            LevelChecker { checker: self, compiled: &compiled, level: compiled.get_level(), objects_by_key };
        let signal_targets = checker.collect_signal_targets();
        checker.check_spawns();
        checker.check_entity_placement();
        checker.check_zone_placement(&signal_targets);
        checker.check_doors();
        checker.check_controls();
        // These conclude from the absence of something, which requires that Playtile knows the whole level.
        if compiled.is_complete && !checker.checker.is_foreign_map {
            checker.check_locks(&signal_targets);
            checker.check_reachability();
        }
        checker.check_rooms();
    }
}
