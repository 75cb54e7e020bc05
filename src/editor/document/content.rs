//! The content of a document, in memory and as read from its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::diff::{MapDiff, is_equal};
use super::{DocumentId, ScriptText, next_sequence_number};
use crate::format::TiledProject;
use crate::map::{Aside, Map, Template, Tileset, World};
use crate::project::{Error, FileVersion, ProjectFile, files};

/// The file types that can be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DocumentKind {
    Map,
    Tileset,
    Template,
    Project,
    World,
    Script,
    TiledProject,
}

/// The value of a document. Clones share it.
#[derive(Clone)]
pub enum DocumentContent {
    Map(Arc<Map>),
    Tileset(Arc<Tileset>),
    Template(Arc<Template>),
    Project(ProjectFile),
    World(Arc<World>),
    Script(Arc<ScriptText>),
    TiledProject(Arc<TiledProject>),
}

impl DocumentContent {
    /// Creates the content that stands in for the unreadable file at `path`.
    pub fn create_placeholder(kind: DocumentKind, path: &Path) -> Self {
        let directory = Aside(files::parent_directory(path).to_owned());
        match kind {
            DocumentKind::Map => Self::Map(Arc::new(Map { directory, ..Map::default() })),
            DocumentKind::Tileset => {
                Self::Tileset(Arc::new(Tileset { directory, missing: true, ..Tileset::default() }))
            }
            DocumentKind::Template => Self::Template(Arc::new(Template { directory, ..Template::default() })),
            DocumentKind::Project => Self::Project(ProjectFile::empty(&directory)),
            DocumentKind::Script => Self::Script(Arc::default()),
            DocumentKind::World => Self::World(Arc::default()),
            DocumentKind::TiledProject => Self::TiledProject(Arc::default()),
        }
    }

    pub fn kind(&self) -> DocumentKind {
        match self {
            Self::Map(_) => DocumentKind::Map,
            Self::Tileset(_) => DocumentKind::Tileset,
            Self::Template(_) => DocumentKind::Template,
            Self::Project(_) => DocumentKind::Project,
            Self::Script(_) => DocumentKind::Script,
            Self::World(_) => DocumentKind::World,
            Self::TiledProject(_) => DocumentKind::TiledProject,
        }
    }

    pub fn as_map(&self) -> Option<&Arc<Map>> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    pub fn as_tileset(&self) -> Option<&Arc<Tileset>> {
        if let Self::Tileset(tileset) = self { Some(tileset) } else { None }
    }

    pub fn as_template(&self) -> Option<&Arc<Template>> {
        if let Self::Template(template) = self { Some(template) } else { None }
    }

    pub fn as_project(&self) -> Option<&ProjectFile> {
        if let Self::Project(file) = self { Some(file) } else { None }
    }

    pub fn as_script(&self) -> Option<&Arc<ScriptText>> {
        if let Self::Script(script) = self { Some(script) } else { None }
    }

    pub fn as_world(&self) -> Option<&Arc<World>> {
        if let Self::World(world) = self { Some(world) } else { None }
    }

    pub fn as_tiled_project(&self) -> Option<&Arc<TiledProject>> {
        if let Self::TiledProject(project) = self { Some(project) } else { None }
    }

    /// Returns whether both have the same meaning. The layout of their files is not compared.
    pub fn is_equal(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Map(a), Self::Map(b)) => Arc::ptr_eq(a, b) || MapDiff::new(a, b).is_empty(),
            (Self::Tileset(a), Self::Tileset(b)) => is_equal(a, b),
            (Self::Template(a), Self::Template(b)) => is_equal(a, b),
            (Self::Script(a), Self::Script(b)) => a == b,
            (Self::World(a), Self::World(b)) => is_equal(a, b),
            (Self::TiledProject(a), Self::TiledProject(b)) => a.json() == b.json(),
            // The bytes are compared because key order is significant: it is the order in which traits run.
            (Self::Project(a), Self::Project(b)) => Arc::ptr_eq(&a.json, &b.json) || a.to_bytes() == b.to_bytes(),
            _ => false,
        }
    }
}

/// One version of a document.
#[derive(Clone)]
pub struct Snapshot {
    pub content: DocumentContent,
    /// Differs between any two versions that would be saved differently.
    pub revision: u64,
    /// For each tileset that this version was remapped for, the column count that its tile ids now assume.
    pub remapped_columns: Vec<(DocumentId, i32)>,
}

impl Snapshot {
    /// Creates a snapshot with a new revision.
    pub fn new(content: DocumentContent) -> Self {
        Self { content, revision: next_sequence_number(), remapped_columns: Vec::new() }
    }

    /// Returns a successor of this snapshot with `content`.
    pub fn with_content(&self, content: DocumentContent) -> Self {
        Self { remapped_columns: self.remapped_columns.clone(), ..Self::new(content) }
    }
}

/// The result of reading a file on a background thread.
#[derive(Clone)]
pub struct LoadedFile {
    pub kind: DocumentKind,
    /// The absolute path by which it was referenced.
    pub path: PathBuf,
    /// `path` with symbolic links resolved, which identifies the file.
    pub real_path: PathBuf,
    /// Taken before reading, so that a concurrent write is noticed later.
    pub file_version: Option<FileVersion>,
    pub content: Result<DocumentContent, Error>,
}
