//! One study of a comparison, and its estimates over a population that is not quite its own.

use foldhash::{HashMap, HashSet};

use crate::analysis::estimator::{Estimator, Statistic};
use crate::analysis::figures::{Breakdown, QuestionReport, Share, Target};
use crate::analysis::report::Report;
use crate::analysis::request::ResolvedRequest;
use crate::analysis::study_model::StudyModel;
use crate::analysis::verdicts::{Basis, ScoreTable, Verdicts, of_all_rows};
use crate::codebook::Question;
use crate::model::{CardIndex, Measure, Readers, Weighting, Weights};
use crate::stats::{Domain, Estimate, Figure, Interval, Reason};
use crate::study::{Excluded, Revealed, RowId};

pub(super) struct Side<'a> {
    pub name: &'a str,
    pub study: StudyModel<'a>,
    pub report: Report,
    pub cards: HashMap<&'a RowId, CardIndex>,
    request: ResolvedRequest,
}

/// One study's answers to one question.
pub(super) struct SideAnswers<'a> {
    pub side: &'a Side<'a>,
    pub estimator: Estimator<'a>,
    pub verdicts: Verdicts<'a>,
    pub table: ScoreTable,
}

/// The measures that every study has, so that the main one is the same for all.
#[derive(Clone, Copy)]
pub(super) struct Measures {
    weight: bool,
    rows: bool,
}

impl Measures {
    pub fn common_to(sides: &[Side]) -> Self {
        let abouts = || sides.iter().map(|side| &side.report.study);
        Self {
            weight: abouts()
                .all(|about| about.weight.is_some() && about.weight == sides[0].report.study.weight),
            rows: abouts().all(|about| about.design.is_some()),
        }
    }

    /// The breakdown by these measures alone.
    pub fn of(self, mut breakdown: Breakdown) -> Breakdown {
        for (_, share) in breakdown.entries_mut() {
            share.weighted.take_if(|_| !self.weight);
            share.count.take_if(|_| !self.rows);
            share.total.take_if(|_| !self.rows);
            share.bounds = None;
        }
        breakdown
    }
}

/// Some rows, by count and by weight.
#[derive(Clone, Copy, Default)]
pub(super) struct Amount {
    pub rows: f64,
    pub weight: f64,
}

impl Amount {
    pub fn add(&mut self, row: &Excluded, part: f64) {
        self.rows += part;
        self.weight += part * row.weight.unwrap_or_default();
    }

    fn by(self, measure: Measure) -> f64 {
        if matches!(measure, Measure::Rows) { self.rows } else { self.weight }
    }
}

/// Rows that join a study's population, for one target.
#[derive(Clone, Copy, Default)]
pub(super) struct AddedRows {
    /// Those that another study coded; those of them to which the question applies; and the sum of
    /// their scores.
    pub coded: Amount,
    pub applying: Amount,
    pub having: Amount,
    /// Those that nobody coded. A negative amount leaves the population.
    pub unknown: Amount,
}

impl<'a> Side<'a> {
    pub fn new(name: &'a str, revealed: &'a Revealed) -> Self {
        let study = StudyModel::new(revealed);
        let request = ResolvedRequest::default();
        let cards = revealed.key.iter_enumerated().map(|(card, entry)| (&entry.id, card)).collect();
        Self { name, report: Report::of(&study, &request), study, cards, request }
    }

    /// `None` unless this study has a question with the id and type of `asked`.
    pub fn coding(&self, asked: &Question) -> Option<SideAnswers<'_>> {
        let position = self.study.revealed.codebook.position(&asked.id)?;
        let estimator = Estimator::new(&self.study, &self.request, position);
        let verdicts = Verdicts::new(&self.study, position, Basis::Of(Readers::Ruled));
        let table = ScoreTable::new(&estimator.targets, &verdicts.inside);
        (estimator.question.kind == asked.kind).then_some(SideAnswers {
            side: self,
            estimator,
            verdicts,
            table,
        })
    }

    pub fn excluded(&self) -> &'a [Excluded] {
        &self.study.revealed.design.excluded
    }

    /// Whether an id means the same row in both. Row numbers do only in the same population.
    pub fn shares_ids_with(&self, other: &Side) -> bool {
        let ours = &self.study.revealed.design;
        let theirs = &other.study.revealed.design;
        !(ours.ids_are_row_numbers || theirs.ids_are_row_numbers)
            || (ours.digest.is_some() && ours.digest == theirs.digest)
    }

    /// Each card that both have, as its index here and its index there.
    pub fn shared_cards(&self, other: &Side) -> Vec<(CardIndex, CardIndex)> {
        if !self.shares_ids_with(other) {
            return Vec::new();
        }
        let key = &self.study.revealed.key;
        self.study.answers.cards().filter_map(|card| Some((card, *other.cards.get(&key[card].id)?))).collect()
    }
}

