//! The revisions of a study, and which of them stand when two copies were revised apart.
//!
//! The codebook and the sample each have a line of revisions, so an amendment in one copy and an
//! extension in another both stand. Where two copies revised the same one, every copy picks the same
//! winner, and the other branch is set aside.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::copies::MergedLog;
use super::ids::EntryId;
use super::journal::Entry;
use super::{Label, Part};
use crate::codebook::Affects;
use crate::text::{Error, FieldPath, Place, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revision {
    pub at: Timestamp,
    pub change: Change,
    /// Every seat was sealed or closed just before, so the results may have been seen.
    pub after_seals: bool,
    /// The files that this revision wrote.
    pub digests: BTreeMap<Part, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Created,
    Amended {
        reason: String,
        /// All that it sent back of the answers given under the codebook before it.
        affects: Affects,
        /// What its author said of it. Format 1 did not keep this apart from `affects`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        declared: Option<Declared>,
    },
    Extended {
        times: u32,
        new_cards: usize,
    },
    /// `fields` are now shown, and `replaced` lists the cards that had other text before.
    TextAttached {
        fields: Vec<FieldPath>,
        replaced: Vec<Label>,
    },
    RuleAttached,
}

/// What two codebooks' text cannot show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    /// These answers are in doubt, whether or not their definitions changed.
    pub affects: Affects,
    /// The other changed prompts and definitions mean what they did before.
    pub wording_only: bool,
}

/// What a revision changes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Codebook,
    Sample,
}

impl Change {
    fn line(&self) -> Line {
        if matches!(self, Self::Amended { .. }) { Line::Codebook } else { Line::Sample }
    }
}

/// The codebook's version at a revision: 1, and one more for each amendment.
pub fn codebook_version(history: &[Revision], revision: usize) -> usize {
    1 + history.iter().take(revision).filter(|revision| revision.change.line() == Line::Codebook).count()
}

/// A line of `revisions.jsonl`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RevisionEntry {
    pub id: EntryId,
    /// Higher than that of every revision which its copy knew.
    pub number: usize,
    /// The revision that it builds on, and then the ends of any branches that it knew to be set aside.
    pub follows: Vec<EntryId>,
    pub revision: Revision,
}

impl Entry for RevisionEntry {}

#[derive(Clone, Debug)]
pub(super) struct History {
    /// Those of the manifest, and then the later ones that stand.
    pub standing: Vec<Revision>,
    /// Every later one, parents first.
    pub later: Vec<RevisionEntry>,
}

pub(super) fn revisions_path(folder: &Path) -> PathBuf {
    folder.join("revisions.jsonl")
}

impl History {
    pub fn read(folder: &Path, first: &[Revision]) -> Result<Self> {
        let path = revisions_path(folder);
        let log = MergedLog::<RevisionEntry>::read(&path)?;
        let mut later: Vec<RevisionEntry> = log.entries.into_iter().map(|(_, entry)| entry).collect();
        later.sort_by_key(|entry| (entry.number, entry.id));
        for (position, entry) in later.iter().enumerate() {
            if !entry.follows.iter().all(|id| later[..position].iter().any(|earlier| earlier.id == *id)) {
                let error = Error::new("a revision here builds on one that the file lacks");
                return Err(error.at(Place::file(path)).hint("restore the file from a copy"));
            }
        }
        Ok(Self::new(first, later))
    }

    fn new(first: &[Revision], later: Vec<RevisionEntry>) -> Self {
        let mut history = Self { standing: first.to_vec(), later };
        let winners = [Line::Codebook, Line::Sample].map(|line| history.branch_ends(line).first().copied());
        let mut standing: Vec<_> =
            winners.into_iter().flatten().flat_map(|end| history.lineage(end)).collect();
        standing.sort_by_key(|entry| (entry.number, entry.id));
        let standing: Vec<Revision> = standing.into_iter().map(|entry| entry.revision.clone()).collect();
        history.standing.extend(standing);
        history
    }

    /// The entry that would record one more revision.
    pub fn next(&self, revision: Revision) -> RevisionEntry {
        RevisionEntry {
            id: EntryId::random(),
            number: self.later.last().map_or(self.standing.len(), |last| last.number) + 1,
            follows: self.branch_ends(revision.change.line()).iter().map(|end| end.id).collect(),
            revision,
        }
    }

    /// The last revision of each branch that has lost, unless a later revision has been made in
    /// the knowledge of it or another copy made the very same change.
    pub fn set_aside(&self) -> impl Iterator<Item = &Revision> {
        let ends = self.later.iter().filter(|entry| self.is_branch_end(entry)).map(|entry| &entry.revision);
        ends.filter(|end| self.standing.iter().all(|standing| standing.digests != end.digests))
    }

    pub fn parent(&self, entry: &RevisionEntry) -> Option<&RevisionEntry> {
        self.later.iter().find(|other| entry.follows.first() == Some(&other.id))
    }

    fn lineage<'a>(&'a self, entry: &'a RevisionEntry) -> impl Iterator<Item = &'a RevisionEntry> {
        std::iter::successors(Some(entry), |entry| self.parent(entry))
    }

    fn is_branch_end(&self, entry: &RevisionEntry) -> bool {
        self.later.iter().all(|other| !other.follows.contains(&entry.id))
    }

    /// The winner is first: the larger sample, or else the longer history.
    fn branch_ends(&self, line: Line) -> Vec<&RevisionEntry> {
        let in_line = self.later.iter().filter(|entry| entry.revision.change.line() == line);
        let mut ends: Vec<_> = in_line.filter(|entry| self.is_branch_end(entry)).collect();
        let times = |entry: &RevisionEntry| match entry.revision.change {
            Change::Extended { times, .. } => u64::from(times),
            _ => 1,
        };
        ends.sort_by_key(|end| {
            let size = self.lineage(end).map(times).fold(1, u64::saturating_mul);
            std::cmp::Reverse((size, end.number, end.revision.at, end.id))
        });
        ends
    }
}
