//! The Problems panel: groups, muting, and long lists.

use egui::Role;
use egui_kittest::kittest::Queryable;
use playtile::editor::ids::ActionId;
use playtile::editor::view::analysis_results::ProblemSummary;
use playtile::geometry::{dvec2, ivec2};
use playtile::map::{Object, Properties, Property, PropertyValue};
use playtile::playtest::check::ProblemCode;
use playtile::playtest::{Location, Problem};

use super::WindowFixture;

/// Opens the panel on a map with three objects that refer to the same missing object.
fn open_with_broken_links() -> (WindowFixture, Problem) {
    let create_object = |id: u32| Object {
        id,
        position: dvec2(32.0 * f64::from(id), 32.0),
        properties: Properties(vec![Property::new("target", PropertyValue::Object(999))]),
        ..Object::default()
    };
    let mut window = WindowFixture::with_selected_objects(vec![(1..=3).map(create_object).collect()]);
    window.run_action(ActionId::Problems);
    let problem = list_link_problems(&window)[0].clone();
    (window, problem)
}

fn list_link_problems(window: &WindowFixture) -> Vec<&Problem> {
    window.tab().view.analysis.problems.iter().filter(|problem| problem.message.contains("999")).collect()
}

fn count_rows(window: &WindowFixture, text: &str) -> usize {
    window.harness.query_all_by_label_contains(text).count()
}

fn click_row(window: &mut WindowFixture, text: &str, index: usize) {
    window.harness.get_all_by_label_contains(text).nth(index).unwrap().click_accesskit();
    window.wait_until_idle();
}

#[test]
fn equal_problems_form_a_collapsed_group_whose_members_select_their_objects() {
    let (mut window, _) = open_with_broken_links();
    assert_eq!((count_rows(&window, "3 × "), count_rows(&window, "999")), (1, 1));
    click_row(&mut window, "3 × ", 0);
    assert_eq!(count_rows(&window, "999"), 4);
    click_row(&mut window, "999", 2);
    assert_eq!(window.tab().single_selected_object().unwrap().object.id, 2);

    // The group stays expanded when a check changes its members.
    window.run_action(ActionId::Delete);
    assert_eq!((count_rows(&window, "2 × "), count_rows(&window, "999")), (1, 3));
    click_row(&mut window, "2 × ", 0);
    assert_eq!(count_rows(&window, "999"), 1);
}

#[test]
fn muted_code_is_stored_in_the_project_counted_and_unmuted() {
    let (mut window, Problem { code, .. }) = open_with_broken_links();
    window.click(&format!("Mute {code} in this project"));
    assert_eq!(window.tab().project().rules.muted_checks, [code.to_string()]);
    assert!(list_link_problems(&window).is_empty() && !window.has_label("999"));
    assert!(window.has_label(&format!("{code} is muted: 3 problems")));
    window.click(&format!("Unmute {code}"));
    assert!(window.tab().project().rules.muted_checks.is_empty());
    assert!(window.has_label("3 × ") && !window.has_label("is muted"));
}

#[test]
fn only_visible_rows_of_100_000_problems_are_laid_out() {
    let (mut window, _) = open_with_broken_links();
    let create_problem = |index: i32, message: String| {
        Problem::warning(ProblemCode::DanglingLink, Location::Cell(ivec2(index, 0)), message, "Fix it")
    };
    let equal_problems = (0..50_000).map(|index| create_problem(index, "Equal".into()));
    let distinct_problems = (0..50_000).map(|index| create_problem(index, format!("Distinct{index}")));
    let problems: Vec<_> = equal_problems.chain(distinct_problems).collect();
    window.tab_mut().view.analysis.problem_summary = ProblemSummary::new(&problems, &[]);
    window.tab_mut().view.analysis.problems = problems;
    window.harness.run_steps(2);
    assert!(window.has_label("50000 × Equal") && window.has_label("Distinct0."));
    assert!(window.harness.query_all_by_role(Role::Button).count() < 300);

    click_row(&mut window, "50000 × Equal", 0);
    assert!((3..20).contains(&count_rows(&window, "Equal. Fix it")) && !window.has_label("Distinct"));
    click_row(&mut window, "Equal. Fix it", 2);
    assert_eq!(window.tab().view.analysis.highlighted_cell, Some(ivec2(1, 0)));
}
