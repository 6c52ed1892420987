//! The one door through which answers and seals reach a coder's journal.

use std::time::Duration;

use super::disk::{self, Lock};
use super::entries::{AnswerEntry, CoderEntry, SealEntry, Withdrawal};
use super::fold::{CardWork, LiveEntries};
use super::ids::EntryId;
use super::journal::Writer;
use super::status::SeatWork;
use super::{Blind, CoderName, Irregularity, Label, Recorded, Route, Standing, Study};
use crate::codebook::{Affects, Answer, Gaps, Reply};
use crate::model::CardIndex;
use crate::text::{Error, Result, counted};

/// Where answers come from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub route: Route,
    pub model: Option<String>,
}

/// What a set of answers did to a journal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub new: usize,
    pub replaced: usize,
    pub unchanged: usize,
}

/// What a seal does about cards that have no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unanswered {
    Refuse,
    LeaveOut,
}

/// Answers by their cards' positions, with the study as it stood for whoever gave them.
pub type AnswersUnder<'a> = (&'a Study, &'a [(usize, Answer)]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shown {
    EveryCard,
    OpenCards,
}

/// A coder's open journal. While it lives, nothing else can write there.
#[derive(Debug)]
pub struct Desk {
    pub(super) study: Study,
    pub(super) blind: Blind,
    /// One for each of `blind.cards`, whose answers are kept there.
    pub(super) cards: Vec<CardWork>,
    irregularities: Vec<Irregularity>,
    shown: Shown,
    pub(super) writer: Writer,
}

impl Study {
    /// Opens the coder's journal, claiming a seat for a new name. If another process has it open,
    /// waits for up to `patience`.
    pub fn desk(&self, coder: &CoderName, patience: Duration) -> Result<Desk> {
        self.claim(coder)?;
        let lock = Lock::take(&self.folder, &format!("coder-{}", coder.file_stem()), patience)?;
        let lock = lock.ok_or_else(|| {
            Error::new(format!("`{coder}` is already coding this study in another terminal"))
                .hint("quit there first; a second coder needs a name of their own")
        })?;
        self.upgrade()?;
        let read = || {
            let roster = self.roster()?;
            self.read_seat(&roster, &roster.seat_for(self, coder)?)
        };
        let (seat, cards) = rayon::join(read, || self.cards());
        let (mut work, merged) = seat?;
        let merged = merged.expect("the seat has a coder");
        let mut writer = merged.end.writer(lock)?;
        // From here on, a conflicted copy can be deleted with no loss.
        writer.append(merged.from_copies)?;
        Ok(Desk {
            study: self.clone(),
            blind: self.blind_of(coder, &mut work, cards?),
            cards: work.cards,
            irregularities: work.irregularities,
            shown: Shown::EveryCard,
            writer,
        })
    }

    /// An answer under this study's codebook, checked, that takes the place of no other.
    pub(super) fn answer_entry(
        &self,
        card: CardIndex,
        given: &Answer,
        source: &Source,
    ) -> Result<AnswerEntry> {
        let gaps = if source.route == Route::Import { Gaps::Allowed } else { Gaps::Refused };
        let answer = self.codebook.accept(given, gaps).map_err(|mut faults| faults.swap_remove(0).1)?;
        let texts = self.texts()?;
        Ok(AnswerEntry {
            card: texts.label(card).clone(),
            values: self.codebook.values(&answer.replies),
            note: answer.note,
            flagged: answer.flagged,
            at: disk::now(),
            route: source.route,
            model: source.model.clone(),
            revision: self.revision_with(&self.codebook_digest, self.revision()),
            codebook: self.codebook_digest.clone(),
            text: texts.fingerprint(card),
            id: EntryId::random(),
            replaces: Vec::new(),
            stands_in_for: Vec::new(),
            more: false,
        })
    }

    /// A first seal over `answers`, whose digest this is.
    pub(super) fn seal_entry(
        &self,
        answers: Vec<EntryId>,
        digest: String,
        assigned: usize,
        skipped: Vec<Label>,
    ) -> SealEntry {
        SealEntry {
            at: disk::now(),
            revision: self.revision(),
            assigned,
            answered: assigned - skipped.len(),
            digest,
            codebook: self.codebook_digest.clone(),
            questions: self.codebook.questions.clone(),
            id: EntryId::random(),
            replaces: Vec::new(),
            answers,
            skipped: Some(skipped),
        }
    }
}

