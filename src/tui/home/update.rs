//! What each key does on the home screen.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::seats;
use super::state::{Effect, Home, Overlay, STARTS, StudyCommand};
use crate::study::{SeatStatus, Status};
use crate::text::listed;
use crate::tui::keys::{Action, Mode};
use crate::tui::look::{self, Notice};
use crate::tui::screen::Screen;
use crate::tui::widgets::list::List;
use crate::tui::widgets::menu::{Menu, Outcome};
use crate::tui::widgets::paths::{PathPicker, Wanted};
use crate::tui::widgets::seats::ask_coder;
use crate::workflow::seats::SeatChange;

impl Screen for Home {
    type Effect = Effect;

    fn mode(&self) -> Mode {
        match &self.overlay {
            Some(Overlay::Study(_) | Overlay::Seats(_)) => Mode::Menu,
            Some(Overlay::Coder(_) | Overlay::NewCoder(_)) => Mode::Typing,
            Some(Overlay::Path(_)) => Mode::Path,
            None => Mode::Home,
        }
    }

    fn update(&mut self, action: Action) -> Option<Effect> {
        self.notice = None;
        let folder = self.selected().map(|listed| listed.folder.clone());
        match &mut self.overlay {
            _ if action == Action::Quit => return Some(Effect::Quit),
            None => return self.on_list(action),
            Some(Overlay::Study(menu)) => match menu.update(&action) {
                Outcome::Open => return None,
                Outcome::Closed => {}
                Outcome::Chosen(command) => {
                    self.overlay = None;
                    return self.on_study(command);
                }
            },
            Some(Overlay::Seats(menu)) => match menu.update(&action) {
                Outcome::Open => return None,
                Outcome::Closed => {}
                Outcome::Chosen(change) => {
                    self.overlay = change.is_none().then(|| Overlay::NewCoder(seats::ask_name()));
                    return Some(Effect::ChangeSeats(folder?, change?));
                }
            },
            Some(Overlay::NewCoder(prompt)) => match prompt.update(&action, str::parse) {
                Outcome::Open => return None,
                Outcome::Closed => {}
                Outcome::Chosen(coder) => return Some(Effect::ChangeSeats(folder?, SeatChange::Add(coder))),
            },
            Some(Overlay::Coder(prompt)) => match prompt.update(&action, str::parse) {
                Outcome::Open => return None,
                Outcome::Closed => {}
                Outcome::Chosen(coder) => return Some(Effect::Code(folder?, coder)),
            },
            Some(Overlay::Path(picker)) => match picker.update(&action) {
                Outcome::Open => return picker.is_stale().then_some(Effect::ReadFolder),
                Outcome::Closed => {}
                Outcome::Chosen(folder) => return Some(Effect::Open(folder)),
            },
        }
        self.overlay = None;
        None
    }

    fn view(&mut self, frame: &mut Frame, area: Rect) {
        self.draw(frame, area);
    }
}

impl Home {
    fn on_list(&mut self, action: Action) -> Option<Effect> {
        match action {
            Action::Scroll(scroll) => {
                self.row = List::moved(scroll, self.row, STARTS.len() + self.studies.len(), 10)
            }
            Action::Enter => match STARTS.get(self.row) {
                Some((action, ..)) => return self.on_list(action.clone()),
                None => self.offer_selected(),
            },
            Action::NewStudy => return Some(Effect::NewStudy),
            Action::Demo => return Some(Effect::Demo),
            Action::Open => {
                self.overlay = Some(Overlay::Path(PathPicker::new(Wanted::Study)));
                return Some(Effect::ReadFolder);
            }
            Action::Code => return self.on_study(StudyCommand::Code),
            Action::Review => return self.on_study(StudyCommand::Review),
            Action::Report => return self.on_study(StudyCommand::Report),
            Action::Escape => return Some(Effect::Quit),
            _ => {}
        }
        None
    }

    /// The selected study's counts, or else a message on why there are none.
    fn status(&mut self) -> Option<Status> {
        match self.selected().map(|listed| &listed.progress) {
            Some(Ok(overview)) => return Some(overview.status.clone()),
            Some(Err(error)) => self.notice = Some(error.clone().into()),
            None => self.notice = Some(Notice::warning("Move to a study first.")),
        }
        None
    }

    fn on_study(&mut self, command: StudyCommand) -> Option<Effect> {
        let status = self.status()?;
        let folder = self.selected()?.folder.clone();
        match (command, status.is_finished()) {
            (StudyCommand::Seats, _) => self.overlay = Some(Overlay::Seats(seats::menu(&status))),
            (StudyCommand::Code, false) => self.overlay = Some(Overlay::Coder(ask_coder(&status))),
            (StudyCommand::Code, true) => {
                self.notice = Some(Notice::warning("Every seat is sealed. Press r for the report."))
            }
            (StudyCommand::Review | StudyCommand::Report, false) => {
                self.notice = Some(Notice::warning(not_yet(&status)))
            }
            (StudyCommand::Review, true) => return Some(Effect::Review(folder)),
            (StudyCommand::Report, true) => return Some(Effect::Report(folder)),
        }
        None
    }

    pub(super) fn offer_selected(&mut self) {
        let (Some(status), Some(listed)) = (self.status(), self.selected()) else { return };
        let title = look::short_name(&listed.folder);
        let menu =
            if status.is_finished() {
                Menu::new(title, "Every seat is sealed.")
                    .item('r', "Read the report", StudyCommand::Report)
                    .item('v', "Review the disagreements", StudyCommand::Review)
            } else {
                Menu::new(title, not_yet(&status)).item('c', "Code my cards", StudyCommand::Code)
            };
        self.overlay =
            Some(Overlay::Study(menu.item('s', "Add, close or reopen a seat", StudyCommand::Seats)));
    }
}

fn not_yet(status: &Status) -> String {
    let waiting = listed(status.waiting().map(SeatStatus::name), "and");
    format!("The review and the report open once every seat is sealed. Still to seal: {waiting}.")
}
