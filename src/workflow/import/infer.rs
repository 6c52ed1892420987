//! With no codebook, each question's options are the values that were given. Values that are more
//! likely something else stop the import, since they would make every figure wrong unseen.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::gather::CardRows;
use super::layout::{Layout, Mapped};
use crate::codebook::{Codebook, Kind, Question, Reply, Value};
use crate::population::{Number, is_placeholder, parse_number};
use crate::text::{
    Error, Place, Result, bracketed_list, fold_name, readable, same_name, scalar_text, shell_flag, some_of,
    suggest,
};
use crate::workflow::values::ValueReader;

/// What the files hold for one question, after aliases.
#[derive(Default)]
struct FoundValues {
    /// Each value, with where it first stands and who gave it.
    values: BTreeMap<String, (Place, BTreeSet<usize>)>,
    first_blank: Option<Place>,
    has_lists: bool,
}

/// `types` are those that `--type` states.
pub fn codebook<'a>(
    questions: &[Mapped],
    types: &[(String, Kind)],
    layout: &Layout,
    cards: impl Iterator<Item = &'a CardRows<'a>>,
    reader: ValueReader,
) -> Result<Codebook> {
    if let Some((id, _)) =
        types.iter().find(|(id, _)| !questions.iter().any(|question| same_name(&question.id, id)))
    {
        let ids = questions.iter().map(|question| &question.id);
        return Err(Error::usage(format!("--type names `{id}`, which is not a question")).hint(suggest(
            id,
            ids,
            "questions",
        )));
    }
    let kinds: Vec<Option<Kind>> = questions
        .iter()
        .map(|question| types.iter().find(|(id, _)| same_name(id, &question.id)).map(|(_, kind)| *kind))
        .collect();
    let mut found: Vec<FoundValues> = questions.iter().map(|_| FoundValues::default()).collect();
    for (columns, row) in cards.flat_map(|rows| layout.columns_in(rows)) {
        if questions.len() > 1 && columns.is_lone_final() {
            continue;
        }
        for (position, found) in found.iter_mut().enumerate() {
            let json = columns.values[position].get(&row.fields).unwrap_or_default();
            // Where `final` is an object, other columns read its members.
            if !(json.is_object() && columns.is_lone_final()) {
                found.add(
                    &questions[position].id,
                    kinds[position],
                    &json,
                    (columns.coder, &row.place),
                    reader,
                );
            }
        }
    }
    let question = |((mapped, kind), found): ((&Mapped, Option<Kind>), FoundValues)| {
        let kind = match kind {
            Some(kind) => kind,
            None => found.kind(&mapped.id, reader)?,
        };
        if !kind.has_options() {
            return Ok(Question::new(&mapped.id, kind));
        }
        let mut question = Question::choice_among(&mapped.id, found.values.into_keys());
        question.kind = kind;
        Ok(question)
    };
    Codebook::of("", questions.iter().zip(kinds).zip(found).map(question).collect::<Result<_>>()?)
}

impl FoundValues {
    fn add(
        &mut self,
        id: &str,
        kind: Option<Kind>,
        json: &Json,
        source: (Option<usize>, &Place),
        reader: ValueReader,
    ) {
        let (coder, place) = source;
        let text =
            |json: &Json| scalar_text(json).map_or_else(|| readable(json), |text| text.trim().to_owned());
        let items = match json {
            _ if kind.is_some_and(|kind| !kind.has_options()) => return,
            // The reader of answers takes an object for "does not apply", or refuses it.
            Json::Object(_) => return,
            Json::Array(items) => items.iter().map(text).collect(),
            _ => match bracketed_list(&text(json)) {
                Some(items) => items,
                None if kind == Some(Kind::Labels) && !reader.has_alias(id, &text(json)) => {
                    Question::new(id, Kind::Labels).split_labels(&text(json))
                }
                None => vec![text(json)],
            },
        };
        self.has_lists |= items.len() > 1;
        if coder.is_some() && self.first_blank.is_none() && items.iter().all(String::is_empty) {
            self.first_blank = Some(place.clone());
        }
        for value in items.into_iter().filter_map(|item| reader.option(id, item.trim().to_owned())) {
            self.values.entry(value).or_insert_with(|| (place.clone(), BTreeSet::new())).1.extend(coder);
        }
    }

    fn kind(&self, id: &str, reader: ValueReader) -> Result<Kind> {
        let kind = if self.has_lists { Kind::Labels } else { Kind::Choice };
        let mut doubt = self.placeholder().or_else(|| self.spellings(id));
        if kind == Kind::Choice {
            doubt = doubt.or_else(|| self.list(id)).or_else(|| self.unshared());
        }
        if !reader.has_alias(id, "") {
            doubt = doubt.or_else(|| self.tick(id));
        }
        let as_they_are = type_flag(id, if self.has_lists { "labels" } else { "choice" });
        doubt.map_or(Ok(kind), |error| {
            Err(error
                .about(&format!("`{id}`: "))
                .hint(format!("to take each value as it stands, give {as_they_are}")))
        })
    }

    fn at(&self, value: &str, message: String) -> Error {
        Error::new(message).at(self.values[value].0.clone())
    }

