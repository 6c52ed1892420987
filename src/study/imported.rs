//! Journals that are written whole, for a study that is being made from codes given elsewhere.

use std::io::{self, BufWriter, Write};

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::entries::CoderEntry;
use super::{CoderName, Label, Part, Recorded, RowId, Source, Study, disk};
use crate::codebook::{Affects, Answer};
use crate::text::{Error, Result};

/// The part of a key's line that names its card and its row.
#[derive(Deserialize)]
struct KeyNames {
    card: Label,
    id: RowId,
}

impl Study {
    /// Each row's card, in a fraction of the memory that the whole key takes.
    pub(crate) fn labels_by_id(&self) -> Result<HashMap<RowId, Label>> {
        let key: Vec<KeyNames> = self.read_lines(Part::Key)?;
        Ok(key.into_iter().map(|names| (names.id, names.card)).collect())
    }

    /// Writes and seals the journal of the coder in this seat, counted from 1, who was dealt every
    /// card. Each card has one answer at most. No answer is kept in memory.
    pub fn import_journal(
        &self,
        seat: usize,
        coder: &CoderName,
        answers: impl IntoIterator<Item = (Label, Answer)>,
        source: &Source,
    ) -> Result<()> {
        let texts = self.texts()?;
        let mut seals = Vec::new();
        let entry = |(label, answer): (Label, Answer)| {
            let card = texts.position(&label).ok_or_else(|| Error::new(format!("{label} is not a card")))?;
            let entry = self.answer_entry(card, &answer, source)?;
            let is_complete = Recorded::of(&entry, &self.codebook, &Affects::new())?.is_complete();
            Ok((entry, is_complete))
        };
        let mut refusal: Option<Error> = None;
        let written = disk::write_whole_with(&self.journal_path(coder), |file| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            out.write_all(&disk::lines([self.header(coder, seat)]))?;
            let mut ids = Vec::new();
            let mut complete = HashSet::default();
            let mut hasher = blake3::Hasher::new();
            for entry in answers.into_iter().map(entry) {
                let (entry, is_complete) =
                    entry.map_err(|fault| io::Error::other(refusal.insert(fault).brief()))?;
                ids.push(entry.id);
                complete.extend(is_complete.then(|| entry.card.clone()));
                hasher.update(&disk::lines([&entry]));
                out.write_all(&disk::lines([CoderEntry::Answer(entry)]))?;
            }
            let skipped = texts.labels().filter(|label| !complete.contains(*label)).cloned().collect();
            let seal = self.seal_entry(ids, hasher.finalize().to_string(), texts.labels().len(), skipped);
            seals.push(seal.id);
            out.write_all(&disk::lines([CoderEntry::Seal(seal)]))?;
            out.flush()
        });
        refusal.map_or(written, Err)?;
        self.note_seals(coder, seat, &seals)
    }
}
