//! Figures as they are printed, and the names of what they are about.

use super::document::Cell;
use crate::analysis::{
    About, AgreementLevel, Alternative, Coefficient, Coefficients, QuestionReport, Target,
};
use crate::codebook::Kind;
use crate::stats::{Doubt, Estimate, Figure, Reason};
use crate::text::{counted, thousands};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    Percent,
    /// A difference of shares, in percentage points.
    Points,
    Coefficient,
    Rows,
    Number,
}

impl Notation {
    pub fn of(target: &Target) -> Self {
        if *target == Target::Mean { Self::Number } else { Self::Percent }
    }

    pub fn cell(self, figure: Figure) -> Cell {
        let estimate = match figure.estimate() {
            Ok(estimate) if matches!(self, Self::Percent | Self::Points) => estimate.scaled(100.0),
            Ok(estimate) => estimate,
            Err(reason) => return Cell::Undefined(reason_text(reason).to_owned()),
        };
        let decimals = self.decimals(&estimate);
        let print = |value: f64| match self {
            Self::Rows => amount(value),
            Self::Points if value > 0.0 => format!("+{}", fixed(value, decimals)),
            _ => fixed(value, decimals),
        };
        let interval = estimate.interval.filter(|ends| ends.low < ends.high);
        let sign = if self == Self::Percent { "%" } else { "" };
        Cell::Figure(print(estimate.value) + sign, interval.map(|ends| (print(ends.low), print(ends.high))))
    }

    /// The figure with its interval, as in a sentence.
    pub fn text(self, figure: Figure) -> String {
        match self.cell(figure) {
            Cell::Undefined(reason) => format!("undefined ({reason})"),
            cell => cell.text(),
        }
    }

    /// The value alone.
    pub fn brief(self, figure: Figure) -> String {
        self.text(figure.bare())
    }

    pub fn value(self, value: f64) -> String {
        self.text(Estimate::bare(value).into())
    }

    /// The usual decimals, or as many more as it takes to tell the limits apart.
    fn decimals(self, estimate: &Estimate) -> usize {
        let needed = |size: f64, digits: f64| (digits - 1.0 - size.log10().floor()).clamp(0.0, 8.0) as usize;
        let width = estimate.interval.map(|ends| ends.high - ends.low).filter(|width| *width > 0.0);
        let usual = match self {
            Self::Coefficient => 2,
            Self::Number if estimate.value != 0.0 => needed(estimate.value.abs(), 3.0),
            _ => 1,
        };
        width.map_or(usual, |width| needed(width, 1.0).max(usual))
    }
}

fn fixed(value: f64, decimals: usize) -> String {
    // Which way a tie such as 86.25 rounds must not hang on the last bits of a sum.
    let settled: f64 = format!("{:.11e}", value.abs()).parse().unwrap_or(value);
    let text = format!("{settled:.decimals$}");
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let is_negative = value < 0.0 && text.contains(|digit| ('1'..='9').contains(&digit));
    format!("{}{}{fraction}", if is_negative { "-" } else { "" }, thousands(whole))
}

/// A number of cards or rows, which splits and estimates leave fractional: `51.84`, `12.5`, `4,210`.
pub(super) fn amount(value: f64) -> String {
    if value >= 1000.0 {
        return fixed(value, 0);
    }
    fixed(value, 2).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// `44/55`.
pub(super) fn out_of(part: f64, whole: f64) -> String {
    format!("{}/{}", amount(part), amount(whole))
}

/// `12.5 cards`.
pub(super) fn cards(count: f64) -> String {
    let count = amount(count);
    if count == "1" { counted(1, "card") } else { format!("{count} cards") }
}

/// `one` for a single thing, and otherwise `many`.
pub(super) fn agreeing<'a>(count: usize, one: &'a str, many: &'a str) -> &'a str {
    if count == 1 { one } else { many }
}

impl Coefficient {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Raw => "agreement",
            Self::CohenKappa => "kappa",
            Self::KappaLinear => "linear kappa",
            Self::KappaQuadratic => "quadratic kappa",
            Self::FleissKappa => "Fleiss's kappa",
            Self::Ac1 => "AC1",
            Self::Alpha => "alpha",
            Self::AlphaNominal => "nominal alpha",
            Self::AlphaInterval => "interval alpha",
            Self::AlphaJaccard => "Jaccard alpha",
            Self::MeanDifference => "mean difference",
        }
    }

    pub(super) fn unit(self) -> Notation {
        match self {
            Self::Raw => Notation::Percent,
            Self::MeanDifference => Notation::Number,
            _ => Notation::Coefficient,
        }
    }
}

impl Target {
    /// The name under the heading of a question of this kind. A flag's one share is of being set.
    pub(super) fn name_under(&self, kind: Kind) -> &str {
        if kind == Kind::Flag { "set" } else { self.name() }
    }

    /// The name in a table, where families stand among options.
    pub(super) fn label(&self) -> String {
        format!("{}{}", self.name(), if matches!(self, Self::Family(_)) { " (family)" } else { "" })
    }
}

