//! Transactions: the before and after snapshots of every document that one gesture changed.

use std::path::PathBuf;

use super::diff::{MapDiff, STRUCTURE_BYTES};
use super::{DocumentId, FileMove, Snapshot};

/// The estimated memory of a change beyond its unshared data: the layer list and the chunk tables.
const CHANGE_OVERHEAD_BYTES: usize = 16 << 10;

crate::keywords! {
    /// What a transaction does, with its label in the history panel.
    EditKind {
        EditMap = "Edit map", ResizeMap = "Resize map", CropMap = "Crop map", EditProject = "Edit project",
        EditObjectRules = "Edit an object's rules", EditScript = "Edit script",
        Reload = "Reload", RecoverEdits = "Recover edits", LocateFile = "Locate file", RenameKind = "Rename kind",
        RenameClass = "Rename class", RenameProperty = "Rename property", RenameEnumValue = "Rename enum value",
        RenameFile = "Rename file", ReplaceValue = "Replace value", ReplaceTile = "Replace tile",
        MatchTiles = "Match rearranged image",
        Cut = "Cut", Paste = "Paste", Delete = "Delete",
        AddLayer = "Add layer", EditLayer = "Edit layer", DeleteLayer = "Delete layer", MoveLayer = "Move layer",
        DuplicateLayer = "Duplicate layer", MergeLayers = "Merge layers", MarkLayer = "Mark layer",
        AddAutoLayer = "Add auto-layer", SetUpTerrain = "Set up terrain", LearnRules = "Learn rules",
        EditRules = "Edit rules",
        ToggleLayerVisibility = "Show or hide layer", ToggleLayerLock = "Lock or unlock layer",
        Paint = "Paint", PaintTerrain = "Paint terrain", Erase = "Erase", Fill = "Fill", DrawShape = "Draw shape",
        MoveTiles = "Move tiles", AutoMap = "AutoMap", Reroll = "Reroll",
        AddObject = "Add object", PlaceObject = "Place", EditObject = "Edit object", EditProperty = "Edit property",
        EditPoints = "Edit points", DuplicateObjects = "Duplicate", ReorderObjects = "Reorder objects",
        MoveObjects = "Move objects", ResizeObjects = "Resize objects", RotateObjects = "Rotate objects",
        FlipObjects = "Flip objects", AlignObjects = "Align objects", MoveToLayer = "Move to layer",
        DetachTemplate = "Detach template", LinkDoors = "Link doors", CoverWithRooms = "Cover with rooms",
        MakePrefab = "Make prefab", PlacePrefab = "Place prefab", UpdateInstances = "Update instances",
        ResetInstance = "Reset to prefab", DetachInstance = "Detach from prefab",
        EditTemplate = "Edit template", ResetToTemplate = "Reset to template",
        AddTileset = "Add tileset", EditTileset = "Edit tileset", RemoveTileset = "Remove tileset",
        EmbedTileset = "Embed tileset", ExtractTileset = "Move tileset to a file", MarkTiles = "Mark tiles",
        EditTypes = "Edit classes and enums",
        RevertChange = "Revert change", ResolveConflict = "Resolve conflict",
        CreateWorld = "Create world", EditWorld = "Edit world", AddMaps = "Add to world", MoveMaps = "Move in world",
        RemoveMaps = "Remove from world",
        ReserveTileIds = "Make room for new tiles", RemapTiles = "Remap tiles",
    }
}

/// Identifies the transaction that an edit belongs to. Consecutive edits with equal steps share one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EditStep {
    /// The map of the tab in which the edit is made.
    pub origin: DocumentId,
    pub kind: EditKind,
}

/// Two versions of one document.
#[derive(Clone)]
pub struct DocumentChange {
    pub id: DocumentId,
    pub before: Snapshot,
    pub after: Snapshot,
}

/// One step of the history.
pub struct Transaction {
    pub kind: EditKind,
    /// What was edited, for the history panel. It may be empty.
    pub subject: String,
    /// The changes in memory.
    pub changes: Vec<DocumentChange>,
    /// The changes that were written to the files at once. A transaction that has any is all-or-nothing: undo writes
    /// the files again, and is refused while any of its documents has later edits.
    pub file_changes: Vec<DocumentChange>,
    /// The files that were renamed at once. They make it all-or-nothing too.
    pub file_moves: Vec<FileMove>,
    /// For an edit of a whole project, its directory. It enters the history of every open map below that, because
    /// saving any of them writes shared files, and must therefore write the closed files too.
    pub root: Option<PathBuf>,
    /// Whether it discarded edits in favour of another program's version. Undo then restores the conflict.
    pub(super) resolves_conflict: bool,
    pub(super) byte_count: usize,
}

impl Transaction {
    /// Creates a transaction without changes.
    pub fn new(kind: EditKind) -> Self {
        Self {
            kind,
            subject: String::new(),
            changes: Vec::new(),
            file_changes: Vec::new(),
            file_moves: Vec::new(),
            root: None,
            resolves_conflict: false,
            byte_count: 0,
        }
    }

    /// Whether undo and redo write files.
    pub fn writes_files(&self) -> bool {
        !self.file_changes.is_empty() || !self.file_moves.is_empty()
    }

    /// Adds `change`. `diff` is its difference if it changes a map.
    pub fn add_change(&mut self, change: DocumentChange, diff: Option<&MapDiff>) {
        self.byte_count += CHANGE_OVERHEAD_BYTES + diff.map_or(STRUCTURE_BYTES, MapDiff::estimate_bytes);
        self.changes.push(change);
    }
}
