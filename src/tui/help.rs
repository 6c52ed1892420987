//! The one help screen: the codebook's guide, and the keys of the screen beneath.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::card::push_guide;
use super::keys::{Action, Binding, Mode};
use super::look;
use super::widgets::page::Page;
use super::widgets::pager::Pager;
use super::widgets::wrap::{padded, width_of};
use crate::codebook::{Codebook, Question};

/// Prose is hard to read in longer lines.
const MOST_COLUMNS: u16 = 104;

/// Keys whose meaning depends on the question, and so is not in the key table.
const LETTERS: [(&str, &str); 2] = [
    ("a-z 0-9", "The option with that key; a click picks one too"),
    ("j k g G", "Down, up, start, end, unless an option has the key"),
];

const EDITING: [(&str, &str); 6] = [
    ("Alt-B Alt-F", "Back or on by a word; so do Ctrl-← and Ctrl-→"),
    ("Home End", "Start or end; so do Ctrl-A and Ctrl-E"),
    ("Ctrl-W Alt-D", "Delete the word before or after"),
    ("Ctrl-U Ctrl-K", "Delete all, or to the end"),
    ("Ctrl-Y", "Put back what those deleted"),
    ("Esc", "Cancel; Backspace then brings the text back"),
];

pub struct Help {
    tabs: Vec<(&'static str, Pager)>,
    open: usize,
    title: String,
}

impl Help {
    pub fn new(mode: Mode, codebook: Option<&Codebook>) -> Self {
        let guide = codebook.map(|codebook| ("Guide", Pager::new(guide(codebook))));
        let tabs = guide.into_iter().chain([("Keys", Pager::new(keys(mode)))]).collect();
        // Away from a card, it is the keys that people are after.
        let open = usize::from(codebook.is_some() && matches!(mode, Mode::ReviewList | Mode::Table));
        Self { tabs, open, title: codebook.map(|codebook| codebook.title.clone()).unwrap_or_default() }
    }

    pub fn mode(&self) -> Mode {
        self.tabs[self.open].1.mode().unwrap_or(Mode::Help)
    }

    pub fn landmark_name(&self) -> &'static str {
        self.tabs[self.open].1.landmark_name()
    }

    /// Returns whether the help stays open.
    pub fn update(&mut self, action: Action) -> bool {
        match self.tabs[self.open].1.update(action) {
            Some(Action::Tab | Action::BackTab) => self.open = (self.open + 1) % self.tabs.len(),
            Some(Action::Enter | Action::Escape | Action::Help | Action::Char('q')) => return false,
            _ => {}
        }
        true
    }

    pub fn view(&mut self, frame: &mut Frame, mut area: Rect) {
        let tab = |(position, (name, _))| {
            Span::styled(
                format!(" {name} "),
                if position == self.open { look::SELECTED } else { look::PLAIN },
            )
        };
        let tabs = self.tabs.iter().map(|(name, pager)| (*name, pager)).enumerate().map(tab).collect();
        look::title_bar(frame, &mut area, "Help", tabs, &self.title);
        self.tabs[self.open].1.view(
            frame,
            Rect { width: area.width.min(MOST_COLUMNS), ..area },
            Line::default(),
        );
    }
}

fn guide(codebook: &Codebook) -> Page {
    let mut page = Page::default();
    if !codebook.guide.trim().is_empty() {
        page.heading(if codebook.title.is_empty() { "Guide" } else { &codebook.title });
        push_guide(&mut page, &codebook.guide);
    }
    codebook.questions.iter().for_each(|question| push_question(&mut page, question));
    page
}

fn push_question(page: &mut Page, question: &Question) {
    page.heading(&question.id);
    if !question.prompt.is_empty() {
        page.line(&question.prompt, look::STRONG);
    }
    let optional = if question.is_required() { "" } else { " Optional." };
    let condition = question.condition_text().map(|text| format!(" Asked when {text}.")).unwrap_or_default();
    page.line(&format!("Takes {}.{optional}{condition}", question.expects()), look::QUIET);
    let column = question.options.iter().map(|option| width_of(&option.id)).max().unwrap_or(0).min(24);
    for option in &question.options {
        page.push(&format!("{} ", option.key.unwrap_or(' ')), look::KEY);
        page.push(&format!("{}  ", padded(&option.id, column)), look::STRONG);
        page.hang();
        page.line(&option.means, look::PLAIN);
    }
}

fn keys(mode: Mode) -> Page {
    let bindings = Binding::all_in(mode).map(|binding| (binding.key_names(), binding.help));
    let letters = matches!(mode, Mode::Choosing | Mode::Ruling).then_some(LETTERS).into_iter().flatten();
    let mut page = Page::default();
    page.heading("Keys");
    for (names, help) in letters.map(|(names, help)| (names.to_owned(), help)).chain(bindings) {
        push_key(&mut page, &names, help);
    }
    if mode.takes_answers() {
        page.heading("While typing");
        EDITING.into_iter().for_each(|(names, help)| push_key(&mut page, names, help));
    }
    page
}

fn push_key(page: &mut Page, names: &str, help: &str) {
    page.push(&padded(names, 17), look::KEY);
    page.hang();
    page.line(help, look::PLAIN);
}
