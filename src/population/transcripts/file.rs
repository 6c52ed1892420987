//! The runs of one transcript file. Each line shows its own format.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::chat::Conversation;
use super::claude_code::{ClaudeCodeLog, LogLine};
use super::codex::{self, RolloutLine};
use super::recorder::{RecordedRun, Recorder};
use super::step::RunName;
use crate::population::chunks::{Chunk, Chunks};
use crate::population::fault::utf8;
use crate::population::formats::json;
use crate::population::input::Syntax;
use crate::population::jq;
use crate::population::needed::Needed;
use crate::population::options::{InputFormat, ReadOptions};
use crate::population::source::Source;
use crate::text::{Place, Result};

pub struct Transcript {
    pub runs: Vec<RecordedRun>,
    /// How many lines were skipped, by their type.
    pub skipped: BTreeMap<String, u64>,
    /// Lines that could not be read, as when two processes wrote at once.
    pub damaged: Vec<Place>,
}

struct TranscriptReader<'file> {
    name: &'file str,
    recorder: Recorder,
    claude_code: ClaudeCodeLog,
    rollout: Vec<RolloutLine>,
    /// The conversation of a file that has one message in each row.
    loose_messages: Conversation,
    conversations: usize,
}

pub fn read(file: &Path, options: &ReadOptions) -> Result<Transcript> {
    let mut input = jq::open(&Source::path(file), options, &|_, _| ())?;
    let is_named_lines = InputFormat::by_name(file) == Some(InputFormat::JsonLines) && options.rows.is_none();
    if is_named_lines || matches!(input.syntax, Syntax::Table(_)) {
        // A damaged first line must not decide how the others are read.
        input.syntax = Syntax::JsonLines;
    }
    let name = input.name.file_stem().unwrap_or_default().to_string_lossy();
    let run =
        RunName { session: name.to_string(), source: Some(file.display().to_string()), ..RunName::default() };
    let mut reader = TranscriptReader {
        name: &name,
        recorder: Recorder::default(),
        claude_code: ClaudeCodeLog::default(),
        rollout: Vec::new(),
        loose_messages: Conversation::new(run),
        conversations: 0,
    };
    let mut damaged = Vec::new();
    let mut chunks = Chunks::new(&input, &Needed::All, None)?;
    let mut chunk = Chunk::default();
    while chunks.next(&mut chunk)? {
        for (row, line) in chunk.located_rows() {
            let place = input.places.of(line);
            if reader.add(&chunk.text()[row], &place).is_err() {
                damaged.push(place);
            }
        }
    }
    let TranscriptReader { mut recorder, rollout, .. } = reader;
    codex::record(&mut recorder, rollout, &name);
    Ok(Transcript { skipped: std::mem::take(&mut recorder.skipped), runs: recorder.finish(), damaged })
}

impl TranscriptReader<'_> {
    fn add(&mut self, row: &[u8], place: &Place) -> Result<()> {
        let row = utf8(row).map_err(|fault| fault.error)?;
        let line: LogLine = json::parse(row).map_err(|fault| fault.error)?;
        if line.is_from_claude_code() {
            return self.claude_code.add(&mut self.recorder, line, self.name, place.clone());
        }
        if let (Value::String(kind), Some(payload)) = (&line.kind, line.payload) {
            let time = line.timestamp.as_str().map(str::to_owned);
            self.rollout.push(RolloutLine { kind: kind.clone(), time, payload, place: place.clone() });
            return Ok(());
        }
        // Claude Code's own records of progress are long, and quote messages that are not theirs.
        if line.kind == "progress" {
            self.recorder.skip("progress");
            return Ok(());
        }
        let row = json::parse_object(row).map_err(|fault| fault.error)?;
        if row.get("messages").is_some_and(Value::is_array) {
            self.conversations += 1;
            Conversation::record(
                &mut self.recorder,
                row,
                format!("{}-{}", self.name, self.conversations),
                place,
            );
        } else if Conversation::is_item(&row) {
            self.loose_messages.add(&mut self.recorder, row.into(), None, place);
        } else {
            self.recorder.skip(line.kind.as_str().unwrap_or("untyped"));
        }
        Ok(())
    }
}
