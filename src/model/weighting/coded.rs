//! Which cards were coded, and which rows an estimate is for.

use foldhash::HashSet;
use index_vec::IndexVec;

use crate::model::{CardIndex, FrameSize, Grouping, Measure, SampleDesign, StratumIndex};

/// What came of a card, for one question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Response {
    /// It is taken to be missing at random among the cards of its stratum and class.
    Uncoded,
    /// The question applies, and was not answered. The card is taken to be like those that were.
    Blank,
    Answered,
    /// It was coded, and the question does not apply or the row is out of scope.
    Outside,
}

impl Response {
    pub fn has_verdict(self) -> bool {
        matches!(self, Self::Answered | Self::Outside)
    }
}

/// The rows that weights are for.
#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    Strata(&'a [StratumIndex]),
    /// One group of a grouping whose totals were recorded.
    Group(&'a Grouping, usize),
    All,
}

/// What a set of weights is asked for.
#[derive(Clone, Copy, Debug)]
pub struct Weighting<'a> {
    pub measure: Measure<'a>,
    pub scope: Scope<'a>,
    /// Post-strata. They are passed over within a group, where their sizes are unknown.
    pub classes: Option<&'a Grouping>,
    /// Cards whose own rows are no part of the population. They still stand for unseen rows.
    pub removed: Option<&'a HashSet<CardIndex>>,
}

impl<'a> Weighting<'a> {
    /// Of the whole frame, by its strata alone.
    pub fn of(measure: Measure<'a>) -> Self {
        Self { measure, scope: Scope::All, classes: None, removed: None }
    }
}

/// A sample with some of its cards coded.
#[derive(Clone, Debug)]
pub struct CodedSample<'a> {
    pub design: &'a SampleDesign,
    responses: IndexVec<CardIndex, Response>,
    rates: IndexVec<StratumIndex, ResponseRates>,
}

/// The fraction that was coded of a stratum's certain cards, and of the rest.
#[derive(Clone, Copy, Debug)]
pub(super) struct ResponseRates {
    pub certain: f64,
    pub sampled: f64,
}

impl<'a> CodedSample<'a> {
    pub fn new(design: &'a SampleDesign, response: impl Fn(CardIndex) -> Response) -> Self {
        let responses: IndexVec<CardIndex, Response> = design.cards.indices().map(response).collect();
        let rates = design.strata.iter().map(|stratum| {
            let (certain, sampled) = stratum.cards.iter().partition(|&&card| design.is_certain(card));
            let rate = |cards: Vec<&CardIndex>| match cards.len() {
                0 => 1.0,
                drawn => {
                    cards.into_iter().filter(|&&card| responses[card] != Response::Uncoded).count() as f64
                        / drawn as f64
                }
            };
            ResponseRates { certain: rate(certain), sampled: rate(sampled) }
        });
        Self { design, rates: rates.collect(), responses }
    }

    /// The sample as it would be with every card coded.
    pub fn complete(design: &'a SampleDesign) -> Self {
        Self::new(design, |_| Response::Answered)
    }

    pub fn response(&self, card: CardIndex) -> Response {
        self.responses[card]
    }

    pub(super) fn rates(&self, stratum: StratumIndex) -> ResponseRates {
        self.rates[stratum]
    }

    /// The strata that have rows to draw and no card with a verdict.
    pub fn empty_strata(&self) -> impl Iterator<Item = StratumIndex> {
        self.design.strata.indices().filter(|&at| self.is_empty(at, self.design.strata[at].size))
    }

    pub(super) fn is_empty(&self, stratum: StratumIndex, size: FrameSize) -> bool {
        self.design.reachable_rows(stratum, size) != Some(0)
            && !self.design.strata[stratum].cards.iter().any(|&card| self.responses[card].has_verdict())
    }

    /// The strata of the scope, each with the size of the scope's part of it.
    pub(super) fn parts(&self, scope: Scope) -> Vec<(StratumIndex, FrameSize)> {
        let whole = |at: StratumIndex| (at, self.design.strata[at].size);
        match scope {
            Scope::All => self.design.strata.indices().map(whole).collect(),
            Scope::Strata(strata) => strata.iter().copied().map(whole).collect(),
            Scope::Group(grouping, group) => {
                let totals = grouping.totals.iter().flat_map(|totals| &totals[group]);
                totals.map(|(&at, &totals)| (at, FrameSize::Counted(totals))).collect()
            }
        }
    }

    /// How many rows of the scope could be drawn, if the frame tells it.
    pub fn rows(&self, scope: Scope) -> Option<u64> {
        self.parts(scope).into_iter().map(|(at, size)| self.design.reachable_rows(at, size)).sum()
    }
}
