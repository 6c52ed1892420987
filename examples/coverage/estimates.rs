//! Every kind of estimate that a report or a comparison gives, on draws from one population.

use blindcode::model::{CardIndex, Chances, CodedSample, Measure, Response, Scope, Weighting, Weights};
use blindcode::stats::{Distance, Domain, Estimate, Figure, Interval, RaterPair, Reason, Score};
use blindcode::stats::{difference, paired_difference};
use index_vec::IndexVec;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use crate::draw::{Arranged, Drawn};
use crate::population::{Population, Row};
use crate::results::{Kind, Results};

const SIZES: [u64; 3] = [30, 160, 500];

const NOT_NEGATIVE: Interval = Interval { low: 0.0, high: f64::INFINITY };

/// A row's value, if it lies in the domain.
type Value = fn(&Row) -> Option<f64>;

const SCORE: Value = |row| Some(row.score);
const IN_SCOPE: Value = |row| row.is_in_scope.then_some(row.score);
const IN_GROUP: Value = |row| (row.group == 1).then_some(row.score);
const RECODED: Value = |row| Some(row.recoded);
const HOURS: Value = |row| Some(row.hours);
const LINES: Value = |row| Some(row.lines);
/// These two are of the rarer answer, which is lacking the value.
const PRECISION: Value = |row| (row.class == 0).then_some(1.0 - row.score);
const RECALL: Value = |row| (row.score == 0.0).then_some(f64::from(row.class == 0));

pub fn simulate(population: &Population, replicates: u64) -> Results {
    let mut results = Results::default();
    let settings = SIZES.map(|hits| (hits, format!("{}, n {hits}", population.name)));
    let truths = Truths::new(population);
    for seed in (0..replicates).map(|replicate| population.seed << 32 | replicate) {
        let shuffled = Arranged::new(population, seed, |_| 0);
        let sorted = Arranged::new(population, !seed, |row| row.class);
        for (hits, setting) in settings.iter().filter(|(hits, _)| *hits < population.rows.len() as u64) {
            for (design, selection) in [("PPS", Chances::ByWeight), ("equal", Chances::Equal)] {
                let mut replicate = Replicate {
                    population,
                    truths: &truths,
                    add: &mut |kind, figure, truth| results.add(kind, design, setting, figure, truth),
                };
                let drawn = shuffled.draw(selection, *hits);
                replicate.without_a_rule(&drawn);
                replicate.means(&drawn);
                replicate.with_a_rule(&sorted.draw(selection, *hits), seed);
                let recode = sorted.clone().without(&drawn).map(|frame| frame.draw(selection, *hits));
                replicate.differences(&drawn, recode.as_ref());
            }
        }
    }
    results
}

/// A figure's true value by each measure.
#[derive(Clone, Copy)]
struct Truth {
    rows: f64,
    weight: f64,
}

impl Truth {
    fn of(figure: impl Fn(fn(&Row) -> f64) -> f64) -> Self {
        Self { rows: figure(|_| 1.0), weight: figure(|row| row.weight) }
    }

    fn by(self, measure: Measure) -> f64 {
        if matches!(measure, Measure::Rows) { self.rows } else { self.weight }
    }
}

struct Truths {
    score: Truth,
    in_scope: Truth,
    in_group: Truth,
    recoded: Truth,
    hours: Truth,
    lines: Truth,
    precision: Truth,
    recall: Truth,
    agreement: Truth,
    kappa: Truth,
    of_seconds: f64,
    /// The sums of the recode's score less the first, and of the measure.
    change: [Truth; 2],
}

fn mean(rows: &[Row], size: fn(&Row) -> f64, value: Value) -> f64 {
    let sum =
        |term: fn(f64) -> f64| rows.iter().filter_map(|row| Some(size(row) * term(value(row)?))).sum::<f64>();
    sum(|value| value) / sum(|_| 1.0)
}

/// The answers of the rule and the later coder.
fn answers(row: &Row) -> [usize; 2] {
    [row.class, row.recoded as usize]
}

