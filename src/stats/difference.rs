//! The difference between two estimates.

use foldhash::HashMap;

use super::group::RatioTerms;
use super::missed_values::missed_values;
use super::tally::GroupedSample;
use super::{Domain, Estimate, Figure, Interval, Reason, Score, UnitKey, WeightedSample};

/// `later - earlier`, for estimates from independent samples. Their distances to their limits are
/// squared and added (Newcombe 1998).
pub fn difference(later: Figure, earlier: Figure) -> Figure {
    let subtract = || -> Result<Estimate, Reason> {
        let (later, earlier) = (later.estimate()?, earlier.estimate()?);
        let value = later.value - earlier.value;
        let Some((ours, theirs)) = later.interval.zip(earlier.interval) else {
            return Ok(Estimate { doubt: later.doubt.or(earlier.doubt), ..Estimate::bare(value) });
        };
        let below = f64::hypot(later.value - ours.low, theirs.high - earlier.value);
        let above = f64::hypot(ours.high - later.value, earlier.value - theirs.low);
        let se = later.se.zip(earlier.se).map(|(ours, theirs)| ours.hypot(theirs));
        Ok(Estimate { se, ..Estimate::within(value, value - below, value + above) })
    };
    subtract().into()
}

/// The later mean less the earlier, where both are of the same units and of values in `range`.
/// Each reading has a score for every member of its own domain. A share is the mean of its scores.
pub fn paired_difference<K: UnitKey>(
    sample: &WeightedSample<K>,
    later: &[Score<K>],
    earlier: &[Score<K>],
    range: Interval,
) -> Figure {
    let subtract = || -> Result<Estimate, Reason> {
        let whole = Domain::whole(sample).amount();
        // Each reading is linearised, so that the difference is a mean over all units.
        let mut changes: HashMap<K, f64> = HashMap::default();
        let mut possible = Interval::point(0.0);
        let (mut value, mut doubt) = (0.0, None);
        for (scores, sign) in [(later, 1.0), (earlier, -1.0)] {
            let sums = scores.iter().fold(RatioTerms::OUTSIDE, |sums, score| {
                sums.plus(sample.amount(score.unit), score.outcome())
            });
            if sums.denominator <= 0.0 {
                return Err(Reason::NoCards);
            }
            let influence = |value: f64| sign * (value - sums.ratio()) * whole / sums.denominator;
            for score in scores {
                *changes.entry(score.unit).or_default() += score.within * influence(score.value);
            }
            let missed = match range {
                Interval::UNIT => Ok(range),
                _ => missed_values(sample, scores, range),
            };
            let [one, other] = missed.map_or([0.0; 2], |missed| [missed.low, missed.high].map(influence));
            possible = Interval { low: possible.low + one.min(other), high: possible.high + one.max(other) };
            value += sign * sums.ratio();
            doubt = doubt.or(missed.err());
        }
        let mut tally = GroupedSample::new(sample, RatioTerms::OUTSIDE);
        for (unit, _) in sample.units() {
            tally.change(
                unit,
                RatioTerms::OUTSIDE,
                RatioTerms::of(value + changes.get(&unit).unwrap_or(&0.0)),
            );
        }
        let outcomes = [possible.low, possible.high].map(|change| RatioTerms::of(value + change));
        // The coded cards bound a difference of shares, but the ends of `possible` do not bound a mean's.
        let range = match range {
            Interval::UNIT => {
                tally.possible(Interval { low: value + possible.low, high: value + possible.high })
            }
            _ => Interval::UNBOUNDED,
        }
        .clamped(Interval { low: -range.width(), high: range.width() });
        let estimate = tally.estimate(range, |_| &outcomes).ok_or(Reason::NoWeight)?;
        Ok(doubt.map_or(estimate, |doubt| estimate.doubted(doubt)))
    };
    subtract().into()
}
