//! Packs: a coder's unanswered cards, with all that it takes to code them away from the screen.

mod batches;
mod markdown;
mod schema;
mod sheet;

use std::fmt;
use std::ops::Range;

use foldhash::HashSet;
use serde_json::json;

pub use batches::{Batch, Limits, cut};
pub use markdown::{card_sections, questions_guide};
pub use schema::answers as answer_schema;
pub use sheet::is_pack_column;

use crate::codebook::Codebook;
use crate::content::{SectionRole, plain_text, section_roles};
use crate::study::{Access, Card, CoderName, Event, Packing, Section, Study, codebook_version};
use crate::text::{Error, Result, counted, thousands};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Markdown, for a model
    #[default]
    Md,
    /// For a script
    Json,
    /// For a spreadsheet, with empty columns for the answers
    Csv,
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub format: Format,
    pub batch: Option<Batch>,
    pub max_bytes: Option<usize>,
    /// A peek packs the cards that an amendment sent back with no others to hide them among.
    pub access: Access,
}

pub struct Pack {
    pub text: String,
    pub cards: usize,
    /// The batch's number and how many there are.
    pub batch: (usize, usize),
    pub warnings: Vec<Warning>,
}

#[derive(Debug)]
pub enum Warning {
    TooLarge { bytes: usize, limit: usize },
    Padded,
    Torn(String),
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge { bytes, limit } => write!(
                out,
                "this pack has {}, more than {}, since a card is never cut short",
                counted(bytes, "byte"),
                thousands(limit)
            ),
            Self::Padded => out.write_str(
                "others are still coding, and the cards that went back would show what this coder chose; so the \
                 pack has all that were answered before the amendment. `--peek` packs only the ones that went \
                 back, and every later report says so",
            ),
            Self::Torn(notice) => out.write_str(notice),
        }
    }
}

/// Makes the pack, and claims a seat for a new name.
pub fn pack(study: &Study, coder: &CoderName, request: Request) -> Result<Pack> {
    if !study.has_begun(coder) {
        // A refused call claims nothing, and the seat that is free now may be gone by the claim.
        choose_batch(&study.packing(coder)?, request)?;
        study.claim(coder)?;
    }
    let packing = study.packing(coder)?;
    let Packing { blind, is_open, .. } = &packing;
    let (range, batch) = choose_batch(&packing, request)?;
    let padding = padding(study, &packing, request.access)?;
    let positions: Vec<usize> = range.filter(|card| is_open[*card] || padding.contains(card)).collect();
    study.note_pack(&packing, &positions)?;
    let cards: Vec<&Card> = positions.iter().map(|&card| &blind.cards[card]).collect();
    let text = render(&blind.codebook, &cards, request.format, &[]);

    let mut warnings = Vec::new();
    if let Some(limit) = request.max_bytes
        && text.len() > limit
    {
        warnings.push(Warning::TooLarge { bytes: text.len(), limit });
    }
    warnings.extend((!padding.is_empty()).then_some(Warning::Padded));
    warnings.extend(blind.torn.clone().map(Warning::Torn));
    Ok(Pack { cards: cards.len(), batch, warnings, text })
}

/// The positions in the batch that was asked for, its number, and how many batches there are.
fn choose_batch(packing: &Packing, request: Request) -> Result<(Range<usize>, (usize, usize))> {
    let blind = &packing.blind;
    blind.check_ready()?;
    let batches = match (request.batch.and_then(|batch| batch.of), request.max_bytes) {
        (Some(count), None) => batches::even(blind.cards.len(), count),
        (None, bytes) if bytes.is_some() || request.batch.is_none() => {
            cut(blind, request.format, Limits { cards: None, bytes })
        }
        _ => return Err(Error::usage("give `--batch I/N`, or `--batch I` with `--max-bytes`")),
    };
    let has_work = |batch: &Range<usize>| packing.is_open[batch.clone()].contains(&true);
    let first_with_work = || batches.iter().position(has_work).unwrap_or(0) + 1;
    let number = request.batch.map_or_else(first_with_work, |batch| batch.number);
    let range = batches.get(number - 1).cloned().ok_or_else(|| {
        Error::new(format!("there is no batch {number}: the cards make {}", thousands(batches.len())))
    })?;
    Ok((range, (number, batches.len())))
}

/// The answered cards to pack with those that an amendment sent back. Alone, those would tell a coder
/// who is still blind where this one chose the options that changed.
fn padding(study: &Study, packing: &Packing, access: Access) -> Result<HashSet<usize>> {
    let Packing { blind, is_open, .. } = packing;
    let version = |revision: usize| codebook_version(study.history(), revision);
    let current = version(study.revision());
    let is_sent_back = |card: usize| is_open[card] && blind.answers[card].is_some();
    let is_earlier =
        |card: usize| blind.answers[card].as_ref().is_some_and(|old| version(old.revision) < current);
    let cards = 0..blind.cards.len();
    let padding: HashSet<usize> = cards.clone().filter(|&card| !is_open[card] && is_earlier(card)).collect();
    if padding.is_empty() || !cards.into_iter().any(|card| is_sent_back(card) && is_earlier(card)) {
        return Ok(HashSet::default());
    }
    let status = study.status()?;
    let is_another_coding = status.waiting().any(|seat| seat.coder.as_ref() != Some(&blind.coder));
    match access {
        _ if !is_another_coding || study.were_results_open(&status) => {}
        Access::Sealed => return Ok(padding),
        Access::Peek(command) => study.record(Event::Peeked { command: command.to_owned() })?,
    }
    Ok(HashSet::default())
}

/// `errors` say what was wrong with the coder's last reply to these cards.
pub fn render(codebook: &Codebook, cards: &[&Card], format: Format, errors: &[String]) -> String {
    match format {
        Format::Md => markdown::pack(codebook, cards, errors),
        Format::Csv => {
            let plain: Vec<Card> = cards.iter().map(|card| plain_card(card)).collect();
            sheet::pack(codebook, &Vec::from_iter(&plain), errors)
        }
        Format::Json => {
            let mut pack = json!({
                "title": codebook.title,
                "instructions": format!("{} {}", markdown::TASK, "Reply with JSON that fits `answer_schema`."),
                "guide": codebook.guide,
                "questions": codebook.questions,
                "answer_schema": schema::answers(codebook),
                "cards": Vec::from_iter(cards.iter().map(|card| card_json(codebook, card))),
            });
            if !errors.is_empty() {
                pack["errors"] = json!(errors);
            }
            format!("{pack:#}\n")
        }
    }
}

fn plain_card(card: &Card) -> Card {
    let plain =
        |section: &Section| Section { title: section.title.clone(), text: plain_text(&section.text).into() };
    Card { card: card.card.clone(), sections: card.sections.iter().map(plain).collect() }
}

/// A card's label and sections, as a script reads them.
pub fn card_json(codebook: &Codebook, card: &Card) -> serde_json::Value {
    let mut json = json!(plain_card(card));
    for (position, role) in section_roles(&card.sections, &codebook.sections).into_iter().enumerate() {
        if role == SectionRole::Context {
            json["sections"][position]["context"] = true.into();
        }
    }
    json
}
