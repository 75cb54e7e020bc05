//! The inspector page for the selected objects. It marks the values in which they differ, and applies an edit to all.

use egui::{Button, Label, Popup, RichText, ScrollArea, Ui};

use crate::editor::Editor;
use crate::editor::commands::objects::{edit_selected_objects, move_selection_to_layer};
use crate::editor::commands::selection_summary::{MixedAttributes, SelectionSummary};
use crate::editor::control::gestures::set_link_mode;
use crate::editor::document::EditKind;
use crate::editor::edit::prefab_marker::is_bookkeeping_property;
use crate::editor::edit::properties::PropertyOperation;
use crate::editor::ids::{ActionId, ToolId};
use crate::editor::tab::TabMut;
use crate::editor::tools::LinkMode;
use crate::editor::workflows::door_linking::get_selected_door;
use crate::editor::workflows::kinds::{ask_new_kind, open_kind_editor};
use crate::editor::workflows::prefabs::has_selected_instance;
use crate::engine::{FieldType, Setting, list_fields};
use crate::format_count;
use crate::geometry::DVec2;
use crate::map::{ClassUsage, ElementKey, Name, Object, Shape};
use crate::project::binding::PropertyResolver;
use crate::project::{FIT_BOX_PROPERTY, KindMatch, Project, Values, binding};
use crate::ui::panels::inspector::entity_size::show_entity_size_row;
use crate::ui::panels::inspector::object_field::show_object_field;
use crate::ui::panels::inspector::properties::{edit_summarized_properties, get_property_focus_key};
use crate::ui::panels::inspector::summary::get_selection_summary;
use crate::ui::panels::inspector::text::show_text_rows;
use crate::ui::panels::inspector::traits::{EditScope, show_kind_traits};
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::actions::{show_action_button, show_action_icon};
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::fields::{edit_bool, edit_number, edit_option, edit_pair_components, edit_text};
use crate::ui::widgets::mixed::{show_mixed, show_mixed_pair};
use crate::ui::widgets::rows::{
    reserve_icon_space, show_heading, show_labelled_row, show_read_only_value, show_scope_switch, show_section,
};

