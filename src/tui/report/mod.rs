//! The report screen: the shared report, to scroll, regroup and save.

mod state;
#[cfg(test)]
mod tests;
mod view;

use state::Effect;
pub use state::ReportScreen;

use super::navigation::NextScreen;
use super::screen::Host;
use super::terminal::Terminal;
use super::widgets::paths::whole_path;
use crate::analysis::{Report, Request};
use crate::study::{Revealed, Study};
use crate::text::Result;
use crate::workflow::recent::Recent;
use crate::workflow::save::save;

/// The screen, with the study that it reports on.
pub struct ReportSession {
    host: Host<ReportScreen>,
    study: Study,
    revealed: Revealed,
}

impl ReportSession {
    pub fn new(study: &Study, revealed: Revealed) -> Result<Self> {
        let report = Report::new(&revealed, &Request::default())?;
        Recent::add(study.folder());
        Ok(Self {
            host: Host::new(ReportScreen::new(report, &revealed, study.folder())),
            study: study.clone(),
            revealed,
        })
    }
}

pub fn run(
    terminal: &mut Terminal,
    ReportSession { mut host, study, revealed }: ReportSession,
) -> Result<NextScreen> {
    loop {
        let (effect, screen) = (terminal.ask(&mut host)?, &mut host.screen);
        match effect {
            Some(Effect::Save { path, format, may_replace: false }) if path.is_file() => {
                screen.confirm(path, format)
            }
            Some(Effect::Save { path, format, .. }) => {
                let result = save(&path, &screen.rendered(format), [&study]);
                screen.saved(result.map(|()| whole_path(&path)));
            }
            Some(Effect::Regroup(request)) => screen.regrouped(Report::new(&revealed, &request)),
            Some(Effect::Review) => match NextScreen::review(&study, revealed.clone()) {
                Ok(next) => return Ok(next),
                Err(error) => screen.notice = Some(error.into()),
            },
            Some(Effect::Leave) => return Ok(NextScreen::Back),
            Some(Effect::Quit) => return Ok(NextScreen::Exit),
            None => {}
        }
    }
}
