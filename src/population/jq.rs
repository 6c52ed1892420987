//! `--jq`: each row goes through a filter in jq's language, which gives none, one or several rows.

use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars};
use jaq_json::Val;
use rayon::prelude::*;
use serde_json::Value;

use super::chunks::{Chunk, Chunks};
use super::fault::{LONGEST_ROW, utf8};
use super::formats::json;
use super::formats::skim::Skimmer;
use super::formats::spool::{Converted, Spool};
use super::input::{Input, Syntax};
use super::needed::Needed;
use super::options::{Decimal, ReadOptions};
use super::places::Places;
use super::source::{Progress, RunningDigest, Source};
use super::values::number::Number;
use crate::text::{Error, Result};

/// A draw must replay on any machine, so a filter sees the row and nothing else.
const OUTSIDE_THE_ROW: [&str; 4] = ["env", "now", "localtime", "strflocaltime"];

/// The most bytes that one row may turn into. A filter can give rows without end.
const MOST_OUTPUT: usize = 4 * LONGEST_ROW;

/// Opens a source, with its rows put through the options' filter if there is one.
pub fn open(source: &Source, options: &ReadOptions, progress: Progress) -> Result<Input> {
    let filter = options.jq.as_deref().map(JqFilter::compile).transpose()?;
    let input = Input::open(source, options)?;
    let Some(filter) = filter else { return Ok(input) };
    let size = input.size()?;
    let tally = RunningDigest::default();
    let mut chunks = Chunks::new(&input, &Needed::All, Some(&tally))?;
    let mut batch: Vec<Chunk> = (0..8 * rayon::current_num_threads()).map(|_| Chunk::default()).collect();
    let mut spool = Spool::new()?;
    let mut lines = Vec::new();
    loop {
        let mut filled = 0;
        let mut bytes = 0;
        while filled < batch.len() && bytes < LONGEST_ROW / 4 && chunks.next(&mut batch[filled])? {
            bytes += batch[filled].text().len();
            filled += 1;
        }
        if filled == 0 {
            break;
        }
        let outputs: Vec<_> =
            batch[..filled].par_iter().map(|chunk| filter.apply(&input, chunk, options)).collect();
        for output in outputs {
            let output = output?;
            spool.write(&output.text)?;
            lines.extend(output.lines);
        }
        progress(tally.bytes(), size);
    }
    drop(chunks);
    if lines.is_empty() {
        return Err(Error::new(format!("--jq gives no rows from {}", input.name.display())));
    }
    let converted = Converted {
        store: spool.finish()?,
        digest: input.source_digest.unwrap_or_else(|| tally.digest()),
        places: Places::Derived(lines, Box::new(input.places)),
        columns: Vec::new(),
        title_above: input.title_above,
    };
    Ok(Input::converted(&input.name, input.container, converted))
}

struct JqFilter(jaq_core::Filter<JustLut<Val>>);

/// Rows as JSON Lines, and the line of the input that each was made from.
#[derive(Default)]
struct JqOutput {
    text: Vec<u8>,
    lines: Vec<u32>,
}

