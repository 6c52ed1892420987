//! What a study is, apart from its files: how its cards were drawn, and what was answered on them.
//!
//! A [`SampleDesign`] and the cards' [`Response`]s make a [`CodedSample`], which gives the weights of
//! every estimate. The [`AnswerTable`] holds the values, and has the one rule for their consensus.

mod answers;
mod consensus;
mod design;
mod frame;
mod weighting;

pub use answers::{AnswerTable, CoderAnswers, Rater, Readers};
pub use consensus::{Consensus, Origin};
pub use design::{Chances, DrawnCard, Grouping, Measure, SampleDesign, SampleOrigin, SampledStratum};
pub use frame::{BAND_RATIO, FrameSize, Totals};
pub use weighting::{CodedSample, Response, Scope, Weighting, Weights};

use crate::codebook::index_type;

index_type! {
    /// A card's position in the study's key, which is in order of labels.
    CardIndex
}

index_type! {
    /// A coder's position among the claimed seats.
    CoderIndex
}

index_type! {
    /// A stratum's position in the design.
    StratumIndex
}
