//! One HTML file that plays the game: the player module, a bundle, and the script that connects them to the browser.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use indexmap::IndexMap;

use super::{ExportJob, Format, bundle};
use crate::Name;
use crate::engine::Registry;
use crate::map::Shape;
use crate::project::{
    AssetCache, Error, LoadedMap, Result, Stage, Workspace, builtin_path, export_mark, files, first_map,
};
use crate::render::prerendered_text::render_text_files;
use crate::web::{Manifest, Package};

pub const FORMAT: Format = Format {
    name: "web",
    about: "One `index.html` that plays the whole game in a browser, with no server.",
    extensions: &[],
    checkout_directories: &[],
    write,
    list_losses: bundle::FORMAT.list_losses,
};

const PAGE_FILE: &str = "index.html";
/// The gzip-compressed player with the built-in traits.
const BUILTIN_MODULE: &str = "assets/web/player.wasm.gz";
/// The export by which the page's script starts a player.
const START_FUNCTION: &str = "playtile_start_v1";
/// The export that `web_player!` adds.
const REGISTER_FUNCTION: &str = "playtile_register_traits";
/// Browsers limit the length of a string to about 512 MiB, and base64 adds a third.
const MAX_PACKAGE_BYTES: usize = 256 << 20;

const BUILD_INSTRUCTIONS: &str = "\
To build a player that has it:
  1. Create a library crate with `crate-type = [\"cdylib\"]` that depends on playtile with `default-features = false, features = [\"web\"]`.
  2. In its lib.rs, write `playtile::web_player!(registry());`, where `registry` returns the game's `Registry`.
  3. Run `rustup target add wasm32-unknown-unknown` and `cargo build --release --target wasm32-unknown-unknown`.
  4. Set `web_player` in playtile.json to the path of the .wasm file, and export again.";

/// Returns the traits that the kinds of the job's maps use and that are neither built in nor scripts, each with a kind
/// that uses it and the project file.
fn list_rust_traits<'a>(job: &'a ExportJob) -> IndexMap<&'a Name, (&'a Name, &'a Path)> {
    let Registry { entity_traits, zone_traits } = &*job.workspace.registry;
    let mut traits = IndexMap::new();
    for LoadedMap { project, .. } in &job.maps {
        for matched in project.rules.all_kinds() {
            for name in matched.kind.traits.keys().filter(|name| project.scripts.get(name).is_none()) {
                let is_built_in = if matched.is_zone {
                    zone_traits.get(name.as_str()).is_some_and(|trait_type| trait_type.built_in)
                } else {
                    entity_traits.get(name.as_str()).is_some_and(|trait_type| trait_type.built_in)
                };
                if !is_built_in {
                    traits.entry(name).or_insert((matched.name, project.file.path.as_path()));
                }
            }
        }
    }
    traits
}

fn compress_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to a `Vec` cannot fail")
}

/// Returns the compressed player module: the one that the project of `start_map` names, or else the built-in one.
/// Fails if it lacks a trait that the game needs.
fn load_module(job: &ExportJob, start_map: &LoadedMap) -> Result<Cow<'static, [u8]>> {
    let custom_path = start_map.project.rules.web_player.as_deref();
    let custom_module = custom_path.map(|path| files::read(path).map(|module| (path, module))).transpose()?;
    // A module cannot be run here, but it contains the names of its exports and traits.
    let contains_text = |text: &str| {
        custom_module.as_ref().is_some_and(|(_, module)| memchr::memmem::find(module, text.as_bytes()).is_some())
    };
    if let Some((path, module)) = &custom_module
        && !(module.starts_with(b"\0asm") && contains_text(START_FUNCTION) && contains_text(REGISTER_FUNCTION))
    {
        let cause = "`web_player` must name a WebAssembly module that was built with `playtile::web_player!` from this \
                     version of Playtile";
        return Err(Error::new(path, cause));
    }
    let mut missing_traits = list_rust_traits(job);
    missing_traits.retain(|name, _| !contains_text(name));
    if let Some((_, (_, project_path))) = missing_traits.first() {
        let names: Vec<_> =
            missing_traits.iter().map(|(name, (kind, _))| format!("`{name}` (kind `{kind}`)")).collect();
        let player = custom_path.map_or("the built-in web player".into(), files::display_path);
        let cause = format!("{player} lacks the game's own Rust trait {}. {BUILD_INSTRUCTIONS}", names.join(", "));
        return Err(Error::new(project_path, cause));
    }
    match custom_module {
        Some((_, module)) => Ok(compress_bytes(&module).into()),
        None => files::read(&builtin_path(BUILTIN_MODULE)),
    }
}

