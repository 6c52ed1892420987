//! Draws the lines that the `report` command prints.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::state::{Overlay, ReportScreen};
use crate::present::{Detail, Presentable, Tone, lay_out};
use crate::text::counted;
use crate::tui::look;
use crate::tui::widgets::page::Page;

const MOST_COLUMNS: u16 = 132;

impl ReportScreen {
    pub(super) fn draw(&mut self, frame: &mut Frame, whole: Rect) {
        let (mut area, width) = (whole, look::inset(whole).width);
        let detail = if self.detail == Detail::Full { "in full" } else { "in short" };
        let mut details = vec![Span::raw(detail)];
        if self.unruled > 0 {
            let text = format!("  {} to rule on: press v", counted(self.unruled, "disagreement"));
            details.push(Span::styled(text, look::NOTABLE));
        }
        look::title_bar(frame, &mut area, "Report", details, &look::short_name(&self.folder));
        look::put_bottom(
            frame,
            &mut area,
            self.notice.iter().flat_map(|notice| notice.lines(width)).collect(),
        );
        if self.laid_out.replace(width) != Some(width) {
            self.pager.replace(self.page(width.min(MOST_COLUMNS)));
        }
        self.pager.view(frame, area, Line::default());
        match &mut self.overlay {
            Some(Overlay::Menu(menu)) => menu.view(frame, whole),
            Some(Overlay::Path(prompt, _)) => prompt.view(frame, whole),
            None => {}
        }
    }

    fn page(&self, width: u16) -> Page {
        let mut page = Page::default();
        for line in lay_out(&self.report.document(self.detail), width.into()) {
            if line.first().is_some_and(|span| span.tone == Tone::Heading) {
                page.landmark();
            }
            line.iter().for_each(|span| page.push(&span.text, look::of_tone(span.tone)));
            page.line("", look::PLAIN);
        }
        page
    }
}
