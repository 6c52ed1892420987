//! A study as one coder may see it.

use super::entries::{CoderEntry, Header};
use super::status::SeatWork;
use super::{Card, CoderName, FORMAT, Irregularity, Recorded, Standing, Study, disk, lacking_text};
use crate::codebook::Codebook;
use crate::text::{Error, IoContext, Result, counted, shell_word};

/// One coder's cards and answers. Loading it reads neither the key nor anyone else's answers.
#[derive(Clone, Debug)]
pub struct Blind {
    pub coder: CoderName,
    pub codebook: Codebook,
    /// In the seat's order.
    pub cards: Vec<Card>,
    /// One for each card.
    pub answers: Vec<Option<Recorded>>,
    pub standing: Standing,
    /// A write that a crash cut short, to tell the coder of.
    pub torn: Option<String>,
}

impl Blind {
    pub fn is_answered(&self, card: usize) -> bool {
        self.answers[card].as_ref().is_some_and(Recorded::is_complete)
    }

    pub fn answered(&self) -> usize {
        self.cards.len() - self.unanswered().count()
    }

    /// The positions of the cards that have no complete answer.
    pub fn unanswered(&self) -> impl Iterator<Item = usize> {
        (0..self.cards.len()).filter(|&card| !self.is_answered(card))
    }

    /// Refuses once the answers are frozen.
    pub fn check_open(&self) -> Result<()> {
        let coder = &self.coder;
        let reopen = format!("`blindcode seat --reopen {}`", shell_word(coder));
        match self.standing {
            Standing::Coding => Ok(()),
            Standing::Sealed => {
                let error = Error::new(format!("`{coder}` has sealed, and sealed answers cannot change"));
                let left_out = self.unanswered().next().is_some();
                Err(if left_out {
                    error.hint(format!("{reopen} opens the cards that were left out"))
                } else {
                    error
                })
            }
            Standing::Absent => Err(Error::new(format!("the seat of `{coder}` was closed as absent"))
                .hint(format!("{reopen} opens it again"))),
        }
    }

    /// Refuses to start coding while a card lacks its text.
    pub fn check_ready(&self) -> Result<()> {
        match lacking_text(&self.cards).filter(|&card| self.answers[card].is_none()).count() {
            0 => Ok(()),
            bare => Err(Error::new(format!("coding waits for the text of {}", counted(bare, "card")))
                .hint("add it with `blindcode attach`")),
        }
    }
}

impl Study {
    /// The coder's view. For a new name it is that of the seat which [`Self::claim`] would give.
    pub fn blind(&self, coder: &CoderName) -> Result<Blind> {
        let (work, cards) = rayon::join(|| self.work_of(coder), || self.cards());
        Ok(self.blind_of(coder, &mut work?, cards?))
    }

    pub(super) fn work_of(&self, coder: &CoderName) -> Result<SeatWork> {
        let roster = self.roster()?;
        Ok(self.read_seat(&roster, &roster.seat_for(self, coder)?)?.0)
    }

    /// Moves the answers out of `work`, and sets them beside the cards that it lists.
    pub(super) fn blind_of(&self, coder: &CoderName, work: &mut SeatWork, all_cards: Vec<Card>) -> Blind {
        let mut all_cards: Vec<Option<Card>> = all_cards.into_iter().map(Some).collect();
        let cards = work.cards.iter().map(|card| all_cards[card.card.index()].take());
        let torn = work.irregularities.iter().find(|found| matches!(found, Irregularity::TornWrite(_)));
        Blind {
            coder: coder.clone(),
            codebook: self.codebook.clone(),
            cards: cards.map(|card| card.expect("a seat has a card once")).collect(),
            standing: work.standing,
            torn: torn.map(Irregularity::to_string),
            answers: work.cards.iter_mut().map(|card| card.recorded.take()).collect(),
        }
    }

    /// Starts the coder's journal, if they have none. A new name takes a free seat by doing so.
    pub fn claim(&self, coder: &CoderName) -> Result<()> {
        let path = self.journal_path(coder);
        if path.exists() {
            return Ok(());
        }
        let _lock = disk::Lock::take_briefly(&self.folder, "seats")?;
        let seat = self.roster()?.seat_for(self, coder)?;
        if path.exists() {
            return Ok(());
        }
        self.upgrade()?;
        // Git keeps no empty folder.
        std::fs::create_dir_all(self.folder.join("coders")).cannot("write in", &self.folder)?;
        disk::write_whole(&path, &disk::lines([self.header(coder, seat.number)]))
    }

    pub(super) fn header(&self, coder: &CoderName, seat: usize) -> CoderEntry {
        CoderEntry::Journal(Header {
            format: FORMAT,
            study: self.id().to_owned(),
            coder: coder.clone(),
            seat,
            at: disk::now(),
            codebook: self.codebook_digest.clone(),
            questions: self.codebook.questions.clone(),
        })
    }
}
