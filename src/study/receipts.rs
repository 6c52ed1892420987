//! `seals/NAME.jsonl`: a receipt for each seal. A journal that loses its seal cannot show that itself.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::copies::{MergedLog, journals_in};
use super::disk::Lock;
use super::ids::EntryId;
use super::journal::{Entry, Journal};
use super::{CoderName, Study};
use crate::text::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub coder: CoderName,
    pub seat: usize,
    pub seal: EntryId,
}

impl Entry for Receipt {}

impl Study {
    fn receipts_folder(&self) -> PathBuf {
        self.folder.join("seals")
    }

    /// Everyone's, each as often as there are copies of it. A damaged file goes among the `faults`.
    pub(super) fn receipts(&self, faults: &mut Vec<Error>) -> Result<Vec<Receipt>> {
        let mut receipts = Vec::new();
        for path in journals_in(&self.receipts_folder())? {
            match Journal::<Receipt>::read(&path) {
                Ok(file) => receipts.extend(file.lines.into_iter().map(|line| line.entry)),
                Err(fault) => faults.push(fault),
            }
        }
        Ok(receipts)
    }

    /// Writes a receipt for each of these seals that has none.
    pub(super) fn note_seals(&self, coder: &CoderName, seat: usize, seals: &[EntryId]) -> Result<()> {
        if seals.is_empty() {
            return Ok(());
        }
        let lock = Lock::take_briefly(&self.folder, &format!("seals-{}", coder.file_stem()))?;
        let path = self.receipts_folder().join(coder.file_name());
        let log = MergedLog::read_where(&path, |receipt: &Receipt| receipt.coder == *coder)?;
        let new = seals.iter().filter(|&&seal| log.entries.iter().all(|(_, receipt)| receipt.seal != seal));
        let new: Vec<Receipt> = new.map(|&seal| Receipt { coder: coder.clone(), seat, seal }).collect();
        log.append(lock, new)
    }
}
