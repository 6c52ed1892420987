//! Who has which seat, from the seats that were dealt, the journals' headers and the log.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::coder_journal::read_header;
use super::copies::journals_in;
use super::ids::EntryId;
use super::receipts::Receipt;
use super::seats::{Seat, Seats};
use super::{CoderName, Event, Label, Logged, Study};
use crate::text::{Error, Place, Result, listed, shell_word};

pub(super) struct Roster {
    pub seats: Vec<Seat>,
    /// The cards that every open seat reads. Empty unless a seat has been added or closed.
    pub shared: Vec<Label>,
    /// The conflicted copies of each coder's journal.
    copies: HashMap<CoderName, Vec<PathBuf>>,
    /// What is wrong with the files that cannot be put down to a coder.
    pub strays: Vec<Error>,
    pub log: Vec<(EntryId, Logged)>,
    pub receipts: Vec<Receipt>,
    /// The closings and seals that have been undone.
    pub reopened: HashSet<EntryId>,
}

impl Study {
    pub(super) fn roster(&self) -> Result<Roster> {
        let dealt = self.dealt()?;
        let log = self.log_entries()?;
        let events = || log.iter().map(|(_, logged)| &logged.event);
        let reopened = events().flat_map(|event| match event {
            Event::Reopened { ends, .. } => &ends[..],
            _ => &[],
        });
        let changes_seats = |event: &Event| {
            !matches!(event, Event::Peeked { .. } | Event::SampleExported | Event::RuleShown { .. })
        };
        let mut strays = Vec::new();
        let mut roster = Roster {
            shared: if events().any(changes_seats) { self.shared_cards(&dealt)? } else { Vec::new() },
            seats: dealt.seats,
            copies: HashMap::default(),
            receipts: self.receipts(&mut strays)?,
            strays,
            reopened: reopened.copied().collect(),
            log,
        };
        let claims = self.read_claims(&mut roster)?;
        roster.seat(claims);
        Ok(roster)
    }

    /// The number of the seat that each coder asked for. Also notes the copies and the strays.
    fn read_claims(&self, roster: &mut Roster) -> Result<BTreeMap<CoderName, usize>> {
        let mut claims = BTreeMap::<CoderName, usize>::new();
        let mut claim = |coder: &CoderName, seat: usize| {
            claims.entry(coder.clone()).and_modify(|first| *first = seat.min(*first)).or_insert(seat);
        };
        for path in journals_in(&self.folder.join("coders"))? {
            let header =
                read_header(&path).and_then(|header| self.check_own(&header.study, &path).map(|()| header));
            match header {
                Ok(header) => {
                    claim(&header.coder, header.seat);
                    if path != self.journal_path(&header.coder) {
                        roster.copies.entry(header.coder).or_default().push(path);
                    }
                }
                // Reading the seat finds this again.
                Err(_) if roster.names().any(|coder| path == self.journal_path(coder)) => {}
                Err(fault) if path.extension().is_some_and(|extension| extension == "jsonl") => {
                    roster.strays.push(fault)
                }
                Err(_) => {}
            }
        }
        // A coder whose journal has gone keeps their seat, so that the loss is seen.
        roster.receipts.iter().for_each(|receipt| claim(&receipt.coder, receipt.seat));
        for (_, logged) in &roster.log {
            if let Event::Closed { coder, .. } = &logged.event {
                claim(coder, usize::MAX);
            }
        }
        Ok(claims)
    }

    /// Refuses a file that is not this coder's journal for this study.
    pub(super) fn check_journal(&self, path: &Path, coder: &CoderName) -> Result<()> {
        let header = read_header(path)?;
        self.check_own(&header.study, path)?;
        if header.coder == *coder {
            return Ok(());
        }
        let error = Error::new(format!("this is the journal of `{}`, not of `{coder}`", header.coder));
        Err(error.at(Place::file(path)))
    }

    /// All of the cards but those that an overlap dealt to one seat alone.
    fn shared_cards(&self, dealt: &Seats) -> Result<Vec<Label>> {
        let mut holders = HashMap::<&Label, usize>::default();
        if dealt.overlap.is_some() && dealt.seats.len() > 1 {
            dealt
                .seats
                .iter()
                .flat_map(|seat| &seat.cards)
                .for_each(|card| *holders.entry(card).or_default() += 1);
        }
        Ok(self.texts()?.labels().filter(|card| holders.get(card) != Some(&1)).cloned().collect())
    }
}

