//! Rulings from a file: all of them or none.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

use crate::codebook::{Applies, QuestionIndex, Reply};
use crate::model::{CardIndex, Readers};
use crate::population::{ReadOptions, Row, Source};
use crate::study::{Label, OnConflict, Revealed, Ruling, Study, Verdict, VoidRuling, by_label};
use crate::text::{Error, FieldPath, Place, Problems, Result, resembles, same_name};
use crate::workflow::replies;
use crate::workflow::values::ValueReader;

/// The rulings in a file that differ from those that stand. A row is `card`, `question` and
/// `ruling`, or `card` with a field for each question; `reason` is optional, and so is a ruling.
/// Unless it is to replace them, it may neither change a ruling nor bring a void one back.
pub fn read_verdicts(
    study: &Study,
    revealed: &Revealed,
    file: &Path,
    options: &ReadOptions,
    on_conflict: OnConflict,
) -> Result<Vec<Verdict>> {
    let table = replies::keyed_rows(Source::path(file), options, "card")?;
    let is_about_rulings = |column: &String| {
        revealed.codebook.position(column).is_some()
            || VALUE_FIELDS.iter().any(|field| column.eq_ignore_ascii_case(field))
    };
    if !table.rows.is_empty() && !table.columns.iter().any(is_about_rulings) {
        return Err(Error::new("this file has no `ruling` field, and none named after a question")
            .at(Place::file(file)));
    }
    let cards = by_label(&revealed.key);
    let (mut problems, mut verdicts) = (Problems::default(), Vec::new());
    for row in &table.rows {
        let found = problems
            .check(row_verdicts(revealed, &cards, row, options).map_err(|fault| fault.at(row.place.clone())));
        verdicts.extend(found.into_iter().flatten().map(|verdict| (verdict, row.place.clone())));
    }
    let void: HashSet<VoidRuling> = study.void_rulings()?.into_iter().collect();
    let is_checked = |verdict: &Verdict| on_conflict == OnConflict::Refuse && verdict.reply != Reply::Missing;
    for (verdict, place) in verdicts.iter().filter(|(verdict, _)| is_checked(verdict)) {
        let label = &revealed.key[verdict.card].card;
        let question = &revealed.codebook.questions[verdict.question];
        let as_void = || VoidRuling {
            card: label.clone(),
            question: question.id.clone(),
            value: question.json(&verdict.reply),
        };
        let fault = match revealed.rulings.get(&(verdict.card, verdict.question)) {
            Some(ruling) if ruling.reply != verdict.reply => "already has a different ruling",
            None if void.contains(&as_void()) => {
                "had this ruling before the study changed, so the file may be an old one"
            }
            _ => continue,
        };
        problems
            .push(Error::new(format!("{label} {fault}")).at(place.clone()).hint("`--replace` records it"));
    }
    let verdicts = check_verdicts(revealed, verdicts, &mut problems);
    problems.finish("no ruling was recorded")?;
    Ok(verdicts)
}

const VALUE_FIELDS: [&str; 2] = ["ruling", "value"];

/// With those that come back from our own list.
const OTHER_FIELDS: [&str; 10] =
    ["card", "question", "reason", "note", "id", "stratum", "stake", "rule", "answers", "sections"];

