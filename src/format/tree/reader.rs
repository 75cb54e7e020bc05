//! Takes a node apart into model values, and remembers its form.

use std::cell::RefCell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::scalar::{is_spelt_alike, scalar_text};
use super::{BATCH, Scalar};
use crate::format::error::offset_in;
use crate::format::{FormatError, Result, excerpt};
use crate::map::{Aside, Detail, Entry, Layout, Slot, SourceLayout, Syntax, Value, same_key};
use crate::parallel::map_in_parallel;

/// How many recent layouts are kept for sharing. A file has few distinct ones.
const SHARED_LAYOUTS: usize = 32;

/// What all readers of one file share.
pub struct Input<'a> {
    pub source: &'a str,
    pub syntax: Syntax,
    layouts: RefCell<Vec<Arc<Layout>>>,
}

impl<'a> Input<'a> {
    pub fn new(source: &'a str, syntax: Syntax) -> Self {
        Self { source, syntax, layouts: RefCell::default() }
    }

    /// A reader for `node`, which stood under `key`.
    pub fn reader(&self, key: &str, node: Value<'a>) -> Result<Reader<'_, 'a>> {
        let Value::Node(entries) = node else {
            return Err(FormatError::near(self.source, key, format!("`{key}` holds a value where an object belongs")));
        };
        // Keys are slices of the source, which is how a node knows its line.
        let first_key = entries.first().filter(|_| self.syntax == Syntax::Json).map_or(key, |(first, _)| first);
        let offset = offset_in(self.source, first_key);
        Ok(self.reader_at(entries, offset))
    }

    fn reader_at(&self, entries: Vec<Entry<'a>>, offset: usize) -> Reader<'_, 'a> {
        Reader { input: self, taken: entries.iter().map(|_| None).collect(), entries, offset }
    }

    fn share(&self, slots: SmallVec<Slot, 16>) -> Arc<Layout> {
        let mut layouts = self.layouts.borrow_mut();
        let place = layouts.iter().position(|layout| layout.slots[..] == slots[..]).unwrap_or_else(|| {
            layouts.truncate(SHARED_LAYOUTS - 1);
            layouts.push(Arc::new(Layout { syntax: self.syntax, slots: slots.into_vec() }));
            layouts.len() - 1
        });
        // Those that are used often drift to the front, and so are found early and not dropped.
        layouts.swap(place, place / 2);
        layouts[place / 2].clone()
    }
}

/// Reads one element or JSON object.
pub struct Reader<'i, 'a> {
    pub input: &'i Input<'a>,
    entries: Vec<Entry<'a>>,
    /// What became of each entry. Those left `None` were not understood.
    taken: SmallVec<Option<(&'static str, Detail)>, 12>,
    /// Where the node stands in the source.
    pub offset: usize,
}

impl<'i, 'a> Reader<'i, 'a> {
    pub fn is_xml(&self) -> bool {
        self.input.syntax == Syntax::Xml
    }

    /// Whichever of the two suits the syntax.
    pub fn pick<T>(&self, xml: T, json: T) -> T {
        if self.is_xml() { xml } else { json }
    }

    pub fn error(&self, cause: impl Into<String>) -> FormatError {
        FormatError::at(self.input.source, self.offset, cause)
    }

    /// In XML, an attribute and a child may share a name.
    fn find(&self, expected_key: &str, child: bool) -> Option<usize> {
        let fits = |value: &Value| self.pick(matches!(value, Value::Node(_)) == child, *value != Value::Null);
        let mut entries = self.entries.iter().zip(&self.taken);
        entries.position(|((key, value), taken)| same_key(key, expected_key) && taken.is_none() && fits(value))
    }

    /// The value under `key`, which stays to be read.
    pub fn peek(&self, key: &str) -> Option<&Value<'a>> {
        self.find(key, false).map(|index| &self.entries[index].1)
    }

    pub fn has_child(&self, key: &str) -> bool {
        self.find(key, true).is_some()
    }

