//! One study's estimates less another's, over the rows that both could draw.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::side::{AddedRows, Amount, Measures, SideAnswers};
use crate::analysis::estimator::Statistic;
use crate::analysis::figures::{Breakdown, Share};
use crate::analysis::verdicts::{Score, ScoreTable, of_all_rows};
use crate::model::{CardIndex, CodedSample, Measure, Response, Scope, Weighting, Weights};
use crate::stats::{Figure, Interval, Reason, difference, paired_difference};
use crate::study::RowId;

#[derive(Clone, Debug, Serialize)]
pub struct CommonRows {
    pub samples: Samples,
    /// The rows that just one of the two studies excluded, which are left out of both.
    pub excluded_rows: usize,
    /// Those of them that were not the other's cards. The limits let them hold anything.
    pub unknown_rows: usize,
    /// The first study's estimates over the common rows, and this one's.
    pub first: Breakdown,
    pub own: Breakdown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Samples {
    /// One study's cards are all among the other's, so each card is set against itself.
    Paired,
    Independent,
}

/// The common rows, and the differences there.
pub(super) fn between(
    first: &SideAnswers,
    later: &SideAnswers,
    measures: Measures,
) -> (CommonRows, Breakdown) {
    let shared = first.side.shared_cards(later.side);
    let has_only_shared =
        |coding: &SideAnswers| !shared.is_empty() && shared.len() == coding.side.cards.len();
    let (firsts, laters): (Vec<CardIndex>, Vec<CardIndex>) = shared.iter().copied().unzip();
    if has_only_shared(later) {
        paired([(first, &firsts), (later, &laters)], (later, &laters), measures)
    } else if has_only_shared(first) {
        paired([(first, &firsts), (later, &laters)], (first, &firsts), measures)
    } else {
        independent(first, later, measures)
    }
}

fn independent(first: &SideAnswers, later: &SideAnswers, measures: Measures) -> (CommonRows, Breakdown) {
    let (mut excluded_rows, mut unknown_rows) = (0, 0);
    let mut without_those_of = |own: &SideAnswers, other: &SideAnswers| {
        let already_out: HashSet<&RowId> = own.side.excluded().iter().map(|row| &row.id).collect();
        let mut leaving: Vec<_> =
            other.side.excluded().iter().filter(|row| !already_out.contains(&row.id)).collect();
        if leaving.is_empty() || !own.side.shares_ids_with(other.side) {
            return own.own(measures);
        }
        excluded_rows += leaving.len();
        let removed = leaving.extract_if(.., |row| own.side.cards.contains_key(&row.id));
        let removed: HashSet<CardIndex> = removed.map(|row| own.side.cards[&row.id]).collect();
        unknown_rows += leaving.len();
        let mut unknown = Amount::default();
        leaving.iter().for_each(|row| unknown.add(row, -1.0));
        own.adjusted(measures, &removed, |_| AddedRows { unknown, ..AddedRows::default() })
    };
    let earlier = without_those_of(first, later);
    let own = without_those_of(later, first);
    let differences = subtract(&own, &earlier);
    (
        CommonRows { samples: Samples::Independent, excluded_rows, unknown_rows, first: earlier, own },
        differences,
    )
}

fn subtract(later: &Breakdown, earlier: &Breakdown) -> Breakdown {
    let mut differences = Breakdown { cards: later.cards + earlier.cards, ..Breakdown::default() };
    for (target, ours) in later.entries() {
        let Some(theirs) = earlier.get(&target) else { continue };
        let of = |figure: fn(&Share) -> Option<Figure>| Some(difference(figure(ours)?, figure(theirs)?));
        let share = Share {
            weighted: of(|share| share.weighted),
            count: of(|share| share.count),
            total: of(|share| share.total),
            ..Share::of_cards(ours.cards + theirs.cards, difference(ours.sample, theirs.sample))
        };
        differences.insert(target, share);
    }
    differences
}

/// A study, with its indices of the shared cards.
type Shared<'a> = (&'a SideAnswers<'a>, &'a [CardIndex]);

