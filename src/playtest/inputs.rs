//! The inputs file: lines of `TICKS BUTTONS`, and facts about a playtest.

use std::fmt;

use super::suggestions::find_similar_name;
use crate::Keyword;
use crate::engine::{Button, Direction, Input, TICK_RATE};
use crate::format::{FormatError, Result, decode_text, excerpt};
use crate::geometry::{DVec2, IVec2};

/// A day of play.
const MAX_TICKS: u64 = 24 * 3600 * TICK_RATE as u64;

/// What a playtest must come to.
#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    /// The level is won.
    Won,
    /// The player dies for good.
    Died,
    /// The player leaves for this map, as the door names it.
    Left(String),
    /// The player is alive at the end, with its feet within a tile of this point on the last map entered.
    Reached(DVec2),
}

/// Recorded inputs, with what they were recorded on and what they achieved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Playtest {
    /// The map's file, relative to the directory of the inputs file.
    pub map: Option<String>,
    /// The preset that it was played by, if not the map's own.
    pub preset: Option<String>,
    /// Where the player's feet start, if not where the level has them.
    pub start: Option<DVec2>,
    /// The way that the player faces at the start, if not as the level has it.
    pub facing: Option<Direction>,
    /// The items that the player starts with.
    pub items: Vec<(String, i32)>,
    /// The values that game variables start with.
    pub variables: Vec<(String, f64)>,
    /// Whether it is of version 2, which always continues on the next map. Version 1 ends at the first exit if it
    /// expects an exit or nothing.
    pub spans_maps: bool,
    /// The maps that were entered, relative to the first map, each with the number of ticks played before.
    pub entries: Vec<(u32, String)>,
    /// What it must come to.
    pub expected: Option<Expected>,
    /// Where the player's feet were at some ticks, which shows where a replay first diverges.
    pub waypoints: Vec<(u32, DVec2)>,
    /// In a tester's run: each map that was entered, after the [fingerprint](crate::project::Stage::compute_fingerprint)
    /// that it had.
    pub fingerprints: Vec<(u64, String)>,
    /// In a tester's run: the tick of each death, and where the player's feet were.
    pub deaths: Vec<(u32, DVec2)>,
    /// As `deaths`, for attempts that a restart of the map has discarded. The tick only identifies the map.
    pub discarded_deaths: Vec<(u32, DVec2)>,
    /// Inputs, each with the ticks that it lasts.
    pub spans: Vec<(u32, Input)>,
}

fn pair<T: std::str::FromStr>(text: &str) -> Option<(T, T)> {
    let (x, y) = text.split_once(',')?;
    Some((x.trim().parse().ok()?, y.trim().parse().ok()?))
}

