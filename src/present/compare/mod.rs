//! A comparison as a [`Document`].

mod contrasts;

pub(super) use contrasts::{Contrast, contrasts};

use super::caveats::{self, CaveatKind};
use super::compose::{MOST_OPTIONS_DRAWN, by_pair, confusion_map, sentences, study_line, summary};
use super::document::{Block, Cell, Column, Document, Finding, Grid};
use super::wording::{Notation, cards};
use crate::analysis::{AddedBack, Breakdown, CommonRows, ComparedQuestion, Comparison, Samples, Target};
use crate::codebook::Kind;
use crate::text::{counted, thousands};

pub(super) fn document(comparison: &Comparison) -> Document {
    let sections =
        || comparison.questions.iter().map(|(id, question)| ComparedSection { comparison, id, question });
    let studies = comparison
        .studies
        .iter()
        .map(|(name, side)| Block::Note(format!("{name}: {}", study_line(&side.report.study))));
    let mut blocks =
        vec![Block::Answers(sections().flat_map(|section| section.answers().collect::<Vec<_>>()).collect())];
    blocks.extend(studies.chain(sections().flat_map(|section| section.blocks())));

    blocks.push(Block::Heading("How the studies differ".into(), String::new()));
    blocks.push(match &contrasts(comparison)[..] {
        [] => Block::Paragraph("The population, filter, design and codebook are the same.".into()),
        contrasts => Block::Caveats(contrasts.iter().map(|contrast| contrast.text.clone()).collect()),
    });
    let mut caveats = Vec::new();
    for (name, side) in &comparison.studies {
        // Each question's section says what became of the excluded rows.
        let matters =
            |kind: CaveatKind| (kind.is_history() || kind.is_coverage()) && kind != CaveatKind::Excluded;
        let own = caveats::find(&side.report).into_iter().filter(|caveat| matters(caveat.kind));
        caveats.extend(own.map(|caveat| format!("{name}: {}", caveat.text)));
    }
    if !caveats.is_empty() {
        blocks.extend([Block::Heading("Caveats".into(), String::new()), Block::Caveats(caveats)]);
    }
    blocks.push(Block::Note("Intervals are 95%. A difference of shares is in percentage points.".into()));
    Document { title: "Comparison".into(), blocks }
}

struct ComparedSection<'a> {
    comparison: &'a Comparison,
    id: &'a str,
    question: &'a ComparedQuestion,
}

