//! Why some bytes are not the file that they should be.

use std::fmt;

/// A fault in a file's content. It does not know the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    /// Counted from 1.
    pub line: Option<usize>,
    /// A clause for the user.
    pub cause: String,
}

/// The result of reading or writing a format.
pub type Result<T> = std::result::Result<T, FormatError>;

impl std::error::Error for FormatError {}

impl FormatError {
    /// An error that has no line.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }

    /// An error at a byte offset of `source`.
    pub(crate) fn at(source: &str, offset: usize, cause: impl Into<String>) -> Self {
        let line = source.as_bytes().get(..offset).map(|before| memchr::memchr_iter(b'\n', before).count() + 1);
        Self { line, cause: cause.into() }
    }

    /// An error at `part`, which has a line if it is a slice of `source`.
    pub(crate) fn near(source: &str, part: &str, cause: impl Into<String>) -> Self {
        Self::at(source, offset_in(source, part), cause)
    }
}

/// Where `part` starts in `source`; past its end if it is not a slice of it.
pub(crate) fn offset_in(source: &str, part: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(source.as_ptr().addr())
}

/// The start of a text, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    let start: String = text.trim().chars().take(40).collect();
    format!("{start:?}")
}

impl From<serde_json::Error> for FormatError {
    fn from(error: serde_json::Error) -> Self {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        let cause = if error.is_eof() { "the file is cut short" } else { cause };
        Self { line: Some(error.line()).filter(|&line| line > 0), cause: cause.into() }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}
