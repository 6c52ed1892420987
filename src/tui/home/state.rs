//! What the home screen knows.

use std::path::PathBuf;

use crate::study::{CoderName, SeatStatus};
use crate::text::{Error, Result};
use crate::tui::keys::Action;
use crate::tui::look::Notice;
use crate::tui::widgets::list::List;
use crate::tui::widgets::menu::Menu;
use crate::tui::widgets::paths::PathPicker;
use crate::tui::widgets::prompt::Prompt;
use crate::workflow::seats::{Overview, SeatChange};

/// The rows above the studies: an action, its name and what it is for.
pub(super) const STARTS: [(Action, &str, &str); 3] = [
    (Action::NewStudy, "New study", "draw a sample of cards from a file of yours"),
    (Action::Demo, "Demo", "code a dozen cards and reach a report in two minutes"),
    (Action::Open, "Open", "a study's folder that is not listed here"),
];

pub struct Home {
    pub(super) studies: Vec<Listed>,
    /// The selected one of the starts and the studies.
    pub(super) row: usize,
    pub(super) list: List,
    pub(super) overlay: Option<Overlay>,
    pub(super) notice: Option<Notice>,
}

pub struct Listed {
    pub folder: PathBuf,
    pub progress: Result<Overview>,
}

pub(super) enum Overlay {
    Study(Menu<StudyCommand>),
    Seats(Menu<Option<SeatChange>>),
    /// Who is about to code.
    Coder(Prompt),
    /// Who is to get a new seat.
    NewCoder(Prompt),
    Path(PathPicker),
}

/// What can be done with a study.
#[derive(Clone, Copy)]
pub(super) enum StudyCommand {
    Code,
    Review,
    Report,
    Seats,
}

pub enum Effect {
    Code(PathBuf, CoderName),
    Review(PathBuf),
    Report(PathBuf),
    ChangeSeats(PathBuf, SeatChange),
    Open(PathBuf),
    ReadFolder,
    NewStudy,
    Demo,
    Quit,
}

impl Home {
    pub fn new(studies: Vec<Listed>) -> Self {
        let row = if studies.is_empty() { 0 } else { STARTS.len() };
        Self { studies, row, list: List::default(), overlay: None, notice: None }
    }

    pub(super) fn selected(&self) -> Option<&Listed> {
        self.studies.get(self.row.checked_sub(STARTS.len())?)
    }

    pub fn selected_mut(&mut self) -> Option<&mut Listed> {
        self.studies.get_mut(self.row.checked_sub(STARTS.len())?)
    }

    /// Puts a study first, and asks what to do with it.
    pub fn offer(&mut self, listed: Listed) {
        self.studies.retain(|other| other.folder != listed.folder);
        self.studies.insert(0, listed);
        self.row = STARTS.len();
        self.overlay = None;
        self.offer_selected();
    }

    /// Takes the result of an [`Effect::ChangeSeats`].
    pub fn seats_changed(&mut self, listed: Listed, seat: &SeatStatus) {
        if let Some(selected) = self.selected_mut() {
            *selected = listed;
        }
        self.overlay = None;
        self.notice = Some(Notice::done(super::seats::outcome(seat)));
    }

    /// Shows why an effect could not be had, where it was asked for.
    pub fn refused(&mut self, error: Error) {
        let slot = match &mut self.overlay {
            Some(Overlay::Coder(prompt) | Overlay::NewCoder(prompt)) => &mut prompt.fault,
            Some(Overlay::Path(picker)) => &mut picker.fault,
            _ => &mut self.notice,
        };
        *slot = Some(error.into());
    }
}
