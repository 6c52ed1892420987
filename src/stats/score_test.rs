//! The score test behind every interval: Wilson's, carried over to weighted units in cells.
//!
//! To test a value θ of a ratio, each unit gets the residual `numerator - θ denominator`. Their
//! weighted sum T has mean 0 if θ is true. T is set against the spread that it would have in the
//! likeliest population whose ratio is θ, and not against the spread of the sample. That population
//! may hold units like none that was drawn, which keeps a unanimous sample from looking certain.
//! The limits are the values of θ at which the test just rejects.

use super::Z;
use super::group::{Group, RatioTerms, Size};
use super::root::rising_root;

/// With few units on one side, T has a long tail, and the critical value is at least
/// `SKEWED_BASE + SKEWED_SLOPE * skewness`. For a count of 1 to 4 this comes near the exact Poisson
/// limit of Brown, Cai and DasGupta (2001). From 5 on it is below [`Z`].
const SKEWED_BASE: f64 = 1.5;
const SKEWED_SLOPE: f64 = 2.0 / 3.0;

/// Where most rows were coded, a unit stands for a sliver of a row, but rows are missed whole. So a
/// missed unit stands for at least this much of itself, and the limits allow for about two rows.
const LEAST_MISSED: f64 = 0.5;

/// The sampled groups of a cell, and the size and possible outcomes of a unit that was missed there.
pub(super) struct CellData<'a> {
    pub groups: Vec<Group>,
    pub missed: Size,
    pub unlikely: f64,
    pub outcomes: &'a [RatioTerms],
}

pub(super) struct ScoreTest<'a> {
    cells: Vec<CellData<'a>>,
    /// The ratio's two sums, with those of the units that were certain.
    sums: RatioTerms,
    /// The number of sampled units.
    count: f64,
}

impl<'a> ScoreTest<'a> {
    pub fn new(cells: Vec<CellData<'a>>, sums: RatioTerms) -> Self {
        let count = cells.iter().flat_map(|cell| &cell.groups).map(|group| group.count).sum();
        Self { cells, sums, count }
    }

    /// The usual linearised standard error, from the sample's own spread.
    pub fn standard_error(&self) -> f64 {
        let variance: f64 =
            self.residuals(self.sums.ratio(), 1.0).iter().map(|cell| cell.cumulants().0).sum();
        variance.sqrt() / self.sums.denominator
    }

    /// The limit that lies between the estimate and `bound`.
    pub fn limit(&self, bound: f64) -> f64 {
        let estimate = self.sums.ratio();
        // An upper limit is the lower limit of the ratio with its sign turned.
        let sign = if bound < estimate { 1.0 } else { -1.0 };
        let reach = (estimate - bound).abs();
        let mut cells = self.residuals(estimate, sign);
        let largest_miss = cells.iter().map(Residuals::largest_miss).fold(0.0, f64::max);
        let guess = Z * self.standard_error() + largest_miss / self.sums.denominator;
        if guess == 0.0 || reach == 0.0 {
            return estimate;
        }
        let margin = guess * self.sums.denominator;
        let mut multiplier = 1.0 / margin;
        let excess = |gap: f64| {
            let mut total = gap * self.sums.denominator;
            for (cell, data) in cells.iter_mut().zip(&self.cells) {
                cell.set(data, estimate - sign * gap, sign);
                total -= cell.make_adverse(data.unlikely);
            }
            if total > 0.0 { self.excess(&mut cells, total, &mut multiplier) } else { total - margin }
        };
        rising_root(excess, guess, reach).map_or(bound, |gap| estimate - sign * gap)
    }

    /// How far `total`, which is T, lies beyond what the test accepts. `multiplier` carries the
    /// Lagrange multiplier of the fit from one call to the next, as a first guess.
    fn excess(&self, cells: &mut [Residuals], total: f64, multiplier: &mut f64) -> f64 {
        // No population is left once every sampled row would have to be as adverse as can be.
        let most_removable: f64 = cells.iter().map(Residuals::most_removable).sum();
        if most_removable <= total * (1.0 + 1e-9) {
            return total;
        }
        let removed =
            |multiplier: f64| cells.iter_mut().map(|cell| cell.fit(multiplier)).sum::<f64>() - total;
        let Some(root) = rising_root(removed, *multiplier, f64::INFINITY).filter(|root| *root > 0.0) else {
            return total;
        };
        *multiplier = root;
        let (variance, third) = cells
            .iter()
            .map(Residuals::cumulants)
            .fold((0.0, 0.0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1));
        if variance <= 0.0 {
            return total;
        }
        // Only cells beyond the first cost degrees of freedom, so that one cell gives Wilson's limits.
        let freedom = if self.count > 1.0 { 1.0 - 1.0 / self.count } else { 1.0 };
        let deviation = (variance * freedom).sqrt();
        total - f64::max(Z * deviation, SKEWED_BASE * deviation + SKEWED_SLOPE * third / variance)
    }

    fn residuals(&self, ratio: f64, sign: f64) -> Vec<Residuals> {
        let of_cell = |data: &CellData| {
            let mut cell = Residuals::new(data);
            cell.set(data, ratio, sign);
            cell
        };
        self.cells.iter().map(of_cell).collect()
    }
}

/// A group under the value that is being tested.
#[derive(Clone, Copy)]
struct Term {
    size: f64,
    others: f64,
    variance: f64,
    third_cumulant: f64,
    /// About the size of one unit. Making large units commoner or rarer costs the least likelihood.
    dispersion: f64,
    residual: f64,
    /// How many times as common its units are in the fitted population as in the sample.
    factor: f64,
}

