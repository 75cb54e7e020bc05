//! Creating a project as a copy of a starter.

use std::path::{Path, PathBuf};

use super::starter::Starter;
use super::{Error, PROJECT_FILE, ProjectFile, Relocation, Result, Workspace, files};
use crate::format;

impl Starter {
    /// Writes the project to a `directory` that is new or has none of its files, and returns its first map.
    pub fn create(&self, directory: &Path, workspace: &Workspace) -> Result<PathBuf> {
        let directory = files::absolute(directory);
        let mut relocation = Relocation::new(&directory);
        let mut contents = Vec::new();
        for source in files::list(&self.directory()) {
            let target = relocation.target(&source);
            let bytes = if files::extension(&source) == "tmx" {
                let map = super::read_map(&source, &workspace.assets)?;
                let written = format::write_map(&relocation.map(&map), map.style.syntax, &Default::default());
                written.map_err(|cause| Error::new(&source, cause))?.bytes
            } else if files::name(&source) == PROJECT_FILE {
                ProjectFile::read(&source)?.moved(&target, &mut relocation).to_bytes()
            } else {
                files::read(&source)?.into_owned()
            };
            contents.push((target, bytes));
        }
        contents.extend(relocation.copies()?);
        if let Some((existing_path, _)) = contents.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(Error::new(existing_path, "it exists already; choose another directory for the new project"));
        }
        files::write_all(contents.iter().map(|(path, bytes)| (path.as_path(), &bytes[..])))?;
        Ok(relocation.target(&self.first_map()))
    }
}
