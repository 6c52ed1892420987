//! How many cards it takes to be as precise as Wilson's interval on 160 hits, each counted once.

use blindcode::model::{Chances, CodedSample, Measure, Weighting};
use blindcode::stats::Z;
use rayon::prelude::*;

use crate::draw::{Arranged, Drawn};
use crate::estimates::share;
use crate::population::{Issue, Population, ROWS, Recipe, Row, Shape, Weights};
use crate::results::Cell;

const HITS: u64 = 160;

/// Prints the table, and returns whether each row is within the most that it may take.
pub fn print(seed: u64, replicates: u64, issues: Option<&[Issue]>) -> bool {
    let with_rule = |accuracy: f64, share: f64| {
        let population = Population::new(
            Recipe { weights: Weights::Lognormal(1.0), rows: ROWS, shape: Shape::Plain, share, accuracy },
            seed,
        );
        Population { name: format!("Rule {:.0}% accurate, share {share}", 100.0 * accuracy), ..population }
    };
    let mut rows = vec![
        (with_rule(0.5, 0.5), 1.05),
        (with_rule(0.7, 0.5), 0.9),
        (with_rule(0.9, 0.5), 0.5),
        (with_rule(0.9, 0.8), 0.6),
    ];
    rows.extend(issues.map(|issues| (bugs(issues, seed), 0.8)));
    println!("\n| Share of weight, PPS | Cards for the same width | At most |\n|---|---:|---:|");
    let mut is_met = true;
    for (population, most) in rows {
        let part = part_of_cards(&population, replicates);
        println!("| {} | {part:.2} | {most}{} |", population.name, if part > most { "; MISSED" } else { "" });
        is_met &= part <= most;
    }
    is_met
}

/// The issues with their own labels, and no rule.
fn bugs(issues: &[Issue], seed: u64) -> Population {
    let recipe = Recipe {
        weights: Weights::Issues(issues),
        rows: ROWS,
        shape: Shape::Plain,
        share: 0.5,
        accuracy: 0.5,
    };
    let rows = Population::new(recipe, seed).rows.into_iter().zip(issues);
    let rows = rows.map(|(row, &(_, is_bug))| Row { score: f64::from(is_bug), class: 0, ..row });
    Population::of("Bugs among real issues, no rule".into(), seed, rows.collect())
}

fn part_of_cards(population: &Population, replicates: u64) -> f64 {
    let frames: Vec<Arranged> = (0..replicates)
        .map(|seed| Arranged::new(population, population.seed << 32 | seed, |row| row.class))
        .collect();
    let draws =
        |hits: u64| frames.par_iter().map(|frame| frame.draw(Chances::ByWeight, hits)).collect::<Vec<_>>();
    let cards = |draws: &[Drawn]| draws.iter().map(|drawn| drawn.rows.len() as f64).sum::<f64>();
    let width = |draws: &[Drawn]| {
        let mut cell = Cell::default();
        for drawn in draws {
            let classes = drawn.grouping(|row| row.class, &population.classes);
            let weighting = Weighting { classes: Some(&classes), ..Weighting::of(Measure::Weight) };
            cell.add(
                share(&CodedSample::complete(&drawn.design).weights(weighting), drawn, |row| Some(row.score)),
                0.0,
            );
        }
        cell.width()
    };
    let usual = draws(HITS);
    let wanted = usual.iter().map(wilson_width).sum::<f64>() / replicates as f64;
    let sizes: Vec<u64> = (10..2 * HITS).collect();
    let enough = sizes.partition_point(|&hits| width(&draws(hits)) > wanted);
    cards(&draws(sizes[0] + enough as u64)) / cards(&usual)
}

fn wilson_width(drawn: &Drawn) -> f64 {
    let hits = HITS as f64;
    let cards = drawn.design.cards.iter().zip(&drawn.rows);
    let share = cards.map(|(card, row)| f64::from(card.hits) * row.score).sum::<f64>() / hits;
    2.0 * Z * (hits * share * (1.0 - share) + Z * Z / 4.0).sqrt() / (hits + Z * Z)
}
