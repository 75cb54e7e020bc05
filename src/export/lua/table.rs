//! Writes Lua 5.1 table constructors.

use std::io::Write;

use crate::export::table::append_integer;
use crate::geometry::Color;
use crate::parallel::map_in_parallel;

/// Tiled rounds coordinates to this many significant digits.
const SIGNIFICANT_DIGITS: usize = 6;

/// A value with a Lua literal.
pub trait Literal {
    fn append_to(self, output: &mut Vec<u8>);
}

impl Literal for &str {
    fn append_to(self, output: &mut Vec<u8>) {
        let needs_escape = |byte: u8| matches!(byte, b'"' | b'\\') || byte.is_ascii_control();
        output.push(b'"');
        for run in self.as_bytes().split_inclusive(|byte| needs_escape(*byte)) {
            let Some((&last_byte, plain_bytes)) = run.split_last() else { continue };
            output.extend_from_slice(plain_bytes);
            match last_byte {
                b'"' | b'\\' => output.extend([b'\\', last_byte]),
                b'\n' => output.extend(b"\\n"),
                // With fewer than three digits, a digit that follows would become part of the escape.
                _ if needs_escape(last_byte) => _ = write!(output, "\\{last_byte:03}"),
                _ => output.push(last_byte),
            }
        }
        output.push(b'"');
    }
}

impl Literal for bool {
    fn append_to(self, output: &mut Vec<u8>) {
        output.extend_from_slice(if self { b"true" } else { b"false" });
    }
}

macro_rules! implement_integer_literal {
    ($($integer:ty),*) => {$(
        impl Literal for $integer {
            fn append_to(self, output: &mut Vec<u8>) {
                append_integer(output, self);
            }
        }
    )*};
}
implement_integer_literal!(i32, u32, i64);

/// A coordinate or factor. It is rounded as Tiled rounds it, except that no digit before the decimal point is lost.
impl Literal for f64 {
    fn append_to(self, output: &mut Vec<u8>) {
        let is_whole = self.fract() == 0.0 || self.abs() >= 10_f64.powi(SIGNIFICANT_DIGITS as i32 - 1);
        let rounded =
            if is_whole { self.round() } else { format!("{self:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(self) };
        ExactNumber(rounded).append_to(output);
    }
}

/// A number that is written with all of its digits.
pub struct ExactNumber(pub f64);

impl Literal for ExactNumber {
    fn append_to(self, output: &mut Vec<u8>) {
        let Self(number) = self;
        if number.fract() == 0.0 && number.abs() < 1e15 {
            append_integer(output, number as i64);
        } else {
            // `inf` and `NaN` would be names of variables.
            _ = write!(output, "{:?}", if number.is_nan() { 0.0 } else { number.clamp(f64::MIN, f64::MAX) });
        }
    }
}

impl Literal for &[u8] {
    fn append_to(self, output: &mut Vec<u8>) {
        for (index, number) in self.iter().enumerate() {
            output.extend_from_slice(if index == 0 { b"{ " } else { b", " });
            append_integer(output, *number);
        }
        output.extend(b" }");
    }
}

impl Literal for Color {
    fn append_to(self, output: &mut Vec<u8>) {
        self.0[..if self.alpha() == u8::MAX { 3 } else { 4 }].append_to(output);
    }
}

/// The key of an entry.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// The next index of the sequence.
    Next,
    /// An identifier of the format.
    Field(&'static str),
    /// Any text.
    Quoted(&'a str),
}

impl From<&'static str> for Key<'_> {
    fn from(name: &'static str) -> Self {
        Self::Field(name)
    }
}

/// An open table constructor.
pub struct Table<'a> {
    output: &'a mut Vec<u8>,
    depth: usize,
    is_empty: bool,
}

impl Table<'_> {
    /// Appends a constructor with the entries that `fill` adds. `depth` is its indentation level.
    pub fn append(output: &mut Vec<u8>, depth: usize, fill: impl FnOnce(&mut Table)) {
        output.push(b'{');
        let mut table = Table { output, depth, is_empty: true };
        fill(&mut table);
        if !table.is_empty {
            table.start_line(depth);
        }
        table.output.push(b'}');
    }

    fn start_line(&mut self, depth: usize) {
        self.output.push(b'\n');
        self.output.resize(self.output.len() + 2 * depth, b' ');
    }

    /// Starts an entry on a new line, and returns the buffer to append its value to.
    pub fn start_entry<'k>(&mut self, key: impl Into<Key<'k>>) -> &mut Vec<u8> {
        if !std::mem::take(&mut self.is_empty) {
            self.output.push(b',');
        }
        self.start_line(self.depth + 1);
        match key.into() {
            Key::Next => {}
            Key::Field(name) => {
                self.output.extend_from_slice(name.as_bytes());
                self.output.extend_from_slice(b" = ");
            }
            Key::Quoted(name) => {
                self.output.push(b'[');
                name.append_to(self.output);
                self.output.extend_from_slice(b"] = ");
            }
        }
        self.output
    }

    pub fn add_value<'k>(&mut self, key: impl Into<Key<'k>>, value: impl Literal) {
        value.append_to(self.start_entry(key));
    }

    /// Adds `value` unless it is `None`.
    pub fn add_optional(&mut self, key: &'static str, value: Option<impl Literal>) {
        if let Some(value) = value {
            self.add_value(key, value);
        }
    }

    pub fn add_table<'k>(&mut self, key: impl Into<Key<'k>>, fill: impl FnOnce(&mut Table)) {
        let depth = self.depth + 1;
        Table::append(self.start_entry(key), depth, fill);
    }

    /// Adds a sequence with one table for each of `items`.
    pub fn add_sequence<T>(
        &mut self,
        key: &'static str,
        items: impl IntoIterator<Item = T>,
        mut fill: impl FnMut(&mut Table, T),
    ) {
        self.add_table(key, |sequence| {
            for item in items {
                sequence.add_table(Key::Next, |table| fill(table, item));
            }
        });
    }

    /// Adds a sequence with the entries that `add_item` adds for `items`. Runs of `run_length` are formatted in parallel.
    pub fn add_parallel_sequence<T: Sync>(
        &mut self,
        key: &'static str,
        items: &[T],
        run_length: usize,
        add_item: impl Fn(&mut Table, &T) + Send + Sync,
    ) {
        self.add_table(key, |sequence| {
            let depth = sequence.depth;
            let runs: Vec<_> = map_in_parallel(items.chunks(run_length).enumerate(), |(index, run)| {
                let mut output = Vec::new();
                let mut table = Table { output: &mut output, depth, is_empty: index == 0 };
                for item in run {
                    add_item(&mut table, item);
                }
                output
            });
            sequence.is_empty = runs.is_empty();
            for run in runs {
                sequence.output.extend_from_slice(&run);
            }
        });
    }

    /// Adds the two components of `vector` under the two `keys`.
    pub fn add_pair<T: Literal>(&mut self, keys: [&'static str; 2], vector: [T; 2]) {
        for (key, component) in keys.into_iter().zip(vector) {
            self.add_value(key, component);
        }
    }
}
