//! `blindcode submit`.

use std::path::PathBuf;

use super::reading::with_progress;
use super::{output, seal, shared};
use crate::population::ReadOptions;
use crate::study::{CoderName, Study, Tally, Unanswered};
use crate::text::{Result, counted, thousands};
use crate::workflow::arguments::alias;
use crate::workflow::submit::{Request, Submitted, submit};
use crate::workflow::values::Alias;

#[derive(Debug, clap::Args)]
#[command(
    override_usage = "blindcode submit [OPTIONS] --coder <NAME> [STUDY] <FILE>",
    after_help = "\
Examples:
  blindcode submit study --coder model-a --model my-model reply.md
  blindcode submit study --coder ann ann.xlsx --seal"
)]
pub struct Args {
    /// The study's folder [default: .], then the answers: JSON, JSON Lines, a table, a reply with a
    /// fenced block, a kit, or `-` for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Whose answers these are; a new name claims a free seat
    #[arg(long, value_name = "NAME", value_parser = shared::name)]
    coder: CoderName,
    /// Seal afterwards
    #[arg(long)]
    seal: bool,
    /// Let the file change answers that the coder has already given
    #[arg(long)]
    replace: bool,
    /// The model that gave the answers; the report then says model-labelled
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Read a value as another, or with no TO as no answer (repeat)
    #[arg(long, value_name = "[QUESTION:]FROM=TO", value_parser = alias)]
    alias: Vec<Alias>,
    /// Read only these rows; also != < <= > >=, and ~ for "contains" (repeat)
    #[arg(long = "where", value_name = "FIELD=VALUE")]
    filters: Vec<String>,
    #[command(flatten)]
    reading: ReadOptions,
}

pub fn run(args: Args) -> Result<()> {
    let (folder, file) = shared::study_and_file(args.paths)?;
    let request = Request {
        file,
        options: args.reading,
        filters: args.filters,
        aliases: args.alias,
        on_conflict: shared::on_conflict(args.replace),
        model: args.model,
    };
    let study = Study::open(&folder)?;
    let Submitted { mut desk, tally, warnings } = with_progress(|_| submit(&study, &args.coder, request))?;
    output::warn(warnings);
    let Tally { new, replaced, unchanged } = tally;
    let others =
        [(replaced, "replaced"), (unchanged, "unchanged")].into_iter().filter(|(count, _)| *count > 0);
    let others: String = others.map(|(count, word)| format!(", {} {word}", thousands(count))).collect();
    output::say(format!("Saved {}{others}.", counted(new, "new answer")));
    let sealed = if args.seal { with_progress(|_| desk.seal(Unanswered::Refuse)) } else { Ok(()) };
    seal::say_progress(&desk);
    sealed
}
