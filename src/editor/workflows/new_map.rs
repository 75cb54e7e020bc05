//! The New Map form.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::shared::{create_grid_fields, create_size_fields, get_grid};
use crate::editor::Editor;
use crate::editor::control::gestures::choose_tool;
use crate::editor::control::navigation::{get_default_directory, show_tab};
use crate::editor::dialogs::form::{FieldId, FormDialog, FormError, FormField, get_top_form};
use crate::editor::dialogs::path::{TILE_SOURCE_EXTENSIONS, TILESET_EXTENSIONS, has_extension};
use crate::editor::edit::map_limits::check_limits;
use crate::editor::edit::new_map::{add_default_layers, copy_layer_structure, create_map, ensure_solid_ground};
use crate::editor::edit::resize::{check_size, get_screen_size};
use crate::editor::edit::tilesets::{create_sheet_tileset, get_image_path, get_tileset_path};
use crate::editor::ids::ToolId;
use crate::editor::io::load::{MapDependencies, get_current_workspace, load_dependencies};
use crate::editor::io::open::add_untitled_tab;
use crate::editor::io::session::store_session;
use crate::editor::settings::NewMapSizes;
use crate::editor::tasks::TaskKind;
use crate::engine::Setting;
use crate::format::{self, atlas::Grid};
use crate::geometry::{IVec2, ivec2};
use crate::map::{Map, Name, Orientation, PropertyValue, Tileset};
use crate::project::{Error, PRESET_PROPERTY, PRESETS, Stage, Workspace, files, rebased_tileset};

const DEFAULT_MAP_SIZE: IVec2 = ivec2(60, 20);
const DEFAULT_TILE_SIZE: IVec2 = IVec2::splat(16);

/// Asks for a map that uses `tile_source`, an image or a tileset file, or else for one like the active map.
pub fn ask_new_map(editor: &mut Editor, tile_source: Option<PathBuf>) {
    let model = editor.active_tab().filter(|_| tile_source.is_none());
    let model_slot = model.and_then(|tab| tab.map().tilesets.first());
    let model_source = model
        .zip(model_slot)
        .and_then(|(tab, slot)| get_tileset_path(&tab.map().directory, slot).or_else(|| get_image_path(&slot.tileset)));
    let top_down_model = model.filter(|tab| Stage::world(tab.map(), tab.project()).gravity == 0.0);
    let preset =
        model.map(|tab| tab.project().preset.as_str()).filter(|preset| PRESETS.contains(preset)).unwrap_or(PRESETS[0]);

    let last_sizes = editor.settings.new_map;
    let default_size = top_down_model.map_or(DEFAULT_MAP_SIZE, |tab| get_screen_size(tab.map(), tab.project()));
    let default_tile_size = last_sizes.map_or(DEFAULT_TILE_SIZE, |sizes| sizes.tile_size);
    let mut fields = create_size_fields(last_sizes.map_or(default_size, |sizes| sizes.size));
    let source_field = FormField::new_file(
        FieldId::Tileset,
        &tile_source.or(model_source).unwrap_or_default(),
        TILE_SOURCE_EXTENSIONS,
    );
    fields.push(source_field.with_help("An image, or a tileset file from Tiled. It can also be added later."));
    fields.extend(create_grid_fields(Grid {
        size: model.map_or(default_tile_size, |tab| tab.map().tile_size),
        margin: model_slot.map_or(0, |slot| slot.tileset.margin),
        spacing: model_slot.map_or(0, |slot| slot.tileset.spacing),
    }));
    fields.push(
        FormField::new_choice(FieldId::Game, preset, PRESETS.iter().copied())
            .with_help("The entities and physics to start with."),
    );
    fields.push(
        FormField::new_keyword(FieldId::Orientation, Orientation::Orthogonal)
            .with_help("Only orthogonal maps can be played."),
    );
    fields.push(FormField::new_flag(FieldId::Infinite, false));
    if let Some(tab) = model {
        let title = tab.document().title();
        let help = format!(
            "Those of {title}, without their tiles and objects. With another tileset, image layers are left out."
        );
        fields.push(FormField::new_flag(FieldId::SameLayers, true).with_help(&help));
    }
    let mut form =
        FormDialog::new("New Map", "Create", fields, submit_new_map).with_directory(get_default_directory(editor));
    form.on_file_change = follow_tileset_field;
    form.open(editor);
}

