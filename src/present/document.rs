//! A report in words, tables and charts, before any format is chosen.
//!
//! Its text is as users wrote it. Each renderer makes that safe for its own medium.

use crate::stats::{Estimate, Figure};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Answers(Vec<Finding>),
    /// A section's name, and what it is about.
    Heading(String, String),
    Subheading(String),
    Paragraph(String),
    /// Small print.
    Note(String),
    Caveats(Vec<String>),
    Grid(Grid),
    HeatMap(HeatMap),
}

/// The answer to one question: a sentence in two halves.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub question: String,
    pub claim: String,
    pub support: String,
}

/// A table. Every row has a cell for each column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub title: String,
    pub align: Align,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
    /// The column holds bars.
    Chart,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    Strong(String),
    /// A value, and the two ends of its interval.
    Figure(String, Option<(String, String)>),
    /// Why there is no figure.
    Undefined(String),
    Bar(Option<Bar>),
}

/// An estimate and its interval on a scale of 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bar {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HeatMap {
    /// What the rows are, what the columns are, and what the cells hold.
    pub row_title: String,
    pub column_title: String,
    pub unit: String,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// By row and then column: the text, and its heat from 0 to 1.
    pub cells: Vec<Vec<(String, f64)>>,
    /// The rows and columns are the same options, so cells off the diagonal are disagreements.
    pub is_confusion: bool,
}

impl Grid {
    /// A table whose first column names the rows and whose others hold figures.
    pub(super) fn new<Title: Into<String>>(titles: impl IntoIterator<Item = Title>) -> Self {
        let column = |(at, title): (usize, Title)| {
            let title = title.into();
            let align = match at {
                0 => Align::Left,
                _ if title == Column::CHART => Align::Chart,
                _ => Align::Right,
            };
            Column { title, align }
        };
        Self { columns: titles.into_iter().enumerate().map(column).collect(), rows: Vec::new() }
    }
}

impl HeatMap {
    pub fn caption(&self) -> String {
        format!("{} down, {} across; {}", self.row_title, self.column_title, self.unit)
    }
}

impl Column {
    /// The title of a column of bars.
    pub(super) const CHART: &str = "0 to 100%";
}

impl Cell {
    pub(super) fn bar(figure: Figure) -> Self {
        let bar = |estimate: Estimate| {
            let limits = estimate.limits();
            Bar { value: estimate.value, low: limits.low, high: limits.high }
        };
        Self::Bar(figure.estimate().ok().map(bar))
    }

    /// The cell as it stands in a sentence. A bar has no text.
    pub fn text(&self) -> String {
        match self {
            Self::Figure(value, Some((low, high))) => format!("{value} ({low} to {high})"),
            Self::Text(text) | Self::Strong(text) | Self::Undefined(text) | Self::Figure(text, None) => {
                text.clone()
            }
            Self::Bar(_) => String::new(),
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}
