//! The learners that fit weights to rows of figures.

use anyhow::Result;
use candle_core::{DType, Device, Tensor};
use candle_nn::Module;
use candle_nn::loss::cross_entropy;
use itertools::{Itertools, izip};

use super::training::{Training, indices, matrix, rows_of};
use super::{Rows, Targets, Trainer};

const BATCH: usize = 128;
/// The most examples that can be support vectors.
const LANDMARKS: usize = 128;

/// With two hidden layers.
pub(super) fn mlp(
    trainer: &Trainer,
    rows: &Rows,
    targets: &Targets,
    queries: &Rows,
) -> Result<Rows> {
    let mut training = Training::new(trainer, targets);
    let units = training.hidden_units();
    let (first, second) = (training.layer(rows[0].len(), units)?, training.layer(units, units)?);
    let last = training.layer(units, targets.classes.len())?;
    let scores = |rows: Tensor| rows.apply(&first)?.relu()?.apply(&second)?.relu()?.apply(&last);
    training.run(BATCH, |batch, classes| {
        Ok(cross_entropy(&scores(matrix(batch.iter().map(|&at| &rows[at]))?)?, classes)?)
    })?;
    rows_of(&scores(matrix(queries)?)?)
}

/// A reduced SVM: each class against the rest, by squared hinge loss on an RBF kernel. smartcore's
/// solver takes seconds for each pair of classes that has a thousand rows.
pub(super) fn svm(
    trainer: &Trainer,
    rows: &Rows,
    targets: &Targets,
    queries: &Rows,
) -> Result<Rows> {
    let mut training = Training::new(trainer, targets);
    let landmarks = training.draw(LANDMARKS);
    let likeness = |row: &Vec<f64>| {
        let distance = |at: usize| izip!(row, &rows[at]).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        landmarks.iter().map(|&at| (-distance(at) / row.len() as f64).exp()).collect_vec()
    };
    let kernel = |rows: &Rows| matrix(&rows.iter().map(likeness).collect_vec());
    let (known, count) = (kernel(rows)?, targets.classes.len());
    let machine = training.layer(landmarks.len(), count)?;
    let signs = Tensor::eye(count, DType::F32, &Device::Cpu)?.affine(2.0, -1.0)?;
    training.run(BATCH, |batch, classes| {
        let scores = machine.forward(&known.index_select(&indices(batch.iter().copied())?, 0)?)?;
        let margins = (scores * signs.index_select(classes, 0)?)?;
        let hinge = margins.affine(-1.0, 1.0)?.relu()?.sqr()?.sum(1)?.mean_all()?;
        let penalty = (machine.weight().sqr()?.sum_all()? * (0.5 / rows.len() as f64))?;
        Ok((hinge + penalty)?)
    })?;
    rows_of(&machine.forward(&kernel(queries)?)?)
}
