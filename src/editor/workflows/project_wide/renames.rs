//! Renaming a kind, a class, an enum, a property, a member or an enum's value.

use std::rc::Rc;
use std::sync::Arc;

use serde_json::json;

use super::execution::{ApplyMode, EditPlan, EditRequest};
use crate::editor::Editor;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormError, FormField};
use crate::editor::document::{DocumentId, EditKind};
use crate::editor::edit::custom_types::{find_class, get_type_name, get_usage, is_class};
use crate::editor::edit::project_wide::class_rename::ClassRename;
use crate::editor::edit::project_wide::kind_rename::KindRename;
use crate::editor::edit::project_wide::project_settings::Preset;
use crate::editor::edit::project_wide::property_rename::{ClassFilter, EnumValueRename, PropertyRename};
use crate::editor::io::project_scan::{ProjectContents, ProjectScan};
use crate::editor::view::tool_options::PlacementItem;
use crate::editor::workflows::custom_types::get_types_document;
use crate::format::TiledProject;
use crate::map::{ClassUsage, Name};
use crate::project::find::MatchedField;
use crate::project::{KindMatch, Project, ProjectFile, files};

/// What a class rename was started from.
#[derive(Clone, Copy, PartialEq)]
enum ClassSource {
    /// A name, which stands for every class and enum that has it.
    Name,
    Kind,
    /// The definition at this index of the `.tiled-project`.
    Definition(usize),
}

fn format_subject(old_name: &str, new_name: &str) -> String {
    format!("{old_name} → {new_name}")
}

fn load_preset(scan: &ProjectScan) -> Result<Preset, String> {
    let file = &scan.origin.project.file;
    let preset_file = ProjectFile { json: Arc::new(json!({ "preset": file.json["preset"] })), ..file.clone() };
    let project = scan.workspace.project(preset_file, &scan.origin.map).map_err(|error| error.to_string())?;
    Ok(Preset(project.merged.clone()))
}

fn find_tiled_project(contents: &ProjectContents) -> Option<&Arc<TiledProject>> {
    contents.entries.iter().filter(|entry| entry.context.shares_types).find_map(|it| it.content.as_tiled_project())
}

/// Returns the owners that mean the definition at `index` by its name: all but those of its namesakes.
fn get_exclusive_usage(project: &TiledProject, index: usize) -> ClassUsage {
    let definitions = project.definitions();
    let Some(definition) = definitions.get(index).filter(|it| is_class(it)) else { return ClassUsage::PROPERTY };
    let namesakes = definitions.iter().filter(|other| other["name"] == definition["name"]);
    namesakes.map(get_usage).collect::<ClassUsage>().complement() | get_usage(definition)
}

/// Returns warnings about the files that may have `old_name` and are not edited. Whether a string in a script names a
/// kind, a field or an item is known only at run time.
fn list_unedited_uses(
    project: &Project,
    old_name: &str,
    class_name: &str,
    types: Option<&Arc<TiledProject>>,
) -> Vec<String> {
    let literal = format!("\"{}\"", old_name.to_lowercase());
    let scripts = project.scripts.iter().filter(|(_, script)| script.source.to_lowercase().contains(&literal));
    let mut warnings = Vec::from_iter(scripts.map(|(_, script)| {
        format!(
            "The script {} contains `{old_name}`. Change it there if it means this name.",
            files::name(&script.path)
        )
    }));
    let is_defined = types.is_some_and(|types| types.types().classes.contains_key(class_name));
    if project.types.classes.contains_key(class_name) && !is_defined {
        let file_name = &project.types.object_types_file;
        warnings.push(format!("{file_name} defines `{class_name}` and is not edited. Import it as classes first."));
    }
    warnings
}

fn create_class_plan(
    scan: &ProjectScan,
    contents: &ProjectContents,
    mut rename: ClassRename,
    source: ClassSource,
) -> Result<EditPlan, String> {
    let types = find_tiled_project(contents);
    for (index, definition) in types.iter().flat_map(|types| types.definitions()).enumerate() {
        let is_renamed = match source {
            ClassSource::Name => true,
            ClassSource::Kind => get_usage(definition).contains(ClassUsage::OBJECT),
            ClassSource::Definition(renamed_index) => index == renamed_index,
        };
        if let Some(types) = types.filter(|_| is_renamed && get_type_name(definition) == rename.old_name) {
            rename.definition_indices.push(index);
            rename.usage |= get_exclusive_usage(types, index);
        }
    }
    if let Some((kind, preset)) = rename.kind.as_ref().zip(rename.preset.as_ref()) {
        for (file, map) in contents.iter_maps().filter(|(file, _)| file.shares_kinds) {
            let result = kind.check_preset(map, preset, scan.workspace.preset_of(map));
            result.map_err(|cause| crate::project::Error::new(&file.path, cause).to_string())?;
        }
    }
    let warnings = list_unedited_uses(&scan.origin.project, &rename.old_name, &rename.old_name, types);
    Ok(EditPlan { warnings, ..EditPlan::new(rename) })
}

