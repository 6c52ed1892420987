//! The study folder on disk. `docs/formats.md` describes its files.
//!
//! Coders reach it through [`Study::blind`] and [`Study::desk`], whose types have no room for the
//! key or for another coder's answer. [`Study::reveal`] is the gate to everyone's answers.
//!
//! Every file is either written once or a set of lines that only grows. Two copies of a study
//! therefore merge, in any order, by keeping all files and all lines.

mod blind;
mod cards;
mod coder_files;
mod coder_journal;
mod copies;
mod create;
mod design;
mod desk;
mod disk;
mod entries;
mod files;
mod fold;
mod history;
mod ids;
mod imported;
mod irregularity;
mod journal;
mod kit;
mod log;
mod manifest;
mod names;
mod owned;
mod packs;
mod receipts;
mod recipe;
mod recorded;
mod reveal;
mod revise;
mod roster;
mod ruling_desk;
mod rulings;
mod seat_changes;
mod seats;
mod status;
mod texts;
mod to_model;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

pub use blind::Blind;
pub use cards::{Card, KeyEntry, NewCard, Section, lacking_text};
pub use coder_files::{is_journal, is_study_journal};
pub use create::NewStudy;
pub use design::*;
pub use desk::{AnswersUnder, Desk, Source, Tally, Unanswered, conflict};
pub use disk::{check_vacant, write_whole};
pub use entries::Route;
pub use files::Audit;
pub use history::{Change, Declared, Revision, codebook_version};
pub use ids::EntryId;
pub use irregularity::Irregularity;
pub use kit::OnConflict;
pub use log::{Event, Logged};
pub use manifest::{FORMAT, Part};
pub use names::{CoderName, Label, RowId};
pub use packs::{Packing, Packs, Sent};
pub use recipe::*;
pub use recorded::Recorded;
pub use reveal::{Access, Coder, Revealed, Sample, by_label};
pub use revise::Revising;
pub use ruling_desk::{RulingDesk, Verdict};
pub use rulings::{Ruling, Rulings, VoidRuling};
pub use seats::{MOST_SEATS, Seating};
pub use status::{SeatStatus, Standing, Status};

use crate::codebook::{Affects, Codebook};
use crate::text::{Error, Place, Result, shell_word};
use history::History;
use manifest::Manifest;
use texts::Texts;
use versions::Versions;

/// A study as it stood when it was opened. Journals are read afresh at each call.
#[derive(Clone, Debug)]
pub struct Study {
    folder: PathBuf,
    manifest: Manifest,
    history: History,
    codebook: Codebook,
    codebook_digest: String,
    versions: Arc<Versions>,
    /// By the digest of each version, which of the values given under it no longer count.
    affects: Arc<HashMap<String, Affects>>,
    /// Read when it is first needed.
    texts: Arc<OnceLock<Texts>>,
}

impl Study {
    pub fn open(folder: &Path) -> Result<Self> {
        let study = Self::open_frozen(folder)?;
        study.check_codebook_unedited()?;
        Ok(study)
    }

    /// Opens the study whatever has been done to the codebook's editable file.
    fn open_frozen(folder: &Path) -> Result<Self> {
        let mut study = Self::listing(folder)?;
        let (bytes, place) = study.read(Part::Codebook)?;
        let codebook = Codebook::parse(&String::from_utf8_lossy(&bytes), &place)?;
        study.take_codebook(disk::digest(&bytes), codebook);
        Ok(study)
    }

    /// The study's list of files, with no codebook yet.
    fn listing(folder: &Path) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let mut study = Self {
            folder: folder.to_owned(),
            history: History::read(folder, &manifest.revisions)?,
            manifest,
            codebook: Codebook::default(),
            codebook_digest: String::new(),
            versions: Arc::default(),
            affects: Arc::default(),
            texts: Arc::default(),
        };
        study.versions = Arc::new(Versions::read(&study));
        Ok(study)
    }

    fn take_codebook(&mut self, digest: String, codebook: Codebook) {
        self.affects = Arc::new(self.versions.affects(&digest));
        self.codebook_digest = digest;
        self.codebook = codebook;
    }

    /// Today's cards under the codebook with this digest, as a reply to an old pack has to be read.
    pub fn under_codebook(&self, digest: &str) -> Option<Self> {
        let mut earlier = self.clone();
        earlier.take_codebook(digest.to_owned(), self.versions.codebook(digest)?.clone());
        Some(earlier)
    }

    fn is_same_revision(&self, other: &Self) -> bool {
        self.codebook_digest == other.codebook_digest
            && self.manifest.revisions.len() == other.manifest.revisions.len()
            && self.history.later.iter().map(|entry| entry.id).eq(other
                .history
                .later
                .iter()
                .map(|entry| entry.id))
    }

    /// The study as it stands now.
    pub fn reopen(&self) -> Result<Self> {
        Self::open(&self.folder)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder as an argument of a command that we suggest.
    pub fn argument(&self) -> String {
        shell_word(self.folder.display())
    }

    pub fn id(&self) -> &str {
        &self.manifest.id
    }

    /// The start of every card's label.
    pub fn tag(&self) -> &str {
        &self.manifest.tag
    }

    pub fn codebook(&self) -> &Codebook {
        &self.codebook
    }

    /// Whether the coder has a journal.
    pub fn has_begun(&self, coder: &CoderName) -> bool {
        self.journal_path(coder).exists()
    }

    /// The revisions that stand, from the study's creation.
    pub fn history(&self) -> &[Revision] {
        &self.history.standing
    }

    pub fn revision(&self) -> usize {
        self.history.standing.len()
    }

    /// The one coder whose cards this folder holds, if it is a kit.
    pub fn kit_for(&self) -> Option<&CoderName> {
        self.manifest.kit_for.as_ref()
    }

    /// Every card, in label order, which is also the key's order.
    pub fn cards(&self) -> Result<Vec<Card>> {
        self.read_lines(Part::Cards)
    }

    /// The seats as they were asked for, to give another study the same.
    pub fn seating(&self) -> Result<Seating> {
        let dealt = self.dealt()?;
        Ok(Seating { names: dealt.seats.into_iter().map(|seat| seat.name).collect(), overlap: dealt.overlap })
    }

    fn dealt(&self) -> Result<seats::Seats> {
        self.read_document(Part::Seats)
    }

    fn journal_path(&self, coder: &CoderName) -> PathBuf {
        self.folder.join("coders").join(coder.file_name())
    }

    fn check_own(&self, study_id: &str, journal: &Path) -> Result<()> {
        if study_id == self.id() {
            return Ok(());
        }
        Err(Error::new("this journal belongs to another study")
            .at(Place::file(journal))
            .hint("move it to that study's `coders` folder"))
    }

    fn check_not_kit(&self) -> Result<()> {
        match self.kit_for() {
            Some(_) => Err(Error::new("this folder is a kit; only the study itself can be changed")),
            None => Ok(()),
        }
    }
}
