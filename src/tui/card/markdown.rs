//! Markdown set as text to read, with its marks gone.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;

use super::table::MarkdownTable;
use super::{diff, log};
use crate::content::{is_diff, without_escapes};
use crate::tui::look;
use crate::tui::widgets::page::Page;
use crate::tui::widgets::wrap::width_of;

/// Lists and quotes that nest deeper than this are indented no further.
const MOST_MARGIN: usize = 32;
/// How many rows of a block of code show before a fold.
const CODE_ROWS: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum MarkdownKind {
    /// Its paragraphs are reflowed, and its headings are the page's.
    Guide,
    /// Its line breaks stay, as on a tracker or in a chat, and no heading can pass for a section's.
    Card,
}

pub fn push_guide(page: &mut Page, markdown: &str) {
    set(page, markdown, MarkdownKind::Guide);
}

pub fn push_markdown(page: &mut Page, markdown: &str) {
    set(page, &without_escapes(markdown), MarkdownKind::Card);
}

fn set(page: &mut Page, markdown: &str, kind: MarkdownKind) {
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    let mut setter = Setter { page, kind, open: Vec::new(), is_gap_due: false, held: None, table: None };
    let mut read_to = 0;
    for (event, bytes) in Parser::new_ext(markdown, options).into_offset_iter() {
        // Markdown drops the definitions of links, and any cells beyond a table's last column.
        match event {
            Event::End(TagEnd::TableRow) => setter.push_dropped(&markdown[read_to.min(bytes.end)..bytes.end]),
            _ if setter.open.is_empty() => {
                setter.push_dropped(&markdown[read_to.min(bytes.start)..bytes.start])
            }
            _ => {}
        }
        if !matches!(event, Event::Start(_)) {
            read_to = read_to.max(bytes.end);
        }
        match event {
            // `__init__` is far more often a name than bold text.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if markdown[bytes.start..].starts_with('_') =>
            {
                setter.text("__", look::PLAIN);
            }
            // A template's instructions are mostly comments, which its readers never see.
            Event::Start(Tag::HtmlBlock) if markdown[bytes.start..].trim_start().starts_with("<!--") => {
                setter.start(Tag::HtmlBlock);
                setter.open.last_mut().into_iter().for_each(|comment| comment.style = look::QUIET);
            }
            event => setter.take(event),
        }
    }
    setter.push_dropped(&markdown[read_to..]);
    page.end_line();
}

struct Setter<'page, 'text> {
    page: &'page mut Page,
    kind: MarkdownKind,
    open: Vec<OpenTag<'text>>,
    /// A block has ended, so an empty line comes before the next.
    is_gap_due: bool,
    /// The text so far of something that is set only once it is whole.
    held: Option<String>,
    table: Option<MarkdownTable>,
}

struct OpenTag<'text> {
    tag: Tag<'text>,
    /// Its own style on top of those of the tags around it.
    style: Style,
    outer_margin: usize,
}

