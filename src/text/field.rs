//! Field names: a column, or a dotted path into nested JSON.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One row's fields, in file order.
pub type Object = serde_json::Map<String, Value>;

/// A column or a dotted path, as the user typed it. Names match as [`fold_name`] has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FieldPath(String);

impl FieldPath {
    pub fn new(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The value at this path. A key with dots in it wins over a path. A number picks an item
    /// of a list, and any other name is looked up in each item.
    pub fn get<'row>(&self, row: &'row Object) -> Option<Cow<'row, Value>> {
        in_object(row, &self.0)
    }

    /// Whether the row really has this field. Any name below a list gives a list, if only an empty one.
    pub fn is_in(&self, row: &Object) -> bool {
        fn is_hollow(value: &Value) -> bool {
            value.as_array().is_some_and(|items| items.iter().all(is_hollow))
        }
        self.get(row).is_some_and(|value| matches!(value, Cow::Borrowed(_)) || !is_hollow(&value))
    }

    /// The value at this path as one piece of text; `None` where it is absent, null or blank.
    pub fn text(&self, row: &Object) -> Option<String> {
        let value = self.get(row)?;
        let text = scalar_text(&value).map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        (!text.is_empty()).then_some(text)
    }

    /// Whether the two are one field, or one lies inside the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.names().zip(other.names()).all(|(ours, theirs)| same_name(ours, theirs))
    }

    /// The path's parts without list positions, since `tags.0.name` is inside `tags.name`.
    fn names(&self) -> impl Iterator<Item = &str> {
        let parts = self.0.split('.').enumerate();
        parts.filter(|(depth, part)| *depth == 0 || part.parse::<usize>().is_err()).map(|(_, part)| part)
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl From<&str> for FieldPath {
    fn from(path: &str) -> Self {
        Self::new(path.trim())
    }
}

/// Fields whose values are taken together, written `A,B`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredFields", into = "StoredFields")]
pub struct FieldList(Vec<FieldPath>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredFields {
    One(FieldPath),
    Several(Vec<FieldPath>),
}

impl FieldList {
    pub fn fields(&self) -> &[FieldPath] {
        &self.0
    }

    pub fn overlaps(&self, other: &FieldPath) -> bool {
        self.0.iter().any(|field| field.overlaps(other))
    }

    /// One name for a value of each field: `a,b`, with quotes as in CSV where it takes them to tell
    /// two combinations apart.
    pub fn name_of(values: &[String]) -> String {
        if let [only] = values {
            return only.clone();
        }
        let quoted = |value: &String| {
            if value.contains([',', '"']) {
                format!("\"{}\"", value.replace('"', "\"\""))
            } else {
                value.clone()
            }
        };
        values.iter().map(quoted).collect::<Vec<_>>().join(",")
    }
}

impl FromIterator<FieldPath> for FieldList {
    fn from_iter<I: IntoIterator<Item = FieldPath>>(fields: I) -> Self {
        Self(fields.into_iter().collect())
    }
}

impl From<&str> for FieldList {
    fn from(text: &str) -> Self {
        text.split(',').map(FieldPath::from).filter(|field| !field.0.is_empty()).collect()
    }
}

impl From<StoredFields> for FieldList {
    fn from(stored: StoredFields) -> Self {
        match stored {
            StoredFields::One(field) => Self(vec![field]),
            StoredFields::Several(fields) => Self(fields),
        }
    }
}

impl From<FieldList> for StoredFields {
    fn from(list: FieldList) -> Self {
        <[FieldPath; 1]>::try_from(list.0).map_or_else(Self::Several, |[field]| Self::One(field))
    }
}

impl fmt::Display for FieldList {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(FieldPath::as_str).collect::<Vec<_>>().join(","))
    }
}

fn in_object<'row>(object: &'row Object, path: &str) -> Option<Cow<'row, Value>> {
    let member = |name: &str| {
        object
            .get(name)
            .or_else(|| object.iter().find(|(key, _)| same_name(key, name)).map(|(_, value)| value))
    };
    member(path).map(Cow::Borrowed).or_else(|| {
        let mut dots = path.match_indices('.');
        dots.find_map(|(dot, _)| in_value(member(&path[..dot])?, &path[dot + 1..]))
    })
}

fn in_value<'row>(value: &'row Value, path: &str) -> Option<Cow<'row, Value>> {
    let items = match value {
        Value::Object(object) => return in_object(object, path),
        Value::Array(items) => items,
        _ => return None,
    };
    let (head, rest) = path.split_once('.').map_or((path, None), |(head, rest)| (head, Some(rest)));
    match (head.parse::<usize>(), rest) {
        (Ok(position), None) => items.get(position).map(Cow::Borrowed),
        (Ok(position), Some(rest)) => in_value(items.get(position)?, rest),
        (Err(_), _) => {
            let found = items.iter().filter_map(|item| in_value(item, path));
            Some(Cow::Owned(found.map(Cow::into_owned).collect()))
        }
    }
}

/// A name without its letter case, outer spaces, or the choice of space, `-` or `_` between words.
pub fn fold_name(name: &str) -> String {
    words(name).collect::<Vec<_>>().join("_").to_lowercase()
}

/// Whether two names fold to the same. It runs for every field of every row, so ASCII allocates nothing.
pub fn same_name(a: &str, b: &str) -> bool {
    if !a.is_ascii() || !b.is_ascii() {
        return fold_name(a) == fold_name(b);
    }
    let mut others = words(b);
    words(a).all(|word| others.next().is_some_and(|other| word.eq_ignore_ascii_case(other)))
        && others.next().is_none()
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| c.is_whitespace() || c == '_' || c == '-').filter(|word| !word.is_empty())
}

/// A string, number or boolean as text, digit for digit. Null is empty; a list or object is `None`.
pub fn scalar_text(value: &Value) -> Option<&str> {
    match value {
        Value::Null => Some(""),
        Value::Bool(flag) => Some(if *flag { "true" } else { "false" }),
        Value::Number(number) => Some(number.as_str()),
        Value::String(text) => Some(text),
        Value::Array(_) | Value::Object(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_reach_into_objects_and_lists() {
        let row =
            r#"{"Created At": 9007199254740993, "a.b": 1, "a": {"b": 2, "c": [{"n": "x"}, {"n": "y"}]}}"#;
        let row: Object = serde_json::from_str(row).unwrap();
        let text = |path: &str| FieldPath::from(path).text(&row);
        assert_eq!(text("created_at").unwrap(), "9007199254740993");
        assert_eq!(text("a.b").unwrap(), "1");
        assert_eq!(text("a.c.1.n").unwrap(), "y");
        assert_eq!(text("a.c.n").unwrap(), r#"["x","y"]"#);
        assert_eq!(text("a.z"), None);
        assert!(FieldPath::from("a.c.n").is_in(&row) && !FieldPath::from("a.c.typo").is_in(&row));
    }

    #[test]
    fn a_parent_overlaps_its_child() {
        let overlap = |a: &str, b: &str| FieldPath::from(a).overlaps(&b.into());
        assert!(overlap("Meta", "meta.rule") && overlap("tags.0.name", "tags.name"));
        assert!(!overlap("meta.text", "meta.rule") && !overlap("rule", "rules"));
    }
}
