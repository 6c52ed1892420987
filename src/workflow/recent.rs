//! What blindcode remembers between runs: recent studies.
//!
//! It remembers no name. Two people may share an account, and a name that is offered is accepted unread.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::study::{Study, write_whole};
use crate::text::{Error, IoContext, Result};

const MOST_STUDIES: usize = 30;

/// `BLINDCODE_HOME`, or else the system's place for a user's data.
pub fn data_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("BLINDCODE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let usual = || Some(directories::ProjectDirs::from("", "", "blindcode")?.data_dir().to_owned());
    let folder = chosen.or_else(usual).ok_or_else(|| {
        Error::new("this user has no home folder")
            .hint("set BLINDCODE_HOME to a folder for blindcode's own files")
    })?;
    std::fs::create_dir_all(&folder).cannot("create", &folder)?;
    Ok(folder)
}

/// A convenience, so no failure to read or keep it ever stops the work.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recent {
    /// The latest first.
    pub studies: Vec<PathBuf>,
}

impl Recent {
    /// Leaves out studies that are no longer there.
    pub fn load() -> Self {
        let bytes = Self::path().and_then(|path| std::fs::read(path).ok());
        let mut recent: Self =
            bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        recent.studies.retain(|folder| folder.is_dir());
        recent
    }

    /// The same, led by the study that the program was started in, if any.
    pub fn with_current_folder() -> Self {
        if Study::open(Path::new(".")).is_ok() {
            Self::add(Path::new("."));
        }
        Self::load()
    }

    /// Puts the study first on the list.
    pub fn add(study: &Path) {
        let Ok(study) = study.canonicalize() else { return };
        let mut recent = Self::load();
        recent.studies.retain(|other| *other != study);
        recent.studies.insert(0, study);
        recent.studies.truncate(MOST_STUDIES);
        if let (Some(path), Ok(bytes)) = (Self::path(), serde_json::to_vec_pretty(&recent)) {
            let _ = write_whole(&path, &bytes);
        }
    }

    fn path() -> Option<PathBuf> {
        data_folder().ok().map(|folder| folder.join("recent.json"))
    }
}
