//! The commands that read files and write others.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Status, arguments, fail, say, warn};
use crate::export::{ExportError, Format};
use crate::format::atlas::{Atlas, Frame, FrameRotation, Grid};
use crate::format::excerpt;
use crate::geometry::IVec2;
use crate::project::overwrite::{FileType, check_overwrite, find_referenced_images};
use crate::project::starter::STARTERS;
use crate::project::{
    AssetCache, AtlasSource, Error, LoadedAtlas, LoadedMap, Picture, Result, Workspace, files, is_builtin,
    is_world_path, load_atlas, read_map, save_map_as, syntax_of,
};
use crate::render::{RenderOptions, frame_png, render_png, render_world_png};

pub fn create_project(workspace: &Workspace, directory: &Path, template: &str) -> Result<Status> {
    let starter = STARTERS.iter().find(|starter| starter.name == template).unwrap_or(&STARTERS[0]);
    let first_map = starter.create(directory, workspace)?;
    say(format!("Made {}. Its first level is {}", files::display_path(directory), files::display_path(&first_map)));
    Ok(Status::Fine)
}

pub fn convert_map(workspace: &Workspace, input: &Path, output: &Path) -> Result<Status> {
    syntax_of(output)?;
    check_overwrite(output, FileType::Map)?;
    let assets = &workspace.assets;
    let map = read_map(input, assets)?;
    let warnings = save_map_as(&map, output, assets)?;
    for error in assets.unlinked(&map).iter().chain(&assets.custom_types(&map.directory).err()) {
        warn(error);
    }
    for warning in warnings {
        warn(format!("{}: {warning}", files::display_path(output)));
    }
    // The process is about to exit, and freeing a large map takes a noticeable share of its run time.
    std::mem::forget(map);
    Ok(Status::Fine)
}

pub fn export_maps(
    workspace: &Workspace,
    path: &Path,
    output: &Path,
    format: Option<&str>,
    force: bool,
) -> Result<Status> {
    let format = format.map_or(Format::of_file(output), Format::named).unwrap_or(Format::USUAL);
    let export = format.prepare(workspace, path, output)?;
    let warnings = export.notes.clone();
    let file_count = export.file_count();
    match export.write(force) {
        Err(error @ ExportError::Foreign(_)) => return Ok(fail(format!("{error}; use --force to replace"))),
        Err(ExportError::Failed(error)) => return Err(error),
        Ok(()) => {}
    }
    for warning in warnings {
        warn(warning);
    }
    say(format!("Exported {} to {}", crate::format_count(file_count, "file"), files::display_path(output)));
    Ok(Status::Fine)
}

/// Opens the maps of the world at `path`, with their positions. As in `tmxrasterizer`, unreadable ones are skipped.
fn open_world_maps(workspace: &Workspace, path: &Path) -> Result<Vec<(LoadedMap, IVec2)>> {
    // This fails with the cause if the world has no map.
    workspace.find_maps(path)?;
    let layout = workspace.open_world(path)?;
    for cause in &layout.pattern_errors {
        warn(Error::new(path, cause));
    }
    let results: Vec<_> = layout.maps().par_iter().map(|map| Ok((workspace.open(&map.path)?, map.position))).collect();
    Ok(results.into_iter().filter_map(|result: Result<_>| result.map_err(warn).ok()).collect())
}

pub fn render_map(workspace: &Workspace, arguments: arguments::Render) -> Result<Status> {
    let output = &arguments.output;
    if files::extension(output) != "png" {
        return Err(Error::new(output, "the output name must end in .png"));
    }
    check_overwrite(output, FileType::Image)?;
    let input = files::absolute(&arguments.map);
    let is_world = is_world_path(&input);
    let maps = if is_world {
        open_world_maps(workspace, &input)?
    } else {
        vec![(workspace.open(&arguments.map)?, IVec2::ZERO)]
    };
    let errors =
        maps.iter().flat_map(|(loaded, _)| [workspace.assets.preload(&loaded.map), loaded.project.errors.clone()]);
    for message in errors.flatten().map(|error| error.to_string()).collect::<IndexSet<_>>() {
        warn(message);
    }
    if workspace.assets.paths().iter().any(|source| !is_builtin(source) && files::same_file(source, output)) {
        return Err(Error::new(output, "it is a source image of the map; choose another name"));
    }
    if !find_referenced_images(&[output], &input).is_empty() {
        return Err(Error::new(output, "it is a source image of another map, tileset or atlas; choose another name"));
    }
    let options = RenderOptions {
        scale: arguments.scale,
        tile_size: arguments.tilesize,
        size: arguments.size,
        no_smoothing: arguments.no_smoothing,
        ignore_visibility: arguments.ignore_visibility,
        hide_layers: arguments.hide_layer,
        show_layers: arguments.show_layer,
        hide_objects: arguments.hide_object,
        show_objects: arguments.show_object,
        hide_tile_layers: arguments.hide_tile_layers,
        hide_object_layers: arguments.hide_object_layers,
        hide_image_layers: arguments.hide_image_layers,
        // In tmxrasterizer a frame still shows at the very millisecond that it ends.
        milliseconds: arguments.advance_animations.saturating_sub(1),
        kinds: arguments.kinds,
    };
    let result = if is_world {
        render_world_png(&maps, &workspace.assets, &options)
    } else {
        render_png(&maps[0].0, &workspace.assets, &options)
    };
    let png = result.map_err(|cause| Error::new(&input, cause))?;
    files::write_all([(output.as_path(), &png[..])])?;
    Ok(Status::Fine)
}

