//! Builds a node from model values, in the form that it was read in.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::out::Item;
use super::xml_parse::is_name;
use super::{Items, Notes, Out, Scalar, scalar_text};
use crate::map::{CustomTypes, Detail, Entry, Layout, Slot, SourceLayout, Syntax, Value};

/// Names that mean something in one syntax only. Carried over from the other, they would be misread.
#[rustfmt::skip]
const STRUCTURAL: &[&str] = &[
    "animation", "capsule", "chunk", "chunks", "class", "colors", "compression", "data", "ellipse", "encoding", "frame",
    "group", "image", "imageheight", "imagelayer", "imagewidth", "item", "layer", "layers", "object", "objectgroup",
    "objects", "point", "polygon", "polyline", "properties", "property", "startx", "starty",
    "terrains", "terraintypes", "text", "tile", "tiles", "tileset", "tilesets", "transparentcolor", "type", "wangcolor",
    "wangcornercolor", "wangedgecolor", "wangset", "wangsets", "wangtile", "wangtiles",
];

/// What all writers of one file share.
pub struct Output {
    pub syntax: Syntax,
    pub notes: Notes,
    /// Tiled 1.9, and no other version, writes `class` for an object's `type`.
    pub type_key: &'static str,
    pub types: CustomTypes,
    /// Whether forms are ignored, so that all is spelt the usual way and unknown data is left out.
    pub is_fresh: bool,
}

/// Where Tiled writes a field even though it has its default value.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    InJson,
    Changed,
}

/// Writes one element or JSON object. Fields are given in the order of Tiled's XML.
pub struct Writer<'a> {
    pub output: &'a Output,
    /// What messages call this node.
    name: &'static str,
    layout: Option<&'a Layout>,
    entries: Vec<(Cow<'a, str>, Out<'a>)>,
    /// The node's fields that need not stand. Only noted if it has unknown data, which must not take their names.
    omitted: Option<Vec<&'static str>>,
}

impl<'a> Writer<'a> {
    pub fn new(output: &'a Output, name: &'static str, form: &'a SourceLayout) -> Self {
        if let Some(layout) = form.as_deref().filter(|_| output.is_fresh) {
            note_unknown(layout, name, &output.notes);
        }
        Self::with_layout(output, name, form.as_deref().filter(|_| !output.is_fresh))
    }

    fn with_layout(output: &'a Output, name: &'static str, layout: Option<&'a Layout>) -> Self {
        let omitted = layout.and_then(|layout| unknown(layout).next()).map(|_| Vec::new());
        Self { output, name, layout, entries: Vec::with_capacity(12), omitted }
    }

    /// Leaves a field out.
    pub fn omit(&mut self, key: &'static str) {
        self.omitted.iter_mut().for_each(|omitted| omitted.push(key));
    }

    pub fn is_xml(&self) -> bool {
        self.output.syntax == Syntax::Xml
    }

    /// Whichever of the two suits the syntax.
    pub fn pick<T>(&self, xml: T, json: T) -> T {
        if self.is_xml() { xml } else { json }
    }