/// A class of objects that is a kind is renamed as one, unless the map has not opted in to Playtile's kinds.
fn start_class_rename(
    editor: &mut Editor,
    map_id: DocumentId,
    [old_name, new_name]: [Name; 2],
    source: ClassSource,
) -> Result<(), FormError> {
    let Some(tab) = editor.get_tab(map_id).filter(|_| old_name != new_name) else { return Ok(()) };
    if old_name.is_empty() || new_name.is_empty() {
        return Err("Both the old and the new name are required.".into());
    }
    let project = tab.project();
    let edits_settings = source == ClassSource::Kind || tab.store.has_opted_in(map_id);
    let applies_to_objects = match source {
        ClassSource::Definition(index) => get_edited_types(editor)
            .and_then(|(_, types)| types.definitions().get(index).map(get_usage))
            .is_some_and(|usage| usage.contains(ClassUsage::OBJECT)),
        ClassSource::Name | ClassSource::Kind => true,
    };
    let kind = project.rules.kind_named(&old_name).filter(|_| edits_settings && applies_to_objects);
    let kind = kind.map(|kind| KindRename::new(project, kind, &new_name)).transpose()?;
    let chosen_kind = kind.clone().filter(|_| source == ClassSource::Kind);
    let edit_kind = if source == ClassSource::Kind { EditKind::RenameKind } else { EditKind::RenameClass };
    let subject = format_subject(&old_name, &new_name);
    let create_plan = move |scan: &ProjectScan, contents: &ProjectContents| {
        let rename = ClassRename {
            old_name: old_name.clone(),
            new_name: new_name.clone(),
            usage: if source == ClassSource::Name { ClassUsage::all() } else { ClassUsage::empty() },
            definition_indices: Vec::new(),
            kind: kind.clone(),
            preset: edits_settings.then(|| load_preset(scan)).transpose()?,
        };
        create_class_plan(scan, contents, rename, source)
    };
    let mut request = EditRequest::new(map_id, edit_kind, subject, create_plan);
    if matches!(source, ClassSource::Definition(_)) {
        request.mode = ApplyMode::TypeDefinition;
    }
    request.on_applied = Rc::new(move |editor| {
        let Some((kind, tab)) = chosen_kind.as_ref().zip(editor.get_tab_mut(map_id)) else { return };
        if kind.is_zone {
            tab.view.tool_options.zone_kind = Some(kind.new_name.clone());
        } else {
            tab.view.tool_options.placement_item = PlacementItem::Entity(kind.new_name.clone());
        }
    });
    request.start_edit(editor);
    Ok(())
}

/// Asks for a new name for `kind`, and renames it in the project of the active tab.
pub fn ask_rename_kind(editor: &mut Editor, kind: KindMatch) {
    let Some(map_id) = editor.active_tab().map(|tab| tab.id()) else { return };
    let old_name = kind.name.clone();
    let field = FormField::new_text(FieldId::Name, kind.name)
        .with_help("It changes in every map, template and tileset of the project, and in other kinds.");
    let form = FormDialog::new("Rename Kind", "Preview…", vec![field], move |editor, form| {
        start_class_rename(editor, map_id, [old_name.clone(), form.get_text(FieldId::Name).into()], ClassSource::Kind)
    });
    form.open(editor);
}

/// Returns the fields for the old and the new name. The first field has the focus, so a known name goes last.
fn create_name_fields(old_name: &str, help: &str) -> Vec<FormField> {
    let mut fields = vec![
        FormField::new_text(FieldId::OldName, old_name).with_help(help),
        FormField::new_text(FieldId::NewName, old_name),
    ];
    fields.rotate_left(usize::from(!old_name.is_empty()));
    fields
}

fn get_names(form: &FormDialog) -> [Name; 2] {
    [FieldId::OldName, FieldId::NewName].map(|id| form.get_text(id).into())
}

/// Asks for a class and its new name. It suggests the class of the current result of Find, or of the selected object.
pub fn ask_rename_class(editor: &mut Editor, map_id: DocumentId) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    let selected_class = tab.selected_objects().next().map(|located| tab.map().class_of(located.object));
    let found_class = editor.find.get_current_match().map(|found| found.label.class.as_str());
    let old_name = selected_class.into_iter().chain(found_class).find(|class| !class.is_empty()).unwrap_or_default();
    let fields = create_name_fields(old_name, "A class of objects, tiles, layers or maps, or the type of a property.");
    let form = FormDialog::new("Rename Class in Project", "Preview…", fields, move |editor, form| {
        start_class_rename(editor, map_id, get_names(form), ClassSource::Name)
    });
    form.open(editor);
}

