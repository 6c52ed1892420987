//! A small study of the bundled steps, in which example codings fill the other seats.

use std::path::{Path, PathBuf};

use super::draw::{self, Questions};
use super::recent::data_folder;
use super::{import, replies};
use crate::codebook::{Answer, Codebook};
use crate::population::{ReadOptions, Row, Source};
use crate::study::{CoderName, Plan, RowId, SampleSize, Study, write_whole};
use crate::text::{FieldPath, IoContext, Result};

const STEPS: &[u8] = include_bytes!("../../samples/steps.jsonl");
const CODINGS: &[u8] = include_bytes!("../../samples/steps-codings.csv");

const CARDS: u64 = 12;
const FIRST_SEED: u64 = 1;
const PERSON: &str = "you";

/// The demo that the person left unfinished, or else a new one with fresh cards.
pub fn open() -> Result<(Study, CoderName)> {
    let (number, folder) = next_folder("demo")?;
    let last = Study::open(&folder.with_file_name(format!("demo-{}", number - 1))).ok();
    let unfinished = last.filter(|study| study.status().is_ok_and(|status| !status.is_finished()));
    let study =
        unfinished.map_or_else(|| create(&folder, FIRST_SEED + number - 1, Some(PERSON), &["a"]), Ok)?;
    Ok((study, PERSON.parse()?))
}

/// A finished demo, with both seats filled by examples.
pub fn example() -> Result<Study> {
    create(&next_folder("example")?.1, FIRST_SEED, None, &["a", "b"])
}

fn next_folder(stem: &str) -> Result<(u64, PathBuf)> {
    let demos = data_folder()?.join("demos");
    std::fs::create_dir_all(&demos).cannot("create", &demos)?;
    let mut numbered = (1..).map(|number| (number, demos.join(format!("{stem}-{number}"))));
    Ok(numbered.find(|(_, folder)| !folder.exists()).expect("some number is free"))
}

fn create(folder: &Path, seed: u64, person: Option<&str>, codings: &[&str]) -> Result<Study> {
    // As a file, the population lets `verify`, `extend` and `recode` be tried on the demo too.
    let population = folder.with_file_name("steps.jsonl");
    write_whole(&population, STEPS)?;
    let examples: Vec<String> = codings.iter().map(|coding| format!("example-{coding}")).collect();
    let request = draw::DrawRequest {
        population: vec![Source::path(population)],
        codebook: Questions::Codebook("steps".into()),
        out: folder.to_owned(),
        plan: Plan {
            weight: Some("units".into()),
            size: Some(SampleSize::Hits(CARDS)),
            seed: Some(seed),
            rules: vec![("class".to_owned(), "rule".into())],
            groups: vec!["layer".into()],
            ..Plan::default()
        },
        coders: Some(
            person.into_iter().chain(examples.iter().map(String::as_str)).collect::<Vec<_>>().join(","),
        ),
        ..draw::DrawRequest::default()
    };
    let rows =
        replies::read_cells(&Source::memory("steps-codings.csv", CODINGS), &ReadOptions::default())?.rows;
    Study::create_with(folder, draw::prepare(&request, &|_, _| ())?.study, |study| {
        let names = examples.iter().map(|name| name.parse()).collect::<Result<Vec<_>>>()?;
        let answers = codings
            .iter()
            .map(|coding| answers(study.codebook(), &rows, coding))
            .collect::<Result<Vec<_>>>()?;
        import::fill(study, &names, answers, Some("example coding"))
    })
}

fn answers(codebook: &Codebook, rows: &[Row], coding: &str) -> Result<Vec<(RowId, Answer)>> {
    let answer = |row: &Row| {
        let text = |field: String| FieldPath::new(field).text(&row.fields).unwrap_or_default();
        let replies = codebook
            .questions
            .iter()
            .map(|question| question.read(&text(format!("{coding}_{}", question.id)).into()));
        let mut answer = Answer {
            replies: replies.collect::<Result<_>>()?,
            note: text(format!("{coding}_note")),
            flagged: false,
        };
        codebook.fill(&mut answer.replies);
        Ok((RowId::new(text("id".to_owned())), answer))
    };
    rows.iter().map(answer).collect()
}
