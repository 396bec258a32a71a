use super::*;
use crate::chain::sketch::transaction;
use crate::subgraph::sketch;

const QUICK: &str = "ask_per_class = 1\nforest_trees = 15\nboosting_rounds = 8
training_steps = 120\nhidden_units = 12";

fn with_trainer<T>(rng_seed: u64, work: impl FnOnce(&Trainer) -> T) -> T {
    let (settings, progress) = (&toml::from_str(QUICK).unwrap(), &Progress::default());
    work(&Trainer { settings, rng_seed, progress })
}

fn firsts(rankings: &[Vec<Ranked>]) -> Vec<Class> {
    rankings.iter().map(|ranking| ranking[0].class).collect()
}

/// Pools lie between the exchanges, so no straight line parts them. One figure never changes.
fn rows(unit: f64) -> Vec<(Class, Vec<f64>)> {
    let row = |power: i32| {
        let class = match power {
            6..12 => Class::Pool,
            18.. => Class::Ponzi,
            _ => Class::Exchange,
        };
        (class, vec![unit * 2f64.powi(power), 7.0, unit * 3f64.powi(power)])
    };
    (0..24).map(row).collect()
}

#[test]
fn each_learner_parts_classes_that_no_line_parts_in_any_unit() {
    for (learner, unit) in Learner::ALL[..5].iter().cartesian_product([1.0, 1e-8]) {
        let (asked, known): (Vec<_>, Vec<_>) =
            (0..).zip(rows(unit)).partition(|(at, _)| at % 6 == 2);
        let known = known.into_iter().map(|(_, row)| row).collect_vec();
        let (truth, queries): (Vec<_>, Vec<_>) = asked.into_iter().map(|(_, row)| row).unzip();
        let ranked = with_trainer(1, |trainer| trainer.rank_rows(*learner, &known, &queries));
        assert_eq!(firsts(&ranked.unwrap()), truth, "{learner}");
    }
}

#[test]
fn rankings_follow_the_seed_and_not_the_thread_count() {
    let rank = |learner, seed, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let queries = [5.5, 11.5, 17.5].map(|power| vec![2f64.powf(power), 7.0, 3f64.powf(power)]);
        pool.install(|| with_trainer(seed, |t| t.rank_rows(learner, &rows(1.0), &queries).unwrap()))
    };
    for learner in [Learner::Forest, Learner::Svm, Learner::Mlp] {
        assert_eq!(rank(learner, 1, 1), rank(learner, 1, 3), "{learner}");
        assert_ne!(rank(learner, 1, 1), rank(learner, 2, 1), "{learner}");
    }
}

#[test]
fn a_forest_favours_no_class_for_its_name_or_for_figures_that_never_vary() {
    let row = |figure: f64| [vec![figure], vec![1.0; 8]].concat();
    let votes = |figures: [f64; 3]| {
        let known = Class::ALL.into_iter().zip(figures.map(row)).collect_vec();
        let ranked = with_trainer(1, |t| t.rank_rows(Learner::Forest, &known, &[row(figures[2])]));
        ranked.unwrap()[0].iter().map(|ranked| ranked.score).collect_vec()
    };
    assert_eq!(votes([5.0; 3]), [1.0 / 3.0; 3]);
    assert_eq!(votes([1.0, 2.0, 3.0]), [1.0, 0.0, 0.0]);
}

#[test]
fn the_gnn_sees_beyond_the_seed() {
    // Every seed has the same figures. Only its transaction's other payees differ.
    let graph = |others: usize| {
        let names = (0..others).map(|number| format!("p{number}")).collect_vec();
        let mut outputs = names.iter().map(|name| (name.as_str(), 1000)).collect_vec();
        outputs.push(("seed", 1000));
        let paying = transaction(1, &[("payer", 100_000)], &outputs);
        Sample::whole(sketch::around("seed", vec![paying]))
    };
    let examples = [(Class::Ponzi, 0), (Class::Ponzi, 2), (Class::Pool, 7), (Class::Pool, 10)];
    let examples = examples.map(|(class, others)| (class, graph(others)));
    let ranked = with_trainer(1, |trainer| trainer.rank_graphs(&examples, &[graph(8), graph(1)]));
    assert_eq!(firsts(&ranked.unwrap()), [Class::Pool, Class::Ponzi]);
}

#[test]
fn extreme_or_equal_figures_are_ranked_and_one_class_is_refused() {
    let known = [(Class::Pool, vec![1e-300, 0.0]), (Class::Ponzi, vec![-1e300, 0.0])];
    let same = [(Class::Pool, vec![0.0, 0.0]), (Class::Ponzi, vec![0.0, 0.0])];
    with_trainer(1, |trainer| {
        let rank = |learner, known: &[_]| trainer.rank_rows(learner, known, &[vec![f64::MAX, 1.0]]);
        for (&learner, known) in Learner::ALL[..5].iter().cartesian_product([&known, &same]) {
            let ranking = rank(learner, &known[..]).unwrap().remove(0);
            assert!(ranking.iter().all(|ranked| ranked.score.is_finite()), "{learner}");
        }
        let refusal = rank(Learner::Forest, &known[..1]).unwrap_err();
        assert!(refusal.to_string().contains("two classes"));
    });
}
