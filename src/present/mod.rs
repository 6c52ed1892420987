//! Results in words: the wording, the caveats, one [`Document`], and a renderer for each format.
//!
//! JSON and CSV are made from the figures. Text, Markdown, HTML and the report screen are made from
//! a [`Document`], so they share one wording.

mod caveats;
mod compare;
mod compose;
mod document;
mod json;
mod presentable;
mod render;
mod wording;

pub use compose::Detail;
pub use document::Document;
pub use presentable::Presentable;
pub use render::{Format, Line, Span, Tone, coloured, lay_out, plain};
