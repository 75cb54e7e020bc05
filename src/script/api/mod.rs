//! The functions and properties that scripts can use. Each is registered together with its entry in the manual.

mod clauses;
mod comparisons;
mod declaring;
mod entity;
mod game;
mod math;

use std::any::TypeId;

use rhai::{Dynamic, Engine};

pub(super) use self::declaring::collect_options;
pub(super) use self::entity::{EntityHandle, HitHandle, ZoneHandle};
use super::sandbox::RhaiResult;
use crate::Keyword;
use crate::geometry::{DVec2, dvec2};

/// The largest magnitude of a coordinate or a speed that a script can pass to the engine.
const MAX_MAGNITUDE: f64 = 1e7;

crate::keywords! {
    /// A heading of the API reference.
    ApiSection {
        Declarations = "Declarations", Entity = "Entities", Zone = "Zones", Hit = "Hits", Input = "Input",
        Game = "The game", Math = "Mathematics",
    }
}

/// A function or a property in the API reference. Conditions and commands are described by their catalogs.
pub struct ApiEntry {
    /// Its heading.
    pub section: ApiSection,
    /// How it is written, as in `is_free(x, y, width, height)` or `entity.vx`.
    pub signature: String,
    /// What it does.
    pub help: String,
}

/// The arguments of a native function.
struct Arguments<'a, 'b>(&'a [&'b mut Dynamic]);

/// Converts an integer or a float that the engine can compute with.
fn to_number(value: &Dynamic) -> RhaiResult<f64> {
    check_magnitude(to_float(value)?)
}

fn to_float(value: &Dynamic) -> RhaiResult<f64> {
    let number = value.as_float().or_else(|_| value.as_int().map(|integer| integer as f64));
    number.map_err(|_| format!("expected a number, found {value:?}").into())
}

fn check_magnitude(number: f64) -> RhaiResult<f64> {
    if number.abs() <= MAX_MAGNITUDE {
        return Ok(number);
    }
    Err(format!("expected a number from -{MAX_MAGNITUDE} to {MAX_MAGNITUDE}, found {number}").into())
}

/// Returns the value that `word` names among `choices`.
fn find_choice<T: Copy>(choices: &[(T, &str)], word: &str) -> RhaiResult<T> {
    let choice = choices.iter().find(|(_, choice_word)| *choice_word == word).map(|(value, _)| *value);
    choice.ok_or_else(|| {
        let words: Vec<_> = choices.iter().map(|(_, word)| *word).collect();
        format!("expected one of {}, found {word:?}", words.join(", ")).into()
    })
}

impl Arguments<'_, '_> {
    fn get_number(&self, index: usize) -> RhaiResult<f64> {
        to_number(self.0[index])
    }

    /// Returns the arguments at `index` and after it as x and y.
    fn get_point(&self, index: usize) -> RhaiResult<DVec2> {
        Ok(dvec2(self.get_number(index)?, self.get_number(index + 1)?))
    }

    fn get_text(&self, index: usize) -> RhaiResult<rhai::ImmutableString> {
        let value = &*self.0[index];
        value.clone().into_immutable_string().map_err(|_| format!("expected a string, found {value:?}").into())
    }

    fn get_choice<T: Copy>(&self, index: usize, choices: &[(T, &str)]) -> RhaiResult<T> {
        find_choice(choices, &self.get_text(index)?)
    }

    fn get_keyword<T: Keyword>(&self, index: usize) -> RhaiResult<T> {
        self.get_choice(index, T::WORDS)
    }

    fn get_entity(&self, index: usize) -> RhaiResult<EntityHandle> {
        let value = &*self.0[index];
        value.clone().try_cast().ok_or_else(|| format!("expected an entity, found {value:?}").into())
    }
}

struct ApiBuilder<'a> {
    engine: &'a mut Engine,
    section: ApiSection,
    entries: Vec<ApiEntry>,
}

impl ApiBuilder<'_> {
    fn add_entry(&mut self, signature: impl Into<String>, help: impl Into<String>) {
        self.entries.push(ApiEntry { section: self.section, signature: signature.into(), help: help.into() });
    }

    /// Registers a function that accepts arguments of any type, so that it can convert integers and name a mismatch.
    fn register_function<T: Clone + Send + Sync + 'static>(
        &mut self,
        name: &str,
        parameter_count: usize,
        function: impl Fn(Arguments) -> RhaiResult<T> + Send + Sync + 'static,
    ) {
        let types = vec![TypeId::of::<Dynamic>(); parameter_count];
        self.engine.register_raw_fn(name, types, move |_, arguments| function(Arguments(arguments)));
    }

    /// Registers and documents the function or method that `signature` spells, as in `entity.place(x, y)`.
    fn add_function<T: Clone + Send + Sync + 'static>(
        &mut self,
        signature: &str,
        help: &str,
        function: impl Fn(Arguments) -> RhaiResult<T> + Send + Sync + 'static,
    ) {
        let (path, parameters) = signature.split_once('(').unwrap_or((signature, ")"));
        let method_name = path.split_once('.').map(|(_, name)| name);
        let parameter_count = if parameters == ")" { 0 } else { parameters.split(',').count() };
        self.register_function(
            method_name.unwrap_or(path),
            parameter_count + usize::from(method_name.is_some()),
            function,
        );
        self.add_entry(signature, help);
    }
}

/// Adds the API to `engine`, and returns its reference.
pub(super) fn register_api(engine: &mut Engine) -> Vec<ApiEntry> {
    comparisons::register_operators(engine);
    let mut builder = ApiBuilder { engine, section: ApiSection::Declarations, entries: Vec::new() };
    declaring::register_functions(&mut builder);
    entity::register_types(&mut builder);
    game::register_functions(&mut builder);
    math::register_functions(&mut builder);
    clauses::register_functions(&mut builder);
    builder.entries
}

/// Returns the API reference.
pub fn list_api_entries() -> Vec<ApiEntry> {
    register_api(&mut Engine::new_raw())
}
