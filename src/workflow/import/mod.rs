//! Makes a sealed study from codes that were made elsewhere.
//!
//! Files become `sheets` of rows, `gather` joins those by id, and the `layout` says where each
//! coder's values are. Every fault is listed, and with any fault nothing is written.

mod aliases;
mod answers;
mod design;
mod gather;
mod key;
mod layout;
mod sheets;
mod unread;

use std::path::PathBuf;

use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;

pub use design::Stated;
pub use sheets::Input;

use super::cards;
use super::review::check_verdicts;
use crate::codebook::{Answer, Codebook, Kind};
use crate::model::Origin;
use crate::population::{Filter, ReadOptions};
use crate::study::{
    Access, CoderName, Design, Method, NewStudy, Route, RowId, Seating, Source, Study, Verdict, check_vacant,
};
use crate::text::{Error, FieldPath, Place, Problems, Result, counted, listed};
use gather::Rows;
use layout::Layout;
use sheets::{FINAL, Sheet};

const FAILED: &str = "nothing was imported";

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub inputs: Vec<Input>,
    pub out: PathBuf,
    pub options: ReadOptions,
    pub codebook: Option<PathBuf>,
    pub coders: Vec<CoderName>,
    /// Each question's id, and its name in the files.
    pub questions: Vec<(String, String)>,
    pub columns: Option<String>,
    pub coder_field: Option<FieldPath>,
    pub id: Vec<FieldPath>,
    pub show: Vec<FieldPath>,
    pub filters: Vec<String>,
    pub method: Option<Method>,
    pub weight: Option<FieldPath>,
    pub hits: Option<FieldPath>,
    pub strata: Option<FieldPath>,
    pub population_sizes: Vec<Stated<u64>>,
    pub population_weights: Vec<Stated<f64>>,
    pub rules: Vec<(String, FieldPath)>,
    pub aliases: Vec<(String, String)>,
    pub model: Option<String>,
    pub seed: u64,
}

impl Request {
    /// The fields that say something of a card itself, whoever coded it.
    fn fact_fields(&self) -> impl Iterator<Item = &FieldPath> {
        let single = [&self.weight, &self.hits, &self.strata].into_iter().flatten();
        single.chain(&self.show).chain(self.rules.iter().map(|(_, field)| field))
    }
}

pub struct Imported {
    pub study: Study,
    pub cards: usize,
    pub rulings: usize,
    pub warnings: Vec<String>,
}

/// Answers by id: one map for each coder, and the rulings with where each stands.
struct Codes {
    by_coder: Vec<HashMap<RowId, Answer>>,
    rulings: Vec<(RowId, Answer, Place)>,
}

