//! Draws the card, with the questions below it or, where there is room, beside it.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::state::{CardArrival, Coding, CodingOverlay};
use crate::codebook::{Applies, Kind, QuestionIndex, Reply};
use crate::text::thousands;
use crate::tui::card::Placement;
use crate::tui::look;
use crate::tui::widgets::options::{Options, QuestionPanel};
use crate::tui::widgets::wrap::{at_most, clipped, hanging, wrapped};
use crate::workflow::coding::{is_set, summary};

impl Coding {
    pub(super) fn draw(&mut self, frame: &mut Frame, whole: Rect) {
        let mut area = whole;
        self.title_bar(frame, &mut area);
        self.strip(frame, &mut area);
        self.typing(frame, &mut area);
        let questions = self.work.codebook.positions();
        let mut pane = std::mem::take(&mut self.pane);
        let rows_at =
            |width| questions.clone().map(|focus| self.side_panel(focus, width).height()).max().unwrap_or(0);
        let placement = pane.placement(frame, area, rows_at);
        let panel = match placement {
            Placement::Hidden => QuestionPanel::default(),
            Placement::Below { most_rows } => {
                self.options(self.focus).panel(look::inset(area).width, area.height.into(), most_rows)
            }
            Placement::Beside { width } => self.side_panel(self.focus, width - 2),
        };
        let tabs = self.tabs(area.width.saturating_sub(32));
        pane.view(frame, area, placement, panel, tabs);
        self.pane = pane;
        if let Some(CodingOverlay::Menu(menu)) = &mut self.overlay {
            let above_strip = Rect { height: whole.height - 1, ..whole };
            menu.view(frame, above_strip);
        }
    }

    fn title_bar(&self, frame: &mut Frame, area: &mut Rect) {
        let total = self.work.forms.len();
        let left = self.work.unanswered();
        let mut details =
            vec![Span::raw(format!("card {} of {}", thousands(self.current + 1), thousands(total)))];
        details.push(match self.form() {
            form if form.is_done && form.draft.answer == form.stored => {
                Span::styled(" ✓ saved  ", look::GOOD)
            }
            form if form.has_unsaved_work(&self.work.codebook) => Span::styled(" unsaved  ", look::NOTABLE),
            form if !form.draft.owed.is_empty() => Span::styled(" sent back  ", look::NOTABLE),
            _ => "  ".into(),
        });
        details.extend(look::progress_bar(total - left, total, usize::from(area.width) / 8));
        details.push(format!(" {} done", thousands(total - left)).into());
        let ahead = if left == 0 { Some("Esc to seal".to_owned()) } else { self.pace.time_left(left) };
        details.extend(ahead.map(|text| Span::styled(format!(" · {text}"), look::QUIET)));
        let aside = match self.work.codebook.title.as_str() {
            "" => self.coder.to_string(),
            title => format!("{} · {title}", self.coder),
        };
        look::title_bar(frame, area, self.form().card.card.as_str(), details, &aside);
    }

    /// The row above the footer: a message, or else the answer to the card just left.
    fn strip(&self, frame: &mut Frame, area: &mut Rect) {
        let width = look::inset(*area).width;
        let lines = match (
            &self.notice,
            self.previous.map(|card| &self.work.forms[card]).filter(|form| form.is_done),
        ) {
            (Some(notice), _) => at_most(notice.lines(width), 3),
            (None, Some(previous))
                if matches!(self.arrival, CardArrival::Fresh | CardArrival::Stray)
                    && matches!(self.overlay, Some(CodingOverlay::Note(_))) =>
            {
                let text = format!(
                    "This is the new card. Enter and then < moves the note to {}.",
                    previous.card.card
                );
                wrapped(&text, width, look::NOTABLE)
            }
            (None, Some(previous)) if self.arrival == CardArrival::Stray => {
                let (here, there) = (&self.form().card.card, &previous.card.card);
                let text = format!("That went on the new card, {here}. Meant for {there}? < moves it there.");
                wrapped(&text, width, look::NOTABLE.bold().reversed())
            }
            (None, Some(previous)) => {
                let lead = format!("{} saved: ", previous.card.card);
                vec![look::just_left(&lead, &summary(&self.work.codebook, &previous.stored), width)]
            }
            (None, None) => {
                let hint = match self.question().kind {
                    Kind::Choice | Kind::Scale => {
                        "Press an option's key. The last answer saves the card and moves on."
                    }
                    _ => "Enter ends this answer. The last answer saves the card and moves on.",
                };
                vec![Line::styled(if self.form().is_done { "" } else { hint }, look::QUIET)]
            }
        };
        look::put_bottom(frame, area, lines);
    }

