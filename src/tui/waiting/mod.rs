//! After the seal: who is still coding.

mod state;
#[cfg(test)]
mod tests;
mod view;

use state::Effect;
pub use state::Waiting;

use super::navigation::NextScreen;
use super::screen::Host;
use super::terminal::Terminal;
use super::widgets::paths::whole_path;
use crate::study::Study;
use crate::text::Result;

pub fn run(terminal: &mut Terminal, study: Study) -> Result<NextScreen> {
    let mut host = Host::new(Waiting::new(&whole_path(study.folder()), study.kit_for(), study.status()?));
    loop {
        if host.screen.status.is_finished() && study.kit_for().is_none() {
            terminal.draw(&mut host)?;
            return NextScreen::revealing(study.folder(), NextScreen::report);
        }
        match terminal.ask(&mut host)? {
            Some(Effect::Code(coder)) => match NextScreen::coding(&study, &coder) {
                Ok(next) => return Ok(next),
                Err(error) => host.screen.refused(error),
            },
            Some(Effect::Leave) => return Ok(NextScreen::Back),
            Some(Effect::Quit) => return Ok(NextScreen::Exit),
            None => host.screen.polled(study.reopen().and_then(|study| study.status())),
        }
    }
}
