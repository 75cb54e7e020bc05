//! Rerunning the checks of the active map after each change.

use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::Keyword;
use crate::editor::Editor;
use crate::editor::commands::kinds::set_project_value;
use crate::editor::edit::tilesets::get_image_path;
use crate::editor::io::project_scan::find_project_root;
use crate::editor::io::refresh::update_watched_files;
use crate::editor::tab::TabMut;
use crate::editor::tasks::TaskKind;
use crate::editor::threads::run_at_low_priority;
use crate::editor::view::analysis_results::{ProblemSummary, RemapOffer};
use crate::playtest::check::{ProblemCode, ProblemReport};
use crate::project::sheet_layout::find_sheet_layout_changes;
use crate::project::{Error, LoadedMap, PRESETS, ProjectFile, Stage, Workspace, builtin_path};

/// The number of a preset's bound layer names that a map needs to have for that preset to be suggested.
const MIN_MATCHING_LAYERS: usize = 3;

struct CheckResult {
    report: ProblemReport,
    problem_summary: ProblemSummary,
    remap_offer: Option<RemapOffer>,
    suggested_preset: Option<&'static str>,
    /// Compiled here, so that starting a game does not have to.
    stage: Result<Stage, Error>,
}

/// Returns a preset whose zone kinds are bound to several of the layers of a map that has not opted in.
fn suggest_preset(loaded: &LoadedMap, workspace: &Workspace) -> Option<&'static str> {
    let has_layer = |name: &&str| loaded.map.all_layers().any(|layer| layer.name == *name);
    let matches_layers = |preset: &&str| {
        let Ok(file) = ProjectFile::read(&builtin_path(&format!("assets/presets/{preset}.json"))) else { return false };
        let zones = file.json["zones"].as_object().into_iter().flat_map(|zones| zones.values());
        zones.filter_map(|zone| zone["layer"].as_str()).filter(has_layer).collect::<FxHashSet<_>>().len()
            >= MIN_MATCHING_LAYERS
    };
    PRESETS.iter().copied().find(matches_layers).filter(|_| !workspace.has_opted_in(loaded))
}

fn find_remap_offer(loaded: &LoadedMap, workspace: &Workspace) -> Option<RemapOffer> {
    let changes = find_sheet_layout_changes(&loaded.map, &workspace.assets);
    let (slot_index, change) = changes.into_iter().find(|(_, change)| change.is_widened())?;
    let slot = &loaded.map.tilesets[slot_index];
    let root = find_project_root(workspace, loaded, Some(&get_image_path(&slot.tileset)?));
    Some(RemapOffer { first_gid: slot.first_gid, change, root })
}

fn check_map(loaded: &LoadedMap, workspace: &Workspace) -> CheckResult {
    let stage = Stage::new(loaded, &workspace.registry);
    let report = ProblemReport::new(crate::export::problems(loaded, workspace), &loaded.project.rules);
    CheckResult {
        problem_summary: ProblemSummary::new(&report.active, &report.muted),
        report,
        remap_offer: find_remap_offer(loaded, workspace),
        suggested_preset: suggest_preset(loaded, workspace),
        stage,
    }
}

/// Checks the active map if any document or nearby file has changed: one check at a time, and never during an edit.
pub(in crate::editor) fn update_checks(editor: &mut Editor) {
    // Doors lead to other maps, so an edit of any document counts.
    let versions = (editor.store.version(), editor.files.generation());
    let Some(map_id) =
        editor.active_tab().filter(|tab| tab.view.analysis.checked_versions != versions).map(|tab| tab.id())
    else {
        return;
    };
    if editor.store.has_pending_transaction() || editor.tasks.is_running(&TaskKind::Check) {
        return;
    }
    let loaded = editor.store.get_loaded_map(map_id);
    if loaded.project.errors.iter().any(Error::is_pending) {
        return;
    }
    if let Some(view) = editor.tabs.get_view_mut(map_id) {
        view.analysis.checked_versions = versions;
    }
    let map_version = editor.store.get_map_version(map_id);
    let workspace = editor.store.create_overlay_workspace();
    editor.tasks.spawn(
        TaskKind::Check,
        move |_| run_at_low_priority(|| check_map(&loaded, &workspace)),
        move |editor, result| {
            editor.store.cache_stage(map_id, map_version, result.stage);
            // The check may have cached files of other maps.
            update_watched_files(editor);
            let Some(view) = editor.tabs.get_view_mut(map_id) else { return };
            view.analysis.problems = result.report.active;
            view.analysis.muted_problems = result.report.muted;
            view.analysis.problem_summary = result.problem_summary;
            view.analysis.remap_offer = result.remap_offer;
            view.analysis.suggested_preset = result.suggested_preset;
        },
    );
}

/// Adds `code` to the project's `muted_checks`, or removes it.
pub fn set_problem_muted(tab: &mut TabMut, code: ProblemCode, is_muted: bool) {
    let mut codes = tab.project().rules.muted_checks.clone();
    codes.retain(|word| word != code.word());
    if is_muted {
        codes.push(code.word().into());
    }
    // An empty list is stored only to override a preset's.
    set_project_value(tab, &["muted_checks"], None);
    if codes != tab.project().rules.muted_checks {
        set_project_value(tab, &["muted_checks"], Some(codes.iter().map(|word| Value::from(word.as_str())).collect()));
    }
    tab.set_pending_subject(format!("{} {code}", if is_muted { "mute" } else { "unmute" }));
    tab.commit_transaction();
}
