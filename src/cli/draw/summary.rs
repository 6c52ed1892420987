//! What a draw prints when it is done.

use unicode_width::UnicodeWidthStr;

use crate::cli::output;
use crate::model::Totals;
use crate::study::{Design, Stratum};
use crate::text::{Result, counted, one_line, percent, shell_word, thousands};
use crate::workflow::draw::{Chances, Drawn, FrameCounts};

const MOST_LINES: usize = 30;

pub fn print(drawn: &Drawn) -> Result<()> {
    let summary = drawn.summary()?;
    let design = &drawn.design;
    let study = drawn.study.argument();
    let hits = design.hits();
    let repeats =
        if hits > drawn.cards as u64 { format!(" ({})", counted(hits, "hit")) } else { String::new() };
    let cards = counted(drawn.cards, "card");
    let mut lines = vec![format!("Drew {cards}{repeats} into {study}, with seed {}.", design.seed)];
    if let Some((counts, chances)) = &summary.frame {
        lines.extend(population(counts, chances));
    }
    lines.extend(strata(design, &summary.strata));
    output::say(lines.join("\n"));
    output::warn(&drawn.warnings);

    let coder = summary.first_coder.map_or("NAME".to_owned(), shell_word);
    output::say(if summary.awaits_text {
        format!("\nNext: blindcode export {study} --what sample\n      blindcode attach {study} FILE")
    } else {
        format!("\nNext: blindcode code {study} --coder {coder}")
    });
    Ok(())
}

fn population(counts: &FrameCounts, chances: &Chances) -> Vec<String> {
    let mut lines = vec![format!(
        "{} read, {} filtered out, {} excluded: {} to draw from.",
        counted(counts.read, "row"),
        thousands(counts.filtered),
        thousands(counts.excluded),
        thousands(counts.drawable)
    )];
    if counts.excluded_share > 0.0 {
        lines.push(format!("The excluded rows hold {} of the weight.", percent(counts.excluded_share)));
    }
    if counts.weightless > 0 {
        let is_by_weight = matches!(chances, Chances::Sampled { weight: Some(_), .. });
        let fate = if is_by_weight { ", which the walk never hits" } else { "" };
        lines.push(format!("{} of weight 0{fate}.", counted(counts.weightless, "row")));
    }
    lines.push(match chances {
        Chances::Certain => "Every row was taken.".to_owned(),
        Chances::Sampled { weight, margin } => {
            let chances = weight
                .map_or("Equal chances".to_owned(), |field| format!("Chances in proportion to `{field}`"));
            let margin = margin.map(|margin| {
                format!("; a share of 50% will have a margin near {:.1} points", 100.0 * margin)
            });
            format!("{chances}{}.", margin.unwrap_or_default())
        }
    });
    lines
}

/// The sample against the population.
fn strata(design: &Design, strata: &[(&Stratum, Totals)]) -> Vec<String> {
    let (Some(fields), [_, ..]) = (&design.strata_field, strata) else { return Vec::new() };
    let rows: u64 = strata.iter().map(|(_, totals)| totals.rows).sum();
    let weight: f64 = strata.iter().map(|(_, totals)| totals.weight).sum();
    let mut table =
        vec![[&fields.to_string(), "rows", "of rows", "of weight", "hits", "of hits"].map(String::from)];
    table.extend(strata.iter().take(MOST_LINES).map(|(stratum, totals)| {
        let name = if stratum.name.is_empty() { "(absent)" } else { &stratum.name };
        [
            one_line(name).chars().take(32).collect(),
            thousands(totals.rows),
            percent(totals.rows as f64 / rows as f64),
            percent(totals.weight / weight),
            thousands(stratum.hits),
            percent(stratum.hits as f64 / design.hits() as f64),
        ]
    }));
    let width = |column: usize| table.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let line = |row: &[String; 6]| {
        let columns = (1..6).filter(|&column| column != 3 || design.weight.is_some());
        let figures: String = columns.map(|column| format!("  {:>1$}", row[column], width(column))).collect();
        format!("  {}{}{figures}", row[0], " ".repeat(width(0) - row[0].width()))
    };
    let rest =
        (strata.len() > MOST_LINES).then(|| format!("  and {} more", thousands(strata.len() - MOST_LINES)));
    [String::new()].into_iter().chain(table.iter().map(line)).chain(rest).collect()
}
