//! What a question's section says of its coders.

use std::cmp::Reverse;

use super::section::{Detail, QuestionSection};
use crate::analysis::{About, Agreement, AgreementLevel, Coefficient, Coefficients, FEW_OPTIONS, Pair};
use crate::codebook::Kind;
use crate::present::document::{Block, Cell, Grid, HeatMap};
use crate::present::wording::{Notation, amount};
use crate::stats::Figure;
use crate::text::{counted, percent, thousands};

/// A short report draws a confusion table only if it has no more options than this.
pub(in crate::present) const MOST_OPTIONS_DRAWN: usize = 6;

/// Above this many pairs of coders, a table of pairs stands in for their confusion tables.
const MOST_PAIRS_DRAWN: usize = 10;

const MOST_CONFUSIONS_NAMED: usize = 3;

impl QuestionSection<'_> {
    pub(super) fn agreement(&self) -> Vec<Block> {
        let Some(agreement) = &self.question.agreement else { return Vec::new() };
        if agreement.overall.cards == 0 {
            return vec![Block::Paragraph("Agreement was not measured: no card has two answers.".into())];
        }
        let mut text = sentences(self.about, agreement, "coders agree");
        if !self.is_full() {
            text += &specific(agreement);
        }
        let mut blocks = vec![Block::Paragraph(text)];
        if self.is_full() {
            blocks.insert(0, Block::Subheading("Agreement".into()));
            blocks.extend(
                [coefficients(self.about, &agreement.overall), self.by_option(agreement)].map(Block::Grid),
            );
        }
        if self.is_full() && !agreement.labels.is_empty() {
            blocks.push(Block::Grid(by_label(self.about, agreement)));
        }
        let pairs = || agreement.pairs.iter().filter(|pair| pair.cards > 0);
        if agreement.pairs.len() > 1
            && self.question.kind != Kind::Labels
            && (self.is_full() || pairs().count() <= MOST_PAIRS_DRAWN)
        {
            blocks.push(Block::Grid(by_pair(agreement)));
        }
        if agreement.pairs.len() == 1 || (self.is_full() && pairs().count() <= MOST_PAIRS_DRAWN) {
            for pair in pairs() {
                let map = confusion_map(&self.question.options, pair);
                let is_drawn = map
                    .as_ref()
                    .is_some_and(|map| self.detail > Detail::Short || map.rows.len() <= MOST_OPTIONS_DRAWN);
                blocks.extend(directions(pair).filter(|_| self.is_full() || !is_drawn).map(Block::Paragraph));
                blocks.extend(map.filter(|_| is_drawn).map(Block::HeatMap));
            }
        }
        blocks
    }

    /// Specific agreement, and each coder's own rates.
    fn by_option(&self, agreement: &Agreement) -> Grid {
        let unit = Notation::of(self.lead);
        let has_specific = !agreement.specific.is_empty();
        let coders =
            agreement.rates.iter().map(|(coder, rates)| format!("{coder}, of {}", thousands(rates.cards)));
        let titles = [String::new()].into_iter().chain(has_specific.then(|| "specific agreement".into()));
        let mut grid = Grid::new(titles.chain(coders));
        for option in agreement.rates[0].rates.keys() {
            let rates = || agreement.rates.values().map(|rates| rates.rates[option]);
            if has_specific && rates().all(|rate| rate.value().is_none_or(|rate| rate == 0.0)) {
                continue;
            }
            let specific = agreement.specific.get(option).map(|figure| Notation::Percent.cell(*figure));
            let row = [Cell::Text(option.clone())]
                .into_iter()
                .chain(specific)
                .chain(rates().map(|rate| unit.cell(rate)));
            grid.rows.push(row.collect());
        }
        grid
    }
}

