//! Sorts the rows of a reply by the pack that each one answers.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::population::Row;
use crate::study::{Blind, Label, OnConflict, Study, codebook_version};
use crate::text::{Error, Problems, Result, fold_name, scalar_text};

#[derive(Default)]
pub(super) struct SortedRows {
    /// With today's labels. Rows whose label was never packed are taken to be current.
    pub current: Vec<Row>,
    /// By the digest of the codebook that their pack had.
    pub earlier: BTreeMap<Arc<str>, Vec<Row>>,
    /// The positions of the cards whose rows answer a pack with today's codebook.
    pub packed_afresh: HashSet<usize>,
    /// How many rows are about text that no card has any more.
    pub other_text: usize,
    /// How many are about cards that were packed only to hide which others had come back.
    pub padding: usize,
    /// How many are about cards that have since been answered under a later codebook.
    pub overtaken: usize,
}

/// `OnConflict::Replace` vouches that rows with no stamp were answered under today's codebook, unless
/// the coder has been sent a stamp to say so with.
pub(super) fn sort(
    rows: Vec<Row>,
    study: &Study,
    blind: &Blind,
    on_conflict: OnConflict,
) -> Result<SortedRows> {
    let packs = study.packs(blind)?;
    let positions: HashMap<&Label, usize> = blind.cards.iter().map(|card| &card.card).zip(0..).collect();
    let mut sorted = SortedRows::default();
    let mut problems = Problems::default();
    for mut row in rows {
        let field = row.fields.iter_mut().find(|(name, _)| fold_name(name) == "card").map(|(_, value)| value);
        let label = Label::typed(field.as_deref().and_then(scalar_text).unwrap_or_default());
        let (Some(field), meanings @ [sent, ..]) = (field, packs.sent_as(&label)) else {
            sorted.current.push(row);
            continue;
        };
        let is_vouched_for = on_conflict == OnConflict::Replace
            && sent.card.as_ref() == Some(&label)
            && meanings.iter().all(|other| other.card == sent.card);
        if let Some(stamped) = packs.stamp_of(&label)
            && is_vouched_for
        {
            let error = Error::new(format!("{label} is the label of a pack from before an amendment"));
            let hint = format!(
                "an answer under today's codebook goes by {stamped}; an old reply needs no `--replace`"
            );
            problems.push(error.at(row.place).hint(hint));
            continue;
        }
        if meanings.len() > 1 && !is_vouched_for {
            let error = Error::new(format!("{label} was packed twice, with different text or codebooks"));
            problems.push(error.at(row.place).hint("pack it again, and answer from that pack"));
            continue;
        }
        let Some(&position) = sent.card.as_ref().and_then(|card| positions.get(card)) else {
            sorted.other_text += 1;
            continue;
        };
        *field = blind.cards[position].card.as_str().into();
        let answer = blind.answers[position].as_ref().filter(|recorded| recorded.is_complete());
        let is_overtaken = answer
            .is_some_and(|recorded| codebook_version(study.history(), recorded.revision) > sent.version);
        match &sent.earlier_codebook {
            Some(_) if is_overtaken && !is_vouched_for => sorted.overtaken += 1,
            _ if sent.is_padding && answer.is_some() && on_conflict == OnConflict::Refuse => {
                sorted.padding += 1
            }
            Some(codebook) if !is_vouched_for => {
                sorted.earlier.entry(codebook.clone()).or_default().push(row)
            }
            _ => {
                sorted.packed_afresh.insert(position);
                sorted.current.push(row);
            }
        }
    }
    problems.finish("nothing was submitted")?;
    Ok(sorted)
}
