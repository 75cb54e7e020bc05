//! XML to the neutral tree. Attributes, children and text become the entries of one node.

use std::borrow::Cow;

use quick_xml::XmlVersion;
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;

use super::size::check_counts;
use super::{Document, too_deep};
use crate::format::{FormatError, Result, excerpt, limits};
use crate::map::{Entry, FileStyle, Syntax, Value};

/// An element whose end tag has not come yet.
#[derive(Default)]
struct Open<'a> {
    name: &'a str,
    /// Where its entries start on the shared stack.
    start: usize,
    has_children: bool,
    has_words: bool,
    /// Text since the last tag.
    text: Cow<'a, str>,
    /// The `<tile>` children of a layer's data.
    cells: Vec<u32>,
    /// Where the first of them stood on the shared stack.
    cells_place: usize,
}

#[derive(Default)]
struct Builder<'a> {
    open: Vec<Open<'a>>,
    /// The entries of all open elements. Each node is cut off its end, so it is allocated once.
    entries: Vec<Entry<'a>>,
    /// Closed elements and polygon points so far.
    element_count: usize,
    /// The entries of closed elements.
    value_count: usize,
}

pub fn parse(source: &str) -> Result<Document<'_>> {
    let mut reader = quick_xml::Reader::from_str(source);
    let mut builder = Builder::default();
    let mut root_span = 0..0;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| match error {
            quick_xml::Error::Syntax(_) if reader.buffer_position() as usize >= source.len() => cut_short(source),
            error => FormatError::at(source, reader.error_position() as usize, explained(&error)),
        })?;
        let end = reader.buffer_position() as usize;
        let raw = source.get(start..end).unwrap_or_default();
        let fail = |cause: String| FormatError::at(source, start, cause);
        let outside = builder.open.is_empty();
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                if outside && !builder.entries.is_empty() {
                    return Err(fail("there is a second root element".into()));
                }
                if outside {
                    root_span.start = start;
                }
                // The event lends its text only briefly; the same slice of the source lasts.
                let content = raw.get(1..=tag.len()).ok_or_else(|| fail("a tag is malformed".into()))?;
                builder.open(content, tag.name().0.len()).map_err(fail)?;
                if matches!(event, Event::Empty(_)) {
                    builder.close(false).map_err(fail)?;
                }
            }
            Event::End(_) => builder.close(true).map_err(fail)?,
            Event::Eof => break,
            Event::Text(_) if outside && raw.trim().is_empty() => {}
            Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) if outside => {
                return Err(fail(format!("{} stands outside the root element", excerpt(raw))));
            }
            Event::Text(text) => builder.text(text.xml10_content()),
            Event::CData(text) => builder.text(text.xml10_content()),
            Event::GeneralRef(_) => builder.text(quick_xml::escape::unescape(raw).map_err(|e| fail(e.to_string()))?),
            Event::Comment(_) | Event::PI(_) if !outside => {
                builder.before_child();
                builder.entries.push((Value::MARKUP.into(), Value::Text(raw.into())));
            }
            Event::Comment(_) | Event::PI(_) | Event::Decl(_) | Event::DocType(_) => {}
        }
        builder.check_size().map_err(fail)?;
        if builder.open.is_empty() && matches!(event, Event::Empty(_) | Event::End(_)) {
            root_span.end = end;
        }
    }
    let (root_name, root) =
        builder.entries.pop().filter(|_| builder.open.is_empty()).ok_or_else(|| cut_short(source))?;
    let mut style = FileStyle::new(Syntax::Xml);
    style.prolog = source[..root_span.start].into();
    style.epilog = source[root_span.end..].into();
    let after_root_tag = source[root_span].split_once('>').map_or("", |(_, rest)| rest);
    style.minimized = after_root_tag.starts_with('<');
    if let Some((gap, _)) = after_root_tag.split_once('<').filter(|(_, rest)| !rest.starts_with('/'))
        && let Some((_, indent)) = gap.rsplit_once('\n').filter(|_| gap.trim().is_empty() && gap.len() <= 16)
    {
        style.indent = indent.into();
    }
    Ok(Document { root_name, root, style })
}