/// A sentence on how far `who` agree, such as "Coders agree". Where the cards stand for unequal parts
/// of the population, one that is weighted by the design comes first.
pub(in crate::present) fn sentences(about: &About, agreement: &Agreement, who: &str) -> String {
    let on_cards = summary(agreement);
    match agreement.overall.weighted(about) {
        Some(weighted) => format!(
            "Weighted by the design, {who} on {} of {}{}. On these cards: {on_cards}.",
            Notation::Percent.text(weighted.raw()),
            about.main_base(),
            quoted(agreement, weighted),
        ),
        None if about.unequal_parts => format!("On these cards, {who} on {on_cards}."),
        None => format!("{}{} on {on_cards}.", who[..1].to_uppercase(), &who[1..]),
    }
}

/// "148 of 160 cards, 92.5% (87.6 to 95.8); kappa 0.68 (0.49 to 0.82)".
pub(in crate::present) fn summary(agreement: &Agreement) -> String {
    let AgreementLevel { cards, on_cards, .. } = &agreement.overall;
    let raw = Notation::Percent.text(on_cards.raw());
    let of_cards = counted(cards, "card");
    let text = match (agreement.pairs.len(), on_cards.raw().value()) {
        (1, Some(share)) => format!("{} of {of_cards}, {raw}", amount((share * *cards as f64).round())),
        _ => format!("{raw} of pairs of answers, on {of_cards}"),
    };
    text + &quoted(agreement, on_cards)
}

/// "; kappa 0.68 (0.49 to 0.82)", and what else is usual for the type of question.
fn quoted(agreement: &Agreement, coefficients: &Coefficients) -> String {
    let also = [Coefficient::KappaQuadratic, Coefficient::MeanDifference].into_iter();
    let also = also.filter_map(|name| Some((name, coefficients.get(name)?)));
    let clause = |(name, figure): (Coefficient, Figure)| {
        let direction = (name == Coefficient::MeanDifference)
            .then(|| format!(", {},", agreement.pairs[0].raters.join(" less ")));
        format!("; {}{} {}", name.name(), direction.unwrap_or_default(), name.unit().text(figure))
    };
    [coefficients.headline()].into_iter().chain(also).map(clause).collect()
}

/// Specific agreement for each option or, among many, for those where it is lowest.
fn specific(agreement: &Agreement) -> String {
    let defined = agreement.specific.iter().filter_map(|(option, figure)| Some((option, figure.value()?)));
    let mut shares: Vec<(&String, f64)> = defined.collect();
    let is_long = shares.len() > FEW_OPTIONS;
    if is_long {
        shares.sort_by(|a, b| a.1.total_cmp(&b.1));
        shares.truncate(MOST_CONFUSIONS_NAMED);
    }
    let shares: Vec<String> =
        shares.into_iter().map(|(option, share)| format!("{option} {}", percent(share))).collect();
    let opening = if is_long { "Lowest specific" } else { "Specific" };
    if shares.is_empty() { String::new() } else { format!(" {opening} agreement: {}.", shares.join(", ")) }
}

fn coefficients(about: &About, level: &AgreementLevel) -> Grid {
    let on_cards =
        format!("on {}{}", if about.unequal_parts { "these " } else { "" }, counted(level.cards, "card"));
    let weighted = level.weighted(about).map(|weighted| ("weighted by the design".to_owned(), weighted));
    let columns: Vec<(String, &Coefficients)> =
        weighted.into_iter().chain([(on_cards, &level.on_cards)]).collect();
    let row = |name: &Coefficient| {
        let figures = columns.iter().map(|(_, coefficients)| name.unit().cell(coefficients.0[name]));
        let title = if *name == Coefficient::Raw { "raw agreement" } else { name.name() };
        [Cell::Text(title.into())].into_iter().chain(figures).collect()
    };
    let titles = [""].into_iter().chain(columns.iter().map(|(title, _)| title.as_str()));
    Grid { rows: level.on_cards.0.keys().map(row).collect(), ..Grid::new(titles) }
}

