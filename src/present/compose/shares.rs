//! A question's tables of shares: overall, by group, and under other choices.

use indexmap::IndexMap;

use super::section::{Detail, QuestionSection};
use crate::analysis::{Alternative, Breakdown, FEW_OPTIONS, Share, Target};
use crate::codebook::Kind;
use crate::present::document::{Block, Cell, Column, Grid, HeatMap};
use crate::present::wording::{Notation, alternative_name, amount, cards, out_of};
use crate::stats::Figure;
use crate::text::{counted, percent, some_of};

/// A column's title, and where to find its figure.
type Beside = (String, Notation, fn(&Share) -> Option<Figure>);

impl QuestionSection<'_> {
    pub(super) fn shares(&self) -> Vec<Block> {
        let overall = &self.question.overall;
        let (mut shown, mut unused) = (self.targets(), Vec::new());
        if !self.is_full() && self.question.kind != Kind::Scale {
            let is_unused = |target: &Target| {
                target != self.lead && overall.get(target).is_some_and(|share| share.cards == 0.0)
            };
            if shown.iter().filter(|target| is_unused(target)).count() > 2 {
                (unused, shown) = shown.into_iter().partition(is_unused);
            }
        }
        let rows =
            shown.iter().filter_map(|target| Some((self.label(target), overall.get(target)?, overall.cards)));
        let mut blocks = vec![Block::Grid(self.table("", rows, self.second_column()))];
        if let Some(first) = unused.first().and_then(|target| overall.get(target)) {
            let limit = first.main().interval().filter(|limits| limits.high > 0.0);
            let limit = limit.map(|limits| {
                format!(
                    "; each could be up to {} of {}",
                    percent(limits.high),
                    self.question.among(&self.about.main_base())
                )
            });
            let names = some_of(unused.iter().map(Target::name));
            blocks.push(Block::Paragraph(format!("No cards for {names}{}.", limit.unwrap_or_default())));
        }
        blocks.extend(self.scope().map(Block::Paragraph));
        blocks.extend(self.side_by_side(&shown));
        let margin =
            self.question.margin.filter(|margin| margin.was_asked_for || self.is_main || self.is_full());
        blocks.extend(margin.map(|margin| {
            let (points, cards) = (amount(margin.points), counted(margin.cards, "card"));
            let unit = if points == "1" { "point" } else { "points" };
            Block::Note(format!(
                "A margin of {points} {unit} on {} would take about {cards}.",
                self.subject()
            ))
        }));
        blocks
    }

    /// What the tables have a row for.
    fn targets(&self) -> Vec<Target> {
        let mut entries: Vec<(Target, &Share)> = self.question.overall.entries().collect();
        match self.question.kind {
            Kind::Flag => entries.truncate(1),
            Kind::Choice | Kind::Labels if self.question.overall.shares.len() > FEW_OPTIONS => {
                let rank = |(target, share): &(Target, &Share)| {
                    (matches!(target, Target::Family(_)), -share.main().value().unwrap_or(share.cards))
                };
                entries.sort_by(|a, b| rank(a).0.cmp(&rank(b).0).then(rank(a).1.total_cmp(&rank(b).1)));
            }
            _ => {}
        }
        entries.into_iter().map(|(target, _)| target).collect()
    }

    fn label(&self, target: &Target) -> Cell {
        let label = if self.question.kind == Kind::Flag {
            target.name_under(Kind::Flag).to_owned()
        } else {
            target.label()
        };
        if target == self.lead { Cell::Strong(label) } else { Cell::Text(label) }
    }

    fn title(&self, base: &str) -> String {
        format!("{} {}", if *self.lead == Target::Mean { "over" } else { "of" }, self.question.among(base))
    }

    /// Shares of rows go beside those of a weight, and numbers of rows beside shares of rows.
    fn second_column(&self) -> Option<Beside> {
        let lead = self.question.overall.get(self.lead)?;
        match (lead.weighted, lead.count, lead.total) {
            (Some(_), Some(_), _) => {
                Some((self.title(&self.about.base(None)), Notation::of(self.lead), |share| share.count))
            }
            (Some(_), None, _) => {
                Some((self.title("cards"), Notation::of(self.lead), |share| Some(share.sample)))
            }
            (None, _, Some(_)) if self.about.rows.is_some() => {
                Some(("rows".into(), Notation::Rows, |share| share.total))
            }
            _ => None,
        }
    }

    /// Each row has a name, a share, and the number of cards that the share is among.
    fn table<'s>(
        &self,
        corner: &str,
        rows: impl Iterator<Item = (Cell, &'s Share, f64)>,
        second: Option<Beside>,
    ) -> Grid {
        let has_bars = *self.lead != Target::Mean;
        let titles = [corner.to_owned(), "cards".into(), self.title(&self.about.main_base())];
        let titles = titles.into_iter().chain(has_bars.then(|| Column::CHART.to_owned()));
        let mut grid = Grid::new(titles.chain(second.as_ref().map(|(title, ..)| title.clone())));
        for (name, share, among) in rows {
            let cards = if has_bars { out_of(share.cards, among) } else { amount(among) };
            let mut row = vec![name, Cell::Figure(cards, None), Notation::of(self.lead).cell(share.main())];
            row.extend(has_bars.then(|| Cell::bar(share.main())));
            row.extend(second.as_ref().map(|(_, unit, figure)| match figure(share) {
                // One reason in a row is enough.
                Some(figure) if figure.value().is_some() || share.main().value().is_some() => {
                    unit.cell(figure)
                }
                _ => Cell::Text(String::new()),
            }));
            grid.rows.push(row);
        }
        grid
    }

    /// Which rows the shares are among, where that is not all.
    fn scope(&self) -> Option<String> {
        let (question, base) = (self.question, self.about.main_base());
        let of_all = |share: &Share| {
            format!("{}, {} of {base}", cards(share.cards), Notation::Percent.text(share.main()))
        };
        let rows = question.when.as_ref().map_or("in scope".into(), |when| format!("where {when}"));
        let applies = question
            .applies
            .iter()
            .map(|share| format!("These are among the rows {rows}: {}.", of_all(share)));
        let outside = question
            .out_of_scope
            .iter()
            .map(|(option, share)| format!("Out of scope as {option}: {}.", of_all(share)));
        Some(applies.chain(outside).collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    }

    /// The main estimate beside those that it replaces, or that the reader asked to see.
    fn side_by_side(&self, targets: &[Target]) -> Vec<Block> {
        let (about, question, unit) = (self.about, self.question, Notation::of(self.lead));
        let column = |breakdown: &Breakdown,
                      unit: Notation,
                      figure: fn(&Share) -> Option<Figure>|
         -> Option<Vec<Cell>> {
            let cell = |target| match breakdown.get(target) {
                Some(share) => Some(unit.cell(figure(share)?)),
                None => Some(Cell::Undefined("left out".into())),
            };
            targets.iter().map(cell).collect()
        };
        let main = |breakdown: &Breakdown| column(breakdown, unit, |share| Some(share.main()));
        let mut pairs = Vec::new();
        let mut beside = |ours: String, title: String, cells: Option<Vec<Cell>>| {
            pairs.extend(cells.map(|cells| (ours, title, cells)))
        };
        if let Some(field) = &about.calibrated_on {
            beside(
                format!("calibrated on {field}"),
                "direct".into(),
                column(&question.overall, unit, |share| share.direct),
            );
        }
        if let Some(weight) = &about.draw_weight {
            let cells = column(&question.overall, unit, |share| share.draw_weighted);
            beside(self.title(&about.main_base()), self.title(&about.base(Some(weight))), cells);
        }
        for variant in &question.sensitivity {
            let name = alternative_name(&variant.alternative);
            let cells = main(&variant.breakdown);
            match variant.alternative {
                Alternative::WithoutOption(_) => beside(
                    format!("all {}", cards(question.overall.cards)),
                    format!("{name} ({})", cards(variant.breakdown.cards)),
                    cells,
                ),
                Alternative::WithoutRulings if question.rulings > 0 || cells != main(&question.overall) => {
                    let count = if question.rulings > 0 {
                        counted(question.rulings, "ruling")
                    } else {
                        "rulings".into()
                    };
                    beside(format!("with {count}"), name, cells);
                }
                _ => {}
            }
        }
        if self.is_full() && about.weight.is_some() && about.rows.is_some() {
            beside(
                self.title(&about.main_base()),
                "number of rows".into(),
                column(&question.overall, Notation::Rows, |share| share.total),
            );
        }
        let table = |(ours, title, cells): (String, String, Vec<Cell>)| {
            let rows = targets.iter().zip(main(&question.overall).unwrap_or_default()).zip(cells);
            let rows = rows.map(|((target, ours), theirs)| vec![self.label(target), ours, theirs]).collect();
            Block::Grid(Grid { rows, ..Grid::new([String::new(), ours, title]) })
        };
        pairs.into_iter().map(table).collect()
    }

    pub(super) fn groups(&self) -> Vec<Block> {
        let is_shown = |field: &String| self.detail > Detail::Short || self.about.asked_by.contains(field);
        let mut blocks = Vec::new();
        for (field, groups) in self.question.by.iter().filter(|(field, _)| is_shown(field)) {
            blocks.push(Block::Subheading(format!("{} by {field}", self.subject())));
            let (coded, empty): (Vec<_>, Vec<_>) = groups.iter().partition(|(_, group)| group.cards > 0.0);
            let rows = coded.iter().filter_map(|(name, group)| {
                Some((Cell::Text((*name).clone()), group.get(self.lead)?, group.cards))
            });
            blocks.push(Block::Grid(self.table(field, rows, self.second_column())));
            if !empty.is_empty() {
                blocks
                    .push(Block::Note(format!("No cards: {}.", some_of(empty.iter().map(|(name, _)| name)))));
            }
            if self.question.overall.shares.len() > 2 || self.question.kind == Kind::Labels {
                blocks.push(Block::HeatMap(self.shares_map(field, groups)));
            }
        }
        blocks
    }

    /// Every option's share within each group.
    fn shares_map(&self, field: &str, groups: &IndexMap<String, Breakdown>) -> HeatMap {
        let is_used =
            |target: &Target| self.question.overall.get(target).is_some_and(|share| share.cards > 0.0);
        let targets: Vec<Target> = self.targets().into_iter().filter(is_used).collect();
        let coded = || groups.iter().filter(|(_, group)| group.cards > 0.0);
        let cell = |share: Option<&Share>| match share.and_then(|share| share.main().value()) {
            Some(share) => (format!("{:.0}", 100.0 * share), share),
            None => ("?".into(), 0.0),
        };
        HeatMap {
            row_title: self.id.to_owned(),
            column_title: field.to_owned(),
            unit: format!("% of each group's {}", self.question.among(&self.about.main_base())),
            rows: targets.iter().map(Target::label).collect(),
            columns: coded().map(|(name, _)| name.clone()).collect(),
            cells: targets
                .iter()
                .map(|target| coded().map(|(_, group)| cell(group.get(target))).collect())
                .collect(),
            is_confusion: false,
        }
    }

    pub(super) fn sensitivity(&self) -> Vec<Block> {
        let question = self.question;
        let Some(lead) = question.overall.get(self.lead).filter(|_| self.is_full()) else {
            return Vec::new();
        };
        let instead = |figure: Figure| Share { weighted: Some(figure), ..lead.clone() };
        let others = [
            ("of rows, not weight", lead.weighted.and(lead.count)),
            ("of the cards, unweighted", lead.count.map(|_| lead.sample)),
        ];
        let others: Vec<(&str, Share)> =
            others.into_iter().filter_map(|(name, figure)| Some((name, instead(figure?)))).collect();
        if question.sensitivity.is_empty() && others.is_empty() {
            return Vec::new();
        }
        let variants = question.sensitivity.iter().filter_map(|variant| {
            Some((
                Cell::Text(alternative_name(&variant.alternative)),
                variant.breakdown.get(self.lead)?,
                variant.breakdown.cards,
            ))
        });
        let others = others
            .iter()
            .map(|(name, share)| (Cell::Text((*name).to_owned()), share, question.overall.cards));
        let rows = [(Cell::Strong("as reported".into()), lead, question.overall.cards)]
            .into_iter()
            .chain(variants)
            .chain(others);
        vec![
            Block::Subheading(format!("Sensitivity of {}", self.subject())),
            Block::Grid(self.table("", rows, None)),
        ]
    }
}
