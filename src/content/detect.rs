//! Tells what kind of content a section holds.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use super::chat::{self, Call, ToolResult, Turn};
use super::{outline, pictures};
use crate::codebook::ShownAs;
use crate::text::readable;

/// A longer section is a dump, and parsing it as anything but a log would delay the card.
const MOST_PARSED_BYTES: usize = 4 << 20;
/// How many lines at each end of a text decide its kind.
const SAMPLED_LINES: usize = 100;

#[derive(Debug, PartialEq)]
pub enum SectionContent<'card> {
    Empty,
    Text(Cow<'card, str>),
    Markdown(Cow<'card, str>),
    Log(Cow<'card, str>),
    Diff(Cow<'card, str>),
    Json(Value),
    Chat(Vec<Turn>),
    Calls(Vec<Call>),
    /// What set a step off: the results of the step before, each with its tool's name.
    Results(Vec<(String, ToolResult)>),
    /// An object that has a chat among its members.
    Members(Vec<(String, SectionContent<'static>)>),
}

/// A section's text as `shown_as` says, or else as its title and the text itself suggest.
pub fn read_content<'card>(
    title: &str,
    text: &'card str,
    shown_as: Option<ShownAs>,
) -> SectionContent<'card> {
    if text.trim().is_empty() {
        return SectionContent::Empty;
    }
    let text = pictures::named(text);
    match shown_as {
        Some(ShownAs::Text) => SectionContent::Text(text),
        Some(ShownAs::Markdown) => SectionContent::Markdown(text),
        Some(ShownAs::Log) => SectionContent::Log(text),
        Some(ShownAs::Diff) => SectionContent::Diff(text),
        Some(ShownAs::Json) => json_document(&text).map_or(SectionContent::Text(text), SectionContent::Json),
        Some(ShownAs::Chat) => structured(&text).unwrap_or(SectionContent::Text(text)),
        None if text.len() > MOST_PARSED_BYTES && !text.starts_with("- ") => SectionContent::Log(text),
        None => structured(&text).unwrap_or_else(|| unstructured(title, text)),
    }
}

/// What one speaker said, in which no further conversation is looked for.
pub fn read_words(text: &str) -> SectionContent<'_> {
    json_document(text).map_or_else(|| unstructured("", text.into()), SectionContent::Json)
}

/// The list or object that `text` spells in JSON.
pub fn json_document(text: &str) -> Option<Value> {
    text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok())?
}

fn structured(text: &str) -> Option<SectionContent<'static>> {
    if let Some(value) = json_document(text) {
        return Some(conversation(&value).unwrap_or(SectionContent::Json(value)));
    }
    if let Some(results) = tool_results(text) {
        return Some(SectionContent::Results(results));
    }
    let value = outline::parse(text);
    let has_members = |value: &Value| match value {
        Value::Array(items) => items.iter().all(|item| item.as_object().is_some_and(|item| item.len() > 1)),
        _ => false,
    };
    let chat =
        value.as_ref().and_then(conversation).or_else(|| chat::written_turns(text).map(SectionContent::Chat));
    // Markdown in one item of a list of records must not restyle the others.
    chat.or_else(|| value.filter(has_members).map(|_| SectionContent::Text(text.to_owned().into())))
}

fn conversation(value: &Value) -> Option<SectionContent<'static>> {
    let Value::Object(members) = value else {
        return chat::turns(value)
            .map(SectionContent::Chat)
            .or_else(|| chat::calls(value).map(SectionContent::Calls));
    };
    let member = |(name, value): (&String, &Value)| {
        (name.clone(), conversation(value).unwrap_or_else(|| SectionContent::Text(readable(value).into())))
    };
    let members: Vec<_> = members.iter().map(member).collect();
    members
        .iter()
        .any(|(_, content)| !matches!(content, SectionContent::Text(_)))
        .then_some(SectionContent::Members(members))
}

/// The results in a trigger, as `steps` writes it.
fn tool_results(text: &str) -> Option<Vec<(String, ToolResult)>> {
    const LEAD: &str = "Result of ";
    let mut results: Vec<(String, String)> = Vec::new();
    for piece in text.strip_prefix(LEAD)?.split(&format!("\n\n{LEAD}")) {
        let (first, rest) = piece.split_once('\n').unwrap_or((piece, ""));
        match first.strip_suffix(':').filter(|tool| *tool == "a tool" || !tool.contains(' ')) {
            Some(tool) => results.push((tool.to_owned(), rest.to_owned())),
            None => results.last_mut()?.1 += &format!("\n\n{LEAD}{piece}"),
        }
    }
    Some(results.into_iter().map(|(tool, text)| (tool, ToolResult::new(&text))).collect())
}

