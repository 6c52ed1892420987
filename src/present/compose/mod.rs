//! From figures to a [`Document`].

mod agreement;
mod method;
mod rule;
mod section;
mod shares;

pub(super) use agreement::{MOST_OPTIONS_DRAWN, by_pair, confusion_map, sentences, summary};
pub(super) use method::study_line;
pub use section::Detail;

use super::caveats;
use super::document::{Block, Cell, Document, Finding, Grid};
use super::wording::out_of;
use crate::analysis::{About, QuestionReport, Report};
use crate::text::{percent, thousands};
use section::QuestionSection;

pub(super) fn report(report: &Report, detail: Detail) -> Document {
    let about = &report.study;
    // The plainest question is usually the one that the study set out to answer.
    let intricacy = |question: &QuestionReport| {
        (!question.kind.has_options(), question.when.is_some(), question.options.len())
    };
    let with_lead =
        || report.questions.iter().filter_map(|(id, question)| Some((id, question, question.lead.as_ref()?)));
    let main = with_lead().min_by_key(|(_, question, _)| intricacy(question)).map(|(id, ..)| id);
    let sections: Vec<QuestionSection> = with_lead()
        .map(|(id, question, lead)| QuestionSection {
            about,
            id,
            question,
            lead,
            is_main: Some(id) == main,
            detail,
        })
        .collect();
    let mut answers: Vec<Finding> = sections.iter().map(QuestionSection::answer).collect();
    answers.sort_by_key(|finding| Some(&finding.question) != main);
    let mut blocks = vec![Block::Answers(answers), Block::Note(study_line(about))];
    blocks.extend(sections.iter().flat_map(section_blocks));
    if detail == Detail::Full {
        blocks.extend(sample(about));
    }
    let caveats = caveats::find(report);
    if !caveats.is_empty() {
        blocks.push(Block::Heading("Caveats".into(), String::new()));
        blocks.push(Block::Caveats(caveats.iter().map(|caveat| caveat.text.clone()).collect()));
    }
    if detail == Detail::Short {
        blocks.push(Block::Note(
            "Intervals are 95%. `--detail`, or d on the report's screen, adds coefficients, sensitivity and the method.".into(),
        ));
    } else {
        blocks.extend([
            Block::Heading("Method".into(), String::new()),
            Block::Paragraph(method::paragraph(report, &caveats)),
        ]);
    }
    let title = if about.title.is_empty() { "Report" } else { &about.title };
    Document { title: title.to_owned(), blocks }
}

fn section_blocks(section: &QuestionSection) -> Vec<Block> {
    let heading = Block::Heading(section.id.to_owned(), section.question.prompt.clone());
    [
        vec![heading],
        section.shares(),
        section.agreement(),
        section.rule(),
        section.groups(),
        section.sensitivity(),
    ]
    .concat()
}

/// The strata and the coders, as tables.
fn sample(about: &About) -> Vec<Block> {
    let mut blocks = vec![Block::Heading("Sample".into(), String::new())];
    if let Some(field) = &about.strata_field {
        let whole: Option<f64> = about.strata.iter().map(|stratum| stratum.weight).sum();
        let weight = whole.filter(|whole| *whole > 0.0).zip(about.draw_weight.as_ref());
        let titles = [field.clone(), "cards".into(), "rows".into()];
        let mut grid = Grid::new(titles.into_iter().chain(weight.map(|(_, weight)| format!("of {weight}"))));
        for stratum in &about.strata {
            let rows = stratum.rows.map_or("unknown".into(), thousands);
            let part = weight.zip(stratum.weight).map(|((whole, _), weight)| percent(weight / whole));
            grid.rows.push(
                [stratum.name.clone(), thousands(stratum.cards), rows]
                    .into_iter()
                    .chain(part)
                    .map(Cell::Text)
                    .collect(),
            );
        }
        blocks.push(Block::Grid(grid));
    }
    let mut grid = Grid::new(["coder", "answered", "route", "model-labelled"]);
    for coder in &about.coders {
        let routes: Vec<&str> = coder.routes.iter().map(|route| method::route_name(*route)).collect();
        let answered = out_of(coder.answered as f64, coder.assigned as f64);
        grid.rows.push(
            [coder.name.clone(), answered, routes.join(", "), thousands(coder.by_model)]
                .map(Cell::Text)
                .into(),
        );
    }
    blocks.push(Block::Grid(grid));
    blocks
}
