//! The tree as XML, laid out as Tiled does.

use std::borrow::Cow;

use super::out::push_cells;
use super::scalar::push_scalar;
use super::{Notes, Out, too_deep};
use crate::format::{FormatError, Result, limits};
use crate::map::{FileStyle, Syntax, Value};

struct Printer<'p> {
    text: &'p mut String,
    style: &'p FileStyle,
    notes: &'p Notes,
}

pub fn print(text: &mut String, name: &str, root: Out, style: &FileStyle, notes: &Notes) -> Result<()> {
    Printer { text, style, notes }.element(name, root, 0)
}

fn is_attribute(key: &str, out: &Out) -> bool {
    !key.starts_with('#') && matches!(out, Out::Value(value) if value.is_scalar())
}

fn is_blank(out: &Out) -> bool {
    matches!(out, Out::Value(Value::Text(text)) if text.trim_ascii_start().is_empty())
}

/// Where the first character stands that may need escaping. All from U+F000 to U+FFFF start with the byte 0xEF.
fn first_special(text: &str) -> Option<usize> {
    let is_special = |byte: &u8| matches!(byte, ..b' ' | b'<' | b'>' | b'&' | b'"' | 0xef);
    // A test of whole blocks, with no early exit, is vectorised.
    let blocks = text.as_bytes().as_chunks::<32>().0.iter();
    let clean = 32 * blocks.take_while(|block| !block.iter().fold(false, |any, byte| any | is_special(byte))).count();
    text.as_bytes()[clean..].iter().position(is_special).map(|place| clean + place)
}

impl Printer<'_> {
    fn element(&mut self, name: &str, content: Out, depth: usize) -> Result<()> {
        if depth >= limits::NESTING {
            return Err(FormatError::new(too_deep()));
        }
        let mut entries = match content.opened() {
            Out::Node(entries) => entries,
            list @ Out::Items(_) => vec![(Cow::from("item"), list)],
            text => vec![(Value::TEXT.into(), text)],
        };
        self.text.extend(["<", name]);
        entries.retain(|(key, out)| match out {
            Out::Value(value) if is_attribute(key, out) => {
                self.text.extend([" ", key, "=\""]);
                self.scalar(value, true);
                self.text.push('"');
                false
            }
            _ => true,
        });
        // Line breaks between children would change text that stands among them.
        let inline = entries.iter().any(|(key, out)| key == Value::TEXT && !is_blank(out));
        // Up to the first such text, the root is laid out as usual, as that is where a file's style is told from.
        let mut inner = (!inline || depth == 0).then_some(depth + 1);
        self.text.push('>');
        let start = self.text.len();
        let mut blank = None;
        for (key, out) in entries {
            if let ("tile", Out::Value(Value::Cells(cells))) = (&*key, &out) {
                self.tiles(cells.iter().copied(), inner);
                continue;
            }
            match (&*key, out.opened()) {
                (Value::TEXT, Out::Value(value)) if !inline => blank = Some(value),
                (Value::TEXT, Out::Value(value)) => {
                    inner = None;
                    self.scalar(&value, false);
                }
                (Value::TEXT, Out::Cells(grid, area)) => {
                    let newline = if self.style.minimized { "" } else { self.style.newline };
                    self.text.push_str(newline);
                    push_cells(self.text, grid, area, ",", &format!(",{newline}"));
                    self.text.push_str(newline);
                }
                (_, Out::Cells(grid, area)) => self.tiles(area.cells().map(grid.cursor()).map(|gid| gid.0), inner),
                (Value::MARKUP, Out::Value(markup)) => {
                    self.line(inner);
                    self.text.push_str(markup.as_str().unwrap_or_default());
                }
                (_, Out::Items(items)) => {
                    let (style, notes) = (self.style, self.notes);
                    items.print(self.text, &|text, _, (own_name, item)| {
                        let mut printer = Printer { text, style, notes };
                        printer.line(inner);
                        printer.element(if own_name.is_empty() { &key } else { own_name }, item, depth + 1)
                    })?;
                }
                (_, child) => {
                    self.line(inner);
                    self.element(&key, child, depth + 1)?;
                }
            }
        }
        match blank {
            _ if self.text.len() > start => self.line(inner.map(|_| depth)),
            Some(blank) => self.scalar(&blank, false),
            None => {
                self.text.insert(start - 1, '/');
                return Ok(());
            }
        }
        self.text.extend(["</", name, ">"]);
        Ok(())
    }

    fn tiles(&mut self, gids: impl Iterator<Item = u32>, depth: Option<usize>) {
        for gid in gids {
            self.line(depth);
            match gid {
                0 => self.text.push_str("<tile/>"),
                _ => self.text.extend(["<tile gid=\"", itoa::Buffer::new().format(gid), "\"/>"]),
            }
        }
    }

    fn line(&mut self, depth: Option<usize>) {
        if let Some(depth) = depth.filter(|_| !self.style.minimized) {
            self.text.push_str(self.style.newline);
            self.text.extend(std::iter::repeat_n(self.style.indent.as_str(), depth));
        }
    }

    fn scalar(&mut self, value: &Value, in_attribute: bool) {
        let Value::Text(text) = value else { return push_scalar(self.text, value, Syntax::Xml) };
        let mut rest = &text[..];
        while let Some(place) = first_special(rest) {
            let Some(special) = rest[place..].chars().next() else { break };
            let escaped = match (special, in_attribute) {
                ('<', _) => "&lt;",
                ('>', _) => "&gt;",
                ('&', _) => "&amp;",
                ('"', _) => "&quot;",
                ('\r', _) => "&#13;",
                ('\n', true) => "&#10;",
                ('\t', true) => "&#9;",
                ('\n', false) => self.style.newline,
                ('\t', false) => "\t",
                ('\u{f000}'..'\u{fffe}', _) => &rest[place..place + 3],
                _ => {
                    let code = u32::from(special);
                    self.notes.add(format!("XML cannot hold the character U+{code:04X}; it is written as U+FFFD"));
                    "\u{fffd}"
                }
            };
            self.text.extend([&rest[..place], escaped]);
            rest = &rest[place + special.len_utf8()..];
        }
        self.text.push_str(rest);
    }
}
