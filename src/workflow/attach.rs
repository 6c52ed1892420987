//! Adds to a study what was made after its draw: the cards' text, or a rule to score.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use foldhash::HashMap;

use super::cards;
use super::giveaway::{self, Giveaway};
use super::values::ValueReader;
use crate::codebook::SectionSpec;
use crate::population::{
    Filter, Index, Needed, Population, Progress, ReadOptions, Row, ScannedRow, Source, WantedFields,
    compound_key,
};
use crate::study::{Card, Change, KeyEntry, Label, RowId, Rule, Sample, Section, Study, lacking_text};
use crate::text::{Error, FieldPath, Place, Problems, Result, counted, same_name, some_of, suggest};

const FAILED: &str = "nothing was attached";

#[derive(Clone, Debug, Default)]
pub struct AttachRequest {
    pub file: PathBuf,
    pub options: ReadOptions,
    pub filters: Vec<String>,
    /// By default the draw's own id fields, `id` or `card`, whichever the file has.
    pub id: Vec<FieldPath>,
    pub show: Vec<FieldPath>,
    /// With none, the file holds text.
    pub rules: Vec<(String, FieldPath)>,
    pub aliases: Vec<(String, String)>,
    /// Attach text although it gives a rule away.
    pub allow_giveaway: bool,
}

pub struct Attached {
    /// How many cards got something new, and how many there are.
    pub changed: usize,
    pub cards: usize,
    pub warnings: Vec<AttachWarning>,
}

#[derive(Clone, Debug)]
pub enum AttachWarning {
    Giveaway(Giveaway),
    TextLacking(NamedCards),
    RuleReplaced { question: String, earlier: FieldPath },
    RuleAbstains(NamedCards),
}

impl fmt::Display for AttachWarning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Giveaway(giveaway) => giveaway.fmt(out),
            Self::TextLacking(cards) => write!(out, "coding waits for the text of {cards}"),
            Self::RuleReplaced { question, earlier } => {
                write!(out, "the report now scores this rule for `{question}` in place of `{earlier}`")
            }
            Self::RuleAbstains(cards) => {
                write!(out, "the file has no row, so the rule abstains, for {cards}")
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct NamedCards(Vec<(Label, RowId)>);

impl fmt::Display for NamedCards {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.0.iter().map(|(label, id)| format!("{label} (id {id})"));
        write!(out, "{}: {}", counted(self.0.len(), "card"), some_of(names))
    }
}

pub fn attach(study: &Study, request: &AttachRequest, progress: Progress) -> Result<Attached> {
    let attached = revise(study, request, progress)?;
    study.note_inputs([&request.file]);
    Ok(attached)
}

fn revise(study: &Study, request: &AttachRequest, progress: Progress) -> Result<Attached> {
    let revising = study.revise()?;
    let study = revising.study();
    let mut warnings = Vec::new();
    let mut sample = study.sample()?;
    let matched = Matched::read(&sample, request, progress)?;
    let count = sample.key.len();
    let changed = if request.rules.is_empty() {
        let (cards, changed, fields) = with_text(study, &sample, &matched, request, &mut warnings)?;
        if changed > 0 {
            let giveaways = giveaways(study, &sample, &cards);
            if !request.allow_giveaway {
                giveaway::refuse(&giveaways)?;
            }
            giveaways.iter().try_for_each(|found| study.record(found.event()))?;
            warnings.extend(giveaways.into_iter().map(AttachWarning::Giveaway));
            revising.attach_text(&cards, fields)?;
        }
        changed
    } else {
        with_rules(study, &mut sample, &matched, request, &mut warnings)?;
        revising.attach_rule(&sample)?;
        matched.rows.len()
    };
    Ok(Attached { changed, cards: count, warnings })
}

/// The file, which may be a whole population, and the row in it for each card that has one.
struct Matched {
    population: Population,
    index: Index,
    names: Vec<String>,
    rows: BTreeMap<usize, u32>,
    place: Place,
}

