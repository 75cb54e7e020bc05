//! The fields of a kind's traits, edited for the whole kind or for the selected objects.

use egui::{RichText, Ui};

use crate::editor::Editor;
use crate::editor::commands::kind_values::{has_trait_value, remove_kind_trait, set_trait_value};
use crate::editor::commands::kinds::expose_trait_field;
use crate::editor::ids::ActionId;
use crate::editor::workflows::scripts::open_script;
use crate::engine::{Field, FieldType, Setting, list_fields};
use crate::project::{KindMatch, binding};
use crate::ui::panels::inspector::object_field::show_object_field;
use crate::ui::panels::inspector::summary::get_selection_summary;
use crate::ui::widgets::actions::show_action_button;
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::fields::{edit_setting, list_spawnable_kinds};
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row, show_list_row, show_read_only_value};

/// Where an edit of a trait field is stored.
#[derive(Clone, Copy, PartialEq)]
pub enum EditScope {
    /// In the kind.
    Kind,
    /// In the kind, whose traits can also be added and removed.
    Definition,
    /// In the selected object if it overrides the field, otherwise in the kind.
    KindOrObject,
    /// In the selected objects.
    Object,
}

/// Shows a row with a reset button if `is_set`. Returns `Some(Some(value))` for an edit, `Some(None)` for a reset.
pub fn show_resettable_row<T>(
    ui: &mut Ui,
    name: &str,
    help: &str,
    is_set: bool,
    edit: impl FnOnce(&mut Ui) -> Option<T>,
) -> Option<Option<T>> {
    show_labelled_row(ui, &name.replace('_', " "), help, |ui| {
        let edited = reserve_icon_space(ui, 1, edit).map(Some);
        if is_set && show_icon_button(ui, "rotate-ccw", &format!("Reset {name}")).clicked() {
            Some(None)
        } else {
            edited
        }
    })
}

/// Shows the traits of `kind`, each with its fields.
pub fn show_kind_traits(ui: &mut Ui, editor: &mut Editor, kind: &str, scope: EditScope) {
    let Some(project) = editor.active_tab().map(|tab| tab.project().clone()) else { return };
    let Some(kind_match) = project.rules.kind_named(kind) else { return };
    for (name, configured) in &kind_match.kind.traits {
        let (help, fields) = project
            .registry
            .describe(name, kind_match.is_zone)
            .unwrap_or(("This trait is not known here, and does nothing.", &[]));
        let state = egui::collapsing_header::CollapsingState::load_with_default_open(
            ui.ctx(),
            ui.scope_id().with(name),
            kind_match.kind.traits.len() == 1,
        );
        let mut is_toggled = false;
        let mut header = state.show_header(ui, |ui| {
            let script = project.scripts.get(name);
            let icon_count = usize::from(scope == EditScope::Definition) + usize::from(script.is_some());
            is_toggled = reserve_icon_space(ui, icon_count, |ui| show_list_row(ui, false, name.replace('_', " ")))
                .on_hover_text(help)
                .clicked();
            if let Some(script) = script
                && show_icon_button(ui, "code", &format!("Edit the script {name}")).clicked()
            {
                open_script(editor, script.path.clone(), None);
            }
            if scope == EditScope::Definition
                && show_icon_button(ui, "x", &format!("Remove {name}")).clicked()
                && let Some(mut tab) = editor.active_tab_mut()
            {
                remove_kind_trait(&mut tab, kind_match, name);
            }
        });
        if is_toggled {
            header.toggle();
        }
        header.body_unindented(|ui| {
            if scope == EditScope::Definition || fields.is_empty() {
                ui.weak(help);
            }
            ui.push_id(name, |ui| {
                for field in list_fields(fields) {
                    show_trait_field(ui, editor, kind_match, name, field, configured.get(field.0), scope);
                }
            });
        });
    }
    if scope == EditScope::Definition {
        ui.vertical_centered_justified(|ui| show_action_button(ui, editor, ActionId::NewScript));
        super::rules::show_kind_rules(ui, editor, kind, None);
    }
}

fn show_trait_field(
    ui: &mut Ui,
    editor: &mut Editor,
    kind_match: KindMatch,
    trait_name: &str,
    (name, field): &(&str, Field),
    configured: Option<&Setting>,
    scope: EditScope,
) {
    let property = binding::property_name(trait_name, name);
    let has_objects = matches!(scope, EditScope::KindOrObject | EditScope::Object);
    let object_value = has_objects.then(|| get_selection_summary(ui, editor)).and_then(|summary| {
        let entry = summary.properties.properties.get(property.as_str()).filter(|entry| entry.is_stored)?;
        binding::setting(&entry.property.value)
    });
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let project = tab.project().clone();
    let is_set = has_trait_value(&project, kind_match, trait_name, name);
    if let Some(bound_name) = configured.and_then(binding::bound_name).filter(|_| object_value.is_none()) {
        let show_binding = |ui: &mut Ui| {
            show_read_only_value(ui, RichText::new(format!("from field “{bound_name}”")).weak());
            None::<()>
        };
        if scope == EditScope::Definition && show_resettable_row(ui, name, &field.help, is_set, show_binding).is_some()
        {
            set_trait_value(&mut tab, kind_match, trait_name, name, None);
        }
        return;
    }
    let value = object_value.clone().or(configured.cloned()).unwrap_or_else(|| field.default_value());
    if object_value.is_some() || scope == EditScope::Object || has_objects && field.field_type == FieldType::Link {
        return show_object_field(ui, editor, name, &property, field, Some(value));
    }
    let mut is_expose_clicked = false;
    let edited = show_resettable_row(ui, name, &field.help, is_set, |ui| {
        let can_expose = scope == EditScope::Definition;
        let edited = reserve_icon_space(ui, usize::from(can_expose), |ui| {
            edit_setting(ui, field, &value, list_spawnable_kinds(&project))
        });
        is_expose_clicked = can_expose
            && show_icon_button(ui, "variable", &format!("Make {name} a field that each object sets")).clicked();
        edited
    });
    if let Some(edited) = edited {
        set_trait_value(&mut tab, kind_match, trait_name, name, edited.as_ref());
    }
    if is_expose_clicked {
        expose_trait_field(
            &mut tab,
            kind_match,
            trait_name,
            name,
            &Field { default: configured.cloned().or(field.default.clone()), ..field.clone() },
        );
    }
}
