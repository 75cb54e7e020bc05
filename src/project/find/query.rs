//! The syntax of a query, and matching it against one element.

use std::ops::Range;
use std::path::Path;

use serde::Serialize;

use super::elements::Element;
use crate::map::{Map, Name, Property, Tileset};
use crate::project::files;

/// The field of an element in which a term was found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "field", rename_all = "lowercase")]
pub enum MatchedField {
    /// The element's name.
    Name {
        /// The whole name.
        value: Name,
    },
    /// Its class, which may be inherited.
    Class {
        /// The whole class name.
        value: Name,
    },
    /// The content of a text object.
    Text {
        /// The whole text.
        value: Name,
    },
    /// A property, which may be inherited.
    Property {
        /// The property's name. That of a member or list item is a path such as `loot.0.count`.
        name: Name,
        /// A scalar as in a TMX file, or the type of a class or list.
        value: Name,
    },
    /// The tile of a tile object.
    Tile {
        /// The name of the tileset.
        tileset: Name,
        /// The tile's ID in it.
        id: u32,
    },
}

/// The tiles that a `tile:` term selects.
#[derive(Clone, Debug, PartialEq)]
pub struct TilePattern {
    /// The name of the tileset or the stem of its image, in lower case. An empty one selects every tileset.
    tileset_name: String,
    /// `None` selects every tile.
    pub id: Option<u32>,
}

impl TilePattern {
    fn parse(text: &str) -> Self {
        let (tileset_name, id_text) = text.rsplit_once(':').unwrap_or(("", text));
        match id_text.parse() {
            Ok(id) => Self { tileset_name: tileset_name.into(), id: Some(id) },
            Err(_) => Self { tileset_name: text.into(), id: None },
        }
    }

    /// Returns whether the pattern names `tileset`.
    pub fn matches_tileset(&self, tileset: &Tileset) -> bool {
        let is_named = |name: &str| name.to_lowercase() == self.tileset_name;
        self.tileset_name.is_empty() || is_named(&tileset.name) || is_named(&get_image_stem(tileset))
    }
}

fn get_image_stem(tileset: &Tileset) -> String {
    let source = tileset.image.as_ref().map_or("", |image| &image.source);
    files::stem(&files::resolve(Path::new(""), source)).into()
}

/// Returns the query that finds tile `id` of the tileset at `slot_index` of `map`. An embedded tileset is named by its
/// image, because each map has its own copy, under any name.
pub fn format_tile_query(map: &Map, slot_index: usize, id: u32) -> String {
    let slot = &map.tilesets[slot_index];
    let image_stem = get_image_stem(&slot.tileset);
    let name = if slot.source.is_empty() && !image_stem.is_empty() { &*image_stem } else { &*slot.tileset.name };
    if name.contains(char::is_whitespace) { format!("tile:\"{name}\":{id}") } else { format!("tile:{name}:{id}") }
}

bitflags::bitflags! {
    /// The fields that a text term is searched in.
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct FieldSet: u8 {
        const NAME = 1;
        const CLASS = 1 << 1;
        const PROPERTY = 1 << 2;
        const VALUE = 1 << 3;
    }
}

/// Text that must occur in one of `fields`.
#[derive(Clone, Debug, PartialEq)]
struct TextTerm {
    fields: FieldSet,
    /// In lower case.
    text: String,
}

/// Returns whether `text` contains the lower-case `pattern`, in any letter case.
fn contains_text(text: &str, pattern: &str) -> bool {
    if pattern.is_empty() {
        !text.is_empty()
    } else if text.is_ascii() {
        text.as_bytes().windows(pattern.len()).any(|window| window.eq_ignore_ascii_case(pattern.as_bytes()))
    } else {
        text.to_lowercase().contains(pattern)
    }
}

impl TextTerm {
    fn occurs_in(&self, field: FieldSet, text: &str) -> bool {
        self.fields.contains(field) && contains_text(text, &self.text)
    }

    /// Returns whether the term is `NAME=VALUE` with the whole name and value of a property at `path`.
    fn is_assignment_of(&self, path: &str, property: &Property, value: &str) -> bool {
        let Some((expected_name, expected_value)) = self.text.split_once('=').filter(|_| self.fields.is_all()) else {
            return false;
        };
        [path, &property.name].iter().any(|name| name.to_lowercase() == expected_name)
            && value.to_lowercase() == expected_value
    }

