//! What may be told of a draw when it is done. That is never the rules' classes in the sample.

use super::{Drawn, margin};
use crate::model::{FrameSize, Totals};
use crate::study::{CoderName, Design, Method, Stratum};
use crate::text::{FieldPath, Result};
use crate::workflow::giveaway;

pub struct DrawSummary<'drawn> {
    /// `None` where no population was read.
    pub frame: Option<(FrameCounts, Chances<'drawn>)>,
    /// Each stratum with its totals; none where they are unknown or would give a rule away.
    pub strata: Vec<(&'drawn Stratum, Totals)>,
    /// The cards have no text until it is attached.
    pub awaits_text: bool,
    pub first_coder: Option<CoderName>,
}

/// What became of the rows that were read.
pub struct FrameCounts {
    pub read: u64,
    pub filtered: u64,
    pub excluded: u64,
    pub drawable: u64,
    pub weightless: u64,
    /// The excluded rows' share of the weight.
    pub excluded_share: f64,
}

pub enum Chances<'drawn> {
    Certain,
    /// By the `weight` if there is one, and otherwise equal. The `margin` is that of a share of one
    /// half, where the strata are in proportion.
    Sampled {
        weight: Option<&'drawn FieldPath>,
        margin: Option<f64>,
    },
}

impl Drawn {
    pub fn summary(&self) -> Result<DrawSummary<'_>> {
        let design = &self.design;
        let counted = |stratum| match stratum {
            &Stratum { size: FrameSize::Counted(totals), .. } => Some((stratum, totals)),
            _ => None,
        };
        let mut strata: Vec<_> = design.strata.iter().map(counted).collect::<Option<_>>().unwrap_or_default();
        let frame = self.rows_read.map(|read| {
            let counts = frame_counts(design, &strata, read);
            let chances = chances(design, counts.drawable);
            (counts, chances)
        });
        if design.strata_field.is_none() || giveaway::in_strata(design, &self.study.sample()?.key) {
            strata.clear();
        }
        Ok(DrawSummary {
            awaits_text: frame.is_some()
                && design.recipe.as_ref().is_some_and(|recipe| recipe.sections.is_empty()),
            first_coder: self.study.seating()?.names.into_iter().flatten().next(),
            frame,
            strata,
        })
    }
}

fn frame_counts(design: &Design, strata: &[(&Stratum, Totals)], read: u64) -> FrameCounts {
    let totals = || strata.iter().map(|(_, totals)| totals);
    let drawable = totals().map(|totals| totals.rows).sum();
    let weight: f64 = totals().map(|totals| totals.weight).sum();
    let excluded = design.excluded.len() as u64;
    let excluded_weight: f64 = design.excluded.iter().filter_map(|row| row.weight).sum();
    FrameCounts {
        read,
        filtered: read - drawable - excluded,
        excluded,
        drawable,
        weightless: totals().map(|totals| totals.weightless_rows).sum(),
        excluded_share: excluded_weight / (excluded_weight + weight),
    }
}

fn chances(design: &Design, rows: u64) -> Chances<'_> {
    if design.strata.iter().all(|stratum| stratum.take_all) {
        return Chances::Certain;
    }
    // Quotas set the strata out of proportion, and then no simple margin holds.
    let is_in_proportion = design
        .recipe
        .as_ref()
        .is_some_and(|recipe| recipe.plan.quotas.is_empty() && recipe.adopted.is_none());
    let margin = match design.method {
        Some(method) if is_in_proportion => Some(margin(design.hits(), rows, method)),
        _ => None,
    };
    let weight = if design.method == Some(Method::Pps) { design.weight.as_ref() } else { None };
    Chances::Sampled { weight, margin }
}
