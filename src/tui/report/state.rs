//! What the report screen knows, and what its keys do.

use std::path::{Path, PathBuf};

use ratatui::Frame;
use ratatui::layout::Rect;

use crate::analysis::{Report, Request};
use crate::present::{Detail, Format, Presentable};
use crate::study::Revealed;
use crate::text::{Error, Result};
use crate::tui::keys::{Action, Mode};
use crate::tui::look::Notice;
use crate::tui::screen::Screen;
use crate::tui::widgets::menu::{Menu, Outcome};
use crate::tui::widgets::pager::Pager;
use crate::tui::widgets::paths::expanded;
use crate::tui::widgets::prompt::Prompt;
use crate::workflow::report::{GroupBy, format_of};
use crate::workflow::review::unruled_count;

const FORMATS: [(char, &str, &str, Format); 5] = [
    ('h', "HTML, one file with charts", "html", Format::Html),
    ('m', "Markdown, to paste into a paper", "md", Format::Md),
    ('t', "Text", "txt", Format::Text),
    ('c', "CSV, a row for each figure", "csv", Format::Csv),
    ('j', "JSON", "json", Format::Json),
];

pub struct ReportScreen {
    pub(super) report: Report,
    pub(super) detail: Detail,
    pub(super) folder: PathBuf,
    /// The disagreements that have no ruling.
    pub(super) unruled: usize,
    groupings: Vec<GroupBy>,
    pub(super) pager: Pager,
    /// The width that the pager's page was laid out for.
    pub(super) laid_out: Option<u16>,
    pub(super) overlay: Option<Overlay>,
    pub(super) notice: Option<Notice>,
}

pub(super) enum Overlay {
    Menu(Menu<ReportCommand>),
    Path(Prompt, Format),
}

#[derive(Clone)]
pub(super) enum ReportCommand {
    AskPath(Format, &'static str),
    Do(Effect),
    Close,
}

#[derive(Clone)]
pub enum Effect {
    Save { path: PathBuf, format: Format, may_replace: bool },
    Regroup(Request),
    Review,
    Leave,
    Quit,
}

impl ReportScreen {
    pub fn new(report: Report, revealed: &Revealed, folder: &Path) -> Self {
        Self {
            report,
            detail: Detail::Short,
            folder: folder.to_owned(),
            unruled: unruled_count(revealed),
            groupings: GroupBy::all(revealed),
            pager: Pager::default(),
            laid_out: None,
            overlay: None,
            notice: None,
        }
    }

    pub fn rendered(&self, format: Format) -> String {
        self.report.render(format, self.detail)
    }

    pub fn confirm(&mut self, path: PathBuf, format: Format) {
        let menu = Menu::new("Replace the file?", format!("{} is already there.", path.display()))
            .item('n', "No, keep it", ReportCommand::Close)
            .item(
                'y',
                "Yes, replace it",
                ReportCommand::Do(Effect::Save { path, format, may_replace: true }),
            );
        self.overlay = Some(Overlay::Menu(menu));
    }

    pub fn saved(&mut self, result: Result<PathBuf>) {
        match (result, self.overlay.take()) {
            (Ok(path), _) => self.notice = Some(Notice::done(format!("Saved {}", path.display()))),
            (Err(error), Some(Overlay::Path(mut prompt, format))) => {
                prompt.fault = Some(error.into());
                self.overlay = Some(Overlay::Path(prompt, format));
            }
            (Err(error), _) => self.notice = Some(error.into()),
        }
    }

    pub fn regrouped(&mut self, report: Result<Report>) {
        match report {
            Ok(report) => (self.report, self.laid_out) = (report, None),
            Err(error) => self.notice = Some(error.into()),
        }
    }

    fn on_page(&mut self, action: &Action) -> Option<Effect> {
        match action {
            Action::Review => return Some(Effect::Review),
            Action::Escape => return Some(Effect::Leave),
            Action::Detail => {
                self.detail = if self.detail == Detail::Full { Detail::Short } else { Detail::Full };
                self.laid_out = None;
            }
            Action::Save => {
                let item = |menu: Menu<_>, (key, label, ending, format)| {
                    menu.item(key, label, ReportCommand::AskPath(format, ending))
                };
                self.overlay = Some(Overlay::Menu(FORMATS.into_iter().fold(Menu::new("Save as", ""), item)));
            }
            Action::Group => {
                let regroup = |request| ReportCommand::Do(Effect::Regroup(request));
                let each = self.groupings.iter().map(|by| match by {
                    GroupBy::Question(id) => (id.clone(), "question".to_owned(), regroup(by.request())),
                    GroupBy::Field(name) => (name.clone(), "field".to_owned(), regroup(by.request())),
                });
                let items = [("(nothing)".to_owned(), String::new(), regroup(Request::default()))]
                    .into_iter()
                    .chain(each);
                self.overlay = Some(Overlay::Menu(Menu::picker("Break the shares down by", items)));
            }
            _ => {}
        }
        None
    }

    fn in_menu(&mut self, mut menu: Menu<ReportCommand>, action: &Action) -> Option<Effect> {
        match menu.update(action) {
            Outcome::Open => self.overlay = Some(Overlay::Menu(menu)),
            Outcome::Closed | Outcome::Chosen(ReportCommand::Close) => {}
            Outcome::Chosen(ReportCommand::Do(effect)) => return Some(effect),
            Outcome::Chosen(ReportCommand::AskPath(format, ending)) => {
                let path = self.folder.join("report").with_extension(ending).display().to_string();
                let prompt =
                    Prompt::new("Save the report", "Press Enter for this file, or type another.", &path);
                self.overlay = Some(Overlay::Path(prompt, format));
            }
        }
        None
    }

    /// A name whose ending calls for another format gets that one.
    fn in_prompt(&mut self, mut prompt: Prompt, format: Format, action: &Action) -> Option<Effect> {
        let read = |text: &str| {
            if text.is_empty() {
                return Err(Error::new("the file needs a name"));
            }
            let path = expanded(text);
            Ok(Effect::Save { format: format_of(&path, format)?, path, may_replace: false })
        };
        let outcome = prompt.update(action, read);
        self.overlay = (!matches!(outcome, Outcome::Closed)).then_some(Overlay::Path(prompt, format));
        if let Outcome::Chosen(save) = outcome { Some(save) } else { None }
    }
}

impl Screen for ReportScreen {
    type Effect = Effect;

    fn mode(&self) -> Mode {
        match &self.overlay {
            Some(Overlay::Menu(menu)) => menu.mode(),
            Some(Overlay::Path(..)) => Mode::Typing,
            None => self.pager.mode().unwrap_or(Mode::Report),
        }
    }

    fn update(&mut self, action: Action) -> Option<Effect> {
        self.notice = None;
        match self.overlay.take() {
            _ if action == Action::Quit => Some(Effect::Quit),
            Some(Overlay::Menu(menu)) => self.in_menu(menu, &action),
            Some(Overlay::Path(prompt, format)) => self.in_prompt(prompt, format, &action),
            None => self.pager.update(action).and_then(|action| self.on_page(&action)),
        }
    }

    fn view(&mut self, frame: &mut Frame, area: Rect) {
        self.draw(frame, area);
    }
}
