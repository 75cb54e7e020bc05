//! Mathematics that gives the same bits on every platform.

use super::{ApiBuilder, ApiSection, to_float};

/// A function of one number.
type UnaryFunction = fn(f64) -> f64;

/// A function of two numbers.
type BinaryFunction = fn(f64, f64) -> f64;

pub(super) fn register_functions(api: &mut ApiBuilder) {
    api.section = ApiSection::Math;
    api.add_entry("DT, TILE, PI", "The seconds in a tick, the px in a tile, and π.");
    api.add_entry("abs(x), sign(x), min(x, y), max(x, y)", "As in Rhai. `sign` returns an integer.");
    let unary_functions: [(&str, &str, UnaryFunction); 10] = [
        ("sqrt(x)", "The square root.", f64::sqrt),
        ("sin(radians)", "The sine.", libm::sin),
        ("cos(radians)", "The cosine.", libm::cos),
        ("tan(radians)", "The tangent.", libm::tan),
        ("exp(x)", "e to the power of `x`.", libm::exp),
        ("ln(x)", "The natural logarithm.", libm::log),
        ("floor(x)", "Rounds down.", f64::floor),
        ("ceiling(x)", "Rounds up.", f64::ceil),
        ("round(x)", "Rounds to the nearest whole number.", f64::round),
        ("to_float(x)", "Converts an integer. Between integers, `/` discards the remainder.", |number| number),
    ];
    for (signature, help, function) in unary_functions {
        api.add_function(signature, help, move |arguments| Ok(function(to_float(arguments.0[0])?)));
    }
    let binary_functions: [(&str, &str, BinaryFunction); 3] = [
        ("pow(x, y)", "`x` to the power of `y`. It replaces the operator `**`.", libm::pow),
        ("atan2(y, x)", "The angle of a vector, in radians.", libm::atan2),
        ("hypot(x, y)", "The length of a vector.", libm::hypot),
    ];
    for (signature, help, function) in binary_functions {
        api.add_function(signature, help, move |arguments| {
            Ok(function(to_float(arguments.0[0])?, to_float(arguments.0[1])?))
        });
    }
    api.add_function("clamp(x, min, max)", "The nearest number within a range.", |arguments| {
        Ok(to_float(arguments.0[0])?.max(to_float(arguments.0[1])?).min(to_float(arguments.0[2])?))
    });
    api.add_function("to_int(x)", "Converts to an integer, toward zero.", |arguments| {
        Ok(to_float(arguments.0[0])? as i64)
    });
}
