//! The new-study form. It fills in the same request as `blindcode draw`, and runs the same code.

mod editing;
mod rows;
mod state;
#[cfg(test)]
mod tests;
mod update;
mod view;

use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

pub use state::Form;
use state::{FormEffect, FormOverlay};

use super::home::Arrival;
use super::look::Notice;
use super::navigation::NextScreen;
use super::screen::Host;
use super::terminal::Terminal;
use crate::codebook::{BUNDLED, Codebook};
use crate::population::{Progress, Source};
use crate::study::check_vacant;
use crate::text::{Result, counted};
use crate::workflow::draw::{Prepared, fresh_seed, prepare, survey, vacant_folder};

const REDRAW: Duration = Duration::from_millis(100);

pub fn run(terminal: &mut Terminal) -> Result<NextScreen> {
    let bundled = BUNDLED.iter().map(|(name, _)| Ok((*name, Codebook::load(Path::new(name))?)));
    let mut host = Host::new(Form::new(bundled.collect::<Result<_>>()?, fresh_seed()));
    let mut effect = Some(FormEffect::ReadFolder);
    loop {
        match effect.map(|effect| perform(terminal, &mut host, effect)) {
            Some(Ok(Some(next))) => return Ok(next),
            Some(Err(error)) => host.screen.refused(error),
            Some(Ok(None)) | None => {}
        }
        effect = terminal.ask(&mut host)?;
    }
}

fn perform(terminal: &mut Terminal, host: &mut Host<Form>, effect: FormEffect) -> Result<Option<NextScreen>> {
    match effect {
        FormEffect::ReadFolder => {
            if let Some(FormOverlay::Path(picker)) = &mut host.screen.overlay {
                picker.read_folder();
            }
        }
        FormEffect::Survey(file) => {
            let sources = [Source::path(&file)];
            let options = host.screen.request.plan.reading.clone();
            let found = with_progress(terminal, host, |progress| survey(&sources, &options, progress));
            let out = vacant_folder(&file);
            host.screen.surveyed(file, found, out);
        }
        FormEffect::Load(questions) => host.screen.set_codebook(questions.load()?, questions),
        FormEffect::Preview => {
            let prepared = prepared(terminal, host)?;
            host.screen.preview(prepared);
        }
        FormEffect::Draw { is_warned } => {
            check_vacant(&host.screen.request.out)?;
            let prepared = prepared(terminal, host)?;
            if !is_warned && !prepared.warnings.is_empty() {
                host.screen.confirm(&prepared.warnings);
                return Ok(None);
            }
            let drawn = prepared.create(&host.screen.request.out)?;
            let notice = Notice::done(format!(
                "Drew {} with seed {}.",
                counted(drawn.cards, "card"),
                drawn.design.seed
            ));
            return Ok(Some(NextScreen::Home(Arrival {
                notice: Some(notice),
                drawn: Some(drawn.study.folder().to_owned()),
            })));
        }
        FormEffect::Leave => return Ok(Some(NextScreen::Back)),
        FormEffect::Quit => return Ok(Some(NextScreen::Exit)),
    }
    Ok(None)
}

fn prepared(terminal: &mut Terminal, host: &mut Host<Form>) -> Result<Prepared> {
    let request = host.screen.request.clone();
    with_progress(terminal, host, |progress| prepare(&request, progress))
}

/// Does `work` on another thread, and shows how far it has read if it takes a while.
fn with_progress<T: Send>(
    terminal: &mut Terminal,
    host: &mut Host<Form>,
    work: impl FnOnce(Progress) -> Result<T> + Send,
) -> Result<T> {
    let (bytes, (running, ended)) = (&Mutex::new((0, 0)), mpsc::channel::<()>());
    let counts = || bytes.lock().expect("nothing panics while it holds the counts");
    let result = std::thread::scope(|scope| {
        let worker = scope.spawn(move || {
            let _running = running;
            work(&|done, total| *counts() = (done, total))
        });
        while ended.recv_timeout(REDRAW) == Err(mpsc::RecvTimeoutError::Timeout) {
            host.screen.progress = Some(*counts());
            terminal.draw(host)?;
        }
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    host.screen.progress = None;
    result
}
