//! The form's rows: what each is called, what it is for, and how its value reads.

use super::state::Form;
use crate::study::{Method, SampleSize};
use crate::text::{FieldPath, counted, fold_name, thousands};
use crate::workflow::draw::{Questions, expected_hits, margin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FormRow {
    File,
    Questions,
    Show,
    Size,
    Id,
    Weight,
    Strata,
    Rule,
    Aliases,
    Filter,
    Coders,
    Seed,
    Reading,
    Folder,
    Preview,
    Draw,
}

pub(super) const ROWS: [FormRow; 16] = {
    use FormRow::*;
    [
        File, Questions, Show, Size, Id, Weight, Strata, Rule, Aliases, Filter, Coders, Seed, Reading,
        Folder, Preview, Draw,
    ]
};

impl FormRow {
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// The flag of `blindcode draw` that it stands for, by which errors may name it.
    pub fn flag(self) -> &'static str {
        self.words().1
    }

    pub fn purpose(self) -> &'static str {
        self.words().2
    }

    #[rustfmt::skip]
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::File => ("File", "", "The population: a table, JSON, JSON Lines, a workbook or a folder of text files."),
            Self::Questions => ("Questions", "", "What coders are asked: a question typed here, a bundled codebook or a file."),
            Self::Show => ("Cards show", "--show", "The fields that coders read. They see nothing else of a row."),
            Self::Size => ("Size", "-n", "← → trade cards against margin. Or type 160, a margin as 5%, every 9, or all."),
            Self::Id => ("Id", "--id", "The field, or fields, that tell one row from another."),
            Self::Weight => ("Weight", "--weight", "A row's size, such as its tokens. Rows are then drawn in proportion to it."),
            Self::Strata => ("Strata", "--strata", "Draws within each value of a field, so that every group gets cards."),
            Self::Rule => ("Rule", "--rule", "A field with a label or a classifier's answer. Coders never see it, and the report scores it against them."),
            Self::Aliases => ("Rule values", "--alias", "Where the rule's words are not the options, as in defect=bug; other="),
            Self::Filter => ("Only rows", "--where", "Conditions that rows must meet, as in state=closed; comments>=2"),
            Self::Coders => ("Coders", "--coders", "A number of seats that any name can take, or the names, as in ann,bob"),
            Self::Seed => ("Seed", "--seed", "The same file, choices and seed draw the same cards."),
            Self::Reading => ("Reading", "", "Flags that an error asks for, as in --sheet Data --encoding windows-1252"),
            Self::Folder => ("Folder", "--out", "The new folder that will hold the study."),
            Self::Preview => ("Preview", "", "Opens a row that is not in the sample, exactly as a coder would see it."),
            Self::Draw => ("Draw", "", "Draws the sample and makes the study."),
        }
    }
}

/// How a row's value stands.
pub(super) enum RowValue {
    Set(String),
    /// What happens if it is left alone.
    Usual(String),
    /// The draw cannot go on without it.
    Lacking(&'static str),
}

fn commas<'a>(fields: impl IntoIterator<Item = &'a FieldPath>) -> String {
    fields.into_iter().map(FieldPath::as_str).collect::<Vec<_>>().join(", ")
}

fn pairs(pairs: &[(String, impl std::fmt::Display)]) -> String {
    pairs.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("; ")
}

impl Form {
    /// The row's value as it would be typed; empty where it has none.
    pub(super) fn text(&self, row: FormRow) -> String {
        let request = &self.request;
        let plan = &self.request.plan;
        match row {
            FormRow::File => {
                request.population.iter().map(|source| source.name().display().to_string()).collect()
            }
            FormRow::Questions => match &request.codebook {
                Questions::Codebook(name) => name.display().to_string(),
                Questions::Asked(questions) => questions.join("; "),
            },
            FormRow::Show => commas(&plan.show),
            FormRow::Size => match plan.size {
                Some(SampleSize::Hits(hits)) => hits.to_string(),
                Some(SampleSize::Every(step)) => format!("every {step}"),
                Some(SampleSize::Margin(points)) => format!("{points}%"),
                None => "all".to_owned(),
            },
            FormRow::Id => commas(&plan.id),
            FormRow::Weight => commas(&plan.weight),
            FormRow::Strata => commas(plan.strata_fields()),
            FormRow::Rule => pairs(&plan.rules),
            FormRow::Aliases => pairs(&plan.aliases),
            FormRow::Filter => plan.filters.join("; "),
            FormRow::Coders => request.coders.clone().unwrap_or_default(),
            FormRow::Seed => plan.seed.iter().map(u64::to_string).collect(),
            FormRow::Reading => plan.reading.flags().join(" "),
            FormRow::Folder => request.out.display().to_string(),
            FormRow::Preview | FormRow::Draw => String::new(),
        }
    }

    pub(super) fn shown(&self, row: FormRow) -> RowValue {
        let text = self.text(row);
        let sections = self.codebook.iter().flat_map(|codebook| &codebook.sections);
        let usual = match (row, &self.survey) {
            (FormRow::File, None) if text.is_empty() => return RowValue::Lacking("choose a file"),
            (FormRow::File, None) => {
                return RowValue::Lacking("cannot be read; choose another, or see Reading");
            }
            (FormRow::File, Some(survey)) => {
                let rows = counted(survey.rows, "row");
                let fields = counted(survey.fields.len(), "field");
                return RowValue::Set(format!(
                    "{}: {rows}, {fields}",
                    crate::tui::look::short_name(text.as_ref())
                ));
            }
            (FormRow::Size, Some(survey)) => return RowValue::Set(self.size_and_margin(survey.rows)),
            _ if !text.is_empty() => return RowValue::Set(text),
            (FormRow::Questions, _) => return RowValue::Lacking("choose or type them"),
            (FormRow::Show, _) if sections.clone().next().is_none() => {
                return RowValue::Lacking("choose the fields");
            }
            (FormRow::Show, _) => {
                let titles: Vec<&str> = sections.map(|section| section.heading()).collect();
                return RowValue::Usual(format!("the codebook's sections: {}", titles.join(", ")));
            }
            (FormRow::Folder, _) => return RowValue::Lacking("name it"),
            (FormRow::Id, _) if self.fields().iter().any(|field| fold_name(field.path.as_str()) == "id") => {
                "id"
            }
            (FormRow::Id, _) => "the row number",
            (FormRow::Weight, _) => "none: every row has the same chance",
            (FormRow::Filter, _) => "every row",
            (FormRow::Coders, _) => "2",
            (FormRow::Reading, _) => "worked out from the file",
            (FormRow::Preview, _) => "see a card",
            (FormRow::Draw, _) => "make the study",
            _ => "none",
        };
        RowValue::Usual(usual.to_owned())
    }

    fn size_and_margin(&self, rows: u64) -> String {
        let plan = &self.request.plan;
        // The rows that a condition leaves are not counted until the draw, so it is the file's that count.
        let about = if plan.filters.is_empty() { "" } else { ", before conditions" };
        let hits = expected_hits(plan, rows);
        let points = margin(hits.max(1), rows.max(1), plan.method()) * 100.0;
        let cards = match plan.size {
            None => return format!("all {}: no sampling error{about}", counted(rows, "row")),
            Some(SampleSize::Every(step)) => {
                format!("1 row in {}, {}", thousands(step), counted(hits, "card"))
            }
            Some(_) if plan.method() == Method::Pps => counted(hits, "hit"),
            Some(_) => counted(hits, "card"),
        };
        format!("{cards}: a margin of up to ±{points:.1} points{about}")
    }
}
