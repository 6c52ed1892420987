//! How far each seat has come: counts, and nothing of what was answered.

use foldhash::HashSet;
use rayon::prelude::*;

use super::coder_journal::{CoderJournal, Merged};
use super::fold::{CardWork, count_changed_after_seal};
use super::ids::EntryId;
use super::roster::Roster;
use super::seats::Seat;
use super::{Change, CoderName, Event, Irregularity, Label, Part, Study};
use crate::model::CardIndex;
use crate::text::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    #[default]
    Coding,
    Sealed,
    /// The seat was closed without its coder.
    Absent,
}

#[derive(Clone, Debug)]
pub struct Status {
    pub seats: Vec<SeatStatus>,
    pub notices: Vec<Irregularity>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SeatStatus {
    /// Counted from 1.
    pub number: usize,
    /// `None` until someone claims the seat.
    pub coder: Option<CoderName>,
    pub assigned: usize,
    pub answered: usize,
    pub standing: Standing,
}

impl SeatStatus {
    /// The coder's name, or `seat 2 (free)`.
    pub fn name(&self) -> String {
        self.coder.as_ref().map_or_else(|| format!("seat {} (free)", self.number), CoderName::to_string)
    }

    /// Whether a new name would take it.
    pub fn is_free(&self) -> bool {
        self.coder.is_none() && self.standing == Standing::Coding
    }
}

impl Status {
    /// The seats that are neither sealed nor closed.
    pub fn waiting(&self) -> impl Iterator<Item = &SeatStatus> {
        self.seats.iter().filter(|seat| seat.standing == Standing::Coding)
    }

    pub fn is_finished(&self) -> bool {
        self.waiting().next().is_none()
    }

    /// Fails if a journal cannot be read, so that the counts are not the whole truth.
    pub fn check_readable(&self) -> Result<()> {
        self.notices.iter().try_for_each(|notice| match notice {
            Irregularity::Unreadable(fault) => Err(fault.clone()),
            _ => Ok(()),
        })
    }
}

/// A seat with its journal and the log folded in.
pub(super) struct SeatWork {
    pub number: usize,
    pub coder: Option<CoderName>,
    pub cards: Vec<CardWork>,
    pub standing: Standing,
    /// The seals in the journal, and those that have a receipt but have gone from it.
    pub seals: Vec<EntryId>,
    pub lost_seals: Vec<EntryId>,
    pub irregularities: Vec<Irregularity>,
}

impl SeatWork {
    pub fn status(&self) -> SeatStatus {
        SeatStatus {
            number: self.number,
            coder: self.coder.clone(),
            assigned: self.cards.len(),
            answered: self.cards.iter().filter(|card| card.is_complete()).count(),
            standing: self.standing,
        }
    }
}

impl Study {
    /// One coder's damaged journal is a notice here, so that it stops nobody else.
    pub fn status(&self) -> Result<Status> {
        Ok(self.fold_all(drop)?.0)
    }

    /// The cards that anyone has answered.
    pub fn answered_cards(&self) -> Result<HashSet<Label>> {
        let texts = self.texts()?;
        let (status, answered) = self.fold_all(|work| {
            let answered = work.cards.iter().filter(|card| card.recorded.is_some());
            answered.map(|card| texts.label(card.card).clone()).collect::<Vec<_>>()
        })?;
        status.check_readable()?;
        Ok(answered.into_iter().flatten().collect())
    }

    /// The status, and what `keep` makes of each seat that can be read.
    pub(super) fn fold_all<T: Send>(&self, keep: impl Fn(SeatWork) -> T + Sync) -> Result<(Status, Vec<T>)> {
        let roster = self.roster()?;
        self.texts()?;
        let fold = |seat: &Seat| match self.read_seat(&roster, seat) {
            Ok((mut work, _)) => (work.status(), std::mem::take(&mut work.irregularities), Some(keep(work))),
            Err(fault) => {
                let status = SeatStatus {
                    number: seat.number,
                    coder: seat.name.clone(),
                    assigned: seat.cards.len(),
                    answered: 0,
                    standing: Standing::Coding,
                };
                (status, vec![Irregularity::Unreadable(fault)], None)
            }
        };
        let notices = roster.strays.iter().cloned().map(Irregularity::Unreadable).collect();
        let mut status = Status { seats: Vec::new(), notices };
        let mut kept = Vec::new();
        for (seat, irregularities, work) in roster.seats.par_iter().map(fold).collect::<Vec<_>>() {
            status.seats.push(seat);
            status.notices.extend(irregularities);
            kept.extend(work);
        }
        status.notices.extend(self.history.set_aside().map(|revision| match &revision.change {
            Change::Amended { reason, .. } => {
                let digest = revision.digests.get(&Part::Codebook).map_or("", String::as_str);
                let codebook = self.folder.join(Part::Codebook.name_by_content(digest));
                Irregularity::AmendmentSetAside {
                    reason: reason.clone(),
                    study: self.folder.clone(),
                    codebook,
                }
            }
            _ => Irregularity::SampleChangeSetAside,
        }));
        Ok((status, kept))
    }

