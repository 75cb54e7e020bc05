//! The recovery file: a line of JSON, followed by the documents as they would be saved.
//!
//! Version 1 held one map with its tilesets and project settings. Version 2 holds any number of documents.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::editor::document::{Document, DocumentContent, DocumentKind, ScriptText};
use crate::editor::edit::tilesets::get_tileset_path;
use crate::editor::io::load::find_project_path;
use crate::editor::io::write::encode_content;
use crate::format::{self, FormatError};
use crate::map::{Aside, CellEncoding, Content, Layer, Map, Template, Tileset};
use crate::project::{AssetCache, Error, FileVersion, ProjectFile, files, link_map};

const FORMAT_VERSION: u32 = 2;
/// The chunk count from which an edited layer is stored as zstd. It is about a million cells.
const LARGE_LAYER_CHUNKS: usize = 1024;

/// The part of a [`FileVersion`] that is comparable across restarts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    modified: Option<SystemTime>,
    length: u64,
}

impl From<FileVersion> for Fingerprint {
    fn from(version: FileVersion) -> Self {
        Self { modified: version.modified_at, length: version.length }
    }
}

/// Describes one document.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct EntryHeader {
    pub kind: DocumentKind,
    pub path: PathBuf,
    pub untitled: bool,
    /// The version of the file that the edits are based on. It is `None` if there was none, or in a conflict.
    pub fingerprint: Option<Fingerprint>,
    /// Whether the edits conflicted with a version of the file that another program wrote.
    pub has_conflict: bool,
    /// For a project file, its saved content.
    pub base: Option<Value>,
    /// The layers that are stored in a faster encoding: each one's index in drawing order, and its own encoding.
    encodings: Vec<(usize, CellEncoding)>,
    /// The byte count of its content.
    length: usize,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    /// The maps that need a tab although they have no edits of their own.
    tabs: Vec<PathBuf>,
    documents: Vec<EntryHeader>,
}

/// A modified document, captured cheaply so that another thread can encode it.
#[derive(Clone)]
pub(super) struct RecoverySnapshot {
    header: EntryHeader,
    content: DocumentContent,
    saved_content: DocumentContent,
    pub revision: u64,
}

impl RecoverySnapshot {
    pub fn new(document: &Document) -> Self {
        let header = EntryHeader {
            kind: document.kind(),
            path: document.path().to_string_lossy().into_owned().into(),
            untitled: document.is_untitled(),
            fingerprint: document.file_version().filter(|_| !document.has_conflict()).map(Fingerprint::from),
            has_conflict: document.has_conflict(),
            base: document.saved().content.as_project().map(|file| Value::clone(&file.json)),
            encodings: Vec::new(),
            length: 0,
        };
        let content = document.current().content.clone();
        Self { header, content, saved_content: document.saved().content.clone(), revision: document.current().revision }
    }

    /// Serializes the content. `previous` is reused if it was encoded from the same revision at the same path.
    pub fn encode(&self, previous: Option<&EncodedEntry>, assets: &AssetCache) -> Result<EncodedEntry, Error> {
        let mut header = self.header.clone();
        let bytes = match previous.filter(|previous| previous.header.path == header.path) {
            Some(previous) => {
                header.encodings.clone_from(&previous.header.encodings);
                previous.bytes.clone()
            }
            None => {
                let mut content = self.content.clone();
                let syntax = content.as_map().map(|map| map.style.syntax);
                if let (DocumentContent::Map(map), Some(saved_map)) = (&mut content, self.saved_content.as_map()) {
                    header.encodings = use_fast_encoding(Arc::make_mut(map), saved_map);
                }
                Arc::new(encode_content(&content, &header.path, syntax, assets)?.bytes)
            }
        };
        header.length = bytes.len();
        Ok(EncodedEntry { header, bytes })
    }
}

pub(super) struct EncodedEntry {
    header: EntryHeader,
    bytes: Arc<Vec<u8>>,
}

/// Switches the large edited layers to zstd, which is several times faster to write, and returns their own encodings.
fn use_fast_encoding(map: &mut Map, saved_map: &Map) -> Vec<(usize, CellEncoding)> {
    let saved_grids: Vec<_> = saved_map.all_layers().filter_map(Layer::grid).collect();
    let mut encodings = Vec::new();
    let mut layer_index = 0;
    map.visit_layers_mut(|layer| {
        if let Content::Tiles(tiles) = &mut layer.content
            && tiles.grid.chunks().nth(LARGE_LAYER_CHUNKS).is_some()
            && !saved_grids.contains(&&tiles.grid)
        {
            encodings.push((layer_index, std::mem::replace(&mut *tiles.encoding, CellEncoding::Zstd)));
        }
        layer_index += 1;
    });
    encodings
}

/// Returns the bytes of a recovery file.
pub(super) fn encode_file<'a>(tabs: &[PathBuf], entries: impl Iterator<Item = &'a EncodedEntry> + Clone) -> Vec<u8> {
    let tabs = tabs.iter().map(|path| path.to_string_lossy().into_owned().into()).collect();
    let header = Header {
        version: FORMAT_VERSION,
        tabs,
        documents: entries.clone().map(|entry| entry.header.clone()).collect(),
    };
    let mut bytes = format!("{}\n", serde_json::json!(header)).into_bytes();
    for entry in entries {
        bytes.extend_from_slice(&entry.bytes);
    }
    bytes
}

