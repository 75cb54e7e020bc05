//! Running a program several times and taking its median time and memory.

use std::process::{Command, Stdio};
use std::time::Instant;

/// A program that takes longer than this many seconds is run once only.
const SLOW: f64 = 20.0;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub peak_mib: f64,
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// From start to exit. GNU `time` reports the peak resident memory.
fn run(command: &Command) -> Cost {
    let mut timed = Command::new("time");
    timed.args(["--format", "%M"]).arg(command.get_program()).args(command.get_args());
    let start = Instant::now();
    let output = timed.env("QT_QPA_PLATFORM", "offscreen").stdout(Stdio::null()).output().expect("GNU time is needed");
    let (seconds, errors) = (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?} failed:\n{errors}");
    let peak_kib: f64 = errors.lines().last().and_then(|line| line.parse().ok()).expect("a figure from GNU time");
    Cost { seconds, peak_mib: peak_kib / 1024.0 }
}

/// The median cost of each command. They take turns, so that other load on the machine falls on all alike.
pub fn compare<const N: usize>(commands: [&Command; N], runs: usize) -> [Cost; N] {
    let mut costs = commands.map(|command| vec![run(command)]);
    for _ in 1..runs {
        for (command, costs) in commands.iter().zip(&mut costs).filter(|(_, costs)| costs[0].seconds < SLOW) {
            costs.push(run(command));
        }
    }
    costs.map(|costs| Cost {
        seconds: median(costs.iter().map(|cost| cost.seconds)),
        peak_mib: median(costs.iter().map(|cost| cost.peak_mib)),
    })
}
