//! What Aseprite adds to TexturePacker's layout: tags and slices.
//!
//! A sheet can be packed from several source files. Their tags and slices are listed together, each counting frames
//! from the start of its own file, and only the frame names tell the files apart.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grouping::split_frame_number;
use super::{Animation, Atlas, Frame, Node};
use crate::format::{Result, excerpt, limits};
use crate::geometry::{DVec2, IRect};

/// Escapes the control characters that Aseprite writes unescaped in JSON strings. Line numbers are preserved.
pub fn escape_control_characters(json: &str) -> Cow<'_, str> {
    let mut escaped = String::new();
    let mut copied_length = 0;
    let mut in_string = false;
    let mut after_backslash = false;
    let mut newline_count = 0;
    for (offset, byte) in json.bytes().enumerate() {
        match byte {
            _ if after_backslash => after_backslash = false,
            b'\\' if in_string => after_backslash = true,
            b'"' => {
                in_string = !in_string;
                if newline_count > 0 {
                    escaped.push_str(&json[copied_length..=offset]);
                    escaped.push_str(&"\n".repeat(std::mem::take(&mut newline_count)));
                    copied_length = offset + 1;
                }
            }
            ..b' ' if in_string => {
                _ = write!(escaped, "{}\\u{byte:04x}", &json[copied_length..offset]);
                copied_length = offset + 1;
                newline_count += usize::from(byte == b'\n');
            }
            _ => {}
        }
    }
    if copied_length == 0 { json.into() } else { (escaped + &json[copied_length..]).into() }
}

/// Consecutive frames with a common name stem.
struct FrameRun {
    stem: String,
    frames: Range<usize>,
}

/// The frames of a sheet, partitioned by their names.
struct SheetLayout {
    /// One run for each change of the name stem.
    runs: Vec<FrameRun>,
    /// One run for each source file: a change of the stem at which the frame numbers restart.
    files: Vec<FrameRun>,
    /// The number in each frame's name.
    numbers: Vec<Option<u64>>,
    /// Indices into `runs`, by the stem and by each suffix of it that starts a word.
    runs_by_suffix: FxHashMap<String, Vec<usize>>,
    /// The first index into `files` with each title.
    file_by_title: FxHashMap<String, usize>,
}

/// The longest name that is searched for words. It bounds the size of the indices.
const MAX_NAME_LENGTH: usize = 128;

/// The offsets of the word separators in `name`.
fn find_separators(name: &str) -> impl Iterator<Item = usize> {
    name.bytes()
        .take(MAX_NAME_LENGTH)
        .enumerate()
        .filter(|(_, byte)| b"-_ /.#:".contains(byte))
        .map(|(offset, _)| offset)
}

/// The source file's name in a stem of the form `title (layer) #tag`.
fn get_title(stem: &str) -> &str {
    let without_tag = stem.split_once(" #").map_or(stem, |(title, _)| title);
    without_tag.split_once(" (").map_or(without_tag, |(title, _)| title)
}

