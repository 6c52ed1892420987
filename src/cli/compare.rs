//! `blindcode compare`.

use std::path::PathBuf;

use super::reading::with_progress;
use super::report::Destination;
use crate::present::Detail;
use crate::study::{Access, Study};
use crate::text::Result;
use crate::workflow::report::compare;

const EXAMPLES: &str = "\
Examples:
  blindcode compare study recode
  blindcode compare march april may --out comparison.md";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The studies' folders. Each is set against the first
    #[arg(value_name = "STUDY", num_args = 2.., required = true)]
    studies: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    /// Compare before every seat is sealed. This is logged, and every later report says so
    #[arg(long)]
    peek: bool,
}

pub fn run(args: Args) -> Result<()> {
    let format = args.destination.format()?;
    // All are opened first, so that a mistyped name logs no peek in the others.
    let opened: Vec<Study> = args.studies.iter().map(|folder| Study::open(folder)).collect::<Result<_>>()?;
    let comparison = with_progress(|_| compare(&opened, Access::new(args.peek, "compare")))?;
    args.destination.deliver(&comparison, format, Detail::default(), &opened)
}
