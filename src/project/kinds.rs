//! Which kind an object is.

use indexmap::IndexMap;

use super::{Kind, Rules, binding};
use crate::map::{Layer, Map, Name, Object};

/// The kind of an object.
#[derive(Clone, Copy)]
pub struct KindMatch<'r> {
    /// The kind's name as the rules spell it.
    pub name: &'r Name,
    /// Its declaration.
    pub kind: &'r Kind,
    /// Its place among the entity kinds or the zone kinds.
    pub index: usize,
    /// Whether it is a kind of zone and not of entity.
    pub is_zone: bool,
}

impl KindMatch<'_> {
    /// Whether the class stands for this field where it is not set, as `$creature|class` says.
    pub fn reads_class_for(&self, field: &str) -> bool {
        self.kind
            .traits
            .values()
            .flat_map(IndexMap::values)
            .any(|value| binding::bound_names(value).eq([field, "class"]))
    }

    /// The property by which one object sets a field of one of the kind's traits. `None` if it lacks the trait.
    pub fn property_for(&self, trait_name: &str, field: &str) -> Option<Name> {
        let bound = self.kind.traits.get(trait_name)?.get(field).and_then(|value| binding::bound_names(value).next());
        Some(bound.map_or_else(|| binding::property_name(trait_name, field).into(), Name::from))
    }
}

impl Rules {
    /// The entity kinds or the zone kinds.
    pub fn kinds(&self, zones: bool) -> &IndexMap<Name, Kind> {
        if zones { &self.zones } else { &self.entities }
    }

    /// All kinds, entities first.
    pub fn all_kinds(&self) -> impl Iterator<Item = KindMatch<'_>> {
        [false, true].into_iter().flat_map(|is_zone| {
            self.kinds(is_zone).iter().enumerate().map(move |(index, (name, kind))| KindMatch {
                name,
                kind,
                index,
                is_zone,
            })
        })
    }

    /// The kind that a class names, in any letter case.
    pub fn kind_named(&self, class: &str) -> Option<KindMatch<'_>> {
        if class.is_empty() {
            return None;
        }
        let exact = [false, true].into_iter().find_map(|is_zone| {
            let (index, name, kind) = self.kinds(is_zone).get_full(class)?;
            Some(KindMatch { name, kind, index, is_zone })
        });
        exact.or_else(|| self.all_kinds().find(|known| known.name.eq_ignore_ascii_case(class)))
    }

    /// A function that tells the kind of each object of `layer`.
    pub fn kinds_on<'r>(&'r self, map: &'r Map, layer: &Layer) -> impl Fn(&Object) -> Option<KindMatch<'r>> + use<'r> {
        let claims =
            |known: &KindMatch| !known.kind.layer.is_empty() && known.kind.layer.eq_ignore_ascii_case(&layer.name);
        let claimants: Vec<_> = self.all_kinds().filter(claims).collect();
        move |object| {
            let class = map.class_of(object);
            let by_class = claimants.iter().find(|known| known.name.eq_ignore_ascii_case(class));
            by_class.or(claimants.first()).copied().or_else(|| self.kind_named(class))
        }
    }
}
