//! Token counts, and the table that turns them into units.

use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::population::options::ReadOptions;
use crate::population::source::{Source, read_text};
use crate::text::{Error, Place, Result};

/// One number for each kind of token: a count, or its factor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tokens<T> {
    pub input: T,
    pub output: T,
    pub cache_read: T,
    pub cache_write_1h: T,
    pub cache_write_other: T,
}

pub type TokenCounts = Tokens<u64>;

impl<T: Copy> Tokens<T> {
    fn kinds(self) -> [T; 5] {
        [self.input, self.output, self.cache_read, self.cache_write_1h, self.cache_write_other]
    }

    fn zip<U: Copy, V>(self, other: Tokens<U>, combine: impl Fn(T, U) -> V) -> Tokens<V> {
        Tokens {
            input: combine(self.input, other.input),
            output: combine(self.output, other.output),
            cache_read: combine(self.cache_read, other.cache_read),
            cache_write_1h: combine(self.cache_write_1h, other.cache_write_1h),
            cache_write_other: combine(self.cache_write_other, other.cache_write_other),
        }
    }
}

impl TokenCounts {
    /// A `usage` as Anthropic, OpenAI or Codex reports it. Only Anthropic counts cached tokens apart
    /// from the input.
    pub fn read(usage: &Value) -> Self {
        let count = |paths: &[&str]| {
            let at = |path: &&str| path.split('.').fold(usage, |value, name| &value[name]).as_u64();
            paths.iter().find_map(at).unwrap_or(0)
        };
        let read_within = count(&[
            "cached_input_tokens",
            "prompt_tokens_details.cached_tokens",
            "input_tokens_details.cached_tokens",
        ]);
        let written_within = count(&["cache_write_input_tokens"]);
        let hour = count(&["cache_creation.ephemeral_1h_input_tokens"]);
        let others = count(&["cache_creation_input_tokens"]).saturating_sub(hour);
        Self {
            input: count(&["input_tokens", "prompt_tokens"])
                .saturating_sub(read_within)
                .saturating_sub(written_within),
            output: count(&["output_tokens", "completion_tokens"]),
            cache_read: count(&["cache_read_input_tokens"]).max(read_within),
            cache_write_1h: hour,
            cache_write_other: others
                .max(count(&["cache_creation.ephemeral_5m_input_tokens"]))
                .max(written_within),
        }
    }

    /// The larger count of each kind. A line that does not divide its cache writes by their duration
    /// has the same writes as one that does.
    pub fn max(self, other: Self) -> Self {
        let writes = |counts: Self| counts.cache_write_1h.saturating_add(counts.cache_write_other);
        let larger = self.zip(other, u64::max);
        Self { cache_write_other: writes(self).max(writes(other)) - larger.cache_write_1h, ..larger }
    }

    pub fn plus(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }

    pub fn minus(self, other: Self) -> Self {
        self.zip(other, u64::saturating_sub)
    }

    /// Rounded to six places, which hides the last bits of binary fractions.
    pub fn units(self, factors: Tokens<f64>) -> f64 {
        rounded(self.zip(factors, |count, factor| count as f64 * factor).kinds().iter().sum())
    }
}

pub fn rounded(units: f64) -> f64 {
    (units * 1e6).round() / 1e6
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TokenWeights {
    factors: Tokens<f64>,
    #[serde(default)]
    tiers: IndexMap<String, f64>,
    /// Factors that replace both the general ones and a tier.
    #[serde(default)]
    models: IndexMap<String, Tokens<Option<f64>>>,
}

impl TokenWeights {
    pub const BUNDLED: &str = include_str!("weights.toml");

    /// The table in a file, or else the bundled one.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let text = path.map(|path| read_text(&Source::path(path), &ReadOptions::default())).transpose()?;
        let text = text.as_deref().unwrap_or(Self::BUNDLED);
        let place = Place::file(path.unwrap_or(Path::new("weights")));
        let weights: Self = toml::from_str(text).map_err(|error| {
            let place = place.offset(text, error.span().map_or(0, |span| span.start));
            Error::new(error.message().trim())
                .at(place)
                .hint("`blindcode steps --print-weights` gives a table to start from")
        })?;
        let own_factors = weights.models.values().flat_map(|factors| factors.kinds()).flatten();
        let mut numbers =
            weights.factors.kinds().into_iter().chain(weights.tiers.values().copied()).chain(own_factors);
        if numbers.all(|number| (0.0..=1e6).contains(&number)) {
            return Ok(weights);
        }
        Err(Error::new("factors and tiers are numbers from 0 to a million").at(place))
    }

    /// The factors with no tier, for transcripts that have only one model.
    pub(super) fn general(&self) -> Tokens<f64> {
        self.factors
    }

    /// `None` if the table does not list the model.
    pub(super) fn of(&self, model: &str) -> Option<Tokens<f64>> {
        let tiered = self
            .tiers
            .iter()
            .map(|(name, tier)| (name, self.factors.zip(self.factors, |factor, _| factor * tier)));
        let own = self.models.iter().map(|(name, own)| (name, own.zip(self.factors, Option::unwrap_or)));
        let lowered = model.to_lowercase();
        let contained = tiered.chain(own).filter(|(name, _)| lowered.contains(&name.to_lowercase()));
        contained.max_by_key(|(name, _)| name.len()).map(|(_, factors)| factors)
    }
}