impl<'text> Setter<'_, 'text> {
    fn take(&mut self, event: Event<'text>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(_) => self.end(),
            Event::Text(text) | Event::InlineMath(text) | Event::DisplayMath(text) => {
                self.text(&text, look::PLAIN)
            }
            Event::Code(text) => self.text(&text, look::CODE),
            Event::Html(text) | Event::InlineHtml(text) | Event::FootnoteReference(text) => {
                self.text(&text, look::PLAIN)
            }
            Event::TaskListMarker(is_done) => self.text(if is_done { "[x] " } else { "[ ] " }, look::ACCENT),
            Event::SoftBreak if self.kind == MarkdownKind::Guide => self.text(" ", look::PLAIN),
            Event::SoftBreak | Event::HardBreak => self.text("\n", look::PLAIN),
            Event::Rule => {
                self.begin_block();
                self.page.line(&"┄".repeat(24), look::QUIET);
                self.is_gap_due = true;
            }
        }
    }

    fn style(&self) -> Style {
        self.open.last().map_or(look::PLAIN, |open| open.style)
    }

    /// The page or the table's cell that text goes to.
    fn target(&mut self) -> &mut Page {
        self.table.as_mut().and_then(MarkdownTable::open_cell).unwrap_or(self.page)
    }

    fn text(&mut self, text: &str, style: Style) {
        let style = self.style().patch(style);
        match &mut self.held {
            Some(held) => held.push_str(text),
            None => self.target().push(text, style),
        }
    }

    fn push_dropped(&mut self, source: &str) {
        if !source.contains(char::is_alphanumeric) {
            return;
        }
        if self.table.is_none() {
            self.begin_block();
            self.is_gap_due = true;
        }
        self.text(source.trim_end().trim_start_matches(['\r', '\n']), look::QUIET);
    }

    fn begin_block(&mut self) {
        self.page.end_line();
        if std::mem::take(&mut self.is_gap_due) {
            self.page.gap();
        }
    }

    fn indent(&mut self, columns: usize) {
        self.page.set_margin(MOST_MARGIN.min(self.page.margin() + columns));
    }

    fn start(&mut self, tag: Tag<'text>) {
        let outer_margin = self.page.margin();
        let mut style = self.style();
        match &tag {
            // The first paragraph of an item or a quote follows its mark.
            Tag::Paragraph if !self.is_gap_due => {}
            Tag::Paragraph | Tag::HtmlBlock | Tag::List(_) => self.begin_block(),
            Tag::Heading { .. } if self.kind == MarkdownKind::Guide => self.held = Some(String::new()),
            Tag::Heading { .. } => {
                self.begin_block();
                if outer_margin == 0 {
                    self.page.landmark();
                }
                style = style.bold().underlined();
            }
            Tag::CodeBlock(_) => {
                self.begin_block();
                self.held = Some(String::new());
            }
            Tag::BlockQuote(_) => {
                self.begin_block();
                self.page.push("> ", look::ACCENT);
                self.page.hang();
                self.indent(2);
                style = style.italic();
            }
            Tag::Item => self.start_item(),
            Tag::Table(alignments) => {
                self.begin_block();
                self.table = Some(MarkdownTable::new(alignments.clone()));
            }
            Tag::TableHead | Tag::TableRow => self.table.iter_mut().for_each(MarkdownTable::add_row),
            Tag::TableCell => self.table.iter_mut().for_each(MarkdownTable::add_cell),
            Tag::Image { .. } => self.text("[picture] ", look::QUIET),
            _ => {}
        }
        let style = match tag {
            Tag::Strong | Tag::TableHead => style.bold(),
            Tag::Emphasis => style.italic(),
            Tag::Link { .. } => style.underlined(),
            _ => style,
        };
        self.open.push(OpenTag { tag, style, outer_margin });
    }

    fn start_item(&mut self) {
        let bullet = match self.open.last_mut().map(|list| &mut list.tag) {
            Some(Tag::List(Some(number))) => format!("{}. ", std::mem::replace(number, *number + 1)),
            _ => "• ".to_owned(),
        };
        self.begin_block();
        self.page.push(&bullet, look::ACCENT);
        self.page.hang();
        self.indent(width_of(&bullet));
    }

    fn end(&mut self) {
        let Some(OpenTag { tag, outer_margin, .. }) = self.open.pop() else { return };
        self.page.set_margin(outer_margin);
        match tag {
            Tag::Heading { .. } => {
                match self.held.take() {
                    Some(title) => self.page.heading(&title),
                    None => self.page.end_line(),
                }
                self.is_gap_due = false;
            }
            Tag::CodeBlock(kind) => {
                let code = self.held.take().unwrap_or_default();
                self.push_code(&code, &kind);
                self.is_gap_due = true;
            }
            Tag::Table(_) => {
                self.table.take().into_iter().for_each(|table| table.push_to(self.page));
                self.is_gap_due = true;
            }
            Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } => {
                let is_shown = self.target().text().ends_with(&*dest_url);
                let details = [if is_shown { "" } else { &*dest_url }, &title].join(" ");
                if !details.trim().is_empty() {
                    self.text(&format!(" ({})", details.trim()), look::QUIET);
                }
            }
            Tag::Paragraph | Tag::HtmlBlock | Tag::BlockQuote(_) => self.is_gap_due = true,
            Tag::List(_) => self.is_gap_due |= self.open.is_empty(),
            _ => {}
        }
    }

    fn push_code(&mut self, code: &str, kind: &CodeBlockKind) {
        let language = match kind {
            CodeBlockKind::Fenced(info) => info.trim(),
            CodeBlockKind::Indented => "",
        };
        self.page.indented(2, |page| {
            // People who leave out a line break put their first words where the language goes.
            if !language.chars().all(|c| c.is_ascii_alphanumeric() || "+-#".contains(c)) {
                page.line(language, look::CODE);
            }
            let start = page.end();
            if language == "diff" || is_diff(code) {
                diff::push_diff(page, code);
            } else {
                log::push_output(page, code, look::CODE);
            }
            page.fold_after(start, CODE_ROWS);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guides_paragraphs_reflow_and_its_lists_keep_their_numbers() {
        let mut page = Page::default();
        push_guide(&mut page, "## Steps\n\nRead **all**\nof [it](a.md).\n\n3. One\n4. Two\n   - deep");
        assert_eq!(page.text(), "Steps\nRead all of it (a.md).\n\n3. One\n4. Two\n   • deep\n");
    }

    #[test]
    fn a_card_keeps_its_line_breaks_its_names_and_its_html() {
        let mut page = Page::default();
        push_markdown(&mut page, "# Title\nSee __init__.py\nand Vec<u8>\n\n<!-- Be brief -->\n\n> Why?");
        assert_eq!(page.text(), "Title\nSee __init__.py\nand Vec<u8>\n\n<!-- Be brief -->\n\n> Why?\n");
        assert!(!page.is_heading(0));
    }
}
