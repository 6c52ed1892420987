//! Draws the list, or a card with its answers.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::state::{Pane, Review, ReviewOverlay};
use super::table::cell_text;
use crate::codebook::{Kind, Reply};
use crate::text::{counted, thousands};
use crate::tui::card::Placement;
use crate::tui::keys::{Action, Binding, FilterKey, Mode};
use crate::tui::look;
use crate::tui::widgets::list::GUTTER;
use crate::tui::widgets::options::{Options, QuestionPanel};
use crate::tui::widgets::wrap::{at_most, clipped, fitted, hanging, width_of, wrapped};
use crate::workflow::review::{Filter, Item};

const STAKE_WIDTH: usize = 7;

impl Review {
    pub(super) fn draw(&mut self, frame: &mut Frame, whole: Rect) {
        let mut area = whole;
        self.title_bar(frame, &mut area);
        self.strip(frame, &mut area);
        match &self.pane {
            Pane::List => self.view_list(frame, area),
            Pane::Card => self.view_card(frame, area),
            Pane::Tables(tables) => tables.view(frame, area, &self.work.revealed, self.work.hiding),
        }
        match &mut self.overlay {
            Some(ReviewOverlay::Menu(menu)) => menu.view(frame, whole),
            Some(ReviewOverlay::Name(prompt)) => prompt.view(frame, whole),
            _ => {}
        }
    }

    fn title_bar(&self, frame: &mut Frame, area: &mut Rect) {
        let total = self.items.len();
        let (name, place) = match self.pane {
            Pane::Card => (
                self.work.label(self.current.0),
                format!("{} of {}  ", self.list.selected + 1, thousands(total)),
            ),
            _ if self.items.iter().all(|item| item.is_disputed) => {
                ("Review", counted(total, "disagreement") + "  ")
            }
            _ => ("Review", counted(total, "item") + "  "),
        };
        let mut details = vec![Span::raw(place)];
        if self.cards.is_some() && total > 0 {
            let ruled = total - self.unruled().count();
            details.extend(look::progress_bar(ruled, total, usize::from(area.width) / 8));
            details.push(format!(" {} ruled", thousands(ruled)).into());
        }
        let aside = self
            .work
            .reviewer
            .as_ref()
            .map_or_else(|| "read-only".to_owned(), |name| format!("{name} reviews"));
        look::title_bar(frame, area, name, details, &aside);
    }

    /// The row above the footer: a message, or else the last ruling.
    fn strip(&self, frame: &mut Frame, area: &mut Rect) {
        let width = look::inset(*area).width;
        let last = self.previous.and_then(|place| Some((place, self.work.ruling(place)?)));
        let lines = match (&self.notice, &self.pane, last) {
            (Some(notice), ..) => at_most(notice.lines(width), 3),
            (None, Pane::Card, _) if self.draft.is_some() && self.question().kind != Kind::Labels => {
                let ruling = self.question().text(self.reply());
                let text =
                    format!("This is not in dispute. Enter rules {ruling} all the same; Esc leaves it.");
                wrapped(&text, width, look::NOTABLE.bold())
            }
            (None, Pane::Card, Some((place, _))) if self.has_stray_reason() && self.overlay.is_none() => {
                let text = format!(
                    "That reason is for this card. Meant for {}? < moves it there.",
                    self.work.label(place.0)
                );
                wrapped(&text, width, look::NOTABLE.bold())
            }
            (None, Pane::Card, Some((place, _))) if place == self.current => {
                vec![Line::styled("Your ruling is saved. Enter goes on.", look::GOOD)]
            }
            (None, Pane::Card, Some(((card, question), ruling))) => {
                let question = &self.work.revealed.codebook.questions[question];
                let ruled = format!("{} {}", question.id, question.text(&ruling.reply));
                vec![look::just_left(&format!("{} ruled: ", self.work.label(card)), &ruled, width)]
            }
            (None, Pane::Card, None) if self.work.reviewer.is_some() => {
                let hint = match self.work.is_disputed(self.current) {
                    true => "An option's key rules and moves on. To give a reason, press ; first.",
                    false => "This is not in dispute. A ruling takes an option's key, and then Enter.",
                };
                vec![Line::styled(hint, look::QUIET)]
            }
            (None, Pane::List, _) if !self.items.is_empty() => {
                vec![Line::styled("In order of how many points a ruling can move a share.", look::QUIET)]
            }
            _ => vec![Line::default()],
        };
        look::put_bottom(frame, area, lines);
    }

