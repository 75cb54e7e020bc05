//! The interpreter and its limits.
//!
//! The engine starts empty and gets only packages that compute. It has no files, modules, clock, `sleep` or output,
//! and no function that calls the platform's mathematics library.

use std::cell::Cell;
use std::path::Path;
use std::sync::LazyLock;

use rhai::packages::{
    ArithmeticPackage, BasicArrayPackage, BasicIteratorPackage, BasicMapPackage, BasicStringPackage, LogicPackage,
    MoreStringPackage, Package,
};
use rhai::{AST, Dynamic, Engine, EvalAltResult, EvalContext, Module, OptimizationLevel, Scope};

use super::{api, call};
use crate::engine::{CELL, DT, MAX_TICK_OPERATIONS, ScriptError};

const MAX_SOURCE_BYTES: usize = 256 << 10;
pub(super) const MAX_HOOK_OPERATIONS: i64 = 100_000;
/// `start` runs for each entity outside any tick, so the tick's budget does not bound its total.
pub(super) const MAX_START_OPERATIONS: i64 = 500;
const MAX_LOAD_OPERATIONS: i64 = 10_000;
const MAX_CALL_DEPTH: usize = 12;
const MAX_EXPRESSION_DEPTH: usize = 64;
const MAX_VARIABLE_COUNT: usize = 256;
const MAX_ELEMENT_COUNT: usize = 1024;
const MAX_STRING_BYTES: usize = 1024;
const MAX_VALUE_DEPTH: usize = 8;
/// The number of items, and of game variables, above which a script can add no more.
pub(super) const MAX_NAME_COUNT: usize = 4096;
/// Rhai's own limit errors lose their position. So limits are first enforced where a variable is accessed, which
/// keeps it, and Rhai's limits are higher. This is the margin for operations.
const OPERATION_MARGIN: i64 = 200;

/// Function pointers can curry unmeasured data, `this` bypasses [`resolve_variable`], `try` would catch limit
/// errors, and `**` calls the platform's `pow`.
const DISABLED_SYMBOLS: [&str; 10] = ["eval", "print", "debug", "Fn", "call", "curry", "this", "try", "**", "**="];

pub(super) type RhaiResult<T> = Result<T, Box<EvalAltResult>>;

pub(super) static ENGINE: LazyLock<Engine> = LazyLock::new(create_engine);

thread_local! {
    /// The operations that the running hook may still use. It is negative once the limit is exceeded.
    static REMAINING_OPERATIONS: Cell<i64> = const { Cell::new(0) };
    static OPERATION_LIMIT: Cell<i64> = const { Cell::new(0) };
}

/// Returns the name and the value of each limit, for the manual.
pub fn list_limits() -> Vec<(&'static str, u64)> {
    vec![
        ("Operations in one call of a hook", MAX_HOOK_OPERATIONS as u64),
        ("Operations in `start`", MAX_START_OPERATIONS as u64),
        ("Operations of the top level", MAX_LOAD_OPERATIONS as u64),
        ("Operations of all scripts and rules in one tick", MAX_TICK_OPERATIONS),
        ("Nested calls", MAX_CALL_DEPTH as u64),
        ("Nested blocks and expressions", MAX_EXPRESSION_DEPTH as u64),
        ("Variables in scope", MAX_VARIABLE_COUNT as u64),
        ("Elements in one value", MAX_ELEMENT_COUNT as u64),
        ("Bytes of text in one value", MAX_STRING_BYTES as u64),
        ("Nested arrays and maps", MAX_VALUE_DEPTH as u64),
        ("Distinct items and game variables", MAX_NAME_COUNT as u64),
        ("Bytes in a file", MAX_SOURCE_BYTES as u64),
    ]
}

fn create_engine() -> Engine {
    let mut engine = Engine::new_raw();
    // Each call of a function searches every module, so all packages share one.
    let mut module = Module::new();
    ArithmeticPackage::init(&mut module);
    LogicPackage::init(&mut module);
    BasicStringPackage::init(&mut module);
    MoreStringPackage::init(&mut module);
    BasicIteratorPackage::init(&mut module);
    BasicArrayPackage::init(&mut module);
    BasicMapPackage::init(&mut module);
    // Otherwise every lookup that misses, as that of each API function first does, hashes all functions of the packages.
    module.register_lazy_functions();
    module.build_index();
    engine.register_global_module(module.into());
    for symbol in DISABLED_SYMBOLS {
        engine.disable_symbol(symbol);
    }
    // Constant folding would evaluate expressions outside the limits.
    engine.set_optimization_level(OptimizationLevel::None);
    engine
        .set_allow_anonymous_fn(false)
        .set_fail_on_invalid_map_property(true)
        .set_max_call_levels(MAX_CALL_DEPTH + 2)
        .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
        .set_max_variables(MAX_VARIABLE_COUNT)
        .set_max_array_size(4 * MAX_ELEMENT_COUNT)
        .set_max_map_size(4 * MAX_ELEMENT_COUNT)
        .set_max_string_size(4 * MAX_STRING_BYTES)
        .on_progress(|_| (subtract_operations(1) < -OPERATION_MARGIN).then_some(Dynamic::UNIT));
    engine.on_var(resolve_variable);
    api::register_api(&mut engine);
    engine
}

