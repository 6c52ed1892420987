//! One question's shares within each value of a field or of another question.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::estimator::{Estimator, WeightSet};
use super::figures::Breakdown;
use super::groups::FieldGroups;
use super::request::By;
use super::targets::Targets;
use super::verdicts::{ScoreTable, Verdicts, Vote};
use crate::codebook::{QuestionIndex, Reply};
use crate::model::Scope;

const NO_ANSWER: &str = "(no answer)";
const NO_LABEL: &str = "(no label)";

/// `weights` are those of the whole frame, which serve the groups whose sizes are unknown.
pub(super) fn breakdowns(
    estimator: &Estimator,
    verdicts: &Verdicts,
    weights: &WeightSet,
    by: &By,
) -> IndexMap<String, Breakdown> {
    match by {
        By::Question(question) => by_question(estimator, verdicts, weights, *question),
        By::Field(groups) => by_field(estimator, verdicts, weights, groups),
    }
}

fn by_field(
    estimator: &Estimator,
    verdicts: &Verdicts,
    weights: &WeightSet,
    groups: &FieldGroups,
) -> IndexMap<String, Breakdown> {
    let mut votes = vec![Vec::new(); groups.names.len()];
    verdicts.inside.iter().for_each(|vote| votes[groups.grouping.of_card[vote.card]].push(*vote));
    let breakdown = |(at, votes): (usize, &Vec<Vote>)| {
        let table = ScoreTable::new(&estimator.targets, votes);
        let within =
            |scope: Scope| estimator.breakdown(&estimator.all_weights(&verdicts.sample, scope), &table);
        match groups.grouping.totals {
            _ if groups.are_strata => within(Scope::Strata(&[at.into()])),
            Some(_) => within(Scope::Group(&groups.grouping, at)),
            None => estimator.breakdown(weights, &table),
        }
    };
    let breakdowns: Vec<Breakdown> = votes.par_iter().enumerate().map(breakdown).collect();
    groups.names.iter().cloned().zip(breakdowns).collect()
}

/// Each coder's vote goes to the group that the same coder chose. A labels question puts it in several.
fn by_question(
    estimator: &Estimator,
    verdicts: &Verdicts,
    weights: &WeightSet,
    question: QuestionIndex,
) -> IndexMap<String, Breakdown> {
    let groups = Targets::new(&estimator.study.revealed.codebook.questions[question]);
    let declared = groups.options.len();
    let names = groups.options.iter().map(String::as_str).chain([NO_LABEL, Reply::DOES_NOT_APPLY, NO_ANSWER]);
    let mut votes = vec![Vec::new(); declared + 3];
    for vote in &verdicts.inside {
        match &vote.replies[question] {
            Reply::Given(value) => match Targets::options_of(value) {
                [] => votes[declared].push(*vote),
                options => options.iter().for_each(|&option| votes[option].push(*vote)),
            },
            Reply::DoesNotApply => votes[declared + 1].push(*vote),
            Reply::Missing => votes[declared + 2].push(*vote),
        }
    }
    let is_shown = |at: usize| !votes[at].is_empty() || (at < declared && !groups.is_out_of_scope(at));
    let breakdown =
        |at: usize| estimator.breakdown(weights, &ScoreTable::new(&estimator.targets, &votes[at]));
    names
        .enumerate()
        .filter(|(at, _)| is_shown(*at))
        .map(|(at, name)| (name.to_owned(), breakdown(at)))
        .collect()
}
