//! Card labels, row ids and coders' names: all text, and never to be mixed up.

use std::fmt;
use std::str::FromStr;

use compact_str::{CompactString, format_compact};
use serde::{Deserialize, Serialize};

use crate::text::{Error, Result, one_line};

/// A card's neutral name, such as `k7f-017`. Every seat and journal repeats it, so it is stored inline.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Label(CompactString);

/// A row's id in its population, digit for digit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RowId(CompactString);

/// The name of a coder or reviewer: any one line of text. [`Self::file_name`] makes it a file's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct CoderName(String);

macro_rules! shown_as_text {
    ($($name:ty),*) => {$(
        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(&self.0)
            }
        }
    )*};
}

shown_as_text!(Label, RowId, CoderName);

impl Label {
    pub fn new(tag: &str, number: usize) -> Self {
        Self(format_compact!("{tag}-{number:03}"))
    }

    /// The study's tag, if this has the form of a label.
    pub fn tag(&self) -> Option<&str> {
        self.0
            .split_once('-')
            .filter(|(tag, number)| tag.len() == 3 && number.parse::<usize>().is_ok())
            .map(|(tag, _)| tag)
    }

    /// A label as someone typed it.
    pub fn typed(text: &str) -> Self {
        Self(text.trim().to_lowercase().into())
    }
}

impl RowId {
    pub fn new(id: impl Into<CompactString>) -> Self {
        Self(id.into())
    }
}

impl CoderName {
    const LONGEST: usize = 200;
    const LONGEST_FILE_STEM: usize = 64;

    /// Whether the two would be one file where file names ignore letter case.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.0.to_lowercase() == other.0.to_lowercase()
    }

    /// The name itself where every system takes it as a file's name. Otherwise its letters and
    /// digits, with a digest that tells it from similar names.
    pub fn file_stem(&self) -> String {
        if self.is_portable() {
            return self.0.clone();
        }
        let start = &self.0[..self.0.floor_char_boundary(Self::LONGEST_FILE_STEM / 2)];
        let digest = blake3::hash(self.0.to_lowercase().as_bytes()).to_hex();
        format!("{}-{}", start.replace(|c: char| !c.is_alphanumeric(), "_"), &digest[..12])
    }

    /// The name of this person's journal in a study's folders.
    pub fn file_name(&self) -> String {
        self.file_stem() + ".jsonl"
    }

    fn is_portable(&self) -> bool {
        let stem = self.0.split('.').next().unwrap_or_default().to_lowercase();
        let is_windows_device = matches!(stem.as_str(), "con" | "prn" | "aux" | "nul")
            || matches!(stem.as_bytes(), [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']);
        self.0.starts_with(char::is_alphanumeric)
            && self.0.chars().all(|c| c.is_alphanumeric() || "-_.@+ ".contains(c))
            && self.0.len() <= Self::LONGEST_FILE_STEM
            && !is_windows_device
    }
}

impl FromStr for CoderName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = name.trim();
        if (1..=Self::LONGEST).contains(&name.chars().count()) && one_line(name) == name {
            return Ok(Self(name.to_owned()));
        }
        Err(Error::usage(format!("`{name}` cannot be a name"))
            .hint(format!("a name is one line of up to {} characters", Self::LONGEST)))
    }
}

impl TryFrom<String> for CoderName {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_has_a_file_of_its_own_inside_the_folder() {
        let file = |name: &str| name.parse::<CoderName>().unwrap().file_name();
        assert_eq!(file("Zoë B."), "Zoë B..jsonl");
        let names = ["llama3:8b", "llama3/8b", "../up", "con", "Ann O'Neil", &"é".repeat(200)];
        let files: std::collections::BTreeSet<String> = names.into_iter().map(file).collect();
        assert_eq!(files.len(), names.len());
        for file in files {
            let stem = file.strip_suffix(".jsonl").unwrap();
            assert!(
                stem.len() <= 64 && stem.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)),
                "{file}"
            );
        }
    }
}
