//! All that one coder has written, in their journal and in any copies of it.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Label;
use super::disk;
use super::entries::{AnswerEntry, CoderEntry, Header, SealEntry, Withdrawal};
use super::ids::EntryId;
use super::journal::{End, Journal, Line, first_line};
use super::manifest::check_format;
use crate::text::{Error, Place, Result};

/// Each entry once, in no order that matters.
#[derive(Clone, Default)]
pub(super) struct CoderJournal {
    /// Each with the line that it was read from.
    pub answers: Vec<(AnswerEntry, Place)>,
    pub withdrawals: Vec<Withdrawal>,
    pub seals: Vec<SealEntry>,
    /// The line of each seal.
    seal_places: Vec<Place>,
    /// The answers' positions.
    positions: HashMap<EntryId, usize>,
}

/// A coder's own file, with what its copies add.
pub(super) struct Merged {
    pub journal: CoderJournal,
    /// The entries that only the copies hold.
    pub from_copies: Vec<CoderEntry>,
    pub end: End,
    /// The digest of the file's bytes, by which format 1 closed a seat.
    pub file_digest: String,
}

impl Merged {
    pub fn read(path: &Path, copies: &[PathBuf]) -> Result<Self> {
        let file = Journal::read(path)?;
        let end = file.end.clone();
        let file_digest = disk::digest(&file.bytes);
        let mut journal = CoderJournal::of_file(file, path)?;
        let mut from_copies = Vec::new();
        for copy in copies {
            from_copies.extend(journal.absorb(CoderJournal::of_file(Journal::read(copy)?, copy)?));
        }
        // A merge may have left a seal in one file and some of its answers in another.
        for (seal, place) in journal.seals.iter().zip(&journal.seal_places) {
            if journal.digest(&seal.answers).as_ref() != Some(&seal.digest) {
                return Err(changed_since_sealed(place.clone()));
            }
        }
        Ok(Self { journal, from_copies, end, file_digest })
    }
}

impl CoderJournal {
    fn of_file(file: Journal<CoderEntry>, path: &Path) -> Result<Self> {
        let whole = Place::file(path);
        let mut journal = Self::default();
        journal.answers.reserve_exact(file.lines.len());
        let mut format_1 = Format1::default();
        let mut owner = None;
        for Line { entry, number, span } in file.lines {
            let place = whole.line(number as u64);
            match entry.with_more(false) {
                // Two copies may each have started the journal.
                CoderEntry::Journal(Header { study, coder, .. }) => {
                    let named = (study, coder);
                    if *owner.get_or_insert_with(|| named.clone()) != named {
                        return Err(disk::damaged("another journal starts here").at(place));
                    }
                }
                CoderEntry::Answer(mut answer) => {
                    format_1.identify_answer(&mut answer);
                    journal.add_answer(answer, place);
                }
                CoderEntry::Withdrawn(mut withdrawal) => {
                    format_1.identify_withdrawal(&mut withdrawal);
                    journal.withdrawals.push(withdrawal);
                }
                CoderEntry::Seal(mut seal) => {
                    if seal.id.is_unset() {
                        if disk::digest(&file.bytes[..span.start]) != seal.digest {
                            return Err(changed_since_sealed(place));
                        }
                        format_1.identify_seal(&mut seal, &journal);
                    }
                    journal.add_seal(seal, place);
                }
            }
        }
        journal.withdrawals.sort_by_key(|withdrawal| withdrawal.id);
        journal.withdrawals.dedup_by_key(|withdrawal| withdrawal.id);
        Ok(journal)
    }

    /// Returns whether it is new.
    fn add_answer(&mut self, answer: AnswerEntry, place: Place) -> bool {
        let next = self.answers.len();
        let is_new = *self.positions.entry(answer.id).or_insert(next) == next;
        if is_new {
            self.answers.push((answer, place));
        }
        is_new
    }

    /// Adds the entries of another copy, and returns those that are new, seals last.
    pub fn absorb(&mut self, other: Self) -> Vec<CoderEntry> {
        let mut new = Vec::new();
        for (answer, place) in other.answers {
            if self.add_answer(answer.clone(), place) {
                new.push(CoderEntry::Answer(answer));
            }
        }
        let known: HashSet<EntryId> = self.withdrawals.iter().map(|withdrawal| withdrawal.id).collect();
        for withdrawal in other.withdrawals.into_iter().filter(|other| !known.contains(&other.id)) {
            self.withdrawals.push(withdrawal.clone());
            new.push(CoderEntry::Withdrawn(withdrawal));
        }
        for (seal, place) in other.seals.into_iter().zip(other.seal_places) {
            if self.add_seal(seal.clone(), place) {
                new.push(CoderEntry::Seal(seal));
            }
        }
        new
    }

