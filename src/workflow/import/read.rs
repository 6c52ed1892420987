//! Turns an import's files into a study that is ready to be written, and the coders' answers.

use indexmap::{IndexMap, IndexSet};

use super::answers::{AnswerReader, Codes};
use super::gather::{self, CardRows, Gathered};
use super::key::KeyBuilder;
use super::layout::{self, Layout};
use super::request::{FAILED, ImportRequest};
use super::sheets::Sheet;
use super::warning::ImportWarning;
use super::{design, infer, unread};
use crate::codebook::{Answer, Codebook, Kind};
use crate::population::ReadOptions;
use crate::study::{CoderName, Design, NewStudy, RowId, Seating};
use crate::text::{Problems, Result};
use crate::workflow::values::ValueReader;

/// All that the files hold, checked, and warnings. Their rows are freed before the study is written.
pub fn read(request: &ImportRequest) -> Result<(NewStudy, Codes, Vec<ImportWarning>)> {
    let full = request.codebook.as_deref().map(Codebook::load).transpose()?;
    let mut problems = Problems::default();
    let Gathered { mut sheets, ids, options, has_no_ids, ids_are_positions } =
        gather::read(request, &mut problems)?;
    let request = &ImportRequest { hits: design::hits_field(request, &sheets)?, ..request.clone() };
    let cards = gather::join(&sheets, &ids);
    let (questions, layout) = layout::find(request, full.as_ref(), &sheets)?;
    unread::check_fields(request, &questions, &layout, &sheets)?;
    let values =
        ValueReader { aliases: &request.aliases, decimal: None, has_rule: !request.rules.is_empty() };
    let codebook = match full {
        Some(full) => full.only(&Vec::from_iter(questions.iter().map(|question| question.id.as_str())))?,
        None => infer::codebook(&questions, &request.types, &layout, cards.values(), values)?,
    };
    let options = number_conventions(options, &codebook, &layout, &sheets)?;
    let values = ValueReader { decimal: options.decimal, ..values };
    let builder = KeyBuilder::new(request, &options, &codebook, &layout, &sheets)?;
    let codes = AnswerReader::new(values, &codebook, &layout, &cards)?.codes(&cards, &mut problems);
    let mut warnings = unread::warnings(request, &questions, &layout, &sheets);
    warnings.extend(has_no_ids.then_some(ImportWarning::NoIds));
    warnings.extend(layout.warnings.iter().cloned().chain(gaps(&layout, &codes, &cards)));

    // Most of the rows' memory holds answers, which have been read. The key takes its place.
    drop(cards);
    let facts: Vec<_> = request.fact_fields().collect();
    let is_spent = |name: &str| {
        builder.holds_only_answers(name) && !facts.iter().any(|field| field.overlaps(&name.into()))
    };
    sheets.iter_mut().for_each(|sheet| sheet.remove_columns(is_spent));
    let new_cards = builder.cards(&gather::join(&sheets, &ids), &mut problems);
    problems.finish(FAILED)?;

    let design = Design {
        ids_are_row_numbers: has_no_ids || ids_are_positions,
        decimal_in_doubt: options.decimal.is_none()
            && sheets.iter().any(|sheet| sheet.table.container.has_semicolons()),
        ..design::design(request, new_cards.iter().map(|card| &card.key), builder.rules)?
    };
    let seating = Seating { names: layout.coders.iter().cloned().map(Some).collect(), overlap: None };
    Ok((NewStudy { codebook, design, cards: new_cards, seating }, codes, warnings))
}

/// `options`, with the decimal mark that the answers to number questions show.
fn number_conventions(
    mut options: ReadOptions,
    codebook: &Codebook,
    layout: &Layout,
    sheets: &[Sheet],
) -> Result<ReadOptions> {
    for (position, sheet) in sheets.iter().enumerate() {
        let slots = layout.slots.iter().filter(|slot| slot.sheet == position);
        let values = slots.flat_map(|slot| slot.values.iter().zip(&codebook.questions));
        let numbers: IndexSet<_> = values
            .filter(|(_, question)| question.kind == Kind::Number)
            .map(|(field, _)| field.clone())
            .collect();
        if !numbers.is_empty() {
            options = sheet.table.conventions(&Vec::from_iter(numbers), &options)?;
        }
    }
    Ok(options)
}

/// Warns of the ids that some coder did not answer. Their cards stay in the study.
fn gaps(layout: &Layout, codes: &Codes, cards: &IndexMap<RowId, CardRows>) -> Vec<ImportWarning> {
    const MOST_CODERS: usize = 5;
    let lacking: Vec<_> = layout
        .coders
        .iter()
        .zip(&codes.by_coder)
        .filter(|(_, answers)| answers.len() < cards.len())
        .collect();
    if lacking.len() > MOST_CODERS {
        return vec![ImportWarning::ManyMissingAnswers(
            lacking.into_iter().map(|(coder, _)| coder.clone()).collect(),
        )];
    }
    let gap = |(coder, answers): (&CoderName, &Vec<(usize, Answer)>)| {
        let is_missing = |card: &usize| answers.binary_search_by_key(card, |(card, _)| *card).is_err();
        let missing = cards.keys().zip(0..).filter(|(_, card)| is_missing(card)).map(|(id, _)| id);
        ImportWarning::MissingAnswers { coder: coder.clone(), ids: missing.cloned().collect() }
    };
    lacking.into_iter().map(gap).collect()
}
