//! Agreement between raters.
//!
//! Each coefficient is one less the ratio of observed to expected disagreement. The expected part is
//! linearised about the raters' rates, which makes the coefficient a ratio of sums over cards. It
//! then takes its limits as a share does, under any weights.

mod distance;
mod pair;
mod ratings;
mod sets;

pub use distance::Distance;
pub use pair::RaterPair;
pub use ratings::Ratings;
pub use sets::{SetDistance, Sets};

use super::group::RatioTerms;
use super::tally::GroupedSample;
use super::{Figure, Interval, Reason, UnitKey, WeightedSample};

/// Expected disagreement below this is rounding.
const NONE_EXPECTED: f64 = 1e-13;

const COEFFICIENT_RANGE: Interval = Interval { low: f64::NEG_INFINITY, high: 1.0 };

/// A card's part in a coefficient.
fn beyond_chance(observed: f64, expected: f64) -> RatioTerms {
    RatioTerms { numerator: expected - observed, denominator: expected }
}

/// The coefficient that the `cards` give, if a missed card could have any of the `missed` outcomes.
fn coefficient<K: UnitKey>(
    sample: &WeightedSample<K>,
    cards: impl Iterator<Item = (K, RatioTerms)>,
    missed: &[RatioTerms],
) -> Figure {
    let mut tally = GroupedSample::new(sample, RatioTerms::OUTSIDE);
    cards.for_each(|(card, outcome)| tally.change(card, RatioTerms::OUTSIDE, outcome));
    let estimate = tally.estimate(COEFFICIENT_RANGE, |_| missed).ok_or(Reason::AllSame);
    // Only a weighted kappa can lie below -1.
    estimate
        .map(|estimate| estimate.with_limits(|limits| Interval { low: limits.low.max(-1.0), ..limits }))
        .into()
}

/// The answers on the cards that would move a coefficient most, had they been missed.
struct Telling {
    commonest: usize,
    /// The value that adds most to chance disagreement with the commonest. Agreement on it raises
    /// a coefficient most, and a split between the two lowers it most.
    rival: usize,
    /// The same for the rival. With distances, it may lie on the other side of the commonest.
    opposite: usize,
}

impl Telling {
    fn new(rates: &[f64], distance: &Distance) -> Self {
        let highest = |of: &dyn Fn(usize) -> f64| {
            (0..rates.len()).max_by(|&a, &b| of(a).total_cmp(&of(b))).unwrap_or(0)
        };
        let commonest = highest(&|value| rates[value]);
        // The trace breaks ties among unused values in favour of one that differs.
        let rival_of =
            |of: usize| highest(&|value| (rates[value] + NONE_EXPECTED) * distance.between(of, value));
        let rival = rival_of(commonest);
        Self { commonest, rival, opposite: rival_of(rival) }
    }
}
