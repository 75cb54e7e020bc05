//! The functions that read the input and the level, and the effects that take coordinates or entities.

use std::sync::Arc;

use rhai::{Array, Dynamic};

use super::clauses::find_kind;
use super::entity::MAX_SPEED;
use super::{ApiBuilder, ApiSection, Arguments, EntityHandle};
use crate::engine::rules::Context;
use crate::engine::{
    Button, Destination, Effect, Link, Outcome, Tick, cell_at, cell_rect, cells_under, next_cell_towards,
};
use crate::geometry::{DVec2, Rect};
use crate::script::call::with_context;
use crate::script::sandbox::{RhaiResult, spend_operations};

/// The cost of deferring an effect, in operations.
const EFFECT_COST: u64 = 20;

impl ApiBuilder<'_> {
    /// Registers and documents a function that uses the game.
    fn add_game_function<T: Clone + Send + Sync + 'static>(
        &mut self,
        signature: &str,
        help: &str,
        function: fn(&Arguments, &mut Context) -> RhaiResult<T>,
    ) {
        self.add_function(signature, help, move |arguments| with_context(|context| function(&arguments, context)));
    }

    /// Registers and documents a function that defers an effect on the entity in its first argument.
    fn add_entity_effect(
        &mut self,
        signature: &str,
        help: &str,
        create_effect: fn(u32, &Arguments, &mut Context) -> RhaiResult<Effect>,
    ) {
        self.add_function(signature, help, move |arguments| {
            let id = arguments.get_entity(0)?.read(|entity| entity.id)?;
            with_context(|context| {
                let effect = create_effect(id, &arguments, context)?;
                defer_effect(context, effect)
            })
        });
    }
}

fn defer_effect(context: &mut Context, effect: Effect) -> RhaiResult<()> {
    spend_operations(EFFECT_COST)?;
    context.tick.spend_operations(context.tick.get_scan_cost());
    context.tick.defer(effect);
    Ok(())
}

/// Returns the rectangle of the first four arguments, and charges for visiting its cells.
fn read_area(arguments: &Arguments, tick: &Tick) -> RhaiResult<Rect> {
    let area = Rect::new(arguments.get_point(0)?, arguments.get_point(2)?.max(DVec2::ZERO));
    spend_operations(cells_under(area).intersection(tick.level.terrain.bounds()).area())?;
    Ok(area)
}

fn read_link(arguments: &Arguments) -> RhaiResult<Link> {
    let id = arguments.0[0].as_int().ok().and_then(|id| u32::try_from(id).ok());
    Ok(Link(id.ok_or("expected the id of an object")?))
}

fn convert_point(point: DVec2) -> Dynamic {
    Dynamic::from_map([("x".into(), point.x.into()), ("y".into(), point.y.into())].into())
}

fn convert_area(area: Rect) -> Dynamic {
    let entries = [("x", area.min.x), ("y", area.min.y), ("width", area.size().x), ("height", area.size().y)];
    Dynamic::from_map(entries.into_iter().map(|(name, number)| (name.into(), number.into())).collect())
}

fn convert_entity(entity: &crate::engine::Entity) -> Dynamic {
    Dynamic::from(EntityHandle::from(entity))
}

fn register_input(api: &mut ApiBuilder) {
    api.add_game_function("is_button_pressed(button)", "Whether it went down in this tick.", |arguments, context| {
        Ok(context.tick.pressed(arguments.get_keyword::<Button>(0)?))
    });
    api.add_game_function("is_button_released(button)", "Whether it went up in this tick.", |arguments, context| {
        Ok(context.tick.released(arguments.get_keyword::<Button>(0)?))
    });
    api.add_game_function("get_input_x()", "-1.0 for left, 1.0 for right, or 0.0.", |_, context| {
        Ok(context.tick.input.direction().x)
    });
    api.add_game_function("get_input_y()", "-1.0 for up, 1.0 for down, or 0.0.", |_, context| {
        Ok(context.tick.input.direction().y)
    });
    api.add_game_function(
        "get_click()",
        "The centre `#{x, y}` of the cell clicked in this tick, or `()`.",
        |_, context| Ok(context.tick.clicked().map_or(Dynamic::UNIT, |cell| convert_point(cell_rect(cell).center()))),
    );
}