impl SheetLayout {
    fn new(frames: &[Frame]) -> Self {
        let mut runs: Vec<FrameRun> = Vec::new();
        let mut files: Vec<FrameRun> = Vec::new();
        let mut numbers: Vec<Option<u64>> = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let (stem, number) = split_frame_number(&frame.name);
            let starts_run = runs.last().is_none_or(|run| run.stem != stem);
            let starts_file =
                starts_run && numbers.last().is_none_or(|previous| previous.is_none() || number <= *previous);
            for (partition, starts) in [(&mut runs, starts_run), (&mut files, starts_file)] {
                match partition.last_mut() {
                    Some(run) if !starts => run.frames.end = index + 1,
                    _ => partition.push(FrameRun { stem: stem.into(), frames: index..index + 1 }),
                }
            }
            numbers.push(number);
        }
        let mut runs_by_suffix = FxHashMap::<String, Vec<usize>>::default();
        for (index, run) in runs.iter().enumerate() {
            for start in std::iter::once(0).chain(find_separators(&run.stem).take(8).map(|offset| offset + 1)) {
                runs_by_suffix.entry(run.stem[start..].into()).or_default().push(index);
            }
        }
        let mut file_by_title = FxHashMap::default();
        for (index, file) in files.iter().enumerate() {
            file_by_title.entry(get_title(&file.stem).into()).or_insert(index);
        }
        Self { runs, files, numbers, runs_by_suffix, file_by_title }
    }

    /// The file with the longest title that `name` starts or ends with, in whole words.
    fn find_named_file(&self, name: &str) -> Option<usize> {
        let parts = find_separators(name).flat_map(|offset| [&name[..offset], &name[offset + 1..]]).chain([name]);
        let title = parts.filter(|part| self.file_by_title.contains_key(*part)).max_by_key(|part| part.len())?;
        Some(self.file_by_title[title])
    }

    /// The number of frames that the source of `frames` has. `--ignore-empty` leaves gaps in their numbers.
    fn count_source_frames(&self, frames: &Range<usize>) -> usize {
        match (self.numbers[frames.start], self.numbers[frames.end - 1]) {
            (Some(0), Some(last)) if last < limits::ATLAS_FRAMES as u64 => frames.len().max(last as usize + 1),
            _ => frames.len(),
        }
    }

    /// The frames among `frames` that have the source frame numbers `numbers`.
    fn select_frames(&self, frames: &Range<usize>, numbers: &Range<usize>) -> Range<usize> {
        let has_gaps = self.count_source_frames(frames) > frames.len();
        let locate = |number: usize| {
            if has_gaps {
                frames.start + self.numbers[frames.clone()].partition_point(|other| *other < Some(number as u64))
            } else {
                frames.start + number.min(frames.len())
            }
        };
        locate(numbers.start)..locate(numbers.end)
    }
}

struct Tag<'v> {
    node: Node<'v>,
    name: &'v str,
    /// Frame numbers in its source file.
    numbers: Range<usize>,
    /// The run whose frames are named after the tag, if any.
    run: Option<usize>,
}

/// Counts frame references, because tags and slices can request the product of their count and the frame count.
struct ReferenceBudget<'v> {
    meta: Node<'v>,
    count: usize,
}

impl ReferenceBudget<'_> {
    fn add_references(&mut self, count: usize) -> Result<()> {
        self.count = self.count.saturating_add(count);
        if self.count > limits::ATLAS_FRAMES {
            let limit = limits::ATLAS_FRAMES;
            return Err(self.meta.error(format!("tags and slices span more frames than the limit of {limit}")));
        }
        Ok(())
    }
}

pub fn read_tags_and_slices(atlas: &mut Atlas, meta: Node) -> Result<()> {
    if atlas.frames.is_empty() {
        return Ok(());
    }
    if meta.list("frameTags").chain(meta.list("slices")).next().is_some() {
        let mut layout = SheetLayout::new(&atlas.frames);
        let mut budget = ReferenceBudget { meta, count: 0 };
        let tags = read_tags(meta, &layout, &mut budget)?;
        // Frame numbers also restart within one file, with `{tagframe}`. A tag longer than every run reveals that.
        let longest = layout.files.iter().map(|file| layout.count_source_frames(&file.frames)).max().unwrap_or(0);
        let spans_files =
            |tag: &Tag| tag.run.is_none() && (longest + 1..=atlas.frames.len()).contains(&tag.numbers.end);
        if tags.iter().any(spans_files) {
            layout.files = vec![FrameRun { stem: String::new(), frames: 0..atlas.frames.len() }];
            layout.file_by_title.clear();
        }
        add_animations(atlas, &tags, &layout, &mut budget)?;
        add_slices(atlas, meta, &layout, &mut budget)?;
    }
    group_equal_names(atlas);
    if let Some(title) = meta.get("title").and_then(|title| title.value.as_str()) {
        add_titled_clips(atlas, meta, title);
    }
    Ok(())
}

