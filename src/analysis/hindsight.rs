//! The figures as they would be without the choices that were made with the results open.

use super::estimator::Estimator;
use super::figures::{Alternative, Overturning, QuestionReport, Variant};
use super::question;
use super::request::{Request, ResolvedRequest};
use super::study_model::StudyModel;
use crate::codebook::QuestionIndex;
use crate::model::{CardIndex, Rater};
use crate::study::Revealed;
use crate::text::Result;

/// Adds to the sensitivity of each question's report.
pub(super) fn add<'r>(
    study: &StudyModel,
    request: &Request,
    reports: impl Iterator<Item = &'r mut QuestionReport>,
) -> Result<()> {
    let request = Request { by: Vec::new(), without: Vec::new(), ..request.clone() };
    let report_under = |revealed: &Revealed, question: QuestionIndex| -> Result<QuestionReport> {
        let study = StudyModel::new(revealed);
        Ok(question::report(&Estimator::new(&study, &ResolvedRequest::new(&study, &request)?, question)))
    };
    let before_extension = before_extension(study.revealed);
    for ((question, _), report) in
        study.revealed.codebook.numbered().zip(reports).filter(|(_, report)| report.lead.is_some())
    {
        if let Some(earlier) = &before_extension {
            let breakdown = report_under(earlier, question)?.overall;
            report.sensitivity.push(Variant { alternative: Alternative::BeforeExtension, breakdown });
        }
        let Some((cards, ruled_as_rule)) = overturned_where_rule_differs(study, question) else { continue };
        let mut unruled = study.revealed.clone();
        cards.iter().for_each(|&card| _ = unruled.rulings.remove(&(card, question)));
        let without = report_under(&unruled, question)?;
        if let Some((rule, own)) = report.rule.as_mut().zip(without.rule) {
            rule.overturning = Some(Overturning {
                cards: cards.len(),
                ruled_as_rule,
                precision: own.precision,
                recall: own.recall,
            });
        }
        report
            .sensitivity
            .push(Variant { alternative: Alternative::WithoutOverturning, breakdown: without.overall });
    }
    Ok(())
}

fn before_extension(revealed: &Revealed) -> Option<Revealed> {
    let sample = revealed.before_informed_extension.clone()?;
    let cards = sample.key.len();
    let mut earlier = Revealed { design: sample.design, key: sample.key.into(), ..revealed.clone() };
    earlier.coders.iter_mut().for_each(|coder| coder.answers.truncate(cards));
    earlier.rulings.retain(|(card, _), _| card.index() < cards);
    Some(earlier)
}

/// The cards on which a ruling overturned the coders' agreed answer, if the rule differs from the
/// coders on all of them, and how many were ruled its way.
fn overturned_where_rule_differs(
    study: &StudyModel,
    question: QuestionIndex,
) -> Option<(Vec<CardIndex>, usize)> {
    let (mut cards, mut ruled_as_rule) = (Vec::new(), 0);
    for (&(card, _), ruling) in study.revealed.rulings.iter().filter(|((_, ruled), _)| *ruled == question) {
        let agreed = study.answers.rating(Rater::Coders, card, question);
        if agreed.is_some() && agreed != ruling.reply.value() {
            let said =
                study.answers.rating(Rater::Rule, card, question).filter(|said| Some(*said) != agreed)?;
            cards.push(card);
            ruled_as_rule += usize::from(Some(said) == ruling.reply.value());
        }
    }
    (!cards.is_empty()).then_some((cards, ruled_as_rule))
}