/// The content of a recovery file.
pub(super) struct RecoveredEdits {
    pub tabs: Vec<PathBuf>,
    pub documents: Vec<(EntryHeader, DocumentContent)>,
}

/// Parses the content of one document from the start of `body`, and advances `body` past it.
fn decode_entry(header: &EntryHeader, body: &mut &[u8], assets: &AssetCache) -> Result<DocumentContent, FormatError> {
    let available_length = body.len();
    let bytes = body.split_off(..header.length).ok_or_else(|| {
        let name = files::name(&header.path);
        FormatError::new(format!(
            "recovery file is truncated: expected {} bytes of {name}, found {available_length}",
            header.length
        ))
    })?;
    let directory = Aside(files::parent_directory(&header.path).to_owned());
    Ok(match header.kind {
        DocumentKind::Map => {
            let mut map = Map { directory, ..format::read_map(bytes)? };
            link_map(&mut map, assets);
            let mut layer_index = 0;
            map.visit_layers_mut(|layer| {
                if let Content::Tiles(tiles) = &mut layer.content
                    && let Some((_, encoding)) = header.encodings.iter().find(|(index, _)| *index == layer_index)
                {
                    *tiles.encoding = *encoding;
                }
                layer_index += 1;
            });
            DocumentContent::Map(Arc::new(map))
        }
        DocumentKind::Tileset => {
            DocumentContent::Tileset(Arc::new(Tileset { directory, ..format::read_tileset(bytes)? }))
        }
        DocumentKind::Template => {
            DocumentContent::Template(Arc::new(Template { directory, ..format::read_template(bytes)? }))
        }
        DocumentKind::Script => DocumentContent::Script(Arc::new(ScriptText::decode(bytes)?)),
        DocumentKind::TiledProject => DocumentContent::TiledProject(Arc::new(format::TiledProject::parse(bytes)?)),
        DocumentKind::World => DocumentContent::World(Arc::new(format::read_world(bytes)?)),
        DocumentKind::Project => DocumentContent::Project(ProjectFile {
            path: header.path.clone(),
            json: Arc::new(serde_json::from_slice(bytes)?),
        }),
    })
}

/// Parses a recovery file of any released version.
pub(super) fn decode_file(bytes: &[u8], assets: &AssetCache) -> Result<RecoveredEdits, FormatError> {
    let (header_line, mut body) = bytes.split_at(memchr::memchr(b'\n', bytes).map_or(0, |index| index + 1));
    let header: Value = serde_json::from_slice(header_line)?;
    match header["version"].as_u64() {
        Some(1) => decode_version_1(serde_json::from_value(header)?, body, assets),
        Some(2) => {
            let Header { tabs, documents, .. } = serde_json::from_value(header)?;
            let decode =
                |header: EntryHeader| decode_entry(&header, &mut body, assets).map(|content| (header, content));
            Ok(RecoveredEdits { tabs, documents: documents.into_iter().map(decode).collect::<Result<_, _>>()? })
        }
        _ => Err(FormatError::new(format!(
            "its version is {}, and this Playtile reads versions 1 to {FORMAT_VERSION}",
            header["version"]
        ))),
    }
}

#[derive(Deserialize)]
struct HeaderVersion1 {
    path: PathBuf,
    untitled: bool,
    fingerprint: Option<Fingerprint>,
    /// The project settings as saved and as edited.
    project: [Value; 2],
    map_length: usize,
    encodings: Vec<(usize, CellEncoding)>,
    /// For each tileset that follows the map: its slot index, its byte count, and its file's fingerprint.
    tilesets: Vec<(usize, usize, Option<Fingerprint>)>,
}

fn decode_version_1(
    header: HeaderVersion1,
    mut body: &[u8],
    assets: &AssetCache,
) -> Result<RecoveredEdits, FormatError> {
    let HeaderVersion1 {
        path,
        untitled,
        fingerprint,
        project: [saved_json, edited_json],
        map_length,
        encodings,
        tilesets,
    } = header;
    let create_header = |kind, path, fingerprint, length| EntryHeader {
        kind,
        path,
        untitled: false,
        fingerprint,
        has_conflict: false,
        base: None,
        encodings: Vec::new(),
        length,
    };
    let map_header =
        EntryHeader { untitled, encodings, ..create_header(DocumentKind::Map, path.clone(), fingerprint, map_length) };
    let map_content = decode_entry(&map_header, &mut body, assets)?;
    let directory = files::parent_directory(&path);
    let mut documents = vec![(map_header, map_content.clone())];
    for (slot_index, length, fingerprint) in tilesets {
        let slot = map_content.as_map().and_then(|map| map.tilesets.get(slot_index));
        let tileset_path = slot.and_then(|slot| get_tileset_path(directory, slot));
        let tileset_path = tileset_path
            .ok_or_else(|| FormatError::new(format!("the map has no external tileset at index {slot_index}")))?;
        let tileset_header = create_header(DocumentKind::Tileset, tileset_path, fingerprint, length);
        let content = decode_entry(&tileset_header, &mut body, assets)?;
        documents.push((tileset_header, content));
    }
    let project_path = find_project_path(assets, directory);
    let project_file = ProjectFile { path: project_path.clone(), json: Arc::new(edited_json) };
    let project_header =
        EntryHeader { base: Some(saved_json), ..create_header(DocumentKind::Project, project_path, None, 0) };
    documents.push((project_header, DocumentContent::Project(project_file)));
    Ok(RecoveredEdits { tabs: Vec::new(), documents })
}
