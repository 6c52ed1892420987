//! The ways in which a study changes after it is made. Each is one more revision.
//!
//! A revision writes new files and then one line that names them, so it happens whole or not at all.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::copies::MergedLog;
use super::create::{Deck, card_files};
use super::disk::{self, Lock};
use super::history::revisions_path;
use super::versions::Record;
use super::{Card, Change, Declared, Design, NewCard, Part, Revision, Sample, Standing, Study};
use crate::codebook::{Affects, Codebook};
use crate::text::{Error, FieldPath, Result};

/// The sole right to add the next revision. Dropping it changes nothing.
pub struct Revising {
    study: Study,
    lock: Lock,
}

impl Study {
    pub fn revise(&self) -> Result<Revising> {
        let revising = Self::revise_codebook(&self.folder)?;
        revising.study.check_codebook_unedited()?;
        Ok(revising)
    }

    /// As [`Self::revise`], for a study whose codebook file may have been edited in place.
    pub fn revise_codebook(folder: &Path) -> Result<Revising> {
        Self::open_frozen(folder)?.check_not_kit()?;
        let lock = Lock::take_briefly(folder, "revision")?;
        Ok(Revising { study: Self::open_frozen(folder)?, lock })
    }

    /// The study as an amendment would leave it, in memory alone, and which of the answers given
    /// under today's codebook that would affect.
    pub fn if_amended(&self, codebook: &Codebook, declared: &Declared) -> (Self, Affects) {
        let digest = disk::digest(codebook.source().as_bytes());
        let mut amended = self.clone();
        let versions = Arc::make_mut(&mut amended.versions);
        versions.add(
            &self.codebook_digest,
            digest.clone(),
            Some(codebook.clone()),
            Record::Declared(declared),
        );
        amended.take_codebook(digest, codebook.clone());
        let affects = amended.affects.get(&self.codebook_digest).cloned().unwrap_or_default();
        (amended, affects)
    }

    /// Whether the study has had this very codebook.
    pub fn has_had(&self, codebook: &Codebook) -> bool {
        self.versions.contains(&disk::digest(codebook.source().as_bytes()))
    }
}

impl Revising {
    /// The study as the revision will find it.
    pub fn study(&self) -> &Study {
        &self.study
    }

    /// Makes the sample a larger one that holds every earlier card. `drawn` is all of it: earlier
    /// cards keep their labels and text, and take their hits and positions from it.
    pub fn extend(self, times: u32, design: &Design, drawn: Vec<NewCard>) -> Result<Study> {
        let study = &self.study;
        let mut deck = Deck { cards: study.cards()?, key: study.sample()?.key, seats: study.dealt()? };
        let mut earlier: foldhash::HashMap<_, _> =
            deck.key.iter_mut().map(|entry| (entry.id.clone(), entry)).collect();
        let mut new = Vec::new();
        for card in drawn {
            match earlier.remove(&card.key.id) {
                Some(entry) => (entry.hits, entry.position) = (card.key.hits, card.key.position),
                None => new.push(card),
            }
        }
        if !earlier.is_empty() {
            return Err(Error::new(
                "the larger draw does not hold every earlier card, so nothing was changed",
            ));
        }
        let change = Change::Extended { times, new_cards: new.len() };
        // The draw knows only its own rules, whose values must not pass for those of an attached one.
        for rule in design.rules.iter().filter(|rule| rule.added_afterwards) {
            new.iter_mut().for_each(|card| _ = card.key.rules.shift_remove(&rule.question));
        }
        let absent = study.status()?.seats.into_iter().filter(|seat| seat.standing == Standing::Absent);
        deck.add(new, study.tag(), design.seed, &absent.map(|seat| seat.number).collect::<Vec<_>>());
        self.commit(change, deck.files(design))
    }

    pub fn amend(self, codebook: &Codebook, reason: String, declared: Declared) -> Result<Study> {
        let (_, affects) = self.study.if_amended(codebook, &declared);
        let old = self.study.clone();
        let change = Change::Amended { reason, affects, declared: Some(declared) };
        let study = self.commit(change, [(Part::Codebook, codebook.source().into())])?;
        // Format 1 had a file of its own for each version, and one of those may be what was edited.
        if let Some(edited) = study.edited_codebook().filter(|edited| *edited != study.working_codebook()) {
            let text = old.versions.codebook(&old.manifest_codebook(old.manifest.revisions.len()));
            disk::write_whole(&edited, text.unwrap_or(codebook).source().as_bytes())?;
        }
        study.write_working_codebook()?;
        Ok(study)
    }

    /// Replaces the cards' text. An answer to the text that a card had before no longer counts.
    pub fn attach_text(self, cards: &[Card], fields: Vec<FieldPath>) -> Result<Study> {
        let earlier = self.study.cards()?;
        let differing =
            earlier.into_iter().zip(cards).filter(|(old, new)| !old.sections.is_empty() && old != *new);
        let mut replaced: Vec<_> = differing.map(|(old, _)| old.card).collect();
        replaced.sort();
        self.commit(Change::TextAttached { fields, replaced }, card_files(cards))
    }

    pub fn attach_rule(self, sample: &Sample) -> Result<Study> {
        let files = [(Part::Design, disk::document(&sample.design)), (Part::Key, disk::lines(&sample.key))];
        self.commit(Change::RuleAttached, files)
    }

    fn commit(self, change: Change, files: impl IntoIterator<Item = (Part, Vec<u8>)>) -> Result<Study> {
        let Self { study, lock } = self;
        let after_seals = study.status()?.is_finished();
        study.upgrade()?;
        let mut digests = BTreeMap::new();
        for (part, bytes) in files {
            digests.insert(part, disk::write_by_content(&study.folder, part, &bytes)?);
        }
        let entry = study.history.next(Revision { at: disk::now(), change, after_seals, digests });
        MergedLog::read(&revisions_path(&study.folder))?.append(lock, [entry])?;
        Study::open_frozen(&study.folder)
    }
}
