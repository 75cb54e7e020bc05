//! Finding, replacing and renaming in all files of a project.

mod descriptions;
pub mod execution;
pub mod file_rename;
pub mod find;
pub mod rearrangement;
pub mod renames;
pub mod replacements;
