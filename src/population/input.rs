//! One opened source: its stream of text, and the syntax of the rows in it.

use std::io;
use std::path::{Path, PathBuf};

use super::fault::{SyntaxFault, utf8};
use super::formats::dialect::Dialect;
use super::formats::parquet::{self, Shards};
use super::formats::spool::Converted;
use super::formats::{document, folder, json, workbook};
use super::lines::count_lines;
use super::needed::Needed;
use super::options::{Edition, InputFormat, ReadOptions};
use super::places::Places;
use super::source::{ByteStream, RunningDigest, Source, Store, TextFile};
use crate::text::{Error, IoContext, Object, Place, Result};

/// How much of a file is looked at to find its syntax. More is read only if a first row is longer.
const HEADS: [usize; 2] = [64 << 10, 4 << 20];

pub enum Syntax {
    JsonLines,
    Json { rows: Option<String> },
    Table(Dialect),
}

pub enum Content {
    Text(TextFile),
    Parquet(Shards),
}

/// The kind of file that rows came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Container {
    #[default]
    Json,
    /// CSV or a relative.
    Delimited {
        separator: u8,
    },
    Workbook,
    Parquet,
    Folder,
}

impl Container {
    pub fn is_delimited(self) -> bool {
        matches!(self, Self::Delimited { .. })
    }

    /// Whether its rows stand below a header, where people also put titles and totals.
    pub fn has_header(self) -> bool {
        self.is_delimited() || self == Self::Workbook
    }

    pub fn has_semicolons(self) -> bool {
        self == Self::Delimited { separator: b';' }
    }
}

pub struct Input {
    pub name: PathBuf,
    pub container: Container,
    pub content: Content,
    pub syntax: Syntax,
    pub edition: Edition,
    /// The position and line in the stream at which the rows begin.
    pub body: (usize, u64),
    pub places: Places,
    /// The names that the file gives its columns before any row.
    pub columns: Vec<String>,
    /// The header's line, where rows above it were taken for a title.
    pub title_above: Option<u64>,
    /// The source's digest, where the content is only a rewriting of it.
    pub source_digest: Option<blake3::Hash>,
    /// A file in a folder that became one row, though its name says that it holds many.
    pub unsplit_file: Option<PathBuf>,
}

/// A source's digest, as a scan would give it, without reading its rows.
pub fn digest(source: &Source, options: &ReadOptions) -> Result<String> {
    let name = source.name();
    if !source.is_folder() {
        return Ok(Store::new(source)?.digest().cannot("read", name)?.to_string());
    }
    let files = folder::files_under(name)?;
    Ok(match Shards::in_folder(name, &files)? {
        Some(shards) => shards.digest().cannot("read", name)?.to_string(),
        None => folder::convert(name, &files, options)?.digest.to_string(),
    })
}

impl Input {
    /// The source's own rows, before any `--jq`.
    pub fn open(source: &Source, options: &ReadOptions) -> Result<Self> {
        let name = source.name();
        let input = if source.is_folder() {
            Self::folder(name, options)
        } else {
            Self::file(Store::new(source)?, name, options)
        }?;
        Ok(Self { edition: options.edition, ..input })
    }

    fn folder(name: &Path, options: &ReadOptions) -> Result<Self> {
        let files = folder::files_under(name)?;
        if let Some(shards) = Shards::in_folder(name, &files)? {
            return Ok(Self::parquet(name, shards));
        }
        let input = Self::converted(name, Container::Folder, folder::convert(name, &files, options)?);
        let holds_rows =
            |file: &PathBuf| InputFormat::by_name(file).is_some_and(|format| format != InputFormat::Json);
        Ok(Self { unsplit_file: files.into_iter().find(holds_rows), ..input })
    }

    fn file(store: Store, name: &Path, options: &ReadOptions) -> Result<Self> {
        let start = TextFile::plain(store.clone()).head(5).cannot("read", name)?;
        let magic = &start[..start.len().min(4)];
        if options.format == Some(InputFormat::Parquet) || parquet::starts_a_file(&start) {
            return Ok(Self::parquet(name, Shards::one(name, store)?));
        }
        let is_stated_workbook =
            matches!(options.format, Some(InputFormat::Xlsx | InputFormat::Xls | InputFormat::Ods));
        if is_stated_workbook || [workbook::ZIP, workbook::COMPOUND_FILE].contains(&magic) {
            return Ok(Self::converted(
                name,
                Container::Workbook,
                workbook::convert(&store, magic, name, options)?,
            ));
        }
        let text = TextFile::new(store, options.encoding.as_deref(), name)?;
        let mut input = Self::new(name, Container::Json, Content::Text(text.clone()));
        input.body.0 = text.mark;
        let format = options.format.or_else(|| InputFormat::by_name(name));
        let mut found = Ok(());
        for most in HEADS {
            let head = text.head(most).cannot("read", name)?;
            let whole = head.len() < most;
            let syntax = find_syntax(&head, whole, format, options);
            found = syntax
                .map(|syntax| input.set_syntax(syntax, &head, text.mark))
                .map_err(|fault| input.locate(fault, &head, 1));
            if whole || (found.is_ok() && count_lines(&head) > 0) {
                break;
            }
        }
        found.map(|()| input)
    }

