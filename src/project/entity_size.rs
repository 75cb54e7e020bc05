//! The size of an entity's box: that of its kind, or of its object.

use super::Kind;
use super::binding::resolve_setting;
use super::inheritance::PropertyChain;
use super::rules::MAX_BOX;
use crate::geometry::DVec2;

/// The boolean object property that gives an entity the size of its object instead of that of its kind.
pub const FIT_BOX_PROPERTY: &str = "fit_box";

/// Whether the object with the properties `chain` has [`FIT_BOX_PROPERTY`] set.
pub fn has_fitted_box(chain: &PropertyChain) -> bool {
    resolve_setting(chain, FIT_BOX_PROPERTY).is_some_and(|value| value.flag() == Some(true))
}

impl Kind {
    /// Returns the box size for an object of `object_size` with the properties `chain`, both sizes in px of the game.
    /// A side of length 0, as of a point, keeps the kind's length.
    pub fn resolve_box_size(&self, chain: &PropertyChain, object_size: DVec2) -> DVec2 {
        if !has_fitted_box(chain) {
            return self.size;
        }
        // Rounding removes the error of subtracting coordinates, so that the size does not depend on the position.
        let size = (object_size * 1024.0).round() / 1024.0;
        DVec2::select(size.cmpgt(DVec2::ZERO), size.clamp(DVec2::ONE, DVec2::splat(MAX_BOX)), self.size)
    }
}
