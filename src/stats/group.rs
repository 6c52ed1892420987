//! A unit's size and outcome, and sums over units that are alike in both.

/// How much of the population a unit accounts for, in rows or in weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    /// The unit itself, which is known without error.
    pub own: f64,
    /// The unseen rows that it stands for. A unit that was certain to be coded has none.
    pub others: f64,
    /// The size of one such row.
    pub row: f64,
    /// The measure of the figure, for each unit of these sizes. It is 1 unless the frame's totals
    /// are in another measure.
    pub density: f64,
    /// The unit was drawn from the frame, but its own row is no part of the population.
    pub is_removed: bool,
}

impl Size {
    /// One draw from an unlimited population.
    pub const UNLIMITED: Self = Self { own: 0.0, others: 1.0, row: 0.0, density: 1.0, is_removed: false };

    /// The sampling weight, in the measure of the figure.
    pub fn amount(self) -> f64 {
        self.known() + self.others * self.density
    }

    /// The part of that which is the unit itself.
    pub fn known(self) -> f64 {
        if self.is_removed { 0.0 } else { self.own * self.density }
    }

    /// x² (1 - π) / π², for a row of size x drawn with chance π (Horvitz and Thompson 1952).
    fn variance(self) -> f64 {
        self.others * (self.others + self.row)
    }

    /// The third cumulant, x³ (1 - π) (1 - 2π) / π³.
    fn third_cumulant(self) -> f64 {
        self.variance() * (self.others - self.row)
    }
}

/// What a unit adds to a ratio's two sums, for each unit of its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RatioTerms {
    pub numerator: f64,
    pub denominator: f64,
}

impl RatioTerms {
    /// That of a unit outside the domain.
    pub const OUTSIDE: Self = Self { numerator: 0.0, denominator: 0.0 };

    /// That of a unit which is wholly inside, with this value.
    pub const fn of(value: f64) -> Self {
        Self { numerator: value, denominator: 1.0 }
    }

    pub fn plus(self, times: f64, other: Self) -> Self {
        Self {
            numerator: self.numerator + times * other.numerator,
            denominator: self.denominator + times * other.denominator,
        }
    }

    pub fn ratio(self) -> f64 {
        self.numerator / self.denominator
    }

    pub fn residual(self, ratio: f64) -> f64 {
        self.numerator - ratio * self.denominator
    }
}

/// Sums over units of one cell that have the same outcome and about the same size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Group {
    pub outcome: RatioTerms,
    pub count: f64,
    /// What they account for in the frame, by its measure and by the figure's.
    pub size: f64,
    pub size_in_measure: f64,
    /// The part of `size` that is unseen rows.
    pub others: f64,
    /// What they account for in the population, and the part of that which is the units themselves.
    pub amount: f64,
    pub known: f64,
    pub variance: f64,
    pub third_cumulant: f64,
}

impl Group {
    pub fn empty(outcome: RatioTerms) -> Self {
        Self {
            outcome,
            count: 0.0,
            size: 0.0,
            size_in_measure: 0.0,
            amount: 0.0,
            others: 0.0,
            known: 0.0,
            variance: 0.0,
            third_cumulant: 0.0,
        }
    }

    pub fn with_outcome(self, outcome: RatioTerms) -> Self {
        Self { outcome, ..self }
    }

    pub fn add(&mut self, unit: Size, count: f64) {
        self.count += count;
        self.size += count * (unit.own + unit.others);
        self.amount += count * unit.amount();
        self.others += count * unit.others;
        self.known += count * unit.known();
        self.size_in_measure += count * (unit.own + unit.others) * unit.density;
        self.variance += count * unit.variance();
        self.third_cumulant += count * unit.third_cumulant();
    }
}
