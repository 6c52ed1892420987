//! Folds a coder's journal into their answer to each card, and what their seals have frozen.
//!
//! An entry counts for the card that shows the text which it was given for, and for the values whose
//! questions and options still mean the same. Nothing here depends on the order of the entries.

use foldhash::{HashMap, HashSet};

use super::coder_journal::CoderJournal;
use super::entries::{AnswerEntry, SealEntry};
use super::ids::EntryId;
use super::texts::Texts;
use super::{Change, Recorded, Study, disk};
use crate::codebook::Codebook;
use crate::model::CardIndex;
use crate::text::Result;

/// One card of one coder.
#[derive(Clone, Debug)]
pub(super) struct CardWork {
    pub card: CardIndex,
    pub recorded: Option<Recorded>,
    pub entries: LiveEntries,
    /// Two copies have different answers.
    pub is_disputed: bool,
    /// A seal has frozen its answer, or its lack of one.
    pub is_sealed: bool,
}

/// The answers to a card that the coder has not taken back.
#[derive(Clone, Debug, Default)]
pub(super) struct LiveEntries {
    pub complete: Vec<EntryId>,
    pub sent_back: Vec<EntryId>,
}

impl CardWork {
    fn unanswered(card: CardIndex) -> Self {
        Self { card, recorded: None, entries: LiveEntries::default(), is_disputed: false, is_sealed: false }
    }

    pub fn is_complete(&self) -> bool {
        self.recorded.as_ref().is_some_and(Recorded::is_complete)
    }
}

/// One coder's journal, folded.
pub(super) struct Work {
    /// The cards that were dealt to the coder, and then any others that they have answered.
    pub cards: Vec<CardWork>,
    pub is_sealed: bool,
    /// The answers to text or a codebook that this study does not have.
    pub inapplicable: HashSet<EntryId>,
}

/// An answer that has not been taken back, as it reads today.
pub(super) struct Candidate<'a> {
    pub entry: &'a AnswerEntry,
    pub recorded: Recorded,
}

impl Study {
    /// `reopened` has the seals that no longer close the cards which they skipped.
    pub(super) fn fold(
        &self,
        journal: &CoderJournal,
        dealt: &[CardIndex],
        reopened: &HashSet<EntryId>,
    ) -> Result<Work> {
        let texts = self.texts()?;
        let retracted = journal.retracted();
        let frozen: HashSet<EntryId> = journal.seals.iter().flat_map(|seal| &seal.answers).copied().collect();
        let trusted_labels = self.trusted_labels(journal, dealt, texts);
        let mut located = Vec::with_capacity(journal.answers.len());
        let mut inapplicable = HashSet::default();
        for (entry, place) in &journal.answers {
            let card = texts.locate(self, &entry.card, entry.text, entry.revision);
            let card = card.filter(|card| entry.text.is_some() || card.index() < trusted_labels);
            match card.zip(self.affects_since(&entry.codebook, entry.revision)) {
                Some((card, affects)) => located.push((card, entry, place, affects)),
                None if retracted.contains(&entry.id) => {}
                None => _ = inapplicable.insert(entry.id),
            }
        }
        located.sort_unstable_by_key(|&(card, ..)| card);

        let positions: HashMap<CardIndex, usize> = dealt.iter().copied().zip(0..).collect();
        let mut cards: Vec<CardWork> = dealt.iter().copied().map(CardWork::unanswered).collect();
        for entries in located.chunk_by(|a, b| a.0 == b.0) {
            let mut candidates = Vec::with_capacity(entries.len());
            for &(_, entry, place, affects) in
                entries.iter().filter(|(_, entry, ..)| !retracted.contains(&entry.id))
            {
                // The cause would quote the answer, and another coder may be the one reading.
                let misfit = |_| disk::damaged("its values do not fit the codebook").at(place.clone());
                let recorded = Recorded {
                    revision: self.revision_with(&entry.codebook, entry.revision),
                    entries: entries.len(),
                    ..Recorded::of(entry, &self.codebook, affects).map_err(misfit)?
                };
                candidates.push(Candidate { entry, recorded });
            }
            let work = choose(entries[0].0, candidates, &frozen, &self.codebook);
            match positions.get(&work.card) {
                Some(&position) => cards[position] = work,
                None if work.recorded.is_some() => cards.push(work),
                None => {}
            }
        }

        let is_standing = |seal: &&SealEntry| {
            !reopened.contains(&seal.id)
                && journal.seals.iter().all(|later| !later.replaces.contains(&seal.id))
        };
        let seals: Vec<&SealEntry> = journal.seals.iter().filter(is_standing).collect();
        seals.iter().for_each(|seal| seal_skipped(seal, &mut cards, texts));
        let is_sealed = !seals.is_empty() && cards.iter().all(|card| card.is_sealed);
        Ok(Work { cards, is_sealed, inapplicable })
    }

