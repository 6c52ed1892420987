//! Draws the form, the command line that it amounts to and, where there is room, the file's fields.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::rows::{FormRow, ROWS, RowValue};
use super::state::{Form, FormOverlay};
use crate::tui::look;
use crate::tui::screen::Screen;
use crate::tui::widgets::list::GUTTER;
use crate::tui::widgets::wrap::{at_most, clipped, fitted, hanging, width_of, wrapped};

const NAMES: usize = 13;
const FLAGS: usize = 11;

impl Form {
    pub(super) fn draw(&mut self, frame: &mut Frame, whole: Rect) {
        if let Some(FormOverlay::Preview(coding)) = &mut self.overlay {
            return coding.view(frame, whole);
        }
        let mut area = whole;
        let width = look::inset(whole).width;
        look::title_bar(
            frame,
            &mut area,
            "New study",
            vec![Span::styled("● marks what is still needed", look::QUIET)],
            "",
        );
        let lines = self.lower_lines(width, usize::from(area.height) / 2);
        look::put_bottom(frame, &mut area, lines);
        look::rule(frame, look::take_bottom(&mut area, 1), Line::default());
        if let Some(width) = look::side_widths(area).next() {
            let [form, mut side] = look::side_by_side(frame, area, width - 8);
            let lines = self.field_lines(side.width - 2, side.height.into());
            look::put_top(frame, &mut side, lines);
            area = form;
        }
        let mut list = self.list.clone();
        let area = look::inset(area);
        list.view(frame, area, ROWS.len(), |position| {
            self.row_line(ROWS[position], usize::from(area.width) - GUTTER)
        });
        self.list = list;
        match (&mut self.overlay, self.progress) {
            (_, Some((done, total))) => {
                let width = look::popup_width(whole, 40);
                let bar = look::progress_bar(done as usize, total as usize, width.into());
                let inner = look::popup(frame, whole, "Reading the file", width, 1);
                frame.render_widget(Line::from_iter(bar), inner);
            }
            (Some(FormOverlay::Path(picker)), _) => picker.view(frame, whole),
            (Some(FormOverlay::Menu(menu)), _) => menu.view(frame, whole),
            (Some(FormOverlay::Prompt(_, prompt)), _) => prompt.view(frame, whole),
            _ => {}
        }
    }

    fn row_line(&self, row: FormRow, width: usize) -> Line<'static> {
        let (text, style) = match self.shown(row) {
            RowValue::Set(text) => (text, look::PLAIN),
            RowValue::Usual(text) => (text, look::QUIET),
            RowValue::Lacking(what) => (format!("● {what}"), look::NOTABLE.bold()),
        };
        let name = match row {
            FormRow::Preview | FormRow::Draw => {
                Span::styled(fitted(&format!("[ {} ]", row.name()), NAMES), look::KEY)
            }
            _ => Span::styled(fitted(row.name(), NAMES), look::STRONG),
        };
        let flags = if width >= 70 { FLAGS } else { 0 };
        let flag = Span::styled(format!("{:>flags$}", if flags == 0 { "" } else { row.flag() }), look::QUIET);
        Line::from(vec![name, Span::styled(fitted(&text, width - NAMES - flags), style), flag])
    }

    /// A message, or else what the row is for and the command line.
    fn lower_lines(&self, width: u16, most: usize) -> Vec<Line<'static>> {
        if let Some(notice) = &self.notice {
            return at_most(notice.lines(width), most);
        }
        let mut lines = wrapped(self.row().purpose(), width, look::PLAIN);
        lines.resize(lines.len().max(2), Line::default());
        if self.survey.is_some() && self.codebook.is_some() {
            lines.extend(hanging(
                vec![Span::styled("$ ", look::QUIET)],
                &self.request.command_line(),
                width,
                look::ACCENT,
            ));
        }
        lines.resize(lines.len().max(5), Line::default());
        at_most(lines, most)
    }

    fn field_lines(&self, width: u16, height: usize) -> Vec<Line<'static>> {
        let fields = self.fields();
        let column = fields
            .iter()
            .map(|field| width_of(field.path.as_str()))
            .max()
            .unwrap_or(0)
            .min(usize::from(width) / 3);
        let each = (height.saturating_sub(1) / fields.len().max(1)).clamp(1, 3);
        let lines = fields.iter().take(height).flat_map(|field| {
            let examples =
                field.examples.iter().map(String::as_str).chain(field.examples.is_empty().then_some(""));
            examples.take(each).enumerate().map(|(position, example)| {
                let name = if position == 0 { field.path.as_str() } else { "" };
                let example = clipped(example, usize::from(width) - column - 2);
                Line::from(vec![Span::styled(fitted(name, column) + "  ", look::ACCENT), example.into()])
            })
        });
        at_most(
            [Line::styled("Fields, with example values", look::STRONG)].into_iter().chain(lines).collect(),
            height,
        )
    }
}
