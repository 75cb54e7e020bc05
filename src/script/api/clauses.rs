//! The conditions and commands of rules, as functions whose arguments are their fields.

use rhai::Dynamic;

use super::{ApiBuilder, Arguments, find_choice};
use crate::engine::rules::{COMMANDS, CONDITIONS, ClauseDescription, ClauseType, Context, SYMBOL_FIELDS, Subject};
use crate::engine::{Field, FieldType, KindRef, Level, Setting};
use crate::script::call::{Call, with_call, with_context};
use crate::script::sandbox::{MAX_NAME_COUNT, RhaiResult, spend_operations};

/// The cost of converting the arguments and building the clause, in operations.
const CLAUSE_COST: u64 = 5;

/// Returns the archetype of the entity kind `name`. An empty name is no kind, as in a field that is not set.
pub(super) fn find_kind(level: &Level, name: &str) -> RhaiResult<KindRef> {
    let index = level.archetypes.iter().position(|archetype| archetype.kind.eq_ignore_ascii_case(name));
    if index.is_none() && !name.is_empty() {
        return Err(format!("there is no entity kind {name:?}").into());
    }
    Ok(KindRef(index.map(|index| index as u32)))
}

/// Converts the argument at `index` to the value of `field`. Numbers are clamped to its range.
fn convert_argument(
    call: &Call,
    arguments: &Arguments,
    index: usize,
    (name, field): &(&str, Field),
) -> RhaiResult<Setting> {
    let value: &Dynamic = arguments.0[index];
    Ok(match field.field_type {
        FieldType::Flag => {
            Setting::Flag(value.as_bool().map_err(|_| format!("expected true or false, found {value:?}"))?)
        }
        FieldType::Number | FieldType::Integer if value.is_bool() => {
            Setting::Number((value.as_bool() == Ok(true)).into())
        }
        FieldType::Link => Setting::Number(super::to_float(value)?),
        FieldType::Number | FieldType::Integer => Setting::Number(field.clamp(arguments.get_number(index)?)),
        FieldType::Kind => {
            let level = call.tick.as_ref().map(|tick| tick.level).ok_or("`start` cannot spawn entities")?;
            let KindRef(archetype) = find_kind(level, &arguments.get_text(index)?)?;
            archetype.map_or(Setting::Flag(false), |archetype| Setting::Number(archetype.into()))
        }
        FieldType::Choice => {
            let word = arguments.get_text(index)?;
            if !field.values.iter().any(|choice| choice == word.as_str()) {
                find_choice(&field.values.iter().map(|choice| ((), choice.as_str())).collect::<Vec<_>>(), &word)?;
            }
            Setting::Text(word.as_str().into())
        }
        _ if SYMBOL_FIELDS.contains(name) => {
            Setting::Text(call.script_trait.find_symbol(&arguments.get_text(index)?)?.into())
        }
        _ => Setting::Text(value.to_string().into()),
    })
}

fn convert_arguments(
    description: &ClauseDescription,
    arguments: &Arguments,
) -> RhaiResult<smallvec::SmallVec<Setting, 3>> {
    spend_operations(CLAUSE_COST)?;
    with_call(|call| {
        let is_zone = matches!(call.subject, Subject::Zone(_));
        if !description.subjects.includes(is_zone) {
            let subject = if is_zone { "a zone" } else { "an entity" };
            return Err(format!("`{}` is not available to {subject}", description.name).into());
        }
        let fields = description.fields.iter().take(arguments.0.len()).enumerate();
        fields.map(|(index, field)| convert_argument(call, arguments, index, field)).collect()
    })
}

/// Registers `clause_type` for each number of arguments, because trailing ones are optional.
fn register_clause<T: ?Sized + 'static, R: Clone + Send + Sync + 'static>(
    api: &mut ApiBuilder,
    clause_type: &'static ClauseType<T>,
    run: fn(&T, &mut Context) -> RhaiResult<R>,
) {
    let description = &clause_type.description;
    for parameter_count in 0..=description.fields.len() {
        api.register_function(description.name, parameter_count, move |arguments| {
            let clause = (clause_type.build)(&convert_arguments(description, &arguments)?);
            with_context(|context| run(&clause, context))
        });
    }
}

pub(super) fn register_functions(api: &mut ApiBuilder) {
    for clause_type in &CONDITIONS.0 {
        register_clause(api, clause_type, |condition, context| Ok(condition.test(context)));
    }
    for clause_type in &COMMANDS.0 {
        register_clause(api, clause_type, |command, context| {
            context.run_command(command);
            let belongings = context.tick.belongings();
            if belongings.items.len() + belongings.variables.iter().len() > MAX_NAME_COUNT {
                return Err(format!("the game has more than {MAX_NAME_COUNT} distinct items and variables").into());
            }
            Ok(())
        });
    }
}