    fn new(name: &Path, container: Container, content: Content) -> Self {
        Self {
            name: name.into(),
            container,
            content,
            syntax: Syntax::JsonLines,
            edition: Edition::default(),
            body: (0, 1),
            places: Places::Lines(Place::file(name)),
            columns: Vec::new(),
            title_above: None,
            source_digest: None,
            unsplit_file: None,
        }
    }

    fn parquet(name: &Path, shards: Shards) -> Self {
        Self {
            places: shards.places(),
            columns: shards.columns(),
            ..Self::new(name, Container::Parquet, Content::Parquet(shards))
        }
    }

    pub fn converted(name: &Path, container: Container, converted: Converted) -> Self {
        let Converted { store, digest, places, columns, title_above } = converted;
        let content = Content::Text(TextFile::plain(store));
        Self {
            places,
            columns,
            title_above,
            source_digest: Some(digest),
            ..Self::new(name, container, content)
        }
    }

    /// `mark` is the length of the byte order mark before the `head`.
    fn set_syntax(&mut self, syntax: Syntax, head: &[u8], mark: usize) {
        if let Syntax::Table(Dialect { delimiters, header, span, is_titled, .. }) = &syntax {
            self.container = Container::Delimited { separator: delimiters.separator };
            self.columns = header.fields.keys().cloned().collect();
            self.title_above = is_titled.then(|| 1 + count_lines(&head[..span.start]));
            self.body = (mark + span.end, 1 + count_lines(&head[..span.end]));
        }
        self.syntax = syntax;
    }

    /// The text of the rows.
    pub fn stream(&self, needed: &Needed, tally: Option<&RunningDigest>) -> io::Result<ByteStream> {
        match &self.content {
            Content::Text(text) => text.stream(tally),
            Content::Parquet(shards) => Ok(shards.stream(needed, tally)),
        }
    }

    /// How many bytes a whole stream gives its tally.
    pub fn size(&self) -> Result<u64> {
        match &self.content {
            Content::Text(text) => text.store.size().cannot("read", &self.name),
            Content::Parquet(shards) => Ok(shards.size()),
        }
    }

    /// The error for a fault in `text`, which starts on `line`.
    pub fn locate(&self, fault: SyntaxFault, text: &[u8], line: u64) -> Error {
        fault.error.at(self.places.of(line + count_lines(&text[..fault.at.min(text.len())])))
    }

    /// All the fields of one row.
    pub fn parse(&self, row: &[u8], line: u64) -> Result<Object> {
        let fields = utf8(row).and_then(|row| match &self.syntax {
            Syntax::Table(dialect) => {
                let mut cells = Vec::with_capacity(dialect.header.width);
                dialect.split(row, &mut cells)?;
                let values: Vec<_> =
                    dialect.header.values(|column| dialect.value(row, &cells, column)).collect();
                Ok(values.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
            }
            _ => json::parse_object(row),
        });
        fields.map_err(|fault| self.locate(fault, row, line))
    }
}

/// The content decides between JSON and a table, since files are often misnamed.
fn find_syntax(
    head: &[u8],
    whole: bool,
    format: Option<InputFormat>,
    options: &ReadOptions,
) -> Result<Syntax, SyntaxFault> {
    refuse_other_formats(head)?;
    let content = head.trim_ascii_start();
    let second = content.get(1..).and_then(|rest| rest.trim_ascii_start().first());
    let looks_json =
        matches!((content.first(), second), (Some(b'{'), _) | (Some(b'['), Some(b'{' | b'[' | b']')));
    let named_json = matches!(format, Some(InputFormat::Json | InputFormat::JsonLines));
    if named_json || (looks_json && options.format.is_none()) {
        let is_lines = options.rows.is_none() && document::starts_with_a_line(content);
        return Ok(if is_lines { Syntax::JsonLines } else { Syntax::Json { rows: options.rows.clone() } });
    }
    let usual = if format == Some(InputFormat::Tsv) { b'\t' } else { b',' };
    let dialect = Dialect::find(head, whole, usual, options)?;
    utf8(&head[..dialect.span.end])?;
    Ok(Syntax::Table(dialect))
}

fn refuse_other_formats(head: &[u8]) -> Result<(), SyntaxFault> {
    let is_binary = parquet::starts_a_file(head)
        || head.starts_with(workbook::ZIP)
        || head.starts_with(workbook::COMPOUND_FILE);
    let (what, hint) = if is_binary {
        ("is a compressed workbook or Parquet file", "decompress it first")
    } else if head.starts_with(b"```") {
        ("starts with a Markdown code fence", "remove the ``` lines around the data")
    } else if head.iter().take(8).any(|&byte| byte == 0) {
        ("is not UTF-8 text", "if it is UTF-16, give --encoding utf-16le or --encoding utf-16be")
    } else {
        return Ok(());
    };
    Err(SyntaxFault::new(0, format!("this file {what}")).hint(hint))
}
