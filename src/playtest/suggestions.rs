//! Corrections for misspelled names.

/// Returns the candidate with the smallest edit distance from `name`, if that is small enough for a typo.
pub(super) fn find_similar_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.trim().to_lowercase();
    let max_distance = match name.chars().count() {
        ..=3 => 0,
        4..=6 => 1,
        7..=40 => 2,
        _ => return None,
    };
    let distances =
        candidates.into_iter().map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate));
    distances.min().filter(|(distance, _)| *distance <= max_distance).map(|(_, candidate)| candidate)
}

/// Returns the fix for an unknown name: a question that offers `similar_name`, or else `fallback_fix`.
#[cfg(feature = "check")]
pub(super) fn format_suggestion(similar_name: Option<&str>, fallback_fix: &str) -> String {
    similar_name.map_or(fallback_fix.into(), |name| format!("Did you mean `{name}`?"))
}
