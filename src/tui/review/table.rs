//! Confusion tables with a cursor, from which a cell's cards are one key away.

use std::collections::{BTreeMap, BTreeSet};

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::codebook::{Kind, Question, QuestionIndex, Reply, Value};
use crate::model::Rater;
use crate::present::Tone;
use crate::study::Revealed;
use crate::text::{counted, one_line};
use crate::tui::keys::{Action, Scroll};
use crate::tui::look;
use crate::tui::widgets::menu::Outcome;
use crate::tui::widgets::wrap::{fitted, fitting, width_of, wrapped};
use crate::workflow::review::{Cell, Hiding};

/// A question, the rater of the rows and the rater of the columns.
type Pairing = (QuestionIndex, Rater, Rater);

pub struct Tables {
    pairings: Vec<Pairing>,
    open: usize,
    /// The positions, among the question's values, of those that either rater used.
    used: Vec<usize>,
    counts: BTreeMap<(usize, usize), usize>,
    /// Positions in `used`.
    cursor: (usize, usize),
}

impl Tables {
    /// Opens at `question`'s first table. `None` where there is nothing to tabulate.
    pub fn new(revealed: &Revealed, question: Option<QuestionIndex>) -> Option<Self> {
        let table = revealed.answer_table();
        let coders = || table.coders.indices().map(Rater::Coder);
        let mut pairings = Vec::new();
        for (position, asked) in revealed.codebook.numbered() {
            if matches!(asked.kind, Kind::Choice | Kind::Scale | Kind::Flag) {
                let pairs = coders().zip(1..).flat_map(|(a, next)| coders().skip(next).map(move |b| (a, b)));
                let rule = table.has_rule(position).then_some((Rater::Rule, Rater::Coders));
                pairings.extend(pairs.chain(rule).map(|(rows, columns)| (position, rows, columns)));
            }
        }
        pairings.first()?;
        let open = pairings.iter().position(|pairing| Some(pairing.0) == question).unwrap_or(0);
        let mut tables = Self { pairings, open, used: Vec::new(), counts: BTreeMap::new(), cursor: (0, 0) };
        tables.turn(0, revealed);
        Some(tables)
    }

    fn turn(&mut self, step: isize, revealed: &Revealed) {
        self.open = (self.open as isize + step).rem_euclid(self.pairings.len() as isize) as usize;
        let (question, rows, columns) = self.pairings[self.open];
        self.counts.clear();
        let table = revealed.answer_table();
        for card in table.cards() {
            let position = |rater: Rater| match table.rating(rater, card, question)? {
                Value::Flag(set) => Some(usize::from(*set)),
                value => value.options().first().copied(),
            };
            position(rows)
                .zip(position(columns))
                .into_iter()
                .for_each(|cell| *self.counts.entry(cell).or_default() += 1);
        }
        self.used = BTreeSet::from_iter(self.counts.keys().flat_map(|&(row, column)| [row, column]))
            .into_iter()
            .collect();
        let worst = self.counts.iter().max_by_key(|&(&(row, column), &count)| (row != column, count));
        let place = |value: usize| self.used.partition_point(|&used| used < value);
        self.cursor = worst.map_or((0, 0), |(&(row, column), _)| (place(row), place(column)));
    }

    fn count(&self, (row, column): (usize, usize)) -> usize {
        self.counts.get(&(self.used[row], self.used[column])).copied().unwrap_or(0)
    }

    fn value(&self, question: &Question, place: usize) -> Value {
        if question.kind == Kind::Flag {
            Value::Flag(self.used[place] == 1)
        } else {
            Value::Option(self.used[place])
        }
    }

    fn cell(&self, revealed: &Revealed) -> Option<Cell> {
        let (question, rows, columns) = self.pairings[self.open];
        let value = |place| self.value(&revealed.codebook.questions[question], place);
        (!self.used.is_empty()).then(|| Cell {
            question,
            row: (rows, value(self.cursor.0)),
            column: (columns, value(self.cursor.1)),
        })
    }

    pub fn update(&mut self, action: &Action, revealed: &Revealed) -> Outcome<Cell> {
        let last = self.used.len().saturating_sub(1);
        match action {
            Action::Scroll(scroll) => self.cursor.0 = scroll.moved(self.cursor.0, last, 10),
            Action::Previous => self.cursor.1 = Scroll::Lines(-1).moved(self.cursor.1, last, 0),
            Action::Next => self.cursor.1 = Scroll::Lines(1).moved(self.cursor.1, last, 0),
            Action::Tab => self.turn(1, revealed),
            Action::BackTab => self.turn(-1, revealed),
            Action::Enter => return self.cell(revealed).map_or(Outcome::Open, Outcome::Chosen),
            Action::Escape => return Outcome::Closed,
            _ => {}
        }
        Outcome::Open
    }

