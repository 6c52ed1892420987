//! One question's section, and the sentence that answers it.

use crate::analysis::{About, QuestionReport, Target};
use crate::present::document::{Cell, Finding};
use crate::present::wording::{Notation, cards};
use crate::text::{counted, percent};

/// How much a document says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    Short,
    /// With the Method paragraph, for pasting into a paper.
    Paper,
    Full,
}

/// One question, while its section is being written.
pub(super) struct QuestionSection<'a> {
    pub about: &'a About,
    pub id: &'a str,
    pub question: &'a QuestionReport,
    pub lead: &'a Target,
    /// The question that the report opens with.
    pub is_main: bool,
    pub detail: Detail,
}

impl QuestionSection<'_> {
    pub fn is_full(&self) -> bool {
        self.detail == Detail::Full
    }

    pub fn subject(&self) -> &str {
        self.question.subject(self.id, self.lead)
    }

    pub fn answer(&self) -> Finding {
        let (question, base) = (self.question, self.about.main_base());
        let name = self.lead.name_under(question.kind);
        let share = question.overall.get(self.lead).expect("the lead is one of the shares");
        let scope = match (&question.when, &question.applies) {
            (Some(_), Some(_)) => " where it applies",
            (None, Some(_)) => " in scope",
            (_, None) => "",
        };
        let mut claim = match Notation::of(self.lead).cell(share.main()) {
            Cell::Figure(value, interval) => {
                let of = if *self.lead == Target::Mean { "over" } else { "of" };
                let interval = interval.map(|(low, high)| format!(" ({low} to {high})")).unwrap_or_default();
                format!("{name}: {value} {of} {base}{scope}{interval}")
            }
            undefined => format!("{name}: no estimate ({})", undefined.text()),
        };
        if let Some(total) = share.total.filter(|total| share.weighted.is_none() && total.value().is_some()) {
            claim += &format!(
                ", or {} of {}",
                Notation::Rows.text(total),
                counted(self.about.rows.unwrap_or_default() - self.about.unreachable_rows, "row")
            );
        }
        claim += &self.coverage().unwrap_or_default();
        let coders = counted(self.about.active_coders().count() - question.left_out.len(), "coder");
        let support = format!(
            "{}, {coders}{}",
            cards(question.overall.cards),
            self.agreement_in_brief().unwrap_or_default()
        );
        Finding { question: self.id.to_owned(), claim, support }
    }

    /// Which part of the population a recode's figures are for.
    fn coverage(&self) -> Option<String> {
        let excluded = self.about.excluded.as_ref()?;
        let (part, whole) = match (excluded.of_weight, &self.about.draw_weight) {
            (Some(part), Some(weight)) => (part, weight.as_str()),
            _ => (excluded.of_rows?, "rows"),
        };
        Some(format!("; this covers {} of all {whole}", percent(1.0 - part)))
    }

    fn agreement_in_brief(&self) -> Option<String> {
        let level = Some(&self.question.agreement.as_ref()?.overall).filter(|level| level.cards > 0)?;
        let leading = level.leading(self.about);
        let (name, figure) = leading.headline();
        let value = figure.value().map_or("undefined".into(), |value| name.unit().value(value));
        let mut text =
            format!("; agreement {}, {} {value}", Notation::Percent.brief(leading.raw()), name.name());
        if level.cards as f64 != self.question.overall.cards {
            text += &format!(" on {}", counted(level.cards, "card"));
        }
        match level.weighted(self.about) {
            Some(_) => text += ", weighted by the design",
            None if self.about.unequal_parts => text += ", on these cards",
            None => {}
        }
        Some(text)
    }
}
