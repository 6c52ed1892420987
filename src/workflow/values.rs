//! Reads the values that people, models and rules give. `submit`, `import`, rulings and rules all
//! come through here, so a word means the same, or stops them all alike.

use serde_json::Value as Json;

use crate::codebook::{Kind, Question, Reply};
use crate::population::{Decimal, parse_number};
use crate::text::{Error, Result, bracketed_list, json_list, same_name, scalar_text, shell_flag};

/// `--alias FROM=TO`. `FROM` may be `QUESTION:FROM`, and `*` stands for any value that is not valid.
pub type Alias = (String, String);

/// Targets that mean "does not apply", unless they are an option.
const NOT_APPLICABLE: [&str; 5] = ["n/a", "na", "does-not-apply", "does not apply", Reply::DOES_NOT_APPLY];

#[derive(Clone, Copy, Default)]
pub struct ValueReader<'a> {
    pub aliases: &'a [Alias],
    pub decimal: Option<Decimal>,
    /// With a rule beside the coders, an alias of one option to another may be meant for the rule alone.
    pub has_rule: bool,
}

/// What an alias turns a value into.
struct AliasTarget<'a> {
    text: &'a str,
    names_question: bool,
}

fn means_no_value(target: &str) -> bool {
    target.is_empty() || NOT_APPLICABLE.iter().any(|spelling| spelling.eq_ignore_ascii_case(target))
}

impl<'a> ValueReader<'a> {
    pub fn with_aliases(aliases: &'a [Alias]) -> Self {
        Self { aliases, ..Self::default() }
    }

    /// A coder's or reviewer's value.
    pub fn reply(&self, question: &Question, json: &Json) -> Result<Reply> {
        if self.aliases.is_empty() {
            return self.plain(question, json);
        }
        let whole = self.coder_alias(question, json);
        let each = |labels: &[Json]| {
            labels.iter().map(|label| self.coder_alias(question, label)).filter(|label| label != "").collect()
        };
        let aliased = match &whole {
            Json::Array(labels) => each(labels),
            Json::String(labels) if question.kind == Kind::Labels && question.read(&whole).is_err() => {
                each(&Vec::from_iter(question.split_labels(labels).into_iter().map(Json::from)))
            }
            _ => whole,
        };
        self.plain(question, &aliased).or_else(|error| self.fallback(question).ok_or(error))
    }

    /// A rule's value, given as `FieldPath::text` has it. An alias counts for each question that
    /// can take its target, and an alias to nothing abstains.
    pub fn rule_reply(&self, question: &Question, text: &str) -> Result<Reply> {
        let alias = |text: &str| {
            let mut targets = self.targets(&question.id, text).map(|target| target.text);
            Json::from(targets.find(|&to| question.read(&to.into()).is_ok()).unwrap_or(text))
        };
        let item = |item: &Json| scalar_text(item).map_or_else(|| item.clone(), alias);
        let json = match json_list(text) {
            Some(items) => items.iter().map(item).filter(|item| item != "").collect(),
            None => alias(text),
        };
        let reply = match json.as_array().map(Vec::as_slice) {
            Some([only]) if question.kind != Kind::Labels => question.read(only),
            _ => question.read(&json),
        };
        reply.or_else(|error| self.fallback(question).ok_or(error))
    }

    /// The option that a value stands for, where options are whatever was found.
    pub fn option(&self, question: &str, text: String) -> Option<String> {
        let target = self.targets(question, &text).next();
        match target {
            Some(target) => (!means_no_value(target.text)).then(|| target.text.to_owned()),
            None => (!text.is_empty() && text != Reply::DOES_NOT_APPLY).then_some(text),
        }
    }

    pub fn has_alias(&self, question: &str, text: &str) -> bool {
        self.targets(question, text).next().is_some()
    }

    /// Numbers are read in any way that people write them.
    fn plain(&self, question: &Question, json: &Json) -> Result<Reply> {
        let is_number = |text: &&str| {
            question.kind == Kind::Number
                && text.contains(|c: char| c.is_ascii_digit())
                && bracketed_list(text).is_none()
        };
        match json.as_str().filter(is_number) {
            Some(text) => question.read(&parse_number(text, self.decimal)?.to_f64().into()),
            None => question.read(json),
        }
    }

    fn targets(&self, question: &str, text: &str) -> impl Iterator<Item = AliasTarget<'a>> {
        let text = if self.aliases.is_empty() { String::new() } else { text.trim().to_lowercase() };
        self.aliases.iter().filter_map(move |(from, to)| {
            let named = from.split_once(':').filter(|(id, _)| same_name(id, question)).map(|(_, from)| from);
            let is_text = |from: &str| from.trim().to_lowercase() == text;
            let names_question = named.is_some_and(is_text);
            (names_question || is_text(from)).then_some(AliasTarget { text: to, names_question })
        })
    }

    /// What `*` gives for a value that is not valid.
    fn fallback(&self, question: &Question) -> Option<Reply> {
        self.targets(&question.id, "*").find_map(|target| question.read(&target.text.into()).ok())
    }

    /// An alias counts for each question that can take its target. It changes a value that is
    /// valid as it stands only where it can be meant for nothing else.
    fn coder_alias(&self, question: &Question, json: &Json) -> Json {
        let Some(text) = scalar_text(json) else { return json.clone() };
        let target = self.targets(&question.id, text).find_map(|AliasTarget { text: to, names_question }| {
            let is_void = question.option(to).is_none() && means_no_value(to);
            let is_meant = if is_void {
                question.kind == Kind::Text
            } else {
                question.kind.has_options() && !self.has_rule
            };
            let may_change = names_question || is_meant || question.read(json).is_err();
            let to = if is_void && !to.is_empty() { Reply::DOES_NOT_APPLY } else { to };
            (may_change && question.read(&to.into()).is_ok()).then_some(to)
        });
        target.map_or_else(|| json.clone(), Json::from)
    }
}

/// Adds the flag that would make a word readable to the error about it.
pub fn suggest_alias(error: Error, question: &Question, json: &Json) -> Error {
    match scalar_text(json).map(str::trim) {
        Some(word) if word.len() <= 40 => error.hint(format!(
            "read it as another value, or as none, with {}",
            shell_flag("--alias", format!("{word}=VALUE"))
        )),
        Some(_) if question.kind == Kind::Flag => error.hint(format!(
            "if any text sets the flag, give {}",
            shell_flag("--alias", format!("{}:*=yes", question.id))
        )),
        _ => error,
    }
}
