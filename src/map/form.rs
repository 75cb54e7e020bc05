//! How a thing stood in its file: what must be remembered so that saving changes only what was edited.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The two syntaxes of Tiled's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// TMX, TSX and TX.
    #[default]
    Xml,
    /// TMJ, TSJ and TJ.
    Json,
}

/// A piece of an XML or JSON document.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value<'a> {
    /// JSON's `null`.
    #[default]
    Null,
    /// JSON's `true` or `false`.
    Bool(bool),
    /// A JSON number without a point or exponent.
    Int(i64),
    /// Any other JSON number.
    Float(f64),
    /// A JSON string, or any XML attribute or text.
    Text(Cow<'a, str>),
    /// A JSON array.
    List(Vec<Value<'a>>),
    /// An object's keys, or an element's attributes and children, in file order.
    Node(Vec<Entry<'a>>),
    /// Bulk tile data, kept out of the tree's one-value-at-a-time shape.
    Cells(Vec<u32>),
}

/// A key with its value.
pub type Entry<'a> = (Cow<'a, str>, Value<'a>);

impl<'a> Value<'a> {
    /// The key of an element's text.
    pub const TEXT: &'static str = "#text";
    /// The key of a comment or processing instruction, held verbatim.
    pub const MARKUP: &'static str = "#markup";

    /// The text, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A number, or text that spells one.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(*int as f64),
            Self::Float(float) => Some(*float),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    /// A node's entries; none for any other value.
    pub fn entries(&self) -> &[Entry<'a>] {
        match self {
            Self::Node(entries) => entries,
            _ => &[],
        }
    }

    /// A list's items; none for any other value.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// A node's first value under `key`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| same_key(name, key)).map(|(_, value)| value)
    }

    /// Whether it holds no other values.
    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Node(_) | Self::Cells(_))
    }

    /// A copy that borrows nothing from the source.
    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(flag),
            Self::Int(int) => Value::Int(int),
            Self::Float(float) => Value::Float(float),
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::List(items) => Value::List(items.into_iter().map(Self::into_owned).collect()),
            Self::Node(entries) => Value::Node(
                entries.into_iter().map(|(key, value)| (key.into_owned().into(), value.into_owned())).collect(),
            ),
            Self::Cells(cells) => Value::Cells(cells),
        }
    }
}

/// Bookkeeping that is no part of what a map means: any two compare equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aside<T>(pub T);

impl<T> PartialEq for Aside<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Deref for Aside<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Aside<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Names a layer or object while the program runs. Ids in files cannot: they may repeat or be absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ElementKey(u64);

impl ElementKey {
    pub(crate) const NONE: Self = Self(0);
}

impl Default for ElementKey {
    /// A key that was never given out before.
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The keys of one element or JSON object as they were read. Things that were never in a file have none.
pub type SourceLayout = Aside<Option<Arc<Layout>>>;

/// The content of a [`SourceLayout`].
#[derive(Debug, PartialEq)]
pub struct Layout {
    pub(crate) syntax: Syntax,
    pub(crate) slots: Vec<Slot>,
}

#[derive(Clone, Debug)]
pub(crate) enum Slot {
    /// A value that the model holds.
    Known { key: &'static str, detail: Detail },
    /// Something not understood, to be written back as it was.
    Unknown(Box<Entry<'static>>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Detail {
    Plain,
    /// Written out although it was the default.
    Default,
    /// Spelt differently from how the writer would, such as `1.50`.
    Spelling(Box<Value<'static>>),
    /// A child that has no model type, and so no form, of its own.
    Nested(Arc<Layout>),
    /// This many items of a list stood here, and the others further on.
    Run(usize),
}

/// `a == b` without a call, which for keys this short takes longer than the comparison.
#[inline]
pub(crate) fn same_key(a: &str, b: &str) -> bool {
    a.len() == b.len() && (std::ptr::eq(a, b) || a.bytes().zip(b.bytes()).all(|(a, b)| a == b))
}

impl PartialEq for Slot {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Known { key, detail }, Self::Known { key: its_key, detail: its_detail }) => {
                same_key(key, its_key) && detail == its_detail
            }
            (Self::Unknown(entry), Self::Unknown(its_entry)) => entry == its_entry,
            _ => false,
        }
    }
}

impl Layout {
    #[inline]
    pub(crate) fn detail(&self, expected_key: &str) -> Option<&Detail> {
        self.slots.iter().find_map(|slot| match slot {
            Slot::Known { key, detail } if same_key(key, expected_key) => Some(detail),
            _ => None,
        })
    }
}

/// The habits of a whole file.
#[derive(Clone, Debug)]
pub struct FileStyle {
    /// XML or JSON.
    pub syntax: Syntax,
    pub(crate) encoding: &'static encoding_rs::Encoding,
    pub(crate) byte_order_mark: bool,
    pub(crate) newline: &'static str,
    /// Everything before the root, such as the XML declaration and a DOCTYPE.
    pub(crate) prolog: String,
    pub(crate) epilog: String,
    /// One level of XML indentation.
    pub(crate) indent: String,
    /// No line breaks or indentation at all.
    pub(crate) minimized: bool,
    /// JSON arrays break after each map row, as they do since Tiled 1.9.
    pub(crate) wraps_arrays: bool,
    pub(crate) escapes_slashes: bool,
    pub(crate) escapes_non_ascii: bool,
    /// Read from a JSON layout older than Tiled 1.2, which is not written any more.
    pub upgraded: bool,
}

impl FileStyle {
    /// How Tiled writes a new file.
    pub fn new(syntax: Syntax) -> Self {
        let (prolog, epilog) = match syntax {
            Syntax::Xml => ("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", "\n"),
            Syntax::Json => ("", ""),
        };
        Self {
            syntax,
            encoding: encoding_rs::UTF_8,
            byte_order_mark: false,
            newline: "\n",
            prolog: prolog.into(),
            epilog: epilog.into(),
            indent: " ".into(),
            minimized: false,
            wraps_arrays: true,
            escapes_slashes: true,
            escapes_non_ascii: true,
            upgraded: false,
        }
    }
}

impl Default for FileStyle {
    fn default() -> Self {
        Self::new(Syntax::Xml)
    }
}
