//! `blindcode extend`.

use super::output;
use super::reading::{MovedArgs, with_progress};
use super::shared::StudyArg;
use crate::text::{Result, counted, thousands};
use crate::workflow::extend::extend;

const EXAMPLES: &str = "\
Example:
  blindcode extend study --times 2

Every answer stays, and sealed ones stay sealed. Coders get the new cards, and seal again.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    /// How many times its present hits each stratum gets
    #[arg(long, value_name = "K")]
    times: u32,
    #[command(flatten)]
    moved: MovedArgs,
}

pub fn run(args: Args) -> Result<()> {
    let (study, moved) = (args.study.open()?, args.moved.moved());
    let extended = with_progress(|progress| extend(&study, args.times, &moved, progress))?;
    let (added, name) = (counted(extended.new_cards, "card"), study.argument());
    output::say(format!("Added {added} to {name}, which now has {}.", thousands(extended.cards)));
    output::warn(&extended.warnings);
    output::say(format!("\nNext: blindcode code {name} --coder NAME"));
    Ok(())
}
