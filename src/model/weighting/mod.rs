//! From the design, and which cards were coded, to what each card stands for.
//!
//! 1. The frame is cut into blocks of known size: by stratum, by class, and by whether a row was certain.
//! 2. A coded card counts once for itself, and stands for unseen rows by the inverse of its chance.
//! 3. Blocks with too few cards are joined into cells, and each cell's cards are scaled to its size.
//! 4. Each cell gets the size of a card that the draw could well have missed there.

mod bands;
mod blocks;
mod cells;
mod coded;
mod frame;
mod missed;

pub use coded::{CodedSample, Response, Scope, Weighting};

use super::{CardIndex, Chances, Measure};
use crate::stats::{Covariate, Reason, WeightedSample};

pub type Weights = WeightedSample<CardIndex>;

impl CodedSample<'_> {
    pub fn weights(&self, weighting: Weighting) -> Result<Weights, Reason> {
        let parts = self.parts(weighting.scope);
        if parts.iter().any(|&(at, size)| self.is_empty(at, size)) {
            return Err(if parts.len() > 1 { Reason::EmptyStratum } else { Reason::NoCards });
        }
        let frame = frame::BlockedFrame::new(self, weighting, &parts)?;
        Ok(cells::weights(frame))
    }

    /// The weights for a mean. Equal chances may miss the heavy rows, whose numbers are often large,
    /// so these also tell each card's weight and that of a missed row.
    pub fn weights_for_mean(&self, weighting: Weighting) -> Result<Weights, Reason> {
        let weights = self.weights(weighting)?;
        if self.design.selection == Chances::ByWeight || self.design.mean_weight.is_none() {
            return Ok(weights);
        }
        let by_weight = self.weights(Weighting { measure: Measure::Weight, ..weighting })?;
        let by_rows = self.weights(Weighting { measure: Measure::Rows, ..weighting })?;
        let of_missed = missed::mean_weight(by_weight.cells(), by_rows.cells());
        let of_unit = weights.units().map(|(card, _)| (card, self.design.cards[card].weight)).collect();
        Ok(weights.with_covariate(Covariate { of_unit, of_missed }))
    }
}