/// The innermost cause, which is the one that says what is wrong.
fn explained(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), explained)
}

fn cut_short(source: &str) -> FormatError {
    FormatError::at(source, source.trim_end().len(), "the file is cut short")
}

/// Whether `name` may stand as an element's or attribute's name.
pub fn is_name(name: &str) -> bool {
    if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return true;
    }
    let starts = |c: char| c.is_alphabetic() || c == '_' || c == ':';
    name.starts_with(starts) && name.chars().all(|c| starts(c) || c.is_ascii_digit() || c == '-' || c == '.')
}

impl<'a> Builder<'a> {
    fn check_size(&self) -> std::result::Result<(), String> {
        check_counts(self.element_count, self.value_count + self.entries.len())
    }

    fn open(&mut self, tag: &'a str, name_length: usize) -> std::result::Result<(), String> {
        if self.open.len() >= limits::NESTING {
            return Err(too_deep());
        }
        let checked =
            |name: &'a str| is_name(name).then_some(name).ok_or_else(|| format!("{} is not a name", excerpt(name)));
        self.before_child();
        let (name, start) = (checked(&tag[..name_length])?, self.entries.len());
        for attribute in Attributes::new(tag, name_length) {
            let attribute = attribute.map_err(|error| format!("in <{name}>, {error}"))?;
            let value = attribute
                .normalized_value(XmlVersion::Explicit1_0)
                .map_err(|error| format!("in <{name}>, {}", explained(&error)))?;
            if attribute.key.0 == "points" {
                self.element_count += memchr::memchr_iter(b',', value.as_bytes()).count();
            }
            self.entries.push((checked(attribute.key.0)?.into(), Value::Text(value)));
            self.check_size()?;
        }
        self.open.push(Open { name, start, ..Open::default() });
        Ok(())
    }

    fn text(&mut self, more: Cow<'a, str>) {
        let Some(element) = self.open.last_mut() else { return };
        if element.text.is_empty() {
            element.text = more;
        } else {
            element.text.to_mut().push_str(&more);
        }
    }

    /// Keeps the pending text unless it is only indentation.
    fn before_child(&mut self) {
        let Some(element) = self.open.last_mut() else { return };
        let text = std::mem::take(&mut element.text);
        element.has_children = true;
        element.has_words |= !text.trim_ascii_start().is_empty();
        if element.has_words && !text.is_empty() {
            self.entries.push((Value::TEXT.into(), Value::Text(text)));
        }
    }

    fn close(&mut self, has_end_tag: bool) -> std::result::Result<(), String> {
        if self.open.last().is_some_and(|element| element.has_children) {
            self.before_child();
        }
        let element = self.open.pop().ok_or("an end tag has no start")?;
        if has_end_tag && !element.has_children {
            self.entries.push((Value::TEXT.into(), Value::Text(element.text)));
        }
        if !element.cells.is_empty() {
            self.entries.insert(element.cells_place, ("tile".into(), Value::Cells(element.cells)));
        }
        if element.name == "tile"
            && let [.., owner, parent] = &mut self.open[..]
            && matches!((owner.name, parent.name), ("layer", "data") | ("data", "chunk"))
        {
            let gid = self.entries.drain(element.start..).find(|(key, _)| key == "gid");
            let text = gid.as_ref().and_then(|(_, value)| value.as_str()).unwrap_or("0");
            if parent.cells.is_empty() {
                parent.cells_place = element.start;
            }
            parent.cells.push(text.trim().parse().map_err(|_| format!("{} is not a tile number", excerpt(text)))?);
            return Ok(());
        }
        self.element_count += 1;
        self.value_count += self.entries.len() - element.start;
        let node = Value::Node(self.entries.drain(element.start..).collect());
        self.entries.push((element.name.into(), node));
        Ok(())
    }
}