    /// The text being typed, or else the card's note and mark.
    fn typing(&self, frame: &mut Frame, area: &mut Rect) {
        let (width, answer) = (look::inset(*area).width, &self.form().draft.answer);
        let (editor, lead) = match &self.overlay {
            Some(CodingOverlay::Note(editor)) => (editor, format!("Note on {} › ", self.form().card.card)),
            Some(CodingOverlay::Field(editor)) => {
                (editor, format!("{} › ", clipped(&self.question().id, 16)))
            }
            _ => {
                let mut lines = Vec::from_iter(
                    answer.flagged.then(|| Line::styled("⚑ Marked for review", look::NOTABLE.bold())),
                );
                if !answer.note.is_empty() {
                    let lead = Span::styled("Note: ", look::NOTABLE.bold());
                    lines.extend(at_most(hanging(vec![lead], &answer.note, width, look::PLAIN), 2));
                }
                return look::put_bottom(frame, area, lines);
            }
        };
        editor.view_at_bottom(frame, area, Span::styled(lead, look::KEY));
    }

    pub(super) fn options(&self, question: QuestionIndex) -> Options<'_> {
        let cursor = if question == self.focus { self.cursor } else { None };
        Options {
            question: &self.work.codebook.questions[question],
            reply: &self.form().replies()[question],
            cursor,
        }
    }

    fn applies(&self, question: QuestionIndex) -> bool {
        self.work.codebook.applies(question, self.form().replies()) == Applies::Yes
    }

    /// A line for each question, and every meaning for the one that has the focus.
    fn side_panel(&self, focus: QuestionIndex, width: u16) -> QuestionPanel {
        let mut panel = QuestionPanel::default();
        for question in self.work.codebook.positions() {
            if question == focus {
                let options = self.options(question);
                panel.append(hanging(
                    vec![self.tab(question, 24), " ".into()],
                    &options.wording(),
                    width,
                    look::STRONG,
                ));
                panel.append(options.explained(width));
            } else {
                panel.append(vec![self.folded(question, width.into())]);
            }
        }
        panel
    }

    fn folded(&self, position: QuestionIndex, width: usize) -> Line<'static> {
        let tab = self.tab(position, width / 2);
        let prompt = clipped(&self.work.codebook.questions[position].prompt, width - tab.width() - 1);
        vec![tab, " ".into(), Span::styled(prompt, look::QUIET)].into()
    }

    /// A question's name and its reply so far.
    fn tab(&self, position: QuestionIndex, width: usize) -> Span<'static> {
        let (question, reply) = (&self.work.codebook.questions[position], &self.form().replies()[position]);
        let (text, style) = match reply {
            _ if !self.applies(position) => (format!("({})", question.id), look::QUIET),
            _ if is_set(reply) => (format!("⚑ {}", question.id), look::NOTABLE.bold()),
            Reply::Given(_) if question.kind != Kind::Flag => {
                (format!("{}: {}", question.id, question.text(reply)), look::GOOD)
            }
            _ => (question.id.clone(), look::ACCENT),
        };
        let text = clipped(&text, width.saturating_sub(3));
        match position == self.focus {
            true => Span::styled(format!("▸ {text} "), look::HEADING.reversed()),
            false => Span::styled(format!("  {text} "), style),
        }
    }

    /// The questions in a row that starts late enough to hold the focused one.
    fn tabs(&self, width: u16) -> Line<'static> {
        let tabs: Vec<Span> = self.work.codebook.positions().map(|question| self.tab(question, 28)).collect();
        let focus = self.focus.index();
        let fits =
            |&first: &usize| tabs[first..=focus].iter().map(Span::width).sum::<usize>() <= width.into();
        let first = (0..focus).find(fits).unwrap_or(focus);
        [" ".into()].into_iter().chain(tabs[first..].iter().cloned()).chain([" ".into()]).collect()
    }
}
