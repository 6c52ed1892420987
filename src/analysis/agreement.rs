//! Agreement among any raters on one question: coders, a rule, or whole studies.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::estimator::Estimator;
use super::figures::{Agreement, AgreementLevel, Coefficient, Coefficients, Crosstab, Pair, Rates, Target};
use super::study_model::StudyModel;
use super::targets::{Targets, number};
use crate::codebook::{Kind, QuestionIndex, Value};
use crate::model::{CardIndex, CodedSample, Rater, Response, Weights};
use crate::stats::{Distance, Domain, Figure, Interval, RaterPair, Ratings, Reason, Score, UnitKey};
use crate::stats::{SetDistance, Sets, WeightedSample};

/// With more raters than this, their pairs are too many to list.
const MOST_RATERS_PAIRED: usize = 100;

/// A rater's value on each card, where the question applied and was answered.
#[derive(Clone)]
pub(super) struct RaterValues<'a> {
    pub name: String,
    pub values: IndexVec<CardIndex, Option<&'a Value>>,
}

impl<'a> RaterValues<'a> {
    pub fn of(study: &'a StudyModel, rater: Rater, question: QuestionIndex) -> Self {
        let name = match rater {
            Rater::Coder(coder) => study.answers.coders[coder].name,
            Rater::Coders => "coders",
            Rater::Rule => "rule",
        };
        let values = study.design.cards.indices().map(|card| study.answers.rating(rater, card, question));
        Self { name: name.to_owned(), values: values.collect() }
    }
}

/// The weights of the cards that pass `is_rated`, where the study has a design.
pub(super) fn population(
    estimator: &Estimator,
    is_rated: impl Fn(CardIndex) -> bool,
) -> Option<Result<Weights, Reason>> {
    let design = &estimator.study.design;
    let response = |card| if is_rated(card) { Response::Answered } else { Response::Uncoded };
    design.is_stated().then(|| estimator.weights(&CodedSample::new(design, response), estimator.weighting()))
}

/// `None` for a text question, or for fewer than two raters.
pub(super) fn among(
    kind: Kind,
    options: &[String],
    raters: &[RaterValues],
    cards: &[CardIndex],
    population: Option<&Result<Weights, Reason>>,
) -> Option<Agreement> {
    let given = || raters.iter().flat_map(|rater| rater.values.iter().flatten().copied());
    let table = |values: Values, position: &dyn Fn(&Value) -> Option<usize>| {
        let positions = |rater: &RaterValues| rater.values.iter().map(|value| position((*value)?)).collect();
        RatingTable { raters, cards, positions: raters.iter().map(positions).collect(), values }
            .agreement(population)
    };
    let first_option = |value: &Value| Targets::options_of(value).first().copied();
    let mut agreement = match kind {
        _ if raters.len() < 2 => return None,
        Kind::Text => return None,
        Kind::Choice | Kind::Flag => table(Values::Options(options), &first_option),
        Kind::Scale => table(Values::Scale(options), &first_option),
        Kind::Number => {
            let mut numbers: Vec<f64> = given().filter_map(number).collect();
            numbers.sort_unstable_by(f64::total_cmp);
            numbers.dedup();
            table(Values::Numbers(&numbers), &|value| {
                number(value).map(|given| numbers.partition_point(|known| *known < given))
            })
        }
        Kind::Labels => {
            let mut sets: Vec<&[usize]> = given().map(Value::options).collect();
            sets.sort_unstable();
            sets.dedup();
            let whole = table(Values::Sets(&sets), &|value| sets.binary_search(&value.options()).ok());
            let yes_or_no = Targets::flag_names();
            let of_label = |label: usize| {
                table(Values::Label(&yes_or_no), &|value| {
                    Some(usize::from(!value.options().contains(&label)))
                })
            };
            let each: Vec<Agreement> = (0..options.len()).into_par_iter().map(of_label).collect();
            let specific = options.iter().cloned().zip(each.iter().map(|label| label.specific[0])).collect();
            Agreement { specific, labels: options.iter().cloned().zip(each).collect(), ..whole }
        }
    };
    agreement.rates =
        raters.iter().map(|rater| (rater.name.clone(), rates(kind, options, rater, cards))).collect();
    Some(agreement)
}

