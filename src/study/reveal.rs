//! The gate to the key and to everyone's answers.

use foldhash::HashMap;
use index_vec::{IndexVec, index_vec};

use super::status::SeatWork;
use super::{CoderName, Design, Event, KeyEntry, Label, Logged, Part, Recorded, Revision, Rulings};
use super::{Standing, Status, Study};
use crate::codebook::{Codebook, QuestionIndex, Reply};
use crate::model::{CardIndex, CoderIndex};
use crate::text::{Error, Result};

/// On what terms a study is revealed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Only when every seat is sealed or closed.
    Sealed,
    /// At any time. Before the seals it is logged under this command's name.
    Peek(&'static str),
}

impl Access {
    pub fn new(peek: bool, command: &'static str) -> Self {
        if peek { Self::Peek(command) } else { Self::Sealed }
    }
}

/// The design and the key, with no answers.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub design: Design,
    /// In label order.
    pub key: Vec<KeyEntry>,
}

/// Everything about a study but its cards' text.
#[derive(Clone, Debug, Default)]
pub struct Revealed {
    pub id: String,
    pub tag: String,
    pub codebook: Codebook,
    pub design: Design,
    pub key: IndexVec<CardIndex, KeyEntry>,
    /// In seat order, without seats that nobody has claimed.
    pub coders: IndexVec<CoderIndex, Coder>,
    /// The percentage of cards dealt to everyone; `None` where everyone has every card.
    pub overlap: Option<f64>,
    pub rulings: Rulings,
    /// How many rulings a later revision has voided.
    pub void_rulings: usize,
    pub history: Vec<Revision>,
    pub log: Vec<Logged>,
}

#[derive(Clone, Debug)]
pub struct Coder {
    pub name: CoderName,
    pub standing: Standing,
    /// For each card, whether it was dealt to this coder.
    pub assigned: IndexVec<CardIndex, bool>,
    pub answers: IndexVec<CardIndex, Option<Recorded>>,
}

impl Coder {
    pub fn reply(&self, card: CardIndex, question: QuestionIndex) -> &Reply {
        self.answers[card].as_ref().map_or(&Reply::Missing, |recorded| &recorded.answer.replies[question])
    }
}

impl Revealed {
    /// The revision from which answers were given with the results already open, if there is one.
    pub fn first_revision_after_seals(&self) -> Option<usize> {
        self.history.iter().position(|revision| revision.after_seals).map(|index| index + 1)
    }
}

impl Study {
    pub fn reveal(&self, access: Access) -> Result<Revealed> {
        let mut log = self.log()?;
        let (sample, seats) = rayon::join(|| self.sample(), || self.fold_all(&log));
        let (Sample { design, key }, seats) = (sample?, seats?);
        let status = Status::of(&seats);
        if !status.is_finished() {
            let Access::Peek(command) = access else { return Err(self.not_yet(&status)) };
            self.record(Event::Peeked { command: command.to_owned() })?;
            log = self.log()?;
        }
        let key = IndexVec::from(key);
        let positions = by_label(&key);
        let coders = seats.into_iter().filter_map(|work| spread(work, &positions)).collect();
        let rulings = self.rulings(&positions, None)?;
        Ok(Revealed {
            id: self.id().to_owned(),
            tag: self.tag().to_owned(),
            codebook: self.codebook.clone(),
            design,
            key,
            coders,
            overlap: self.dealt()?.overlap,
            rulings,
            void_rulings: self.void_rulings()?.len(),
            history: self.history().to_vec(),
            log,
        })
    }

    /// For commands that draw or attach, which need ids and weights and show nobody a rule.
    pub(crate) fn sample(&self) -> Result<Sample> {
        Ok(Sample { design: self.read_document(Part::Design)?, key: self.read_lines(Part::Key)? })
    }

    fn not_yet(&self, status: &Status) -> Error {
        let waiting = status.waiting();
        Error::new("answers stay hidden until every seat is sealed")
            .details(waiting.map(|seat| {
                format!("{} has not sealed: {} of {} answered", seat.name(), seat.answered, seat.assigned)
            }))
            .hint(format!(
                "close the seat of a coder who has left: blindcode seal {} --coder NAME --absent",
                self.argument()
            ))
            .hint("`--peek` looks anyway, and every later report says so")
    }
}

pub fn by_label(key: &IndexVec<CardIndex, KeyEntry>) -> HashMap<&Label, CardIndex> {
    key.iter_enumerated().map(|(card, entry)| (&entry.card, card)).collect()
}

/// A seat's answers, from its own order into the key's.
fn spread(work: SeatWork, positions: &HashMap<&Label, CardIndex>) -> Option<Coder> {
    let (assigned, answers) = (index_vec![false; positions.len()], index_vec![None; positions.len()]);
    let mut coder = Coder { name: work.seat.name?, standing: work.standing, assigned, answers };
    for (label, answer) in work.seat.cards.iter().zip(work.answers) {
        if let Some(&card) = positions.get(label) {
            (coder.assigned[card], coder.answers[card]) = (true, answer);
        }
    }
    Some(coder)
}
