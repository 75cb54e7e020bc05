//! Automapping with Tiled 1.12, which offers it only to extensions of its window.

use std::path::{Path, PathBuf};
use std::process::Command;

const EXTENSION: &str = r#"
let isStarted = false;
tiled.assetOpened.connect(() => {
    if (isStarted) return;
    isStarted = true;
    Qt.callLater(() => {
        const report = new TextFile(REPORT, TextFile.WriteOnly);
        try {
            for (const [mapPath, rulesPath] of JOBS) {
                const map = tiled.open(mapPath);
                const start = Date.now();
                map.autoMap(rulesPath);
                const seconds = (Date.now() - start) / 1000;
                map.save();
                tiled.close(map);
                report.writeLine(String(seconds));
            }
        } catch (error) {
            report.writeLine(String(error));
        }
        report.commit();
        tiled.trigger("Quit");
    });
});
"#;

/// Has `tiled` apply each rules file to its map and save that in place. Returns the seconds that each took, without
/// opening and saving the map.
pub fn automap_with_tiled(mut tiled: Command, jobs: &[(PathBuf, &Path)]) -> Vec<f64> {
    let home = tempfile::tempdir().unwrap();
    let report_path = home.path().join("report.txt");
    let constants = format!("const JOBS = {}, REPORT = {};", serde_json::json!(jobs), serde_json::json!(report_path));
    let extension_directory = home.path().join("tiled/extensions");
    std::fs::create_dir_all(&extension_directory).unwrap();
    std::fs::write(extension_directory.join("automap.js"), format!("{constants}{EXTENSION}")).unwrap();
    for name in ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
        tiled.env(name, home.path());
    }
    let output = tiled.env("QT_QPA_PLATFORM", "offscreen").arg("--new-instance").arg(&jobs[0].0).output().unwrap();
    let report = std::fs::read_to_string(report_path).unwrap_or_else(|_| panic!("Tiled wrote no report: {output:?}"));
    let seconds = Vec::from_iter(report.lines().map(|line| line.parse().unwrap_or_else(|_| panic!("Tiled: {line}"))));
    assert_eq!(seconds.len(), jobs.len());
    seconds
}
