//! The rows that a design rarely reaches: heavy ones where weight is drawn with equal chances, and
//! slight ones where rows are drawn by weight. Band 0 holds all other rows.

use crate::model::frame::{BANDS, heavy_band, slight_band};
use crate::model::{BAND_RATIO, Chances, FrameSize, Measure, SampleDesign, Totals};

#[derive(Clone, Copy)]
pub(super) struct Bands {
    tail: Tail,
    mean_weight: f64,
    totals: Totals,
}

#[derive(Clone, Copy)]
enum Tail {
    Heavy,
    Slight,
}

impl Bands {
    /// `None` where every card stands for the same amount of `measure`, or the frame has no bands.
    pub fn new(design: &SampleDesign, size: FrameSize, measure: Measure) -> Option<Self> {
        let tail = match (design.selection, measure) {
            (Chances::Equal, Measure::Weight) => Tail::Heavy,
            (Chances::ByWeight, Measure::Rows) => Tail::Slight,
            _ => return None,
        };
        let FrameSize::Counted(totals) = size else { return None };
        Some(Self { tail, mean_weight: design.mean_weight?, totals })
    }

    pub fn of(self, weight: f64) -> usize {
        match self.tail {
            Tail::Heavy => heavy_band(weight, self.mean_weight),
            Tail::Slight => slight_band(weight, self.mean_weight),
        }
    }

    /// The weight or the rows in each band from 1 on.
    pub fn amounts(self) -> [f64; BANDS] {
        match self.tail {
            Tail::Heavy => self.totals.heavy_bands(),
            Tail::Slight => self.totals.slight_bands(),
        }
    }

    /// The weight that lies so many bands out from the mean. Band 1 begins at 1.
    pub fn weight_at(self, bands: f64) -> f64 {
        match self.tail {
            Tail::Heavy => self.mean_weight * BAND_RATIO.powf(bands),
            Tail::Slight => self.mean_weight / BAND_RATIO.powf(bands),
        }
    }
}
