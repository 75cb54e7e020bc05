//! Real audio output, recorded from the null sink of a private PulseAudio server.

use std::f64::consts::TAU;
use std::fs;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use playtile::devices::Devices;
use playtile::engine::{Input, Start};
use playtile::playthrough::Playthrough;
use playtile::project::{SoundSource, Workspace};
use serde_json::json;

use crate::fixture::wait_until;
use crate::level_builder::LevelBuilder;
use crate::screen::{ChildGuard, VirtualDisplay};

#[path = "../../../examples/synth/mod.rs"]
#[allow(dead_code, reason = "only the WAV encoder is used")]
mod synth;

/// The rate of the test's sound files and of the recording.
const SAMPLE_RATE: usize = 16_000;
/// The samples in one measurement: 0.1 s, which holds whole periods of both tones.
const BLOCK_LENGTH: usize = SAMPLE_RATE / 10;
const MUSIC_HERTZ: f64 = 440.0;
const JUMP_HERTZ: f64 = 1500.0;
const TONE_AMPLITUDE: f64 = 0.5;

/// A server with one null sink, and a recorder of that sink.
struct NullSink {
    directory: PathBuf,
    _processes: [ChildGuard; 2],
}

impl NullSink {
    /// Starts the server on the socket `pulse.socket` in `directory`.
    fn start(directory: &Path) -> Self {
        let socket_path = get_socket_path(directory);
        _ = fs::remove_file(&socket_path);
        let create_command = |program| {
            let mut command = Command::new(program);
            command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).stderr(Stdio::null());
            command.env("HOME", directory).env("XDG_RUNTIME_DIR", directory);
            command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", directory.display()));
            command
        };
        let server = create_command("pulseaudio")
            .args([
                "-n",
                "--exit-idle-time=-1",
                "--use-pid-file=no",
                "--disable-shm",
                "--realtime=no",
                "--high-priority=no",
            ])
            .args(["-L", "module-null-sink sink_name=test rate=48000 norewinds=1", "-L"])
            .arg(format!("module-native-protocol-unix auth-anonymous=1 socket={}", socket_path.display()))
            .spawn();
        let server = ChildGuard(server.expect("pulseaudio is installed"));
        wait_until(|| socket_path.exists());
        let recorder = create_command("parec")
            .args(["--device=test.monitor", "--format=float32le", "--channels=1", "--latency-msec=20"])
            .args([format!("--rate={SAMPLE_RATE}"), format!("--server=unix:{}", socket_path.display())])
            .stdout(fs::File::create(directory.join("recording")).unwrap())
            .spawn();
        let sink = Self { directory: directory.into(), _processes: [ChildGuard(recorder.unwrap()), server] };
        wait_until(|| sink.count_blocks() > 0);
        sink
    }

    fn count_blocks(&self) -> usize {
        fs::metadata(self.directory.join("recording")).unwrap().len() as usize / (4 * BLOCK_LENGTH)
    }

    /// Returns the amplitudes of the music's and the jump's tone in each block from `first_block` on.
    fn measure_tones(&self, first_block: usize) -> Vec<[f64; 2]> {
        let bytes = fs::read(self.directory.join("recording")).unwrap();
        let measure_tone = |block: &[u8], hertz: f64| {
            let mut sum = glam::DVec2::ZERO;
            for (index, sample) in block.as_chunks().0.iter().enumerate() {
                let angle = TAU * hertz * index as f64 / SAMPLE_RATE as f64;
                sum += glam::DVec2::from_angle(angle) * f64::from(f32::from_le_bytes(*sample));
            }
            2.0 * sum.length() / BLOCK_LENGTH as f64
        };
        let blocks = bytes.as_chunks::<{ 4 * BLOCK_LENGTH }>().0.iter().skip(first_block);
        blocks.map(|block| [MUSIC_HERTZ, JUMP_HERTZ].map(|hertz| measure_tone(block, hertz))).collect()
    }

    /// Calls `run_frame` until three new blocks in a row have the two tones at the `expected_gains`.
    #[track_caller]
    fn wait_for_gains(&self, expected_gains: [f64; 2], mut run_frame: impl FnMut()) {
        let is_expected = |amplitudes: &[f64; 2]| {
            let expected_amplitudes = expected_gains.map(|gain| gain * TONE_AMPLITUDE);
            amplitudes
                .iter()
                .zip(expected_amplitudes)
                .all(|(actual, expected)| (actual - expected).abs() <= 0.1 * expected + 0.002)
        };
        let mut next_block = self.count_blocks();
        let mut matching_count = 0;
        wait_until(|| {
            run_frame();
            for amplitudes in self.measure_tones(next_block) {
                matching_count = if is_expected(&amplitudes) || matching_count >= 3 { matching_count + 1 } else { 0 };
                next_block += 1;
            }
            matching_count >= 3
        });
    }
}

fn get_socket_path(directory: &Path) -> PathBuf {
    directory.join("pulse.socket")
}

/// Saves a level whose music and jump are pure tones, and returns its path.
fn save_game(directory: &Path) -> PathBuf {
    for (name, hertz, block_count) in [("music.wav", MUSIC_HERTZ, 2), ("jump.wav", JUMP_HERTZ, 10)] {
        let compute_sample = |index| TONE_AMPLITUDE * (TAU * hertz * index as f64 / SAMPLE_RATE as f64).sin();
        let samples: Vec<f64> = (0..block_count * BLOCK_LENGTH).map(compute_sample).collect();
        fs::write(directory.join(name), synth::encode_wav(&samples)).unwrap();
    }
    let rules = json!({ "title": "Tones", "sounds": { "jump": "jump.wav" }, "music": { "default": "music.wav" } });
    LevelBuilder::flat().rules(rules).save(directory, "level.tmx")
}

