//! The rules of a codebook that its TOML shape cannot express, with errors that point at the line.

use std::collections::HashSet;

use toml::de::{DeTable, DeValue};

use super::question::{Condition, fold_value};
use super::{Codebook, Kind, Question, Reply, SectionSpec};
use crate::text::{Error, Place, Result, fold_name, same_name};

const MOST_QUESTIONS: usize = 200;
const MOST_OPTIONS: usize = 500;
const MOST_OTHER_ROWS: usize = 100;

/// Names that stand beside the questions' ids in an answer.
const RESERVED: [&str; 3] = ["card", "note", "flagged"];

/// An error and the path of TOML keys and list positions that it is about.
pub(super) struct Fault {
    path: Vec<String>,
    error: Error,
}

impl Fault {
    fn at(key: &str, error: Error) -> Self {
        Self { path: vec![key.to_owned()], error }
    }

    fn inside(mut self, list: &str, position: usize) -> Self {
        self.path.splice(..0, [list.to_owned(), position.to_string()]);
        self
    }

    /// The error, placed at the deepest part of its path that `source` has.
    pub fn locate(self, source: &str, place: &Place) -> Error {
        let root = DeTable::parse(source).map(|table| DeValue::Table(table.into_inner()));
        let (mut value, mut offset) = (root.as_ref().ok(), 0);
        for step in &self.path {
            let next = value.and_then(|value| match step.parse::<usize>() {
                Ok(position) => value.get(position),
                Err(_) => value.get(step.as_str()),
            });
            offset = next.map_or(offset, |next| next.span().start);
            value = next.map(toml::Spanned::get_ref);
        }
        self.error.at(place.offset(source, offset))
    }

    pub fn unlocated(self) -> Error {
        self.error
    }
}

fn ensure(holds: bool, key: &str, message: impl FnOnce() -> String) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::at(key, Error::new(message()))) }
}

/// Checks the codebook, resolves its conditions and gives each option a key.
pub(super) fn check(codebook: &mut Codebook) -> Result<(), Fault> {
    if codebook.questions.is_empty() {
        let error = Error::new("the codebook has no question");
        return Err(Fault::at("question", error.hint("add a `[[question]]` with an `id` and a `type`")));
    }
    ensure(codebook.questions.len() <= MOST_QUESTIONS, "question", || {
        format!("a codebook holds at most {MOST_QUESTIONS} questions")
    })?;
    for (position, section) in codebook.sections.iter().enumerate() {
        check_section(section).map_err(|fault| fault.inside("section", position))?;
    }
    for position in 0..codebook.questions.len() {
        let (earlier, rest) = codebook.questions.split_at_mut(position);
        check_question(&mut rest[0], earlier).map_err(|fault| fault.inside("question", position))?;
    }
    Ok(())
}

fn check_section(section: &SectionSpec) -> Result<(), Fault> {
    for (key, rows) in [("before", section.before), ("after", section.after)] {
        let in_range = rows.is_none_or(|rows| (1..=MOST_OTHER_ROWS).contains(&rows));
        ensure(in_range, key, || format!("`{key}` is from 1 to {MOST_OTHER_ROWS} rows"))?;
    }
    ensure(section.before.is_none() || section.after.is_none(), "after", || {
        "a section takes `before` or `after`; give each a section of its own".to_owned()
    })?;
    ensure(section.within.is_none() || section.shows_other_rows(), "within", || {
        "`within` has no use without `before` or `after`".to_owned()
    })
}

