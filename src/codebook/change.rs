//! Which answers a change of codebook puts in doubt.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Choice, Codebook, Question};

/// The affected answers, by question id. Ids stand for themselves, since positions differ
/// between versions.
pub type Affects = BTreeMap<String, Affected>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Affected {
    /// Every card on which the question applies.
    All,
    /// The answers that chose one of these options.
    Options(BTreeSet<String>),
    /// The question is gone. Its values lapse, and no card comes back for it.
    Dropped,
}

impl Affected {
    /// Whether a stored value, or its absence, is affected.
    pub fn covers(&self, value: Option<&Json>) -> bool {
        let Self::Options(ids) = self else { return true };
        let chosen = value.map_or(&[][..], |value| match value {
            Json::Array(labels) => labels,
            option => std::slice::from_ref(option),
        });
        chosen.iter().filter_map(Json::as_str).any(|id| ids.contains(id))
    }
}

/// Widens what is affected of one question.
pub fn add_affected(affects: &mut Affects, question: &str, more: Affected) {
    match (affects.get_mut(question), more) {
        (Some(Affected::Options(ids)), Affected::Options(more)) => ids.extend(more),
        (Some(Affected::All | Affected::Dropped), _) => {}
        (_, more) => _ = affects.insert(question.to_owned(), more),
    }
}

/// The prompts and definitions that were changed with no change of meaning.
#[derive(Clone, Debug, Default)]
pub struct Rewordings {
    /// By question and, for a definition, option: sets of texts that mean the same.
    synonyms: BTreeMap<(String, Option<String>), Vec<BTreeSet<String>>>,
}

impl Rewordings {
    /// Takes each prompt and definition of `new` to mean what it did in `old`, except the affected ones.
    pub fn add(&mut self, old: &Codebook, new: &Codebook, except: &Affects) {
        for before in &old.questions {
            let Some(after) = new.question_with_id(&before.id) else { continue };
            let is_excepted =
                |value: Option<&Json>| except.get(&before.id).is_some_and(|affected| affected.covers(value));
            if !is_excepted(None) {
                self.join((before.id.clone(), None), &before.prompt, &after.prompt);
            }
            for option in &before.options {
                if let Some(successor) = successor(option, after)
                    && !is_excepted(Some(&option.id.as_str().into()))
                {
                    self.join((before.id.clone(), Some(option.id.clone())), &option.means, &successor.means);
                }
            }
        }
    }

    fn join(&mut self, of: (String, Option<String>), old: &str, new: &str) {
        let mut joined = BTreeSet::from([words(old), words(new)]);
        if joined.len() > 1 {
            let sets = self.synonyms.entry(of).or_default();
            let overlapping: Vec<_> = sets.extract_if(.., |set| !set.is_disjoint(&joined)).collect();
            joined.extend(overlapping.into_iter().flatten());
            sets.push(joined);
        }
    }

    fn mean_the_same(&self, question: &Question, option: Option<&Choice>, texts: [&str; 2]) -> bool {
        let [old, new] = texts.map(words);
        let of = (question.id.clone(), option.map(|option| option.id.clone()));
        let mut sets = self.synonyms.get(&of).into_iter().flatten();
        old == new || sets.any(|set| set.contains(&old) && set.contains(&new))
    }
}

/// Line breaks and spacing change no meaning.
fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn successor<'a>(option: &Choice, question: &'a Question) -> Option<&'a Choice> {
    question.options.iter().find(|other| other.id == option.id)
}

impl Codebook {
    /// What replacing this codebook with `new` affects, as far as the two texts show. Keys, families
    /// and scope affect nothing: no recorded value changes its meaning with them. Only its author
    /// can say what a new guide affects.
    pub fn affected_by(&self, new: &Self, rewordings: &Rewordings) -> Affects {
        let dropped = self.questions.iter().filter(|old| new.question_with_id(&old.id).is_none());
        let changed = new.questions.iter().filter_map(|question| {
            let affected = match self.question_with_id(&question.id) {
                Some(old) => difference(old, question, rewordings)?,
                None => Affected::All,
            };
            Some((question.id.clone(), affected))
        });
        dropped.map(|old| (old.id.clone(), Affected::Dropped)).chain(changed).collect()
    }

    pub fn has_same_guide(&self, other: &Self) -> bool {
        words(&self.guide) == words(&other.guide)
    }

    /// Unlike [`Self::position`], this minds letter case, as stored answers do.
    fn question_with_id(&self, id: &str) -> Option<&Question> {
        self.questions.iter().find(|question| question.id == id)
    }
}

fn difference(old: &Question, new: &Question, rewordings: &Rewordings) -> Option<Affected> {
    // A new option might have drawn any card.
    let adds_option = new.options.iter().any(|option| successor(option, old).is_none());
    let narrows = new.min > old.min || new.max.is_some_and(|max| old.max.is_none_or(|old| max < old));
    let asks_the_same =
        old.kind == new.kind && rewordings.mean_the_same(old, None, [&old.prompt, &new.prompt]);
    if !asks_the_same || adds_option || narrows {
        return Some(Affected::All);
    }
    let is_unchanged = |option: &Choice| {
        successor(option, new)
            .is_some_and(|new| rewordings.mean_the_same(old, Some(option), [&option.means, &new.means]))
    };
    let changed = old.options.iter().filter(|option| !is_unchanged(option));
    let ids: BTreeSet<String> = changed.map(|option| option.id.clone()).collect();
    (!ids.is_empty()).then_some(Affected::Options(ids))
}
