//! The one door through which answers and seals reach a coder's journal.

use std::collections::BTreeMap;
use std::time::Duration;

use super::disk::{self, Lock};
use super::entries::{AnswerEntry, CoderEntry, SealEntry};
use super::journal::Writer;
use super::{Blind, CoderName, Event, Label, Recorded, Route, Standing, Study};
use crate::codebook::Answer;
use crate::text::{Error, IoContext, Result, counted};

/// Where answers come from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub route: Route,
    pub model: Option<String>,
    /// By position, the cards that were answered under an earlier revision than the desk's.
    pub earlier: BTreeMap<usize, usize>,
}

/// What a set of answers did to a journal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub new: usize,
    pub replaced: usize,
    pub unchanged: usize,
}

/// A coder's open journal. While it lives, nothing else can write there.
#[derive(Debug)]
pub struct Desk {
    pub(super) study: Study,
    pub(super) blind: Blind,
    writer: Writer,
}

impl Study {
    /// Opens the coder's journal, claiming a seat for a new name. If another process has it open,
    /// waits for up to `patience`.
    pub fn desk(&self, coder: &CoderName, patience: Duration) -> Result<Desk> {
        self.claim(coder)?;
        let lock = Lock::take(&self.folder, &format!("coder-{}", coder.file_stem()), patience)?.ok_or_else(
            || {
                Error::new(format!("`{coder}` is already coding this study in another terminal"))
                    .hint("quit there first; a second coder needs a name of their own")
            },
        )?;
        let (blind, journal) = self.read_seat(coder)?;
        Ok(Desk { study: self.clone(), blind, writer: journal.writer(lock)? })
    }
}

impl Desk {
    pub fn study(&self) -> &Study {
        &self.study
    }

    pub fn blind(&self) -> &Blind {
        &self.blind
    }

    /// Takes in any revision made since the desk was opened. Returns whether there was one.
    pub fn refresh(&mut self) -> Result<bool> {
        let study = self.study.reopen()?;
        let is_revised = study.revision() != self.study.revision();
        if is_revised {
            self.study = study;
            self.reload()?;
        }
        Ok(is_revised)
    }

    pub(super) fn reload(&mut self) -> Result<()> {
        self.blind = self.study.blind(&self.blind.coder)?;
        Ok(())
    }

    /// Saves answers to the cards at these positions: all of them, on the disk, or none.
    pub fn record(&mut self, answers: &[(usize, Answer)], source: &Source) -> Result<()> {
        let (codebook, at) = (&self.blind.codebook, disk::now());
        let accept = |(card, given): &(usize, Answer)| -> Result<(usize, Recorded)> {
            let partial = source.route == Route::Import;
            let answer = codebook.accept(given, partial).map_err(|mut faults| faults.swap_remove(0).1)?;
            let recorded = Recorded {
                owed: codebook.unanswered(&answer.replies).collect(),
                answer,
                at,
                route: source.route,
                model: source.model.clone(),
                revision: source.earlier.get(card).copied().unwrap_or(self.study.revision()),
                ..Recorded::default()
            };
            Ok((*card, recorded))
        };
        let accepted = answers.iter().map(accept).collect::<Result<Vec<_>>>()?;
        let entries = accepted.iter().map(|(card, recorded)| AnswerEntry {
            card: self.blind.cards[*card].card.clone(),
            values: codebook.values(&recorded.answer.replies),
            note: recorded.answer.note.clone(),
            flagged: recorded.answer.flagged,
            at,
            route: recorded.route,
            model: recorded.model.clone(),
            revision: recorded.revision,
            codebook: self.study.codebook_digest(recorded.revision),
            more: false,
        });
        write_group(&mut self.writer, &self.blind, entries)?;
        if !source.earlier.is_empty() {
            return self.reload();
        }
        for (card, recorded) in accepted {
            let entries = self.blind.answers[card].as_ref().map_or(0, |earlier| earlier.entries) + 1;
            self.blind.answers[card] = Some(Recorded { entries, ..recorded });
        }
        Ok(())
    }

    pub(super) fn append(&mut self, entries: Vec<AnswerEntry>) -> Result<()> {
        write_group(&mut self.writer, &self.blind, entries.into_iter())
    }

    /// Takes back the answer to a card.
    pub fn withdraw(&mut self, card: usize) -> Result<()> {
        self.blind.check_open()?;
        let entry = CoderEntry::Withdrawn { card: self.blind.cards[card].card.clone(), at: disk::now() };
        self.writer.append([entry])?;
        self.blind.answers[card] = None;
        Ok(())
    }

    /// Freezes the answers. Every card needs one, unless the seal is to be `incomplete`.
    pub fn seal(&mut self, incomplete: bool) -> Result<()> {
        self.refresh()?;
        if self.blind.standing == Standing::Sealed {
            return Ok(());
        }
        self.blind.check_open()?;
        let (assigned, answered) = (self.blind.cards.len(), self.blind.answered());
        if answered < assigned && !incomplete {
            let left = counted(assigned - answered, "card");
            let error = Error::new(format!("`{}` cannot seal with {left} unanswered", self.blind.coder));
            return Err(error.hint("answer them, or leave them so with `blindcode seal --incomplete`"));
        }
        let seal = SealEntry {
            at: disk::now(),
            revision: self.study.revision(),
            assigned,
            answered,
            digest: self.digest()?,
            codebook: self.study.codebook_digest(self.study.revision()),
            questions: self.blind.codebook.questions.clone(),
        };
        self.writer.append([CoderEntry::Seal(seal)])?;
        self.blind.standing = Standing::Sealed;
        Ok(())
    }

    /// Closes the seat of a coder who has dropped out. The answers that they gave still count.
    pub fn close_absent(&mut self) -> Result<()> {
        if self.blind.standing == Standing::Absent {
            return Ok(());
        }
        self.blind.check_open()?;
        self.study.record(Event::Closed { coder: self.blind.coder.clone(), digest: self.digest()? })?;
        self.blind.standing = Standing::Absent;
        Ok(())
    }

    fn digest(&self) -> Result<String> {
        let path = self.study.journal_path(&self.blind.coder);
        Ok(disk::digest(&std::fs::read(&path).cannot("read", &path)?))
    }
}

/// Marks each answer but the last as having more to follow, so that a reader takes all or none.
fn write_group(
    writer: &mut Writer,
    blind: &Blind,
    answers: impl ExactSizeIterator<Item = AnswerEntry>,
) -> Result<()> {
    let count = answers.len();
    if count == 0 {
        return Ok(());
    }
    blind.check_open()?;
    let mark = |(answer, number)| CoderEntry::Answer(AnswerEntry { more: number < count, ..answer });
    writer.append(answers.zip(1..).map(mark))
}

/// The refusal to change an answer from a file, which may be older than the answer.
pub fn conflict(card: &Label) -> Error {
    Error::new(format!("{card} already has a different answer")).hint("`--replace` changes it")
}
