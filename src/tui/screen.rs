//! What every screen is, and what all of them share: dispatch, footer, help and the least size.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Span, Text};

use super::help::Help;
use super::keys::{Action, Mode};
use super::look;
use super::widgets::wrap::wrapped;
use crate::codebook::Codebook;

const LEAST_WIDTH: u16 = 40;
const LEAST_HEIGHT: u16 = 14;

const IGNORED: &str = "Repeated key ignored. A doubled or held key acts on one card only.";

pub trait Screen {
    /// What the screen needs done outside itself: a write, or a move to another screen.
    type Effect;

    fn mode(&self) -> Mode;

    /// Does no I/O.
    fn update(&mut self, action: Action) -> Option<Self::Effect>;

    /// Takes `self` mutably only to keep wrapped text and scroll positions.
    fn view(&mut self, frame: &mut Frame, area: Rect);

    /// The codebook whose guide the help shows.
    fn codebook(&self) -> Option<&Codebook> {
        None
    }

    /// What `[` and `]` go to, in a word.
    fn landmark_name(&self) -> &'static str {
        "section"
    }

    /// Whether the last key, if it came again as `action`, would act on another card than it did.
    fn guards_against(&self, _action: &Action) -> bool {
        false
    }
}

/// A screen with the help that can cover it.
pub struct Host<S> {
    pub screen: S,
    help: Option<Help>,
    is_too_small: bool,
    /// The last key closed the help, and so uncovered the screen.
    has_closed_help: bool,
    has_ignored_key: bool,
}

impl<S: Screen> Host<S> {
    pub fn new(screen: S) -> Self {
        Self { screen, help: None, is_too_small: false, has_closed_help: false, has_ignored_key: false }
    }

    pub fn open_help(&mut self) {
        self.help = Some(Help::new(self.screen.mode(), self.screen.codebook()));
    }

    pub fn mode(&self) -> Mode {
        self.help.as_ref().map_or_else(|| self.screen.mode(), Help::mode)
    }

    /// Whether `action` must be ignored if it is only the last key over again.
    pub fn guards_against(&self, action: &Action) -> bool {
        let is_guarded =
            (self.has_closed_help && self.mode().takes_answers()) || self.screen.guards_against(action);
        self.help.is_none() && is_guarded && *action != Action::Quit
    }

    /// The most times that one key could be pressed on purpose on one card.
    pub fn most_presses(&self) -> usize {
        self.screen.codebook().map_or(0, |codebook| codebook.questions.len())
    }

    pub fn ignore_key(&mut self) {
        self.has_ignored_key = true;
    }

    pub fn handle(&mut self, action: Action) -> Option<S::Effect> {
        self.has_closed_help = false;
        self.has_ignored_key = false;
        match (action, &mut self.help) {
            (Action::Quit, _) => {
                self.help = None;
                return self.screen.update(Action::Quit);
            }
            // Nobody should answer a card that they cannot see.
            _ if self.is_too_small => {}
            (action, Some(help)) => {
                if !help.update(action) {
                    self.help = None;
                    self.has_closed_help = true;
                }
            }
            (Action::Help, None) => self.open_help(),
            (action, None) => return self.screen.update(action),
        }
        None
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let Rect { width, height, .. } = frame.area();
        self.is_too_small = width < LEAST_WIDTH || height < LEAST_HEIGHT;
        if self.is_too_small {
            let plea =
                format!("Terminal too small: {width}x{height}. It takes {LEAST_WIDTH}x{LEAST_HEIGHT}.");
            return frame.render_widget(Text::from(wrapped(&plea, width, look::STRONG)), frame.area());
        }
        let [body, footer] =
            frame.area().layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]));
        match &mut self.help {
            Some(help) => help.view(frame, body),
            None => self.screen.view(frame, body),
        }
        if self.has_ignored_key {
            return frame.render_widget(Span::styled(IGNORED, look::NOTABLE.bold()), look::inset(footer));
        }
        let landmark = self.help.as_ref().map_or_else(|| self.screen.landmark_name(), Help::landmark_name);
        look::footer(frame, footer, self.mode(), landmark);
    }
}
