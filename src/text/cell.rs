//! Keeps text as text in a spreadsheet, and gets it back unchanged.

use std::borrow::Cow;

/// Where a cell starts for a spreadsheet that expects another separator than the comma. It sees no
/// quotes of ours there either, so a line break starts a row.
const OTHER_BREAKS: [char; 4] = [';', '\t', '\n', '\r'];

/// Puts an apostrophe before text that a spreadsheet would run as a formula, whichever separator
/// its locale has.
pub fn guard_cell(text: &str) -> Cow<'_, str> {
    let mut guarded = String::new();
    let mut copied = 0;
    for start in formula_starts(text) {
        guarded.extend([&text[copied..start], "'"]);
        copied = start;
    }
    if guarded.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(guarded + &text[copied..]) }
}

/// The inverse of [`guard_cell`].
pub fn unguard_cell(text: &str) -> Cow<'_, str> {
    if !text.contains('\'') {
        return Cow::Borrowed(text);
    }
    let mut bare = String::with_capacity(text.len());
    let mut copied = 0;
    for start in formula_starts(text).filter(|&start| text[start..].starts_with('\'')) {
        bare.push_str(&text[copied..start]);
        copied = start + 1;
    }
    Cow::Owned(bare + &text[copied..])
}

/// Leading apostrophes are skipped, so that text which already looks guarded survives a round trip.
fn formula_starts(text: &str) -> impl Iterator<Item = usize> {
    let bare = text.trim_start_matches('\'');
    let is_space = |c: char| c.is_whitespace() && !OTHER_BREAKS.contains(&c);
    let is_formula = bare.starts_with(['\t', '\r']) || starts_a_formula(bare.trim_start_matches(is_space));
    let inner = text.match_indices(OTHER_BREAKS).map(|(at, _)| at + 1).filter(|&start| {
        let rest = &text[start..];
        let cell = rest[..rest.find(OTHER_BREAKS).unwrap_or(rest.len())].trim_start_matches(['\'', '"']);
        // An item of a Markdown list can call nothing without these marks.
        let is_bullet = cell.starts_with("- ") && !cell.contains(['(', '|', '!']);
        starts_a_formula(cell) && !is_bullet
    });
    is_formula.then_some(0).into_iter().chain(inner)
}

fn starts_a_formula(text: &str) -> bool {
    let is_number = text.starts_with('-') && text.parse::<f64>().is_ok_and(f64::is_finite);
    !is_number && text.starts_with(['=', '+', '-', '@'])
}

/// Rows as CSV, with every cell guarded.
pub fn csv_text<Cell: AsRef<str>>(rows: impl IntoIterator<Item = impl IntoIterator<Item = Cell>>) -> String {
    let mut csv = String::new();
    for row in rows {
        let start = csv.len();
        for (column, cell) in row.into_iter().enumerate() {
            let cell = guard_cell(cell.as_ref());
            csv += if column == 0 { "" } else { "," };
            if cell.contains([',', '"', '\n', '\r']) || formula_starts(&cell).any(|start| start > 0) {
                csv.extend(["\"", &cell.replace('"', "\"\""), "\""]);
            } else {
                csv += &cell;
            }
        }
        // A line with nothing on it would not be read as a row.
        csv += if csv.len() == start { "\"\"\n" } else { "\n" };
    }
    csv
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn formulas_stay_text() {
        assert_eq!(csv_text([["=1+1", "-0.5", "a,b", "'tis"]]), "'=1+1,-0.5,\"a,b\",'tis\n");
        assert_eq!(csv_text([["x;=1+1;y", "a\n- b"]]), "\"x;'=1+1;y\",\"a\n- b\"\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_separator_finds_a_formula_and_the_text_comes_back(text in "[-=@+'\";,\t\n 1a]{0,8}") {
            let guarded = guard_cell(&text);
            prop_assert_eq!(unguard_cell(&guarded), &*text);
            let written = csv_text([["k", &text]]);
            for separator in *b",;\t" {
                let mut builder = csv::ReaderBuilder::new();
                let mut reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(written.as_bytes());
                for row in reader.records() {
                    prop_assert!(row.unwrap().iter().all(|cell| !cell.starts_with(['=', '@', '+'])), "{}", written);
                }
            }
        }
    }
}
