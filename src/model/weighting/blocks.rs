//! Cuts a stratum into blocks whose sizes are known, and weights each coded card by its chance.

use super::bands::Bands;
use super::coded::{CodedSample, Response, Scope, Weighting};
use crate::model::frame::BANDS;
use crate::model::{CardIndex, FrameSize, Grouping, Measure, SampleDesign, StratumIndex};
use crate::stats::Size;

/// One total less another can leave this fraction of it where there is nothing.
const CRUMB: f64 = 1e-11;

/// The rows of one stratum and class that were certain to be drawn, or those that were not.
pub(super) struct RowBlock {
    pub class: Option<usize>,
    pub cards: Vec<CodedCard>,
    /// The size of its rows that were not coded. `None` for a population of unknown size.
    pub unseen: Option<f64>,
    /// Those of them whose sizes the frame tells.
    pub described: Vec<Unseen>,
}

pub(super) struct CodedCard {
    pub card: CardIndex,
    pub response: Response,
    pub count: f64,
    pub size: Size,
}

/// Some rows that were not coded, and are about alike in size and chance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unseen {
    pub size: f64,
    /// What one of them would account for as a card: its size over its chance.
    pub as_card: f64,
}

/// A class of a stratum, its size, and its cards.
type Class = (Option<usize>, FrameSize, Vec<CardIndex>);

pub(super) struct Cutter<'a> {
    sample: &'a CodedSample<'a>,
    design: &'a SampleDesign,
    weighting: Weighting<'a>,
    /// The measure of the blocks' sizes, which is the figure's if the frame has it.
    measure: Measure<'a>,
}

impl<'a> Cutter<'a> {
    pub fn new(sample: &'a CodedSample, weighting: Weighting<'a>, measure: Measure<'a>) -> Self {
        Self { sample, design: sample.design, weighting, measure }
    }

    /// The blocks of certain rows, and those of sampled ones, in the part of a stratum that has this `size`.
    pub fn blocks(&self, stratum: StratumIndex, size: FrameSize) -> (Vec<RowBlock>, Vec<RowBlock>) {
        let (mut certain, mut sampled) = (Vec::new(), Vec::new());
        for (class, size, cards) in self.classes(stratum, size) {
            certain.push(RowBlock { class, ..self.certain(stratum, &cards) });
            if !self.design.is_taken_whole(stratum) {
                sampled.push(RowBlock { class, ..self.sampled(stratum, size, &cards) });
            }
        }
        let has_rows = |block: &RowBlock| !block.cards.is_empty() || block.unseen != Some(0.0);
        certain.retain(has_rows);
        sampled.retain(has_rows);
        (certain, sampled)
    }

    /// Without the stratum's size no row is known to be certain, and each hit is a draw of its own.
    pub fn unlimited(&self, stratum: StratumIndex) -> RowBlock {
        let coded = self.design.strata[stratum].cards.iter().filter(|&&card| self.is_coded(card));
        let hit = |&card: &CardIndex| {
            let coded = self.coded(card, 1.0);
            CodedCard {
                count: self.design.cards[card].hits.into(),
                size: Size { own: 0.0, row: 0.0, ..coded.size },
                ..coded
            }
        };
        RowBlock { class: None, cards: coded.map(hit).collect(), unseen: None, described: Vec::new() }
    }

    fn classes(&self, stratum: StratumIndex, size: FrameSize) -> Vec<Class> {
        let cards = &self.design.strata[stratum].cards;
        let cards_in = |grouping: &Grouping, group: usize| {
            cards.iter().copied().filter(|&card| grouping.of_card[card] == group).collect()
        };
        match (self.weighting.scope, self.weighting.classes) {
            (Scope::Group(grouping, group), _) => vec![(None, size, cards_in(grouping, group))],
            (_, Some(classes @ Grouping { totals: Some(totals), .. })) => {
                let present = totals
                    .iter()
                    .enumerate()
                    .filter_map(|(class, by_stratum)| Some((class, *by_stratum.get(&stratum)?)));
                present
                    .map(|(class, totals)| {
                        (Some(class), FrameSize::Counted(totals), cards_in(classes, class))
                    })
                    .collect()
            }
            _ => vec![(None, size, cards.clone())],
        }
    }

    /// The certain rows among `cards`. The size of each is known, whether or not it was coded.
    fn certain(&self, stratum: StratumIndex, cards: &[CardIndex]) -> RowBlock {
        let certain = || cards.iter().copied().filter(|&card| self.design.is_certain(card));
        let odds_against = 1.0 / self.sample.rates(stratum).certain - 1.0;
        let sizes = certain().filter(|&card| !self.is_accounted_for(card)).map(|card| self.size_of(card));
        let unseen = |size: f64| Unseen { size, as_card: size * (1.0 + odds_against) };
        let described: Vec<Unseen> = sizes.filter(|size| *size > 0.0).map(unseen).collect();
        let coded = |card: CardIndex| self.coded(card, self.size_of(card) * odds_against);
        RowBlock {
            class: None,
            cards: certain().filter(|&card| self.is_coded(card)).map(coded).collect(),
            unseen: Some(described.iter().map(|rows| rows.size).sum()),
            described,
        }
    }

