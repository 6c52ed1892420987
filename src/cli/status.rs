//! `blindcode status`.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::output;
use super::reading::with_progress;
use super::shared::StudyArg;
use crate::study::{Irregularity, SeatStatus, Standing, Status, Study};
use crate::text::{Object, Result, listed, one_line, thousands};

const BAR_WIDTH: usize = 20;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  blindcode status study --format json")]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> Result<()> {
    let study = args.study.open()?;
    let status = with_progress(|_| study.status())?;
    output::warn(status.notices.iter().filter(|notice| !matches!(notice, Irregularity::Unreadable(_))));
    match args.format {
        Format::Text => output::data(&text(&study, &status)),
        Format::Json => output::json(&json(&status)),
    }?;
    status.check_readable()
}

fn json(status: &Status) -> serde_json::Value {
    let coder = |seat: &SeatStatus| {
        let sealed = seat.standing == Standing::Sealed;
        let mut counts = json!({ "assigned": seat.assigned, "answered": seat.answered, "sealed": sealed });
        if seat.standing == Standing::Absent {
            counts["absent"] = true.into();
        }
        Some((seat.coder.as_ref()?.to_string(), counts))
    };
    let coders: Object = status.seats.iter().filter_map(coder).collect();
    let free_seats = status.seats.iter().filter(|seat| seat.is_free()).count();
    json!({ "coders": coders, "free_seats": free_seats, "finished": status.is_finished() })
}

fn text(study: &Study, status: &Status) -> String {
    let name_width = status.seats.iter().map(|seat| seat.name().width()).max().unwrap_or(0);
    let count_width = status.seats.iter().map(|seat| thousands(seat.assigned).len()).max().unwrap_or(0);
    let line = |seat: &SeatStatus| {
        let filled = (BAR_WIDTH * seat.answered).checked_div(seat.assigned).unwrap_or(BAR_WIDTH);
        let standing = match seat.standing {
            Standing::Sealed => "sealed",
            Standing::Absent => "absent",
            Standing::Coding if seat.answered == seat.assigned => "ready to seal",
            Standing::Coding if seat.answered == 0 => "to do",
            Standing::Coding => "coding",
        };
        let (name, padding) = (seat.name(), " ".repeat(name_width - seat.name().width()));
        let bar = "█".repeat(filled) + &"░".repeat(BAR_WIDTH - filled);
        let (answered, assigned) = (thousands(seat.answered), thousands(seat.assigned));
        format!(
            "  {name}{padding}  {bar}  {answered:>count_width$} of {assigned:<count_width$}  {standing}\n"
        )
    };
    let title = Some(one_line(&study.codebook().title)).filter(|title| !title.is_empty());
    let title = title.map(|title| format!(": {title}")).unwrap_or_default();
    let seats: String = status.seats.iter().map(line).collect();
    format!("Study {}{title}\n\n{seats}\n{}\n", study.tag(), next_step(study, status))
}

/// What the study waits for.
pub fn next_step(study: &Study, status: &Status) -> String {
    match study.kit_for() {
        Some(coder) => format!("This is a kit. When it is sealed, send back coders/{}.", coder.file_name()),
        None if status.is_finished() => {
            format!("Coding is finished. Next: blindcode report {}", study.argument())
        }
        None => format!("The report waits for {}.", listed(status.waiting().map(SeatStatus::name), "and")),
    }
}
