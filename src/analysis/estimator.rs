//! Shares, totals and means for one question.

use super::figures::{Bounds, Breakdown, IntervalMethod, Share, Workings};
use super::groups::FieldGroups;
use super::request::ResolvedRequest;
use super::study_model::StudyModel;
use super::targets::Targets;
use super::verdicts::{Score, ScoreTable, Verdicts, cards_with, of_all_rows};
use crate::codebook::{Question, QuestionIndex};
use crate::model::{CardIndex, CodedSample, Measure, Scope, StratumIndex, Weighting, Weights};
use crate::stats::{Domain, Figure, Interval, Reason};

/// What is the same for every figure of one question.
pub(super) struct Estimator<'a> {
    pub study: &'a StudyModel<'a>,
    pub request: &'a ResolvedRequest,
    pub position: QuestionIndex,
    pub question: &'a Question,
    pub targets: Targets,
}

/// The weights behind each figure of a [`Share`] that applies.
#[derive(Default)]
pub(super) struct WeightSet {
    weighted: Option<Result<Weights, Reason>>,
    count: Option<Result<Weights, Reason>>,
    /// The rows that totals are out of, if totals are wanted.
    rows: Option<Result<f64, Reason>>,
    draw_weighted: Option<Result<Weights, Reason>>,
    direct: Option<Result<Weights, Reason>>,
}

/// What scores are summed up as.
#[derive(Clone, Copy)]
pub(super) enum Statistic {
    Share,
    /// Of numbers in this range.
    Mean(Interval),
}

impl Statistic {
    pub fn of(self, domain: &Domain<CardIndex>, scores: &[Score]) -> Figure {
        match self {
            Self::Share => domain.share(scores),
            Self::Mean(range) => domain.mean(scores, range),
        }
    }
}

impl<'a> Estimator<'a> {
    pub fn new(study: &'a StudyModel, request: &'a ResolvedRequest, position: QuestionIndex) -> Self {
        let question = &study.revealed.codebook.questions[position];
        Self { study, request, position, question, targets: Targets::new(question) }
    }

    pub fn statistic(&self) -> Statistic {
        let low = self.question.min.unwrap_or(f64::NEG_INFINITY);
        let high = self.question.max.unwrap_or(f64::INFINITY);
        if self.targets.is_mean() { Statistic::Mean(Interval { low, high }) } else { Statistic::Share }
    }

