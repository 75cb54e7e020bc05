//! Native windows under Xvfb with software GL: startup time compared with Tiled, and total frame times.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use playtile::editor::io::close::quit;
use playtile::ui::App;

use crate::screen::{ChildGuard, VirtualDisplay};
use crate::times::{Times, heading};

const RUN_COUNT: usize = 3;

/// Returns the seconds until `map` is visible, and the peak memory in MiB 2 s later.
fn measure_startup(display: &VirtualDisplay, program: &str, map: &Path, user_directory: &Path) -> [f64; 2] {
    while display.is_map_visible() {
        std::thread::sleep(Duration::from_millis(20));
    }
    let mut command = display.create_command(program);
    command
        .arg(map)
        .envs(["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"].map(|name| (name, user_directory)))
        .stderr(Stdio::null());
    let started = Instant::now();
    let process = ChildGuard(command.spawn().unwrap());
    while !display.is_map_visible() {
        assert!(started.elapsed().as_secs() < 60, "{program} never showed {}", map.display());
        std::thread::sleep(Duration::from_millis(5));
    }
    let seconds = started.elapsed().as_secs_f64();
    std::thread::sleep(Duration::from_secs(2));
    [seconds, crate::read_memory_mebibytes(&process.0.id().to_string(), "VmHWM")]
}

pub fn run(maps: &[(&str, PathBuf)]) {
    let display = VirtualDisplay::start();
    heading(&["Start to map on screen", "Tiled", "Playtile", "As fast", "Tiled's memory", "Playtile's memory"]);
    for (name, path) in maps {
        let measure_both = |_| {
            ["tiled", env!("CARGO_BIN_EXE_playtile")]
                .map(|program| measure_startup(&display, program, path, tempfile::tempdir().unwrap().path()))
        };
        let runs: Vec<_> = (0..RUN_COUNT).map(measure_both).collect();
        let [[tiled_seconds, tiled_memory], [playtile_seconds, playtile_memory]] = [0, 1].map(|program| {
            [0, 1].map(|metric| Times::new(runs.iter().map(|run| run[program][metric]).collect()).median())
        });
        println!(
            "| `{name}` | {tiled_seconds:.2} s | {playtile_seconds:.2} s | {:.1}× | {tiled_memory:.0} MiB | {playtile_memory:.0} MiB |",
            tiled_seconds / playtile_seconds
        );
    }
    heading(&["A whole frame under software GL, panning", "Median", "99th percentile", "Longest"]);
    for (_, path) in maps {
        assert!(
            display
                .create_command(&std::env::current_exe().unwrap().to_string_lossy())
                .arg("--pan")
                .arg(path)
                .status()
                .unwrap()
                .success()
        );
    }
}

struct PanningApp {
    app: App,
    frame_times: Vec<Instant>,
}

impl eframe::App for PanningApp {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.app.show(ui);
        let tab = self.app.editor.active_tab_mut().unwrap();
        tab.view.viewport.pan(playtile::geometry::DVec2::from_angle(self.frame_times.len() as f64 / 20.0) * 8.0);
        self.frame_times.push(Instant::now());
        if self.frame_times.len() == 130 {
            let intervals = self.frame_times[10..].windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64() * 1e3);
            Times::new(intervals.collect())
                .row(&format!("`{}`", playtile::project::files::stem(tab.as_ref().document().path())));
            quit(&mut self.app.editor);
        }
        ui.ctx().request_repaint();
    }
}

pub fn run_panning_window(map: &Path) {
    let (editor, _directory) = crate::open_editor(map);
    let app = App::new(editor);
    let create: eframe::AppCreator = Box::new(|creation| {
        app.attach(&creation.egui_ctx);
        Ok(Box::new(PanningApp { app, frame_times: Vec::new() }))
    });
    eframe::run_native("pan", eframe::NativeOptions { dithering: false, ..Default::default() }, create).unwrap();
}
