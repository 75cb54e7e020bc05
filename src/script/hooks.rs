//! The functions of a script that the engine calls.

use rhai::AST;

use crate::engine::rules::Subjects;

/// A function that the engine calls if a script defines it.
pub struct HookDescription {
    /// The name of the function.
    pub name: &'static str,
    /// The names of its parameters.
    pub parameters: &'static [&'static str],
    /// What it is called for.
    pub subjects: Subjects,
    /// When it is called.
    pub help: &'static str,
}

impl HookDescription {
    /// Returns the head of the function, as in `fn update(me)`.
    pub fn format_signature(&self) -> String {
        format!("fn {}({})", self.name, self.parameters.join(", "))
    }
}

macro_rules! hooks {
    ($($variant:ident: $name:ident($($parameter:ident),*), $subjects:ident, $help:literal;)*) => {
        /// An index into [`HOOKS`].
        #[derive(Clone, Copy, PartialEq)]
        pub(super) enum Hook {
            $($variant,)*
        }

        /// All hooks.
        pub const HOOKS: [HookDescription; [$(Hook::$variant),*].len()] = [$(HookDescription {
            name: stringify!($name),
            parameters: &[$(stringify!($parameter)),*],
            subjects: Subjects::$subjects,
            help: $help,
        }),*];
    };
}

hooks! {
    Start: start(me), Entities, "Prepares a new entity. It can use only `me`, the fields and the state.";
    SetEnabled: set_enabled(me, is_enabled), Entities, "The player gained or lost the item in `requires`. It is limited as `start` is.";
    Update: update(me), All, "Each tick; for an entity, before it moves.";
    Obstruct: obstruct(me, side), Entities, "It ran into something solid on its `left`, `right`, `up` or `down` side.";
    Collides: collides(me, other), Entities, "Each tick in which it overlaps `other`.";
    Bumped: bumped(me, other, side), Entities, "It blocks, and `other` ran into it with its own `side`.";
    Hit: hit(me, hit), Entities, "It is about to take `hit`. Setting `hit.damage` to 0 cancels the hit.";
    Died: died(me, hit), Entities, "It was killed by `hit`.";
    Signal: signal(me), All, "A trigger, a switch, a rule or a script signalled it.";
    Enter: enter(me, player), Zones, "The player came in, and can be changed.";
    Inside: inside(me, other), Zones, "Each tick for the player, who can be changed. See also `affects_all`.";
}

/// Returns which hooks `ast` defines, and what they suit. An error has a function's name and a message.
pub(super) fn find_hooks(ast: &AST) -> Result<([bool; HOOKS.len()], Subjects), (String, String)> {
    let mut defined_hooks = [false; HOOKS.len()];
    let mut subjects = Subjects::All;
    for (hook, is_defined) in HOOKS.iter().zip(&mut defined_hooks) {
        let parameter_counts: Vec<_> = ast
            .iter_functions()
            .filter(|function| function.name == hook.name)
            .map(|found| found.params.len())
            .collect();
        if parameter_counts.is_empty() {
            continue;
        }
        if !parameter_counts.contains(&hook.parameters.len()) {
            return Err((hook.name.into(), format!("this hook must be declared as `{}`", hook.format_signature())));
        }
        *is_defined = true;
        if subjects == Subjects::All {
            subjects = hook.subjects;
        } else if hook.subjects != Subjects::All && hook.subjects != subjects {
            let message = format!("`{}` is a hook of zones, and this script also has hooks of entities", hook.name);
            return Err((hook.name.into(), message));
        }
    }
    Ok((defined_hooks, subjects))
}
