//! The editor for the classes and enums of a `.tiled-project`.

use egui::{CentralPanel, Context, Frame, Margin, Panel, ScrollArea, TextEdit, Ui, vec2};
use serde_json::Value;

use crate::editor::Editor;
use crate::editor::edit::custom_types::{TypeEdit, find_class, get_type_name, get_usage, is_class};
use crate::editor::panels::WindowKind;
use crate::editor::workflows::custom_types::{
    ask_import_object_types, edit_types, get_types_document, open_type_editor,
};
use crate::editor::workflows::project_wide::renames::{ask_rename_member, rename_enum_value, rename_type};
use crate::format::TiledProject;
use crate::geometry::Color;
use crate::map::{ClassUsage, EnumType, Name};
use crate::project::files;
use crate::ui::panels::inspector::properties::edit_properties;
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::fields::{edit_bool, edit_color, edit_option, edit_text_until_submitted, show_name_input};
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row, show_list_row, show_section};
use crate::ui::windows::show_floating_window;

const USAGE_LABELS: [(ClassUsage, &str); 8] = [
    (ClassUsage::OBJECT, "Objects"),
    (ClassUsage::TILE, "Tiles"),
    (ClassUsage::LAYER, "Layers"),
    (ClassUsage::MAP, "Maps"),
    (ClassUsage::TILESET, "Tilesets"),
    (ClassUsage::WANGSET, "Terrain sets"),
    (ClassUsage::WANGCOLOR, "Terrains"),
    (ClassUsage::PROPERTY, "Property values"),
];

/// What the form of a type asks for. Renames reach the maps too.
enum TypeCommand {
    Edit(TypeEdit),
    Rename(Name),
    RenameMember,
    RenameValue { old_value: Name, new_value: Name },
}

/// The state of the window.
#[derive(Default)]
pub struct TypeEditor {
    selected_index: usize,
    search_text: String,
}

impl TypeEditor {
    pub fn show_window(&mut self, context: &Context, editor: &mut Editor) {
        let title = "Classes and Enums";
        show_floating_window(context, editor, WindowKind::TypeEditor, title, vec2(620.0, 500.0), |ui, editor| {
            let Some(tab) = editor.active_tab() else { return };
            let Some(document) = get_types_document(tab) else {
                // The window stays open across tabs, and each tab loads its own project.
                let map_id = tab.id();
                editor.panels_mut().close_window(WindowKind::TypeEditor);
                open_type_editor(editor, map_id);
                return;
            };
            let Some(project) = document.current().content.as_tiled_project().cloned() else { return };
            let verb =
                if document.file_version().is_some() { "Saved with the map, in" } else { "Saving the map creates" };
            let location = format!("{verb} {}", files::name(document.path()));
            let mut command = None;
            Panel::bottom("type location").frame(Frame::new().inner_margin(Margin::symmetric(0, 6))).show(ui, |ui| {
                ui.horizontal(|ui| {
                    if ui
                        .button("Import Object Types…")
                        .on_hover_text("An objecttypes.xml or .json of an older Tiled")
                        .clicked()
                    {
                        ask_import_object_types(editor);
                    }
                    ui.weak(location);
                });
            });
            let list_frame = Frame::new().inner_margin(Margin { right: 8, ..Margin::ZERO });
            Panel::left("types").frame(list_frame).resizable(false).exact_size(190.0).show(ui, |ui| {
                command = self.show_type_list(ui, &project).map(TypeCommand::Edit);
            });
            let index = self.selected_index;
            CentralPanel::no_frame().frame(Frame::new().inner_margin(Margin::symmetric(10, 0))).show(ui, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    match project.definitions().get(index).filter(|definition| definition.is_object()) {
                        Some(definition) => {
                            let form_command =
                                ui.push_id(index, |ui| show_definition(ui, &project, index, definition)).inner;
                            command = command.take().or(form_command);
                        }
                        None => _ = ui.weak(
                            "A class gives objects, tiles or layers default properties. An enum is a list of choices.",
                        ),
                    }
                });
            });
            match command {
                Some(TypeCommand::Edit(edit)) => _ = edit_types(editor, edit),
                Some(TypeCommand::Rename(name)) => rename_type(editor, index, name),
                Some(TypeCommand::RenameMember) => ask_rename_member(editor, index),
                Some(TypeCommand::RenameValue { old_value, new_value }) => {
                    rename_enum_value(editor, index, old_value, new_value)
                }
                None => {}
            }
        });
    }

    fn show_type_list(&mut self, ui: &mut Ui, project: &TiledProject) -> Option<TypeEdit> {
        let definitions = project.definitions();
        let mut edit = None;
        ui.horizontal(|ui| {
            for (label, new_edit) in [("Class", TypeEdit::AddClass), ("Enum", TypeEdit::AddEnum)] {
                if ui.button(format_icon_label("plus", label)).clicked() {
                    edit = Some(new_edit);
                }
            }
        });
        ui.add(TextEdit::singleline(&mut self.search_text).hint_text("Search"));
        let query = self.search_text.to_lowercase();
        let mut entries: Vec<_> = definitions.iter().enumerate().collect();
        entries.retain(|(_, definition)| get_type_name(definition).to_lowercase().contains(&query));
        entries.sort_by(|(_, a), (_, b)| natord::compare_ignore_case(get_type_name(a), get_type_name(b)));
        self.selected_index = self.selected_index.min(definitions.len().saturating_sub(1));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (index, definition) in entries {
                let label =
                    format_icon_label(if is_class(definition) { "box" } else { "list" }, get_type_name(definition));
                if show_list_row(ui, index == self.selected_index, label).clicked() {
                    self.selected_index = index;
                }
            }
        });
        if edit.is_some() {
            self.selected_index = definitions.len();
            self.search_text.clear();
        }
        edit
    }
}