    /// Reads a seat's journal, if it has a coder, and folds it.
    pub(super) fn read_seat(&self, roster: &Roster, seat: &Seat) -> Result<(SeatWork, Option<Merged>)> {
        let read = |coder| {
            let path = self.journal_path(coder);
            if path.exists() {
                self.check_journal(&path, coder)?;
            }
            Merged::read(&path, roster.copies_of(coder))
        };
        let merged = seat.name.as_ref().map(read).transpose()?;
        Ok((self.fold_seat(roster, seat, merged.as_ref())?, merged))
    }

    /// The one function from which every view of a seat's state comes.
    pub(super) fn fold_seat(
        &self,
        roster: &Roster,
        seat: &Seat,
        merged: Option<&Merged>,
    ) -> Result<SeatWork> {
        let empty = CoderJournal::default();
        let journal = merged.map_or(&empty, |merged| &merged.journal);
        let closing = Closing::of(roster, seat, merged);
        let mut dealt = self.positions(&seat.cards)?;
        if closing != Closing::Closed {
            // An extension deals nothing to a seat while it is closed.
            let held: HashSet<CardIndex> = dealt.iter().copied().collect();
            dealt.extend(self.positions(&roster.shared)?.into_iter().filter(|card| !held.contains(card)));
        }
        let work = self.fold(journal, &dealt, &roster.reopened)?;

        let receipts = roster.receipts.iter().filter(|receipt| Some(&receipt.coder) == seat.name.as_ref());
        let lost_seals: Vec<EntryId> =
            receipts.map(|receipt| receipt.seal).filter(|&seal| !journal.has_seal(seal)).collect();
        let is_made_good = |lost: &EntryId| journal.seals.iter().any(|seal| seal.replaces.contains(lost));
        let standing = match closing {
            Closing::Closed => Standing::Absent,
            _ if work.is_sealed && lost_seals.iter().all(is_made_good) => Standing::Sealed,
            _ => Standing::Coding,
        };

        let mut found = Vec::new();
        found.extend(merged.and_then(|merged| merged.end.torn()).map(Irregularity::TornWrite));
        if let Some(coder) = &seat.name {
            let coder = || coder.clone();
            if !lost_seals.is_empty() || closing == Closing::Shrunk {
                let is_sealed_again = standing != Standing::Coding
                    || (closing != Closing::Shrunk && lost_seals.iter().all(is_made_good));
                found.push(Irregularity::JournalLost { coder: coder(), is_sealed_again });
            }
            if closing == Closing::Grown {
                found.push(Irregularity::LateArrival { coder: coder() });
            }
            if let answers @ 1.. = count_changed_after_seal(journal) {
                found.push(Irregularity::ChangedAfterSeal { coder: coder(), answers });
            }
            if let cards @ 1.. = work.cards.iter().filter(|card| card.is_disputed).count() {
                found.push(Irregularity::Disputed { coder: coder(), cards });
            }
            if !work.inapplicable.is_empty() {
                let mut sealed = journal.seals.iter().flat_map(|seal| &seal.answers);
                let has_broken_seal =
                    standing == Standing::Coding && sealed.any(|id| work.inapplicable.contains(id));
                let answers = work.inapplicable.len();
                found.push(Irregularity::Inapplicable { coder: coder(), answers, has_broken_seal });
            }
        }
        Ok(SeatWork {
            number: seat.number,
            coder: seat.name.clone(),
            cards: work.cards,
            standing,
            seals: journal.seals.iter().map(|seal| seal.id).collect(),
            lost_seals,
            irregularities: found,
        })
    }

    pub(super) fn positions(&self, labels: &[Label]) -> Result<Vec<CardIndex>> {
        let texts = self.texts()?;
        let position = |label| {
            texts
                .position(label)
                .ok_or_else(|| Error::new(format!("a seat lists {label}, which is not a card")))
        };
        labels.iter().map(position).collect()
    }
}

/// Whether a seat was closed, and what has become of its journal since.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closing {
    Never,
    Grown,
    Shrunk,
    Closed,
}

impl Closing {
    fn of(roster: &Roster, seat: &Seat, merged: Option<&Merged>) -> Self {
        let outcome = |(_, event): (EntryId, &Event)| {
            let (Event::Closed { digest, entries, .. }, Some(merged)) = (event, merged) else {
                return Self::Closed;
            };
            let (count, state) = merged.journal.state();
            let is_same_file = *digest == merged.file_digest && merged.from_copies.is_empty();
            match entries.unwrap_or(0) {
                _ if *digest == state || is_same_file => Self::Closed,
                then if count > then => Self::Grown,
                _ => Self::Shrunk,
            }
        };
        roster.closings(seat).map(outcome).max().unwrap_or(Self::Never)
    }
}
