//! Bounds the size of a tree, which takes many times the memory of its text.

use super::{Source, parse};
use crate::format::{FormatError, Result, limits};
use crate::map::Syntax;

/// Returns the cause of refusal if `element_count` or `value_count` is over its limit.
#[inline]
pub fn check_counts(element_count: usize, value_count: usize) -> std::result::Result<(), String> {
    if element_count > limits::FILE_ELEMENTS {
        return Err(format!("the file has more elements than the limit of {}", limits::FILE_ELEMENTS));
    }
    if value_count > limits::FILE_VALUES {
        return Err(format!("the file has more values than the limit of {}", limits::FILE_VALUES));
    }
    Ok(())
}

/// Refuses an output of `byte_count` bytes that could not be read back.
pub fn check_byte_count(byte_count: u64) -> Result<()> {
    if byte_count > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 20;
        return Err(FormatError::new(format!(
            "the file would be larger than the limit of {limit} MiB; use a compressed layer encoding"
        )));
    }
    Ok(())
}

/// Refuses printed `bytes` that could not be read back. They are parsed only if their punctuation suggests that.
pub fn check_output(bytes: &[u8], syntax: Syntax) -> Result<()> {
    check_byte_count(bytes.len() as u64)?;
    let count_byte = |byte| memchr::memchr_iter(byte, bytes).count();
    let [element_start, value_start] = if syntax == Syntax::Xml { *b"<=" } else { *b"{:" };
    if bytes.len() > limits::FILE_ELEMENTS {
        let element_count = count_byte(element_start);
        if check_counts(element_count, 2 * element_count + count_byte(value_start)).is_err() {
            parse(&Source::decode(bytes)?).map_err(|error| FormatError::new(error.cause))?;
        }
    }
    Ok(())
}
