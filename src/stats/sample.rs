//! Sampling units, and how much of the population each stands for.

use std::hash::Hash;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Doubt;
use super::group::{Group, RatioTerms, Size};

/// What a sample knows its units by, such as a card's index.
pub trait UnitKey: Copy + Eq + Hash {}

impl<T: Copy + Eq + Hash> UnitKey for T {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SamplingUnit {
    /// The position of its cell.
    pub cell: usize,
    /// How many independent draws, each of this size, gave the unit.
    pub count: f64,
    pub size: Size,
}

/// A part of the population whose size is known: a stratum, or a class of rows within one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WeightingCell {
    /// A unit that the draw could well have missed here. It may have any value.
    pub missed: Size,
    /// The size of rows that had so little chance that the limits let them hold anything.
    pub unlikely: f64,
    /// The class of all of the cell's rows, if they have just one.
    pub class: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct WeightedSample<K> {
    pub(super) cells: Vec<WeightingCell>,
    /// Each unit, with the position of its kind. Units of one kind share a cell, and are so near in
    /// size that those with the same value can be summed.
    pub(super) units: IndexMap<K, (SamplingUnit, usize), RandomState>,
    /// The cell of each kind, and its sums.
    pub(super) kinds: Vec<(usize, Group)>,
    /// The amount in the rows that were not coded, if the frame tells it.
    pub(super) unseen: Option<f64>,
    /// The fraction of the frame in rows that had so little chance that all of them may have been missed.
    pub(super) out_of_reach: f64,
    pub(super) doubt: Option<Doubt>,
    pub(super) covariate: Option<Covariate<K>>,
}

/// Something known of every row, which a number may follow, such as the row's weight.
#[derive(Clone, Debug)]
pub struct Covariate<K> {
    pub of_unit: HashMap<K, f64>,
    /// Its value in the rows that the draw could well have missed.
    pub of_missed: f64,
}

impl<K: UnitKey> WeightedSample<K> {
    pub fn new(
        cells: Vec<WeightingCell>,
        units: impl IntoIterator<Item = (K, SamplingUnit)>,
        unseen: Option<f64>,
    ) -> Self {
        let mut kinds: IndexMap<_, (usize, Group), RandomState> = IndexMap::default();
        let with_kind = |(key, unit): (K, SamplingUnit)| {
            // Sizes are measured against the cell's largest, so that their unit does not matter.
            let largest = cells[unit.cell].missed;
            let octave = (unit.size.others / largest.others).log2().round() as i32;
            let density = (8.0 * (unit.size.density / largest.density).log2()).round() as i32;
            let kind = kinds.entry((unit.cell, unit.size.others == 0.0, octave, density));
            let position = kind.index();
            kind.or_insert((unit.cell, Group::empty(RatioTerms::OUTSIDE))).1.add(unit.size, unit.count);
            (key, (unit, position))
        };
        let units = units.into_iter().map(with_kind).collect();
        Self {
            cells,
            units,
            kinds: kinds.into_values().collect(),
            unseen,
            out_of_reach: 0.0,
            doubt: None,
            covariate: None,
        }
    }

    /// Equal draws from an unlimited population: each key, and how often it was drawn.
    pub fn unweighted(counts: impl IntoIterator<Item = (K, f64)>) -> Self {
        let cell = WeightingCell { missed: Size::UNLIMITED, unlikely: 0.0, class: None };
        let units = counts
            .into_iter()
            .map(|(key, count)| (key, SamplingUnit { cell: 0, count, size: Size::UNLIMITED }));
        Self::new(vec![cell], units, None)
    }

    /// The sample, with every interval withheld for this reason.
    pub fn doubted(self, doubt: Doubt) -> Self {
        Self { doubt: Some(doubt), ..self }
    }

    pub fn with_out_of_reach(self, out_of_reach: f64) -> Self {
        Self { out_of_reach, ..self }
    }

    pub fn with_covariate(self, covariate: Covariate<K>) -> Self {
        Self { covariate: Some(covariate), ..self }
    }

    pub fn cells(&self) -> &[WeightingCell] {
        &self.cells
    }

    pub fn units(&self) -> impl Iterator<Item = (K, SamplingUnit)> {
        self.units.iter().map(|(&key, &(unit, _))| (key, unit))
    }

    pub fn unit(&self, key: K) -> Option<SamplingUnit> {
        Some(self.units.get(&key)?.0)
    }

    /// How much of the population the unit accounts for; 0 if it is not in the sample.
    pub fn amount(&self, key: K) -> f64 {
        self.unit(key).map_or(0.0, |unit| unit.count * unit.size.amount())
    }

    /// Whether nothing is left to chance.
    pub fn is_census(&self) -> bool {
        self.units().all(|(_, unit)| unit.size.others == 0.0)
    }

    /// How many equally weighted units these are worth (Kish 1965).
    pub fn effective_units(&self, keys: impl IntoIterator<Item = K>) -> f64 {
        let (mut sum, mut squares) = (0.0, 0.0);
        for unit in keys.into_iter().filter_map(|key| self.unit(key)) {
            sum += unit.count * unit.size.amount();
            squares += unit.count * unit.size.amount().powi(2);
        }
        if squares > 0.0 { sum * sum / squares } else { 0.0 }
    }
}