    /// The layout as read, if that was in the syntax being written.
    fn own_layout(&self) -> Option<&'a Layout> {
        self.layout.filter(|layout| layout.syntax == self.output.syntax)
    }

    /// Whether the node was read from the syntax being written.
    pub fn keeps_form(&self) -> bool {
        self.own_layout().is_some()
    }

    /// Whether the node had `key` when it was read, in either syntax.
    pub fn had(&self, key: &str) -> bool {
        self.layout.is_some_and(|layout| layout.detail(key).is_some())
    }

    /// Whether a default value stands: it does if it stood when read, or else if Tiled would write it.
    fn states_default(&self, key: &str, when: When) -> bool {
        let usual = when == When::Always || (when == When::InJson && !self.is_xml());
        match self.own_layout().map(|layout| layout.detail(key)) {
            Some(Some(Detail::Default)) => true,
            Some(None) => false,
            _ => usual,
        }
    }

    pub fn put(&mut self, key: &'static str, out: Out<'a>) {
        self.entries.push((key.into(), out));
    }

    /// Writes a field whatever its value, spelt as it was read if that still holds.
    pub fn state<T: Scalar>(&mut self, key: &'static str, value: &'a T) {
        let spelt = self.spelling(key, value, None).unwrap_or_else(|| value.spell(self.output.syntax));
        self.put(key, Out::Value(spelt));
    }

    fn spelling<T: Scalar>(&self, key: &str, value: &T, default: Option<&T>) -> Option<Value<'a>> {
        let Detail::Spelling(read) = self.layout?.detail(key)? else { return None };
        // Such characters pass for white space around a number, but XML cannot hold them.
        if read.as_str().is_some_and(|text| text.contains(['\x0b', '\x0c'])) {
            return None;
        }
        let parsed = T::parse(read);
        // A word that is unknown here, such as a future blend mode, is the same in both syntaxes.
        let portable = parsed.is_none() && read.as_str().is_some_and(|word| !word.trim().is_empty());
        (parsed.as_ref().or(default) == Some(value) && (portable || self.keeps_form())).then(|| (**read).clone())
    }

    fn spelt<'v, T: Scalar>(&self, key: &str, value: &'v T, default: &T, when: When) -> Option<Value<'v>>
    where
        'a: 'v,
    {
        self.spelling(key, value, Some(default)).or_else(|| {
            let stands = !value.is_absent() && (value != default || self.states_default(key, when));
            stands.then(|| value.spell(self.output.syntax))
        })
    }

    /// Writes a field unless it has its default value and need not stand.
    pub fn field<T: Scalar>(&mut self, key: &'static str, value: &'a T, default: &T, when: When) {
        match self.spelt(key, value, default, when) {
            Some(spelt) => self.put(key, Out::Value(spelt)),
            None => self.omit(key),
        }
    }

    /// As [`Self::field`], for a value that the model does not hold in this shape.
    pub fn computed<T: Scalar>(&mut self, key: &'static str, value: T, default: T, when: When) {
        match self.spelt(key, &value, &default, when) {
            Some(spelt) => self.put(key, Out::Value(spelt.into_owned())),
            None => self.omit(key),
        }
    }

    /// Writes a child whose form is part of this node's: if `needed`, or if it stood there with nothing to say.
    pub fn nested(&mut self, key: &'static str, needed: bool, write: impl FnOnce(&mut Self)) {
        let layout = self.nested_layout(key);
        let says_nothing_known = |slot: &Slot| {
            matches!(slot, Slot::Unknown(_) | Slot::Known { detail: Detail::Default | Detail::Nested(_), .. })
        };
        let stays = layout.is_some_and(|layout| {
            layout.slots.iter().any(|slot| matches!(slot, Slot::Unknown(_)))
                || layout.slots.iter().all(says_nothing_known)
        });
        if needed || stays {
            let mut child = Self::with_layout(self.output, key, layout);
            write(&mut child);
            self.put(key, child.finish());
        } else {
            self.omit(key);
        }
    }

    fn nested_layout(&self, key: &str) -> Option<&'a Layout> {
        match self.layout?.detail(key)? {
            Detail::Nested(layout) => Some(layout),
            _ => None,
        }
    }

    /// Names the unknown data of a nested XML child that JSON has no counterpart for.
    pub fn flattened(&self, key: &str) {
        for (name, _) in self.nested_layout(key).into_iter().flat_map(unknown) {
            self.output.notes.add(format!("{} in <{key}> is left out: JSON has no place for it", describe(name)));
        }
    }

    /// Writes a JSON array under `key`, or the elements that `write` names.
    pub fn items<T: Sync>(
        &mut self,
        key: &'static str,
        items: &'a [T],
        when: When,
        write: impl Fn(&'a T) -> Item<'a> + Send + Sync + 'a,
    ) {
        self.indexed_items(key, items.len(), when, move |index| write(&items[index]));
    }

    /// As [`Self::items`], for a list that is no slice.
    pub fn indexed_items(
        &mut self,
        key: &'static str,
        count: usize,
        when: When,
        write: impl Fn(usize) -> Item<'a> + Send + Sync + 'a,
    ) {
        if count > 0 || (!self.is_xml() && self.states_default(key, when)) {
            self.put(key, Out::Items(Items::Made(0..count, std::sync::Arc::new(write))));
        } else {
            self.omit(key);
        }
    }

    /// As [`Self::items`], for lists that XML wraps in an element of their own.
    pub fn wrapped_items<T: Sync>(
        &mut self,
        (wrapper, element, key): (&'static str, &'static str, &'static str),
        items: &'a [T],
        write: fn(&'a T, &'a Output) -> Out<'a>,
    ) {
        let output = self.output;
        let list =
            |writer: &mut Self| writer.items(key, items, When::Changed, move |item| (element, write(item, output)));
        if self.is_xml() {
            self.nested(wrapper, !items.is_empty(), list);
        } else {
            self.flattened(wrapper);
            list(self);
        }
    }

    pub fn finish(mut self) -> Out<'a> {
        if let Some(layout) = self.own_layout() {
            return Out::Node(self.arrange(layout));
        }
        if let (Some(layout), Some(omitted)) = (self.layout, self.omitted.take()) {
            self.carry_over(layout, &omitted);
        }
        if !self.is_xml() {
            // Comparing short keys byte by byte is quicker than a call to compare them whole.
            self.entries.sort_by(|(a, _), (b, _)| a.bytes().cmp(b.bytes()));
        }
        Out::Node(self.entries)
    }

    /// Puts the entries in the order that they were read in, and new ones where Tiled would.
    fn arrange(self, layout: &'a Layout) -> Vec<(Cow<'a, str>, Out<'a>)> {
        let is_xml = self.is_xml();
        let as_read = layout.slots.len() == self.entries.len()
            && layout
                .slots
                .iter()
                .zip(&self.entries)
                .all(|pair| matches!(pair, (Slot::Known { key, .. }, (ours, _)) if key == ours));
        if as_read {
            return self.entries;
        }
        let mut ours: Vec<_> = self.entries.into_iter().map(|(key, out)| (key, Some(out))).collect();
        let mut arranged = Vec::with_capacity(layout.slots.len());
        for slot in &layout.slots {
            match slot {
                Slot::Known { key, detail } => {
                    let Some((_, out)) = ours.iter_mut().find(|(ours, _)| ours == key) else { continue };
                    let part = match (detail, &mut *out) {
                        (Detail::Run(count), Some(Out::Items(items))) => Some(Out::Items(items.split_front(*count))),
                        _ => out.take(),
                    };
                    arranged.extend(part.map(|out| (Cow::from(*key), out)));
                }
                Slot::Unknown(entry) => {
                    let (key, value) = &**entry;
                    let may_repeat = is_xml && !value.is_scalar();
                    if may_repeat || ours.iter().all(|(ours, _)| ours != key) {
                        arranged.push((Cow::from(&**key), Out::Value(value.clone())));
                    }
                }
            }
        }
        for index in 0..ours.len() {
            let Some(out) = ours[index].1.take() else { continue };
            let key = ours[index].0.clone();
            let place = match (is_xml, index.checked_sub(1)) {
                (true, Some(before)) => {
                    arranged.iter().rposition(|(key, _)| *key == ours[before].0).map_or(0, |at| at + 1)
                }
                (true, None) => 0,
                (false, _) => arranged.iter().position(|(other, _)| *other > key).unwrap_or(arranged.len()),
            };
            arranged.insert(place, (key, out));
        }
        arranged
    }

    /// Takes unknown data into the other syntax as far as that goes, and says what became of it.
    fn carry_over(&mut self, layout: &'a Layout, omitted: &[&str]) {
        let (notes, syntax, own_count) = (&self.output.notes, self.pick("XML", "JSON"), self.entries.len());
        for (key, values) in by_key(unknown(layout)) {
            let subject = format!("{} in {}", describe(key), self.name);
            let clashes = STRUCTURAL.contains(&key)
                || omitted.contains(&key)
                || self.entries[..own_count].iter().any(|(ours, _)| ours == key);
            let carried = match (self.output.syntax, &values[..]) {
                _ if clashes || !is_name(key) => None,
                (Syntax::Json, _) => Some(siblings_as_json(&values)),
                // As text, a null would give a value to a field that has none.
                (Syntax::Xml, [.., value]) if **value != Value::Null => as_xml(value),
                (Syntax::Xml, _) => None,
            };
            let Some(carried) = carried else {
                notes.add(format!("{subject} is left out: {syntax} has no place for it"));
                continue;
            };
            if !matches!(values[..], [Value::Text(_)]) {
                notes.add(format!("{subject} is not a Tiled field; it is carried over in the nearest {syntax} shape"));
            }
            self.entries.push((Cow::from(key), Out::Value(carried)));
        }
    }
}

