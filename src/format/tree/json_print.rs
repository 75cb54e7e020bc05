//! The tree as JSON, laid out as Tiled does.

use std::fmt::Write;

use super::json_parse::MAX_DEPTH;
use super::out::push_cells;
use super::scalar::push_scalar;
use super::{Out, too_deep};
use crate::format::{FormatError, Result};
use crate::map::{FileStyle, Syntax, Value};

struct Printer<'p> {
    text: &'p mut String,
    style: &'p FileStyle,
    /// Every array breaks after this many items, not only those of tiles.
    row_length: Option<usize>,
}

pub fn print(text: &mut String, root: Out, style: &FileStyle, row_length: usize) -> Result<()> {
    let row_length = Some(row_length).filter(|&length| length > 0 && style.wraps_arrays);
    Printer { text, style, row_length }.value(root, 0)
}

fn push_line(text: &mut String, style: &FileStyle, spaces: usize) {
    const SPACES: &str = "                                                                ";
    if !style.minimized {
        text.push_str(style.newline);
        text.extend(std::iter::repeat_n(SPACES, spaces / SPACES.len()));
        text.push_str(&SPACES[..spaces % SPACES.len()]);
    }
}

impl Printer<'_> {
    fn value(&mut self, out: Out, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(FormatError::new(too_deep()));
        }
        let (style, indent) = (self.style, 4 * depth);
        let space = if style.minimized { "" } else { " " };
        match out.opened() {
            Out::Value(Value::Text(text)) => self.string(&text),
            Out::Value(scalar) => push_scalar(self.text, &scalar, Syntax::Json),
            Out::Cells(grid, area) => {
                let separator = format!(",{space}");
                let mut row_separator = String::from(",");
                match self.row_length {
                    Some(_) => push_line(&mut row_separator, style, indent),
                    None => row_separator.push_str(space),
                }
                self.text.push('[');
                push_cells(self.text, grid, area, &separator, &row_separator);
                self.text.push(']');
            }
            Out::Items(items) => {
                self.text.push('[');
                let row_length = self.row_length;
                items.print(self.text, &|text, index, (_, item)| {
                    if index > 0 {
                        text.push(',');
                        match row_length {
                            Some(length) if index % length == 0 => push_line(text, style, indent),
                            _ => text.push_str(space),
                        }
                    }
                    Printer { text, style, row_length }.value(item, depth + 1)
                })?;
                self.text.push(']');
            }
            Out::Node(entries) => {
                if depth > 0 {
                    push_line(self.text, style, indent);
                }
                self.text.push('{');
                if entries.is_empty() {
                    push_line(self.text, style, 0);
                }
                for (index, (key, value)) in entries.into_iter().enumerate() {
                    if index > 0 {
                        self.text.push(',');
                    }
                    match (depth, index) {
                        (0, 0) => self.text.push_str(space),
                        _ => push_line(self.text, style, indent + 1),
                    }
                    self.string(&key);
                    self.text.push(':');
                    self.value(value, depth + 1)?;
                }
                push_line(self.text, style, indent);
                self.text.push('}');
            }
        }
        Ok(())
    }

    fn string(&mut self, text: &str) {
        self.text.push('"');
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'/')) {
            self.text.push_str(text);
        } else {
            text.chars().for_each(|c| self.character(c));
        }
        self.text.push('"');
    }

    fn character(&mut self, c: char) {
        match c {
            '"' | '\\' => self.text.extend(['\\', c]),
            '/' if self.style.escapes_slashes => self.text.push_str("\\/"),
            '\n' => self.text.push_str("\\n"),
            '\r' => self.text.push_str("\\r"),
            '\t' => self.text.push_str("\\t"),
            _ if c < ' ' || (!c.is_ascii() && self.style.escapes_non_ascii) => {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    _ = write!(self.text, "\\u{unit:04x}");
                }
            }
            _ => self.text.push(c),
        }
    }
}
