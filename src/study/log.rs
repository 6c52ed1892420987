//! `log.jsonl`: what was done to a study that its readers should know of.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::copies::MergedLog;
use super::disk::{self, Lock};
use super::ids::EntryId;
use super::journal::Entry;
use super::{CoderName, Study};
use crate::text::Result;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Logged {
    pub at: Timestamp,
    pub revision: usize,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Answers were revealed to `command` before every seat was sealed.
    Peeked { command: String },
    /// Ids and weights were exported before every seat was sealed.
    SampleExported,
    /// Cards were made with a section that gives a rule's class away.
    RuleShown { rule: String, section: String },
    /// A seat was closed without its coder. It stays so while their journal is as it was.
    Closed {
        coder: CoderName,
        digest: String,
        /// How many entries the journal had. Format 1 did not say.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        entries: Option<usize>,
    },
    /// A seat that nobody had claimed was closed.
    FreeSeatClosed { seat: usize },
    /// These closings and seals no longer keep a seat's unanswered cards shut.
    Reopened { coder: Option<CoderName>, ends: Vec<EntryId>, after_seals: bool },
    /// The coder reads the cards that everyone does, and those of the closed seats that they take over.
    SeatAdded { coder: CoderName, takes_over: Vec<usize>, after_seals: bool },
}

impl Entry for Logged {}

impl Study {
    pub(super) fn log_path(&self) -> PathBuf {
        self.folder.join("log.jsonl")
    }

    /// In the same order in every copy.
    pub(super) fn log_entries(&self) -> Result<Vec<(EntryId, Logged)>> {
        let mut entries = MergedLog::<Logged>::read(&self.log_path())?.entries;
        entries.sort_by_key(|(id, logged)| (logged.at, *id));
        Ok(entries)
    }

    pub fn log(&self) -> Result<Vec<Logged>> {
        Ok(self.log_entries()?.into_iter().map(|(_, logged)| logged).collect())
    }

    pub fn record(&self, event: Event) -> Result<()> {
        self.upgrade()?;
        let lock = Lock::take_briefly(&self.folder, "log")?;
        let logged = Logged { at: disk::now(), revision: self.revision(), event };
        MergedLog::read(&self.log_path())?.append(lock, [logged])
    }
}