fn show_definition(ui: &mut Ui, project: &TiledProject, index: usize, definition: &Value) -> Option<TypeCommand> {
    let name = get_type_name(definition);
    let name_edit = show_labelled_row(ui, "Name", "", |ui| {
        let new_name = reserve_icon_space(ui, 1, |ui| edit_text_until_submitted(ui, name));
        let is_removed = show_icon_button(ui, "trash-2", &format!("Remove {name}")).clicked();
        is_removed.then_some(TypeCommand::Edit(TypeEdit::Remove(index))).or(new_name.map(TypeCommand::Rename))
    });
    let body_edit = if is_class(definition) {
        show_class(ui, project, index, definition)
    } else {
        project.types().enums.get(name).and_then(|enum_type| show_enum(ui, index, enum_type))
    };
    name_edit.or(body_edit)
}

fn show_class(ui: &mut Ui, project: &TiledProject, index: usize, definition: &Value) -> Option<TypeCommand> {
    let class = find_class(project, definition).cloned().unwrap_or_default();
    let color = class.color.unwrap_or(Color::BLACK);
    let new_color = show_labelled_row(ui, "Color", "The color of objects of this class", |ui| edit_color(ui, color));
    let mut edit = new_color.map(|color| TypeEdit::SetColor(index, color));
    show_section(ui, "Applies to", |_| {});
    ui.horizontal_wrapped(|ui| {
        let usage = get_usage(definition);
        for (flag, label) in USAGE_LABELS {
            if ui.checkbox(&mut usage.contains(flag), label).changed() {
                edit = Some(TypeEdit::SetUsage(index, usage ^ flag));
            }
        }
    });
    let member_edit = edit_properties(ui, &class.members, &[], project.types(), false, |_| true);
    if !class.members.is_empty() && ui.button(format_icon_label("pencil", "Rename Member…")).clicked() {
        return Some(TypeCommand::RenameMember);
    }
    edit.or(member_edit.map(|edit| TypeEdit::EditMember(index, edit.into()))).map(TypeCommand::Edit)
}

fn show_enum(ui: &mut Ui, index: usize, enum_type: &EnumType) -> Option<TypeCommand> {
    let storage = show_labelled_row(ui, "Stored as", "How a map holds a chosen value", |ui| {
        edit_option(ui, enum_type.stores_integers, [(false, "its name"), (true, "its number")].into_iter())
    });
    let flags = show_labelled_row(ui, "Several", "Whether several values can be chosen at once", |ui| {
        edit_bool(ui, enum_type.flags)
    });
    show_section(ui, "Values", |_| {});
    let mut values = enum_type.values.clone();
    let mut rename = None;
    for (value_index, value) in enum_type.values.iter().enumerate() {
        ui.push_id(value_index, |ui| {
            show_labelled_row(ui, &value_index.to_string(), "", |ui| {
                if let Some(new_value) = reserve_icon_space(ui, 1, |ui| edit_text_until_submitted(ui, value)) {
                    rename = Some(TypeCommand::RenameValue { old_value: value.clone(), new_value });
                }
                // A map that stores numbers would mean other values after the later ones had moved up.
                let is_removable = !enum_type.stores_integers || value_index + 1 == enum_type.values.len();
                if is_removable && show_icon_button(ui, "x", &format!("Remove {value}")).clicked() {
                    values.remove(value_index);
                }
            });
        });
    }
    values.extend(show_name_input(ui, "New value", |_| {}).filter(|name| !enum_type.values.contains(name)));
    let storage_edit = storage.map(|stores_integers| TypeEdit::SetStoresIntegers(index, stores_integers));
    let values_edit = (values != enum_type.values).then(|| TypeEdit::SetValues(index, values));
    storage_edit
        .or(flags.map(|has_flags| TypeEdit::SetFlags(index, has_flags)))
        .or(values_edit)
        .map(TypeCommand::Edit)
        .or(rename)
}
