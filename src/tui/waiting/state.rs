//! The seats' counts, and the box in which the next coder gives their name.

use std::path::Path;

use ratatui::Frame;
use ratatui::layout::Rect;

use crate::study::{CoderName, Status};
use crate::text::{Error, Result, shell_word};
use crate::tui::keys::{Action, Mode};
use crate::tui::look::Notice;
use crate::tui::screen::Screen;
use crate::tui::widgets::menu::Outcome;
use crate::tui::widgets::prompt::Prompt;
use crate::tui::widgets::seats::ask_coder;

pub struct Waiting {
    pub(super) folder: String,
    pub(super) status: Status,
    /// What to do next, and a command or path that goes with it.
    pub(super) advice: (&'static str, String),
    pub(super) prompt: Option<Prompt>,
    pub(super) notice: Option<Notice>,
}

pub enum Effect {
    Code(CoderName),
    Leave,
    Quit,
}

impl Waiting {
    pub fn new(folder: &Path, kit_for: Option<&CoderName>, status: Status) -> Self {
        let advice = match kit_for {
            Some(coder) => (
                "This folder is a kit, so it has no report. Send this file back to whoever holds the study:",
                folder.join("coders").join(coder.file_name()).display().to_string(),
            ),
            None => (
                "The report opens here when every seat is sealed. Another coder can take a turn at this \
                 terminal (press c), or run this in their own:",
                format!("blindcode code {} --coder NAME", shell_word(folder.display())),
            ),
        };
        Self { folder: crate::tui::look::short_name(folder), status, advice, prompt: None, notice: None }
    }

    /// A failed look, as at a file that is half synced, leaves the last counts standing.
    pub fn polled(&mut self, status: Result<Status>) {
        self.notice = status.map(|status| self.status = status).err().map(Notice::from);
    }

    pub fn refused(&mut self, error: Error) {
        self.prompt.iter_mut().for_each(|prompt| prompt.fault = Some(error.clone().into()));
    }
}

impl Screen for Waiting {
    type Effect = Effect;

    fn mode(&self) -> Mode {
        if self.prompt.is_some() { Mode::Typing } else { Mode::Waiting }
    }

    fn update(&mut self, action: Action) -> Option<Effect> {
        match (&action, &mut self.prompt) {
            (Action::Quit, _) => return Some(Effect::Quit),
            (_, Some(prompt)) => match prompt.update(&action, str::parse) {
                Outcome::Chosen(coder) => return Some(Effect::Code(coder)),
                Outcome::Closed => self.prompt = None,
                Outcome::Open => {}
            },
            (Action::Code, None) if !self.status.is_finished() => self.prompt = Some(ask_coder(&self.status)),
            (Action::Escape, None) => return Some(Effect::Leave),
            _ => {}
        }
        None
    }

    fn view(&mut self, frame: &mut Frame, area: Rect) {
        self.draw(frame, area);
    }
}