    fn view_list(&mut self, frame: &mut Frame, mut area: Rect) {
        let width = look::inset(area).width;
        look::put_top(frame, &mut area, self.filter_lines(width));
        look::rule(frame, look::take_top(&mut area, 1), Line::default());
        if self.items.is_empty() {
            let text = match self.filter == Filter::default() {
                true => "\nThere is no disagreement. f and n list flags and notes, and r opens the report.",
                false => "\nNothing passes these filters. Press x to clear them.",
            };
            return look::put_top(frame, &mut area, wrapped(text, width, look::PLAIN));
        }
        let columns = self.columns(usize::from(width) - GUTTER);
        let names = match &self.work.revealed.coders.raw[..] {
            [a, b] if !self.work.hiding.names && self.work.revealed.overlap.is_none() => {
                format!("{} / {}", a.name, b.name)
            }
            _ => "answers".to_owned(),
        };
        let titles = ["card", "question", &names, "ruling", "  moves", "notes"];
        let header: String = titles.iter().zip(columns).map(|(title, width)| cell(title, width)).collect();
        look::put_top(frame, &mut area, vec![Line::styled(" ".repeat(GUTTER) + &header, look::QUIET)]);
        let mut list = std::mem::take(&mut self.list);
        list.view(frame, look::inset(area), self.items.len(), |position| {
            self.row(&self.items[position], columns)
        });
        self.list = list;
    }

