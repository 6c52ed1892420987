//! Deals the cards to the seats: who codes which, in what order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{CoderName, KeyEntry, Label};
use crate::draw::Stream;
use crate::text::{Error, Result};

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
