//! Bytes to text and back.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::events::Event;

use crate::format::{FormatError, Result};
use crate::map::FileStyle;

/// The text of a file and how it was encoded.
pub struct Source<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub byte_order_mark: bool,
}

impl<'a> Source<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        let (text, encoding, malformed) = declared_encoding(bytes).unwrap_or(UTF_8).decode(bytes);
        if malformed {
            let place = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return Err(FormatError::at(&text, place, format!("it is not {} text", encoding.name())));
        }
        Ok(Self { text, encoding, byte_order_mark: Encoding::for_bom(bytes).is_some() })
    }
}

/// The encoding that an XML declaration names.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let end = bytes.iter().take(200).position(|&byte| byte == b'>')?;
    match quick_xml::Reader::from_str(str::from_utf8(&bytes[..=end]).ok()?).read_event().ok()? {
        Event::Decl(declaration) => {
            Some(Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?.output_encoding())
        }
        _ => None,
    }
}

/// The text of a file: UTF-8, or what its byte order mark says.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    Ok(Source::decode(bytes)?.text)
}

pub fn encode(mut text: String, style: &FileStyle) -> Vec<u8> {
    if style.byte_order_mark {
        text.insert(0, '\u{feff}');
    }
    match style.encoding {
        encoding if encoding == UTF_8 => text.into_bytes(),
        encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        // Only XML can name another encoding, and what that lacks becomes a character reference.
        encoding => encoding.encode(&text).0.into_owned(),
    }
}
