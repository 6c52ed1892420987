//! Joins blocks into cells with enough cards, and scales each cell's cards to its known size.

use super::blocks::{CodedCard, RowBlock, Unseen};
use super::coded::Response;
use super::frame::BlockedFrame;
use super::missed;
use crate::model::CardIndex;
use crate::stats::{Doubt, SamplingUnit, WeightedSample};

/// A class with fewer sampled cards than this is joined to others of its stratum.
const FEWEST_IN_CLASS: usize = 5;

/// It takes two cards to show a stratum's spread.
const FEWEST_IN_STRATUM: usize = 2;

/// Cards whose design effect is above this have a long tail, whose end they cannot show.
const MOST_UNEVEN: f64 = 2.0;

pub(super) fn weights(frame: BlockedFrame) -> WeightedSample<CardIndex> {
    let classes = frame.pools.into_iter().flat_map(|pool| join_thin(pool, FEWEST_IN_CLASS));
    let mut cells = join_thin(classes.collect(), FEWEST_IN_STRATUM);
    cells.iter_mut().for_each(calibrate);
    let unseen: Option<f64> = cells.iter().map(|cell| cell.unseen).sum();
    let blank = hand_on_blanks(&mut cells);

    let unevenness = unevenness(&cells);
    let units = cells.iter().enumerate().flat_map(|(cell, block)| {
        block
            .cards
            .iter()
            .map(move |coded| (coded.card, SamplingUnit { cell, count: coded.count, size: coded.size }))
    });
    let unseen = unseen.filter(|&unseen| frame.is_in_measure || unseen == 0.0).map(|unseen| unseen + blank);
    let weights = WeightedSample::new(missed::cells(&cells, unevenness), units, unseen)
        .with_out_of_reach(missed::out_of_reach(&cells));
    if !weights.is_census() && (frame.is_blind || unevenness > MOST_UNEVEN) {
        weights.doubted(Doubt::UnknownSizes)
    } else {
        weights
    }
}

/// Kish's design effect of the figure's measure against the frame's, over the sampled cards.
fn unevenness(cells: &[RowBlock]) -> f64 {
    let (mut size, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for card in cells.iter().flat_map(|cell| &cell.cards) {
        let others = card.count * card.size.others;
        size += others;
        sum += others * card.size.density;
        squares += others * card.size.density.powi(2);
    }
    if sum > 0.0 { size * squares / (sum * sum) } else { 1.0 }
}

impl RowBlock {
    fn sampled_cards(&self) -> usize {
        self.cards.iter().filter(|card| card.size.others > 0.0 && card.response != Response::Blank).count()
    }

    fn is_thin(&self, fewest: usize) -> bool {
        self.unseen != Some(0.0) && self.sampled_cards() < fewest
    }

    fn join(mut self, other: Self) -> Self {
        self.cards.extend(other.cards);
        self.described.extend(other.described);
        Self {
            class: if self.class == other.class { self.class } else { None },
            unseen: self.unseen.zip(other.unseen).map(|(ours, theirs)| ours + theirs),
            ..self
        }
    }
}

/// Joins the thin blocks together, and if that is not enough, to the one with the most cards.
fn join_thin(blocks: Vec<RowBlock>, fewest: usize) -> Vec<RowBlock> {
    let (thin, mut kept): (Vec<RowBlock>, Vec<RowBlock>) =
        blocks.into_iter().partition(|block| block.is_thin(fewest));
    let Some(mut joined) = thin.into_iter().reduce(RowBlock::join) else { return kept };
    let fullest = (0..kept.len()).max_by_key(|&at| (kept[at].unseen != Some(0.0), kept[at].cards.len()));
    // A fully coded block lends its cards only where there are no others.
    let helps = |&at: &usize| kept[at].unseen != Some(0.0) || joined.sampled_cards() == 0;
    if joined.is_thin(fewest)
        && let Some(fullest) = fullest.filter(helps)
    {
        joined = kept.swap_remove(fullest).join(joined);
    }
    kept.push(joined);
    kept
}

/// Makes the cards stand for just the rows that were not coded (Brewer 1999). So no estimate can
/// contradict the rows that were.
fn calibrate(cell: &mut RowBlock) {
    let Some(unseen) = cell.unseen else { return };
    if cell.cards.iter().all(|card| card.size.others == 0.0) {
        // Cards that were certain are then all that there is to go by.
        cell.cards.iter_mut().for_each(|card| card.size.others = card.size.row);
    }
    let stood_for: f64 = cell.cards.iter().map(|card| card.size.others).sum();
    for card in cell.cards.iter_mut().filter(|card| card.size.others > 0.0) {
        card.size.others *= unseen / stood_for;
        card.size.row = card.size.row.min(unseen);
    }
}

/// Removes the blank cards. What they accounted for goes to the answered cards of their cell, or if
/// it has none, to all answered cards. Returns the amount in the blank cards' own rows.
fn hand_on_blanks(cells: &mut [RowBlock]) -> f64 {
    let (mut left_over, mut own) = (Vec::new(), 0.0);
    for cell in cells.iter_mut() {
        let blanks: Vec<CodedCard> =
            cell.cards.extract_if(.., |card| card.response == Response::Blank).collect();
        own += blanks.iter().map(|card| card.size.known()).sum::<f64>();
        left_over.extend(hand_on(std::slice::from_mut(cell), blanks));
    }
    hand_on(cells, left_over);
    own
}

/// Gives the `blanks` back if none of the cells has an answered card.
fn hand_on(cells: &mut [RowBlock], blanks: Vec<CodedCard>) -> Vec<CodedCard> {
    let size = |card: &CodedCard| card.count * (card.size.own + card.size.others);
    let answered = |cell: &RowBlock| {
        cell.cards.iter().filter(|card| card.response == Response::Answered).map(size).sum::<f64>()
    };
    let all_answered: f64 = cells.iter().map(answered).sum();
    if blanks.is_empty() || all_answered == 0.0 {
        return blanks;
    }
    if let Some(largest) = cells.iter_mut().max_by(|a, b| answered(a).total_cmp(&answered(b))) {
        let with_own_row = blanks.iter().filter(|card| card.size.known() > 0.0);
        largest
            .described
            .extend(with_own_row.map(|card| Unseen { size: card.size.own, as_card: size(card) }));
    }
    let growth = blanks.iter().map(size).sum::<f64>() / all_answered;
    for card in
        cells.iter_mut().flat_map(|cell| &mut cell.cards).filter(|card| card.response == Response::Answered)
    {
        card.size.others += growth * (card.size.own + card.size.others);
    }
    Vec::new()
}
