//! A card's key entry and text, from the rows that the files have for its id.

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::Request;
use super::gather::{Rows, fact};
use super::layout::{Layout, Slot};
use super::sheets::Sheet;
use crate::codebook::{Codebook, Reply, SectionSpec};
use crate::population::{Cell, ReadOptions};
use crate::study::{KeyEntry, Method, NewCard, RowId, Rule};
use crate::text::{Error, FieldPath, Object, Result};
use crate::workflow::cards;

const MOST_HITS: f64 = 250_000.0;

pub struct Builder<'a> {
    request: &'a Request,
    options: &'a ReadOptions,
    codebook: &'a Codebook,
    pub rules: Vec<Rule>,
    sections: Vec<SectionSpec>,
    /// Where the answers are. They belong in the journals alone.
    answer_fields: Vec<&'a FieldPath>,
}

impl<'a> Builder<'a> {
    pub fn new(
        request: &'a Request,
        options: &'a ReadOptions,
        codebook: &'a Codebook,
        layout: &'a Layout,
        sheets: &[Sheet],
    ) -> Result<Self> {
        let rule = |(question, field): &(String, FieldPath)| {
            let question = codebook.questions[codebook.find(question)?].id.clone();
            Ok(Rule { question, field: field.clone(), added_afterwards: false })
        };
        let rules = request.rules.iter().map(rule).collect::<Result<_>>()?;
        let answer_fields: Vec<&FieldPath> = layout.slots.iter().flat_map(Slot::fields).collect();
        let sections = shown(request, codebook, sheets, &answer_fields)?;
        Ok(Self { request, options, codebook, rules, sections, answer_fields })
    }

    pub fn cards(&self, rows: &IndexMap<RowId, Rows>) -> Vec<Result<NewCard>> {
        let rows: Vec<_> = rows.iter().collect();
        rows.into_par_iter().enumerate().map(|(position, (id, rows))| self.card(id, rows, position)).collect()
    }

    fn card(&self, id: &RowId, rows: &Rows, position: usize) -> Result<NewCard> {
        let request = self.request;
        let mut key =
            KeyEntry { position: position as u64, fields: self.fields(rows), ..KeyEntry::new(id.clone()) };
        if let Some(field) = &request.weight {
            let by_weight = request.method == Some(Method::Pps);
            let wanted = if by_weight { "above 0, since the row was drawn by weight" } else { "0 or more" };
            key.weight = Some(
                self.number(rows, field, wanted, |weight| weight > 0.0 || (weight == 0.0 && !by_weight))?,
            );
        }
        if let Some(field) = &request.hits {
            let is_count = |hits: f64| hits.fract() == 0.0 && (1.0..=MOST_HITS).contains(&hits);
            key.hits = self.number(rows, field, "a whole number from 1", is_count)? as u32;
        }
        if let Some(field) = &request.strata {
            key.stratum = fact(rows, field, |cell| Ok(cards::group_name(&cell.text)))?.unwrap_or_default();
            cards::set_field(&mut key.fields, field, &key.stratum);
        }
        for rule in &self.rules {
            let question = &self.codebook.questions[self.codebook.find(&rule.question)?];
            let read = |cell: Cell| {
                cards::rule_reply(question, &request.aliases, &cell.text)
                    .map_err(|error| error.hint("map it with `--alias FROM=TO`"))
            };
            let reply = fact(rows, &rule.field, read)?
                .filter(|reply| matches!(reply, Reply::Given(_)))
                .unwrap_or_default();
            key.rules.extend(reply.value().map(|_| (question.id.clone(), question.json(&reply))));
            cards::set_field(&mut key.fields, &rule.field, &question.text(&reply));
        }
        let merged: Object = rows
            .iter()
            .rev()
            .filter(|_| !self.sections.is_empty())
            .flat_map(|(_, row)| row.fields.clone())
            .collect();
        Ok(NewCard { key, sections: cards::sections(&self.sections, &merged) })
    }

    fn number(
        &self,
        rows: &Rows,
        field: &FieldPath,
        wanted: &str,
        fits: impl Fn(f64) -> bool,
    ) -> Result<f64> {
        let read = |cell: Cell| match cell.number(self.options.decimal)?.to_f64() {
            number if number.is_finite() && fits(number) => Ok(number),
            _ => Err(Error::new(format!("it must be {wanted}, not {}", cell.text))),
        };
        fact(rows, field, read)?
            .ok_or_else(|| Error::new(format!("this row has no `{field}`")).at(rows[0].1.place.clone()))
    }

    /// The short fields on which the card's rows agree.
    fn fields(&self, rows: &Rows) -> BTreeMap<String, String> {
        let mut fields = BTreeMap::<String, Option<String>>::new();
        for (name, value) in
            rows.iter().flat_map(|(_, row)| cards::short_fields(&row.fields, self.options.decimal))
        {
            let known = fields.entry(name).or_insert_with(|| Some(value.clone()));
            known.take_if(|known| *known != value);
        }
        fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// Takes the answers out of the cards' fields.
    pub fn clear_answers(&self, cards: &mut [NewCard]) {
        let mut is_answer = HashMap::<String, bool>::default();
        for card in cards {
            card.key.fields.retain(|name, _| {
                let overlaps =
                    || self.answer_fields.iter().any(|field| field.overlaps(&name.as_str().into()));
                !*is_answer.entry(name.clone()).or_insert_with(overlaps)
            });
        }
    }
}

/// The sections that the files can fill. Neighbouring rows of a sample are not a row's context.
fn shown(
    request: &Request,
    codebook: &Codebook,
    sheets: &[Sheet],
    answer_fields: &[&FieldPath],
) -> Result<Vec<SectionSpec>> {
    let mut specs = cards::shown(codebook, &request.show);
    specs.retain(|spec| !spec.shows_other_rows() && sheets.iter().any(|sheet| sheet.has(&spec.field)));
    cards::check_hidden(&specs, request.rules.iter().map(|(_, field)| field))?;
    match specs.iter().find(|spec| answer_fields.iter().any(|field| field.overlaps(&spec.field))) {
        Some(spec) => {
            Err(Error::new(format!("cards would show coders' answers through the field `{}`", spec.field))
                .hint("name other fields with `--show`"))
        }
        None => Ok(specs),
    }
}
