//! The document tabs.

use egui::{Button, Id, RichText, Stroke, Ui};

use crate::editor::Editor;
use crate::editor::control::navigation::show_tab;
use crate::editor::document::Document;
use crate::editor::ids::ActionId;
use crate::editor::io::close::close_tab;
use crate::editor::panels::WindowKind;
use crate::editor::tab::TabRef;
use crate::project::files;
use crate::ui::theme::ACCENT_COLOR;
use crate::ui::widgets::actions::show_action_icon;
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::update_stored_value;

pub fn show_tab_bar(ui: &mut Ui, editor: &mut Editor) {
    ui.spacing_mut().item_spacing.x = 0.0;
    if editor.active_tab().is_some() {
        show_action_icon(ui, editor, ActionId::WorldView);
        ui.add_space(4.0);
    }
    let format_title = |document: &Document| {
        let title = document.title();
        if !document.is_untitled() && editor.tabs().filter(|other| other.document().title() == title).count() > 1 {
            format!("{}/{title}", files::name(files::parent_directory(document.path())))
        } else {
            title
        }
    };
    let tabs: Vec<_> = editor
        .tabs()
        .map(|tab| {
            (tab.id(), format_title(tab.document()), tab.is_modified(), files::display_path(tab.document().path()))
        })
        .collect();
    let active_id = editor.active_tab().map(TabRef::id);
    for (id, title, is_modified, path) in tabs {
        let is_active =
            Some(id) == active_id && !editor.world().is_shown && !editor.panels().is_open(WindowKind::StartPage);
        let text = RichText::new(format!("{title}{}", if is_modified { " •" } else { "" }));
        let tab = ui.add(Button::new(if is_active { text.strong() } else { text.weak() })).on_hover_text(path);
        let close_button = show_icon_button(ui, "x", &format!("Close {title}"));
        if is_active {
            ui.painter().hline(
                tab.rect.union(close_button.rect).x_range(),
                tab.rect.bottom() - 1.0,
                Stroke::new(2.0, ACCENT_COLOR),
            );
        }
        if is_active && update_stored_value(ui, Id::unique("active tab"), id) {
            close_button.scroll_to_me(None);
        }
        if tab.clicked() {
            show_tab(editor, id);
        }
        if close_button.clicked() || tab.middle_clicked() {
            close_tab(editor, id);
        }
        ui.add_space(8.0);
    }
}
