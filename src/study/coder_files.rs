//! Sealed journals read on their own, with no study around them.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use index_vec::{IndexVec, index_vec};

use super::coder_journal::{CoderJournal, Merged, read_header};
use super::entries::{AnswerEntry, Header, SealEntry};
use super::fold::{Candidate, choose};
use super::ids::EntryId;
use super::{Access, Coder, KeyEntry, Label, Recorded, Revealed, RowId, Standing, Study, by_label};
use crate::codebook::{Affects, Codebook};
use crate::model::CardIndex;
use crate::text::{Error, Place, Result};

/// Whether the file starts as a coder's journal does.
pub fn is_journal(path: &Path) -> bool {
    starts_with(path, b"{\"journal\":")
}

/// Whether the file starts as a coder's or a reviewer's journal does, or as a study's log.
pub fn is_study_journal(path: &Path) -> bool {
    is_journal(path) || starts_with(path, b"{\"rulings\":") || starts_with(path, b"{\"at\":\"")
}

fn starts_with(path: &Path, wanted: &[u8]) -> bool {
    let mut start = vec![0; wanted.len()];
    // Reading from a pipe would use its bytes up.
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == wanted
}

struct SealedFile<'a> {
    path: &'a Path,
    header: Header,
    seal: SealEntry,
    journal: CoderJournal,
}

impl<'a> SealedFile<'a> {
    fn read(path: &'a Path) -> Result<Self> {
        if path.is_file() && !is_journal(path) {
            return Err(Error::new("this is not a coder's journal").at(Place::file(path)).hint(
                "name a study, or files from its `coders` folder; `blindcode import` reads other layouts",
            ));
        }
        let header = read_header(path)?;
        let journal = Merged::read(path, &[])?.journal;
        let retracted = journal.retracted();
        let live = journal.answers.iter().map(|(answer, _)| answer.id).filter(|id| !retracted.contains(id));
        let live: HashSet<EntryId> = live.collect();
        let covers_all = |seal: &&SealEntry| seal.answers.iter().copied().collect::<HashSet<_>>() == live;
        let seal = journal.seals.iter().rfind(covers_all).cloned().ok_or_else(|| {
            Error::new(format!("`{}` has not sealed, so their answers stay hidden", header.coder))
                .at(Place::file(path))
        })?;
        Ok(Self { path, header, seal, journal })
    }

    fn answers(&self) -> impl Iterator<Item = &AnswerEntry> {
        self.seal.answers.iter().filter_map(|&id| self.journal.answer(id))
    }

    /// The file does not say what amendments took back. So an answer that another stands in for is
    /// left out unless it was given under the seal's codebook, as is any value that no longer fits.
    fn coder(&self, codebook: &Codebook, key: &IndexVec<CardIndex, KeyEntry>) -> Result<Coder> {
        let positions = by_label(key);
        let stood_in_for: HashSet<&EntryId> = self.answers().flat_map(|entry| &entry.stands_in_for).collect();
        let mut by_card = BTreeMap::<CardIndex, Vec<Candidate>>::new();
        for entry in self.answers() {
            if entry.codebook == self.seal.codebook || !stood_in_for.contains(&entry.id) {
                let mut fitting = entry.clone();
                fitting.values.retain(|id, value| {
                    codebook
                        .position(id)
                        .is_some_and(|question| codebook.questions[question].read(value).is_ok())
                });
                let recorded =
                    Recorded { owed: Vec::new(), ..Recorded::of(&fitting, codebook, &Affects::new())? };
                by_card.entry(positions[&entry.card]).or_default().push(Candidate { entry, recorded });
            }
        }
        let mut answers = index_vec![None; key.len()];
        for (card, candidates) in by_card {
            answers[card] = choose(card, candidates, &HashSet::default(), codebook).recorded;
        }
        let assigned = answers.iter().map(Option::is_some).collect();
        Ok(Coder { name: self.header.coder.clone(), standing: Standing::Sealed, assigned, answers })
    }

    /// The folder of the study that the file lies in, unless that is a kit.
    fn study_around(&self) -> Option<PathBuf> {
        let folder = Study::owner_of(&self.path.canonicalize().ok()?)?.to_owned();
        let is_kit = Study::open(&folder).is_ok_and(|study| study.kit_for().is_some());
        (!is_kit).then_some(folder)
    }
}

impl Revealed {
    /// The answers in sealed journals of one study. There is no design, key or ruling. A journal that
    /// lies in its study is behind that study's gate.
    pub fn from_coder_files(paths: &[PathBuf], access: Access) -> Result<Self> {
        let files = paths.iter().map(|path| SealedFile::read(path)).collect::<Result<Vec<_>>>()?;
        if files.len() < 2 {
            return Err(Error::usage("it takes two coders' files to compare"));
        }
        let newest = files.iter().max_by_key(|file| file.seal.revision).unwrap_or(&files[0]);
        let mut texts = BTreeMap::<&Label, _>::new();
        for (position, file) in files.iter().enumerate() {
            let mut has_other_text = false;
            for entry in file.answers() {
                let known = texts.entry(&entry.card).or_insert(entry.text);
                *known = known.or(entry.text);
                has_other_text |= entry.text.is_some() && entry.text != *known;
            }
            let fault = if file.header.study != files[0].header.study {
                format!("this journal is from another study than {}", paths[0].display())
            } else if files[..position].iter().any(|other| other.header.coder == file.header.coder) {
                format!("this is a second journal of `{}`", file.header.coder)
            } else if file.seal.codebook != newest.seal.codebook {
                "this journal was sealed under an earlier codebook; only the study knows what still counts"
                    .to_owned()
            } else if has_other_text {
                "one label stands for different cards here; only the study knows which answers count"
                    .to_owned()
            } else {
                continue;
            };
            return Err(Error::new(fault).at(Place::file(file.path)));
        }
        for folder in files.iter().filter_map(SealedFile::study_around).collect::<HashSet<_>>() {
            let study = Study::open(&folder)?;
            study.pass_gate(&study.status()?, access)?;
        }
        let codebook = Codebook::of("", newest.seal.questions.clone())?;
        let entry =
            |card: &Label| KeyEntry { card: card.clone(), ..KeyEntry::new(RowId::new(card.as_str())) };
        let key = texts.into_keys().map(entry).collect();
        Ok(Self {
            id: newest.header.study.clone(),
            coders: files.iter().map(|file| file.coder(&codebook, &key)).collect::<Result<_>>()?,
            key,
            codebook,
            ..Self::default()
        })
    }
}
