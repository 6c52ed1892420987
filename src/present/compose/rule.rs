//! What a question's section says of its rule.

use super::agreement::{confusion_map, largest_confusions, sentences};
use super::section::{Detail, QuestionSection};
use crate::analysis::{AgreementLevel, RuleReport};
use crate::present::document::{Block, Cell, Grid};
use crate::present::wording::{Notation, amount};
use crate::text::{counted, thousands};

/// A short report sets the rule against each coder only if there are no more than this.
const MOST_CODERS_LISTED: usize = 5;

impl QuestionSection<'_> {
    pub(super) fn rule(&self) -> Vec<Block> {
        let Some(rule) = &self.question.rule else { return Vec::new() };
        let mut blocks = vec![Block::Paragraph(self.rule_paragraph(rule))];
        if rule.coders.len() > 1 && (self.is_full() || rule.coders.len() <= MOST_CODERS_LISTED) {
            blocks.push(Block::Grid(self.against_each_coder(rule)));
        }
        if self.is_full() {
            blocks.insert(0, Block::Subheading("The rule".into()));
            blocks
                .extend(confusion_map(&self.question.options, &rule.agreement.pairs[0]).map(Block::HeatMap));
        }
        if self.detail > Detail::Short && !rule.precision.is_empty() {
            blocks.push(Block::Grid(self.accuracy(rule)));
        }
        blocks
    }

    fn rule_paragraph(&self, rule: &RuleReport) -> String {
        let field = if rule.field == "rule" { String::new() } else { format!(" `{}`", rule.field) };
        let mark = if rule.added_afterwards { ", added afterwards," } else { "" };
        let coders =
            if self.question.agreement.is_some() { "the coders, where they agree," } else { "the coder" };
        let mut text = match rule.agreement.overall.cards {
            0 => format!("The rule{field}{mark} has no card in common with the coders."),
            _ => sentences(self.about, &rule.agreement, &format!("the rule{field}{mark} matches {coders}")),
        };
        if rule.one_answer > 0 {
            text += &format!(" Just one coder answered {} of those.", thousands(rule.one_answer));
        }
        if rule.abstained > 0 {
            text += &format!(" It abstains on {}.", counted(rule.abstained, "card"));
        }
        let pair = &rule.agreement.pairs[0];
        for (said, given, count) in largest_confusions(pair) {
            let of = counted(pair.confusion[said].values().sum::<usize>(), "card");
            text += &format!(" Where it says {said}, coders say {given} on {} of {of}.", thousands(count));
        }
        text
    }

    /// Leaving out the cards on which coders differ flatters a rule, so this is the fair comparison.
    fn against_each_coder(&self, rule: &RuleReport) -> Grid {
        let mut levels: Vec<(String, &AgreementLevel)> =
            rule.coders.iter().map(|(coder, level)| (format!("rule and {coder}"), level)).collect();
        levels
            .extend(self.question.agreement.iter().map(|coders| ("the coders".to_owned(), &coders.overall)));
        levels.retain(|(_, level)| level.cards > 0);
        let is_weighted = levels.iter().all(|(_, level)| level.weighted(self.about).is_some());
        // The last row is the coders' own, which has Cohen's kappa only if there are two.
        let name = levels.last().map_or(&rule.agreement.overall, |(_, level)| level).on_cards.headline().0;
        let row = |(who, level): (String, &AgreementLevel)| {
            let coefficients = if is_weighted { level.leading(self.about) } else { &level.on_cards };
            let figures =
                [Notation::Percent.cell(coefficients.raw()), name.unit().cell(coefficients.0[&name])];
            [who.into(), thousands(level.cards).into()].into_iter().chain(figures).collect()
        };
        let corner = if is_weighted { "weighted by the design" } else { "on these cards" };
        Grid {
            rows: levels.into_iter().map(row).collect(),
            ..Grid::new([corner, "cards", "agreement", name.name()])
        }
    }

    fn accuracy(&self, rule: &RuleReport) -> Grid {
        let corner = format!("by {}", self.about.main_base());
        let mut grid = Grid::new([corner.as_str(), "cards", "precision", "cards", "recall"]);
        for ((option, precision), recall) in rule.precision.iter().zip(rule.recall.values()) {
            let cells =
                [precision, recall].map(|one| [amount(one.cards).into(), Notation::Percent.cell(one.figure)]);
            if precision.cards + recall.cards > 0.0 {
                grid.rows.push([Cell::Text(option.clone())].into_iter().chain(cells.concat()).collect());
            }
        }
        grid
    }
}
