//! Marking the fields whose value differs among the selected objects.

use egui::{RichText, Ui, UiBuilder, UiStackInfo};
use glam::BVec2;

/// What a field shows instead of a mixed value.
pub const MIXED_TEXT: &str = "mixed";
const STACK_TAG: &str = "mixed components";

/// Calls `add_contents`, whose fields show no value if `is_mixed`, and then report any input as a change.
pub fn show_mixed<R>(ui: &mut Ui, is_mixed: bool, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    show_mixed_pair(ui, BVec2::splat(is_mixed), add_contents)
}

/// As [`show_mixed`], for each component of a pair of numbers.
pub fn show_mixed_pair<R>(ui: &mut Ui, components: BVec2, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    let info = UiStackInfo::default().with_tag_value(STACK_TAG, components);
    ui.scope_builder(UiBuilder::new().ui_stack_info(info), add_contents).inner
}

/// Returns the components that the enclosing calls of [`show_mixed_pair`] mark.
pub fn get_mixed_components(ui: &Ui) -> BVec2 {
    let marks = ui.stack().iter().filter_map(|frame| frame.tags().get_downcast::<BVec2>(STACK_TAG));
    marks.fold(BVec2::FALSE, |all_marks, mark| all_marks | *mark)
}

pub fn is_mixed(ui: &Ui) -> bool {
    get_mixed_components(ui).any()
}

pub fn create_mixed_label(ui: &Ui) -> RichText {
    RichText::new(MIXED_TEXT).color(ui.visuals().weak_text_color())
}
