//! The fields whose values divide the population: strata, rules' classes and recorded groups.

use std::collections::BTreeMap;

use super::frame::{CodedColumn, ONE, ScannedFrame, VALUE_SEPARATOR};
use crate::codebook::{Kind, Question, Reply};
use crate::model::Totals;
use crate::population::sorted_rows;
use crate::study::{Order, Recipe, SampleSize};
use crate::text::{Error, FieldList, FieldPath, Result, counted, fold_name, shell_flag, some_of};
use crate::workflow::cards::group_name;
use crate::workflow::values::ValueReader;

/// Totals by value, then by stratum.
pub(super) type GroupTotals = BTreeMap<String, BTreeMap<String, Totals>>;

pub(super) struct GroupFields<'recipe> {
    recipe: &'recipe Recipe,
    /// Each once, with the strata's first.
    pub fields: Vec<&'recipe FieldPath>,
}

impl<'recipe> GroupFields<'recipe> {
    pub fn new(recipe: &'recipe Recipe) -> Self {
        let plan = &recipe.plan;
        let mut groups = Self { recipe, fields: Vec::new() };
        for field in
            plan.strata_fields().iter().chain(groups.rules().map(|(field, _)| field)).chain(&plan.groups)
        {
            if groups.position(field).is_none() {
                groups.fields.push(field);
            }
        }
        groups
    }

    /// The rules that have classes, as those for numbers and text do not.
    fn rules(&self) -> impl Iterator<Item = (&'recipe FieldPath, &'recipe Question)> + use<'recipe> {
        let rules = self.recipe.plan.rules.iter().map(|(_, field)| field).zip(&self.recipe.rule_questions);
        rules.filter(|(_, question)| !matches!(question.kind, Kind::Number | Kind::Text))
    }

    fn position(&self, field: &FieldPath) -> Option<usize> {
        self.fields.iter().position(|known| fold_name(known.as_str()) == fold_name(field.as_str()))
    }

    /// The name of the group that has this value in the field at `position`. A rule's is its option.
    pub fn name(&self, position: usize, value: &str) -> String {
        let rule = self.rules().find(|(field, _)| self.position(field) == Some(position));
        let class = |(_, question)| Some(Question::text(question, &self.rule_reply(question, value).ok()?));
        rule.and_then(class).unwrap_or_else(|| group_name(value))
    }

    pub fn rule_reply(&self, question: &Question, value: &str) -> Result<Reply> {
        ValueReader::with_aliases(&self.recipe.plan.aliases).rule_reply(question, value)
    }

    /// Whether the walk goes through the rows class by class.
    pub fn sorts_by_rule(&self) -> bool {
        self.is_shuffled() && self.recipe.adopted.is_none() && self.rules().next().is_some()
    }

    /// Whether units keep the hashes of their ids as their keys.
    pub fn is_shuffled(&self) -> bool {
        self.recipe.plan.order == Order::Usual && !matches!(self.recipe.plan.size, Some(SampleSize::Every(_)))
    }

    /// Checks the rules' values, names the groups, and gives each unit its place in the walk.
    pub fn classify(&self, frame: &mut ScannedFrame) -> Result<()> {
        for (field, question) in self.rules() {
            self.check_rule(
                field,
                question,
                &frame.columns[self.position(field).expect("rules are grouped")],
            )?;
        }
        for (position, column) in frame.columns.iter_mut().enumerate() {
            column.rename(|value| self.name(position, value));
        }
        if let Some(combined) = &mut frame.combined {
            combined.rename(|values| {
                let names = values
                    .split(VALUE_SEPARATOR)
                    .enumerate()
                    .map(|(position, value)| self.name(position, value));
                FieldList::name_of(&names.collect::<Vec<_>>())
            });
        }
        let strata = self
            .recipe
            .plan
            .strata
            .as_ref()
            .map(|_| &frame.combined.as_ref().unwrap_or(&frame.columns[0]).codes);
        let first_rule = if self.sorts_by_rule() { self.rules().next() } else { None };
        let classes = first_rule.and_then(|(field, _)| Some(&frame.columns[self.position(field)?].codes));
        let is_shuffled = self.is_shuffled();
        for (position, unit) in frame.units.iter_mut().enumerate() {
            [unit.stratum, unit.class] =
                [strata, classes].map(|codes| codes.map_or(0, |codes| codes[position] as u16));
            unit.key = if is_shuffled { unit.key } else { 0 };
        }
        if let Order::By(fields) = &self.recipe.plan.order {
            sorted_rows(&frame.sort_keys, fields.len())
                .into_iter()
                .zip(0..)
                .for_each(|(row, rank)| frame.units[row].key = rank);
        }
        Ok(())
    }

    fn check_rule(&self, field: &FieldPath, question: &Question, column: &CodedColumn) -> Result<()> {
        let is_unknown = |(value, _): &(&String, usize)| self.rule_reply(question, value).is_err();
        let mut counts = vec![0; column.values.len()];
        column.codes.iter().for_each(|&code| counts[code as usize] += 1);
        let mut unknown: Vec<_> =
            column.values.iter().zip(counts).filter(|(_, rows)| *rows > 0).filter(is_unknown).collect();
        unknown.sort_by_key(|&(value, rows)| (std::cmp::Reverse(rows), value));
        let Some((commonest, _)) = unknown.first() else { return Ok(()) };
        let short = |value: &str| value.chars().take(60).collect::<String>();
        let options = question.options.iter().map(|option| &option.id);
        let takes = if question.options.is_empty() {
            question.expects()
        } else {
            format!("one of {}", some_of(options))
        };
        let values = counted(unknown.len(), "value");
        Err(Error::new(format!("the rule `{field}` has {values} that `{}` does not take", question.id))
            .details(
                unknown
                    .iter()
                    .take(20)
                    .map(|(value, rows)| format!("{} ({})", short(value), counted(rows, "row"))),
            )
            .hint(format!("`{}` takes {takes}", question.id))
            .hint(format!(
                "map each with {}, or to nothing where the rule abstains",
                shell_flag("--alias", format!("{}=OPTION", short(commonest)))
            )))
    }
}

pub(super) fn real(weight: u128) -> f64 {
    u64::try_from(weight).map_or_else(|_| weight as f64, |small| small as f64) / ONE as f64
}

/// The totals of each value of a `column` in each stratum, while the units are in file order.
pub(super) fn totals(
    frame: &ScannedFrame,
    column: Option<&CodedColumn>,
    strata: &[&str],
    mean_weight: f64,
) -> GroupTotals {
    let mut cells = foldhash::HashMap::<(u32, u16), (Totals, u128)>::default();
    for (position, unit) in frame.units.iter().enumerate() {
        let (totals, weight) =
            cells.entry((column.map_or(0, |column| column.codes[position]), unit.stratum)).or_default();
        totals.add(real(unit.weight), mean_weight);
        *weight += unit.weight;
    }
    let mut named = GroupTotals::new();
    for ((code, stratum), (totals, weight)) in cells {
        let value = column.map_or("", |column| &column.values[code as usize]);
        // The exact sum is the same in any order of rows, and never less than its heavy part.
        let totals =
            Totals { weight: real(weight), heavy_weight: totals.heavy_weight.min(real(weight)), ..totals };
        named.entry(value.to_owned()).or_default().insert(strata[usize::from(stratum)].to_owned(), totals);
    }
    named
}