fn check_question(question: &mut Question, earlier: &[Question]) -> Result<(), Fault> {
    let (id, folded) = (&question.id, fold_name(&question.id));
    let is_plain = |c: char| c.is_alphanumeric() || "_- ".contains(c);
    ensure(!folded.is_empty() && id.chars().all(is_plain), "id", || {
        format!("the question id `{id}` must be letters, digits, `-` and `_`")
    })?;
    ensure(!RESERVED.contains(&folded.as_str()), "id", || {
        format!("`{id}` cannot be a question id, since every answer has that field")
    })?;
    ensure(earlier.iter().all(|other| fold_name(&other.id) != folded), "id", || {
        format!("two questions have the id `{id}`")
    })?;
    let (wants_options, count) = (question.kind.has_options(), question.options.len());
    ensure(count > 0 || !wants_options, "type", || format!("`{id}` needs a `[[question.option]]`"))?;
    ensure(count == 0 || wants_options, "option", || {
        format!("`{id}` takes {}, so it cannot have options", question.expects())
    })?;
    ensure(count <= MOST_OPTIONS, "option", || format!("`{id}` has more than {MOST_OPTIONS} options"))?;
    for (key, limit) in [("min", question.min), ("max", question.max)] {
        let fits = limit.is_none_or(|limit| limit.is_finite() && question.kind == Kind::Number);
        ensure(fits, key, || format!("`{key}` is a finite limit, for a number question only"))?;
    }
    let in_order = question.min.zip(question.max).is_none_or(|(min, max)| min <= max);
    ensure(in_order, "max", || "`max` is below `min`".to_owned())?;
    for position in 0..count {
        check_option(question, position).map_err(|fault| fault.inside("option", position))?;
    }
    let conditions = question.when.iter().map(|(parent, values)| condition(parent, values, earlier));
    question.conditions = conditions.collect::<Result<_>>().map_err(|error| Fault::at("when", error))?;
    for position in 0..count {
        let option = &question.options[position];
        question.options[position].key = option.key.or_else(|| free_key(question, &option.id));
    }
    Ok(())
}

fn check_option(question: &Question, position: usize) -> Result<(), Fault> {
    let (option, earlier) = (&question.options[position], &question.options[..position]);
    let (id, folded) = (&option.id, fold_value(&option.id));
    ensure(!folded.is_empty(), "id", || format!("an option of `{}` has a blank id", question.id))?;
    ensure(folded != Reply::DOES_NOT_APPLY, "id", || format!("`{id}` is kept for conditions"))?;
    ensure(question.kind != Kind::Labels || !id.contains(';'), "id", || {
        format!("`{id}` cannot hold `;`, which separates labels")
    })?;
    ensure(earlier.iter().all(|other| fold_value(&other.id) != folded), "id", || {
        format!("two options of `{}` have the id `{id}`", question.id)
    })?;
    match option.key.filter(|key| earlier.iter().any(|other| other.key == Some(*key))) {
        None => Ok(()),
        Some(key) => {
            let free = free_key(question, id).map(|free| format!("; `{free}` is free")).unwrap_or_default();
            let error = Error::new(format!("two options use the key `{key}`"));
            Err(Fault::at("key", error.hint(format!("give `{id}` a key of its own{free}"))))
        }
    }
}

/// A letter of the option's own id where one is free, so that the key is easy to remember.
fn free_key(question: &Question, id: &str) -> Option<char> {
    let taken: HashSet<char> = question.options.iter().filter_map(|option| option.key).collect();
    let own = id.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase());
    own.chain('1'..='9').chain(['0']).chain('a'..='z').chain('A'..='Z').find(|key| !taken.contains(key))
}

fn condition(parent: &str, values: &[String], earlier: &[Question]) -> Result<Condition> {
    let question = earlier.iter().position(|question| same_name(&question.id, parent));
    let question = question.ok_or_else(|| Error::new(format!("`{parent}` is not an earlier question")))?;
    if matches!(earlier[question].kind, Kind::Number | Kind::Text) {
        return Err(Error::new(format!("a condition needs options or a flag, and `{parent}` has neither")));
    }
    let replies = values.iter().map(|value| earlier[question].read(&value.as_str().into()));
    let any_of: Vec<_> =
        replies.collect::<Result<Vec<_>>>()?.iter().filter_map(Reply::value).cloned().collect();
    if any_of.is_empty() {
        return Err(Error::new(format!("the condition on `{parent}` lists no value, so it never holds")));
    }
    Ok(Condition { question: question.into(), any_of })
}
