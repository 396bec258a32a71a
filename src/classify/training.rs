//! Gradient descent, for the learners on candle. Its own random numbers cannot be seeded on a CPU,
//! so weights and batches are drawn here.

use anyhow::Result;
use candle_core::{DType, Device, Tensor, Var};
use candle_nn::{AdamW, Linear, Optimizer};
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index;
use rand::{RngExt, SeedableRng};

use super::{Rows, Targets, Trainer};

const LEARNING_RATE: f64 = 0.02;

pub(super) struct Training<'a> {
    trainer: &'a Trainer<'a>,
    targets: &'a Targets,
    rng: Xoshiro256PlusPlus,
    weights: Vec<Var>,
}

impl<'a> Training<'a> {
    pub fn new(trainer: &'a Trainer, targets: &'a Targets) -> Self {
        let rng = Xoshiro256PlusPlus::seed_from_u64(trainer.rng_seed);
        Self { trainer, targets, rng, weights: Vec::new() }
    }

    pub fn hidden_units(&self) -> usize {
        self.trainer.settings.hidden_units.get().into()
    }

    /// A layer that [`run`](Self::run) will train.
    pub fn layer(&mut self, inputs: usize, outputs: usize) -> Result<Linear> {
        let bound = (inputs as f32).sqrt().recip();
        let values = (0..inputs * outputs).map(|_| self.rng.random_range(-bound..bound)).collect();
        let weight = Var::from_vec(values, (outputs, inputs), &Device::Cpu)?;
        let bias = Var::zeros(outputs, DType::F32, &Device::Cpu)?;
        let layer = Linear::new(weight.as_tensor().clone(), Some(bias.as_tensor().clone()));
        self.weights.extend([weight, bias]);
        Ok(layer)
    }

    /// The places of at most `count` examples.
    pub fn draw(&mut self, count: usize) -> Vec<usize> {
        let examples = self.targets.of_example.len();
        index::sample(&mut self.rng, examples, count.min(examples)).into_vec()
    }

    /// `loss` gets the places of a batch's examples, and their classes.
    pub fn run(
        mut self,
        batch_size: usize,
        loss: impl Fn(&[usize], &Tensor) -> Result<Tensor>,
    ) -> Result<()> {
        let mut optimizer = AdamW::new_lr(self.weights.clone(), LEARNING_RATE)?;
        let steps = self.trainer.settings.training_steps.get();
        for steps_left in (1..=steps).rev() {
            self.trainer.progress.check()?;
            let batch = self.draw(batch_size);
            let classes = indices(batch.iter().map(|&at| self.targets.of_example[at] as usize))?;
            optimizer.set_learning_rate(LEARNING_RATE * steps_left as f64 / steps as f64);
            optimizer.backward_step(&loss(&batch, &classes)?)?;
        }
        Ok(())
    }
}

pub(super) fn indices(places: impl IntoIterator<Item = usize>) -> Result<Tensor> {
    Ok(Tensor::from_iter(places.into_iter().map(|at| at as u32), &Device::Cpu)?)
}

pub(super) fn matrix<'a>(rows: impl IntoIterator<Item = &'a Vec<f64>>) -> Result<Tensor> {
    let rows = rows.into_iter().collect_vec();
    let values = rows.iter().copied().flatten().map(|&value| value as f32).collect();
    Ok(Tensor::from_vec(values, (rows.len(), ()), &Device::Cpu)?)
}

pub(super) fn rows_of(matrix: &Tensor) -> Result<Rows> {
    Ok(matrix.to_dtype(DType::F64)?.to_vec2()?)
}
