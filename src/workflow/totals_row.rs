//! A spreadsheet's last row of totals, which would pass for a card and hold half of all the weight.

use crate::population::{Number, Row};
use crate::text::{Error, Result, fold_name, scalar_text, shell_flag};

const LABELS: [&str; 13] = [
    "total",
    "totals",
    "grand_total",
    "subtotal",
    "sum",
    "mean",
    "average",
    "summe",
    "gesamt",
    "totaal",
    "totale",
    "total_général",
    "合計",
];

/// Refuses a table's `last` row if it has such a label, and either fewer cells than the row `above` or only numbers.
pub fn refuse(last: &Row, above: &Row) -> Result<()> {
    let is_label = |text: &&str| LABELS.contains(&&*fold_name(text.trim_end_matches(':')));
    let mut leading = last.fields.iter().take(2);
    let Some((name, label)) =
        leading.find_map(|(name, value)| Some((name, scalar_text(value).filter(is_label)?)))
    else {
        return Ok(());
    };
    let mut others = last
        .fields
        .iter()
        .filter(|(other, _)| *other != name)
        .map(|(_, value)| scalar_text(value))
        .peekable();
    let is_number = |text: Option<&str>| text.is_some_and(|text| Number::is_one(text.trim_end_matches('%')));
    // In a column of options, `total` may be one of them.
    let is_option = last.fields.keys().next() != Some(name) && last.fields.len() >= above.fields.len();
    let has_only_numbers = others.peek().is_some() && others.all(is_number) && !is_option;
    if last.fields.len() >= above.fields.len() && !has_only_numbers {
        return Ok(());
    }
    // A table with a grand total has subtotals above it too.
    let condition =
        if fold_name(label) == "grand_total" { format!("{name}!~total") } else { format!("{name}!={label}") };
    Err(Error::new("this last row holds totals, and is not one of the rows above it")
        .at(last.place.clone())
        .hint(format!("remove it, or give {}", shell_flag("--where", condition))))
}