    fn placeholder(&self) -> Option<Error> {
        let is_a_sign = |value: &str| value == "-" && self.values.contains_key("+");
        // Among words, `None` is as likely an option.
        let is_code = |value: &String| {
            value == "None" || Number::is_one(value) || ["True", "False"].contains(&value.as_str())
        };
        let is_pythons = |value: &str| value == "None" && self.values.keys().all(is_code);
        let placeholders: Vec<&String> = self
            .values
            .keys()
            .filter(|value| (is_placeholder(value) && !is_a_sign(value)) || is_pythons(value))
            .collect();
        let first = placeholders.first()?;
        let flags: Vec<String> =
            placeholders.iter().map(|value| shell_flag("--alias", format!("{value}="))).collect();
        let error =
            self.at(first, format!("`{first}` looks like a mark for no answer, and not like an option"));
        Some(error.hint(format!(
            "if it is no answer, give {}; put n/a after the = for \"does not apply\"",
            flags.join(" ")
        )))
    }

    /// Two values that are one to a reader, such as `not_sure` and `not sure`, or `TRUE` and `1`.
    fn spellings(&self, id: &str) -> Option<Error> {
        let flag = Question::new(id, Kind::Flag);
        let truth = |value: &str| flag.read(&value.into()).ok();
        // `x` and `y` are both words for yes, but together they are more likely two options.
        let are_letters = self.values.keys().all(|value| ["x", "y"].contains(&value.to_lowercase().as_str()));
        let are_truths = !are_letters && self.values.keys().all(|value| truth(value).is_some());
        let meaning = |value: &str| match parse_number(value, None) {
            _ if are_truths => (truth(value) == Some(Reply::Given(Value::Flag(true)))).to_string(),
            Ok(number) => format!("{number:?}"),
            // A dash at either end may be a grade's or a sign.
            Err(_) if value.starts_with('-') || value.ends_with('-') => value.to_lowercase(),
            Err(_) => fold_name(value.trim_end_matches('.')),
        };
        let options = Question::choice_among(id, self.values.keys().cloned()).options;
        let mut seen = foldhash::HashMap::default();
        let (first, second) = options
            .iter()
            .find_map(|option| Some((seen.insert(meaning(&option.id), &option.id)?, &option.id)))?;
        let remedy = if are_truths {
            type_flag(id, "flag")
        } else {
            shell_flag("--alias", format!("{second}={first}"))
        };
        let error = self.at(second, format!("`{first}` and `{second}` look like two spellings of one value"));
        Some(error.hint(format!("if they are, give {remedy}")))
    }

    /// Several labels in one cell. Ordinary options have commas too, so there every part must recur.
    fn list(&self, id: &str) -> Option<Error> {
        let parts = |value: &str| -> Vec<String> {
            value.split([';', '|', ',', '\n']).map(fold_name).filter(|part| !part.is_empty()).collect()
        };
        let mut uses = foldhash::HashMap::<String, BTreeSet<String>>::default();
        for value in self.values.keys() {
            parts(value)
                .into_iter()
                .for_each(|part| _ = uses.entry(part).or_default().insert(fold_name(value)));
        }
        let is_list = |value: &&String| {
            let parts = parts(value);
            let recurring = parts.iter().filter(|part| uses[*part].len() > 1).count();
            let is_decimal = Number::is_one(value) && recurring < parts.len();
            parts.len() > 1
                && !is_decimal
                && (recurring == parts.len() || (recurring > 0 && value.contains([';', '|'])))
        };
        let list = self.values.keys().find(is_list)?;
        let error = self.at(list, format!("`{list}` looks like a list of several labels"));
        Some(error.hint(format!("if it is, give {}", type_flag(id, "labels"))))
    }

    /// A coder with a vocabulary of their own.
    fn unshared(&self) -> Option<Error> {
        let options = Question::choice_among("", self.values.keys().cloned());
        let mut givers = vec![BTreeSet::<usize>::new(); options.options.len()];
        let mut own = BTreeMap::<usize, BTreeSet<usize>>::new();
        for (value, (_, coders)) in &self.values {
            let option = options.option(value)?;
            givers[option].extend(coders);
            coders.iter().for_each(|&coder| _ = own.entry(coder).or_default().insert(option));
        }
        let is_apart = |values: &&BTreeSet<usize>| {
            let others = givers.iter().filter(|coders| !coders.is_empty()).count() - values.len();
            values.len() > 1 && others > 1 && values.iter().all(|&option| givers[option].len() == 1)
        };
        let values: Vec<&String> =
            own.values().find(is_apart)?.iter().map(|&option| &options.options[option].id).collect();
        let named = some_of(values.iter().map(|value| format!("`{value}`")));
        let error = self.at(values[0], format!("one coder's values, {named}, are given by nobody else"));
        Some(error.hint("if they are other words for the others' values, map each with --alias FROM=TO"))
    }

    /// One value or nothing, as in a column that coders tick.
    fn tick(&self, id: &str) -> Option<Error> {
        let options = Question::choice_among(id, self.values.keys().cloned()).options;
        let ([only], Some(blank)) = (&options[..], &self.first_blank) else { return None };
        let is_a_tick = Question::new(id, Kind::Flag)
            .read(&only.id.as_str().into())
            .is_ok_and(|reply| reply == Reply::Given(Value::Flag(true)));
        let remedy =
            if is_a_tick { type_flag(id, "flag") } else { shell_flag("--alias", format!("{id}:=no")) };
        let error =
            Error::new(format!("every answer is `{}`, so this blank may mean no", only.id)).at(blank.clone());
        Some(error.hint(format!("if it does, give {remedy}")))
    }
}

fn type_flag(id: &str, kind: &str) -> String {
    shell_flag("--type", format!("{id}={kind}"))
}
