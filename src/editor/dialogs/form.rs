//! A dialog with labelled fields.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Dialog;
use super::path::{PathPurpose, ask_path, resolve_typed_path};
use crate::Keyword;
use crate::editor::Editor;
use crate::editor::tasks::TaskKind;
use crate::engine::{Field, FieldType, Setting, SettingType};
use crate::geometry::{IVec2, ivec2};
use crate::map::Name;
use crate::project::is_builtin;

crate::keywords! {
    /// A field of a form, with its label.
    FieldId {
        Name = "Name", BasedOn = "Based on", AddTo = "Add to", Width = "Width", Height = "Height",
        HorizontalAnchor = "Keep across", VerticalAnchor = "Keep down",
        Tileset = "Tileset", Image = "Image", TileWidth = "Tile width", TileHeight = "Tile height",
        Margin = "Margin", Spacing = "Spacing", Embed = "Embed in the map",
        Game = "Game", Orientation = "Orientation", Infinite = "Infinite", SameLayers = "Same layers",
        AllLayers = "All layers", RuleInput = "Rules read", RandomVariations = "Random variations",
        OldName = "Old name", NewName = "New name", OnlyClass = "Only in class",
        OldValue = "Old value", NewValue = "New value", OnlyProperty = "Only in property",
        Substrings = "Within text", ObjectNames = "Object names",
        Tile = "Tile", NewTileset = "New tileset", NewTile = "New tile",
        PreviousImage = "Previous image", NewImage = "New image",
        Starter = "Starter", Directory = "Folder", Format = "Format", Maps = "Maps", Target = "To", Command = "Command",
    }
}

/// One row of a form.
#[derive(Clone)]
pub struct FormField {
    pub id: FieldId,
    /// Its type, range and help text.
    pub declaration: Field,
    pub value: Setting,
    /// For a file, the extensions to list.
    pub extensions: &'static [&'static str],
    /// Whether the other values make it irrelevant.
    pub is_hidden: bool,
}

impl FormField {
    fn new(id: FieldId, declaration: Field) -> Self {
        Self { id, value: declaration.default_value(), declaration, extensions: &[], is_hidden: false }
    }

    pub fn new_number(id: FieldId, value: i32, minimum: i32, maximum: i32) -> Self {
        Self::new(id, Field { range: Some([minimum.into(), maximum.into()]), ..value.declare() })
    }

    pub fn new_flag(id: FieldId, value: bool) -> Self {
        Self::new(id, value.declare())
    }

    pub fn new_text(id: FieldId, value: &str) -> Self {
        Self::new(id, Name::from(value).declare())
    }

    pub fn new_choice<'a>(id: FieldId, value: &str, choices: impl IntoIterator<Item = &'a str>) -> Self {
        let values = choices.into_iter().map(Name::from).collect();
        Self::new(id, Field { field_type: FieldType::Choice, values, ..Name::from(value).declare() })
    }

    /// Creates a choice among the variants of an enum.
    pub fn new_keyword<K: Keyword>(id: FieldId, value: K) -> Self {
        Self::new_choice(id, value.word(), K::WORDS.iter().map(|(_, word)| *word))
    }

    pub fn new_file(id: FieldId, path: &Path, extensions: &'static [&'static str]) -> Self {
        let declaration = Field { field_type: FieldType::File, ..Name::from(path.to_string_lossy()).declare() };
        Self { extensions, ..Self::new(id, declaration) }
    }

    pub fn with_help(mut self, help: &str) -> Self {
        self.declaration.help = help.into();
        self
    }
}

/// The error that a form shows while it stays open.
pub type FormError = Box<dyn std::error::Error>;

type SubmitCallback = Rc<dyn Fn(&mut Editor, &FormDialog) -> Result<(), FormError>>;

#[derive(Clone)]
pub struct FormDialog {
    pub title: &'static str,
    /// The label of the button that accepts it.
    pub submit_label: &'static str,
    pub fields: Vec<FormField>,
    /// The directory that relative paths in its fields start from.
    pub directory: PathBuf,
    /// Why the last submission failed.
    pub error: Option<String>,
    /// Called when it opens, and after each change of a file field.
    pub on_file_change: fn(&mut Editor),
    on_submit: SubmitCallback,
}

