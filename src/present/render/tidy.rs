//! One row for each figure.

use serde::Serialize;

use crate::analysis::{
    Agreement, AgreementLevel, Breakdown, Coefficients, Comparison, Pair, QuestionReport, Report, Share,
    Target,
};
use crate::present::wording::{alternative_name, why};
use crate::stats::{Estimate, Figure};
use crate::text::csv_text;

const COLUMNS: [&str; 12] = [
    "question",
    "section",
    "by",
    "group",
    "option",
    "statistic",
    "value",
    "low",
    "high",
    "se",
    "cards",
    "why",
];

struct Tidy(Vec<[String; COLUMNS.len()]>);

/// Where a figure belongs.
#[derive(Clone, Copy, Default)]
struct Address<'a> {
    question: &'a str,
    section: &'a str,
    by: &'a str,
    group: &'a str,
    option: &'a str,
}

impl Tidy {
    fn new() -> Self {
        Self(vec![COLUMNS.map(String::from)])
    }

    fn csv(&self) -> String {
        csv_text(&self.0)
    }

    /// `cards` is the figure's denominator.
    fn push(&mut self, at: Address, statistic: &str, figure: Figure, cards: f64) {
        let (estimate, interval) = (figure.estimate(), figure.interval());
        let numbers = [
            figure.value(),
            interval.map(|ends| ends.low),
            interval.map(|ends| ends.high),
            estimate.ok().and_then(|known| known.se),
        ];
        let [value, low, high, se] =
            numbers.map(|number| number.map(|number| number.to_string()).unwrap_or_default());
        let [question, section, by, group, option, statistic] =
            [at.question, at.section, at.by, at.group, at.option, statistic].map(String::from);
        let why = why(figure).unwrap_or_default();
        self.0.push([
            question,
            section,
            by,
            group,
            option,
            statistic,
            value,
            low,
            high,
            se,
            cards.to_string(),
            why,
        ]);
    }

    fn share(&mut self, at: Address, share: &Share, cards: f64) {
        let bound = |value: Option<f64>| value.map(|value| Estimate::bare(value).into());
        let figures = [
            ("weighted", share.weighted),
            ("count", share.count),
            ("total", share.total),
            ("sample", Some(share.sample)),
            ("draw_weighted", share.draw_weighted),
            ("direct", share.direct),
            ("bound_low", bound(share.bounds.map(|bounds| bounds.low))),
            ("bound_high", bound(share.bounds.map(|bounds| bounds.high))),
        ];
        for (statistic, figure) in figures {
            figure.into_iter().for_each(|figure| self.push(at, statistic, figure, cards));
        }
    }

    fn breakdown(&mut self, at: Address, breakdown: &Breakdown) {
        for (target, share) in breakdown.entries() {
            self.share(
                Address { section: section_of(&target), option: target.name(), ..at },
                share,
                breakdown.cards,
            );
        }
    }

    fn coefficients(&mut self, at: Address, prefix: &str, coefficients: &Coefficients, cards: f64) {
        coefficients
            .0
            .iter()
            .for_each(|(name, figure)| self.push(at, &format!("{prefix}{}", key(name)), *figure, cards));
    }

    fn level(&mut self, at: Address, level: &AgreementLevel) {
        self.coefficients(at, "", &level.on_cards, level.cards as f64);
        level
            .population
            .iter()
            .for_each(|weighted| self.coefficients(at, "population_", weighted, level.cards as f64));
    }

    fn agreement(&mut self, at: Address, agreement: &Agreement) {
        let cards = agreement.overall.cards as f64;
        self.level(at, &agreement.overall);
        agreement
            .specific
            .iter()
            .for_each(|(option, figure)| self.push(Address { option, ..at }, "specific", *figure, cards));
        for (group, rates) in &agreement.rates {
            for (option, rate) in &rates.rates {
                self.push(Address { by: "rater", group, option, ..at }, "rate", *rate, rates.cards as f64);
            }
        }
        agreement.pairs.iter().for_each(|pair| self.pair(at, pair, agreement.pairs.len() > 1));
        agreement.labels.iter().for_each(|(option, own)| self.level(Address { option, ..at }, &own.overall));
    }

