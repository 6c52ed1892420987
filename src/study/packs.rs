//! `packs/NAME.jsonl`: which revision of the study a coder was sent, card by card.
//!
//! A reply names no revision, and one that was out during an amendment must not pass for current.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::disk::Lock;
use super::journal::{Entry, Journal};
use super::{CoderName, Study};
use crate::text::{IoContext, Result};

#[derive(Debug, Serialize, Deserialize)]
struct Packed {
    revision: usize,
    /// Positions in the seat's list.
    cards: Range<usize>,
}

impl Entry for Packed {}

/// The packs that one coder has had.
#[derive(Debug, Default)]
pub struct Packs(Vec<Packed>);

impl Packs {
    /// The revision of the last pack that covered the card at this position.
    pub fn revision_of(&self, card: usize) -> Option<usize> {
        self.0.iter().rfind(|packed| packed.cards.contains(&card)).map(|packed| packed.revision)
    }
}

impl Study {
    fn packs_path(&self, coder: &CoderName) -> PathBuf {
        self.folder.join("packs").join(coder.file_name())
    }

    pub fn packs(&self, coder: &CoderName) -> Result<Packs> {
        let lines = Journal::read(&self.packs_path(coder))?.lines;
        Ok(Packs(lines.into_iter().map(|line| line.entry).collect()))
    }

    pub fn note_pack(&self, coder: &CoderName, cards: Range<usize>) -> Result<()> {
        let (packs, revision) = (self.packs(coder)?, self.revision());
        if cards.clone().all(|card| packs.revision_of(card) == Some(revision)) {
            return Ok(());
        }
        let lock = Lock::take_briefly(&self.folder, &format!("packs-{coder}"))?;
        std::fs::create_dir_all(self.folder.join("packs")).cannot("write in", &self.folder)?;
        Journal::<Packed>::read(&self.packs_path(coder))?.writer(lock)?.append([Packed { revision, cards }])
    }
}