/// What the positions in a [`RatingTable`] are positions in.
#[derive(Clone, Copy)]
enum Values<'a> {
    Options(&'a [String]),
    Scale(&'a [String]),
    /// Having one label, and lacking it.
    Label(&'a [String]),
    Numbers(&'a [f64]),
    Sets(&'a [&'a [usize]]),
}

impl<'a> Values<'a> {
    fn count(self) -> usize {
        match self {
            Self::Options(names) | Self::Scale(names) | Self::Label(names) => names.len(),
            Self::Numbers(numbers) => numbers.len(),
            Self::Sets(sets) => sets.len(),
        }
    }

    fn names(self) -> Option<&'a [String]> {
        match self {
            Self::Options(names) | Self::Scale(names) | Self::Label(names) => Some(names),
            Self::Numbers(_) | Self::Sets(_) => None,
        }
    }

    fn scale_points(self) -> Vec<f64> {
        (0..self.count()).map(|position| position as f64).collect()
    }

    /// The coefficients for any number of raters.
    fn of_all<K: UnitKey>(self, ratings: &Ratings<K>) -> Vec<(Coefficient, Figure)> {
        let nominal_alpha = || ratings.alpha(&Distance::Nominal);
        let mut coefficients = vec![(Coefficient::Raw, ratings.raw())];
        if self.names().is_some() {
            coefficients
                .extend([(Coefficient::FleissKappa, ratings.fleiss()), (Coefficient::Ac1, ratings.ac1())]);
        }
        coefficients.extend(match self {
            Self::Options(_) | Self::Label(_) => vec![(Coefficient::Alpha, nominal_alpha())],
            Self::Scale(_) => vec![
                (Coefficient::Alpha, ratings.ordinal_alpha()),
                (Coefficient::AlphaInterval, ratings.alpha(&Distance::Squared(&self.scale_points()))),
                (Coefficient::AlphaNominal, nominal_alpha()),
            ],
            Self::Numbers(numbers) => vec![(Coefficient::Alpha, ratings.alpha(&Distance::Squared(numbers)))],
            Self::Sets(sets) => {
                let alpha = |distance| ratings.alpha(&Distance::Sets(&Sets::new(sets, distance)));
                vec![
                    (Coefficient::Alpha, alpha(SetDistance::Masi)),
                    (Coefficient::AlphaJaccard, alpha(SetDistance::Jaccard)),
                    (Coefficient::AlphaNominal, nominal_alpha()),
                ]
            }
        });
        coefficients
    }

    /// The coefficients for two raters, given their two answers on each card.
    fn of_pair<K: UnitKey>(
        self,
        sample: &WeightedSample<K>,
        cards: &[(K, [usize; 2])],
    ) -> Vec<(Coefficient, Figure)> {
        if let Self::Numbers(numbers) = self {
            let score = |&(unit, [first, second]): &(K, [usize; 2])| Score {
                unit,
                within: 1.0,
                value: numbers[first] - numbers[second],
            };
            let scores: Vec<Score<K>> = cards.iter().map(score).collect();
            let mean =
                Domain::new(sample, scores.iter().map(Score::member)).mean(&scores, Interval::UNBOUNDED);
            return vec![(
                Coefficient::MeanDifference,
                if cards.is_empty() { Reason::NoOverlap.into() } else { mean },
            )];
        }
        if let Self::Sets(_) = self {
            return Vec::new();
        }
        let pair = RaterPair::new(sample, self.count(), cards.iter().copied());
        let mut coefficients =
            vec![(Coefficient::Raw, pair.raw()), (Coefficient::CohenKappa, pair.kappa(&Distance::Nominal))];
        if let Self::Scale(_) = self {
            coefficients.push((Coefficient::KappaLinear, pair.kappa(&Distance::Linear)));
            coefficients
                .push((Coefficient::KappaQuadratic, pair.kappa(&Distance::Squared(&self.scale_points()))));
        }
        coefficients
    }
}

struct RatingTable<'a> {
    raters: &'a [RaterValues<'a>],
    cards: &'a [CardIndex],
    /// By rater and then by card.
    positions: Vec<IndexVec<CardIndex, Option<usize>>>,
    values: Values<'a>,
}

