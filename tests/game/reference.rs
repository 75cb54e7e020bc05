//! The reference motion, as `playtile run --trace` prints it.

use playtile::project::files;

use crate::support::{exits_with, in_tree, playtile};

#[test]
fn every_trace_is_reproduced_to_a_hundredth_of_a_px() {
    assert_traces(&in_tree("tests/game/traces"));
}

/// Asserts that each inputs file in `directory` gives the trace beside it.
pub fn assert_traces(directory: &std::path::Path) {
    let runs: Vec<_> = files::list(directory).into_iter().filter(|path| files::extension(path) == "inputs").collect();
    assert_eq!(runs.len(), 6);
    for inputs in runs {
        let map = inputs.with_extension("").with_extension("tmx");
        let (printed, _) = exits_with(0, playtile().arg("run").arg(map).arg("--inputs").arg(&inputs).arg("--trace"));
        let expected = std::fs::read_to_string(inputs.with_extension("csv")).unwrap();
        assert_eq!(printed.lines().next(), Some("tick,id,left,top,vx,vy"));
        assert_eq!(printed.lines().count(), expected.lines().count(), "{}", inputs.display());
        for (ours, theirs) in printed.lines().zip(expected.lines()).skip(1) {
            let numbers = |row: &str| row.split(',').map(|number| number.parse().unwrap()).collect::<Vec<f64>>();
            let is_near = numbers(ours).iter().zip(numbers(theirs)).all(|(a, b)| (a - b).abs() <= 0.01);
            assert!(is_near && numbers(ours).len() == 6, "{}: {ours} should be {theirs}", inputs.display());
        }
    }
}