pub fn import(request: &Request) -> Result<Imported> {
    design::check_call(request)?;
    check_vacant(&request.out)?;
    let full = request.codebook.as_deref().map(Codebook::load).transpose()?;
    let mut problems = Problems::default();
    let Read { sheets, ids, mut options, by_row_number } = read(request, &mut problems)?;
    let request = &Request { hits: design::hits_field(request, &sheets)?, ..request.clone() };
    let cards = gather::join(&sheets, ids);
    let (questions, layout) = layout::find(request, full.as_ref(), &sheets)?;
    unread::check_fields(request, &questions, &layout, &sheets)?;
    let asked: Vec<&str> = questions.iter().map(|question| question.id.as_str()).collect();
    let stated = full.map(|full| full.only(&asked)).transpose()?;
    for slot in &layout.slots {
        let values = slot.values.iter().zip(stated.iter().flat_map(|codebook| &codebook.questions));
        let numbers: Vec<_> = values
            .filter(|(_, question)| question.kind == Kind::Number)
            .map(|(field, _)| field.clone())
            .collect();
        if !numbers.is_empty() {
            options = sheets[slot.sheet].table.conventions(&numbers, &options)?;
        }
    }
    let aliases = aliases::Aliases { pairs: &request.aliases, has_rule: !request.rules.is_empty() };
    let reader = answers::Reader { aliases, options: &options };
    let codebook = stated.map_or_else(|| reader.codebook(&questions, &layout, cards.values()), Ok)?;
    let builder = key::Builder::new(request, &options, &codebook, &layout, &sheets)?;
    let (codes, built) = rayon::join(
        || read_codes(&reader, &codebook, &layout, &cards, &mut problems),
        || builder.cards(&cards),
    );
    let mut new_cards: Vec<_> = built.into_iter().filter_map(|card| problems.check(card)).collect();
    builder.clear_answers(&mut new_cards);
    problems.finish(FAILED)?;

    let mut warnings = unread::warnings(request, &questions, &layout, &sheets);
    warnings.extend(by_row_number.then(|| "no row has an `id`, so ids are row numbers".to_owned()));
    warnings.extend(layout.warnings.iter().cloned().chain(gaps(&layout, &codes, &cards)));
    let design = Design {
        ids_are_row_numbers: by_row_number,
        decimal_in_doubt: options.decimal.is_none() && sheets.iter().any(|sheet| sheet.table.has_semicolons),
        ..design::design(request, new_cards.iter().map(|card| &card.key), builder.rules)?
    };
    let seating = Seating { names: layout.coders.iter().cloned().map(Some).collect(), overlap: None };
    let (new, mut rulings) = (NewStudy { codebook, design, cards: new_cards, seating }, 0);
    let study = Study::create_with(&request.out, new, |study| {
        fill(study, &layout.coders, codes.by_coder, request.model.as_deref())?;
        rule_on(study, codes.rulings).map(|count| rulings = count)
    })?;
    Ok(Imported { study, cards: cards.len(), rulings, warnings })
}

struct Read {
    sheets: Vec<Sheet>,
    /// For each sheet and row.
    ids: Vec<Vec<Option<RowId>>>,
    options: ReadOptions,
    by_row_number: bool,
}

fn read(request: &Request, problems: &mut Problems) -> Result<Read> {
    let id = if request.id.is_empty() { vec!["id".into()] } else { request.id.clone() };
    let read = request.inputs.iter().map(|input| sheets::read(input, &request.options, &id[0]));
    let mut sheets: Vec<Sheet> = read.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    // Row numbers can name the rows of one wide table, but never join rows.
    let is_long = request.coder_field.is_some() || sheets[0].has(&"coder".into());
    let by_row_number = request.id.is_empty() && sheets.len() == 1 && !is_long && !sheets[0].has(&id[0]);
    let id = if by_row_number { &[] } else { &id[..] };
    for (sheet, field) in sheets
        .chunks(1)
        .filter(|sheet| !sheet[0].table.rows.is_empty())
        .flat_map(|sheet| id.iter().map(move |field| (sheet, field)))
    {
        gather::require(sheet, field)
            .map_err(|error| error.hint("rows join by id; name its field with `--id`"))?;
    }
    request
        .fact_fields()
        .chain(&request.coder_field)
        .try_for_each(|field| gather::require(&sheets, field))?;
    let compared = request.filters.iter().map(|condition| Filter::field_of(condition));
    let compared = compared.chain(request.weight.clone().map(Ok)).collect::<Result<Vec<_>>>()?;
    let options = sheets
        .iter()
        .try_fold(request.options.clone(), |options, sheet| sheet.table.conventions(&compared, &options))?;
    let mut ids: Vec<_> = sheets.iter().map(|sheet| gather::identify(sheet, id, problems)).collect();
    request
        .filters
        .iter()
        .try_for_each(|condition| gather::filter(&mut sheets, &mut ids, condition, &options))?;
    if sheets.iter().all(|sheet| sheet.table.rows.is_empty()) {
        return Err(Error::new("no row passes `--where`"));
    }
    for sheet in &sheets {
        if let [.., above, last] = &sheet.table.rows[..] {
            cards::refuse_totals(last, above)?;
        }
    }
    Ok(Read { sheets, ids, options, by_row_number })
}

