//! Finds the codebook that a user names.

use std::path::Path;

use crate::codebook::Codebook;
use crate::study::Study;
use crate::text::Result;

/// A bundled codebook, a TOML file, or the current codebook of a study.
pub fn load(name_or_path: &Path) -> Result<Codebook> {
    match Codebook::load(name_or_path) {
        Err(_) if name_or_path.is_dir() => Ok(Study::open(name_or_path)?.codebook().clone()),
        loaded => loaded,
    }
}
