//! Rows that can be written as CSV, JSON or JSON Lines.

use serde_json::Value as Json;

use crate::codebook::{Codebook, Question, Reply};
use crate::text::{Object, csv_text, scalar_text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    #[default]
    Csv,
    Json,
    Jsonl,
}

/// One row. A table and JSON spell some values differently, so each cell has both forms.
#[derive(Debug, Default)]
pub struct ExportRow(Vec<(String, Json, String)>);

impl ExportRow {
    pub fn push(&mut self, column: impl Into<String>, value: impl Into<Json>) {
        let json = value.into();
        let text = scalar_text(&json).unwrap_or_default().to_owned();
        self.0.push((column.into(), json, text));
    }

    pub fn push_reply(&mut self, column: impl Into<String>, question: &Question, reply: &Reply) {
        self.0.push((column.into(), question.json(reply), question.text(reply)));
    }

    fn into_object(self) -> Object {
        self.0.into_iter().map(|(column, json, _)| (column, json)).collect()
    }
}

/// The name for a column of ours that stands beside the questions' columns.
pub fn own_column(codebook: &Codebook, name: &str) -> String {
    if codebook.position(name).is_some() { format!("blindcode_{name}") } else { name.to_owned() }
}

/// Every record has the same columns. `blank` has them too, for the header of an empty table.
pub fn render(records: impl Iterator<Item = ExportRow>, blank: &[String], format: ExportFormat) -> String {
    let line = |record: ExportRow| Json::Object(record.into_object()).to_string();
    match format {
        ExportFormat::Csv => {
            let mut records = records.peekable();
            let columns = |record: &ExportRow| record.0.iter().map(|(column, ..)| column.clone()).collect();
            let header: Vec<String> = records.peek().map_or_else(|| blank.to_vec(), columns);
            let rows = records.map(|record| record.0.into_iter().map(|(.., text)| text).collect());
            csv_text([header].into_iter().chain(rows))
        }
        ExportFormat::Json => format!("[\n{}\n]\n", records.map(line).collect::<Vec<_>>().join(",\n")),
        ExportFormat::Jsonl => records.map(|record| line(record) + "\n").collect(),
    }
}