pub fn show_object_inspector(ui: &mut Ui, editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let Some(located) = tab.selected_objects().next() else { return };
    let project = tab.project().clone();
    let map = tab.store.get_map(tab.id()).clone();
    let selected_count = tab.view.selection.objects.len();
    let first = located.object.clone();
    let layer = located.handle.layer;
    let summary = get_selection_summary(ui, editor);
    let mixed = &summary.mixed;
    let first_kind = located.get_kind(&map, &project);
    // Traits are shown only for objects of one kind.
    let kind_match = first_kind.filter(|_| summary.has_uniform_kind());
    let title =
        if selected_count == 1 { located.get_title(&map, &project) } else { format_count(selected_count, "object") };
    show_heading(ui, &title, |_| {});
    if selected_count > 1 && !summary.kind_counts.is_empty() {
        show_kind_counts(ui, &summary);
    }
    let mut name = first.name.clone();
    let should_focus_text = editor.panels().focuses_name && editor.tools().tool_type().id == ToolId::Text;

    // Enter in the name field moves on to the kind's first field, if that is an unset text field.
    let next_focus_key = kind_match
        .and_then(|kind_match| kind_match.kind.fields.first())
        .filter(|(name, field)| field.field_type == FieldType::Text && first.properties.get(name).is_none())
        .map(|(name, _)| get_property_focus_key(ui, name));
    let should_focus_name = editor.panels().focuses_name && !should_focus_text;
    if show_mixed(ui, mixed.name, |ui| super::edit_name_row(ui, &mut name, should_focus_name, next_focus_key))
        && let Some(mut tab) = editor.active_tab_mut()
    {
        edit_selected_objects(&mut tab, EditKind::EditObject, |object| object.name = name.clone());
    }

    if editor.active_tab().is_some_and(has_selected_instance) {
        let action_ids =
            [ActionId::EditPrefab, ActionId::UpdateInstances, ActionId::ResetInstance, ActionId::DetachInstance];
        show_action_column(ui, editor, &action_ids);
    }
    let is_common_field = |name: &str| is_field_of_all(&project, &summary, name);
    if let Some(kind_match) = first_kind {
        let resolver =
            PropertyResolver { map: &map, types: &project.types, object: Some(&first), class: kind_match.name };
        let chain = resolver.get_chain();
        for (name, field) in kind_match.kind.fields.iter().filter(|(name, _)| is_common_field(name)) {
            let class = Some(map.class_of(&first))
                .filter(|class| *class != kind_match.name && kind_match.reads_class_for(name));
            let value = binding::resolve_setting(&chain, name).or(class.map(|class| Setting::Text(class.into())));
            show_mixed(ui, mixed.class && kind_match.reads_class_for(name), |ui| {
                show_object_field(ui, editor, name, name, field, value.or(field.stated_default()))
            });
        }
    }
    if editor.active_tab().is_some_and(|tab| get_selected_door(tab).is_some()) {
        show_action_column(ui, editor, &[ActionId::LinkBothWays, ActionId::GoToOtherEnd]);
    }
    if let Some(kind_match) = first_kind {
        super::rules::show_object_rules(ui, editor, kind_match, &first);
    }
    let Some(mut tab) = editor.active_tab_mut() else { return };
    ui.separator();
    show_mixed(ui, mixed.class, |ui| show_class_row(ui, &mut tab, map.class_of(&first)));
    let class =
        Some(map.class_of(&first)).filter(|class| summary.kind_counts.is_empty() && !mixed.class && !class.is_empty());
    let add_button =
        |ui: &mut Ui| ui.add_sized([ui.available_width(), ROW_HEIGHT], Button::new("Make it a kind…").truncate());
    let mut new_kind_name = None;
    if class.is_some()
        && show_labelled_row(ui, "Does nothing", "No kind has this name, so the game passes it by.", add_button)
            .clicked()
    {
        new_kind_name = class;
    }
    show_geometry_rows(ui, &mut tab, &first, layer, mixed);
    show_shape_rows(ui, &mut tab, &first, &summary, should_focus_text);
    if let Some(instance) = first.instance.as_ref().filter(|_| selected_count == 1) {
        show_labelled_row(ui, "Template", "", |ui| show_read_only_value(ui, &*instance.source));
    }
    if first.instance.is_some() {
        show_action_column(ui, editor, &[ActionId::EditTemplate, ActionId::ApplyToTemplate, ActionId::ResetToTemplate]);
    }
    if let Some(class) = new_kind_name {
        let is_large = first.size.cmpgt(map.projection().object_cell * 2.0).any();
        ask_new_kind(editor, is_large && map.tile_of(&first).is_none(), class);
    }
    if selected_count > 1 {
        show_section(ui, "Align", |_| {});
        ui.horizontal_wrapped(|ui| {
            for id in [
                ActionId::AlignLeft,
                ActionId::AlignCenters,
                ActionId::AlignRight,
                ActionId::AlignTop,
                ActionId::AlignMiddles,
                ActionId::AlignBottom,
            ] {
                show_action_icon(ui, editor, id);
            }
        });
    }
    if let Some(kind_match) = kind_match {
        show_traits_section(ui, editor, kind_match);
    }

    // Kind fields and trait fields already have their own rows.
    let registry = &project.registry;
    let rule_properties =
        first_kind.map(|kind| super::rules::list_rule_properties(editor, kind, &first)).unwrap_or_default();
    let has_field_row = |name: &str| {
        if rule_properties.iter().any(|property| property == name) {
            return true;
        }
        let Some(kind_match) = kind_match.filter(|kind_match| !kind_match.kind.fields.contains_key(name)) else {
            return is_common_field(name);
        };
        if name == FIT_BOX_PROPERTY && !kind_match.is_zone {
            return true;
        }
        let Some((trait_name, field_name)) = name.split_once('.') else { return false };
        let Some((_, fields)) = registry.describe(trait_name, kind_match.is_zone) else { return false };
        kind_match.kind.traits.contains_key(trait_name) && list_fields(fields).any(|(name, _)| *name == field_name)
    };
    let Some(edit) = edit_summarized_properties(ui, &summary.properties, &project.types, true, |name| {
        !has_field_row(name) && !is_bookkeeping_property(name)
    }) else {
        return;
    };
    if matches!(edit.operation, PropertyOperation::PickObject) {
        set_link_mode(editor, Some(LinkMode::Property { name: edit.property.name, allowed_kinds: Vec::new() }));
    } else if let Some(mut tab) = editor.active_tab_mut() {
        edit_selected_objects(&mut tab, EditKind::EditProperty, |object| {
            edit.apply_to_object(object, &map, &project.types)
        });
    }
}

