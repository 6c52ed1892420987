//! How far apart two answers are. Answers are positions in a list of values.

use super::Sets;

pub enum Distance<'a> {
    /// 1 between any two values.
    Nominal,
    /// The number of steps between two positions.
    Linear,
    /// The squared difference between the numbers that the values stand for.
    Squared(&'a [f64]),
    Sets(&'a Sets<'a>),
}

impl Distance<'_> {
    pub(super) fn between(&self, a: usize, b: usize) -> f64 {
        match self {
            Self::Nominal => f64::from(a != b),
            Self::Linear => a.abs_diff(b) as f64,
            Self::Squared(numbers) => (numbers[a] - numbers[b]).powi(2),
            Self::Sets(sets) => 1.0 - sets.likeness(a, b),
        }
    }

    /// Each value's mean distance from answers that are each value at these `rates`. It takes one
    /// pass, where comparing every two values would be slow with many.
    pub(super) fn mean_from_each(&self, rates: &[f64]) -> Vec<f64> {
        let mean_of = |term: &dyn Fn(usize) -> f64| {
            rates.iter().enumerate().map(|(at, rate)| rate * term(at)).sum::<f64>()
        };
        match self {
            Self::Nominal => rates.iter().map(|rate| 1.0 - rate).collect(),
            Self::Linear => {
                // A step up is a step away from the answers below, and towards the rest.
                let step = |(mean, below): &mut (f64, f64), rate: &f64| {
                    let here = *mean;
                    *below += rate;
                    *mean += *below - (1.0 - *below);
                    Some(here)
                };
                rates.iter().scan((mean_of(&|at| at as f64), 0.0), step).collect()
            }
            Self::Squared(numbers) => {
                let mean = mean_of(&|at| numbers[at]);
                let variance = mean_of(&|at| (numbers[at] - mean).powi(2));
                numbers.iter().map(|number| (number - mean).powi(2) + variance).collect()
            }
            Self::Sets(sets) => sets.mean_distances(rates),
        }
    }
}
