//! A script with the values of its fields, as a trait of entities and of zones.

use std::sync::{Arc, OnceLock};

use rhai::{CallFnOptions, Dynamic, FuncArgs, Scope};

use super::api::{EntityHandle, HitHandle, ZoneHandle};
use super::call::{Call, enter_call};
use super::hooks::Hook;
use super::sandbox::{ENGINE, MAX_HOOK_OPERATIONS, MAX_START_OPERATIONS, convert_error, run_with_limit};
use super::{HOOKS, Script};
use crate::Keyword;
use crate::engine::rules::{Context, MemoryLayout, Subject, Subjects, to_static_buttons};
use crate::engine::{
    Button, DEFAULT_SYMBOL, Direction, Entity, FieldType, Hit, KindRef, Level, Link, Role, ScriptError, Setting,
    SettingType, SlotType, StateSlot, Symbol, Tags, Tick, Trait, Zone, ZoneTrait, intern,
};

/// The cost of calling a hook, in operations.
const CALL_COST: u64 = 20;
/// The values of the status slot. Zeroed memory is not initialized.
const STATUS_RUNNING: f64 = 1.0;
const STATUS_START_FAILED: f64 = 2.0;

/// The value of a field or a constant.
enum Constant {
    Value(Dynamic),
    /// Scripts see a kind's name, which only the level knows.
    Kind(KindRef),
}

pub(super) struct ScriptTrait {
    script: Arc<Script>,
    constants: Vec<(Symbol, Constant)>,
    /// The values of the text fields, which may name poses, states and events.
    field_symbols: Vec<Symbol>,
    buttons: &'static [Button],
    pub layout: MemoryLayout,
    /// The memory index of the first state variable. The others follow it.
    first_variable_index: usize,
    /// The memory index of the status. It exists if `start` can fail, or if a zone's state needs initial values:
    /// zones have no `start` hook.
    status_index: Option<usize>,
    /// The state variables, cloned for each call.
    scope_template: Scope<'static>,
    /// The first error of `start`, which has no tick to report it to.
    start_error: OnceLock<ScriptError>,
}

impl ScriptTrait {
    pub fn new(script: Arc<Script>, values: &[Setting]) -> Self {
        let declarations = &script.declarations;
        let mut constants = Vec::new();
        let mut field_symbols = Vec::new();
        for ((name, field), value) in declarations.fields.iter().zip(values) {
            let constant = match field.field_type {
                FieldType::Kind => Constant::Kind(KindRef::from_setting(value)),
                FieldType::Number => Constant::Value(value.number().into()),
                FieldType::Integer | FieldType::Link => Constant::Value((value.number() as i64).into()),
                FieldType::Flag => Constant::Value(bool::from_setting(value).into()),
                _ => {
                    field_symbols.push(intern(&value.text()));
                    Constant::Value(value.text().as_str().into())
                }
            };
            constants.push((*name, constant));
        }
        constants.extend(declarations.constants.iter().map(|(name, value)| (*name, Constant::Value(value.clone()))));
        let mut buttons = script.source_index.buttons.clone();
        if ["is_button_held", "is_button_pressed", "is_button_released"]
            .iter()
            .any(|function| script.source_index.has_word(function))
        {
            buttons.extend(field_symbols.iter().filter_map(|word| Button::from_word(word)));
        }
        let mut layout = MemoryLayout::new(|name| script.source_index.has_word(name));
        let first_variable_index = layout.count_values();
        let mut add_slot = |label: &str, slot_type| {
            layout.add_slot(intern(&format!("{label} ({})", script.name).replace('_', " ")), slot_type)
        };
        let mut scope_template = Scope::new();
        for variable in &declarations.state_variables {
            add_slot(variable.name, variable.slot_type);
            scope_template.push_dynamic(variable.name, Dynamic::UNIT);
        }
        let needs_zone_start = script.subjects != Subjects::Entities
            && declarations.state_variables.iter().any(|variable| variable.initial_value != 0.0);
        let status_index = (needs_zone_start || script.has_hook(Hook::Start) || script.has_hook(Hook::SetEnabled))
            .then(|| add_slot("started", SlotType::Flag));
        Self {
            constants,
            field_symbols,
            buttons: to_static_buttons(&buttons),
            layout,
            first_variable_index,
            status_index,
            scope_template,
            start_error: OnceLock::new(),
            script,
        }
    }

    /// Returns the value of the field or constant `name`. Without a `level`, the name of a kind is empty.
    pub fn find_constant(&self, name: &str, level: Option<&Level>) -> Option<Dynamic> {
        Some(match &self.constants.iter().find(|(constant_name, _)| *constant_name == name)?.1 {
            Constant::Value(value) => value.clone(),
            Constant::Kind(KindRef(index)) => {
                let archetype = level.zip(*index).and_then(|(level, index)| level.archetypes.get(index as usize));
                archetype.map_or("", |archetype| &archetype.kind).into()
            }
        })
    }

    pub fn has_state_variable(&self, name: &str) -> bool {
        self.scope_template.contains(name)
    }