/// Returns whether the kind of every summarized object has a field `name`, and all those fields have one type.
fn is_field_of_all(project: &Project, summary: &SelectionSummary, name: &str) -> bool {
    let get_type = |kind_name: &Name| Some(project.rules.kind_named(kind_name)?.kind.fields.get(name)?.field_type);
    let mut types = summary.kind_counts.keys().map(get_type);
    let Some(first_type @ Some(_)) = types.next() else { return false };
    summary.count_plain_objects() == 0 && types.all(|field_type| field_type == first_type)
}

/// Shows a button of the full width for each of `action_ids`.
fn show_action_column(ui: &mut Ui, editor: &mut Editor, action_ids: &[ActionId]) {
    ui.vertical_centered_justified(|ui| {
        for &id in action_ids {
            show_action_button(ui, editor, id);
        }
    });
}

fn show_kind_counts(ui: &mut Ui, summary: &SelectionSummary) {
    let mut parts: Vec<_> = summary.kind_counts.iter().map(|(name, count)| format!("{count} × {name}")).collect();
    if summary.count_plain_objects() > 0 {
        parts.push(format!("{} without a kind", summary.count_plain_objects()));
    }
    ui.add(Label::new(RichText::new(parts.join(", ")).weak()).wrap());
}

fn show_traits_section(ui: &mut Ui, editor: &mut Editor, kind_match: KindMatch) {
    show_section(ui, "Traits", |ui| {
        if show_icon_button(ui, "pencil", &format!("Edit the kind {}", kind_match.name)).clicked() {
            open_kind_editor(editor, kind_match);
        }
    });
    let has_unbound_field = |(name, values): (&Name, &Values)| {
        editor.active_tab().and_then(|tab| tab.project().registry.describe(name, kind_match.is_zone)).is_some_and(
            |(_, fields)| list_fields(fields).count() > values.values().filter_map(binding::bound_name).count(),
        )
    };
    if !kind_match.kind.traits.iter().any(has_unbound_field) {
        return show_read_only_value(
            ui,
            RichText::new(kind_match.kind.traits.keys().map(Name::as_str).collect::<Vec<_>>().join(", ")).weak(),
        );
    }
    let only_selected = show_scope_switch(
        ui,
        ("Whole kind", "Edits go to the kind, in the project's settings."),
        ("Only this", "Edits go to the selected objects, as properties."),
    );
    show_kind_traits(
        ui,
        editor,
        kind_match.name,
        if only_selected { EditScope::Object } else { EditScope::KindOrObject },
    );
}

fn show_class_row(ui: &mut Ui, tab: &mut TabMut, class: &str) {
    let project = tab.project().clone();
    let edited = show_labelled_row(ui, "Class", "The kind of entity or zone that it is.", |ui| {
        let typed = reserve_icon_space(ui, 1, |ui| edit_text(ui, class));
        let kinds = project
            .rules
            .all_kinds()
            .filter(|kind_match| !kind_match.kind.hidden)
            .map(|kind_match| kind_match.name)
            .chain(project.types.classes.iter_names(ClassUsage::OBJECT));
        let mut edited = typed;
        Popup::menu(&show_icon_button(ui, "chevron-down", "Choose a kind")).show(|ui| {
            ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
                for name in kinds {
                    if ui.button(name.as_str()).clicked() {
                        edited = Some(name.clone());
                    }
                }
            })
        });
        edited
    });
    if let Some(class) = edited {
        edit_selected_objects(tab, EditKind::EditObject, |object| object.class = class.clone());
    }
}

/// Shows a labelled row whose field is marked if `is_mixed`.
fn show_attribute_row<R>(ui: &mut Ui, label: &str, is_mixed: bool, edit: impl FnOnce(&mut Ui) -> R) -> R {
    show_mixed(ui, is_mixed, |ui| show_labelled_row(ui, label, "", edit))
}

