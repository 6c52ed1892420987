//! The rows that a design rarely reaches: heavy ones where weight is drawn with equal chances, and
//! slight ones where rows are drawn by weight. Band 0 holds all other rows.

use crate::model::frame::{BANDS, heavy_band, slight_band};
use crate::model::{BAND_RATIO, FrameSize, Measure, SampleDesign, Selection, Totals};

#[derive(Clone, Copy)]
pub(super) struct Bands {
    side: Side,
    mean_weight: f64,
    totals: Totals,
}

#[derive(Clone, Copy)]
enum Side {
    Heavy,
    Slight,
}

impl Bands {
    /// `None` where every card stands for the same amount of `measure`, or the frame has no bands.
    pub fn new(design: &SampleDesign, size: FrameSize, measure: Measure) -> Option<Self> {
        let side = match (design.selection, measure) {
            (Selection::EqualChances, Measure::Weight) => Side::Heavy,
            (Selection::ByWeight, Measure::Rows) => Side::Slight,
            _ => return None,
        };
        let FrameSize::Counted(totals) = size else { return None };
        Some(Self { side, mean_weight: design.mean_weight?, totals })
    }

    pub fn of(self, weight: f64) -> usize {
        match self.side {
            Side::Heavy => heavy_band(weight, self.mean_weight),
            Side::Slight => slight_band(weight, self.mean_weight),
        }
    }

    /// The weight or the rows in each band from 1 on.
    pub fn amounts(self) -> [f64; BANDS] {
        match self.side {
            Side::Heavy => self.totals.heavy_bands(),
            Side::Slight => self.totals.slight_bands(),
        }
    }

    /// The weight that lies so many bands out from the mean. Band 1 begins at 1.
    pub fn weight_at(self, bands: f64) -> f64 {
        match self.side {
            Side::Heavy => self.mean_weight * BAND_RATIO.powf(bands),
            Side::Slight => self.mean_weight / BAND_RATIO.powf(bands),
        }
    }
}
