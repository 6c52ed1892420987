//! What keeps two studies from measuring quite the same thing.

use serde::Serialize;

use crate::analysis::{About, ComparedStudy, Comparison};
use crate::codebook::{Choice, Question};
use crate::study::Method;
use crate::text::{counted, listed, some_of};

#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    pub kind: ContrastKind,
    /// The study that differs from the first.
    pub study: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ContrastKind {
    Population,
    Filter,
    Design,
    Codebook,
    SharedCards,
}

struct Contrasted<'a> {
    name: &'a str,
    about: &'a About,
    compared: &'a ComparedStudy,
}

impl Contrasted<'_> {
    /// This study's question with the id and type of `asked`.
    fn question(&self, asked: &Question) -> Option<&Question> {
        let codebook = &self.compared.codebook;
        Some(&codebook.questions[codebook.position(&asked.id)?]).filter(|own| own.kind == asked.kind)
    }
}

pub fn contrasts(comparison: &Comparison) -> Vec<Contrast> {
    let sides = comparison.studies.iter().map(|(name, compared)| Contrasted {
        name,
        about: &compared.report.study,
        compared,
    });
    let sides: Vec<Contrasted> = sides.collect();
    sides[1..].iter().flat_map(|other| between(&sides[0], other)).collect()
}

fn between(first: &Contrasted, other: &Contrasted) -> Vec<Contrast> {
    let found = [
        (ContrastKind::Population, population(first, other)),
        (ContrastKind::Filter, differing(first, other, "filter", filter).into_iter().collect()),
        (ContrastKind::Design, design(first, other)),
        (ContrastKind::Codebook, codebook(first, other)),
        (ContrastKind::SharedCards, shared_cards(first, other).into_iter().collect()),
    ];
    let contrasts =
        found.into_iter().flat_map(|(kind, texts)| texts.into_iter().map(move |text| (kind, text)));
    contrasts.map(|(kind, text)| Contrast { kind, study: other.name.to_owned(), text }).collect()
}

fn differing(
    first: &Contrasted,
    other: &Contrasted,
    what: &str,
    describe: fn(&About) -> String,
) -> Option<String> {
    let (ours, theirs) = (describe(first.about), describe(other.about));
    (ours != theirs)
        .then(|| format!("The {what} differs: {ours} in {}, and {theirs} in {}.", first.name, other.name))
}

fn filter(about: &About) -> String {
    let mut filters: Vec<String> = about.filters.iter().map(|filter| format!("`{filter}`")).collect();
    filters.sort();
    if filters.is_empty() { "none".into() } else { listed(filters, "and") }
}

fn population(first: &Contrasted, other: &Contrasted) -> Vec<String> {
    let describe = |side: &Contrasted| {
        let excluded = side.about.excluded.as_ref().map_or(0, |excluded| excluded.rows);
        let rows = side.about.rows.map(|rows| format!(", {}", counted(rows + excluded as u64, "row")));
        format!("{} ({}{})", side.name, some_of(&side.compared.sources), rows.unwrap_or_default())
    };
    let mut found = match (&first.about.population_digest, &other.about.population_digest) {
        (Some(ours), Some(theirs)) if ours == theirs => Vec::new(),
        (Some(_), Some(_)) => vec![format!(
            "The population's bytes differ between {} and {}.",
            describe(first),
            describe(other)
        )],
        _ => vec![format!(
            "An import records no population, so {} and {} may not be of the same one.",
            first.name, other.name
        )],
    };
    if other.compared.shared_cards.is_none() {
        found.push(format!(
            "No cards of {} and {} were matched: row numbers are ids only within one population.",
            first.name, other.name
        ));
    }
    found
}

fn design(first: &Contrasted, other: &Contrasted) -> Vec<String> {
    let method = |about: &About| {
        let name = match about.design {
            Some(Method::Pps) => "chances in proportion to weight",
            Some(Method::Equal) => "equal chances",
            Some(Method::Census) => "a census",
            None => "none stated",
        };
        name.to_owned()
            + &about.strata_field.as_ref().map(|field| format!(" within `{field}`")).unwrap_or_default()
    };
    let weight = |about: &About| about.weight.as_ref().map_or("none".into(), |weight| format!("`{weight}`"));
    let weights =
        differing(first, other, "weight", weight).map(|text| text + " Shares of weight are not compared.");
    differing(first, other, "design", method).into_iter().chain(weights).collect()
}

fn codebook(first: &Contrasted, other: &Contrasted) -> Vec<String> {
    let (ours, theirs) = (&first.compared.codebook, &other.compared.codebook);
    let mut changes = Vec::new();
    changes.extend((ours.guide.trim() != theirs.guide.trim()).then(|| "the guide".to_owned()));
    changes.extend((ours.sections != theirs.sections).then(|| "the sections of a card".to_owned()));
    let mut found = Vec::new();
    for (side, rest) in [(first, other), (other, first)] {
        let questions = side.compared.codebook.questions.iter();
        let alone: Vec<String> = questions
            .filter(|asked| rest.question(asked).is_none())
            .map(|asked| format!("`{}`", asked.id))
            .collect();
        found.extend((!alone.is_empty()).then(|| {
            format!("{} asks {}, which {} does not ask in that form.", side.name, some_of(alone), rest.name)
        }));
    }
    for asked in &ours.questions {
        changes.extend(other.question(asked).into_iter().flat_map(|own| question_changes(asked, own)));
    }
    if !changes.is_empty() {
        found.push(format!(
            "The codebooks of {} and {} differ in {}.",
            first.name,
            other.name,
            listed(changes, "and")
        ));
    }
    found
}

fn question_changes(ours: &Question, theirs: &Question) -> Vec<String> {
    let id = &ours.id;
    let twin =
        |option: &Choice, of: &'_ Question| of.options.iter().find(|other| other.id == option.id).cloned();
    let unmatched = |a: &Question, b: &Question| {
        a.options
            .iter()
            .filter(|option| twin(option, b).is_none())
            .map(|option| option.id.clone())
            .collect::<Vec<_>>()
    };
    let lone = [unmatched(ours, theirs), unmatched(theirs, ours)].concat();
    // An option's key on the keyboard is no part of its meaning.
    let is_redefined = |option: &&Choice| {
        twin(option, theirs).is_some_and(|twin| Choice { key: option.key, ..twin } != **option)
    };
    let redefined: Vec<&String> = ours.options.iter().filter(is_redefined).map(|option| &option.id).collect();
    let changes = [
        (ours.prompt != theirs.prompt).then(|| format!("the prompt of `{id}`")),
        (ours.when != theirs.when).then(|| format!("when `{id}` applies")),
        (!lone.is_empty()).then(|| format!("the options of `{id}` (only one has {})", some_of(lone))),
        (!redefined.is_empty()).then(|| format!("the meaning of {} in `{id}`", some_of(redefined))),
    ];
    changes.into_iter().flatten().collect()
}

fn shared_cards(first: &Contrasted, other: &Contrasted) -> Option<String> {
    let count = other.compared.shared_cards.filter(|count| *count > 0)?;
    Some(format!("{} and {} share {}.", first.name, other.name, counted(count, "card"),))
}