    /// How many of the first labels meant to this journal's answers of format 1 what they mean here.
    /// Those have no fingerprints, but a seal over another number of cards than the seat had shows that
    /// their copy was extended differently.
    fn trusted_labels(&self, journal: &CoderJournal, dealt: &[CardIndex], texts: &Texts) -> usize {
        let cards_at = |revision: usize| {
            let added = self.history().iter().skip(revision).map(|later| match later.change {
                Change::Extended { new_cards, .. } => new_cards,
                _ => 0,
            });
            texts.labels().len().saturating_sub(added.sum())
        };
        let is_from_another_copy = |seal: &SealEntry| {
            let then = cards_at(seal.revision.min(self.manifest.revisions.len()));
            seal.skipped.is_none() && seal.assigned != dealt.iter().filter(|card| card.index() < then).count()
        };
        // A kit has too few of the cards to count them so.
        if self.kit_for().is_none() && journal.seals.iter().any(is_from_another_copy) {
            cards_at(1)
        } else {
            usize::MAX
        }
    }
}

/// Picks the answer that counts. One that is complete comes before its stand-in, so that undoing an
/// amendment restores it. If none is complete, the stand-in is the coder's last word.
pub(super) fn choose(
    card: CardIndex,
    mut candidates: Vec<Candidate>,
    frozen: &HashSet<EntryId>,
    codebook: &Codebook,
) -> CardWork {
    let mut entries = LiveEntries::default();
    for Candidate { entry, recorded } in &candidates {
        if recorded.is_complete() { &mut entries.complete } else { &mut entries.sent_back }.push(entry.id);
    }
    if entries.complete.is_empty() {
        let superseded: Vec<&EntryId> =
            candidates.iter().flat_map(|other| &other.entry.stands_in_for).collect();
        candidates.retain(|candidate| !superseded.contains(&&candidate.entry.id));
    } else {
        candidates.retain(|Candidate { entry, recorded }| {
            recorded.is_complete() && !entry.stands_in_for.iter().any(|id| entries.complete.contains(id))
        });
    }
    // What is left was written in copies that did not know of each other.
    candidates.sort_by_key(|Candidate { entry, .. }| (frozen.contains(&entry.id), entry.at, entry.id));
    let Some(Candidate { entry, mut recorded }) = candidates.pop() else { return CardWork::unanswered(card) };
    let mut is_disputed = false;
    for other in &candidates {
        is_disputed |= recorded.merge(&other.recorded, codebook);
    }
    let is_sealed = recorded.is_complete() && frozen.contains(&entry.id);
    CardWork { card, recorded: Some(recorded), entries, is_disputed, is_sealed }
}

/// Closes the cards that the seal left unanswered, and that still are.
fn seal_skipped(seal: &SealEntry, cards: &mut [CardWork], texts: &Texts) {
    let Some(skipped) = &seal.skipped else {
        // A seal of format 1 has only counts. It holds unless answers have been sent back since.
        let assigned = seal.assigned.min(cards.len());
        let cards = &mut cards[..assigned];
        if cards.iter().filter(|card| card.is_complete()).count() >= seal.answered {
            cards.iter_mut().filter(|card| !card.is_complete()).for_each(|card| card.is_sealed = true);
        }
        return;
    };
    let skipped: HashSet<CardIndex> = skipped.iter().filter_map(|label| texts.position(label)).collect();
    for card in cards.iter_mut().filter(|card| !card.is_complete()) {
        card.is_sealed |= skipped.contains(&card.card);
    }
}

/// How many sealed answers the coder has taken back with no amendment to call for it.
pub(super) fn count_changed_after_seal(journal: &CoderJournal) -> usize {
    let withdrawn = journal.withdrawals.iter().flat_map(|withdrawal| &withdrawal.replaces);
    let changed = journal.answers.iter().flat_map(|(answer, _)| {
        let differs = |old: &AnswerEntry| old.codebook == answer.codebook && old.values != answer.values;
        answer.replaces.iter().filter(move |&&id| journal.answer(id).is_some_and(differs))
    });
    let taken_back: HashSet<&EntryId> = withdrawn.chain(changed).collect();
    let sealed = journal.seals.iter().flat_map(|seal| &seal.answers);
    sealed.filter(|id| taken_back.contains(id)).collect::<HashSet<_>>().len()
}