    /// Returns whether it is new.
    fn add_seal(&mut self, seal: SealEntry, place: Place) -> bool {
        let is_new = !self.has_seal(seal.id);
        if is_new {
            self.seals.push(seal);
            self.seal_places.push(place);
        }
        is_new
    }

    pub fn answer(&self, id: EntryId) -> Option<&AnswerEntry> {
        Some(&self.answers[*self.positions.get(&id)?].0)
    }

    pub fn has_seal(&self, id: EntryId) -> bool {
        self.seals.iter().any(|seal| seal.id == id)
    }

    /// The answers that the coder has taken back.
    pub fn retracted(&self) -> HashSet<EntryId> {
        let withdrawn = self.withdrawals.iter().flat_map(|withdrawal| &withdrawal.replaces);
        let replaced = self.answers.iter().flat_map(|(answer, _)| {
            // No change of codebook can tell two answers apart that were given under the same one.
            let is_alike =
                |id: &&EntryId| self.answer(**id).is_some_and(|old| old.codebook == answer.codebook);
            answer.replaces.iter().chain(answer.stands_in_for.iter().filter(is_alike))
        });
        withdrawn.chain(replaced).copied().collect()
    }

    /// The digest of these answers, if the journal has them all.
    pub fn digest(&self, answers: &[EntryId]) -> Option<String> {
        let chunks = answers.par_chunks(DIGEST_CHUNK).map(|ids| {
            let answers: Option<Vec<_>> = ids.iter().map(|&id| self.answer(id)).collect();
            Some(disk::lines(answers?))
        });
        let mut hasher = blake3::Hasher::new();
        for lines in chunks.collect::<Option<Vec<_>>>()? {
            hasher.update(&lines);
        }
        Some(hasher.finalize().to_string())
    }

    /// How many answers and withdrawals there are, and a digest that changes with any of them.
    pub fn state(&self) -> (usize, String) {
        let mut answers: Vec<EntryId> = self.positions.keys().copied().collect();
        let mut withdrawals: Vec<EntryId> = self.withdrawals.iter().map(|withdrawal| withdrawal.id).collect();
        answers.sort_unstable();
        withdrawals.sort_unstable();
        let count = answers.len() + withdrawals.len();
        (count, disk::digest(&disk::lines([(self.digest(&answers), withdrawals)])))
    }
}

/// How many answers one thread writes out at a time. The digest does not depend on it.
const DIGEST_CHUNK: usize = 1024;

fn changed_since_sealed(place: Place) -> Error {
    let error = Error::new("this journal has changed since it was sealed: its digest differs");
    error.at(place).hint("restore the file from a copy")
}

/// In format 1, each line took the place of the last for its card. This writes that into the entries,
/// with ids from their content so that every copy arrives at the same.
#[derive(Default)]
struct Format1 {
    last_answer: HashMap<Label, EntryId>,
    last_seal: Option<EntryId>,
    used: HashSet<EntryId>,
}

impl Format1 {
    fn id(&mut self, content: impl serde::Serialize) -> EntryId {
        let mut id = EntryId::of_content(&disk::lines([content]));
        while !self.used.insert(id) {
            id = EntryId::of_content(id.to_string().as_bytes());
        }
        id
    }

    fn identify_answer(&mut self, answer: &mut AnswerEntry) {
        if answer.id.is_unset() {
            answer.id = self.id((&answer.card, answer.at, &answer.values, &answer.note, answer.flagged));
            answer.replaces.extend(self.last_answer.insert(answer.card.clone(), answer.id));
        }
    }

    fn identify_withdrawal(&mut self, withdrawal: &mut Withdrawal) {
        if withdrawal.id.is_unset() {
            withdrawal.id = self.id((&withdrawal.card, withdrawal.at));
            withdrawal.replaces.extend(self.last_answer.remove(&withdrawal.card));
        }
    }

    fn identify_seal(&mut self, seal: &mut SealEntry, journal: &CoderJournal) {
        seal.id = self.id(&seal.digest);
        seal.replaces.extend(self.last_seal.replace(seal.id));
        seal.answers = self.last_answer.values().copied().collect();
        seal.answers.sort_unstable();
        seal.digest = journal.digest(&seal.answers).expect("the answers come before their seal");
    }
}

/// Reads a journal's first line and none of its answers.
pub(super) fn read_header(path: &Path) -> Result<Header> {
    let line = first_line(path)?;
    let place = Place::file(path);
    let first: serde_json::Value = disk::parse(line.trim_ascii_end(), &place, 1)?;
    check_format(first["journal"]["format"].as_u64().map_or(0, |format| format as u32), &place)?;
    match disk::parse(line.trim_ascii_end(), &place, 1)? {
        CoderEntry::Journal(header) => Ok(header),
        _ => Err(disk::damaged("a journal starts with its header").at(place.line(1))),
    }
}
