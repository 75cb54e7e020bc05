//! Decides whether a command may replace an existing file.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::search::{MAX_DIRECTORY_DEPTH, list_files};
use super::source::DEFAULT_SOURCE;
use super::{
    AssetCache, AtlasSource, Error, PROJECT_FILE, ProjectFile, Result, export_mark, files, load_atlas, read_map,
};
use crate::format;
use crate::parallel::map_in_parallel;

/// The top-level keys by which a preset is recognized.
const PRESET_KEYS: [&str; 6] = ["preset", "entities", "zones", "atlases", "world", "exports"];

/// The keys that together mark a JSON file as a map.
const JSON_MAP_KEYS: [&str; 2] = ["\"layers\"", "\"tilewidth\""];
/// The root element of an XML map is looked for within this many bytes first.
const PREFIX_BYTES: u64 = 4096;

/// The type of a file's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    /// A TMX or TMJ map.
    Map,
    /// A TSX or TSJ tileset.
    Tileset,
    /// A TX or TJ template.
    Template,
    /// A raster image.
    Image,
    /// A sprite atlas.
    Atlas,
    /// An inputs file.
    Playtest,
    /// A `playtile.json` or a preset.
    ProjectFile,
    /// A `.tiled-project`.
    TiledProject,
    /// A `.world` file.
    World,
    /// The manifest of an exported directory.
    ExportManifest,
}

impl fmt::Display for FileType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Map => "a map",
            Self::Tileset => "a tileset",
            Self::Template => "a template",
            Self::Image => "an image",
            Self::Atlas => "an atlas",
            Self::Playtest => "a playtest",
            Self::ProjectFile => "a project file",
            Self::TiledProject => "a Tiled project",
            Self::World => "a world",
            Self::ExportManifest => "an export manifest",
        })
    }
}

impl FileType {
    /// Returns the type that the name of `path` is reserved for. `.json` and `.xml` are not reserved.
    pub fn from_name(path: &Path) -> Option<Self> {
        let name = files::name(path).to_lowercase();
        Some(match files::extension(path).as_str() {
            _ if name == PROJECT_FILE => Self::ProjectFile,
            _ if name == export_mark::MANIFEST => Self::ExportManifest,
            "tmx" | "tmj" => Self::Map,
            "tsx" | "tsj" => Self::Tileset,
            "tx" | "tj" => Self::Template,
            "png" | "jpg" | "jpeg" | "gif" | "bmp" | "webp" | "svg" | "ase" | "aseprite" => Self::Image,
            "atlas" => Self::Atlas,
            "inputs" => Self::Playtest,
            "tiled-project" => Self::TiledProject,
            "world" => Self::World,
            _ => return None,
        })
    }

    /// Returns the type of a file with the content `bytes`, without validating it.
    pub fn from_content(bytes: &[u8]) -> Option<Self> {
        if let Ok(text) = format::decode_text(bytes) {
            let file_type = match text.trim_start().chars().next() {
                Some('<') => Self::from_xml(&text),
                Some('{') => Self::from_json(&text),
                _ => is_playtest(&text).then_some(Self::Playtest),
            };
            if file_type.is_some() {
                return file_type;
            }
        }
        if image::guess_format(bytes).is_ok() {
            return Some(Self::Image);
        }
        format::atlas::read_atlas(bytes).is_ok().then_some(Self::Atlas)
    }

    fn from_xml(text: &str) -> Option<Self> {
        let mut tags = text.split('<').skip(1);
        let root = tags.find(|tag| tag.starts_with(char::is_alphabetic))?;
        Self::from_tiled_name(root.split(|character: char| !character.is_alphanumeric()).next()?)
    }

    fn from_json(text: &str) -> Option<Self> {
        // This avoids parsing a large map, and also recognizes a truncated one.
        if JSON_MAP_KEYS.iter().all(|key| text.contains(key)) {
            return Some(Self::Map);
        }
        let json: Value = serde_json::from_str(text).ok()?;
        let has_key = |key: &str| json.get(key).is_some();
        match json["type"].as_str().and_then(Self::from_tiled_name) {
            None if has_key("tilewidth") => Some(Self::Tileset),
            None if has_key("propertyTypes") => Some(Self::TiledProject),
            None if PRESET_KEYS.into_iter().any(has_key) => Some(Self::ProjectFile),
            file_type => file_type,
        }
    }

    fn from_tiled_name(name: &str) -> Option<Self> {
        match name {
            "map" => Some(Self::Map),
            "tileset" => Some(Self::Tileset),
            "template" => Some(Self::Template),
            "world" => Some(Self::World),
            _ => None,
        }
    }

    /// Returns the type of the existing file at `path`: by its content, or else by its name.
    pub fn detect_type(path: &Path) -> Option<Self> {
        // A symbolic link is written through, so the name of its target counts.
        let by_name = Self::from_name(&path.canonicalize().ok()?);
        if matches!(by_name, Some(Self::ProjectFile | Self::TiledProject | Self::ExportManifest)) {
            return by_name;
        }
        if is_map_file(path).unwrap_or(false) {
            return Some(Self::Map);
        }
        files::read(path).ok().and_then(|bytes| Self::from_content(&bytes)).or(by_name)
    }
}

/// Recognizes a UTF-8 map, which may be hundreds of megabytes long, without loading it.
fn is_map_file(path: &Path) -> io::Result<bool> {
    if !path.is_file() {
        return Ok(false);
    }
    let prefix = files::read_prefix(path, PREFIX_BYTES)?;
    let text = String::from_utf8_lossy(&prefix);
    Ok(match text.chars().next() {
        Some('<') => FileType::from_xml(&text) == Some(FileType::Map),
        Some('{') => files::contains_text(path, JSON_MAP_KEYS[0])? && files::contains_text(path, JSON_MAP_KEYS[1])?,
        _ => false,
    })
}

