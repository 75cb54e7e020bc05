//! Atomic writes and their temporary files.

use std::fs::File;
use std::path::Path;

use playtile::project::files::{self, Staged};

use super::{ProjectFixture, format_map};
use crate::support::{exits_with, playtile};

fn list_names(directory: &Path) -> Vec<String> {
    files::list(directory).iter().map(|path| files::name(path).into()).collect()
}

#[test]
fn the_next_write_removes_abandoned_temporary_files() {
    let fixture = ProjectFixture::new();
    fixture.write(".playtile-notes.txt", "");
    fixture.write("other.tmp", "");
    let abandoned_names = [".playtile-Ab3xYz.tmp", ".playtile-locked.0.tmp", ".playtile-orphan.7.tmp"];
    for _ in 0..2 {
        for name in abandoned_names.into_iter().chain([".playtile-locked.tmp"]) {
            fixture.write(name, "partial");
        }
        files::write(&fixture.path("a.tmx"), b"content").unwrap();
        assert_eq!(list_names(fixture.root()), [".playtile-notes.txt", "a.tmx", "other.tmp"]);
    }
}

#[test]
fn temporary_files_are_kept_until_their_lock_is_released() {
    let fixture = ProjectFixture::new();
    fixture.write(".playtile-writer.0.tmp", "partial");
    let lock_file = File::create(fixture.path(".playtile-writer.tmp")).unwrap();
    lock_file.lock().unwrap();
    files::write(&fixture.path("a.tmx"), b"content").unwrap();
    assert_eq!(list_names(fixture.root()), [".playtile-writer.0.tmp", ".playtile-writer.tmp", "a.tmx"]);
    lock_file.unlock().unwrap();
    files::write(&fixture.path("a.tmx"), b"content").unwrap();
    assert_eq!(list_names(fixture.root()), ["a.tmx"]);
}

#[test]
fn a_staged_file_survives_the_writes_of_other_threads_and_processes() {
    let fixture = ProjectFixture::new();
    fixture.write("a.tmx", format_map(""));
    let staged = Staged::new(&fixture.path("staged.txt"), b"content").unwrap();
    std::thread::scope(|scope| {
        for thread_index in 0..4 {
            let path = fixture.path(&format!("{thread_index}.txt"));
            scope.spawn(move || {
                for _ in 0..10 {
                    files::write(&path, b"content").unwrap();
                }
            });
        }
        exits_with(0, playtile().current_dir(fixture.root()).args(["convert", "a.tmx", "b.tmx"]));
    });
    staged.commit().unwrap();
    assert_eq!(list_names(fixture.root()), ["0.txt", "1.txt", "2.txt", "3.txt", "a.tmx", "b.tmx", "staged.txt"]);
    assert_eq!(*files::read(&fixture.path("staged.txt")).unwrap(), *b"content");
}

#[test]
fn a_failed_write_changes_nothing() {
    let fixture = ProjectFixture::new();
    fixture.write("a.txt", "old");
    let path = fixture.path("a.txt");
    let error = files::write_all([(path.as_path(), &b"new"[..]), (fixture.root(), b"new")]).unwrap_err();
    assert_eq!(error.cause, "expected a regular file, found a directory");
    assert!(Staged::with_writer(&path, |_| Err(std::io::ErrorKind::StorageFull.into())).is_err());
    assert_eq!(list_names(fixture.root()), ["a.txt"]);
    assert_eq!(*files::read(&path).unwrap(), *b"old");
}