impl Desk {
    pub fn study(&self) -> &Study {
        &self.study
    }

    pub fn blind(&self) -> &Blind {
        &self.blind
    }

    /// What the coder should know of their own journal.
    pub fn irregularities(&self) -> &[Irregularity] {
        &self.irregularities
    }

    /// Whether a seal has frozen the card at this position.
    pub fn is_sealed(&self, card: usize) -> bool {
        self.cards[card].is_sealed
    }

    /// Leaves the cards that a seal has frozen out of [`Self::blind`], for a coder who is back for
    /// those of an extension or amendment. If there are no others, it leaves out none.
    pub fn hide_sealed_cards(&mut self) {
        self.shown = Shown::OpenCards;
        if self.cards.iter().all(|card| card.is_sealed) {
            return;
        }
        fn retain_open<T>(items: &mut Vec<T>, cards: &[CardWork]) {
            let mut cards = cards.iter();
            items.retain(|_| cards.next().is_some_and(|card| !card.is_sealed));
        }
        retain_open(&mut self.blind.cards, &self.cards);
        retain_open(&mut self.blind.answers, &self.cards);
        self.cards.retain(|card| !card.is_sealed);
    }

    /// Takes in any revision made since the desk was opened. Returns whether there was one.
    pub fn refresh(&mut self) -> Result<bool> {
        let study = self.study.reopen()?;
        let is_revised = !study.is_same_revision(&self.study);
        if is_revised {
            self.study = study;
            self.reload()?;
        }
        Ok(is_revised)
    }

    pub(super) fn reload(&mut self) -> Result<()> {
        let coder = &self.blind.coder;
        let mut work = self.study.work_of(coder)?;
        self.blind = self.study.blind_of(coder, &mut work, self.study.cards()?);
        self.cards = work.cards;
        self.irregularities = work.irregularities;
        if self.shown == Shown::OpenCards {
            self.hide_sealed_cards();
        }
        Ok(())
    }

    /// Saves answers to the cards at these positions: all of them, on the disk, or none.
    pub fn record(&mut self, answers: &[(usize, Answer)], source: &Source) -> Result<()> {
        let entries = self.entries((&self.study, answers), source)?;
        let read_back = |entry: &AnswerEntry| {
            let sent_back = entry.stands_in_for.clone();
            let live = LiveEntries { complete: vec![entry.id], sent_back };
            Ok((Recorded::of(entry, &self.blind.codebook, &Affects::new())?, live))
        };
        let saved = entries.iter().map(read_back).collect::<Result<Vec<_>>>()?;
        self.write_group(entries.into_iter().map(CoderEntry::Answer))?;
        for (&(card, _), (recorded, live)) in answers.iter().zip(saved) {
            let entries = self.blind.answers[card].as_ref().map_or(0, |earlier| earlier.entries) + 1;
            self.blind.answers[card] = Some(Recorded { entries, ..recorded });
            self.cards[card].entries = live;
        }
        Ok(())
    }

    /// As [`Self::record`], where some answers were given under earlier codebooks.
    pub fn record_under(&mut self, groups: &[AnswersUnder], source: &Source) -> Result<()> {
        if let [(study, answers)] = groups
            && study.is_same_revision(&self.study)
        {
            return self.record(answers, source);
        }
        let mut entries = Vec::new();
        for &group in groups {
            entries.extend(self.entries(group, source)?);
        }
        self.write_group(entries.into_iter().map(CoderEntry::Answer))?;
        self.reload()
    }

    fn entries(&self, (study, answers): AnswersUnder, source: &Source) -> Result<Vec<AnswerEntry>> {
        let entry = |(card, answer): &(usize, Answer)| {
            self.check_card_open(*card)?;
            let LiveEntries { complete: mut replaces, sent_back: mut stands_in_for } =
                self.cards[*card].entries.clone();
            // An answer that also changes a value which was not sent back is a change of mind.
            let is_current = study.is_same_revision(&self.study);
            if is_current
                && self.blind.answers[*card].as_ref().is_some_and(|old| changes_a_kept_value(old, answer))
            {
                replaces.append(&mut stands_in_for);
            }
            let entry = study.answer_entry(self.cards[*card].card, answer, source)?;
            Ok(AnswerEntry { replaces, stands_in_for, ..entry })
        };
        answers.iter().map(entry).collect()
    }

