//! Puts a card's sections in the order of time, with each call beside its result.

use serde_json::Value;

use super::chat::ToolResult;
use super::detect::{SectionContent, read_content};
use super::{outline, pictures};
use crate::codebook::SectionSpec;
use crate::study::Section;
use crate::text::readable;

/// What stands under one heading.
#[derive(Debug, PartialEq)]
pub struct CardPart<'card> {
    pub title: String,
    pub role: SectionRole,
    pub contents: Vec<SectionContent<'card>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionRole {
    ToCode,
    Context,
}

/// The text that one row gave to one section.
struct RowText<'card> {
    section: &'card Section,
    spec: Option<&'card SectionSpec>,
    role: SectionRole,
    /// How many rows after the card's own that row is.
    offset: isize,
    text: &'card str,
}

/// The codebook's entry for each section. A card keeps only titles, so they pair by title.
fn specs_of<'book>(sections: &[Section], specs: &'book [SectionSpec]) -> Vec<Option<&'book SectionSpec>> {
    let mut unused: Vec<&SectionSpec> = specs.iter().collect();
    let spec_of = |section: &Section| {
        let position = unused.iter().position(|spec| spec.heading() == section.title)?;
        Some(unused.remove(position))
    };
    sections.iter().map(spec_of).collect()
}

/// What each section is for. On a card that has nothing but context, that is what is to be coded.
pub fn section_roles(sections: &[Section], specs: &[SectionSpec]) -> Vec<SectionRole> {
    let specs = specs_of(sections, specs);
    let is_context = |spec: &Option<&SectionSpec>| spec.is_some_and(SectionSpec::is_context);
    let has_own = !specs.iter().all(is_context);
    specs
        .iter()
        .map(|spec| if has_own && is_context(spec) { SectionRole::Context } else { SectionRole::ToCode })
        .collect()
}

pub fn parts_of<'card>(sections: &'card [Section], specs: &'card [SectionSpec]) -> Vec<CardPart<'card>> {
    let mut parts: Vec<CardPart> = Vec::new();
    let mut last_offset = 0;
    for piece in pieces_in_order(sections, specs) {
        let is_same_row = last_offset == piece.offset;
        let mut above = parts.last_mut().filter(|above| is_same_row && above.role == piece.role);
        if above.as_mut().is_some_and(|above| take_results(above, &piece)) {
            continue;
        }
        let content =
            read_content(&piece.section.title, piece.text, piece.spec.and_then(|spec| spec.shown_as));
        match (above, content) {
            (_, SectionContent::Empty) if piece.role == SectionRole::Context => continue,
            // A neighbouring step's words and calls make one fold.
            (Some(above), calls @ SectionContent::Calls(_)) if piece.offset != 0 => {
                above.contents.push(calls)
            }
            (_, content) => {
                parts.push(CardPart { title: piece.title(), role: piece.role, contents: vec![content] })
            }
        }
        last_offset = piece.offset;
    }
    parts
}

/// Earlier rows come before all that is to be coded, and later rows last.
fn pieces_in_order<'card>(sections: &'card [Section], specs: &'card [SectionSpec]) -> Vec<RowText<'card>> {
    let described = sections.iter().zip(specs_of(sections, specs)).zip(section_roles(sections, specs));
    let mut pieces = Vec::new();
    let mut leading = None;
    for ((section, spec), role) in described {
        if role == SectionRole::ToCode || spec.is_some_and(|spec| spec.before.is_some()) {
            leading.get_or_insert(pieces.len());
        }
        let texts =
            spec.map_or_else(|| vec![(0, section.text.as_str())], |spec| spec.split_rows(&section.text));
        pieces.extend(texts.into_iter().map(|(offset, text)| RowText { section, spec, role, offset, text }));
    }
    pieces[leading.unwrap_or(0)..].sort_by_key(|piece| piece.offset);
    pieces
}

impl RowText<'_> {
    fn title(&self) -> String {
        let title = &self.section.title;
        match self.spec.and_then(|spec| spec.row_label(self.offset)) {
            Some(label) => format!("{title} {label}"),
            None => title.clone(),
        }
    }
}

/// Gives the calls that end `part` their results, if `piece` lists one for each. Returns whether it did.
fn take_results(part: &mut CardPart, piece: &RowText) -> bool {
    let Some(SectionContent::Calls(calls)) = part.contents.last_mut() else { return false };
    let field = piece.spec.map_or(piece.section.title.as_str(), |spec| spec.field.as_str()).to_lowercase();
    let names_results =
        ["result", "output", "observation", "response"].iter().any(|word| field.contains(word));
    if !names_results || calls.iter().any(|call| call.result.is_some()) {
        return false;
    }
    match outline::parse(&pictures::named(piece.text)) {
        Some(Value::Array(results)) if results.len() == calls.len() => {
            for (call, result) in calls.iter_mut().zip(&results) {
                call.result = Some(ToolResult::new(&readable(result)));
            }
            true
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codebook::Codebook;
    use crate::text::Place;

    #[test]
    fn context_that_a_codebook_lists_last_is_read_first_and_row_by_row() {
        let source = r#"
            section = [
                { title = "Step", field = "text" }, { title = "Calls", field = "tools" },
                { title = "Results", field = "results" }, { title = "Next", field = "text", after = 1 },
                { title = "Earlier", field = "text", before = 2 }, { title = "Earlier calls", field = "tools", before = 2 },
            ]
            question = [{ id = "odd", type = "flag" }]"#;
        let codebook = Codebook::parse(source, &Place::file("book.toml")).unwrap();
        let texts = [
            "Now",
            "- name: Bash\n  input: ls",
            "- (error) denied",
            "Then",
            "(1 before)\nJust now",
            "(2 before)\n- name: Read\n  input: a\n\n(1 before)\n- name: Read\n  input: b",
        ];
        let section =
            |(spec, text): (&SectionSpec, &str)| Section { title: spec.heading().into(), text: text.into() };
        let sections: Vec<Section> = codebook.sections.iter().zip(texts).map(section).collect();
        let parts = parts_of(&sections, &codebook.sections);
        let outline: Vec<_> =
            parts.iter().map(|part| (part.title.as_str(), part.role, part.contents.len())).collect();
        let expected = [
            ("Earlier calls (2 before)", SectionRole::Context, 1),
            ("Earlier (1 before)", SectionRole::Context, 2),
            ("Step", SectionRole::ToCode, 1),
            ("Calls", SectionRole::ToCode, 1),
            ("Next", SectionRole::Context, 1),
        ];
        assert_eq!(outline, expected);
        let SectionContent::Calls(calls) = &parts[3].contents[0] else { panic!("{:?}", parts[3]) };
        assert_eq!(calls[0].result, Some(ToolResult { text: "denied".into(), is_error: true }));
    }
}
