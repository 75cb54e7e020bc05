//! The scene of a world, which instances the scenes of its maps.

use std::path::{Path, PathBuf};

use super::SCENE_EXTENSION;
use super::node_paths::{SiblingNames, sanitize_node_name};
use super::project::GodotProject;
use super::scene::ParallaxNode;
use super::text::{Lines, NodeType, ResourceTable};
use crate::export::ExportJob;
use crate::geometry::DVec2;
use crate::project::{WorldLayout, files, files_below, is_world_path};

/// Adds a scene for the job's source if it is a world, or for each world in it if it is a directory.
/// `parallax_nodes` has those of each map of the job.
pub fn add_world_scenes(job: &mut ExportJob, project: &GodotProject, parallax_nodes: &[Vec<ParallaxNode>]) {
    let is_directory = job.workspace.assets.source().is_directory(&job.source);
    let paths = if is_directory { files_below(&job.source, 0) } else { vec![job.source.clone()] };
    for world_path in paths.iter().filter(|path| is_world_path(path)) {
        let layout = match job.workspace.open_world(world_path) {
            Ok(layout) => layout,
            Err(error) => {
                job.warnings.insert(format!("{error}; it gets no scene"));
                continue;
            }
        };
        let preferred_path = PathBuf::from(format!("{}.{SCENE_EXTENSION}", files::safe_name(&files::stem(world_path))));
        // The scene's UID depends on its path, which differs from `preferred_path` if a map has that name.
        let path = job.add_file(&preferred_path, Vec::new());
        let text = format_world(job, &layout, &path, project, parallax_nodes);
        job.files.insert(path, text.into_bytes().into());
    }
}

fn format_world(
    job: &mut ExportJob,
    layout: &WorldLayout,
    path: &Path,
    project: &GodotProject,
    parallax_nodes: &[Vec<ParallaxNode>],
) -> String {
    let (mut resources, mut lines, mut names) = (ResourceTable::default(), Lines::default(), SiblingNames::default());
    lines.start_node(&sanitize_node_name(&files::stem(path)), NodeType::Class("Node2D"), "", "");
    for (number, placed) in (1..).zip(layout.maps()) {
        let Some(index) = job.find_map_index(&placed.path) else {
            let (world_name, map_name) = (files::name(&layout.path), files::name(&placed.path));
            job.warnings.insert(format!("{world_name}: {map_name} is not among the exported maps, and is left out"));
            continue;
        };
        let scene_path = job.get_map_file(index, SCENE_EXTENSION);
        let name = names.claim_name(&files::stem(&scene_path), "Map", number);
        let scene = resources.add_external("PackedScene", &scene_path.to_string_lossy());
        lines.start_node(&name, NodeType::Instance(&scene), ".", "");
        lines.add_changed("position", placed.position.as_dvec2(), DVec2::ZERO);
        for node in &parallax_nodes[index] {
            let parent_path =
                if node.parent_path == "." { name.to_string() } else { format!("{name}/{}", node.parent_path) };
            lines.start_node(&node.name, NodeType::Existing, &parent_path, "");
            node.add_offsets(&mut lines, placed.position.as_dvec2());
        }
    }
    resources.format_header("gd_scene", &project.format_uid(path)) + &lines.0
}
