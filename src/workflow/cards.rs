//! Turns a row into the two halves of a card: the sections that coders see, and what the key keeps.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::codebook::{Codebook, SectionSpec};
use crate::population::{Decimal, Number, Row};
use crate::study::Section;
use crate::text::{Error, FieldPath, Object, Result, fold_name, readable, scalar_text};

/// The most bytes in a value that the key keeps.
const LONGEST_KEY_FIELD: usize = 160;

/// What cards show: one section for each field of `show`, or else the codebook's sections.
pub fn shown(codebook: &Codebook, show: &[FieldPath]) -> Vec<SectionSpec> {
    if show.is_empty() {
        codebook.sections.clone()
    } else {
        show.iter().cloned().map(SectionSpec::showing).collect()
    }
}

/// Refuses sections that would show a rule's field, whole, in part, or by where neighbours stop.
pub fn check_hidden<'a>(specs: &[SectionSpec], rules: impl IntoIterator<Item = &'a FieldPath>) -> Result<()> {
    for rule in rules {
        let mut fields = specs.iter().flat_map(|spec| [Some(&spec.field), spec.within.as_ref()]).flatten();
        if let Some(field) = fields.find(|field| field.overlaps(rule)) {
            return Err(Error::new(format!(
                "cards would show the rule `{rule}` through the field `{field}`"
            ))
            .hint("coders must not see a rule: name other fields, or parts of this one, with --show"));
        }
    }
    Ok(())
}

/// The rows that the card of `row` may show, in a file of `total` rows.
pub fn rows_shown(specs: &[SectionSpec], row: u32, total: u32) -> Range<u32> {
    let before = specs.iter().filter_map(|spec| spec.before).max().unwrap_or(0) as u32;
    let after = specs.iter().filter_map(|spec| spec.after).max().unwrap_or(0) as u32;
    row.saturating_sub(before)..total.min(row.saturating_add(after + 1))
}

/// The sections of `row`, from `rows` that hold all of its [`rows_shown`].
pub fn sections_in_file(specs: &[SectionSpec], rows: &BTreeMap<u32, Row>, row: u32) -> Vec<Section> {
    let neighbour = |offset: isize| Some(&rows.get(&row.checked_add_signed(offset as i32)?)?.fields);
    specs.iter().map(|spec| section(spec, &rows[&row].fields, neighbour)).collect()
}

/// The sections of a row that has no neighbours.
pub fn sections(specs: &[SectionSpec], row: &Object) -> Vec<Section> {
    specs.iter().map(|spec| section(spec, row, |_| None)).collect()
}

fn section<'rows>(
    spec: &SectionSpec,
    own: &'rows Object,
    neighbour: impl Fn(isize) -> Option<&'rows Object>,
) -> Section {
    let title = spec.heading().to_owned();
    let text_of = |row| spec.field.get(row).map(|value| readable(&value)).unwrap_or_default();
    if !spec.shows_other_rows() {
        return Section { title, text: text_of(own) };
    }
    let run_of = |row| spec.within.as_ref().and_then(|field| field.text(row));
    let mut nearest_first: Vec<isize> = spec.offsets().collect();
    nearest_first.sort_by_key(|offset| offset.abs());
    let mut texts: Vec<(isize, String)> = nearest_first
        .into_iter()
        .map_while(|offset| Some((offset, neighbour(offset).filter(|row| run_of(row) == run_of(own))?)))
        .map(|(offset, row)| (offset, text_of(row)))
        .filter(|(_, text)| !text.trim().is_empty())
        .collect();
    texts.sort_by_key(|&(offset, _)| offset);
    Section { title, text: spec.join_rows(texts) }
}

/// A value as the name of a group: accents in one form, and `true` and `false` in one letter case.
pub fn group_name(text: &str) -> String {
    let flag = ["true", "false"].into_iter().find(|flag| flag.eq_ignore_ascii_case(text));
    flag.map_or_else(|| if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }, str::to_owned)
}

/// Every scalar of a row by dotted path, long ones abridged. Numbers written with `decimal` are made plain.
pub fn short_fields(row: &Object, decimal: Option<Decimal>) -> BTreeMap<String, String> {
    let mut fields = BTreeMap::new();
    for (name, value) in row {
        if let Value::Object(inner) = value {
            for (path, text) in short_fields(inner, decimal) {
                fields.entry(format!("{name}.{path}")).or_insert(text);
            }
        } else if let Some(text) = scalar_text(value).map(str::trim).filter(|text| !text.is_empty()) {
            if text.len() > LONGEST_KEY_FIELD || text.contains('\n') {
                fields.insert(name.clone(), abridged(text));
                continue;
            }
            let is_marked =
                |mark: &Decimal| text.contains(',') || (*mark == Decimal::Comma && text.contains('.'));
            let number = decimal
                .filter(|mark| value.is_string() && is_marked(mark))
                .and_then(|mark| Number::read(text, mark));
            fields.insert(
                name.clone(),
                number.map_or_else(|| group_name(text), |number| number.to_f64().to_string()),
            );
        }
    }
    fields
}

/// The start of a long value and a digest of it all, so that `--by` still tells such values apart.
fn abridged(text: &str) -> String {
    let start: String = text.lines().next().unwrap_or_default().chars().take(24).collect();
    format!("{start}… {}", &blake3::hash(text.as_bytes()).to_hex()[..8])
}

/// Sets a field of the key, in place of any other spelling of its name. An empty value removes it.
pub fn set_field(fields: &mut BTreeMap<String, String>, field: &FieldPath, value: &str) {
    let folded = fold_name(field.as_str());
    fields.retain(|name, _| fold_name(name) != folded);
    fields.extend((!value.is_empty()).then(|| (field.to_string(), value.to_owned())));
}