fn point(text: &str) -> Option<DVec2> {
    pair(text).map(DVec2::from).filter(|point| point.abs().max_element() < 1e12 && point.is_finite())
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// A name, which is in JSON's quotes if it would not survive on a line as it is.
fn unquoted(text: &str) -> Option<String> {
    if text.starts_with('"') {
        serde_json::Deserializer::from_str(text).into_iter().next()?.ok()
    } else {
        text.split(" #").next().map(|name| name.trim_end().into())
    }
}

fn quoted(name: &str) -> String {
    let is_plain =
        name.trim() == name && !name.is_empty() && !name.contains(|c: char| c.is_control() || c == '#' || c == '"');
    if is_plain { name.into() } else { serde_json::Value::from(name).to_string() }
}

fn parse_input(text: &str) -> std::result::Result<Input, String> {
    let mut input = Input::default();
    let text = text.to_lowercase();
    let words = text
        .split('+')
        .flat_map(|part| part.split(move |c: char| !part.contains(':') && (c == ',' || c.is_whitespace())));
    for word in words.map(str::trim).filter(|word| !["", "-"].contains(word)) {
        match (Button::from_word(word), word.strip_prefix("goto:").and_then(pair)) {
            (Some(button), _) => input = input.with(button),
            (_, Some(cell)) => input.goto = Some(IVec2::from(cell)),
            _ => {
                return Err(format!(
                    "{} is not one of left, right, up, down, jump, run, action, goto:X,Y and -",
                    excerpt(word)
                ));
            }
        }
    }
    Ok(input)
}

impl Playtest {
    /// Reads an inputs file. [`Display`](fmt::Display) writes one.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes)?;
        let mut playtest = Self::default();
        for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            playtest.read_line(line.trim()).map_err(|cause| FormatError { line: Some(number), cause })?;
        }
        if playtest.spans.iter().map(|(ticks, _)| u64::from(*ticks)).sum::<u64>() > MAX_TICKS {
            return Err(FormatError::new(format!("it lasts longer than the limit of {MAX_TICKS} ticks")));
        }
        Ok(playtest)
    }

    fn read_line(&mut self, line: &str) -> std::result::Result<(), String> {
        let (word, rest) = split_word(line.split('#').next().unwrap_or_default().trim());
        let (word, whole_rest) = (word.to_lowercase(), split_word(line).1);
        let malformed = || format!("{} is not a valid `{word}` line", excerpt(line));
        match word.as_str() {
            "" => {}
            "version" if rest == "1" => {}
            "version" if rest == "2" => self.spans_maps = true,
            "version" => {
                return Err(format!("its version is {}, and this Playtile reads versions 1 and 2", excerpt(rest)));
            }
            "map" => self.map = Some(unquoted(whole_rest).ok_or_else(malformed)?),
            "preset" => self.preset = Some(unquoted(whole_rest).ok_or_else(malformed)?),
            "start" => self.start = Some(point(rest).ok_or_else(malformed)?),
            "facing" => self.facing = Some(Direction::from_word(&rest.to_lowercase()).ok_or_else(malformed)?),
            "item" => {
                let (count, name) = split_word(whole_rest);
                self.items.push(unquoted(name).zip(count.parse().ok()).ok_or_else(malformed)?);
            }
            // In version 1 these two are facts for other tools.
            "variable" if self.spans_maps => {
                let (value, name) = split_word(whole_rest);
                let value = value.parse().ok().filter(|value: &f64| value.is_finite());
                self.variables.push(unquoted(name).zip(value).ok_or_else(malformed)?);
            }
            "enter" if self.spans_maps => {
                let (tick, map) = split_word(whole_rest);
                self.entries.push(tick.parse().ok().zip(unquoted(map)).ok_or_else(malformed)?);
            }
            "at" => {
                let (tick, place) = split_word(rest);
                self.waypoints.push(tick.parse().ok().zip(point(place)).ok_or_else(malformed)?);
            }
            // Other tools may use these words, so a line of another form is ignored.
            "level" => {
                let (fingerprint, map) = split_word(whole_rest);
                let fingerprint = u64::from_str_radix(fingerprint, 16).ok().filter(|_| fingerprint.len() == 16);
                self.fingerprints.extend(fingerprint.zip(unquoted(map)));
            }
            "death" | "discarded-death" => {
                let (tick, feet) = split_word(rest);
                let deaths = if word == "death" { &mut self.deaths } else { &mut self.discarded_deaths };
                deaths.extend(tick.parse().ok().zip(point(feet)));
            }
            "expect" => {
                self.expected = Some(match split_word(&rest.to_lowercase()) {
                    ("won", "") => Expected::Won,
                    ("died", "") => Expected::Died,
                    ("left", _) => Expected::Left(unquoted(split_word(whole_rest).1).ok_or_else(malformed)?),
                    ("reached", place) => Expected::Reached(point(place).ok_or_else(malformed)?),
                    _ => return Err(malformed()),
                });
            }
            // Other facts are for other tools, but buttons without a count and misspelt facts are mistakes.
            _ if word.starts_with(char::is_alphabetic) && parse_input(&word).is_err() => {
                if let Some(similar) = find_similar_name(&word, ["version", "preset", "start", "facing", "expect"]) {
                    return Err(format!("{} is not a known fact; did you mean `{similar}`?", excerpt(&word)));
                }
            }
            _ => {
                let ticks = word
                    .parse()
                    .map_err(|_| format!("{} must start with a number of ticks, as in `10 right`", excerpt(line)))?;
                self.spans.push((ticks, parse_input(rest)?));
            }
        }
        Ok(())
    }

    /// One input per tick.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.spans.iter().flat_map(|&(ticks, input)| std::iter::repeat_n(input, ticks as usize))
    }

    /// Replaces the inputs with these, one per tick.
    pub fn set_inputs(&mut self, inputs: &[Input]) {
        self.spans = inputs.chunk_by(|a, b| a == b).map(|span| (span.len() as u32, span[0])).collect();
    }
}

impl fmt::Display for Playtest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "version {}", if self.spans_maps { 2 } else { 1 })?;
        for (word, name) in [("map", &self.map), ("preset", &self.preset)] {
            if let Some(name) = name {
                writeln!(f, "{word} {}", quoted(name))?;
            }
        }
        if let Some(start) = self.start {
            writeln!(f, "start {},{}", start.x, start.y)?;
        }
        if let Some(facing) = self.facing {
            writeln!(f, "facing {}", facing.word())?;
        }
        self.items.iter().try_for_each(|(name, count)| writeln!(f, "item {count} {}", quoted(name)))?;
        for (name, value) in &self.variables {
            writeln!(f, "variable {value} {}", quoted(name))?;
        }
        match &self.expected {
            None => {}
            Some(Expected::Won) => writeln!(f, "expect won")?,
            Some(Expected::Died) => writeln!(f, "expect died")?,
            Some(Expected::Left(map)) => writeln!(f, "expect left {}", quoted(map))?,
            Some(Expected::Reached(feet)) => writeln!(f, "expect reached {:.0},{:.0}", feet.x, feet.y)?,
        }
        for (tick, map) in &self.entries {
            writeln!(f, "enter {tick} {}", quoted(map))?;
        }
        for (fingerprint, map) in &self.fingerprints {
            writeln!(f, "level {fingerprint:016x} {}", quoted(map))?;
        }
        for (word, deaths) in [("death", &self.deaths), ("discarded-death", &self.discarded_deaths)] {
            for (tick, feet) in deaths {
                writeln!(f, "{word} {tick} {:.0},{:.0}", feet.x, feet.y)?;
            }
        }
        for (ticks, input) in &self.spans {
            let held =
                Button::WORDS.iter().filter(|(button, _)| input.holds(*button)).map(|(_, word)| word.to_string());
            let words: Vec<_> = held.chain(input.goto.map(|cell| format!("goto:{},{}", cell.x, cell.y))).collect();
            writeln!(f, "{ticks} {}", if words.is_empty() { "-".into() } else { words.join("+") })?;
        }
        self.waypoints.iter().try_for_each(|(tick, feet)| writeln!(f, "at {tick} {:.0},{:.0}", feet.x, feet.y))
    }
}