impl ComparedSection<'_> {
    /// The unit of an estimate, and that of a difference.
    fn units(&self) -> (Notation, Notation) {
        if self.question.lead == Target::Mean {
            (Notation::Number, Notation::Number)
        } else {
            (Notation::Percent, Notation::Points)
        }
    }

    fn lead_name(&self) -> &str {
        self.question.lead.name_under(self.question.kind)
    }

    fn first_name(&self) -> &str {
        self.comparison.studies.keys().next().expect("a comparison has a first study")
    }

    /// What the figures of a study and the first are shares of.
    fn base(&self, name: &str, common: &CommonRows) -> String {
        let lead =
            common.first.get(&self.question.lead).expect("the lead is one of the first study's shares");
        let reports = [self.first_name(), name].map(|name| &self.comparison.studies[name].report);
        let asked = reports.iter().filter_map(|report| report.questions.get(self.id));
        let narrowing = asked.map(|question| question.narrowing()).max().unwrap_or_default();
        let is_remaining = reports.iter().any(|report| report.study.excluded.is_some());
        let (all, unit) = match (lead.weighted.and(reports[0].study.weight.as_deref()), lead.count) {
            (Some(weight), _) => ("total ", weight),
            (None, Some(_)) => ("", "rows"),
            (None, None) => ("", "cards"),
        };
        let of = if self.question.lead == Target::Mean { "over" } else { "of" };
        format!("{of} {narrowing}{}{unit}", if is_remaining { "remaining " } else { all })
    }

    /// One for each study that is set against the first.
    fn answers(&self) -> impl Iterator<Item = Finding> {
        let lead = &self.question.lead;
        let (unit, of_difference) = self.units();
        self.question.common.iter().map(move |(name, common)| {
            let both = [(self.first_name(), &common.first), (name, &common.own)].into_iter();
            let estimates = both.filter_map(|(name, shares)| {
                Some(format!("{} in {name}", unit.brief(shares.get(lead)?.main())))
            });
            let support = match self.question.differences[name].get(lead) {
                Some(share) => format!("difference {}", of_difference.text(share.main())),
                None => format!("{name} does not have that option"),
            };
            let claim = format!(
                "{}, {}: {}",
                self.lead_name(),
                self.base(name, common),
                estimates.collect::<Vec<_>>().join(", ")
            );
            Finding { question: self.id.to_owned(), claim, support }
        })
    }

    fn blocks(&self) -> Vec<Block> {
        let question = self.question;
        let mut blocks = vec![Block::Heading(self.id.to_owned(), question.prompt.clone())];
        for (name, common) in &question.common {
            blocks.push(Block::Grid(self.by_study(name, common)));
            if question.kind != Kind::Flag && question.lead != Target::Mean {
                blocks.push(Block::Grid(self.by_target(name, common)));
            }
            blocks.extend(self.footing(name, common).map(Block::Paragraph));
        }
        blocks.extend(
            question
                .added_back
                .iter()
                .filter_map(|(name, added)| self.added_back(name, added))
                .map(Block::Paragraph),
        );
        for (name, agreement) in question.within.iter().filter(|(_, agreement)| agreement.overall.cards > 0) {
            let about = &self.comparison.studies[name].report.study;
            blocks.push(Block::Paragraph(sentences(
                about,
                agreement,
                &format!("the coders of {name} agree"),
            )));
        }
        for across in question.across.values() {
            let pair = &across.settled.pairs[0];
            let names = pair.raters.join(" and ");
            blocks.push(Block::Paragraph(format!(
                "On shared cards that each has settled, {names} agree on {}.",
                summary(&across.settled)
            )));
            let map = confusion_map(&across.options, pair).filter(|map| map.rows.len() <= MOST_OPTIONS_DRAWN);
            blocks.extend(map.map(Block::HeatMap));
            let with_pairs = across
                .coders
                .iter()
                .filter(|coders| question.kind != Kind::Labels && !coders.pairs.is_empty());
            blocks.extend(with_pairs.map(|coders| Block::Grid(by_pair(coders))));
        }
        blocks
    }

    /// What the two studies are compared on, where that is not simply their own populations.
    fn footing(&self, name: &str, common: &CommonRows) -> Option<String> {
        let first = self.first_name();
        if common.samples == Samples::Paired {
            return Some(format!(
                "{first} and {name} are compared card by card, on the cards that both coded."
            ));
        }
        let unknown = match common.unknown_rows {
            0 => String::new(),
            rows => format!(" Neither study coded {} of those, which widens the intervals.", thousands(rows)),
        };
        let excluded = counted(common.excluded_rows, "row");
        (common.excluded_rows > 0).then(|| {
            format!("{first} and {name} are compared on the rows that both could draw, without the {excluded} that one of them excluded.{unknown}")
        })
    }

    fn added_back(&self, name: &str, added: &AddedBack) -> Option<String> {
        let share = self.question.estimates[name].get(&self.question.lead)?.main();
        let whole = match added.still_excluded_rows {
            0 => "the whole population".into(),
            rows => format!("all but the {} that every study here excluded", counted(rows, "row")),
        };
        let unknown = match added.unknown_rows {
            0 => String::new(),
            rows => format!(
                " No study here coded {}, which widens that interval.",
                counted(rows, "other excluded row")
            ),
        };
        Some(format!(
            "For {whole}, {name} gives {} {} once {} that it excluded are added back, as the other studies coded them.{unknown}",
            self.lead_name(),
            self.units().0.text(share),
            counted(added.rows, "row"),
        ))
    }

    /// The lead in a study and in the first, with bars.
    fn by_study(&self, name: &str, common: &CommonRows) -> Grid {
        let lead = &self.question.lead;
        let has_bars = *lead != Target::Mean;
        let titles =
            [String::new(), String::new(), format!("{}, {}", self.lead_name(), self.base(name, common))];
        let row = |(name, shares): (&str, &Breakdown)| {
            let figure = shares.get(lead)?.main();
            let cells = [name.to_owned().into(), cards(shares.cards).into(), self.units().0.cell(figure)];
            Some(cells.into_iter().chain(has_bars.then(|| Cell::bar(figure))).collect())
        };
        let grid = Grid::new(titles.into_iter().chain(has_bars.then(|| Column::CHART.to_owned())));
        Grid {
            rows: [(self.first_name(), &common.first), (name, &common.own)]
                .into_iter()
                .filter_map(row)
                .collect(),
            ..grid
        }
    }

    /// Every option that either study found, with the differences.
    fn by_target(&self, name: &str, common: &CommonRows) -> Grid {
        let (unit, of_difference) = self.units();
        let first = self.first_name();
        let columns =
            [(unit, &common.first), (unit, &common.own), (of_difference, &self.question.differences[name])];
        let mut grid = Grid::new([&self.base(name, common), first, name, &format!("{name} less {first}")]);
        let found = common.first.entries().chain(common.own.entries()).filter(|(_, share)| share.cards > 0.0);
        for target in found.map(|(target, _)| target).collect::<indexmap::IndexSet<_>>() {
            let cells = columns.map(|(unit, shares)| {
                shares
                    .get(&target)
                    .map_or(Cell::Undefined("not an option".into()), |share| unit.cell(share.main()))
            });
            grid.rows.push([Cell::Text(target.label())].into_iter().chain(cells).collect());
        }
        grid
    }
}
