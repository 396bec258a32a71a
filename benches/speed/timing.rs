use std::hint::black_box;
use std::time::{Duration, Instant};

/// The median of `runs` runs.
pub fn median<T>(runs: usize, mut work: impl FnMut() -> T) -> Duration {
    let mut times: Vec<Duration> = (0..runs).map(|_| once(&mut work)).collect();
    times.sort();
    times[runs / 2]
}

pub fn once<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

/// Prints our time as a share of another, and whether it is at most `target`.
pub fn report(job: &str, ours: Duration, against: &str, theirs: Duration, target: f64) {
    let share = ours.as_secs_f64() / theirs.as_secs_f64();
    let verdict = if share <= target { "met" } else { "MISSED" };
    println!(
        "  {job}: {ours:.2?}, {share:.3} of {against} ({theirs:.2?}); target {target}: {verdict}"
    );
}
