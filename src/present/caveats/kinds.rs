//! What a caveat is.

use serde::Serialize;

/// An option or a stratum with fewer cards than this is too thin to quote.
pub(super) const FEW_CARDS: u64 = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Caveat {
    pub kind: CaveatKind,
    /// The questions that it is about; none if it is about the whole study.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<String>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CaveatKind {
    Peek,
    Unsealed,
    SampleExported,
    AnswersAfterSeals,
    NoDesign,
    Excluded,
    WeightlessRows,
    StatedOrder,
    Extended,
    Amended,
    OwedAnswers,
    VoidRulings,
    BlindnessNotObserved,
    ModelLabelled,
    AbsentCoder,
    Incomplete,
    OneCoder,
    ThinStratum,
    DisjointCoders,
    EmptyStratum,
    Uncoded,
    HeavyRows,
    UnevenWeights,
    RareOption,
    LowKappa,
    EmptyGroup,
    GroupsDiffer,
    RuleAddedAfterwards,
    RuleLedRulings,
    InformedExtension,
    Irregularity,
    UnequalParts,
    NoInterval,
}

impl CaveatKind {
    /// Whether it tells how the coding went, and so belongs in a statement of method.
    pub fn is_history(self) -> bool {
        use CaveatKind::*;
        matches!(
            self,
            Peek | Unsealed | AnswersAfterSeals | Extended | Amended | OwedAnswers | RuleAddedAfterwards
        ) || matches!(
            self,
            BlindnessNotObserved | ModelLabelled | AbsentCoder | Incomplete | OneCoder | NoDesign
        ) || matches!(self, RuleLedRulings | InformedExtension | Irregularity)
    }

    /// Whether it tells of rows that the figures do not cover.
    pub fn is_coverage(self) -> bool {
        matches!(
            self,
            Self::Excluded | Self::WeightlessRows | Self::EmptyStratum | Self::Uncoded | Self::NoInterval
        )
    }
}

pub(super) type Found = Vec<(CaveatKind, String)>;