/// Moves the files of the bundle out of `job`.
fn take_package(job: &mut ExportJob, start_index: usize) -> Result<Package> {
    let to_package_path = |path: &Path| path.to_string_lossy().replace('\\', "/");
    let map_files = std::mem::take(&mut job.map_files);
    let start = to_package_path(&map_files[&start_index]);
    let LoadedMap { map, project, .. } = &job.maps[start_index];
    let preset = job.workspace.find_unnamed_preset(&project.file, map).map(str::to_owned);
    let manifest = Manifest { start, preset, ..Manifest::default() };
    let mut package = Package { manifest, ..Package::default() };
    for (index, file) in &map_files {
        let path = files::reference(job.maps[start_index].project.file.directory(), &job.maps[*index].path);
        package.manifest.maps.insert(to_package_path(file), path);
    }
    for (path, content) in std::mem::take(&mut job.files) {
        let mut bytes = Vec::new();
        content.write_to(&mut bytes).map_err(|error| Error::io(&path, &error))?;
        package.files.insert(to_package_path(&path), bytes);
    }

    let has_text = |index: usize| job.maps[index].map.objects().any(|object| matches!(object.shape, Shape::Text(_)));
    let maps_with_text: Vec<_> = map_files.iter().filter(|(index, _)| has_text(**index)).collect();
    if !maps_with_text.is_empty() {
        // The pictures are named by the text as the player will read it.
        let assets = Arc::new(AssetCache::new(package.clone().into_source(), None));
        let bundle = Workspace { assets, ..Workspace::default() };
        for (index, file) in maps_with_text {
            let text_files = render_text_files(&bundle.open(file)?.map);
            package.files.extend(text_files.map_err(|cause| Error::new(&job.maps[*index].path, cause))?);
        }
    }
    Ok(package)
}

fn format_page(title: &str, module: &[u8], package: &[u8]) -> Vec<u8> {
    let mut page = String::new();
    let mut remaining = include_str!("page.html");
    // One pass, so that a placeholder in `title` is not replaced.
    while let Some((text, rest)) = remaining.split_once("{{")
        && let Some((placeholder, rest)) = rest.split_once("}}")
    {
        page += text;
        match placeholder {
            "title" => page += &quick_xml::escape::escape(title),
            "style" => page += include_str!("page.css"),
            "script" => page += include_str!("page.js"),
            "module" => BASE64_STANDARD.encode_string(module, &mut page),
            "package" => BASE64_STANDARD.encode_string(compress_bytes(package), &mut page),
            _ => unreachable!("page.html has the unknown placeholder {placeholder}"),
        }
        remaining = rest;
    }
    page += remaining;
    export_mark::mark_map(page.into_bytes(), crate::map::Syntax::Xml)
}

fn write(job: &mut ExportJob) -> Result<()> {
    let start_index = job.add_source_map(&first_map(&job.source)?)?;
    let start_map = job.maps[start_index].clone();
    // A start map that cannot be played is reported here, and not by the page.
    Stage::new(&start_map, &job.workspace.registry)?;
    (bundle::FORMAT.write)(job)?;
    let module = load_module(job, &start_map)?;
    job.copied_sources.extend(start_map.project.rules.web_player.clone());
    let package = take_package(job, start_index)?.to_bytes();
    if package.len() > MAX_PACKAGE_BYTES {
        let limit = MAX_PACKAGE_BYTES >> 20;
        let cause = format!("the game has {} bytes, over the limit of {limit} MiB for a page", package.len());
        return Err(Error::new(&job.source, cause));
    }
    // The page is marked, so that it needs no manifest beside it.
    job.manifest_key = None;
    let page = format_page(&start_map.project.get_title(), &module, &package);
    job.files.insert(PAGE_FILE.into(), page.into());
    Ok(())
}
