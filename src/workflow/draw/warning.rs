//! What a draw notices that does not stop it.

use std::fmt;
use std::path::PathBuf;

use crate::population::title_warning;
use crate::study::RowId;
use crate::text::{FieldPath, Place, counted, shell_word, some_of, thousands};
use crate::workflow::giveaway::Giveaway;

#[derive(Clone, Debug)]
pub enum DrawWarning {
    NoIds,
    /// The file's only row holds this list of objects.
    OneRow {
        list: String,
    },
    Title {
        file: PathBuf,
        header_line: u64,
    },
    UnsplitFile {
        folder: PathBuf,
        file: PathBuf,
    },
    NoRows(PathBuf),
    IdleFilter(String),
    UnmatchedRows {
        joined: PathBuf,
        rows: u64,
        of: u32,
    },
    UnusedJoinedRows {
        joined: PathBuf,
        rows: usize,
    },
    /// Values that are separate groups, though they differ only as typing does.
    Lookalikes {
        field: FieldPath,
        first: String,
        second: String,
    },
    MixedOrder {
        field: FieldPath,
        text: String,
    },
    /// Fields, at least one, that only one block of rows has.
    SecondSource {
        fields: Vec<String>,
        rows: u32,
        of: u32,
        first: Place,
        last: Place,
    },
    ExcludedStrata(Vec<String>),
    UnsampledStrata(Vec<String>),
    SmallPopulation {
        rows: u64,
    },
    SmallStratum {
        name: String,
        rows: u64,
    },
    BlankCards {
        cards: usize,
        of: usize,
    },
    AbsentSections(Vec<FieldPath>),
    /// No row has the field within which a section shows its neighbours.
    UnboundedNeighbours(FieldPath),
    Giveaway(Giveaway),
    UnknownExclusions {
        list: PathBuf,
        ids: usize,
        of: usize,
        first: RowId,
    },
    /// The study being recoded had these attached after its draw.
    RuleNotCarried(FieldPath),
    TextNotCarried,
}

fn quoted(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    some_of(names.into_iter().map(|name| format!("`{name}`")))
}

impl fmt::Display for DrawWarning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NOT_CARRIED: &str = "attached, which these lack until you attach it";
        match self {
            Self::NoIds => out.write_str(
                "no row has an `id`, so ids are row numbers, which hold for this file only; \
                 name a field with --id",
            ),
            Self::OneRow { list } => {
                write!(out, "the file is one row; if the rows are those in `{list}`, give --rows {list}")
            }
            Self::Title { file, header_line } => out.write_str(&title_warning(file, *header_line)),
            Self::UnsplitFile { folder, file } => write!(
                out,
                "each file in {} is one row, even {}; to draw from their rows, name the files",
                folder.display(),
                file.display()
            ),
            Self::NoRows(file) => write!(out, "{} has no rows", file.display()),
            Self::IdleFilter(condition) => write!(out, "`{condition}` removes no row"),
            Self::UnmatchedRows { joined, rows, of } => write!(
                out,
                "{} has no match for {} of {}; they stay, without its fields",
                joined.display(),
                thousands(rows),
                counted(of, "row")
            ),
            Self::UnusedJoinedRows { joined, rows } => write!(
                out,
                "the population has no match for {} of {}",
                counted(rows, "row"),
                joined.display()
            ),
            Self::Lookalikes { field, first, second } => {
                write!(out, "`{field}` has both `{first}` and `{second}`, which count as different values")
            }
            Self::MixedOrder { field, text } => write!(
                out,
                "`{field}` has text such as `{text}` among its numbers or dates; those rows come last"
            ),
            Self::SecondSource { fields, rows, of, first, last } => write!(
                out,
                "only {} of {} have {}, all from {first} to {last}; \
                 if they are a second source, give --strata {} or --where {}",
                thousands(rows),
                counted(of, "row"),
                quoted(fields.iter().take(5)),
                shell_word(&fields[0]),
                shell_word(format!("{}=", fields[0])),
            ),
            Self::ExcludedStrata(names) => write!(out, "every row of {} is excluded", quoted(names)),
            Self::UnsampledStrata(names) => write!(out, "the sample has no card from {}", quoted(names)),
            Self::SmallPopulation { rows } => {
                write!(out, "the population has only {}, so all were taken", counted(rows, "row"))
            }
            Self::SmallStratum { name, rows } => {
                write!(out, "`{name}` has only {}, so all were taken", counted(rows, "row"))
            }
            Self::BlankCards { cards, of } => {
                write!(out, "every section is empty on {} of {}", thousands(cards), counted(of, "card"))
            }
            Self::AbsentSections(fields) => {
                write!(out, "no row has {}, which the codebook shows", quoted(fields))
            }
            Self::UnboundedNeighbours(field) => {
                write!(out, "no row has `{field}`, so neighbouring rows are shown whatever their {field}")
            }
            Self::Giveaway(giveaway) => giveaway.fmt(out),
            Self::UnknownExclusions { list, ids, of, first } => write!(
                out,
                "the population lacks {} of the {} to exclude from {}, such as `{first}`",
                thousands(ids),
                counted(of, "id"),
                list.display()
            ),
            Self::RuleNotCarried(field) => {
                write!(out, "the earlier cards had the rule `{field}` {NOT_CARRIED}")
            }
            Self::TextNotCarried => write!(out, "the earlier cards had text {NOT_CARRIED}"),
        }
    }
}
