//! Finds the card that an answer was given for, by what it showed.
//!
//! A label alone will not do: two copies that each extend a study give the same labels to other rows.

use foldhash::HashMap;
use rayon::prelude::*;

use super::ids::Fingerprint;
use super::{Card, Change, Label, Part, Study};
use crate::model::CardIndex;
use crate::text::Result;

/// Each card's label and fingerprint, in the order of the cards' file.
#[derive(Debug)]
pub(super) struct Texts {
    cards: Vec<(Label, Option<Fingerprint>)>,
    by_label: HashMap<Label, CardIndex>,
    /// `None` where several cards have the text.
    by_text: HashMap<Fingerprint, Option<CardIndex>>,
}

pub(super) fn fingerprints(cards: &[Card]) -> Vec<(Label, Option<Fingerprint>)> {
    cards.par_iter().map(|card| (card.card.clone(), Fingerprint::of(card))).collect()
}

impl Texts {
    fn new(cards: Vec<(Label, Option<Fingerprint>)>) -> Self {
        let mut by_label = HashMap::default();
        let mut by_text = HashMap::default();
        for (position, (label, text)) in cards.iter().enumerate() {
            let card = CardIndex::new(position);
            by_label.insert(label.clone(), card);
            if let Some(text) = *text {
                by_text.entry(text).and_modify(|only| *only = None).or_insert(Some(card));
            }
        }
        Self { cards, by_label, by_text }
    }

    pub fn labels(&self) -> impl ExactSizeIterator<Item = &Label> {
        self.cards.iter().map(|(label, _)| label)
    }

    pub fn label(&self, card: CardIndex) -> &Label {
        &self.cards[card.index()].0
    }

    pub fn fingerprint(&self, card: CardIndex) -> Option<Fingerprint> {
        self.cards[card.index()].1
    }

    pub fn position(&self, label: &Label) -> Option<CardIndex> {
        self.by_label.get(label).copied()
    }

    /// The card that now shows what `label` showed to someone at that revision of their copy.
    pub fn locate(
        &self,
        study: &Study,
        label: &Label,
        text: Option<Fingerprint>,
        revision: usize,
    ) -> Option<CardIndex> {
        let labelled = self.position(label);
        let Some(text) = text else {
            // Format 1 kept no fingerprints, so the study's history has to vouch for the text.
            let is_vouched_for = |&card: &CardIndex| {
                self.fingerprint(card).is_none() || study.has_kept_text_since(label, revision)
            };
            return labelled.filter(is_vouched_for);
        };
        let unchanged = labelled.filter(|&card| self.fingerprint(card) == Some(text));
        unchanged.or_else(|| *self.by_text.get(&text)?)
    }
}

impl Study {
    pub(super) fn texts(&self) -> Result<&Texts> {
        if let Some(texts) = self.texts.get() {
            return Ok(texts);
        }
        let cards = match self.digest_of(Part::Fingerprints) {
            Some(_) => self.read_lines(Part::Fingerprints)?,
            None => fingerprints(&self.cards()?),
        };
        Ok(self.texts.get_or_init(|| Texts::new(cards)))
    }

    fn has_kept_text_since(&self, card: &Label, revision: usize) -> bool {
        let replaces_it = |change: &Change| match change {
            Change::TextAttached { replaced, .. } => replaced.binary_search(card).is_ok(),
            _ => false,
        };
        revision <= self.manifest.revisions.len()
            && !self.history()[revision..].iter().any(|later| replaces_it(&later.change))
    }
}
