//! Starting the user's own game on an export.

use std::path::PathBuf;
use std::process::Command;

use super::export::{ExportRequest, ask_export, confirm_export, get_last_export, start_export};
use crate::editor::Editor;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::io::session::store_session;
use crate::export::Format;
use crate::project::{Error, ExportTarget};

/// Splits a command line into arguments. On Windows a backslash is part of a path, not an escape.
fn split_command(command: &str) -> Result<Vec<String>, shell_words::ParseError> {
    shell_words::split(&if cfg!(windows) { command.replace('\\', "\\\\") } else { command.into() })
}

/// Asks for the game's command line, and with `runs_game` then starts it.
pub fn ask_game_command(editor: &mut Editor, runs_game: bool) {
    let help = "Your game's command line. It gets three more arguments: the exported map, and the pointer's x and y in pixels.";
    let fields = vec![FormField::new_text(FieldId::Command, &editor.settings.game_command).with_help(help)];
    let form = FormDialog::new("My Game", if runs_game { "Run" } else { "Keep" }, fields, move |editor, form| {
        let command = form.get_text(FieldId::Command);
        let arguments = split_command(&command).map_err(|cause| format!("The command cannot be read: {cause}."))?;
        editor.settings.game_command = command;
        store_session(editor);
        if runs_game && !arguments.is_empty() {
            run_external_game(editor);
        }
        Ok(())
    });
    form.open(editor);
}

/// Exports the active map, and starts the user's command on the result. No shell is involved.
pub fn run_external_game(editor: &mut Editor) {
    let arguments = split_command(&editor.settings.game_command).unwrap_or_default();
    let Some((tab, (program, arguments))) = editor.active_tab().zip(arguments.split_first()) else {
        ask_game_command(editor, true);
        return;
    };
    let create_temporary_export = || {
        let target = editor.files.directories()?.state.join("run");
        Some(ExportTarget { format: Format::USUAL.name.into(), target, map: Some(tab.document().path().into()) })
    };
    let last_export = get_last_export(tab);
    let is_temporary = last_export.is_none();
    let Some(export) = last_export.or_else(create_temporary_export) else {
        ask_export(editor);
        return;
    };
    let position = editor.tools.pointer.map_or(tab.view.viewport.center, |pointer| pointer.position);
    let position = tab.map().projection().to_object(position).round() + 0.0;
    let mut command = Command::new(program);
    command.args(arguments);
    let start_process = move |editor: &mut Editor, map_path: PathBuf| {
        match command.arg(map_path).args([position.x.to_string(), position.y.to_string()]).spawn() {
            // The child is reaped, so that it does not remain a zombie process.
            Ok(mut child) => _ = std::thread::spawn(move || child.wait()),
            Err(error) => editor.notifications.show_error(Error::io(command.get_program().as_ref(), &error)),
        }
    };
    let request = ExportRequest {
        map_id: tab.id(),
        export,
        is_temporary,
        is_remembered: !is_temporary,
        on_exported: Some(Box::new(start_process)),
    };
    if is_temporary {
        start_export(editor, request, false);
    } else {
        confirm_export(editor, request);
    }
}
