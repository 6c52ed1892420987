//! Which files belong to a study, and which it was made from.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::copies::MergedLog;
use super::disk::Lock;
use super::journal::Entry;
use super::manifest::MANIFEST;
use super::{Part, Study};
use crate::text::Result;

const INPUTS: &str = "inputs.jsonl";
const FOLDERS: [&str; 6] = ["coders", "reviewers", "packs", "seals", "revisions", ".locks"];
const FILES: [&str; 6] = [MANIFEST, INPUTS, "revisions.jsonl", "log.jsonl", ".gitattributes", ".gitignore"];

/// A line of `inputs.jsonl`: a file that went into the study and that its design does not name.
#[derive(Serialize, Deserialize)]
struct Input {
    /// As it was named.
    input: String,
}

impl Entry for Input {}

impl Study {
    /// The folder of the study that keeps a file at this absolute path, or will once it has something
    /// to write there. It knows a damaged study too.
    pub fn owner_of(path: &Path) -> Option<&Path> {
        let owns = |folder: &&Path| {
            let Ok(inside) = path.strip_prefix(folder) else { return false };
            let first = inside.iter().next().unwrap_or_default().to_string_lossy().to_lowercase();
            is_own_name(&first) && folder.join(MANIFEST).is_file()
        };
        path.ancestors().skip(1).find(owns)
    }

    /// The places where the files that the study was made from may be.
    pub fn inputs(&self) -> Result<Vec<PathBuf>> {
        let design = self.design()?;
        let recorded = design
            .recipe
            .iter()
            .flat_map(|recipe| recipe.files.iter().chain(recipe.joins.iter().map(|join| &join.file)));
        let mut inputs = Vec::new();
        for file in recorded {
            inputs.push(file.path.clone());
            inputs.extend(file.from_study.iter().map(|way| self.folder.join(way)));
        }
        let noted = MergedLog::<Input>::read(&self.folder.join(INPUTS))?.entries;
        for named in design.sources.into_iter().chain(noted.into_iter().map(|(_, noted)| noted.input)) {
            inputs.extend([self.folder.join("..").join(&named), named.into()]);
        }
        Ok(inputs)
    }

    /// Adds to [`Self::inputs`] those of the paths that exist. It comes after work that has been
    /// done, so a failure here must not be reported as that work's.
    pub fn note_inputs<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) {
        let files = paths.into_iter().filter(|path| path.exists());
        let inputs: Vec<Input> = files.map(|path| Input { input: path.display().to_string() }).collect();
        if !inputs.is_empty() {
            let _ = Lock::take_briefly(&self.folder, "inputs")
                .and_then(|lock| MergedLog::read(&self.folder.join(INPUTS))?.append(lock, inputs));
        }
    }
}

fn is_own_name(name: &str) -> bool {
    let revision = name.split('.').nth(1).and_then(|number| number.parse().ok()).unwrap_or(1);
    FOLDERS.contains(&name)
        || FILES.contains(&name)
        || Part::ALL.iter().any(|part| part.file_name(revision) == name)
}