    /// Returns the symbol for the name of a pose, a state or an event. Symbols are never freed, so a script cannot
    /// compute new ones.
    pub fn find_symbol(&self, name: &str) -> Result<Symbol, String> {
        let literals = self.script.literals();
        let literal = literals.binary_search_by(|literal| (*literal).cmp(name)).ok().map(|index| literals[index]);
        let find_other = || self.field_symbols.iter().copied().chain([DEFAULT_SYMBOL]).find(|symbol| *symbol == name);
        literal.or_else(find_other).ok_or_else(|| format!("the name {name:?} must be a literal or a field's value"))
    }

    fn initialize_memory(&self, memory: &mut [f64]) {
        let variables = &self.script.declarations.state_variables;
        for (value, variable) in memory[self.first_variable_index..].iter_mut().zip(variables) {
            *value = variable.initial_value;
        }
        if let Some(index) = self.status_index {
            memory[index] = STATUS_RUNNING;
        }
    }

    /// Calls a hook that the script defines, with its state variables in scope.
    fn call_function(&self, hook: Hook, call: &mut Call, arguments: impl FuncArgs) -> Result<(), ScriptError> {
        let Script { path, ast, source_index, declarations, .. } = &*self.script;
        let name = HOOKS[hook as usize].name;
        let mut scope = self.scope_template.clone();
        for (variable, number) in declarations.state_variables.iter().zip(&call.memory[self.first_variable_index..]) {
            if let Some(value) = scope.get_mut(variable.name) {
                *value = variable.decode(*number);
            }
        }
        let operation_limit = if call.tick.is_none() { MAX_START_OPERATIONS } else { MAX_HOOK_OPERATIONS };
        let (result, operation_count) = run_with_limit(operation_limit, || {
            let options = CallFnOptions::new().eval_ast(false);
            enter_call(call, || ENGINE.call_fn_with_options::<Dynamic>(options, &mut scope, ast, name, arguments))
        });
        if let Err(error) = result {
            return Err(convert_error(path, &error, source_index.find_line(name)));
        }
        let to_error = |definition, message| ScriptError::new(path, source_index.find_line(definition), message);
        for (variable, number) in declarations.state_variables.iter().zip(&mut call.memory[self.first_variable_index..])
        {
            if let Some(value) = scope.get(variable.name) {
                *number = variable.encode(value).map_err(|message| to_error(variable.name, message))?;
            }
        }
        if let Some(tick) = &mut call.tick {
            tick.spend_operations(CALL_COST + operation_count);
            tick.check_operation_budget().map_err(|message| to_error(name, message))?;
        }
        Ok(())
    }

    /// Runs `hook` if the script defines it, and ends the game if that fails.
    #[inline]
    fn run_hook<A: FuncArgs>(&self, hook: Hook, mut call: Call, create_arguments: impl FnOnce() -> A) {
        if !self.script.has_hook(hook) || call.tick.as_ref().is_some_and(|tick| tick.has_error()) {
            return;
        }
        if self.status_index.is_some_and(|index| call.memory[index] == 0.0) {
            self.initialize_memory(call.memory);
        }
        if let Err(error) = self.call_function(hook, &mut call, create_arguments())
            && let Some(mut context) = call.get_context()
        {
            context.report_error(error);
        }
    }

    /// Runs a hook that has no tick. The next `update` reports its error.
    fn run_setup_hook(&self, hook: Hook, me: &mut Entity, memory: &mut [f64], arguments: impl FuncArgs) {
        let Some(status_index) = self.status_index.filter(|_| self.script.has_hook(hook)) else { return };
        let subject = Subject::Entity(me);
        let mut call = Call { script_trait: self, subject, memory, tick: None, visitor: None, hit: None };
        if let Err(error) = self.call_function(hook, &mut call, arguments) {
            self.start_error.get_or_init(|| error);
            call.memory[status_index] = STATUS_START_FAILED;
        }
    }

    fn create_call<'a, 'tick>(
        &'a self,
        subject: Subject<'a>,
        memory: &'a mut [f64],
        tick: &'a mut Tick<'tick>,
    ) -> Call<'a, 'tick> {
        Call { script_trait: self, subject, memory, tick: Some(tick), visitor: None, hit: None }
    }

    fn run_update(&self, mut subject: Subject, memory: &mut [f64], tick: &mut Tick, me: fn() -> Dynamic) {
        let has_start_failed = self.status_index.is_some_and(|index| memory[index] == STATUS_START_FAILED);
        let mut context = Context { subject: subject.reborrow(), layout: &self.layout, memory, tick };
        if has_start_failed {
            let unknown_error = || ScriptError::new(&self.script.path, None, "`start` has failed");
            context.report_error(self.start_error.get().cloned().unwrap_or_else(unknown_error));
        }
        context.advance_commands();
        self.run_hook(Hook::Update, self.create_call(subject.reborrow(), memory, tick), || (me(),));
    }
}

impl Trait for ScriptTrait {
    fn state_slots(&self) -> &[StateSlot] {
        self.layout.slots()
    }

    fn resets_on_entry(&self) -> bool {
        self.script.declarations.options.resets_on_entry
    }

