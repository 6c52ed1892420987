//! How the cards were drawn, and what the frame knows of the rows that were not.

use std::collections::BTreeMap;

use index_vec::IndexVec;

use super::{CardIndex, FrameSize, StratumIndex, Totals};

/// Where the cards came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleOrigin {
    /// Our own walk through a population that we read.
    Drawn,
    /// A list of ids or an earlier study, out of a population that we read.
    Adopted,
    /// A draw made elsewhere, under a stated design.
    Imported,
    /// No design was stated, so the cards stand only for themselves.
    Unstated,
}

/// What sets a row's chance within its stratum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chances {
    Equal,
    ByWeight,
}

#[derive(Clone, Debug)]
pub struct SampleDesign {
    pub origin: SampleOrigin,
    pub selection: Chances,
    /// The mean weight of the frame, where the draw counted it and so has bands of weight.
    pub mean_weight: Option<f64>,
    pub strata: IndexVec<StratumIndex, SampledStratum>,
    pub cards: IndexVec<CardIndex, DrawnCard>,
}

#[derive(Clone, Copy, Debug)]
pub struct DrawnCard {
    pub stratum: StratumIndex,
    pub hits: u32,
    /// 1 where the rows have no weights.
    pub weight: f64,
}

#[derive(Clone, Debug)]
pub struct SampledStratum {
    pub size: FrameSize,
    pub cards: Vec<CardIndex>,
    pub hits: u64,
}

/// The rows divided by a field, such as a rule's class.
#[derive(Clone, Debug)]
pub struct Grouping {
    pub of_card: IndexVec<CardIndex, usize>,
    /// By group and then by stratum, where the draw recorded them.
    pub totals: Option<Vec<BTreeMap<StratumIndex, Totals>>>,
}

/// What a share is a share of.
#[derive(Clone, Copy, Debug)]
pub enum Measure<'a> {
    Rows,
    /// The weight that the draw recorded.
    Weight,
    /// Another weight, known for the drawn cards only.
    Other(&'a IndexVec<CardIndex, f64>),
}

impl Measure<'_> {
    pub(super) fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    pub fn of(self, design: &SampleDesign, card: CardIndex) -> f64 {
        match self {
            Self::Rows => 1.0,
            Self::Weight => design.cards[card].weight,
            Self::Other(weights) => weights[card],
        }
    }
}

impl SampleDesign {
    pub fn new(
        origin: SampleOrigin,
        selection: Chances,
        mean_weight: Option<f64>,
        sizes: impl IntoIterator<Item = FrameSize>,
        cards: IndexVec<CardIndex, DrawnCard>,
    ) -> Self {
        let mut strata: IndexVec<StratumIndex, SampledStratum> =
            sizes.into_iter().map(|size| SampledStratum { size, cards: Vec::new(), hits: 0 }).collect();
        for (card, drawn) in cards.iter_enumerated() {
            strata[drawn.stratum].cards.push(card);
            strata[drawn.stratum].hits += u64::from(drawn.hits);
        }
        Self { origin, selection, mean_weight, strata, cards }
    }

    /// Whether the cards stand for a population.
    pub fn is_stated(&self) -> bool {
        self.origin != SampleOrigin::Unstated
    }

    /// The measure of which every hit stands for the same amount.
    pub fn even_measure(&self) -> Measure<'static> {
        match self.selection {
            Chances::Equal => Measure::Rows,
            Chances::ByWeight => Measure::Weight,
        }
    }

    /// Whether every row of the stratum is a card.
    pub fn is_taken_whole(&self, stratum: StratumIndex) -> bool {
        let stratum = &self.strata[stratum];
        stratum.size.rows().is_some_and(|rows| stratum.cards.len() as u64 >= rows)
    }

    /// How many of the rows that `size` counts in a stratum could be drawn. Rows of weight 0 have no
    /// chance in proportion to weight.
    pub fn reachable_rows(&self, stratum: StratumIndex, size: FrameSize) -> Option<u64> {
        match size {
            FrameSize::Counted(totals)
                if self.selection == Chances::ByWeight && !self.is_taken_whole(stratum) =>
            {
                Some(totals.rows - totals.weightless_rows)
            }
            _ => size.rows(),
        }
    }

    /// The rows or weight that `size` counts in a stratum and that could be drawn.
    pub fn amount(&self, stratum: StratumIndex, size: FrameSize, measure: Measure) -> Option<f64> {
        match (measure, size) {
            (Measure::Rows, _) => self.reachable_rows(stratum, size).map(|rows| rows as f64),
            (Measure::Weight, FrameSize::Counted(totals)) => self.mean_weight.and(Some(totals.weight)),
            (Measure::Weight, FrameSize::Stated { weight, .. }) => weight,
            (Measure::Other(_), _) => None,
        }
    }

    /// The rows or weight of the whole frame that could be drawn.
    pub fn frame_amount(&self, measure: Measure) -> Option<f64> {
        self.strata.iter_enumerated().map(|(at, stratum)| self.amount(at, stratum.size, measure)).sum()
    }

    /// How many hits a row of this weight expects, which above 1 makes it certain. `None` where the
    /// stratum's size is unknown.
    pub fn expected_hits(&self, at: StratumIndex, weight: f64) -> Option<f64> {
        let stratum = &self.strata[at];
        if self.is_taken_whole(at) {
            return Some(1.0);
        }
        let whole = self.amount(at, stratum.size, self.even_measure())?;
        Some(match self.selection {
            Chances::Equal => stratum.cards.len() as f64 / whole,
            Chances::ByWeight => stratum.hits as f64 * weight / whole,
        })
    }

    /// Whether the card's row could not have been passed over.
    pub fn is_certain(&self, card: CardIndex) -> bool {
        let drawn = self.cards[card];
        self.expected_hits(drawn.stratum, drawn.weight).is_some_and(|hits| hits >= 1.0 - 1e-9)
    }
}
