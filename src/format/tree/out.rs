//! The tree on its way out. Long lists are made as they are printed, so it is never whole in memory.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;

use super::BATCH;
use crate::format::Result;
use crate::geometry::IRect;
use crate::map::{CHUNK_SIDE, Gid, TileGrid, Value};
use crate::parallel::{map_in_parallel, map_with_scratch};

/// Bounds the text that waits to be appended while pieces are printed side by side.
const PIECES_AT_ONCE: usize = 32;

/// A value to print.
pub enum Out<'a> {
    /// A scalar, or something that was not understood.
    Value(Value<'a>),
    Node(Vec<(Cow<'a, str>, Out<'a>)>),
    /// A JSON array, or sibling elements with their names.
    Items(Items<'a>),
    /// Tile numbers: a JSON array, CSV as an element's text, or `<tile>` elements.
    Cells(&'a TileGrid, IRect),
}

/// An item of a list, with its element's name if it has one of its own.
pub type Item<'a> = (&'static str, Out<'a>);

/// A list whose items are made when they are printed.
pub enum Items<'a> {
    /// As it was read, without being understood.
    Kept(Vec<Value<'a>>),
    /// Some of the items that a function makes from their indices.
    Made(Range<usize>, Arc<dyn Fn(usize) -> Item<'a> + Send + Sync + 'a>),
}

impl<'a> Items<'a> {
    pub fn new<T: Sync>(items: &'a [T], make: impl Fn(&'a T) -> Item<'a> + Send + Sync + 'a) -> Self {
        Self::Made(0..items.len(), Arc::new(move |index| make(&items[index])))
    }

    /// Takes up to `count` items off the front.
    pub(super) fn split_front(&mut self, count: usize) -> Self {
        match self {
            Self::Kept(values) => Self::Kept(values.drain(..count.min(values.len())).collect()),
            Self::Made(range, make) => {
                let front = range.start..range.end.min(range.start + count);
                range.start = front.end;
                Self::Made(front, make.clone())
            }
        }
    }

    /// Appends what `print` makes of each item and its index. Long lists are printed side by side.
    pub(super) fn print(
        self,
        text: &mut String,
        print: &(dyn Fn(&mut String, usize, Item<'a>) -> Result<()> + Sync),
    ) -> Result<()> {
        let (range, make) = match self {
            Self::Made(range, make) => (range, make),
            Self::Kept(values) => {
                let mut values = values.into_iter().enumerate();
                return values.try_for_each(|(index, value)| print(text, index, ("", Out::Value(value))));
            }
        };
        let print_some = |text: &mut String, first: usize| {
            (first..range.end.min(first + BATCH)).try_for_each(|index| print(text, index, make(index)))
        };
        if range.len() <= BATCH {
            return print_some(text, range.start);
        }
        for firsts in range.clone().step_by(BATCH).collect::<Vec<_>>().chunks(PIECES_AT_ONCE) {
            let pieces: Result<Vec<_>> = map_in_parallel(firsts, |&first| {
                let mut piece = String::new();
                print_some(&mut piece, first).map(|()| piece)
            });
            text.extend(pieces?);
        }
        Ok(())
    }
}

impl Out<'_> {
    /// Opens one level of a kept value, so that printers meet only scalars in [`Out::Value`].
    #[inline]
    pub(super) fn opened(self) -> Self {
        match self {
            Self::Value(Value::Node(entries)) => {
                Self::Node(entries.into_iter().map(|(key, value)| (key, Self::Value(value))).collect())
            }
            Self::Value(Value::List(items)) => Self::Items(Items::Kept(items)),
            Self::Value(Value::Cells(cells)) => {
                Self::Items(Items::Kept(cells.into_iter().map(|cell| Value::Int(cell.into())).collect()))
            }
            other => other,
        }
    }
}

/// Appends the numbers in `area`, with `separator`, of at most four bytes, between them and `row_separator` between rows.
pub(super) fn push_cells(text: &mut String, grid: &TileGrid, area: IRect, separator: &str, row_separator: &str) {
    let ending = separator.bytes().rfold(0, |word, byte| word << 8 | u64::from(byte));
    let print = |(cells, row_text): &mut (Vec<Gid>, Vec<u8>), band: &IRect| {
        let (width, mut text) = (area.size().x as usize, String::new());
        grid.read(*band, cells);
        row_text.resize(width * 14 + 8, 0);
        for (y, row) in (band.min.y..).zip(cells.chunks(width)) {
            let end =
                row.iter().fold(0, |at, gid| at + put_number(gid.0, ending, &mut row_text[at..]) + separator.len());
            text.push_str(if y == area.min.y { "" } else { row_separator });
            text.push_str(str::from_utf8(&row_text[..end - separator.len()]).unwrap_or_default());
        }
        text
    };
    let bands: Vec<_> = area.bands(CHUNK_SIDE).filter(|band| !band.is_empty()).collect();
    for bands in bands.chunks(PIECES_AT_ONCE) {
        let pieces: Vec<_> = map_with_scratch(bands, print);
        text.extend(pieces);
    }
}

/// Puts a number and then the bytes of `ending` at the start of `out`, and returns the number of digits.
#[inline]
fn put_number(number: u32, ending: u64, out: &mut [u8]) -> usize {
    if number >= 10_000 {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(number).as_bytes();
        out[..digits.len()].copy_from_slice(digits);
        out[digits.len()..][..8].copy_from_slice(&ending.to_le_bytes());
        return digits.len();
    }
    // The usual case takes no branch on the number of digits, and one store.
    let pairs = (number / 100) | (number % 100) << 16;
    let tens = (pairs * 103) >> 10 & 0x000f_000f;
    let digits = tens | (pairs - 10 * tens) << 8;
    let length = 4 - (digits | 1 << 24).trailing_zeros() / 8;
    let word = u64::from((digits | 0x3030_3030) >> (32 - 8 * length)) | ending << (8 * length);
    out[..8].copy_from_slice(&word.to_le_bytes());
    length as usize
}

/// What a write changed or could not carry, each said once.
#[derive(Default)]
pub struct Notes(Mutex<IndexSet<String>>);

impl Notes {
    pub fn add(&self, note: impl Into<String>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(note.into());
    }

    pub fn take(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).drain(..).collect()
    }
}
