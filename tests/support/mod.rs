//! What the test programs share.
#![allow(dead_code, reason = "each test program uses a part of this")]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A path in the source tree.
pub fn in_tree(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// A path in the folder of public maps and expected results that lies beside the source tree.
pub fn shared(relative: &str) -> PathBuf {
    let path = playtile::project::files::absolute(&in_tree("../shared").join(relative));
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// The built program, with no display.
pub fn playtile() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_playtile"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// One of Tiled's programs, with no display.
pub fn tiled(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env("QT_QPA_PLATFORM", "offscreen");
    command
}

/// Runs a command that must exit with `status`, and returns its standard output and error.
pub fn exits_with(status: i32, command: &mut Command) -> (String, String) {
    let Output { status: got, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert_eq!(got.code(), Some(status), "{command:?}\n{stdout}{stderr}");
    (stdout, stderr)
}

/// Copies a folder with all below it. The copies can be written to, whatever the originals allow.
pub fn copy_directory(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().flatten() {
        let target = to.join(entry.file_name());
        match entry.path().is_dir() {
            true => copy_directory(&entry.path(), &target),
            false => std::fs::write(target, std::fs::read(entry.path()).unwrap()).unwrap(),
        }
    }
}
