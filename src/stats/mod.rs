//! Pure statistics. `docs/methods.md` gives the formulas and their sources.
//!
//! Every figure is a ratio of two weighted sums over a [`WeightedSample`], and takes its limits from
//! one score test. A [`Domain`] gives shares, totals and means, and [`Ratings`] and [`RaterPair`]
//! give agreement. Only the [`difference`] of two independent samples combines limits another way.

mod agreement;
mod difference;
mod domain;
mod figure;
mod group;
mod margin;
mod missed_values;
mod root;
mod sample;
mod score_test;
mod tally;

pub use agreement::{Distance, RaterPair, Ratings, SetDistance, Sets};
pub use difference::{difference, paired_difference};
pub use domain::{Domain, Score};
pub use figure::{Doubt, Estimate, Figure, Interval, Reason};
pub use group::Size;
pub use margin::{cards_for_margin, cards_to_narrow, margin_for_cards};
pub use sample::{Covariate, SamplingUnit, UnitKey, WeightedSample, WeightingCell};

/// The 97.5% point of the normal distribution. Every interval is a 95% interval.
pub const Z: f64 = 1.959_963_984_540_054;

/// Keeps rounding from carrying a whole number across a threshold.
const SLACK: f64 = 1e-7;