    pub fn view(&self, frame: &mut Frame, mut area: Rect, revealed: &Revealed, hiding: Hiding) {
        let ((question, rows, columns), width) = (self.pairings[self.open], look::inset(area).width);
        let question = &revealed.codebook.questions[question];
        let [rows, columns] = [rows, columns].map(|rater| rater_name(rater, revealed, hiding));
        let place = format!("table {} of {}", self.open + 1, self.pairings.len());
        let heading = format!("\n{}: {rows} down, {columns} across ({place})\n", question.id);
        look::put_top(frame, &mut area, wrapped(&heading, width, look::STRONG));
        let Some(cell) = self.cell(revealed) else {
            return look::put_top(
                frame,
                &mut area,
                wrapped("They have no card in common.", width, look::PLAIN),
            );
        };
        let sentence =
            format!("\n{}: {}", cell_text(&cell, revealed, hiding), counted(self.count(self.cursor), "card"));
        let sentence = wrapped(&sentence, width, look::NOTABLE.bold());
        let height = usize::from(area.height).saturating_sub(sentence.len() + 1);
        look::put_top(frame, &mut area, [self.grid(question, width.into(), height), sentence].concat());
    }

    /// The header and as many rows and columns around the cursor as fit.
    fn grid(&self, question: &Question, width: usize, height: usize) -> Vec<Line<'static>> {
        let size = self.used.len();
        let names: Vec<String> =
            (0..size).map(|place| question.text(&Reply::Given(self.value(question, place)))).collect();
        let most = self.counts.values().copied().max().unwrap_or(0);
        let longest = names.iter().map(|name| width_of(name)).max().unwrap_or(0).min(width / 4);
        let least = most.to_string().len() + 3;
        let column = ((width - longest - 1) / size).min(longest + 1).max(least);
        let window = |cursor: usize, room: usize| {
            let first = (cursor + 1).saturating_sub(room.max(1));
            first..size.min(first + room.max(1))
        };
        let across = window(self.cursor.1, (width - longest - 1) / column);
        let name_style = |is_here: bool| if is_here { look::HEADING } else { look::PLAIN };
        let mut header = Line::from(" ".repeat(longest + 1));
        header.extend(across.clone().map(|place| {
            // An ellipsis would take the letter that tells two names apart.
            let mut name = one_line(&names[place]);
            name.truncate(fitting(&name, column - 1));
            Span::styled(" ".repeat(column - width_of(&name)) + &name, name_style(place == self.cursor.1))
        }));
        let row = |row: usize| {
            let mut line = Line::from(Span::styled(
                fitted(&names[row], longest) + " ",
                name_style(row == self.cursor.0),
            ));
            line.extend(across.clone().map(|place| {
                let (count, is_here) = (self.count((row, place)), (row, place) == self.cursor);
                let tone = if row == place { Tone::Heat } else { Tone::Clash };
                let (text, style) = match count {
                    0 => ("·".to_owned(), look::QUIET),
                    _ => (count.to_string(), look::of_tone(tone(count as f64 / most as f64))),
                };
                match is_here {
                    true => Span::styled(format!("{:>column$}", format!("[{text}]")), look::SELECTED.bold()),
                    false => Span::styled(format!("{:>column$}", text + " "), style),
                }
            }));
            line
        };
        [header].into_iter().chain(window(self.cursor.0, height).map(row)).collect()
    }
}

fn rater_name(rater: Rater, revealed: &Revealed, hiding: Hiding) -> String {
    match rater {
        Rater::Coder(_) if hiding.names => "a coder".to_owned(),
        Rater::Coder(coder) => revealed.coders[coder].name.to_string(),
        Rater::Coders => "the agreeing coders".to_owned(),
        Rater::Rule => "the rule".to_owned(),
    }
}

/// Such as `poll by ann, restate by bob`.
pub fn cell_text(cell: &Cell, revealed: &Revealed, hiding: Hiding) -> String {
    let side = |(rater, value): &(Rater, Value)| {
        let value = revealed.codebook.questions[cell.question].text(&Reply::Given(value.clone()));
        format!("{value} by {}", rater_name(*rater, revealed, hiding))
    };
    format!("{}, {}", side(&cell.row), side(&cell.column))
}
