//! JSON to the neutral tree, in one pass that borrows from the source.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::size::check_counts;
use super::{Document, too_deep};
use crate::format::{Result, limits};
use crate::map::{Entry, FileStyle, Syntax, Value};

pub const MAX_DEPTH: usize = 2 * limits::NESTING;

pub fn parse(source: &str) -> Result<Document<'_>> {
    let mut deserializer = serde_json::Deserializer::from_str(source);
    deserializer.disable_recursion_limit();
    let mut builder = Builder::default();
    deserializer.deserialize_any(&mut builder)?;
    deserializer.end()?;
    let root = builder.value.unwrap_or_default();

    let mut style = FileStyle::new(Syntax::Json);
    let body = source.trim_end();
    style.epilog = source[body.len()..].into();
    style.minimized = !body.contains('\n') && !body.contains("\": ");
    style.escapes_non_ascii = source.is_ascii();
    style.escapes_slashes = source.find('/').is_none_or(|slash| source[..slash].ends_with('\\'));
    // Where no array is longer than a row, only the version tells how longer ones would have been written.
    let is_infinite = root.get("infinite") == Some(&Value::Bool(true));
    let row = root.get("width").and_then(Value::as_f64).filter(|_| !is_infinite).unwrap_or(4.0);
    let is_recent = root.get("tiledversion").and_then(Value::as_str).is_none_or(is_since_1_9);
    style.wraps_arrays = (is_recent && builder.longest_array as f64 <= row) || has_wrapped_array(source);
    Ok(Document { root_name: "".into(), root, style })
}

fn is_since_1_9(version: &str) -> bool {
    version.split('.').map(|part| part.parse().unwrap_or(0)).ge([1, 9])
}

/// Whether a line that ends in a comma is followed by anything but a key.
fn has_wrapped_array(source: &str) -> bool {
    memchr::memchr_iter(b'\n', source.as_bytes()).any(|end| {
        source[..end].trim_end_matches('\r').ends_with(',')
            && !source[end + 1..].trim_start_matches([' ', '\t']).starts_with('"')
    })
}

#[derive(Deserialize)]
struct BorrowedKey<'a>(#[serde(borrow)] Cow<'a, str>);

/// Values are left here and not returned, which would copy each of millions of tile numbers several times.
#[derive(Default)]
struct Builder<'a> {
    /// What was just read, unless it went to `cells`.
    value: Option<Value<'a>>,
    /// The numbers so far of the array that is being read, while it can still be tiles.
    cells: Option<Vec<u32>>,
    /// The entries of all open objects. Each node is cut off its end, so it is allocated once.
    entries: Vec<Entry<'a>>,
    depth: usize,
    /// Directly under the key `data`, where an array is probably tiles.
    is_data: bool,
    longest_array: usize,
    object_count: usize,
    /// Entries and items so far, except those in `cells`.
    value_count: usize,
}

type Visited<E> = std::result::Result<(), E>;

impl<'a> Builder<'a> {
    fn leave<E>(&mut self, value: Value<'a>) -> Visited<E> {
        self.value = Some(value);
        Ok(())
    }

    fn count_values<E: Error>(&mut self, count: usize) -> Visited<E> {
        self.value_count += count;
        check_counts(self.object_count, self.value_count).map_err(E::custom)
    }

    /// Reads an array or object one level down, with the cells of an array around it set aside.
    fn descend<E: Error>(&mut self, read: impl FnOnce(&mut Self) -> std::result::Result<Value<'a>, E>) -> Visited<E> {
        if self.depth > MAX_DEPTH {
            return Err(E::custom(too_deep()));
        }
        let outer = self.cells.take();
        self.depth += 1;
        self.value = Some(read(self)?);
        self.depth -= 1;
        self.cells = outer;
        Ok(())
    }
}

impl<'a> DeserializeSeed<'a> for &mut Builder<'a> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Visited<D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut Builder<'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Visited<E> {
        self.leave(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Visited<E> {
        self.leave(Value::Bool(flag))
    }

    fn visit_i64<E>(self, int: i64) -> Visited<E> {
        self.leave(Value::Int(int))
    }

    #[inline]
    fn visit_u64<E>(self, int: u64) -> Visited<E> {
        match (&mut self.cells, u32::try_from(int)) {
            (Some(cells), Ok(cell)) => cells.push(cell),
            _ => self.value = Some(i64::try_from(int).map_or(Value::Float(int as f64), Value::Int)),
        }
        Ok(())
    }

    fn visit_f64<E>(self, float: f64) -> Visited<E> {
        self.leave(Value::Float(float))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Visited<E> {
        self.leave(Value::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Visited<E> {
        self.leave(Value::Text(text.to_owned().into()))
    }

    #[inline(never)]
    fn visit_seq<S: SeqAccess<'a>>(self, mut sequence: S) -> Visited<S::Error> {
        self.descend(|builder| {
            let mut items = Vec::new();
            builder.cells = std::mem::take(&mut builder.is_data).then(Vec::new);
            while sequence.next_element_seed(&mut *builder)?.is_some() {
                if builder.value.is_some() {
                    builder.count_values(1 + builder.cells.as_ref().map_or(0, Vec::len))?;
                    items.extend(builder.cells.take().into_iter().flatten().map(|cell| Value::Int(cell.into())));
                    items.extend(builder.value.take());
                }
            }
            builder.longest_array = builder.longest_array.max(builder.cells.as_ref().map_or(items.len(), Vec::len));
            Ok(builder.cells.take().map_or(Value::List(items), Value::Cells))
        })
    }

    #[inline(never)]
    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Visited<M::Error> {
        self.descend(|builder| {
            let start = builder.entries.len();
            builder.object_count += 1;
            while let Some(BorrowedKey(key)) = map.next_key()? {
                builder.count_values(1)?;
                builder.is_data = key == "data";
                map.next_value_seed(&mut *builder)?;
                builder.entries.push((key, builder.value.take().unwrap_or_default()));
            }
            builder.is_data = false;
            Ok(Value::Node(builder.entries.drain(start..).collect()))
        })
    }
}