fn row_verdicts(
    revealed: &Revealed,
    cards: &HashMap<&Label, CardIndex>,
    row: &Row,
    options: &ReadOptions,
) -> Result<Vec<Verdict>> {
    let (codebook, text) = (&revealed.codebook, |field: &str| FieldPath::from(field).text(&row.fields));
    let label = Label::typed(&text("card").unwrap_or_default());
    let &card = cards.get(&label).ok_or_else(|| Error::new(format!("unknown card `{label}`")))?;
    let values: Vec<(QuestionIndex, Json)> =
        match text("question").filter(|_| codebook.position("question").is_none()) {
            Some(question) => {
                let value = VALUE_FIELDS.iter().find_map(|&field| FieldPath::from(field).get(&row.fields));
                vec![(codebook.find(&question)?, value.unwrap_or_default().into_owned())]
            }
            None if text("ruling").is_some() => return Err(Error::new("this ruling names no `question`")),
            None => row
                .fields
                .iter()
                .filter_map(|(name, value)| Some((codebook.position(name)?, value.clone())))
                .collect(),
        };
    let is_known = |name: &str| {
        codebook.position(name).is_some()
            || OTHER_FIELDS.iter().chain(&VALUE_FIELDS).any(|known| same_name(known, name))
    };
    let mut reason = Vec::from_iter(text("reason").or_else(|| text("note")));
    // The columns of coders' answers in our own list are the ones with a colon.
    for (name, value) in row.fields.iter().filter(|(name, _)| !is_known(name) && !name.contains(':')) {
        let mut meant = codebook.questions.iter().map(|question| question.id.as_str()).chain(["ruling"]);
        if let Some(meant) = meant.find(|meant| resembles(name, meant)) {
            return Err(Error::new(format!("`{name}` is not a field of a ruling"))
                .hint(format!("did you mean `{meant}`?")));
        }
        reason.extend(replies::remark(name, value));
    }
    let reason = reason.join("\n");
    let reader = ValueReader { decimal: options.decimal, ..ValueReader::default() };
    let verdict = |(question, value): (QuestionIndex, Json)| {
        let reply = reader.reply(&codebook.questions[question], &value)?;
        Ok(Verdict { card, question, reply, reason: reason.clone() })
    };
    values.into_iter().map(verdict).collect()
}

/// Drops blanks and repeats, and notes verdicts that conflict or that the conditions rule out.
pub fn check_verdicts(
    revealed: &Revealed,
    given: Vec<(Verdict, Place)>,
    problems: &mut Problems,
) -> Vec<Verdict> {
    let mut verdicts = BTreeMap::<(CardIndex, QuestionIndex), (Verdict, Place)>::new();
    for (verdict, place) in given.into_iter().filter(|(verdict, _)| verdict.reply != Reply::Missing) {
        let (first, first_place) =
            verdicts.entry((verdict.card, verdict.question)).or_insert((verdict.clone(), place.clone()));
        if first.reply != verdict.reply {
            problems.push(Error::new(format!("this ruling differs from the one at {first_place}")).at(place));
        }
    }
    let table = revealed.answer_table();
    let codebook = &revealed.codebook;
    for (&(card, question), (verdict, place)) in &verdicts {
        let mut by_coder: Vec<Vec<Reply>> =
            table.replies(card, question, Readers::Everyone).map(<[Reply]>::to_vec).collect();
        for replies in &mut by_coder {
            verdicts
                .range((card, QuestionIndex::FIRST)..(card, question))
                .for_each(|(&(_, earlier), (verdict, _))| replies[earlier] = verdict.reply.clone());
            codebook.settle(replies);
        }
        let applies = by_coder.iter().any(|replies| codebook.applies(question, replies) == Applies::Yes);
        let (id, asked) = (&revealed.key[card].id, &codebook.questions[question]);
        let fault = match asked.condition_text() {
            _ if by_coder.is_empty() => format!("no coder answered `{id}`, so there is nothing to rule on"),
            Some(condition) if applies == (verdict.reply == Reply::DoesNotApply) => {
                format!("`{}` applies exactly when {condition}; rule on that first", asked.id)
            }
            _ => continue,
        };
        problems.push(Error::new(fault).at(place.clone()));
    }
    let stands = |verdict: &Verdict| {
        let is_same = |ruling: &Ruling| ruling.reply == verdict.reply && ruling.reason == verdict.reason;
        let is_implied = verdict.reply == Reply::DoesNotApply
            && !revealed.codebook.questions[verdict.question].when.is_empty();
        is_implied || revealed.rulings.get(&(verdict.card, verdict.question)).is_some_and(is_same)
    };
    verdicts.into_values().map(|(verdict, _)| verdict).filter(|verdict| !stands(verdict)).collect()
}
