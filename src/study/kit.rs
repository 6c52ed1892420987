//! Kits: one coder's part of a study, to code on another machine and send back.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::create::prepare_folder;
use super::disk::{self, Staging};
use super::entries::{AnswerEntry, CoderEntry};
use super::fold::{Latest, latest};
use super::journal::Journal;
use super::manifest::Manifest;
use super::seats::{Seat, Seats, read_header};
use super::{Change, CoderName, Desk, Label, Part, Study, Tally, conflict};
use crate::text::{Error, IoContext, Place, Problems, Result};

impl Study {
    /// Writes a folder with the codebook and this coder's cards and journal, and nothing else.
    pub fn write_kit(&self, coder: &CoderName, folder: &Path) -> Result<()> {
        self.blind(coder)?.check_ready()?;
        let staging = Staging::new(folder)?;
        self.claim(coder)?;
        let seat = Seat { name: Some(coder.clone()), ..self.seat_for(coder)? };
        let files = vec![
            (Part::Codebook, self.codebook.source().into()),
            (Part::Cards, disk::lines(self.blind(coder)?.cards)),
            (Part::Seats, disk::document(&Seats { overlap: None, seats: vec![seat] })),
        ];
        let manifest = Manifest { kit_for: Some(coder.clone()), ..self.manifest.clone() };
        let mut kit = Self { folder: staging.path(), manifest, codebook: self.codebook.clone() };
        for revision in &mut kit.manifest.revisions {
            revision.digests.clear();
            // A reason may speak of what another coder answered.
            if let Change::Amended { reason, .. } = &mut revision.change {
                reason.clear();
            }
        }
        prepare_folder(&kit.folder)?;
        kit.manifest.store(&kit.folder, files)?;
        let journal = self.journal_path(coder);
        disk::write_whole(&kit.journal_path(coder), &std::fs::read(&journal).cannot("read", &journal)?)?;
        staging.publish()
    }

    /// The journal that `path` names, which may be a kit's folder, if it is this coder's for this study.
    pub fn returned_journal(&self, coder: &CoderName, path: &Path) -> Result<PathBuf> {
        let path = if path.is_dir() { path.join("coders").join(coder.file_name()) } else { path.to_owned() };
        let header = read_header(&path)?;
        self.check_own(&header.study, &path)?;
        if header.coder != *coder {
            let error = Error::new(format!("this is the journal of `{}`, not of `{coder}`", header.coder));
            return Err(error.at(Place::file(&path)));
        }
        Ok(path)
    }
}

/// What came of taking a kit back.
#[derive(Default)]
pub struct Returned {
    pub tally: Tally,
    /// The kit's seal covers the study as it now stands.
    pub is_sealed: bool,
    /// Answers that a revision since the kit was made has put in doubt.
    pub sent_back: usize,
    pub torn: Option<String>,
}

impl Desk {
    /// Adds the answers in a kit's journal, each with its own time, route and revision.
    pub fn take_back(&mut self, path: &Path, replace: bool, model: Option<&str>) -> Result<Returned> {
        let journal = Journal::<CoderEntry>::read(path)?;
        let labels: Vec<_> = self.blind.cards.iter().map(|card| card.card.clone()).collect();
        let work = self.study.context(&labels).fold(&journal)?;
        let mentioned: HashSet<&Label> = journal.lines.iter().filter_map(|line| line.entry.card()).collect();
        let mut returned =
            Returned { is_sealed: work.is_sealed, torn: journal.torn(), ..Returned::default() };
        let (mut problems, mut entries, mut undone) = (Problems::default(), Vec::new(), Vec::new());
        for (card, latest) in latest(&journal, &labels)?.into_iter().enumerate() {
            let (ours, is_done) = (self.blind.answers[card].as_ref(), self.blind.is_answered(card));
            let theirs = work.answers[card].as_ref().filter(|theirs| theirs.is_complete());
            let is_undone = latest.is_none() && mentioned.contains(&labels[card]);
            if is_done
                && (is_undone || theirs.zip(ours).is_some_and(|(theirs, ours)| theirs.answer != ours.answer))
            {
                if !replace {
                    problems.push(conflict(&labels[card]).at(Place::file(path)));
                }
                returned.tally.replaced += 1;
                undone.extend(is_undone.then_some(card));
            } else if latest.is_some() && (is_done || (theirs.is_none() && ours.is_some())) {
                // This covers an answer in an old kit that the study has already sent back.
                returned.tally.unchanged += 1;
                continue;
            } else if latest.is_some() {
                *if theirs.is_some() { &mut returned.tally.new } else { &mut returned.sent_back } += 1;
            }
            entries.extend(latest.map(|Latest { entry, .. }| AnswerEntry {
                model: entry.model.as_deref().or(model).map(str::to_owned),
                ..entry.clone()
            }));
        }
        problems.finish("nothing was submitted")?;
        self.append(entries)?;
        undone.into_iter().try_for_each(|card| self.withdraw(card))?;
        self.reload().map(|()| returned)
    }
}