impl SideAnswers<'_> {
    pub fn report(&self) -> &QuestionReport {
        &self.side.report.questions[&self.estimator.question.id]
    }

    /// The estimates of the study's own report.
    pub fn own(&self, measures: Measures) -> Breakdown {
        measures.of(self.report().overall.clone())
    }

    /// The estimates without the rows of the `removed` cards, and with those that are `joining`.
    pub fn adjusted(
        &self,
        measures: Measures,
        removed: &HashSet<CardIndex>,
        joining: impl Fn(&Target) -> AddedRows,
    ) -> Breakdown {
        let Self { estimator, table, .. } = self;
        let weights_by = |measure: Measure| {
            let weighting = Weighting { measure, removed: Some(removed), ..estimator.weighting() };
            estimator.weights(&self.verdicts.sample, weighting)
        };
        let [by_weight, by_rows] = [Measure::Weight, Measure::Rows].map(weights_by);
        let mut adjusted = self.own(measures);
        for ((target, share), at) in adjusted.entries_mut().zip(estimator.targets.in_scope()) {
            let joining = joining(&target);
            let scores = &table.scores[at];
            let estimate =
                |weights: &Result<Weights, Reason>, measure: Measure| -> Result<Estimate, Reason> {
                    let weights = weights.as_ref().map_err(|reason| *reason)?;
                    let domain = Domain::new(weights, table.members.iter().copied());
                    let domain = domain.with_known(joining.applying.by(measure), joining.having.by(measure));
                    let estimate = estimator.statistic().of(&domain, scores).estimate()?;
                    // A mean has no bounds, so there the unknown rows are taken to be like the others.
                    Ok(match estimator.statistic() {
                        Statistic::Share if self.is_sized(measure) => {
                            allowing_for(estimate, joining.unknown.by(measure) / domain.amount())
                        }
                        _ => estimate,
                    })
                };
            let total = || -> Result<Estimate, Reason> {
                let weights = by_rows.as_ref().map_err(|reason| *reason)?;
                let frame = Domain::whole(weights).with_known(joining.coded.rows, joining.having.rows);
                let share = frame.share(&of_all_rows(scores)).estimate()?;
                if !self.is_sized(Measure::Rows) {
                    return Err(Reason::MissingTotals);
                }
                let rows = (frame.amount() + joining.unknown.rows).max(0.0);
                Ok(allowing_for(share, joining.unknown.rows / frame.amount()).scaled(rows))
            };
            let replace = |figure: Option<Figure>, by: &dyn Fn() -> Result<Estimate, Reason>| {
                figure.map(|_| estimator.as_far_as_known(by().into()))
            };
            *share = Share {
                weighted: replace(share.weighted, &|| estimate(&by_weight, Measure::Weight)),
                count: replace(share.count, &|| estimate(&by_rows, Measure::Rows)),
                total: replace(share.total, &total),
                ..*share
            };
        }
        adjusted
    }

    /// Whether the weights by this measure are in its own units, and not only in proportion.
    fn is_sized(&self, measure: Measure) -> bool {
        let design = &self.side.study.design;
        design.frame_amount(measure).and(design.frame_amount(design.even_measure())).is_some()
    }
}

/// A share once rows that could hold anything have joined it, or if `unknown` is negative, have left.
/// `unknown` is their size over that of the share's domain.
fn allowing_for(share: Estimate, unknown: f64) -> Estimate {
    let widened = share.with_limits(|limits| match 1.0 + unknown {
        whole if whole > 0.0 => Interval {
            low: (limits.low + unknown.min(0.0)) / whole,
            high: (limits.high + unknown.max(0.0)) / whole,
        },
        _ => Interval::UNIT,
    });
    Estimate { se: if unknown == 0.0 { share.se } else { None }, ..widened.clamped(Interval::UNIT) }
}