impl Roster {
    /// Gives every coder a seat, in a way that does not depend on which copy heard of whom first.
    fn seat(&mut self, claims: BTreeMap<CoderName, usize>) {
        let dealt = self.seats.len();
        let mut displaced = Vec::new();
        for (coder, wanted) in claims {
            if self.position(&coder).is_none() {
                match self.seats.iter_mut().find(|seat| seat.number == wanted && seat.name.is_none()) {
                    Some(seat) => seat.name = Some(coder),
                    None => displaced.push((coder, wanted)),
                }
            }
        }
        for (_, logged) in self.log.clone() {
            if let Event::SeatAdded { coder, takes_over, .. } = logged.event
                && self.position(&coder).is_none()
            {
                let taken_over = self.seats.iter().filter(|seat| takes_over.contains(&seat.number));
                let mut cards: Vec<Label> =
                    self.shared.iter().chain(taken_over.flat_map(|seat| &seat.cards)).cloned().collect();
                // An order of the coder's own.
                cards.sort_by_cached_key(|card| EntryId::of_content(format!("{coder} {card}").as_bytes()));
                cards.dedup();
                self.push(coder, cards);
            }
        }
        // Two copies can give one seat to two coders. One of them moves, and keeps what they answered.
        for (coder, wanted) in displaced {
            if self.position(&coder).is_none() {
                match self.free_seat() {
                    Some(free) => self.seats[free].name = Some(coder),
                    None => self.push(coder, self.seats[wanted.clamp(1, dealt) - 1].cards.clone()),
                }
            }
        }
    }

    fn push(&mut self, coder: CoderName, cards: Vec<Label>) {
        let number = self.seats.last().map_or(0, |seat| seat.number) + 1;
        self.seats.push(Seat { number, name: Some(coder), cards });
    }

    pub fn position(&self, coder: &CoderName) -> Option<usize> {
        self.seats.iter().position(|seat| seat.name.as_ref() == Some(coder))
    }

    fn free_seat(&self) -> Option<usize> {
        self.seats.iter().position(|seat| seat.name.is_none() && self.closings(seat).next().is_none())
    }

    pub fn copies_of(&self, coder: &CoderName) -> &[PathBuf] {
        self.copies.get(coder).map_or(&[], Vec::as_slice)
    }

    /// The events that closed the seat and have not been undone.
    pub fn closings<'a>(&'a self, seat: &'a Seat) -> impl Iterator<Item = (EntryId, &'a Event)> {
        let events = self.log.iter().map(|(id, logged)| (*id, &logged.event));
        events.filter(|(id, _)| !self.reopened.contains(id)).filter(|(_, event)| match event {
            Event::Closed { coder, .. } => seat.name.as_ref() == Some(coder),
            Event::FreeSeatClosed { seat: number } => seat.name.is_none() && seat.number == *number,
            _ => false,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &CoderName> {
        self.seats.iter().filter_map(|seat| seat.name.as_ref())
    }

    /// Refuses a name that would share a file with another where file names ignore letter case.
    pub fn check_distinct(&self, coder: &CoderName) -> Result<()> {
        let Some(other) = self.names().find(|name| name.clashes_with(coder) && *name != coder) else {
            return Ok(());
        };
        let error = Error::new(format!("`{coder}` differs from the coder `{other}` only in letter case"));
        Err(error.hint(format!("if that is you, use `{other}`")))
    }

    /// The coder's seat, or the free one that they would claim.
    pub fn seat_for(&self, study: &Study, coder: &CoderName) -> Result<Seat> {
        let position = match self.position(coder) {
            Some(own) => own,
            None => {
                self.check_distinct(coder)?;
                self.free_seat().ok_or_else(|| self.no_free_seat(study, coder))?
            }
        };
        Ok(Seat { name: Some(coder.clone()), ..self.seats[position].clone() })
    }

    fn no_free_seat(&self, study: &Study, coder: &CoderName) -> Error {
        let error = Error::new(format!("there is no free seat for `{coder}`"))
            .hint(format!("the study's seats belong to {}", listed(self.names(), "and")));
        if study.kit_for().is_some() {
            return error;
        }
        error.hint(format!("to add one: blindcode seat {} --add {}", study.argument(), shell_word(coder)))
    }
}