    /// The field that the reader asked to calibrate on, or else a rule's classes.
    pub fn classes(&self) -> Option<&'a FieldGroups> {
        self.request.calibration.as_ref().or(self.study.classes_for(self.position))
    }

    /// By the main measure, over the whole frame.
    pub fn weighting(&self) -> Weighting<'a> {
        let classes = self.classes().map(|classes| &classes.grouping);
        Weighting { classes, ..Weighting::of(self.request.main_measure(self.study)) }
    }

    pub fn weights(&self, sample: &CodedSample, weighting: Weighting) -> Result<Weights, Reason> {
        match weighting.measure {
            Measure::Rows | Measure::Other(_) if !self.study.knows_chances() => Err(Reason::MissingWeights),
            _ if self.targets.is_mean() => sample.weights_for_mean(weighting),
            _ => sample.weights(weighting),
        }
    }

    /// For the main estimate alone.
    pub fn main_weights(&self, sample: &CodedSample, scope: Scope) -> WeightSet {
        let main = || Some(self.weights(sample, Weighting { scope, ..self.weighting() }));
        match self.request.weighted(self.study) {
            Some(_) => WeightSet { weighted: main(), ..WeightSet::default() },
            None if self.study.design.is_stated() => WeightSet { count: main(), ..WeightSet::default() },
            None => WeightSet::default(),
        }
    }

    pub fn all_weights(&self, sample: &CodedSample, scope: Scope) -> WeightSet {
        let weighting = Weighting { scope, ..self.weighting() };
        let by = |measure| self.weights(sample, Weighting { measure, ..weighting });
        let mut weights =
            WeightSet { weighted: self.request.weighted(self.study).map(by), ..WeightSet::default() };
        if self.study.design.is_stated() {
            weights.count = Some(by(Measure::Rows));
            weights.rows = Some(sample.rows(scope).map(|rows| rows as f64).ok_or(Reason::MissingTotals));
        }
        if self.request.weight.is_some() {
            weights.draw_weighted = self.study.own_weight().map(by);
        }
        if self.request.calibration.is_some() && matches!(scope, Scope::All) {
            let classes = self.study.classes_for(self.position).map(|classes| &classes.grouping);
            weights.direct = Some(self.weights(sample, Weighting { classes, ..weighting }));
        }
        weights
    }

    /// Every target in scope.
    pub fn breakdown(&self, weights: &WeightSet, table: &ScoreTable) -> Breakdown {
        let share = self.among(weights, &table.members, self.statistic());
        let mut breakdown = Breakdown { cards: table.cards(), ..Breakdown::default() };
        for at in self.targets.in_scope() {
            breakdown.insert(self.targets.all[at].clone(), share(&table.scores[at]));
        }
        breakdown
    }

    /// What is scored here, as a share of all rows, whatever the question's type.
    pub fn share_of_all(&self, sample: &CodedSample, scores: &[Score]) -> Share {
        let coded = self.study.answers.cards().filter(|&card| sample.response(card).has_verdict());
        let members: Vec<_> = coded.map(|card| (card, 1.0)).collect();
        self.among(&self.all_weights(sample, Scope::All), &members, Statistic::Share)(&of_all_rows(scores))
    }

    /// Without a design there is no sampling error to speak of, and no census either.
    pub fn as_far_as_known(&self, figure: Figure) -> Figure {
        if self.study.design.is_stated() { figure } else { figure.bare() }
    }

    /// A function from scores among `members` to their figures by each measure.
    pub fn among(
        &self,
        weights: &WeightSet,
        members: &[(CardIndex, f64)],
        statistic: Statistic,
    ) -> impl Fn(&[Score]) -> Share {
        let [weighted, count, draw_weighted, direct] =
            [&weights.weighted, &weights.count, &weights.draw_weighted, &weights.direct].map(|weights| {
                let weights = weights.as_ref()?.as_ref().map_err(|reason| *reason);
                Some(weights.map(|weights| Domain::new(weights, members.iter().copied())))
            });
        let frame = weights.count.as_ref().zip(weights.rows).map(|(weights, rows)| -> Result<_, Reason> {
            Ok((Domain::whole(weights.as_ref().map_err(|reason| *reason)?), rows?))
        });
        let cards = members.iter().fold(0.0, |cards, (_, within)| cards + within);
        move |scores: &[Score]| {
            let figure = |domain: &Option<Result<Domain<CardIndex>, Reason>>| match domain.as_ref()? {
                Ok(domain) => Some(self.as_far_as_known(statistic.of(domain, scores))),
                Err(reason) => Some((*reason).into()),
            };
            let sum = cards_with(scores);
            let mut share = Share::of_cards(sum, Figure::fraction(sum, cards));
            match (statistic, &frame) {
                (Statistic::Mean(_), _) => share.cards = cards,
                (Statistic::Share, Some(Ok((frame, rows)))) => {
                    let total = frame.total(&of_all_rows(scores), *rows);
                    share.total = Some(total);
                    // Where the domain is every row, the share is its total over their number.
                    if cards == frame.members() as f64 && cards > 0.0 {
                        share.count = Some(total.map(|total| total.out_of(*rows)));
                    }
                }
                (Statistic::Share, Some(Err(reason))) => share.total = Some((*reason).into()),
                (Statistic::Share, None) => {}
            }
            Share {
                weighted: figure(&weighted),
                count: share.count.or_else(|| figure(&count)),
                draw_weighted: figure(&draw_weighted),
                direct: figure(&direct),
                ..share
            }
        }
    }

    /// Sets each share's bounds: its main estimate with all that is uncoded scored 0, and scored 1.
    pub fn add_bounds(
        &self,
        verdicts: &Verdicts,
        table: &ScoreTable,
        breakdown: &mut Breakdown,
    ) -> Option<()> {
        let design = &self.study.design;
        let complete = CodedSample::complete(design);
        let weighting = self.weighting();
        let drawn: Vec<StratumIndex> =
            design.strata.indices().filter(|&at| !design.strata[at].cards.is_empty()).collect();
        let weights =
            self.weights(&complete, Weighting { scope: Scope::Strata(&drawn), ..weighting }).ok()?;
        // A stratum with no card at all is bounded by its size.
        let undrawn =
            complete.empty_strata().map(|at| design.amount(at, design.strata[at].size, weighting.measure));
        let undrawn: f64 = undrawn.sum::<Option<f64>>()?;

        let amount = |(card, within): (CardIndex, f64)| within * weights.amount(card);
        let uncoded =
            self.study.answers.cards().filter(|&card| !verdicts.sample.response(card).has_verdict());
        let open = undrawn + uncoded.map(|card| weights.amount(card)).sum::<f64>();
        let whole = open + table.members.iter().copied().map(amount).sum::<f64>();
        for ((_, share), at) in breakdown.entries_mut().zip(self.targets.in_scope()) {
            let found = table.scores[at]
                .iter()
                .fold(0.0, |found, score| found + amount(score.member()) * score.value);
            share.bounds =
                (whole > 0.0).then_some(Bounds { low: found / whole, high: (found + open) / whole });
        }
        Some(())
    }

    pub fn workings(&self, weights: &WeightSet, table: &ScoreTable) -> Option<Workings> {
        let weights = weights.weighted.as_ref().or(weights.count.as_ref())?.as_ref().ok()?;
        (self.study.design.is_stated() && !table.members.is_empty()).then(|| Workings {
            method: if weights.is_census() { IntervalMethod::Census } else { IntervalMethod::Score },
            effective_cards: weights.effective_units(table.members.iter().map(|&(card, _)| card)),
            certain_cards: weights.units().filter(|&(card, _)| self.study.design.is_certain(card)).count(),
            post_stratified_on: self.classes().map(|classes| classes.field.clone()),
        })
    }
}
