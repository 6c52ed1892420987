//! What the draw could well have missed.
//!
//! The cards' own spread cannot show rows that were not drawn, so an interval from the cards alone is
//! too narrow just when large ones were missed. Each cell therefore allows for missed cards like its
//! largest, and for the rows that the frame shows to be larger still.

use super::blocks::{RowBlock, Unseen};
use crate::stats::{Size, WeightingCell, Z};

/// Rows that expect this many hits between them are all missed 5% of the time.
const HITS: f64 = 3.0;

/// A row is out of reach if as a card it would be over this many times the mean one.
const FAR_LARGER: f64 = 3.0;

/// `unevenness` is the design effect of the figure's measure against the frame's. Where they differ,
/// a missed row may have as much of the figure's measure as the densest rows do.
pub(super) fn cells(blocks: &[RowBlock], unevenness: f64) -> Vec<WeightingCell> {
    let growth = 1.0 + Z * (unevenness - 1.0).max(0.0).sqrt();
    let cell = |block: &RowBlock| {
        let missed = missed_card(block);
        WeightingCell {
            missed: Size { density: growth * missed.density, ..missed },
            unlikely: 0.0,
            class: block.class,
        }
    };
    let mut cells: Vec<WeightingCell> = blocks.iter().map(cell).collect();
    // A missed card allows for rows no larger than what it stands for. Those of twice that or more
    // could hold anything, and those between count in part.
    let excess = |cell: usize, rows: &Unseen| rows.as_card - cells[cell].missed.others;
    for (cell, rows, excess) in likely_missed(blocks, excess) {
        cells[cell].unlikely +=
            if 2.0 * excess < rows.as_card { rows.size * 2.0 * excess / rows.as_card } else { rows.size };
    }
    cells
}

/// The fraction of the frame in rows that could well all be missed, and that would make far larger
/// cards than most. It hardly depends on which cards were drawn.
pub(super) fn out_of_reach(blocks: &[RowBlock]) -> f64 {
    let cards = || blocks.iter().flat_map(|block| &block.cards);
    let frame: f64 = cards().map(|card| card.size.own + card.size.others).sum();
    let far_larger = FAR_LARGER * frame / cards().count() as f64;
    likely_missed(blocks, |_, rows| rows.as_card - far_larger)
        .iter()
        .map(|(_, rows, _)| rows.size)
        .sum::<f64>()
        / frame
}

/// The unseen rows with the most `excess`, as many as expect [`HITS`] hits, with their blocks.
fn likely_missed(blocks: &[RowBlock], excess: impl Fn(usize, &Unseen) -> f64) -> Vec<(usize, Unseen, f64)> {
    let mut found = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        found.extend(block.described.iter().map(|rows| (at, *rows, excess(at, rows))));
    }
    found.retain(|(_, rows, excess)| *excess >= 1e-9 * rows.as_card);
    found.sort_by(|a, b| b.2.total_cmp(&a.2));
    let mut hits = HITS;
    found.retain_mut(|(_, rows, _)| {
        let is_kept = hits > 1e-9;
        rows.size = rows.size.min(hits * rows.as_card);
        hits -= rows.size / rows.as_card;
        is_kept
    });
    found
}

/// The mean of the block's largest cards, by the frame's measure and by the figure's.
fn missed_card(block: &RowBlock) -> Size {
    let mean_of_largest = |density: fn(&Size) -> f64| {
        let mut cards: Vec<_> = block.cards.iter().filter(|card| card.size.others > 0.0).collect();
        let size = |size: &Size| size.others * density(size);
        cards.sort_unstable_by(|a, b| size(&b.size).total_cmp(&size(&a.size)));
        let hits = cards.iter().flat_map(|card| std::iter::repeat_n(card.size, card.count as usize));
        let largest: Vec<Size> = hits.take(HITS as usize).collect();
        let mean =
            |part: &dyn Fn(&Size) -> f64| largest.iter().map(part).sum::<f64>() / largest.len().max(1) as f64;
        Size {
            own: mean(&|size| size.own),
            others: mean(&size),
            row: mean(&|size| size.row),
            ..Size::UNLIMITED
        }
    };
    let missed = mean_of_largest(|_| 1.0);
    let in_measure = mean_of_largest(|size| size.density);
    Size { density: if missed.others > 0.0 { in_measure.others / missed.others } else { 1.0 }, ..missed }
}

/// The mean weight of the rows that missed cards stand for, if those take in the unlikely rows.
pub(super) fn mean_weight(by_weight: &[WeightingCell], by_rows: &[WeightingCell]) -> f64 {
    let heaviest = by_weight.iter().map(|cell| cell.missed.row).fold(0.0, f64::max);
    let unlikely: f64 = by_weight.iter().map(|cell| cell.unlikely).sum();
    let rows = by_rows.iter().map(|cell| HITS * cell.missed.others).fold(1.0, f64::max);
    heaviest + unlikely / rows
}
