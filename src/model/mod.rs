//! What a study is, apart from its files: how its cards were drawn, and what was answered on them.

mod answers;
mod consensus;

pub use answers::{AnswerTable, CoderAnswers, Rater, Readers};
pub use consensus::{Consensus, Origin};

use crate::codebook::index_type;

index_type! {
    /// A card's position in the study's key, which is in order of labels.
    CardIndex
}

index_type! {
    /// A coder's position among the claimed seats.
    CoderIndex
}