pub fn list_atlas_frames(workspace: &Workspace, arguments: arguments::Atlas) -> Result<Status> {
    let grid = arguments.grid.map(|size| Grid { size: size.into(), margin: 0, spacing: 0 });
    let source = AtlasSource { file: arguments.file, images: arguments.image, grid, ..AtlasSource::default() };
    let loaded = load_atlas(&source, &workspace.assets)?;
    for warning in &loaded.atlas.warnings {
        warn(format!("{}: {warning}", files::display_path(&source.file)));
    }
    // The frames of the pack's other files are listed with those files.
    if let Some(Err(error)) = loaded.images[..loaded.own_pages].iter().find(|image| image.is_err()) {
        return Err(Error::new(&error.path, format!("{}; name it with --image", error.cause)));
    }
    let frames: Vec<_> = loaded.atlas.frames.iter().filter(|frame| frame.page < loaded.own_pages).collect();
    if let Some(directory) = &arguments.extract {
        extract_frames(&frames, &loaded, &workspace.assets, directory)?;
    } else {
        for page_index in 0..loaded.own_pages {
            loaded.read_page(page_index, &workspace.assets)?;
        }
    }
    say(frames.into_iter().map(format_frame).collect::<Vec<_>>().join("\n"));
    Ok(Status::Fine)
}

fn format_frame(frame: &Frame) -> String {
    let name = frame.name.replace(char::is_control, " ");
    let mut line = format!("{name}\t{}\t{}\t{}\t{}", frame.area.min.x, frame.area.min.y, frame.size.x, frame.size.y);
    if frame.turn != FrameRotation::None {
        line += "\trotated";
    }
    if frame.area.area() < frame.size.as_u64vec2().element_product() {
        line += "\ttrimmed";
    }
    line
}

/// Decodes a page of an atlas with straight alpha.
fn decode_page(loaded: &LoadedAtlas, page_index: usize, assets: &AssetCache) -> Result<image::RgbaImage> {
    let path = loaded.images[page_index].clone()?;
    let mut page =
        Picture::decode_straight(&loaded.read_page(page_index, assets)?).map_err(|cause| Error::new(&path, cause))?;
    if loaded.atlas.premultiplied {
        for pixel in page.pixels_mut() {
            let [red, green, blue, alpha] = pixel.0;
            if let Some(color) = tiny_skia::PremultipliedColorU8::from_rgba(red, green, blue, alpha) {
                let color = color.demultiply();
                pixel.0 = [color.red(), color.green(), color.blue(), alpha];
            }
        }
    }
    Ok(page)
}

/// Returns a distinct path in `directory` for each frame. A path that is a source or a symbolic link gets a number.
fn choose_frame_paths(frames: &[&Frame], loaded: &LoadedAtlas, directory: &Path) -> Vec<PathBuf> {
    let existing_files = files::list(directory);
    let existing_images: Vec<&Path> =
        existing_files.iter().filter(|path| files::extension(path) == "png").map(PathBuf::as_path).collect();
    let mut source_images = find_referenced_images(&existing_images, &loaded.files[0]);
    source_images.extend(loaded.images.iter().flatten().filter_map(|image| image.canonicalize().ok()));
    let is_protected = |path: &Path| {
        path.is_symlink()
            || path.canonicalize().is_ok_and(|path| source_images.contains(&path))
            || check_overwrite(path, FileType::Image).is_err()
    };

    let mut used_names = FxHashSet::default();
    let mut stem_counts = FxHashMap::<String, usize>::default();
    let mut paths = Vec::new();
    for frame in frames {
        let stem = files::safe_name(Atlas::without_extension(&frame.name));
        let preferred_path = match *stem_counts.entry(stem.to_lowercase()).and_modify(|count| *count += 1).or_insert(1)
        {
            1 => directory.join(format!("{stem}.png")),
            count => directory.join(format!("{stem}-{count}.png")),
        };
        let path = files::free_name(&preferred_path, |path| {
            !is_protected(path) && used_names.insert(files::name(path).to_lowercase())
        });
        if path != preferred_path && is_protected(&preferred_path) {
            let preferred_name = files::display_path(&preferred_path);
            warn(format!("{preferred_name}: it is a source, so the frame is written to {}", files::name(&path)));
        }
        paths.push(path);
    }
    paths
}

fn extract_frames(frames: &[&Frame], loaded: &LoadedAtlas, assets: &AssetCache, directory: &Path) -> Result<()> {
    let pages = (0..loaded.own_pages).into_par_iter().map(|page_index| decode_page(loaded, page_index, assets));
    let pages = pages.collect::<Result<Vec<_>>>()?;
    let exceeds_page = |frame: &&&Frame| frame.area.max.as_uvec2().cmpgt(pages[frame.page].dimensions().into()).any();
    if let Some(frame) = frames.iter().find(exceeds_page) {
        let image = files::display_path(&loaded.images[frame.page].clone()?);
        let name = excerpt(&frame.name);
        warn(format!("{image}: frame {name} reaches beyond it; if it is the wrong image, name another with --image"));
    }
    choose_frame_paths(frames, loaded, directory).par_iter().zip(frames).try_for_each(|(path, frame)| {
        let png = frame_png(frame, &pages[frame.page]).map_err(|error| Error::io(path, &error))?;
        files::write_all([(path.as_path(), &png[..])])
    })
}
