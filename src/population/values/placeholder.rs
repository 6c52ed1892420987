//! What tools and people write where they have no value.

/// R, pandas, SQL, SPSS and Stata; then what people type; then a spreadsheet's errors.
const PLACEHOLDERS: [&str; 22] = [
    "na", "<na>", "nan", "null", "\\n", ".", "n/a", "n.a.", "-", "--", "–", "—", "?", "??", "#n/a", "#na",
    "#null!", "#ref!", "#value!", "#div/0!", "#name?", "#num!",
];

pub fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|placeholder| placeholder.eq_ignore_ascii_case(text.trim()))
}
