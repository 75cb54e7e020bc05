//! The keys that can be bound to game buttons.

use std::fmt;

use crate::{Keyword, keywords};

keywords! {
    /// A game key, identified by its position and not by its label. The words are W3C `KeyboardEvent.code` values,
    /// which name each position after a US keyboard: `KeyW` is labelled Z on AZERTY. Keys that the shells use, such as
    /// Enter, Escape and Ctrl, are not among them.
    PhysicalKey {
        ArrowLeft = "ArrowLeft", ArrowRight = "ArrowRight", ArrowUp = "ArrowUp", ArrowDown = "ArrowDown",
        Space = "Space", ShiftLeft = "ShiftLeft", ShiftRight = "ShiftRight", KeyA = "KeyA", KeyB = "KeyB",
        KeyC = "KeyC", KeyD = "KeyD", KeyE = "KeyE", KeyF = "KeyF", KeyG = "KeyG", KeyH = "KeyH", KeyI = "KeyI",
        KeyJ = "KeyJ", KeyK = "KeyK", KeyL = "KeyL", KeyM = "KeyM", KeyN = "KeyN", KeyO = "KeyO", KeyP = "KeyP",
        KeyQ = "KeyQ", KeyR = "KeyR", KeyS = "KeyS", KeyT = "KeyT", KeyU = "KeyU", KeyV = "KeyV", KeyW = "KeyW",
        KeyX = "KeyX", KeyY = "KeyY", KeyZ = "KeyZ", Digit0 = "Digit0", Digit1 = "Digit1", Digit2 = "Digit2",
        Digit3 = "Digit3", Digit4 = "Digit4", Digit5 = "Digit5", Digit6 = "Digit6", Digit7 = "Digit7",
        Digit8 = "Digit8", Digit9 = "Digit9", Comma = "Comma", Period = "Period", Slash = "Slash",
        Semicolon = "Semicolon", Quote = "Quote", BracketLeft = "BracketLeft", BracketRight = "BracketRight",
        Backslash = "Backslash", Backquote = "Backquote", Minus = "Minus", Equal = "Equal",
        IntlBackslash = "IntlBackslash", Backspace = "Backspace", Insert = "Insert", Delete = "Delete",
        PageUp = "PageUp", PageDown = "PageDown",
    }
}

impl fmt::Display for PhysicalKey {
    /// Writes the key's label on a US keyboard.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let word = self.word();
        formatter.write_str(match self {
            Self::ShiftLeft | Self::ShiftRight => "Shift",
            Self::BracketLeft => "[",
            Self::BracketRight => "]",
            Self::IntlBackslash => "<",
            Self::Equal => "=",
            _ => ["Key", "Digit", "Arrow"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word),
        })
    }
}