fn show_geometry_rows(ui: &mut Ui, tab: &mut TabMut, first: &Object, layer: ElementKey, mixed: &MixedAttributes) {
    let edit_pair_row = |ui: &mut Ui, label, value, minimum| {
        show_labelled_row(ui, label, "", |ui| edit_pair_components(ui, value, Some([minimum, 1e9])))
    };
    if let Some((position, components)) =
        show_mixed_pair(ui, mixed.position, |ui| edit_pair_row(ui, "Position", first.position, -1e9))
    {
        edit_selected_objects(tab, EditKind::EditObject, |object| {
            object.position = DVec2::select(components, position, object.position)
        });
    }
    show_mixed_pair(ui, mixed.size, |ui| {
        if !show_entity_size_row(ui, tab)
            && first.shape.points().is_none()
            && first.shape != Shape::Point
            && let Some((size, components)) = edit_pair_row(ui, "Size", first.size, 0.0)
        {
            edit_selected_objects(tab, EditKind::EditObject, |object| {
                object.size = DVec2::select(components, size, object.size)
            });
        }
    });
    let edit_rotation = |ui: &mut Ui| edit_number(ui, first.rotation, Some([-360.0, 360.0]));
    if let Some(degrees) =
        show_mixed(ui, mixed.rotation, |ui| show_labelled_row(ui, "Rotation", "Degrees clockwise.", edit_rotation))
    {
        edit_selected_objects(tab, EditKind::EditObject, |object| object.rotation = degrees);
    }
    let edit_opacity = |ui: &mut Ui| edit_number(ui, first.opacity, Some([0.0, 1.0]));
    if let Some(opacity) = show_attribute_row(ui, "Opacity", mixed.opacity, edit_opacity) {
        edit_selected_objects(tab, EditKind::EditObject, |object| object.opacity = opacity);
    }
    if let Some(visible) = show_attribute_row(ui, "Visible", mixed.visible, |ui| edit_bool(ui, first.visible)) {
        edit_selected_objects(tab, EditKind::EditObject, |object| object.visible = visible);
    }
    let layers: Vec<_> = tab
        .map()
        .all_layers()
        .rev()
        .filter(|layer| layer.is_object_layer())
        .map(|layer| (*layer.key, layer.name.clone()))
        .collect();
    let options = layers.iter().map(|(key, name)| (*key, name.as_str()));
    if let Some(target_layer) = show_attribute_row(ui, "Layer", mixed.layer, |ui| edit_option(ui, layer, options))
        && tab.view.selection.objects.iter().any(|handle| handle.layer != target_layer)
    {
        move_selection_to_layer(tab, target_layer);
    }
}

fn show_shape_rows(ui: &mut Ui, tab: &mut TabMut, first: &Object, summary: &SelectionSummary, should_focus: bool) {
    let is_mixed = summary.mixed.shape;
    let box_shapes = [("rectangle", Shape::Rectangle), ("ellipse", Shape::Ellipse), ("capsule", Shape::Capsule)];
    match &first.shape {
        _ if tab.map().tile_of(first).is_some() => {}
        Shape::Point => {}
        Shape::Polygon(_) | Shape::Polyline(_) => {
            let Some(closed) = show_attribute_row(ui, "Closed", is_mixed, |ui| {
                edit_bool(ui, matches!(first.shape, Shape::Polygon(_)))
            }) else {
                return;
            };
            edit_selected_objects(tab, EditKind::EditObject, |object| {
                if let Some(points) = object.shape.points().cloned() {
                    object.shape = if closed { Shape::Polygon(points) } else { Shape::Polyline(points) };
                }
            });
        }
        Shape::Text(text) => show_text_rows(ui, tab, summary, text, should_focus),
        shape => {
            let options = box_shapes.iter().map(|(name, option)| (option, *name));
            let Some(shape) = show_attribute_row(ui, "Shape", is_mixed, |ui| edit_option(ui, shape, options)) else {
                return;
            };
            edit_selected_objects(tab, EditKind::EditObject, |object| {
                if object.gid.is_empty() && box_shapes.iter().any(|(_, option)| *option == object.shape) {
                    object.shape = shape.clone();
                }
            });
        }
    }
}
