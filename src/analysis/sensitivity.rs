//! The main estimate again, under each choice that a reader might have made otherwise.

use std::cmp::Reverse;

use foldhash::HashSet;
use rayon::prelude::*;

use super::estimator::Estimator;
use super::figures::{Alternative, Variant};
use super::groups::group_name;
use super::request::MOST_STRATA_SHOWN;
use super::verdicts::{Basis, Score, ScoreTable, Verdicts, of_all_rows};
use crate::model::{CardIndex, Origin, Readers, Scope, StratumIndex};

pub(super) fn variants(estimator: &Estimator, verdicts: &Verdicts, table: &ScoreTable) -> Vec<Variant> {
    let Estimator { study, position, ref targets, .. } = *estimator;
    let mut bases: Vec<(Alternative, Basis)> = Vec::new();
    if study.answers.has_rulings() {
        bases.push((Alternative::WithoutRulings, Basis::Of(Readers::Unruled)));
    }
    for without in &estimator.request.without {
        bases.push((Alternative::WithoutOption(without.name.clone()), Basis::Without(without)));
    }
    if study.coders.len() > 1 {
        let origins = study
            .answers
            .cards()
            .map(|card| study.answers.consensus(card, position, Readers::Unruled).origin);
        let one_answer = origins.filter(|origin| *origin == Origin::OneCoder).count();
        bases.push((Alternative::Unanimous { one_answer }, Basis::Unanimous));
        for &coder in &study.coders {
            let name = study.answers.coders[coder].name.to_owned();
            bases.push((Alternative::OneCoder(name), Basis::Of(Readers::One(coder))));
        }
    }
    let variant = |(alternative, basis): (Alternative, Basis)| {
        let verdicts = Verdicts::new(study, position, basis);
        let weights = estimator.main_weights(&verdicts.sample, Scope::All);
        let mut breakdown = estimator.breakdown(&weights, &ScoreTable::new(targets, &verdicts.inside));
        if let Basis::Without(without) = basis
            && without.question == position
        {
            targets.made_of(&without.options).for_each(|target| breakdown.remove(target));
        }
        Variant { alternative, breakdown }
    };
    let mut variants: Vec<Variant> = bases.into_par_iter().map(variant).collect();
    if study.coders.len() > 1 && !targets.is_mean() {
        variants.extend(splits(estimator));
    }
    variants.extend(without_strata(estimator, verdicts, table));
    variants
}

/// A card on which the coders differ, also over whether the question applies, counted first against
/// each option and then for it.
fn splits(estimator: &Estimator) -> [Variant; 2] {
    let verdicts = Verdicts::new(estimator.study, estimator.position, Basis::Of(Readers::Unruled));
    let table = ScoreTable::new(&estimator.targets, &verdicts.inside);
    let weights = estimator.main_weights(&verdicts.sample, Scope::All);
    let rounded = |round: fn(f64) -> f64| {
        let whole = |score: &Score| Score { value: round(score.value), ..*score };
        ScoreTable {
            members: table.members.iter().map(|&(card, _)| (card, 1.0)).collect(),
            scores: table
                .scores
                .iter()
                .map(|scores| of_all_rows(scores).iter().map(whole).collect())
                .collect(),
        }
    };
    // Products of fractions may fall just short of a whole card.
    let against = estimator.breakdown(&weights, &rounded(|value| (value + 1e-9).floor()));
    let favoured = rounded(f64::ceil);
    let mut in_favour = estimator.breakdown(&weights, &favoured);
    // In an option's favour, a card that only some put in the domain leaves it unless it has the option.
    if table.members.iter().any(|&(_, within)| within < 1.0) {
        for (at, (_, share)) in estimator.targets.in_scope().zip(in_favour.entries_mut()) {
            let scores = &favoured.scores[at];
            let having: HashSet<CardIndex> = scores.iter().map(|score| score.unit).collect();
            let kept =
                table.members.iter().filter(|&&(card, within)| within == 1.0 || having.contains(&card));
            let members: Vec<_> = kept.map(|&(card, _)| (card, 1.0)).collect();
            *share = estimator.among(&weights, &members, estimator.statistic())(scores);
        }
    }
    [
        Variant { alternative: Alternative::SplitsAgainst, breakdown: against },
        Variant { alternative: Alternative::SplitsFor, breakdown: in_favour },
    ]
}

/// Where there are very many strata, only the largest could move the estimate.
fn without_strata(estimator: &Estimator, verdicts: &Verdicts, table: &ScoreTable) -> Vec<Variant> {
    let design = &estimator.study.design;
    let stored = &estimator.study.revealed.design;
    let (Some(field), 2..) = (&stored.strata_field, design.strata.len()) else { return Vec::new() };
    let mut largest: Vec<StratumIndex> = design.strata.indices().collect();
    largest.sort_by_key(|&at| Reverse(design.strata[at].hits));
    largest.truncate(MOST_STRATA_SHOWN);
    largest.sort_unstable();
    let without = |left_out: StratumIndex| {
        let others: Vec<StratumIndex> = design.strata.indices().filter(|&at| at != left_out).collect();
        let weights = estimator.main_weights(&verdicts.sample, Scope::Strata(&others));
        let name = group_name(&stored.strata[left_out.index()].name);
        Variant {
            alternative: Alternative::WithoutStratum { field: field.to_string(), name },
            breakdown: estimator
                .breakdown(&weights, &table.filtered(|card| design.cards[card].stratum != left_out)),
        }
    };
    largest.into_par_iter().map(without).collect()
}