/// Both studies' answers are weighted by the design of `base`, on the cards that both coded.
fn paired(both: [Shared; 2], (base, base_cards): Shared, measures: Measures) -> (CommonRows, Breakdown) {
    let is_coded = |at: usize| {
        both.iter().all(|(coding, cards)| coding.verdicts.sample.response(cards[at]).has_verdict())
    };
    let coded: Vec<usize> = (0..base_cards.len()).filter(|&at| is_coded(at)).collect();
    let in_base: HashSet<CardIndex> = coded.iter().map(|&at| base_cards[at]).collect();
    let sample = CodedSample::new(&base.side.study.design, |card| match in_base.contains(&card) {
        true => Response::Answered,
        false => Response::Uncoded,
    });
    let tables = both.map(|(coding, cards)| {
        coding.table.renumbered(&coded.iter().map(|&at| (cards[at], base_cards[at])).collect())
    });
    let weights = base.estimator.all_weights(&sample, Scope::All);
    let [first, own] = [0, 1].map(|at| measures.of(both[at].0.estimator.breakdown(&weights, &tables[at])));

    let weights_by =
        |measure| base.estimator.weights(&sample, Weighting { measure, ..base.estimator.weighting() });
    let [by_weight, by_rows] = [Measure::Weight, Measure::Rows].map(weights_by);
    let range = match base.estimator.statistic() {
        Statistic::Share => Interval::UNIT,
        Statistic::Mean(range) => range,
    };
    let everyone: Vec<(CardIndex, f64)> = coded.iter().map(|&at| (base_cards[at], 1.0)).collect();
    let rows = sample.rows(Scope::All).unwrap_or_default() as f64;
    let mut differences = subtract(&own, &first);
    for (target, share) in differences.entries_mut() {
        let scores = [0, 1].map(|at| {
            let position = both[at].0.estimator.targets.all.iter().position(|own| *own == target);
            &tables[at].scores[position.expect("both studies have each target of a difference")]
        });
        let in_domain = [0, 1].map(|at| with_zeros(&tables[at].members, scores[at]));
        let of_all = scores.map(|scores| with_zeros(&everyone, &of_all_rows(scores)));
        let pair = |figure: &mut Option<Figure>,
                    weights: &Result<Weights, Reason>,
                    [earlier, later]: &[Vec<Score>; 2],
                    scale: f64| {
            if let (Some(figure @ Figure::Estimate(_)), Ok(weights)) = (figure, weights) {
                *figure = paired_difference(weights, later, earlier, range)
                    .map(|difference| difference.scaled(scale));
            }
        };
        pair(&mut share.weighted, &by_weight, &in_domain, 1.0);
        pair(&mut share.count, &by_rows, &in_domain, 1.0);
        pair(&mut share.total, &by_rows, &of_all, rows);
    }
    (CommonRows { samples: Samples::Paired, excluded_rows: 0, unknown_rows: 0, first, own }, differences)
}

/// A score for every member.
fn with_zeros(members: &[(CardIndex, f64)], scores: &[Score]) -> Vec<Score> {
    let values: HashMap<CardIndex, f64> = scores.iter().map(|score| (score.unit, score.value)).collect();
    members
        .iter()
        .map(|&(unit, within)| Score { unit, within, value: values.get(&unit).copied().unwrap_or(0.0) })
        .collect()
}

impl ScoreTable {
    /// The table on the cards that `new_index` has, under their new indices.
    fn renumbered(&self, new_index: &HashMap<CardIndex, CardIndex>) -> Self {
        let mut table = self.filtered(|card| new_index.contains_key(&card));
        table.members.iter_mut().for_each(|(card, _)| *card = new_index[card]);
        table.scores.iter_mut().flatten().for_each(|score| score.unit = new_index[&score.unit]);
        table
    }
}
