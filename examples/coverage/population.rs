//! Populations whose truth is known.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use blindcode::model::{StratumIndex, Totals};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

pub const ROWS: usize = 6_000;

/// So few that a draw takes much of them, and under PPS finds many certain.
const FEW_ROWS: usize = 200;

/// Under [`Shape::Strata`], the last stratum has this many rows and is taken whole.
pub const TAKEN_WHOLE: usize = 6;

/// A real issue: the length of its body, and whether its maintainers call it a bug.
pub type Issue = (f64, bool);

pub fn read_issues(path: &Path) -> Result<Vec<Issue>, csv::Error> {
    #[derive(serde::Deserialize)]
    struct Record {
        body: String,
        label: String,
    }
    let issue = |record: Record| (record.body.chars().count().max(1) as f64, record.label == "bug");
    csv::Reader::from_path(path)?.deserialize().map(|record| record.map(issue)).collect()
}

#[derive(Clone, Copy)]
pub enum Weights<'a> {
    /// With this standard deviation of their logarithms.
    Lognormal(f64),
    /// With a tail index of 1.2, and so no finite variance.
    Pareto,
    /// One row in a hundred is a hundred times as heavy as the rest.
    Bimodal,
    Issues(&'a [Issue]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// The value has nothing to do with the weight.
    Plain,
    /// Heavy rows lack the value more often; or light rows do.
    HeavyDiffer,
    LightDiffer,
    /// Two coders, who split on the rows that could go either way.
    Splits,
    /// Four strata of very different sizes and shares.
    Strata,
    /// The strata are the classes of a rule that is nearly always right.
    RuleStrata,
    /// The rule is wrong on 2% of the rows, always by seeing the value where it is not.
    OneWayRule,
}

#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub weights: Weights<'a>,
    /// How many there are, unless the weights are real.
    pub rows: usize,
    pub shape: Shape,
    /// Of the rows that have the value.
    pub share: f64,
    /// Of the rule, unless the shape says otherwise.
    pub accuracy: f64,
}

impl<'a> Recipe<'a> {
    /// Each kind of weights with each shape, at two of the shares.
    pub fn all(issues: Option<&'a [Issue]>) -> Vec<Self> {
        use Shape::*;
        const SHARES: [f64; 5] = [0.5, 0.8, 0.99, 0.9, 0.95];
        let weights = [Weights::Lognormal(1.0), Weights::Lognormal(2.0), Weights::Pareto, Weights::Bimodal];
        let mut recipes = Vec::new();
        for (row, weights) in weights.into_iter().chain(issues.map(Weights::Issues)).enumerate() {
            for (column, shape) in [Plain, HeavyDiffer, LightDiffer, Splits, Strata, RuleStrata, OneWayRule]
                .into_iter()
                .enumerate()
            {
                let share = |step: usize| SHARES[(row + column + step) % SHARES.len()];
                recipes.extend([0, 2].map(|step| Self {
                    weights,
                    rows: ROWS,
                    shape,
                    share: share(step),
                    accuracy: 0.9,
                }));
            }
        }
        for (at, shape) in
            [Plain, HeavyDiffer, LightDiffer, Splits, RuleStrata, OneWayRule].into_iter().enumerate()
        {
            recipes.push(Self {
                weights: weights[at % 4],
                rows: FEW_ROWS,
                shape,
                share: SHARES[at % 5],
                accuracy: 0.9,
            });
        }
        recipes
    }
}

impl fmt::Display for Recipe<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.weights {
            Weights::Lognormal(sigma) => write!(out, "sigma {sigma}"),
            Weights::Pareto => write!(out, "Pareto"),
            Weights::Bimodal => write!(out, "bimodal"),
            Weights::Issues(_) => write!(out, "issues"),
        }?;
        if self.rows != ROWS {
            write!(out, ", {} rows", self.rows)?;
        }
        write!(out, ", {:?}, share {}", self.shape, self.share)
    }
}

pub struct Row {
    pub weight: f64,
    pub stratum: StratumIndex,
    /// The fraction of the coders who give the value.
    pub score: f64,
    /// 1 where the rule sees the value.
    pub class: usize,
    /// 1 for a quarter of the rows.
    pub group: usize,
    pub is_in_scope: bool,
    /// The score from a later coder, who gives the value less readily.
    pub recoded: f64,
    /// A second weight, which follows the first loosely.
    pub seconds: f64,
    /// Numbers that coders might give: one is skewed, and the other grows with the weight.
    pub hours: f64,
    pub lines: f64,
}