    pub(super) fn check_card_open(&self, card: usize) -> Result<()> {
        self.blind.check_open()?;
        if !self.is_sealed(card) {
            return Ok(());
        }
        let coder = &self.blind.coder;
        Err(Error::new(format!("`{coder}` has sealed some of these cards, and sealed answers cannot change"))
            .hint("only the cards that were added or sent back since the seal are open"))
    }

    /// Marks each entry but the last as having more to follow, so that a reader takes all or none.
    pub(super) fn write_group(&mut self, entries: impl ExactSizeIterator<Item = CoderEntry>) -> Result<()> {
        let count = entries.len();
        self.writer.append(entries.zip(1..).map(|(entry, number)| entry.with_more(number < count)))
    }

    /// Takes back the answer to a card.
    pub fn withdraw(&mut self, card: usize) -> Result<()> {
        self.check_card_open(card)?;
        let LiveEntries { complete, sent_back } = &self.cards[card].entries;
        self.writer.append([CoderEntry::Withdrawn(Withdrawal {
            card: self.blind.cards[card].card.clone(),
            at: disk::now(),
            id: EntryId::random(),
            replaces: [&complete[..], sent_back].concat(),
            more: false,
        })])?;
        self.blind.answers[card] = None;
        self.cards[card].entries = LiveEntries::default();
        Ok(())
    }

    /// Freezes the answers.
    pub fn seal(&mut self, unanswered: Unanswered) -> Result<()> {
        self.refresh()?;
        let coder = self.blind.coder.clone();
        let roster = self.study.roster()?;
        let (mut work, merged) = self.study.read_seat(&roster, &roster.seat_for(&self.study, &coder)?)?;
        let merged = merged.expect("the seat has a coder");
        self.blind.standing = work.standing;
        if work.standing != Standing::Sealed {
            self.blind.check_open()?;
            let skipped = self.skipped(&work, unanswered)?;
            let retracted = merged.journal.retracted();
            let answers = merged.journal.answers.iter().map(|(answer, _)| answer.id);
            let answers: Vec<EntryId> = answers.filter(|id| !retracted.contains(id)).collect();
            let digest = merged.journal.digest(&answers).expect("these are the journal's own answers");
            let seal = SealEntry {
                replaces: [&work.seals[..], &work.lost_seals].concat(),
                ..self.study.seal_entry(answers, digest, work.cards.len(), skipped)
            };
            work.seals.push(seal.id);
            self.writer.append(merged.from_copies.into_iter().chain([CoderEntry::Seal(seal)]))?;
            self.blind.standing = Standing::Sealed;
            self.cards.iter_mut().for_each(|card| card.is_sealed = true);
            self.irregularities.retain(|found| !matches!(found, Irregularity::JournalLost { .. }));
        }
        self.study.note_seals(&coder, work.number, &work.seals)
    }

    /// The cards that a seal would leave unanswered.
    fn skipped(&self, work: &SeatWork, unanswered: Unanswered) -> Result<Vec<Label>> {
        let incomplete = || work.cards.iter().filter(|card| !card.is_complete());
        let open = incomplete().filter(|card| !card.is_sealed).count();
        if open > 0 && unanswered == Unanswered::Refuse {
            let left = counted(open, "card");
            let error = Error::new(format!("`{}` cannot seal with {left} unanswered", self.blind.coder));
            return Err(error.hint("answer them, or leave them so with `blindcode seal --incomplete`"));
        }
        let texts = self.study.texts()?;
        Ok(incomplete().map(|card| texts.label(card.card).clone()).collect())
    }
}

fn changes_a_kept_value(old: &Recorded, new: &Answer) -> bool {
    let mut pairs = old.answer.replies.iter().zip(&new.replies);
    !old.is_complete()
        && pairs.any(|pair| matches!(pair, (Reply::Given(old), Reply::Given(new)) if old != new))
}

/// The refusal to change answers from a file, which may be older than they are. It names no card,
/// since the file may have been sent under another coder's name by mistake.
pub fn conflict(coder: &CoderName) -> Error {
    Error::new(format!("`{coder}` already has a different answer to at least one of these cards"))
        .hint(format!("if the file is from {coder}, `--replace` changes their answers"))
}
