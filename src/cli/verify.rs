//! `blindcode verify`.

use super::output;
use super::reading::{MovedArgs, with_progress};
use super::shared::StudyArg;
use crate::text::{Error, Result, counted, thousands};
use crate::workflow::verify::verify;

const EXAMPLES: &str = "\
Examples:
  blindcode verify study
  blindcode verify study --population archive/steps.jsonl

It exits with 1 if anything differs. It shows no answer and no rule's class.";

const UNCHECKED: &str = "Rulings and the log stay open to additions, so they have no digest.";

/// A changed population can alter every card, and the first few say enough.
const MOST_LINES: usize = 40;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    #[command(flatten)]
    moved: MovedArgs,
}

pub fn run(args: Args) -> Result<()> {
    let moved = args.moved.moved();
    let verified = with_progress(|progress| verify(&args.study.folder, &moved, progress))?;
    output::warn(&verified.notices);
    let faults = &verified.faults;
    if !faults.is_empty() {
        let rest =
            (faults.len() > MOST_LINES).then(|| format!("and {} more", thousands(faults.len() - MOST_LINES)));
        let message = format!("the study does not verify: {}", counted(faults.len(), "difference"));
        return Err(Error::new(message).details(faults.iter().take(MOST_LINES).map(Error::brief).chain(rest)));
    }
    let draw = match verified.replayed {
        Some(cards) => format!(
            "The population is unchanged, and drawing again gives the same {}.",
            counted(cards, "card")
        ),
        None => "This folder records no draw, so there was none to replay.".to_owned(),
    };
    output::data(&format!(
        "The codebook, cards, key and sealed journals match their digests.\n{draw}\n{UNCHECKED}\n"
    ))
}
