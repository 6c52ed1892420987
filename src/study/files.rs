//! Reads the files that are written once, and holds each against its digest.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::manifest::MANIFEST;
use super::{Irregularity, Part, Study, disk};
use crate::text::{Error, IoContext, Place, Result};

/// What holding a study against its digests has found.
#[derive(Default)]
pub struct Audit {
    pub faults: Vec<Error>,
    /// What is as it should be, but worth knowing.
    pub notices: Vec<Irregularity>,
}

impl Study {
    /// The digest of the part as it stands, if the study has one.
    pub(super) fn digest_of(&self, part: Part) -> Option<&str> {
        if part != Part::Codebook && !self.manifest.kit_digests.is_empty() {
            return self.manifest.kit_digests.get(&part).map(String::as_str);
        }
        self.history().iter().rev().find_map(|revision| revision.digests.get(&part)).map(String::as_str)
    }

    /// The files that should hold the part with this digest. Only a codebook has more than one.
    pub(super) fn paths_of(&self, part: Part, digest: &str) -> Vec<PathBuf> {
        if self.manifest.kit_digests.contains_key(&part) {
            return vec![self.folder.join(part.file_name(1))];
        }
        let kinds = if part == Part::Codebook { &[Part::Spare, Part::Codebook][..] } else { &[part] };
        let mut names = Vec::new();
        if self.manifest.kit_digests.is_empty() {
            for (revision, number) in self.manifest.revisions.iter().zip(1..) {
                let written =
                    kinds.iter().filter(|kind| revision.digests.get(kind).is_some_and(|own| own == digest));
                names.extend(written.map(|kind| kind.file_name(number)));
            }
        }
        if names.is_empty() {
            names.push(part.name_by_content(digest));
        }
        names.iter().map(|name| self.folder.join(name)).collect()
    }

    pub(super) fn read(&self, part: Part) -> Result<(Vec<u8>, Place)> {
        let digest = self.digest_of(part).ok_or_else(|| match self.kit_for() {
            Some(coder) => Error::new(format!(
                "this folder is a kit, with the cards of `{coder}` and no key"
            ))
            .hint(format!("send {} back to whoever holds the study", self.journal_path(coder).display())),
            None => Error::new(format!("the manifest does not list {}", part.file_name(1)))
                .at(Place::file(self.folder.join(MANIFEST))),
        })?;
        self.read_version(part, digest)
    }

    pub(super) fn read_version(&self, part: Part, digest: &str) -> Result<(Vec<u8>, Place)> {
        let mut attempts = self.paths_of(part, digest).into_iter().map(|path| read_checked(&path, digest));
        let first = attempts.next().expect("a part has a path");
        first.or_else(|fault| attempts.find_map(Result::ok).ok_or(fault))
    }

    pub(super) fn read_document<T: DeserializeOwned>(&self, part: Part) -> Result<T> {
        let (bytes, place) = self.read(part)?;
        disk::parse(&bytes, &place, 1)
    }

    pub(super) fn read_lines<T: DeserializeOwned + Send>(&self, part: Part) -> Result<Vec<T>> {
        let (bytes, place) = self.read(part)?;
        disk::parse_lines(&bytes, &place).into_iter().map(|(parsed, _)| parsed).collect()
    }

    /// `codebook.toml`: a copy of the current codebook, which may be edited to amend it.
    pub fn working_codebook(&self) -> PathBuf {
        self.folder.join(Part::Codebook.file_name(1))
    }

    pub(super) fn write_working_codebook(&self) -> Result<()> {
        disk::write_whole(&self.working_codebook(), self.codebook.source().as_bytes())
    }

    /// The file that an amendment takes its codebook from, if it is given none. Format 1 left an old
    /// text in `codebook.toml`, and that is no wish to go back to it.
    pub fn codebook_edited_in_place(&self) -> Option<PathBuf> {
        self.edited_codebook().or_else(|| (self.manifest.format > 1).then(|| self.working_codebook()))
    }

