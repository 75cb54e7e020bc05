//! Drives headless Chromium through the DevTools protocol, over a pipe.
#![allow(dead_code, reason = "the tests and the benchmark each use a part of this")]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

const TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
                     --disable-background-networking --disable-component-update --disable-sync --mute-audio";

/// A browser with a new profile and one tab.
pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session_id: Option<String>,
    command_count: u64,
    /// The protocol's events so far.
    pub events: Vec<Value>,
    _profile: TempDir,
}

/// Whether this process, which has just created `directory`, runs as root.
fn is_root(directory: &Path) -> bool {
    std::cfg_select! {
        unix => std::os::unix::fs::MetadataExt::uid(&directory.metadata().unwrap()) == 0,
        _ => !directory.exists(),
    }
}

pub fn format_file_url(path: &Path) -> String {
    format!("file://{}", path.display())
}

impl Browser {
    /// Starts the `chromium` on `PATH`, with a viewport of `width` by `height` pixels.
    pub fn launch(width: u32, height: u32) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        // Chromium reads commands from descriptor 3, and writes to descriptor 4.
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1"#, "sh"]).args(FLAGS.split_whitespace());
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        command.args(is_root(profile.path()).then_some("--no-sandbox")).arg("about:blank");
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            for message in output.split(0).map_while(Result::ok) {
                _ = sender.send(serde_json::from_slice(&message).unwrap());
            }
        });
        let mut browser =
            Self { process, messages, session_id: None, command_count: 0, events: Vec::new(), _profile: profile };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let session = browser.call("Target.attachToTarget", json!({ "targetId": target["targetId"], "flatten": true }));
        browser.session_id = session["sessionId"].as_str().map(String::from);
        for method in ["Page.enable", "Network.enable", "Runtime.enable"] {
            browser.call(method, json!({}));
        }
        browser.set_viewport(width, height, 1.0);
        browser
    }

    /// Sends a command, and returns its result.
    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.command_count += 1;
        let mut request = json!({ "id": self.command_count, "method": method, "params": parameters });
        if let Some(session_id) = &self.session_id {
            request["sessionId"] = json!(session_id);
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let Ok(mut message) = self.messages.recv_timeout(TIMEOUT) else {
                panic!("no response to {method}; is `chromium` installed?");
            };
            if message["id"] == self.command_count {
                assert!(message["error"].is_null(), "{method}: {}", message["error"]);
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    /// Sets the size of the viewport in CSS pixels, and the device pixels per CSS pixel.
    pub fn set_viewport(&mut self, width: u32, height: u32, pixel_ratio: f64) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": pixel_ratio, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// Runs `source` in every document that is opened from now on, before its own scripts.
    pub fn add_init_script(&mut self, source: &str) {
        self.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
    }

    /// Opens the file at `path`, and waits until the JavaScript `condition` is true there.
    pub fn open_file(&mut self, path: &Path, condition: &str) {
        self.evaluate("window.isPreviousDocument = true");
        self.call("Page.navigate", json!({ "url": format_file_url(path) }));
        self.wait_until(&format!("!window.isPreviousDocument && ({condition})"));
    }

    /// Returns the value of the JavaScript `expression`, awaited if it is a promise.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let parameters = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut response = self.call("Runtime.evaluate", parameters);
        assert!(response["exceptionDetails"].is_null(), "{expression}: {}", response["exceptionDetails"]);
        response["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        for _ in 0..TIMEOUT.div_duration_f64(POLL_INTERVAL) as u32 {
            if self.evaluate(&format!("!!({condition})")) == true {
                return;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        panic!("timed out waiting until {condition}; the page shows {}", self.evaluate("document.body.innerText"));
    }

    /// Sends a trusted key event. `code` is a value of `KeyboardEvent.code`.
    pub fn set_key(&mut self, code: &str, is_down: bool) {
        self.call("Input.dispatchKeyEvent", json!({ "type": if is_down { "keyDown" } else { "keyUp" }, "code": code }));
    }

    pub fn press_key(&mut self, code: &str) {
        self.set_key(code, true);
        self.set_key(code, false);
    }

    pub fn click_position(&mut self, x: f64, y: f64) {
        for event_type in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": event_type, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Returns the centre of the first visible element that matches `selector` and has the text `label`.
    #[track_caller]
    pub fn find_element_center(&mut self, selector: &str, label: &str) -> [f64; 2] {
        let center = self.evaluate(&format!(
            "[...document.querySelectorAll({selector:?})]
                .filter((element) => element.textContent === {label:?} && element.checkVisibility())
                .map((element) => element.getBoundingClientRect())
                .map((box) => [box.x + box.width / 2, box.y + box.height / 2])[0]"
        ));
        serde_json::from_value(center).unwrap_or_else(|_| panic!("no visible {selector} has the text {label:?}"))
    }

    #[track_caller]
    pub fn click_button(&mut self, label: &str) {
        let [x, y] = self.find_element_center("button", label);
        self.click_position(x, y);
    }

    pub fn capture_screenshot(&mut self) -> image::RgbaImage {
        let response = self.call("Page.captureScreenshot", json!({ "optimizeForSpeed": true }));
        let png = BASE64_STANDARD.decode(response["data"].as_str().unwrap()).unwrap();
        image::load_from_memory(&png).unwrap().into_rgba8()
    }

    /// Returns the parameters of each event named `method` so far.
    pub fn list_events(&self, method: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["method"] == method).map(|event| &event["params"]).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // `wait` closes the pipe, upon which Chromium ends its child processes and exits.
        _ = self.process.wait();
    }
}
