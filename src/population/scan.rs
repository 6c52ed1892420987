//! The two passes over a population: a parallel scan of every row, then a fetch of a few.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::chunks::{Chunk, Chunks};
use super::fault::utf8;
use super::input::{Container, Content, Input};
use super::needed::Needed;
use super::options::ReadOptions;
use super::record::{FieldPicker, FieldUse, ScannedRow, WantedFields};
use super::rows::{Row, first_rows};
use super::source::{Progress, RunningDigest, Source, TextFile};
use super::{conventions, jq};
use crate::text::{Error, FieldPath, IoContext, Place, Result, counted};

pub const MOST_ROWS: usize = 250_000_000;

/// How much of the start of a population stands for it before a scan.
const HEAD: (usize, u64) = (200, 1 << 20);

/// One or more sources, read as if they were one.
pub struct Population {
    inputs: Vec<Input>,
}

/// What a scan learns besides what its visitor keeps.
pub struct Index {
    pub files: Vec<FileScan>,
    /// Every top-level field, in order of appearance.
    pub fields: IndexMap<String, FieldUse>,
    spans: Vec<RowSpan>,
}

pub struct FileScan {
    pub name: PathBuf,
    /// BLAKE3 of the file as stored, in hexadecimal.
    pub digest: String,
    /// Its rows' positions in the whole population.
    pub rows: Range<u32>,
    /// The header's line, where the rows above it were taken for a title.
    pub title_above: Option<u64>,
    pub container: Container,
    /// A file in a folder that became one row, though its name says that it holds many.
    pub unsplit_file: Option<PathBuf>,
}

/// Where a row is in its input's text.
#[derive(Clone, Copy)]
struct RowSpan {
    offset: u64,
    length: u32,
    line: u32,
}

impl Index {
    fn new(files: Vec<FileScan>, spans: Vec<RowSpan>, mut uses: Vec<(String, FieldUse)>) -> Self {
        uses.sort_by_key(|(_, used)| used.first);
        let mut fields = IndexMap::new();
        for (name, used) in uses {
            fields.entry(name).or_insert(FieldUse::NONE).add(used);
        }
        Self { files, fields, spans }
    }

    pub fn rows(&self) -> u32 {
        self.spans.len() as u32
    }

    fn file_of(&self, row: u32) -> usize {
        self.files.partition_point(|file| file.rows.end <= row)
    }
}

impl Population {
    pub fn open(sources: &[Source], options: &ReadOptions, progress: Progress) -> Result<Self> {
        Ok(Self {
            inputs: sources
                .iter()
                .map(|source| jq::open(source, options, progress))
                .collect::<Result<_>>()?,
        })
    }

