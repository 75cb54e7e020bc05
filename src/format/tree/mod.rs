//! The neutral tree in which XML and JSON meet, so that each model type has one reader and one writer.

mod json_parse;
mod json_print;
mod out;
mod reader;
mod scalar;
mod size;
mod text;
mod writer;
mod xml_parse;
mod xml_print;

use std::borrow::Cow;

pub use out::{Items, Notes, Out};
pub use reader::{Input, Reader};
pub use scalar::{Scalar, scalar_text};
pub use size::check_byte_count;
pub use text::{Source, decode_text, encode};
pub use writer::{Output, When, Writer};

use super::{FormatError, Result};
use crate::map::{FileStyle, Syntax, Value};

/// This many items of a long list are read or printed as one piece of work.
const BATCH: usize = 512;

/// A parsed file.
pub struct Document<'a> {
    /// The root element's name. Empty for JSON.
    pub root_name: Cow<'a, str>,
    pub root: Value<'a>,
    pub style: FileStyle,
}

/// Parses XML or JSON, whichever the text is.
pub fn parse<'a>(source: &'a Source) -> Result<Document<'a>> {
    let text = &source.text;
    let mut document = match text.trim_start().as_bytes().first() {
        Some(b'<') => xml_parse::parse(text)?,
        Some(b'{' | b'[') => json_parse::parse(text)?,
        Some(_) => return Err(FormatError::at(text, 0, "it is neither XML nor JSON")),
        None => return Err(FormatError::new("the file is empty")),
    };
    document.style.encoding = source.encoding;
    document.style.byte_order_mark = source.byte_order_mark;
    if text.find('\n').is_some_and(|end| text[..end].ends_with('\r')) {
        document.style.newline = "\r\n";
    }
    Ok(document)
}

/// Lays a tree out as Tiled does. JSON arrays break after `row_length` items, unless that is zero.
pub fn print(root_name: &str, root: Out, style: &FileStyle, row_length: usize, notes: &Notes) -> Result<Vec<u8>> {
    let mut text = style.prolog.clone();
    match style.syntax {
        Syntax::Xml => xml_print::print(&mut text, root_name, root, style, notes)?,
        Syntax::Json => json_print::print(&mut text, root, style, row_length)?,
    }
    text.push_str(&style.epilog);
    let bytes = encode(text, style);
    size::check_output(&bytes, style.syntax)?;
    Ok(bytes)
}

fn too_deep() -> String {
    format!("it nests deeper than the limit of {} levels", super::limits::NESTING)
}