/// A tileset file declares its own margin and spacing, and suggests the tile size.
fn follow_tileset_field(editor: &mut Editor) {
    let Some(form) = get_top_form(editor) else { return };
    let tileset_path = form.get_path(FieldId::Tileset).filter(|path| has_extension(path, TILESET_EXTENSIONS));
    for id in [FieldId::Margin, FieldId::Spacing] {
        if let Some(field) = form.get_field_mut(id) {
            field.is_hidden = tileset_path.is_some();
        }
    }
    let Some(path) = tileset_path else { return };
    let read_tileset = move |_: &_| (files::parse(&path, format::read_tileset), path);
    editor.tasks.spawn(TaskKind::LoadFile, read_tileset, |editor, (result, path)| {
        if let Ok(Tileset { image: Some(_), tile_size, .. }) = result
            && let Some(form) = get_top_form(editor).filter(|form| form.get_path(FieldId::Tileset) == Some(path))
        {
            form.set(FieldId::TileWidth, Setting::Number(tile_size.x.into()));
            form.set(FieldId::TileHeight, Setting::Number(tile_size.y.into()));
        }
    });
}

/// The values of the form, for the background thread.
struct NewMapOptions {
    /// The map without layers or tilesets.
    map: Map,
    tile_source: Option<PathBuf>,
    grid: Grid,
    preset: Name,
    /// The active map, whose tilesets may already describe the image.
    model: Option<Arc<Map>>,
    copies_layers: bool,
    /// The paths of the tabs, which the suggested path avoids.
    used_paths: Vec<PathBuf>,
}

fn submit_new_map(editor: &mut Editor, form: &FormDialog) -> Result<(), FormError> {
    let size = form.get_size(FieldId::Width, FieldId::Height);
    check_size(size)?;
    let grid = get_grid(form);
    let options = NewMapOptions {
        map: create_map(&form.directory, size, grid.size, form.get(FieldId::Orientation), form.get(FieldId::Infinite)),
        tile_source: form.get_path(FieldId::Tileset),
        grid,
        preset: form.get(FieldId::Game),
        model: editor.tabs.active_id().map(|id| editor.store.get_map(id).clone()),
        copies_layers: form.get(FieldId::SameLayers),
        used_paths: editor.tabs().map(|tab| tab.document().path().into()).collect(),
    };
    let workspace = editor.store.workspace().clone();
    let build = move || build_map(options, &get_current_workspace(&workspace));
    form.submit_in_background(editor, TaskKind::LoadFile, build, move |editor, (path, map, dependencies)| {
        let id = add_untitled_tab(editor, path, Arc::new(map), dependencies);
        editor.settings.new_map = Some(NewMapSizes { size, tile_size: grid.size });
        store_session(editor);
        show_tab(editor, id);
        if editor.tools.link_mode.is_none() {
            choose_tool(editor, ToolId::Stamp);
        }
    });
    Ok(())
}

/// Returns the tileset that cuts `image_path`: a copy of the model's if it has one, with its terrains and collision.
fn create_embedded_tileset(
    options: &NewMapOptions,
    image_path: &Path,
    workspace: &Workspace,
) -> Result<Tileset, Error> {
    let NewMapOptions { map, grid, model, .. } = options;
    let has_same_tiles = |tileset: &&Arc<Tileset>| {
        get_image_path(tileset).is_some_and(|path| path == image_path)
            && (tileset.tile_size, tileset.margin, tileset.spacing) == (grid.size, grid.margin, grid.spacing)
    };
    match model.iter().flat_map(|model| &model.tilesets).map(|slot| &slot.tileset).find(has_same_tiles) {
        Some(tileset) => Ok(rebased_tileset(tileset, &map.directory)),
        None => {
            create_sheet_tileset(image_path, workspace.assets.picture(image_path, None)?.size, &map.directory, *grid)
        }
    }
}

/// Returns the suggested path, the map and its dependencies.
fn build_map(
    options: NewMapOptions,
    workspace: &Workspace,
) -> Result<(PathBuf, Map, MapDependencies), Box<dyn std::error::Error + Send + Sync>> {
    let mut map = options.map.clone();
    if let Some(path) = &options.tile_source {
        if has_extension(path, TILESET_EXTENSIONS) {
            map.add_tileset(&files::reference(&map.directory, path), workspace.assets.tileset(path)?);
        } else {
            map.add_tileset("", Arc::new(create_embedded_tileset(&options, path, workspace)?));
        }
    }
    match options.model.as_ref().filter(|_| options.copies_layers) {
        Some(model) => copy_layer_structure(&mut map, model),
        None => add_default_layers(&mut map),
    }
    check_limits(&map, None)?;
    let mut dependencies = load_dependencies(workspace, &map)?;
    if options.preset == PRESETS[0] {
        ensure_solid_ground(&mut map, &dependencies.project);
    }
    if dependencies.project.preset != options.preset {
        map.properties.set(PRESET_PROPERTY, PropertyValue::String(options.preset));
        dependencies = load_dependencies(workspace, &map)?;
    }
    let path = files::free_name(&map.directory.join("level.tmx"), |path| {
        !path.exists() && !options.used_paths.iter().any(|used| used == path)
    });
    Ok((path, map, dependencies))
}
