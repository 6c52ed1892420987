//! A seat from start to end: opening it for its coder, sealing it, and what the study waits for next.

use std::path::Path;
use std::time::Duration;

use super::recent::Recent;
use super::submit::PATIENCE;
use crate::study::{CoderName, Desk, Irregularity, Label, SeatStatus, Standing, Status, Study, Unanswered};
use crate::text::{Error, Result};

/// A change to the seats. A seat goes by its coder's name or by its number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SeatChange {
    Add(CoderName),
    Close(String),
    Reopen(String),
}

impl SeatChange {
    /// Returns the seat as it then is.
    pub fn make(&self, study: &Study) -> Result<SeatStatus> {
        match self {
            Self::Add(coder) => study.add_seat(coder),
            Self::Close(seat) => study.close_seat(seat),
            Self::Reopen(seat) => study.reopen_seat(seat),
        }
    }
}

/// A study's title and counts, for a list of studies.
pub struct Overview {
    pub title: String,
    pub status: Status,
}

impl Overview {
    pub fn of(folder: &Path) -> Result<Self> {
        let study = Study::open(folder)?;
        Ok(Self { title: study.codebook().title.clone(), status: study.status()? })
    }
}

/// What a coder finds on sitting down.
pub enum Opened {
    /// The cards that are theirs to answer or to change.
    Cards(Box<Desk>),
    /// They have sealed.
    Done(Box<Study>),
}

/// Opens a seat for the coding screen, in the study as it now stands.
pub fn open(study: &Study, coder: &CoderName) -> Result<Opened> {
    let study = study.reopen()?;
    let mut desk = study.desk(coder, Duration::ZERO)?;
    Recent::add(study.folder());
    if desk.blind().standing == Standing::Sealed {
        return Ok(Opened::Done(Box::new(study)));
    }
    desk.blind().check_open()?;
    if desk.blind().cards.is_empty() {
        return Err(
            Error::new(format!("no card was dealt to `{coder}`")).hint("`blindcode seal` ends this seat")
        );
    }
    desk.blind().check_ready()?;
    desk.hide_sealed_cards();
    Ok(Opened::Cards(Box::new(desk)))
}

/// Seals the seat of a coder who has one. A mistyped name takes no free seat.
pub fn seal(study: &Study, coder: &CoderName, unanswered: Unanswered) -> Result<Desk> {
    let name = study.seat_status(coder.as_str())?.coder.filter(|name| name == coder);
    let name = name.ok_or_else(|| Error::new(format!("`{coder}` has no seat in this study")))?;
    let mut desk = study.desk(&name, PATIENCE)?;
    desk.seal(unanswered)?;
    Ok(desk)
}

/// Where a coder stands.
pub struct CoderProgress<'a> {
    pub assigned: usize,
    pub answered: usize,
    /// How many cards stand between the coder and a seal.
    pub open: usize,
    /// Those of them that were never answered. To name the others would tell what was chosen on them.
    pub untouched: Vec<&'a Label>,
    /// Some answers that an amendment sent back have not been given again.
    pub owes_answers: bool,
    pub irregularities: &'a [Irregularity],
}

impl<'a> CoderProgress<'a> {
    pub fn of(desk: &'a Desk) -> Self {
        let blind = desk.blind();
        let open = || blind.unanswered().filter(|&card| !desk.is_sealed(card));
        let untouched = open().filter(|&card| blind.answers[card].is_none());
        let mut incomplete = blind.answers.iter().flatten().filter(|recorded| !recorded.is_complete());
        Self {
            assigned: blind.cards.len(),
            answered: blind.answered(),
            open: open().count(),
            untouched: untouched.map(|card| &blind.cards[card].card).collect(),
            owes_answers: incomplete.any(|recorded| !recorded.taken_back.is_empty()),
            irregularities: desk.irregularities(),
        }
    }
}
