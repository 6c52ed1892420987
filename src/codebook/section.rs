//! What a card shows, and how.

use serde::{Deserialize, Serialize};

use crate::text::FieldPath;

/// One field that cards show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SectionSpec {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub field: FieldPath,
    /// Show the field of this many preceding rows, in place of the row's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<usize>,
    /// Show the field of this many following rows, in place of the row's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<usize>,
    /// Go back or on only as far as rows share this field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<FieldPath>,
    /// `None` leaves it to the content.
    #[serde(default, rename = "as", skip_serializing_if = "Option::is_none")]
    pub shown_as: Option<ShownAs>,
    /// Background, which is not itself to be coded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub context: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ShownAs {
    Text,
    Markdown,
    Log,
    Chat,
    Diff,
    Json,
}

impl SectionSpec {
    /// The section that `--show FIELD` stands for.
    pub fn showing(field: FieldPath) -> Self {
        Self { title: None, field, before: None, after: None, within: None, shown_as: None, context: false }
    }

    pub fn heading(&self) -> &str {
        self.title.as_deref().unwrap_or(self.field.as_str())
    }

    pub fn shows_other_rows(&self) -> bool {
        self.before.is_some() || self.after.is_some()
    }

    pub fn is_context(&self) -> bool {
        self.context || self.shows_other_rows()
    }

    /// Whether both put the same text on a card, however they show it.
    pub fn has_same_text(&self, other: &Self) -> bool {
        *self == Self { shown_as: self.shown_as, context: self.context, ..other.clone() }
    }

    /// The rows that it shows, counted from the card's own, in the order of the file.
    pub fn offsets(&self) -> std::ops::RangeInclusive<isize> {
        match (self.before, self.after) {
            (Some(rows), _) => -(rows as isize)..=-1,
            (None, Some(rows)) => 1..=rows as isize,
            (None, None) => 0..=0,
        }
    }

    /// What tells one row's text from the next, where it shows several.
    pub fn row_label(&self, offset: isize) -> Option<String> {
        let side = if offset < 0 { "before" } else { "after" };
        (self.offsets().count() > 1).then(|| format!("({} {side})", offset.abs()))
    }

    /// The section's text, from each row's offset and text.
    pub fn join_rows(&self, rows: Vec<(isize, String)>) -> String {
        let labelled = |(offset, text)| match self.row_label(offset) {
            Some(label) => format!("{label}\n{text}"),
            None => text,
        };
        rows.into_iter().map(labelled).reduce(|all, next| all + "\n\n" + &next).unwrap_or_default()
    }

    /// Undoes [`Self::join_rows`].
    pub fn split_rows<'text>(&self, text: &'text str) -> Vec<(isize, &'text str)> {
        let mut rows: Vec<(isize, &str)> = Vec::new();
        let mut rest = text;
        for offset in self.offsets().rev() {
            let Some(label) = self.row_label(offset).map(|label| format!("\n\n{label}\n")) else { break };
            let parted =
                rest.strip_prefix(label.trim_start()).map(|own| ("", own)).or(rest.rsplit_once(&label));
            if let Some((earlier, own)) = parted {
                rows.push((offset, own));
                rest = earlier;
            }
        }
        if !rest.is_empty() || rows.is_empty() {
            rows.push((*self.offsets().start(), rest));
        }
        rows.reverse();
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_of_a_section_come_apart_as_they_were_joined() {
        let before = SectionSpec { before: Some(3), ..SectionSpec::showing("text".into()) };
        let after = SectionSpec { after: Some(2), ..SectionSpec::showing("text".into()) };
        let cases = [
            (&before, vec![(-3, "one\n\ntwo"), (-1, "three")], "(3 before)\none\n\ntwo\n\n(1 before)\nthree"),
            (&after, vec![(1, "a"), (2, "b")], "(1 after)\na\n\n(2 after)\nb"),
        ];
        for (spec, rows, text) in cases {
            assert_eq!(
                spec.join_rows(rows.iter().map(|&(offset, text)| (offset, text.into())).collect()),
                text
            );
            assert_eq!(spec.split_rows(text), rows);
        }
    }
}
