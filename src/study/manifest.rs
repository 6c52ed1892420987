//! `study.json`: the study's identity, and the digests of the files that it began with.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{CoderName, Revision, disk};
use crate::text::{Error, IoContext, Place, Result};

/// The version of every file in a study.
pub const FORMAT: u32 = 2;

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
    /// A kit's own cards and seat, which stand in for all of the study's files but its codebooks.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kit_digests: BTreeMap<Part, String>,
    /// The study's creation, and the revisions that it had under format 1.
    pub revisions: Vec<Revision>,
}

/// A file that is written once and never changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Codebook,
    /// A second copy of a codebook in the study's own folder, where the first may be edited.
    Spare,
    Cards,
    Fingerprints,
    Seats,
    Design,
    Key,
}

impl Part {
    pub(super) const ALL: [Self; 7] =
        [Self::Codebook, Self::Spare, Self::Cards, Self::Fingerprints, Self::Seats, Self::Design, Self::Key];

    fn stem_and_extension(self) -> (&'static str, &'static str) {
        match self {
            Self::Codebook => ("codebook", "toml"),
            Self::Spare => ("codebook", "spare"),
            Self::Cards => ("cards", "jsonl"),
            Self::Fingerprints => ("fingerprints", "jsonl"),
            Self::Seats => ("seats", "json"),
            Self::Design => ("design", "json"),
            Self::Key => ("key", "jsonl"),
        }
    }

    /// The name that a revision in the manifest gives it: `cards.jsonl`, and then `cards.2.jsonl`.
    pub(super) fn file_name(self, revision: usize) -> String {
        let (stem, extension) = self.stem_and_extension();
        if revision == 1 { format!("{stem}.{extension}") } else { format!("{stem}.{revision}.{extension}") }
    }

    /// The name that a later revision gives it. Two copies never write different files under one.
    pub(super) fn name_by_content(self, digest: &str) -> String {
        let (stem, extension) = self.stem_and_extension();
        let start: String = digest.chars().filter(char::is_ascii_hexdigit).take(12).collect();
        format!("revisions/{stem}.{start}.{extension}")
    }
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
        let bytes = std::fs::read(&path).cannot("read", &path)?;
        let place = Place::file(&path);
        check_format(disk::parse::<Versioned>(&bytes, &place, 1)?.format, &place)?;
        disk::parse(&bytes, &place, 1)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        disk::write_whole(&folder.join(MANIFEST), &disk::document(self))
    }
}
