//! Cuts a seat's full list into batches, which therefore stay the same as answers arrive.

use std::ops::Range;
use std::str::FromStr;

use rayon::prelude::*;

use super::{Format, card_json, markdown, render, sheet};
use crate::study::{Blind, Card};

const MOST_BATCHES: usize = 1_000_000;

/// How far a card's lines are indented in a JSON pack.
const JSON_INDENT: usize = 4;

/// `2/4`, or `2` where a size limit decides how many there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batch {
    pub number: usize,
    pub of: Option<usize>,
}

impl FromStr for Batch {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let whole =
            |text: &str| text.trim().parse().ok().filter(|number| (1..=MOST_BATCHES).contains(number));
        let batch = match text.split_once('/') {
            Some((number, of)) => {
                whole(number).zip(whole(of)).map(|(number, of)| Self { number, of: Some(of) })
            }
            None => whole(text).map(|number| Self { number, of: None }),
        };
        batch
            .filter(|batch| batch.of.is_none_or(|of| batch.number <= of))
            .ok_or("a batch is I/N, with I from 1 to N")
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub cards: Option<usize>,
    /// For the whole pack, guide included.
    pub bytes: Option<usize>,
}

/// `count` batches whose sizes differ by one card at most.
pub(super) fn even(cards: usize, count: usize) -> Vec<Range<usize>> {
    let edge = |batch: usize| (batch * cards).div_ceil(count);
    (0..count).map(|batch| edge(batch)..edge(batch + 1)).collect()
}

/// Batches as full as the limits allow. A card too large for any batch gets one of its own.
pub fn cut(blind: &Blind, format: Format, limits: Limits) -> Vec<Range<usize>> {
    let (fixed, costs) = match limits.bytes {
        Some(_) => sizes(blind, format),
        None => (0, vec![0; blind.cards.len()]),
    };
    let mut batches = Vec::new();
    let mut start = 0;
    let mut used = fixed;
    for (position, cost) in costs.into_iter().enumerate() {
        let is_full = limits.cards.is_some_and(|most| position - start >= most)
            || limits.bytes.is_some_and(|most| used + cost > most);
        if position > start && is_full {
            batches.push(start..position);
            start = position;
            used = fixed;
        }
        used += cost;
    }
    batches.push(start..blind.cards.len());
    batches
}

/// The bytes that every pack has, and those that each card adds.
fn sizes(blind: &Blind, format: Format) -> (usize, Vec<usize>) {
    let Some(first) = blind.cards.first() else { return (0, Vec::new()) };
    let codebook = &blind.codebook;
    let own_bytes = |card: &Card| match format {
        Format::Md => markdown::card(codebook, card).len(),
        Format::Csv => sheet::card_bytes(card),
        Format::Json => {
            let json = format!("{:#}", card_json(codebook, card));
            json.len() + JSON_INDENT * json.lines().count()
        }
    };
    // The guide and the questions add the same to each card, which a second copy of the first shows.
    let alone = render(codebook, &[first], format, &[]).len();
    let first_cost = render(codebook, &[first, first], format, &[]).len() - alone;
    // The one byte more is for the count of cards, which gains digits.
    let extra = first_cost.saturating_sub(own_bytes(first)) + 1;
    (alone - first_cost, blind.cards.par_iter().map(|card| own_bytes(card) + extra).collect())
}
