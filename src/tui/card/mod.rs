//! A card on the screen, with each section set as what it is.

mod chat;
mod diff;
mod json;
mod log;
mod markdown;
mod pane;
mod table;

use std::ops::Range;

pub use markdown::push_guide;
pub use pane::{CardPane, Placement};

use super::look;
use super::widgets::page::{FoldLabel, Page, own_indent};
use crate::codebook::SectionSpec;
use crate::content::{CardPart, SectionContent, SectionRole, parts_of};
use crate::study::Section;

/// How many rows stay in view of the context that leads straight to what is to be coded.
const LEAD_UP_ROWS: usize = 3;
/// A section no longer than this does not keep the card from opening further down.
const BRIEF_BYTES: usize = 300;

/// Bytes of a page that the first screen should hold, and how much that matters.
type Highlights = Vec<(Range<usize>, f32)>;

fn push_card(page: &mut Page, sections: &[Section], specs: &[SectionSpec]) {
    let parts = parts_of(sections, specs);
    let first_own = parts.iter().position(|part| part.role == SectionRole::ToCode).unwrap_or(0);
    let mut part_above: Option<Range<usize>> = None;
    let mut is_lead_taken = false;
    for (position, part) in parts.iter().enumerate() {
        let start = page.end();
        if part.role == SectionRole::Context {
            push_context(page, part, if position + 1 == first_own { LEAD_UP_ROWS } else { 0 });
            continue;
        }
        let mut highlights = push_own(page, part);
        let has_calls = matches!(part.contents[..], [SectionContent::Calls(_)]);
        if has_calls {
            // The section above a step's calls has its words.
            if let Some(words) = &part_above {
                highlights.extend([(words.start..words.start + 1, 1.5), (words.clone(), 0.5)]);
            }
        } else if is_lead_taken {
            highlights.clear();
        }
        if position == first_own {
            highlights.push((start..start + 1, 0.4));
            highlights.push((start..page.end(), 0.1));
        }
        highlights.into_iter().for_each(|(bytes, weight)| page.highlight(bytes, weight));
        is_lead_taken |= page.end() - start > BRIEF_BYTES;
        part_above = Some(start..page.end());
    }
}

fn push_own(page: &mut Page, part: &CardPart) -> Highlights {
    if part.contents == [SectionContent::Empty] {
        page.close_heading(&format!("{} (empty)", part.title), look::QUIET);
    } else {
        page.close_heading(&part.title, look::HEADING);
    }
    part.contents.iter().flat_map(|content| push_content(page, content)).collect()
}

fn push_context(page: &mut Page, part: &CardPart, rows_in_view: usize) {
    let start = page.end();
    page.close_heading(&part.title, look::QUIET.bold());
    let body = page.end();
    page.dimmed(|page| part.contents.iter().for_each(|content| _ = push_content(page, content)));
    if rows_in_view == 0 {
        page.fold(start..page.end(), FoldLabel::Titled);
    } else {
        page.fold_after(body, rows_in_view);
    }
}

/// Every character that the card holds, with controls made visible.
fn push_stored(page: &mut Page, sections: &[Section]) {
    for section in sections {
        page.close_heading(&format!("{} (as stored)", section.title), look::HEADING);
        page.push(&section.text, look::PLAIN);
        page.end_line();
    }
}

fn push_content(page: &mut Page, content: &SectionContent) -> Highlights {
    match content {
        SectionContent::Empty => {}
        SectionContent::Text(text) => push_text(page, text),
        SectionContent::Markdown(text) => markdown::push_markdown(page, text),
        SectionContent::Log(text) => return log::push_log(page, text),
        SectionContent::Diff(text) => diff::push_diff(page, text),
        SectionContent::Json(value) => json::push_json(page, value),
        SectionContent::Chat(turns) => chat::push_turns(page, turns),
        SectionContent::Calls(calls) => return chat::push_calls(page, calls),
        SectionContent::Results(results) => {
            results.iter().for_each(|(tool, result)| chat::push_result(page, tool, result))
        }
        SectionContent::Members(members) => {
            for (name, content) in members {
                page.push(&format!("{name}: "), look::STRONG);
                if !matches!(content, SectionContent::Text(text) if !text.contains('\n')) {
                    page.end_line();
                }
                page.indented(2, |page| _ = push_content(page, content));
            }
        }
    }
    page.end_line();
    Highlights::new()
}