impl JqFilter {
    fn compile(code: &str) -> Result<Self> {
        let definitions = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs());
        let functions = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
        let functions = functions.filter(|(name, ..)| !OUTSIDE_THE_ROW.contains(name));
        let arena = Arena::default();
        let modules = Loader::new(definitions).load(&arena, File { code, path: () });
        let modules =
            modules.map_err(|errors| invalid(errors.first().and_then(|(_, error)| syntax_error(error))))?;
        let filter = Compiler::default().with_funs(functions).compile(modules).map_err(|errors| {
            let undefined = errors.iter().flat_map(|(_, errors)| errors).next();
            invalid(undefined.map(|(name, kind)| format!("there is no {} `{name}`", kind.as_str())))
                .hint("a filter sees only its row: no environment, clock, files or other rows")
        })?;
        Ok(Self(filter))
    }

    fn apply(&self, input: &Input, chunk: &Chunk, options: &ReadOptions) -> Result<JqOutput> {
        let mut output = JqOutput::default();
        let mut skimmer = Skimmer::default();
        for (row, line) in chunk.located_rows() {
            let row = value_of(input, &chunk.text()[row], line, options, &mut skimmer)?;
            self.apply_to_row(row, line, &mut output).map_err(|error| error.at(input.places.of(line)))?;
        }
        Ok(output)
    }

    fn apply_to_row(&self, row: Val, line: u64, output: &mut JqOutput) -> Result<()> {
        let start = output.text.len();
        let context = Ctx::<JustLut<Val>>::new(&self.0.lut, Vars::new([]));
        for value in self.0.id.run((context, row)) {
            let value = value.map_err(|exception| {
                let cause =
                    exception.get_err().map_or_else(|_| "it halted".to_owned(), |error| start_of(&error));
                Error::new(format!("--jq fails on this row: {cause}"))
            })?;
            if !matches!(value, Val::Obj(_)) {
                return Err(Error::new(format!("--jq gives `{}` for this row, and a row is an object", start_of(&value)))
                    .hint("add a field with `.name = ...`, make a row of each item of a list with `[]`, and drop rows with `select`"));
            }
            jaq_json::write::write(&mut output.text, &Default::default(), 0, &value)
                .expect("memory takes any write");
            output.text.push(b'\n');
            output.lines.push(line.try_into().unwrap_or(u32::MAX));
            if output.text.len() - start > MOST_OUTPUT {
                return Err(Error::new(format!(
                    "--jq gives more than {} MiB for this one row",
                    MOST_OUTPUT >> 20
                )));
            }
        }
        Ok(())
    }
}

/// A row as jq sees it. Valid JSON, which is nearly all, is parsed only once.
fn value_of(
    input: &Input,
    row: &[u8],
    line: u64,
    options: &ReadOptions,
    skimmer: &mut Skimmer,
) -> Result<Val> {
    let is_table = matches!(input.syntax, Syntax::Table(_));
    if !is_table
        && utf8(row).is_ok()
        && skimmer.skim(row)
        && let Ok(value) = jaq_json::read::parse_single(row)
    {
        return Ok(value);
    }
    let mut fields = input.parse(row, line)?;
    if is_table {
        let usual = if input.container.has_semicolons() { None } else { Some(Decimal::Point) };
        fields.values_mut().for_each(|cell| type_number(cell, options.decimal.or(usual)));
    }
    Ok(jaq_json::read::parse_single(json::line(&fields).as_bytes()).expect("serde_json writes JSON"))
}

/// Makes a table's cell a number where it plainly is one, or else `.a + .b` would join two texts.
/// Codes such as `007` and `12e3` stay text, and so does a fraction whose `decimal` mark is in doubt.
fn type_number(cell: &mut Value, decimal: Option<Decimal>) {
    let Some(text) = cell.as_str() else { return };
    let is_code = text.split_once(['e', 'E']).is_some_and(|(_, power)| !power.starts_with(['+', '-']));
    let number = match decimal {
        _ if is_code => None,
        Some(Decimal::Comma) if text.contains([',', '.']) => Number::read(text, Decimal::Comma)
            .and_then(|number| serde_json::Number::from_f64(number.to_f64())),
        None if text.contains('.') => None,
        _ => text.parse().ok(),
    };
    if let Some(number) = number {
        *cell = Value::Number(number);
    }
}

fn invalid(cause: Option<String>) -> Error {
    Error::usage(format!("the filter given to --jq is not valid: {}", cause.unwrap_or_default()))
}

fn syntax_error(error: &load::Error<&str>) -> Option<String> {
    let (expected, rest) = match error {
        load::Error::Io(_) => return Some("it may not load a module".to_owned()),
        load::Error::Lex(errors) => errors.first().map(|(expected, rest)| (expected.as_str(), rest))?,
        load::Error::Parse(errors) => errors.first().map(|(expected, rest)| (expected.as_str(), rest))?,
    };
    let place = if rest.is_empty() { "its end".to_owned() } else { format!("`{}`", start_of(rest)) };
    Some(format!("expected {expected} at {place}"))
}

fn start_of(text: &impl std::fmt::Display) -> String {
    text.to_string().chars().take(160).collect()
}
