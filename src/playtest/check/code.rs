//! The identity of each kind of problem.

use std::fmt::{self, Display, Formatter};

use crate::Keyword;

crate::keywords! {
    /// A kind of problem. Its keyword is printed in reports and listed in a project's `muted_checks`.
    ProblemCode {
        MissingFile = "missing-file",
        UnreadableFile = "unreadable-file",
        AtlasWarning = "atlas-warning",
        OldLayout = "old-layout",
        SheetResized = "sheet-resized",
        GidOverlap = "gid-overlap",
        InvalidGid = "invalid-gid",
        DuplicateId = "duplicate-id",
        StaleNextId = "stale-next-id",
        MergeConflict = "merge-conflict",
        BrokenRule = "broken-rule",
        IgnoredRule = "ignored-rule",
        MissingMap = "missing-map",
        WorldPattern = "world-pattern",
        WorldEntry = "world-entry",
        UnknownCheck = "unknown-check",
        UnknownFormat = "unknown-format",
        ExportLoss = "export-loss",
        UnknownClass = "unknown-class",
        UnknownField = "unknown-field",
        UnknownKind = "unknown-kind",
        UnknownTrait = "unknown-trait",
        ScriptError = "script-error",
        InvalidRule = "invalid-rule",
        RequiredField = "required-field",
        WrongType = "wrong-type",
        OutOfRange = "out-of-range",
        DanglingLink = "dangling-link",
        WrongLink = "wrong-link",
        MissingSprite = "missing-sprite",
        MissingTrack = "missing-track",
        MissingTarget = "missing-target",
        NotUnique = "not-unique",
        Unplayable = "unplayable",
        NoSpawn = "no-spawn",
        InWall = "in-wall",
        InHazard = "in-hazard",
        NoLanding = "no-landing",
        ImmediateExit = "immediate-exit",
        SealedOff = "sealed-off",
        OffMap = "off-map",
        EmptyZone = "empty-zone",
        DoorTarget = "door-target",
        DoorAfterWin = "door-after-win",
        MissingItem = "missing-item",
        NoTrigger = "no-trigger",
        PlayerInput = "player-input",
        UnusedAbility = "unused-ability",
        SmallRoom = "small-room",
        NoRoom = "no-room",
        Unwinnable = "unwinnable",
        UnreachableMap = "unreachable-map",
        UnobtainableItem = "unobtainable-item",
        Softlock = "softlock",
    }
}

impl Display for ProblemCode {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str(self.word())
    }
}