/// Whether `text` has a line of the form `TICKS BUTTONS`, and only directives and comments before it.
fn is_playtest(text: &str) -> bool {
    const DIRECTIVES: [&str; 8] = ["version", "map", "preset", "start", "facing", "item", "expect", "at"];
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut keywords = lines.map(|line| line.split_once(char::is_whitespace).map_or("", |(keyword, _)| keyword));
    keywords.find(|keyword| !DIRECTIVES.contains(keyword)).is_some_and(|ticks| ticks.parse::<u32>().is_ok())
}

/// Fails unless a file of type `new_type` may be written to `path`.
///
/// The name must not be reserved for another type, and an existing file must be empty or of the same type.
pub fn check_overwrite(path: &Path, new_type: FileType) -> Result<()> {
    let has_content = path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
    let existing_type = if has_content { FileType::detect_type(path) } else { Some(new_type) };
    let cause = match (existing_type, FileType::from_name(path)) {
        (None, _) => format!("the existing file is not {new_type}, and is not replaced with one"),
        (Some(existing_type), _) if existing_type != new_type => {
            format!("the existing file is {existing_type}, and a source is never replaced with {new_type}")
        }
        (_, Some(reserved_type)) if reserved_type != new_type => {
            format!("this file name is reserved for {reserved_type}, and the output is {new_type}")
        }
        _ => return Ok(()),
    };
    Err(Error::new(path, format!("{cause}; choose another name")))
}

/// Returns the canonical paths of those `images` that exist and are referenced by a map, tileset, atlas or project file.
///
/// The search covers the projects of `images` and of `input`. Outside a project, it covers their directories, the
/// direct subdirectories, and the parent directory.
pub fn find_referenced_images(images: &[&Path], input: &Path) -> FxHashSet<PathBuf> {
    let mut existing: FxHashSet<PathBuf> = images.iter().filter_map(|image| image.canonicalize().ok()).collect();
    if existing.is_empty() {
        return existing;
    }
    let paths = || images.iter().copied().chain(existing.iter().map(PathBuf::as_path));
    let stems: FxHashSet<_> = paths().map(files::stem).collect();
    let search_pattern = find_common_suffix(paths());
    let directories: FxHashSet<PathBuf> =
        paths().chain([input]).map(|path| files::parent_directory(&files::absolute(path)).to_owned()).collect();
    let candidates: FxHashSet<PathBuf> =
        directories.iter().flat_map(|directory| list_nearby_files(directory)).collect();
    let may_reference_image = |candidate: &PathBuf| {
        let extensions = ["tmx", "tmj", "tsx", "tsj", "json", "xml", "atlas", "txt"];
        // An atlas that names no image uses the image with its own stem.
        extensions.contains(&files::extension(candidate).as_str())
            && candidate.is_file()
            && (stems.contains(&files::stem(candidate))
                || files::contains_text(candidate, &search_pattern).unwrap_or(false))
    };
    let matching_candidates: Vec<_> =
        map_in_parallel(candidates, |candidate| may_reference_image(&candidate).then_some(candidate));

    let assets = AssetCache::default();
    let mut referenced = FxHashSet::default();
    for candidate in matching_candidates.into_iter().flatten() {
        let references = list_referenced_files(&candidate, &assets).unwrap_or_default();
        referenced.extend(references.iter().filter_map(|path| path.canonicalize().ok()));
    }
    existing.retain(|image| referenced.contains(image));
    existing
}

/// Returns the longest suffix that all file names share and that neither XML nor JSON escapes.
fn find_common_suffix<'p>(paths: impl Iterator<Item = &'p Path>) -> String {
    let is_unescaped = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let reversed_names = paths.map(|path| files::name(path).bytes().rev().take_while(is_unescaped).collect::<Vec<_>>());
    let common = reversed_names.reduce(|a, b| a.into_iter().zip(b).map_while(|(a, b)| (a == b).then_some(a)).collect());
    common.unwrap_or_default().into_iter().rev().map(char::from).collect()
}

fn list_nearby_files(directory: &Path) -> Vec<PathBuf> {
    if let Some(root) = directory.ancestors().find(|ancestor| ancestor.join(PROJECT_FILE).is_file()) {
        return list_files(&DEFAULT_SOURCE, root, MAX_DIRECTORY_DEPTH);
    }
    [list_files(&DEFAULT_SOURCE, directory, 1), list_files(&DEFAULT_SOURCE, files::parent_directory(directory), 0)]
        .concat()
}

fn list_referenced_files(path: &Path, assets: &AssetCache) -> Result<Vec<PathBuf>> {
    let mut references = Vec::new();
    match FileType::detect_type(path) {
        Some(FileType::Map) => {
            for (directory, image) in AssetCache::images_of(&read_map(path, assets)?) {
                references.push(files::resolve(directory, &image.source));
            }
        }
        Some(FileType::Tileset) => {
            let tileset = assets.tileset(path)?;
            references.extend(tileset.images().map(|image| files::resolve(&tileset.directory, &image.source)));
        }
        Some(FileType::Atlas) => {
            let atlas = load_atlas(&AtlasSource { file: path.into(), ..AtlasSource::default() }, assets)?;
            references.extend(atlas.images.into_iter().flatten());
        }
        Some(FileType::ProjectFile) => {
            let file = ProjectFile::read(path)?;
            ProjectFile::change_paths(&mut (*file.json).clone(), |reference| {
                references.push(files::resolve(file.directory(), reference));
                reference.into()
            });
        }
        _ => {}
    }
    Ok(references)
}
