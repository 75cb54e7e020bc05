//! One tester's run, located on the maps of a project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use crate::engine::Outcome;
use crate::geometry::DVec2;
use crate::playtest::replay::GameReplay;
use crate::playtest::{Expected, Playtest, Route};
use crate::project::{Error, Result, StageCache, files};

/// The number of ticks between two samples of a replayed trail.
const SAMPLE_INTERVAL_TICKS: usize = 3;

/// How a run ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunEnding {
    /// The game was won.
    Won,
    /// The player died for good.
    Lost,
    /// The tester stopped while the game went on.
    GaveUp,
}

/// What a tester did. Positions are the player's feet, in px of the game.
#[derive(Clone, Debug)]
pub struct TesterRun {
    /// The inputs file.
    pub path: PathBuf,
    /// Its content.
    pub playtest: Arc<Playtest>,
    /// The map of each tick.
    pub route: Route,
    /// Ticks with positions, in order. The last one is the end of the run. Never empty.
    pub samples: Vec<(u32, DVec2)>,
    /// The tick and position of each death.
    pub deaths: Vec<(u32, DVec2)>,
    /// How it ends.
    pub ending: RunEnding,
    /// Whether its inputs no longer lead along the recorded path. The fields above then come from the file, which has
    /// a position every half second.
    pub has_diverged: bool,
    /// The fingerprints of the maps as it was played on them.
    fingerprints: Vec<u64>,
}

/// Returns the maps among `map_paths` that have the stem of `name`. An export changes directories and extensions.
fn find_namesakes<'a>(map_paths: &'a [PathBuf], name: &'a str) -> impl Iterator<Item = &'a PathBuf> {
    let stem = files::stem(Path::new(name));
    map_paths.iter().filter(move |path| files::stem(path) == stem)
}

/// Returns the map among `map_paths` on which `playtest` starts. Its fingerprint decides between maps of one name.
pub fn find_start_map(playtest: &Playtest, map_paths: &[PathBuf], stages: &StageCache) -> Option<PathBuf> {
    let candidates: Vec<_> = find_namesakes(map_paths, playtest.map.as_deref()?).collect();
    let has_fingerprint = |path: &&&PathBuf| {
        let recorded = playtest.fingerprints.first().map(|(fingerprint, _)| *fingerprint);
        candidates.len() > 1 && stages.load_stage(path).is_ok_and(|stage| Some(stage.compute_fingerprint()) == recorded)
    };
    candidates.iter().find(has_fingerprint).or(candidates.first()).map(|path| path.to_path_buf())
}

impl TesterRun {
    /// Reads the inputs file at `path`, and replays it on the maps of `stages`. The file may be anywhere: it starts on
    /// the map of its name among `map_paths`, or else on the one beside it.
    pub fn load(path: &Path, map_paths: &[PathBuf], stages: &StageCache) -> Result<Self> {
        let playtest = Arc::new(files::parse(path, Playtest::read)?);
        let map_path = match find_start_map(&playtest, map_paths, stages) {
            Some(map_path) => map_path,
            None => playtest.map_path(path)?,
        };
        let stage = stages.load_stage(&map_path).map_err(|error| {
            let cause = format!("it starts on {}, which is not a map of the open project", files::name(&map_path));
            if error.is_not_found() { Error::new(path, cause) } else { error }
        })?;
        let mut replay = GameReplay::new(stage, playtest.beginning());
        let has_played_all = playtest.inputs().all(|input| replay.play_tick(input, Some(stages)) == Ok(true));
        let is_as_recorded = playtest.find_divergence(&replay).is_none()
            && (playtest.expected.is_none() || playtest.check_expectation(&replay).0 && has_played_all);
        let mut run = Self::from_replay(path, playtest, replay);
        if run.fingerprints.is_empty() {
            let stages = run.list_maps().into_iter().filter_map(|path| stages.load_stage(path).ok());
            run.fingerprints = stages.map(|stage| stage.compute_fingerprint()).collect();
        }
        if !is_as_recorded {
            run.use_recorded_path(map_paths);
        }
        run.deaths.extend(&run.playtest.discarded_deaths);
        Ok(run)
    }

    fn from_replay(path: &Path, playtest: Arc<Playtest>, replay: GameReplay) -> Self {
        let deaths = replay.list_deaths();
        let GameReplay { game, trail, route, .. } = replay;
        let mut samples: Vec<_> = (0..).zip(trail.iter().copied()).step_by(SAMPLE_INTERVAL_TICKS).collect();
        samples.push((game.tick(), trail[trail.len() - 1]));
        let ending = match game.state().outcome {
            Some(Outcome::Won) => RunEnding::Won,
            Some(Outcome::Died) => RunEnding::Lost,
            _ => RunEnding::GaveUp,
        };
        let fingerprints = playtest.fingerprints.iter().map(|(fingerprint, _)| *fingerprint).collect();
        Self { path: path.into(), playtest, route, samples, deaths, ending, has_diverged: false, fingerprints }
    }

    /// Replaces the result of the replay by what the file has recorded.
    fn use_recorded_path(&mut self, map_paths: &[PathBuf]) {
        let Playtest { entries, waypoints, deaths, expected, spans, .. } = &*self.playtest;
        self.has_diverged = true;
        self.route.0.truncate(1);
        let directory = files::parent_directory(&self.route.0[0].1).to_owned();
        for (tick, name) in entries {
            let named_path = files::resolve(&directory, name);
            let namesake = find_namesakes(map_paths, name).min_by_key(|path| **path != named_path);
            self.route.0.push((*tick, namesake.cloned().unwrap_or(named_path)));
        }
        self.route.0.sort_by_key(|(tick, _)| *tick);
        let tick_count = spans.iter().map(|(tick_count, _)| tick_count).sum();
        self.samples.truncate(1);
        self.samples.extend(waypoints.iter().chain(deaths).filter(|(tick, _)| *tick <= tick_count));
        self.samples.sort_by_key(|(tick, _)| *tick);
        let last_feet = match expected {
            Some(Expected::Reached(feet)) => *feet,
            _ => self.get_end().1,
        };
        self.samples.push((tick_count, last_feet));
        self.deaths.clone_from(deaths);
        self.ending = match expected {
            Some(Expected::Won) => RunEnding::Won,
            Some(Expected::Died) => RunEnding::Lost,
            _ => RunEnding::GaveUp,
        };
    }

    /// Returns the last tick and the position then.
    pub fn get_end(&self) -> (u32, DVec2) {
        self.samples[self.samples.len() - 1]
    }

    /// Returns the maps that it entered, each once.
    pub fn list_maps(&self) -> IndexSet<&Path> {
        self.route.0.iter().map(|(_, path)| path.as_path()).collect()
    }

    /// Returns the maps that it entered and that are now different or missing. `get_fingerprint` supplies the current
    /// fingerprint of a map.
    pub fn list_changed_maps(&self, get_fingerprint: impl Fn(&Path) -> Option<u64>) -> Vec<PathBuf> {
        let is_changed =
            |path: &&Path| get_fingerprint(path).is_none_or(|current| !self.fingerprints.contains(&current));
        self.list_maps().into_iter().filter(is_changed).map(PathBuf::from).collect()
    }
}