/// Text in which every character stays. Diffs are coloured, and an outline's names are bold.
fn push_text(page: &mut Page, text: &str) {
    let mut diff = diff::DiffReader::default();
    for line in text.trim_matches(['\r', '\n']).split_inclusive('\n') {
        match diff.style(line) {
            Some(style) => page.push(line, style),
            None => {
                let (name, rest) = line.split_at(name_length(line));
                page.push(name, look::STRONG);
                page.push(rest, look::PLAIN);
            }
        }
    }
}

/// The bytes of an outline's line up to the colon after its field's name, or 0.
fn name_length(line: &str) -> usize {
    let indent = own_indent(line);
    let length = line[indent..].find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(0);
    let after = &line[indent + length..];
    if length > 0 && (after.starts_with(": ") || after.trim_end() == ":") { indent + length + 1 } else { 0 }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tui::widgets::page::Shape;

    /// Bits of every kind of content. Each `§` becomes a word of its own.
    const PIECES: [&str; 26] = [
        "\n",
        "\n\n",
        "\n  ",
        "\n    ",
        "\n- ",
        " § ",
        "§\n§\n§\n§\n§\n§\n§\n§\n§\n§\n§\n",
        "\n- role: user\n  content: § ",
        "\n- role: tool\n  content:\n    § \n    § ",
        "\n- name: Edit\n  input:\n    old_str: § \n    new_str: § ",
        "Result of Bash:\n",
        "\nerror: § ",
        "\x1b[31m ",
        "\n```\n",
        "\n# ",
        " **§** ",
        " [§](§) ",
        "\n> ",
        "\n1. ",
        "\n| § | § |\n|---|--:|\n| § | 界 |\n\n",
        "\n@@ -1 +1 @@\n-§\n",
        "\nHuman: ",
        "\nAssistant: ",
        "\n<!-- § -->\n",
        "\n\n[§]: §\n\n",
        "\n\n| § |\n|---|\n| § | § |\n\n",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 400, ..crate::tui::harness::config() })]

        #[test]
        fn no_word_of_a_card_is_lost_and_folds_hide_only_what_they_cover(
            pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 1..14),
        ) {
            let pattern = pieces.concat();
            let words: Vec<String> = (0..pattern.matches('§').count()).map(|number| format!("w{number}x")).collect();
            let text = words.iter().fold(pattern.trim_start().to_owned(), |text, word| text.replacen('§', word, 1));
            let mut page = Page::default();
            push_card(&mut page, &[Section { title: "Body".into(), text }], &[]);
            prop_assert_eq!(words.iter().find(|word| !page.text().contains(*word)), None);

            let rows = page.rows(Shape { wrap_at: Some(30), is_airy: false }, &vec![false; page.folds().len()]);
            let covered: String = rows.iter().map(|row| &page.text()[row.bytes.clone()]).collect();
            prop_assert_eq!(covered.replace('\n', ""), page.text().replace('\n', ""));
        }
    }

    #[test]
    fn diffs_and_outlines_in_text_are_coloured_with_no_character_lost() {
        let text = "- item\n  name: x\n\n@@ -1 +1 @@\n-old\n+new\nAfter\n- dash";
        let mut page = Page::default();
        push_card(&mut page, &[Section { title: "Body".into(), text: text.into() }], &[]);
        assert_eq!(page.text(), format!("Body\n{text}\n"));
        let styles = ["item", "name", "old", "new", "dash"]
            .map(|word| page.style_at(page.text().find(word).unwrap()).0);
        assert_eq!(styles, [look::PLAIN, look::STRONG, look::BAD, look::GOOD, look::PLAIN]);
    }
}
