//! The screens. Each has a folder, with its state, an `update` that does no I/O, a `view`, and a
//! `run` that performs the effects that `update` asks for.

mod card;
mod coding;
#[cfg(test)]
mod harness;
mod help;
mod home;
mod keys;
mod look;
mod navigation;
mod new_study;
mod repeats;
mod report;
mod review;
mod screen;
mod terminal;
mod waiting;
mod widgets;

use navigation::NextScreen;

use crate::study::{CoderName, Revealed, Study};
use crate::text::Result;
use crate::workflow::review::{Filter, Hiding};

/// Opens the home screen, from which the whole of a study can be done.
pub fn home() -> Result<()> {
    NextScreen::Home(home::Arrival::default()).visit()
}

/// Codes the coder's cards, offers to seal, waits for the others, and shows the report.
pub fn code(study: &Study, coder: &CoderName) -> Result<()> {
    NextScreen::coding(study, coder)?.visit()
}

/// Reviews answers, asking for a name if there is no `reviewer`. Without their study there are no
/// cards and no rulings.
pub fn review(
    study: Option<&Study>,
    revealed: Revealed,
    reviewer: Option<&CoderName>,
    filter: Filter,
    hiding: Hiding,
) -> Result<()> {
    NextScreen::Review(Box::new(review::OpenReview::new(study, revealed, reviewer, filter, hiding)?)).visit()
}
