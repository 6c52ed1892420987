//! Turns transcripts into a population, and says what in them could spoil a draw by weight.

use std::fmt;
use std::path::PathBuf;

use crate::population::{Progress, ReadOptions, RowUnit, StepCounts, Steps, TokenWeights};
use crate::text::{Place, Result, counted, some_of, thousands};

pub struct StepsRequest {
    pub paths: Vec<PathBuf>,
    pub options: ReadOptions,
    pub unit: RowUnit,
    /// A table in place of the bundled one.
    pub weights: Option<PathBuf>,
}

pub enum StepsWarning {
    DamagedLines(Vec<Place>),
    NoTokenCounts { steps: usize, of: usize },
    PartialTokenCounts { steps: usize, of: usize },
}

pub fn read_steps(request: &StepsRequest, progress: Progress) -> Result<(Steps, Vec<StepsWarning>)> {
    let weights = TokenWeights::load(request.weights.as_deref())?;
    let steps = Steps::read(&request.paths, &request.options, request.unit, &weights, progress)?;
    let StepCounts { steps: of, uncounted, partly_counted, ref damaged, .. } = steps.counts;
    let warnings = [
        (!damaged.is_empty()).then(|| StepsWarning::DamagedLines(damaged.clone())),
        (uncounted > 0).then_some(StepsWarning::NoTokenCounts { steps: uncounted, of }),
        (partly_counted > 0).then_some(StepsWarning::PartialTokenCounts { steps: partly_counted, of }),
    ];
    Ok((steps, warnings.into_iter().flatten().collect()))
}

impl fmt::Display for StepsWarning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |steps: &usize, of: &usize| format!("{} of {}", thousands(steps), counted(of, "step"));
        match self {
            Self::DamagedLines(places) => {
                write!(out, "left out {}: {}", counted(places.len(), "damaged line"), some_of(places))
            }
            Self::NoTokenCounts { steps, of } => write!(
                out,
                "there are no token counts, and so no `units`, for {}; --weight length draws by characters instead",
                part(steps, of)
            ),
            Self::PartialTokenCounts { steps, of } => write!(
                out,
                "the final token count was never written for {}, so `units` is too low where `tokens_partial` is true",
                part(steps, of)
            ),
        }
    }
}
