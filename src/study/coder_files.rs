//! Sealed journals read on their own, with no study around them.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use index_vec::IndexVec;

use super::entries::{CoderEntry, Header, SealEntry};
use super::fold::{Latest, check_seal, latest};
use super::journal::Journal;
use super::seats::read_header;
use super::{Coder, KeyEntry, Label, Recorded, Revealed, RowId, Standing};
use crate::codebook::{Codebook, Question};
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

struct SealedFile {
    header: Header,
    seal: SealEntry,
    journal: Journal<CoderEntry>,
}

impl SealedFile {
    fn read(path: &Path) -> Result<Self> {
        if path.is_file() && !is_journal(path) {
            return Err(Error::new("this is not a coder's journal").at(Place::file(path)).hint(
                "name a study, or files from its `coders` folder; `blindcode import` reads other layouts",
            ));
        }
        let (header, journal) = (read_header(path)?, Journal::read(path)?);
        let Some((line, CoderEntry::Seal(seal))) = journal.lines.last().map(|line| (line, &line.entry))
        else {
            let error =
                Error::new(format!("`{}` has not sealed, so their answers stay hidden", header.coder));
            return Err(error.at(Place::file(path)));
        };
        check_seal(seal, line, &journal)?;
        Ok(Self { header, seal: seal.clone(), journal })
    }

    /// The last entry for each of `cards`. The file does not say what amendments took back, so
    /// values that no longer fit the codebook are left out.
    fn coder(&self, codebook: &Codebook, cards: &[Label]) -> Result<Coder> {
        let latest = latest(&self.journal, cards)?;
        let record = |latest: Option<Latest>| {
            let entry = latest?.entry;
            let read = |question: &Question| question.read(entry.values.get(&question.id)?).ok();
            let mut replies: Vec<_> =
                codebook.questions.iter().map(|question| read(question).unwrap_or_default()).collect();
            codebook.settle(&mut replies);
            Some(Recorded::of(entry, replies, Vec::new()))
        };
        let answers: IndexVec<_, _> = latest.into_iter().map(record).collect();
        let assigned = answers.iter().map(Option::is_some).collect();
        Ok(Coder { name: self.header.coder.clone(), standing: Standing::Sealed, assigned, answers })
    }
}

impl Revealed {
    /// The answers in sealed journals of one study. There is no design, key or ruling.
    pub fn from_coder_files(paths: &[PathBuf]) -> Result<Self> {
        let files = paths.iter().map(|path| SealedFile::read(path)).collect::<Result<Vec<_>>>()?;
        let Some(newest) = files.iter().max_by_key(|file| file.seal.revision).filter(|_| files.len() > 1)
        else {
            return Err(Error::usage("it takes two coders' files to compare"));
        };
        for (position, file) in files.iter().enumerate() {
            let fault = if file.header.study != files[0].header.study {
                format!("this journal is from another study than {}", paths[0].display())
            } else if files[..position].iter().any(|other| other.header.coder == file.header.coder) {
                format!("this is a second journal of `{}`", file.header.coder)
            } else if file.seal.codebook != newest.seal.codebook {
                "this journal was sealed under an earlier codebook; only the study knows what still counts"
                    .to_owned()
            } else {
                continue;
            };
            return Err(Error::new(fault).at(Place::file(&file.journal.path)));
        }
        let codebook = Codebook::of("", newest.seal.questions.clone())?;
        let entries = files.iter().flat_map(|file| &file.journal.lines);
        let cards: BTreeSet<&Label> = entries.filter_map(|line| line.entry.card()).collect();
        let cards: Vec<Label> = cards.into_iter().cloned().collect();
        let key = cards
            .iter()
            .map(|card| KeyEntry { card: card.clone(), ..KeyEntry::new(RowId::new(card.as_str())) });
        Ok(Self {
            id: newest.header.study.clone(),
            key: key.collect(),
            coders: files.iter().map(|file| file.coder(&codebook, &cards)).collect::<Result<_>>()?,
            codebook,
            ..Self::default()
        })
    }
}
