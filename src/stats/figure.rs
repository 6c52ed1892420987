//! A statistic: an estimate, or the reason why there is none.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// What a share can be.
    pub const UNIT: Self = Self { low: 0.0, high: 1.0 };

    pub const UNBOUNDED: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub fn point(value: f64) -> Self {
        Self { low: value, high: value }
    }

    pub(super) fn clamped(self, range: Self) -> Self {
        Self { low: self.low.max(range.low), high: self.high.min(range.high) }
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }
}

/// A finite value. One that only describes the cards has no interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// The 95% interval.
    pub interval: Option<Interval>,
    pub se: Option<f64>,
    /// Why the interval is withheld.
    pub doubt: Option<Doubt>,
}

/// Why an interval would not hold the truth as often as it claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    /// A mean of a handful of cards.
    FewCards,
    /// A mean of numbers that are all the same, with no stated range.
    NoSpread,
    /// A mean with no stated range, much of which lies in rows that the draw could hardly reach.
    UnlikelyRows,
    /// The cards stand for very unequal amounts, and the frame does not tell what was missed.
    UnknownSizes,
}

impl Estimate {
    pub fn bare(value: f64) -> Self {
        Self { value, interval: None, se: None, doubt: None }
    }

    /// A value with limits, which are widened to hold it.
    pub fn within(value: f64, low: f64, high: f64) -> Self {
        Self { interval: Some(Interval { low: low.min(value), high: high.max(value) }), ..Self::bare(value) }
    }

    pub fn doubted(self, doubt: Doubt) -> Self {
        Self { doubt: Some(doubt), ..Self::bare(self.value) }
    }

    /// For a factor that is not negative.
    pub fn scaled(self, factor: f64) -> Self {
        Self { se: self.se.map(|se| se * factor), ..self.map(|value| factor * value) }
    }

    /// As a share of a positive `whole`.
    pub fn out_of(self, whole: f64) -> Self {
        Self { se: self.se.map(|se| se / whole), ..self.map(|value| value / whole) }
    }

    pub fn clamped(self, range: Interval) -> Self {
        self.map(|value| value.min(range.high).max(range.low))
    }

    /// With other limits, if it has any.
    pub fn with_limits(self, change: impl FnOnce(Interval) -> Interval) -> Self {
        let interval =
            self.interval.map(change).and_then(|new| Self::within(self.value, new.low, new.high).interval);
        Self { interval, ..self }
    }

    fn map(self, change: impl Fn(f64) -> f64) -> Self {
        let interval = self.interval.map(|ends| Interval { low: change(ends.low), high: change(ends.high) });
        Self { value: change(self.value), interval, ..self }
    }

    /// The interval, or the value alone where there is none.
    pub fn limits(&self) -> Interval {
        self.interval.unwrap_or(Interval { low: self.value, high: self.value })
    }
}

/// Why a statistic is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    NoCards,
    NoWeight,
    NoOverlap,
    AllSame,
    OneOption,
    UnusedOption,
    EmptyStratum,
    MissingTotals,
    MissingWeights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    Estimate(Estimate),
    Undefined(Reason),
}

impl Figure {
    /// `part / whole`, as a description of the cards.
    pub fn fraction(part: f64, whole: f64) -> Self {
        if whole > 0.0 { Estimate::bare(part / whole).into() } else { Reason::NoCards.into() }
    }

    pub fn estimate(self) -> Result<Estimate, Reason> {
        match self {
            Self::Estimate(estimate) => Ok(estimate),
            Self::Undefined(reason) => Err(reason),
        }
    }

    pub fn value(self) -> Option<f64> {
        self.estimate().ok().map(|estimate| estimate.value)
    }

    pub fn interval(self) -> Option<Interval> {
        self.estimate().ok()?.interval
    }

    pub fn doubt(self) -> Option<Doubt> {
        self.estimate().ok()?.doubt
    }

    /// The value without its interval.
    pub fn bare(self) -> Self {
        self.map(|estimate| Estimate::bare(estimate.value))
    }

    pub fn map(self, change: impl FnOnce(Estimate) -> Estimate) -> Self {
        self.estimate().map(change).into()
    }
}

impl From<Estimate> for Figure {
    fn from(estimate: Estimate) -> Self {
        debug_assert!(estimate.value.is_finite() && estimate.limits().low <= estimate.limits().high);
        Self::Estimate(estimate)
    }
}

impl From<Reason> for Figure {
    fn from(reason: Reason) -> Self {
        Self::Undefined(reason)
    }
}

impl From<Result<Estimate, Reason>> for Figure {
    fn from(result: Result<Estimate, Reason>) -> Self {
        result.map_or_else(Self::from, Self::from)
    }
}
