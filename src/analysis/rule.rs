//! A rule as one more rater.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::agreement::{self, RaterValues};
use super::estimator::Estimator;
use super::figures::{Accuracy, RuleReport};
use super::targets::Targets;
use super::verdicts::{Score, Verdicts, Vote, by_card, score};
use crate::codebook::Reply;
use crate::model::{CardIndex, Origin, Rater, Readers};
use crate::stats::{Domain, Figure, Interval};
use crate::study::Rule;

pub(super) fn report(estimator: &Estimator, verdicts: &Verdicts) -> Option<RuleReport> {
    let Estimator { study, position, question, ref targets, .. } = *estimator;
    let rule = study.revealed.design.rules.iter().rfind(|rule| rule.question == question.id)?;
    let said = RaterValues::of(study, Rater::Rule, position);
    let cards: Vec<CardIndex> = study.answers.cards().collect();
    let against = |rater: Rater, readers: Readers| {
        let has_verdict = |card| {
            study.answers.replies(card, position, readers).any(|replies| replies[position] != Reply::Missing)
        };
        let raters = [said.clone(), RaterValues::of(study, rater, position)];
        agreement::among(
            question.kind,
            &targets.options,
            &raters,
            &cards,
            agreement::population(estimator, has_verdict).as_ref(),
        )
    };
    let against_coder = |&coder| {
        let agreement = against(Rater::Coder(coder), Readers::One(coder))?;
        Some((study.answers.coders[coder].name.to_owned(), agreement.overall))
    };
    let has_one_answer = |&card: &CardIndex| {
        said.values[card].is_some()
            && study.answers.consensus(card, position, Readers::Unruled).origin == Origin::OneCoder
    };
    let [precision, recall] = accuracy(estimator, verdicts, rule, &said);
    Some(RuleReport {
        field: rule.field.to_string(),
        added_afterwards: rule.added_afterwards,
        abstained: said.values.iter().filter(|value| value.is_none()).count(),
        one_answer: if study.coders.len() > 1 {
            study.answers.cards().filter(has_one_answer).count()
        } else {
            0
        },
        agreement: against(Rater::Coders, Readers::Unruled)?,
        coders: study.coders.par_iter().filter_map(against_coder).collect::<Vec<_>>().into_iter().collect(),
        precision,
        recall,
        overturning: None,
    })
}

/// Each option's precision and recall.
fn accuracy(
    estimator: &Estimator,
    verdicts: &Verdicts,
    rule: &Rule,
    said: &RaterValues,
) -> [IndexMap<String, Accuracy>; 2] {
    let options = &estimator.targets.options;
    let options_said = |card: CardIndex| said.values[card].map(Targets::options_of).unwrap_or_default();
    // A rule is also right or wrong about the rows that coders put out of scope.
    let mut votes = [&verdicts.inside[..], &verdicts.outside].concat();
    votes.sort_by_key(|vote| &estimator.study.revealed.key[vote.card].id);
    let mut by_rule = vec![Vec::new(); options.len()];
    let mut by_coders = by_rule.clone();
    for vote in votes {
        options_said(vote.card).iter().for_each(|&option| by_rule[option].push(vote));
        Targets::options_of(vote.value).iter().for_each(|&option| by_coders[option].push(vote));
    }

    // Where the weights are by this rule's classes, a card of each class shows what it says of all its rows.
    let mut class_says: IndexMap<usize, &[usize]> = IndexMap::new();
    if let Some(classes) =
        estimator.classes().filter(|classes| classes.field == rule.field.as_str() && !rule.added_afterwards)
    {
        class_says.extend(
            classes.grouping.of_card.iter_enumerated().map(|(card, &class)| (class, options_said(card))),
        );
    }
    let weights = estimator.weights(&verdicts.sample, estimator.weighting());
    let share = |votes: &[Vote],
                 is_right: &dyn Fn(&Vote) -> bool,
                 possible: &dyn Fn(usize) -> Option<Interval>| {
        let right = |votes: &[Vote]| votes.iter().filter(|vote| is_right(vote)).count() as f64;
        let scores: Vec<Score> = by_card(votes).map(|votes| score(votes, right(votes))).collect();
        let figure = weights.as_ref().map_or_else(
            |reason| Figure::from(*reason),
            |weights| Domain::new(weights, scores.iter().map(Score::member)).share_where(&scores, possible),
        );
        let cards = scores.iter().fold(0.0, |cards, score| cards + score.within);
        Accuracy { figure: estimator.as_far_as_known(figure), cards }
    };
    let says = |class: usize, option: usize| class_says.get(&class).map(|said| said.contains(&option));
    let precision = |option: usize| {
        let possible = |class| says(class, option).unwrap_or(true).then_some(Interval::UNIT);
        share(&by_rule[option], &|vote| Targets::options_of(vote.value).contains(&option), &possible)
    };
    let recall = |option: usize| {
        let possible =
            |class| Some(says(class, option).map_or(Interval::UNIT, |says| Interval::point(says.into())));
        share(&by_coders[option], &|vote| options_said(vote.card).contains(&option), &possible)
    };
    let each = |accuracy: &dyn Fn(usize) -> Accuracy| {
        options.iter().cloned().zip((0..options.len()).map(accuracy)).collect()
    };
    [each(&precision), each(&recall)]
}