impl Matched {
    fn read(sample: &Sample, request: &AttachRequest, progress: Progress) -> Result<Self> {
        let source = Source::path(&request.file);
        let place = Place::file(source.name());
        let population = Population::open(&[source], &request.options, progress)?;
        let head = population.head()?;
        let names: Vec<String> = population.names(&head).into_iter().collect();
        let has = |field: &FieldPath| {
            names.iter().any(|name| same_name(name, field.as_str()))
                || head.iter().any(|row| field.is_in(&row.fields))
        };
        let drawn = sample.design.recipe.iter().map(|recipe| recipe.plan.id.clone());
        let mut usual = drawn.chain([vec!["id".into()], vec!["card".into()]]);
        let id = if request.id.is_empty() {
            usual.find(|id| !id.is_empty() && id.iter().all(has)).unwrap_or_default()
        } else {
            request.id.clone()
        };
        let mut wanted = WantedFields::default();
        let slots: Vec<_> = id.iter().map(|field| wanted.add(field)).collect();
        let compared =
            request.filters.iter().map(|text| Filter::field_of(text)).collect::<Result<Vec<_>>>()?;
        if let Some(field) = compared.iter().find(|field| !has(field)) {
            let error = Error::new(format!("the first rows have no field `{field}`")).at(place);
            return Err(error.hint(suggest(field.as_str(), &names, "fields")));
        }
        let options = population.conventions(&head, &compared, &request.options)?;
        let filter =
            |text: &String| Filter::parse(text, &options).map(|filter| (wanted.add(&filter.field), filter));
        let filters = request.filters.iter().map(filter).collect::<Result<Vec<_>>>()?;
        // The ids `x:y`, `z` and `x`, `y:z` read alike, and the key's own fields tell them apart.
        let has_same_parts = |card: usize, record: &ScannedRow| {
            let differs = |(field, &slot): (&FieldPath, &_)| {
                let mut known =
                    sample.key[card].fields.iter().filter(|(name, _)| same_name(name, field.as_str()));
                let colons = |text: &str| text.matches(':').count();
                known.any(|(_, value)| {
                    !value.contains('…')
                        && record.cell(slot).is_some_and(|cell| colons(&cell.text) != colons(value))
                })
            };
            id.len() < 2 || !id.iter().zip(&slots).any(differs)
        };
        let labels = sample.key.iter().map(|entry| entry.card.as_str()).zip(0..);
        let cards: HashMap<&str, usize> =
            labels.chain(sample.key.iter().map(|entry| entry.id.as_str()).zip(0..)).collect();
        let visit = |found: &mut Vec<(usize, u32)>, record: &ScannedRow| {
            for (slot, filter) in &filters {
                if !filter.keeps(record.cell(*slot).as_ref())? {
                    return Ok(());
                }
            }
            let id = match compound_key(slots.iter().copied(), |slot| record.cell(slot)) {
                _ if slots.is_empty() => (record.number + 1).to_string().into(),
                Ok(id) => id,
                Err(slot) => {
                    let field = wanted.field(slot);
                    return Err(Error::new(format!("this row has no `{field}`")).hint(suggest(
                        field.as_str(),
                        &names,
                        "fields",
                    )));
                }
            };
            found.extend(
                cards
                    .get(&*id)
                    .filter(|&&card| has_same_parts(card, record))
                    .map(|&card| (card, record.number)),
            );
            Ok(())
        };
        let mut found = Vec::new();
        let index = population.scan(&wanted, progress, visit, |part| {
            found.extend(part);
            Ok(())
        })?;
        let mut matched = Self { population, index, names, rows: BTreeMap::new(), place };
        let mut problems = Problems::default();
        for (card, row) in found {
            if let Some(first) = matched.rows.insert(card, row) {
                let message =
                    format!("the id `{}` is also at {}", sample.key[card].id, matched.place_of(first));
                problems.push(Error::new(message).at(matched.place_of(row)));
            }
        }
        problems.finish(FAILED)?;
        matched
            .check_ids(sample, &id, !request.id.is_empty())
            .map_err(|error| error.at(matched.place.clone()))?;
        Ok(matched)
    }

