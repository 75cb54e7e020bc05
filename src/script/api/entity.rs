//! The properties and methods of entities, zones and hits.

use std::sync::Arc;

use rhai::{Dynamic, ImmutableString};

use super::{ApiBuilder, ApiSection, check_magnitude, find_choice};
use crate::Keyword;
use crate::engine::rules::Subject;
use crate::engine::{Blocking, Cause, Direction, Entity, Hit, StoppedBy, Tags, Team};
use crate::geometry::Rect;
use crate::script::call::{with_call, with_context};
use crate::script::sandbox::RhaiResult;

/// Reads one coordinate of a box.
type BoundsGetter = fn(Rect) -> f64;

/// The longest side of a box, in px.
const MAX_SIZE: f64 = 4096.0;
/// The largest speed on one axis, in px/s.
pub(super) const MAX_SPEED: f64 = 20_000.0;

pub(super) const TAG_WORDS: &[(Tags, &str)] = &[
    (Tags::PLAYER, "player"),
    (Tags::ENEMY, "enemy"),
    (Tags::MORTAL, "mortal"),
    (Tags::STOMPER, "stomper"),
    (Tags::STOMPABLE, "stompable"),
    (Tags::PICKUP, "pickup"),
    (Tags::KEY, "key"),
    (Tags::LOCK, "lock"),
    (Tags::CARRIER, "carrier"),
    (Tags::PROJECTILE, "projectile"),
    (Tags::SPRING, "spring"),
];
const TEAM_WORDS: &[(Team, &str)] = &[(Team::None, "none"), (Team::Player, "player"), (Team::Enemy, "enemy")];
const BLOCKING_WORDS: &[(Blocking, &str)] =
    &[(Blocking::None, "none"), (Blocking::Top, "top"), (Blocking::Solid, "solid")];
const STOPPED_BY_WORDS: &[(StoppedBy, &str)] =
    &[(StoppedBy::Everything, "everything"), (StoppedBy::Terrain, "terrain"), (StoppedBy::Nothing, "nothing")];
const CAUSE_WORDS: &[(Cause, &str)] = &[(Cause::Blow, "blow"), (Cause::Stomp, "stomp"), (Cause::InstantKill, "kill")];

/// An entity as a script holds it.
#[derive(Clone)]
pub(in crate::script) enum EntityHandle {
    /// The entity whose hook is running.
    Subject,
    /// The entity inside the zone whose hook is running.
    Visitor,
    /// A read-only copy of any other entity.
    Snapshot(Arc<Entity>),
}

/// The zone whose hook is running.
#[derive(Clone)]
pub(in crate::script) struct ZoneHandle;

/// The hit of the hook that is running.
#[derive(Clone)]
pub(in crate::script) struct HitHandle;

impl From<&Entity> for EntityHandle {
    fn from(entity: &Entity) -> Self {
        Self::Snapshot(Arc::new(*entity))
    }
}

impl EntityHandle {
    pub(super) fn read<T>(&self, read: impl Fn(&Entity) -> T) -> RhaiResult<T> {
        match self {
            Self::Snapshot(entity) => Ok(read(entity)),
            _ => self.write(|entity| read(entity)),
        }
    }

    fn write<T>(&self, mut write: impl FnMut(&mut Entity) -> T) -> RhaiResult<T> {
        with_call(|call| {
            let entity = match self {
                Self::Subject => call.subject.entity(),
                Self::Visitor => call.visitor.as_deref_mut(),
                Self::Snapshot(_) => None,
            };
            Ok(write(entity.ok_or("a script can change only `me`, or the entity inside its zone")?))
        })
    }
}

fn with_hit<T>(access: impl Fn(&mut Hit) -> T) -> RhaiResult<T> {
    with_call(|call| Ok(access(call.hit.as_deref_mut().ok_or("there is no hit in this hook")?)))
}

