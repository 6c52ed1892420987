//! Reviewers' journals, and the rulings that stand.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::disk::{self, Lock};
use super::journal::{Entry, Journal, Writer};
use super::manifest::{Manifest, check_format};
use super::seats::journals_in;
use super::{Change, CoderName, FORMAT, Label, Revealed, Study, by_label};
use crate::codebook::{QuestionIndex, Reply};
use crate::model::CardIndex;
use crate::text::{Error, IoContext, Object, Place, Result};

pub type Rulings = BTreeMap<(CardIndex, QuestionIndex), Ruling>;

#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub reply: Reply,
    pub reason: String,
    pub reviewer: CoderName,
}

/// A ruling to be recorded. [`Reply::Missing`] withdraws the reviewer's earlier one.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub card: CardIndex,
    pub question: QuestionIndex,
    pub reply: Reply,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ReviewEntry {
    Rulings { format: u32, study: String, reviewer: CoderName },
    Ruling(RulingEntry),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct RulingEntry {
    card: Label,
    question: String,
    /// Null withdraws the ruling.
    value: Json,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    reason: String,
    /// Each coder's values for the question and those that it hangs on. An amendment that sends one
    /// of them back voids the ruling.
    over: Vec<Object>,
    at: Timestamp,
    revision: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    more: bool,
}

impl Entry for ReviewEntry {
    fn continues(&self) -> bool {
        matches!(self, Self::Ruling(ruling) if ruling.more)
    }
}

impl RulingEntry {
    fn is_voided_by(&self, change: &Change) -> bool {
        match change {
            Change::Amended { affects, .. } => {
                let mut values = self.over.iter().flatten().chain([(&self.question, &self.value)]);
                values.any(|(id, value)| affects.get(id).is_some_and(|affected| affected.covers(Some(value))))
            }
            Change::TextAttached { replaced, .. } => replaced.binary_search(&self.card).is_ok(),
            _ => false,
        }
    }
}

impl Study {
    /// Each reviewer's last word on each card and question, oldest first.
    pub(super) fn ruling_entries(&self) -> Result<Vec<(CoderName, RulingEntry, Place)>> {
        let mut standing = Vec::new();
        for path in journals_in(&self.folder.join("reviewers"))? {
            let (mut name, mut last, file) = (None, BTreeMap::new(), Place::file(&path));
            for line in Journal::<ReviewEntry>::read(&path)?.lines {
                let place = file.line(line.number as u64);
                match (line.entry, &name) {
                    (ReviewEntry::Rulings { format, study, reviewer }, None) => {
                        check_format(format, &place).and(self.check_own(&study, &path))?;
                        name = Some(reviewer);
                    }
                    (ReviewEntry::Ruling(entry), Some(name)) => {
                        last.insert(
                            (entry.card.clone(), entry.question.clone()),
                            (name.clone(), entry, place),
                        );
                    }
                    _ => return Err(disk::damaged("a journal has one header, on its first line").at(place)),
                }
            }
            standing.extend(last.into_values().filter(|(_, entry, _)| !entry.value.is_null()));
        }
        standing.sort_by_key(|(_, entry, _)| entry.at);
        Ok(standing)
    }

    fn is_void(&self, entry: &RulingEntry) -> bool {
        self.history().iter().skip(entry.revision).any(|revision| entry.is_voided_by(&revision.change))
    }

    /// The card, question id and value of each ruling that a later revision has voided.
    pub fn void_rulings(&self) -> Result<Vec<(Label, String, Json)>> {
        let void = self.ruling_entries()?.into_iter().filter(|(_, entry, _)| self.is_void(entry));
        Ok(void.map(|(_, entry, _)| (entry.card, entry.question, entry.value)).collect())
    }

    /// The rulings that stand. Between reviewers, the later ruling counts.
    pub(super) fn rulings(
        &self,
        positions: &HashMap<&Label, CardIndex>,
        without: Option<&CoderName>,
    ) -> Result<Rulings> {
        let mut rulings = Rulings::new();
        for (reviewer, entry, place) in self.ruling_entries()? {
            if !self.is_void(&entry) && without != Some(&reviewer) {
                let misfit =
                    || disk::damaged("it does not fit the study's cards and codebook").at(place.clone());
                let &card = positions.get(&entry.card).ok_or_else(misfit)?;
                let question = self.codebook.position(&entry.question).ok_or_else(misfit)?;
                let reply = self.codebook.questions[question].read(&entry.value).map_err(|_| misfit())?;
                rulings.insert((card, question.into()), Ruling { reply, reason: entry.reason, reviewer });
            }
        }
        Ok(rulings)
    }

    /// Opens a reviewer's journal, for a study that has been revealed to them.
    pub fn ruling_desk(&self, reviewer: &CoderName, revealed: &Revealed) -> Result<RulingDesk> {
        let lock = Lock::take(&self.folder, &format!("reviewer-{}", reviewer.file_stem()), Duration::ZERO)?
            .ok_or_else(|| {
            Error::new(format!("`{reviewer}` is already reviewing this study in another terminal"))
        })?;
        let folder = self.folder.join("reviewers");
        let same_name = |path: &PathBuf| {
            let stem = path.file_stem().and_then(|stem| stem.to_str()?.parse::<CoderName>().ok());
            stem.filter(|name| name.clashes_with(reviewer))
        };
        let reviewer = journals_in(&folder)?.iter().find_map(same_name).unwrap_or_else(|| reviewer.clone());
        let path = folder.join(reviewer.file_name());
        if !path.exists() {
            let header = ReviewEntry::Rulings {
                format: FORMAT,
                study: self.id().to_owned(),
                reviewer: reviewer.clone(),
            };
            std::fs::create_dir_all(&folder).cannot("create", &folder)?;
            disk::write_whole(&path, &disk::lines([header]))?;
        }
        let positions = by_label(&revealed.key);
        let others = self.rulings(&positions, Some(&reviewer))?;
        Ok(RulingDesk {
            study: self.folder.clone(),
            writer: Journal::<ReviewEntry>::read(&path)?.writer(lock)?,
            reviewer,
            others,
        })
    }
}

/// A reviewer's open journal.
#[derive(Debug)]
pub struct RulingDesk {
    study: PathBuf,
    reviewer: CoderName,
    /// The other reviewers' rulings, which stand again where this one withdraws.
    others: Rulings,
    writer: Writer,
}

impl RulingDesk {
    pub fn reviewer(&self) -> &CoderName {
        &self.reviewer
    }

    /// Saves all of the verdicts or none, and then brings `revealed` up to date.
    pub fn rule(&mut self, revealed: &mut Revealed, verdicts: &[Verdict]) -> Result<()> {
        if Manifest::read(&self.study)?.revisions.len() != revealed.history.len() {
            return Err(
                Error::new("the study has changed since this review began").hint("leave, and open it again")
            );
        }
        let at = disk::now();
        let entries = verdicts.iter().zip(1..).map(|(verdict, count)| {
            let question = &revealed.codebook.questions[verdict.question];
            let codebook = &revealed.codebook;
            let answers = revealed.coders.iter().filter_map(|coder| coder.answers[verdict.card].as_ref());
            let over = answers.map(|recorded| {
                let mut values = codebook.values(&recorded.answer.replies);
                values.retain(|id, _| {
                    codebook
                        .position(id)
                        .is_some_and(|other| codebook.hangs_on(verdict.question.index(), other))
                });
                values
            });
            ReviewEntry::Ruling(RulingEntry {
                card: revealed.key[verdict.card].card.clone(),
                question: question.id.clone(),
                value: question.json(&verdict.reply),
                reason: verdict.reason.clone(),
                over: over.collect(),
                at,
                revision: revealed.history.len(),
                more: count < verdicts.len(),
            })
        });
        self.writer.append(entries)?;
        for Verdict { card, question, reply, reason } in verdicts.iter().cloned() {
            let ruling = match reply {
                Reply::Missing => self.others.get(&(card, question)).cloned(),
                reply => Some(Ruling { reply, reason, reviewer: self.reviewer.clone() }),
            };
            revealed.rulings.remove(&(card, question));
            revealed.rulings.extend(ruling.map(|ruling| ((card, question), ruling)));
        }
        Ok(())
    }
}
