//! The modules of the editor import each other without cycles.

use std::path::Path;

use playtile::project::files;

use crate::support::in_tree;

fn read_sources(path: &Path) -> String {
    if path.is_dir() {
        files::list(path).iter().map(|child| read_sources(child)).collect()
    } else {
        std::fs::read_to_string(path).unwrap()
    }
}

#[test]
fn each_module_imports_only_from_earlier_layers() {
    let root = in_tree("src/editor");
    let declarations = read_sources(&root.join("mod.rs"));
    let layers: Vec<Vec<&str>> = declarations
        .split("\n\n")
        .map(|paragraph| {
            paragraph.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')).collect()
        })
        .collect();
    assert!(layers.concat().len() > 10);
    for (layer_index, layer) in layers.iter().enumerate() {
        for module in layer {
            let is_directory = root.join(module).is_dir();
            let source =
                read_sources(&root.join(if is_directory { module.to_string() } else { format!("{module}.rs") }));
            let root_source =
                if is_directory { read_sources(&root.join(module).join("mod.rs")) } else { source.clone() };
            for other in layers[layer_index..].concat().into_iter().filter(|other| other != module) {
                let is_imported = source.contains(&format!("editor::{other}::"))
                    || root_source.contains(&format!("use super::{other}::"));
                assert!(!is_imported, "{module} imports {other}");
            }
        }
    }
}
