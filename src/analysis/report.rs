//! Every figure of one study.

use index_vec::IndexVec;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::about::About;
use super::estimator::Estimator;
use super::figures::QuestionReport;
use super::request::{Request, ResolvedRequest};
use super::study_model::StudyModel;
use super::{hindsight, question};
use crate::model::{CardIndex, CodedSample, Measure, Scope, Weighting};
use crate::study::Revealed;
use crate::text::Result;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub study: About,
    pub questions: IndexMap<String, QuestionReport>,
}

impl Report {
    /// Fails only where `request` names something that the study lacks.
    pub fn new(revealed: &Revealed, request: &Request) -> Result<Self> {
        let study = StudyModel::new(revealed);
        let mut report = Self::of(&study, &ResolvedRequest::new(&study, request)?);
        hindsight::add(&study, request, report.questions.values_mut())?;
        Ok(report)
    }

    pub(super) fn of(study: &StudyModel, request: &ResolvedRequest) -> Self {
        let questions: Vec<_> = study.revealed.codebook.numbered().collect();
        let questions: Vec<_> = questions
            .into_par_iter()
            .map(|(at, asked)| (asked.id.clone(), question::report(&Estimator::new(study, request, at))))
            .collect();
        Self { study: About::new(study, request), questions: questions.into_iter().collect() }
    }
}

/// How much of the main estimate rests on each card. These add up to 1.
pub fn leverage(revealed: &Revealed) -> IndexVec<CardIndex, f64> {
    let design = revealed.sample_design();
    let measure = if design.is_stated() && revealed.design.weight.is_some() {
        Measure::Weight
    } else {
        design.even_measure()
    };
    let drawn: Vec<_> = design.strata.indices().filter(|&at| !design.strata[at].cards.is_empty()).collect();
    let weights = CodedSample::complete(&design)
        .weights(Weighting { scope: Scope::Strata(&drawn), ..Weighting::of(measure) });
    let mut amounts: IndexVec<CardIndex, f64> = design
        .cards
        .indices()
        .map(|card| weights.as_ref().map_or(0.0, |weights| weights.amount(card)))
        .collect();
    if amounts.iter().all(|amount| *amount == 0.0) {
        amounts = design.cards.iter().map(|card| card.hits.into()).collect();
    }
    let whole: f64 = amounts.iter().sum();
    amounts.into_iter().map(|amount| amount / whole).collect()
}
