//! Renders the scores in `assets/synth` to WAV files. `assets/synth/README.md` describes their format.
//!
//! It uses only arithmetic and `libm`, so the files are identical on every platform.

const SAMPLE_RATE: u32 = 16_000;
/// Each sample is the mean of this many, which suppresses aliasing.
const OVERSAMPLING: usize = 4;
/// The ramp at both ends of a note, which prevents clicks.
const RAMP_SECONDS: f64 = 0.003;
const NOTE_NAMES: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];

type Result<T> = std::result::Result<T, String>;

struct Note {
    first_step: usize,
    step_count: usize,
    /// The pitches at its start and its end, as MIDI numbers.
    pitches: [f64; 2],
}

struct Voice {
    /// Returns the amplitude, from -1 to 1, after a number of periods.
    waveform: fn(f64) -> f64,
    volume: f64,
    /// The rate of the exponential decay of each note, per second.
    decay: f64,
    notes: Vec<Note>,
    step_count: usize,
}

struct Score {
    path: String,
    step_seconds: f64,
    voices: Vec<Voice>,
}

/// Returns a pseudo-random level that changes 8 times in each period.
fn sample_noise(phase: f64) -> f64 {
    let hash = ((phase * 8.0) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((hash ^ (hash >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 48) as f64 / 32768.0 - 1.0
}

fn parse_waveform(name: &str) -> Result<fn(f64) -> f64> {
    Ok(match name {
        "square" => |phase| if phase.fract() < 0.5 { 1.0 } else { -1.0 },
        "pulse" => |phase| if phase.fract() < 0.25 { 1.0 } else { -1.0 / 3.0 },
        "triangle" => |phase| 1.0 - 4.0 * ((phase + 0.25).fract() - 0.5).abs(),
        "noise" => sample_noise,
        _ => return Err(format!("expected square, pulse, triangle or noise, found `{name}`")),
    })
}

fn parse_number(text: &str) -> Result<f64> {
    text.parse().map_err(|_| format!("expected a number, found `{text}`"))
}

fn parse_pitch(text: &str) -> Result<f64> {
    let name = text.trim_end_matches(|character: char| character.is_ascii_digit());
    let semitone = NOTE_NAMES.iter().position(|note_name| *note_name == name);
    let semitone = semitone.ok_or_else(|| format!("expected a note such as `C#4`, found `{text}`"))?;
    Ok(12.0 * (parse_number(&text[name.len()..])? + 1.0) + semitone as f64)
}

impl Voice {
    fn add_step(&mut self, word: &str) -> Result<()> {
        match word {
            "|" => return Ok(()),
            "." => {}
            "-" => self.notes.last_mut().ok_or("`-` has no note to extend")?.step_count += 1,
            _ => {
                let (start, end) = word.split_once('>').unwrap_or((word, word));
                let pitches = [parse_pitch(start)?, parse_pitch(end)?];
                self.notes.push(Note { first_step: self.step_count, step_count: 1, pitches });
            }
        }
        self.step_count += 1;
        Ok(())
    }

    fn mix_note(&self, [start_pitch, end_pitch]: [f64; 2], samples: &mut [f64]) {
        let sample_rate = f64::from(SAMPLE_RATE);
        let sample_count = samples.len() as f64;
        let pitch_factor = libm::exp2((end_pitch - start_pitch) / 12.0 / sample_count);
        let decay_factor = libm::exp(-self.decay / sample_rate);
        let mut frequency = 440.0 * libm::exp2((start_pitch - 69.0) / 12.0);
        let mut amplitude = self.volume;
        let mut phase = 0.0;
        for (index, sample) in samples.iter_mut().enumerate() {
            let ramp = ((index as f64).min(sample_count - index as f64) / sample_rate / RAMP_SECONDS).min(1.0);
            for _ in 0..OVERSAMPLING {
                *sample += (self.waveform)(phase) * amplitude * ramp / OVERSAMPLING as f64;
                phase += frequency / sample_rate / OVERSAMPLING as f64;
            }
            frequency *= pitch_factor;
            amplitude *= decay_factor;
        }
    }
}

impl Score {
    /// Mixes the voices. One that is shorter than the longest repeats.
    fn render_samples(&self) -> Vec<f64> {
        let step_length = (self.step_seconds * f64::from(SAMPLE_RATE)).round() as usize;
        let step_count = self.voices.iter().map(|voice| voice.step_count).max().unwrap_or(0);
        let mut samples = vec![0.0; step_count * step_length];
        for voice in self.voices.iter().filter(|voice| voice.step_count > 0) {
            for repetition in samples.chunks_mut(voice.step_count * step_length) {
                for note in &voice.notes {
                    let range = note.first_step * step_length..(note.first_step + note.step_count) * step_length;
                    if let Some(note_samples) = repetition.get_mut(range) {
                        voice.mix_note(note.pitches, note_samples);
                    }
                }
            }
        }
        samples
    }
}

/// Encodes `samples`, from -1 to 1, as 8-bit mono PCM.
pub fn encode_wav(samples: &[f64]) -> Vec<u8> {
    let padded_length = samples.len().next_multiple_of(2);
    let mut bytes = [b"RIFF", &(36 + padded_length as u32).to_le_bytes(), b"WAVE", b"fmt "].map(|tag| *tag).concat();
    // The chunk's length, PCM with one channel, frames and bytes per second, and 1-byte frames of 8 bits.
    for field in [16, 1 | 1 << 16, SAMPLE_RATE, SAMPLE_RATE, 1 | 8 << 16] {
        bytes.extend(field.to_le_bytes());
    }
    bytes.extend(b"data");
    bytes.extend((samples.len() as u32).to_le_bytes());
    bytes.extend(samples.iter().map(|sample| (128.0 + 127.0 * sample).round() as u8));
    bytes.resize(44 + padded_length, 0);
    bytes
}

fn parse_line(scores: &mut Vec<Score>, line: &str) -> Result<()> {
    let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    if let ["file", path, step_seconds] = words[..] {
        scores.push(Score { path: path.into(), step_seconds: parse_number(step_seconds)?, voices: Vec::new() });
        return Ok(());
    }
    let mut steps = &words[..];
    if let ["voice", waveform, volume, decay, ..] = words[..] {
        let (waveform, volume, decay) = (parse_waveform(waveform)?, parse_number(volume)?, parse_number(decay)?);
        let voice = Voice { waveform, volume, decay, notes: Vec::new(), step_count: 0 };
        scores.last_mut().ok_or("expected `file` before `voice`")?.voices.push(voice);
        steps = &words[4..];
    }
    for word in steps {
        let voice = scores.last_mut().and_then(|score| score.voices.last_mut());
        voice.ok_or("expected `voice` before notes")?.add_step(word)?;
    }
    Ok(())
}

/// Returns the path, relative to `assets`, and the content of each file that `source` describes.
pub fn render_scores(source: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let mut scores = Vec::new();
    for (line_number, line) in (1..).zip(source.lines()) {
        parse_line(&mut scores, line).map_err(|cause| format!("line {line_number}: {cause}"))?;
    }
    let mut files = Vec::new();
    for score in scores {
        let samples = score.render_samples();
        let peak = samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
        if peak > 1.0 {
            return Err(format!("{}: peak amplitude is {peak:.2}, expected at most 1", score.path));
        }
        files.push((score.path, encode_wav(&samples)));
    }
    Ok(files)
}
