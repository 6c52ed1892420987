//! `blindcode seal`.

use super::reading::with_progress;
use super::shared::{self, StudyArg};
use super::{output, seat, status};
use crate::study::{CoderName, Desk, Standing, Unanswered};
use crate::text::{Result, counted, shell_word, thousands};
use crate::workflow::seats::{self, CoderProgress, SeatChange};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  blindcode seal study --coder ann")]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    /// Whose answers to freeze
    #[arg(long, value_name = "NAME", value_parser = shared::name)]
    coder: CoderName,
    /// Seal although cards are unanswered
    #[arg(long, conflicts_with = "absent")]
    incomplete: bool,
    /// Close the seat of a coder who has dropped out, as `seat --close` does
    #[arg(long)]
    absent: bool,
}

pub fn run(args: Args) -> Result<()> {
    let study = args.study.open()?;
    let coder = &args.coder;
    if args.absent {
        return seat::make(&study, &SeatChange::Close(coder.to_string()));
    }
    let unanswered = if args.incomplete { Unanswered::LeaveOut } else { Unanswered::Refuse };
    let desk = with_progress(|_| seats::seal(&study, coder, unanswered))?;
    say_progress(&desk);
    if CoderProgress::of(&desk).owes_answers {
        output::warn([format!(
            "`{coder}` leaves answers that an amendment sent back; the report says how that bears on the shares"
        )]);
    }
    Ok(())
}

/// Says where the coder stands, and what comes next.
pub fn say_progress(desk: &Desk) {
    const MOST_LABELS: usize = 10;
    let study = desk.study();
    let coder = &desk.blind().coder;
    let standing = desk.blind().standing;
    let CoderProgress { assigned, answered, open, untouched, irregularities, .. } = CoderProgress::of(desk);
    let count = format!("{} of {}", thousands(answered), counted(assigned, "card"));
    output::warn(irregularities);
    output::say(match standing {
        Standing::Sealed => format!("{coder} has sealed, with {count} answered."),
        Standing::Absent => format!("The seat of {coder} is closed as absent, with {count} answered."),
        Standing::Coding if open == 0 => {
            let seal = format!("blindcode seal {} --coder {}", study.argument(), shell_word(coder));
            format!("{coder} has answered {count}. Next: {seal}")
        }
        Standing::Coding => {
            let mut labels: Vec<&str> =
                untouched.iter().take(MOST_LABELS).map(|label| label.as_str()).collect();
            if (1..open).contains(&labels.len()) {
                labels.push("...");
            }
            let labels = if labels.is_empty() { ".".to_owned() } else { format!(": {}", labels.join(", ")) };
            format!("{coder} has answered {count}; {} still missing{labels}", thousands(open))
        }
    });
    if standing != Standing::Coding
        && let Ok(status) = with_progress(|_| study.status())
    {
        output::say(status::next_step(study, &status));
    }
}
