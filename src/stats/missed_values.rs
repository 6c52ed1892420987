//! The numbers that a missed row is taken to have. A share's are 0 and 1; a mean's must be judged.

use super::{Covariate, Doubt, Interval, SLACK, Score, UnitKey, WeightedSample, Z};

/// A mean of fewer effective cards than this has no interval.
const FEWEST_CARDS: f64 = 5.0;

/// Nor has one where more than this fraction of the frame is out of reach.
const MOST_OUT_OF_REACH: f64 = 0.1;

/// The lowest and highest numbers of a missed row. Where the cards
/// cannot tell, they are the ends of `range`, if it has both.
pub(super) fn missed_values<K: UnitKey>(
    sample: &WeightedSample<K>,
    scores: &[Score<K>],
    range: Interval,
) -> Result<Interval, Doubt> {
    let is_sampled = |score: &&Score<K>| sample.unit(score.unit).is_some_and(|unit| unit.size.others > 0.0);
    let sampled: Vec<&Score<K>> = scores.iter().filter(is_sampled).collect();
    let values = || sampled.iter().map(|score| score.value);
    let lowest = values().fold(f64::INFINITY, f64::min);
    let highest = values().fold(f64::NEG_INFINITY, f64::max);
    let stood_for: f64 = sampled.iter().map(|score| sample.amount(score.unit)).sum();

    let effective = sample.effective_units(sampled.iter().map(|score| score.unit));
    let doubt = if sample.is_census() {
        return Ok(Interval::point(0.0));
    } else if effective < FEWEST_CARDS - SLACK {
        Doubt::FewCards
    } else if sample.out_of_reach > MOST_OUT_OF_REACH {
        Doubt::UnlikelyRows
    } else if lowest == highest {
        Doubt::NoSpread
    } else {
        let mean =
            sampled.iter().map(|score| sample.amount(score.unit) * score.value).sum::<f64>() / stood_for;
        let foretold =
            sample.covariate.as_ref().and_then(|covariate| foretold(covariate, &sampled)).unwrap_or(mean);
        // The fewer the cards, the further the population's extremes lie beyond theirs.
        let reach = 2.0 + 20.0 / effective;
        let beyond = |extreme: f64| mean + reach * (extreme - mean);
        let low = beyond(lowest.min(foretold)).max(range.low);
        return Ok(Interval { low, high: beyond(highest.max(foretold)).min(range.high) });
    };
    if range.width().is_finite() { Ok(range) } else { Err(doubt) }
}

/// The number that a straight line through the cards gives a missed row, if the line's slope is
/// significant.
fn foretold<K: UnitKey>(covariate: &Covariate<K>, scores: &[&Score<K>]) -> Option<f64> {
    let points: Vec<(f64, f64)> =
        scores.iter().map(|score| (covariate.of_unit[&score.unit], score.value)).collect();
    let count = points.len() as f64;
    let mean = |term: &dyn Fn(f64, f64) -> f64| points.iter().map(|&(x, y)| term(x, y)).sum::<f64>() / count;
    let (mean_x, mean_y) = (mean(&|x, _| x), mean(&|_, y| y));
    let covariance = mean(&|x, y| (x - mean_x) * (y - mean_y));
    let (variance_x, variance_y) = (mean(&|x, _| (x - mean_x).powi(2)), mean(&|_, y| (y - mean_y).powi(2)));
    let is_significant = count * covariance * covariance > Z * Z * variance_x * variance_y;
    is_significant.then(|| mean_y + covariance / variance_x * (covariate.of_missed - mean_x))
}
