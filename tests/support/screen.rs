//! An Xvfb server with a window manager, for tests and benchmarks of native windows.

#![allow(dead_code, reason = "tests and benchmarks each use a part of this")]

use std::io::{BufRead, Read, Seek};
use std::process::{Child, Command, Stdio};

const OPENBOX_CONFIG: &str = r#"<openbox_config xmlns="http://openbox.org/3.4/rc"><applications>
<application type="normal"><decor>no</decor><maximized>yes</maximized></application>
</applications></openbox_config>"#;

/// A process that is killed when this is dropped.
pub struct ChildGuard(pub Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A 1600×1000 X display, whose processes are killed on drop.
pub struct VirtualDisplay {
    display: String,
    processes: Vec<ChildGuard>,
    /// Contains the framebuffer file and the openbox configuration.
    directory: tempfile::TempDir,
}

impl VirtualDisplay {
    pub fn start() -> Self {
        let mut server = Command::new("Xvfb");
        let directory = tempfile::tempdir().unwrap();
        let config_path = directory.path().join("rc.xml");
        std::fs::write(&config_path, OPENBOX_CONFIG).unwrap();
        server.arg("-fbdir").arg(directory.path());
        server
            .args(["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = ChildGuard(server.spawn().expect("Xvfb is installed"));
        let display_number = std::io::BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let mut display = Self { display: format!(":{display_number}"), processes: vec![server], directory };
        display.processes.insert(
            0,
            ChildGuard(
                display
                    .create_command("openbox")
                    .arg("--config-file")
                    .arg(config_path)
                    .stderr(Stdio::null())
                    .spawn()
                    .expect("openbox is installed"),
            ),
        );
        for _ in 0..1500 {
            std::thread::sleep(std::time::Duration::from_millis(20));
            let output =
                display.create_command("xdotool").arg("get_num_desktops").output().expect("xdotool is installed");
            if output.status.success() {
                return display;
            }
        }
        panic!("openbox did not start within 30 s");
    }

    pub fn create_command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env("LC_ALL", "C.UTF-8");
        // No audio server listens there, so tests are silent.
        command.env("PULSE_SERVER", format!("unix:{}/no-server", self.directory.path().display()));
        command
    }

    /// Returns the framebuffer's `rows`.
    pub fn capture_rows(&self, rows: std::ops::Range<u32>) -> image::RgbaImage {
        let mut file = std::fs::File::open(self.directory.path().join("Xvfb_screen0")).unwrap();
        let mut capture = image::RgbaImage::new(1600, rows.len() as u32);
        file.seek(std::io::SeekFrom::End(-i64::from(1000 - rows.start) * 1600 * 4))
            .and_then(|_| file.read_exact(&mut capture))
            .unwrap();
        for image::Rgba([blue, _, red, _]) in capture.pixels_mut() {
            std::mem::swap(blue, red);
        }
        capture
    }

    /// Returns whether the centre of the display has several saturated colours or dense detail, unlike an empty window.
    pub fn is_map_visible(&self) -> bool {
        let rows = self.capture_rows(450..550);
        let pixels: Vec<_> =
            rows.chunks(1600 * 4).step_by(4).flat_map(|row| row.chunks(4).skip(650).take(300).step_by(2)).collect();
        let is_saturated = |pixel: &&&[u8]| pixel[0].abs_diff(pixel[1]).max(pixel[1].abs_diff(pixel[2])) > 40;
        let colors: std::collections::HashSet<_> = pixels.iter().filter(is_saturated).collect();
        colors.len() > 3 || pixels.windows(2).filter(|pair| pair[0] != pair[1]).count() > pixels.len() / 6
    }

    /// Runs `script` as xdotool arguments.
    pub fn run_xdotool(&self, script: &str) {
        assert!(
            self.create_command("xdotool").args(script.split_whitespace()).status().unwrap().success(),
            "xdotool {script}"
        );
    }

    pub fn type_text(&self, text: &str) {
        assert!(self.create_command("xdotool").args(["type", "--", text]).status().unwrap().success());
    }

    /// Waits up to 60 s for a window whose title matches the pattern `title`, and returns its id.
    pub fn wait_for_window(&self, title: &str) -> String {
        let output = self
            .create_command("timeout")
            .args(["60", "xdotool", "search", "--sync", "--onlyvisible", "--name", title])
            .output()
            .unwrap();
        String::from_utf8_lossy(&output.stdout)
            .lines()
            .next()
            .unwrap_or_else(|| panic!("no window title matches {title}"))
            .into()
    }
}