fn read_codes(
    reader: &answers::Reader,
    codebook: &Codebook,
    layout: &Layout,
    cards: &IndexMap<RowId, Rows>,
    problems: &mut Problems,
) -> Codes {
    let mut codes = Codes { by_coder: vec![HashMap::default(); layout.coders.len()], rulings: Vec::new() };
    for (id, rows) in cards {
        let (mut first_rows, mut repeats) = (vec![None; layout.coders.len()], Vec::new());
        for (slot, row) in layout.slots.iter().flat_map(|slot| slot.rows(rows).map(move |row| (slot, row))) {
            let Some(coder) = slot.coder else {
                let ruling = reader.stated(codebook, slot, row, problems);
                codes.rulings.extend(ruling.map(|ruling| (id.clone(), ruling, row.place.clone())));
                continue;
            };
            match first_rows[coder] {
                Some(first) if !repeats.contains(&&row.place) => {
                    repeats.push(&row.place);
                    problems.push(answers::duplicate(id, first, row));
                }
                Some(_) => {}
                None => {
                    first_rows[coder] = Some(row);
                    codes.by_coder[coder].extend(
                        reader.answer(codebook, slot, row, problems).map(|answer| (id.clone(), answer)),
                    );
                }
            }
        }
    }
    codes
}

/// Lists the ids that some coder did not answer. Their cards stay in the study.
fn gaps(layout: &Layout, codes: &Codes, cards: &IndexMap<RowId, Rows>) -> Vec<String> {
    let gap = |(coder, answers): (&CoderName, &HashMap<RowId, Answer>)| {
        let unmatched: Vec<&RowId> = cards.keys().filter(|id| !answers.contains_key(*id)).collect();
        let count = counted(unmatched.len(), "id");
        (!unmatched.is_empty()).then(|| {
            format!("`{coder}` has no answer for {count}, kept as missing: {}", listed(unmatched, "and"))
        })
    };
    layout.coders.iter().zip(&codes.by_coder).filter_map(gap).collect()
}

/// Records each coder's answers in a sealed journal.
pub(super) fn fill(
    study: &Study,
    coders: &[CoderName],
    by_coder: Vec<HashMap<RowId, Answer>>,
    model: Option<&str>,
) -> Result<()> {
    let ids: Vec<_> = study.sample()?.key.into_iter().map(|entry| (entry.card, entry.id)).collect();
    let source = Source { route: Route::Import, model: model.map(str::to_owned) };
    let seats = study.seating()?.names;
    coders.par_iter().zip(by_coder).try_for_each(|(coder, mut answers)| {
        let seat = seats.iter().position(|name| name.as_ref() == Some(coder)).expect("the study seats them");
        let given = ids.iter().filter_map(|(card, id)| Some((card.clone(), answers.remove(id)?)));
        study.import_journal(seat + 1, coder, given, &source)
    })
}

/// Records the final values that are not simply what the coders had agreed on. Returns how many.
fn rule_on(study: &Study, given: Vec<(RowId, Answer, Place)>) -> Result<usize> {
    if given.is_empty() {
        return Ok(0);
    }
    let mut revealed = study.reveal(Access::Sealed)?;
    let positions: HashMap<_, _> =
        revealed.key.iter_enumerated().map(|(card, entry)| (&entry.id, card)).collect();
    let table = revealed.answer_table();
    let mut verdicts = Vec::new();
    for (id, answer, place) in given {
        let card = positions[&id];
        for ((question, _), reply) in revealed.codebook.numbered().zip(answer.replies) {
            let settled = table.final_value(card, question);
            if settled.origin == Origin::Split || *settled.reply != reply {
                verdicts
                    .push((Verdict { card, question, reply, reason: answer.note.clone() }, place.clone()));
            }
        }
    }
    let mut problems = Problems::default();
    let verdicts = check_verdicts(&revealed, verdicts, &mut problems);
    problems.finish(FAILED)?;
    if !verdicts.is_empty() {
        study.ruling_desk(&FINAL.parse()?)?.rule(&mut revealed, &verdicts)?;
    }
    Ok(verdicts.len())
}
