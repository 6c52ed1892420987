//! `blindcode seat`.

use super::reading::with_progress;
use super::shared::{self, StudyArg};
use super::{output, status};
use crate::study::{CoderName, Standing, Study};
use crate::text::{Result, counted, thousands};
use crate::workflow::seats::SeatChange;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  blindcode seat study --add cy
  blindcode seat study --close bob
  blindcode seat study --reopen bob

A seat that nobody has claimed goes by its number, as `blindcode status` shows it.")]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    #[command(flatten)]
    change: ChangeArgs,
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
struct ChangeArgs {
    /// Give one more coder a seat
    #[arg(long, value_name = "NAME", value_parser = shared::name)]
    add: Option<CoderName>,
    /// Stop waiting for a coder who has left. Their answers so far still count
    #[arg(long, value_name = "NAME")]
    close: Option<String>,
    /// Open a closed seat, or the cards that an incomplete seal left out
    #[arg(long, value_name = "NAME")]
    reopen: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let ChangeArgs { add, close, reopen } = args.change;
    let change = add.map(SeatChange::Add).or(close.map(SeatChange::Close)).or(reopen.map(SeatChange::Reopen));
    make(&args.study.open()?, &change.expect("clap requires one of them"))
}

pub fn make(study: &Study, change: &SeatChange) -> Result<()> {
    let seat = with_progress(|_| change.make(study))?;
    let which = seat
        .coder
        .as_ref()
        .map_or_else(|| format!("Seat {}", seat.number), |name| format!("The seat of {name}"));
    let standing = match seat.standing {
        Standing::Coding => "open",
        Standing::Sealed => "sealed",
        Standing::Absent => "closed as absent",
    };
    let count = format!("{} of {}", thousands(seat.answered), counted(seat.assigned, "card"));
    output::say(format!("{which} is {standing}, with {count} answered."));
    output::say(status::next_step(study, &study.status()?));
    Ok(())
}