/// Adds to the sheet of one Aseprite file the animation `TITLE_TAG` for each tag, so that tags serve as the poses of the
/// sprite `title`. If the file has a single frame, each slice becomes a frame too.
fn add_titled_clips(atlas: &mut Atlas, meta: Node, title: &str) {
    for name in meta.list("frameTags").map(|tag| tag.text("name")) {
        if let Some(animation) = atlas.animations.get(name).cloned() {
            atlas.animations.insert(format!("{title}_{name}").into(), animation);
        }
    }
    let &[Frame { area: canvas, .. }] = &atlas.frames[..] else { return };
    for slice in meta.list("slices") {
        let Some((bounds, pivot)) = slice.list("keys").next().and_then(|key| read_slice_key(key).ok()) else {
            continue;
        };
        let area = bounds.intersection(canvas);
        if !area.is_empty() {
            let frame = Frame::plain(slice.text("name"), area);
            atlas.frames.push(Frame { size: bounds.size(), trim: area.min - bounds.min, pivot, ..frame });
        }
    }
}

/// Returns the bounds of a slice's key, and its pivot relative to them.
fn read_slice_key(key: Node) -> Result<(IRect, Option<DVec2>)> {
    let bounds = key.child("bounds")?;
    let area = IRect::new(bounds.pair("x", "y")?, bounds.pair("w", "h")?);
    Ok((area, key.get("pivot").and_then(|pivot| pivot.point("x", "y"))))
}

fn read_tags<'v>(meta: Node<'v>, layout: &SheetLayout, budget: &mut ReferenceBudget) -> Result<Vec<Tag<'v>>> {
    let mut tags = Vec::new();
    let mut assigned_runs = FxHashSet::default();
    for node in meta.list("frameTags") {
        let name = node.text("name");
        let from = node.int("from")?.max(0) as usize;
        let numbers = from..from.max(node.int("to")?.max(0) as usize + 1);
        let candidates = layout.runs_by_suffix.get(name).map_or(&[][..], Vec::as_slice);
        budget.add_references(candidates.len() / 8)?;
        let run = candidates
            .iter()
            .copied()
            .filter(|index| layout.runs[*index].frames.len() == numbers.len() && !assigned_runs.contains(index))
            .min_by_key(|index| layout.runs[*index].stem != name);
        assigned_runs.extend(run);
        tags.push(Tag { node, name, numbers, run });
    }
    Ok(tags)
}

fn add_animations(atlas: &mut Atlas, tags: &[Tag], layout: &SheetLayout, budget: &mut ReferenceBudget) -> Result<()> {
    let fits = |file: usize, tag: &Tag| tag.numbers.end <= layout.count_source_frames(&layout.files[file].frames);
    let mut file = 0;
    let mut previous: Option<&Tag> = None;
    let mut tagged_titles = FxHashSet::default();
    let mut unnamed_tags = Vec::new();
    let mut out_of_range_tags = Vec::new();
    for tag in tags {
        let mut qualified_name = None;
        let frames = if let Some(run) = tag.run.map(|index| &layout.runs[index]) {
            file = layout.files.partition_point(|file| file.frames.end <= run.frames.start);
            qualified_name = Some(run.stem.replace(" #", "_"));
            run.frames.clone()
        } else {
            if let Some(named_file) = layout.find_named_file(tag.name).filter(|&named_file| fits(named_file, tag)) {
                file = named_file;
            } else if layout.file_by_title.len() > 1 {
                // Aseprite lists a file's tags by ascending `from`, then by descending `to`.
                let get_order = |tag: &Tag| (tag.numbers.start, std::cmp::Reverse(tag.numbers.end));
                if previous.is_some_and(|previous| get_order(tag) <= get_order(previous)) || !fits(file, tag) {
                    let title = get_title(&layout.files[file].stem);
                    let is_next = |next: &usize| get_title(&layout.files[*next].stem) != title && fits(*next, tag);
                    let next = (file + 1..layout.files.len()).find(is_next);
                    budget.add_references((next.unwrap_or(layout.files.len()) - file) / 8)?;
                    file = next.unwrap_or(file);
                }
                qualified_name = Some(format!("{}_{}", get_title(&layout.files[file].stem), tag.name));
                unnamed_tags.push(tag.name);
            }
            if !fits(file, tag) {
                out_of_range_tags.push(tag.name);
            }
            layout.select_frames(&layout.files[file].frames, &tag.numbers)
        };
        previous = Some(tag);
        tagged_titles.insert(get_title(&layout.files[file].stem));
        if !frames.is_empty() {
            let animation = build_animation(tag.node, frames, budget)?;
            if let Some(name) = qualified_name.filter(|name| name != tag.name) {
                atlas.animations.entry(name.into()).or_insert_with(|| animation.clone());
            }
            atlas.animations.insert(tag.name.into(), animation);
        }
    }
    if !out_of_range_tags.is_empty() {
        atlas.warnings.push(format!(
            "tags refer to frames that are not in the sheet, which are skipped: {}; export all frames",
            join_names(&out_of_range_tags)
        ));
    }
    if !unnamed_tags.is_empty() && tagged_titles.len() < layout.file_by_title.len() {
        atlas.warnings.push(format!(
            "the source file of these tags is ambiguous, because some files have no tags: {}; export with \
             --tagname-format {{title}}_{{tag}}",
            join_names(&unnamed_tags)
        ));
    }
    Ok(())
}

