//! Every action, declared once. Menus, toolbar, command palette, shortcuts and their manual page come from here.

/// Declares the action that toggles a flag of the settings.
macro_rules! toggle_setting {
    ($id:ident, $label:literal, $field:ident) => {
        Action::new_global(ActionId::$id, $label, |editor| editor.settings.$field ^= true)
            .checked_if(|editor| editor.settings.$field)
    };
}

mod automapping;
mod edit;
mod file;
mod layer;
mod map;
mod object;
mod play;
mod project_wide;
mod stamps;
mod tileset;
mod tools;
mod view;
mod world;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use self::world::{resolve_override, restrict_to_map_view};
use super::Editor;
use super::control::gestures::{commit_transaction, end_gesture, report_limit_error};
use super::control::play_session::is_game_running;
use super::document::DocumentId;
use super::ids::ActionId;
use super::tab::{TabMut, TabRef};
use super::tools::Scope;

type Predicate = Box<dyn Fn(&Editor) -> bool + Send + Sync>;

pub struct Action {
    pub id: ActionId,
    pub label: &'static str,
    /// Shortcuts such as `Ctrl+Shift+S`, separated by spaces. Ctrl stands for Cmd on macOS.
    pub keys: &'static str,
    /// The name of a Lucide icon.
    pub icon: &'static str,
    pub scope: Scope,
    /// All have to hold for the action to be enabled.
    conditions: Vec<Predicate>,
    is_checked: Option<Predicate>,
    run: Box<dyn Fn(&mut Editor) + Send + Sync>,
}

/// A menu, with its actions in groups.
pub struct Menu {
    pub name: &'static str,
    pub groups: Vec<Vec<Action>>,
}

pub static MENUS: LazyLock<Vec<Menu>> = LazyLock::new(|| {
    vec![
        file::create_menu(),
        restrict_to_map_view(edit::create_menu()),
        view::create_menu(),
        restrict_to_map_view(tools::create_menu()),
        restrict_to_map_view(map::create_menu()),
        world::create_menu(),
        restrict_to_map_view(layer::create_menu()),
        restrict_to_map_view(tileset::create_menu()),
        restrict_to_map_view(object::create_menu()),
        restrict_to_map_view(stamps::create_menu()),
        play::create_menu(),
        view::create_help_menu(),
    ]
});

static ACTIONS_BY_ID: LazyLock<FxHashMap<ActionId, &Action>> =
    LazyLock::new(|| list_actions().map(|action| (action.id, action)).collect());

/// Returns all actions in menu order.
pub fn list_actions() -> impl Iterator<Item = &'static Action> {
    MENUS.iter().flat_map(|menu| menu.groups.iter().flatten())
}

/// Returns the declaration for `id`.
pub fn get_action(id: ActionId) -> &'static Action {
    ACTIONS_BY_ID[&id]
}

/// Runs an action, if it is enabled, as one transaction.
pub fn run_action(editor: &mut Editor, id: ActionId) {
    let action = resolve_override(editor, get_action(id));
    if action.is_enabled(editor) {
        end_gesture(editor);
        let previous_layer = editor.active_tab().and_then(|tab| tab.view.layer);
        (action.run)(editor);
        commit_transaction(editor);
        if report_limit_error(editor)
            && let Some(tab) = editor.active_tab_mut()
        {
            tab.view.layer = previous_layer;
        }
    }
}

/// Returns the enabled action with a shortcut for which `is_pressed` holds. Those of the active tool's scope come first.
pub fn find_action_for_shortcut(editor: &Editor, mut is_pressed: impl FnMut(&str) -> bool) -> Option<ActionId> {
    // While the game runs, keys without Ctrl belong to it.
    let is_allowed =
        |action: &&Action| !is_game_running(editor) || action.scope == Scope::Play || action.keys.starts_with("Ctrl");
    let candidates = list_actions()
        .filter(|action| action.keys.split_whitespace().any(&mut is_pressed) && action.is_enabled(editor));
    candidates
        .filter(is_allowed)
        .min_by_key(|action| action.scope != editor.tools.tool_type().scope)
        .map(|action| action.id)
}

impl Action {
    /// Creates an action that needs no tab.
    fn new_global(id: ActionId, label: &'static str, run: impl Fn(&mut Editor) + Send + Sync + 'static) -> Self {
        Self {
            id,
            label,
            keys: "",
            icon: "",
            scope: Scope::Anywhere,
            conditions: Vec::new(),
            is_checked: None,
            run: Box::new(run),
        }
    }

    /// Creates an action that needs a tab.
    fn new(id: ActionId, label: &'static str, run: impl Fn(&mut Editor) + Send + Sync + 'static) -> Self {
        Self::new_global(id, label, run).enabled_if(|editor| editor.tabs.active_id().is_some())
    }

    /// Creates an action that receives the id of the active tab.
    fn new_with_id(
        id: ActionId,
        label: &'static str,
        run: impl Fn(&mut Editor, DocumentId) + Send + Sync + 'static,
    ) -> Self {
        Self::new(id, label, move |editor| {
            if let Some(map_id) = editor.tabs.active_id() {
                run(editor, map_id);
            }
        })
    }

    /// Creates an action on the active tab.
    fn new_on_tab(id: ActionId, label: &'static str, run: impl Fn(&mut TabMut) + Send + Sync + 'static) -> Self {
        Self::new(id, label, move |editor| {
            if let Some(mut tab) = editor.active_tab_mut() {
                run(&mut tab);
            }
        })
    }

    fn with_keys(self, keys: &'static str) -> Self {
        Self { keys, ..self }
    }

    fn with_icon(self, icon: &'static str) -> Self {
        Self { icon, ..self }
    }

    fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    fn enabled_if(mut self, predicate: impl Fn(&Editor) -> bool + Send + Sync + 'static) -> Self {
        self.conditions.push(Box::new(predicate));
        self
    }

    fn enabled_if_tab(self, predicate: fn(TabRef) -> bool) -> Self {
        self.enabled_if(move |editor| editor.active_tab().is_some_and(predicate))
    }

    fn checked_if(self, predicate: impl Fn(&Editor) -> bool + Send + Sync + 'static) -> Self {
        Self { is_checked: Some(Box::new(predicate)), ..self }
    }

    fn checked_if_tab(self, predicate: fn(TabRef) -> bool) -> Self {
        self.checked_if(move |editor| editor.active_tab().is_some_and(predicate))
    }

    pub fn is_enabled(&self, editor: &Editor) -> bool {
        resolve_override(editor, self).conditions.iter().all(|condition| condition(editor))
    }

    /// Returns whether it is on, or `None` if it is no toggle.
    pub fn is_checked(&self, editor: &Editor) -> Option<bool> {
        self.is_checked.as_ref().map(|is_checked| is_checked(editor))
    }
}
