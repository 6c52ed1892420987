//! The coding screen: one card at a time, one key for each answer.

mod menus;
mod pace;
mod saving;
mod state;
#[cfg(test)]
mod tests;
mod typing;
mod update;
mod view;

use std::time::Instant;

pub use state::Coding;
use state::{CodingEffect, CodingOverlay};

use super::keys::Action;
use super::navigation::NextScreen;
use super::screen::{Host, Screen};
use super::terminal::Terminal;
use crate::study::Desk;
use crate::text::Result;
use crate::workflow::coding::Sealing;

pub fn run(terminal: &mut Terminal, mut desk: Desk) -> Result<NextScreen> {
    let blind = desk.blind();
    let mut host = Host::new(Coding::new(blind));
    if blind.answers.iter().all(Option::is_none) && blind.torn.is_none() && !blind.codebook.guide.is_empty() {
        host.open_help();
    }
    loop {
        match terminal.ask(&mut host) {
            Ok(Some(effect)) => {
                if let Some(next) = perform(&mut host.screen, &mut desk, effect) {
                    return next.leaving(host.screen.work.unsaved_work());
                }
            }
            Ok(None) => look_for_revision(&mut host.screen, &mut desk),
            Err(error) => {
                // As at Ctrl-C, an open note is kept. What cannot be saved is printed.
                if let Some(effect) = host.screen.update(Action::Quit) {
                    perform(&mut host.screen, &mut desk, effect);
                }
                return Err(error.details(host.screen.work.unsaved_work()));
            }
        }
    }
}

/// Returns where to go, if the effect ends the screen.
fn perform(coding: &mut Coding, desk: &mut Desk, effect: CodingEffect) -> Option<NextScreen> {
    match effect {
        CodingEffect::Write(change) => {
            let result = change.write(desk);
            coding.written(result, Instant::now()).and_then(|effect| perform(coding, desk, effect))
        }
        CodingEffect::Seal => {
            match coding.work.seal(desk) {
                Ok(Sealing::Sealed) => return Some(NextScreen::Waiting(Box::new(desk.study().clone()))),
                Ok(Sealing::Revised) => coding.revise(desk.blind()),
                Err(error) => coding.notice = Some(error.into()),
            }
            None
        }
        CodingEffect::Leave => Some(NextScreen::Back),
        CodingEffect::Quit => Some(NextScreen::Exit),
    }
}

fn look_for_revision(coding: &mut Coding, desk: &mut Desk) {
    if matches!(coding.overlay, Some(CodingOverlay::Note(_) | CodingOverlay::Field(_))) {
        return;
    }
    match desk.refresh() {
        Ok(true) => coding.revise(desk.blind()),
        Ok(false) => {}
        Err(error) => coding.notice = Some(error.into()),
    }
}
