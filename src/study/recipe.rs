//! What it takes to replay a draw.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Card, Change, Method, Part, RowId, Study, disk};
use crate::codebook::{Question, SectionSpec};
use crate::draw::Start;
use crate::population::ReadOptions;
use crate::text::{self, FieldList, FieldPath, IoContext, Place};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    pub files: Vec<RecordedFile>,
    pub joins: Vec<JoinSpec<RecordedFile>>,
    pub plan: Plan,
    /// The plan's seed, or the fresh one that it was given.
    pub seed: u64,
    /// What the cards show, and the question of each of the plan's rules. They are kept as they
    /// stood at the draw, since an amendment may change the codebook's.
    pub sections: Vec<SectionSpec>,
    pub rule_questions: Vec<Question>,
    /// A sample that the walk did not select: each id, once for each hit.
    pub adopted: Option<Vec<RowId>>,
    /// How many times the plan's size the sample has been extended to.
    pub times: u64,
}

impl Recipe {
    /// Where a stratum's walk starts, before any extension.
    pub fn start(&self, stratum: &str) -> Start {
        self.plan.start.unwrap_or_else(|| Start::seeded(self.seed, stratum))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedFile {
    /// As it was named.
    pub path: PathBuf,
    /// The way to it from the study's folder, unless it was a stream.
    pub from_study: Option<PathBuf>,
    pub digest: String,
}

/// A file that adds fields to the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JoinSpec<File> {
    pub file: File,
    /// The fields that match rows; the id's where empty.
    pub key: Vec<FieldPath>,
}

/// The choices that decide which rows are drawn and what is kept of them: one for each flag.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub reading: ReadOptions,
    /// Empty for `id`, or the row number where no row has that.
    pub id: Vec<FieldPath>,
    pub filters: Vec<String>,
    pub method: Option<Method>,
    pub weight: Option<FieldPath>,
    pub strata: Option<FieldList>,
    pub size: Option<SampleSize>,
    pub quotas: Vec<(String, Quota)>,
    pub order: Order,
    pub seed: Option<u64>,
    pub start: Option<Start>,
    /// A question's id, and the field with its rule's values.
    pub rules: Vec<(String, FieldPath)>,
    pub aliases: Vec<(String, String)>,
    pub groups: Vec<FieldPath>,
    pub show: Vec<FieldPath>,
    pub attach_later: bool,
    /// Draw although a shown field gives a rule away.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub allow_giveaway: bool,
}

impl Plan {
    /// The fields whose values make the strata.
    pub fn strata_fields(&self) -> &[FieldPath] {
        self.strata.as_ref().map_or(&[], FieldList::fields)
    }

    /// The plan without the choices that were given as empty text, which is how a recode drops one.
    pub fn without_blanks(mut self) -> Self {
        self.strata.take_if(|strata| strata.fields().is_empty());
        self.weight.take_if(|field| field.as_str().is_empty());
        self.reading.jq.take_if(|filter| filter.trim().is_empty());
        self.filters.retain(|condition| !condition.trim().is_empty());
        self.groups.retain(|field| !field.as_str().is_empty());
        self
    }

    pub fn method(&self) -> Method {
        let by_weight = self.weight.is_some() && !matches!(self.size, Some(SampleSize::Every(_)));
        self.method.unwrap_or(if by_weight { Method::Pps } else { Method::Equal })
    }
}

/// The size of the sample in the strata that have no quota.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SampleSize {
    Hits(u64),
    Every(u64),
    /// Enough hits for this margin, in percentage points.
    Margin(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quota {
    Hits(u64),
    All,
}

impl FromStr for Quota {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().parse() {
            Ok(0) => Err("a stratum needs at least one card; leave it out of the population with --where"),
            Ok(hits) => Ok(Self::Hits(hits)),
            Err(_) if text.trim().eq_ignore_ascii_case("all") => Ok(Self::All),
            Err(_) => Err("expected a number of cards, or `all`"),
        }
    }
}

impl fmt::Display for Quota {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hits(hits) => hits.fmt(out),
            Self::All => out.write_str("all"),
        }
    }
}

/// The order of the walk.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// The file's for every k-th row; otherwise the first rule's class, then a seeded hash of the id.
    #[default]
    Usual,
    File,
    By(Vec<FieldPath>),
}

impl Study {
    /// Whether text that did not come from the population has been put on the cards.
    pub(crate) fn has_attached_text(&self) -> bool {
        self.history().iter().any(|revision| matches!(revision.change, Change::TextAttached { .. }))
    }

    /// The cards whether or not they match their digest, so that a replay can name those that changed.
    pub(crate) fn cards_unchecked(&self) -> text::Result<Vec<Card>> {
        let Some(digest) = self.digest_of(Part::Cards) else { return self.cards() };
        let path = self.paths_of(Part::Cards, digest).swap_remove(0);
        let bytes = std::fs::read(&path).cannot("read", &path)?;
        disk::parse_lines(&bytes, &Place::file(&path)).into_iter().map(|(card, _)| card).collect()
    }
}
