//! Random sessions with several tabs, dialogs and another program, in which no edit is lost without a prompt.
//!
//! Every edit adds a property with a unique marker. A marker may leave a file only once the user has undone it,
//! discarded it, or agreed to overwrite the version that has it.

use std::collections::BTreeSet;
use std::sync::Arc;

use playtile::editor::actions::run_action;
use playtile::editor::commands::kinds::set_project_value;
use playtile::editor::commands::tilesets::edit_tileset;
use playtile::editor::control::navigation::show_tab;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::dialogs::{Dialog, cancel_dialog};
use playtile::editor::document::{Document, DocumentContent, EditKind, HistoryDirection, Transaction};
use playtile::editor::ids::ActionId;
use playtile::editor::io::refresh::{keep_edits, reload_document};
use playtile::editor::io::write::encode_content;
use playtile::editor::tasks::wait_for_writes;
use playtile::editor::workflows::problems::find_conflict;
use playtile::map::PropertyValue;
use playtile::project::{AssetCache, files};

use crate::fixture::EditorFixture;

const MAPS: [&str; 3] = ["a.tmx", "b.tmx", "c.tmx"];
const FILES: [&str; 5] = ["a.tmx", "b.tmx", "c.tmx", "t.tsx", "playtile.json"];
const SEED_COUNT: u64 = 24;
const STEP_COUNT: usize = 90;

type Markers = BTreeSet<u32>;

fn parse_markers(text: &str) -> Markers {
    text.split("marker_").skip(1).filter_map(|rest| rest.split('"').next()?.parse().ok()).collect()
}

fn list_content_markers(content: &DocumentContent) -> Markers {
    let bytes = encode_content(content, "unused".as_ref(), None, &AssetCache::default().to_cache_only()).unwrap().bytes;
    parse_markers(&String::from_utf8(bytes).unwrap())
}

fn list_unsaved_markers(document: &Document) -> Markers {
    &list_content_markers(&document.current().content) - &list_content_markers(&document.saved().content)
}

struct Session {
    fixture: EditorFixture,
    random: fastrand::Rng,
    marker_count: u32,
    /// The transaction of each edit made in the editor.
    transactions: Vec<(Arc<Transaction>, u32)>,
    /// The markers that have been in a file.
    saved_markers: Markers,
    /// The markers that the user has given up.
    released_markers: Markers,
    /// The markers that the open question is about, which the answers Overwrite and Don't Save give up.
    questioned_markers: Markers,
    log: Vec<String>,
}

