//! Values that stand under one key: how they are read from either syntax and spelt in it.

use std::fmt::Write;

use crate::geometry::Color;
use crate::map::{Gid, Keyword, Name, Syntax, Value};

/// A type that is stored as one attribute or JSON value.
pub trait Scalar: PartialEq + Sized {
    /// What a message says was expected, or `None` if any value is tolerated and kept as it was spelt.
    const EXPECTED: Option<&'static str>;

    fn parse(value: &Value) -> Option<Self>;

    fn spell(&self, syntax: Syntax) -> Value<'_>;

    /// Whether there is nothing to write.
    fn is_absent(&self) -> bool {
        false
    }
}

impl Scalar for f64 {
    const EXPECTED: Option<&'static str> = Some("a number");

    fn parse(value: &Value) -> Option<Self> {
        // Tiled itself has written `nan` for degenerate objects.
        value.as_f64().map(|number| if number.is_finite() { number } else { 0.0 })
    }

    fn spell(&self, _: Syntax) -> Value<'_> {
        let whole = *self as i64;
        if whole as f64 == *self && whole.unsigned_abs() < 1 << 50 { Value::Int(whole) } else { Value::Float(*self) }
    }
}

impl Scalar for i64 {
    const EXPECTED: Option<&'static str> = Some("a whole number");

    fn parse(value: &Value) -> Option<Self> {
        let exact = match value {
            Value::Int(int) => Some(*int),
            other => other.as_str().and_then(|text| text.parse().ok()),
        };
        exact.or_else(|| value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 9e15).map(|n| n as i64))
    }

    fn spell(&self, _: Syntax) -> Value<'_> {
        Value::Int(*self)
    }
}

macro_rules! small_integer {
    ($type:ty, $expected:literal) => {
        impl Scalar for $type {
            const EXPECTED: Option<&'static str> = Some($expected);

            fn parse(value: &Value) -> Option<Self> {
                i64::parse(value)?.try_into().ok()
            }

            fn spell(&self, _: Syntax) -> Value<'_> {
                Value::Int((*self).into())
            }
        }
    };
}
small_integer!(i32, "a whole number of at most nine digits");
small_integer!(u32, "a whole number from 0 to 4294967295");

impl Scalar for Gid {
    const EXPECTED: Option<&'static str> = Some("a tile number");

    fn parse(value: &Value) -> Option<Self> {
        // Some exporters write the flag bits as a sign.
        u32::parse(value).or_else(|| i32::parse(value).map(i32::cast_unsigned)).map(Self)
    }

    fn spell(&self, syntax: Syntax) -> Value<'_> {
        self.0.spell(syntax)
    }
}

impl Scalar for bool {
    const EXPECTED: Option<&'static str> = Some("true or false");

    fn parse(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(flag) => Some(*flag),
            Value::Text(text) if text.trim().eq_ignore_ascii_case("true") => Some(true),
            Value::Text(text) if text.trim().eq_ignore_ascii_case("false") => Some(false),
            other => i64::parse(other).map(|int| int != 0),
        }
    }

    fn spell(&self, _: Syntax) -> Value<'_> {
        Value::Bool(*self)
    }
}

impl Scalar for Name {
    const EXPECTED: Option<&'static str> = Some("text");

    fn parse(value: &Value) -> Option<Self> {
        match value {
            Value::Text(text) => Some(Self::new(text)),
            other => other.is_scalar().then(|| scalar_text(other, Syntax::Json).into()),
        }
    }

    fn spell(&self, _: Syntax) -> Value<'_> {
        Value::Text(self.as_str().into())
    }
}

impl Scalar for Color {
    const EXPECTED: Option<&'static str> = None;

    fn parse(value: &Value) -> Option<Self> {
        // Tiled ignores hexadecimal digits without a `#`.
        let text = value.as_str()?;
        if text.starts_with('#') { Self::parse_hex(text) } else { Self::parse_name(text) }
    }

    fn spell(&self, _: Syntax) -> Value<'_> {
        Value::Text(self.to_string().into())
    }
}

impl<T: Keyword> Scalar for T {
    const EXPECTED: Option<&'static str> = None;

    fn parse(value: &Value) -> Option<Self> {
        T::from_word(value.as_str()?.trim())
    }

    fn spell(&self, _: Syntax) -> Value<'_> {
        Value::Text(self.word().into())
    }
}

impl<T: Scalar> Scalar for Option<T> {
    const EXPECTED: Option<&'static str> = T::EXPECTED;

    fn parse(value: &Value) -> Option<Self> {
        T::parse(value).map(Some)
    }

    fn spell(&self, syntax: Syntax) -> Value<'_> {
        self.as_ref().map_or(Value::Null, |inner| inner.spell(syntax))
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

/// Appends a scalar without quotes or escapes. Floats take the fewest digits that read back exactly.
pub(super) fn push_scalar(text: &mut String, value: &Value, syntax: Syntax) {
    match (value, syntax) {
        (Value::Text(words), _) => text.push_str(words),
        (Value::Int(int), _) => text.push_str(itoa::Buffer::new().format(*int)),
        (Value::Bool(flag), Syntax::Xml) => text.push(if *flag { '1' } else { '0' }),
        (Value::Bool(flag), Syntax::Json) => text.push_str(if *flag { "true" } else { "false" }),
        (Value::Float(float), _) if !float.is_finite() => text.push('0'),
        (Value::Float(float), _) => {
            let shortest = format!("{float:?}");
            match shortest.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
                Some((digits, power)) => _ = write!(text, "{digits}e{power:+03}"),
                None => text.push_str(&shortest),
            }
        }
        (Value::Null, Syntax::Json) => text.push_str("null"),
        _ => {}
    }
}

/// A scalar without quotes or escapes.
pub fn scalar_text(value: &Value, syntax: Syntax) -> String {
    let mut text = String::new();
    push_scalar(&mut text, value, syntax);
    text
}

/// Whether writing `ours` would give the text that `read` had.
pub(super) fn is_spelt_alike(ours: &Value, read: &Value, syntax: Syntax) -> bool {
    match (ours, read, syntax) {
        (Value::Text(_), ..) | (.., Syntax::Json) => ours == read,
        (Value::Int(int), Value::Text(text), _) => itoa::Buffer::new().format(*int) == text,
        _ => read.as_str() == Some(&scalar_text(ours, syntax)),
    }
}
