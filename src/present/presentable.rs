//! A report or a comparison, in any format.

use super::compose::{self, Detail};
use super::document::Document;
use super::render::{self, Format};
use super::{compare, json};
use crate::analysis::{Comparison, Report};

pub trait Presentable {
    /// In words, tables and charts.
    fn document(&self, detail: Detail) -> Document;

    fn json(&self) -> String;

    fn csv(&self) -> String;

    /// As a file of this format. Markdown always has the Method paragraph, and HTML always has everything.
    fn render(&self, format: Format, detail: Detail) -> String {
        match format {
            Format::Json => self.json(),
            Format::Csv => self.csv(),
            Format::Text => render::plain(&render::lay_out(&self.document(detail), Format::TEXT_WIDTH)),
            Format::Md => render::markdown(&self.document(detail.max(Detail::Paper))),
            Format::Html => render::html(&self.document(Detail::Full)),
        }
    }
}

impl Presentable for Report {
    fn document(&self, detail: Detail) -> Document {
        compose::report(self, detail)
    }

    fn json(&self) -> String {
        json::report(self)
    }

    fn csv(&self) -> String {
        render::report_csv(self)
    }
}

impl Presentable for Comparison {
    fn document(&self, _: Detail) -> Document {
        compare::document(self)
    }

    fn json(&self) -> String {
        json::comparison(self)
    }

    fn csv(&self) -> String {
        render::comparison_csv(self)
    }
}
