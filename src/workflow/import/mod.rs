//! Makes a sealed study from codes that were made elsewhere.
//!
//! Files become `sheets` of rows, `gather` joins those by id, and the `layout` says where each
//! coder's values are. Every fault is listed, and with any fault nothing is written.

mod answers;
mod design;
mod gather;
mod ids;
mod infer;
mod key;
mod layout;
mod read;
mod request;
mod sheets;
mod unread;
mod warning;

use foldhash::HashMap;
use rayon::prelude::*;

pub use request::ImportRequest;
pub use sheets::CodesFile;
pub use warning::ImportWarning;

use super::review::check_verdicts;
use crate::codebook::Answer;
use crate::model::Origin;
use crate::study::{Access, CoderName, Route, RowId, Source, Study, Verdict, check_vacant};
use crate::text::{Place, Problems, Result};
use request::FAILED;
use sheets::FINAL;

pub struct Imported {
    pub study: Study,
    pub cards: usize,
    pub rulings: usize,
    pub warnings: Vec<ImportWarning>,
}

pub fn import(request: &ImportRequest) -> Result<Imported> {
    design::check_call(request)?;
    check_vacant(&request.out)?;
    let (new, codes, warnings) = read::read(request)?;
    let ids: Vec<RowId> = new.cards.iter().map(|card| card.key.id.clone()).collect();
    let coders: Vec<CoderName> = new.seating.names.iter().flatten().cloned().collect();
    let by_id =
        |answers: Vec<(usize, Answer)>| answers.into_iter().map(|(card, answer)| (ids[card].clone(), answer));
    let mut rulings = 0;
    let study = Study::create_with(&request.out, new, |study| {
        fill(study, &coders, codes.by_coder.into_iter().map(by_id).collect(), request.model.as_deref())?;
        let given = codes.rulings.into_iter().map(|(card, ruling, place)| (ids[card].clone(), ruling, place));
        rulings = rule_on(study, given.collect())?;
        Ok(())
    })?;
    Ok(Imported { study, cards: ids.len(), rulings, warnings })
}

/// Records each coder's answers in a sealed journal. Those for other rows than the cards' are left out.
pub(super) fn fill<Answers: IntoIterator<Item = (RowId, Answer)> + Send>(
    study: &Study,
    coders: &[CoderName],
    by_coder: Vec<Answers>,
    model: Option<&str>,
) -> Result<()> {
    let labels = study.labels_by_id()?;
    let source = Source { route: Route::Import, model: model.map(str::to_owned) };
    let seats = study.seating()?.names;
    let write = |(coder, answers): (&CoderName, Answers)| {
        let seat = seats.iter().position(|name| name.as_ref() == Some(coder)).expect("the study seats them");
        let given = answers.into_iter().filter_map(|(id, answer)| Some((labels.get(&id)?.clone(), answer)));
        study.import_journal(seat + 1, coder, given, &source)
    };
    // The first journal loads the cards' fingerprints, which each thread would otherwise load for itself.
    let mut journals = coders.iter().zip(by_coder);
    journals.next().map_or(Ok(()), write)?;
    Vec::from_iter(journals).into_par_iter().try_for_each(write)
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