    /// Takes the value under `key` as it is.
    pub fn raw(&mut self, key: &'static str) -> Option<Value<'a>> {
        let index = self.find(key, false)?;
        self.taken[index] = Some((key, Detail::Plain));
        Some(std::mem::take(&mut self.entries[index].1))
    }

    /// Reads `key` into `target`, which holds the default. Returns whether the key was there.
    pub fn field<T: Scalar>(&mut self, key: &'static str, target: &mut T) -> Result<bool> {
        let Some(index) = self.find(key, false) else { return Ok(false) };
        let (written_key, value) = &mut self.entries[index];
        let syntax = self.input.syntax;
        let parsed = T::parse(value);
        let detail = match (&parsed, T::EXPECTED) {
            (Some(parsed), _) if is_spelt_alike(&parsed.spell(syntax), value, syntax) => {
                if parsed == target {
                    Detail::Default
                } else {
                    Detail::Plain
                }
            }
            (None, Some(expected)) if value.as_str().is_none_or(|text| !text.trim().is_empty()) => {
                let found = if value.is_scalar() { excerpt(&scalar_text(value, syntax)) } else { "that".into() };
                let cause = format!("`{key}` must be {expected}, not {found}");
                return Err(FormatError::near(self.input.source, written_key, cause));
            }
            _ => Detail::Spelling(Box::new(std::mem::take(value).into_owned())),
        };
        self.taken[index] = Some((key, detail));
        if let Some(parsed) = parsed {
            *target = parsed;
        }
        Ok(true)
    }

    /// The value under `key`, or the type's default.
    pub fn get<T: Scalar + Default>(&mut self, key: &'static str) -> Result<T> {
        let mut value = T::default();
        self.field(key, &mut value)?;
        Ok(value)
    }

    fn read_entry<T>(&mut self, index: usize, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Self)> {
        let (key, value) = &mut self.entries[index];
        let mut reader = self.input.reader(key, std::mem::take(value))?;
        Ok((read(&mut reader)?, reader))
    }

    /// Reads a child that keeps its own form.
    pub fn child<T>(&mut self, key: &'static str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let Some(index) = self.find(key, true) else { return Ok(None) };
        self.taken[index] = Some((key, Detail::Plain));
        Ok(Some(self.read_entry(index, read)?.0))
    }

    /// Reads a child whose form becomes part of this node's.
    pub fn nested<T>(&mut self, key: &'static str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let Some(index) = self.find(key, true) else { return Ok(None) };
        let (value, mut reader) = self.read_entry(index, read)?;
        self.taken[index] = Some((key, Detail::Nested(reader.layout())));
        Ok(Some(value))
    }

    /// Reads the JSON array under `key`, or the child elements named as one of `elements`.
    /// `read` is given the element's name, or `""` in JSON.
    pub fn items<T>(
        &mut self,
        key: &'static str,
        elements: &[&'static str],
        mut read: impl FnMut(&'static str, &mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if !self.is_xml() {
            let Some(index) = self.find(key, true) else { return Ok(Vec::new()) };
            let (written_key, value) = &mut self.entries[index];
            let Value::List(items) = std::mem::take(value) else {
                return Err(FormatError::near(self.input.source, written_key, format!("`{key}` must be an array")));
            };
            self.taken[index] = Some((key, if items.is_empty() { Detail::Default } else { Detail::Plain }));
            let mut values = Vec::with_capacity(items.len());
            for item in items {
                values.push(read("", &mut self.input.reader(written_key, item)?)?);
            }
            return Ok(values);
        }
        let element = |(name, value): &Entry| elements.iter().find(|known| *known == name && !value.is_scalar());
        let mut values = Vec::with_capacity(self.entries.iter().filter_map(element).count());
        for index in 0..self.entries.len() {
            if let Some(name) = element(&self.entries[index]) {
                self.taken[index] = Some((key, Detail::Run(1)));
                values.push(self.read_entry(index, |reader| read(name, reader))?.0);
            }
        }
        Ok(values)
    }

    /// As [`Self::items`], for lists that may be long enough to be worth reading side by side.
    pub fn many_items<T: Send>(
        &mut self,
        key: &'static str,
        element: &'static str,
        read: fn(&mut Reader) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut nodes = self.items(key, &[element], |_, item| Ok((std::mem::take(&mut item.entries), item.offset)))?;
        let (source, syntax) = (self.input.source, self.input.syntax);
        let batches: Vec<Result<Vec<T>>> = map_in_parallel(nodes.chunks_mut(BATCH), |batch| {
            let input = Input::new(source, syntax);
            batch
                .iter_mut()
                .map(|(entries, offset)| read(&mut input.reader_at(std::mem::take(entries), *offset)))
                .collect()
        });
        Ok(batches.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// As [`Self::items`], for lists that XML wraps in an element of their own.
    pub fn wrapped_items<T>(
        &mut self,
        (wrapper, element, key): (&'static str, &'static str, &'static str),
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = |reader: &mut Self| reader.items(key, &[element], |_, item| read(item));
        if self.is_xml() { Ok(self.nested(wrapper, items)?.unwrap_or_default()) } else { items(self) }
    }

    fn layout(&mut self) -> Arc<Layout> {
        let mut slots = SmallVec::new();
        for ((name, value), taken) in self.entries.drain(..).zip(self.taken.drain(..)) {
            match (slots.last_mut(), taken) {
                (Some(Slot::Known { key: last, detail: Detail::Run(count) }), Some((key, Detail::Run(_))))
                    if *last == key =>
                {
                    *count += 1;
                }
                (_, Some((key, detail))) => slots.push(Slot::Known { key, detail }),
                (_, None) => slots.push(Slot::Unknown(Box::new((name.into_owned().into(), value.into_owned())))),
            }
        }
        // The last run of a list takes whatever is left, so its count would only keep layouts from being shared.
        let mut ended: SmallVec<&str, 4> = SmallVec::new();
        for slot in slots.iter_mut().rev() {
            if let Slot::Known { key, detail: detail @ Detail::Run(_) } = slot
                && !ended.contains(key)
            {
                ended.push(key);
                *detail = Detail::Plain;
            }
        }
        self.input.share(slots)
    }

    /// Ends the reading. The form keeps everything that was not asked for.
    pub fn finish(&mut self) -> SourceLayout {
        Aside(Some(self.layout()))
    }
}
