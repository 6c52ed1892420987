//! The review screen: the list of disagreements, each card with its answers, and confusion tables.

mod answers;
mod ruling;
mod state;
mod table;
#[cfg(test)]
mod tests;
mod update;
mod view;

pub use state::Review;
use state::ReviewEffect;

use super::keys::Action;
use super::navigation::NextScreen;
use super::screen::{Host, Screen};
use super::terminal::Terminal;
use crate::study::{CoderName, Revealed, RulingDesk, Study};
use crate::text::Result;
use crate::workflow::recent::Recent;
use crate::workflow::review::{Filter, Hiding};

/// The screen, with the study and the journal that it works on.
pub struct OpenReview {
    host: Host<Review>,
    study: Option<Study>,
    desk: Option<RulingDesk>,
}

impl OpenReview {
    pub fn new(
        study: Option<&Study>,
        revealed: Revealed,
        reviewer: Option<&CoderName>,
        filter: Filter,
        hiding: Hiding,
    ) -> Result<Self> {
        let review = Review::new(revealed, study.map(Study::cards).transpose()?, filter, hiding);
        let mut open = Self { host: Host::new(review), study: study.cloned(), desk: None };
        let Some(study) = study else { return Ok(open) };
        Recent::add(study.folder());
        match reviewer {
            Some(reviewer) => open.sign_in(reviewer)?,
            None => open.host.screen.ask_name(),
        }
        Ok(open)
    }

    /// Returns where to go, if the effect ends the screen.
    fn perform(&mut self, effect: ReviewEffect) -> Result<Option<NextScreen>> {
        let review = &mut self.host.screen;
        match (effect, &self.study) {
            (ReviewEffect::SignIn(reviewer), _) => self.sign_in(&reviewer)?,
            (ReviewEffect::Rule(verdict), _) => {
                let result = self.desk.as_mut().map(|desk| desk.rule(&mut review.work.revealed, &[verdict]));
                result.into_iter().for_each(|result| review.written(result));
            }
            (ReviewEffect::Report, Some(study)) => {
                return NextScreen::report(study, review.work.revealed.clone()).map(Some);
            }
            (ReviewEffect::Report, None) => {
                review.warn("A report takes the study, and these are its coders' files alone.")
            }
            (ReviewEffect::Leave, _) => return Ok(Some(NextScreen::Back)),
            (ReviewEffect::Quit, _) => return Ok(Some(NextScreen::Exit)),
        }
        Ok(None)
    }

    fn sign_in(&mut self, reviewer: &CoderName) -> Result<()> {
        let Some(study) = &self.study else { return Ok(()) };
        let desk = self.desk.insert(study.ruling_desk(reviewer)?);
        self.host.screen.signed_in(desk.reviewer().clone());
        Ok(())
    }
}

pub fn run(terminal: &mut Terminal, mut open: OpenReview) -> Result<NextScreen> {
    loop {
        match terminal.ask(&mut open.host).map(|effect| effect.map(|effect| open.perform(effect))) {
            Ok(Some(Ok(Some(next)))) => return next.leaving(open.host.screen.unsaved_work()),
            Ok(Some(Err(error))) => open.host.screen.refused(error),
            Ok(_) => {}
            Err(error) => {
                // As at Ctrl-C, an open reason is kept. What cannot be saved is printed.
                open.host.screen.update(Action::Quit).map(|effect| open.perform(effect));
                return Err(error.details(open.host.screen.unsaved_work()));
            }
        }
    }
}