fn find_word<T: PartialEq>(choices: &[(T, &'static str)], value: T) -> ImmutableString {
    choices.iter().find(|(choice, _)| *choice == value).map_or("", |(_, word)| word).into()
}

impl ApiBuilder<'_> {
    fn add_getter<T: Clone + Send + Sync + 'static>(
        &mut self,
        name: &str,
        help: &str,
        get: impl Fn(&Entity) -> T + Send + Sync + 'static,
    ) {
        self.engine.register_get(name, move |handle: &mut EntityHandle| handle.read(&get));
        self.add_entry(format!("entity.{name}"), help);
    }

    fn add_read_only<T: Clone + Send + Sync + 'static>(&mut self, name: &str, help: &str, get: fn(&Entity) -> T) {
        self.add_getter(name, &format!("{help} Read-only."), get);
    }

    fn add_number(&mut self, name: &str, help: &str, get: fn(&Entity) -> f64, set: fn(&mut Entity, f64)) {
        self.add_getter(name, help, get);
        self.add_number_setters(name, move |handle, number| {
            let number = check_magnitude(number)?;
            handle.write(|entity| set(entity, number))
        });
    }

    /// Registers one setter for floats and one for integers, which Rhai resolves faster than one for any type.
    fn add_number_setters(
        &mut self,
        name: &str,
        set: impl Fn(&EntityHandle, f64) -> RhaiResult<()> + Copy + Send + Sync + 'static,
    ) {
        self.engine.register_set(name, move |handle: &mut EntityHandle, number: f64| set(handle, number));
        self.engine.register_set(name, move |handle: &mut EntityHandle, integer: i64| set(handle, integer as f64));
    }

    fn add_flag(&mut self, name: &str, help: &str, get: fn(&Entity) -> bool, set: fn(&mut Entity, bool)) {
        self.add_getter(name, help, get);
        self.engine
            .register_set(name, move |handle: &mut EntityHandle, flag: bool| handle.write(|entity| set(entity, flag)));
    }

    fn add_choice<T: Copy + PartialEq + Sync + 'static>(
        &mut self,
        name: &str,
        help: &str,
        choices: &'static [(T, &'static str)],
        get: fn(&Entity) -> T,
        set: fn(&mut Entity, T),
    ) {
        let help = format!("{help}: {}.", format_words(choices));
        self.add_getter(name, &help, move |entity| find_word(choices, get(entity)));
        self.engine.register_set(name, move |handle: &mut EntityHandle, word: ImmutableString| -> RhaiResult<()> {
            let choice = find_choice(choices, &word)?;
            handle.write(|entity| set(entity, choice))
        });
    }
}

fn format_words<T>(choices: &[(T, &str)]) -> String {
    choices.iter().map(|(_, word)| format!("`{word}`")).collect::<Vec<_>>().join(", ")
}

/// Registers properties that are a field of [`Entity`], with an optional range to which they are clamped.
macro_rules! add_numbers {
    ($api:ident: $($name:literal = $($field:ident).+ $(in $min:expr => $max:expr)?, $help:literal;)*) => {$(
        $api.add_number($name, $help, |entity| entity.$($field).+, |entity, number| {
            entity.$($field).+ = number $(.clamp($min, $max))?;
        });
    )*};
}

macro_rules! add_flags {
    ($api:ident: $($field:ident, $help:literal;)*) => {$(
        $api.add_flag(stringify!($field), $help, |entity| entity.$field, |entity, flag| entity.$field = flag);
    )*};
}

macro_rules! add_choices {
    ($api:ident: $($field:ident in $choices:expr, $help:literal;)*) => {$(
        $api.add_choice(stringify!($field), $help, $choices, |entity| entity.$field, |entity, choice| {
            entity.$field = choice;
        });
    )*};
}

