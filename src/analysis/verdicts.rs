//! From answers to scores. Each coder's answer stands for an equal part of its card.

use index_vec::{IndexVec, index_vec};

use super::request::Without;
use super::study_model::StudyModel;
use super::targets::{Targets, number};
use crate::codebook::{Applies, QuestionIndex, Reply, Value};
use crate::model::{CardIndex, CodedSample, Readers, Response};
use crate::stats;

pub(super) type Score = stats::Score<CardIndex>;

/// One coder's value on one card.
#[derive(Clone, Copy)]
pub(super) struct Vote<'a> {
    pub card: CardIndex,
    /// How many coders gave the card a verdict.
    coders: usize,
    pub value: &'a Value,
    /// That coder's replies to every question.
    pub replies: &'a [Reply],
}

/// Which answers an estimate rests on.
#[derive(Clone, Copy)]
pub(super) enum Basis<'a> {
    Of(Readers),
    /// Only the cards on which the coders agree.
    Unanimous,
    /// The usual answers, with the rows that have some options taken as out of scope.
    Without(&'a Without),
}

/// What the coders found for one question. A verdict is a value, or that the question does not
/// apply, or that the row is out of scope.
pub(super) struct Verdicts<'a> {
    pub sample: CodedSample<'a>,
    /// The votes of coders to whom the question applied and who kept the row in scope, by card.
    pub inside: Vec<Vote<'a>>,
    /// The votes of those who did not keep it in scope.
    pub outside: Vec<Vote<'a>>,
    /// Whether every verdict is in `inside`.
    pub is_whole: bool,
}

impl<'a> Verdicts<'a> {
    pub fn new(study: &'a StudyModel, question: QuestionIndex, basis: Basis) -> Self {
        let codebook = study.answers.codebook;
        let mut out_of_scope: Vec<(QuestionIndex, usize)> = Vec::new();
        for (at, asked) in codebook.numbered() {
            let options = asked.options.iter().enumerate().filter(|(_, option)| option.out_of_scope);
            out_of_scope.extend(options.map(|(option, _)| (at, option)));
        }
        let readers = match basis {
            Basis::Of(readers) => readers,
            Basis::Unanimous => Readers::Unruled,
            Basis::Without(without) => {
                out_of_scope.extend(without.options.iter().map(|&option| (without.question, option)));
                Readers::Ruled
            }
        };
        let is_outside =
            |replies: &[Reply]| out_of_scope.iter().any(|&(at, option)| has_option(&replies[at], option));
        let is_known_to_apply = |replies: &[Reply]| {
            codebook.applies(question, replies) == Applies::Yes
                && out_of_scope.iter().all(|&(at, _)| replies[at] != Reply::Missing)
        };

        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        let mut responses: IndexVec<CardIndex, Response> =
            index_vec![Response::Uncoded; study.design.cards.len()];
        let mut is_whole = true;
        let mut verdicts: Vec<(&[Reply], bool)> = Vec::new();
        for card in study.answers.cards() {
            let mut by_coder = study.answers.replies(card, question, readers);
            verdicts.clear();
            verdicts.extend(by_coder.clone().map(|replies| (replies, is_outside(replies))));
            verdicts.retain(|(replies, is_outside)| *is_outside || replies[question] != Reply::Missing);
            let differ = |pair: &[(&[Reply], bool)]| {
                pair[0].1 != pair[1].1 || pair[0].0[question] != pair[1].0[question]
            };
            if verdicts.is_empty() {
                if by_coder.any(is_known_to_apply) {
                    responses[card] = Response::Blank;
                }
                continue;
            }
            if matches!(basis, Basis::Unanimous) && verdicts.windows(2).any(differ) {
                continue;
            }
            let before = inside.len();
            for &(replies, is_outside) in &verdicts {
                let vote = replies[question].value().map(|value| Vote {
                    card,
                    coders: verdicts.len(),
                    value,
                    replies,
                });
                if is_outside { &mut outside } else { &mut inside }.extend(vote);
            }
            is_whole &= inside.len() - before == verdicts.len();
            responses[card] = if inside.len() > before { Response::Answered } else { Response::Outside };
        }
        Self { sample: CodedSample::new(&study.design, |card| responses[card]), inside, outside, is_whole }
    }

    /// The cards that have a verdict.
    pub fn coded(&self) -> impl Iterator<Item = CardIndex> {
        self.sample
            .design
            .strata
            .iter()
            .flat_map(|stratum| stratum.cards.iter().copied())
            .filter(|&card| self.sample.response(card).has_verdict())
    }
}

pub(super) fn has_option(reply: &Reply, option: usize) -> bool {
    reply.value().is_some_and(|value| Targets::options_of(value).contains(&option))
}

/// The cards that some votes lie on, and each target's scores there.
#[derive(Clone, Default)]
pub(super) struct ScoreTable {
    /// Each card, with the fraction of it that the votes stand for.
    pub members: Vec<(CardIndex, f64)>,
    /// By target. Cards that score 0 for an option are left out.
    pub scores: Vec<Vec<Score>>,
}

impl ScoreTable {
    /// Each card's `votes` stand together.
    pub fn new(targets: &Targets, votes: &[Vote]) -> Self {
        let mut table = Self { members: Vec::new(), scores: vec![Vec::new(); targets.all.len()] };
        let mut chosen: Vec<usize> = Vec::new();
        for votes in by_card(votes) {
            table.members.push(score(votes, 0.0).member());
            if targets.is_mean() {
                table.scores[0].push(score(votes, votes.iter().filter_map(|vote| number(vote.value)).sum()));
            }
            chosen.clear();
            chosen.extend(votes.iter().flat_map(|vote| targets.of(vote.value)));
            chosen.sort_unstable();
            for same in chosen.chunk_by(usize::eq) {
                table.scores[same[0]].push(score(votes, same.len() as f64));
            }
        }
        table
    }

    pub fn cards(&self) -> f64 {
        self.members.iter().fold(0.0, |cards, (_, within)| cards + within)
    }

    /// The table on the cards that pass `test`.
    pub fn filtered(&self, test: impl Fn(CardIndex) -> bool) -> Self {
        let kept = |scores: &Vec<Score>| scores.iter().copied().filter(|score| test(score.unit)).collect();
        Self {
            members: self.members.iter().copied().filter(|&(card, _)| test(card)).collect(),
            scores: self.scores.iter().map(kept).collect(),
        }
    }
}

pub(super) fn by_card<'v, 'a>(votes: &'v [Vote<'a>]) -> impl Iterator<Item = &'v [Vote<'a>]> {
    votes.chunk_by(|a, b| a.card == b.card)
}

/// The score of the card that `votes` all lie on, given the `sum` of their values.
pub(super) fn score(votes: &[Vote], sum: f64) -> Score {
    let voters = votes.len() as f64;
    Score { unit: votes[0].card, within: voters / votes[0].coders as f64, value: sum / voters }
}

/// How many cards have the value. A split card counts in part.
pub(super) fn cards_with(scores: &[Score]) -> f64 {
    scores.iter().fold(0.0, |sum, score| sum + score.within * score.value)
}

/// Scores among all coded cards, for being in the domain and having the value.
pub(super) fn of_all_rows(scores: &[Score]) -> Vec<Score> {
    scores
        .iter()
        .map(|score| Score { unit: score.unit, within: 1.0, value: score.within * score.value })
        .collect()
}
