//! The study folder on disk. `docs/formats.md` describes its files.
//!
//! Coders reach it through [`Study::blind`] and [`Study::desk`], whose types have no room for the
//! key or for another coder's answer. [`Study::reveal`] is the gate to everyone's answers.

mod blind;
mod cards;
mod coder_files;
mod create;
mod design;
mod desk;
mod disk;
mod entries;
mod fold;
mod journal;
mod kit;
mod log;
mod manifest;
mod names;
mod owned;
mod packs;
mod recipe;
mod reveal;
mod revise;
mod rulings;
mod seats;
mod status;
mod to_model;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

pub use blind::Blind;
pub use cards::{Card, KeyEntry, NewCard, Section, lacking_text};
pub use coder_files::{is_journal, is_study_journal};
pub use create::NewStudy;
pub use design::*;
pub use desk::{Desk, Source, Tally, conflict};
pub use disk::{check_vacant, write_whole};
pub use entries::Route;
pub use fold::{Recorded, Standing};
pub use log::{Event, Logged};
pub use manifest::{Change, FORMAT, Part, Revision, codebook_version};
pub use names::{CoderName, Label, RowId};
pub use packs::Packs;
pub use recipe::*;
pub use reveal::{Access, Coder, Revealed, Sample, by_label};
pub use revise::Revising;
pub use rulings::{Ruling, RulingDesk, Rulings, Verdict};
pub use seats::{MOST_SEATS, Seating};
pub use status::{SeatStatus, Status};

use crate::codebook::Codebook;
use crate::text::{Error, IoContext, Place, Result, shell_word};
use manifest::Manifest;

/// A study as it stood when it was opened. Journals are read afresh at each call.
#[derive(Clone, Debug)]
pub struct Study {
    folder: PathBuf,
    manifest: Manifest,
    codebook: Codebook,
}

impl Study {
    pub fn open(folder: &Path) -> Result<Self> {
        Self::open_with(folder, Part::Codebook)
    }

    fn open_with(folder: &Path, codebook: Part) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let mut study = Self { folder: folder.to_owned(), manifest, codebook: Codebook::default() };
        let (bytes, place) = study.read(codebook)?;
        study.codebook = Codebook::parse(&String::from_utf8_lossy(&bytes), &place)?;
        Ok(study)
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

    /// The file of the current codebook.
    pub fn codebook_path(&self) -> PathBuf {
        let revision = self.manifest.current(Part::Codebook).map_or(1, |(revision, _)| revision);
        self.folder.join(Part::Codebook.file_name(revision))
    }

    /// Whether the coder has a journal.
    pub fn has_begun(&self, coder: &CoderName) -> bool {
        self.journal_path(coder).exists()
    }

    pub fn history(&self) -> &[Revision] {
        &self.manifest.revisions
    }

    pub fn revision(&self) -> usize {
        self.manifest.revisions.len()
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

    /// Holds every file of every revision, and every journal, against its digest. Returns what
    /// differs. It works on a study too damaged to open.
    pub fn audit(folder: &Path) -> Result<Vec<Error>> {
        let unchecked = Self {
            folder: folder.to_owned(),
            manifest: Manifest::read(folder)?,
            codebook: Codebook::default(),
        };
        let files = unchecked.history().iter().zip(1..).flat_map(|(revision, number)| {
            revision.digests.iter().map(move |(&part, digest)| (part, number, digest))
        });
        let read = files.map(|(part, number, digest)| unchecked.read_version(part, number, digest));
        let mut faults: Vec<Error> = read.filter_map(Result::err).collect();
        for fault in Self::open(folder).map(|study| study.audit_journals()).unwrap_or_default() {
            if faults.iter().all(|known| known.brief() != fault.brief()) {
                faults.push(fault);
            }
        }
        Ok(faults)
    }

    fn dealt(&self) -> Result<seats::Seats> {
        self.read_document(Part::Seats)
    }

    /// The digest of the codebook that stood at a revision.
    fn codebook_digest(&self, revision: usize) -> String {
        let mut newest_first = self.history()[..revision].iter().rev();
        newest_first.find_map(|revision| revision.digests.get(&Part::Codebook)).cloned().unwrap_or_default()
    }

    fn journal_path(&self, coder: &CoderName) -> PathBuf {
        self.folder.join("coders").join(coder.file_name())
    }

    fn check_own(&self, study_id: &str, journal: &Path) -> Result<()> {
        if study_id == self.id() {
            return Ok(());
        }
        Err(Error::new("this journal belongs to another study").at(Place::file(journal)))
    }

    fn read(&self, part: Part) -> Result<(Vec<u8>, Place)> {
        let (revision, digest) = self.manifest.current(part).ok_or_else(|| match self.kit_for() {
            Some(coder) => Error::new(format!(
                "this folder is a kit, with the cards of `{coder}` and no key"
            ))
            .hint(format!("send {} back to whoever holds the study", self.journal_path(coder).display())),
            None => Error::new(format!("the manifest does not list {}", part.file_name(1)))
                .at(Place::file(self.folder.join(manifest::MANIFEST))),
        })?;
        self.read_version(part, revision, digest)
    }

    fn read_version(&self, part: Part, revision: usize, digest: &str) -> Result<(Vec<u8>, Place)> {
        let name = part.file_name(revision);
        let path = self.folder.join(&name);
        let (bytes, place) = (std::fs::read(&path).cannot("read", &path)?, Place::file(&path));
        if disk::digest(&bytes) == digest {
            return Ok((bytes, place));
        }
        let error =
            Error::new(format!("{name} has changed since it was frozen: its digest differs")).at(place);
        Err(error.hint(match part {
            Part::Codebook if path == self.codebook_path() && self.kit_for().is_none() => {
                format!(
                    "undo the edit, or make it an amendment: blindcode amend {} --reason '...'",
                    self.argument()
                )
            }
            _ => "restore the file from a copy".to_owned(),
        }))
    }

    fn read_document<T: DeserializeOwned>(&self, part: Part) -> Result<T> {
        let (bytes, place) = self.read(part)?;
        disk::parse(&bytes, &place, 1)
    }

    fn read_lines<T: DeserializeOwned + Send>(&self, part: Part) -> Result<Vec<T>> {
        let (bytes, place) = self.read(part)?;
        disk::parse_lines(&bytes, &place).into_iter().map(|(parsed, _)| parsed).collect()
    }
}
