//! Muting and grouping of problems, for the command line and the editor's panel.

use indexmap::IndexMap;

use super::{Problem, ProblemCode};
use crate::Keyword;
use crate::project::Rules;

/// In a message, the word after one of these identifies the occurrence, as in `object 7` or `cell 3,4`.
const OCCURRENCE_PREFIXES: [&str; 4] = ["object", "cell", "ID", "GID"];

/// Problems, separated by whether the project mutes their code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProblemReport {
    /// The problems to show.
    pub active: Vec<Problem>,
    /// The problems whose code is in `muted_checks`.
    pub muted: Vec<Problem>,
}

impl ProblemReport {
    /// Partitions `problems` by `rules.muted_checks`, preserving their order.
    pub fn new(problems: Vec<Problem>, rules: &Rules) -> Self {
        let muted_codes = list_muted_codes(rules);
        let (muted, active) = problems.into_iter().partition(|problem| muted_codes.contains(&problem.code));
        Self { active, muted }
    }
}

/// Returns the valid codes in `rules.muted_checks`.
pub fn list_muted_codes(rules: &Rules) -> Vec<ProblemCode> {
    rules.muted_checks.iter().filter_map(|word| ProblemCode::from_word(word)).collect()
}

/// Problems that differ only in the object or cell concerned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProblemGroup {
    /// The indices of the members in the input of [`group_problems`], ascending. There is at least one.
    pub indices: Vec<usize>,
}

/// Groups problems that have the same severity, code and message, ignoring the object IDs, GIDs and cells that the
/// messages name. The groups are in the order of their first members.
pub fn group_problems<'a>(problems: impl IntoIterator<Item = &'a Problem>) -> Vec<ProblemGroup> {
    let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (index, problem) in problems.into_iter().enumerate() {
        let key = (problem.severity, problem.code, strip_occurrence_words(&problem.message));
        groups.entry(key).or_default().push(index);
    }
    groups.into_values().map(|indices| ProblemGroup { indices }).collect()
}

fn strip_occurrence_words(message: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut previous_word = "";
    for word in message.split(' ') {
        let is_number = word.trim_start_matches('-').starts_with(|character: char| character.is_ascii_digit());
        if !(is_number && OCCURRENCE_PREFIXES.contains(&previous_word)) {
            words.push(word);
        }
        previous_word = word;
    }
    words
}
