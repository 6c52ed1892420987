//! `study.json`: the study's identity, and its revisions with the digests of their files.
//!
//! A revision writes new files and then replaces the manifest, so it happens whole or not at all.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{CoderName, Label, disk};
use crate::codebook::{Affects, Codebook};
use crate::text::{Error, FieldPath, IoContext, Place, Result};

/// The version of every file in a study, and of the draw.
pub const FORMAT: u32 = 1;

pub(super) const MANIFEST: &str = "study.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub format: u32,
    /// Tells this study's journals from those of any other, even one with the same cards.
    pub id: String,
    pub tag: String,
    /// Set in a kit, which holds one coder's cards and no key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kit_for: Option<CoderName>,
    /// Revision 1 is the first.
    pub revisions: Vec<Revision>,
}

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
        affects: Affects,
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

/// A file that is written once and never changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Codebook,
    /// A copy of the codebook, from which `amend` learns what an edit in place has changed.
    Spare,
    Cards,
    Seats,
    Design,
    Key,
}

impl Part {
    pub(super) const ALL: [Self; 6] =
        [Self::Codebook, Self::Spare, Self::Cards, Self::Seats, Self::Design, Self::Key];

    /// `cards.jsonl` in revision 1, `cards.2.jsonl` in revision 2.
    pub(super) fn file_name(self, revision: usize) -> String {
        let (stem, extension) = match self {
            Self::Codebook => ("codebook", "toml"),
            Self::Spare => ("codebook", "spare"),
            Self::Cards => ("cards", "jsonl"),
            Self::Seats => ("seats", "json"),
            Self::Design => ("design", "json"),
            Self::Key => ("key", "jsonl"),
        };
        if revision == 1 { format!("{stem}.{extension}") } else { format!("{stem}.{revision}.{extension}") }
    }
}

/// The codebook's version at a revision: 1, and one more for each amendment.
pub fn codebook_version(history: &[Revision], revision: usize) -> usize {
    let is_amendment = |revision: &&Revision| matches!(revision.change, Change::Amended { .. });
    1 + history.iter().take(revision).filter(is_amendment).count()
}

/// Refuses a file that a later blindcode wrote, before anything else in it is read.
pub(super) fn check_format(format: u32, place: &Place) -> Result<()> {
    if format <= FORMAT {
        return Ok(());
    }
    let message = format!("this is format {format}, newer than format {FORMAT}, which this blindcode reads");
    Err(Error::new(message).at(place.clone()).hint("install a newer blindcode"))
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = folder.join(MANIFEST);
        if !path.exists() {
            let error = Error::new(format!("{} is not a study: it has no {MANIFEST}", folder.display()));
            return Err(error.hint("name a study's folder, or make one with `blindcode draw`"));
        }
        let (bytes, place) = (std::fs::read(&path).cannot("read", &path)?, Place::file(&path));
        check_format(disk::parse::<Versioned>(&bytes, &place, 1)?.format, &place)?;
        disk::parse(&bytes, &place, 1)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        disk::write_whole(&folder.join(MANIFEST), &disk::document(self))
    }

    /// The revision that last wrote this part, and the digest that it recorded.
    pub fn current(&self, part: Part) -> Option<(usize, &str)> {
        let mut newest_first = self.revisions.iter().enumerate().rev();
        newest_first.find_map(|(index, revision)| Some((index + 1, revision.digests.get(&part)?.as_str())))
    }

    /// Writes the files of one more revision, and then the manifest that names them.
    pub fn commit(&mut self, folder: &Path, change: Change, after_seals: bool, files: Files) -> Result<()> {
        let revision = Revision { at: disk::now(), change, after_seals, digests: BTreeMap::new() };
        self.revisions.push(revision);
        self.store(folder, files)
    }

    /// Writes `files` as those of the last revision.
    pub fn store(&mut self, folder: &Path, files: Files) -> Result<()> {
        let number = self.revisions.len();
        for (part, bytes) in files {
            disk::write_whole(&folder.join(part.file_name(number)), &bytes)?;
            self.revisions[number - 1].digests.insert(part, disk::digest(&bytes));
        }
        self.write(folder)
    }
}

pub(super) type Files = Vec<(Part, Vec<u8>)>;

pub(super) fn codebook_files(codebook: &Codebook) -> Files {
    [Part::Codebook, Part::Spare].map(|part| (part, codebook.source().into())).into()
}
