//! Keeping the look of the maps when the tiles of a tileset's image have moved.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::execution::{ApplyMode, EditPlan, EditRequest};
use crate::editor::Editor;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::dialogs::path::IMAGE_EXTENSIONS;
use crate::editor::dialogs::preview::TileImage;
use crate::editor::document::{DocumentContent, DocumentId, EditKind};
use crate::editor::edit::project_wide::rearrangement::{Rearrangement, SheetGrid};
use crate::editor::edit::project_wide::tile_matching::TileMatch;
use crate::editor::edit::tilesets::get_image_path;
use crate::editor::io::project_scan::{ProjectContents, ProjectEntry, ProjectScan};
use crate::editor::workflows::comparison::read_committed_file;
use crate::format_count;
use crate::map::{Map, Tileset, TilesetSlot};
use crate::project::{Error, Picture, files};

/// The most tile IDs that a warning lists.
const MAX_LISTED_IDS: usize = 12;

/// Where the image is that the maps were drawn with.
#[derive(Clone)]
enum PreviousImage {
    Loaded(Arc<Picture>),
    File(PathBuf),
    LastCommit,
}

/// The two versions of the image of `tileset`.
#[derive(Clone)]
struct ImageChange {
    tileset: Arc<Tileset>,
    image_path: PathBuf,
    previous_image: PreviousImage,
    /// The rearranged image. It may be at `image_path`.
    new_path: PathBuf,
    /// Whether the maps have been matched to it before.
    is_repeated: bool,
}

/// Returns a map that has the tilesets and the GIDs of `entry`.
fn convert_to_map(entry: &ProjectEntry) -> Option<Arc<Map>> {
    match &entry.content {
        DocumentContent::Map(map) => Some(map.clone()),
        DocumentContent::Template(template) => Some(Arc::new(template.create_object_map())),
        DocumentContent::Tileset(tileset) => {
            let slot = TilesetSlot { first_gid: 1, tileset: tileset.clone(), ..TilesetSlot::default() };
            Some(Arc::new(Map { tilesets: vec![slot], ..Map::default() }))
        }
        _ => None,
    }
}

/// Adds a warning and the pictures for the used tiles of `grid` that have no exact match of their own.
fn describe_inexact_matches(
    grid: &SheetGrid,
    [old_picture, new_picture]: [&Arc<Picture>; 2],
    warnings: &mut Vec<String>,
    tile_changes: &mut Vec<[Option<TileImage>; 2]>,
) {
    let layout = &grid.mapping.layout;
    let get_image = |picture: &Arc<Picture>, id, column_count| TileImage {
        picture: picture.clone(),
        area: grid.tileset.sheet_rect(id, column_count),
    };
    for (kind, consequence) in [
        (TileMatch::Missing, "not found. They get IDs after the last tile, and show as missing until you replace them"),
        (TileMatch::Repainted, "not found, and matched with the new tile at the same position"),
        (TileMatch::Retouched, "matched with a similar tile"),
        (TileMatch::Merged, "merged with an equal tile. Only the lowest ID keeps its properties, shapes and animation"),
    ] {
        let ids = grid.list_used_ids(kind);
        if ids.is_empty() {
            continue;
        }
        let mut listed_ids = Vec::from_iter(ids.iter().take(MAX_LISTED_IDS).map(u32::to_string));
        listed_ids.extend((ids.len() > MAX_LISTED_IDS).then(|| "…".into()));
        warnings.push(format!(
            "{} in use ({}): {consequence}.",
            format_count(ids.len(), "tile"),
            listed_ids.join(", ")
        ));
        for id in ids.into_iter().filter(|_| kind != TileMatch::Merged) {
            let new_image = (kind != TileMatch::Missing)
                .then(|| get_image(new_picture, grid.mapping.get_new_id(id), layout.new_layout.x));
            tile_changes.push([Some(get_image(old_picture, id, layout.old_layout.x)), new_image]);
        }
    }
}

impl ImageChange {
    fn load_pictures(&self, scan: &ProjectScan) -> Result<[Arc<Picture>; 2], Error> {
        let assets = &scan.workspace.assets;
        let color_key = self.tileset.image.as_ref().and_then(|image| image.color_key);
        let old_picture = match &self.previous_image {
            PreviousImage::Loaded(picture) => picture.clone(),
            PreviousImage::File(path) => assets.picture(path, color_key)?,
            PreviousImage::LastCommit => {
                let ask_for_file =
                    |cause| Error::new(&self.image_path, format!("{cause}; choose a copy of the previous image"));
                let bytes = read_committed_file(&self.image_path).map_err(|error| ask_for_file(error.cause))?;
                Arc::new(Picture::decode(&bytes, color_key).map_err(ask_for_file)?)
            }
        };
        Ok([old_picture, assets.picture(&self.new_path, color_key)?])
    }