impl About {
    /// What the main estimate is a share of: `total tokens`, `remaining rows` or `cards`.
    pub(super) fn main_base(&self) -> String {
        self.base(self.weight.as_deref())
    }

    /// The same for any weight, or with none, for rows.
    pub(super) fn base(&self, weight: Option<&str>) -> String {
        match (weight, &self.excluded) {
            (Some(weight), Some(_)) => format!("remaining {weight}"),
            (Some(weight), None) => format!("total {weight}"),
            (None, Some(_)) => "remaining rows".into(),
            (None, None) => if self.design.is_some() { "rows" } else { "cards" }.into(),
        }
    }
}

impl AgreementLevel {
    /// The coefficients that are weighted by the design, where they are the ones to quote.
    pub(super) fn weighted(&self, about: &About) -> Option<&Coefficients> {
        self.population.as_ref().filter(|weighted| about.unequal_parts && weighted.raw().value().is_some())
    }

    /// The coefficients to quote.
    pub(super) fn leading(&self, about: &About) -> &Coefficients {
        self.weighted(about).unwrap_or(&self.on_cards)
    }
}

impl QuestionReport {
    /// `base`, such as `rows`, narrowed to what this question's shares are among.
    pub(super) fn among(&self, base: &str) -> String {
        format!("{}{base}", self.narrowing())
    }

    pub(super) fn narrowing(&self) -> &'static str {
        match (&self.applies, &self.when) {
            (None, _) => "",
            (Some(_), Some(_)) => "applicable ",
            (Some(_), None) => "in-scope ",
        }
    }

    /// `target` as the subject of a sentence. A flag goes by its question's `id`.
    pub(super) fn subject<'a>(&self, id: &'a str, target: &'a Target) -> &'a str {
        if self.kind == Kind::Flag { id } else { target.name() }
    }
}

pub(super) fn alternative_name(alternative: &Alternative) -> String {
    match alternative {
        Alternative::WithoutRulings => "without rulings".into(),
        Alternative::SplitsAgainst => "splits counted against".into(),
        Alternative::SplitsFor => "splits counted for".into(),
        Alternative::Unanimous { one_answer: 0 } => "unanimous cards only".into(),
        Alternative::Unanimous { one_answer } => {
            format!("unanimous cards only, {} with one answer", thousands(one_answer))
        }
        Alternative::OneCoder(name) => format!("{name} alone"),
        Alternative::WithoutStratum { field, name } => format!("without {field}={name}"),
        Alternative::WithoutOption(name) => format!("without {name}"),
        Alternative::WithoutOverturning => "without overturning agreed answers".into(),
        Alternative::BeforeExtension => "before the extension".into(),
    }
}

/// Why the figure is undefined, or has no interval.
pub(super) fn why(figure: Figure) -> Option<String> {
    match figure {
        Figure::Undefined(reason) => Some(reason_text(reason).to_owned()),
        Figure::Estimate(estimate) => {
            estimate.doubt.map(|doubt| format!("no interval: {}", doubt_text(doubt)))
        }
    }
}

fn reason_text(reason: Reason) -> &'static str {
    match reason {
        Reason::NoCards => "no cards",
        Reason::NoWeight => "these cards have no weight",
        Reason::NoOverlap => "no card has two answers",
        Reason::AllSame => "every answer is the same",
        Reason::OneOption => "there is only one option",
        Reason::UnusedOption => "nobody chose it on a shared card",
        Reason::EmptyStratum => "a stratum has no coded card",
        Reason::MissingTotals => "population totals were not recorded",
        Reason::MissingWeights => "the cards' weights were not recorded",
    }
}

/// The cause, and what would give an interval.
pub(super) fn doubt_text(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::FewCards => {
            "a mean needs at least 5 cards that weigh about the same. Draw more, or give the question a `min` and a `max`"
        }
        Doubt::NoSpread => {
            "every number is the same, so the cards show nothing of the spread. Draw more, or give the question a `min` and a `max`"
        }
        Doubt::UnlikelyRows => {
            "much of the mean lies in rows that this draw could hardly reach. For a mean over weight, draw with \
             `--design pps`; for a mean over rows, with `--design equal`"
        }
        Doubt::UnknownSizes => {
            "the population's total is unknown, so the cards cannot show how much they missed. For a share of a \
             weight, draw with `--weight FIELD`; for an import, give `--population-size` and `--population-weight`"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_interval_gets_the_decimals_that_show_its_width() {
        let text = |unit: Notation, value, low, high| unit.text(Estimate::within(value, low, high).into());
        assert_eq!(text(Notation::Percent, 0.8625, 0.80059, 0.90741), "86.2% (80.1 to 90.7)");
        assert_eq!(text(Notation::Percent, 0.0, 0.0, 0.000038), "0.000% (0.000 to 0.004)");
        assert_eq!(text(Notation::Points, -0.0001, -0.05, 0.05), "0.0 (-5.0 to +5.0)");
        assert_eq!(text(Notation::Rows, 51.844, 38.0, 6600.0), "51.84 (38 to 6,600)");
    }
}