impl Term {
    fn new(group: &Group, factor: f64) -> Self {
        let Group { size, others, variance, third_cumulant, .. } = *group;
        Self { size, others, variance, third_cumulant, dispersion: variance / size, residual: 0.0, factor }
    }
}

/// One cell under the value that is being tested.
struct Residuals {
    seen: Vec<Term>,
    /// One missed unit, with the outcome that tells most against the estimate.
    missed: Term,
    size: f64,
    count: f64,
}

impl Residuals {
    fn new(cell: &CellData) -> Self {
        let mut missed = Group::empty(RatioTerms::OUTSIDE);
        let others = cell.missed.others.max(LEAST_MISSED * cell.missed.own);
        missed.add(Size { others, ..cell.missed }, 1.0);
        Self {
            seen: cell.groups.iter().map(|group| Term::new(group, 1.0)).collect(),
            missed: Term::new(&missed, 0.0),
            size: cell.groups.iter().map(|group| group.size).sum(),
            count: cell.groups.iter().map(|group| group.count).sum(),
        }
    }

    fn set(&mut self, cell: &CellData, ratio: f64, sign: f64) {
        for (term, group) in self.seen.iter_mut().zip(&cell.groups) {
            term.residual = sign * group.outcome.residual(ratio) * group.size_in_measure / group.size;
        }
        let residuals =
            cell.outcomes.iter().map(|outcome| sign * outcome.residual(ratio) * cell.missed.density);
        self.missed.residual = residuals.fold(f64::INFINITY, f64::min);
    }

    fn total(&self) -> f64 {
        self.seen.iter().map(|term| term.size * term.residual).sum()
    }

    /// Gives this much of the cell the missed unit's residual, and returns how much that takes from T.
    fn make_adverse(&mut self, size: f64) -> f64 {
        let before = self.total();
        for term in &mut self.seen {
            term.residual += (size / self.size).min(1.0) * (self.missed.residual - term.residual);
        }
        before - self.total()
    }

    /// How much one missed unit would take from T.
    fn largest_miss(&self) -> f64 {
        self.missed.dispersion * (self.total() / self.size - self.missed.residual)
    }

    /// How much T falls if the whole cell has its lowest residual.
    fn most_removable(&self) -> f64 {
        let lowest = self.seen.iter().map(|term| term.residual).fold(self.missed.residual, f64::min);
        self.total() - self.size * lowest
    }

    /// Fits the cell by maximum likelihood, and returns how much that takes from T.
    ///
    /// Each factor is `1 / (1 + dispersion (shift + multiplier residual))`, with the shift that keeps
    /// the cell's size. Missed units come in at the shift where their own factor would be infinite,
    /// and make up whatever size is then lacking.
    fn fit(&mut self, multiplier: f64) -> f64 {
        let pole = |term: &Term| -1.0 / term.dispersion - multiplier * term.residual;
        // Each of these lies at or below the root, from where Newton's steps rise to it without fail.
        let fills_cell = self.seen.iter().map(|term| pole(term) + term.size / (self.size * term.dispersion));
        let mut shift = fills_cell.fold(
            pole(&self.missed).max(-multiplier * mean_residual(&self.seen, |term| term.variance)),
            f64::max,
        );
        let mut size = 0.0;
        for _ in 0..50 {
            let mut slope = 0.0;
            size = 0.0;
            for term in &mut self.seen {
                term.factor = 1.0 / (1.0 + term.dispersion * (shift + multiplier * term.residual));
                size += term.factor * term.size;
                slope += term.factor * term.factor * term.variance;
            }
            if size <= self.size * (1.0 + 1e-12) {
                break;
            }
            // The reciprocal of the size is nearly linear in the shift.
            shift += (size / self.size - 1.0) * size / slope;
        }
        self.missed.factor = (self.size - size).max(0.0) / self.missed.size;
        self.total() - self.terms().map(|term| term.factor * term.size * term.residual).sum::<f64>()
    }

    fn terms(&self) -> impl Iterator<Item = &Term> {
        self.seen.iter().chain([&self.missed])
    }

    /// The variance and third cumulant of the cell's part of T. The cell's size is fixed, so residuals
    /// are measured from their mean. A missed unit, however large, displaces one ordinary unit in that.
    fn cumulants(&self) -> (f64, f64) {
        let others: f64 = self.seen.iter().map(|term| term.others).sum();
        let displaced =
            (self.missed.factor * f64::min(self.missed.others / others, 1.0 / self.count)).min(1.0);
        let of_seen = mean_residual(&self.seen, |term| term.factor * term.others);
        let centre = of_seen + displaced * (self.missed.residual - of_seen);
        let (mut variance, mut third) = (0.0, 0.0);
        for term in self.terms() {
            variance += term.factor * term.variance * (term.residual - centre).powi(2);
            third += term.factor * term.third_cumulant * (term.residual - centre).powi(3);
        }
        let unbiased = self.count / (self.count - 1.0).max(1.0);
        (unbiased * variance, unbiased * third)
    }
}

fn mean_residual(terms: &[Term], weight: impl Fn(&Term) -> f64) -> f64 {
    let (sum, whole) = terms
        .iter()
        .fold((0.0, 0.0), |(sum, whole), term| (sum + weight(term) * term.residual, whole + weight(term)));
    sum / whole
}
