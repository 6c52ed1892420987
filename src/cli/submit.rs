//! `blindcode submit`.

use std::path::PathBuf;

use super::reading::ReadArgs;
use super::{output, seal, shared};
use crate::study::{CoderName, Study, Tally, Unanswered};
use crate::text::{Result, counted, thousands};
use crate::workflow::submit::{Request, Submitted, submit};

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
    #[command(flatten)]
    reading: ReadArgs,
}

pub fn run(args: Args) -> Result<()> {
    let (folder, file) = shared::study_and_file(args.paths)?;
    let request = Request {
        file,
        options: args.reading.options(),
        on_conflict: shared::on_conflict(args.replace),
        model: args.model,
    };
    let Submitted { mut desk, tally, warnings } = submit(&Study::open(&folder)?, &args.coder, request)?;
    output::warn(warnings);
    let Tally { new, replaced, unchanged } = tally;
    let others =
        [(replaced, "replaced"), (unchanged, "unchanged")].into_iter().filter(|(count, _)| *count > 0);
    let others: String = others.map(|(count, word)| format!(", {} {word}", thousands(count))).collect();
    output::say(format!("Saved {}{others}.", counted(new, "new answer")));
    let sealed = if args.seal { desk.seal(Unanswered::Refuse) } else { Ok(()) };
    seal::say_progress(&desk);
    sealed
}
