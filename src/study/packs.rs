//! `packs/NAME.jsonl`: the text and the codebook that a coder was sent under each label.
//!
//! A reply names nothing but labels, so a label must mean one thing. Where a card is packed again after
//! its text or the codebook has changed, its label gets a stamp: `k7f-017.v3fa9`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::copies::MergedLog;
use super::disk::{self, Lock};
use super::fold::CardWork;
use super::ids::Fingerprint;
use super::journal::Entry;
use super::texts::Texts;
use super::{Blind, CoderName, Label, Study, codebook_version};
use crate::model::CardIndex;
use crate::text::Result;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct PackEntry {
    coder: Option<CoderName>,
    revision: usize,
    codebook: Option<String>,
    /// By the label that the pack showed.
    texts: BTreeMap<Label, Option<Fingerprint>>,
    /// Those of the labels whose cards needed no answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    padding: Vec<Label>,
    /// All that format 1 kept beside the revision: positions in the seat's list.
    #[serde(skip_serializing_if = "Option::is_none")]
    cards: Option<Range<usize>>,
}

impl Entry for PackEntry {}

/// What a label stood for in one pack.
#[derive(Clone, Debug, PartialEq)]
pub struct Sent {
    /// The label that the text has today; `None` if no card has it.
    pub card: Option<Label>,
    /// The codebook's digest, unless it is today's.
    pub earlier_codebook: Option<Arc<str>>,
    /// The codebook's number among the study's versions.
    pub version: usize,
    /// The card already had its answer, and was there to hide which others had come back.
    pub is_padding: bool,
}

/// The packs that one coder has had.
#[derive(Debug, Default)]
pub struct Packs {
    sent: HashMap<Label, Vec<Sent>>,
    /// By card, the stamped label under which it has been packed as it now is.
    stamps: HashMap<Label, Label>,
}

impl Packs {
    /// What this label has stood for. It is one thing at most, unless two copies of the study each
    /// packed the card, or format 1 did so twice.
    pub fn sent_as(&self, label: &Label) -> &[Sent] {
        self.sent.get(label).map_or(&[], Vec::as_slice)
    }

    pub fn stamp_of(&self, card: &Label) -> Option<&Label> {
        self.stamps.get(card)
    }

    fn add(&mut self, label: Label, sent: Sent) {
        if let Sent { card: Some(card), earlier_codebook: None, .. } = &sent
            && unstamped(&label) != label
        {
            self.stamps.insert(card.clone(), label.clone());
        }
        let meanings = self.sent.entry(label).or_default();
        let is_same =
            |other: &&mut Sent| other.card == sent.card && other.earlier_codebook == sent.earlier_codebook;
        match meanings.iter_mut().find(is_same) {
            Some(same) => same.is_padding |= sent.is_padding,
            None => meanings.push(sent),
        }
    }
}

/// A coder's cards as a pack would show them.
pub struct Packing {
    /// With stamps on the labels that need them.
    pub blind: Blind,
    /// For each card, whether it still wants an answer.
    pub is_open: Vec<bool>,
    cards: Vec<CardWork>,
    earlier: Packs,
}

impl Study {
    fn pack_log(&self, coder: &CoderName) -> Result<MergedLog<PackEntry>> {
        let path = self.folder.join("packs").join(coder.file_name());
        MergedLog::read_where(&path, |entry: &PackEntry| entry.coder.as_ref() == Some(coder))
    }

    /// The packs of the coder whose view this is.
    pub fn packs(&self, blind: &Blind) -> Result<Packs> {
        let texts = self.texts()?;
        let mut packs = Packs::default();
        for (_, entry) in self.pack_log(&blind.coder)?.entries {
            let codebook = entry.codebook.unwrap_or_else(|| self.manifest_codebook(entry.revision));
            let version = codebook_version(self.history(), self.revision_with(&codebook, entry.revision));
            let earlier_codebook = (codebook != self.codebook_digest).then(|| Arc::from(codebook));
            let sent = |label: &Label, text| Sent {
                card: texts
                    .locate(self, &unstamped(label), text, entry.revision)
                    .map(|card| texts.label(card).clone()),
                earlier_codebook: earlier_codebook.clone(),
                version,
                is_padding: entry.padding.binary_search(label).is_ok(),
            };
            for position in
                entry.cards.unwrap_or_default().take_while(|&position| position < blind.cards.len())
            {
                let label = &blind.cards[position].card;
                // Once a card has been answered, format 1's earlier packs have had their reply.
                if blind.answers[position].is_some() {
                    packs.sent.remove(label);
                }
                packs.add(label.clone(), sent(label, None));
            }
            for (label, text) in &entry.texts {
                packs.add(label.clone(), sent(label, *text));
            }
        }
        Ok(packs)
    }

    pub fn packing(&self, coder: &CoderName) -> Result<Packing> {
        let (work, cards) = rayon::join(|| self.work_of(coder), || self.cards());
        let mut work = work?;
        let is_open = work.cards.iter().map(|card| !card.is_complete() && !card.is_sealed).collect();
        let mut blind = self.blind_of(coder, &mut work, cards?);
        let earlier = self.packs(&blind)?;
        let texts = self.texts()?;
        for (card, work) in blind.cards.iter_mut().zip(&work.cards) {
            let is_as_now =
                |sent: &Sent| sent.card.as_ref() == Some(&card.card) && sent.earlier_codebook.is_none();
            if !earlier.sent_as(&card.card).iter().all(is_as_now) {
                card.card = self.stamped(texts, work.card);
            }
        }
        Ok(Packing { blind, is_open, cards: work.cards, earlier })
    }

    fn stamped(&self, texts: &Texts, card: CardIndex) -> Label {
        let digest = disk::digest(&disk::lines([(&self.codebook_digest, texts.fingerprint(card))]));
        Label::typed(&format!("{}.v{}", texts.label(card), &digest[..4]))
    }

    /// Notes that the cards at these positions are being sent.
    pub fn note_pack(&self, packing: &Packing, positions: &[usize]) -> Result<()> {
        let coder = &packing.blind.coder;
        let texts = self.texts()?;
        let mut entry = PackEntry {
            coder: Some(coder.clone()),
            revision: self.revision(),
            codebook: Some(self.codebook_digest.clone()),
            ..PackEntry::default()
        };
        for &position in positions {
            let label = &packing.blind.cards[position].card;
            let is_padding = !packing.is_open[position];
            let is_noted = |sent: &Sent| sent.earlier_codebook.is_none() && sent.is_padding >= is_padding;
            if !packing.earlier.sent_as(label).iter().any(is_noted) {
                entry.texts.insert(label.clone(), texts.fingerprint(packing.cards[position].card));
                entry.padding.extend(is_padding.then(|| label.clone()));
            }
        }
        if entry.texts.is_empty() {
            return Ok(());
        }
        entry.padding.sort();
        self.upgrade()?;
        let lock = Lock::take_briefly(&self.folder, &format!("packs-{}", coder.file_stem()))?;
        self.pack_log(coder)?.append(lock, [entry])
    }
}

fn unstamped(label: &Label) -> Label {
    Label::typed(label.as_str().split('.').next().unwrap_or_default())
}
