//! Short names for things that two copies of a study must recognise as the same.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Card;

/// Names one entry of a journal in every copy of the study. Format 1 wrote none, which reads as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(u64);

/// A digest of what a card shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Fingerprint(u64);

impl EntryId {
    pub(super) fn random() -> Self {
        Self(rand::random::<u64>().max(1))
    }

    /// The id of an entry that was written without one.
    pub(super) fn of_content(bytes: &[u8]) -> Self {
        Self(first_word(blake3::hash(bytes)))
    }

    pub(super) fn is_unset(self) -> bool {
        self == Self::default()
    }
}

impl Fingerprint {
    /// `None` for a card whose text has not been attached.
    pub fn of(card: &Card) -> Option<Self> {
        let mut hasher = blake3::Hasher::new();
        for text in card.sections.iter().flat_map(|section| [&section.title, &section.text]) {
            hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
        }
        (!card.sections.is_empty()).then(|| Self(first_word(hasher.finalize())))
    }
}

fn first_word(hash: blake3::Hash) -> u64 {
    u64::from_be_bytes(*hash.as_bytes().first_chunk().expect("a digest has 32 bytes"))
}

macro_rules! written_in_hex {
    ($($name:ident),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(out, "{:016x}", self.0)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let digits = compact_str::CompactString::deserialize(input)?;
                u64::from_str_radix(&digits, 16).map(Self).map_err(serde::de::Error::custom)
            }
        }
    )*};
}

written_in_hex!(EntryId, Fingerprint);