    fn pair(&mut self, at: Address, pair: &Pair, is_one_of_many: bool) {
        let (raters, cards) = (pair.raters.join(" / "), pair.cards as f64);
        let at = Address { by: "pair", group: &raters, ..at };
        if is_one_of_many {
            self.coefficients(at, "", &pair.coefficients, cards);
        }
        for (first, row) in &pair.confusion {
            for (second, count) in row {
                let option = format!("{first} / {second}");
                self.push(
                    Address { option: &option, ..at },
                    "confusion",
                    Estimate::bare(*count as f64).into(),
                    cards,
                );
            }
        }
    }

    fn question(&mut self, at: Address, question: &QuestionReport, coded: f64) {
        self.breakdown(at, &question.overall);
        for (option, share) in &question.out_of_scope {
            self.share(Address { section: "out_of_scope", option, ..at }, share, coded);
        }
        question
            .applies
            .iter()
            .for_each(|share| self.share(Address { section: "applies", ..at }, share, coded));
        question
            .agreement
            .iter()
            .for_each(|agreement| self.agreement(Address { section: "agreement", ..at }, agreement));
        if let Some(rule) = &question.rule {
            let at = Address { section: "rule", ..at };
            self.agreement(at, &rule.agreement);
            rule.coders
                .iter()
                .for_each(|(group, level)| self.level(Address { by: "coder", group, ..at }, level));
            for (statistic, each) in [("precision", &rule.precision), ("recall", &rule.recall)] {
                each.iter().for_each(|(option, one)| {
                    self.push(Address { option, ..at }, statistic, one.figure, one.cards)
                });
            }
        }
        for (by, groups) in &question.by {
            groups
                .iter()
                .for_each(|(group, breakdown)| self.breakdown(Address { by, group, ..at }, breakdown));
        }
        for variant in &question.sensitivity {
            self.breakdown(
                Address { by: "sensitivity", group: &alternative_name(&variant.alternative), ..at },
                &variant.breakdown,
            );
        }
    }
}

fn section_of(target: &Target) -> &'static str {
    match target {
        Target::Option(_) => "shares",
        Target::Family(_) => "families",
        Target::Mean => "mean",
    }
}

/// A name as the JSON spells it.
fn key(name: &impl Serialize) -> String {
    serde_json::to_value(name).ok().and_then(|name| name.as_str().map(String::from)).unwrap_or_default()
}

pub fn report_csv(report: &Report) -> String {
    let mut tidy = Tidy::new();
    for (id, question) in &report.questions {
        tidy.question(
            Address { question: id, ..Address::default() },
            question,
            (report.study.cards - question.uncoded) as f64,
        );
    }
    tidy.csv()
}

pub fn comparison_csv(comparison: &Comparison) -> String {
    let mut tidy = Tidy::new();
    for (id, question) in &comparison.questions {
        let at = |by, group| Address { question: id, section: "agreement", by, group, option: "" };
        question.estimates.iter().for_each(|(name, shares)| tidy.breakdown(at("study", name), shares));
        question
            .added_back
            .iter()
            .for_each(|(name, added)| tidy.breakdown(at("remaining", name), &added.remaining));
        for (name, common) in &question.common {
            tidy.breakdown(at("common_first", name), &common.first);
            tidy.breakdown(at("common_own", name), &common.own);
        }
        question.differences.iter().for_each(|(name, shares)| tidy.breakdown(at("difference", name), shares));
        question
            .within
            .iter()
            .for_each(|(name, agreement)| tidy.level(at("study", name), &agreement.overall));
        question
            .across
            .iter()
            .for_each(|(name, across)| tidy.level(at("across", name), &across.settled.overall));
    }
    tidy.csv()
}
