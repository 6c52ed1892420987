//! Kits: one coder's part of a study, to code on another machine and send back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::coder_journal::{CoderJournal, Merged};
use super::create::prepare_folder;
use super::disk::{self, Staging};
use super::entries::CoderEntry;
use super::fold::CardWork;
use super::history::revisions_path;
use super::manifest::Manifest;
use super::seats::{Seat, Seats};
use super::{Change, CoderName, Desk, Event, FORMAT, Irregularity, Part, Revision, Source, Standing};
use super::{Study, Tally, Unanswered, conflict};
use crate::codebook::Answer;
use crate::model::CardIndex;
use crate::text::{Place, Result};

impl Study {
    /// Writes a folder with the codebook and this coder's cards and journal, and nothing else.
    pub fn write_kit(&self, coder: &CoderName, folder: &Path) -> Result<()> {
        self.blind(coder)?.check_ready()?;
        let staging = Staging::new(folder)?;
        self.claim(coder)?;
        let roster = self.roster()?;
        let (mut work, merged) = self.read_seat(&roster, &roster.seat_for(self, coder)?)?;
        let cards = self.blind_of(coder, &mut work, self.cards()?).cards;
        let labels = cards.iter().map(|card| card.card.clone()).collect();
        let seat = Seat { number: work.number, name: Some(coder.clone()), cards: labels };

        let kit = staging.path();
        prepare_folder(&kit)?;
        let own_files = [
            (Part::Cards, disk::lines(cards)),
            (Part::Seats, disk::document(&Seats { overlap: None, seats: vec![seat] })),
        ];
        let mut kit_digests = BTreeMap::new();
        for (part, bytes) in own_files {
            disk::write_whole(&kit.join(part.file_name(1)), &bytes)?;
            kit_digests.insert(part, disk::digest(&bytes));
        }
        self.copy_history(&kit, coder, kit_digests)?;

        let reopenings = roster.log.iter().map(|(_, logged)| logged).filter(
            |logged| matches!(&logged.event, Event::Reopened { coder: Some(other), .. } if other == coder),
        );
        write_unless_empty(&kit.join("log.jsonl"), &disk::lines(reopenings))?;
        let entries = CoderJournal::default().absorb(merged.expect("the seat has a coder").journal);
        let journal = [self.header(coder, work.number)].into_iter().chain(entries);
        disk::write_whole(&kit.join("coders").join(coder.file_name()), &disk::lines(journal))?;
        staging.publish()
    }

    /// Gives a kit every codebook, and the revisions that say how they differ.
    fn copy_history(&self, kit: &Path, coder: &CoderName, kit_digests: BTreeMap<Part, String>) -> Result<()> {
        let mut manifest =
            Manifest { format: FORMAT, kit_for: Some(coder.clone()), kit_digests, ..self.manifest.clone() };
        let mut later = self.history.later.clone();
        let revisions =
            manifest.revisions.iter_mut().chain(later.iter_mut().map(|entry| &mut entry.revision));
        for Revision { change, .. } in revisions {
            // A reason may speak of what another coder answered.
            if let Change::Amended { reason, .. } = change {
                reason.clear();
            }
        }
        for codebook in self.versions.codebooks() {
            disk::write_by_content(kit, Part::Codebook, codebook.source().as_bytes())?;
        }
        disk::write_whole(&kit.join(Part::Codebook.file_name(1)), self.codebook.source().as_bytes())?;
        write_unless_empty(&revisions_path(kit), &disk::lines(later))?;
        manifest.write(kit)
    }

    /// The journal that `path` names, which may be a kit's folder, if it is this coder's for this study.
    pub fn returned_journal(&self, coder: &CoderName, path: &Path) -> Result<PathBuf> {
        let path = if path.is_dir() { path.join("coders").join(coder.file_name()) } else { path.to_owned() };
        self.check_journal(&path, coder).map(|()| path)
    }
}

fn write_unless_empty(path: &Path, bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() { Ok(()) } else { disk::write_whole(path, bytes) }
}

