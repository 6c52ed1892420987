//! `blindcode export`.

use super::output;
use super::reading::with_progress;
use super::shared::StudyArg;
use crate::text::Result;
use crate::workflow::export::{What, export};
use crate::workflow::records::ExportFormat;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  blindcode export study --what final > final.csv")]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    /// Answers and final values wait for every seal; an earlier export of the sample is logged
    #[arg(long, value_enum)]
    what: What,
    #[arg(long, value_enum, default_value_t)]
    format: ExportFormat,
    /// Export answers before every seat is sealed; every later report says so
    #[arg(long)]
    peek: bool,
}

pub fn run(args: Args) -> Result<()> {
    let study = args.study.open()?;
    output::data(&with_progress(|_| export(&study, args.what, args.format, args.peek))?)
}
