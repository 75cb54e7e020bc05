//! Operations on paths, and on the references by which files name one another. None of them accesses a file.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use percent_encoding::percent_decode_str;

use crate::project::builtin_path;

/// The reference by which maps name Tiled's Automapping Rules Tileset, which resolves to our own.
pub const SPECIAL_TILESET: &str = ":/automap-tiles.tsx";
const SPECIAL_TILESET_FILE: &str = "assets/automap/automap-tiles.tsx";

/// Returns `path` from the root, without `.` and `..`. Symbolic links are not resolved, as in Tiled.
pub fn absolute(path: &Path) -> PathBuf {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    std::path::absolute(path).unwrap_or_else(|_| path.into()).clean()
}

/// The directory that contains `path`.
pub fn parent_directory(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The last component of `path`.
pub fn name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// The last component of `path` without its extension.
pub fn stem(path: &Path) -> Cow<'_, str> {
    path.file_stem().unwrap_or_default().to_string_lossy()
}

/// The extension of `path` in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Sorts `paths` by file name, comparing numbers by value: `level2` precedes `level10`.
pub fn sort_naturally(paths: &mut [PathBuf]) {
    paths.sort_by(|left, right| natord::compare(&name(left), &name(right)).then_with(|| left.cmp(right)));
}

/// Formats `path` for a message: relative to the current directory if it is below it.
pub fn display_path(path: &Path) -> String {
    let current_directory = std::env::current_dir().ok().filter(|directory| directory.parent().is_some());
    let relative_path = current_directory.and_then(|directory| path.strip_prefix(directory).ok());
    relative_path.filter(|relative| !relative.as_os_str().is_empty()).unwrap_or(path).display().to_string()
}

/// Returns the file that `reference`, a path or a `file:` URL, names from `directory`. Either slash separates.
pub fn resolve(directory: &Path, reference: &str) -> PathBuf {
    if reference.strip_prefix("qrc").unwrap_or(reference) == SPECIAL_TILESET {
        return builtin_path(SPECIAL_TILESET_FILE);
    }
    let url_path = parse_file_url(reference);
    directory.join(url_path.as_deref().unwrap_or(reference).replace('\\', "/")).clean()
}

/// Returns the path in a `file:` URL, percent-decoded; `None` if `reference` is not such a URL.
pub fn parse_file_url(reference: &str) -> Option<String> {
    let (scheme, rest) = reference.split_at_checked("file:".len())?;
    if !scheme.eq_ignore_ascii_case("file:") {
        return None;
    }
    let rest = rest.split(['?', '#']).next().unwrap_or(rest).replace('\\', "/");
    let encoded_path = match rest.strip_prefix("//") {
        None => rest.as_str(),
        Some(host_and_path) => {
            let (host, path) = host_and_path.split_at(host_and_path.find('/').unwrap_or(host_and_path.len()));
            if host.is_empty() || host.eq_ignore_ascii_case("localhost") {
                path
            } else if starts_with_drive_letter(host) {
                host_and_path
            } else {
                // A UNC path.
                rest.as_str()
            }
        }
    };
    let path = percent_decode_str(encoded_path).decode_utf8_lossy();
    let without_root = path.strip_prefix('/').unwrap_or(&path);
    if starts_with_drive_letter(without_root) {
        return Some(format!("{}:{}", &without_root[..1], &without_root[2..]));
    }
    Some(path.into_owned())
}

/// Whether the first component of `path` is `C:`, or `C|` as in older URLs.
fn starts_with_drive_letter(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':' | b'|'] | [letter, b':' | b'|', b'/', ..] if letter.is_ascii_alphabetic())
}

/// Whether `reference` is independent of the directory: an absolute path, a URL or one of Tiled's own resources.
pub fn is_anchored(reference: &str) -> bool {
    let first_component = reference.split(['/', '\\']).next().unwrap_or(reference);
    reference.starts_with(['/', '\\']) || first_component.ends_with(':') || first_component.starts_with("ext:")
}

/// Returns the reference by which a file in `directory` names `path`.
pub fn reference(directory: &Path, path: &Path) -> String {
    if path.ends_with(SPECIAL_TILESET_FILE) && path == builtin_path(SPECIAL_TILESET_FILE) {
        return SPECIAL_TILESET.into();
    }
    let relative_path = pathdiff::diff_paths(path, directory).unwrap_or_else(|| path.into());
    let text = relative_path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if text.is_empty() { ".".into() } else { text }
}

/// Returns the reference by which a file in `new_directory` names what `text` names from `old_directory`.
pub(crate) fn rebase_reference(old_directory: &Path, new_directory: &Path, text: &str) -> String {
    if is_anchored(text) || old_directory == new_directory {
        return text.into();
    }
    reference(new_directory, &resolve(old_directory, text))
}

/// Converts `text` to a file name that is valid, and cannot leave its directory, on any operating system.
#[cfg(feature = "editing")]
pub fn safe_name(text: &str) -> String {
    /// Leaves room for a number and an extension within the 255 bytes of a file name.
    const MAX_STEM_BYTES: usize = 200;
    let options = sanitize_filename::Options { windows: true, truncate: true, replacement: "_" };
    let text = text.trim().trim_start_matches('.');
    let name = sanitize_filename::sanitize_with_options(&text[..text.floor_char_boundary(MAX_STEM_BYTES)], options);
    if name.is_empty() { "unnamed".into() } else { name }
}

/// Returns the first path for which `is_free` holds: `preferred`, then with `-2`, `-3` and so on after its stem.
#[cfg(feature = "editing")]
pub fn free_name(preferred: &Path, mut is_free: impl FnMut(&Path) -> bool) -> PathBuf {
    let suffix = preferred.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
    let numbered = (2..).map(|number| preferred.with_file_name(format!("{}-{number}{suffix}", stem(preferred))));
    std::iter::once(preferred.to_owned()).chain(numbered).find(|path| is_free(path)).unwrap_or_default()
}