impl Truths {
    fn new(population: &Population) -> Self {
        let rows = &population.rows[..];
        let of = |value: Value| Truth::of(|size| mean(rows, size, value));
        let agrees: Value = |row| Some(f64::from(answers(row)[0] == answers(row)[1]));
        let kappa = |size| {
            let (first, second) = (mean(rows, size, |row| Some(row.class as f64)), mean(rows, size, RECODED));
            let by_chance = first * second + (1.0 - first) * (1.0 - second);
            (mean(rows, size, agrees) - by_chance) / (1.0 - by_chance)
        };
        let sum =
            |term: fn(&Row) -> f64| Truth::of(|size| rows.iter().map(|row| size(row) * term(row)).sum());
        Self {
            score: of(SCORE),
            in_scope: of(IN_SCOPE),
            in_group: of(IN_GROUP),
            recoded: of(RECODED),
            hours: of(HOURS),
            lines: of(LINES),
            precision: of(PRECISION),
            recall: of(RECALL),
            agreement: of(agrees),
            kappa: Truth::of(kappa),
            of_seconds: mean(rows, |row| row.seconds, SCORE),
            change: [sum(|row| row.recoded - row.score), sum(|_| 1.0)],
        }
    }
}

type Prepared = Result<Weights, Reason>;

fn with(weights: &Prepared, figure: impl FnOnce(&Weights) -> Figure) -> Figure {
    weights.as_ref().map_or_else(|reason| (*reason).into(), figure)
}

fn domain<'a>(weights: &'a Weights, scores: &[Score<CardIndex>]) -> Domain<'a, CardIndex> {
    Domain::new(weights, scores.iter().map(Score::member))
}

pub fn share(weights: &Prepared, drawn: &Drawn, value: Value) -> Figure {
    let scores = drawn.scores(value);
    with(weights, |weights| domain(weights, &scores).share(&scores))
}

/// One draw's estimates. `add` takes each with its truth.
struct Replicate<'a> {
    population: &'a Population,
    truths: &'a Truths,
    add: &'a mut dyn FnMut(Kind, Figure, f64),
}

