//! Sets out the answers that the reviewer may see.

use ratatui::text::{Line, Span};

use super::state::Review;
use crate::tui::look;
use crate::tui::widgets::page::Page;
use crate::tui::widgets::wrap::{at_most, fitted, hanging, width_of};
use crate::workflow::review::Opinion;

const HIDDEN: &str = "The answers are hidden until you give your own.";

impl Review {
    /// The answers to the open question, in at most `most_rows`.
    pub(super) fn answer_lines(&self, width: u16, most_rows: usize) -> Vec<Line<'static>> {
        if !self.work.may_see(self.current) {
            return hanging(Vec::new(), HIDDEN, width, look::NOTABLE);
        }
        let said = self.work.opinions(self.current);
        let column = |text: fn(&Opinion) -> &str, most: u16| {
            said.iter().map(|said| width_of(text(said))).max().unwrap_or(0).min(most.into())
        };
        let (names, replies) =
            (column(|said| &said.who, width / 5), column(|said| &said.reply, width * 2 / 5));
        let lines = said.iter().flat_map(|one| {
            let lead = vec![
                Span::styled(fitted(&one.who, names) + "  ", look::ACCENT),
                Span::styled(fitted(&one.reply, replies) + "  ", look::STRONG),
            ];
            at_most(hanging(lead, &one.remark, width, look::PLAIN), (most_rows / said.len()).max(1))
        });
        at_most(lines.collect(), most_rows)
    }

    /// The card, and after it every answer and note in full.
    pub(super) fn page(&self) -> Page {
        let card = self.current.0;
        let mut page = Page::default();
        if let Some(sections) = self.cards.as_ref().map(|cards| &cards[card.index()].sections) {
            page = self.card.page_of(sections, &self.work.revealed.codebook.sections);
            let lack = if sections.is_empty() { " The study holds no text for it." } else { "" };
            page.gap();
            page.line(&format!("This is row {}.{lack}", self.work.revealed.key[card].id), look::QUIET);
        }
        page.heading("All answers and notes");
        let questions = self.work.revealed.codebook.numbered();
        for (position, question) in questions {
            let said = self.work.opinions((card, position));
            let replies: Vec<String> =
                said.iter().map(|said| format!("{}: {}", said.who, said.reply)).collect();
            page.push(&format!("{}  ", question.id), look::STRONG);
            page.hang();
            page.line(&if said.is_empty() { "hidden".to_owned() } else { replies.join(" · ") }, look::PLAIN);
        }
        for said in self.work.opinions(self.current).iter().filter(|said| !said.remark.is_empty()) {
            page.push(&format!("{}  ", said.who), look::ACCENT);
            page.hang();
            page.line(&said.remark, look::PLAIN);
        }
        page
    }
}