fn by_label(about: &About, agreement: &Agreement) -> Grid {
    let first = &agreement.labels[0].overall;
    let names = [Coefficient::Raw, first.on_cards.headline().0, Coefficient::Ac1];
    let row = |(label, own): (&String, &Agreement)| {
        let figures = names.map(|name| name.unit().cell(own.overall.leading(about).0[&name]));
        [Cell::Text(label.clone())].into_iter().chain(figures).collect()
    };
    let corner = if first.weighted(about).is_some() { "label, weighted by the design" } else { "label" };
    Grid {
        rows: agreement.labels.iter().map(row).collect(),
        ..Grid::new([corner].into_iter().chain(names.map(Coefficient::name)))
    }
}

pub(in crate::present) fn by_pair(agreement: &Agreement) -> Grid {
    let names = agreement.pairs[0].coefficients.0.keys().copied();
    let names: Vec<Coefficient> = names.filter(|name| *name != Coefficient::KappaLinear).collect();
    let titles = ["pair, on these cards", "cards"].into_iter().chain(names.iter().map(|name| name.name()));
    let row = |pair: &Pair| {
        let figures = names.iter().map(|name| name.unit().cell(pair.coefficients.0[name]));
        [pair.raters.join(", ").into(), thousands(pair.cards).into()].into_iter().chain(figures).collect()
    };
    Grid {
        rows: agreement.pairs.iter().filter(|pair| pair.cards > 0).map(row).collect(),
        ..Grid::new(titles)
    }
}

/// The first rater's option, the second's, and the cards, for the fullest cells off the diagonal.
pub(super) fn largest_confusions(pair: &Pair) -> Vec<(&String, &String, usize)> {
    let cells = pair
        .confusion
        .iter()
        .flat_map(|(first, row)| row.iter().map(move |(second, count)| (first, second, *count)));
    let mut cells: Vec<_> = cells.filter(|(first, second, _)| first != second).collect();
    cells.sort_by_key(|(_, _, count)| Reverse(*count));
    cells.truncate(MOST_CONFUSIONS_NAMED);
    cells
}

/// Which way two coders' disagreements run.
fn directions(pair: &Pair) -> Option<String> {
    let cells = largest_confusions(pair);
    let is_new =
        |at: usize| cells[..at].iter().all(|earlier| (earlier.1, earlier.0) != (cells[at].0, cells[at].1));
    let clauses = (0..cells.len()).filter(|at| is_new(*at)).map(|at| {
        let (first, second, count) = cells[at];
        let reverse = pair.confusion.get(second).and_then(|row| row.get(first)).copied().unwrap_or_default();
        let ([ours, theirs], cards) = (&pair.raters, counted(count, "card"));
        let reverse =
            if reverse > 0 { format!(", and the reverse on {}", thousands(reverse)) } else { String::new() };
        format!("Where {ours} says {first}, {theirs} says {second} on {cards}{reverse}.")
    });
    let clauses: Vec<String> = clauses.collect();
    (!clauses.is_empty()).then(|| clauses.join(" "))
}

/// A pair's confusion table over the options that either used.
pub(in crate::present) fn confusion_map(options: &[String], pair: &Pair) -> Option<HeatMap> {
    let table = &pair.confusion;
    let is_used =
        |option: &&String| table.contains_key(*option) || table.values().any(|row| row.contains_key(*option));
    let used: Vec<String> = options.iter().filter(is_used).cloned().collect();
    let fullest = *table.values().flat_map(|row| row.values()).max().filter(|_| used.len() > 1)? as f64;
    let cell = |first: &String, second: &String| {
        let count = table.get(first).and_then(|row| row.get(second)).copied().unwrap_or_default();
        // The root keeps a few disagreements visible beside a full diagonal.
        (thousands(count), (count as f64 / fullest).sqrt())
    };
    Some(HeatMap {
        row_title: pair.raters[0].clone(),
        column_title: pair.raters[1].clone(),
        unit: counted(pair.cards, "card"),
        cells: used.iter().map(|first| used.iter().map(|second| cell(first, second)).collect()).collect(),
        rows: used.clone(),
        columns: used,
        is_confusion: true,
    })
}