    /// Row numbers mean something in the population's own file, and in one built from the sample.
    fn check_ids(&self, sample: &Sample, id: &[FieldPath], is_stated: bool) -> Result<()> {
        let design = &sample.design;
        let is_population =
            design.ids_are_row_numbers && design.digest.as_ref() == Some(&self.index.files[0].digest);
        let error = if id.is_empty() && !is_population {
            Error::new("the rows have no id, and rows never join by position").hint(suggest(
                "id",
                &self.names,
                "fields",
            ))
        } else if self.rows.is_empty() {
            let KeyEntry { id, card, .. } = &sample.key[0];
            Error::new(format!("no row has the id of a card, such as `{id}`, or its label, such as `{card}`"))
        } else if design.ids_are_row_numbers && !is_population && !is_stated && self.has_other_rows() {
            Error::new("the study's ids are row numbers, and this file's ids may be something else")
        } else {
            return Ok(());
        };
        Err(error.hint("name the field that holds the study's ids with `--id`"))
    }

    fn place_of(&self, row: u32) -> Place {
        self.population.place(&self.index, row)
    }

    fn has_other_rows(&self) -> bool {
        self.index.rows() as usize > self.rows.len()
    }

    /// The matched rows, and the neighbours that `specs` show.
    fn fetch(&self, specs: &[SectionSpec]) -> Result<BTreeMap<u32, Row>> {
        let shown = |&row| cards::rows_shown(specs, row, self.index.rows());
        self.population.fetch(&self.index, self.rows.values().flat_map(shown), &Needed::All)
    }

    fn has(&self, rows: &BTreeMap<u32, Row>, field: &FieldPath) -> bool {
        self.rows.values().any(|row| field.is_in(&rows[row].fields))
    }

    fn require(&self, rows: &BTreeMap<u32, Row>, field: &FieldPath) -> Result<()> {
        if self.has(rows, field) {
            return Ok(());
        }
        let error = Error::new(format!("no card's row has the field `{field}`")).at(self.place.clone());
        Err(error.hint(suggest(field.as_str(), &self.names, "fields")))
    }
}

fn name_cards<'a>(cards: impl Iterator<Item = &'a KeyEntry>) -> Option<NamedCards> {
    let named: Vec<_> = cards.map(|entry| (entry.card.clone(), entry.id.clone())).collect();
    (!named.is_empty()).then_some(NamedCards(named))
}

/// Every card with its new text, how many have changed, and the fields that are now shown.
fn with_text(
    study: &Study,
    sample: &Sample,
    matched: &Matched,
    request: &AttachRequest,
    warnings: &mut Vec<AttachWarning>,
) -> Result<(Vec<Card>, usize, Vec<FieldPath>)> {
    let mut specs = cards::shown(study.codebook(), &request.show);
    // In a file of the cards alone, the row above is another card and no part of this one's story.
    specs.retain(|spec| !spec.shows_other_rows() || matched.has_other_rows());
    let rows = matched.fetch(&specs)?;
    request.show.iter().try_for_each(|field| matched.require(&rows, field))?;
    specs.retain(|spec| matched.has(&rows, &spec.field));
    if specs.is_empty() && request.file.is_dir() {
        specs.push(SectionSpec::showing("text".into()));
    }
    if specs.is_empty() {
        let error = Error::new("say which fields the cards show, with `--show`").at(matched.place.clone());
        return Err(error.hint(suggest("", &matched.names, "fields")));
    }
    cards::check_hidden(&specs, sample.design.rules.iter().map(|rule| &rule.field))?;
    let mut deck = study.cards()?;
    let mut changed = Vec::new();
    for (&card, &row) in &matched.rows {
        let sections = cards::sections_in_file(&specs, &rows, row);
        let has_text =
            sections.iter().chain(&deck[card].sections).any(|section| !section.text.trim().is_empty());
        if has_text && merge(&mut deck[card].sections, sections) {
            changed.push(&sample.key[card]);
        }
    }
    let answered = study.answered_cards()?;
    if let Some(cards) = name_cards(changed.iter().copied().filter(|entry| answered.contains(&entry.card))) {
        return Err(Error::new(format!(
            "text cannot change under an answer, and this file would change {cards}"
        ))
        .hint("nothing was attached; leave those cards out of the file"));
    }
    let bare =
        lacking_text(&deck).map(|card| &sample.key[card]).filter(|entry| !answered.contains(&entry.card));
    warnings.extend(name_cards(bare).map(AttachWarning::TextLacking));
    Ok((deck, changed.len(), specs.into_iter().map(|spec| spec.field).collect()))
}