    /// The rows that `size` counts, less the certain ones among `cards`.
    fn sampled(&self, stratum: StratumIndex, size: FrameSize, cards: &[CardIndex]) -> RowBlock {
        let design = self.design;
        let bands = Bands::new(design, size, self.measure);
        let band_of = |card: CardIndex| bands.map_or(0, |bands| bands.of(design.cards[card].weight));
        let whole = design.amount(stratum, size, self.measure).unwrap_or(0.0);
        let mut unseen = [0.0; BANDS + 1];
        unseen[1..].copy_from_slice(&bands.map(Bands::amounts).unwrap_or_default());
        unseen[0] = whole - unseen.iter().sum::<f64>();
        for &card in cards.iter().filter(|&&card| design.is_certain(card) || self.is_accounted_for(card)) {
            unseen[band_of(card)] -= self.size_of(card);
        }
        let unseen = unseen.map(|size| if size > CRUMB * whole { size } else { 0.0 });

        let coded = cards.iter().copied().filter(|&card| self.is_coded(card) && !design.is_certain(card));
        let weighted = coded.map(|card| match band_of(card) {
            0 => self.coded(card, self.others(card)),
            // A rare heavy or slight row cannot stand for more than the frame has like it.
            band => self.coded(card, self.others(card).min(unseen[band])),
        });
        let cards: Vec<CodedCard> = weighted.collect();

        // The cards describe the rows of ordinary weight, but for as much as they fall short of.
        let ordinary = cards.iter().filter(|card| band_of(card.card) == 0);
        let short = unseen[0] - ordinary.map(|card| card.size.others).sum::<f64>();
        let like = |size: f64, weight: f64| self.unseen(stratum, size, weight);
        let mut described = match bands {
            Some(bands) => {
                let further_out =
                    (1..=BANDS).map(|band| like(unseen[band], bands.weight_at(band as f64 + 0.5)));
                further_out.chain([like(short, bands.weight_at(1.0))]).collect()
            }
            // With a total and no bands, all of the shortfall could be one row.
            None if !self.measure.is_like(design.even_measure()) => {
                vec![Unseen { size: short, as_card: f64::INFINITY }]
            }
            None if cards.is_empty() => vec![like(short, design.mean_weight.unwrap_or(1.0))],
            None => Vec::new(),
        };
        described.retain(|rows| rows.size > CRUMB * whole);
        RowBlock { class: None, cards, unseen: Some(unseen.iter().sum()), described }
    }

    /// The unseen rows that a sampled card stands for, by the inverse of its chance of being coded.
    fn others(&self, card: CardIndex) -> f64 {
        let drawn = self.design.cards[card];
        let row = self.size_of(card);
        let rate = self.sample.rates(drawn.stratum).sampled;
        // A card with no chance can only come from a list of ids. It stands for itself.
        let chance = self
            .design
            .expected_hits(drawn.stratum, drawn.weight)
            .filter(|chance| *chance > 0.0)
            .unwrap_or(1.0);
        let stands_for = row * f64::from(drawn.hits) / chance;
        // Where the drawn rows are removed, the uncoded ones among them are not to be stood for.
        if self.is_removed(card) { (stands_for - row) / rate } else { stands_for / rate - row }
    }

    /// Unseen rows of about this `weight`.
    fn unseen(&self, stratum: StratumIndex, size: f64, weight: f64) -> Unseen {
        let (row, weight) = match self.measure {
            Measure::Rows => (1.0, weight),
            // No row is heavier than all of them together.
            _ => (weight.min(size), weight.min(size)),
        };
        let chance = self.design.expected_hits(stratum, weight).unwrap_or(1.0).min(1.0);
        Unseen { size, as_card: row / (chance * self.sample.rates(stratum).sampled) }
    }

    fn size_of(&self, card: CardIndex) -> f64 {
        self.measure.of(self.design, card)
    }

    fn is_removed(&self, card: CardIndex) -> bool {
        self.weighting.removed.is_some_and(|removed| removed.contains(&card))
    }

    fn is_coded(&self, card: CardIndex) -> bool {
        self.sample.response(card) != Response::Uncoded
    }

    /// Whether the card's row is no longer among the unseen ones.
    fn is_accounted_for(&self, card: CardIndex) -> bool {
        self.is_coded(card) || self.is_removed(card)
    }

    fn coded(&self, card: CardIndex, others: f64) -> CodedCard {
        let row = self.size_of(card);
        let density = if row > 0.0 { self.weighting.measure.of(self.design, card) / row } else { 1.0 };
        let size = Size { own: row, others, row, density, is_removed: self.is_removed(card) };
        CodedCard { card, response: self.sample.response(card), count: 1.0, size }
    }
}
