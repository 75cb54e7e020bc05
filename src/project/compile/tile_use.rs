//! What the classes, properties and names of tiles, shapes and layers say that they are.

use crate::map::{Map, Name, Object, PlacedLayer, Shape, TileRef};
use crate::project::inheritance::PropertyChain;
use crate::project::{TileRule, TileRules};

/// What a tile, shape or layer is. With `Option<bool>`, what it says of itself, where `None` is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TileFlags<T = bool> {
    /// It stops everything.
    pub solid: T,
    /// It stops only what comes from above.
    pub one_way: T,
    /// It can be climbed.
    pub ladder: T,
    /// It kills the player.
    pub hazard: T,
    /// It is solid until it is broken.
    pub breakable: T,
    /// It is drawn in front of entities.
    pub above: T,
}

pub type PartialTileFlags = TileFlags<Option<bool>>;

impl<T: Copy> TileFlags<T> {
    fn to_array(self) -> [T; 6] {
        [self.solid, self.one_way, self.ladder, self.hazard, self.breakable, self.above]
    }

    fn from_array([solid, one_way, ladder, hazard, breakable, above]: [T; 6]) -> Self {
        Self { solid, one_way, ladder, hazard, breakable, above }
    }
}

/// Returns the value that the properties of `chain` give the flag of `rule`, or else `true` if it lists `class`.
pub(super) fn evaluate_rule(rule: &TileRule, class: &str, chain: &PropertyChain) -> Option<bool> {
    let is_listed = |names: &[Name], name: &str| names.iter().any(|listed| listed.eq_ignore_ascii_case(name));
    let names = chain.iter_names().filter(|name| is_listed(&rule.properties, name));
    let values = names.filter_map(|name| Some(chain.resolve(name)?.value.is_on()));
    values.reduce(|a, b| a && b).or_else(|| is_listed(&rule.classes, class).then_some(true))
}

impl PartialTileFlags {
    fn by(rules: &TileRules, judge: impl Fn(&TileRule) -> Option<bool>) -> Self {
        Self::from_array(
            [&rules.solid, &rules.one_way, &rules.ladder, &rules.hazard, &rules.breakable, &rules.above].map(judge),
        )
    }

    /// Returns the flags that an object or collision shape has by its class and its own and inherited properties.
    pub fn of_object(rules: &TileRules, map: &Map, object: &Object) -> Self {
        let chain = PropertyChain::for_object(&rules.types, map, object);
        let class = map.class_of(object);
        Self::by(rules, |rule| evaluate_rule(rule, class, &chain))
    }

    /// What a tile says. One with collision shapes is solid unless it says that it is something else.
    pub fn of_tile(rules: &TileRules, tile: Option<TileRef>) -> Self {
        let Some(tile) = tile.and_then(TileRef::tile) else { return Self::default() };
        let chain = PropertyChain::for_tile(&rules.types, tile);
        let mut flags = Self::by(rules, |rule| evaluate_rule(rule, &tile.class, &chain));
        let has_shapes =
            tile.collision.iter().flat_map(|layer| layer.objects().iter()).any(|shape| shape.shape != Shape::Point);
        if has_shapes && !flags.settled().is_terrain() {
            flags.solid = flags.solid.or(Some(true));
        }
        flags
    }

    /// What each layer says by its name, class and properties, or its groups do.
    pub fn of_layers(rules: &TileRules, layers: &[PlacedLayer]) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        let flags = layers.iter().map(|PlacedLayer { layer, depth, .. }| {
            groups.truncate(*depth);
            let chain = PropertyChain::for_layer(&rules.types, layer);
            let own_flags = Self::by(rules, |rule| {
                evaluate_rule(rule, &layer.class, &chain).or(rule.names_layer(&layer.name).then_some(true))
            });
            groups.push(own_flags.over(groups.last().copied().unwrap_or_default()));
            groups[*depth]
        });
        flags.collect()
    }

    /// This, with `other` wherever it says nothing.
    pub fn over(self, other: Self) -> Self {
        let (ours, theirs) = (self.to_array(), other.to_array());
        Self::from_array(std::array::from_fn(|index| ours[index].or(theirs[index])))
    }

    /// What a tile is on a layer. A layer's no overrules the tile, and the tile's word overrules a layer's yes.
    pub fn on_layer(self, layer: Self) -> TileFlags {
        let mut flags = self.over(layer);
        if self.solid.is_none() && (self.ladder == Some(true) || self.hazard == Some(true)) {
            flags.solid = None;
        }
        if layer.solid == Some(false) {
            (flags.solid, flags.one_way, flags.breakable) = (None, None, None);
        }
        flags.settled()
    }

    /// What nothing was said about is not so.
    pub fn settled(self) -> TileFlags {
        TileFlags::from_array(self.to_array().map(|flags| flags == Some(true)))
    }
}

impl TileFlags {
    /// Whether it is in the way.
    pub fn blocks(self) -> bool {
        self.solid || self.one_way || self.breakable
    }

    /// Whether the engine needs to know of it.
    pub fn is_terrain(self) -> bool {
        self.blocks() || self.ladder || self.hazard
    }
}