pub fn is_diff(text: &str) -> bool {
    let mut lines = text.trim_start().lines();
    let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    ["diff --git ", "@@ -", "*** Begin Patch"].iter().any(|start| first.starts_with(start))
        || (first.starts_with("--- ") && second.starts_with("+++ "))
}

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?x-u){source}")).expect("the pattern is valid")
}

static MACHINE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\x1b\[ | \d\d:\d\d:\d\d | ^\$\x20 | \#\#\[ | \[(?i:info|warn|warning|error|debug)\]
        | \b(INFO|WARN|WARNING|ERROR|DEBUG|PASS|PASSED|FAIL|FAILED)\b | \.[a-z]+:\d+ | ,\x20line\x20\d+
        | ^\s*(Compiling|Downloading|Installing|Collecting|Running|Building|Step|ok|test|npm|make)\b",
    )
});

static MARKDOWN_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*``` | ^\#{1,6}\x20\S | \*\*\S[^*]*\*\* | \]\(\S+\) | ^\s*\|?\s*:?-{3,}:?\s*\| | (^|\s)`[^`']+` | ^<!--",
    )
});

fn unstructured<'card>(title: &str, text: Cow<'card, str>) -> SectionContent<'card> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut sample: Vec<&str> = lines.by_ref().take(SAMPLED_LINES).collect();
    let has_fence = sample.iter().any(|line| line.trim_start().starts_with("```"));
    sample.extend(lines.rev().take(SAMPLED_LINES));
    let count = |pattern: &Regex| sample.iter().filter(|line| pattern.is_match(line.as_bytes())).count();
    let (machine_lines, markdown_lines) = (count(&MACHINE_LINE), count(&MARKDOWN_LINE));

    let names_log =
        |word: &str| ["log", "logs", "stdout", "stderr"].contains(&word.to_ascii_lowercase().as_str());
    let has_escapes = memchr::memmem::find(text.as_bytes(), b"\x1b[").is_some();
    // People paste logs into what they write, and then their own words must not be folded away.
    let is_written = has_fence || (markdown_lines > 0 && !has_escapes && machine_lines * 2 < sample.len());
    let is_prose = |line: &&str| {
        (line.split_whitespace().count() > 7 || MARKDOWN_LINE.is_match(line.as_bytes()))
            && !MACHINE_LINE.is_match(line.as_bytes())
    };
    let is_introduced = sample.first().is_some_and(is_prose);
    if is_diff(&text) {
        SectionContent::Diff(text)
    } else if title.split(|c: char| !c.is_alphanumeric()).any(names_log) && !has_fence {
        SectionContent::Log(text)
    } else if is_written {
        SectionContent::Markdown(text)
    } else if has_escapes || (!is_introduced && sample.len() > 5 && machine_lines * 4 >= sample.len()) {
        SectionContent::Log(text)
    } else {
        SectionContent::Text(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_is_told_from_its_text() {
        let build = "$ make\ncc -c a.c\na.c:3:1: error: no such type\nmake: *** [a.o] Error 1\n".repeat(3);
        let cases = [
            ("It broke.\n\nTwice, at 10:15:00.", "Text"),
            ("2 * 3 * 4 and __init__.py", "Text"),
            ("- author: ann\n  body: **Yes**\n- author: bob\n  body: No", "Text"),
            ("## Steps\n\nRun `make`.", "Markdown"),
            (&format!("It fails:\n```\n\x1b[31m{build}```"), "Markdown"),
            (&build, "Log"),
            (&format!("I only ran the build as the manual says, and got this:\n{build}"), "Text"),
            ("\x1b[32mok\x1b[0m", "Log"),
            ("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-`a`\n+`b`", "Diff"),
            (r#"{"a": [1, null]}"#, "Json"),
            (r#"[{"role": "user", "content": "Hi"}]"#, "Chat"),
            ("- role: user\n  content: Hi", "Chat"),
            ("model: m\nmessages:\n  - role: user\n    content: Hi", "Members"),
            ("- name: Bash\n  input: ls", "Calls"),
            ("Result of Bash:\n(error) no such file", "Results"),
            (" \n", "Empty"),
        ];
        for (text, kind) in cases {
            let content = format!("{:?}", read_content("body", text, None));
            assert!(content.starts_with(kind), "{content}");
        }
    }

    #[test]
    fn the_codebook_and_then_the_title_have_the_last_word() {
        assert_eq!(read_content("build_log", "one\ntwo", None), SectionContent::Log("one\ntwo".into()));
        assert_eq!(read_content("log", "# one", Some(ShownAs::Text)), SectionContent::Text("# one".into()));
        assert_eq!(
            read_content("x", "not JSON", Some(ShownAs::Json)),
            SectionContent::Text("not JSON".into())
        );
    }
}
