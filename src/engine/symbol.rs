//! Interned names of traits, poses, events, states and state slots.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Deserializer};

use super::StableHasher;

/// A name that is a string literal or the result of [`intern`]. Symbols are compared by their text.
pub type Symbol = &'static str;

/// The symbol that zeroed memory stands for.
pub const DEFAULT_SYMBOL: Symbol = "default";

/// Locks the table of all interned symbols, by their [`encode_symbol`] value.
fn lock_symbols() -> MutexGuard<'static, BTreeMap<u64, Vec<Symbol>>> {
    static SYMBOLS: Mutex<BTreeMap<u64, Vec<Symbol>>> = Mutex::new(BTreeMap::new());
    SYMBOLS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the symbol for a `name` that is only known at run time. Each distinct name is allocated once and is never
/// freed. This takes a global lock, so call it when a trait is built, not in each tick.
pub fn intern(name: &str) -> Symbol {
    let mut symbols = lock_symbols();
    let bucket = symbols.entry(encode_symbol(name) as u64).or_default();
    if let Some(symbol) = bucket.iter().find(|symbol| **symbol == name) {
        return symbol;
    }
    let symbol = Box::leak(Box::<str>::from(name));
    bucket.push(symbol);
    symbol
}

/// Returns the 48-bit hash that represents `name` in a trait's memory. Unlike an index, it stays valid when the
/// trait is edited.
pub(super) fn encode_symbol(name: &str) -> f64 {
    if name == DEFAULT_SYMBOL {
        return 0.0;
    }
    let mut hasher = StableHasher::default();
    hasher.write(name);
    (hasher.finish() >> 16 | 1) as f64
}

/// Returns the interned symbol that `value` represents, or [`DEFAULT_SYMBOL`] if there is none.
pub(super) fn decode_symbol(value: f64) -> Symbol {
    lock_symbols().get(&(value as u64)).map_or(DEFAULT_SYMBOL, |bucket| bucket[0])
}

pub(super) fn deserialize_symbol<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Symbol, D::Error> {
    Ok(intern(&String::deserialize(deserializer)?))
}