fn register_entity_properties(api: &mut ApiBuilder) {
    add_numbers! {
        api:
        "x" = position.x, "The left edge of its box, in px.";
        "y" = position.y, "The top edge of its box, in px. It grows downward.";
        "width" = size.x in 1.0 => MAX_SIZE, "The width of its box.";
        "height" = size.y in 1.0 => MAX_SIZE, "The height of its box.";
        "vx" = velocity.x in -MAX_SPEED => MAX_SPEED, "Its horizontal velocity, in px/s.";
        "vy" = velocity.y in -MAX_SPEED => MAX_SPEED, "Its vertical velocity. Negative is up.";
        "drift_x" = drift.x in -MAX_SPEED => MAX_SPEED, "A horizontal velocity from outside, which fades by itself.";
        "drift_y" = drift.y in -MAX_SPEED => MAX_SPEED, "The same, vertically.";
    }
    api.add_getter("distance", "The px travelled, for animations that go by distance.", |entity| entity.distance);
    // It grows for as long as the entity walks, so it is exempt from the limit on magnitudes.
    api.add_number_setters("distance", |handle, distance| {
        handle.write(|entity| entity.distance = if distance.is_finite() { distance } else { 0.0 })
    });
    api.add_number(
        "health",
        "Its health.",
        |entity| entity.health.into(),
        |entity, points| entity.health = points as f32,
    );
    api.add_number(
        "direction",
        "-1.0 if it faces left, and otherwise 1.0. Setting it turns the entity left or right.",
        |entity| if entity.facing == Direction::Left { -1.0 } else { 1.0 },
        |entity, sign| entity.facing = if sign < 0.0 { Direction::Left } else { Direction::Right },
    );
    add_choices! {
        api:
        facing in Direction::WORDS, "The way that it looks";
        team in TEAM_WORDS, "Entities of one team do not hurt each other";
        blocking in BLOCKING_WORDS, "How it blocks others";
        stopped_by in STOPPED_BY_WORDS, "What stops it";
    }
    add_flags! {
        api:
        on_ground, "Whether the last tick ended on the ground.";
        falls, "Whether gravity pulls it.";
        climbing, "Whether it holds on to a ladder.";
        stunned, "Whether `walk` and `harmful` are suspended.";
    }
    api.add_getter("pose", "The animation to show. It is `idle` at the start of each tick.", |entity| {
        ImmutableString::from(entity.pose)
    });
    api.engine.register_set("pose", |handle: &mut EntityHandle, name: ImmutableString| -> RhaiResult<()> {
        let pose = with_call(|call| Ok(call.script_trait.find_symbol(&name)?))?;
        handle.write(|entity| entity.pose = pose)
    });
    api.add_read_only("id", "The id of its object.", |entity| i64::from(entity.id));
    api.engine.register_get("kind", |handle: &mut EntityHandle| -> RhaiResult<ImmutableString> {
        let entity = handle.read(|entity| *entity)?;
        with_context(|context| Ok(context.tick.level.archetype(&entity).kind.as_str().into()))
    });
    api.add_entry("entity.kind", "The name of its kind. Read-only.");
    api.add_read_only("center_x", "The middle of its box.", |entity| entity.center().x);
    api.add_read_only("center_y", "The same, vertically.", |entity| entity.center().y);
    api.add_read_only("previous_x", "`x` one tick ago.", |entity| entity.previous.x);
    api.add_read_only("previous_y", "`y` one tick ago.", |entity| entity.previous.y);
    api.add_read_only("lifetime", "The seconds since it appeared.", |entity| entity.lifetime);
    api.add_read_only("pose_ticks", "The ticks for which it has had its pose.", |entity| i64::from(entity.pose_ticks));
    api.add_read_only("riding", "The id of the entity that it stands on, or 0.", |entity| i64::from(entity.riding));
    api.add_read_only("spawner_id", "The id of what made it, or 0.", |entity| i64::from(entity.spawner_id));
    api.add_read_only("is_alive", "Whether it is not dead.", Entity::is_alive);
    api.add_read_only("is_player", "Whether it is the player.", |entity| entity.tags.has(Tags::PLAYER));
}