impl RatingTable<'_> {
    fn agreement(&self, population: Option<&Result<Weights, Reason>>) -> Agreement {
        let is_shared = |&&card: &&CardIndex| {
            self.positions.iter().filter_map(|positions| positions[card]).nth(1).is_some()
        };
        let each_once =
            WeightedSample::unweighted(self.cards.iter().filter(is_shared).map(|&card| (card, 1.0)));
        let ratings = self.ratings(&each_once);
        let (on_cards, pairs) = rayon::join(|| self.coefficients(&each_once, &ratings), || self.pairs());
        let population = population.map(|weights| match weights {
            Ok(weights) => self.coefficients(weights, &self.ratings(weights)),
            Err(reason) => Coefficients(on_cards.0.keys().map(|&name| (name, (*reason).into())).collect()),
        });
        Agreement {
            specific: self
                .values
                .names()
                .map(|names| names.iter().cloned().zip(ratings.specific()).collect())
                .unwrap_or_default(),
            overall: AgreementLevel { cards: ratings.cards(), on_cards, population },
            rates: IndexMap::new(),
            pairs,
            labels: IndexMap::new(),
        }
    }

    fn ratings<'s>(&self, sample: &'s Weights) -> Ratings<'s, CardIndex> {
        let on_card =
            |card: CardIndex| (card, self.positions.iter().filter_map(move |positions| positions[card]));
        Ratings::new(sample, self.values.count(), self.cards.iter().copied().map(on_card))
    }

    /// With only two raters, their pair's coefficients are among those of the whole.
    fn coefficients(&self, sample: &Weights, ratings: &Ratings<CardIndex>) -> Coefficients {
        let mut coefficients = self.values.of_all(ratings);
        if self.raters.len() == 2 {
            let of_pair = self.values.of_pair(sample, &self.shared(0, 1).collect::<Vec<_>>());
            coefficients.splice(1..1, of_pair.into_iter().filter(|(name, _)| *name != Coefficient::Raw));
        }
        Coefficients(coefficients.into_iter().collect())
    }

    /// The two raters' answers on each card that both rated.
    fn shared(&self, first: usize, second: usize) -> impl Iterator<Item = (CardIndex, [usize; 2])> {
        let [first, second] = [first, second].map(|rater| &self.positions[rater]);
        self.cards.iter().filter_map(move |&card| Some((card, [first[card]?, second[card]?])))
    }

    fn pairs(&self) -> Vec<Pair> {
        let count = self.raters.len();
        // Every pair of many raters on every label would be more than anyone reads.
        let most = if matches!(self.values, Values::Label(_)) { 2 } else { MOST_RATERS_PAIRED };
        if count > most {
            return Vec::new();
        }
        let pairs: Vec<[usize; 2]> =
            (0..count).flat_map(|first| (first + 1..count).map(move |second| [first, second])).collect();
        pairs.into_par_iter().map(|raters| self.pair(raters)).collect()
    }

    fn pair(&self, [first, second]: [usize; 2]) -> Pair {
        let mut counts: BTreeMap<[usize; 2], usize> = BTreeMap::new();
        self.shared(first, second).for_each(|(_, answers)| *counts.entry(answers).or_default() += 1);
        // Each cell of the table is one unit, drawn as often as it has cards.
        let sample = WeightedSample::unweighted(counts.iter().map(|(&cell, &count)| (cell, count as f64)));
        let cells: Vec<_> = counts.keys().map(|&cell| (cell, cell)).collect();
        let mut confusion = Crosstab::new();
        if let Some(names) = self.values.names() {
            for (&[row, column], &count) in &counts {
                confusion.entry(names[row].clone()).or_default().insert(names[column].clone(), count);
            }
        }
        Pair {
            raters: [first, second].map(|at| self.raters[at].name.clone()),
            cards: counts.values().sum(),
            coefficients: Coefficients(self.values.of_pair(&sample, &cells).into_iter().collect()),
            confusion,
        }
    }
}

fn rates(kind: Kind, options: &[String], rater: &RaterValues, cards: &[CardIndex]) -> Rates {
    let values = || cards.iter().filter_map(|&card| rater.values[card]);
    let cards = values().count();
    let rate = |sum: f64| Figure::fraction(sum, cards as f64);
    if kind == Kind::Number {
        let mean = rate(values().filter_map(number).sum());
        return Rates { cards, rates: [(Target::Mean.name().to_owned(), mean)].into() };
    }
    let mut uses = vec![0.0; options.len()];
    values().flat_map(Targets::options_of).for_each(|&option| uses[option] += 1.0);
    Rates { cards, rates: options.iter().cloned().zip(uses.into_iter().map(rate)).collect() }
}
