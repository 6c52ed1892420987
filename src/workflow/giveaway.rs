//! Finds what would let a coder tell a rule's class, although the rule's own field is hidden.

use std::fmt;

use foldhash::HashMap;

use crate::study::{Design, Event, KeyEntry, Section};
use crate::text::{Error, FieldPath, Result, counted};

/// A section from which a coder could tell a rule's class.
#[derive(Clone, Debug)]
pub struct Giveaway {
    section: String,
    rule: FieldPath,
    /// On how many of the rows that were looked at.
    told: usize,
    rows: usize,
}

impl Giveaway {
    /// What the log keeps of it, for the report.
    pub fn event(&self) -> Event {
        Event::RuleShown { rule: self.rule.to_string(), section: self.section.clone() }
    }
}

impl fmt::Display for Giveaway {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { section, rule, told, rows } = self;
        let rows = counted(rows, "row");
        write!(
            out,
            "the section `{section}` all but gives the rule `{rule}` away: it tells the class of {told} of {rows}"
        )
    }
}

/// `cards` holds each card's sections and the rule's value as text, empty where it abstains.
pub fn in_sections(rule: &FieldPath, cards: &[(&[Section], String)]) -> Vec<Giveaway> {
    /// Fewer cards than this can agree by chance, and more than the most add nothing.
    const CARDS: std::ops::RangeInclusive<usize> = 10..=500;
    let cards: Vec<_> = cards.iter().filter(|(_, class)| !class.is_empty()).take(*CARDS.end()).collect();
    if cards.len() < *CARDS.start() {
        return Vec::new();
    }
    let classes: Vec<&str> = cards.iter().map(|(_, class)| class.as_str()).collect();
    let giveaway = |(position, section): (usize, &Section)| {
        let texts: Vec<&str> = cards
            .iter()
            .map(|(sections, _)| sections.get(position).map_or("", |section| &section.text))
            .collect();
        let told = named(&texts, &classes).max(foretold(&texts, &classes));
        let found =
            || Giveaway { section: section.title.clone(), rule: rule.clone(), told, rows: cards.len() };
        tells_nearly_all(told, &classes).then(found)
    };
    cards[0].0.iter().enumerate().filter_map(giveaway).collect()
}

/// Whether the strata are a rule's classes or nearly so, under the rule's own field or any other.
pub fn in_strata(design: &Design, key: &[KeyEntry]) -> bool {
    let Some(fields) = &design.strata_field else { return false };
    design.rules.iter().any(|rule| {
        let classes: Vec<String> = key
            .iter()
            .map(|entry| entry.rules.get(&rule.question).map(ToString::to_string).unwrap_or_default())
            .collect();
        let classes: Vec<&str> = classes.iter().map(String::as_str).collect();
        let strata: Vec<&str> = key.iter().map(|entry| entry.stratum.as_str()).collect();
        let told = classes_by_text(&strata, &classes).map(|classes| most_common(classes.into_iter())).sum();
        fields.overlaps(&rule.field) || tells_nearly_all(told, &classes)
    })
}

/// The error that stops a draw or an attachment whose user has not insisted.
pub fn refuse(giveaways: &[Giveaway]) -> Result<()> {
    let Some((first, others)) = giveaways.split_first() else { return Ok(()) };
    Err(Error::new(first.to_string())
        .details(others.iter().map(Giveaway::to_string))
        .hint("show other fields, so that the coders stay blind to the rule")
        .hint("or give `--allow-giveaway`, and the report says that they could see it"))
}

/// Whether getting `told` classes right removes nine tenths of the errors that are made by always
/// guessing the commonest.
fn tells_nearly_all(told: usize, classes: &[&str]) -> bool {
    let missed_by_guessing = classes.len() - most_common(classes.iter().copied());
    missed_by_guessing > 0 && (classes.len() - told) * 10 <= missed_by_guessing
}

fn most_common<'a>(values: impl Iterator<Item = &'a str>) -> usize {
    let mut counts = HashMap::<&str, usize>::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_values().max().unwrap_or(0)
}

/// How many texts start, or end, their mentions of classes with their own.
fn named(texts: &[&str], classes: &[&str]) -> usize {
    let words = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
    };
    let names: HashMap<&str, String> = classes.iter().map(|&class| (class, words(class))).collect();
    let (mut first, mut last) = (0, 0);
    for (text, own) in texts.iter().zip(classes) {
        // A label that leaks stands near one end of the text.
        let (start, end) =
            (text.floor_char_boundary(200), text.ceil_char_boundary(text.len().saturating_sub(200)));
        let (start, end) = (words(&text[..start]), words(&text[end..]));
        let earliest = names
            .iter()
            .filter_map(|(class, name)| Some((start.find(name)?, usize::MAX - name.len(), class)));
        let latest =
            names.iter().filter_map(|(class, name)| Some((end.rfind(name)? + name.len(), name.len(), class)));
        first += usize::from(earliest.min().is_some_and(|(.., class)| class == own));
        last += usize::from(latest.max().is_some_and(|(.., class)| class == own));
    }
    first.max(last)
}

/// How many classes follow from a text that takes few values. A value met once foretells nothing.
fn foretold(texts: &[&str], classes: &[&str]) -> usize {
    let repeated = classes_by_text(texts, classes).filter(|classes| classes.len() > 1);
    repeated.map(|classes| most_common(classes.into_iter())).sum()
}

fn classes_by_text<'a>(texts: &[&'a str], classes: &[&'a str]) -> impl Iterator<Item = Vec<&'a str>> {
    let mut by_text = HashMap::<&str, Vec<&str>>::default();
    texts.iter().zip(classes).for_each(|(text, class)| by_text.entry(text).or_default().push(class));
    by_text.into_values()
}
