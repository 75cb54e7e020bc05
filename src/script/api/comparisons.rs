//! Exact comparison operators.
//!
//! Rhai's own treat floats that differ by less than an epsilon as equal, so a countdown would end one tick earlier in
//! a script than in a Rust trait. They cannot be overridden, so they are disabled and declared as custom operators.

use std::cmp::Ordering;

use rhai::{Engine, ImmutableString};

/// Tells whether a comparison operator holds for an ordering.
type OrderingTest = fn(Ordering) -> bool;

/// The precedence of the operators that these replace.
const PRECEDENCE: u8 = 130;

pub(super) fn register_operators(engine: &mut Engine) {
    let operators: [(&str, OrderingTest); 4] =
        [("<", Ordering::is_lt), ("<=", Ordering::is_le), (">", Ordering::is_gt), (">=", Ordering::is_ge)];
    for (symbol, accepts) in operators {
        let compare_floats = move |left: f64, right: f64| left.partial_cmp(&right).is_some_and(accepts);
        engine
            .disable_symbol(symbol)
            .register_custom_operator(symbol, PRECEDENCE)
            .expect("a disabled symbol can be a custom operator")
            .register_fn(symbol, compare_floats)
            .register_fn(symbol, move |left: f64, right: i64| compare_floats(left, right as f64))
            .register_fn(symbol, move |left: i64, right: f64| compare_floats(left as f64, right))
            .register_fn(symbol, move |left: i64, right: i64| accepts(left.cmp(&right)))
            .register_fn(symbol, move |left: char, right: char| accepts(left.cmp(&right)))
            .register_fn(symbol, move |left: ImmutableString, right: ImmutableString| accepts(left.cmp(&right)));
    }
}
