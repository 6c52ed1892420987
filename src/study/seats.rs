//! Seats: who codes which cards, in what order.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::entries::{CoderEntry, Header};
use super::manifest::check_format;
use super::{CoderName, KeyEntry, Label, Study, disk};
use crate::draw::Stream;
use crate::text::{Error, IoContext, Place, Result, listed};

pub const MOST_SEATS: usize = 1000;

/// The seats that a new study should have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seating {
    /// An unnamed seat goes to the first new name that asks for one.
    pub names: Vec<Option<CoderName>>,
    /// The percentage of cards that everyone codes; `None` for all of them.
    pub overlap: Option<f64>,
}

impl Seating {
    /// Reads `--coders`: a number of seats, or names with commas between them.
    pub fn parse(coders: &str, overlap: Option<f64>) -> Result<Self> {
        let names = match coders.trim().parse::<usize>() {
            Ok(count) => vec![None; count.min(MOST_SEATS + 1)],
            Err(_) => coders.split(',').map(|name| name.parse().map(Some)).collect::<Result<_>>()?,
        };
        let seating = Self { names, overlap };
        seating.check().map(|()| seating)
    }

    pub(super) fn check(&self) -> Result<()> {
        if !(1..=MOST_SEATS).contains(&self.names.len()) {
            return Err(Error::usage(format!("a study has from 1 to {MOST_SEATS} coders")));
        }
        if self.overlap.is_some_and(|percent| !(0.0..=100.0).contains(&percent)) {
            return Err(Error::usage("the overlap is a percentage, from 0 to 100"));
        }
        let named: Vec<&CoderName> = self.names.iter().flatten().collect();
        for (position, name) in named.iter().enumerate() {
            if let Some(other) = named[..position].iter().find(|other| other.clashes_with(name)) {
                return Err(Error::usage(format!("`{other}` and `{name}` are the same coder")));
            }
        }
        Ok(())
    }
}

/// `seats.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Seats {
    pub overlap: Option<f64>,
    pub seats: Vec<Seat>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Seat {
    /// Counted from 1. A kit holds one seat, under its number in the study.
    pub number: usize,
    pub name: Option<CoderName>,
    pub cards: Vec<Label>,
}

impl Seats {
    pub fn empty(seating: &Seating) -> Self {
        let seat =
            |(name, number): (&Option<CoderName>, usize)| Seat { number, name: name.clone(), cards: vec![] };
        Self { overlap: seating.overlap, seats: seating.names.iter().zip(1..).map(seat).collect() }
    }

    /// Adds cards to the end of the lists of the seats that are not `closed`.
    pub fn deal(&mut self, cards: &[KeyEntry], closed: &[usize], stream: &mut Stream) {
        let mut open: Vec<&mut Seat> =
            self.seats.iter_mut().filter(|seat| !closed.contains(&seat.number)).collect();
        let owners = Self::owners(cards, self.overlap, open.len(), stream);
        let mut order: Vec<usize> = (0..cards.len()).collect();
        for (position, seat) in open.iter_mut().enumerate() {
            // Each second seat reads backwards, so that tiring and learning fall on other cards.
            if position % 2 == 0 {
                stream.shuffle(&mut order)
            } else {
                order.reverse()
            }
            let own = order.iter().filter(|&&card| owners[card].is_none_or(|owner| owner == position));
            seat.cards.extend(own.map(|&card| cards[card].card.clone()));
        }
    }

    /// Each card's only seat, or `None` where all code it. Both kinds are spread evenly along a
    /// list that is shuffled within strata, so each stratum gets its share of every coder.
    fn owners(
        cards: &[KeyEntry],
        overlap: Option<f64>,
        seats: usize,
        stream: &mut Stream,
    ) -> Vec<Option<usize>> {
        let mut owners = vec![None; cards.len()];
        let Some(percent) = overlap.filter(|_| seats > 0) else { return owners };
        let mut strata = BTreeMap::<&str, Vec<usize>>::new();
        cards.iter().zip(0..).for_each(|(entry, card)| strata.entry(&entry.stratum).or_default().push(card));
        strata.values_mut().for_each(|stratum| stream.shuffle(stratum));
        let total = cards.len();
        let shared = ((percent * total as f64 / 100.0).round() as usize).max(usize::from(percent > 0.0));
        let (offset, mut turn) = (stream.below(total), stream.below(seats));
        for (step, &card) in strata.values().flatten().enumerate() {
            if (offset + step * shared) % total + shared < total {
                owners[card] = Some(turn);
                turn = (turn + 1) % seats;
            }
        }
        owners
    }
}