fn register_entity_methods(api: &mut ApiBuilder) {
    let help = format!("Whether it has one of these tags: {}.", format_words(TAG_WORDS));
    api.add_function("entity.has_tag(tag)", &help, |arguments| {
        let tag = arguments.get_choice(1, TAG_WORDS)?;
        arguments.get_entity(0)?.read(|entity| entity.tags.has(tag))
    });
    api.add_function("entity.add_tag(tag)", "Adds a tag.", |arguments| {
        let tag = arguments.get_choice(1, TAG_WORDS)?;
        arguments.get_entity(0)?.write(|entity| entity.tags |= tag)
    });
    api.add_function("entity.remove_tag(tag)", "Removes a tag.", |arguments| {
        let tag = arguments.get_choice(1, TAG_WORDS)?;
        arguments.get_entity(0)?.write(|entity| entity.tags = entity.tags.without(tag))
    });
    api.add_function("entity.lands_on(other)", "Whether it came down on `other` in this tick.", |arguments| {
        let other = arguments.get_entity(1)?.read(|other| *other)?;
        arguments.get_entity(0)?.read(|entity| entity.lands_on(&other))
    });
    api.add_function("entity.distance_to(other)", "The px between the two centres.", |arguments| {
        let center = arguments.get_entity(1)?.read(Entity::center)?;
        arguments.get_entity(0)?.read(|entity| entity.center().distance(center))
    });
    api.add_function("entity.walk(vx, vy)", "Sets its velocity, facing and pose.", |arguments| {
        let velocity = arguments.get_point(1)?.clamp_length_max(MAX_SPEED);
        arguments.get_entity(0)?.write(|entity| entity.walk(velocity))
    });
    api.add_function(
        "entity.walk_to(x, y, speed)",
        "Walks its centre toward a point, and returns whether it is there.",
        |arguments| {
            let target = arguments.get_point(1)?;
            let speed = arguments.get_number(3)?.clamp(0.0, MAX_SPEED);
            arguments.get_entity(0)?.write(|entity| entity.walk_to(target, speed))
        },
    );
    api.add_function("entity.place(x, y)", "Puts its feet at a point, at rest.", |arguments| {
        let feet = arguments.get_point(1)?;
        arguments.get_entity(0)?.write(|entity| entity.place(feet))
    });
    api.add_function("entity.die(seconds)", "Makes it a body for some seconds, without a hit.", |arguments| {
        let seconds = arguments.get_number(1)?.clamp(0.0, 60.0) as f32;
        arguments.get_entity(0)?.write(|entity| entity.die(seconds))
    });
}

fn register_zone_properties(api: &mut ApiBuilder) {
    let getters: [(&str, BoundsGetter); 6] = [
        ("x", |area| area.min.x),
        ("y", |area| area.min.y),
        ("width", |area| area.size().x),
        ("height", |area| area.size().y),
        ("center_x", |area| area.center().x),
        ("center_y", |area| area.center().y),
    ];
    for (name, get) in getters {
        api.engine.register_get(name, move |_: &mut ZoneHandle| with_call(|call| Ok(get(call.subject.area()))));
        api.add_entry(format!("zone.{name}"), "As for an entity. Read-only.");
    }
    api.engine.register_get("id", |_: &mut ZoneHandle| with_call(|call| Ok(i64::from(call.subject.id()))));
    api.add_entry("zone.id", "The id of its object. Read-only.");
    api.add_function("zone.holds(entity)", "Whether an entity is inside.", |arguments| {
        let entity = arguments.get_entity(1)?.read(|entity| *entity)?;
        with_call(|call| Ok(matches!(call.subject, Subject::Zone(zone) if zone.holds(&entity))))
    });
}

fn register_hit_properties(api: &mut ApiBuilder) {
    api.engine.register_get("damage", |_: &mut HitHandle| with_hit(|hit| hit.damage));
    api.engine.register_set("damage", |_: &mut HitHandle, damage: Dynamic| -> RhaiResult<()> {
        let damage = super::to_float(&damage)?.max(0.0);
        with_hit(|hit| hit.damage = damage)
    });
    api.add_entry("hit.damage", "The health that it takes.");
    api.engine.register_get("cause", |_: &mut HitHandle| with_hit(|hit| find_word(CAUSE_WORDS, hit.cause)));
    api.add_entry("hit.cause", format!("{}; the last is a hazard or a fall. Read-only.", format_words(CAUSE_WORDS)));
    api.engine.register_get("team", |_: &mut HitHandle| with_hit(|hit| find_word(TEAM_WORDS, hit.team)));
    api.add_entry("hit.team", "The attacker's team. Read-only.");
    api.engine.register_get("x", |_: &mut HitHandle| with_hit(|hit| hit.from.x));
    api.add_entry("hit.x", "Where it comes from. Read-only.");
    api.engine.register_get("y", |_: &mut HitHandle| with_hit(|hit| hit.from.y));
    api.add_entry("hit.y", "The same, vertically. Read-only.");
}

pub(super) fn register_types(api: &mut ApiBuilder) {
    api.engine
        .register_type_with_name::<EntityHandle>("entity")
        .register_type_with_name::<ZoneHandle>("zone")
        .register_type_with_name::<HitHandle>("hit");
    api.section = ApiSection::Entity;
    register_entity_properties(api);
    register_entity_methods(api);
    api.section = ApiSection::Zone;
    register_zone_properties(api);
    api.section = ApiSection::Hit;
    register_hit_properties(api);
}
