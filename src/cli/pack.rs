//! `blindcode pack`.

use std::path::PathBuf;

use super::output;
use super::reading::with_progress;
use super::shared::{self, StudyArg};
use crate::study::{Access, CoderName};
use crate::text::{Result, counted, shell_word};
use crate::workflow::pack::{Batch, Format, Request, Warning, pack};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  blindcode pack study --coder model-a --batch 1/4 > batch1.md
  blindcode pack study --coder ann --format csv > ann.csv
  blindcode pack study --coder bob --kit bob-kit")]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    /// Whose cards to pack; a new name claims a free seat
    #[arg(long, value_name = "NAME", value_parser = shared::name)]
    coder: CoderName,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The I-th of N equal parts of the seat's full list, or with --max-bytes just I
    #[arg(long, value_name = "I/N")]
    batch: Option<Batch>,
    /// Cut the list into packs of at most this size, and write the first that has unanswered cards
    #[arg(long, value_name = "SIZE", value_parser = shared::bytes)]
    max_bytes: Option<usize>,
    /// Pack only the cards that an amendment sent back, although others are still coding; every later
    /// report says so
    #[arg(long)]
    peek: bool,
    /// Write a folder that `blindcode code` opens on another machine
    #[arg(long, value_name = "DIR", conflicts_with_all = ["format", "batch", "max_bytes", "peek"])]
    kit: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let study = args.study.open()?;
    let submit = format!("blindcode submit {} --coder {}", study.argument(), shell_word(&args.coder));
    if let Some(folder) = &args.kit {
        with_progress(|_| study.write_kit(&args.coder, folder))?;
        let kit = shell_word(folder.display());
        output::say(format!(
            "Code the kit anywhere with: blindcode code {kit}\nTake it back with: {submit} {kit}"
        ));
        return Ok(());
    }
    let access = Access::new(args.peek, "pack");
    let request = Request { format: args.format, batch: args.batch, max_bytes: args.max_bytes, access };
    let pack = with_progress(|_| pack(&study, &args.coder, request))?;
    output::data(&pack.text)?;
    output::warn(&pack.warnings);
    let (number, of) = pack.batch;
    let batch = if of > 1 { format!(" (batch {number} of {of})") } else { String::new() };
    let next = if pack.cards > 0 { format!(" Next: {submit} FILE") } else { String::new() };
    let is_padded = pack.warnings.iter().any(|warning| matches!(warning, Warning::Padded));
    let cards = counted(pack.cards, if is_padded { "card" } else { "unanswered card" });
    output::say(format!("Packed {cards}{batch}.{next}"));
    Ok(())
}
