//! Brings a study's estimates back to the whole population, with the answers that other studies
//! gave to the rows that it excluded. Those rows are known, so they add no sampling error.
//!
//! The result mixes the studies' coders, so no difference is taken from it.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::side::{AddedRows, Amount, Measures, SideAnswers};
use crate::analysis::figures::{Breakdown, Target};
use crate::model::CardIndex;
use crate::study::{Excluded, RowId};

#[derive(Clone, Debug, Serialize)]
pub struct AddedBack {
    pub rows: usize,
    /// Excluded rows that no study here coded. The limits let them hold anything.
    pub unknown_rows: usize,
    /// Rows that every study here excluded, which stay out.
    pub still_excluded_rows: usize,
    /// The study's own estimates, of the rows that remained.
    pub remaining: Breakdown,
}

/// The estimates of `own`, and what was added back if another of `all` coded a row that it excluded.
pub(super) fn whole_population(
    own: &SideAnswers,
    all: &[SideAnswers],
    measures: Measures,
) -> (Breakdown, Option<AddedBack>) {
    let others = || {
        all.iter().filter(|other| other.side.name != own.side.name && own.side.shares_ids_with(other.side))
    };
    // Rows that every study excluded are in nobody's population.
    let excluded_elsewhere: Vec<HashSet<&RowId>> =
        others().map(|other| other.side.excluded().iter().map(|row| &row.id).collect()).collect();
    let is_wanted = |row: &&Excluded| excluded_elsewhere.iter().any(|ids| !ids.contains(&row.id));
    let mut open: Vec<&Excluded> = own.side.excluded().iter().filter(is_wanted).collect();
    let wanted = open.len();
    let targets = &own.estimator.targets.all;
    let mut joining: HashMap<&Target, AddedRows> =
        targets.iter().map(|target| (target, AddedRows::default())).collect();
    others().for_each(|other| take_coded(other, &mut open, &mut joining));
    if open.len() == wanted {
        return (own.own(measures), None);
    }
    for joining in joining.values_mut() {
        open.iter().for_each(|row| joining.unknown.add(row, 1.0));
    }
    let added = AddedBack {
        rows: wanted - open.len(),
        unknown_rows: open.len(),
        still_excluded_rows: own.side.excluded().len() - wanted,
        remaining: own.own(measures),
    };
    (own.adjusted(measures, &HashSet::default(), |target| joining[target]), Some(added))
}

/// Moves the rows that `other` coded out of `open`, and adds what it found in them to each target.
fn take_coded(other: &SideAnswers, open: &mut Vec<&Excluded>, joining: &mut HashMap<&Target, AddedRows>) {
    let mut taken: HashMap<CardIndex, &Excluded> = HashMap::default();
    open.retain(|row| {
        let card =
            other.side.cards.get(&row.id).filter(|card| other.verdicts.sample.response(**card).has_verdict());
        taken.extend(card.map(|card| (*card, *row)));
        card.is_none()
    });
    let add = |amount: &mut Amount, parts: &mut dyn Iterator<Item = (CardIndex, f64)>| {
        parts
            .filter_map(|(card, part)| Some((taken.get(&card)?, part)))
            .for_each(|(row, part)| amount.add(row, part));
    };
    let cards = || other.verdicts.coded().map(|card| (card, 1.0));
    for (target, joining) in joining {
        // Rows that were coded under a codebook without the option say nothing of it.
        let Some(at) = other.estimator.targets.all.iter().position(|own| own == *target) else {
            add(&mut joining.unknown, &mut cards());
            continue;
        };
        add(&mut joining.coded, &mut cards());
        add(&mut joining.applying, &mut other.table.members.iter().copied());
        add(
            &mut joining.having,
            &mut other.table.scores[at].iter().map(|score| (score.unit, score.within * score.value)),
        );
    }
}
