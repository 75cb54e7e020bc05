//! Property inheritance as in Tiled 1.12. Exports and the level compiler both resolve properties through this module.

use std::borrow::Cow;
use std::path::Path;

use super::files;
use crate::map::{ClassUsage, CustomTypes, Layer, Map, Object, Properties, Property, PropertyValue, Tile};

/// One link of a [`PropertyChain`].
#[derive(Clone, Copy)]
struct PropertySource<'a> {
    properties: &'a Properties,
    /// The directory that its `file` values are relative to, and the map's directory, if the two may differ.
    rebase: Option<(&'a Path, &'a Path)>,
}

impl<'a> PropertySource<'a> {
    fn new(properties: &'a Properties) -> Self {
        Self { properties, rebase: None }
    }
}

/// The sources of a [`PropertyChain`], in descending precedence.
enum SourceIndex {
    Owner,
    Template,
    Tile,
    /// When Tiled reads a tile, it moves the properties of its collision layer to the tile.
    CollisionLayer,
    Class,
    Fallback,
}

/// The properties of one owner and those that it inherits, in descending precedence.
///
/// The first source that has a property supplies its whole value: class values are not merged member by member.
#[derive(Clone, Copy)]
pub struct PropertyChain<'a> {
    types: &'a CustomTypes,
    /// In the order of [`SourceIndex`].
    sources: [Option<PropertySource<'a>>; SourceIndex::Fallback as usize + 1],
}

impl<'a> PropertyChain<'a> {
    /// Creates a chain without any properties.
    pub fn empty(types: &'a CustomTypes) -> Self {
        Self { types, sources: [None; _] }
    }

    /// Creates the chain of an owner that inherits only from its `class`.
    pub fn new(types: &'a CustomTypes, properties: &'a Properties, class: &str, usage: ClassUsage) -> Self {
        let members = types.get_class_members(class, usage).map(PropertySource::new);
        let chain = Self::empty(types).with_source(SourceIndex::Owner, Some(PropertySource::new(properties)));
        chain.with_source(SourceIndex::Class, members)
    }

    fn with_source(mut self, index: SourceIndex, source: Option<PropertySource<'a>>) -> Self {
        self.sources[index as usize] = source;
        self
    }

    /// Creates the chain of a map.
    pub fn for_map(types: &'a CustomTypes, map: &'a Map) -> Self {
        Self::new(types, &map.properties, &map.class, ClassUsage::MAP)
    }

    /// Creates the chain of a layer.
    pub fn for_layer(types: &'a CustomTypes, layer: &'a Layer) -> Self {
        Self::new(types, &layer.properties, &layer.class, ClassUsage::LAYER)
    }

    /// Creates the chain of a tile.
    pub fn for_tile(types: &'a CustomTypes, tile: &'a Tile) -> Self {
        let collision_source = tile.collision.as_ref().map(|layer| PropertySource::new(&layer.properties));
        Self::new(types, &tile.properties, &tile.class, ClassUsage::TILE)
            .with_source(SourceIndex::CollisionLayer, collision_source)
    }

    /// Creates the chain of an object of `map`. Resolved `file` values are relative to the map.
    pub fn for_object(types: &'a CustomTypes, map: &'a Map, object: &'a Object) -> Self {
        let create_source = |properties, directory: &'a Path| PropertySource {
            properties,
            rebase: Some((directory, map.directory.as_path())),
        };
        let mut chain = Self::new(types, &object.properties, map.class_of(object), ClassUsage::OBJECT);
        if let Some(template) = object.template() {
            let source = create_source(&template.object.properties, &template.directory);
            chain = chain.with_source(SourceIndex::Template, Some(source));
        }
        if let Some(tile_ref) = map.tile_of(object)
            && let Some(tile) = tile_ref.tile()
        {
            let directory = &tile_ref.tileset.directory;
            let collision_source = tile.collision.as_ref().map(|layer| create_source(&layer.properties, directory));
            chain = chain.with_source(SourceIndex::Tile, Some(create_source(&tile.properties, directory)));
            chain = chain.with_source(SourceIndex::CollisionLayer, collision_source);
        }
        chain
    }

    /// Adds `fallback` with the lowest precedence.
    pub fn with_fallback(self, fallback: Option<&'a Properties>) -> Self {
        self.with_source(SourceIndex::Fallback, fallback.map(PropertySource::new))
    }

    /// Returns the resolved property `name`: with `file` values rebased, class defaults expanded, and enums in their
    /// storage type.
    pub fn resolve(&self, name: &str) -> Option<Cow<'a, Property>> {
        let mut sources = self.sources.iter().flatten();
        sources.find_map(|source| Some(self.resolve_property(source.properties.find(name)?, source)))
    }

    /// Iterates over the property names of all sources. A name repeats if it is overridden.
    pub fn iter_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let properties = self.sources.into_iter().flatten().flat_map(|source| source.properties.iter());
        properties.map(|property| property.name.as_str())
    }

    /// Returns all resolved properties, sorted by name.
    pub fn resolve_all(&self) -> Properties {
        let mut resolved = Properties::default();
        for source in self.sources.iter().flatten().rev() {
            let properties = source.properties.iter();
            resolved.0.extend(properties.map(|property| self.resolve_property(property, source).into_owned()));
        }
        resolved.sort_and_deduplicate();
        resolved
    }

    fn resolve_property(&self, property: &'a Property, source: &PropertySource) -> Cow<'a, Property> {
        let may_contain_path =
            matches!(property.value, PropertyValue::File(_) | PropertyValue::Class(_) | PropertyValue::List(_));
        if !may_contain_path && property.custom_type.is_empty() {
            return Cow::Borrowed(property);
        }
        let mut resolved = property.clone();
        // Class defaults are relative to the map already, so paths are rebased before the defaults are added.
        if let Some((source_directory, map_directory)) = source.rebase {
            resolved.visit_mut(&mut |property| {
                if let PropertyValue::File(path) = &mut property.value
                    && !path.is_empty()
                {
                    *path = files::rebase_reference(source_directory, &files::absolute(map_directory), path).into();
                }
            });
        }
        self.types.expand_value(&mut resolved);
        Cow::Owned(resolved)
    }
}
