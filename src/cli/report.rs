//! `blindcode report`.

use std::io::IsTerminal;
use std::path::PathBuf;

use super::output;
use super::reading::with_progress;
use super::shared::StudyArg;
use crate::analysis::Request;
use crate::present::{self, Detail, Format, Presentable};
use crate::study::{Access, Study};
use crate::text::Result;
use crate::workflow::report::{format_of, report};
use crate::workflow::save::save;

const EXAMPLES: &str = "\
Examples:
  blindcode report study
  blindcode report study --by layer --by class --detail
  blindcode report study --weight seconds --without class=poll
  blindcode report study --out report.html";

/// On a wider terminal than this, prose is hard to read.
const WIDEST: usize = 100;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    #[command(flatten)]
    destination: Destination,
    /// Also give the shares within each value of a field or a question (repeat)
    #[arg(long, value_name = "FIELD|QUESTION")]
    by: Vec<String>,
    /// Weigh by this field, beside the weight of the draw
    #[arg(long, value_name = "FIELD")]
    weight: Option<String>,
    /// Post-stratify: reweight the sample to the known totals of this --group field, in place of a rule's
    #[arg(long, value_name = "FIELD")]
    calibrate: Option<String>,
    /// Also give the shares without the rows that have this option or family (repeat)
    #[arg(long, value_name = "QUESTION=OPTION")]
    without: Vec<String>,
    /// Say how many cards a margin of this many percentage points would take
    #[arg(long, value_name = "POINTS")]
    margin: Option<f64>,
    /// Add every coefficient, the rule's precision and recall, sensitivity and the method
    #[arg(long)]
    detail: bool,
    /// Report before every seat is sealed. This is logged, and every later report says so
    #[arg(long)]
    peek: bool,
}

pub fn run(args: Args) -> Result<()> {
    let format = args.destination.format()?;
    let study = args.study.open()?;
    let Args { by, weight, calibrate, without, margin, .. } = args;
    let request = Request { by, weight, calibrate, without, margin };
    let report = with_progress(|_| report(&study, Access::new(args.peek, "report"), &request))?;
    let detail = if args.detail { Detail::Full } else { Detail::Short };
    args.destination.deliver(&report, format, detail, &[study])
}

/// Prints a finished study's report as `report` does with no flags.
pub fn print_default(study: &Study) -> Result<()> {
    let report = report(study, Access::Sealed, &Request::default())?;
    Destination::default().deliver(&report, Format::default(), Detail::default(), &[])
}

/// Where a report or a comparison goes, and in what format.
#[derive(Debug, Default, clap::Args)]
pub struct Destination {
    /// [default: from the name of --out, or else text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Destination {
    pub fn format(&self) -> Result<Format> {
        match (self.format, &self.out) {
            (None, Some(path)) => {
                format_of(path, Format::default()).map_err(|error| error.hint("or give `--format`"))
            }
            (format, _) => Ok(format.unwrap_or_default()),
        }
    }

    /// Text for a terminal is laid out to its width and in colour.
    pub fn deliver(
        &self,
        results: &impl Presentable,
        format: Format,
        detail: Detail,
        studies: &[Study],
    ) -> Result<()> {
        if let Some(path) = self.out.as_ref().filter(|path| path.as_os_str() != "-") {
            save(path, &results.render(format, detail), studies)?;
            output::say(format!("Wrote {}", path.display()));
            return Ok(());
        }
        if format != Format::Text || !std::io::stdout().is_terminal() {
            return output::data(&results.render(format, detail));
        }
        let columns = crossterm::terminal::size()
            .ok()
            .map(|(columns, _)| usize::from(columns))
            .filter(|columns| *columns > 0);
        let lines =
            present::lay_out(&results.document(detail), columns.unwrap_or(Format::TEXT_WIDTH).min(WIDEST));
        let wants_plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        output::styled(&if wants_plain { present::plain(&lines) } else { present::coloured(&lines) })
    }
}
