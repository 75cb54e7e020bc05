//! Global tile ids and their flag bits.

/// A tile number that is unique in one map, with four flags in its top bits. Zero is no tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Gid(pub u32);

impl Gid {
    /// No tile.
    pub const EMPTY: Self = Self(0);
    /// Mirrors left and right.
    pub const FLIP_X: u32 = 1 << 31;
    /// Mirrors top and bottom.
    pub const FLIP_Y: u32 = 1 << 30;
    /// Swaps the axes before the flips; on hexagonal maps, turns by 60° instead.
    pub const DIAGONAL: u32 = 1 << 29;
    /// Turns by 120° on hexagonal maps.
    pub const TURN_120: u32 = 1 << 28;
    const FLAGS: u32 = 0xf << 28;

    /// The tile number without flags.
    pub fn number(self) -> u32 {
        self.0 & !Self::FLAGS
    }

    /// The flags without the number.
    pub fn flags(self) -> u32 {
        self.0 & Self::FLAGS
    }

    /// Whether `flag` is set.
    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    /// Whether it is no tile, whatever its flags.
    pub fn is_empty(self) -> bool {
        self.number() == 0
    }

    /// The same flags on another tile.
    pub fn with_number(self, number: u32) -> Self {
        Self(number | self.flags())
    }

    /// Toggles `flags`. No tile stays no tile.
    pub fn toggled(self, flags: u32) -> Self {
        if self.is_empty() { self } else { Self(self.0 ^ flags) }
    }
}
