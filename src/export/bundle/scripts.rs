//! Copies the scripts that a bundle's kinds use, and finds the kinds and maps that they name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Name;
use crate::export::ExportJob;
use crate::map::{Map, PropertyValue};
use crate::project::overwrite::FileType;
use crate::project::{
    Error, Kind, LoadedMap, MAP_ALIAS_PREFIX, Project, Result, SCRIPT_DIRECTORY, SCRIPT_EXTENSION, files, syntax_of,
};

/// Adds the scripts of the projects of `sources`. Fails if one of them does not compile.
pub fn copy_scripts(job: &mut ExportJob, sources: &[LoadedMap]) -> Result<()> {
    let mut scripts = BTreeMap::new();
    for LoadedMap { project, .. } in sources {
        for (name, script) in project.scripts.iter_used(&project.rules) {
            script.compiled.as_ref()?;
            let first_script = *scripts.entry(name).or_insert(script);
            if first_script.source != script.source {
                let cause = format!("it has the same name as {}; rename one of them", first_script.path.display());
                return Err(Error::new(&script.path, cause));
            }
        }
    }
    for (name, script) in scripts {
        let path = Path::new(SCRIPT_DIRECTORY).join(format!("{name}.{SCRIPT_EXTENSION}"));
        job.add_file(&path, script.source.clone().into_bytes());
        job.copied_sources.push(script.path.clone());
    }
    Ok(())
}

/// Returns the texts in the rules and scripts of `kind`. Any of them may name a kind or a pose.
pub fn list_behaviour_texts(project: &Project, kind: &Kind) -> Vec<Name> {
    let scripts = kind.traits.keys().filter_map(|name| project.scripts.get(name)?.compiled.as_ref().ok());
    let literals = scripts.flat_map(|script| script.literals()).map(|literal| Name::from(*literal));
    kind.rules.iter().flat_map(|rule| rule.iter_values()).map(|value| value.text()).chain(literals).collect()
}

/// Returns each text in the used scripts that `travel_to` may be given on `loaded`, with the map that it names there.
pub fn list_script_destinations(loaded: &LoadedMap) -> Vec<(Name, PathBuf)> {
    let scripts = loaded.project.scripts.iter_used(&loaded.project.rules).map(|(_, script)| script);
    let travelling_scripts = scripts.filter(|script| script.source.contains("travel_to"));
    let literals = travelling_scripts.flat_map(|script| &script.compiled).flat_map(|script| script.literals());
    let destinations = literals.map(|literal| (Name::from(*literal), files::resolve(&loaded.map.directory, literal)));
    destinations
        .filter(|(_, path)| syntax_of(path).is_ok() && FileType::detect_type(path) == Some(FileType::Map))
        .collect()
}

/// Makes the scripts' destinations lead from `map` to their copies. A script's text is never rewritten.
pub fn add_map_aliases(job: &ExportJob, map: &mut Map, loaded: &LoadedMap) {
    for (reference, path) in list_script_destinations(loaded) {
        let Some(index) = job.find_map_index(&path) else { continue };
        let file = Name::from(job.get_map_file(index, super::MAP_EXTENSION).to_string_lossy());
        if file != reference {
            map.properties.set(&format!("{MAP_ALIAS_PREFIX}{reference}"), PropertyValue::File(file));
        }
    }
}
