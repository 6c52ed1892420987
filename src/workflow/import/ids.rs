//! Each row's id, and whether the ids say anything of the rows beyond this coding.

use foldhash::{HashMap, HashSet};

use super::sheets::Sheet;
use crate::population::{Cell, Row, compound_key};
use crate::study::RowId;
use crate::text::{Error, FieldPath, Problems};

/// For each sheet and row: its id from the `id` fields, or with none its number in the file.
pub fn identify<'a>(
    sheets: &'a [Sheet],
    id: &[FieldPath],
    problems: &mut Problems,
) -> Vec<Vec<Option<RowId>>> {
    let mut first_rows = HashMap::<RowId, &Row>::default();
    let parts = |row: &Row| -> Vec<_> { id.iter().map(|field| field.text(&row.fields)).collect() };
    let mut id_of = |row: &'a Row, number: usize| {
        let Row { place, fields } = row;
        let key = match compound_key(id, |field| Cell::of(field, fields)) {
            _ if id.is_empty() => RowId::new(number.to_string()),
            Ok(key) => RowId::new(key),
            Err(field) => {
                return Err(
                    Error::new(format!("this row has no `{field}`, so it has no id")).at(place.clone())
                );
            }
        };
        // Only where a part has a colon of its own can two rows' parts make one id.
        if id.len() > 1 && key.as_str().matches(':').count() >= id.len() {
            let first = *first_rows.entry(key.clone()).or_insert(row);
            if parts(first) != parts(row) {
                return Err(Error::new(format!(
                    "other values make the same id, `{key}`, at {}",
                    first.place
                ))
                .at(place.clone())
                .hint(r#"make an id of your own, as in --jq '.key = "\(.a)/\(.b)"' --id key"#));
            }
        }
        Ok(key)
    };
    let mut ids = Vec::new();
    for sheet in sheets {
        ids.push(
            sheet
                .table
                .rows
                .iter()
                .zip(1..)
                .map(|(row, number)| problems.check(id_of(row, number)))
                .collect(),
        );
    }
    ids
}

/// Whether the ids only count the cards, as `01`, `02`... or `S1`, `S2`... do, or are the labels of
/// a study's cards. Another coding's cards then have the same ids, and are other rows.
pub fn are_positions<'a>(ids: impl Iterator<Item = &'a RowId>) -> bool {
    let mut prefixes = HashSet::default();
    let mut numbers = HashSet::default();
    for id in ids {
        let prefix = id.as_str().trim_end_matches(|c: char| c.is_ascii_digit());
        let Ok(number) = id.as_str()[prefix.len()..].parse::<usize>() else { return false };
        prefixes.insert(prefix);
        numbers.insert(number);
    }
    let [prefix] = Vec::from_iter(prefixes)[..] else { return false };
    let is_tag =
        |tag: &str| tag.len() == 3 && tag.bytes().all(|byte| b"bcdfghjkmnpqrstvwxz23456789".contains(&byte));
    // A few cards may have been dropped from the count.
    let is_a_count = numbers.iter().all(|&number| number <= numbers.len() + numbers.len() / 4);
    is_a_count || prefix.strip_suffix('-').is_some_and(is_tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_labels_are_told_from_real_ids() {
        let judge = |ids: &str| are_positions(Vec::from_iter(ids.split(' ').map(RowId::new)).iter());
        for ids in ["01 02 03", "0 1 2 1", "S1 S2 S4 S5", "k7f-017 k7f-140"] {
            assert!(judge(ids), "{ids}");
        }
        for ids in ["101 102 103", "ENG-17 ENG-140", "a1 b2", "x y"] {
            assert!(!judge(ids), "{ids}");
        }
    }
}
