//! Creating kinds, and choosing the one that the kind editor shows.

use crate::editor::Editor;
use crate::editor::commands::kinds::add_kind;
use crate::editor::control::docking::select_palette;
use crate::editor::control::gestures::choose_tool;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::document::EditKind;
use crate::editor::ids::ToolId;
use crate::editor::panels::{PaletteTab, WindowKind};
use crate::editor::tab::TabMut;
use crate::editor::view::tool_options::PlacementItem;
use crate::map::{Name, PropertyValue};
use crate::project::{KindMatch, PRESET_PROPERTY};

/// The first choice for a new kind's base.
pub const NO_BASE_LABEL: &str = "nothing";

/// Asks for the name and base of a new entity or zone kind.
pub fn ask_new_kind(editor: &mut Editor, is_zone: bool, initial_name: &str) {
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let base_names =
        tab.project().rules.kinds(is_zone).iter().filter(|(_, kind)| !kind.hidden).map(|(name, _)| name.as_str());
    let fields = vec![
        FormField::new_text(FieldId::Name, initial_name),
        FormField::new_choice(FieldId::BasedOn, NO_BASE_LABEL, std::iter::once(NO_BASE_LABEL).chain(base_names))
            .with_help("It starts with that kind's looks, traits and fields."),
    ];
    let title = if is_zone { "New Zone Kind" } else { "New Entity Kind" };
    let form = FormDialog::new(title, "Create", fields, move |editor, form| {
        let Some(mut tab) = editor.get_tab_mut(map_id) else { return Ok(()) };
        let base = (form.get_choice_index(FieldId::BasedOn) > 0).then(|| form.get::<Name>(FieldId::BasedOn));
        add_kind(&mut tab, &form.get_text(FieldId::Name), is_zone, base.as_deref())?;
        choose_tool(editor, if is_zone { ToolId::Zone } else { ToolId::Place });
        editor.panels.open_window(WindowKind::KindEditor);
        Ok(())
    });
    form.open(editor);
}

/// Returns the kind that is chosen in the visible palette, which is the one that the kind editor shows.
pub fn get_chosen_kind(editor: &Editor) -> Option<Name> {
    let options = &editor.active_tab()?.view.tool_options;
    match (&options.placement_item, editor.panels.palette_tab) {
        (_, PaletteTab::Zones) => options.zone_kind.clone(),
        (PlacementItem::Entity(name), _) => Some(name.clone()),
        _ => None,
    }
}

/// Opens the kind editor on `kind`.
pub fn open_kind_editor(editor: &mut Editor, kind: KindMatch) {
    let Some(tab) = editor.active_tab_mut() else { return };
    tab.view.tool_options.choose_kind(kind);
    select_palette(editor, if kind.is_zone { PaletteTab::Zones } else { PaletteTab::Entities });
    editor.panels.open_window(WindowKind::KindEditor);
}

/// Opens the kind editor on the kind of the selected object, or closes it.
pub fn toggle_kind_editor(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let project = tab.project().clone();
    let kind_name =
        tab.selected_objects().next().and_then(|located| tab.get_kind(&located)).map(|kind| kind.name.clone());
    match kind_name.and_then(|name| project.rules.kind_named(&name)) {
        Some(kind) if !editor.panels.is_open(WindowKind::KindEditor) => open_kind_editor(editor, kind),
        _ => editor.panels.toggle_window(WindowKind::KindEditor),
    }
}

/// Makes the map name `preset`, and chooses that preset's first kinds.
pub fn set_map_preset(tab: &mut TabMut, preset: &str) {
    tab.edit_map(EditKind::EditMap, |map| map.properties.set(PRESET_PROPERTY, PropertyValue::String(preset.into())));
    let project = tab.project().clone();
    tab.view.tool_options.reset_kinds(&project);
    tab.view.analysis.suggested_preset = None;
}
