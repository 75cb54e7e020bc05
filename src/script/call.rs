//! The hook that is running on this thread. Rhai's native functions are `'static`, so they reach it through here.

use rhai::Dynamic;
use scoped_tls_hkt::scoped_thread_local;

use super::sandbox::{RhaiResult, charge_for_value};
use super::script_trait::ScriptTrait;
use crate::engine::rules::{Context, Subject};
use crate::engine::{Entity, Hit, Tick};

/// The arguments of a hook.
pub(super) struct Call<'a, 'tick> {
    pub script_trait: &'a ScriptTrait,
    pub subject: Subject<'a>,
    pub memory: &'a mut [f64],
    /// It is `None` in `start`.
    pub tick: Option<&'a mut Tick<'tick>>,
    /// The entity inside a zone, in `enter` and `inside`.
    pub visitor: Option<&'a mut Entity>,
    /// The hit, in `hit` and `died`.
    pub hit: Option<&'a mut Hit>,
}

impl<'tick> Call<'_, 'tick> {
    /// Returns the context for conditions and commands, unless the hook is `start`.
    pub fn get_context(&mut self) -> Option<Context<'_, 'tick>> {
        let tick = self.tick.as_deref_mut()?;
        Some(Context { subject: self.subject.reborrow(), layout: &self.script_trait.layout, memory: self.memory, tick })
    }
}

/// Erases the two lifetimes of a [`Call`], which the thread-local variable cannot name.
trait ActiveCall {
    fn visit(&mut self, visitor: &mut dyn FnMut(&mut Call));
}

impl ActiveCall for Call<'_, '_> {
    fn visit(&mut self, visitor: &mut dyn FnMut(&mut Call)) {
        visitor(self);
    }
}

scoped_thread_local!(static mut ACTIVE_CALL: for<'a> &'a mut (dyn ActiveCall + 'a));

/// Makes `call` available to [`with_call`] while `work` runs.
pub(super) fn enter_call<T>(call: &mut Call, work: impl FnOnce() -> T) -> T {
    ACTIVE_CALL.set(call, work)
}

/// Runs `work` on the hook in progress. Fails at the top level of a script.
pub(super) fn with_call<T>(mut work: impl FnMut(&mut Call) -> RhaiResult<T>) -> RhaiResult<T> {
    let mut result = None;
    if ACTIVE_CALL.is_set() {
        ACTIVE_CALL.with(|active_call| active_call.visit(&mut |call| result = Some(work(call))));
    }
    result.unwrap_or_else(|| Err("this function can be called only from a hook, such as `update`".into()))
}

/// Runs `work` on the game. Fails at the top level, in `start`, and once the tick's operation budget is exceeded.
pub(super) fn with_context<T>(mut work: impl FnMut(&mut Context) -> RhaiResult<T>) -> RhaiResult<T> {
    with_call(|call| {
        let mut context = call.get_context().ok_or("`start` cannot use the game; move this call to `update`")?;
        context.tick.check_operation_budget()?;
        work(&mut context)
    })
}

/// Returns the value of the field or constant `name` of the running script.
pub(super) fn resolve_constant(name: &str) -> RhaiResult<Option<Dynamic>> {
    if !ACTIVE_CALL.is_set() {
        return Ok(None);
    }
    with_call(|call| {
        let Some(value) = call.script_trait.find_constant(name, call.tick.as_ref().map(|tick| tick.level)) else {
            if call.script_trait.has_state_variable(name) {
                let message = format!("to use the state `{name}`, this function must be called with `!`, as in `f!()`");
                return Err(message.into());
            }
            return Ok(None);
        };
        charge_for_value(name, &value)?;
        Ok(Some(value))
    })
}
