//! Lists that stand in a table's cell as text.

use serde_json::Value;

use super::scalar_text;

/// The items of text that is a JSON list.
pub fn json_list(text: &str) -> Option<Vec<Value>> {
    text.starts_with('[').then(|| serde_json::from_str(text).ok()).flatten()
}

/// The items of a list of words in brackets, as JSON or Python writes one.
pub fn bracketed_list(text: &str) -> Option<Vec<String>> {
    let inside = text.strip_prefix('[')?.strip_suffix(']')?;
    if let Some(items) = json_list(text) {
        return items.iter().map(|item| scalar_text(item).map(str::to_owned)).collect();
    }
    let mut rest = inside.trim();
    let mut items = Vec::new();
    while let Some(quote) = rest.chars().next() {
        let (item, after) = rest.strip_prefix(['\'', '"'])?.split_once(quote)?;
        items.push(item.to_owned());
        rest = after.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
    }
    Some(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_python_and_numpy_lists_are_read() {
        for text in [r#"["a, b", "it's"]"#, r#"['a, b', "it's"]"#, r#"['a, b' "it's"]"#] {
            assert_eq!(bracketed_list(text).unwrap(), ["a, b", "it's"]);
        }
        assert_eq!(bracketed_list("[removed]"), None);
    }
}