impl FormDialog {
    /// Creates a form. If `on_submit` fails, the form stays open and shows the error.
    pub fn new(
        title: &'static str,
        submit_label: &'static str,
        fields: Vec<FormField>,
        on_submit: impl Fn(&mut Editor, &Self) -> Result<(), FormError> + 'static,
    ) -> Self {
        Self {
            title,
            submit_label,
            fields,
            directory: PathBuf::new(),
            error: None,
            on_file_change: |_| {},
            on_submit: Rc::new(on_submit),
        }
    }

    /// Sets the directory that relative paths start from.
    pub fn with_directory(self, directory: PathBuf) -> Self {
        Self { directory, ..self }
    }

    pub fn open(self, editor: &mut Editor) {
        editor.dialogs.push(Dialog::Form(self));
        notify_file_change(editor);
    }

    pub fn get_field_mut(&mut self, id: FieldId) -> Option<&mut FormField> {
        self.fields.iter_mut().find(|field| field.id == id)
    }

    /// Returns the value of a field. A field that the form lacks reads as `false`.
    pub fn get<T: SettingType>(&self, id: FieldId) -> T {
        T::from_setting(
            self.fields.iter().find(|field| field.id == id).map_or(&Setting::Flag(false), |field| &field.value),
        )
    }

    pub fn get_size(&self, width: FieldId, height: FieldId) -> IVec2 {
        ivec2(self.get(width), self.get(height))
    }

    /// Returns a text field without surrounding white space.
    pub fn get_text(&self, id: FieldId) -> String {
        self.get::<Name>(id).trim().into()
    }

    /// Returns the index of the chosen value of a choice field.
    pub fn get_choice_index(&self, id: FieldId) -> usize {
        let field = self.fields.iter().find(|field| field.id == id);
        field
            .and_then(|field| field.declaration.values.iter().position(|value| *value == self.get::<Name>(id)))
            .unwrap_or(0)
    }

    /// Returns a file field as an absolute path, unless it is empty.
    pub fn get_path(&self, id: FieldId) -> Option<PathBuf> {
        let text = self.get_text(id);
        (!text.is_empty()).then(|| resolve_typed_path(&text, &self.directory))
    }

    pub fn set(&mut self, id: FieldId, value: Setting) {
        if let Some(field) = self.get_field_mut(id) {
            field.value = value;
        }
    }

    /// Continues a submission on a background thread. If `work` fails, the form opens again and shows the error.
    pub fn submit_in_background<T: Send + 'static, E: Display + Send + 'static>(
        &self,
        editor: &mut Editor,
        kind: TaskKind,
        work: impl FnOnce() -> Result<T, E> + Send + 'static,
        on_success: impl FnOnce(&mut Editor, T) + 'static,
    ) {
        let form = self.clone();
        editor.tasks.spawn(
            kind,
            |_| work(),
            |editor, result| match result {
                Ok(value) => on_success(editor, value),
                Err(error) => form.reopen(editor, error),
            },
        );
    }

    fn reopen(self, editor: &mut Editor, error: impl Display) {
        editor.dialogs.push(Dialog::Form(Self { error: Some(error.to_string()), ..self }));
    }

    pub(super) fn accept_input(self, editor: &mut Editor) {
        if let Err(error) = (self.on_submit)(editor, &self) {
            self.reopen(editor, error);
        }
    }
}

/// Returns the top dialog, if it is a form.
pub fn get_top_form(editor: &mut Editor) -> Option<&mut FormDialog> {
    if let Some(Dialog::Form(form)) = editor.dialogs.last_mut() { Some(form) } else { None }
}

/// Tells the top form that one of its file fields has changed.
pub fn notify_file_change(editor: &mut Editor) {
    if let Some(on_file_change) = get_top_form(editor).map(|form| form.on_file_change) {
        on_file_change(editor);
    }
}

/// Opens a path dialog for a file field of the top form.
pub fn browse_for_field(editor: &mut Editor, id: FieldId) {
    let Some(form) = get_top_form(editor) else { return };
    let extensions = form.get_field_mut(id).map_or(&[][..], |field| field.extensions);
    let purpose = if extensions.is_empty() { PathPurpose::Any } else { PathPurpose::Open };
    let initial_path = form.get_path(id).filter(|path| !is_builtin(path)).unwrap_or_else(|| form.directory.clone());
    ask_path(editor, id.word(), purpose, extensions, &initial_path, move |editor, path| {
        if let Some(form) = get_top_form(editor) {
            form.set(id, Setting::Text(path.to_string_lossy().into()));
        }
        notify_file_change(editor);
    });
}
