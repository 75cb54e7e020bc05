//! Rhai files as traits of entities and zones.
//!
//! A script's top level runs once, when it is loaded, and declares constants, fields and state. Its functions with
//! the names of [`HOOKS`] run inside [`step`](crate::engine::step). All that differs between entities is in the trait
//! memory, so a script is rewound, hashed and saved like any other trait.

mod api;
mod call;
mod declarations;
mod hooks;
mod sandbox;
mod script_trait;
mod source;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rhai::{AST, Scope};

pub use self::api::{ApiEntry, ApiSection, list_api_entries};
use self::declarations::Declarations;
use self::hooks::Hook;
pub use self::hooks::{HOOKS, HookDescription};
pub use self::sandbox::list_limits;
use self::script_trait::{InvalidScript, ScriptTrait};
use self::source::SourceIndex;
pub use self::source::{Token, TokenKind, tokenize};
use crate::engine::rules::Subjects;
use crate::engine::{Registry, ScriptError, Setting, Trait, TraitType, ZoneTrait};

/// The text of a new script for zones.
pub const ZONE_TEMPLATE: &str = include_str!("zone_template.rhai");
/// The text of a new script for entities.
pub const TEMPLATE: &str = include_str!("template.rhai");

/// A compiled script.
pub struct Script {
    path: PathBuf,
    /// The name of the trait.
    name: String,
    ast: AST,
    source_index: SourceIndex,
    declarations: Declarations,
    /// Whether it defines each hook, by the discriminant of [`Hook`].
    defined_hooks: [bool; HOOKS.len()],
    subjects: Subjects,
}

impl Script {
    /// Compiles `source`, the text of the file at `path`, and runs its top level.
    pub fn compile(path: &Path, source: &str) -> Result<Self, ScriptError> {
        let ast = sandbox::compile_source(path, source)?;
        let source_index = SourceIndex::new(source);
        let to_error =
            |(name, message): (String, String)| ScriptError::new(path, source_index.find_line(&name), message);
        let (defined_hooks, subjects) = hooks::find_hooks(&ast).map_err(to_error)?;
        let mut scope = Scope::new();
        let (result, options) = api::collect_options(|| sandbox::run_top_level(&ast, &mut scope));
        result.map_err(|error| sandbox::convert_error(path, &error, Some(1)))?;
        let declarations = Declarations::new(&scope, &source_index, options).map_err(to_error)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(Self { path: path.into(), name, ast, source_index, declarations, defined_hooks, subjects })
    }

    /// The string literals of the source. Any of them may name a kind, a pose or an item.
    pub fn literals(&self) -> &[&'static str] {
        &self.source_index.literals
    }

    fn has_hook(&self, hook: Hook) -> bool {
        self.defined_hooks[hook as usize]
    }
}

/// Adds a script to `registry` as the trait `name`. One that does not compile becomes a trait that reports its error
/// as soon as it runs, so that a game in progress pauses instead of silently losing a behaviour.
pub fn register_script(registry: &mut Registry, name: &str, compiled: &Result<Arc<Script>, ScriptError>) {
    let script = match compiled {
        Ok(script) => script,
        Err(error) => {
            let invalid_script = InvalidScript(error.clone());
            let create_trait = move |_: &[Setting]| invalid_script.clone();
            return add_trait_types(registry, name, &error.to_string(), &[], Subjects::All, create_trait);
        }
    };
    let shared_script = script.clone();
    let create_trait = move |values: &[Setting]| ScriptTrait::new(shared_script.clone(), values);
    let fields = &script.declarations.fields;
    add_trait_types(registry, name, &script.source_index.help, fields, script.subjects, create_trait);
}

fn add_trait_types<T: Trait + ZoneTrait + 'static>(
    registry: &mut Registry,
    name: &str,
    help: &str,
    fields: &[(&'static str, crate::engine::Field)],
    subjects: Subjects,
    create_trait: impl Fn(&[Setting]) -> T + Clone + Send + Sync + 'static,
) {
    if subjects.includes(false) {
        let create_trait = create_trait.clone();
        let factory = move |values: &[Setting]| Box::new(create_trait(values)) as Box<dyn Trait>;
        registry.add_type(name, TraitType::new(help, fields.iter().cloned(), factory));
    }
    if subjects.includes(true) {
        let factory = move |values: &[Setting]| Box::new(create_trait(values)) as Box<dyn ZoneTrait>;
        registry.add_zone_type(name, TraitType::new(help, fields.iter().cloned(), factory));
    }
}
