//! `blindcode code`.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::shared::{self, StudyArg};
use super::{output, seal};
use crate::study::{CoderName, Study};
use crate::text::{Error, IoContext, Result, counted, shell_word};
use crate::workflow::pack::{Format, Limits};
use crate::workflow::seats::CoderProgress;
use crate::workflow::with::{self, BatchEvent, CommandRequest, Program, code_with};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  blindcode code study --coder ann
  blindcode code study --coder model-a --with './ask-model.sh' --model my-model --jobs 4 --seal")]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    /// Your name; a new one claims a free seat. A kit knows it already
    #[arg(long, value_name = "NAME", value_parser = shared::name)]
    coder: Option<CoderName>,
    #[command(flatten)]
    with: WithArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Coding through a command")]
struct WithArgs {
    /// Give each pack to this command's stdin, in an empty folder, and read answers from its stdout
    #[arg(long = "with", value_name = "COMMAND")]
    command: Option<String>,
    /// The model behind the command, for the report
    #[arg(long, value_name = "NAME", requires = "command")]
    model: Option<String>,
    /// The packs' format
    #[arg(long, value_enum, default_value_t, requires = "command")]
    format: Format,
    /// The most cards in a pack
    #[arg(long, value_name = "N", default_value = "20", requires = "command")]
    batch_size: std::num::NonZeroUsize,
    /// The most bytes in a pack, such as 200k
    #[arg(long, value_name = "SIZE", value_parser = shared::bytes, requires = "command")]
    max_bytes: Option<usize>,
    /// How many calls run at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..), requires = "command")]
    jobs: u8,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds, requires = "command")]
    timeout: Duration,
    /// How often to try a pack again, showing the command its errors
    #[arg(long, value_name = "N", default_value_t = 2, requires = "command")]
    retries: u8,
    /// Seal once every card is answered
    #[arg(long, requires = "command")]
    seal: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| *seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a positive number of seconds")
}

pub fn run(args: Args) -> Result<()> {
    let study = args.study.open()?;
    let coder = args.coder.or_else(|| study.kit_for().cloned());
    let coder = coder.ok_or_else(|| Error::usage("say who is coding").hint("add `--coder NAME`"))?;
    if let Some(command) = &args.with.command {
        return through_command(&study, &coder, Program::parse(command)?, &args.with);
    }
    if !output::has_terminal() {
        let pack = format!("blindcode pack {} --coder {}", study.argument(), shell_word(&coder));
        let error = Error::new("the coding screen needs a terminal");
        return Err(error.hint(format!("without one, use `--with COMMAND`, or `{pack}` and then `submit`")));
    }
    crate::tui::code(&study, &coder)
}

fn through_command(study: &Study, coder: &CoderName, program: Program, args: &WithArgs) -> Result<()> {
    let request = CommandRequest {
        program,
        format: args.format,
        limits: Limits { cards: Some(args.batch_size.get()), bytes: args.max_bytes },
        jobs: args.jobs.into(),
        timeout: args.timeout,
        retries: args.retries.into(),
        model: args.model.clone(),
        seal: args.seal,
    };
    let mut desk = with::open(study, coder)?;
    let stop = stop_on_signals()?;
    let style =
        ProgressStyle::with_template("{bar:30} {pos} of {len} cards, {eta} left").expect("a fixed template");
    let bar = ProgressBar::new(desk.blind().cards.len() as u64)
        .with_position(desk.blind().answered() as u64)
        .with_style(style);
    bar.tick();
    let warned = Mutex::new(HashSet::new());
    let outcome = code_with(&mut desk, &request, &stop, &|progress| match progress {
        BatchEvent::Saved(answers) => bar.inc(answers as u64),
        BatchEvent::Warned(warning) => {
            if warned.lock().is_ok_and(|mut warned| warned.insert(warning.to_owned())) {
                bar.suspend(|| output::warn([warning]));
            }
        }
        BatchEvent::Failed { batch, error, will_retry } => bar.suspend(|| {
            output::say(format!(
                "Batch {batch} {}:\n{error}",
                if will_retry { "will be tried again" } else { "has failed" }
            ));
        }),
    });
    bar.finish_and_clear();
    outcome?;
    let left = CoderProgress::of(&desk).open;
    seal::say_progress(&desk);
    if left == 0 {
        return Ok(());
    }
    let cause = if stop.load(Ordering::Relaxed) { "interrupted" } else { "the command kept failing" };
    Err(Error::new(format!("{cause}, with {} unanswered", counted(left, "card")))
        .hint("every sound reply is saved; run this again to go on from there"))
}

/// The command runs in a process group of its own, so we have to pass an interrupt on.
fn stop_on_signals() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    let hang_up = [signal_hook::consts::SIGHUP];
    #[cfg(not(unix))]
    let hang_up = [];
    for &signal in signal_hook::consts::TERM_SIGNALS.iter().chain(&hang_up) {
        signal_hook::flag::register(signal, Arc::clone(&stop)).cannot("listen for", "signals")?;
    }
    Ok(stop)
}