    fn find_in_property(&self, path: &str, property: &Property, found_fields: &mut Vec<MatchedField>) {
        let value = property.value.to_text();
        if self.occurs_in(FieldSet::PROPERTY, &property.name)
            || self.occurs_in(FieldSet::VALUE, &value)
            || self.occurs_in(FieldSet::CLASS, &property.custom_type)
            || self.is_assignment_of(path, property, &value)
        {
            let type_name = Some(&*property.custom_type).filter(|name| !name.is_empty());
            let type_name = type_name.unwrap_or(property.value.type_name());
            let value = if property.value.is_scalar() { value } else { type_name.into() };
            found_fields.push(MatchedField::Property { name: path.into(), value });
        }
        for (index, child) in property.value.children().iter().enumerate() {
            let child_path =
                if child.name.is_empty() { format!("{path}.{index}") } else { format!("{path}.{}", child.name) };
            self.find_in_property(&child_path, child, found_fields);
        }
    }

    fn find_fields(&self, element: &Element) -> Vec<MatchedField> {
        let mut found_fields = Vec::new();
        if self.occurs_in(FieldSet::NAME, element.name) {
            found_fields.push(MatchedField::Name { value: element.name.into() });
        }
        if self.occurs_in(FieldSet::CLASS, element.class) {
            found_fields.push(MatchedField::Class { value: element.class.into() });
        }
        if self.occurs_in(FieldSet::VALUE, element.text) {
            found_fields.push(MatchedField::Text { value: element.text.into() });
        }
        for property in element.iter_properties() {
            self.find_in_property(&property.name, property, &mut found_fields);
        }
        found_fields
    }
}

/// Terms that must all match the same element.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    terms: Vec<TextTerm>,
    /// The last `tile:` term.
    pub tile: Option<TilePattern>,
}

/// Splits `text` at the white space outside of double quotes, and removes the quotes.
fn split_terms(text: &str) -> Vec<String> {
    let mut is_quoted = false;
    let is_separator = |character: char| {
        is_quoted ^= character == '"';
        character.is_whitespace() && !is_quoted
    };
    text.split(is_separator).map(|term| term.replace('"', "")).filter(|term| !term.is_empty()).collect()
}

impl Query {
    /// Parses `text`. Every text is a valid query, and one without terms matches nothing.
    pub fn parse(text: &str) -> Self {
        let mut query = Self::default();
        for term in split_terms(&text.to_lowercase()) {
            match term.split_once(':') {
                Some(("tile", pattern)) => query.tile = Some(TilePattern::parse(pattern)),
                Some((prefix, text)) if let Some(fields) = FieldSet::from_name(&prefix.to_ascii_uppercase()) => {
                    query.terms.push(TextTerm { fields, text: text.into() });
                }
                _ => query.terms.push(TextTerm { fields: FieldSet::all(), text: term }),
            }
        }
        query
    }

    /// Whether it has no terms.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty() && self.tile.is_none()
    }

    /// Returns the fields of `element` in which the text terms occur, or `None` if a term does not occur.
    pub(super) fn match_text_terms(&self, element: &Element) -> Option<Vec<MatchedField>> {
        let mut all_fields = Vec::new();
        for term in &self.terms {
            let mut fields = term.find_fields(element);
            if fields.is_empty() {
                return None;
            }
            fields.retain(|field| !all_fields.contains(field));
            all_fields.extend(fields);
        }
        Some(all_fields)
    }

    /// As [`Self::match_text_terms`], for all terms.
    pub(super) fn match_element(&self, element: &Element) -> Option<Vec<MatchedField>> {
        let Some(pattern) = &self.tile else { return self.match_text_terms(element).filter(|_| !self.is_empty()) };
        let tile = element.tile.filter(|tile| pattern.id.is_none_or(|id| id == tile.id))?;
        let mut fields = self.match_text_terms(element).filter(|_| pattern.matches_tileset(tile.tileset))?;
        fields.push(MatchedField::Tile { tileset: tile.tileset.name.clone(), id: tile.id });
        Some(fields)
    }

    /// Returns the tile numbers of `map` that the `tile:` term selects.
    pub fn list_gid_ranges(&self, map: &Map) -> Vec<Range<u32>> {
        let Some(pattern) = &self.tile else { return Vec::new() };
        let mut ranges = Vec::new();
        for slot in map.tilesets.iter().filter(|slot| pattern.matches_tileset(&slot.tileset)) {
            let range = map.get_gid_range(slot.first_gid);
            let number = pattern.id.map(|id| slot.first_gid.saturating_add(id));
            ranges.push(number.map_or(range.clone(), |number| number..range.end.min(number.saturating_add(1))));
        }
        ranges
    }
}