    fn buttons(&self) -> &'static [Button] {
        self.buttons
    }

    fn meets(&self) -> Tags {
        if !self.script.has_hook(Hook::Collides) {
            return Tags::NONE;
        }
        self.script.declarations.options.collision_mask.unwrap_or(Tags::ANY)
    }

    fn follows(&self) -> Option<Link> {
        let value = self.find_constant(self.script.declarations.options.followed_field.as_ref()?, None)?;
        Some(Link(value.as_int().ok()? as u32))
    }

    fn start(&self, me: &mut Entity, memory: &mut [f64]) {
        self.initialize_memory(memory);
        self.run_setup_hook(Hook::Start, me, memory, (EntityHandle::Subject,));
    }

    fn set_enabled(&self, me: &mut Entity, memory: &mut [f64], is_enabled: bool) {
        self.run_setup_hook(Hook::SetEnabled, me, memory, (EntityHandle::Subject, is_enabled));
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        self.run_update(Subject::Entity(me), memory, tick, || Dynamic::from(EntityHandle::Subject));
    }

    fn obstruct(&self, me: &mut Entity, memory: &mut [f64], side: Direction, tick: &mut Tick) {
        let call = self.create_call(Subject::Entity(me), memory, tick);
        self.run_hook(Hook::Obstruct, call, || (EntityHandle::Subject, side.word()));
    }

    fn collides(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, tick: &mut Tick) {
        let call = self.create_call(Subject::Entity(me), memory, tick);
        self.run_hook(Hook::Collides, call, || (EntityHandle::Subject, EntityHandle::from(other)));
    }

    fn bumped(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, side: Direction, tick: &mut Tick) {
        let call = self.create_call(Subject::Entity(me), memory, tick);
        self.run_hook(Hook::Bumped, call, || (EntityHandle::Subject, EntityHandle::from(other), side.word()));
    }

    fn hit(&self, me: &mut Entity, memory: &mut [f64], hit: &mut Hit, tick: &mut Tick) {
        let call = Call { hit: Some(hit), ..self.create_call(Subject::Entity(me), memory, tick) };
        self.run_hook(Hook::Hit, call, || (EntityHandle::Subject, HitHandle));
    }

    fn died(&self, me: &mut Entity, memory: &mut [f64], hit: &Hit, tick: &mut Tick) {
        let mut hit = *hit;
        let call = Call { hit: Some(&mut hit), ..self.create_call(Subject::Entity(me), memory, tick) };
        self.run_hook(Hook::Died, call, || (EntityHandle::Subject, HitHandle));
    }

    fn signal(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        self.run_hook(Hook::Signal, self.create_call(Subject::Entity(me), memory, tick), || (EntityHandle::Subject,));
    }
}

impl ZoneTrait for ScriptTrait {
    fn state_slots(&self) -> &[StateSlot] {
        self.layout.slots()
    }

    fn resets_on_entry(&self) -> bool {
        self.script.declarations.options.resets_on_entry
    }

    fn role(&self) -> Role {
        self.script.declarations.options.role.clone()
    }

    fn affects_all(&self) -> bool {
        self.script.declarations.options.affects_all
    }

    fn needs_center(&self) -> bool {
        self.script.declarations.options.needs_center
    }

    fn updates(&self) -> bool {
        self.script.has_hook(Hook::Update) || self.layout.has_timers()
    }

    fn update(&self, zone: &Zone, memory: &mut [f64], tick: &mut Tick) {
        self.run_update(Subject::Zone(zone), memory, tick, || Dynamic::from(ZoneHandle));
    }

    fn enter(&self, zone: &Zone, memory: &mut [f64], player: &mut Entity, tick: &mut Tick) {
        let call = Call { visitor: Some(player), ..self.create_call(Subject::Zone(zone), memory, tick) };
        self.run_hook(Hook::Enter, call, || (ZoneHandle, EntityHandle::Visitor));
    }

    fn inside(&self, zone: &Zone, memory: &mut [f64], entity: &mut Entity, tick: &mut Tick) {
        let call = Call { visitor: Some(entity), ..self.create_call(Subject::Zone(zone), memory, tick) };
        self.run_hook(Hook::Inside, call, || (ZoneHandle, EntityHandle::Visitor));
    }

    fn signal(&self, zone: &Zone, memory: &mut [f64], tick: &mut Tick) {
        self.run_hook(Hook::Signal, self.create_call(Subject::Zone(zone), memory, tick), || (ZoneHandle,));
    }
}

/// Stands for a script that does not compile.
#[derive(Clone)]
pub(super) struct InvalidScript(pub ScriptError);

impl InvalidScript {
    fn report_error(&self, subject: Subject, tick: &mut Tick) {
        Context { subject, layout: &MemoryLayout::default(), memory: &mut [], tick }.report_error(self.0.clone());
    }
}

impl Trait for InvalidScript {
    fn update(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        self.report_error(Subject::Entity(me), tick);
    }
}

impl ZoneTrait for InvalidScript {
    fn updates(&self) -> bool {
        true
    }

    fn update(&self, zone: &Zone, _: &mut [f64], tick: &mut Tick) {
        self.report_error(Subject::Zone(zone), tick);
    }
}
