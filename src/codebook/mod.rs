//! What coders are asked, and the one place where an answer is checked against it.

mod answer;
mod change;
mod check;
mod index;
mod question;
mod section;
mod value;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use answer::{Answer, Applies, Gaps};
pub use change::{Affected, Affects, Rewordings, add_affected};
pub use index::QuestionIndex;
pub(crate) use index::index_type;
pub use question::{Choice, Kind, Question};
pub use section::{SectionSpec, ShownAs};
pub use value::{Reply, Value};

use crate::text::{Error, IoContext, Place, Result, same_name, suggest};

/// The codebooks that ship inside the program, by name.
pub const BUNDLED: [(&str, &str); 4] = [
    ("steps", include_str!("../../codebooks/steps.toml")),
    ("alarms", include_str!("../../codebooks/alarms.toml")),
    ("tickets", include_str!("../../codebooks/tickets.toml")),
    ("ci-attempts", include_str!("../../codebooks/ci-attempts.toml")),
];

/// A checked codebook, with the TOML that it was read from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Codebook {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// Markdown.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub guide: String,
    #[serde(default, rename = "section", skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<SectionSpec>,
    #[serde(default, rename = "question")]
    pub questions: Vec<Question>,
    #[serde(skip)]
    source: String,
}

impl Codebook {
    /// A bundled codebook by its name, or else the file at that path.
    pub fn load(name_or_path: &Path) -> Result<Self> {
        let place = Place::file(name_or_path);
        if let Some((_, source)) = BUNDLED.iter().find(|(name, _)| name_or_path.as_os_str() == *name) {
            return Self::parse(source, &place);
        }
        let bytes =
            std::fs::read(name_or_path).cannot("read the codebook", name_or_path).map_err(|error| {
                let names = BUNDLED.map(|(name, _)| name);
                error.hint(suggest(&name_or_path.to_string_lossy(), names, "bundled codebooks"))
            })?;
        match encoding_rs::UTF_8.decode(&bytes) {
            (source, _, false) => Self::parse(&source, &place),
            (source, _, true) => {
                let place = place.offset(&source, source.find('\u{fffd}').unwrap_or(0));
                Err(Error::new("the codebook is not UTF-8 text").at(place).hint("save it as UTF-8"))
            }
        }
    }

    pub fn parse(source: &str, place: &Place) -> Result<Self> {
        let mut codebook: Self = toml::from_str(source).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            Error::new(error.message().trim()).at(place.offset(source, offset))
        })?;
        check::check(&mut codebook).map_err(|fault| fault.locate(source, place))?;
        source.clone_into(&mut codebook.source);
        Ok(codebook)
    }

    /// A codebook of questions that were not read from TOML.
    pub fn of(title: &str, questions: Vec<Question>) -> Result<Self> {
        Self { title: title.to_owned(), questions, ..Self::default() }.rewritten()
    }

    /// A codebook from questions written as `verdict=real,blip,false`.
    pub fn asking(questions: &[String]) -> Result<Self> {
        let parse = |text: &String| match text.split_once('=') {
            Some((id, options)) => Ok(Question::choice(id.trim(), options.split(',').map(str::trim))),
            None => Err(Error::usage(format!("`{text}` has no options"))
                .hint("write the question as `verdict=real,blip,false`")),
        };
        Self::of("", questions.iter().map(parse).collect::<Result<_>>()?)
    }

    /// This codebook with the listed questions alone, and no conditions on the others.
    pub fn only(&self, ids: &[&str]) -> Result<Self> {
        let mut kept = self.clone();
        kept.questions.retain(|question| ids.contains(&question.id.as_str()));
        if kept.questions.len() == self.questions.len() {
            return Ok(kept);
        }
        for question in &mut kept.questions {
            question.when.retain(|parent, _| ids.iter().any(|id| same_name(id, parent)));
        }
        kept.rewritten()
    }

    fn rewritten(mut self) -> Result<Self> {
        check::check(&mut self).map_err(check::Fault::unlocated)?;
        self.source = toml::to_string(&self).expect("a codebook holds only what TOML can");
        Ok(self)
    }

    /// The TOML, byte for byte.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The position of the question with this id, in any letter case.
    pub fn position(&self, id: &str) -> Option<QuestionIndex> {
        let exact = self.questions.iter().position(|question| question.id == id);
        exact
            .or_else(|| self.questions.iter().position(|question| same_name(&question.id, id)))
            .map(QuestionIndex::new)
    }

    /// As [`Self::position`], failing with the nearest names.
    pub fn find(&self, id: &str) -> Result<QuestionIndex> {
        self.position(id).ok_or_else(|| {
            let ids = self.questions.iter().map(|question| &question.id);
            Error::new(format!("the codebook has no question `{id}`")).hint(suggest(id, ids, "questions"))
        })
    }
}
