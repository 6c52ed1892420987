//! Measures how often blindcode's 95% intervals hold a known truth, and how wide they are, through its
//! own draw, weights and limits. Exits with 1 if a target is missed.
//!
//!     cargo run --release --example coverage -- [REPLICATES] [--seed N] [--issues FILE] [--cells]

mod agreement;
mod draw;
mod estimates;
mod population;
mod results;
mod savings;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use rayon::prelude::*;

use population::{Population, Recipe};
use results::Results;

#[derive(Parser)]
struct Args {
    /// Draws from each population
    #[arg(default_value_t = 1000, value_parser = clap::value_parser!(u64).range(100..))]
    replicates: u64,
    /// Makes other populations and draws
    #[arg(long, default_value_t = 0)]
    seed: u16,
    /// A CSV of issues with `body` and `label`. The bodies' lengths serve as real weights
    #[arg(long, value_name = "FILE")]
    issues: Option<PathBuf>,
    /// Take only one population in this many
    #[arg(long, value_name = "N", default_value = "1")]
    one_in: std::num::NonZeroUsize,
    /// Print every cell, and not only the worst of each kind
    #[arg(long)]
    cells: bool,
}

fn main() -> Result<ExitCode, csv::Error> {
    let args = Args::parse();
    let issues = args.issues.as_deref().map(population::read_issues).transpose()?;
    // Each population or panel takes the next number after this as its seed.
    let first = u64::from(args.seed) << 16;
    let recipes: Vec<(Recipe, u64)> =
        Recipe::all(issues.as_deref()).into_iter().zip(first..).step_by(args.one_in.get()).collect();
    let simulate =
        |(recipe, seed): (Recipe, u64)| estimates::simulate(&Population::new(recipe, seed), args.replicates);
    let each: Vec<Results> = recipes.into_par_iter().with_max_len(1).map(simulate).collect();
    let results = each.into_iter().fold(agreement::simulate(first, args.replicates), Results::merge);
    results.print(args.cells);
    let saves_enough = savings::print(first, args.replicates, issues.as_deref());
    Ok(if results.missed() == 0 && saves_enough { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
