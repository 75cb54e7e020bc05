//! Keeps the generated parts of the manual equal to what the code declares.

use std::path::Path;
use std::sync::Mutex;

/// Asserts that `text` stands between `<!-- generated: SECTION -->` and `<!-- end -->` in `file`, a path from the
/// top of the source tree. With `UPDATE_DOCS=1` it is written there instead.
pub fn assert_current(file: &str, section: &str, text: &str) {
    // Tests run side by side, and several may rewrite one page.
    static PAGES: Mutex<()> = Mutex::new(());
    let _turn = PAGES.lock();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    let page = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{file}: {error}")).replace("\r\n", "\n");
    let (opening, closing) = (format!("<!-- generated: {section} -->"), "<!-- end -->");
    let (before, rest) = page.split_once(&opening).unwrap_or_else(|| panic!("{file} has no {opening}"));
    let (old, after) = rest.split_once(closing).unwrap_or_else(|| panic!("{file} has no {closing} after {opening}"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, format!("{before}{opening}\n\n{}\n\n{closing}{after}", text.trim())).unwrap();
    } else {
        assert_eq!(old.trim(), text.trim(), "`{section}` in {file} is out of date; run the tests with UPDATE_DOCS=1");
    }
}
