//! The statistics against reference values from R and Python, small cases worked by hand, and properties.

mod agreement;
mod intervals;
mod oracles;
mod properties;
mod weights;

use blindcode::model::{CardIndex, CodedSample, DrawnCard, FrameSize, Measure, SampleDesign, SampleOrigin};
use blindcode::model::{Chances, Totals, Weighting, Weights};
use blindcode::stats::{Domain, Figure, Score};

/// A draw of `cards`, each a row's position and its hits, from `rows` of stratum and weight.
fn design_of(selection: Chances, rows: &[(usize, f64)], cards: &[(usize, u32)]) -> SampleDesign {
    let mean = rows.iter().map(|row| row.1).sum::<f64>() / rows.len() as f64;
    let mut strata = vec![Totals::default(); rows.iter().map(|row| row.0 + 1).max().unwrap()];
    rows.iter().for_each(|&(stratum, weight)| strata[stratum].add(weight, mean));
    let card =
        |&(row, hits): &(usize, u32)| DrawnCard { stratum: rows[row].0.into(), hits, weight: rows[row].1 };
    let sizes = strata.into_iter().map(FrameSize::Counted);
    SampleDesign::new(SampleOrigin::Drawn, selection, Some(mean), sizes, cards.iter().map(card).collect())
}

/// Each of these rows, hit once.
fn once(rows: impl IntoIterator<Item = usize>) -> Vec<(usize, u32)> {
    rows.into_iter().map(|row| (row, 1)).collect()
}

/// Scores for the cards that have a value.
fn scored(values: impl IntoIterator<Item = Option<f64>>) -> Vec<Score<CardIndex>> {
    let score =
        |(card, value): (usize, Option<f64>)| Some(Score { unit: card.into(), within: 1.0, value: value? });
    values.into_iter().enumerate().filter_map(score).collect()
}

/// The share among the cards that have a score.
fn share(weights: &Weights, scores: &[Score<CardIndex>]) -> Figure {
    Domain::new(weights, scores.iter().map(Score::member)).share(scores)
}

/// The share of the whole frame, with every card coded.
fn share_of(design: &SampleDesign, measure: Measure, values: &[f64]) -> Figure {
    let weights = CodedSample::complete(design).weights(Weighting::of(measure)).unwrap();
    share(&weights, &scored(values.iter().copied().map(Some)))
}

#[track_caller]
fn assert_near(found: impl Into<Option<f64>>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!(found.is_some_and(|found| (found - expected).abs() <= tolerance), "{found:?} is not {expected}");
}

#[track_caller]
fn assert_limits(figure: Figure, [low, high]: [f64; 2], tolerance: f64) {
    let limits = figure.interval().unwrap();
    assert_near(limits.low, low, tolerance);
    assert_near(limits.high, high, tolerance);
}
