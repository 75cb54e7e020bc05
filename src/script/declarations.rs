//! What the top level of a script declares: constants, fields, state and options.

use rhai::{Dynamic, Scope};

use super::sandbox::charge_for_value;
use super::source::SourceIndex;
use crate::engine::{Field, Role, SlotType, Symbol, Tags, intern};

/// The initial value of a state variable with a unit, as `seconds` and `pixels` return it.
#[derive(Clone)]
pub(super) struct Quantity(pub SlotType, pub f64);

/// What a script tells the engine and the tools about itself.
#[derive(Clone, Default)]
pub(super) struct Options {
    /// The entities that `collides` is called for. `None` is all.
    pub collision_mask: Option<Tags>,
    pub role: Role,
    pub affects_all: bool,
    pub needs_center: bool,
    pub resets_on_entry: bool,
    /// The name of the link field whose object the entity moves along.
    pub followed_field: Option<String>,
}

/// A top-level `let`.
pub(super) struct StateVariable {
    pub name: Symbol,
    pub slot_type: SlotType,
    pub initial_value: f64,
}

impl StateVariable {
    fn new(name: &str, value: &Dynamic) -> Option<Self> {
        let Quantity(slot_type, initial_value) = if let Ok(flag) = value.as_bool() {
            Quantity(SlotType::Flag, flag.into())
        } else if let Ok(integer) = value.as_int() {
            Quantity(SlotType::Integer, integer as f64)
        } else if let Ok(number) = value.as_float() {
            Quantity(SlotType::Number, number)
        } else {
            value.clone().try_cast()?
        };
        Some(Self { name: intern(name), slot_type, initial_value })
    }

    /// Converts a value of the trait memory to the variable's type.
    pub fn decode(&self, number: f64) -> Dynamic {
        match self.slot_type {
            SlotType::Flag => (number != 0.0).into(),
            SlotType::Integer => (number as i64).into(),
            _ => number.into(),
        }
    }

    /// Converts the variable's value for the trait memory, or returns why its type is wrong.
    pub fn encode(&self, value: &Dynamic) -> Result<f64, String> {
        let as_integer = || value.as_int().map(|integer| integer as f64);
        let (number, expected) = match self.slot_type {
            SlotType::Flag => (value.as_bool().map(f64::from), "true or false"),
            SlotType::Integer => (as_integer(), "an integer (declare it as 0.0 to allow fractions)"),
            _ => (value.as_float().or_else(|_| as_integer()), "a finite number"),
        };
        let number = number.ok().filter(|number| number.is_finite());
        number.ok_or_else(|| format!("the state `{}` is {value:?}, expected {expected}", self.name))
    }
}

#[derive(Default)]
pub(super) struct Declarations {
    /// The constants that are not fields.
    pub constants: Vec<(Symbol, Dynamic)>,
    pub fields: Vec<(Symbol, Field)>,
    pub state_variables: Vec<StateVariable>,
    pub options: Options,
}

impl Declarations {
    /// Reads the `scope` that the top level has left. An error has a variable's name and a message.
    pub fn new(scope: &Scope, source_index: &SourceIndex, options: Options) -> Result<Self, (String, String)> {
        let mut declarations = Self { options, ..Self::default() };
        let mut names = Vec::new();
        for (name, is_constant, value) in scope.iter() {
            let to_error = |message: &str| (name.to_owned(), format!("`{name}` {message}"));
            if names.contains(&name) {
                return Err(to_error("is declared twice"));
            }
            names.push(name);
            if let Some(field) = value.clone().try_cast::<Field>() {
                if !is_constant {
                    return Err(to_error("is a field, so it must be declared with `const`"));
                }
                declarations.fields.push((intern(name), Field { help: source_index.get_help(name).into(), ..field }));
            } else if is_constant {
                let (result, _) = super::sandbox::run_with_limit(i64::MAX, || charge_for_value(name, &value));
                result.map_err(|_| to_error("exceeds the size limit of a value"))?;
                declarations.constants.push((intern(name), value));
            } else {
                let message = "is state, which must be a number, true or false; for a named state use `set_state`";
                declarations.state_variables.push(StateVariable::new(name, &value).ok_or_else(|| to_error(message))?);
            }
        }
        Ok(declarations)
    }
}
