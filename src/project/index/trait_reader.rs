//! Reads the trait settings of a map's objects, which a compiled level does not expose.

use crate::engine::{Registry, Setting, list_fields};
use crate::map::Object;
use crate::project::binding::PropertyResolver;
use crate::project::{KindMatch, LoadedMap};

/// Resolves trait fields for the objects of one map, as compiling the map does.
#[derive(Clone, Copy)]
pub struct TraitReader<'a> {
    /// The map and its project.
    pub loaded: &'a LoadedMap,
    /// Declares the fields of each trait.
    pub registry: &'a Registry,
}

impl<'a> TraitReader<'a> {
    /// Iterates over the objects that have a kind.
    pub fn iter_objects(self) -> impl Iterator<Item = (&'a Object, KindMatch<'a>)> {
        let LoadedMap { map, project, .. } = self.loaded;
        map.all_layers().flat_map(move |layer| {
            let get_kind = project.rules.kinds_on(map, layer);
            layer.objects().iter().filter_map(move |object| Some((&**object, get_kind(object)?)))
        })
    }

    /// Returns the resolver for the properties of `object`. It is `None` for an entity that is spawned without one.
    pub fn create_resolver(self, kind: KindMatch<'a>, object: Option<&'a Object>) -> PropertyResolver<'a> {
        let LoadedMap { map, project, .. } = self.loaded;
        let class = object.filter(|_| kind.is_zone).map_or(kind.name.as_str(), |object| map.class_of(object));
        PropertyResolver { map, types: &project.types, object, class }
    }

    /// Returns the value of `trait_name.field_name` for `object`, or `None` if `kind` lacks that trait or field.
    pub fn read_field(
        self,
        kind: KindMatch<'a>,
        object: Option<&'a Object>,
        trait_name: &str,
        field_name: &str,
    ) -> Option<Setting> {
        let kind_values = kind.kind.traits.get(trait_name)?;
        let (_, fields) = self.registry.describe(trait_name, kind.is_zone)?;
        let field = list_fields(fields).find(|(name, _)| *name == field_name)?;
        Some(self.create_resolver(kind, object).value(kind.kind, trait_name, field, kind_values.get(field_name)))
    }

    /// Whether `kind` has a trait that is not built in, and whose effects are therefore unknown.
    pub fn has_custom_trait(self, kind: KindMatch) -> bool {
        !kind.kind.traits.keys().all(|name| {
            if kind.is_zone {
                self.registry.zone_traits.get(name.as_str()).is_some_and(|trait_type| trait_type.built_in)
            } else {
                self.registry.entity_traits.get(name.as_str()).is_some_and(|trait_type| trait_type.built_in)
            }
        })
    }
}
