//! `blindcode review`.

use std::path::PathBuf;

use super::reading::with_progress;
use super::{output, shared};
use crate::population::ReadOptions;
use crate::study::{Access, CoderName};
use crate::text::{Result, counted};
use crate::workflow::review::{Filter, Format, Hiding, Reviewed, unruled_count};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  blindcode review study --reviewer cat --hide-names
  blindcode review study --format csv > splits.csv
  blindcode review study --reviewer cat --rulings splits.csv
  blindcode review study/coders/ann.jsonl study/coders/bob.jsonl")]
pub struct Args {
    /// A study, or two or more sealed coder files to compare without ruling
    #[arg(value_name = "STUDY|CODER_FILE", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Whose journal the rulings go in [default: the screen asks; `reviewer` with --rulings]
    #[arg(long, value_name = "NAME", value_parser = shared::name)]
    reviewer: Option<CoderName>,
    /// Print the list in place of opening the screen [default with no terminal: text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Record the rulings in a file, with fields card, question, ruling and reason
    #[arg(long, value_name = "FILE", conflicts_with = "format")]
    rulings: Option<PathBuf>,
    /// Let the file change rulings, or repeat ones that an amendment voided
    #[arg(long, requires = "rulings")]
    replace: bool,
    /// Hide who gave which answer
    #[arg(long)]
    hide_names: bool,
    /// Hide the answers to an item until you have given your own
    #[arg(long)]
    hide_answers: bool,
    /// Review before every seat is sealed; every later report says so
    #[arg(long)]
    peek: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    reading: ReadOptions,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
struct FilterArgs {
    /// This question alone
    #[arg(long, value_name = "ID")]
    question: Option<String>,
    /// This stratum alone
    #[arg(long, value_name = "VALUE")]
    stratum: Option<String>,
    /// Cards that a coder flagged, disputed or not
    #[arg(long)]
    flagged: bool,
    /// Cards with a note, disputed or not
    #[arg(long)]
    noted: bool,
    /// Cards where the rule differs from a coder, disputed or not
    #[arg(long)]
    rule_mismatch: bool,
}

pub fn run(args: Args) -> Result<()> {
    let mut reviewed = with_progress(|_| Reviewed::open(&args.paths, Access::new(args.peek, "review")))?;
    if let Some(file) = &args.rulings {
        let on_conflict = shared::on_conflict(args.replace);
        let count =
            with_progress(|_| reviewed.rule_from_file(file, &args.reading, args.reviewer, on_conflict))?;
        let left = counted(unruled_count(&reviewed.revealed), "disagreement");
        output::say(format!("Recorded {}; {left} left.", counted(count, "ruling")));
        return Ok(());
    }
    let FilterArgs { question, stratum, flagged, noted, rule_mismatch } = args.filter;
    let filter = Filter { flagged, noted, rule_mismatch, ..reviewed.filter(question.as_deref(), stratum)? };
    let hiding = Hiding { names: args.hide_names, answers: args.hide_answers };
    if args.format.is_none() && output::has_terminal() {
        let Reviewed { study, revealed } = reviewed;
        return crate::tui::review(study.as_ref(), revealed, args.reviewer.as_ref(), filter, hiding);
    }
    output::data(&with_progress(|_| reviewed.list(&filter, hiding, args.format.unwrap_or_default()))?)
}
