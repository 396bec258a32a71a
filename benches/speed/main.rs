//! In-process benchmarks. `cargo bench` runs all of them, `cargo bench -- NAME` some.

mod communities;
mod keys;
mod prompts;
mod sampling;
pub mod timing;
mod trace;

const BENCHMARKS: &[(&str, fn())] = &[
    ("trace", trace::run),
    ("keys", keys::run),
    ("communities", communities::run),
    ("prompts", prompts::run),
    ("sampling", sampling::run),
];

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, run) in BENCHMARKS {
        if wanted.is_empty() || wanted.iter().any(|part| name.contains(part)) {
            println!("{name}");
            run();
        }
    }
}