fn register_queries(api: &mut ApiBuilder) {
    api.add_game_function("get_tick()", "The number of this tick on this map, from 1.", |_, context| {
        Ok(i64::from(context.tick.number()))
    });
    api.add_game_function("get_gravity()", "In px/s².", |_, context| Ok(context.tick.level.world.gravity));
    api.add_game_function("get_bounds()", "The map's `#{x, y, width, height}`.", |_, context| {
        Ok(convert_area(context.tick.level.bounds))
    });
    api.add_game_function("get_random()", "A number from 0 up to 1. A replay draws the same ones.", |_, context| {
        Ok(context.tick.random())
    });
    api.add_game_function("get_score()", "The score.", |_, context| Ok(context.tick.belongings().score));
    api.add_game_function("get_variable(name)", "The value of a game variable, or 0.", |arguments, context| {
        Ok(context.tick.get_variable(&arguments.get_text(0)?))
    });
    api.add_game_function("count_items(name)", "How many of an item the player holds.", |arguments, context| {
        Ok(i64::from(context.tick.belongings().count(&arguments.get_text(0)?)))
    });
    api.add_game_function("has_checkpoint()", "Whether a checkpoint has been reached.", |_, context| {
        Ok(context.tick.has_checkpoint())
    });
    api.add_game_function("get_player()", "The player as the tick began, or `()` if it is dead.", |_, context| {
        Ok(context.tick.player.as_ref().map_or(Dynamic::UNIT, convert_entity))
    });
    api.add_game_function(
        "get_entity(id)",
        "The living entity with an id or of a link, or `()`.",
        |arguments, context| {
            let Link(id) = read_link(arguments)?;
            Ok(context.tick.find_entity(id).map_or(Dynamic::UNIT, convert_entity))
        },
    );
    api.add_game_function(
        "find_entities(x, y, width, height)",
        "An array of the other living entities that overlap a rectangle.",
        |arguments, context| {
            let area = Rect::new(arguments.get_point(0)?, arguments.get_point(2)?);
            context.tick.spend_operations(context.tick.get_scan_cost());
            let id = context.subject.id();
            let entities = context.tick.entities().filter(|entity| entity.id != id && entity.bounds().overlaps(area));
            let handles: Array = entities.map(convert_entity).collect();
            spend_operations(2 * handles.len() as u64)?;
            Ok(handles)
        },
    );
    api.add_game_function(
        "get_area(link)",
        "A linked object's `#{x, y, width, height}`, or `()`.",
        |arguments, context| {
            Ok(context
                .tick
                .level
                .place(read_link(arguments)?)
                .map_or(Dynamic::UNIT, |target| convert_area(target.area)))
        },
    );
    api.add_game_function(
        "get_path(link)",
        "An array of the points `#{x, y}` of a linked line.",
        |arguments, context| {
            let route = context.tick.level.route(context.subject.id(), read_link(arguments)?).unwrap_or_default();
            spend_operations(4 * route.len() as u64)?;
            Ok(route.iter().copied().map(convert_point).collect::<Array>())
        },
    );
    api.add_game_function(
        "expect_enemies()",
        "Keeps the level from counting as cleared in this tick.",
        |_, context| {
            context.tick.expect_enemies();
            Ok(())
        },
    );
}

fn register_terrain(api: &mut ApiBuilder) {
    api.add_game_function(
        "is_free(x, y, width, height)",
        "Whether a rectangle is on the map and clear of solid terrain.",
        |arguments, context| Ok(context.tick.is_free(read_area(arguments, context.tick)?)),
    );
    api.add_game_function(
        "has_floor(x, y, width, height)",
        "Whether a rectangle overlaps solid or one-way terrain.",
        |arguments, context| {
            let area = read_area(arguments, context.tick)?;
            let mut has_floor = false;
            let terrain = &context.tick.level.terrain;
            terrain.visit_colliders(area, context.tick.broken(), |collider| has_floor |= collider.overlaps(area));
            Ok(has_floor)
        },
    );
    api.add_game_function(
        "is_hazardous(x, y, width, height)",
        "Whether a rectangle touches deadly tiles.",
        |arguments, context| Ok(context.tick.level.terrain.is_hazardous(read_area(arguments, context.tick)?)),
    );
    api.add_game_function("is_ladder(x, y)", "Whether a point is on a ladder.", |arguments, context| {
        Ok(context.tick.level.terrain.is_ladder(cell_at(arguments.get_point(0)?)))
    });
    api.add_game_function(
        "has_line_of_sight(x1, y1, x2, y2)",
        "Whether no solid terrain lies between two points.",
        |arguments, context| {
            let (start, end) = (arguments.get_point(0)?, arguments.get_point(2)?);
            spend_operations((start.distance(end) / 4.0) as u64)?;
            Ok(context.tick.sees(start, end))
        },
    );
    api.add_game_function(
        "find_next_step(x1, y1, x2, y2)",
        "The centre `#{x, y}` of the next cell on a shortest way between two points, or `()`.",
        |arguments, context| {
            let (start, goal) = (cell_at(arguments.get_point(0)?), cell_at(arguments.get_point(2)?));
            let visited_count = std::cell::Cell::new(0);
            let step = next_cell_towards(start, goal, |cell| {
                visited_count.update(|count| count + 1);
                context.tick.is_free(cell_rect(cell).grown(-1.0))
            });
            spend_operations(EFFECT_COST + visited_count.get())?;
            Ok(step.map_or(Dynamic::UNIT, |(cell, _)| convert_point(cell_rect(cell).center())))
        },
    );
}

