//! A ratio of two weighted sums, with its limits.
//!
//! Units of one kind that have the same outcome are summed, so the work of an interval does not grow
//! with the cards, and a card that scores 0 costs nothing: fifty options take no longer than two.

use indexmap::IndexMap;

use super::group::{Group, RatioTerms};
use super::score_test::{CellData, ScoreTest};
use super::{Estimate, Interval, Size, UnitKey, WeightedSample, WeightingCell};

#[derive(Clone)]
pub(super) struct GroupedSample<'a, K> {
    pub sample: &'a WeightedSample<K>,
    /// By kind of unit and by the bits of the outcome, with the position of the cell.
    groups: IndexMap<(usize, [u64; 2]), (usize, Group), foldhash::fast::RandomState>,
}

impl<'a, K: UnitKey> GroupedSample<'a, K> {
    /// Every unit starts with this outcome.
    pub fn new(sample: &'a WeightedSample<K>, outcome: RatioTerms) -> Self {
        let mut tally = Self { sample, groups: IndexMap::default() };
        for (kind, &(cell, group)) in sample.kinds.iter().enumerate() {
            *tally.group(cell, kind, outcome) = group.with_outcome(outcome);
        }
        tally
    }

    /// Changes a unit's outcome. A key that is not in the sample changes nothing.
    pub fn change(&mut self, key: K, from: RatioTerms, to: RatioTerms) {
        if let Some(&(unit, kind)) = self.sample.units.get(&key) {
            self.group(unit.cell, kind, from).add(unit.size, -unit.count);
            self.group(unit.cell, kind, to).add(unit.size, unit.count);
        }
    }

    /// Adds a part of the population that lies outside the sample's frame and is known exactly.
    pub fn add_known(&mut self, amount: f64, outcome: RatioTerms) {
        let size = Size { own: amount, others: 0.0, ..Size::UNLIMITED };
        self.group(0, usize::MAX, outcome).add(size, 1.0);
    }

    fn group(&mut self, cell: usize, kind: usize, outcome: RatioTerms) -> &mut Group {
        let bits = [outcome.numerator, outcome.denominator].map(|part| (part + 0.0).to_bits());
        &mut self.groups.entry((kind, bits)).or_insert_with(|| (cell, Group::empty(outcome))).1
    }

    fn groups(&self) -> impl Iterator<Item = &(usize, Group)> {
        self.groups.values().filter(|(_, group)| group.count > 0.0)
    }

    /// The two sums, with each group counted at this amount.
    fn sums(&self, amount: impl Fn(&Group) -> f64) -> RatioTerms {
        self.groups().fold(RatioTerms::OUTSIDE, |sums, (_, group)| sums.plus(amount(group), group.outcome))
    }

    /// The estimated size of the rows that the ratio is among.
    pub fn denominator(&self) -> f64 {
        self.sums(|group| group.amount).denominator
    }

    /// What the coded rows leave possible for a mean of values in `range`, whatever the unseen rows hold.
    pub fn possible(&self, range: Interval) -> Interval {
        let Some(unseen) = self.sample.unseen else { return range };
        let known = self.sums(|group| group.known);
        let if_all_are = |value: f64| {
            let ratio = known.plus(unseen, RatioTerms::of(value)).ratio();
            if ratio.is_finite() { ratio } else { value }
        };
        Interval { low: if_all_are(range.low), high: if_all_are(range.high) }.clamped(range)
    }

    /// The ratio and its limits, all within `range`. A missed unit may have any of the outcomes that
    /// `missed` gives for its cell. `None` if the denominator is 0.
    pub fn estimate<'o>(
        &self,
        range: Interval,
        missed: impl Fn(&WeightingCell) -> &'o [RatioTerms],
    ) -> Option<Estimate> {
        let sums = self.sums(|group| group.amount);
        if sums.denominator <= 0.0 {
            return None;
        }
        let value = sums.ratio().min(range.high).max(range.low);
        if let Some(doubt) = self.sample.doubt {
            return Some(Estimate::bare(value).doubted(doubt));
        }
        let cell = |cell: &WeightingCell| CellData {
            groups: Vec::new(),
            missed: cell.missed,
            unlikely: cell.unlikely,
            outcomes: missed(cell),
        };
        let mut cells: Vec<CellData> = self.sample.cells.iter().map(cell).collect();
        for &(cell, group) in self.groups().filter(|(_, group)| group.variance > 0.0) {
            cells[cell].groups.push(group);
        }
        cells.retain(|cell| !cell.groups.is_empty());
        let test = ScoreTest::new(cells, sums);
        let [low, high] = [range.low, range.high].map(|bound| test.limit(bound));
        Some(Estimate { se: Some(test.standard_error()), ..Estimate::within(value, low, high) })
    }
}
