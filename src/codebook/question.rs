//! Questions and their options.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// One of the options.
    Choice,
    /// One of the options, which are in order.
    Scale,
    /// Any number of the options.
    Labels,
    /// Set or not.
    Flag,
    Number,
    Text,
}

impl Kind {
    pub fn has_options(self) -> bool {
        matches!(self, Self::Choice | Self::Scale | Self::Labels)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub id: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prompt: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    required: Option<bool>,
    /// The question applies when each of these earlier questions has one of its listed values.
    #[serde(default, deserialize_with = "conditions", skip_serializing_if = "IndexMap::is_empty")]
    pub when: IndexMap<String, Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    #[serde(default, rename = "option", skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<Choice>,
    /// `when`, with names resolved to positions.
    #[serde(skip)]
    pub(super) conditions: Vec<Condition>,
}

/// An option of a question.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    #[serde(deserialize_with = "word")]
    pub id: String,
    /// Every option has a key once the codebook is checked, as far as letters and digits last.
    #[serde(default, deserialize_with = "key", skip_serializing_if = "Option::is_none")]
    pub key: Option<char>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub means: String,
    /// Options of one family are also totalled together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    /// The row should not have been in the population.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub out_of_scope: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Condition {
    pub question: super::QuestionIndex,
    pub any_of: Vec<super::Value>,
}

impl Question {
    pub fn new(id: &str, kind: Kind) -> Self {
        Self {
            id: id.to_owned(),
            prompt: String::new(),
            kind,
            required: None,
            when: IndexMap::new(),
            min: None,
            max: None,
            options: Vec::new(),
            conditions: Vec::new(),
        }
    }

    /// A choice among bare options.
    pub fn choice<'a>(id: &str, options: impl IntoIterator<Item = &'a str>) -> Self {
        let options = options.into_iter().map(|id| Choice { id: id.to_owned(), ..Choice::default() });
        Self { options: options.collect(), ..Self::new(id, Kind::Choice) }
    }

    /// A choice among values as they were found: each once whatever its letter case, numbers in order.
    pub fn choice_among(id: &str, values: impl IntoIterator<Item = String>) -> Self {
        let mut values: Vec<String> = values.into_iter().collect();
        let number = |value: &String| value.parse().unwrap_or(f64::INFINITY);
        values
            .sort_by(|a, b| number(a).total_cmp(&number(b)).then_with(|| fold_value(a).cmp(&fold_value(b))));
        values.dedup_by(|later, earlier| Self::choice(id, [earlier.as_str()]).option(later).is_some());
        Self::choice(id, values.iter().map(String::as_str))
    }

    /// Whether a card is unfinished without it. A flag never is: it is false unless set.
    pub fn is_required(&self) -> bool {
        self.kind != Kind::Flag && self.required.unwrap_or(true)
    }

    /// The prompt, or the id where there is none.
    pub fn wording(&self) -> &str {
        if self.prompt.is_empty() { &self.id } else { &self.prompt }
    }

    /// The condition in words, such as "class is judge or dispatch".
    pub fn condition_text(&self) -> Option<String> {
        let clauses =
            self.when.iter().map(|(parent, values)| format!("{parent} is {}", listed(values, "or")));
        (!self.when.is_empty()).then(|| clauses.collect::<Vec<_>>().join(", and "))
    }

    /// The position of the option with this id, whatever its letter case and spacing.
    pub fn option(&self, id: &str) -> Option<usize> {
        let find = |same: &dyn Fn(&str) -> bool| self.options.iter().position(|option| same(&option.id));
        find(&|option| option == id)
            .or_else(|| {
                let folded = fold_value(id);
                find(&|option| fold_value(option) == folded)
            })
            .or_else(|| {
                // Spreadsheets and data frames write the scale point 2 as 2.0.
                let (whole, zeros) = id.trim().split_once('.')?;
                find(&|option| option == whole && zeros.bytes().all(|digit| digit == b'0'))
            })
    }
}

/// An option's id without its letter case, stray spaces or way of encoding accents.
pub(super) fn fold_value(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfkc().collect::<String>().to_lowercase()
}

/// People write `id = 1` and `id = false` as readily as `id = "1"`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text or a whole number")]
enum Word {
    Text(String),
    Whole(i64),
    Flag(bool),
}

impl From<Word> for String {
    fn from(word: Word) -> Self {
        match word {
            Word::Text(text) => text,
            Word::Whole(number) => number.to_string(),
            Word::Flag(flag) => flag.to_string(),
        }
    }
}

fn word<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Word::deserialize(input).map(String::from)
}

fn key<'de, D: Deserializer<'de>>(input: D) -> Result<Option<char>, D::Error> {
    let key = word(input)?.parse::<char>().ok().filter(|key| key.is_alphanumeric());
    key.map(Some).ok_or_else(|| serde::de::Error::custom("a key is one letter or digit"))
}

fn conditions<'de, D: Deserializer<'de>>(input: D) -> Result<IndexMap<String, Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected an option or a list of options")]
    enum Words {
        One(Word),
        Many(Vec<Word>),
    }
    let listed = |words| match words {
        Words::One(word) => vec![word.into()],
        Words::Many(words) => words.into_iter().map(String::from).collect(),
    };
    let when = IndexMap::<String, Words>::deserialize(input)?;
    Ok(when.into_iter().map(|(parent, words)| (parent, listed(words))).collect())
}