pub struct Population {
    pub name: String,
    pub seed: u64,
    pub rows: Vec<Row>,
    pub mean_weight: f64,
    pub strata: BTreeMap<StratumIndex, Totals>,
    pub classes: Vec<BTreeMap<StratumIndex, Totals>>,
    pub groups: Vec<BTreeMap<StratumIndex, Totals>>,
}

impl Population {
    pub fn new(recipe: Recipe, seed: u64) -> Self {
        let random = &mut Random::seed_from_u64(seed);
        let weights = weights(recipe.weights, recipe.rows, random);
        let count = weights.len();
        let stratum = |at: usize| match recipe.shape {
            Shape::Strata => {
                [count * 2 / 3, count * 14 / 15, count - TAKEN_WHOLE].partition_point(|&start| start <= at)
            }
            _ => 0,
        };
        let sizes = standardised(weights.iter().map(|weight| weight.ln()).collect());
        let leanings = (0..count).map(|at| {
            let pull = match recipe.shape {
                Shape::HeavyDiffer => 0.4 * sizes[at],
                Shape::LightDiffer => -0.4 * sizes[at],
                _ => 0.7 * stratum(at) as f64,
            };
            pull + normal(random)
        });
        // The rows that lean furthest lack the value.
        let ranks = ranks_from_top(leanings.collect());
        let lacking = ((1.0 - recipe.share) * count as f64) as usize;
        let row = |at: usize| {
            let has_value = ranks[at] >= lacking;
            let is_close = recipe.shape == Shape::Splits && ranks[at].abs_diff(lacking) < lacking / 4;
            let class = usize::from(match recipe.shape {
                Shape::OneWayRule => has_value || random.random_bool((0.02 / (1.0 - recipe.share)).min(0.9)),
                Shape::RuleStrata if has_value => random.random_bool(0.992),
                Shape::RuleStrata => random.random_bool(0.05),
                _ => has_value == random.random_bool(recipe.accuracy),
            });
            Row {
                weight: weights[at],
                stratum: if recipe.shape == Shape::RuleStrata { class } else { stratum(at) }.into(),
                score: if is_close { 0.5 } else { f64::from(has_value) },
                class,
                group: usize::from(at.is_multiple_of(4)),
                is_in_scope: random.random_bool(if has_value { 0.6 } else { 0.9 }),
                recoded: f64::from(if has_value {
                    random.random_bool(0.9)
                } else {
                    random.random_bool(0.05)
                }),
                seconds: weights[at] * (0.5 * normal(random)).exp(),
                hours: normal(random).exp(),
                lines: weights[at] * (0.3 * normal(random)).exp(),
            }
        };
        Self::of(recipe.to_string(), seed, (0..count).map(row).collect())
    }

    pub fn of(name: String, seed: u64, rows: Vec<Row>) -> Self {
        let mean_weight = rows.iter().map(|row| row.weight).sum::<f64>() / rows.len() as f64;
        let totals =
            |is_inside: &dyn Fn(&Row) -> bool| totals(rows.iter().filter(|row| is_inside(row)), mean_weight);
        let classes = (0..2).map(|class| totals(&|row| row.class == class)).collect();
        let groups = (0..2).map(|group| totals(&|row| row.group == group)).collect();
        Self { name, seed, strata: totals(&|_| true), classes, groups, mean_weight, rows }
    }
}

pub fn totals<'a>(rows: impl Iterator<Item = &'a Row>, mean_weight: f64) -> BTreeMap<StratumIndex, Totals> {
    let mut totals: BTreeMap<StratumIndex, Totals> = BTreeMap::new();
    rows.for_each(|row| totals.entry(row.stratum).or_default().add(row.weight, mean_weight));
    totals
}

fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

fn weights(kind: Weights, rows: usize, random: &mut Random) -> Vec<f64> {
    let mut weight = || match kind {
        Weights::Lognormal(sigma) => (sigma * normal(random)).exp(),
        Weights::Pareto => (1.0 - random.random::<f64>()).powf(-1.0 / 1.2),
        _ => (0.3 * normal(random)).exp() * if random.random_bool(0.01) { 100.0 } else { 1.0 },
    };
    match kind {
        Weights::Issues(issues) => issues.iter().map(|(length, _)| *length).collect(),
        _ => (0..rows).map(|_| (20_000.0 * weight()).ceil()).collect(),
    }
}

fn standardised(values: Vec<f64>) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64;
    values.into_iter().map(|value| (value - mean) / variance.sqrt()).collect()
}

fn ranks_from_top(values: Vec<f64>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    let mut ranks = vec![0; values.len()];
    order.into_iter().enumerate().for_each(|(rank, at)| ranks[at] = rank);
    ranks
}
