//! The whole frame of an estimate, and the measure in which its sizes are known.

use super::blocks::{Cutter, RowBlock};
use super::coded::{CodedSample, Scope, Weighting};
use crate::model::{FrameSize, Measure, SampleDesign, StratumIndex};
use crate::stats::Reason;

pub(super) struct BlockedFrame {
    /// Sets of blocks that are joined with each other first, when some have too few cards.
    pub pools: Vec<Vec<RowBlock>>,
    /// Whether the blocks' sizes are in the figure's own measure.
    pub is_in_measure: bool,
    /// Whether weight was drawn with equal chances from a frame that tells nothing of it. Heavy rows
    /// could then have been missed with no sign of it in the cards.
    pub is_blind: bool,
}

impl BlockedFrame {
    /// `parts` are the strata of the scope, with the size of its part of each.
    pub fn new(
        sample: &CodedSample,
        weighting: Weighting,
        parts: &[(StratumIndex, FrameSize)],
    ) -> Result<Self, Reason> {
        let design = sample.design;
        let is_known = |measure: Measure| {
            parts
                .iter()
                .all(|&(at, size)| design.is_taken_whole(at) || design.amount(at, size, measure).is_some())
        };
        let even = design.even_measure();
        let is_blind = matches!((even, weighting.measure), (Measure::Rows, Measure::Weight))
            && !is_known(Measure::Weight);
        if !is_known(even) {
            // Strata can be put together only where their sizes are known.
            let [(stratum, _)] = parts else { return Err(Reason::MissingTotals) };
            let block = Cutter::new(sample, weighting, even).unlimited(*stratum);
            return Ok(Self { pools: vec![vec![block]], is_in_measure: false, is_blind });
        }
        let is_in_measure = is_known(weighting.measure);
        let measure = if is_in_measure {
            weighting.measure
        } else if is_known(Measure::Rows) && is_known(Measure::Weight) {
            most_like(design, weighting.measure)
        } else {
            even
        };
        let cutter = Cutter::new(sample, weighting, measure);
        let (certain, sampled): (Vec<_>, Vec<_>) =
            parts.iter().map(|&(at, size)| cutter.blocks(at, size)).unzip();
        let pools = match weighting.scope {
            // A group has few cards in each stratum, so its strata are joined as classes are.
            Scope::Group(..) => [certain, sampled].map(|pools| pools.into_iter().flatten().collect()).into(),
            _ => certain.into_iter().chain(sampled).collect(),
        };
        Ok(Self { pools, is_in_measure, is_blind })
    }
}

/// The draw's weight, unless the `other` measure is clearly more nearly in proportion to rows. A near
/// tie goes to the weight, as only its totals tell of heavy rows that the cards missed.
fn most_like(design: &SampleDesign, other: Measure) -> Measure<'static> {
    const CLEARLY: f64 = 1.25;
    let scatter = |known: Measure| {
        let cards = design.strata.iter().flat_map(|stratum| &stratum.cards);
        let ratios = cards.map(|&card| other.of(design, card) / known.of(design, card));
        let (sum, squares) =
            ratios.fold((0.0, 0.0), |(sum, squares), ratio| (sum + ratio, squares + ratio * ratio));
        squares / (sum * sum)
    };
    if scatter(Measure::Weight) < CLEARLY * scatter(Measure::Rows) { Measure::Weight } else { Measure::Rows }
}
