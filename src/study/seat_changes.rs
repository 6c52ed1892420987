//! Adding, closing and reopening seats. Each is a line in the log, so copies merge them as they are.

use super::disk::Lock;
use super::roster::Roster;
use super::seats::Seat;
use super::{CoderName, Event, MOST_SEATS, SeatStatus, Standing, Study};
use crate::text::{Error, Result, suggest};

impl Study {
    /// Seats one more coder. Under an overlap, they also take over the cards of the closed seats.
    pub fn add_seat(&self, coder: &CoderName) -> Result<SeatStatus> {
        let (_lock, roster) = self.roster_to_change()?;
        roster.check_distinct(coder)?;
        if roster.position(coder).is_some() {
            return Err(Error::new(format!("`{coder}` already has a seat")));
        }
        if roster.seats.len() >= MOST_SEATS {
            return Err(Error::new(format!("a study has at most {MOST_SEATS} coders")));
        }
        let status = self.status()?;
        let closed = status.seats.iter().filter(|seat| seat.standing == Standing::Absent);
        self.record(Event::SeatAdded {
            coder: coder.clone(),
            takes_over: closed.map(|seat| seat.number).collect(),
            after_seals: status.is_finished(),
        })?;
        self.seat_status(coder.as_str())
    }

    /// Closes a seat, named by its coder or its number. The answers given in it still count.
    pub fn close_seat(&self, which: &str) -> Result<SeatStatus> {
        let (_lock, roster) = self.roster_to_change()?;
        let seat = self.find_seat(&roster, which)?;
        let (work, merged) = self.read_seat(&roster, seat)?;
        match (work.standing, seat.name.clone().zip(merged)) {
            (Standing::Absent, _) => {}
            (Standing::Sealed, _) => {
                return Err(Error::new(format!("`{which}` has sealed, so nothing waits for their seat")));
            }
            (Standing::Coding, None) => self.record(Event::FreeSeatClosed { seat: seat.number })?,
            (Standing::Coding, Some((coder, merged))) => {
                let (entries, digest) = merged.journal.state();
                self.record(Event::Closed { coder, digest, entries: Some(entries) })?;
            }
        }
        self.seat_status(which)
    }

    /// Opens a closed seat, or the cards that an incomplete seal left out. Sealed answers stay sealed.
    pub fn reopen_seat(&self, which: &str) -> Result<SeatStatus> {
        let (_lock, roster) = self.roster_to_change()?;
        let seat = self.find_seat(&roster, which)?;
        let (work, _) = self.read_seat(&roster, seat)?;
        let mut ends: Vec<_> = roster.closings(seat).map(|(id, _)| id).collect();
        if work.cards.iter().any(|card| card.is_sealed && !card.is_complete()) {
            ends.extend(&work.seals);
        } else if work.standing == Standing::Sealed {
            return Err(Error::new(format!(
                "`{which}` has answered every card and sealed, and sealed answers cannot change"
            )));
        }
        if !ends.is_empty() {
            let after_seals = self.status()?.is_finished();
            self.record(Event::Reopened { coder: seat.name.clone(), ends, after_seals })?;
        }
        self.seat_status(which)
    }

    /// The counts of the seat with this coder or number.
    pub fn seat_status(&self, which: &str) -> Result<SeatStatus> {
        let roster = self.roster()?;
        Ok(self.read_seat(&roster, self.find_seat(&roster, which)?)?.0.status())
    }

    fn roster_to_change(&self) -> Result<(Lock, Roster)> {
        self.check_not_kit()?;
        Ok((Lock::take_briefly(&self.folder, "seats")?, self.roster()?))
    }

    fn find_seat<'a>(&self, roster: &'a Roster, which: &str) -> Result<&'a Seat> {
        let which = which.trim();
        let by_name =
            roster.seats.iter().find(|seat| seat.name.as_ref().is_some_and(|name| name.as_str() == which));
        let by_number = || roster.seats.iter().find(|seat| which.parse() == Ok(seat.number));
        by_name.or_else(by_number).ok_or_else(|| {
            let mut error = Error::new(format!("`{which}` has no seat in this study"));
            if roster.names().next().is_some() {
                error = error.hint(suggest(which, roster.names().map(CoderName::as_str), "coders"));
            }
            match roster.seats.iter().find(|seat| seat.name.is_none()) {
                Some(free) => error.hint(format!(
                    "a seat that nobody has claimed goes by its number: blindcode seat {} --close {}",
                    self.argument(),
                    free.number
                )),
                None => error,
            }
        })
    }
}
