//! The way from screen to screen.

use std::path::Path;

use super::terminal::Terminal;
use super::{coding, home, new_study, report, review, waiting};
use crate::study::{Access, CoderName, Desk, Revealed, Study};
use crate::text::{Error, Result};
use crate::workflow::seats::{self, Opened};

/// A screen with what it needs already open, so that a refusal is shown where it was asked for.
pub enum NextScreen {
    Home(home::Arrival),
    NewStudy,
    Report(Box<report::ReportSession>),
    Coding(Box<Desk>),
    Waiting(Box<Study>),
    Review(Box<review::OpenReview>),
    /// The home screen if the visit began there, and otherwise the shell.
    Back,
    Exit,
    /// The shell, with a message and a failing exit code.
    Fail(Error),
}

impl NextScreen {
    /// The coder's cards, or what follows them once they have sealed.
    pub fn coding(study: &Study, coder: &CoderName) -> Result<Self> {
        Ok(match seats::open(study, coder)? {
            Opened::Cards(desk) => Self::Coding(desk),
            Opened::Done(study) => Self::Waiting(study),
        })
    }

    pub fn review(study: &Study, revealed: Revealed) -> Result<Self> {
        let review =
            review::OpenReview::new(Some(study), revealed, None, Default::default(), Default::default())?;
        Ok(Self::Review(Box::new(review)))
    }

    pub fn report(study: &Study, revealed: Revealed) -> Result<Self> {
        Ok(Self::Report(Box::new(report::ReportSession::new(study, revealed)?)))
    }

    /// The review or the report of a study that is finished.
    pub fn revealing(folder: &Path, next: fn(&Study, Revealed) -> Result<Self>) -> Result<Self> {
        let study = Study::open(folder)?;
        next(&study, study.reveal(Access::Sealed)?)
    }

    /// Going here from a screen whose `unsaved` work is lost by it. To quit so is a failure.
    pub fn leaving(self, unsaved: Vec<String>) -> Result<Self> {
        if unsaved.is_empty() {
            return Ok(self);
        }
        let error = Error::new("some work was not saved").details(unsaved);
        match self {
            Self::Back => Err(error),
            Self::Exit => Ok(Self::Fail(error)),
            other => Ok(other),
        }
    }

    /// Takes over the terminal, and goes from screen to screen until the user leaves.
    pub fn visit(mut self) -> Result<()> {
        let terminal = &mut Terminal::open()?;
        let began_at_home = matches!(self, Self::Home(_));
        loop {
            let next = match self {
                Self::Home(arrival) => home::run(terminal, arrival),
                Self::NewStudy => new_study::run(terminal),
                Self::Coding(desk) => coding::run(terminal, *desk),
                Self::Waiting(study) => waiting::run(terminal, *study),
                Self::Review(open) => review::run(terminal, *open),
                Self::Report(session) => report::run(terminal, *session),
                Self::Back if began_at_home => Ok(Self::Home(home::Arrival::default())),
                Self::Back | Self::Exit => return Ok(()),
                Self::Fail(error) => return Err(error),
            };
            self = match next {
                Err(error) if began_at_home && terminal.is_usable() => {
                    Self::Home(home::Arrival { notice: Some(error.into()), drawn: None })
                }
                next => next?,
            };
        }
    }
}
