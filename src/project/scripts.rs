//! The scripts of a project: its `.rhai` files, each of which is a trait.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::{AssetCache, Error, Result, Rules, files};
use crate::engine::{Registry, ScriptError};
use crate::{Name, format};

/// The extension of a script's file.
pub const SCRIPT_EXTENSION: &str = "rhai";
/// The directory for scripts, beside the project file. Scripts directly beside that file are found too.
pub const SCRIPT_DIRECTORY: &str = "scripts";

/// A script as it is on disk.
pub struct ScriptFile {
    /// The absolute path.
    pub path: PathBuf,
    /// The text.
    pub source: String,
    /// The compiled script, or its first error.
    #[cfg(feature = "scripts")]
    pub compiled: std::result::Result<Arc<crate::script::Script>, ScriptError>,
}

impl ScriptFile {
    pub(super) fn load(path: &Path, assets: &AssetCache) -> Result<Self> {
        let source = assets.parse(path, |bytes| format::decode_text(bytes).map(Cow::into_owned))?;
        Ok(Self {
            path: path.into(),
            #[cfg(feature = "scripts")]
            compiled: crate::script::Script::compile(path, &source).map(Arc::new),
            source,
        })
    }
}

/// The scripts of a project, by trait name.
#[derive(Clone, Default)]
pub struct Scripts(IndexMap<Name, Arc<ScriptFile>>);

impl Scripts {
    /// Loads the scripts of the project in `directory`. Unreadable ones are added to `errors`.
    pub(super) fn load(directory: &Path, assets: &AssetCache, errors: &mut Vec<Error>) -> Self {
        let mut scripts = IndexMap::<Name, Arc<ScriptFile>>::new();
        for directory in [&directory.join(SCRIPT_DIRECTORY), directory] {
            let paths = assets.list_files(directory, SCRIPT_EXTENSION).unwrap_or_else(|error| {
                errors.push(error);
                Arc::default()
            });
            for path in paths.iter() {
                let name = Name::from(&*files::stem(path));
                match assets.get_script(path) {
                    Ok(_) if scripts.contains_key(&name) => {
                        errors.push(Error::new(path, format!("another script is also called `{name}`")));
                    }
                    Ok(script) => _ = scripts.insert(name, script),
                    Err(error) => errors.push(error),
                }
            }
        }
        Self(scripts)
    }

    /// Returns the script of the trait `name`.
    pub fn get(&self, name: &str) -> Option<&Arc<ScriptFile>> {
        self.0.get(name)
    }

    /// Iterates over the scripts with their trait names.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Arc<ScriptFile>)> {
        self.0.iter()
    }

    /// Iterates over the scripts that a kind of `rules` has as a trait.
    pub fn iter_used(&self, rules: &Rules) -> impl Iterator<Item = (&Name, &Arc<ScriptFile>)> {
        self.iter().filter(|(name, _)| rules.all_kinds().any(|matched| matched.kind.traits.contains_key(*name)))
    }

    /// Returns `registry` with the scripts added, or `None` if there are none. A script replaces a trait of its name.
    #[cfg(feature = "scripts")]
    pub(super) fn extend_registry(&self, registry: &Registry) -> Option<Registry> {
        let mut registry = (!self.0.is_empty()).then(|| registry.clone())?;
        for (name, script) in self.iter() {
            crate::script::register_script(&mut registry, name, &script.compiled);
        }
        Some(registry)
    }

    #[cfg(not(feature = "scripts"))]
    pub(super) fn extend_registry(&self, _registry: &Registry) -> Option<Registry> {
        None
    }

    /// Fails if a kind of `rules` uses a script and this build cannot run scripts.
    pub(super) fn check_support(&self, rules: &Rules) -> Result<()> {
        if !cfg!(feature = "scripts")
            && let Some((_, script)) = self.iter_used(rules).next()
        {
            let cause = "this build cannot run scripts; enable the Cargo feature `scripts` of playtile";
            return Err(Error::new(&script.path, cause));
        }
        Ok(())
    }
}

impl From<&ScriptError> for Error {
    fn from(error: &ScriptError) -> Self {
        let line = error.line.map(|line| format!("line {line}: ")).unwrap_or_default();
        Self::new(&error.path, format!("{line}{}", error.format_cause()))
    }
}