    /// The first rows, from which field names and the way of writing numbers can be told.
    pub fn head(&self) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for input in &self.inputs {
            rows.extend(first_rows(input, HEAD.0 - rows.len(), HEAD.1)?);
        }
        Ok(rows)
    }

    /// The names of the columns, and of the fields in the `head`.
    pub fn names(&self, head: &[Row]) -> IndexSet<String> {
        let keys = head.iter().flat_map(|row| row.fields.keys().cloned());
        self.inputs.iter().flat_map(|input| input.columns.clone()).chain(keys).collect()
    }

    /// `options`, with the decimal mark and the order of dates that `fields` show in the `head`.
    pub fn conventions(
        &self,
        head: &[Row],
        fields: &[FieldPath],
        options: &ReadOptions,
    ) -> Result<ReadOptions> {
        conventions::settle(head, fields, self.has_semicolons(), options)
    }

    pub fn has_semicolons(&self) -> bool {
        self.inputs.iter().any(|input| input.container.has_semicolons())
    }

    /// Whether the names of the fields come from a header, which may really be a first row.
    pub fn has_header(&self) -> bool {
        self.inputs.iter().any(|input| input.container.has_header() && !input.columns.is_empty())
    }

    /// Checks and digests every row. Threads `visit` runs of rows, each run with a new `Part`, and
    /// `merge` gets the parts in file order. The error returned is always the file's first.
    pub fn scan<Part: Default + Send>(
        &self,
        wanted: &WantedFields,
        progress: Progress,
        visit: impl Fn(&mut Part, &ScannedRow) -> Result<()> + Sync,
        merge: impl FnMut(Part) -> Result<()> + Send,
    ) -> Result<Index> {
        let feed = Mutex::new(Feed::new(&self.inputs, wanted, progress)?);
        let queue =
            Mutex::new(Queue { waiting: BTreeMap::new(), next: 0, spans: Vec::new(), merge, error: None });
        let failed = AtomicBool::new(false);
        let uses = rayon::broadcast(|_| {
            let mut chunk = Chunk::default();
            let mut picker = None::<FieldPicker>;
            let mut uses = Vec::new();
            while !failed.load(Ordering::Relaxed) {
                let Some((turn, taken)) = locked(&feed).next(&mut chunk) else { break };
                let outcome = taken.and_then(|(input, first_row)| {
                    uses.extend(
                        picker.take_if(|old| !std::ptr::eq(old.input, input)).map(FieldPicker::field_uses),
                    );
                    visit_chunk(
                        picker.get_or_insert_with(|| FieldPicker::new(input, wanted)),
                        &chunk,
                        first_row,
                        &visit,
                    )
                });
                if !locked(&queue).hand_in(turn, outcome) {
                    failed.store(true, Ordering::Relaxed);
                }
            }
            uses.extend(picker.map(FieldPicker::field_uses));
            uses.concat()
        });
        let Queue { spans, error, .. } = queue.into_inner().expect("no thread panicked");
        let files = feed.into_inner().expect("no thread panicked").files;
        error.map_or_else(|| Ok(Index::new(files, spans, uses.concat())), Err)
    }

    pub fn place(&self, index: &Index, row: u32) -> Place {
        self.inputs[index.file_of(row)].places.of(index.spans[row as usize].line.into())
    }

    /// Each of these `rows`. A compressed or transcoded file is read once more from its start.
    pub fn fetch(
        &self,
        index: &Index,
        rows: impl IntoIterator<Item = u32>,
        needed: &Needed,
    ) -> Result<BTreeMap<u32, Row>> {
        let mut rows: Vec<u32> = rows.into_iter().collect();
        rows.sort_unstable();
        rows.dedup();
        let mut fetched = BTreeMap::new();
        for rows in rows.chunk_by(|&a, &b| index.file_of(a) == index.file_of(b)) {
            let input = &self.inputs[index.file_of(rows[0])];
            let spans = rows.iter().map(|&row| index.spans[row as usize]);
            let texts = match &input.content {
                Content::Text(text) => read_spans(text, spans).cannot("read", &input.name)?,
                Content::Parquet(shards) => {
                    shards.fetch(&Vec::from_iter(spans.map(|span| u64::from(span.line) - 1)), needed)?
                }
            };
            let parse = |(&row, text): (&u32, Vec<u8>)| {
                let line = index.spans[row as usize].line.into();
                Ok((row, Row { place: input.places.of(line), fields: input.parse(&text, line)? }))
            };
            fetched.extend(rows.par_iter().zip(texts).map(parse).collect::<Result<Vec<_>>>()?);
        }
        Ok(fetched)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("no thread panicked")
}

fn visit_chunk<Part: Default>(
    picker: &mut FieldPicker,
    chunk: &Chunk,
    first_row: u32,
    visit: impl Fn(&mut Part, &ScannedRow) -> Result<()>,
) -> Result<(Part, Vec<RowSpan>)> {
    let input = picker.input;
    let mut part = Part::default();
    let mut spans = Vec::with_capacity(chunk.rows.len());
    // One check of the whole chunk is faster. Only where it fails is each row checked, to find the first fault.
    let checked = simdutf8::basic::from_utf8(chunk.text()).ok();
    for ((row, line), number) in chunk.located_rows().zip(first_row..) {
        let bytes = &chunk.text()[row.clone()];
        let text = checked.map_or_else(|| utf8(bytes), |text| Ok(&text[row.clone()]));
        let record = text.and_then(|text| picker.read(text, number));
        let record = record.map_err(|fault| input.locate(fault, bytes, line))?;
        visit(&mut part, &record).map_err(|error| error.at(input.places.of(line)))?;
        let line = line.try_into().unwrap_or(u32::MAX);
        spans.push(RowSpan { offset: chunk.offset + row.start as u64, length: row.len() as u32, line });
    }
    Ok((part, spans))
}

