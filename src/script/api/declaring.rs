//! The functions of a script's top level.

use std::cell::RefCell;

use rhai::Dynamic;

use super::entity::TAG_WORDS;
use super::{ApiBuilder, Arguments, to_float};
use crate::Name;
use crate::engine::{Field, FieldType, Role, Setting, SettingType, SlotType, Tags};
use crate::script::declarations::{Options, Quantity};
use crate::script::sandbox::RhaiResult;

/// Creates a role.
type RoleFactory = fn() -> Role;

thread_local! {
    /// The options of the script whose top level is running.
    static OPTIONS: RefCell<Option<Options>> = const { RefCell::new(None) };
}

/// Runs the top level of a script, and returns the options that it has set.
pub(in crate::script) fn collect_options<T>(run_top_level: impl FnOnce() -> T) -> (T, Options) {
    OPTIONS.set(Some(Options::default()));
    let result = run_top_level();
    (result, OPTIONS.take().unwrap_or_default())
}

fn update_options(update: impl FnOnce(&mut Options)) -> RhaiResult<()> {
    let result = OPTIONS.with_borrow_mut(|options| options.as_mut().map(update));
    result.ok_or_else(|| "this function can be called only at the top level of a script".into())
}

fn declare_field(default: &Dynamic) -> RhaiResult<Field> {
    Ok(if let Ok(flag) = default.as_bool() {
        flag.declare()
    } else if let Ok(text) = default.as_immutable_string_ref() {
        Name::from(text.as_str()).declare()
    } else {
        let field = super::to_number(default)?.declare();
        if default.is_int() { Field { field_type: FieldType::Integer, ..field } } else { field }
    })
}

fn declare_field_with_range(arguments: Arguments) -> RhaiResult<Field> {
    let [default, min, max] = [arguments.get_number(0)?, arguments.get_number(1)?, arguments.get_number(2)?];
    if !(min..=max).contains(&default) {
        return Err(format!("the default {default} is outside the range {min} to {max}").into());
    }
    Ok(Field { range: Some([min, max]), ..declare_field(arguments.0[0])? })
}

fn declare_choice(arguments: Arguments) -> RhaiResult<Field> {
    let words = arguments.0[0].as_array_ref().ok().filter(|words| !words.is_empty());
    let values = words.ok_or("expected an array of words")?.iter().map(|word| word.to_string().into()).collect();
    Ok(Field { field_type: FieldType::Choice, values, ..Field::default() })
}

fn set_role(arguments: Arguments) -> RhaiResult<()> {
    let roles: [(RoleFactory, &str); 6] = [
        (|| Role::Goal(Name::default()), "goal"),
        (|| Role::Switch, "switch"),
        (|| Role::Hazard, "hazard"),
        (|| Role::Medium, "medium"),
        (|| Role::Checkpoint, "checkpoint"),
        (|| Role::Arena, "arena"),
    ];
    let role = arguments.get_choice(0, &roles)?();
    update_options(|options| options.role = role)
}

pub(super) fn register_functions(api: &mut ApiBuilder) {
    api.engine.register_type_with_name::<Field>("field").register_type_with_name::<Quantity>("quantity");
    api.add_function(
        "field(default)",
        "A field of the default's type: `1.0` is a number, `1` an integer, `true` a flag and `\"a\"` a text.",
        |arguments| declare_field(arguments.0[0]),
    );
    api.add_function("field(default, min, max)", "A number or an integer within a range.", declare_field_with_range);
    api.add_function("choice_field(words)", "One of an array of words. The first is the default.", declare_choice);
    api.add_function("kind_field(default)", "The name of an entity kind.", |arguments| {
        let default = Some(Setting::Text(arguments.get_text(0)?.as_str().into()));
        Ok(Field { field_type: FieldType::Kind, default, ..Field::default() })
    });
    api.add_function("link_field()", "The id of another object, or 0.", |_| {
        Ok(Field { field_type: FieldType::Link, ..Field::default() })
    });
    api.add_function("seconds(initial)", "State that is a duration.", |arguments| {
        Ok(Quantity(SlotType::Seconds, to_float(arguments.0[0])?))
    });
    api.add_function("pixels(initial)", "State that is a length.", |arguments| {
        Ok(Quantity(SlotType::Distance, to_float(arguments.0[0])?))
    });
    api.add_function(
        "collides_with(tag)",
        "Calls `collides` only for entities with this tag. It can be repeated for more tags.",
        |arguments| {
            let tag = arguments.get_choice(0, TAG_WORDS)?;
            update_options(|options| *options.collision_mask.get_or_insert(Tags::NONE) |= tag)
        },
    );
    api.add_function(
        "follows_field(name)",
        "Tells the solver that the entity moves along the object in this link field.",
        |arguments| {
            let name = arguments.get_text(0)?.to_string();
            update_options(|options| options.followed_field = Some(name))
        },
    );
    api.add_function(
        "has_role(role)",
        "Tells the solver that a zone is a `goal`, `switch`, `hazard`, `medium`, `checkpoint` or `arena`.",
        set_role,
    );
    api.add_function("affects_all()", "Calls `inside` for every entity that falls, not only the player.", |_| {
        update_options(|options| options.affects_all = true)
    });
    api.add_function("resets_on_entry()", "It starts afresh when the player enters its map again.", |_| {
        update_options(|options| options.resets_on_entry = true)
    });
    api.add_function("needs_center()", "An entity is inside the zone only when its centre is.", |_| {
        update_options(|options| options.needs_center = true)
    });
}
