//! Checks the action table, and that docs/shortcuts.md matches it.

use playtile::editor::actions::{MENUS, list_actions};
use playtile::editor::ids::ActionId;
use playtile::editor::tools::{Scope, TOOLS};

#[test]
fn action_labels_and_shortcuts_are_unique() {
    let actions: Vec<_> = list_actions().collect();
    for (a, b) in actions.iter().enumerate().flat_map(|(index, a)| actions[..index].iter().map(move |b| (a, b))) {
        assert_ne!(a.label, b.label);
        let has_common_key = a.keys.split_whitespace().any(|key| b.keys.split_whitespace().any(|other| other == key));
        let differs_by_tool_scope =
            matches!((a.scope, b.scope), (Scope::Tiles, Scope::Objects) | (Scope::Objects, Scope::Tiles));
        // Stop is enabled only during play, and these two only outside it.
        let differs_by_play_state = a.id == ActionId::Stop && [ActionId::Play, ActionId::SelectNone].contains(&b.id);
        assert!(!has_common_key || differs_by_tool_scope || differs_by_play_state, "{} and {}", a.label, b.label);
    }
}

#[test]
fn shortcut_documentation_is_current() {
    let format_keys = |keys: &str| {
        keys.split_whitespace()
            .map(|key| {
                format!(
                    "`{}`",
                    key.replace("Equals", "=").replace("Plus", "+").replace("Minus", "-").replace("Slash", "/")
                )
            })
            .collect::<Vec<_>>()
            .join(", ")
    };
    let tools = TOOLS
        .iter()
        .map(|tool| format!("| {} | {} | {:?} | {} |\n", tool.name, format_keys(tool.key), tool.scope, tool.hint));
    crate::docs::assert_current(
        "docs/shortcuts.md",
        "tools",
        &format!("| Tool | Key | Works on | Use |\n|---|---|---|---|\n{}", tools.collect::<String>()),
    );
    let is_listed = |action: &&playtile::editor::actions::Action| {
        !action.keys.is_empty() && !matches!(action.id, ActionId::Tool(_))
    };
    let actions = MENUS.iter().flat_map(|menu| {
        menu.groups
            .iter()
            .flatten()
            .filter(is_listed)
            .map(|action| format!("| {} | {} | {} |\n", menu.name, action.label, format_keys(action.keys)))
    });
    crate::docs::assert_current(
        "docs/shortcuts.md",
        "actions",
        &format!("| Menu | Command | Keys |\n|---|---|---|\n{}", actions.collect::<String>()),
    );
}
