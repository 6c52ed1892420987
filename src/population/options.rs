//! What a user can state about a file where it does not say so itself.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text::{self, Error};

/// Every option left unset is worked out from the file. The fields' comments are the flags' help.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Reading files (worked out from the file unless given)", about = None)]
#[serde(default)]
pub struct ReadOptions {
    /// Put each row through this jq filter, which gives none, one or several rows
    #[arg(long, value_name = "FILTER")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jq: Option<String>,
    /// jsonl, json, csv, tsv, xlsx, xls, ods or parquet
    #[arg(id = "input-format", long, value_name = "FORMAT")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<InputFormat>,
    /// Where the rows are inside a JSON document, such as `workflow_runs`
    #[arg(long, value_name = "PATH")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<String>,
    /// A workbook's sheet, by name or number
    #[arg(long, value_name = "SHEET")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// The character between a table's cells, or `tab`
    #[arg(long, value_name = "CHAR")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<Separator>,
    /// csv if quotes enclose cells, or none if they are ordinary text
    #[arg(long, value_name = "STYLE")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quoting: Option<Quoting>,
    /// The line of a table that names its columns
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_line: Option<u64>,
    /// How many rows the header has; the first gives the names
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=50))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_rows: Option<u8>,
    /// The table has no header, and its columns are 1, 2, 3...
    #[arg(long, conflicts_with_all = ["header_line", "header_rows"])]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_header: bool,
    /// A table's rows may leave out their last, empty cells
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub short_rows: bool,
    /// The encoding of a file that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// How to read 01/02/2024: dmy or mdy
    #[arg(long, value_name = "ORDER")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    #[arg(skip)]
    #[serde(default = "Edition::first", skip_serializing_if = "Edition::is_first")]
    pub edition: Edition,
}

/// The rules by which files are read. A draw records them, so that a replay finds the same rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edition {
    /// Takes short rows, further header rows, doubtful quotes and lists in a cell as they stand, and
    /// gives a merged cell's value to its first row alone.
    First,
    #[default]
    Second,
}

impl Edition {
    fn first() -> Self {
        Self::First
    }

    pub fn is_first(&self) -> bool {
        *self == Self::First
    }
}

impl ReadOptions {
    /// Reads flags as they would be typed on the command line.
    pub fn from_flags(line: &str) -> text::Result<Self> {
        use clap::{Args, FromArgMatches};
        let words = shlex::split(line).ok_or_else(|| Error::usage("a quote never closes"))?;
        let command = Self::augment_args(clap::Command::new("").no_binary_name(true).disable_help_flag(true));
        let options = command.try_get_matches_from(words).and_then(|flags| Self::from_arg_matches(&flags));
        options.map_err(|error| {
            let message = error.to_string();
            Error::usage(message.lines().next().unwrap_or_default().trim_start_matches("error: "))
                .hint("`blindcode draw --help` lists the flags under Reading")
        })
    }

    /// The options that are set, as the words that [`Self::from_flags`] takes back.
    pub fn flags(&self) -> Vec<String> {
        fn flag(name: &str, value: &Option<impl fmt::Display>) -> Option<String> {
            value.as_ref().map(|value| text::shell_flag(name, value))
        }
        let flags = [
            flag("--input-format", &self.format),
            flag("--rows", &self.rows),
            flag("--sheet", &self.sheet),
            flag("--separator", &self.separator),
            flag("--quoting", &self.quoting),
            flag("--encoding", &self.encoding),
            flag("--decimal", &self.decimal),
            flag("--date-order", &self.date_order),
            flag("--header-line", &self.header_line),
            flag("--header-rows", &self.header_rows),
            self.no_header.then(|| "--no-header".to_owned()),
            self.short_rows.then(|| "--short-rows".to_owned()),
            flag("--jq", &self.jq),
        ];
        flags.into_iter().flatten().collect()
    }

