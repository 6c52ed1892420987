//! A study's sample, answers or final values as rows.

use super::giveaway;
use super::records::{ExportFormat, ExportRow, own_column, render};
use crate::codebook::Codebook;
use crate::model::{AnswerTable, CardIndex, Origin};
use crate::study::{Access, Coder, Event, KeyEntry, Revealed, Study, codebook_version};
use crate::text::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum What {
    /// Each card's id, hits, weight and stratum
    Sample,
    /// One row for each coder's answer to each card
    Answers,
    /// One row for each card, with rulings applied and the source of each value
    Final,
}

/// The columns of an answers row that say how it came about, in order.
pub const PROVENANCE: [&str; 4] = ["at", "route", "model", "codebook_version"];

pub fn export(study: &Study, what: What, format: ExportFormat, peek: bool) -> Result<String> {
    let header = ["card".to_owned()];
    if what == What::Sample {
        return Ok(render(sample(study)?.into_iter(), &header, format));
    }
    let revealed = study.reveal(Access::new(peek, "export"))?;
    let revealed = &revealed;
    let cards = revealed.key.indices();
    Ok(if what == What::Answers {
        let answers = cards
            .flat_map(|card| revealed.coders.iter().filter_map(move |coder| answer(revealed, coder, card)));
        render(answers, &header, format)
    } else {
        let table = revealed.answer_table();
        render(cards.map(|card| final_values(revealed, &table, card)), &header, format)
    })
}

fn sample(study: &Study) -> Result<Vec<ExportRow>> {
    let (sample, codebook) = (study.sample()?, study.codebook());
    let is_open = study.status()?.is_finished();
    if !is_open {
        study.record(Event::SampleExported)?;
    }
    let shows_strata = is_open || !giveaway::in_strata(&sample.design, &sample.key);
    let ruled = codebook
        .questions
        .iter()
        .filter(|question| is_open && sample.design.rules.iter().any(|rule| rule.question == question.id));
    let record = |entry: &KeyEntry| {
        let mut record = key_record(&Codebook::default(), entry, shows_strata);
        for question in ruled.clone() {
            record.push_reply(format!("rule_{}", question.id), question, &entry.rule(question));
        }
        record
    };
    Ok(sample.key.iter().map(record).collect())
}

fn key_record(beside: &Codebook, entry: &KeyEntry, with_stratum: bool) -> ExportRow {
    let mut record = ExportRow::default();
    record.push("card", entry.card.as_str());
    record.push(own_column(beside, "id"), entry.id.as_str());
    record.push(own_column(beside, "hits"), entry.hits);
    record.push(own_column(beside, "weight"), entry.weight);
    let stratum = Some(entry.stratum.as_str()).filter(|stratum| with_stratum && !stratum.is_empty());
    record.push(own_column(beside, "stratum"), stratum);
    record
}

fn answer(revealed: &Revealed, coder: &Coder, card: CardIndex) -> Option<ExportRow> {
    let (codebook, recorded) = (&revealed.codebook, coder.answers[card].as_ref()?);
    let mut record = key_record(codebook, &revealed.key[card], true);
    record.push(own_column(codebook, "coder"), coder.name.as_str());
    for (question, reply) in codebook.questions.iter().zip(&recorded.answer.replies) {
        record.push_reply(&question.id, question, reply);
    }
    record.push("note", recorded.answer.note.as_str());
    record.push("flagged", recorded.answer.flagged);
    let version = codebook_version(&revealed.history, recorded.revision);
    let provenance = [
        recorded.at.to_string().into(),
        serde_json::json!(recorded.route),
        recorded.model.clone().into(),
        version.into(),
    ];
    PROVENANCE
        .into_iter()
        .zip(provenance)
        .for_each(|(name, value)| record.push(own_column(codebook, name), value));
    Some(record)
}

fn final_values(revealed: &Revealed, table: &AnswerTable, card: CardIndex) -> ExportRow {
    let codebook = &revealed.codebook;
    let mut record = key_record(codebook, &revealed.key[card], true);
    for (position, question) in codebook.numbered() {
        let settled = table.final_value(card, position);
        let ruling = revealed.rulings.get(&(card, position)).filter(|_| settled.origin == Origin::Ruling);
        let column = |suffix: &str| own_column(codebook, &format!("{}_{suffix}", question.id));
        record.push_reply(&question.id, question, settled.reply);
        record.push(column("source"), source_name(settled.origin));
        record.push(column("reviewer"), ruling.map(|ruling| ruling.reviewer.as_str()));
        record.push(column("reason"), ruling.map(|ruling| ruling.reason.as_str()));
    }
    record
}

fn source_name(origin: Origin) -> &'static str {
    match origin {
        Origin::Ruling => "ruling",
        Origin::Agreement => "agreed",
        Origin::OneCoder => "one coder",
        Origin::Split => "split",
        Origin::DoesNotApply => "does not apply",
        Origin::Unanswered => "unanswered",
    }
}
