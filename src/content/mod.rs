//! Reads a card's stored text as what it is: a log, a chat, a list of tool calls, a diff.
//!
//! A card holds flat text and nothing else, so all that is worked out here follows from that text
//! and from the codebook's sections. Nothing here draws, and nothing sees a rule or an answer.

mod chat;
mod detect;
mod escapes;
mod failures;
mod outline;
mod parts;
mod pictures;

use std::borrow::Cow;

pub use chat::{Call, Role, ToolResult, Turn, TurnItem};
pub use detect::{SectionContent, is_diff, json_document, read_words};
pub use escapes::{TerminalText, without_escapes};
pub use failures::{Failures, Passage};
pub use parts::{CardPart, SectionRole, parts_of, section_roles};

/// Every word of `text`, with terminal escapes removed and pictures named.
pub fn plain_text(text: &str) -> Cow<'_, str> {
    match without_escapes(text) {
        Cow::Borrowed(text) => pictures::named(text),
        Cow::Owned(text) => Cow::Owned(pictures::named(&text).into_owned()),
    }
}