/// What a file does about answers that differ from those which the coder has given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnConflict {
    Refuse,
    Replace,
}

/// What came of taking a kit back.
#[derive(Default)]
pub struct Returned {
    pub tally: Tally,
    /// Answers that a revision since the kit was made has put in doubt.
    pub sent_back: usize,
    pub torn: Option<Irregularity>,
}

impl Desk {
    /// Merges a kit's journal into the coder's own, with each answer's time and route, and the seal.
    /// That opens a closed seat, if the kit brings anything new.
    pub fn take_back(
        &mut self,
        path: &Path,
        on_conflict: OnConflict,
        model: Option<&str>,
    ) -> Result<Returned> {
        let study = self.study.clone();
        let coder = self.blind.coder.clone();
        let roster = study.roster()?;
        let dealt: Vec<CardIndex> = self.cards.iter().map(|card| card.card).collect();
        let Merged { journal: mut theirs, end, .. } = Merged::read(path, &[])?;
        for (answer, _) in &mut theirs.answers {
            answer.model = answer.model.take().or(model.map(str::to_owned));
        }
        let kit = study.fold(&theirs, &dealt, &roster.reopened)?;
        let mut journal = Merged::read(&study.journal_path(&coder), roster.copies_of(&coder))?.journal;
        let mut arriving = journal.absorb(theirs);
        for entry in &mut arriving {
            // The answers may have been given a model's name on their way in.
            if let CoderEntry::Seal(seal) = entry {
                seal.digest = journal.digest(&seal.answers).expect("the kit held what it sealed");
            }
        }
        let merged = study.fold(&journal, &dealt, &roster.reopened)?;

        let in_kit: HashMap<CardIndex, &CardWork> = kit.cards.iter().map(|card| (card.card, card)).collect();
        let mut returned = Returned { torn: end.torn().map(Irregularity::TornWrite), ..Returned::default() };
        let mut overriding = Vec::new();
        for (position, after) in merged.cards.iter().enumerate() {
            let before = self.blind.answers.get(position).and_then(|recorded| complete(recorded.as_ref()?));
            let theirs = in_kit.get(&after.card).and_then(|card| card.recorded.as_ref());
            let is_changed = before != after.recorded.as_ref().and_then(complete);
            if is_changed && self.blind.standing != Standing::Absent && position < dealt.len() {
                self.check_card_open(position)?;
            }
            match (before, is_changed) {
                (Some(_), true) => returned.tally.replaced += 1,
                (None, true) => returned.tally.new += 1,
                (Some(_), false) => returned.tally.unchanged += usize::from(theirs.is_some()),
                (None, false) => returned.sent_back += usize::from(theirs.is_some() && !after.is_disputed),
            }
            if let Some(theirs) = theirs.filter(|theirs| theirs.is_complete())
                && after.is_disputed
                && on_conflict == OnConflict::Replace
            {
                let source = Source { route: theirs.route, model: theirs.model.clone() };
                let mut entry = study.answer_entry(after.card, &theirs.answer, &source)?;
                entry.replaces.clone_from(&after.entries.complete);
                entry.stands_in_for.clone_from(&after.entries.sent_back);
                overriding.push(CoderEntry::Answer(entry));
            }
        }
        if returned.tally.replaced > 0 && on_conflict == OnConflict::Refuse {
            return Err(conflict(&coder).at(Place::file(path)));
        }

        overriding.extend(arriving);
        self.write_group(overriding.into_iter())?;
        let seals: Vec<_> = journal.seals.iter().map(|seal| seal.id).collect();
        study.note_seals(&coder, roster.seat_for(&study, &coder)?.number, &seals)?;
        self.reload()?;
        if kit.is_sealed && self.blind.standing == Standing::Coding {
            self.seal(Unanswered::LeaveOut)?;
        }
        Ok(returned)
    }
}

fn complete(recorded: &super::Recorded) -> Option<&Answer> {
    recorded.is_complete().then_some(&recorded.answer)
}
