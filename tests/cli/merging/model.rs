//! What should count in a copy, worked out from who did what while knowing what. It reads no file.

use std::collections::{BTreeMap, BTreeSet};

/// The wording of each of the question's three options, by number.
pub type Wordings = [usize; 3];

/// Positions in the list of deeds.
pub type Known = BTreeSet<usize>;

/// Something that the program acknowledged.
#[derive(Debug)]
pub struct Deed {
    pub what: What,
    /// The deeds that its copy had heard of.
    pub knew: Known,
    /// The codebook of its copy at the time.
    pub in_force: Wordings,
}

#[derive(Debug)]
pub enum What {
    /// `seen` is the codebook before the coder, which is an old one for a late reply.
    Answer {
        coder: &'static str,
        row: String,
        option: usize,
        seen: Wordings,
    },
    Withdrawal {
        coder: &'static str,
        row: String,
    },
    /// `over` has the options that the coders had chosen. No `option` withdraws the ruling.
    Ruling {
        reviewer: &'static str,
        row: String,
        option: Option<usize>,
        over: Vec<usize>,
    },
    Amendment(Wordings),
    Extension {
        cards: usize,
    },
}

pub struct Model<'a> {
    pub deeds: &'a [Deed],
    pub known: &'a Known,
}

impl Model<'_> {
    fn known(&self) -> impl Iterator<Item = (usize, &Deed)> {
        self.known.iter().map(|&number| (number, &self.deeds[number]))
    }

    /// What is known to have been done to a row, for the message of a test that fails.
    pub fn story(&self, of_row: &str) -> String {
        let is_on_row = |deed: &Deed| match &deed.what {
            What::Answer { row, .. } | What::Withdrawal { row, .. } | What::Ruling { row, .. } => {
                row == of_row
            }
            What::Amendment(_) | What::Extension { .. } => true,
        };
        let deeds = self.known().filter(|(_, deed)| is_on_row(deed));
        deeds.map(|(number, deed)| format!("{number}: {deed:?}\n")).collect()
    }

    /// The codebooks that may stand: those of the amendments that no other was made after.
    pub fn codebooks(&self) -> Vec<Wordings> {
        let amendments = || self.known().filter(|(_, deed)| matches!(deed.what, What::Amendment(_)));
        let last =
            amendments().filter(|(number, _)| amendments().all(|(_, other)| !other.knew.contains(number)));
        let wordings = last.filter_map(|(_, deed)| match deed.what {
            What::Amendment(wordings) => Some(wordings),
            _ => None,
        });
        let wordings: Vec<Wordings> = wordings.collect();
        if wordings.is_empty() { vec![Wordings::default()] } else { wordings }
    }

    /// The largest extension stands.
    pub fn cards(&self) -> Option<usize> {
        let sizes = self.known().filter_map(|(_, deed)| match deed.what {
            What::Extension { cards } => Some(cards),
            _ => None,
        });
        sizes.max()
    }

    /// An answer counts while its option means what it did, unless the coder took it back. Of two that
    /// both count, the earlier is one that an amendment had sent back, and it is restored.
    pub fn answer(&self, of_coder: &str, of_row: &str, now: Wordings) -> Option<usize> {
        let on_card = || {
            self.known().filter(|(_, deed)| match &deed.what {
                What::Answer { coder, row, .. } | What::Withdrawal { coder, row } => {
                    *coder == of_coder && row == of_row
                }
                _ => false,
            })
        };
        let mut counting = BTreeMap::new();
        for (number, deed) in on_card() {
            let What::Answer { option, seen, .. } = deed.what else { continue };
            let takes_it_back = |later: &Deed| match later.what {
                What::Answer { seen: then, .. } => then == seen || later.in_force[option] == seen[option],
                _ => true,
            };
            let is_taken_back =
                on_card().any(|(_, later)| later.knew.contains(&number) && takes_it_back(later));
            if !is_taken_back && seen[option] == now[option] {
                counting.insert(number, option);
            }
        }
        let is_first = |number: usize| counting.keys().all(|other| !self.deeds[number].knew.contains(other));
        unanimous(counting.iter().filter(|(number, _)| is_first(**number)).map(|(_, option)| *option))
    }

    /// Of the rulings that are still about today's options, the last counts.
    pub fn ruling(&self, of_row: &str, now: Wordings) -> Option<usize> {
        let rulings = || {
            self.known().filter_map(|(number, deed)| match &deed.what {
                What::Ruling { reviewer, row, option, over } if row == of_row => {
                    Some((number, deed, *reviewer, *option, over))
                }
                _ => None,
            })
        };
        let mut valid = BTreeMap::new();
        for (number, deed, reviewer, option, over) in rulings() {
            let is_replaced =
                rulings().any(|(_, later, by, ..)| by == reviewer && later.knew.contains(&number));
            let is_void = over.iter().chain(&option).any(|&option| deed.in_force[option] != now[option]);
            valid.extend(option.filter(|_| !is_replaced && !is_void).map(|option| (number, option)));
        }
        let is_last = |number: &usize| valid.keys().all(|&other| !self.deeds[other].knew.contains(number));
        unanimous(valid.iter().filter(|(number, _)| is_last(number)).map(|(_, option)| *option))
    }
}

fn unanimous(mut options: impl Iterator<Item = usize>) -> Option<usize> {
    let first = options.next()?;
    options.all(|other| other == first).then_some(first)
}
