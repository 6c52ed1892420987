//! Agreement between two studies on the cards that both coded.

use serde::Serialize;

use super::side::SideAnswers;
use crate::analysis::agreement::{RaterValues, among};
use crate::analysis::figures::Agreement;
use crate::codebook::Value;
use crate::model::{CardIndex, Rater, Readers};

#[derive(Clone, Debug, Serialize)]
pub struct Across {
    /// The options of both studies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// Between the studies' values, where each has one: its coders agreed, or there is a ruling.
    #[serde(flatten)]
    pub settled: Agreement,
    /// Among all the coders of both studies, where that is more than two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coders: Option<Agreement>,
}

/// A rater's name, and their values on the shared cards.
type Answers = (String, Vec<Option<Value>>);

pub(super) fn agreement(first: &SideAnswers, later: &SideAnswers) -> Option<Across> {
    let asked = first.estimator.question;
    // The later study's options take the positions of the first's, and those that it lacks come after.
    let mut options = first.estimator.targets.options.clone();
    let ids = || later.estimator.question.options.iter().map(|option| &option.id);
    options.extend(ids().filter(|id| asked.option(id).is_none()).cloned());
    let place = |id: &String| asked.option(id).or_else(|| options.iter().position(|known| known == id));
    let positions: Vec<usize> = ids().filter_map(place).collect();
    let renumbered = |value: &Value| match value {
        Value::Option(option) => Value::Option(positions[*option]),
        Value::Labels(labels) => {
            let mut labels: Vec<usize> = labels.iter().map(|label| positions[*label]).collect();
            labels.sort_unstable();
            Value::Labels(labels)
        }
        _ => value.clone(),
    };
    let (firsts, laters): (Vec<CardIndex>, Vec<CardIndex>) =
        first.side.shared_cards(later.side).into_iter().unzip();
    let (our_settled, our_coders) = answers(first, &firsts, &Value::clone);
    let (their_settled, their_coders) = answers(later, &laters, &renumbered);

    let cards: Vec<CardIndex> = (0..firsts.len()).map(CardIndex::new).collect();
    let agreement = |raters: &[Answers]| {
        let columns = raters.iter().map(|(name, values)| RaterValues {
            name: name.clone(),
            values: values.iter().map(Option::as_ref).collect(),
        });
        let columns: Vec<RaterValues> = columns.collect();
        among(asked.kind, &options, &columns, &cards, None).filter(|agreement| agreement.overall.cards > 0)
    };
    let settled = agreement(&[our_settled, their_settled])?;
    let coders = [our_coders, their_coders].concat();
    let coders = if coders.len() > 2 { agreement(&coders) } else { None };
    Some(Across { settled, coders, options })
}

/// The study's settled values on `cards`, and each of its coders' own.
fn answers(
    coding: &SideAnswers,
    cards: &[CardIndex],
    convert: &dyn Fn(&Value) -> Value,
) -> (Answers, Vec<Answers>) {
    let table = &coding.side.study.answers;
    let question = coding.estimator.position;
    let settled =
        cards.iter().map(|&card| table.consensus(card, question, Readers::Ruled).reply.value().map(convert));
    let of_coder = |&coder| {
        let values = cards.iter().map(|&card| table.rating(Rater::Coder(coder), card, question).map(convert));
        (format!("{} of {}", table.coders[coder].name, coding.side.name), values.collect())
    };
    (
        (coding.side.name.to_owned(), settled.collect()),
        coding.side.study.coders.iter().map(of_coder).collect(),
    )
}