/// A section replaces the one with its title, or else follows the others. Returns whether that changed anything.
fn merge(sections: &mut Vec<Section>, new: Vec<Section>) -> bool {
    let before = sections.clone();
    let mut taken = Vec::new();
    for section in new {
        let place = (0..sections.len())
            .find(|place| sections[*place].title == section.title && !taken.contains(place));
        taken.push(place.unwrap_or(sections.len()));
        match place {
            Some(place) => sections[place] = section,
            None => sections.push(section),
        }
    }
    *sections != before
}

fn giveaways(study: &Study, sample: &Sample, deck: &[Card]) -> Vec<Giveaway> {
    let of_rule = |rule: &Rule| {
        let question = &study.codebook().questions[study.codebook().position(&rule.question)?];
        let with_text = deck.iter().zip(&sample.key).filter(|(card, _)| !card.sections.is_empty());
        let classes =
            with_text.map(|(card, entry)| (&card.sections[..], question.text(&entry.rule(question))));
        Some(giveaway::in_sections(&rule.field, &classes.collect::<Vec<_>>()))
    };
    sample.design.rules.iter().filter_map(of_rule).flatten().collect()
}

fn with_rules(
    study: &Study,
    sample: &mut Sample,
    matched: &Matched,
    request: &AttachRequest,
    warnings: &mut Vec<AttachWarning>,
) -> Result<()> {
    let rows = matched.fetch(&[])?;
    let mut problems = Problems::default();
    let mut shown = sample.design.recipe.as_ref().map(|recipe| recipe.sections.clone()).unwrap_or_default();
    for revision in study.history() {
        if let Change::TextAttached { fields, .. } = &revision.change {
            shown.extend(fields.iter().cloned().map(SectionSpec::showing));
        }
    }
    cards::check_hidden(&shown, request.rules.iter().map(|(_, field)| field))?;
    for (id, field) in &request.rules {
        let question = &study.codebook().questions[study.codebook().find(id)?];
        matched.require(&rows, field)?;
        for (card, entry) in sample.key.iter_mut().enumerate() {
            entry.rules.shift_remove(&question.id);
            let Some(row) = matched.rows.get(&card).map(|row| &rows[row]) else { continue };
            let reply = ValueReader::with_aliases(&request.aliases)
                .rule_reply(question, &field.text(&row.fields).unwrap_or_default());
            let reply =
                problems.check(reply.map_err(|error| error.at(row.place.clone()))).unwrap_or_default();
            entry.rules.extend(reply.value().map(|_| (question.id.clone(), question.json(&reply))));
        }
        let rule = Rule { question: question.id.clone(), field: field.clone(), added_afterwards: true };
        match sample.design.rules.iter_mut().find(|earlier| earlier.question == question.id) {
            Some(earlier) => {
                warnings.push(AttachWarning::RuleReplaced {
                    question: question.id.clone(),
                    earlier: earlier.field.clone(),
                });
                *earlier = rule;
            }
            None => sample.design.rules.push(rule),
        }
    }
    let absent = sample
        .key
        .iter()
        .enumerate()
        .filter(|(card, _)| !matched.rows.contains_key(card))
        .map(|(_, entry)| entry);
    warnings.extend(name_cards(absent).map(AttachWarning::RuleAbstains));
    problems.finish(FAILED).map_err(|error| error.hint("map a value to an option with `--alias FROM=TO`"))
}
