//! `blindcode recode`.

use std::path::PathBuf;

use super::draw::flags::DrawFlags;
use super::draw::summary;
use super::reading::with_progress;
use super::shared::StudyArg;
use crate::text::Result;
use crate::workflow::recode::{RecodeRequest, recode};

const EXAMPLES: &str = "\
Examples:
  blindcode recode study --out check --coders cy,di
  blindcode recode study --out retest --same-cards -n 40 --coders ann

The new study has the earlier one's codebook, design, population and number of seats, and none of
its cards. Each flag that you give replaces the earlier study's. An empty --strata, --weight,
--where, --group or --jq drops it, as in --strata ''.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    /// The new study's folder
    #[arg(long, value_name = "NEW")]
    out: PathBuf,
    /// Take the earlier cards under new labels, or a subsample of them with -n
    #[arg(long)]
    same_cards: bool,
    /// Where the population is, if it has moved (repeat for each file)
    #[arg(long, value_name = "FILE")]
    population: Vec<PathBuf>,
    /// Another codebook than the earlier study's
    #[arg(long, value_name = "NAME|FILE")]
    codebook: Option<PathBuf>,
    #[command(flatten)]
    flags: DrawFlags,
}

pub fn run(args: Args) -> Result<()> {
    let Args { study, out, same_cards, population, codebook, flags } = args;
    let earlier = study.open()?;
    let coders = flags.coders.clone();
    let overlap = flags.overlap;
    let (plan, lists) = flags.parts();
    let request = RecodeRequest { out, same_cards, population, codebook, plan, lists, coders, overlap };
    summary::print(&with_progress(|progress| recode(&earlier, &request, progress))?)
}