fn register_effects(api: &mut ApiBuilder) {
    api.add_game_function(
        "spawn_at(kind, x, y, facing)",
        "Makes an entity with its centre at a point.",
        |arguments, context| {
            let kind = find_kind(context.tick.level, &arguments.get_text(0)?)?;
            context.spawn_entity(kind, arguments.get_point(1)?, Some(arguments.get_keyword(3)?));
            Ok(())
        },
    );
    api.add_entity_effect("hurt_entity(entity, damage)", "Deals a blow.", |target, arguments, context| {
        Ok(Effect::Hurt { target, hit: context.create_hit(arguments.get_number(1)?) })
    });
    api.add_entity_effect("heal_entity(entity, points)", "Gives health.", |target, arguments, context| {
        context.tick.spend_operations(crate::engine::rules::SPAWN_COST);
        Ok(Effect::Heal { target, points: arguments.get_number(1)?.max(0.0) })
    });
    api.add_entity_effect("launch_entity(entity, speed)", "Throws it upward.", |target, arguments, _| {
        Ok(Effect::Bounce { target, speed: arguments.get_number(1)?.clamp(-MAX_SPEED, MAX_SPEED) })
    });
    api.add_entity_effect("push_entity(entity, vx, vy)", "Sets its drift.", |target, arguments, _| {
        Ok(Effect::Drift { target, velocity: arguments.get_point(1)?.clamp_length_max(MAX_SPEED) })
    });
    api.add_entity_effect("signal_entity(entity)", "Signals it.", |target, _, _| Ok(Effect::Signal(Link(target))));
    api.add_entity_effect("remove_entity(entity)", "Takes it out of the game.", |target, _, _| {
        Ok(Effect::Remove(target))
    });
    api.add_game_function(
        "strike_area(x, y, width, height, damage)",
        "Deals a blow to all entities of other teams in a rectangle.",
        |arguments, context| {
            let area = Rect::new(arguments.get_point(0)?, arguments.get_point(2)?);
            defer_effect(context, Effect::Strike { area, hit: context.create_hit(arguments.get_number(4)?) })
        },
    );
    api.add_game_function(
        "break_tiles(x, y, width, height)",
        "Breaks the breakable tiles in a rectangle.",
        |arguments, context| defer_effect(context, Effect::Break(read_area(arguments, context.tick)?)),
    );
    api.add_game_function("set_checkpoint(x, y)", "Sets where the player's feet return to.", |arguments, context| {
        defer_effect(context, Effect::Checkpoint(arguments.get_point(0)?))
    });
    api.add_game_function(
        "travel_to(map, arrival)",
        "Sends the player to the object called `arrival`, on another map or with `\"\"` on this one.",
        |arguments, context| {
            let (map, name) = (arguments.get_text(0)?.as_str().into(), arguments.get_text(1)?.as_str().into());
            defer_effect(context, Effect::Travel(Arc::new(Destination { map, name, ..Destination::default() })))
        },
    );
    api.add_game_function("lose_level()", "Ends the game as lost.", |_, context| {
        defer_effect(context, Effect::End(Outcome::Died))
    });
}

pub(super) fn register_functions(api: &mut ApiBuilder) {
    api.section = ApiSection::Input;
    register_input(api);
    api.section = ApiSection::Game;
    register_queries(api);
    register_terrain(api);
    register_effects(api);
}
