//! A card's key entry and text, from the rows that the files have for its id.

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::gather::{CardRows, fact};
use super::layout::{CoderColumns, Layout};
use super::request::ImportRequest;
use super::sheets::Sheet;
use crate::codebook::{Codebook, Reply, SectionSpec};
use crate::population::{Cell, ReadOptions};
use crate::study::{KeyEntry, Method, NewCard, RowId, Rule};
use crate::text::{Error, FieldList, FieldPath, Object, Problems, Result, same_name};
use crate::workflow::cards;
use crate::workflow::values::ValueReader;

const MOST_HITS: f64 = 250_000.0;

pub struct KeyBuilder<'a> {
    request: &'a ImportRequest,
    options: &'a ReadOptions,
    codebook: &'a Codebook,
    pub rules: Vec<Rule>,
    sections: Vec<SectionSpec>,
    /// Where the answers are. They belong in the journals alone.
    answer_fields: Vec<&'a FieldPath>,
}

impl<'a> KeyBuilder<'a> {
    pub fn new(
        request: &'a ImportRequest,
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
        let answer_fields: Vec<&FieldPath> = layout.slots.iter().flat_map(CoderColumns::fields).collect();
        let sections = shown(request, codebook, sheets, &answer_fields)?;
        Ok(Self { request, options, codebook, rules, sections, answer_fields })
    }

    pub fn holds_only_answers(&self, name: &str) -> bool {
        self.answer_fields.iter().any(|field| same_name(field.as_str(), name))
    }

    pub fn cards(&self, rows: &IndexMap<RowId, CardRows>, problems: &mut Problems) -> Vec<NewCard> {
        let mut is_answer = HashMap::default();
        let card = |((id, rows), position): ((&RowId, &CardRows), u64)| {
            let fields = self.fields(rows, &mut is_answer);
            problems.check(self.card(KeyEntry { position, fields, ..KeyEntry::new(id.clone()) }, rows))
        };
        rows.iter().zip(0..).filter_map(card).collect()
    }

    fn card(&self, mut key: KeyEntry, rows: &CardRows) -> Result<NewCard> {
        let request = self.request;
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
        if let Some(strata) = &request.strata {
            let mut values = Vec::new();
            for field in strata.fields() {
                let value = fact(rows, field, |cell| Ok(cards::group_name(&cell.text)))?.unwrap_or_default();
                cards::set_field(&mut key.fields, field, &value);
                values.push(value);
            }
            key.stratum = FieldList::name_of(&values);
        }
        for rule in &self.rules {
            let question = &self.codebook.questions[self.codebook.find(&rule.question)?];
            let read = |cell: Cell| {
                ValueReader::with_aliases(&request.aliases)
                    .rule_reply(question, &cell.text)
                    .map_err(|error| error.hint("map it with `--alias FROM=TO`"))
            };
            let reply = fact(rows, &rule.field, read)?
                .filter(|reply| matches!(reply, Reply::Given(_)))
                .unwrap_or_default();
            key.rules.extend(reply.value().map(|_| (question.id.clone(), question.json(&reply))));
            cards::set_field(&mut key.fields, &rule.field, &question.text(&reply));
        }
        let mut merged = Object::new();
        if !self.sections.is_empty() {
            merged.extend(rows.iter().rev().flat_map(|(_, row)| row.fields.clone()));
        }
        Ok(NewCard { key, sections: cards::sections(&self.sections, &merged) })
    }

    fn number(
        &self,
        rows: &CardRows,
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

    /// The short fields on which the card's rows agree, other than answers. `is_answer` remembers
    /// the names that have been judged.
    fn fields(&self, rows: &CardRows, is_answer: &mut HashMap<String, bool>) -> BTreeMap<String, String> {
        let mut fields = BTreeMap::<String, Option<String>>::new();
        for (name, value) in
            rows.iter().flat_map(|(_, row)| cards::short_fields(&row.fields, self.options.decimal))
        {
            if !is_answer.contains_key(&name) {
                let path = FieldPath::from(name.as_str());
                is_answer.insert(name.clone(), self.answer_fields.iter().any(|field| field.overlaps(&path)));
            }
            if !is_answer[&name] {
                let known = fields.entry(name).or_insert_with(|| Some(value.clone()));
                known.take_if(|known| *known != value);
            }
        }
        fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

/// The sections that the files can fill. Neighbouring rows of a sample are not a row's context.
fn shown(
    request: &ImportRequest,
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