/// The bytes of `spans`, which are in file order.
fn read_spans(file: &TextFile, spans: impl Iterator<Item = RowSpan>) -> io::Result<Vec<Vec<u8>>> {
    let take = |reader: &mut dyn Read, span: RowSpan| {
        let mut text = vec![0; span.length as usize];
        reader.read_exact(&mut text).map(|()| text)
    };
    if file.is_plain() {
        let mut file = file.store.open()?;
        return spans
            .map(|span| file.seek(SeekFrom::Start(span.offset)).and_then(|_| take(&mut file, span)))
            .collect();
    }
    let mut stream = io::BufReader::with_capacity(1 << 18, file.stream(None)?);
    let mut at = 0;
    let skip_and_take = |span: RowSpan| {
        io::copy(&mut stream.by_ref().take(span.offset - at), &mut io::sink())?;
        at = span.offset + u64::from(span.length);
        take(&mut stream, span)
    };
    spans.map(skip_and_take).collect()
}

/// Hands out the chunks of all the inputs, in order and one thread at a time.
struct Feed<'scan> {
    inputs: &'scan [Input],
    wanted: &'scan WantedFields,
    current: Option<(Chunks<'scan>, RunningDigest)>,
    files: Vec<FileScan>,
    turn: usize,
    rows: usize,
    progress: Progress<'scan>,
    /// The bytes in the inputs that are finished, and in all of them.
    bytes: (u64, u64),
}

impl<'scan> Feed<'scan> {
    fn new(inputs: &'scan [Input], wanted: &'scan WantedFields, progress: Progress<'scan>) -> Result<Self> {
        let sizes = inputs.iter().map(Input::size);
        let bytes = (0, sizes.sum::<Result<u64>>()?);
        Ok(Self { inputs, wanted, current: None, files: Vec::new(), turn: 0, rows: 0, progress, bytes })
    }

    /// Fills `chunk`, and gives its turn, its input and the number of its first row.
    fn next(&mut self, chunk: &mut Chunk) -> Option<(usize, Result<(&'scan Input, u32)>)> {
        let taken = self.fill(chunk).transpose()?;
        if taken.is_err() {
            self.inputs = &[];
        }
        self.turn += 1;
        Some((self.turn - 1, taken))
    }

    fn fill(&mut self, chunk: &mut Chunk) -> Result<Option<(&'scan Input, u32)>> {
        while let Some(input) = self.inputs.get(self.files.len()) {
            let (mut chunks, tally) = match self.current.take() {
                Some(current) => current,
                None => {
                    let tally = RunningDigest::default();
                    (Chunks::new(input, &Needed::Only(self.wanted.fields().to_vec()), Some(&tally))?, tally)
                }
            };
            if !chunks.next(chunk)? {
                self.finish(input, &tally);
                continue;
            }
            (self.progress)(self.bytes.0 + tally.bytes(), self.bytes.1);
            self.current = Some((chunks, tally));
            self.rows += chunk.rows.len();
            if self.rows > MOST_ROWS {
                return Err(Error::new(format!(
                    "the population has more than {}",
                    counted(MOST_ROWS, "row")
                )));
            }
            return Ok(Some((input, (self.rows - chunk.rows.len()) as u32)));
        }
        Ok(None)
    }

    fn finish(&mut self, input: &Input, tally: &RunningDigest) {
        self.bytes.0 += tally.bytes();
        self.files.push(FileScan {
            name: input.name.clone(),
            digest: input.source_digest.unwrap_or_else(|| tally.digest()).to_string(),
            rows: self.files.last().map_or(0, |file| file.rows.end)..self.rows as u32,
            title_above: input.title_above,
            container: input.container,
            unsplit_file: input.unsplit_file.clone(),
        });
    }
}

/// Puts the threads' results back in file order.
struct Queue<Part, Merge> {
    waiting: BTreeMap<usize, Result<(Part, Vec<RowSpan>)>>,
    next: usize,
    spans: Vec<RowSpan>,
    merge: Merge,
    error: Option<Error>,
}

impl<Part, Merge: FnMut(Part) -> Result<()>> Queue<Part, Merge> {
    /// Returns whether the scan should go on.
    fn hand_in(&mut self, turn: usize, outcome: Result<(Part, Vec<RowSpan>)>) -> bool {
        self.waiting.insert(turn, outcome);
        while self.error.is_none()
            && let Some(outcome) = self.waiting.remove(&self.next)
        {
            self.next += 1;
            let merged = outcome.and_then(|(part, spans)| {
                self.spans.extend(spans);
                (self.merge)(part)
            });
            self.error = merged.err();
        }
        self.error.is_none()
    }
}
