//! All the figures of one question.

use super::estimator::Estimator;
use super::figures::{Agreement, Breakdown, FEW_OPTIONS, Margin, QuestionReport, Share, Target};
use super::groups::group_name;
use super::request::By;
use super::verdicts::{Basis, Score, ScoreTable, Verdicts};
use super::{agreement, by_group, rule, sensitivity};
use crate::codebook::{Kind, Reply};
use crate::model::{Chances, CodedSample, Rater, Readers, Response, Scope};
use crate::stats::cards_to_narrow;

/// Margins to suggest, in percentage points.
const ROUND_MARGINS: [f64; 5] = [10.0, 5.0, 3.0, 2.0, 1.0];

pub(super) fn report(estimator: &Estimator) -> QuestionReport {
    let verdicts = Verdicts::new(estimator.study, estimator.position, Basis::Of(Readers::Ruled));
    let ((agreement, rule), report) = rayon::join(
        || rayon::join(|| coders_agreement(estimator), || rule::report(estimator, &verdicts)),
        || estimates(estimator, &verdicts),
    );
    QuestionReport { agreement, rule, ..report }
}

fn coders_agreement(estimator: &Estimator) -> Option<Agreement> {
    let Estimator { study, position, .. } = *estimator;
    let raters: Vec<_> = study
        .coders
        .iter()
        .map(|&coder| agreement::RaterValues::of(study, Rater::Coder(coder), position))
        .collect();
    let is_shared = |card| {
        let mut replies = study.answers.replies(card, position, Readers::Unruled);
        replies.by_ref().filter(|replies| replies[position] != Reply::Missing).nth(1).is_some()
    };
    let cards: Vec<_> = study.answers.cards().collect();
    let population = agreement::population(estimator, is_shared);
    agreement::among(
        estimator.question.kind,
        &estimator.targets.options,
        &raters,
        &cards,
        population.as_ref(),
    )
}

fn estimates(estimator: &Estimator, verdicts: &Verdicts) -> QuestionReport {
    let Estimator { study, request, position, question, ref targets } = *estimator;
    let table = ScoreTable::new(targets, &verdicts.inside);
    let weights = estimator.all_weights(&verdicts.sample, Scope::All);
    let mut overall = estimator.breakdown(&weights, &table);

    let uncoded = study.design.cards.len() - verdicts.coded().count();
    let mut empty_strata = Vec::new();
    if study.design.strata.len() > 1 {
        empty_strata.extend(
            verdicts
                .sample
                .empty_strata()
                .map(|at| group_name(&study.revealed.design.strata[at.index()].name)),
        );
    }
    if (uncoded > 0 || !empty_strata.is_empty()) && !targets.is_mean() {
        estimator.add_bounds(verdicts, &table, &mut overall);
    }
    let outside = ScoreTable::new(targets, &verdicts.outside);
    let out_of_scope = targets.options.iter().enumerate().filter(|(at, _)| targets.is_out_of_scope(*at));
    let left_out = study.coders.iter().map(|&coder| &study.answers.coders[coder]);

    let lead = lead(question.kind, &overall);
    let mut report = QuestionReport {
        prompt: question.prompt.clone(),
        kind: question.kind,
        when: question.condition_text(),
        options: targets.options.clone(),
        uncoded,
        rulings: study.revealed.rulings.keys().filter(|(_, ruled)| *ruled == position).count(),
        left_out: left_out
            .filter(|coder| coder.left_out_of.contains(&position))
            .map(|coder| coder.name.to_owned())
            .collect(),
        agreement: None,
        rule: None,
        out_of_scope: out_of_scope
            .map(|(at, name)| (name.clone(), estimator.share_of_all(&verdicts.sample, &outside.scores[at])))
            .collect(),
        applies: (!verdicts.is_whole).then(|| applying(estimator, verdicts, &table)),
        empty_strata,
        margin: lead.as_ref().and_then(|lead| margin(estimator, verdicts, &overall, lead)),
        estimator: None,
        by: Default::default(),
        sensitivity: Vec::new(),
        lead,
        overall,
    };
    if report.lead.is_some() {
        report.estimator = estimator.workings(&weights, &table);
        let others = request.by.iter().filter(|by| !matches!(by, By::Question(by) if *by == position));
        report.by = others
            .map(|by| (by.name(study).to_owned(), by_group::breakdowns(estimator, verdicts, &weights, by)))
            .collect();
        report.sensitivity = sensitivity::variants(estimator, verdicts, &table);
    }
    report
}

/// The share of all rows to which the question applies, whether or not it was answered there.
fn applying(estimator: &Estimator, verdicts: &Verdicts, answered: &ScoreTable) -> Share {
    let is_blank = |card| verdicts.sample.response(card) == Response::Blank;
    let sample = CodedSample::new(&estimator.study.design, |card| match is_blank(card) {
        true => Response::Answered,
        false => verdicts.sample.response(card),
    });
    let blank = estimator.study.answers.cards().filter(|&card| is_blank(card)).map(|card| (card, 1.0));
    let members = answered.members.iter().copied().chain(blank);
    let scores: Vec<Score> = members.map(|(unit, within)| Score { unit, within, value: 1.0 }).collect();
    estimator.share_of_all(&sample, &scores)
}

/// A flag leads with being set. Otherwise the largest option leads, the earlier of equals, or among
/// few options the largest family.
fn lead(kind: Kind, overall: &Breakdown) -> Option<Target> {
    let size = |share: &Share| share.main().value().or(share.sample.value()).unwrap_or_default();
    let can_lead = |(target, _): &(Target, _)| {
        !matches!(target, Target::Family(_)) || overall.shares.len() <= FEW_OPTIONS
    };
    let largest = overall.entries().filter(can_lead).reduce(|best, next| {
        if kind != Kind::Flag && size(next.1) > size(best.1) + 1e-12 { next } else { best }
    });
    largest.map(|(target, _)| target)
}

fn margin(estimator: &Estimator, verdicts: &Verdicts, overall: &Breakdown, lead: &Target) -> Option<Margin> {
    let design = &estimator.study.design;
    let asked = estimator.request.margin;
    let share = overall.get(lead)?.main();
    let now = 50.0 * share.interval()?.width();
    if *lead == Target::Mean || now == 0.0 {
        return None;
    }
    let points = asked.or_else(|| ROUND_MARGINS.into_iter().find(|points| *points < 0.9 * now))?;
    let rows = verdicts.sample.rows(Scope::All);
    let hits = verdicts.coded().map(|card| u64::from(design.cards[card].hits)).sum();
    let finite = if design.selection == Chances::Equal { rows } else { None };
    let cards = cards_to_narrow(hits, share.value()?, now / 100.0, points / 100.0, finite)?;
    Some(Margin { points, cards: cards.min(rows.unwrap_or(u64::MAX)), was_asked_for: asked.is_some() })
}
