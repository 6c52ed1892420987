//! Two named raters, and Cohen's kappas.

use super::{Distance, Telling, beyond_chance, coefficient};
use crate::stats::{Domain, Figure, Reason, Score, UnitKey, WeightedSample};

pub struct RaterPair<'a, K> {
    sample: &'a WeightedSample<K>,
    /// The two answers on each card that both rated.
    cards: Vec<(K, [usize; 2])>,
    /// How often each rater gave each value.
    rates: [Vec<f64>; 2],
}

impl<'a, K: UnitKey> RaterPair<'a, K> {
    /// The answers are positions among so many `values`.
    pub fn new(
        sample: &'a WeightedSample<K>,
        values: usize,
        cards: impl IntoIterator<Item = (K, [usize; 2])>,
    ) -> Self {
        let cards: Vec<_> = cards.into_iter().filter(|(card, _)| sample.amount(*card) > 0.0).collect();
        let whole: f64 = cards.iter().map(|(card, _)| sample.amount(*card)).sum();
        let rates = [0, 1].map(|rater| {
            let mut amounts = vec![0.0; values];
            cards.iter().for_each(|(card, answers)| amounts[answers[rater]] += sample.amount(*card));
            amounts.into_iter().map(|amount| amount / whole).collect()
        });
        Self { sample, cards, rates }
    }

    /// The share of cards on which the two agree.
    pub fn raw(&self) -> Figure {
        if self.cards.is_empty() {
            return Reason::NoOverlap.into();
        }
        let score = |&(unit, [first, second]): &(K, [usize; 2])| Score {
            unit,
            within: 1.0,
            value: f64::from(first == second),
        };
        let scores: Vec<Score<K>> = self.cards.iter().map(score).collect();
        Domain::new(self.sample, scores.iter().map(Score::member)).share(&scores)
    }

    /// Cohen's kappa (Cohen 1960), or with another distance his weighted kappa (Cohen 1968).
    pub fn kappa(&self, distance: &Distance) -> Figure {
        if self.cards.is_empty() {
            return Reason::NoOverlap.into();
        }
        let [first_rates, second_rates] = &self.rates;
        let from_first = distance.mean_from_each(first_rates);
        let from_second = distance.mean_from_each(second_rates);
        let expected: f64 =
            first_rates.iter().zip(&from_second).map(|(rate, distance)| rate * distance).sum();
        let of_card = |[first, second]: [usize; 2]| {
            beyond_chance(distance.between(first, second), from_second[first] + from_first[second] - expected)
        };
        let pooled: Vec<f64> =
            first_rates.iter().zip(second_rates).map(|(first, second)| first + second).collect();
        let Telling { commonest, rival, opposite } = Telling::new(&pooled, distance);
        let missed = [
            [commonest, commonest],
            [rival, rival],
            [commonest, rival],
            [rival, commonest],
            [rival, opposite],
            [opposite, rival],
        ];
        let cards = self.cards.iter().map(|&(card, answers)| (card, of_card(answers)));
        coefficient(self.sample, cards, &missed.map(of_card))
    }
}