    /// Each filter and option with its key, ticked where it is on.
    fn filter_lines(&self, width: u16) -> Vec<Line<'static>> {
        let filter = &self.filter;
        let question =
            filter.question.map_or("all", |question| &self.work.revealed.codebook.questions[question].id);
        let stratum =
            filter.stratum.as_ref().map_or_else(|| "stratum".to_owned(), |name| format!("stratum: {name}"));
        let switches = [
            (Action::Tab, format!("question: {question}"), filter.question.is_some()),
            (Action::Filter(FilterKey::Stratum), stratum, filter.stratum.is_some()),
            (Action::Filter(FilterKey::Flagged), "flagged".to_owned(), filter.flagged),
            (Action::Filter(FilterKey::Noted), "noted".to_owned(), filter.noted),
            (Action::Filter(FilterKey::RuleMismatch), "rule mismatch".to_owned(), filter.rule_mismatch),
            (Action::HideNames, "hide names".to_owned(), self.work.hiding.names),
            (Action::HideAnswers, "hide answers".to_owned(), self.work.hiding.answers),
        ];
        let cell = filter.cell.iter().map(|cell| cell_text(cell, &self.work.revealed, self.work.hiding));
        let cell = cell.map(|text| (Action::Filter(FilterKey::Clear), text, true));
        let mut lines = vec![Line::default()];
        for (action, text, is_on) in switches.into_iter().chain(cell) {
            let key = Binding::key_for(Mode::ReviewList, &action);
            let text = clipped(&text, usize::from(width) - 8);
            let text = if is_on { Span::styled(format!("✓{text}"), look::SELECTED) } else { text.into() };
            let switch = Line::from(vec![Span::styled(format!("{key} "), look::KEY), text, "  ".into()]);
            match lines.last_mut().filter(|line| line.width() + switch.width() <= usize::from(width) + 2) {
                Some(line) => line.extend(switch),
                None => lines.push(switch),
            }
        }
        lines
    }

    /// The widths of card, question, answers, ruling, stake and notes. The last two can be 0.
    fn columns(&self, width: usize) -> [usize; 6] {
        let questions = &self.work.revealed.codebook.questions;
        let card = self.work.revealed.key.last().map_or(0, |entry| entry.card.as_str().len()).min(width / 4);
        let question =
            questions.iter().map(|question| width_of(&question.id)).max().unwrap_or(0).max(8).min(width / 6);
        let options = questions.iter().flat_map(|question| &question.options);
        let option = options.map(|option| width_of(&option.id)).max().unwrap_or(0).max(6);
        let ruling = (option + 2).min(width / 6);
        let stake = if width >= 60 { STAKE_WIDTH } else { 0 };
        let rest = width.saturating_sub(card + question + ruling + stake + 10);
        let answers = ((option + 3) * self.work.revealed.coders.len()).min(rest);
        [card, question, answers, ruling, stake, rest - answers]
    }

    fn row(&self, item: &Item, columns: [usize; 6]) -> Line<'static> {
        let (place, question) =
            ((item.card, item.question), &self.work.revealed.codebook.questions[item.question]);
        let said = self.work.coders_opinions(place);
        let replies: Vec<&str> = said.iter().map(|said| said.reply.as_str()).collect();
        let remarks: Vec<&str> =
            said.iter().map(|said| said.remark.as_str()).filter(|remark| !remark.is_empty()).collect();
        let ruling = self.work.ruling(place).map(|ruling| format!("✓ {}", question.text(&ruling.reply)));
        let stake = if item.is_disputed { format!("{:>4.1} pt", item.stake * 100.0) } else { String::new() };
        let cells = [
            (self.work.label(item.card).to_owned(), look::PLAIN),
            (question.id.clone(), look::ACCENT),
            if self.work.may_see(place) {
                (replies.join(" / "), look::STRONG)
            } else {
                ("hidden".to_owned(), look::QUIET)
            },
            (ruling.unwrap_or_default(), look::GOOD),
            (stake, look::QUIET),
            (remarks.join(" "), look::PLAIN),
        ];
        cells
            .into_iter()
            .zip(columns)
            .map(|((text, style), width)| Span::styled(cell(&text, width), style))
            .collect()
    }

    fn view_card(&mut self, frame: &mut Frame, mut area: Rect) {
        self.typing(frame, &mut area);
        let name = Span::styled(format!("▸ {} ", clipped(&self.question().id, 24)), look::HEADING.reversed());
        let height = usize::from(area.height);
        let questions = self.work.revealed.codebook.questions.iter();
        let rows_at = |width| {
            let rows = |question| {
                Options { question, reply: &Reply::Missing, cursor: None }
                    .panel(width, height, height)
                    .height()
            };
            questions.clone().map(rows).max().unwrap_or(0) + height / 6
        };
        let placement = self.card.placement(frame, area, rows_at);
        let mut panel = QuestionPanel::default();
        match placement {
            Placement::Hidden => {}
            Placement::Below { most_rows } => {
                let width = look::inset(area).width;
                panel.append(self.answer_lines(width, (height / 4).max(2)));
                panel.append(self.options().panel(width, height, most_rows.saturating_sub(panel.height())));
            }
            Placement::Beside { width } => {
                panel.append(vec![Line::from(name.clone())]);
                panel.append(self.answer_lines(width - 2, height / 3));
                panel.append(vec![Line::default()]);
                panel.append(self.options().panel(width - 2, height, height - panel.height()));
            }
        }
        self.card.view(frame, area, placement, panel, vec![" ".into(), name, " ".into()].into());
    }

    /// The text being typed, or else a reason that waits for its ruling.
    fn typing(&self, frame: &mut Frame, area: &mut Rect) {
        let lead =
            |what: &str| Span::styled(format!("{what} on {} › ", self.work.label(self.current.0)), look::KEY);
        match (&self.overlay, self.work.reasons.get(&self.current)) {
            (Some(ReviewOverlay::Reason(editor)), _) => editor.view_at_bottom(frame, area, lead("Reason")),
            (Some(ReviewOverlay::Field(editor)), _) => editor.view_at_bottom(frame, area, lead("Ruling")),
            (_, Some(reason)) => {
                let lead = Span::styled("Reason: ", look::NOTABLE.bold());
                let lines = hanging(vec![lead], reason, look::inset(*area).width, look::PLAIN);
                look::put_bottom(frame, area, at_most(lines, 2));
            }
            _ => {}
        }
    }
}

fn cell(text: &str, width: usize) -> String {
    if width == 0 { String::new() } else { fitted(text, width) + "  " }
}
