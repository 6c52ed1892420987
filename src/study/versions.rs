//! Every codebook that a study has had, and what separates any two of them.
//!
//! A codebook is known by its digest. Amending back to an earlier text therefore returns to that very
//! version, and the answers given under it count again.

use foldhash::HashMap;

use super::history::Declared;
use super::{Change, Part, Study, codebook_version};
use crate::codebook::{Affected, Affects, Codebook, Rewordings, add_affected};
use crate::text::Place;

/// A tree: each version hangs from the one that it first amended.
#[derive(Clone, Debug, Default)]
pub(super) struct Versions {
    versions: Vec<Version>,
    amendments: Vec<Amendment>,
    rewordings: Rewordings,
}

#[derive(Clone, Debug)]
struct Version {
    digest: String,
    parent: Option<usize>,
    /// `None` where this copy lacks the file.
    codebook: Option<Codebook>,
}

#[derive(Clone, Debug)]
struct Amendment {
    from: usize,
    to: usize,
    declared: Affects,
    /// Format 1 recorded all that an amendment affects, and comparing the texts must add nothing.
    is_format_1: bool,
}

/// What the study records of an amendment.
#[derive(Clone, Copy)]
pub(super) enum Record<'a> {
    Declared(&'a Declared),
    Format1(&'a Affects),
}

impl Versions {
    pub fn read(study: &Study) -> Self {
        let load = |digest: &str| {
            let (bytes, _) = study.read_version(Part::Codebook, digest).ok()?;
            Codebook::parse(&String::from_utf8_lossy(&bytes), &Place::file("")).ok()
        };
        let mut versions = Self::default();
        let first = study.manifest_codebook(1);
        versions.versions.push(Version { codebook: load(&first), digest: first, parent: None });
        let mut add = |from: &str, to: String, change: &Change| {
            if let Change::Amended { affects, declared, .. } = change {
                let codebook = load(&to);
                versions.add(
                    from,
                    to,
                    codebook,
                    declared.as_ref().map_or(Record::Format1(affects), Record::Declared),
                );
            }
        };
        for (before, revision) in study.manifest.revisions.iter().enumerate().skip(1) {
            add(&study.manifest_codebook(before), study.manifest_codebook(before + 1), &revision.change);
        }
        let last_in_manifest = study.manifest_codebook(study.manifest.revisions.len());
        for entry in &study.history.later {
            if let Some(to) = entry.revision.digests.get(&Part::Codebook) {
                let parent = study.history.parent(entry);
                let from = parent.and_then(|parent| parent.revision.digests.get(&Part::Codebook));
                add(from.unwrap_or(&last_in_manifest), to.clone(), &entry.revision.change);
            }
        }
        versions
    }

    pub fn add(&mut self, from: &str, to: String, codebook: Option<Codebook>, record: Record) {
        let from = self.position(from).unwrap_or_default();
        let to = self.position(&to).unwrap_or_else(|| {
            self.versions.push(Version { digest: to, parent: Some(from), codebook });
            self.versions.len() - 1
        });
        let (declared, is_rest_reworded) = match record {
            Record::Declared(declared) => (declared.affects.clone(), declared.wording_only),
            Record::Format1(affects) => (affects.clone(), true),
        };
        if is_rest_reworded
            && let (Some(old), Some(new)) = (&self.versions[from].codebook, &self.versions[to].codebook)
        {
            self.rewordings.add(old, new, &declared);
        }
        self.amendments.push(Amendment {
            from,
            to,
            declared,
            is_format_1: matches!(record, Record::Format1(_)),
        });
    }

    fn position(&self, digest: &str) -> Option<usize> {
        self.versions.iter().position(|version| version.digest == digest)
    }

    pub fn contains(&self, digest: &str) -> bool {
        self.position(digest).is_some()
    }

    pub fn codebook(&self, digest: &str) -> Option<&Codebook> {
        self.versions[self.position(digest)?].codebook.as_ref()
    }

    pub fn codebooks(&self) -> impl Iterator<Item = &Codebook> {
        self.versions.iter().filter_map(|version| version.codebook.as_ref())
    }

    /// By the digest of each version, which of the answers given under it do not count under `current`.
    pub fn affects(&self, current: &str) -> HashMap<String, Affects> {
        let between = |from: usize| {
            Some((self.versions[from].digest.clone(), self.between(from, self.position(current)?)?))
        };
        (0..self.versions.len()).filter_map(between).collect()
    }

    /// The version and those that it descends from, nearest first.
    fn lineage(&self, version: usize) -> Vec<usize> {
        std::iter::successors(Some(version), |&version| self.versions[version].parent).collect()
    }

    fn between(&self, from: usize, to: usize) -> Option<Affects> {
        let from_line = self.lineage(from);
        let to_line = self.lineage(to);
        let is_recorded_whole = |version: &&usize| {
            self.amendments.iter().any(|amendment| amendment.is_format_1 && amendment.to == **version)
        };
        let mut on_the_way = to_line.iter().take_while(|version| **version != from);
        let start = match on_the_way.find(is_recorded_whole) {
            Some(&version) if to_line.contains(&from) => version,
            _ => from,
        };
        let old = self.versions[start].codebook.as_ref()?;
        let new = self.versions[to].codebook.as_ref()?;
        let mut affects = old.affected_by(new, &self.rewordings);
        let is_restored = start == from && affects.is_empty() && old.has_same_guide(new);
        for amendment in &self.amendments {
            let lies_between = if self.versions[amendment.to].parent == Some(amendment.from) {
                from_line.contains(&amendment.to) != to_line.contains(&amendment.to)
            } else {
                // It went back to a version that the study had had before.
                from_line.contains(&amendment.from)
                    && !to_line.contains(&amendment.from)
                    && to_line.contains(&amendment.to)
            };
            // What was declared of a new guide lapses once the old guide is back.
            if lies_between && !(is_restored && self.changed_guide(amendment)) {
                for (id, affected) in &amendment.declared {
                    let affected = match (new.questions.iter().any(|question| question.id == *id), affected) {
                        (false, _) => Affected::Dropped,
                        (true, Affected::Dropped) => Affected::All,
                        (true, affected) => affected.clone(),
                    };
                    add_affected(&mut affects, id, affected);
                }
            }
        }
        Some(affects)
    }

    fn changed_guide(&self, amendment: &Amendment) -> bool {
        let [old, new] =
            [amendment.from, amendment.to].map(|version| self.versions[version].codebook.as_ref());
        old.zip(new).is_some_and(|(old, new)| !old.has_same_guide(new))
    }
}

impl Study {
    /// The digest of the codebook at one of the manifest's revisions. A kit of format 1 has only the
    /// last one's, so its earlier versions go by their numbers.
    pub(super) fn manifest_codebook(&self, revision: usize) -> String {
        let revisions = &self.manifest.revisions;
        let version = codebook_version(revisions, revision);
        let mut of_version =
            (1..=revisions.len()).filter(|&other| codebook_version(revisions, other) == version);
        let digest = of_version.find_map(|other| revisions[other - 1].digests.get(&Part::Codebook));
        digest.cloned().unwrap_or_else(|| format!("version {version}"))
    }

    /// Which values given under that codebook no longer count. `None` if this copy does not know it.
    pub(super) fn affects_since(&self, codebook: &str, revision: usize) -> Option<&Affects> {
        self.affects.get(codebook).or_else(|| {
            let is_numbered = revision <= self.manifest.revisions.len();
            let version = codebook_version(&self.manifest.revisions, revision);
            is_numbered.then(|| self.affects.get(&format!("version {version}")))?
        })
    }

    /// A revision of this copy at which that codebook stood: `revision` itself if it is one.
    pub(super) fn revision_with(&self, codebook: &str, revision: usize) -> usize {
        let revision = revision.clamp(1, self.revision());
        if self.codebook_digest_at(revision) == Some(codebook) {
            return revision;
        }
        let mut revisions = 1..=self.revision();
        revisions.find(|&other| self.codebook_digest_at(other) == Some(codebook)).unwrap_or(revision)
    }

    fn codebook_digest_at(&self, revision: usize) -> Option<&str> {
        let mut newest_first = self.history()[..revision].iter().rev();
        newest_first.find_map(|revision| revision.digests.get(&Part::Codebook)).map(String::as_str)
    }
}