/// The journals in a folder, in order of name.
pub(super) fn journals_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.cannot("read", folder)?;
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl") && !is_hidden(path));
    paths.sort();
    Ok(paths)
}

/// Reads a journal's first line and none of its answers.
pub(super) fn read_header(path: &Path) -> Result<Header> {
    let mut line = Vec::new();
    File::open(path)
        .and_then(|file| BufReader::new(file).read_until(b'\n', &mut line))
        .cannot("read", path)?;
    let place = Place::file(path);
    let first: serde_json::Value = disk::parse(line.trim_ascii_end(), &place, 1)?;
    check_format(first["journal"]["format"].as_u64().map_or(0, |format| format as u32), &place)?;
    match disk::parse(line.trim_ascii_end(), &place, 1)? {
        CoderEntry::Journal(header) => Ok(header),
        _ => Err(disk::damaged("a journal starts with its header").at(place.line(1))),
    }
}

impl Study {
    /// The seats, with the names that have claimed them.
    pub(super) fn seats(&self) -> Result<Vec<Seat>> {
        let mut seats = self.dealt()?.seats;
        let mut claims = Vec::new();
        for path in journals_in(&self.folder.join("coders"))? {
            let header = read_header(&path)?;
            self.check_own(&header.study, &path)?;
            if path != self.journal_path(&header.coder) {
                let error = Error::new(format!("this file is a copy of the journal of `{}`", header.coder));
                return Err(error.at(Place::file(path)).hint("move it out of the study"));
            }
            claims.push((header, path));
        }
        claims.sort_by_key(|(header, _)| header.at);
        for (header, path) in claims {
            if seats.iter().any(|seat| seat.name.as_ref() == Some(&header.coder)) {
                continue;
            }
            // In two synced copies, two coders can claim one seat. Where all seats hold the same
            // cards, the later coder moves to a free one.
            let count = seats.len();
            let wanted = header.seat.saturating_sub(1) % count;
            let mut candidates = (0..count).map(|step| (wanted + step) % count);
            let free = candidates
                .find(|&seat| seats[seat].name.is_none() && same_cards(&seats[seat], &seats[wanted]));
            let free = free.ok_or_else(|| {
                let error = Error::new(format!("the study has no seat for `{}`", header.coder));
                error.at(Place::file(path)).hint("move this journal out of the study")
            })?;
            seats[free].name = Some(header.coder);
        }
        Ok(seats)
    }

    /// The coder's seat, or the free one that they would claim.
    pub(super) fn seat_for(&self, coder: &CoderName) -> Result<Seat> {
        let mut seats = self.seats()?;
        let names: Vec<CoderName> = seats.iter().filter_map(|seat| seat.name.clone()).collect();
        if let Some(other) = names.iter().find(|name| name.clashes_with(coder) && *name != coder) {
            let error = Error::new(format!("`{coder}` differs from the coder `{other}` only in letter case"));
            return Err(error.hint(format!("if that is you, use `{other}`")));
        }
        let own = seats.iter().position(|seat| seat.name.as_ref() == Some(coder));
        let position =
            own.or_else(|| seats.iter().position(|seat| seat.name.is_none())).ok_or_else(|| {
                let error = Error::new(format!("there is no free seat for `{coder}`"));
                error.hint(format!("the study's seats belong to {}", listed(&names, "and")))
            })?;
        Ok(seats.swap_remove(position))
    }
}

fn same_cards(a: &Seat, b: &Seat) -> bool {
    let set = |seat: &'_ Seat| seat.cards.iter().cloned().collect::<foldhash::HashSet<Label>>();
    a.number == b.number || set(a) == set(b)
}