impl Replicate<'_> {
    fn without_a_rule(&mut self, drawn: &Drawn) {
        let truths = self.truths;
        let sample = CodedSample::complete(&drawn.design);
        let mut add = |name, figure, truth| (self.add)(Kind::Share(name), figure, truth);
        let by_weight = sample.weights(Weighting::of(Measure::Weight));
        add("Share of weight", share(&by_weight, drawn, SCORE), truths.score.weight);
        add("Share of weight in scope", share(&by_weight, drawn, IN_SCOPE), truths.in_scope.weight);

        let by_rows = sample.weights(Weighting::of(Measure::Rows));
        let rows = self.population.rows.len() as f64;
        let total = with(&by_rows, |weights| Domain::whole(weights).total(&drawn.scores(SCORE), rows));
        add("Share and total of rows", total.map(|total| total.out_of(rows)), truths.score.rows);
        add("Share of rows in scope", share(&by_rows, drawn, IN_SCOPE), truths.in_scope.rows);

        let groups = drawn.grouping(|row| row.group, &self.population.groups);
        let in_group =
            sample.weights(Weighting { scope: Scope::Group(&groups, 1), ..Weighting::of(Measure::Weight) });
        add("Share of weight in a recorded group", share(&in_group, drawn, IN_GROUP), truths.in_group.weight);
        add("Share of weight in another group", share(&by_weight, drawn, IN_GROUP), truths.in_group.weight);

        let seconds: IndexVec<CardIndex, f64> = drawn.rows.iter().map(|row| row.seconds).collect();
        let by_seconds = sample.weights(Weighting::of(Measure::Other(&seconds)));
        add("Share of a second weight", share(&by_seconds, drawn, SCORE), truths.of_seconds);

        let even = drawn.design.even_measure();
        let other = if matches!(even, Measure::Rows) { Measure::Weight } else { Measure::Rows };
        for (name, told) in [
            ("Imported: share of the other measure", &[even, other][..]),
            ("Imported: the same without its total", &[even]),
        ] {
            let weights = CodedSample::complete(&drawn.imported(told)).weights(Weighting::of(other));
            add(name, share(&weights, drawn, SCORE), truths.score.by(other));
        }
    }

    /// Widths are given as fractions of the true mean.
    fn means(&mut self, drawn: &Drawn) {
        let sample = CodedSample::complete(&drawn.design);
        for (measure, names) in [
            (Measure::Rows, ["Mean over rows, skewed", "Mean over rows, growing with weight"]),
            (Measure::Weight, ["Mean over weight, skewed", "Mean over weight, growing with weight"]),
        ] {
            let weights = sample.weights_for_mean(Weighting::of(measure));
            for (name, (value, truth)) in
                names.into_iter().zip([(HOURS, self.truths.hours), (LINES, self.truths.lines)])
            {
                let mean =
                    with(&weights, |weights| Domain::whole(weights).mean(&drawn.scores(value), NOT_NEGATIVE));
                (self.add)(Kind::Mean(name), mean.map(|mean: Estimate| mean.out_of(truth.by(measure))), 1.0);
            }
        }
    }

    /// These are by the measure that the design is for.
    fn with_a_rule(&mut self, drawn: &Drawn, seed: u64) {
        let truths = self.truths;
        let measure = drawn.design.even_measure();
        let classes = drawn.grouping(|row| row.class, &self.population.classes);
        let weighting = Weighting { classes: Some(&classes), ..Weighting::of(measure) };
        let sample = CodedSample::complete(&drawn.design);
        let weights = sample.weights(weighting);
        let mut add = |kind, figure, truth: Truth| (self.add)(kind, figure, truth.by(measure));
        add(Kind::Share("With a rule: share"), share(&weights, drawn, SCORE), truths.score);
        add(Kind::Share("With a rule: share in scope"), share(&weights, drawn, IN_SCOPE), truths.in_scope);

        let mut random = Random::seed_from_u64(seed);
        let rate = random.random_range(0.25..0.75);
        let is_coded: IndexVec<CardIndex, bool> =
            drawn.rows.iter().map(|_| random.random_bool(rate)).collect();
        let partly = CodedSample::new(&drawn.design, |card| {
            if is_coded[card] { Response::Answered } else { Response::Uncoded }
        });
        add(
            Kind::Share("With a rule: share, partly coded"),
            share(&partly.weights(weighting), drawn, SCORE),
            truths.score,
        );
        let plain = partly.weights(Weighting::of(measure));
        add(Kind::Share("Share, partly coded"), share(&plain, drawn, SCORE), truths.score);

        let said = drawn.scores(PRECISION);
        let possible = |class: usize| (class == 0).then_some(Interval::UNIT);
        let precision = with(&weights, |weights| domain(weights, &said).share_where(&said, possible));
        add(Kind::Share("With a rule: precision"), precision, truths.precision);
        let found = drawn.scores(RECALL);
        let possible = |class: usize| Some(Interval::point(f64::from(class == 0)));
        let recall = with(&weights, |weights| domain(weights, &found).share_where(&found, possible));
        add(Kind::Share("With a rule: recall"), recall, truths.recall);
        add(Kind::Share("With a rule: conditional share"), share(&weights, drawn, RECALL), truths.recall);

        if let Ok(weights) = &weights {
            let pair = RaterPair::new(
                weights,
                2,
                drawn.rows.iter_enumerated().map(|(card, row)| (card, answers(row))),
            );
            add(Kind::Agreement("Weighted agreement"), pair.raw(), truths.agreement);
            add(Kind::Agreement("Weighted kappa"), pair.kappa(&Distance::Nominal), truths.kappa);
        }
        let other = if matches!(measure, Measure::Rows) { Measure::Weight } else { Measure::Rows };
        let by_other = sample.weights(Weighting { measure: other, ..weighting });
        (self.add)(
            Kind::Share("With a rule: share of the other measure"),
            share(&by_other, drawn, SCORE),
            truths.score.by(other),
        );
    }

    fn differences(&mut self, first: &Drawn, recode: Option<&Drawn>) {
        let measure = first.design.even_measure();
        let sample = CodedSample::complete(&first.design);
        let paired = with(&sample.weights(Weighting::of(measure)), |weights| {
            paired_difference(weights, &first.scores(RECODED), &first.scores(SCORE), Interval::UNIT)
        });
        let truth = self.truths.recoded.by(measure) - self.truths.score.by(measure);
        (self.add)(Kind::Share("Difference on the same cards"), paired, truth);

        let Some(recode) = recode else { return };
        let removed = first.rows.indices().collect();
        let earlier = sample.weights(Weighting { removed: Some(&removed), ..Weighting::of(measure) });
        let later = CodedSample::complete(&recode.design).weights(Weighting::of(measure));
        let figure = difference(share(&later, recode, RECODED), share(&earlier, first, SCORE));
        let [mut change, mut size] = self.truths.change.map(|sum| sum.by(measure));
        for (card, row) in first.rows.iter_enumerated() {
            change -= measure.of(&first.design, card) * (row.recoded - row.score);
            size -= measure.of(&first.design, card);
        }
        (self.add)(Kind::Share("Difference from a recode on fresh cards"), figure, change / size);
    }
}