    fn create_plan(&self, scan: &ProjectScan, contents: &ProjectContents) -> Result<EditPlan, String> {
        let [old_picture, new_picture] = self.load_pictures(scan).map_err(|error| error.to_string())?;
        if [&old_picture, &new_picture].iter().any(|picture| self.tileset.sheet_layout(picture.size).min_element() == 0)
        {
            return Err(format!("An image is smaller than one tile of `{}`.", self.tileset.name));
        }
        let maps = Vec::from_iter(contents.entries.iter().filter_map(convert_to_map));
        let new_path = Some(self.new_path.clone()).filter(|path| *path != self.image_path);
        let rearrangement = Rearrangement::new(&self.image_path, new_path, [&old_picture, &new_picture], &maps);
        let mut warnings = Vec::new();
        let mut tile_changes = Vec::new();
        if self.is_repeated {
            warnings.push(
                "The maps were matched to this image before. Unless that was undone, this moves their tiles twice."
                    .into(),
            );
        }
        for grid in &rearrangement.grids {
            describe_inexact_matches(grid, [&old_picture, &new_picture], &mut warnings, &mut tile_changes);
        }
        Ok(EditPlan { warnings, tile_changes, ..EditPlan::new(rearrangement) })
    }

    fn start_edit(self, editor: &mut Editor, map_id: DocumentId) {
        let image_path = self.image_path.clone();
        let subject = files::name(&self.new_path).into();
        let mut request = EditRequest::new(map_id, EditKind::MatchTiles, subject, move |scan, contents| {
            self.create_plan(scan, contents)
        });
        request.mode = ApplyMode::OnDisk;
        request.scan_options.shared_file = Some(image_path.clone());
        request.unchanged_message = "No tile that the project uses has moved.".into();
        request.on_applied = Rc::new(move |editor| editor.files.sheets.record_decision(&image_path, true));
        request.start_edit(editor);
    }
}

/// Returns the change of the image of `tileset` since it was loaded, or else since the last commit.
fn create_image_change(editor: &Editor, tileset: &Arc<Tileset>) -> Option<ImageChange> {
    let image_path = get_image_path(tileset)?;
    let sheets = &editor.files.sheets;
    Some(ImageChange {
        tileset: tileset.clone(),
        previous_image: sheets.get_previous_picture(tileset).map_or(PreviousImage::LastCommit, PreviousImage::Loaded),
        new_path: image_path.clone(),
        image_path,
        is_repeated: sheets.is_matched(tileset),
    })
}

/// Returns a tileset of the active tab whose image has been rearranged since it was loaded.
pub fn find_rearranged_tileset(editor: &Editor) -> Option<Arc<Tileset>> {
    let mut tilesets = editor.active_tab()?.map().tilesets.iter().map(|slot| &slot.tileset);
    tilesets.find(|tileset| editor.files.sheets.is_rearranged(tileset)).cloned()
}

/// Previews the renumbering that follows the image of `tileset`, in the project of the tab `map_id`.
pub fn match_rearranged_tiles(editor: &mut Editor, map_id: DocumentId, tileset: &Arc<Tileset>) {
    if let Some(change) = create_image_change(editor, tileset) {
        change.start_edit(editor, map_id);
    }
}

/// Declines to follow the rearranged image of `tileset`.
pub fn keep_rearranged_ids(editor: &mut Editor, tileset: &Tileset) {
    if let Some(path) = get_image_path(tileset) {
        editor.files.sheets.record_decision(&path, false);
    }
}

/// Asks for the two versions of the image of the palette's tileset, and previews the renumbering between them.
pub fn ask_match_tiles(editor: &mut Editor, map_id: DocumentId) {
    let tileset = editor.get_tab(map_id).and_then(|tab| tab.palette_tileset()).map(|slot| &slot.tileset);
    let Some(change) = tileset.and_then(|tileset| create_image_change(editor, tileset)) else { return };
    let default_source = match change.previous_image {
        PreviousImage::Loaded(_) => "as it was before it changed in this session",
        _ => "in the last git commit",
    };
    let fields = vec![
        FormField::new_file(FieldId::PreviousImage, Path::new(""), IMAGE_EXTENSIONS).with_help(&format!(
            "The image that the maps were drawn with. If empty, the tileset's image {default_source}."
        )),
        FormField::new_file(FieldId::NewImage, &change.image_path, IMAGE_EXTENSIONS)
            .with_help("If it is another file, the tileset switches to it, and its present image is the previous one."),
    ];
    let directory = files::parent_directory(&change.image_path).to_owned();
    let form = FormDialog::new("Match Rearranged Image", "Preview…", fields, move |editor, form| {
        let mut change = change.clone();
        change.new_path = form.get_path(FieldId::NewImage).unwrap_or(change.new_path);
        let replaced_path = (change.new_path != change.image_path).then(|| change.image_path.clone());
        if let Some(path) = form.get_path(FieldId::PreviousImage).or(replaced_path) {
            change.previous_image = PreviousImage::File(path);
        }
        change.start_edit(editor, map_id);
        Ok(())
    });
    form.with_directory(directory).open(editor);
}
