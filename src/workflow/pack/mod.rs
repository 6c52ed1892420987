//! Packs: a coder's unanswered cards, with all that it takes to code them away from the screen.

mod batches;
mod markdown;
mod schema;
mod sheet;

use serde_json::json;

pub use batches::{Batch, Limits, cut};
pub use markdown::{card_sections, questions_guide};
pub use sheet::is_pack_column;

use crate::codebook::Codebook;
use crate::content::{Purpose, plain_text, purposes};
use crate::study::{Blind, Card, CoderName, Section, Study};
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

#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub format: Format,
    pub batch: Option<Batch>,
    pub max_bytes: Option<usize>,
}

pub struct Pack {
    pub text: String,
    pub cards: usize,
    /// The batch's number and how many there are.
    pub batch: (usize, usize),
    pub warnings: Vec<String>,
}

/// Makes the pack, and claims a seat for a new name.
pub fn pack(study: &Study, coder: &CoderName, request: Request) -> Result<Pack> {
    let choose = |blind: &Blind| -> Result<_> {
        blind.check_ready()?;
        let batches = match (request.batch.and_then(|batch| batch.of), request.max_bytes) {
            (Some(count), None) => batches::even(blind.cards.len(), count),
            (None, bytes) if bytes.is_some() || request.batch.is_none() => {
                cut(blind, request.format, Limits { cards: None, bytes })
            }
            _ => return Err(Error::usage("give `--batch I/N`, or `--batch I` with `--max-bytes`")),
        };
        let has_work = |batch: &std::ops::Range<usize>| batch.clone().any(|card| !blind.is_answered(card));
        let first_with_work = || batches.iter().position(has_work).unwrap_or(0) + 1;
        let number = request.batch.map_or_else(first_with_work, |batch| batch.number);
        let range = batches.get(number - 1).cloned().ok_or_else(|| {
            Error::new(format!("there is no batch {number}: the cards make {}", thousands(batches.len())))
        })?;
        Ok((range, (number, batches.len())))
    };
    let mut blind = study.blind(coder)?;
    if !study.has_begun(coder) {
        // A refused call claims nothing, and the seat that is free now may be gone by the claim.
        choose(&blind)?;
        study.claim(coder)?;
        blind = study.blind(coder)?;
    }
    let (range, batch) = choose(&blind)?;
    study.note_pack(coder, range.clone())?;
    let cards: Vec<&Card> =
        range.filter(|&card| !blind.is_answered(card)).map(|card| &blind.cards[card]).collect();
    let text = render(&blind.codebook, &cards, request.format, &[]);
    let over = request.max_bytes.filter(|&limit| text.len() > limit).map(|limit| {
        let size = counted(text.len(), "byte");
        format!("this pack has {size}, more than {}, since a card is never cut short", thousands(limit))
    });
    Ok(Pack {
        cards: cards.len(),
        batch,
        warnings: over.into_iter().chain(blind.torn.clone()).collect(),
        text,
    })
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
                "instructions": format!("{} {}", markdown::TASK, "Reply with a JSON array that fits `answer_schema`."),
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
    for (position, purpose) in purposes(&card.sections, &codebook.sections).into_iter().enumerate() {
        if purpose == Purpose::Context {
            json["sections"][position]["context"] = true.into();
        }
    }
    json
}
