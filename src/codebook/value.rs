//! A value for one question, and its forms as JSON and as text.

use serde_json::{Value as Json, json};

use super::question::fold_value;
use super::{Kind, Question};
use crate::text::{Error, Result, bracketed_list, scalar_text, suggest};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// The position of an option, for a choice or a scale.
    Option(usize),
    /// Positions of options, ascending.
    Labels(Vec<usize>),
    Flag(bool),
    Number(f64),
    Text(String),
}

impl Value {
    /// The positions of the options that it names.
    pub fn options(&self) -> &[usize] {
        match self {
            Self::Option(option) => std::slice::from_ref(option),
            Self::Labels(options) => options,
            _ => &[],
        }
    }
}

/// What one coder has for one question on one card.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reply {
    #[default]
    Missing,
    DoesNotApply,
    Given(Value),
}

impl Reply {
    /// How tables spell [`Reply::DoesNotApply`].
    pub const DOES_NOT_APPLY: &str = "(does not apply)";

    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Given(value) => Some(value),
            _ => None,
        }
    }
}

/// How tables spell a labels answer with no label, since a blank cell is no answer.
const NO_LABELS: &str = "(none)";

impl Question {
    /// Reads a value as people and models write it. Null and blank text are no answer.
    pub fn read(&self, json: &Json) -> Result<Reply> {
        let text = match (json, scalar_text(json)) {
            (_, Some(text)) => text,
            (Json::Array(items), _) if self.kind == Kind::Labels => {
                let ids = items.iter().map(|item| scalar_text(item).ok_or_else(|| self.wrong_shape()));
                return self.labels(ids.collect::<Result<Vec<_>>>()?).map(Reply::Given);
            }
            // Labelling tools give every answer as a list.
            (Json::Array(items), _) if items.len() < 2 => {
                return items.first().map_or(Ok(Reply::Missing), |only| self.read(only));
            }
            _ if *json == does_not_apply() => return Ok(Reply::DoesNotApply),
            _ => return Err(self.wrong_shape()),
        };
        let word = text.trim();
        if word.is_empty() {
            return Ok(Reply::Missing);
        }
        if word.eq_ignore_ascii_case(Reply::DOES_NOT_APPLY) {
            return Ok(Reply::DoesNotApply);
        }
        if self.kind != Kind::Text
            && let Some(items) = bracketed_list(word)
            && self.option(word).is_none()
        {
            return self.read(&items.into());
        }
        let value = match self.kind {
            Kind::Choice | Kind::Scale => Value::Option(self.known_option(word)?),
            Kind::Labels => self.labels(self.split_labels(word).iter().map(String::as_str).collect())?,
            Kind::Flag => self.flag(word)?,
            Kind::Number => self.number(word)?,
            Kind::Text => Value::Text(text.to_owned()),
        };
        Ok(Reply::Given(value))
    }

    /// The JSON that [`Self::read`] takes back.
    pub fn json(&self, reply: &Reply) -> Json {
        let id = |option: &usize| Json::from(self.options[*option].id.as_str());
        match reply {
            Reply::Missing => Json::Null,
            Reply::DoesNotApply => does_not_apply(),
            Reply::Given(Value::Option(option)) => id(option),
            Reply::Given(Value::Labels(options)) => options.iter().map(id).collect(),
            Reply::Given(Value::Flag(set)) => Json::from(*set),
            Reply::Given(Value::Number(number)) => number.to_string().parse().unwrap_or_default(),
            Reply::Given(Value::Text(text)) => Json::from(text.as_str()),
        }
    }

    /// The text that [`Self::read`] takes back; empty for no answer.
    pub fn text(&self, reply: &Reply) -> String {
        match reply {
            Reply::Missing => String::new(),
            Reply::DoesNotApply => Reply::DOES_NOT_APPLY.to_owned(),
            Reply::Given(Value::Labels(options)) if options.is_empty() => NO_LABELS.to_owned(),
            Reply::Given(Value::Flag(set)) => if *set { "yes" } else { "no" }.to_owned(),
            Reply::Given(Value::Number(number)) => number.to_string(),
            Reply::Given(Value::Text(text)) => text.clone(),
            Reply::Given(value) => {
                let ids = value.options().iter().map(|option| self.options[*option].id.as_str());
                ids.collect::<Vec<_>>().join("; ")
            }
        }
    }

    /// What a valid value looks like, in words.
    pub fn expects(&self) -> String {
        match (self.kind, self.min, self.max) {
            (Kind::Choice | Kind::Scale, ..) => "one option".to_owned(),
            (Kind::Labels, ..) => "a list of options".to_owned(),
            (Kind::Flag, ..) => "true or false".to_owned(),
            (Kind::Text, ..) => "text".to_owned(),
            (Kind::Number, Some(min), Some(max)) => format!("a number from {min} to {max}"),
            (Kind::Number, Some(min), None) => format!("a number of at least {min}"),
            (Kind::Number, None, Some(max)) => format!("a number of at most {max}"),
            (Kind::Number, None, None) => "a number".to_owned(),
        }
    }

    fn wrong_shape(&self) -> Error {
        Error::new(format!("`{}` takes {}", self.id, self.expects()))
    }

    fn wrong_value(&self, word: &str) -> Error {
        Error::new(format!("`{}` takes {}, not `{word}`", self.id, self.expects()))
    }

    fn known_option(&self, id: &str) -> Result<usize> {
        self.option(id).ok_or_else(|| {
            let ids = self.options.iter().map(|option| &option.id);
            Error::new(format!("`{id}` is not an option of `{}`", self.id)).hint(suggest(id, ids, "options"))
        })
    }

    /// Semicolons always separate labels; commas and bars do unless they are part of an id.
    pub fn split_labels(&self, text: &str) -> Vec<String> {
        if let Some(items) = bracketed_list(text.trim()) {
            return items;
        }
        let parts = text.split(';').flat_map(|part| match self.option(part) {
            Some(_) => vec![part],
            None if [NO_LABELS, "none"].contains(&fold_value(part).as_str()) => vec![],
            None => part.split([',', '|', '\n']).collect(),
        });
        parts.map(str::trim).filter(|part| !part.is_empty()).map(str::to_owned).collect()
    }

    fn labels(&self, ids: Vec<&str>) -> Result<Value> {
        let mut options = ids.iter().map(|id| self.known_option(id.trim())).collect::<Result<Vec<_>>>()?;
        options.sort_unstable();
        options.dedup();
        Ok(Value::Labels(options))
    }

    fn flag(&self, word: &str) -> Result<Value> {
        match word.to_lowercase().as_str() {
            "true" | "t" | "yes" | "y" | "x" | "✓" | "✔" | "1" | "1.0" => Ok(Value::Flag(true)),
            "false" | "f" | "no" | "n" | "0" | "0.0" => Ok(Value::Flag(false)),
            _ => Err(self.wrong_value(word)),
        }
    }

    fn number(&self, word: &str) -> Result<Value> {
        let range = self.min.unwrap_or(f64::MIN)..=self.max.unwrap_or(f64::MAX);
        let number = word.parse().ok().filter(|number| range.contains(number));
        number.map(Value::Number).ok_or_else(|| self.wrong_value(word))
    }
}

fn does_not_apply() -> Json {
    json!({ "applies": false })
}
