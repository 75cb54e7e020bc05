//! Edits JSON as text, so that everything that is not edited keeps its bytes.

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::format::{FormatError, Result};

/// A member of an object, or an item of an array.
#[derive(Clone, Default)]
pub(super) struct Member {
    /// The decoded key. Empty in an array.
    pub key: String,
    /// The text of the value.
    pub value: String,
    /// The white space after the preceding comma.
    prefix: String,
    key_text: String,
    /// The colon with its white space.
    separator: String,
    /// The white space before the following comma.
    suffix: String,
}

/// An object or array whose values are not parsed.
#[derive(Clone)]
pub(super) struct Container {
    pub members: Vec<Member>,
    /// The text up to the first member, and the text after the last.
    opening: String,
    closing: String,
}

/// Removes the leading white space from `text`, and returns it.
fn take_white_space<'a>(text: &mut &'a str) -> &'a str {
    let (white_space, rest) = text.split_at(text.len() - text.trim_start().len());
    *text = rest;
    white_space
}

/// Removes one JSON value from the start of `text`, and returns it.
fn take_value<'a>(text: &mut &'a str) -> Result<&'a str> {
    let mut stream = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    stream.next().ok_or_else(|| FormatError::new("expected a JSON value"))??;
    let (value, rest) = text.split_at(stream.byte_offset());
    *text = rest;
    Ok(value)
}

impl Container {
    /// Splits `source`, which must be a valid JSON object or array, into its members.
    pub(super) fn parse(source: &str) -> Result<Self> {
        let is_object = source.trim_start().starts_with('{');
        let mut text = source.trim_start().get(1..).unwrap_or_default();
        if text.trim_start().starts_with([']', '}']) {
            let opening = source[..source.len() - text.len()].into();
            return Ok(Self { members: Vec::new(), opening, closing: text.into() });
        }
        let mut prefix = take_white_space(&mut text);
        let opening = source[..source.len() - text.len()].into();
        let mut members = Vec::new();
        loop {
            let mut member = Member { prefix: prefix.into(), ..Member::default() };
            if is_object {
                member.key_text = take_value(&mut text)?.into();
                member.key = serde_json::from_str(&member.key_text)?;
                let rest = text.trim_start().trim_start_matches(':').trim_start();
                member.separator = text[..text.len() - rest.len()].into();
                text = rest;
            }
            member.value = take_value(&mut text)?.into();
            let Some(rest) = text.trim_start().strip_prefix(',') else {
                members.push(member);
                break;
            };
            member.suffix = take_white_space(&mut text).into();
            members.push(member);
            text = rest;
            prefix = take_white_space(&mut text);
        }
        // The first member has no comma before it, so its prefix is inferred, in case it becomes a later one.
        match &mut members[..] {
            [first, second, ..] => first.prefix.clone_from(&second.prefix),
            [only] if only.prefix.is_empty() && only.separator.ends_with(' ') => only.prefix = " ".into(),
            _ => {}
        }
        Ok(Self { members, opening, closing: text.into() })
    }

    pub(super) fn to_text(&self) -> String {
        let mut text = if self.members.is_empty() { self.opening.trim_end() } else { &self.opening }.to_owned();
        for (index, member) in self.members.iter().enumerate() {
            if index > 0 {
                text.extend([&self.members[index - 1].suffix, ",", &member.prefix]);
            }
            text.extend([&*member.key_text, &member.separator, &member.value]);
        }
        text + &self.closing
    }

    /// Returns the text of the value of `key`. Of repeated keys the last one counts.
    pub(super) fn get_value(&self, key: &str) -> Option<&str> {
        self.members.iter().rfind(|member| member.key == key).map(|member| &*member.value)
    }

    /// The white space before a member.
    pub(super) fn member_prefix(&self) -> &str {
        self.members.last().map_or("", |member| &member.prefix)
    }

    /// Sets `key` to the JSON text `value`. A new key is inserted in order if the keys are sorted, as Tiled's are.
    pub(super) fn set_value(&mut self, key: &str, value: String) {
        if let Some(member) = self.members.iter_mut().rfind(|member| member.key == key) {
            member.value = value;
            return;
        }
        let index = if self.members.is_sorted_by_key(|member| &member.key) {
            self.members.partition_point(|member| *member.key < *key)
        } else {
            self.members.len()
        };
        let model =
            self.members.last().cloned().unwrap_or_else(|| Member { separator: ": ".into(), ..Member::default() });
        self.members.insert(index, Member { key: key.into(), key_text: Value::from(key).to_string(), value, ..model });
    }
}
