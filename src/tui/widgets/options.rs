//! A question's options, as a compact grid or with every meaning, and the keys that pick them.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};

use super::menu::Menu;
use super::wrap::{at_most, clipped, hanging, width_of, wrapped};
use crate::codebook::{Kind, Question, Reply, Value};
use crate::tui::keys::Action;
use crate::tui::look;

/// The columns before an option's id: the mark of a chosen one, its key and a space.
const LEAD: usize = 3;
const LONGEST_ID: usize = 36;

/// Whether a key is plainly meant for the question, and so is not free to scroll.
pub fn takes_key(question: &Question, key: char) -> bool {
    question.kind == Kind::Text || question.options.iter().any(|option| option.key == Some(key))
}

/// The reply that a key gives, on top of `current`. An exact key wins over one in another case.
pub fn reply_for_key(question: &Question, current: &Reply, key: char) -> Option<Reply> {
    if question.kind == Kind::Flag {
        let set = ['n', 'y'].iter().position(|&known| known == key.to_ascii_lowercase())?;
        return Some(Reply::Given(Value::Flag(set == 1)));
    }
    let find =
        |same: &dyn Fn(char) -> bool| question.options.iter().position(|option| option.key.is_some_and(same));
    let option =
        find(&|known| known == key).or_else(|| find(&|known| known.to_lowercase().eq(key.to_lowercase())))?;
    Some(reply_for_option(question, current, option))
}

/// The option itself, or for labels, `current` with that one toggled.
pub fn reply_for_option(question: &Question, current: &Reply, option: usize) -> Reply {
    if question.kind != Kind::Labels {
        return Reply::Given(Value::Option(option));
    }
    let mut labels = chosen(current).to_vec();
    match labels.binary_search(&option) {
        Ok(position) => drop(labels.remove(position)),
        Err(position) => labels.insert(position, option),
    }
    Reply::Given(Value::Labels(labels))
}

pub fn chosen(reply: &Reply) -> &[usize] {
    reply.value().map_or(&[], Value::options)
}

/// Every option by name, which reaches those that have no key.
pub fn picker<T: Clone>(question: &Question, value: impl Fn(usize) -> T) -> Menu<T> {
    let items = question.options.iter().zip(0..);
    Menu::picker(
        question.wording(),
        items.map(|(option, at)| (option.id.clone(), option.means.clone(), value(at))),
    )
}

/// Lines about questions, with the places in them that can be clicked.
#[derive(Default)]
pub struct QuestionPanel {
    lines: Vec<Line<'static>>,
    /// Each one's line, its columns, and what a click on it means.
    buttons: Vec<(usize, Range<usize>, Action)>,
}

impl From<Vec<Line<'static>>> for QuestionPanel {
    fn from(lines: Vec<Line<'static>>) -> Self {
        Self { lines, buttons: Vec::new() }
    }
}

impl QuestionPanel {
    pub fn height(&self) -> usize {
        self.lines.len()
    }

    pub fn append(&mut self, other: impl Into<Self>) {
        let other = other.into();
        let above = self.height();
        self.buttons
            .extend(other.buttons.into_iter().map(|(line, columns, action)| (above + line, columns, action)));
        self.lines.extend(other.lines);
    }

    /// Only a cell's key and name can be clicked, so that a click to focus the window seldom answers.
    fn add_button(&mut self, column: usize, cell: &[Span], action: Action) {
        let width: usize = cell[..cell.len() - 1].iter().map(Span::width).sum();
        self.buttons.push((self.height(), column..column + width, action));
    }

    /// Draws it, and returns where its buttons are.
    pub fn view(self, frame: &mut Frame, area: Rect) -> Vec<(Rect, Action)> {
        frame.render_widget(Text::from(self.lines), area);
        let in_view = self.buttons.into_iter().filter(|(line, ..)| *line < area.height.into());
        let placed = |(line, columns, action): (usize, Range<usize>, Action)| {
            let button =
                Rect::new(area.x + columns.start as u16, area.y + line as u16, columns.len() as u16, 1);
            (button.intersection(area), action)
        };
        in_view.map(placed).collect()
    }
}

/// A question as it stands on the screen.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub question: &'a Question,
    pub reply: &'a Reply,
    /// The option that has been stepped to.
    pub cursor: Option<usize>,
}