    /// These options, with those of an `earlier` reading of the same file where they are unset.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            jq: self.jq.or(earlier.jq),
            format: self.format.or(earlier.format),
            rows: self.rows.or(earlier.rows),
            sheet: self.sheet.or(earlier.sheet),
            separator: self.separator.or(earlier.separator),
            quoting: self.quoting.or(earlier.quoting),
            header_line: self.header_line.or(earlier.header_line),
            header_rows: self.header_rows.or(earlier.header_rows),
            no_header: self.no_header || earlier.no_header,
            short_rows: self.short_rows || earlier.short_rows,
            encoding: self.encoding.or(earlier.encoding),
            decimal: self.decimal.or(earlier.decimal),
            date_order: self.date_order.or(earlier.date_order),
            edition: earlier.edition,
        }
    }

    /// For a file that is read beside this one, and has a format and layout of its own.
    pub fn for_other_files(&self) -> Self {
        Self {
            encoding: self.encoding.clone(),
            quoting: self.quoting,
            short_rows: self.short_rows,
            edition: self.edition,
            ..Self::default()
        }
    }

    /// The stated options that decide which of a file's contents are its rows.
    pub fn selection(&self) -> Vec<String> {
        let header = if self.no_header { Some(0) } else { self.header_rows };
        let header = header.map(|rows| format!("{rows} header rows"));
        self.sheet.iter().chain(&self.rows).chain(&self.jq).cloned().chain(header).collect()
    }
}

/// A tab or one ASCII punctuation mark other than the quote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "char", into = "char")]
pub struct Separator(u8);

impl Separator {
    const EXPECTED: &str = "expected `tab` or one punctuation mark, such as `;`";

    pub fn byte(self) -> u8 {
        self.0
    }
}

impl TryFrom<char> for Separator {
    type Error = &'static str;

    fn try_from(mark: char) -> Result<Self, Self::Error> {
        let fits = mark == '\t' || (mark.is_ascii_punctuation() && mark != '"');
        if fits { Ok(Self(mark as u8)) } else { Err(Self::EXPECTED) }
    }
}

impl From<Separator> for char {
    fn from(separator: Separator) -> Self {
        separator.0.into()
    }
}

impl FromStr for Separator {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "tab" | "\\t" => Ok(Self(b'\t')),
            _ => text.parse::<char>().map_err(|_| Self::EXPECTED)?.try_into(),
        }
    }
}

impl fmt::Display for Separator {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == b'\t' { out.write_str("tab") } else { char::from(*self).fmt(out) }
    }
}

/// An enum whose values are single words, on the command line and in JSON.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal),+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),+
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(match self { $(Self::$variant => $word),+ })
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word.to_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(format!("expected {}", text::listed([$($word),+], "or"))),
                }
            }
        }
    };
}

keywords! {
    /// The syntax of a file, after any compression.
    InputFormat {
        JsonLines = "jsonl", Json = "json", Csv = "csv", Tsv = "tsv",
        Xlsx = "xlsx", Xls = "xls", Ods = "ods", Parquet = "parquet"
    }
}

impl InputFormat {
    /// The format that a file's name suggests.
    pub fn by_name(name: &Path) -> Option<Self> {
        let name = name.file_name()?.to_string_lossy().to_lowercase();
        match name.trim_end_matches(".gz").trim_end_matches(".zst").rsplit_once('.')?.1 {
            "ndjson" => Some(Self::JsonLines),
            "tab" => Some(Self::Tsv),
            extension => extension.parse().ok(),
        }
    }
}

keywords! {
    /// Whether a quote at the start of a table's cell encloses it.
    Quoting { Csv = "csv", None = "none" }
}

keywords! {
    /// The mark between a number's whole part and its fraction.
    Decimal { Point = "point", Comma = "comma" }
}

keywords! {
    /// How to read a date such as 01/02/2024.
    DateOrder { DayFirst = "dmy", MonthFirst = "mdy" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_come_back_as_they_were_typed() {
        let typed =
            "--input-format csv --sheet Data --separator tab --date-order dmy --no-header --jq '.a | .b'";
        assert_eq!(ReadOptions::from_flags(typed).unwrap().flags().join(" "), typed);
        for wrong in ["--shet Data", "--sheet", "--header-line x", "--separator §", "--help", "'"] {
            assert!(ReadOptions::from_flags(wrong).is_err(), "{wrong}");
        }
    }
}