/// The entries that were not understood, less mere indentation.
fn unknown(layout: &Layout) -> impl Iterator<Item = &Entry<'static>> {
    layout.slots.iter().filter_map(|slot| match slot {
        Slot::Unknown(entry) if !is_indentation(entry) => Some(&**entry),
        _ => None,
    })
}

fn note_unknown(layout: &Layout, owner: &str, notes: &Notes) {
    for slot in &layout.slots {
        match slot {
            Slot::Unknown(entry) if !is_indentation(entry) && entry.1 != Value::Null => {
                notes.add(format!("{} in {owner} is left out: it is not a Tiled field", describe(&entry.0)));
            }
            Slot::Known { detail: Detail::Nested(inner), .. } => note_unknown(inner, owner, notes),
            _ => {}
        }
    }
}

fn is_indentation((key, value): &Entry) -> bool {
    key == Value::TEXT && value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn describe(key: &str) -> String {
    match key {
        Value::MARKUP => "a comment".into(),
        Value::TEXT => "stray text".into(),
        _ => format!("`{key}`"),
    }
}

fn by_key<'e>(entries: impl Iterator<Item = &'e Entry<'static>>) -> IndexMap<&'e str, Vec<&'e Value<'static>>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    entries.for_each(|(key, value)| groups.entry(&**key).or_default().push(value));
    groups
}

