//! The bar that shows a file being read, and the flags that say where a study's files have gone.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::population::Progress;
use crate::workflow::draw::Moved;

/// Runs `work`, with a bar on a terminal's stderr once it has taken a while. A spinner stands in
/// until the size is known, as while a workbook is unpacked or a pipe is read.
pub fn with_progress<T>(work: impl FnOnce(Progress) -> T) -> T {
    let style = |template| ProgressStyle::with_template(template).expect("the template is valid");
    let bar = &ProgressBar::hidden().with_style(style("Reading {spinner} {elapsed}"));
    let (working, finished) = mpsc::channel::<()>();
    let outcome = thread::scope(move |scope| {
        let _working = working;
        scope.spawn(move || {
            if finished.recv_timeout(Duration::from_millis(300)) == Err(RecvTimeoutError::Timeout) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(Duration::from_millis(100));
            }
        });
        work(&|done, total| {
            if bar.length() != Some(total) {
                bar.set_style(style("Reading {wide_bar} {bytes}/{total_bytes}, {eta} left"));
                bar.set_length(total);
            }
            bar.set_position(done);
        })
    });
    bar.finish_and_clear();
    outcome
}

#[derive(Debug, clap::Args)]
pub struct MovedArgs {
    /// Where the population is, if it has moved (repeat for each file)
    #[arg(long, value_name = "FILE")]
    population: Vec<PathBuf>,
    /// Where the joined files are, if they have moved (repeat for each file)
    #[arg(long, value_name = "FILE")]
    join: Vec<PathBuf>,
}

impl MovedArgs {
    pub fn moved(self) -> Moved {
        Moved { population: self.population, joins: self.join }
    }
}
