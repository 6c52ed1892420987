//! One renderer for each format.

mod html;
mod line;
mod markdown;
mod text;
mod text_grid;
mod text_map;
mod tidy;

use std::path::Path;

pub(super) use html::render as html;
pub use line::{Line, Span, Tone, coloured, plain};
pub(super) use markdown::render as markdown;
pub use text::lay_out;
pub(super) use tidy::{comparison_csv, report_csv};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    #[value(alias = "markdown")]
    Md,
    Json,
    Csv,
    Html,
}

impl Format {
    /// The width of text that is saved or piped.
    pub const TEXT_WIDTH: usize = 80;

    /// The format that a file's name calls for.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_string_lossy().to_lowercase().as_str() {
            "txt" | "text" => Some(Self::Text),
            "md" | "markdown" => Some(Self::Md),
            "json" => Some(Self::Json),
            "csv" => Some(Self::Csv),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }
}

/// A paragraph's pieces, and whether each is code, which stands between backticks. Where users'
/// text has upset the pairs, it is all one plain piece.
fn code_pieces(text: &str) -> Vec<(&str, bool)> {
    let pieces: Vec<(&str, bool)> = text.split('`').zip([false, true].into_iter().cycle()).collect();
    let is_paired = !pieces.len().is_multiple_of(2) && !text.contains("``");
    if is_paired { pieces } else { vec![(text, false)] }
}