fn start_property_rename(
    editor: &mut Editor,
    map_id: DocumentId,
    [old_name, new_name]: [Name; 2],
    class: Option<(Name, ClassUsage)>,
    mode: ApplyMode,
) -> Result<(), FormError> {
    let Some(tab) = editor.get_tab(map_id).filter(|_| old_name != new_name) else { return Ok(()) };
    if old_name.is_empty() || new_name.is_empty() {
        return Err("Both the old and the new name are required.".into());
    }
    let edits_settings = tab.store.has_opted_in(map_id);
    let class = class.map(|(name, usage)| {
        let is_kind =
            edits_settings && usage.contains(ClassUsage::OBJECT) && tab.project().rules.kind_named(&name).is_some();
        ClassFilter { name, usage, is_kind }
    });
    let subject = format_subject(&old_name, &new_name);
    let create_plan = move |scan: &ProjectScan, contents: &ProjectContents| {
        let class_name = class.as_ref().map_or("", |class| &class.name);
        let warnings = list_unedited_uses(&scan.origin.project, &old_name, class_name, find_tiled_project(contents));
        let preset = edits_settings.then(|| load_preset(scan)).transpose()?;
        let rename =
            PropertyRename { old_name: old_name.clone(), new_name: new_name.clone(), class: class.clone(), preset };
        Ok(EditPlan { warnings, ..EditPlan::new(rename) })
    };
    let mut request = EditRequest::new(map_id, EditKind::RenameProperty, subject, create_plan);
    request.mode = mode;
    request.start_edit(editor);
    Ok(())
}

/// Returns the name and value of the property in the current result of Find.
pub(super) fn get_found_property(editor: &Editor) -> Option<(&str, &str)> {
    editor.find.get_current_match()?.fields.iter().find_map(|field| match field {
        MatchedField::Property { name, value } => Some((name.as_str(), value.as_str())),
        _ => None,
    })
}

/// Asks for a property and its new name. It suggests the property of the current result of Find.
pub fn ask_rename_property(editor: &mut Editor, map_id: DocumentId) {
    let old_name = get_found_property(editor).map_or("", |(name, _)| name);
    let mut fields = create_name_fields(old_name, "A property, or a member of a class.");
    fields
        .push(FormField::new_text(FieldId::OnlyClass, "").with_help("If empty, the property changes wherever it is."));
    let form = FormDialog::new("Rename Property in Project", "Preview…", fields, move |editor, form| {
        let class = Some(Name::from(form.get_text(FieldId::OnlyClass))).filter(|name| !name.is_empty());
        let class = class.map(|name| (name, ClassUsage::all()));
        start_property_rename(editor, map_id, get_names(form), class, ApplyMode::InMemory)
    });
    form.open(editor);
}

/// Returns the active tab and the `.tiled-project` that the editor of types shows for it.
fn get_edited_types(editor: &Editor) -> Option<(DocumentId, Arc<TiledProject>)> {
    let tab = editor.active_tab()?;
    Some((tab.id(), get_types_document(tab)?.current().content.as_tiled_project()?.clone()))
}

/// Renames the class or enum at `index` of the edited types, and every use of it.
pub fn rename_type(editor: &mut Editor, index: usize, new_name: Name) {
    let Some((map_id, types)) = get_edited_types(editor) else { return };
    let Some(old_name) = types.definitions().get(index).map(get_type_name) else { return };
    let result = start_class_rename(editor, map_id, [old_name.into(), new_name], ClassSource::Definition(index));
    editor.notifications.report(result);
}

/// Asks for a member of the class at `index` of the edited types and its new name, and renames every use of it.
pub fn ask_rename_member(editor: &mut Editor, index: usize) {
    let Some((map_id, types)) = get_edited_types(editor) else { return };
    let Some(definition) = types.definitions().get(index) else { return };
    let members = find_class(&types, definition).into_iter().flat_map(|class| class.members.iter());
    let names = Vec::from_iter(members.map(|member| member.name.as_str()));
    let Some(first_name) = names.first() else { return };
    let fields = vec![
        FormField::new_choice(FieldId::OldName, first_name, names.iter().copied()),
        FormField::new_text(FieldId::NewName, ""),
    ];
    let class = (Name::from(get_type_name(definition)), get_exclusive_usage(&types, index));
    let form = FormDialog::new("Rename Member", "Rename", fields, move |editor, form| {
        let names = [form.get(FieldId::OldName), form.get_text(FieldId::NewName).into()];
        start_property_rename(editor, map_id, names, Some(class.clone()), ApplyMode::TypeDefinition)
    });
    form.open(editor);
}

/// Renames a value of the enum at `definition_index` of the edited types, and every use of it.
pub fn rename_enum_value(editor: &mut Editor, definition_index: usize, old_value: Name, new_value: Name) {
    let Some((map_id, project)) = get_edited_types(editor) else { return };
    let Some(enum_name) = project.definitions().get(definition_index).map(get_type_name).map(Name::from) else {
        return;
    };
    let types = Arc::new(project.types().clone());
    let subject = format_subject(&old_value, &new_value);
    let mut request = EditRequest::new(map_id, EditKind::RenameEnumValue, subject, move |_, _| {
        Ok(EditPlan::new(EnumValueRename {
            types: types.clone(),
            enum_name: enum_name.clone(),
            definition_index,
            old_value: old_value.clone(),
            new_value: new_value.clone(),
        }))
    });
    request.mode = ApplyMode::TypeDefinition;
    request.start_edit(editor);
}
