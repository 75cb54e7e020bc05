//! The Resize Map form.

use super::shared::create_size_fields;
use crate::editor::Editor;
use crate::editor::commands::extent::try_crop_map;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::document::EditKind;
use crate::editor::edit::resize::{check_size, get_full_bounds};
use crate::geometry::{IRect, ivec2};

pub fn ask_resize_map(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let mut fields = create_size_fields(get_full_bounds(tab.map()).size());
    for (id, choices) in [
        (FieldId::HorizontalAnchor, ["left", "middle", "right"]),
        (FieldId::VerticalAnchor, ["top", "middle", "bottom"]),
    ] {
        fields.push(FormField::new_choice(id, choices[0], choices).with_help("The side that the content stays at."));
    }
    let form = FormDialog::new("Resize Map", "Resize", fields, move |editor, form| {
        let new_size = form.get_size(FieldId::Width, FieldId::Height);
        check_size(new_size)?;
        // The index of each choice is the number of half steps from the left or top.
        let [half_steps_x, half_steps_y] =
            [FieldId::HorizontalAnchor, FieldId::VerticalAnchor].map(|id| form.get_choice_index(id) as i32);
        if let Some(mut tab) = editor.get_tab_mut(map_id) {
            let old_bounds = get_full_bounds(tab.map());
            let corner = old_bounds.min + (old_bounds.size() - new_size) * ivec2(half_steps_x, half_steps_y) / 2;
            try_crop_map(&mut tab, EditKind::ResizeMap, IRect::new(corner, new_size))?;
        }
        Ok(())
    });
    form.open(editor);
}