impl Options<'_> {
    /// The option whose meaning the compact form shows.
    fn focused(&self) -> usize {
        self.cursor.or(chosen(self.reply).first().copied()).unwrap_or(0)
    }

    /// The cursor after a step, which starts from the option whose meaning is shown.
    pub fn stepped(&self, step: isize) -> Option<usize> {
        let step = if self.cursor.is_none() && step > 0 { 0 } else { step };
        (self.focused() as isize + step)
            .checked_rem_euclid(self.question.options.len() as isize)
            .map(|at| at as usize)
    }

    /// The prompt, with how to answer where that is not plain.
    pub fn wording(&self) -> String {
        let how = match self.question.kind {
            Kind::Flag => "",
            Kind::Labels => " (any number, then Enter)",
            _ if !self.question.is_required() => " (optional)",
            _ => "",
        };
        // Without a prompt there is only the id, which the screen shows already.
        let prompt = match self.question.prompt.as_str() {
            "" if self.question.kind.has_options() => "Which applies?",
            _ => self.question.wording(),
        };
        format!("{prompt}{how}")
    }

    /// The prompt and the options for a screen of `height` rows, with every meaning if that takes
    /// no more than `room`.
    pub fn panel(&self, width: u16, height: usize, room: usize) -> QuestionPanel {
        let mut panel =
            QuestionPanel::from(at_most(wrapped(&self.wording(), width, look::STRONG), height.div_ceil(8)));
        let explained = self.explained(width);
        if panel.height() + explained.height() <= room {
            panel.append(explained);
        } else {
            panel.append(self.grid(width, (height / 4).max(2)));
            // Until the coder steps to an option, its meaning gets a single row.
            let rows = if self.cursor.is_some() { height.div_ceil(8) } else { 1 };
            let mut meaning = at_most(self.meaning(width), rows);
            if !meaning.is_empty() {
                meaning.resize(rows, Line::default());
            }
            panel.append(meaning);
        }
        panel
    }

    fn id_width(&self) -> usize {
        self.question.options.iter().map(|option| width_of(&option.id)).max().unwrap_or(0).min(LONGEST_ID)
    }

    /// The mark, the key, the name and the space after it.
    fn option_cell(&self, position: usize, width: usize) -> Vec<Span<'static>> {
        let option = &self.question.options[position];
        let (mark, style) = match chosen(self.reply).contains(&position) {
            true => ("✓", look::GOOD.bold()),
            false => (" ", look::STRONG),
        };
        let name = clipped(&option.id, width);
        let space = " ".repeat(width.saturating_sub(width_of(&name)) + 1);
        vec![
            Span::styled(mark, style),
            Span::styled(format!("{} ", option.key.unwrap_or(':')), look::KEY),
            Span::styled(name, if self.cursor == Some(position) { style.reversed() } else { style }),
            space.into(),
        ]
    }

    /// What stands in for options where a question has none.
    fn bare(&self, width: u16) -> QuestionPanel {
        let lines = match (self.question.kind, self.reply.value()) {
            (Kind::Flag, Some(Value::Flag(true))) => vec![flag_line("✓", "yes", look::GOOD.bold())],
            (Kind::Flag, Some(_)) => vec![flag_line(" ", "no", look::STRONG)],
            (Kind::Flag, None) => vec![Line::styled("Press y or n.", look::QUIET)],
            (_, Some(_)) => {
                let text = clipped(&self.question.text(self.reply), usize::from(width).saturating_sub(2));
                vec![Line::styled(format!("✓ {text}"), look::GOOD.bold())]
            }
            (_, None) => {
                wrapped(&format!("Type {}, then Enter.", self.question.expects()), width, look::QUIET)
            }
        };
        lines.into()
    }

    /// The options in columns, in at most `most_rows` rows around the focused one.
    fn grid(&self, width: u16, most_rows: usize) -> QuestionPanel {
        let count = self.question.options.len();
        if count == 0 {
            return self.bare(width);
        }
        let id_width = self.id_width().min(usize::from(width).saturating_sub(LEAD + 1));
        let cell_width = id_width + LEAD + 1;
        let rows = count.div_ceil(((usize::from(width) + 1) / cell_width).max(1));
        let columns = count.div_ceil(rows);
        let shown = if rows <= most_rows { rows } else { most_rows.saturating_sub(1).max(1) };
        let first = (self.focused() / columns / shown * shown).min(rows - shown);
        let mut panel = QuestionPanel::default();
        for row in first..first + shown {
            let mut line = Line::default();
            for position in row * columns..count.min((row + 1) * columns) {
                let cell = self.option_cell(position, id_width);
                panel.add_button(position % columns * cell_width, &cell, Action::Pick(position));
                line.extend(cell);
            }
            panel.lines.push(line);
        }
        if shown < rows {
            panel.lines.push(Line::styled(format!(" {count} options in all; : lists them"), look::NOTABLE));
        }
        panel
    }

    /// The focused option's meaning, if any option has one.
    fn meaning(&self, width: u16) -> Vec<Line<'static>> {
        if self.question.options.iter().all(|option| option.means.is_empty()) {
            return Vec::new();
        }
        let option = &self.question.options[self.focused()];
        let lead = Span::styled(format!("{}: ", clipped(&option.id, usize::from(width) / 3)), look::STRONG);
        hanging(vec![lead], option.means.trim(), width, look::PLAIN)
    }

    /// Each option with its meaning.
    pub fn explained(&self, width: u16) -> QuestionPanel {
        if self.question.options.iter().all(|option| option.means.is_empty()) {
            return self.grid(width, usize::MAX);
        }
        let id_width = self.id_width().min(usize::from(width) / 2);
        let mut panel = QuestionPanel::default();
        for (position, option) in self.question.options.iter().enumerate() {
            let cell = self.option_cell(position, id_width);
            panel.add_button(0, &cell, Action::Pick(position));
            panel.append(hanging(cell, option.means.trim(), width, look::PLAIN));
        }
        panel
    }
}

fn flag_line(mark: &'static str, value: &'static str, style: Style) -> Line<'static> {
    let value = Span::styled(format!("{mark} {value}"), style);
    vec![value, Span::styled("  (y or n)", look::QUIET)].into()
}
