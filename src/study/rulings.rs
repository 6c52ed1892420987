//! Reviewers' journals, and the rulings that stand.
//!
//! A ruling names those that its reviewer had before them. That, and no clock, says which is later.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::copies::journals_in;
use super::disk;
use super::ids::{EntryId, Fingerprint};
use super::journal::{End, Entry, Journal, Line, first_line};
use super::manifest::check_format;
use super::{CoderName, Irregularity, Label, Study};
use crate::codebook::{QuestionIndex, Reply};
use crate::model::CardIndex;
use crate::text::{Object, Place, Result};

pub type Rulings = BTreeMap<(CardIndex, QuestionIndex), Ruling>;

#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub reply: Reply,
    pub reason: String,
    pub reviewer: CoderName,
}

/// A ruling on text or under a definition that has changed since.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VoidRuling {
    pub card: Label,
    pub question: String,
    pub value: Json,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "every line but the first is the large one")]
pub(super) enum ReviewEntry {
    Rulings { format: u32, study: String, reviewer: CoderName },
    Ruling(RulingEntry),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RulingEntry {
    pub card: Label,
    pub question: String,
    /// Null withdraws the ruling.
    pub value: Json,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// Each coder's values for the question and those that it hangs on. An amendment that sends one
    /// of them back voids the ruling.
    pub over: Vec<Object>,
    pub at: Timestamp,
    pub revision: usize,
    /// The codebook's digest, which format 1 did not record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub codebook: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Fingerprint>,
    #[serde(default)]
    pub id: EntryId,
    /// The rulings on this item that it overrules. The reviewer's own are gone for good, and
    /// another's stands again if this one is withdrawn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overrules: Vec<EntryId>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

impl Entry for ReviewEntry {
    fn continues(&self) -> bool {
        matches!(self, Self::Ruling(ruling) if ruling.more)
    }
}

/// One file among the reviewers' journals.
pub(super) struct ReviewerFile {
    pub path: PathBuf,
    pub reviewer: CoderName,
    pub entries: Vec<(RulingEntry, Place)>,
    pub end: End,
}

/// A ruling that its own reviewer has not taken back.
#[derive(Clone, Debug)]
pub(super) struct LiveRuling {
    pub id: EntryId,
    pub overrules: Vec<EntryId>,
    /// Between reviewers, format 1 had nothing but the clock.
    pub format_1_time: Option<Timestamp>,
    pub reviewer: CoderName,
    /// `None` if it is void.
    pub reply: Option<Reply>,
    pub reason: String,
}

impl LiveRuling {
    fn overrules(&self, other: &Self) -> bool {
        let by_clock = self.format_1_time.zip(other.format_1_time);
        self.overrules.contains(&other.id)
            || by_clock.is_some_and(|(ours, theirs)| (ours, &self.reviewer) > (theirs, &other.reviewer))
    }
}

/// What the live rulings on one item come to.
pub(super) enum Outcome {
    NoRuling,
    Ruled(Ruling),
    /// They differ, and were made in copies that did not know of each other.
    Contested,
}

pub(super) fn outcome(live: &[LiveRuling]) -> Outcome {
    let valid = || live.iter().filter(|ruling| ruling.reply.is_some());
    let last: Vec<&LiveRuling> =
        valid().filter(|ruling| !valid().any(|other| other.overrules(ruling))).collect();
    let Some(chosen) = last.iter().min_by_key(|ruling| (&ruling.reviewer, ruling.id)) else {
        return Outcome::NoRuling;
    };
    match &chosen.reply {
        Some(reply) if last.iter().all(|other| other.reply == chosen.reply) => Outcome::Ruled(Ruling {
            reply: reply.clone(),
            reason: chosen.reason.clone(),
            reviewer: chosen.reviewer.clone(),
        }),
        _ => Outcome::Contested,
    }
}

/// Every reviewer's journal, folded.
#[derive(Debug, Default)]
pub(super) struct StandingRulings {
    pub live: HashMap<(CardIndex, QuestionIndex), Vec<LiveRuling>>,
    pub void: Vec<VoidRuling>,
}

impl StandingRulings {
    pub fn rulings(&self) -> Rulings {
        let ruled = |(&item, live): (_, &Vec<LiveRuling>)| match outcome(live) {
            Outcome::Ruled(ruling) => Some((item, ruling)),
            Outcome::NoRuling | Outcome::Contested => None,
        };
        self.live.iter().filter_map(ruled).collect()
    }

    pub fn irregularity(&self) -> Option<Irregularity> {
        let items = self.live.values().filter(|live| matches!(outcome(live), Outcome::Contested)).count();
        (items > 0).then_some(Irregularity::ContestedRulings { items })
    }
}

impl Study {
    pub(super) fn reviewers_folder(&self) -> PathBuf {
        self.folder.join("reviewers")
    }

    /// The reviewers' journals and their conflicted copies.
    pub(super) fn reviewer_files(&self) -> Result<Vec<ReviewerFile>> {
        let mut files = Vec::new();
        for path in journals_in(&self.reviewers_folder())? {
            let is_named_as_one = path.extension().is_some_and(|extension| extension == "jsonl");
            if is_named_as_one || serde_json::from_slice::<ReviewEntry>(&first_line(&path)?).is_ok() {
                files.extend(self.reviewer_file(&path)?);
            }
        }
        Ok(files)
    }

    /// `None` for an empty file.
    fn reviewer_file(&self, path: &Path) -> Result<Option<ReviewerFile>> {
        let Journal { bytes, lines, end } = Journal::<ReviewEntry>::read(path)?;
        let whole = Place::file(path);
        let mut name = None;
        let mut entries = Vec::with_capacity(lines.len());
        let mut last_of_format_1 = HashMap::default();
        for Line { entry, number, span } in lines {
            let place = whole.line(number as u64);
            match entry {
                ReviewEntry::Rulings { format, study, reviewer } => {
                    check_format(format, &place)?;
                    self.check_own(&study, path)?;
                    name.get_or_insert(reviewer);
                }
                ReviewEntry::Ruling(_) if name.is_none() => {
                    return Err(disk::damaged("a journal starts with its header").at(place));
                }
                ReviewEntry::Ruling(mut entry) => {
                    if entry.id.is_unset() {
                        entry.id = EntryId::of_content(bytes[span].trim_ascii());
                        let item = (entry.card.clone(), entry.question.clone());
                        entry.overrules.extend(last_of_format_1.insert(item, entry.id));
                    }
                    entries.push((RulingEntry { more: false, ..entry }, place));
                }
            }
        }
        Ok(name.map(|reviewer| ReviewerFile { path: path.to_owned(), reviewer, entries, end }))
    }

    pub(super) fn standing_rulings(&self) -> Result<StandingRulings> {
        self.fold_rulings(&self.reviewer_files()?)
    }

    pub(super) fn fold_rulings(&self, files: &[ReviewerFile]) -> Result<StandingRulings> {
        let entries = || {
            files
                .iter()
                .flat_map(|file| file.entries.iter().map(|(entry, place)| (&file.reviewer, entry, place)))
        };
        let overruled_by: HashSet<(&CoderName, EntryId)> = entries()
            .flat_map(|(reviewer, entry, _)| entry.overrules.iter().map(move |&id| (reviewer, id)))
            .collect();
        let mut standing = StandingRulings::default();
        let mut seen = HashSet::default();
        for (reviewer, entry, place) in entries() {
            if entry.value.is_null() || overruled_by.contains(&(reviewer, entry.id)) || !seen.insert(entry.id)
            {
                continue;
            }
            let texts = self.texts()?;
            let card = texts.locate(self, &entry.card, entry.text, entry.revision);
            let item = card.zip(self.codebook.position(&entry.question));
            let reply = match item {
                Some((_, question)) if !self.is_voided_by_amendment(entry) => {
                    let misfit = |_| disk::damaged("it does not fit the study's codebook").at(place.clone());
                    Some(self.codebook.questions[question].read(&entry.value).map_err(misfit)?)
                }
                _ => None,
            };
            if reply.is_none() {
                standing.void.push(VoidRuling {
                    card: card.map_or(&entry.card, |card| texts.label(card)).clone(),
                    question: entry.question.clone(),
                    value: entry.value.clone(),
                });
            }
            if let Some((card, question)) = item {
                standing.live.entry((card, question)).or_default().push(LiveRuling {
                    id: entry.id,
                    overrules: entry.overrules.clone(),
                    format_1_time: entry.codebook.is_none().then_some(entry.at),
                    reviewer: reviewer.clone(),
                    reply,
                    reason: entry.reason.clone(),
                });
            }
        }
        Ok(standing)
    }

    fn is_voided_by_amendment(&self, entry: &RulingEntry) -> bool {
        let codebook = entry.codebook.clone().unwrap_or_else(|| self.manifest_codebook(entry.revision));
        let Some(affects) = self.affects_since(&codebook, entry.revision) else { return true };
        let mut values = entry.over.iter().flatten().chain([(&entry.question, &entry.value)]);
        values.any(|(id, value)| affects.get(id).is_some_and(|affected| affected.covers(Some(value))))
    }

    pub fn void_rulings(&self) -> Result<Vec<VoidRuling>> {
        Ok(self.standing_rulings()?.void)
    }
}
