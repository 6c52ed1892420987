//! The lines of a coder's journal.
//!
//! Each entry has an id and names the entries that it takes the place of. So the order of the lines
//! means nothing, and two copies of a journal merge by putting their lines together.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ids::{EntryId, Fingerprint};
use super::journal::Entry;
use super::{CoderName, Label};
use crate::codebook::Question;
use crate::text::Object;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum CoderEntry {
    Journal(Header),
    Answer(AnswerEntry),
    Withdrawn(Withdrawal),
    Seal(SealEntry),
}

impl CoderEntry {
    /// Says whether more lines of the same write follow.
    pub fn with_more(mut self, follow: bool) -> Self {
        if let Self::Answer(AnswerEntry { more, .. }) | Self::Withdrawn(Withdrawal { more, .. }) = &mut self {
            *more = follow;
        }
        self
    }
}

impl Entry for CoderEntry {
    fn continues(&self) -> bool {
        matches!(
            self,
            Self::Answer(AnswerEntry { more: true, .. }) | Self::Withdrawn(Withdrawal { more: true, .. })
        )
    }
}

/// The first line. Writing it claims the seat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Header {
    pub format: u32,
    pub study: String,
    pub coder: CoderName,
    /// Counted from 1.
    pub seat: usize,
    pub at: Timestamp,
    /// The codebook's digest.
    pub codebook: String,
    pub questions: Vec<Question>,
}

/// A seal's digest is of these as they are written here, so a new field must be skipped when unset.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct AnswerEntry {
    pub card: Label,
    pub values: Object,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flagged: bool,
    pub at: Timestamp,
    pub route: Route,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub revision: usize,
    /// The digest of the codebook that the coder had.
    pub codebook: String,
    /// What the card showed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Fingerprint>,
    #[serde(default)]
    pub id: EntryId,
    /// The answers that the coder took back by giving this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<EntryId>,
    /// The answers that an amendment had sent back. They count again if it is undone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stands_in_for: Vec<EntryId>,
    /// More lines of the same write follow.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

/// The card has no answer again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Withdrawal {
    pub card: Label,
    pub at: Timestamp,
    #[serde(default)]
    pub id: EntryId,
    #[serde(default)]
    pub replaces: Vec<EntryId>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SealEntry {
    pub at: Timestamp,
    pub revision: usize,
    pub assigned: usize,
    pub answered: usize,
    /// The digest of `answers`. In format 1, of every byte before this line.
    pub digest: String,
    /// The codebook as it stood, which an amendment makes differ from the header's.
    pub codebook: String,
    pub questions: Vec<Question>,
    #[serde(default)]
    pub id: EntryId,
    /// The coder's earlier seals.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<EntryId>,
    /// The answers that it freezes.
    #[serde(default)]
    pub answers: Vec<EntryId>,
    /// The cards that were left unanswered. Format 1 only counted them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Vec<Label>>,
}

/// How an answer arrived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    #[default]
    Screen,
    File,
    Command,
    Import,
}
