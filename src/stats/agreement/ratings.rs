//! Agreement among any number of raters, with gaps. Who gave which answer is forgotten.

use super::{Distance, Telling, beyond_chance, coefficient};
use crate::stats::group::RatioTerms;
use crate::stats::{Domain, Figure, Reason, Score, UnitKey, WeightedSample};

/// The values on one card, each with the number of raters who gave it.
struct Votes(Vec<(usize, f64)>);

impl Votes {
    fn raters(&self) -> f64 {
        self.0.iter().map(|(_, count)| count).sum()
    }

    /// The mean over the card's answers of what `of_value` has for each.
    fn mean(&self, of_value: &[f64]) -> f64 {
        self.0.iter().map(|&(value, count)| count * of_value[value]).sum::<f64>() / self.raters()
    }

    /// The mean distance between two raters' answers.
    fn disagreement(&self, distance: &Distance) -> f64 {
        let mut sum = 0.0;
        for (at, &(a, count_a)) in self.0.iter().enumerate() {
            sum += self.0[..at]
                .iter()
                .map(|&(b, count_b)| count_a * count_b * distance.between(a, b))
                .sum::<f64>();
        }
        2.0 * sum / (self.raters() * (self.raters() - 1.0))
    }
}

/// The cards that two or more raters answered. Every coefficient rests on these alone.
pub struct Ratings<'a, K> {
    sample: &'a WeightedSample<K>,
    values: usize,
    cards: Vec<(K, Votes)>,
}

impl<'a, K: UnitKey> Ratings<'a, K> {
    /// Takes each card's answers, as positions among so many `values`.
    pub fn new(
        sample: &'a WeightedSample<K>,
        values: usize,
        cards: impl IntoIterator<Item = (K, impl IntoIterator<Item = usize>)>,
    ) -> Self {
        let votes = |(card, answers): (K, _)| {
            let mut answers = Vec::from_iter(answers);
            answers.sort_unstable();
            let votes = answers.chunk_by(usize::eq).map(|same| (same[0], same.len() as f64));
            (answers.len() > 1 && sample.amount(card) > 0.0).then(|| (card, Votes(votes.collect())))
        };
        Self { sample, values, cards: cards.into_iter().filter_map(votes).collect() }
    }

    pub fn cards(&self) -> usize {
        self.cards.len()
    }

    /// The mean over cards of the fraction of pairs of raters who agree.
    pub fn raw(&self) -> Figure {
        if self.cards.is_empty() {
            return Reason::NoOverlap.into();
        }
        let score = |(card, votes): &(K, Votes)| Score {
            unit: *card,
            within: 1.0,
            value: 1.0 - votes.disagreement(&Distance::Nominal),
        };
        self.share(&self.cards.iter().map(score).collect::<Vec<_>>())
    }

    /// For each value, the chance that a second rater gave it if one did (Cicchetti and Feinstein 1990).
    pub fn specific(&self) -> Vec<Figure> {
        let most_pairs =
            self.cards.iter().map(|(_, votes)| votes.raters() * (votes.raters() - 1.0)).fold(0.0, f64::max);
        let mut scores = vec![Vec::new(); self.values];
        for (card, votes) in &self.cards {
            let others = votes.raters() - 1.0;
            for &(value, count) in &votes.0 {
                scores[value].push(Score {
                    unit: *card,
                    within: count * others / most_pairs,
                    value: (count - 1.0) / others,
                });
            }
        }
        let reason = if self.cards.is_empty() { Reason::NoOverlap } else { Reason::UnusedOption };
        let share =
            |scores: &Vec<Score<K>>| if scores.is_empty() { reason.into() } else { self.share(scores) };
        scores.iter().map(share).collect()
    }

    fn share(&self, scores: &[Score<K>]) -> Figure {
        Domain::new(self.sample, scores.iter().map(Score::member)).share(scores)
    }

    /// Fleiss's kappa (Fleiss 1971), in which each card counts once.
    pub fn fleiss(&self) -> Figure {
        self.coefficient(&Distance::Nominal, |_| 1.0, beyond_chance)
    }

    /// Gwet's AC1 (Gwet 2008).
    pub fn ac1(&self) -> Figure {
        if self.values < 2 {
            return Reason::OneOption.into();
        }
        let other_values = self.values as f64 - 1.0;
        self.coefficient(
            &Distance::Nominal,
            |_| 1.0,
            |observed, expected| beyond_chance(observed, 1.0 - expected / other_values),
        )
    }

    /// Krippendorff's alpha (Krippendorff 2011), in which each answer counts once.
    pub fn alpha(&self, distance: &Distance) -> Figure {
        let count = |(card, votes): &(K, Votes)| {
            self.sample.unit(*card).map_or(0.0, |unit| unit.count) * votes.raters()
        };
        let small_sample = 1.0 - 1.0 / self.cards.iter().map(count).sum::<f64>();
        self.coefficient(distance, Votes::raters, |observed, expected| {
            beyond_chance(small_sample * observed, expected)
        })
    }

    /// Alpha for values in order, where distance is the squared difference of mid-ranks.
    pub fn ordinal_alpha(&self) -> Figure {
        let mid_rank = |below: &mut f64, rate: f64| {
            *below += rate;
            Some(*below - rate / 2.0)
        };
        let ranks: Vec<f64> = self.rates(Votes::raters).into_iter().scan(0.0, mid_rank).collect();
        self.alpha(&Distance::Squared(&ranks))
    }

    /// Each value's part of all answers, where a card counts by its amount times its `weight`.
    fn rates(&self, weight: fn(&Votes) -> f64) -> Vec<f64> {
        let mut rates = vec![0.0; self.values];
        for (card, votes) in &self.cards {
            let per_answer = self.sample.amount(*card) * weight(votes) / votes.raters();
            votes.0.iter().for_each(|&(value, count)| rates[value] += per_answer * count);
        }
        let whole: f64 = rates.iter().sum();
        rates.into_iter().map(|rate| rate / whole).collect()
    }

    /// `outcome` takes a card's observed disagreement, and its part in the expected.
    fn coefficient(
        &self,
        distance: &Distance,
        weight: fn(&Votes) -> f64,
        outcome: impl Fn(f64, f64) -> RatioTerms,
    ) -> Figure {
        // One dissenter counts for most on the card with the fewest answers.
        let Some(raters) = self.cards.iter().map(|(_, votes)| votes.raters()).reduce(f64::min) else {
            return Reason::NoOverlap.into();
        };
        let rates = self.rates(weight);
        let mean_distances = distance.mean_from_each(&rates);
        let expected: f64 = rates.iter().zip(&mean_distances).map(|(rate, distance)| rate * distance).sum();
        let of_card = |votes: &Votes| {
            let outcome = outcome(votes.disagreement(distance), 2.0 * votes.mean(&mean_distances) - expected);
            RatioTerms::OUTSIDE.plus(weight(votes), outcome)
        };
        let Telling { commonest, rival, opposite } = Telling::new(&rates, distance);
        let missed = [
            vec![(commonest, raters)],
            vec![(rival, raters)],
            vec![(commonest, raters - 1.0), (rival, 1.0)],
            vec![(opposite, raters - 1.0), (rival, 1.0)],
        ];
        let cards = self.cards.iter().map(|(card, votes)| (*card, of_card(votes)));
        coefficient(self.sample, cards, &missed.map(|votes| of_card(&Votes(votes))))
    }
}
