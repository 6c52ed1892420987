//! Agreement. Each coder sees a card's true option with some chance, and otherwise picks an option
//! as often as it occurs. Every kappa and alpha is then the square of that chance.

use blindcode::stats::{Distance, Figure, RaterPair, Ratings, SetDistance, Sets, WeightedSample};
use rand::distr::weighted::WeightedIndex;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::results::{Kind, Results};

const SCALE: &[f64] = &[0.1, 0.2, 0.4, 0.2, 0.1];
const TWELVE: &[f64] = &[0.21, 0.19, 0.19, 0.11, 0.11, 0.07, 0.04, 0.03, 0.02, 0.01, 0.01, 0.01];

/// The five options of `SCALE`, read as sets of labels.
const SETS: [&[usize]; 5] = [&[], &[0, 1], &[0], &[1], &[0, 1, 2]];

#[derive(Clone, Copy)]
struct Panel {
    rates: &'static [f64],
    kappa: f64,
    cards: usize,
    /// With more than two, each misses a fifth of the cards.
    coders: usize,
}

pub fn simulate(first: u64, replicates: u64) -> Results {
    let mut panels = vec![Panel { rates: TWELVE, kappa: 0.5, cards: 1000, coders: 5 }];
    for rates in [&[0.5, 0.5], &[0.9, 0.1], SCALE, TWELVE] {
        for (kappa, cards) in [(0.5, 30), (0.9, 30), (0.7, 160), (0.95, 160)] {
            panels.extend([2, 3].map(|coders| Panel { rates, kappa, cards, coders }));
        }
    }
    let each: Vec<Results> = panels
        .into_par_iter()
        .enumerate()
        .map(|(at, panel)| panel.run(first + at as u64, replicates))
        .collect();
    each.into_iter().fold(Results::default(), Results::merge)
}

impl Panel {
    fn run(self, seed: u64, replicates: u64) -> Results {
        let Self { rates, kappa, cards, coders } = self;
        let setting =
            format!("{} options from {}, kappa {kappa}, {coders} coders, n {cards}", rates.len(), rates[0]);
        let options = WeightedIndex::new(rates).expect("the rates are positive");
        let (mut random, mut results) = (Xoshiro256PlusPlus::seed_from_u64(seed), Results::default());
        for _ in 0..replicates {
            let mut card = || -> Vec<usize> {
                let truth = random.sample(&options);
                let mut answer = || {
                    let option =
                        if random.random_bool(kappa.sqrt()) { truth } else { random.sample(&options) };
                    (coders == 2 || random.random_bool(0.8)).then_some(option)
                };
                (0..coders).filter_map(|_| answer()).collect()
            };
            let answers: Vec<Vec<usize>> = (0..cards).map(|_| card()).collect();
            for (kind, figure, truth) in self.estimates(&answers) {
                results.add(Kind::Agreement(kind), "on these cards", &setting, figure, truth);
            }
        }
        results
    }

    fn estimates(self, answers: &[Vec<usize>]) -> Vec<(&'static str, Figure, f64)> {
        let (options, kappa, is_scale) = (self.rates.len(), self.kappa, self.rates == SCALE);
        let by_chance: f64 = self.rates.iter().map(|rate| rate * rate).sum();
        let (raw, gwet_chance) =
            (kappa + (1.0 - kappa) * by_chance, (1.0 - by_chance) / (options - 1) as f64);
        let sample = WeightedSample::unweighted((0..answers.len()).map(|card| (card, 1.0)));
        let ratings = Ratings::new(&sample, options, answers.iter().cloned().enumerate());
        let mut estimates = vec![
            ("Raw agreement", ratings.raw(), raw),
            ("Fleiss's kappa", ratings.fleiss(), kappa),
            ("AC1", ratings.ac1(), (raw - gwet_chance) / (1.0 - gwet_chance)),
            ("Alpha, nominal", ratings.alpha(&Distance::Nominal), kappa),
            ("Specific agreement", ratings.specific()[1], kappa + (1.0 - kappa) * self.rates[1]),
        ];
        let squared = Distance::Squared(&[1.0, 2.0, 3.0, 4.0, 5.0]);
        if self.coders == 2 {
            let pair =
                RaterPair::new(&sample, options, answers.iter().map(|card| [card[0], card[1]]).enumerate());
            estimates.push(("Cohen's kappa", pair.kappa(&Distance::Nominal), kappa));
            if is_scale {
                estimates.push(("Cohen's kappa, linear", pair.kappa(&Distance::Linear), kappa));
                estimates.push(("Cohen's kappa, quadratic", pair.kappa(&squared), kappa));
            }
        }
        if is_scale {
            estimates.push(("Alpha, ordinal", ratings.ordinal_alpha(), kappa));
            estimates.push(("Alpha, interval", ratings.alpha(&squared), kappa));
            let sets = Sets::new(&SETS, SetDistance::Masi);
            estimates.push(("Alpha, MASI", ratings.alpha(&Distance::Sets(&sets)), kappa));
        }
        estimates
    }
}
