//! Which files belong to a study, and which it was made from.

use std::path::{Path, PathBuf};

use super::manifest::MANIFEST;
use super::{Part, Study};
use crate::text::Result;

const FOLDERS: [&str; 6] = ["coders", "reviewers", "packs", "seals", "revisions", ".locks"];
const FILES: [&str; 5] = [MANIFEST, "revisions.jsonl", "log.jsonl", ".gitattributes", ".gitignore"];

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
        for source in &design.sources {
            inputs.extend([source.into(), self.folder.join("..").join(source)]);
        }
        Ok(inputs)
    }
}

fn is_own_name(name: &str) -> bool {
    let revision = name.split('.').nth(1).and_then(|number| number.parse().ok()).unwrap_or(1);
    FOLDERS.contains(&name)
        || FILES.contains(&name)
        || Part::ALL.iter().any(|part| part.file_name(revision) == name)
}
