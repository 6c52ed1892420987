//! The gate to the key and to everyone's answers.

use foldhash::{HashMap, HashSet};
use index_vec::{IndexVec, index_vec};

use super::status::SeatWork;
use super::{Change, CoderName, Design, Event, Irregularity, KeyEntry, Label, Logged, Part, Recorded};
use super::{Revision, Rulings, Standing, Status, Study, disk};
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
    /// What the report's reader should know of lost journals, merged copies and late seats.
    pub irregularities: Vec<Irregularity>,
    /// The sample as it stood before the first extension that was made with the results open. Its
    /// cards are the first ones of `key`, with the hits that they had then.
    pub before_informed_extension: Option<Sample>,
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
        let card_count = self.texts()?.labels().len();
        let (sample, seats) =
            rayon::join(|| self.sample(), || self.fold_all(|work| spread(work, card_count)));
        let Sample { design, key } = sample?;
        let (status, coders) = seats?;
        let rulings = self.standing_rulings()?;
        self.pass_gate(&status, access)?;
        let log = self.log()?;
        let mut irregularities = status.notices;
        irregularities.extend(rulings.irregularity());
        irregularities.extend(log.iter().filter_map(|logged| match &logged.event {
            Event::SeatAdded { coder, after_seals: true, .. }
            | Event::Reopened { coder: Some(coder), after_seals: true, .. } => {
                Some(Irregularity::SeatedAfterSeals { coder: coder.clone() })
            }
            Event::RuleShown { rule, section } => {
                Some(Irregularity::RuleShown { rule: rule.clone(), section: section.clone() })
            }
            _ => None,
        }));
        let mut said = HashSet::default();
        irregularities.retain(|irregularity| said.insert(irregularity.to_string()));
        Ok(Revealed {
            id: self.id().to_owned(),
            tag: self.tag().to_owned(),
            codebook: self.codebook.clone(),
            design,
            key: key.into(),
            coders: coders.into_iter().flatten().collect(),
            overlap: self.dealt()?.overlap,
            rulings: rulings.rulings(),
            void_rulings: rulings.void.len(),
            history: self.history().to_vec(),
            before_informed_extension: self.before_informed_extension(&log)?,
            log,
            irregularities,
        })
    }

    /// Refuses, or logs a peek, unless every seat is sealed or closed.
    pub(super) fn pass_gate(&self, status: &Status, access: Access) -> Result<()> {
        status.check_readable()?;
        match access {
            _ if status.is_finished() => Ok(()),
            Access::Peek(command) => self.record(Event::Peeked { command: command.to_owned() }),
            Access::Sealed => Err(self.not_yet(status)),
        }
    }

    /// Whether every seat is sealed or closed, or was so before some revision.
    pub fn were_results_open(&self, status: &Status) -> bool {
        status.is_finished() || self.history().iter().any(|revision| revision.after_seals)
    }

    pub(crate) fn design(&self) -> Result<Design> {
        self.read_document(Part::Design)
    }

    /// For commands that draw or attach, which need ids and weights and show nobody a rule.
    pub(crate) fn sample(&self) -> Result<Sample> {
        Ok(Sample { design: self.design()?, key: self.read_lines(Part::Key)? })
    }

    fn before_informed_extension(&self, log: &[Logged]) -> Result<Option<Sample>> {
        let history = self.history();
        let peeks = log.iter().filter(|logged| matches!(logged.event, Event::Peeked { .. }));
        let after_seals = history.iter().position(|revision| revision.after_seals);
        let open_from = peeks.map(|logged| logged.revision).chain(after_seals).min().unwrap_or(history.len());
        let mut informed = open_from..history.len();
        let Some(extension) = informed.find(|&at| matches!(history[at].change, Change::Extended { .. }))
        else {
            return Ok(None);
        };
        let read = |part: Part| {
            let digest = history[..extension].iter().rev().find_map(|revision| revision.digests.get(&part));
            self.read_version(part, digest.map_or("", String::as_str))
        };
        let (design, design_file) = read(Part::Design)?;
        let (key, key_file) = read(Part::Key)?;
        Ok(Some(Sample {
            design: disk::parse(&design, &design_file, 1)?,
            key: disk::parse_lines(&key, &key_file)
                .into_iter()
                .map(|(entry, _)| entry)
                .collect::<Result<_>>()?,
        }))
    }

    fn not_yet(&self, status: &Status) -> Error {
        let waiting = status.waiting();
        Error::new("answers stay hidden until every seat is sealed")
            .details(waiting.map(|seat| {
                format!("{} has not sealed: {} of {} answered", seat.name(), seat.answered, seat.assigned)
            }))
            .details(status.notices.iter().map(Irregularity::to_string))
            .hint(format!(
                "close the seat of a coder who has left: blindcode seat {} --close NAME",
                self.argument()
            ))
            .hint("`--peek` looks anyway, and every later report says so")
    }
}

pub fn by_label(key: &IndexVec<CardIndex, KeyEntry>) -> HashMap<&Label, CardIndex> {
    key.iter_enumerated().map(|(card, entry)| (&entry.card, card)).collect()
}

/// A seat's answers, from its own order into the key's.
fn spread(work: SeatWork, card_count: usize) -> Option<Coder> {
    let mut coder = Coder {
        name: work.coder?,
        standing: work.standing,
        assigned: index_vec![false; card_count],
        answers: index_vec![None; card_count],
    };
    for card in work.cards {
        coder.assigned[card.card] = true;
        coder.answers[card.card] = card.recorded;
    }
    Some(coder)
}