fn subtract_operations(operation_count: i64) -> i64 {
    let remaining_count = REMAINING_OPERATIONS.get().saturating_sub(operation_count);
    REMAINING_OPERATIONS.set(remaining_count);
    remaining_count
}

fn describe_operation_limit() -> String {
    format!("exceeded the limit of {} operations; is there an endless loop?", OPERATION_LIMIT.get())
}

/// Counts work against the limit of the running hook. Call it before doing the work.
pub(super) fn spend_operations(operation_count: u64) -> RhaiResult<()> {
    if subtract_operations(operation_count.try_into().unwrap_or(i64::MAX)) < 0 {
        return Err(describe_operation_limit().into());
    }
    Ok(())
}

/// Runs `work` with a limit of operations, and returns its result with the number of operations used.
pub(super) fn run_with_limit<T>(operation_limit: i64, work: impl FnOnce() -> T) -> (T, u64) {
    OPERATION_LIMIT.set(operation_limit);
    REMAINING_OPERATIONS.set(operation_limit);
    let result = work();
    (result, operation_limit.abs_diff(REMAINING_OPERATIONS.get()))
}

/// The size of a value, including all that it contains.
#[derive(Default)]
struct ValueSize {
    element_count: usize,
    string_bytes: usize,
}

impl ValueSize {
    fn add_value(&mut self, value: &Dynamic, depth: usize) -> Result<(), String> {
        if depth > MAX_VALUE_DEPTH {
            return Err(format!("nests more than {MAX_VALUE_DEPTH} arrays or maps"));
        }
        if let Ok(text) = value.as_immutable_string_ref() {
            self.string_bytes += text.len();
        } else if let Ok(array) = value.as_array_ref() {
            self.element_count += array.len();
            for element in array.iter() {
                self.add_value(element, depth + 1)?;
            }
        } else if let Ok(map) = value.as_map_ref() {
            self.element_count += map.len();
            for (key, element) in map.iter() {
                self.string_bytes += key.len();
                self.add_value(element, depth + 1)?;
            }
        } else if let Ok(blob) = value.as_blob_ref() {
            self.element_count += blob.len();
        }
        if self.element_count > MAX_ELEMENT_COUNT {
            return Err(format!("has more than {MAX_ELEMENT_COUNT} elements"));
        }
        if self.string_bytes > MAX_STRING_BYTES {
            return Err(format!("has more than {MAX_STRING_BYTES} bytes of text"));
        }
        Ok(())
    }
}

/// Checks the size of the variable `name`, and charges for it, because Rhai may copy or scan it in one operation.
pub(super) fn charge_for_value(name: &str, value: &Dynamic) -> RhaiResult<()> {
    let mut size = ValueSize::default();
    if !(value.is_float() || value.is_variant()) {
        size.add_value(value, 0).map_err(|cause| format!("`{name}` {cause}"))?;
    }
    spend_operations((size.element_count / 16 + size.string_bytes / 16) as u64)
}

/// Enforces the limits at each access of a variable, and supplies constants and fields to every function.
fn resolve_variable(name: &str, _index: usize, context: EvalContext) -> RhaiResult<Option<Dynamic>> {
    if context.call_level() > MAX_CALL_DEPTH {
        return Err(format!("more than {MAX_CALL_DEPTH} calls are nested; is there an endless recursion?").into());
    }
    if let Some(value) = context.scope().get(name) {
        return charge_for_value(name, value).map(|()| None);
    }
    match name {
        "DT" => Ok(Some(DT.into())),
        "TILE" => Ok(Some(CELL.into())),
        "PI" => Ok(Some(std::f64::consts::PI.into())),
        _ => call::resolve_constant(name),
    }
}

pub(super) fn compile_source(path: &Path, source: &str) -> Result<AST, ScriptError> {
    if source.len() > MAX_SOURCE_BYTES {
        let message = format!("the script has {} bytes, over the limit of {MAX_SOURCE_BYTES}", source.len());
        return Err(ScriptError::new(path, None, message));
    }
    ENGINE.compile(source).map_err(|error| {
        let line = error.position().line().unwrap_or(source.lines().count());
        ScriptError::new(path, Some(line as u32), format!("syntax error: {}", error.err_type()))
    })
}

pub(super) fn run_top_level(ast: &AST, scope: &mut Scope) -> RhaiResult<()> {
    run_with_limit(MAX_LOAD_OPERATIONS, || ENGINE.run_ast_with_scope(scope, ast)).0
}

/// Converts the error of the last run on this thread. `fallback_line` is for an error without a position.
pub(super) fn convert_error(path: &Path, error: &EvalAltResult, fallback_line: Option<u32>) -> ScriptError {
    let cause = error.unwrap_inner();
    let text = match cause {
        EvalAltResult::ErrorTerminated(..) => describe_operation_limit(),
        EvalAltResult::ErrorRuntime(value, _) if !value.is_unit() => value.to_string(),
        _ => cause.to_string(),
    };
    let message = text.strip_suffix(&format!(" ({})", cause.position())).unwrap_or(&text);
    let line = cause.position().line().or(error.position().line());
    ScriptError::new(path, line.map(|line| line as u32).or(fallback_line), message)
}