    /// The codebook file whose text is none that the study has had, if there is one. Format 1 invited
    /// edits to its last numbered file.
    pub(super) fn edited_codebook(&self) -> Option<PathBuf> {
        let revisions = &self.manifest.revisions;
        let last = revisions.iter().rposition(|revision| revision.digests.contains_key(&Part::Codebook));
        let numbered = self.folder.join(Part::Codebook.file_name(last.unwrap_or(0) + 1));
        [numbered, self.working_codebook()]
            .into_iter()
            .find(|path| path.is_file() && !self.holds_a_version(path))
    }

    fn holds_a_version(&self, path: &Path) -> bool {
        std::fs::read(path).is_ok_and(|bytes| self.versions.contains(&disk::digest(&bytes)))
    }

    pub(super) fn check_codebook_unedited(&self) -> Result<()> {
        let Some(path) = self.edited_codebook() else { return Ok(()) };
        Err(changed(&path).hint(match self.kit_for() {
            Some(_) => "undo the edit; only the study itself can be amended".to_owned(),
            None => {
                format!(
                    "undo the edit, or make it an amendment: blindcode amend {} --reason '...'",
                    self.argument()
                )
            }
        }))
    }

    /// Holds every file of every revision, and every journal, against its digest. It works on a study
    /// too damaged to open.
    pub fn audit(folder: &Path) -> Result<Audit> {
        let listing = Self::listing(folder)?;
        let Self { manifest, history, .. } = &listing;
        let revisions = manifest.revisions.iter().chain(history.later.iter().map(|entry| &entry.revision));
        let is_held =
            |part: Part| part == Part::Codebook || (part != Part::Spare && manifest.kit_digests.is_empty());
        let files = revisions.flat_map(|revision| &revision.digests).filter(|(part, _)| is_held(**part));
        let mut audit = Audit::default();
        for (&part, digest) in files.chain(&manifest.kit_digests) {
            let paths = listing.paths_of(part, digest);
            // A codebook that has a spare may be edited in place, to become another version.
            let is_other_version = |path: &&PathBuf| {
                paths.len() > 1
                    && path.extension().is_some_and(|extension| extension == "toml")
                    && (listing.holds_a_version(path) || **path == listing.working_codebook())
            };
            let frozen = paths.iter().filter(|path| !is_other_version(path));
            audit.faults.extend(frozen.filter_map(|path| read_checked(path, digest).err()));
        }
        audit.faults.extend(listing.check_codebook_unedited().err());
        if let Ok(study) = Self::open_frozen(folder) {
            let seats = study.status().map(|status| status.notices);
            let rulings =
                study.standing_rulings().map(|rulings| rulings.irregularity().into_iter().collect());
            let or_fault =
                |found: Result<Vec<_>>| found.unwrap_or_else(|fault| vec![Irregularity::Unreadable(fault)]);
            for found in [seats, rulings].into_iter().flat_map(or_fault) {
                match found {
                    Irregularity::Unreadable(fault) => audit.faults.push(fault),
                    found if found.is_fault() => audit.faults.push(Error::new(found.to_string())),
                    found => audit.notices.push(found),
                }
            }
        }
        let mut said = foldhash::HashSet::default();
        audit.faults.retain(|fault| said.insert(fault.brief()));
        Ok(audit)
    }
}

fn read_checked(path: &Path, digest: &str) -> Result<(Vec<u8>, Place)> {
    let advice = "restore the file from a copy, or wait if the folder is still being synced";
    let bytes = std::fs::read(path).cannot("read", path).map_err(|error| error.hint(advice))?;
    if disk::digest(&bytes) != digest {
        return Err(changed(path).hint(advice));
    }
    Ok((bytes, Place::file(path)))
}

fn changed(path: &Path) -> Error {
    let name = path.file_name().unwrap_or_default().display();
    Error::new(format!("{name} has changed since it was frozen: its digest differs")).at(Place::file(path))
}
