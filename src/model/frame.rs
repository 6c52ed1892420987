//! What a draw records about the rows that it did not take, for the estimators to lean on.

use serde::{Deserialize, Serialize};

/// A row is heavy above this multiple of the frame's mean weight, and slight below its inverse.
pub const BAND_RATIO: f64 = 5.0;

/// Heavy rows fall in up to four bands, each [`BAND_RATIO`] times the last, and slight rows in three.
pub(super) const BANDS: usize = 4;

/// From 1 to 4 for a heavy row, and otherwise 0.
pub(super) fn heavy_band(weight: f64, mean_weight: f64) -> usize {
    multiples(mean_weight).take(BANDS).take_while(|limit| weight > *limit).count()
}

/// From 1 to 3 for a slight row, and otherwise 0.
pub(super) fn slight_band(weight: f64, mean_weight: f64) -> usize {
    multiples(weight).take(3).take_while(|raised| *raised < mean_weight).count()
}

fn multiples(base: f64) -> impl Iterator<Item = f64> {
    std::iter::successors(Some(base * BAND_RATIO), |last| Some(last * BAND_RATIO))
}

/// What is known of a stratum's size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FrameSize {
    /// Our own draw counted it.
    Counted(Totals),
    /// An import was told it, or part of it.
    Stated { rows: Option<u64>, weight: Option<f64> },
}

impl FrameSize {
    pub fn rows(self) -> Option<u64> {
        match self {
            Self::Counted(totals) => Some(totals.rows),
            Self::Stated { rows, .. } => rows,
        }
    }
}

/// The totals of a set of rows: a stratum, or the part of a group that lies in one stratum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    pub rows: u64,
    pub weight: f64,
    /// The weight of the rows above 5 times the frame's mean.
    pub heavy_weight: f64,
    /// The weight of those of them above 25, 125 and 625 times the mean, each in its highest band.
    #[serde(skip_serializing_if = "is_empty")]
    pub heavier_weights: [f64; 3],
    /// Rows of positive weight below 1/5, 1/25 and 1/125 of the mean, each in its lowest band.
    pub slight_rows: [u64; 3],
    pub weightless_rows: u64,
}

fn is_empty(weights: &[f64; 3]) -> bool {
    *weights == [0.0; 3]
}

impl Totals {
    /// Counts one row. `mean_weight` is that of the whole frame.
    pub fn add(&mut self, weight: f64, mean_weight: f64) {
        self.rows += 1;
        self.weight += weight;
        match (heavy_band(weight, mean_weight), slight_band(weight, mean_weight)) {
            _ if weight == 0.0 => self.weightless_rows += 1,
            (0, 0) => {}
            (0, band) => self.slight_rows[band - 1] += 1,
            (1, _) => self.heavy_weight += weight,
            (band, _) => {
                self.heavy_weight += weight;
                self.heavier_weights[band - 2] += weight;
            }
        }
    }

    /// The weight in each heavy band.
    pub(super) fn heavy_bands(&self) -> [f64; BANDS] {
        let [second, third, fourth] = self.heavier_weights;
        [self.heavy_weight - second - third - fourth, second, third, fourth]
    }

    /// The rows in each slight band.
    pub(super) fn slight_bands(&self) -> [f64; BANDS] {
        let [first, second, third] = self.slight_rows;
        [first, second, third, 0].map(|rows| rows as f64)
    }
}
