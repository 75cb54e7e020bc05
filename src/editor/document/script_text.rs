//! The text of a script, with the conventions of its file.

use crate::format;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A script as it is edited. Saving restores the file's byte order mark and line endings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScriptText {
    /// The source, with `\n` line endings.
    pub text: String,
    has_byte_order_mark: bool,
    uses_crlf: bool,
}

impl ScriptText {
    pub fn decode(bytes: &[u8]) -> format::Result<Self> {
        let text = format::decode_text(bytes)?;
        Ok(Self {
            has_byte_order_mark: bytes.starts_with(BYTE_ORDER_MARK.as_bytes()),
            uses_crlf: text.contains("\r\n"),
            text: text.replace("\r\n", "\n"),
        })
    }

    /// Returns the content of the file, in UTF-8.
    pub fn encode(&self) -> Vec<u8> {
        let prefix = if self.has_byte_order_mark { BYTE_ORDER_MARK } else { "" };
        format!("{prefix}{}", self.text.replace('\n', if self.uses_crlf { "\r\n" } else { "\n" })).into_bytes()
    }
}
