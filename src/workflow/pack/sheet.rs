//! A pack for a spreadsheet: a row for each card, with empty columns to fill in.

use indexmap::IndexMap;

use super::markdown::questions_guide;
use crate::codebook::Codebook;
use crate::content::plain_text;
use crate::study::Card;
use crate::text::{csv_text, fold_name};

/// Excel cuts a cell at 32,767 UTF-16 units, so longer text goes on in further columns.
const CELL_BYTES: usize = 32_000;

const SHOWN: &str = "card: ";
const GUIDE: &str = "guide (read first)";

const HOW: &str = "Fill in one row for each card, in the columns named after the questions. Put `;` between labels, \
    and write `(none)` for no label. Write `yes` to set a flag. Leave blank what does not apply.";

/// Whether a column is one that a pack came with, which a coder reads and does not fill in.
pub fn is_pack_column(name: &str) -> bool {
    let name = fold_name(name);
    name.starts_with(SHOWN.trim_end()) || name.starts_with(&fold_name(GUIDE))
}

pub(super) fn pack(codebook: &Codebook, cards: &[&Card], errors: &[String]) -> String {
    let mut shown = IndexMap::<(String, usize), Vec<Vec<&str>>>::new();
    for (row, card) in cards.iter().enumerate() {
        for (position, section) in card.sections.iter().enumerate() {
            let repeat =
                card.sections[..position].iter().filter(|other| other.title == section.title).count();
            let column =
                shown.entry((section.title.clone(), repeat)).or_insert_with(|| vec![Vec::new(); cards.len()]);
            column[row] = pieces(&section.text);
        }
    }
    let errors: String = errors.iter().map(|error| format!("Error in your last reply: {error}\n")).collect();
    let guide = format!("{errors}{HOW}\n\n{}", questions_guide(codebook));
    let mut columns = vec![("card".to_owned(), cards.iter().map(|card| card.card.as_str()).collect())];
    for ((title, repeat), cells) in shown {
        let again = if repeat == 0 { String::new() } else { format!(" #{}", repeat + 1) };
        columns.extend(spread(&format!("{SHOWN}{title}{again}"), &cells));
    }
    let to_fill = codebook.questions.iter().map(|question| question.id.as_str()).chain(["note"]);
    columns.extend(to_fill.map(|name| (name.to_owned(), Vec::new())));
    columns.extend(spread(GUIDE, &[pieces(&guide)]));
    let header = columns.iter().map(|(name, _)| name.as_str()).collect();
    let row = |row| {
        columns.iter().map(|(_, cells)| cells.get(row).copied().unwrap_or_default()).collect::<Vec<&str>>()
    };
    let sheet = csv_text([header].into_iter().chain((0..cards.len()).map(row)));
    // Without the byte order mark, Excel reads UTF-8 as its local code page.
    if sheet.is_ascii() { sheet } else { format!("\u{feff}{sheet}") }
}

/// The bytes that a card's label and text take in its row.
pub(super) fn card_bytes(card: &Card) -> usize {
    let texts: Vec<_> = card.sections.iter().map(|section| plain_text(&section.text)).collect();
    csv_text([[card.card.as_str()].into_iter().chain(texts.iter().flat_map(|text| pieces(text)))]).len()
}

fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.floor_char_boundary(CELL_BYTES));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

/// As many columns as the longest text has pieces.
fn spread<'a>(name: &str, rows: &[Vec<&'a str>]) -> Vec<(String, Vec<&'a str>)> {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0).max(1);
    let column = |piece: usize| {
        let name = if piece == 0 { name.to_owned() } else { format!("{name} (part {})", piece + 1) };
        (name, rows.iter().map(|pieces| pieces.get(piece).copied().unwrap_or_default()).collect())
    };
    (0..width).map(column).collect()
}
