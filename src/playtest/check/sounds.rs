//! Checks the project's sound files, and the tracks of music zones.

use super::{Checker, Problem, ProblemCode};
use crate::format::sound::SoundInfo;
use crate::playtest::suggestions::{find_similar_name, format_suggestion};
use crate::project::LoadedMap;
use crate::project::sound_usage::read_zone_track;

impl Checker<'_> {
    pub(super) fn check_sounds(&mut self) {
        let LoadedMap { map, project, .. } = self.loaded;
        for path in project.rules.list_sound_files() {
            if let Err(error) = self.workspace.assets.get_derived::<SoundInfo>(path) {
                self.problems.push(Problem::from_file_error(&error, &map.directory));
            }
        }
        // A project without any music leaves the tracks to its game's own code.
        let music = &project.rules.music;
        if music.is_empty() {
            return;
        }
        for (object, matched) in self.reader.iter_objects() {
            if let Some(track) =
                read_zone_track(self.reader, object, matched).filter(|track| !music.contains_key(track))
            {
                let message = format!("The music track `{track}` has no file");
                let similar_track = find_similar_name(&track, music.keys().map(|name| name.as_str()));
                let fix = format_suggestion(similar_track, "Choose one in Map › Sounds and Music");
                self.add_warning(ProblemCode::MissingTrack, self.locate_object(object), message, fix);
            }
        }
    }
}