/// A game after its first tick, with an output to the socket in its directory.
struct AudioFixture {
    workspace: Workspace,
    playthrough: Playthrough,
    devices: Devices,
}

impl AudioFixture {
    fn new(directory: &Path) -> Self {
        let workspace = Workspace::default();
        let mut playthrough = Playthrough::new(workspace.stage(&save_game(directory)).unwrap(), Start::default());
        playthrough.step(Input::default());
        let mut devices = Devices::default();
        devices.audio = playtile::devices::AudioOutput::connect(&get_socket_path(directory));
        devices.settings.volume = 1.0;
        devices.settings.music_volume = 1.0;
        Self { workspace, playthrough, devices }
    }

    fn run_frame(&mut self, is_paused: bool, sounds: Vec<SoundSource>) {
        self.devices.play_audio(&self.workspace.assets, Some(&self.playthrough), is_paused, sounds);
    }

    fn get_jump(&self) -> SoundSource {
        self.playthrough.stage().project.rules.sounds["jump"].clone()
    }
}

#[test]
fn a_missing_or_unresponsive_server_does_not_block_the_caller() {
    let directory = tempfile::tempdir().unwrap();
    let mut fixture = AudioFixture::new(directory.path());
    wait_until(|| {
        fixture.run_frame(false, vec![fixture.get_jump()]);
        fixture.devices.audio.get_device_error().is_some_and(|error| error.contains("pulse.socket"))
    });

    let listener = UnixListener::bind(get_socket_path(directory.path())).unwrap();
    fixture.devices.audio.start_preview(
        &fixture.workspace.assets,
        &fixture.playthrough.stage().project.rules.sounds["jump"],
        1.0,
    );
    let (connection, _) = listener.accept().unwrap();
    // The output now waits for a reply that never comes.
    for _ in 0..1000 {
        fixture.run_frame(false, vec![fixture.get_jump()]);
    }
    drop((listener, connection));
    wait_until(|| fixture.devices.audio.get_previewed_path().is_none());
    assert_eq!(fixture.devices.take_errors(), []);
}

#[test]
#[ignore = "needs pulseaudio and parec"]
fn volume_mute_pause_and_preview_reach_the_sink_and_survive_a_restart() {
    let directory = tempfile::tempdir().unwrap();
    let mut fixture = AudioFixture::new(directory.path());
    let sink = NullSink::start(directory.path());
    sink.wait_for_gains([1.0, 0.0], || fixture.run_frame(false, Vec::new()));

    fixture.devices.settings.music_volume = 0.5;
    fixture.run_frame(false, vec![SoundSource { volume: 0.5, ..fixture.get_jump() }]);
    sink.wait_for_gains([0.25, 0.5], || fixture.run_frame(false, Vec::new()));
    sink.wait_for_gains([0.0, 0.0], || fixture.run_frame(true, vec![fixture.get_jump()]));
    sink.wait_for_gains([0.25, 0.0], || fixture.run_frame(false, Vec::new()));

    fixture.devices.settings.muted = true;
    sink.wait_for_gains([0.0, 0.0], || fixture.run_frame(false, vec![fixture.get_jump()]));
    let jump = fixture.get_jump();
    fixture.devices.audio.start_preview(&fixture.workspace.assets, &jump, 0.8);
    sink.wait_for_gains([0.0, 0.8], || {});
    wait_until(|| fixture.devices.audio.get_previewed_path().is_none());

    fixture.devices.settings.muted = false;
    sink.wait_for_gains([0.25, 0.0], || fixture.run_frame(false, Vec::new()));
    drop(sink);
    let sink = NullSink::start(directory.path());
    sink.wait_for_gains([0.25, 0.0], || fixture.run_frame(false, Vec::new()));
    // A minimized window runs no frames.
    sink.wait_for_gains([0.0, 0.0], || {});
}

#[test]
#[ignore = "needs pulseaudio, parec, Xvfb, openbox and xdotool"]
fn the_editor_and_the_game_window_play_to_the_sink() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    let map_path = save_game(directory);
    let sink = NullSink::start(directory);
    let display = VirtualDisplay::start();
    fs::create_dir(directory.join("playtile")).unwrap();
    fs::write(
        directory.join("playtile/player.json"),
        r#"{ "volume": 1, "music_volume": 0.5, "bindings": { "KeyK": "jump" } }"#,
    )
    .unwrap();
    for arguments in [&[][..], &["play"]] {
        let mut command = display.create_command(env!("CARGO_BIN_EXE_playtile"));
        command.args(arguments).arg(&map_path).env("XDG_CONFIG_HOME", directory).env("XDG_STATE_HOME", directory);
        command.env("PULSE_SERVER", format!("unix:{}", get_socket_path(directory).display()));
        let _process = ChildGuard(command.spawn().unwrap());
        let is_editor = arguments.is_empty();
        let window = display.wait_for_window(if is_editor { "level.tmx " } else { "Tones" });
        display.run_xdotool(&format!("windowactivate --sync {window} {}", if is_editor { "key F5" } else { "" }));
        sink.wait_for_gains([0.25, 0.0], || {});
        display.run_xdotool("sleep 0.5 key k");
        sink.wait_for_gains([0.25, 1.0], || {});
        display.run_xdotool("key F6");
        sink.wait_for_gains([0.0, 0.0], || {});
    }
}
