//! Shares, totals and means among some of the population's rows.

use super::group::RatioTerms;
use super::missed_values::missed_values;
use super::tally::GroupedSample;
use super::{Estimate, Figure, Interval, Reason, SLACK, UnitKey, WeightedSample, WeightingCell};

/// A unit's value in a domain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score<K> {
    pub unit: K,
    /// The fraction of the unit that lies in the domain, as when only some coders put it there.
    pub within: f64,
    /// The value of that fraction.
    pub value: f64,
}

impl<K: UnitKey> Score<K> {
    pub fn member(&self) -> (K, f64) {
        (self.unit, self.within)
    }

    pub(super) fn outcome(&self) -> RatioTerms {
        RatioTerms { numerator: self.within * self.value, denominator: self.within }
    }
}

/// The rows that figures are among. Setting it up takes a pass over its members, and each figure then
/// takes a pass over its scores. Members that score 0 may be left out of those.
#[derive(Clone)]
pub struct Domain<'a, K> {
    tally: GroupedSample<'a, K>,
    members: usize,
}

impl<'a, K: UnitKey> Domain<'a, K> {
    /// Takes each member, with the fraction of it that lies in the domain.
    pub fn new(sample: &'a WeightedSample<K>, members: impl IntoIterator<Item = (K, f64)>) -> Self {
        let mut domain = Self { tally: GroupedSample::new(sample, RatioTerms::OUTSIDE), members: 0 };
        for (unit, within) in members.into_iter().filter(|&(unit, _)| sample.unit(unit).is_some()) {
            domain.tally.change(unit, RatioTerms::OUTSIDE, Score { unit, within, value: 0.0 }.outcome());
            domain.members += 1;
        }
        domain
    }

    /// Every row of the sample's frame.
    pub fn whole(sample: &'a WeightedSample<K>) -> Self {
        Self { tally: GroupedSample::new(sample, RatioTerms::of(0.0)), members: sample.units.len() }
    }

    pub fn members(&self) -> usize {
        self.members
    }

    /// The domain's estimated size.
    pub fn amount(&self) -> f64 {
        self.tally.denominator()
    }

    /// The share of the domain that has a value, given as scores from 0 to 1.
    pub fn share(&self, scores: &[Score<K>]) -> Figure {
        self.share_where(scores, |_| Some(Interval::UNIT))
    }

    /// As [`Self::share`], where `possible` gives the scores that the rows of a class can have, or
    /// `None` if none of them lies in the domain. A rule's precision and recall are such shares.
    pub fn share_where(&self, scores: &[Score<K>], possible: impl Fn(usize) -> Option<Interval>) -> Figure {
        const OUTCOMES: [RatioTerms; 3] = [RatioTerms::of(0.0), RatioTerms::OUTSIDE, RatioTerms::of(1.0)];
        let missed = |cell: &WeightingCell| match cell.class.map_or(Some(Interval::UNIT), &possible) {
            None => &OUTCOMES[1..2],
            Some(scores) if scores.low > 0.0 => &OUTCOMES[1..],
            Some(scores) if scores.high < 1.0 => &OUTCOMES[..2],
            Some(_) => &OUTCOMES[..],
        };
        self.ratio(&self.scored(scores), Interval::UNIT, missed).into()
    }

    /// How many of the frame's `rows` have a value. The domain is the whole frame, so rows outside a
    /// narrower one score 0 and inflate nothing. The limits are whole rows.
    pub fn total(&self, scores: &[Score<K>], rows: f64) -> Figure {
        let coded = scores.iter().filter(|score| self.tally.sample.unit(score.unit).is_some());
        let found = coded.fold(0.0, |found, score| found + score.value);
        let possible = Interval { low: found, high: found + (rows - self.members as f64).max(0.0) };
        let outwards = |limits: Interval| Interval {
            low: (limits.low + SLACK).floor(),
            high: (limits.high - SLACK).ceil(),
        };
        self.share(scores).map(|share| share.scaled(rows).with_limits(outwards).clamped(possible))
    }

    /// The mean of numbers that can lie anywhere in `range`, given a score for every member.
    pub fn mean(&self, scores: &[Score<K>], range: Interval) -> Figure {
        let tally = self.scored(scores);
        let missed = missed_values(tally.sample, scores, range);
        let extremes = missed.unwrap_or(Interval::point(0.0));
        let outcomes = [RatioTerms::of(extremes.low), RatioTerms::OUTSIDE, RatioTerms::of(extremes.high)];
        let mean = self.ratio(&tally, range, |_| &outcomes);
        mean.map(|mean| missed.err().map_or(mean, |doubt| mean.doubted(doubt))).into()
    }

    /// Takes in rows from outside the frame whose values are known: their size, and its product
    /// with those values.
    pub fn with_known(mut self, amount: f64, sum: f64) -> Self {
        if amount > 0.0 {
            self.tally.add_known(amount, RatioTerms::of(sum / amount));
        }
        self
    }

    fn scored(&self, scores: &[Score<K>]) -> GroupedSample<'a, K> {
        let mut tally = self.tally.clone();
        for score in scores {
            tally.change(score.unit, Score { value: 0.0, ..*score }.outcome(), score.outcome());
        }
        tally
    }

    fn ratio<'o>(
        &self,
        tally: &GroupedSample<K>,
        range: Interval,
        missed: impl Fn(&WeightingCell) -> &'o [RatioTerms],
    ) -> Result<Estimate, Reason> {
        let reason = if self.members == 0 { Reason::NoCards } else { Reason::NoWeight };
        tally.estimate(tally.possible(range), missed).ok_or(reason)
    }
}
