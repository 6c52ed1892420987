//! The home screen: recent studies, a new study, the demo.

mod seats;
mod state;
#[cfg(test)]
mod tests;
mod update;
mod view;

use std::path::{Path, PathBuf};

use state::{Effect, Overlay};
pub use state::{Home, Listed};

use super::look::Notice;
use super::navigation::NextScreen;
use super::screen::Host;
use super::terminal::Terminal;
use super::widgets::paths::whole_path;
use crate::study::Study;
use crate::text::Result;
use crate::workflow::demo;
use crate::workflow::recent::Recent;
use crate::workflow::seats::Overview;

/// What the home screen opens with.
#[derive(Default)]
pub struct Arrival {
    pub notice: Option<Notice>,
    /// A study that has just been drawn, to offer first.
    pub drawn: Option<PathBuf>,
}

pub fn run(terminal: &mut Terminal, arrival: Arrival) -> Result<NextScreen> {
    let mut host =
        Host::new(Home::new(Recent::with_current_folder().studies.into_iter().map(look_at).collect()));
    if let Some(folder) = arrival.drawn {
        offer(&mut host.screen, &folder)?;
    }
    host.screen.notice = arrival.notice;
    loop {
        let (effect, home) = (terminal.ask(&mut host)?, &mut host.screen);
        match effect.map(|effect| perform(home, effect)) {
            Some(Ok(Some(next))) => return Ok(next),
            Some(Ok(None)) => {}
            Some(Err(error)) => home.refused(error),
            None => {
                home.selected_mut().into_iter().for_each(|listed| *listed = look_at(listed.folder.clone()))
            }
        }
    }
}

fn look_at(folder: PathBuf) -> Listed {
    Listed { progress: Overview::of(&folder), folder }
}

fn offer(home: &mut Home, folder: &Path) -> Result<()> {
    Recent::add(Study::open(folder)?.folder());
    home.offer(look_at(whole_path(folder)));
    Ok(())
}

fn perform(home: &mut Home, effect: Effect) -> Result<Option<NextScreen>> {
    Ok(Some(match effect {
        Effect::Code(folder, coder) => NextScreen::coding(&Study::open(&folder)?, &coder)?,
        Effect::Review(folder) => NextScreen::revealing(&folder, NextScreen::review)?,
        Effect::Report(folder) => NextScreen::revealing(&folder, NextScreen::report)?,
        Effect::Demo => demo::open().and_then(|(study, coder)| NextScreen::coding(&study, &coder))?,
        Effect::NewStudy => NextScreen::NewStudy,
        Effect::Quit => NextScreen::Exit,
        Effect::Open(folder) => return offer(home, &folder).map(|()| None),
        Effect::ChangeSeats(folder, change) => {
            let seat = change.make(&Study::open(&folder)?)?;
            home.seats_changed(look_at(folder), &seat);
            return Ok(None);
        }
        Effect::ReadFolder => {
            if let Some(Overlay::Path(picker)) = &mut home.overlay {
                picker.read_folder();
            }
            return Ok(None);
        }
    }))
}