impl Session {
    fn new(seed: u64) -> Self {
        let fixture = EditorFixture::new();
        let map = r#"<map version="1.10" orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16" nextobjectid="2">
            <properties><property name="own" value=""/></properties><tileset firstgid="1" source="t.tsx"/>
            <objectgroup id="1" name="objects"><object id="1" x="0" y="0"><properties><property name="own" value=""/></properties></object></objectgroup></map>"#;
        let tile = |id| format!(r#"<tile id="{id}"><properties><property name="own" value=""/></properties></tile>"#);
        let tileset = format!(
            r#"<tileset name="t" tilewidth="16" tileheight="16" tilecount="2" columns="0">{}{}</tileset>"#,
            tile(0),
            tile(1)
        );
        for (path, text) in FILES.into_iter().zip([map, map, map, &tileset, r#"{"version": 1, "notes": {"own": 0}}"#]) {
            std::fs::write(fixture.get_path(path), text).unwrap();
        }
        Self {
            fixture,
            random: fastrand::Rng::with_seed(seed),
            marker_count: 0,
            transactions: Vec::new(),
            saved_markers: Markers::new(),
            released_markers: Markers::new(),
            questioned_markers: Markers::new(),
            log: vec![format!("seed {seed}")],
        }
    }

    fn create_marker(&mut self) -> String {
        self.marker_count += 1;
        format!("marker_{}", self.marker_count)
    }

    fn read_disk_markers(&self) -> Markers {
        FILES.iter().flat_map(|path| parse_markers(&self.fixture.read_file(path))).collect()
    }

    fn edit_externally(&mut self) {
        let marker = self.create_marker();
        let path = self.random.choice(FILES).unwrap();
        let text = self.fixture.read_file(path);
        let (anchor, insertion) = if path.ends_with("json") {
            ("\"own\"", format!("\"{marker}\": 0, "))
        } else {
            ("<property name=\"own\"", format!("<property name=\"{marker}\" value=\"\"/>"))
        };
        let index = self.random.choice(Vec::from_iter(text.match_indices(anchor))).unwrap().0;
        files::write(&self.fixture.get_path(path), [&text[..index], &insertion, &text[index..]].concat().as_bytes())
            .unwrap();
        self.log.push(format!("another program adds {marker} to {path}"));
    }

    fn edit_in_tab(&mut self) {
        let marker = self.create_marker();
        let value = PropertyValue::String("".into());
        let target = self.random.u32(..5);
        let mut tab = self.fixture.tab_mut();
        match target {
            0 | 1 => edit_tileset(&mut tab, 0, |tileset| {
                tileset.tiles.edit(target, |tile| tile.properties.set(&marker, value))
            }),
            2 => set_project_value(&mut tab, &["notes", &marker], Some(0.into())),
            3 => tab.edit_map(EditKind::EditMap, |map| map.properties.set(&marker, value)),
            _ => tab.edit_map(EditKind::EditProperty, |map| {
                map.edit_objects(|_| true, |object| object.properties.set(&marker, value.clone()))
            }),
        }
        tab.commit_transaction();
        let transaction = self.fixture.store().get_history(self.fixture.id()).get_next(HistoryDirection::Undo).unwrap();
        self.transactions.push((transaction.clone(), self.marker_count));
        self.log.push(format!("add {marker} to target {target}"));
    }

    fn step_history(&mut self, direction: HistoryDirection) {
        let Some(transaction) = self.fixture.store().get_history(self.fixture.id()).get_next(direction).cloned() else {
            return;
        };
        let own_marker =
            self.transactions.iter().find(|(other, _)| Arc::ptr_eq(other, &transaction)).map(|(_, marker)| *marker);
        match (direction, own_marker) {
            (HistoryDirection::Undo, Some(marker)) => _ = self.released_markers.insert(marker),
            // Redoing Load Theirs discards the same edits again, and undoing it takes back the user's own undos.
            (_, None) => {
                let (source, target) = transaction.changes[0].get_endpoints(direction);
                let removed_markers = &list_content_markers(&source.content) - &list_content_markers(&target.content);
                let is_own = |marker: &&u32| self.transactions.iter().any(|(_, own)| own == *marker);
                self.released_markers.extend(removed_markers.iter().filter(is_own));
            }
            (HistoryDirection::Redo, Some(_)) => {}
        }
        self.log.push(format!("{direction:?} {:?} {own_marker:?}", transaction.kind));
        self.fixture.run_action(if direction == HistoryDirection::Undo { ActionId::Undo } else { ActionId::Redo });
    }

    fn resolve_conflict(&mut self) {
        self.fixture.refresh();
        let map_id = self.fixture.id();
        let Some(document) = find_conflict(self.fixture.tab()) else { return };
        let id = document.id();
        let keeps_edits = self.random.bool();
        self.log.push(format!("{}: keep edits = {keeps_edits}", document.title()));
        if keeps_edits {
            self.released_markers.extend(
                &list_content_markers(&document.saved().content) - &list_content_markers(&document.current().content),
            );
            keep_edits(&mut self.fixture, id);
        } else {
            self.released_markers.extend(list_unsaved_markers(document));
            reload_document(&mut self.fixture, map_id, id);
        }
    }

    /// Records what the question that has just opened is about.
    fn read_question(&mut self) {
        let Some(Dialog::Question(question)) = self.fixture.dialogs().last() else { return };
        self.log.push(format!("question: {}", question.title));
        self.questioned_markers = if question.answers.contains(&AnswerId::Overwrite) {
            let document = self
                .fixture
                .store()
                .documents()
                .find(|document| question.title.starts_with(&document.title()))
                .unwrap();
            &list_content_markers(&document.saved().content) - &list_content_markers(&document.current().content)
        } else {
            self.fixture.store().list_unsaved_on_close(self.fixture.id()).flat_map(list_unsaved_markers).collect()
        };
    }

    fn answer_question(&mut self, may_cancel: bool) {
        let Some(Dialog::Question(question)) = self.fixture.dialogs().last() else { panic!("{:#?}", self.log) };
        let answer = self
            .random
            .choice(question.answers.iter().copied().filter(|answer| *answer != AnswerId::SaveAs).collect::<Vec<_>>())
            .unwrap();
        if may_cancel && self.random.u8(..4) == 0 {
            cancel_dialog(&mut self.fixture);
            return;
        }
        if answer != AnswerId::Save {
            self.released_markers.append(&mut self.questioned_markers);
        }
        self.log.push(format!("answer {answer:?}"));
        self.fixture.answer(answer);
        self.read_question();
    }

    fn run_file_action(&mut self, id: ActionId) {
        self.log.push(format!("{id:?}"));
        run_action(&mut self.fixture, id);
        self.fixture.wait_until_idle();
        self.read_question();
    }

    fn open_random_map(&mut self) {
        let path = self.random.choice(MAPS).unwrap();
        self.log.push(format!("open {path}"));
        self.fixture.open(path);
    }

    fn run_step(&mut self) {
        let has_question = !self.fixture.dialogs().is_empty();
        match self.random.u8(..24) {
            0..3 => self.edit_externally(),
            3..5 => self.fixture.refresh(),
            _ if has_question => self.answer_question(true),
            5..9 => self.open_random_map(),
            _ if self.fixture.active_tab().is_none() => self.open_random_map(),
            9..14 => self.edit_in_tab(),
            14..17 => self.step_history(HistoryDirection::Undo),
            17 => self.step_history(HistoryDirection::Redo),
            18..21 => self.run_file_action(ActionId::Save),
            21 => self.run_file_action(ActionId::SaveAll),
            22 => self.resolve_conflict(),
            _ => self.run_file_action(ActionId::Close),
        }
        // The next external edit must not race with a write, which no program can guard against.
        wait_for_writes(&mut self.fixture);
        self.check_disk();
    }

    fn check_disk(&mut self) {
        let disk_markers = self.read_disk_markers();
        let lost_markers = &(&self.saved_markers - &disk_markers) - &self.released_markers;
        assert!(lost_markers.is_empty(), "lost {lost_markers:?} after {:#?}", self.log);
        self.saved_markers.extend(disk_markers);
    }

    /// Saves every tab, and checks that the files then have every marker that was not given up.
    fn finish(mut self) -> usize {
        cancel_dialog(&mut self.fixture);
        for id in Vec::from_iter(self.fixture.tabs().map(|tab| tab.id())) {
            show_tab(&mut self.fixture, id);
            self.run_file_action(ActionId::Save);
            while !self.fixture.dialogs().is_empty() {
                self.answer_question(false);
            }
            assert!(!self.fixture.tab().is_modified(), "{:?} {:#?}", self.fixture.list_errors(), self.log);
        }
        self.saved_markers.extend(1..=self.marker_count);
        self.check_disk();
        self.log.iter().filter(|line| line.starts_with("question")).count()
    }
}

#[test]
fn no_edit_is_lost_without_a_prompt() {
    let seed_count = std::env::var("PLAYTILE_CASES").map_or(SEED_COUNT, |count| count.parse().unwrap());
    let mut question_count = 0;
    for seed in 0..seed_count {
        let mut session = Session::new(seed);
        for _ in 0..STEP_COUNT {
            session.run_step();
        }
        question_count += session.finish();
    }
    assert!(question_count as u64 > seed_count, "only {question_count} questions were asked");
}
