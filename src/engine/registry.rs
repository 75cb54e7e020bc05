//! The registry that maps trait names to their fields and factories.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Field, Setting, Settings, Symbol, Trait, ZoneTrait, intern, traits, zones};

/// Builds a trait from one value per field.
pub type TraitFactory<T> = Arc<dyn Fn(&[Setting]) -> Box<T> + Send + Sync>;

/// A registered trait. `T` is `dyn Trait` or `dyn ZoneTrait`.
pub struct TraitType<T: ?Sized> {
    /// What the trait does.
    pub help: Symbol,
    /// The fields with their names.
    pub fields: Vec<(Symbol, Field)>,
    /// Builds the trait from the values of `fields`, in their order.
    pub build: TraitFactory<T>,
    /// Whether the trait comes with Playtile.
    pub built_in: bool,
}

impl<T: ?Sized> Clone for TraitType<T> {
    fn clone(&self) -> Self {
        Self { fields: self.fields.clone(), build: self.build.clone(), ..*self }
    }
}

impl<T: ?Sized> TraitType<T> {
    /// Describes a trait whose help and field names may come from a file. `factory` may capture, for example, a
    /// compiled script.
    pub fn new<'a>(
        help: &str,
        fields: impl IntoIterator<Item = (&'a str, Field)>,
        factory: impl Fn(&[Setting]) -> Box<T> + Send + Sync + 'static,
    ) -> Self {
        let fields = fields.into_iter().map(|(name, field)| (intern(name), field)).collect();
        Self { help: intern(help), fields, build: Arc::new(factory), built_in: false }
    }

    fn describe(&self) -> (Symbol, &[(Symbol, Field)]) {
        (self.help, &self.fields)
    }
}

/// The traits that kinds can name.
#[derive(Clone)]
pub struct Registry {
    /// The traits of entities, by name.
    pub entity_traits: IndexMap<Symbol, TraitType<dyn Trait>>,
    /// The traits of zones, by name.
    pub zone_traits: IndexMap<Symbol, TraitType<dyn ZoneTrait>>,
}

impl Default for Registry {
    /// The built-in traits.
    fn default() -> Self {
        let mut registry = Self { entity_traits: IndexMap::new(), zone_traits: IndexMap::new() };
        traits::register(&mut registry);
        zones::register(&mut registry);
        for trait_type in registry.entity_traits.values_mut() {
            trait_type.built_in = true;
        }
        for trait_type in registry.zone_traits.values_mut() {
            trait_type.built_in = true;
        }
        registry
    }
}

impl Registry {
    /// The names of the traits of zones if `of_zones` is set, and otherwise of entities.
    pub fn names(&self, of_zones: bool) -> Vec<Symbol> {
        if of_zones { self.zone_traits.keys().copied().collect() } else { self.entity_traits.keys().copied().collect() }
    }

    /// The help and the fields of the trait `name`: of zones if `of_zones` is set, and otherwise of entities.
    pub fn describe(&self, name: &str, of_zones: bool) -> Option<(Symbol, &[(Symbol, Field)])> {
        if of_zones {
            self.zone_traits.get(name).map(TraitType::describe)
        } else {
            self.entity_traits.get(name).map(TraitType::describe)
        }
    }

    /// Adds an entity trait that [`settings!`](crate::settings) declares, or replaces the one called `name`.
    pub fn add<T: Trait + Settings + 'static>(&mut self, name: &str) -> &mut Self {
        let factory = |values: &[Setting]| Box::new(T::from_settings(values)) as Box<dyn Trait>;
        self.add_type(name, TraitType::new(T::HELP, T::fields(), factory))
    }

    /// Adds a zone trait that [`settings!`](crate::settings) declares, or replaces the one called `name`.
    pub fn add_zone<T: ZoneTrait + Settings + 'static>(&mut self, name: &str) -> &mut Self {
        let factory = |values: &[Setting]| Box::new(T::from_settings(values)) as Box<dyn ZoneTrait>;
        self.add_zone_type(name, TraitType::new(T::HELP, T::fields(), factory))
    }

    /// Adds an entity trait that is described at run time, or replaces the one called `name`.
    pub fn add_type(&mut self, name: &str, trait_type: TraitType<dyn Trait>) -> &mut Self {
        self.entity_traits.insert(intern(name), trait_type);
        self
    }

    /// Adds a zone trait that is described at run time, or replaces the one called `name`.
    pub fn add_zone_type(&mut self, name: &str, trait_type: TraitType<dyn ZoneTrait>) -> &mut Self {
        self.zone_traits.insert(intern(name), trait_type);
        self
    }
}

/// Defines `register`, which adds each built-in trait under the name of its module.
macro_rules! built_in {
    ($add:ident: $($module:ident::$name:ident,)*) => {
        pub(super) fn register(registry: &mut $crate::engine::Registry) {
            $(registry.$add::<$module::$name>(stringify!($module));)*
        }
    };
}
pub(super) use built_in;