/// Elements of one name as a JSON object, or as an array if there are several.
fn siblings_as_json(siblings: &[&Value<'static>]) -> Value<'static> {
    match siblings {
        [Value::Node(entries)] => {
            let groups = by_key(entries.iter().filter(|entry| !is_indentation(entry))).into_iter();
            Value::Node(groups.map(|(key, group)| (key.to_owned().into(), siblings_as_json(&group))).collect())
        }
        [scalar] => (*scalar).clone(),
        several => Value::List(several.iter().map(|one| siblings_as_json(&[one])).collect()),
    }
}

/// A JSON value as an attribute or elements, unless one of its keys cannot be an XML name.
fn as_xml(value: &Value<'static>) -> Option<Value<'static>> {
    Some(match value {
        Value::Node(entries) => {
            let mut seen = rustc_hash::FxHashSet::default();
            let children = entries.iter().map(|(key, child)| {
                let fits = (is_name(key) || (key == Value::TEXT && child.is_scalar())) && seen.insert(key);
                Some((key.clone(), as_xml(child).filter(|_| fits)?))
            });
            Value::Node(children.collect::<Option<_>>()?)
        }
        Value::List(items) if items.is_empty() => return None,
        Value::List(items) => Value::List(items.iter().map(as_xml).collect::<Option<_>>()?),
        Value::Cells(_) => value.clone(),
        scalar => Value::Text(scalar_text(scalar, Syntax::Json).into()),
    })
}
