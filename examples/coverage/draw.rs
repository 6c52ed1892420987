//! Draws from a population, by blindcode's own walk.

use std::collections::BTreeMap;

use blindcode::draw::{Start, Unit, Walk, arrange};
use blindcode::model::{
    CardIndex, Chances, DrawnCard, FrameSize, Grouping, Measure, SampleDesign, SampleOrigin,
};
use blindcode::model::{StratumIndex, Totals};
use blindcode::stats::Score;
use index_vec::IndexVec;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use crate::population::{Population, Row, TAKEN_WHOLE, totals};

/// A population's rows in the order of one seed's walk.
#[derive(Clone)]
pub struct Arranged<'a> {
    population: &'a Population,
    strata: Vec<Vec<Unit>>,
    sizes: BTreeMap<StratumIndex, Totals>,
    seed: u64,
}

impl<'a> Arranged<'a> {
    /// The rows are shuffled within the class that `class` gives each.
    pub fn new(population: &'a Population, seed: u64, class: impl Fn(&Row) -> usize) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let unit = |(row, at): (&Row, u32)| Unit {
            weight: row.weight as u128,
            key: random.random(),
            row: at,
            stratum: row.stratum.index() as u16,
            class: class(row) as u16,
        };
        let mut units: Vec<Unit> = population.rows.iter().zip(0..).map(unit).collect();
        let strata = arrange(&mut units).map(<[Unit]>::to_vec).collect();
        Self { population, strata, sizes: population.strata.clone(), seed }
    }

    /// The frame of a recode on fresh cards. `None` if a stratum has no row left.
    pub fn without(mut self, earlier: &Drawn) -> Option<Self> {
        let mut is_drawn = vec![false; self.population.rows.len()];
        earlier.positions.iter().for_each(|&row| is_drawn[row] = true);
        self.strata.iter_mut().for_each(|units| units.retain(|unit| !is_drawn[unit.row as usize]));
        let rows = self.strata.iter().flatten().map(|unit| &self.population.rows[unit.row as usize]);
        self.sizes = totals(rows, self.population.mean_weight);
        (self.sizes.len() == self.strata.len()).then_some(self)
    }

    /// A sample of about `hits`. Strata get the same number each, whatever their size, so that
    /// pooling them plainly would be wrong.
    pub fn draw(&self, selection: Chances, hits: u64) -> Drawn<'a> {
        let sampled = self.strata.iter().filter(|units| units.len() > TAKEN_WHOLE).count() as u64;
        let (mut cards, mut positions) = (IndexVec::new(), Vec::new());
        for (stratum, units) in self.strata.iter().enumerate() {
            let points =
                if units.len() > TAKEN_WHOLE { hits / sampled } else { u64::MAX }.min(units.len() as u64);
            let by_weight = selection == Chances::ByWeight && points < units.len() as u64;
            let sizes = || units.iter().map(|unit| if by_weight { unit.weight } else { 1 });
            let walk =
                Walk { length: sizes().sum(), points, start: Start::seeded(self.seed, &stratum.to_string()) };
            for same in walk.hits(sizes()).chunk_by(usize::eq) {
                let unit = units[same[0]];
                cards.push(DrawnCard {
                    stratum: stratum.into(),
                    hits: same.len() as u32,
                    weight: unit.weight as f64,
                });
                positions.push(unit.row as usize);
            }
        }
        let sizes = self.sizes.values().copied().map(FrameSize::Counted);
        let mean_weight = Some(self.population.mean_weight);
        Drawn {
            design: SampleDesign::new(SampleOrigin::Drawn, selection, mean_weight, sizes, cards),
            rows: positions.iter().map(|&at| &self.population.rows[at]).collect(),
            positions,
        }
    }
}

pub struct Drawn<'a> {
    pub design: SampleDesign,
    pub rows: IndexVec<CardIndex, &'a Row>,
    positions: Vec<usize>,
}

impl Drawn<'_> {
    /// A score for each card that has a value.
    pub fn scores(&self, value: impl Fn(&Row) -> Option<f64>) -> Vec<Score<CardIndex>> {
        let score = |(unit, row): (CardIndex, &&Row)| Some(Score { unit, within: 1.0, value: value(row)? });
        self.rows.iter_enumerated().filter_map(score).collect()
    }

    pub fn grouping(
        &self,
        group: impl Fn(&Row) -> usize,
        totals: &[BTreeMap<StratumIndex, Totals>],
    ) -> Grouping {
        Grouping { of_card: self.rows.iter().map(|row| group(row)).collect(), totals: Some(totals.to_vec()) }
    }

    /// The design as an import has it, when it is told the totals of these measures.
    pub fn imported(&self, told: &[Measure]) -> SampleDesign {
        let design = &self.design;
        let sizes = design.strata.iter_enumerated().map(|(at, stratum)| {
            let (mut rows, mut weight) = (None, None);
            for &measure in told {
                match measure {
                    Measure::Rows => rows = stratum.size.rows(),
                    _ => weight = design.amount(at, stratum.size, measure),
                }
            }
            FrameSize::Stated {
                rows: if design.is_taken_whole(at) { stratum.size.rows() } else { rows },
                weight,
            }
        });
        SampleDesign::new(SampleOrigin::Imported, design.selection, None, sizes, design.cards.clone())
    }
}
