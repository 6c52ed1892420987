//! The coders' answers as the reviewer may see them. Whatever shows one goes through here.

use ratatui::text::{Line, Span};

use super::state::{Review, Spot};
use crate::codebook::Reply;
use crate::model::CoderIndex;
use crate::tui::look;
use crate::tui::widgets::card::push_sections;
use crate::tui::widgets::page::Page;
use crate::tui::widgets::wrap::{at_most, fitted, hanging, width_of};
use crate::workflow::review::coder_order;

const HIDDEN: &str = "The answers are hidden until you give your own.";

/// One voice on one question.
pub(super) struct Said {
    pub who: String,
    pub reply: String,
    /// Flags and note, or a ruling's reason.
    pub remark: String,
}

impl Review {
    /// The coders who answered the card.
    pub(super) fn coders_said(&self, (card, question): Spot) -> Vec<Said> {
        let codebook = &self.revealed.codebook;
        let said = |(coder, who): (CoderIndex, String)| {
            let mut answer = self.revealed.coders[coder].answers[card].as_ref()?.answer.clone();
            // A flag is the answer to a question too.
            let unseen = answer
                .replies
                .iter_mut()
                .zip(codebook.numbered())
                .filter(|&(_, (other, _))| !self.may_see((card, other)));
            unseen.for_each(|(reply, _)| *reply = Reply::Missing);
            let reply = match &answer.replies[question] {
                Reply::Missing => "(no answer)".to_owned(),
                reply => codebook.questions[question].text(reply),
            };
            Some(Said { who, reply, remark: look::marks(codebook, &answer).join(" ") })
        };
        let coders = coder_order(&self.revealed, card, self.hiding.names).into_iter();
        coders.filter(|_| self.may_see((card, question))).filter_map(said).collect()
    }

    /// The coders, then the rule, then the ruling.
    fn all_said(&self, spot: Spot) -> Vec<Said> {
        let question = &self.revealed.codebook.questions[spot.1];
        let rule = Some(self.revealed.key[spot.0].rule(question))
            .filter(|rule| rule.value().is_some() && self.may_see(spot));
        let rule = rule.map(|rule| Said {
            who: "(rule)".to_owned(),
            reply: question.text(&rule),
            remark: String::new(),
        });
        let ruling = self.ruling(spot).map(|ruling| Said {
            who: "✓ ruling".to_owned(),
            reply: question.text(&ruling.reply),
            remark: format!(
                "by {}{}{}",
                ruling.reviewer,
                if ruling.reason.is_empty() { "" } else { ": " },
                ruling.reason
            ),
        });
        self.coders_said(spot).into_iter().chain(rule).chain(ruling).collect()
    }

    /// The answers to the open question, in at most `most_rows`.
    pub(super) fn answer_lines(&self, width: u16, most_rows: usize) -> Vec<Line<'static>> {
        if !self.may_see(self.spot) {
            return hanging(Vec::new(), HIDDEN, width, look::NOTABLE);
        }
        let said = self.all_said(self.spot);
        let column = |text: fn(&Said) -> &str, most: u16| {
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
        let (card, mut page) = (self.spot.0, Page::default());
        if let Some(sections) = self.cards.as_ref().map(|cards| &cards[card.index()].sections) {
            push_sections(&mut page, sections);
            let lack = if sections.is_empty() { " The study holds no text for it." } else { "" };
            page.gap();
            page.line(&format!("This is row {}.{lack}", self.revealed.key[card].id), look::QUIET);
        }
        page.heading("All answers and notes");
        let questions = self.revealed.codebook.numbered();
        for (position, question) in questions {
            let said = self.all_said((card, position));
            let replies: Vec<String> =
                said.iter().map(|said| format!("{}: {}", said.who, said.reply)).collect();
            page.push(&format!("{}  ", question.id), look::STRONG);
            page.hang();
            page.line(&if said.is_empty() { "hidden".to_owned() } else { replies.join(" · ") }, look::PLAIN);
        }
        for said in self.all_said(self.spot).iter().filter(|said| !said.remark.is_empty()) {
            page.push(&format!("{}  ", said.who), look::ACCENT);
            page.hang();
            page.line(&said.remark, look::PLAIN);
        }
        page
    }
}
