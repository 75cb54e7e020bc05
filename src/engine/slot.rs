//! The declaration of a trait's state: named, typed slots in its memory.

use std::fmt;

use super::Symbol;

/// How the numbers of a [`StateSlot`] are interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotType {
    /// 0 is false, and any other number is true.
    Flag,
    /// A count or an enumerated value.
    Integer,
    /// Any number.
    Number,
    /// A duration or a countdown.
    Seconds,
    /// A length in px.
    Distance,
    /// Two numbers, x and y.
    Point,
    /// A name, such as that of a state, as an integer below 2^48.
    Symbol,
    /// The tick in which something last happened, or 0. It is for display, and does not affect the game.
    Timestamp,
}

impl SlotType {
    /// Returns the number of `f64` values that a slot of this type occupies.
    pub const fn count_values(self) -> usize {
        if matches!(self, Self::Point) { 2 } else { 1 }
    }
}

/// One variable of a trait's state. [`state_slots!`](crate::state_slots) declares a list of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateSlot {
    /// The label in the inspector.
    pub name: Symbol,
    /// How the inspector formats the value, and how finely the solver compares it.
    pub slot_type: SlotType,
}

impl StateSlot {
    /// Stands for each value that a trait reserves with `memory` and does not declare.
    const UNDECLARED: Self = Self { name: "memory", slot_type: SlotType::Number };
}

/// The current value of a [`StateSlot`]. `Display` formats it for the inspector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlotValue<'a> {
    /// The declaration.
    pub slot: StateSlot,
    /// The slot's part of the memory, with [`SlotType::count_values`] elements.
    pub values: &'a [f64],
}

impl fmt::Display for SlotValue<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let value = self.values[0];
        match self.slot.slot_type {
            SlotType::Flag => formatter.write_str(if value == 0.0 { "no" } else { "yes" }),
            SlotType::Integer => write!(formatter, "{value:.0}"),
            SlotType::Number => write!(formatter, "{value:.2}"),
            SlotType::Seconds => write!(formatter, "{value:.2} s"),
            SlotType::Distance => write!(formatter, "{value:.1} px"),
            SlotType::Point => write!(formatter, "{value:.1}, {:.1}", self.values[1]),
            SlotType::Symbol => formatter.write_str(super::symbol::decode_symbol(value)),
            SlotType::Timestamp if value == 0.0 => formatter.write_str("never"),
            SlotType::Timestamp => write!(formatter, "tick {value:.0}"),
        }
    }
}

/// Returns the number of `f64` values that `slots` occupy.
pub(super) fn count_slot_values(slots: &[StateSlot]) -> usize {
    slots.iter().map(|slot| slot.slot_type.count_values()).sum()
}

/// Splits one trait's `memory` into `slots`, followed by one undeclared slot for each remaining value.
pub(super) fn split_memory<'a>(slots: &'a [StateSlot], mut memory: &'a [f64]) -> impl Iterator<Item = SlotValue<'a>> {
    let slots = slots.iter().copied().chain(std::iter::repeat(StateSlot::UNDECLARED));
    slots.map_while(move |slot| Some(SlotValue { slot, values: memory.split_off(..slot.slot_type.count_values())? }))
}

/// Declares a trait's state. It defines `STATE_SLOTS`, for [`Trait::state_slots`](crate::engine::Trait::state_slots)
/// to return, and one constant per slot with its index in `memory`. The types are those of [`SlotType`].
///
/// ```
/// playtile::state_slots! {
///     /// Where the last hop began.
///     ORIGIN = "hop origin": Point;
///     /// Seconds on the ground since then.
///     REST_SECONDS = "hop rest": Seconds;
/// }
/// assert_eq!((ORIGIN, REST_SECONDS, STATE_SLOTS[1].name), (0, 2, "hop rest"));
/// ```
#[macro_export]
macro_rules! state_slots {
    (@indices $index:expr;) => {};
    (@indices $index:expr; $(#[doc = $doc:literal])* $constant:ident: $type:ident; $($rest:tt)*) => {
        $(#[doc = $doc])*
        const $constant: usize = $index;
        $crate::state_slots!(@indices $constant + $crate::engine::SlotType::$type.count_values(); $($rest)*);
    };
    ($($(#[doc = $doc:literal])* $constant:ident = $name:literal: $type:ident;)+) => {
        const STATE_SLOTS: &[$crate::engine::StateSlot] =
            &[$($crate::engine::StateSlot { name: $name, slot_type: $crate::engine::SlotType::$type }),+];
        $crate::state_slots!(@indices 0; $($(#[doc = $doc])* $constant: $type;)+);
    };
}
