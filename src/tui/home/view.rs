//! Draws the ways to start, and the recent studies with their progress.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::state::{Home, Listed, Overlay, STARTS};
use crate::study::Status;
use crate::tui::keys::{Binding, Mode};
use crate::tui::look;
use crate::tui::widgets::list::GUTTER;
use crate::tui::widgets::seats::seat_lines;
use crate::tui::widgets::wrap::{at_most, clipped, fitted, width_of, wrapped};
use crate::workflow::seats::Overview;

const PURPOSE: &str = "Draw a sample, have it coded blind, and see how far the coders agree.";
const BAR: usize = 12;

impl Home {
    pub(super) fn draw(&mut self, frame: &mut Frame, whole: Rect) {
        let (mut area, width) = (whole, look::inset(whole).width);
        look::title_bar(
            frame,
            &mut area,
            "blindcode",
            vec![Span::styled(env!("CARGO_PKG_VERSION"), look::QUIET)],
            "",
        );
        look::put_top(frame, &mut area, wrapped(&format!("\n{PURPOSE}\n"), width, look::PLAIN));
        let notice = self.notice.iter().flat_map(|notice| notice.lines(width)).collect();
        look::put_bottom(frame, &mut area, at_most(notice, usize::from(whole.height) / 3));
        if let Some(listed) = self.selected() {
            let lines = at_most(details(listed, width), usize::from(area.height) / 3);
            look::put_bottom(frame, &mut area, lines);
            look::rule(frame, look::take_bottom(&mut area, 1), Line::default());
        }
        self.view_list(frame, look::inset(area));
        match &mut self.overlay {
            Some(Overlay::Study(menu)) => menu.view(frame, whole),
            Some(Overlay::Seats(menu)) => menu.view(frame, whole),
            Some(Overlay::Coder(prompt) | Overlay::NewCoder(prompt)) => prompt.view(frame, whole),
            Some(Overlay::Path(picker)) => picker.view(frame, whole),
            None => {}
        }
    }

    fn view_list(&mut self, frame: &mut Frame, area: Rect) {
        let room = usize::from(area.width) - GUTTER;
        let names = self.studies.iter().map(|listed| width_of(&look::short_name(&listed.folder)));
        let column = names.max().unwrap_or(0).min(room / 3).max(11);
        let mut lines = Vec::from(STARTS.map(|(action, name, purpose)| {
            Line::from(vec![
                Span::styled(Binding::key_for(Mode::Home, &action) + " ", look::KEY),
                Span::styled(fitted(name, column), look::STRONG),
                Span::styled(clipped(purpose, room - column - 2), look::QUIET),
            ])
        }));
        if !self.studies.is_empty() {
            lines.extend([Line::default(), Span::styled("Recent studies", look::HEADING).into()]);
        }
        self.list.selected = self.row + if self.row < STARTS.len() { 0 } else { lines.len() - STARTS.len() };
        lines.extend(self.studies.iter().map(|listed| study_line(listed, column, room)));
        self.list.view(frame, area, lines.len(), |row| lines[row].clone());
    }
}

fn study_line(listed: &Listed, column: usize, room: usize) -> Line<'static> {
    let mut line = Line::from(fitted(&look::short_name(&listed.folder), column) + "  ");
    let Ok(Overview { title, status }) = &listed.progress else {
        line.push_span(Span::styled("cannot be opened", look::BAD));
        return line;
    };
    let (answered, assigned) =
        status.seats.iter().fold((0, 0), |sum, seat| (sum.0 + seat.answered, sum.1 + seat.assigned));
    line.extend(look::progress_bar(answered, assigned, BAR.min(room / 8)));
    line.push_span(standing(status, answered, assigned));
    line.push_span(Span::styled(clipped(title, room.saturating_sub(line.width()).max(1)), look::QUIET));
    line
}

fn standing(status: &Status, answered: usize, assigned: usize) -> Span<'static> {
    let sealed = status.seats.len() - status.waiting().count();
    match status.is_finished() {
        true => Span::styled(fitted(" ✓ finished", 28), look::GOOD),
        false => fitted(
            &format!(
                " {}% coded, {sealed} of {} sealed",
                answered * 100 / assigned.max(1),
                status.seats.len()
            ),
            28,
        )
        .into(),
    }
}

fn details(listed: &Listed, width: u16) -> Vec<Line<'static>> {
    let mut lines = at_most(wrapped(&listed.folder.display().to_string(), width, look::QUIET), 2);
    lines.extend(match &listed.progress {
        Ok(Overview { status, .. }) => {
            let notices =
                status.notices.iter().flat_map(|notice| wrapped(&notice.to_string(), width, look::NOTABLE));
            seat_lines(status, width).into_iter().chain(notices).collect()
        }
        Err(error) => wrapped(&error.brief(), width, look::BAD),
    });
    lines
}