fn join_names(names: &[&str]) -> String {
    names.iter().map(|name| excerpt(name)).collect::<Vec<_>>().join(", ")
}

/// Applies a tag's `direction` and `repeat` to its frames. In ping-pong, each pass counts as one repetition.
fn build_animation(tag: Node, frames: Range<usize>, budget: &mut ReferenceBudget) -> Result<Animation> {
    let direction = tag.text("direction");
    let is_ping_pong = direction.starts_with("pingpong") && frames.len() > 1;
    let repeat_count = tag.number("repeat").map(|count| count as usize).filter(|&count| count > 0);
    budget.add_references(frames.len().saturating_mul(repeat_count.unwrap_or(1)))?;
    let mut pass: Vec<usize> = frames.collect();
    if direction.ends_with("reverse") {
        pass.reverse();
    }
    let mut frames = pass.clone();
    for _ in 1..repeat_count.unwrap_or(if is_ping_pong { 2 } else { 1 }) {
        if is_ping_pong {
            pass.reverse();
        }
        frames.extend(&pass[usize::from(is_ping_pong)..]);
    }
    if is_ping_pong && repeat_count.is_none() {
        frames.pop();
    }
    Ok(Animation { frames, frame_length: None, plays_once: repeat_count.is_some() })
}

fn add_slices(atlas: &mut Atlas, meta: Node, layout: &SheetLayout, budget: &mut ReferenceBudget) -> Result<()> {
    let mut slices_by_name = IndexMap::<&str, Vec<Node>>::new();
    for slice in meta.list("slices") {
        slices_by_name.entry(slice.text("name")).or_default().push(slice);
    }
    for (name, slices) in slices_by_name {
        let candidates = layout.runs_by_suffix.get(name).into_iter().flatten().map(|&index| &layout.runs[index]);
        let named_runs: Vec<_> = candidates.filter(|run| run.stem == name).collect();
        for (index, slice) in slices.iter().enumerate() {
            let runs = if !named_runs.is_empty() {
                named_runs.clone()
            } else if slices.len() == layout.files.len() {
                vec![&layout.files[index]]
            } else if let Some(file) = layout.find_named_file(name) {
                vec![&layout.files[file]]
            } else {
                layout.files.iter().collect()
            };
            // A key applies from its frame until the next key.
            let keys: Vec<_> = slice.list("keys").map(|key| Ok((key.int("frame")?, key))).collect::<Result<_>>()?;
            for run in runs {
                budget.add_references(run.frames.len())?;
                for (number, frame) in (0..).zip(&mut atlas.frames[run.frames.clone()]) {
                    if let Some((_, key)) = keys[..keys.partition_point(|(from, _)| *from <= number)].last() {
                        let (area, pivot) = read_slice_key(*key)?;
                        frame.pivot = frame.pivot.or(pivot.map(|pivot| pivot + area.min.as_dvec2()));
                        frame.slices.push((name.into(), area));
                    }
                }
            }
        }
    }
    Ok(())
}

/// Groups consecutive timed frames of one name, which a filename format without `{frame}` gives, into an animation.
fn group_equal_names(atlas: &mut Atlas) {
    let mut start = 0;
    for run in atlas.frames.chunk_by(|a, b| a.name == b.name) {
        if run.len() > 1 && run[0].seconds.is_some() {
            let animation = Animation { frames: (start..start + run.len()).collect(), ..Animation::default() };
            atlas.animations.entry(Atlas::without_extension(&run[0].name).into()).or_insert(animation);
        }
        start += run.len();
    }
}
